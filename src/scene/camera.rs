//! Lenses, and views through them.

use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, Mat4, Vec2, Vec3};

use super::transform::facing;
use crate::error::{Error, Result, within};

/// How a camera flattens the scene. Each keeps its vertical extent when the picture's shape changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Farther things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
    },
    /// Size does not change with distance.
    Orthographic {
        /// The height that is seen, in scene units.
        height: f32,
    },
    /// Orthographic, with one unit to a pixel.
    Pixels,
}

/// A lens that looks along +z, with +y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Its kind and extent.
    pub projection: Projection,
    /// The nearest depth that is drawn.
    pub near: f32,
    /// The farthest. With perspective it may be infinite.
    pub far: f32,
}

impl Default for Camera {
    /// Perspective, with 45 degrees from 1 to 1000.
    fn default() -> Self {
        Self::perspective(std::f32::consts::FRAC_PI_4)
    }
}

/// A projection: clip space is `view.xyzz * scale + offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    pub scale: DVec4,
    pub offset: DVec4,
}

impl Lens {
    /// The depth in view space that a depth buffer's value stands for.
    pub(super) fn view_depth(self, stored: f64) -> f64 {
        (stored * self.offset.w - self.offset.z) / (self.scale.z - stored * self.scale.w)
    }

    pub(super) fn matrix(self) -> DMat4 {
        let Self { scale, offset } = self;
        DMat4::from_cols(DVec4::X * scale, DVec4::Y * scale, DVec4::new(0.0, 0.0, scale.z, scale.w), offset)
    }
}

impl Camera {
    /// A perspective camera that sees from 1 to 1000.
    pub const fn perspective(fov_y: f32) -> Self {
        Self { projection: Projection::Perspective { fov_y }, near: 1.0, far: 1000.0 }
    }

    /// An orthographic camera that sees from 1 to 1000.
    pub const fn orthographic(height: f32) -> Self {
        Self { projection: Projection::Orthographic { height }, near: 1.0, far: 1000.0 }
    }

    /// A camera for 2D: one unit is a pixel, and it sees from -1000 to 1000.
    pub const fn pixels() -> Self {
        Self { projection: Projection::Pixels, near: -1000.0, far: 1000.0 }
    }

    /// With another range of depths.
    #[must_use]
    pub const fn with_range(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// The projection matrix for a picture of this size. Depth runs from 0 to 1.
    pub fn clip_from_view(&self, size: [u32; 2]) -> Mat4 {
        self.lens(size).matrix().as_mat4()
    }

    /// Half the height that is seen: at a depth of 1, if with perspective.
    pub(super) fn half_height(&self, size: [u32; 2]) -> f64 {
        match self.projection {
            Projection::Perspective { fov_y } => libm::tan(f64::from(fov_y) / 2.0),
            Projection::Orthographic { height } => f64::from(height) / 2.0,
            Projection::Pixels => f64::from(size[1]) / 2.0,
        }
    }

    /// The step in view space to the next pixel across and down: at a depth of 1, if with perspective.
    pub(super) fn pixel_step(&self, size: [u32; 2]) -> DVec2 {
        DVec2::new(2.0, -2.0) * self.half_height(size) / f64::from(size[1])
    }

    pub(super) fn has_perspective(&self) -> bool {
        matches!(self.projection, Projection::Perspective { .. })
    }

    pub(super) fn lens(&self, size: [u32; 2]) -> Lens {
        let near = f64::from(self.near);
        let far = f64::from(self.far);
        let y = self.half_height(size).recip();
        let x = y * f64::from(size[1]) / f64::from(size[0]);
        let (z, w) =
            if self.has_perspective() { (1.0 / (1.0 - near / far), 1.0) } else { (1.0 / (far - near), 0.0) };
        Lens { scale: DVec4::new(x, y, z, w), offset: DVec4::new(0.0, 0.0, -near * z, 1.0 - w) }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (tiny, huge) = (f32::MIN_POSITIVE, f32::MAX);
        match self.projection {
            Projection::Perspective { fov_y } => {
                within("the camera's field of view in radians", fov_y, 1e-6, 3.125)?;
                within("a perspective camera's near distance", self.near, tiny, huge)?;
            }
            Projection::Orthographic { height } => within("the camera's height", height, tiny, huge)?,
            Projection::Pixels => {}
        }
        let is_bounded = self.has_perspective() || self.near.is_finite() && self.far.is_finite();
        if self.near < self.far && is_bounded {
            Ok(())
        } else {
            Err(Error::DepthRange { near: self.near, far: self.far })
        }
    }
}

fn middle(size: [u32; 2]) -> DVec2 {
    DVec2::from(size.map(f64::from)) / 2.0
}

/// A camera and its transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The lens.
    pub camera: Camera,
    /// The camera's world matrix, with no scale.
    pub world_from_view: DAffine3,
}

impl View {
    /// The view for 2D: one unit is a pixel, the origin is in the middle, and +y is up.
    pub const PIXELS: Self = Self { camera: Camera::pixels(), world_from_view: DAffine3::IDENTITY };

    /// The view from `eye` towards `target`, with +y up.
    pub fn looking_at(camera: Camera, eye: Vec3, target: Vec3) -> Self {
        Self::new(camera, eye.as_dvec3(), target.as_dvec3() - eye.as_dvec3(), DVec3::Y)
    }

    /// The view from `eye` along `front`.
    pub fn new(camera: Camera, eye: DVec3, front: DVec3, up: DVec3) -> Self {
        Self { camera, world_from_view: DAffine3::from_mat3_translation(facing(front, up), eye) }
    }

    pub(super) fn through(camera: Camera, world: DAffine3) -> Self {
        Self::new(camera, world.translation, world.z_axis, world.y_axis)
    }

    /// The view matrix: the inverse of the camera's world matrix.
    pub fn view_from_world(&self) -> DAffine3 {
        self.world_from_view.inverse()
    }

    /// Where a point shows in a picture of this size, in pixels from the top left. With perspective,
    /// a point that is not in front of the camera has no pixel.
    pub fn pixel_of(&self, point: Vec3, size: [u32; 2]) -> Option<Vec2> {
        let point = self.view_from_world().transform_point3(point.as_dvec3());
        let depth = if self.camera.has_perspective() { point.z } else { 1.0 };
        let offset = point.truncate() / (self.camera.pixel_step(size) * depth);
        (depth > 0.0).then(|| (middle(size) + offset).as_vec2())
    }

    /// The origin and the unit direction of the line of sight through a position in a picture of this
    /// size, such as the mouse's. In 2D the origin is the point under it.
    pub fn ray_through(&self, pixel: Vec2, size: [u32; 2]) -> (Vec3, Vec3) {
        let offset = (pixel.as_dvec2() - middle(size)) * self.camera.pixel_step(size);
        let (origin, direction) = if self.camera.has_perspective() {
            (DVec3::ZERO, offset.extend(1.0).normalize())
        } else {
            (offset.extend(0.0), DVec3::Z)
        };
        let matrix = self.world_from_view;
        (matrix.transform_point3(origin).as_vec3(), matrix.transform_vector3(direction).as_vec3())
    }

    /// The projection matrix times the view matrix.
    pub fn clip_from_world(&self, size: [u32; 2]) -> Mat4 {
        (self.camera.lens(size).matrix() * DMat4::from(self.view_from_world())).as_mat4()
    }
}
