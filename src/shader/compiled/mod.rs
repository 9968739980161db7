//! Shaders that are ready to run on the processor.

mod cache;
mod compile;

mod bound;

mod batch;
mod report;
mod workgroups;

pub(crate) use batch::{PixelBatch, VertexShader};
pub(crate) use bound::{BoundShader, Reflection};
#[cfg(feature = "gpu")]
pub(crate) use cache::StepCache;
#[cfg(any(feature = "wgsl", feature = "gpu"))]
pub(crate) use compile::with_large_stack;
pub use report::{Logged, Shaded};
