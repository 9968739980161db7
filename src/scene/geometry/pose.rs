//! Morphing and skinning. They make a new mesh, which every shader, and framing, can then use.

use std::ops::Deref;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::{Mesh, MeshData};
use crate::scene::tree::Visit;
use crate::scene::{ObjectId, Scene};

/// Fewer vertices than this are not worth another thread's time.
const VERTICES_PER_TASK: usize = 4096;

/// The objects that move a skinned mesh's vertices.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Each joint, with its inverse bind matrix: from the mesh's space to the joint's.
    pub joints: Vec<(ObjectId, DAffine3)>,
}

/// A mesh as an object shows it.
#[derive(Debug)]
pub(crate) enum Posed<'a> {
    Rigid(&'a Mesh),
    Changed(Box<Mesh>),
}

impl Deref for Posed<'_> {
    type Target = Mesh;

    fn deref(&self) -> &Mesh {
        match self {
            Self::Rigid(mesh) => mesh,
            Self::Changed(mesh) => mesh,
        }
    }
}

/// One of an object's meshes in its present pose, and the matrix from its positions to the world.
#[inline]
pub(in crate::scene) fn posed<'a>(scene: &Scene, visit: &Visit<'_>, mesh: &'a Mesh) -> (Posed<'a>, DAffine3) {
    let (object, data) = (visit.object, &mesh.data);
    let mut world_from_mesh = visit.world_from_object;
    world_from_mesh.translation += world_from_mesh.matrix3 * data.origin;
    let skin = object.skin.as_deref().filter(|_| !data.influences.is_empty());
    let morphs = object.morph_weights.iter().take(data.morph_targets.len()).any(|&weight| weight != 0.0);
    if skin.is_none() && !morphs {
        return (Posed::Rigid(mesh), world_from_mesh);
    }

    let mut changed = Box::new(mesh.clone());
    morph(&mut changed.data, &object.morph_weights);
    if let Some(skin) = skin {
        world_from_mesh = DAffine3::from_translation(skin.apply(scene, &mut changed.data));
    }
    changed.measure();
    (Posed::Changed(changed), world_from_mesh)
}

fn morph(data: &mut MeshData, weights: &[f32]) {
    for (target, &weight) in data.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (list, offsets) in
            [(&mut data.positions, &target.positions), (&mut data.normals, &target.normals)]
        {
            list.iter_mut().zip(offsets).for_each(|(vector, offset)| *vector += *offset * weight);
        }
        for (tangent, offset) in data.tangents.iter_mut().zip(&target.tangents) {
            *tangent += (*offset * weight).extend(0.0);
        }
    }
}

impl Skin {
    /// Moves the vertices into the world, less the origin that it returns.
    fn apply(&self, scene: &Scene, data: &mut MeshData) -> DVec3 {
        let from_origin = DAffine3::from_translation(data.origin);
        let place = |&(joint, bind): &(ObjectId, DAffine3)| {
            scene.world_matrix(joint).unwrap_or_default() * bind * from_origin
        };
        let joints: Vec<DAffine3> = self.joints.iter().map(place).collect();
        let origin = joints.first().map_or(DVec3::ZERO, |first| first.translation);

        let blend = |vertex: usize| {
            let (mut linear, mut shift, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
            for influence in data.influences.iter().filter_map(|set| set.get(vertex)) {
                for (&joint, weight) in influence.joints.iter().zip(influence.weights.map(f64::from)) {
                    if let Some(joint) = joints.get(usize::from(joint)).filter(|_| weight != 0.0) {
                        linear += joint.matrix3 * weight;
                        (shift, total) = (shift + (joint.translation - origin) * weight, total + weight);
                    }
                }
            }
            // Weights that were rounded to bytes do not add up to 1.
            if total > 0.0 {
                DAffine3::from_mat3_translation(linear / total, shift / total)
            } else {
                DAffine3::IDENTITY
            }
        };
        let matrices: Vec<DAffine3> =
            (0..data.positions.len()).into_par_iter().with_min_len(VERTICES_PER_TASK).map(blend).collect();

        let unit = |vector: DVec3| -> Vec3 { vector.normalize_or_zero().as_vec3() };
        for (position, matrix) in data.positions.iter_mut().zip(&matrices) {
            *position = matrix.transform_point3(position.as_dvec3()).as_vec3();
        }
        for (normal, matrix) in data.normals.iter_mut().zip(&matrices) {
            *normal = unit(normal_matrix(matrix.matrix3) * normal.as_dvec3());
        }
        for (tangent, matrix) in data.tangents.iter_mut().zip(&matrices) {
            *tangent = unit(matrix.matrix3 * tangent.truncate().as_dvec3()).extend(tangent.w);
        }
        origin
    }
}

/// The inverse transpose, but for a positive factor. It exists even where the inverse does not.
#[inline]
pub(in crate::scene) fn normal_matrix(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> DMat3 {
    let cofactors = DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    if cofactors.x_axis.dot(x_axis) < 0.0 { -cofactors } else { cofactors }
}
