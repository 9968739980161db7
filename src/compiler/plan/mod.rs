//! Cuts lane code into the steps that a batch goes through, and gives each value a place.
//!
//! A batch's varying values are in registers of four rows, with each vector's four together. Its uniform ones are
//! single words in a table.

mod kernel;

mod schedule;

mod cut;
mod places;

pub(crate) use kernel::{Kernel, Node, Operand, Place, first_row};
pub(crate) use places::plan;

use smallvec::SmallVec;

use crate::compiler::code::{Action, Query};

/// An access to memory, with its operands and results as `T`s.
#[derive(Clone, Debug)]
pub(crate) struct Access<T> {
    pub action: Action,
    pub operands: SmallVec<[T; 4]>,
    /// The channels or consecutive words that are wanted.
    pub results: [Option<T>; 4],
}

/// Which vectors go on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    /// All, unless this word of the table is 0.
    Uniform(usize),
    /// Those that passed the test of the last kernel.
    Kernel,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Kernel(usize),
    Access(Access<Place>),
    /// Notes which vectors are running.
    Enter,
    /// If no vector passes, goes to the step at `end`.
    Guard {
        test: Test,
        end: usize,
    },
    /// If any vector passes, goes back to the step at `start`.
    Repeat {
        test: Test,
        start: usize,
    },
    /// Goes on with the vectors that entered.
    Leave,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    /// The steps before this are the prologue.
    pub body: usize,
    pub kernels: Vec<Kernel>,
    /// The table starts with these. Then come these words of each buffer, and the answers to the other queries.
    pub literals: Vec<u32>,
    pub words: Vec<(u32, Vec<u32>)>,
    pub queries: Vec<Query>,
    pub uniform_count: usize,
    pub register_count: usize,
    /// The register of each output.
    pub outputs: Vec<usize>,
}
