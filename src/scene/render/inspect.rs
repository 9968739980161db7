//! The shader that shows a surface's data rather than its looks.

use super::Shading;
use super::eye::Eye;
use super::surface::{BoundSurface, SurfaceVaryings};
use crate::prelude::*;
use crate::scene::{Mesh, MeshData};

/// Returns the view's colour or, with none, the depth in eye space; then the object's number, counted
/// from 1; and then the normal in eye space.
pub(super) struct Inspect<'a> {
    pub surface: BoundSurface<'a>,
    pub view: Option<Shading>,
    /// In eye space.
    pub depth_range: [f32; 2],
    pub is_srgb: bool,
}

/// What each layer adds in the overdraw view.
const LAYER: Vec3 = vec3(0.03, 0.07, 0.2);

/// The depths between which the depth view runs. An infinite one stops at `farthest`.
pub(super) fn depth_range(eye: &Eye, farthest: f64) -> [f32; 2] {
    let [near, far] = [eye.view.camera.near, eye.view.camera.far].map(|depth| f64::from(depth) * eye.scale);
    [near as f32, if far.is_finite() { far } else { farthest } as f32]
}

/// A copy of a triangle list in which each triangle has a colour of its own.
pub(super) fn colored_by_triangle(mesh: &Mesh) -> Mesh {
    let mut data = mesh.to_data();
    if let Some(mut indices) = data.indices.take_if(|_| data.topology.step() == data.topology.corners()) {
        let runs = indices.split(|&index| index == u32::MAX);
        indices = runs.flat_map(|run| run.chunks_exact(data.topology.corners())).flatten().copied().collect();
        data.pick_vertices(&indices);
    }
    let color = |vertex: usize| {
        let hash = ((vertex / data.topology.step()) as u32 + 1).wrapping_mul(0x9e37_79b1);
        let [red, green, blue, _] =
            (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b).to_be_bytes().map(f32::from);
        (vec3(red, green, blue) / 300.0 + 0.15).extend(1.0)
    };
    let colors = (0..data.positions.len()).map(color).collect();
    Mesh::new(MeshData { colors, ..data }).expect("it was a mesh before")
}

shader!(
    impl Shader for Inspect<'_> {
        type Varyings<L: Lanes> = (SurfaceVaryings<L>, Int<L>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let (clip, point) = self.surface.vertex(vertex);
            let number = self.surface.vertices.multiply(vertex, |transform| &transform.normals, Float3::splat(0.0))[1].z;
            (clip, (point, number.to_int() + 1))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (point, number): Self::Varyings<L>) -> (Float4<L>, Int<L>, Float4<L>) {
            let (base, depth) = (self.surface.base.color(pixel, point.tint), point.frame.position.z);
            let (brdf_inputs, normal) = (self.surface.brdf_inputs(&point, base), self.surface.normal(pixel, &point));
            let ([near, far], direction) = (self.depth_range, normal.extend(0.0));
            let value = match self.view {
                None => return (Float4::splat(depth), number, direction),
                Some(Shading::Normals) => normal * vec3(0.5, 0.5, -0.5) + 0.5,
                Some(Shading::Uvs) => point.tint.uv.unwrap_or(Float2::splat(0.0)).frac().extend(0.0),
                Some(Shading::Depth) => Float3::splat((far - depth) / (far - near)),
                Some(Shading::Metallic) => Float3::splat(brdf_inputs.metallic),
                Some(Shading::Roughness) => Float3::splat(brdf_inputs.roughness),
                Some(Shading::MipLevel) => self.mip_color(&point),
                Some(Shading::Overdraw) => return (Float3::splat(LAYER).extend(1.0), number, direction),
                Some(_) => return (base.xyz().extend(1.0), number, direction),
            };
            // The picture's bytes are then the values themselves.
            let value = value.saturate();
            let value = if self.is_srgb { srgb_to_linear(value) } else { value };
            (value.extend(1.0), number, direction)
        }
    }

    impl Inspect<'_> {
        fn mip_color<L: Lanes>(&self, point: &SurfaceVaryings<L>) -> Float3<L> {
            let Some(map) = &self.surface.base.map else { return Float3::splat(0.5) };
            let texels = point.tint.uv.unwrap_or(Float2::splat(0.0)) * vec2(map.texture.width() as f32, map.texture.height() as f32);
            let level = texels.ddx().length().max(texels.ddy().length()).log2().clamp(0.0, 8.0);
            float3(level - 2.0, level.min(4.0 - level).max(level - 6.0), (2.0 - level).max(level * 0.5 - 2.0))
        }
    }

    pub(super) fn srgb_to_linear<L: Lanes>(color: Float3<L>) -> Float3<L> {
        float3(decode(color.x), decode(color.y), decode(color.z))
    }

    fn decode<L: Lanes>(encoded: Float<L>) -> Float<L> {
        encoded.le(0.04045).select(encoded / 12.92, ((encoded + 0.055) / 1.055).pow(2.4))
    }
);
