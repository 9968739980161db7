//! Cameras that the keyboard and mouse steer.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::transform::{facing, turn};
use super::{Button, Camera, Input, Key, Transform, View};

/// Radians for each pixel that the mouse is dragged.
const TURN_RATE: f64 = 0.006;

/// A camera that circles a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// How far the camera is from it.
    pub distance: f64,
    /// Radians about `up`. At 0 the camera looks along +z (+y if z is up); more moves it right.
    pub azimuth: f64,
    /// Radians above the horizon.
    pub elevation: f64,
    /// The direction that is up in the picture.
    pub up: DVec3,
}

impl Default for Orbit {
    /// A three-quarter view of the origin from 5 units away.
    fn default() -> Self {
        let (azimuth, elevation) = (35f64.to_radians(), 20f64.to_radians());
        Self { target: DVec3::ZERO, distance: 5.0, azimuth, elevation, up: DVec3::Y }
    }
}

impl Orbit {
    /// The orbit that passes through `eye`.
    pub fn through(eye: DVec3, target: DVec3, up: DVec3) -> Self {
        let level = Self { target, distance: eye.distance(target), azimuth: 0.0, elevation: 0.0, up };
        let back = level.axes().transpose() * (eye - target);
        let elevation = libm::atan2(back.y, libm::hypot(back.x, back.z));
        Self { azimuth: libm::atan2(back.x, 0.0 - back.z), elevation, ..level }
    }

    /// The camera's right, up and front directions.
    pub fn axes(&self) -> DMat3 {
        let up = self.up.normalize_or(DVec3::Y);
        let front = if up.z.abs() > 0.9 { DVec3::Y } else { DVec3::Z };
        let turns = turn(DVec3::Y, -self.azimuth) * turn(DVec3::X, self.elevation);
        facing(front.reject_from_normalized(up), up) * DMat3::from_quat(turns)
    }

    /// The view from where the camera is now.
    pub fn view(&self, camera: Camera) -> View {
        let axes = self.axes();
        let eye = self.target - axes.z_axis * self.distance;
        View { camera, world_from_view: DAffine3::from_mat3_translation(axes, eye) }
    }

    /// Left drag orbits, middle or Shift drag pans, and the wheel moves in and out. Panning keeps
    /// pace with the mouse in a picture of this size.
    pub fn update(&mut self, input: &Input, camera: &Camera, size: [u32; 2]) {
        let (left, middle) = (input.drag(Button::Left).as_dvec2(), input.drag(Button::Middle).as_dvec2());
        let (orbit, pan) = if input.shift() { (Default::default(), left + middle) } else { (left, middle) };
        self.azimuth -= orbit.x * TURN_RATE;
        self.elevation = (self.elevation + orbit.y * TURN_RATE).clamp(-FRAC_PI_2, FRAC_PI_2);

        let depth = if camera.has_perspective() { self.distance } else { 1.0 };
        let (axes, pixel) = (self.axes(), camera.pixel_step(size).x * depth);
        self.target += (axes.y_axis * pan.y - axes.x_axis * pan.x) * pixel;
        self.distance *= libm::pow(0.88, input.wheel().into());
    }
}

/// Flies a transform: W, A, S and D move, Q and E pitch, Z and C yaw, and a drag looks around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fly {
    /// Units a second. Shift triples it.
    pub speed: f32,
    /// Radians a second, for the keys.
    pub turn_rate: f32,
    /// The axis that yaw turns about.
    pub up: Vec3,
}

impl Default for Fly {
    fn default() -> Self {
        Self { speed: 5.0, turn_rate: 1.5, up: Vec3::Y }
    }
}

impl Fly {
    /// Moves and turns for `step` seconds.
    pub fn update(&self, transform: &mut Transform, input: &Input, step: f32) {
        let drag = (input.drag(Button::Left) + input.drag(Button::Right)) * (TURN_RATE as f32 / 2.0);
        let yaw = drag.x + input.axis(Key::Z, Key::C) * self.turn_rate * step;
        let pitch = drag.y + input.axis(Key::Q, Key::E) * self.turn_rate * step;
        if (yaw, pitch) != (0.0, 0.0) {
            // Stopping short of straight up or down keeps yaw meaningful.
            let rise = libm::asinf(transform.front().dot(self.up.normalize_or(Vec3::Y)).clamp(-1.0, 1.0));
            transform.rotate(transform.right(), rise - (rise - pitch).clamp(-1.55, 1.55));
            transform.rotate(self.up, yaw);
        }
        let way =
            transform.front() * input.axis(Key::S, Key::W) + transform.right() * input.axis(Key::A, Key::D);
        transform.position += way * (self.speed * step * if input.shift() { 3.0 } else { 1.0 });
    }
}
