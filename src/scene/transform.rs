//! Where an object is, relative to its parent.

use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};

/// Scales and then rotates about the pivot, and puts the pivot at `position`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the pivot lies in the parent's space.
    pub position: Vec3,
    /// The rotation. Its length does not matter.
    pub rotation: Quat,
    /// The scale along the object's own axes.
    pub scale: Vec3,
    /// The point, in the object's own space, that it turns about.
    pub pivot: Vec3,
}

/// A turn by `angle` radians, clockwise when `axis` points at the viewer.
///
/// Unlike glam's constructors, it gives the same bits on every platform.
pub fn rotation_about(axis: Vec3, angle: f32) -> Quat {
    turn(axis.as_dvec3(), angle.into()).as_quat()
}

pub(super) fn turn(axis: DVec3, angle: f64) -> DQuat {
    let (sine, cosine) = libm::sincos(angle / 2.0);
    DQuat::from_vec4((axis.normalize_or_zero() * sine).extend(cosine))
}

/// The axes of something that faces along `front`. If `up` is no help, any other serves.
pub(super) fn facing(front: DVec3, up: DVec3) -> DMat3 {
    let front = front.normalize_or(DVec3::Z);
    let right = up.cross(front).try_normalize().unwrap_or_else(|| front.any_orthonormal_vector());
    DMat3::from_cols(right, front.cross(right), front)
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE, pivot: Vec3::ZERO };

    /// A move to `position`.
    pub const fn at(position: Vec3) -> Self {
        Self { position, ..Self::IDENTITY }
    }

    /// With the same scale along each axis.
    #[must_use]
    pub const fn scaled(self, scale: f32) -> Self {
        Self { scale: Vec3::splat(scale), ..self }
    }

    /// With [`Self::set_angles`] applied.
    #[must_use]
    pub fn with_angles(mut self, angles: Vec3) -> Self {
        self.set_angles(angles);
        self
    }

    /// With [`Self::look_at`] applied, and +y up.
    #[must_use]
    pub fn looking_at(mut self, target: Vec3) -> Self {
        self.look_at(target, Vec3::Y);
        self
    }

    /// Sets the rotation to turns about the parent's x, then y, then z axis, in radians.
    pub fn set_angles(&mut self, angles: Vec3) {
        let DVec3 { x, y, z } = angles.as_dvec3();
        self.rotation = (turn(DVec3::Z, z) * turn(DVec3::Y, y) * turn(DVec3::X, x)).as_quat();
    }

    /// Turns further, about an axis in the parent's space.
    pub fn rotate(&mut self, axis: Vec3, angle: f32) {
        self.rotation = (turn(axis.as_dvec3(), angle.into()) * self.unit_rotation()).as_quat();
    }

    /// Points [`Self::front`] at a target in the parent's space.
    pub fn look_at(&mut self, target: Vec3, up: Vec3) {
        let axes = facing(target.as_dvec3() - self.position.as_dvec3(), up.as_dvec3());
        self.rotation = DQuat::from_mat3(&axes).as_quat();
    }

    /// Where the rotation takes +x.
    pub fn right(&self) -> Vec3 {
        (self.unit_rotation() * DVec3::X).as_vec3()
    }

    /// Where the rotation takes +y.
    pub fn up(&self) -> Vec3 {
        (self.unit_rotation() * DVec3::Y).as_vec3()
    }

    /// Where the rotation takes +z.
    pub fn front(&self) -> Vec3 {
        (self.unit_rotation() * DVec3::Z).as_vec3()
    }

    /// A point (w = 1) in the parent's space.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.matrix().transform_point3(point.as_dvec3()).as_vec3()
    }

    /// A direction (w = 0) in the parent's space: scaled and rotated, but not moved.
    pub fn transform_direction(&self, direction: Vec3) -> Vec3 {
        self.matrix().transform_vector3(direction.as_dvec3()).as_vec3()
    }

    /// The matrix from the object's space to its parent's.
    #[inline]
    pub fn matrix(&self) -> DAffine3 {
        let (scale, position) = (self.scale.as_dvec3(), self.position.as_dvec3());
        let mut matrix = DAffine3::from_scale_rotation_translation(scale, self.unit_rotation(), position);
        matrix.translation -= matrix.matrix3 * self.pivot.as_dvec3();
        matrix
    }

    fn unit_rotation(&self) -> DQuat {
        DQuat::from_vec4(glam::DVec4::from(self.rotation.as_dquat()).normalize_or(glam::DVec4::W))
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
