//! The last steps that the formats share, from right-handed vertices to parts of a scene.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

use super::context::Context;
use super::defaults::{CLAY, MATT, two_sided};
use super::error::Result;
use super::face_set::{FaceSet, Subset};
use super::images::PictureSource;
use super::materials::{Description, Property, Slot};
use super::{normals, tangents};
use crate::scene::{Material, Mesh, MeshData, Object, Part, Scene, Surface};
use crate::{Blend, CullMode, Topology};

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
            let is_flat = data.normals.is_empty();
            data.tangents.clear();
            tangents::generate(&mut data, set);
            // The flat normals that it adds would not follow a pose.
            if is_flat && !(data.morph_targets.is_empty() && data.influences.is_empty()) {
                data.normals.clear();
            }
        }
        // Any direction is better than none, which would shade black.
        data.tangents
            .iter_mut()
            .filter(|tangent| !is_sound(tangent))
            .for_each(|tangent| *tangent = Vec4::ONE);
        data.flip_handedness();
        Ok(Mesh::new(data)?)
    }

    /// As [`Self::mesh`], for the formats whose winding cannot be trusted. Faces that have twins at their
    /// backs show only from the front.
    pub fn part(&self, mut data: MeshData, material: Arc<Material>, has_twins: bool) -> Result<Part> {
        let normal_uvs = material.surface().and_then(|surface| Some(surface.normal_map.as_ref()?.uv_set));
        if !has_twins {
            normals::wind_with_normals(&mut data);
        }
        Ok(Part::new(self.mesh(data, normal_uvs)?, one_sided_if(has_twins, material)))
    }
}

pub(super) fn one_sided_if(has_twins: bool, material: Arc<Material>) -> Arc<Material> {
    if has_twins { Arc::unwrap_or_clone(material).culling(CullMode::Back).into() } else { material }
}

/// Coordinates whose v runs upwards, as those that run down.
pub(super) fn flipped_uv(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

/// The material of a mesh that has none.
pub(super) fn default_material(data: &MeshData) -> Material {
    let is_colored = !data.colors.is_empty();
    let material = two_sided(Surface {
        color: if is_colored { Vec3::ONE } else { CLAY }.extend(1.0),
        // A scanned point's colour already holds its lighting.
        is_lit: !(is_colored && data.topology == Topology::PointList && !data.normals.is_empty()),
        roughness: MATT,
        ..Surface::default()
    });
    if data.colors.iter().any(|color| color.w < 1.0) { material.blended(Blend::ALPHA) } else { material }
}

/// The parts of a file that has no materials, but may have textures for its faces to number. Vertices that
/// have neither faces nor edges are a point cloud.
pub(super) fn parts<'p>(
    context: &Context<'_>,
    vertices: MeshData,
    faces: FaceSet,
    edges: Vec<u32>,
    textures: &[PictureSource<'p>],
) -> Result<Vec<Part>> {
    let mut meshes = Vec::new();
    if !edges.is_empty() {
        let lines = MeshData { topology: Topology::LineList, indices: Some(edges), ..vertices.clone() };
        meshes.push((Subset::default(), lines));
    }
    if faces.sizes.iter().any(|&size| size >= 3) {
        meshes.extend(faces.into_meshes(context, vertices)?);
    } else if meshes.is_empty() {
        meshes.push((Subset::default(), MeshData { topology: Topology::PointList, ..vertices }));
    }
    let texture =
        |(subset, data): &(Subset, MeshData)| textures.get(subset.material).filter(|_| !data.uvs.is_empty());
    let describe = |source: &&PictureSource<'p>| Description {
        color: Property { plain: CLAY, picture: Some((Slot::new((*source).clone()), Vec3::ONE)) },
        ..Description::default()
    };
    let used: Vec<_> = meshes.iter().filter_map(texture).collect();
    let textured: HashMap<_, _> =
        used.iter().zip(context.materials(&Vec::from_iter(used.iter().map(describe)))?).collect();
    let part = |mesh: (Subset, MeshData)| {
        let textured = texture(&mesh).map(|source| &textured[&source]);
        let textured =
            textured.filter(|material| material.surface().is_some_and(|surface| surface.color_map.is_some()));
        let material = textured.cloned().unwrap_or_else(|| default_material(&mesh.1));
        context.part(mesh.1, material.into(), mesh.0.has_twins)
    };
    meshes.into_iter().map(part).collect()
}

pub(super) fn scene_of(parts: Vec<Part>) -> Scene {
    let mut scene = Scene::new();
    scene.add(Object { parts, ..Object::default() });
    scene
}
