//! Culling, and then clipping of the few primitives that need it.

mod clip;
mod cull;

pub(crate) use clip::{Clipper, emit};
pub(crate) use cull::VisiblePrimitives;
