//! MikkTSpace tangents, for normal maps on meshes that come without them.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{DVec3, Vec4};

use super::normals::{face_normal, triangles};
use crate::Topology;
use crate::scene::MeshData;

/// Gives the same bits on every platform.
struct Exact;

impl Ops for Exact {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

struct Faces<'a> {
    data: &'a MeshData,
    uv_set: usize,
    corners: Vec<[usize; 3]>,
    tangents: Vec<[f32; 4]>,
}

impl Geometry<Exact> for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.corners.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[self.corners[face][corner]].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[self.corners[face][corner]].normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // Normal maps have green upwards, and v runs down.
        let uv = self.data.uvs[self.uv_set][self.corners[face][corner]];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded();
    }
}

/// Adds tangents, and flat normals if there are none, to a right-handed triangle list. Vertices
/// are split where their triangles disagree.
pub(super) fn generate(data: &mut MeshData, uv_set: usize) {
    let has_uvs =
        data.uvs.get(uv_set).is_some_and(|uvs| !uvs.is_empty() && uvs.iter().all(|uv| uv.is_finite()));
    if data.topology != Topology::TriangleList
        || !has_uvs
        || !data.positions.iter().all(|position| position.is_finite())
    {
        return;
    }
    if data.normals.is_empty() {
        let flat = |triangle| [face_normal(data, triangle).normalize_or(DVec3::Y).as_vec3(); 3];
        let (normals, picks) =
            (triangles(data).flat_map(flat).collect(), triangles(data).flatten().map(|at| at as u32));
        data.pick_vertices(&picks.collect::<Vec<_>>());
        (data.normals, data.indices) = (normals, None);
    }
    let corners: Vec<_> = triangles(data).collect();
    let mut faces = Faces { data, uv_set, tangents: vec![[1.0, 0.0, 0.0, 1.0]; corners.len() * 3], corners };
    if bevy_mikktspace::generate_tangents(&mut faces).is_err() {
        return;
    }

    let (mut places, mut picks, mut tangents) = (HashMap::new(), Vec::new(), Vec::new());
    let place = |(&vertex, &tangent): (&usize, &[f32; 4])| {
        *places.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
            picks.push(vertex as u32);
            tangents.push(Vec4::from(tangent));
            picks.len() as u32 - 1
        })
    };
    let indices = faces.corners.as_flattened().iter().zip(&faces.tangents).map(place).collect();
    data.pick_vertices(&picks);
    (data.indices, data.tangents) = (Some(indices), tangents);
}
