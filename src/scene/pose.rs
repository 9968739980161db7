//! Morphing and skinning. They make a new mesh, which every shader, and framing, can then use.

use std::collections::HashMap;
use std::ops::{AddAssign, Deref, Mul};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;
use slotmap::SecondaryMap;

use super::{Influence, Mesh, MeshData, MorphTarget, Skin};
use crate::scene::tree::Visit;
use crate::scene::{ObjectId, Scene};

/// Fewer vertices than this are not worth another thread's time.
const VERTICES_PER_TASK: usize = 4096;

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

/// A scene as it stands. Joints' matrices are found once, however many meshes use them.
pub(super) struct Pose<'s> {
    scene: &'s Scene,
    world_matrices: OnceLock<SecondaryMap<ObjectId, DAffine3>>,
    /// Each skin's matrix palette, by the skin's address.
    palettes: Mutex<HashMap<usize, Arc<[DAffine3]>>>,
}

impl<'s> Pose<'s> {
    pub fn of(scene: &'s Scene) -> Self {
        Self { scene, world_matrices: OnceLock::new(), palettes: Mutex::default() }
    }

    /// One of an object's meshes, and the matrix from its positions to the world.
    #[inline]
    pub fn mesh<'a>(&self, visit: &Visit<'_>, mesh: &'a Mesh) -> (Posed<'a>, DAffine3) {
        let (object, data) = (visit.object, &mesh.data);
        let mut world_from_mesh = visit.world_from_object;
        world_from_mesh.translation += world_from_mesh.matrix3 * data.origin;
        let skin = object.skin.as_deref().filter(|_| !data.influences.is_empty());
        let morphs = object.morph_weights.iter().take(data.morph_targets.len()).any(|&weight| weight != 0.0);
        if skin.is_none() && !morphs {
            return (Posed::Rigid(mesh), world_from_mesh);
        }

        let mut changed = Box::new(mesh.rigid_copy());
        morph(&mut changed.data, &data.morph_targets, &object.morph_weights);
        if let Some(skin) = skin {
            world_from_mesh = apply_skin(&mut changed.data, &data.influences, &self.palette(skin));
        }
        changed.measure();
        (Posed::Changed(changed), world_from_mesh)
    }

    fn palette(&self, skin: &Skin) -> Arc<[DAffine3]> {
        let worlds = self.world_matrices.get_or_init(|| self.scene.all_world_matrices());
        let matrix = |&(joint, bind): &(_, DAffine3)| worlds.get(joint).copied().unwrap_or_default() * bind;
        let mut palettes = self.palettes.lock().unwrap_or_else(PoisonError::into_inner);
        let palette = palettes.entry(std::ptr::from_ref(skin).addr());
        palette.or_insert_with(|| skin.joints.iter().map(matrix).collect()).clone()
    }
}

fn morph(data: &mut MeshData, targets: &[MorphTarget], weights: &[f32]) {
    fn add<T: Copy + AddAssign + Mul<f32, Output = T>>(list: &mut [T], offsets: &[T], weight: f32) {
        list.iter_mut().zip(offsets).for_each(|(value, offset)| *value += *offset * weight);
    }
    for (target, &weight) in targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        add(&mut data.positions, &target.positions, weight);
        add(&mut data.normals, &target.normals, weight);
        add(&mut data.colors, &target.colors, weight);
        data.uvs.iter_mut().zip(&target.uvs).for_each(|(set, offsets)| add(set, offsets, weight));
        for (tangent, offset) in data.tangents.iter_mut().zip(&target.tangents) {
            *tangent += (*offset * weight).extend(0.0);
        }
    }
}

/// Moves the vertices with their joints, and returns the matrix from their new positions to the world.
fn apply_skin(data: &mut MeshData, influences: &[Vec<Influence>], palette: &[DAffine3]) -> DAffine3 {
    let origin = palette.first().map_or(DVec3::ZERO, |first| first.transform_point3(data.origin));
    let blend = |vertex: usize| {
        let (mut linear, mut shift, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for influence in influences.iter().filter_map(|set| set.get(vertex)) {
            for (&joint, weight) in influence.joints.iter().zip(influence.weights.map(f64::from)) {
                if let Some(joint) = palette.get(usize::from(joint)).filter(|_| weight != 0.0) {
                    linear += joint.matrix3 * weight;
                    shift += (joint.transform_point3(data.origin) - origin) * weight;
                    total += weight;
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
    let mut matrices: Vec<DAffine3> =
        (0..data.positions.len()).into_par_iter().with_min_len(VERTICES_PER_TASK).map(blend).collect();

    // The winding and the bitangents follow the returned matrix, so the joints' mirroring moves into it.
    let mut mirror = DAffine3::IDENTITY;
    if matrices.iter().filter(|matrix| matrix.matrix3.determinant() < 0.0).count() * 2 > matrices.len() {
        mirror = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
        matrices.iter_mut().for_each(|matrix| *matrix = mirror * *matrix);
    }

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
    DAffine3 { translation: origin, ..mirror }
}

/// The inverse transpose, but for a positive factor. It exists even where the inverse does not.
#[inline]
pub(super) fn normal_matrix(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> DMat3 {
    let cofactors = DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    if cofactors.x_axis.dot(x_axis) < 0.0 { -cofactors } else { cofactors }
}
