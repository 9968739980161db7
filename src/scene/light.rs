//! Lights, in the units of glTF's `KHR_lights_punctual`.

use glam::Vec3;

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays along +z.
    Directional,
    /// Rays from a point, which fall off with the square of the distance.
    Point,
    /// As `Point`, within a cone about +z.
    Spot {
        /// Radians from the axis within which it is at full strength.
        inner: f32,
        /// Radians from the axis beyond which it is dark.
        outer: f32,
    },
}

/// A light. One of intensity π shows a white surface that faces it as white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// How it spreads.
    pub kind: LightKind,
    /// Its linear colour.
    pub color: Vec3,
    /// Its strength: for a point or spot, at a distance of 1.
    pub intensity: f32,
    /// The distance at which a point or spot has faded to nothing. It may be infinite.
    pub range: f32,
    /// Whether a directional or spot light casts shadows, when the look has them.
    pub casts_shadows: bool,
}

impl Light {
    /// A white light of unlimited range.
    pub const fn new(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, range: f32::INFINITY, casts_shadows: true }
    }

    /// With another colour.
    #[must_use]
    pub const fn colored(self, color: Vec3) -> Self {
        Self { color, ..self }
    }
}
