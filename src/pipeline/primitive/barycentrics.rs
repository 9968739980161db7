//! The weights of a primitive's corners at a pixel (Direct3D 11.3, 16.3).

use super::corners::{Corners, Gradients};
use crate::pipeline::pipeline_state::PrimitiveKind;
use crate::simd::{F32, Isa};

/// Each corner's share of a point, times some factor, as a function of the point's place.
///
/// The first corner's is not one less the others: beside a tiny w, that would lose every digit.
#[derive(Clone, Copy)]
pub(crate) struct Barycentrics<S: Isa> {
    across: [F32<S>; 3],
    down: [F32<S>; 3],
    /// From the first and the second corner to the centre of the tile's first pixel.
    offsets: [[F32<S>; 2]; 2],
    is_triangle: bool,
}

impl<S: Isa> Barycentrics<S> {
    #[inline(always)]
    pub fn new(corners: &Corners<S>, kind: PrimitiveKind, [left, top]: [i32; 2]) -> Self {
        let (Corners { x, y }, zero) = (corners, F32::splat(0.0));
        let offsets = [corners.offset_to(0, left, top), corners.offset_to(1, left, top)];
        if kind == PrimitiveKind::Triangle {
            let across = [(y[1] - y[2]).to_float(), (y[2] - y[0]).to_float(), (y[0] - y[1]).to_float()];
            let down = [(x[2] - x[1]).to_float(), (x[0] - x[2]).to_float(), (x[1] - x[0]).to_float()];
            return Self { across, down, offsets, is_triangle: true };
        }
        let Gradients { across, down } = corners.gradients(kind);
        Self { across: [zero, across[0], zero], down: [zero, down[0], zero], offsets, is_triangle: false }
    }

    /// With each corner's share of a triangle times a factor of its own.
    #[inline(always)]
    pub fn times(self, [a, b, c]: [F32<S>; 3]) -> Self {
        let Self { across, down, .. } = self;
        Self {
            across: [across[0] * a, across[1] * b, across[2] * c],
            down: [down[0] * a, down[1] * b, down[2] * c],
            ..self
        }
    }

    /// How the sum of the second and third shares, each times its rise, changes across and down.
    #[inline(always)]
    pub fn slopes(&self, [second, third]: [F32<S>; 2]) -> [F32<S>; 2] {
        [self.across[1] * second + self.across[2] * third, self.down[1] * second + self.down[2] * third]
    }

    /// From the first corner, where those two shares are zero, to a point.
    #[inline(always)]
    pub fn offset(&self, [x, y]: [F32<S>; 2]) -> [F32<S>; 2] {
        [x + self.offsets[0][0], y + self.offsets[0][1]]
    }

    /// The [`inverse_sum`] of a triangle's shares, in fewer steps.
    #[inline(always)]
    pub fn inverse_sum_at(&self, at: [F32<S>; 2]) -> F32<S> {
        let (Self { across, down, .. }, [dx, dy]) = (self, self.offset(at));
        inverse_sum([self.first_at(at), (across[1] + across[2]) * dx, (down[1] + down[2]) * dy])
    }

    #[inline(always)]
    fn first_at(&self, [x, y]: [F32<S>; 2]) -> F32<S> {
        self.across[0] * (x + self.offsets[1][0]) + self.down[0] * (y + self.offsets[1][1])
    }

    #[inline(always)]
    pub fn at(&self, at: [F32<S>; 2]) -> [F32<S>; 3] {
        let (Self { across, down, .. }, [dx, dy]) = (self, self.offset(at));
        let middle = across[1] * dx + down[1] * dy;
        if self.is_triangle {
            return [self.first_at(at), middle, across[2] * dx + down[2] * dy];
        }
        // A line much shorter than a pixel would otherwise reach far past its own values.
        [F32::splat(1.0) - middle.saturate(), middle.saturate(), F32::splat(0.0)]
    }
}

/// One over the sum of three shares. In a sliver that can round to zero.
#[inline(always)]
pub(crate) fn inverse_sum<S: Isa>([first, second, third]: [F32<S>; 3]) -> F32<S> {
    (first + (second + third) + 1e-36).recip()
}

/// The second and third corners' weights with perspective, given each corner's share and 1/w; and
/// then what their sum was divided by.
#[inline(always)]
pub(crate) fn in_perspective<S: Isa>(
    [a, b, c]: [F32<S>; 3],
    [first, second, third]: [F32<S>; 3],
) -> ([F32<S>; 2], F32<S>) {
    let scale = inverse_sum([a * first, b * second, c * third]);
    ([b * second * scale, c * third * scale], scale)
}

/// A varying, from its value at the first corner and its rise to the others.
#[inline(always)]
pub(crate) fn interpolate_varying<S: Isa>(
    first: F32<S>,
    deltas: [F32<S>; 2],
    weights: [F32<S>; 2],
) -> F32<S> {
    first + (deltas[0] * weights[0] + deltas[1] * weights[1])
}
