//! A [`Surface`] bound to a mesh: its maps read, and its normal found.

use glam::Affine2;

use super::Look;
use super::vertices::{Place, Vertices, read_any};
use crate::prelude::*;
use crate::scene::{Map, Mesh, Surface};

/// Each of a surface's maps may use a set of coordinates of its own.
const MAPS: usize = 6;

/// A map, with the look applied.
#[derive(Clone, Copy)]
pub(super) struct BoundMap<'a> {
    pub texture: &'a Texture,
    sampler: Sampler,
    transform: Option<Affine2>,
    /// Where its coordinates are among the varyings.
    slot: usize,
}

/// The base colour's inputs.
#[derive(Clone, Copy)]
pub(super) struct Base<'a> {
    color: Vec4,
    pub map: Option<BoundMap<'a>>,
    pub vertex_colors: &'a [Vec4],
    /// The first set of coordinates that is used.
    pub uvs: &'a [Vec2],
    cutoff: Option<f32>,
    pub blends: bool,
}

/// What lighting needs.
pub(super) struct BoundSurface<'a> {
    pub vertices: Vertices<'a>,
    pub base: Base<'a>,
    surface: &'a Surface,
    other_uvs: [&'a [Vec2]; MAPS - 1],
    finish_map: Option<BoundMap<'a>>,
    normal_map: Option<BoundMap<'a>>,
    occlusion_map: Option<BoundMap<'a>>,
    emissive_map: Option<BoundMap<'a>>,
    transmission_map: Option<BoundMap<'a>>,
    shows_back_faces: bool,
    is_triangles: bool,
}

/// Binds a map, adding its set of coordinates to `sets` if that is new.
fn bind<'a>(map: &'a Map, look: &Look, sets: &mut [Option<usize>]) -> BoundMap<'a> {
    let slot = sets.iter().position(|set| set.is_none_or(|set| set == map.uv_set)).unwrap_or(0);
    sets[slot] = Some(map.uv_set);
    BoundMap { texture: &map.texture, sampler: look.sampler(map.sampler), transform: map.transform, slot }
}

impl<'a> Base<'a> {
    pub fn new(surface: &'a Surface, mesh: &'a Mesh, state: &State, look: &Look) -> Self {
        Self {
            color: surface.color,
            map: surface.color_map.as_ref().map(|map| bind(map, look, &mut [None])),
            vertex_colors: if surface.vertex_colors { mesh.colors() } else { &[] },
            uvs: surface.color_map.as_ref().map_or(&[], |map| mesh.uvs(map.uv_set)),
            cutoff: surface.alpha_cutoff,
            blends: state.blend.targets[0].blend.is_some() || state.blend.alpha_to_coverage_enable,
        }
    }

    /// With only what decides whether a pixel is kept.
    pub fn for_depth(self) -> Self {
        if self.cutoff.is_some() { self } else { Self { map: None, vertex_colors: &[], uvs: &[], ..self } }
    }
}

impl<'a> BoundSurface<'a> {
    pub fn new(
        surface: &'a Surface,
        mesh: &'a Mesh,
        mut vertices: Vertices<'a>,
        state: &State,
        look: &Look,
    ) -> Self {
        let mut sets = [None; MAPS];
        sets[0] = surface.color_map.as_ref().map(|map| map.uv_set);
        let mut bound = |map: &'a Option<Map>, is_used: bool| {
            map.as_ref().filter(|_| is_used).map(|map| bind(map, look, &mut sets))
        };
        let finish_map = bound(&surface.finish_map, true);
        let normal_map =
            bound(&surface.normal_map, !vertices.normals.is_empty() && !vertices.tangents.is_empty());
        let occlusion_map = bound(&surface.occlusion_map, true);
        let emissive_map = bound(&surface.emissive_map, surface.emissive != Vec3::ZERO);
        let transmission_map = bound(&surface.transmission_map, surface.transmission > 0.0);
        if normal_map.is_none() {
            vertices.tangents = &[];
        }
        let [uvs, other_uvs @ ..] = sets.map(|set| set.map_or(&[][..], |set| mesh.uvs(set)));
        Self {
            vertices,
            base: Base { uvs, ..Base::new(surface, mesh, state, look) },
            surface,
            other_uvs,
            finish_map,
            normal_map,
            occlusion_map,
            emissive_map,
            transmission_map,
            shows_back_faces: state.rasterizer.cull_mode != CullMode::Back,
            is_triangles: mesh.topology().corners() == 3,
        }
    }
}

shader!(
    /// The varyings of the base colour.
    pub(super) struct Tint<L: Lanes> {
        pub uv: Option<Float2<L>>,
        color: Option<Float4<L>>,
    }

    /// The varyings of a whole surface.
    pub(super) struct Point<L: Lanes> {
        pub place: Place<L>,
        pub tint: Tint<L>,
        other_uvs: [Option<Float2<L>>; MAPS - 1],
    }

    /// How a point reflects light.
    pub(super) struct Finish<L: Lanes> {
        pub diffuse: Float3<L>,
        /// The reflectance seen head on.
        pub specular: Float3<L>,
        pub metallic: Float<L>,
        pub roughness: Float<L>,
        pub alpha: Float<L>,
    }

    impl BoundMap<'_> {
        /// Missing coordinates count as zero.
        pub fn coordinates<L: Lanes>(&self, uv: Option<Float2<L>>) -> Float2<L> {
            let uv = uv.unwrap_or(Float2::splat(0.0));
            let Some(matrix) = self.transform else { return uv };
            matrix.x_axis * uv.x + matrix.y_axis * uv.y + matrix.translation
        }

        fn read<L: Lanes>(&self, point: &Point<L>) -> Float4<L> {
            let uv = if self.slot == 0 { point.tint.uv } else { point.other_uvs[self.slot - 1] };
            self.texture.sample(&self.sampler, self.coordinates(uv))
        }
    }

    impl Base<'_> {
        pub fn tint<L: Lanes>(&self, vertex: &Vertex<L>) -> Tint<L> {
            Tint { uv: read_any(vertex, self.uvs), color: read_any(vertex, self.vertex_colors) }
        }

        /// The base colour. Pixels under the cutoff are discarded.
        pub fn color<L: Lanes>(&self, pixel: &Pixel<L>, tint: Tint<L>) -> Float4<L> {
            let mut color = Float4::splat(self.color);
            if let Some(map) = &self.map {
                color *= map.texture.sample(&map.sampler, map.coordinates(tint.uv));
            }
            if let Some(vertex_color) = tint.color {
                color *= vertex_color;
            }
            if let Some(cutoff) = self.cutoff {
                pixel.discard_if(color.w.lt(cutoff));
            }
            if self.blends { color } else { color.xyz().extend(1.0) }
        }
    }

    impl BoundSurface<'_> {
        pub fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Point<L>) {
            let (clip, place) = self.vertices.place(vertex);
            let mut other_uvs = [None; MAPS - 1];
            for (uv, set) in other_uvs.iter_mut().zip(self.other_uvs) {
                *uv = read_any(vertex, set);
            }
            (clip, Point { place, tint: self.base.tint(vertex), other_uvs })
        }

        /// The unit normal, on the side that is seen.
        pub fn normal<L: Lanes>(&self, pixel: &Pixel<L>, point: &Point<L>) -> Float3<L> {
            let Place { position, normal, tangent } = point.place;
            let mut normal = match normal {
                Some(normal) => normal.normalize(),
                None if self.is_triangles => return position.ddx().cross(position.ddy()).normalize(),
                None => return Float3::splat(Vec3::NEG_Z),
            };
            if let (Some(map), Some(tangent)) = (&self.normal_map, tangent) {
                let scale = self.surface.normal_scale;
                let bump = map.read(point).xyz() * (vec3(scale, scale, 1.0) * 2.0) - vec3(scale, scale, 1.0);
                let along = tangent.xyz().normalize();
                normal = (along * bump.x + normal.cross(along) * (tangent.w * bump.y) + normal * bump.z).normalize();
            }
            if !self.is_triangles {
                normal.dot(position).gt(0.0).select(-normal, normal)
            } else if self.shows_back_faces {
                pixel.is_front_facing().select(normal, -normal)
            } else {
                normal
            }
        }

        pub fn finish<L: Lanes>(&self, point: &Point<L>, base: Float4<L>) -> Finish<L> {
            let surface = self.surface;
            let texel = if let Some(map) = &self.finish_map { map.read(point) } else { Float4::splat(1.0) };
            let mut finish = if let Some(specular) = surface.specular {
                let specular = texel.xyz() * specular;
                let (metallic, roughness) = (specular.max_element(), 1.0 - texel.w * (1.0 - surface.roughness));
                Finish { diffuse: base.xyz() * (1.0 - metallic), specular, metallic, roughness, alpha: base.w }
            } else {
                let (metallic, roughness) = (texel.z * surface.metallic, texel.y * surface.roughness);
                let specular = Float3::splat(0.04).lerp(base.xyz(), metallic);
                Finish { diffuse: base.xyz() * (1.0 - metallic), specular, metallic, roughness, alpha: base.w }
            };
            if surface.transmission > 0.0 && self.base.blends {
                let share = if let Some(map) = &self.transmission_map { map.read(point).x } else { Float::splat(1.0) };
                // Tinted and frosted glass hide more. Blending dims reflections, so they are raised to match.
                let clearness = finish.diffuse.dot(1.0 / 3.0).sqrt() * (0.9 - finish.roughness * 0.4);
                let opacity = (1.0 - share * surface.transmission * clearness).max(0.1);
                (finish.alpha, finish.specular) = (finish.alpha * opacity, (finish.specular / opacity).min(1.0));
            }
            finish
        }

        /// The share of light from all around that arrives.
        pub fn openness<L: Lanes>(&self, point: &Point<L>) -> Float<L> {
            let Some(map) = &self.occlusion_map else { return Float::splat(1.0) };
            Float::splat(1.0).lerp(map.read(point).x, self.surface.occlusion_strength)
        }

        pub fn emission<L: Lanes>(&self, point: &Point<L>) -> Float3<L> {
            let Some(map) = &self.emissive_map else { return Float3::splat(self.surface.emissive) };
            map.read(point).xyz() * self.surface.emissive
        }
    }
);
