//! Shaders that are ready to run on the processor.

mod cache;
mod compile;

mod bound;

mod batch;
mod report;
mod workgroups;

pub(crate) use batch::{PixelBatch, ShadedVertices, VertexShader};
pub(crate) use bound::BoundShader;
#[cfg(feature = "gpu")]
pub(crate) use cache::StepCache;
pub(crate) use compile::Reflection;
#[cfg(any(feature = "wgsl", feature = "gpu"))]
pub(crate) use compile::with_large_stack;
pub use report::{Logged, Shaded};
