//! Sixteen primitives' snapped corners: their areas, bounding boxes and gradients.

use crate::pipeline::pipeline_state::{PipelineState, PrimitiveKind, SUBPIXELS};
use crate::pipeline::state::Rect;
use crate::simd::{F32, I32, Isa, Mask};

/// The snapped corners of sixteen primitives.
#[derive(Clone, Copy)]
pub(crate) struct Corners<S: Isa> {
    pub x: [I32<S>; 3],
    pub y: [I32<S>; 3],
}

/// Pixels from `left` and `top` up to but not including `right` and `bottom`.
#[derive(Clone, Copy)]
pub(crate) struct PixelBox<S: Isa> {
    pub left: I32<S>,
    pub top: I32<S>,
    pub right: I32<S>,
    pub bottom: I32<S>,
}

/// How the second and third corners' weights change for each pixel across and down.
#[derive(Clone, Copy)]
pub(crate) struct Gradients<S: Isa> {
    pub across: [F32<S>; 2],
    pub down: [F32<S>; 2],
}

/// `a * b - c * d`: exactly where that is under 2^30 in size, and as a float estimate.
///
/// The products may reach 2^46, where the estimate is off by at most 2^23. So if it is under 2^30,
/// the true value fits an `i32`, and wrapping arithmetic finds it.
#[inline(always)]
pub(crate) fn cross<S: Isa>(a: I32<S>, b: I32<S>, c: I32<S>, d: I32<S>) -> (I32<S>, F32<S>) {
    (a * b - c * d, a.to_float() * b.to_float() - c.to_float() * d.to_float())
}

/// The size from which [`cross`]'s estimate stands in for the exact value.
pub(crate) const EXACT_BELOW: f32 = (1 << 30) as f32;

impl<S: Isa> Corners<S> {
    /// The corners held in the first slots of three vertices.
    #[inline(always)]
    pub fn of(positions: &[[I32<S>; 4]; 3]) -> Self {
        Self {
            x: [positions[0][0], positions[1][0], positions[2][0]],
            y: [positions[0][1], positions[1][1], positions[2][1]],
        }
    }

    /// Twice the area in square subpixels, positive if clockwise. Its sign is exact.
    ///
    /// This is the triangle's normal dotted with the view vector, negated: after the divide by w
    /// that vector is +z, which leaves only this component of the edges' cross product.
    #[inline(always)]
    pub fn signed_area(&self) -> F32<S> {
        let Self { x, y } = self;
        let (exact, estimate) = cross(x[1] - x[0], y[2] - y[0], y[1] - y[0], x[2] - x[0]);
        estimate.replace(estimate.abs().lt(EXACT_BELOW), exact.to_float())
    }

    /// The pixels that the primitives may touch, before any are cut off by the pipeline state's bounds.
    #[inline(always)]
    pub fn pixel_box(&self, pipeline_state: &PipelineState) -> PixelBox<S> {
        // Centres are at 128; one on a left or top edge counts, and one on the others does not.
        let Self { x, y } = self;
        let before = 127 - pipeline_state.extent;
        let after = 127 + pipeline_state.extent;
        PixelBox {
            left: (x[0].min(x[1]).min(x[2]) + before) >> 8,
            top: (y[0].min(y[1]).min(y[2]) + before) >> 8,
            right: (x[0].max(x[1]).max(x[2]) + after) >> 8,
            bottom: (y[0].max(y[1]).max(y[2]) + after) >> 8,
        }
    }

    /// A line's weight follows the projection onto it, and a point's stays put.
    #[inline(always)]
    pub fn gradients(&self, kind: PrimitiveKind) -> Gradients<S> {
        let (Self { x, y }, zero) = (self, F32::splat(0.0));
        let (x1, y1) = ((x[1] - x[0]).to_float(), (y[1] - y[0]).to_float());
        match kind {
            PrimitiveKind::Triangle => {
                let (x2, y2) = ((x[2] - x[0]).to_float(), (y[2] - y[0]).to_float());
                let scale = F32::splat(SUBPIXELS as f32) / self.signed_area();
                Gradients { across: [y2 * scale, -y1 * scale], down: [-x2 * scale, x1 * scale] }
            }
            PrimitiveKind::Line | PrimitiveKind::WideLine { .. } => {
                let scale = F32::splat(SUBPIXELS as f32) / (x1 * x1 + y1 * y1);
                Gradients { across: [x1 * scale, zero], down: [y1 * scale, zero] }
            }
            PrimitiveKind::Point { .. } => Gradients { across: [zero; 2], down: [zero; 2] },
        }
    }

    /// From a corner to the centre of pixel (x, y), in pixels. It is exact.
    #[inline(always)]
    pub fn offset_to(&self, corner: usize, x: i32, y: i32) -> [F32<S>; 2] {
        let centre = |pixel: i32| pixel * SUBPIXELS + SUBPIXELS / 2;
        let unit = -1.0 / SUBPIXELS as f32;
        [(self.x[corner] - centre(x)).to_float() * unit, (self.y[corner] - centre(y)).to_float() * unit]
    }
}

impl<S: Isa> PixelBox<S> {
    /// The part inside a rectangle.
    #[inline(always)]
    pub fn within(self, bounds: Rect) -> Self {
        Self {
            left: self.left.max(bounds.left),
            top: self.top.max(bounds.top),
            right: self.right.min(bounds.right),
            bottom: self.bottom.min(bounds.bottom),
        }
    }

    #[inline(always)]
    pub fn has_pixels(self) -> Mask<S> {
        self.left.lt(self.right) & self.top.lt(self.bottom)
    }
}
