//! From the right-handed space of files to the scene's left-handed one.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use crate::scene::{Object, Transform};

/// The same rotation, seen in a mirror that negates z.
pub(super) const MIRROR_ROTATION: [f32; 4] = [-1.0, -1.0, 1.0, 1.0];
/// The same for a position.
pub(super) const MIRROR_POSITION: [f32; 3] = [1.0, 1.0, -1.0];

/// A point or direction of a right-handed file, in the left-handed scene. It is its own inverse.
pub fn from_file_space(vector: DVec3) -> DVec3 {
    vector.with_z(0.0 - vector.z)
}

pub(super) fn left_handed(matrix: DAffine3) -> DAffine3 {
    let mirror = DAffine3::from_scale(from_file_space(DVec3::ONE));
    mirror * matrix * mirror
}

/// An empty object with a file's matrix.
pub(super) fn object_with_matrix(matrix: DAffine3) -> Object {
    Object { frame: (matrix != DAffine3::IDENTITY).then(|| left_handed(matrix).into()), ..Object::default() }
}

/// An empty object with a file's translation, rotation and scale. What `f32` loses of the first goes in its frame.
pub(super) fn object_with_transform(translation: DVec3, rotation: DQuat, scale: Vec3) -> Object {
    let (position, rotation) = (from_file_space(translation), glam::Vec4::from(rotation.as_quat()));
    let rotation = Quat::from_vec4(rotation * glam::Vec4::from(MIRROR_ROTATION));
    let lost = position - position.as_vec3().as_dvec3();
    Object {
        transform: Transform { rotation, scale, ..Transform::at(position.as_vec3()) },
        frame: (lost.abs().max_element() > 1e-5).then(|| DAffine3::from_translation(lost).into()),
        ..Object::default()
    }
}
