//! Eye-dome lighting (Boucheny, 2009), for points that have no normals: each is darkened where its
//! neighbours on the screen are nearer.

use super::eye::Eye;
use super::surface::{BaseColorInputs, BaseColorVaryings};
use super::vertices::Vertices;
use crate::prelude::*;

/// The neighbours, in steps. The near ones show slopes, and the far ones outlines.
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [2, 2], [-2, 2], [2, -2], [-2, -2]];
/// The slope at which a neighbour darkens by half of the most that it can.
const HALF_SLOPE: f32 = 2.0;
/// Light falls by this many stops where every neighbour is far in front.
const STOPS: f32 = 4.0;

pub(super) struct EyeDome<'a> {
    vertices: Vertices<'a>,
    base: BaseColorInputs<'a>,
    emissive: Vec3,
    /// The scene's depth buffer.
    depths: &'a Texture,
    /// The projection's scale and offset of z, and then of w.
    lens: Vec4,
    /// Pixels in a step.
    step: i32,
    /// A step's width in eye space, where w is 1.
    step_width: f32,
}

impl<'a> EyeDome<'a> {
    pub fn new(
        vertices: Vertices<'a>,
        base: BaseColorInputs<'a>,
        emissive: Vec3,
        depths: &'a Texture,
        eye: &Eye,
        point_size: f32,
    ) -> Self {
        let scale = eye.lens.scale.as_vec4();
        let offset = eye.lens.offset.as_vec4();
        let step = point_size.ceil().max(1.0);
        let step_width = step * 2.0 / (scale.y * eye.size[1] as f32);
        Self {
            vertices,
            base,
            emissive,
            depths,
            lens: vec4(scale.z, offset.z, scale.w, offset.w),
            step: step as i32,
            step_width,
        }
    }
}

shader!(
    impl Shader for EyeDome<'_> {
        type Varyings<L: Lanes> = (BaseColorVaryings<L>, Float<L>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let (clip, position) = self.vertices.position(vertex);
            (clip, (self.base.tint(vertex), position.z))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (tint, depth): Self::Varyings<L>) -> Float4<L> {
            let at = pixel.position();
            let lens = self.lens;
            let mut sum = Float::splat(0.0);
            for [across, down] in NEIGHBOURS {
                let x = (at.x.to_int() + across * self.step).clamp(0, self.depths.width() as i32 - 1);
                let y = (at.y.to_int() + down * self.step).clamp(0, self.depths.height() as i32 - 1);
                let stored = self.depths.load(x, y, 0, 0).x;
                let neighbour = (stored * lens.w - lens.y) / (lens.x - stored * lens.z);
                let rise = stored.lt(1.0).select((depth - neighbour).max(0.0), Float::splat(0.0));
                sum += rise / (rise + at.w * (self.step_width * HALF_SLOPE * across.abs().max(down.abs()) as f32));
            }
            let color = self.base.color(pixel, tint);
            (color.xyz() * (sum * (-STOPS / NEIGHBOURS.len() as f32)).exp2() + self.emissive).extend(color.w)
        }
    }
);
