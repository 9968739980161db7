//! Lane code: SSA in which every value is one 32-bit word in each lane. A boolean is a mask of all ones or none.

mod instruction;
mod op;

mod builder;
mod simplify;

mod float_math;
mod integer_math;
mod word;

pub(crate) use builder::Builder;
pub(crate) use instruction::{Action, Address, AtomicOp, Buffer, Code, Query, SampleMode, Value, Variable};
pub(crate) use op::{Op, RowStride, vectors_of};
pub(crate) use word::Word;
