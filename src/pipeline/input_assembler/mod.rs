//! The input assembler: cuts a pass into units of work, and lists the primitives and vertices of each.

mod assemble;
mod plan;

pub(crate) use assemble::{InputAssembler, pad};
pub(crate) use plan::{Plan, SUBDRAW_PRIMITIVES, SubDraw};
