//! The space that shading happens in: the view's, scaled so that its numbers suit `f32`.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, DVec4, Vec4};

use crate::scene::camera::Lens;
use crate::scene::pose::normal_matrix;
use crate::scene::{Bounds, View};

/// A view, ready to cull and draw with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub view: View,
    pub size: [u32; 2],
    /// Eye units in a scene unit: a power of two.
    pub scale: f64,
    pub eye_from_world: DAffine3,
    /// From eye space.
    pub lens: Lens,
    /// A little past the far plane, in eye space.
    far: f64,
}

impl Eye {
    pub fn new(view: View, size: [u32; 2]) -> Self {
        let camera = view.camera;
        let typical = if camera.has_perspective() { camera.near.into() } else { camera.half_height(size) };
        let scale = libm::ldexp(1.0, -libm::ilogb(typical));
        let Lens { scale: factors, offset } = camera.lens(size);
        // Clip space is homogeneous, so this leaves w as the depth in eye units, or 1.
        let clip = if camera.has_perspective() { scale } else { 1.0 };
        let lens = Lens { scale: factors * (clip / scale), offset: offset * clip };
        Self {
            view,
            size,
            scale,
            eye_from_world: DAffine3::from_scale(DVec3::splat(scale)) * view.view_from_world(),
            lens,
            far: (f64::from(camera.far) + f64::from(camera.far - camera.near) * 1e-3) * scale,
        }
    }

    /// A direction in the world, as a unit vector in eye space.
    pub fn direction(&self, world: DVec3) -> DVec3 {
        (self.eye_from_world.matrix3 * world).normalize_or(DVec3::Z)
    }

    /// False only if a box in eye space is wholly out of sight.
    #[inline]
    pub fn may_see(&self, Bounds { min, max }: Bounds) -> bool {
        let clip = |corner: DVec3| corner.extend(corner.z) * self.lens.scale + self.lens.offset;
        let (low, high): (DVec4, DVec4) = (clip(min), clip(max));
        // Wide lines and points reach a little past their vertices.
        let edge = high.w * 1.05;
        !(low.x > edge
            || low.y > edge
            || high.x < -edge
            || high.y < -edge
            || high.z < 0.0
            || min.z > self.far)
    }

    /// The diameter, in pixels, of the sphere around a box in eye space.
    pub fn pixels_across(&self, bounds: Bounds) -> f64 {
        let w = bounds.center().length() * self.lens.scale.w + self.lens.offset.w;
        bounds.size().length() * self.lens.scale.y / w * f64::from(self.size[1]) / 2.0
    }
}

/// One instance of a mesh.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InstanceTransform {
    /// The rows of the matrix from its positions to eye space.
    pub positions: [Vec4; 3],
    /// The rows of the matrix for normals. Beside them in w are -1 if it is mirrored, a factor that
    /// keeps tangents near unit length, and the object's number.
    pub normals: [Vec4; 3],
}

impl InstanceTransform {
    #[inline]
    pub fn new(eye_from_mesh: DAffine3, number: usize) -> Self {
        let DAffine3 { matrix3: linear, translation } = eye_from_mesh;
        let shrink = |matrix: glam::DMat3| {
            matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element().recip()
        };
        let normals = normal_matrix(linear);
        let normals = normals * shrink(normals);
        let mirror = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        let beside = [mirror, shrink(linear) as f32, number as f32];
        Self {
            positions: [0, 1, 2].map(|row| linear.row(row).extend(translation[row]).as_vec4()),
            normals: [0, 1, 2].map(|row| normals.row(row).as_vec3().extend(beside[row])),
        }
    }

    /// From the mesh's positions to eye space.
    pub fn matrix(&self) -> DAffine3 {
        let [x, y, z] = self.positions.map(|row| row.as_dvec4());
        DAffine3::from_mat4(glam::DMat4::from_cols(x, y, z, DVec4::W).transpose())
    }

    /// Roughly how much it enlarges.
    pub fn stretch(&self) -> f64 {
        self.matrix().x_axis.length()
    }

    pub fn is_mirrored(&self) -> bool {
        self.normals[0].w < 0.0
    }
}
