//! Animations of nodes' transforms and morph weights.

use super::buffers::File;
use super::json::{self, item};
use crate::formats::error::{At, Result, fail};
use crate::formats::space::{MIRROR_POSITION, MIRROR_ROTATION};
use crate::formats::text::quoted;
use crate::scene::{Animation, Channel, Curve, ObjectId, Property};

impl File<'_> {
    pub fn animations(&self, objects: &[Option<ObjectId>]) -> Result<Vec<Animation>> {
        let read = |(index, given): (usize, &json::Animation)| {
            let mut channels = Vec::new();
            for (at, channel) in given.channels.iter().enumerate() {
                channels.extend(
                    self.channel(given, channel, objects)
                        .at(|| format!("animations[{index}].channels[{at}]"))?,
                );
            }
            Ok(Animation { name: given.name.clone().unwrap_or_default(), channels })
        };
        self.document.animations.iter().enumerate().map(read).collect()
    }

    /// Nothing if its target is not a property of a node in the scene.
    fn channel(
        &self,
        animation: &json::Animation,
        given: &json::Channel,
        objects: &[Option<ObjectId>],
    ) -> Result<Option<Channel>> {
        let Some(&Some(object)) = given.target.node.map(|node| item(objects, "nodes", node)).transpose()?
        else {
            return Ok(None);
        };
        let keys = item(&animation.samplers, "samplers", given.sampler)?;
        let (curve, rows) = match keys.interpolation.as_deref().unwrap_or("LINEAR") {
            "STEP" => (Curve::Step, 1),
            "LINEAR" => (Curve::Linear, 1),
            "CUBICSPLINE" => (Curve::Cubic, 3),
            other => fail!("{} is not an interpolation", quoted(other)),
        };
        let times = self.floats(keys.input, &[1], None)?;
        let (property, mirror): (_, &[f32]) = match given.target.path.as_str() {
            "translation" => (Property::Position, &MIRROR_POSITION),
            "rotation" => (Property::Rotation, &MIRROR_ROTATION),
            "scale" => (Property::Scale, &[1.0; 3]),
            "weights" => (
                Property::MorphWeights(self.accessor(keys.output)?.count / (times.len() * rows).max(1)),
                &[1.0],
            ),
            _ => return Ok(None),
        };
        let mut values = self.floats(keys.output, &[mirror.len()], None)?;
        values.iter_mut().zip(mirror.iter().cycle()).for_each(|(value, sign)| *value *= sign);
        Ok(Some(Channel::new(object, property, curve, times, values)?))
    }
}
