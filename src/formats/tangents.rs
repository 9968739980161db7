//! MikkTSpace tangents, for normal maps on meshes that come without them.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{DVec3, Vec3, Vec4};

use super::normals::{face_normal, triangles};
use crate::Topology;
use crate::scene::MeshData;

/// MikkTSpace takes quadratic time in the triangles that meet at one point.
const MOST_TRIANGLES_AT_A_POINT: u32 = 256;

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
        let normals = triangles(data).flat_map(flat).collect();
        let picks = triangles(data).flatten().map(|at| at as u32);
        data.pick_vertices(&picks.collect::<Vec<_>>());
        (data.normals, data.indices) = (normals, None);
    }
    let corners: Vec<_> = triangles(data).collect();
    let Some(corner_tangents) = corner_tangents(data, uv_set, &corners) else { return };

    let mut known = HashMap::new();
    let mut picks = Vec::new();
    let mut tangents = Vec::new();
    let key = |(&vertex, &tangent): (&usize, &[f32; 4])| {
        *known.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| {
            picks.push(vertex as u32);
            tangents.push(Vec4::from(tangent));
            picks.len() as u32 - 1
        })
    };
    let indices = corners.as_flattened().iter().zip(&corner_tangents).map(key).collect();
    data.pick_vertices(&picks);
    (data.indices, data.tangents) = (Some(indices), tangents);
}

/// The tangent at each corner. The triangles that would make MikkTSpace slow get their own: those
/// at crowded points, and those with no area, for each of which it searches the whole mesh.
fn corner_tangents(data: &MeshData, uv_set: usize, triangles: &[[usize; 3]]) -> Option<Vec<[f32; 4]>> {
    let crowds = crowds(data, triangles);
    let is_ordinary = |triangle: &[usize; 3]| {
        let [a, b, c] = triangle.map(|vertex| data.positions[vertex]);
        a != b
            && b != c
            && c != a
            && triangle.iter().all(|&vertex| crowds[vertex] <= MOST_TRIANGLES_AT_A_POINT)
    };
    let corners: Vec<_> = triangles.iter().copied().filter(is_ordinary).collect();
    let mut faces = Faces { data, uv_set, tangents: vec![[1.0, 0.0, 0.0, 1.0]; corners.len() * 3], corners };
    if !faces.corners.is_empty() {
        bevy_mikktspace::generate_tangents(&mut faces).ok()?;
    }
    let mut shared = faces.tangents.as_chunks::<3>().0.iter().copied();
    let tangents = |triangle: &[usize; 3]| {
        let found = if is_ordinary(triangle) { shared.next() } else { None };
        found.unwrap_or_else(|| own_tangents(data, uv_set, *triangle))
    };
    Some(triangles.iter().flat_map(tangents).collect())
}

/// For each vertex, how many corners lie at its position.
fn crowds(data: &MeshData, triangles: &[[usize; 3]]) -> Vec<u32> {
    // Adding zero makes -0 and 0 one position.
    let key = |position: &Vec3| (*position + 0.0).to_array().map(f32::to_bits);
    let mut uses = vec![0; data.positions.len()];
    triangles.as_flattened().iter().for_each(|&vertex| uses[vertex] += 1);
    let mut totals = HashMap::<_, u32>::with_capacity(uses.len());
    for (position, uses) in data.positions.iter().zip(uses) {
        *totals.entry(key(position)).or_default() += uses;
    }
    data.positions.iter().map(|position| totals[&key(position)]).collect()
}

/// What MikkTSpace gives a triangle that has no neighbours.
fn own_tangents(data: &MeshData, uv_set: usize, triangle: [usize; 3]) -> [[f32; 4]; 3] {
    let [a, b, c] = triangle.map(|vertex| data.positions[vertex].as_dvec3());
    let [at_a, at_b, at_c] = triangle.map(|vertex| data.uvs[uv_set][vertex].as_dvec2());
    let (to_b, to_c) = (at_b - at_a, at_c - at_a);
    let winding = to_b.perp_dot(to_c).signum();
    let along_u = ((b - a) * to_c.y - (c - a) * to_b.y) * winding;
    triangle.map(|vertex| {
        let tangent = along_u.reject_from(data.normals[vertex].as_dvec3()).normalize_or(DVec3::X);
        // The sign is for a v that runs upwards.
        tangent.extend(-winding).as_vec4().to_array()
    })
}
