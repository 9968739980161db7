//! A [`Surface`] bound to a mesh: its maps read, and its normal found.

use glam::Affine2;

use super::Look;
use super::vertices::{SurfaceFrame, Vertices, read_any};
use crate::prelude::*;
use crate::scene::{Map, Mesh, Surface};

/// A set of texture coordinates, transformed.
#[derive(Clone, Copy)]
pub(super) struct Uvs<'a> {
    pub set: &'a [Vec2],
    pub transform: Option<Affine2>,
}

/// A map, with the look applied.
#[derive(Clone, Copy)]
pub(super) struct BoundMap<'a> {
    pub texture: &'a Texture,
    sampler: Sampler,
    /// Unless they are those of the surface's first map.
    own_uvs: Option<Uvs<'a>>,
}

/// The base colour's inputs.
#[derive(Clone, Copy)]
pub(super) struct BaseColorInputs<'a> {
    color: Vec4,
    pub map: Option<BoundMap<'a>>,
    pub vertex_colors: &'a [Vec4],
    /// Those of the surface's first map.
    pub uvs: Option<Uvs<'a>>,
    cutoff: Option<f32>,
    pub blends: bool,
}

/// What lighting needs.
pub(super) struct BoundSurface<'a> {
    pub vertices: Vertices<'a>,
    pub base: BaseColorInputs<'a>,
    surface: &'a Surface,
    finish_map: Option<BoundMap<'a>>,
    normal_map: Option<BoundMap<'a>>,
    occlusion_map: Option<BoundMap<'a>>,
    emissive_map: Option<BoundMap<'a>>,
    transmission_map: Option<BoundMap<'a>>,
    shows_back_faces: bool,
    is_triangles: bool,
}

impl<'a> Uvs<'a> {
    fn of(map: &Map, mesh: &'a Mesh) -> Self {
        Self { set: mesh.uvs(map.uv_set), transform: map.transform }
    }
}

fn bind<'a>(map: &'a Map, first: &Map, mesh: &'a Mesh, look: &Look) -> BoundMap<'a> {
    let own_uvs =
        ((map.uv_set, map.transform) != (first.uv_set, first.transform)).then(|| Uvs::of(map, mesh));
    BoundMap { texture: &map.texture, sampler: look.sampler(map.sampler), own_uvs }
}

impl<'a> BaseColorInputs<'a> {
    pub fn new(surface: &'a Surface, mesh: &'a Mesh, state: &State, look: &Look) -> Self {
        Self {
            color: surface.color,
            map: surface.color_map.as_ref().map(|map| bind(map, map, mesh, look)),
            vertex_colors: if surface.vertex_colors { mesh.colors() } else { &[] },
            uvs: surface.color_map.as_ref().map(|map| Uvs::of(map, mesh)),
            cutoff: surface.alpha_cutoff,
            blends: state.blend.targets[0].blend.is_some() || state.blend.alpha_to_coverage_enable,
        }
    }

    /// Also drops the pixels that blending would leave unchanged.
    pub fn without_invisible(self) -> Self {
        Self { cutoff: Some(self.cutoff.unwrap_or(0.0).max(0.5 / 255.0)), ..self }
    }

    /// With only what decides whether a pixel is kept.
    pub fn for_depth(self) -> Self {
        if self.cutoff.is_some() { self } else { Self { map: None, vertex_colors: &[], uvs: None, ..self } }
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
        let mut first = surface.color_map.as_ref();
        let mut bound = |map: &'a Option<Map>, is_used: bool| {
            map.as_ref().filter(|_| is_used).map(|map| bind(map, first.get_or_insert(map), mesh, look))
        };
        let finish_map = bound(&surface.finish_map, true);
        let is_triangles = mesh.topology().corners() == 3;
        let has_normals = is_triangles || !vertices.normals.is_empty();
        let normal_map = bound(&surface.normal_map, has_normals && !vertices.tangents.is_empty());
        let occlusion_map = bound(&surface.occlusion_map, true);
        let emissive_map = bound(&surface.emissive_map, surface.emissive != Vec3::ZERO);
        let transmission_map = bound(&surface.transmission_map, surface.transmission > 0.0);
        if normal_map.is_none() {
            vertices.tangents = &[];
        }
        Self {
            vertices,
            base: BaseColorInputs {
                uvs: first.map(|map| Uvs::of(map, mesh)),
                ..BaseColorInputs::new(surface, mesh, state, look)
            },
            surface,
            finish_map,
            normal_map,
            occlusion_map,
            emissive_map,
            transmission_map,
            shows_back_faces: state.rasterizer.cull_mode != CullMode::Back,
            is_triangles,
        }
    }
}

shader!(
    /// The varyings of the base colour.
    pub(super) struct BaseColorVaryings<L: Lanes> {
        pub uv: Option<Float2<L>>,
        color: Option<Float4<L>>,
    }

    /// The varyings of a whole surface.
    pub(super) struct SurfaceVaryings<L: Lanes> {
        pub frame: SurfaceFrame<L>,
        pub tint: BaseColorVaryings<L>,
        metallic_roughness_uv: Option<Float2<L>>,
        normal_uv: Option<Float2<L>>,
        occlusion_uv: Option<Float2<L>>,
        emissive_uv: Option<Float2<L>>,
        transmission_uv: Option<Float2<L>>,
    }

    /// How a point reflects light.
    pub(super) struct BrdfInputs<L: Lanes> {
        pub diffuse: Float3<L>,
        /// What passes through, of the light that is not reflected.
        pub transmitted: Float3<L>,
        /// The reflectance seen head on, of the part that is not metal.
        pub dielectric: Float3<L>,
        /// That of the metal, with its share.
        pub metal: (Float3<L>, Float<L>),
        /// That of both together.
        pub specular: Float3<L>,
        pub metallic: Float<L>,
        pub roughness: Float<L>,
        pub alpha: Float<L>,
    }

    /// Coordinates that the mesh lacks count as zero.
    fn coordinates<L: Lanes>(vertex: &Vertex<L>, uvs: Option<&Uvs<'_>>) -> Option<Float2<L>> {
        let Uvs { set, transform } = uvs?;
        let uv = if set.is_empty() { Float2::splat(0.0) } else { vertex.read(set) };
        let Some(matrix) = transform else { return Some(uv) };
        Some(matrix.x_axis * uv.x + matrix.y_axis * uv.y + matrix.translation)
    }

    fn own_coordinates<L: Lanes>(vertex: &Vertex<L>, map: &Option<BoundMap<'_>>) -> Option<Float2<L>> {
        coordinates(vertex, map.as_ref()?.own_uvs.as_ref())
    }

    /// A missing map reads as white.
    fn read<L: Lanes>(map: &Option<BoundMap<'_>>, own_uv: Option<Float2<L>>, tint: &BaseColorVaryings<L>) -> Float4<L> {
        match (map, own_uv, tint.uv) {
            (Some(map), Some(uv), _) | (Some(map), _, Some(uv)) => map.texture.sample(&map.sampler, uv),
            _ => Float4::splat(1.0),
        }
    }

    impl BaseColorInputs<'_> {
        pub fn tint<L: Lanes>(&self, vertex: &Vertex<L>) -> BaseColorVaryings<L> {
            BaseColorVaryings { uv: coordinates(vertex, self.uvs.as_ref()), color: read_any(vertex, self.vertex_colors) }
        }

        /// The base colour. Pixels under the cutoff are discarded.
        pub fn color<L: Lanes>(&self, pixel: &Pixel<L>, tint: BaseColorVaryings<L>) -> Float4<L> {
            let mut color = read(&self.map, None, &tint);
            if self.color != Vec4::ONE {
                color *= self.color;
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
        pub fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, SurfaceVaryings<L>) {
            let (clip, frame) = self.vertices.frame(vertex);
            let point = SurfaceVaryings {
                frame,
                tint: self.base.tint(vertex),
                metallic_roughness_uv: own_coordinates(vertex, &self.finish_map),
                normal_uv: own_coordinates(vertex, &self.normal_map),
                occlusion_uv: own_coordinates(vertex, &self.occlusion_map),
                emissive_uv: own_coordinates(vertex, &self.emissive_map),
                transmission_uv: own_coordinates(vertex, &self.transmission_map),
            };
            (clip, point)
        }

        /// The unit normal, on the side that is seen.
        pub fn normal<L: Lanes>(&self, pixel: &Pixel<L>, point: &SurfaceVaryings<L>) -> Float3<L> {
            let SurfaceFrame { position, normal, mut tangent } = point.frame;
            let mut normal = match normal {
                Some(normal) => normal,
                None if self.is_triangles => {
                    let seen = position.ddx().cross(position.ddy()).normalize();
                    let Some(given) = tangent else { return seen };
                    // A morph may have turned the face away from its tangent.
                    tangent = Some((given.xyz() - seen * seen.dot(given.xyz())).normalize().extend(given.w));
                    pixel.is_front_facing().select(seen, -seen)
                }
                None => return Float3::splat(Vec3::NEG_Z),
            };
            if let Some(tangent) = tangent {
                let scale = self.surface.normal_scale;
                let bump = read(&self.normal_map, point.normal_uv, &point.tint).xyz() * (vec3(scale, scale, 1.0) * 2.0) - vec3(scale, scale, 1.0);
                let along = tangent.xyz();
                normal = along * bump.x + normal.cross(along) * (tangent.w * bump.y) + normal * bump.z;
            }
            normal = normal.normalize();
            if !self.is_triangles {
                normal.dot(position).gt(0.0).select(-normal, normal)
            } else if self.shows_back_faces {
                pixel.is_front_facing().select(normal, -normal)
            } else {
                normal
            }
        }

        pub fn is_glass(&self) -> bool {
            self.surface.transmission > 0.0
        }

        pub fn brdf_inputs<L: Lanes>(&self, point: &SurfaceVaryings<L>, base: Float4<L>) -> BrdfInputs<L> {
            let surface = self.surface;
            let texel = read(&self.finish_map, point.metallic_roughness_uv, &point.tint);
            let (dielectric, metal_share, metallic, roughness) = if let Some(specular) = surface.specular {
                let specular = texel.xyz() * specular;
                (specular, Float::splat(0.0), specular.max_element(), 1.0 - texel.w * (1.0 - surface.roughness))
            } else {
                let metallic = texel.z * surface.metallic;
                (Float3::splat(0.04), metallic, metallic, texel.y * surface.roughness)
            };
            let (mut diffuse, mut transmitted) = (base.xyz() * (1.0 - metallic), Float3::splat(0.0));
            if self.is_glass() {
                // Frosted glass cannot blur what is behind it here, so it scatters more instead.
                let share = read(&self.transmission_map, point.transmission_uv, &point.tint).x * surface.transmission;
                transmitted = diffuse * (share.saturate() * (0.95 - roughness * roughness * 0.4));
                diffuse -= transmitted;
            }
            let (metal, specular) = ((base.xyz(), metal_share), dielectric.lerp(base.xyz(), metal_share));
            BrdfInputs { diffuse, transmitted, dielectric, metal, specular, metallic, roughness, alpha: base.w }
        }

        /// The share of light from all around that arrives.
        pub fn occlusion<L: Lanes>(&self, point: &SurfaceVaryings<L>) -> Float<L> {
            Float::splat(1.0).lerp(read(&self.occlusion_map, point.occlusion_uv, &point.tint).x, self.surface.occlusion_strength)
        }

        pub fn emission<L: Lanes>(&self, point: &SurfaceVaryings<L>) -> Option<Float3<L>> {
            let strength = Some(self.surface.emissive).filter(|strength| *strength != Vec3::ZERO)?;
            Some(read(&self.emissive_map, point.emissive_uv, &point.tint).xyz() * strength)
        }
    }
);
