//! The viewer's camera: on an orbit, flying, or one of the file's.

use anyhow::Result;
use rastrum::formats::Model;
use rastrum::scene::{Bounds, Camera, Fly, Input, Orbit, Projection, Transform, View};

use crate::camera::{CameraArgs, DEFAULT_FOV, Rig, half_slope};

/// The wheel stops when half the picture's height is this many times the model's size.
const LEAST_SEEN: f64 = 1e-4;
const MOST_SEEN: f64 = 1e3;

pub(super) struct Steering {
    pub rig: Rig,
    pub is_flying: bool,
    /// The file's camera, until the user moves away from it.
    pub file_camera: Option<usize>,
}

impl Steering {
    pub fn new(options: &CameraArgs, model: &Model, size: [u32; 2]) -> Result<Self> {
        let mut rig = options.rig(model, size, None)?;
        if let Some(index) = options.camera {
            let View { camera, world_from_view } = options.file_view(model, index, size)?;
            let (eye, front) = (world_from_view.translation, world_from_view.z_axis);
            let distance = (rig.orbit.target - eye).dot(front).max(rig.orbit.distance / 100.0);
            rig = Rig { orbit: Orbit::through(eye, eye + front * distance, rig.orbit.up), camera };
        }
        Ok(Self { rig, is_flying: false, file_camera: options.camera })
    }

    pub fn view(&self, model: &Model, options: &CameraArgs, bounds: Bounds, size: [u32; 2]) -> View {
        self.file_camera
            .and_then(|index| options.file_view(model, index, size).ok())
            .unwrap_or_else(|| self.rig.view_within(&model.scene, bounds))
    }

    /// Says whether the camera moved.
    pub fn update(&mut self, input: &Input, step: f32, size: [u32; 2], bounds: Bounds) -> bool {
        let (before, Rig { orbit, camera }) = (self.rig, &mut self.rig);
        if self.is_flying {
            // Flown from the origin, so that a far model loses no precision.
            let (axes, up) = (orbit.axes(), orbit.up.as_vec3());
            let mut transform = Transform::IDENTITY;
            transform.look_at(axes.z_axis.as_vec3(), axes.y_axis.as_vec3());
            let start = transform;
            Fly { speed: bounds.size().length() as f32 / 5.0, up, ..Fly::default() }.update(
                &mut transform,
                input,
                step,
            );
            if transform != start {
                let eye = orbit.target - axes.z_axis * orbit.distance + transform.position.as_dvec3();
                *orbit = Orbit::through(eye, eye + transform.front().as_dvec3() * orbit.distance, orbit.up);
            }
        } else {
            orbit.update(input, camera, size);
            if let Projection::Orthographic { height } = &mut camera.projection {
                *height *= (std::mem::replace(&mut orbit.distance, before.orbit.distance)
                    / before.orbit.distance) as f32;
            }
            let seen = self.rig.half_height() / bounds.size().length().max(f64::MIN_POSITIVE);
            if input.wheel() > 0.0 && seen < LEAST_SEEN || input.wheel() < 0.0 && seen > MOST_SEEN {
                self.rig = before;
            }
        }
        if self.rig != before {
            self.file_camera = None;
        }
        self.rig != before
    }

    /// Switches between perspective and none, keeping the size of what is at the target.
    pub fn switch_projection(&mut self, options: &CameraArgs) {
        let (half_height, fov_y) = (self.rig.half_height(), options.fov.unwrap_or(DEFAULT_FOV).to_radians());
        self.file_camera = None;
        if matches!(self.rig.camera.projection, Projection::Perspective { .. }) {
            self.rig.camera = Camera::orthographic(half_height as f32 * 2.0);
        } else {
            (self.rig.camera, self.rig.orbit.distance) =
                (Camera::perspective(fov_y), half_height / half_slope(fov_y));
        }
    }
}
