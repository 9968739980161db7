//! The edges that bound each kind of primitive (Direct3D 11.3, 3.4).

use super::corners::{Corners, PixelBox};
use crate::simd::{F32, I32, Isa, Mask, four};

/// A directed line in subpixels. What lies to its right, on the screen, is inside.
#[derive(Clone, Copy)]
pub(crate) struct Edge<S: Isa> {
    pub from: [I32<S>; 2],
    pub along: [I32<S>; 2],
    /// Whether points on it are outside.
    pub is_exclusive: Mask<S>,
}

impl<S: Isa> Edge<S> {
    /// With the top-left rule: only top and left edges own their points.
    #[inline(always)]
    pub fn top_left(from: [I32<S>; 2], along: [I32<S>; 2]) -> Self {
        Self { from, along, is_exclusive: !(along[1].lt(0) | along[1].eq(0) & along[0].gt(0)) }
    }
}

#[inline(always)]
fn negated_where<S: Isa>(mask: Mask<S>, [x, y]: [I32<S>; 2]) -> [I32<S>; 2] {
    [x.replace(mask, -x), y.replace(mask, -y)]
}

#[inline(always)]
pub(crate) fn triangle_edge<S: Isa>(corners: &Corners<S>, from: usize) -> Edge<S> {
    let (Corners { x, y }, to) = (corners, (from + 1) % 3);
    Edge::top_left(
        [x[from], y[from]],
        negated_where(corners.signed_area().lt(0.0), [x[to] - x[from], y[to] - y[from]]),
    )
}

/// The diamond-exit rule (Direct3D 11.3, 3.4.3). A line meets one diamond in each column along its
/// major axis: the one whose centre is within half a pixel. The box picks the columns.
#[inline(always)]
pub(crate) fn aliased_line_edges<S: Isa>(
    Corners { x, y }: &Corners<S>,
    edges: &mut [Edge<S>; 4],
    pixels: &mut PixelBox<S>,
) -> usize {
    let (dx, dy) = (x[1] - x[0], y[1] - y[0]);
    let is_steep = dy.abs().gt(dx.abs());
    let goes_back = dx.replace(is_steep, dy).lt(0);
    // For each end, the boundary between the columns whose diamonds it has left and the others.
    let mut boundaries = [dx; 2];
    for (end, boundary) in boundaries.iter_mut().enumerate() {
        // A diamond owns its lower corner and edges, so the offsets run from -127 to 128.
        let (off_x, off_y) = (((x[end] - 1) & 255) - 127, ((y[end] - 1) & 255) - 127);
        let is_inside = (off_x.abs() + off_y.abs() + off_y.gt(0).to_int()).lt(128);
        let (column, off) = ((x[end].replace(is_steep, y[end]) - 1) >> 8, off_x.replace(is_steep, off_y));
        let has_left = !is_inside & off.replace(goes_back, -off).gt(0);
        *boundary = column - (has_left ^ goes_back).to_int();
    }
    let [start, end] = boundaries;
    let (low, high) = (start.replace(goes_back, end), end.replace(goes_back, start));
    *pixels = PixelBox {
        left: low.replace(is_steep, pixels.left),
        top: pixels.top.replace(is_steep, low),
        right: high.replace(is_steep, pixels.right),
        bottom: pixels.bottom.replace(is_steep, high),
    };

    let along = negated_where(goes_back ^ is_steep, [dx, dy]);
    let (half_x, half_y) = (is_steep.to_int() & 128, (!is_steep).to_int() & 128);
    edges[0] = Edge { from: [x[0] - half_x, y[0] - half_y], along, is_exclusive: Mask::splat(false) };
    edges[1] = Edge {
        from: [x[0] + half_x, y[0] + half_y],
        along: [-along[0], -along[1]],
        is_exclusive: Mask::splat(true),
    };
    2
}

#[inline(always)]
pub(crate) fn wide_line_edges<S: Isa>(
    Corners { x, y }: &Corners<S>,
    half_width: f32,
    edges: &mut [Edge<S>; 4],
) -> usize {
    let (dx, dy) = (x[1] - x[0], y[1] - y[0]);
    let (run, rise) = (dx.to_float(), dy.to_float());
    // A line with no length gets edges with none, and those let nothing through.
    let scale = F32::splat(half_width) / (run * run + rise * rise).max(1.0).sqrt();
    let (side_x, side_y) = ((-rise * scale).round().to_int(), (run * scale).round().to_int());
    *edges = [
        Edge::top_left([x[0] - side_x, y[0] - side_y], [dx, dy]),
        Edge::top_left([x[1], y[1]], [side_x, side_y]),
        Edge::top_left([x[1] + side_x, y[1] + side_y], [-dx, -dy]),
        Edge::top_left([x[0], y[0]], [-side_x, -side_y]),
    ];
    4
}

#[inline(always)]
pub(crate) fn point_edges<S: Isa>(
    Corners { x, y }: &Corners<S>,
    half_size: i32,
    edges: &mut [Edge<S>; 4],
) -> usize {
    *edges = four!(|side| {
        let (from, along) = ([x[0], y[0]], [[1, 0], [0, 1], [-1, 0], [0, -1]][side]);
        let extent = if side == 1 || side == 2 { half_size } else { -half_size };
        Edge::top_left([from[0] + extent, from[1] + extent], [I32::splat(along[0]), I32::splat(along[1])])
    });
    4
}
