//! Meshes, with their skin weights and blend shapes.

use std::sync::Arc;

use glam::{Vec3, Vec4, dvec4};

use super::vector;
use crate::formats::context::Context;
use crate::formats::error::Result;
use crate::formats::face_set::{FaceSet, Subset};
use crate::formats::limits;
use crate::formats::plain::flipped_uv;
use crate::scene::{Influence, Mesh, MeshData, MorphTarget};

/// A vertex keeps this many of its heaviest joints.
const MOST_WEIGHTS: usize = 12;

/// The faces of one of a node's material slots.
pub(super) type Submesh = (Subset, Arc<Mesh>);

/// `normal_uvs` gives the set of coordinates that a slot's normal map uses, if it has one.
pub(super) fn submeshes(
    context: &Context<'_>,
    given: &ufbx::Mesh,
    normal_uvs: impl Fn(usize) -> Option<usize>,
) -> Result<Vec<Submesh>> {
    context.spend(given.num_indices, 48 + 8 * given.uv_sets.len())?;
    let mut vertices = MeshData::default();
    vertices.set_positions(given.vertices.iter().map(|&position| vector(position)));
    if let Some(skin) = given.skin_deformers.first() {
        vertices.influences = influences(skin, given.num_vertices)?;
    }
    for keyframe in channels(given).flat_map(|channel| &channel.keyframes) {
        context.spend(given.num_vertices, 24)?;
        vertices.morph_targets.push(morph_target(
            &keyframe.shape,
            given.num_vertices,
            given.vertex_normal.exists,
        ));
    }

    let corners =
        || given.faces.iter().flat_map(|face| (face.index_begin as usize..).take(face.num_indices as usize));
    let mut faces = FaceSet {
        corners: corners().map(|corner| given.vertex_indices[corner]).collect(),
        sizes: given.faces.iter().map(|face| face.num_indices).collect(),
        materials: given.face_material.to_vec(),
        ..FaceSet::default()
    };
    if given.vertex_normal.exists {
        faces.normals = corners().map(|corner| vector(given.vertex_normal[corner]).as_vec3()).collect();
    }
    for set in given.uv_sets.iter().filter(|set| set.vertex_uv.exists) {
        faces
            .uvs
            .push(corners().map(|corner| set.vertex_uv[corner]).map(|uv| flipped_uv(uv.x, uv.y)).collect());
    }
    if given.vertex_color.exists {
        let color = |ufbx::Vec4 { x, y, z, .. }| dvec4(x, y, z, 1.0).as_vec4();
        faces.colors = corners().map(|corner| color(given.vertex_color[corner])).collect();
        // Such a layer was never painted.
        if faces.colors.iter().all(|color| *color == Vec4::W) {
            faces.colors.clear();
        }
        context.decode_colors(&mut faces.colors);
    }
    let finish = |(subset, data): (Subset, MeshData)| {
        Ok((subset, context.mesh(data, normal_uvs(subset.material))?.into()))
    };
    faces.into_meshes(context, vertices)?.into_iter().map(finish).collect()
}

/// Joint 0 is the mesh's own object, and the clusters follow it.
fn influences(skin: &ufbx::SkinDeformer, vertex_count: usize) -> Result<Vec<Vec<Influence>>> {
    limits::check("joints", skin.clusters.len() as u64, u64::from(u16::MAX))?;
    let sets = skin.max_weights_per_vertex.clamp(1, MOST_WEIGHTS).div_ceil(4);
    let mut sets = vec![vec![Influence::default(); vertex_count]; sets];
    for vertex in 0..vertex_count {
        sets[0][vertex].weights[0] = 1.0;
        let Some(given) = skin.vertices.get(vertex) else { continue };
        // The heaviest come first.
        let weights = skin.weights.iter().skip(given.weight_begin as usize).take(given.num_weights as usize);
        for (index, weight) in weights.take(sets.len() * 4).enumerate() {
            let influence = &mut sets[index / 4][vertex];
            (influence.joints[index % 4], influence.weights[index % 4]) =
                (weight.cluster_index as u16 + 1, weight.weight as f32);
        }
    }
    Ok(sets)
}

fn morph_target(shape: &ufbx::BlendShape, vertex_count: usize, has_normals: bool) -> MorphTarget {
    let dense = |offsets: &[ufbx::Vec3]| {
        let mut dense = vec![Vec3::ZERO; if offsets.is_empty() { 0 } else { vertex_count }];
        for (index, (&vertex, &offset)) in shape.offset_vertices.iter().zip(offsets).enumerate() {
            if let Some(sum) = dense.get_mut(vertex as usize) {
                *sum += (vector(offset) * *shape.offset_weights.get(index).unwrap_or(&1.0)).as_vec3();
            }
        }
        dense
    };
    let normals = dense(if has_normals { &shape.normal_offsets } else { &[] });
    MorphTarget { positions: dense(&shape.position_offsets), normals, ..MorphTarget::default() }
}

/// Each has a morph target for each of its shapes, in this order.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The weight of each of a channel's shapes. It passes through them in turn, from none at 0.
pub(super) fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f32> {
    let shapes = channel.keyframes.iter().enumerate().map(|(index, key)| (key.target_weight, Some(index)));
    let mut stops: Vec<_> = shapes.chain([(0.0, None)]).collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weights = vec![0.0; channel.keyframes.len()];
    if let Some(pair) = stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.windows(2).last()) {
        let share = Some((weight - pair[0].0) / (pair[1].0 - pair[0].0))
            .filter(|share| share.is_finite())
            .unwrap_or(0.0);
        for (index, share) in [(pair[0].1, 1.0 - share), (pair[1].1, share)] {
            index.inspect(|&index| weights[index] = share as f32);
        }
    }
    weights
}
