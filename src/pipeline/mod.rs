//! The pipeline, in the order that a draw goes through it.
//!
//! `api` records a pass and checks it. `execute` then cuts the draws into chunks, which `geometry`
//! turns into binned primitives on all cores, and has `tile` draw each tile, again on all cores.
//! `replay` takes the draws through those same stages to explain them.

mod api;
mod class;
mod execute;
mod geometry;
mod outline;
mod plan;
mod primitive;
mod replay;
mod threads;
mod tile;
mod timings;
mod weights;

pub use api::*;
#[cfg(feature = "gpu")]
pub(crate) use class::Class;
pub use replay::{Cause, Corner, Fate, History, Statistics, Texel, Touch};
pub use timings::Timings;
