//! A frame's lights, in eye space.

use glam::DAffine3;

use super::eye::Eye;
use super::image_based::ImageBasedLighting;
use super::shadow::Shadow;
use super::{Look, ToneMap};
use crate::prelude::*;
use crate::scene::{Light, LightKind};

/// Everything that lights a frame.
pub(super) struct Lighting<'a> {
    pub lights: Vec<PunctualLight<'a>>,
    pub environment: Option<ImageBasedLighting<'a>>,
    pub ambient: f32,
    pub exposure: f32,
    pub tone_map: ToneMap,
    pub has_perspective: bool,
}

impl Lighting<'_> {
    /// Shows the base colour and the emission as they are.
    pub const FLAT: &'static Lighting<'static> = &Lighting {
        lights: Vec::new(),
        environment: None,
        ambient: 1.0,
        exposure: 1.0,
        tone_map: ToneMap::None,
        has_perspective: false,
    };
}

pub(super) struct PunctualLight<'a> {
    pub color: Vec3,
    /// Against the way that it shines.
    backwards: Vec3,
    /// Absent for a directional light.
    position: Option<Vec3>,
    /// One over its range, squared.
    fade: f32,
    /// The scale and offset that take the cosine from a spot's axis to 0..1.
    cone: Option<[f32; 2]>,
    shadow: Option<Shadow<'a>>,
}

impl<'a> PunctualLight<'a> {
    pub fn new(light: &Light, world: &DAffine3, shadow: Option<Shadow<'a>>, eye: &Eye, look: &Look) -> Self {
        let has_position = light.kind != LightKind::Directional;
        let units = if has_position { eye.scale * eye.scale } else { 1.0 };
        let cone = |inner: f32, outer: f32| {
            let scale = 1.0 / (libm::cosf(inner) - libm::cosf(outer)).max(0.001);
            [scale, -libm::cosf(outer) * scale]
        };
        Self {
            color: (light.color.as_dvec3() * (f64::from(light.intensity * look.light_scale) * units))
                .as_vec3(),
            backwards: -eye.direction(world.z_axis).as_vec3(),
            position: has_position.then(|| eye.eye_from_world.transform_point3(world.translation).as_vec3()),
            fade: (1.0 / (f64::from(light.range) * f64::from(light.range) * units)) as f32,
            cone: if let LightKind::Spot { inner, outer } = light.kind {
                Some(cone(inner, outer))
            } else {
                None
            },
            shadow,
        }
    }
}

shader!(
    impl Lighting<'_> {
        /// The unit vector from a point to the camera.
        pub fn to_eye<L: Lanes>(&self, point: Float3<L>) -> Float3<L> {
            if self.has_perspective { -point.normalize() } else { Float3::splat(Vec3::NEG_Z) }
        }
    }

    impl PunctualLight<'_> {
        /// The way from a point to the light, of any length.
        pub fn vector_from<L: Lanes>(&self, point: Float3<L>) -> Float3<L> {
            if let Some(position) = self.position { position - point } else { Float3::splat(self.backwards) }
        }

        /// One over that way's length, and the share of the light's colour that comes down it.
        pub fn attenuation<L: Lanes>(&self, way: Float3<L>) -> (Float<L>, Float<L>) {
            if self.position.is_none() {
                return (Float::splat(1.0), Float::splat(1.0));
            }
            let squared = way.dot(way);
            let mut strength = 1.0 / squared;
            let inverse = squared.sqrt() * strength;
            if self.fade > 0.0 {
                strength *= (1.0 - (squared * self.fade) * (squared * self.fade)).saturate();
            }
            if let Some([scale, offset]) = self.cone {
                let inside = (way.dot(self.backwards) * inverse * scale + offset).saturate();
                strength *= inside * inside;
            }
            (inverse, strength)
        }

        pub fn visibility<L: Lanes>(&self, point: Float3<L>, normal: Float3<L>) -> Float<L> {
            if let Some(shadow) = &self.shadow { shadow.visibility(point, normal) } else { Float::splat(1.0) }
        }
    }
);
