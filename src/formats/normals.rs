//! Mends the normals that files come with. Meshes here are still right-handed.

use glam::{DVec3, Vec3};

use crate::Topology;
use crate::scene::MeshData;

/// The vertices of each triangle of a list. They must all exist.
pub(super) fn triangles(data: &MeshData) -> impl Iterator<Item = [usize; 3]> {
    let count = data.indices.as_ref().map_or(data.positions.len(), Vec::len) / 3;
    let vertex = |at: usize| data.indices.as_ref().map_or(at, |indices| indices[at] as usize);
    (0..count).map(move |triangle| [0, 1, 2].map(|corner| vertex(triangle * 3 + corner)))
}

/// A triangle's normal, as long as twice its area.
pub(super) fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    Some((b - a).cross(c - a)).filter(|normal| normal.is_finite()).unwrap_or_default()
}

pub(super) fn face_normal(data: &MeshData, triangle: [usize; 3]) -> DVec3 {
    area_normal(triangle.map(|vertex| data.positions[vertex].as_dvec3()))
}

/// Replaces normals that have no direction, which would shade black. If none has one, they are dropped.
pub(super) fn replace_missing(data: &mut MeshData) {
    let is_sound = |normal: &Vec3| normal.length_squared().is_normal();
    if data.normals.iter().all(is_sound) {
        return;
    }
    if !data.normals.iter().any(is_sound) {
        data.normals.clear();
        return;
    }
    let mut sums = vec![DVec3::ZERO; data.positions.len()];
    for triangle in triangles(data).filter(|_| data.topology == Topology::TriangleList) {
        let normal = face_normal(data, triangle);
        triangle.into_iter().for_each(|vertex| sums[vertex] += normal);
    }
    for (normal, sum) in data.normals.iter_mut().zip(sums).filter(|(normal, _)| !is_sound(normal)) {
        *normal = sum.normalize_or(DVec3::Y).as_vec3();
    }
}

/// Rewinds triangles that wind against their own normals, so that both agree on which side is the front.
pub(super) fn wind_with_normals(data: &mut MeshData) {
    if data.normals.is_empty() || data.topology != Topology::TriangleList {
        return;
    }
    let wound = |[a, b, c]: [usize; 3]| {
        let claimed = (data.normals[a] + data.normals[b] + data.normals[c]).as_dvec3();
        (if face_normal(data, [a, b, c]).dot(claimed) < 0.0 { [a, c, b] } else { [a, b, c] })
            .map(|vertex| vertex as u32)
    };
    data.indices = Some(triangles(data).flat_map(wound).collect());
}
