//! Keyframes, interpolated as in glTF 2.0's Appendix C.

use std::sync::Arc;

use glam::{DVec4, Quat, Vec3};

use super::{ObjectId, Scene};
use crate::error::{Error, Result};

/// What a channel sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers a key.
    Position,
    /// A quaternion: four numbers a key.
    Rotation,
    /// Three numbers a key.
    Scale,
    /// This many numbers a key.
    MorphWeights(usize),
}

/// How values run from key to key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    /// Each holds until the next.
    Step,
    /// In a straight line or, for a rotation, along the shorter arc.
    Linear,
    /// Along a Hermite spline. Each key is an incoming slope, a value and an outgoing slope.
    Cubic,
}

/// The keys of one property of one object.
#[derive(Clone, Debug)]
pub struct Channel {
    object: ObjectId,
    property: Property,
    curve: Curve,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

impl Property {
    fn width(self) -> usize {
        match self {
            Self::Position | Self::Scale => 3,
            Self::Rotation => 4,
            Self::MorphWeights(count) => count,
        }
    }
}

impl Channel {
    /// `times` are seconds, in rising order, and `values` holds each key's numbers in turn.
    pub fn new(
        object: ObjectId,
        property: Property,
        curve: Curve,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self> {
        let (times, values) = (times.into(), values.into());
        if times.is_empty() || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
            return Err(Error::State(crate::StateError::KeyframeTimes));
        }
        let expected =
            times.len() as u64 * property.width() as u64 * if curve == Curve::Cubic { 3 } else { 1 };
        if values.len() as u64 != expected {
            return Err(Error::Length { what: "keyframe numbers", found: values.len(), expected });
        }
        Ok(Self { object, property, curve, times, values })
    }

    /// The property's numbers at a time. Before the first key and after the last, those keys hold.
    fn sample(&self, time: f32) -> Vec<f32> {
        let (width, after) = (self.property.width(), self.times.partition_point(|&key| key <= time));
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let row = |row: usize| &self.values[row * width..][..width];
        let value = |key: usize| row(if self.curve == Curve::Cubic { key * 3 + 1 } else { key });
        if from == to || self.curve == Curve::Step {
            return value(from).to_vec();
        }
        let span = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = (f64::from(time) - f64::from(self.times[from])) / span;
        let terms = match (self.curve, self.property) {
            (Curve::Cubic, _) => {
                let (rise, bulge) = (t * t * (3.0 - 2.0 * t), t * (1.0 - t) * span);
                let slopes = [(row(from * 3 + 2), bulge * (1.0 - t)), (row(to * 3), -bulge * t)];
                vec![(value(from), 1.0 - rise), (value(to), rise), slopes[0], slopes[1]]
            }
            (_, Property::Rotation) => {
                let [first, second] = arc_weights(value(from), value(to), t);
                vec![(value(from), first), (value(to), second)]
            }
            _ => vec![(value(from), 1.0 - t), (value(to), t)],
        };
        (0..width)
            .map(|at| terms.iter().map(|(row, weight)| f64::from(row[at]) * weight).sum::<f64>() as f32)
            .collect()
    }
}

/// The weights of spherical interpolation.
fn arc_weights(from: &[f32], to: &[f32], t: f64) -> [f64; 2] {
    let unit = |numbers: &[f32]| glam::Vec4::from_slice(numbers).as_dvec4().normalize_or(DVec4::W);
    let cosine = unit(from).dot(unit(to));
    let angle = libm::acos(cosine.abs().min(1.0));
    let weight = |share: f64| if angle < 1e-6 { share } else { libm::sin(share * angle) / libm::sin(angle) };
    [weight(1.0 - t), weight(t).copysign(cosine)]
}

/// Channels that play together.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// Any text.
    pub name: String,
    /// The channels.
    pub channels: Vec<Channel>,
}

impl Animation {
    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }

    #[cfg(feature = "formats")]
    pub(crate) fn morphed_objects(&self) -> impl Iterator<Item = ObjectId> {
        let morphs =
            self.channels.iter().filter(|channel| matches!(channel.property, Property::MorphWeights(_)));
        morphs.map(|channel| channel.object)
    }

    /// Poses the scene as it is at `time`. Channels whose object is gone do nothing.
    pub fn apply(&self, scene: &mut Scene, time: f32) {
        for channel in &self.channels {
            let Some(object) = scene.get_mut(channel.object) else { continue };
            let numbers = channel.sample(time);
            match channel.property {
                Property::Position => object.transform.position = Vec3::from_slice(&numbers),
                Property::Rotation => object.transform.rotation = Quat::from_slice(&numbers),
                Property::Scale => object.transform.scale = Vec3::from_slice(&numbers),
                Property::MorphWeights(_) => object.morph_weights = numbers,
            }
        }
    }
}
