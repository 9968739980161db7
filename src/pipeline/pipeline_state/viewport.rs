//! From clip space to the screen, and which planes a vertex lies outside.

use super::coverage::SUBPIXELS;
use crate::pipeline::state::Viewport;
use crate::simd::{F32, I32, Isa};

/// The screen positions that need no clipping. They reach as far past each side of the largest
/// target as they can while a tile's edge functions still fit in 32 bits.
const GUARD_BAND: [f32; 2] = [-7168.0, 23_552.0];

/// Outcodes use a band narrower by this many pixels, so that rounding never makes the clipper move
/// a vertex that a neighbouring, unclipped triangle keeps.
const MARGIN: f32 = 64.0;

/// The least w that is not clipped. Its reciprocal leaves room for interpolation.
pub(crate) const LEAST_W: f32 = 1e-24;

/// The outcode bit of a position that is NaN or infinite.
pub(crate) const NOT_FINITE: i32 = 128;

/// The viewport transform and the clip volume.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewportTransform {
    half_size: [f32; 2],
    corner: [f32; 2],
    pub depth_range: [f32; 2],
    pub clips_depth: bool,
    /// The least and greatest x/w, then y/w, within the narrower band.
    inner: [f32; 4],
    /// The same within the whole band.
    pub outer: [f32; 4],
}

impl ViewportTransform {
    pub fn new(view: Viewport, clips_depth: bool) -> Self {
        let half_size = [view.width / 2.0, view.height / 2.0];
        let limits = |low: f32, high: f32| {
            let x = |at: f32| (at - view.x) / half_size[0] - 1.0;
            let y = |at: f32| 1.0 - (at - view.y) / half_size[1];
            [x(low), x(high), y(high), y(low)]
        };
        Self {
            half_size,
            corner: [view.x, view.y],
            // Adding zero turns -0 into 0, as depth comparisons need.
            depth_range: [view.min_depth + 0.0, view.max_depth + 0.0],
            clips_depth,
            inner: limits(GUARD_BAND[0] + MARGIN, GUARD_BAND[1] - MARGIN),
            outer: limits(GUARD_BAND[0], GUARD_BAND[1]),
        }
    }

    /// A bit for each plane that the position is outside.
    #[inline(always)]
    pub(crate) fn outcode<S: Isa>(&self, [x, y, z, w]: [F32<S>; 4]) -> I32<S> {
        let [left, right, bottom, top] = self.inner;
        let mut code = x.lt(w * left).to_int() & 1
            | x.gt(w * right).to_int() & 2
            | y.lt(w * bottom).to_int() & 4
            | y.gt(w * top).to_int() & 8
            | w.lt(LEAST_W).to_int() & 16;
        if self.clips_depth {
            code |= z.lt(0.0).to_int() & 32 | z.gt(w).to_int() & 64;
        }
        let nothing = x * 0.0 + y * 0.0 + (z * 0.0 + w * 0.0);
        code | (!nothing.eq(0.0)).to_int() & NOT_FINITE
    }

    /// The snapped x and y of a position inside the planes. Any other gets some point in the band.
    #[inline(always)]
    pub(crate) fn snap<S: Isa>(&self, [x, y, _, w]: [F32<S>; 4]) -> [I32<S>; 2] {
        let across = (x / w + 1.0) * self.half_size[0] + self.corner[0];
        let down = (F32::splat(1.0) - y / w) * self.half_size[1] + self.corner[1];
        [to_subpixels(across), to_subpixels(down)]
    }

    /// A vertex's first slot: snapped x and y, depth, and 1/w.
    #[inline(always)]
    pub(crate) fn project<S: Isa>(&self, position: [F32<S>; 4]) -> [I32<S>; 4] {
        let [x, y] = self.snap(position);
        let [_, _, z, w] = position;
        let [near, far] = self.depth_range;
        [x, y, (z / w * (far - near) + near).bits(), w.recip().bits()]
    }
}

#[inline(always)]
fn to_subpixels<S: Isa>(pixels: F32<S>) -> I32<S> {
    (pixels.clamp(GUARD_BAND[0], GUARD_BAND[1]) * SUBPIXELS as f32).round().to_int()
}
