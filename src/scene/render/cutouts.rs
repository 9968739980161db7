//! Orders the triangles of a thicket, such as leaves or hair cards, from near to far.
//!
//! A cut-out is shaded before its depth is known, so only order keeps hidden ones from being shaded.

use glam::{Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::eye::{Eye, InstanceTransform};
use crate::Topology;
use crate::scene::Mesh;

/// Sorting pays for triangles of at least this many pixels.
const LEAST_PIXELS: f64 = 32.0;
/// It pays where the triangles' area is this many times that of the largest face of their box.
const LEAST_LAYERS: f64 = 2.0;
/// Slices of depth. Within one, triangles keep their order, and so their shared vertices.
const SLICES: usize = 32;
const TRIANGLES_PER_TASK: usize = 4096;

/// The mesh's indices in a better order for one placement, if that is worth finding.
pub(super) fn near_to_far(mesh: &Mesh, transform: &InstanceTransform, eye: &Eye) -> Option<Vec<u32>> {
    let (bounds, count) = (mesh.local_bounds, mesh.primitive_count());
    let (size, seen) = (bounds.size(), bounds.transformed(transform.matrix()));
    if mesh.topology() != Topology::TriangleList || count < SLICES {
        return None;
    }
    let (area, across) = (mesh.area(), eye.pixels_across(seen) * transform.stretch());
    let pixels_each = area * across * across / (seen.size().length_squared() * count as f64);
    if !(area > LEAST_LAYERS * (size * size.yzx()).max_element() && pixels_each > LEAST_PIXELS) {
        return None;
    }

    let triangles = Some(mesh.vertex_order()).filter(|indices| !indices.contains(&u32::MAX))?;
    let triangles = triangles.as_chunks::<3>().0;
    let positions = mesh.positions();
    let row = transform.positions[2];
    let scale = (SLICES as f64 / seen.size().z) as f32;
    let (along, start) = (row.truncate() * (scale / 3.0), (row.w - seen.min.z as f32) * scale);
    let slice = |triangle: &[u32; 3]| {
        let sum: Vec3 = triangle.iter().map(|&index| positions[index as usize]).sum();
        ((sum.dot(along) + start) as usize).min(SLICES - 1) as u8
    };
    let slices: Vec<u8> = triangles.par_iter().with_min_len(TRIANGLES_PER_TASK).map(slice).collect();
    let mut cursors = [0; SLICES];
    slices.iter().for_each(|&slice| cursors[usize::from(slice)] += 1);
    cursors.iter_mut().fold(0, |total, cursor| total + std::mem::replace(cursor, total));
    let mut sorted = vec![[0; 3]; triangles.len()];
    for (triangle, slice) in triangles.iter().zip(slices) {
        sorted[cursors[usize::from(slice)]] = *triangle;
        cursors[usize::from(slice)] += 1;
    }
    Some(sorted.into_flattened())
}
