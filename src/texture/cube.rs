//! Cube faces (Direct3D 11.3, 7.18.7 and 7.18.12).

use super::address::address;
use super::sampler::AddressMode;
use crate::simd::{F32, I32, Isa, Mask};

/// The face that each lane's direction points at.
#[derive(Clone, Copy)]
pub(super) struct Face<S: Isa> {
    along_y: Mask<S>,
    along_z: Mask<S>,
    negative: Mask<S>,
}

impl<S: Isa> Face<S> {
    /// Ties go to Z, then to Y.
    #[inline(always)]
    pub fn of([x, y, z]: [F32<S>; 3]) -> Self {
        let along_z = z.abs().ge(x.abs()) & z.abs().ge(y.abs());
        let along_y = !along_z & y.abs().ge(x.abs());
        Self { along_y, along_z, negative: x.replace(along_y, y).replace(along_z, z).lt(0.0) }
    }

    /// The face's layer.
    #[inline(always)]
    pub fn index(self) -> I32<S> {
        I32::splat(0).replace(self.along_y, 2).replace(self.along_z, 4) - self.negative.to_int()
    }

    #[inline(always)]
    fn signed(self, value: F32<S>) -> F32<S> {
        value.replace(self.negative, -value)
    }

    /// A vector in the face's frame: right, down and out.
    #[inline(always)]
    pub fn to_face(self, [x, y, z]: [F32<S>; 3]) -> [F32<S>; 3] {
        let right = self.signed(-z).replace(self.along_y, x).replace(self.along_z, self.signed(x));
        let down = (-y).replace(self.along_y, self.signed(z));
        [right, down, self.signed(x.replace(self.along_y, y).replace(self.along_z, z))]
    }

    /// Where a direction meets the face, in 0..1.
    #[inline(always)]
    pub fn project(self, direction: [F32<S>; 3]) -> [F32<S>; 2] {
        let [right, down, out] = self.to_face(direction);
        [
            address(right / out * 0.5 + 0.5, AddressMode::Clamp),
            address(down / out * 0.5 + 0.5, AddressMode::Clamp),
        ]
    }

    /// How [`Self::project`] changes when the direction changes by `step`.
    #[inline(always)]
    pub fn project_step(self, direction: [F32<S>; 3], step: [F32<S>; 3]) -> [F32<S>; 3] {
        let ([right, down, out], [to_right, to_down, to_out]) = (self.to_face(direction), self.to_face(step));
        let scale = F32::splat(0.5) / (out * out);
        [(to_right * out - right * to_out) * scale, (to_down * out - down * to_out) * scale, F32::splat(0.0)]
    }

    /// The layer, x and y of the texel that stands at (x, y) of this face, even one texel past an edge.
    #[inline(always)]
    pub fn cross_edge(self, x: I32<S>, y: I32<S>, size: I32<S>) -> [I32<S>; 3] {
        // Only just past the edge, so that the position along the edge is not foreshortened.
        const PAST: f32 = 1.0 + 8.0 * f32::EPSILON;
        let side = size.to_float();
        let right = (((x << 1) + 1).to_float() / side - 1.0).clamp(-PAST, PAST);
        let down = (((y << 1) + 1).to_float() / side - 1.0).clamp(-PAST, PAST);
        let out = self.signed(F32::splat(1.0));
        let direction = [
            out.replace(self.along_y, right).replace(self.along_z, self.signed(right)),
            (-down).replace(self.along_y, out),
            self.signed(-right).replace(self.along_y, self.signed(down)).replace(self.along_z, out),
        ];
        let face = Self::of(direction);
        let [u, v] = face.project(direction);
        [face.index(), (u * side).to_int(), (v * side).to_int()]
    }
}
