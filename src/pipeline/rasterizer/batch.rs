//! What the rasterizer takes at a time.

use super::fragments::Fragments;
use super::hi_z::HiZ;
use crate::pipeline::pipeline_state::PipelineState;
use crate::pipeline::tile::{Plane, Tile};
use crate::simd::Slot;

/// Up to sixteen primitives of one pipeline state, and where their results go.
pub(crate) struct PrimitiveBatch<'a> {
    pub tile: Tile<'a>,
    pub pipeline_state: &'a PipelineState,
    pub vertices: &'a [Slot],
    pub primitives: &'a [Slot],
    /// The index of its first primitive in the tile's list.
    pub first: usize,
    pub depth_planes: &'a mut [Plane],
    pub hi_z: &'a mut HiZ,
    pub fragments: &'a mut Fragments,
}
