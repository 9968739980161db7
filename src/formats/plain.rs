//! The last steps that the formats share, from right-handed vertices to parts of a scene.

use std::sync::Arc;

use glam::{Vec3, Vec4, vec3};

use super::context::Context;
use super::error::Result;
use super::{normals, tangents};
use crate::scene::{Material, Mesh, MeshData, Object, Part, Scene, Surface};
use crate::{AddressMode, CullMode, Sampler, Topology};

/// The colour of a model that has none: dark enough to stand out on a white page.
pub(super) const CLAY: Vec3 = vec3(0.52, 0.54, 0.58);

/// Textures repeat in every format, unless the file says otherwise.
pub(super) const REPEATING: Sampler = Sampler::TRILINEAR.with_address(AddressMode::Wrap);

/// Points with no size of their own are this many pixels across.
const POINT_SIZE: f32 = 2.0;

impl Context<'_> {
    /// Finishes a mesh whose indices are known to be in range. `normal_uvs` is the set of
    /// coordinates that its normal map uses, if it has one.
    pub fn mesh(&self, mut data: MeshData, normal_uvs: Option<usize>) -> Result<Mesh> {
        if !data.positions.iter().all(|position| position.is_finite()) {
            self.notice("some vertices are infinite or not numbers, and what uses them is left out");
        }
        normals::replace_missing(&mut data);
        let is_sound = |tangent: &Vec4| tangent.truncate().length_squared().is_normal();
        if let Some(set) =
            normal_uvs.filter(|_| data.normals.is_empty() || !data.tangents.iter().any(is_sound))
        {
            data.tangents.clear();
            tangents::generate(&mut data, set);
        }
        // Any direction is better than none, which would shade black.
        data.tangents
            .iter_mut()
            .filter(|tangent| !is_sound(tangent))
            .for_each(|tangent| *tangent = Vec4::ONE);
        data.flip_handedness();
        Ok(Mesh::new(data)?)
    }

    /// As [`Self::mesh`], for the formats whose winding cannot be trusted.
    pub fn part(&self, mut data: MeshData, material: Arc<Material>) -> Result<Part> {
        normals::wind_with_normals(&mut data);
        let normal_map = material.surface().and_then(|surface| surface.normal_map.as_ref());
        Ok(Part::new(self.mesh(data, normal_map.map(|map| map.uv_set))?, material))
    }
}

/// A material that shows both sides, so that open and inside-out surfaces are seen.
pub(super) fn two_sided(surface: Surface) -> Material {
    let mut material = Material::from(surface).culling(CullMode::None);
    material.passes[0].state.rasterizer.point_size = POINT_SIZE;
    material
}

/// The surface of a mesh that has no material.
pub(super) fn default_surface(data: &MeshData) -> Surface {
    let is_colored = !data.colors.is_empty();
    Surface {
        color: if is_colored { Vec3::ONE } else { CLAY }.extend(1.0),
        // A scanned point's colour already holds its lighting.
        is_lit: !(is_colored && data.topology == Topology::PointList),
        roughness: 0.55,
        ..Surface::default()
    }
}

pub(super) fn scene_of(parts: Vec<Part>) -> Scene {
    let mut scene = Scene::new();
    scene.add(Object { parts, ..Object::default() });
    scene
}
