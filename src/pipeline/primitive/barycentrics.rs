//! The weights of a primitive's corners at a pixel (Direct3D 11.3, 16.3), and the varyings that they give.

use super::corners::{Corners, Gradients};
use super::records::ScreenPositions;
use crate::pipeline::pipeline_state::{PrimitiveKind, SUBPIXELS};
use crate::simd::{F32, I32, Isa, Mask};

/// Barycentric coordinates as functions of a pixel's position in its tile.
///
/// The first corner's is not one less the others: beside a tiny w, that would lose every digit.
#[derive(Clone, Copy)]
pub(crate) struct Barycentrics<S: Isa> {
    /// Each corner's change across and down. A triangle's are already divided by w.
    across: [F32<S>; 3],
    down: [F32<S>; 3],
    /// From the first and the second corner to the centre of the tile's first pixel.
    offsets: [[F32<S>; 2]; 2],
    inverse_ws: [F32<S>; 3],
    /// What they add up to before they are divided by w.
    sum: F32<S>,
    /// The lanes that need no correction for perspective, as in 2D.
    is_affine: Mask<S>,
    all_affine: bool,
    is_triangle: bool,
}

impl<S: Isa> Barycentrics<S> {
    #[inline(always)]
    pub fn new(
        positions: &ScreenPositions<S>,
        kind: PrimitiveKind,
        [left, top]: [i32; 2],
        has_perspective: bool,
    ) -> Self {
        let (corners @ Corners { x, y }, zero) = (Corners::of(positions), F32::splat(0.0));
        let inverse_ws = [positions[0][3].as_float(), positions[1][3].as_float(), positions[2][3].as_float()];
        let is_affine = inverse_ws[0].eq(inverse_ws[1]) & inverse_ws[0].eq(inverse_ws[2]) | !has_perspective;
        let is_triangle = kind == PrimitiveKind::Triangle;
        let sum = corners.signed_area() * (1.0 / SUBPIXELS as f32);
        let (across, down) = if is_triangle {
            let mut scales = inverse_ws;
            if is_affine.any() {
                let scale = sum.recip();
                scales = [
                    scales[0].replace(is_affine, scale),
                    scales[1].replace(is_affine, scale),
                    scales[2].replace(is_affine, scale),
                ];
            }
            let [a, b, c] = scales;
            (
                [(y[1] - y[2]).to_float() * a, (y[2] - y[0]).to_float() * b, (y[0] - y[1]).to_float() * c],
                [(x[2] - x[1]).to_float() * a, (x[0] - x[2]).to_float() * b, (x[1] - x[0]).to_float() * c],
            )
        } else {
            let Gradients { across, down } = corners.gradients(kind);
            ([zero, across[0], zero], [zero, down[0], zero])
        };
        Self {
            across,
            down,
            offsets: [corners.offset_to(0, left, top), corners.offset_to(1, left, top)],
            inverse_ws,
            sum: if is_triangle { sum } else { F32::splat(1.0) },
            is_affine,
            all_affine: is_affine.all(),
            is_triangle,
        }
    }

    /// One corner's, from the corner at which it is zero.
    #[inline(always)]
    fn plane(&self, corner: usize, [x, y]: [F32<S>; 2]) -> F32<S> {
        let offset = self.offsets[usize::from(corner == 0)];
        self.across[corner] * (x + offset[0]) + self.down[corner] * (y + offset[1])
    }

    /// The second and third corners', divided by w; and one over the sum of all three.
    #[inline(always)]
    fn over_w(&self, at: [F32<S>; 2]) -> [F32<S>; 3] {
        let mut weights = [self.plane(0, at), self.plane(1, at), self.plane(2, at)];
        if !self.is_triangle {
            let (along, [start, end, _]) = (weights[1].saturate(), self.inverse_ws);
            weights = [
                (F32::splat(1.0) - along) * start,
                (along * end).replace(self.is_affine, along),
                F32::splat(0.0),
            ];
        }
        // In a sliver the sum can round to zero.
        [weights[1], weights[2], (weights[0] + (weights[1] + weights[2]) + 1e-36).recip()]
    }

    /// The weights of the second and third corners. A line's stay between its ends, however short it is.
    #[inline(always)]
    pub fn at(&self, at: [F32<S>; 2]) -> [F32<S>; 2] {
        if self.all_affine && self.is_triangle {
            return [self.plane(1, at), self.plane(2, at)];
        }
        let [second, third, scale] = self.over_w(at);
        let scale = scale.replace(self.is_affine, 1.0);
        [second * scale, third * scale]
    }

    /// Clip space's w, if they have perspective.
    #[inline(always)]
    pub fn w_at(&self, at: [F32<S>; 2]) -> F32<S> {
        (self.sum * self.over_w(at)[2]).replace(self.is_affine, self.inverse_ws[0].recip())
    }
}

/// One word of the varyings over a primitive.
#[derive(Clone, Copy)]
pub(crate) struct Varying<S: Isa> {
    /// Its value at the first corner.
    pub first: F32<S>,
    deltas: [F32<S>; 2],
}

impl<S: Isa> Varying<S> {
    /// Word `word` of one slot of each corner.
    #[inline(always)]
    pub fn new(slots: &[[I32<S>; 4]; 3], word: usize) -> Self {
        let first = slots[0][word].as_float();
        Self { first, deltas: [slots[1][word].as_float() - first, slots[2][word].as_float() - first] }
    }

    #[inline(always)]
    pub fn at(&self, weights: [F32<S>; 2]) -> F32<S> {
        self.first + (self.deltas[0] * weights[0] + self.deltas[1] * weights[1])
    }
}
