//! The pipeline, in the order that a draw goes through it.
//!
//! `api` records a pass and checks it. `execute` then cuts the draws into chunks, which `geometry`
//! turns into binned primitives on all cores, and has `tile` draw each tile, again on all cores.

mod api;
mod class;
mod execute;
mod geometry;
mod outline;
mod plan;
mod primitive;
mod threads;
mod tile;
mod weights;

pub use api::*;
#[cfg(feature = "gpu")]
pub(crate) use class::Class;
