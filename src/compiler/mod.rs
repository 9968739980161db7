//! The shader compiler: from a naga module to a program that runs on batches of vectors.
//!
//! `lower` turns a function into lane code, `optimize` cleans that up, and `plan` cuts it into steps. Straight runs of
//! arithmetic become kernels, which `generate` turns into machine code or `interpreter` runs. Branches, loops and every
//! access to memory are steps between kernels, which `run` takes for the whole batch at once. So generated code never
//! computes an address, and both back ends share all but their arithmetic.
//!
//! Each module uses only those before it.

mod code;

mod lower;
mod optimize;

mod plan;

mod generate;
mod interpreter;

mod run;

#[cfg(test)]
mod tests;

pub(crate) use code::{Builder, SampleMode};
pub use lower::Resource;
pub(crate) use lower::{MAX_NESTING, NanSource, Signature, Source, blocks_in, lower, math, scalar};
pub use run::Memory;
pub(crate) use run::{Backend, Bindings, Frame, LogEntry, Program, RunSettings};
