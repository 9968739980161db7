//! Primitives in screen space: what the geometry stages hand to the tiles, and the maths that both need.

mod barycentrics;
mod corners;
mod depth_plane;
mod edges;
mod records;

pub(crate) use barycentrics::{Barycentrics, Varying};
pub(crate) use corners::{Corners, EXACT_BELOW, PixelBox, cross};
pub(crate) use depth_plane::DepthPlane;
pub(crate) use edges::{Edge, aliased_line_edges, point_edges, triangle_edge, wide_line_edges};
pub(crate) use records::{
    BACK_FACING, DRAW_SHIFT, IS_PRESHADED, MAX_DRAWS, PreshadedFragment, ScreenPositions, TILE, draw_of,
    load_positions, load_records, slot_count, tile_range,
};
