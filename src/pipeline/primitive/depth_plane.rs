//! Depth as a plane over the screen.

use super::corners::Gradients;
use crate::pipeline::pipeline_state::{DepthBias, PipelineState, PrimitiveKind};
use crate::simd::{F32, I32, Isa};

/// Depth as a function of the offset from a primitive's first corner.
#[derive(Clone, Copy)]
pub(crate) struct DepthPlane<S: Isa> {
    pub first: F32<S>,
    pub across: F32<S>,
    pub down: F32<S>,
    /// Depth is clamped between these, so slivers and short lines cannot overshoot their vertices.
    pub least: F32<S>,
    pub greatest: F32<S>,
}

impl<S: Isa> DepthPlane<S> {
    /// The plane through three depths.
    #[inline(always)]
    pub fn through(z: [F32<S>; 3], Gradients { across, down }: &Gradients<S>) -> Self {
        let (delta1, delta2) = (z[1] - z[0], z[2] - z[0]);
        Self {
            first: z[0],
            across: delta1 * across[0] + delta2 * across[1],
            down: delta1 * down[0] + delta2 * down[1],
            least: z[0].min(z[1]).min(z[2]),
            greatest: z[0].max(z[1]).max(z[2]),
        }
    }

    /// The plane of three vertices, with the pipeline state's bias and depth range.
    #[inline(always)]
    pub fn new(
        positions: &[[I32<S>; 4]; 3],
        gradients: &Gradients<S>,
        pipeline_state: &PipelineState,
    ) -> Self {
        let mut plane = Self::through(
            [positions[0][2].as_float(), positions[1][2].as_float(), positions[2][2].as_float()],
            gradients,
        );
        // A wireframe's bias is already in its vertices.
        if let (Some(bias), PrimitiveKind::Triangle) = (pipeline_state.bias, pipeline_state.kind) {
            let bias = bias.of(&plane);
            (plane.first, plane.least, plane.greatest) =
                (plane.first + bias, plane.least + bias, plane.greatest + bias);
        }
        let [near, far] = pipeline_state.viewport_transform.depth_range;
        Self { least: plane.least.clamp(near, far), greatest: plane.greatest.clamp(near, far), ..plane }
    }

    /// The depth at an offset, not yet [clamped](Self::clamp).
    #[inline(always)]
    pub fn at(&self, [x, y]: [F32<S>; 2]) -> F32<S> {
        self.first + (self.across * x + self.down * y)
    }

    /// The change from a pixel's centre to one of its samples.
    #[inline(always)]
    pub fn to_sample(self, [x, y]: [i32; 2]) -> F32<S> {
        self.across * (x as f32 / 16.0) + self.down * (y as f32 / 16.0)
    }

    #[inline(always)]
    pub fn clamp(&self, depth: F32<S>) -> F32<S> {
        depth.clamp(self.least, self.greatest)
    }
}

impl DepthBias {
    /// What to add to the depths of a triangle.
    #[inline(always)]
    pub fn of<S: Isa>(self, plane: &DepthPlane<S>) -> F32<S> {
        let step = if let Some(step) = self.fixed_step {
            F32::splat(step)
        } else {
            (plane.least.abs().max(plane.greatest.abs()).bits() & 0x7f80_0000).as_float() * f32::EPSILON
        };
        // A triangle with no area has no slope.
        let slope = plane.across.abs().max(plane.down.abs());
        let slope = F32::splat(0.0).replace(slope.le(f32::MAX), slope);
        (step * self.steps + slope * self.slope_scale).clamp(self.range[0], self.range[1])
    }
}
