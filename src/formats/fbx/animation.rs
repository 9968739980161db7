//! Animation stacks, baked to linear keys.

use std::collections::HashMap;

use super::{allocator, fault, mesh};
use crate::formats::context::Context;
use crate::formats::error::{At, Result};
use crate::formats::space::{MIRROR_POSITION, MIRROR_ROTATION};
use crate::formats::text::quoted;
use crate::scene::{Animation, Channel, Curve, ObjectId, Property};

pub(super) fn load(
    context: &Context<'_>,
    file: &ufbx::Scene,
    objects: &[ObjectId],
) -> Result<Vec<Animation>> {
    let mut animations = Vec::new();
    for stack in &file.anim_stacks {
        let name = stack.element.name.to_string();
        let channels =
            channels(context, file, stack, objects).at(|| format!("the animation {}", quoted(&name)))?;
        // Writers add a stack to files in which nothing moves.
        animations.extend((!channels.is_empty()).then_some(Animation { name, channels }));
    }
    Ok(animations)
}

fn channels(
    context: &Context<'_>,
    file: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    objects: &[ObjectId],
) -> Result<Vec<Channel>> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(context),
        result_allocator: allocator(context),
        trim_start_time: true,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(file, &stack.anim, options).map_err(|error| fault(context, error))?;
    context.spend(baked.metadata.result_memory_used, 1)?;
    let mut channels = Vec::new();
    let mut add = |object, property, keys: Vec<(f64, Vec<f32>)>| {
        let (times, values): (Vec<f32>, Vec<_>) =
            keys.into_iter().map(|(time, values)| (time as f32, values)).unzip();
        if !times.is_empty() {
            channels.push(Channel::new(object, property, Curve::Linear, times, values.concat())?);
        }
        Result::Ok(())
    };
    let times = |values: &[f64], signs: &[f32]| {
        values.iter().zip(signs).map(|(value, sign)| *value as f32 * sign).collect()
    };
    for node in &baked.nodes {
        let object = objects[node.typed_id as usize];
        let vectors = |keys: &[ufbx::BakedVec3], signs: [f32; 3]| {
            keys.iter()
                .map(|key| (key.time, times(&[key.value.x, key.value.y, key.value.z], &signs)))
                .collect()
        };
        let rotation = |ufbx::BakedQuat { time, value, .. }: &_| {
            (*time, times(&[value.x, value.y, value.z, value.w], &MIRROR_ROTATION))
        };
        add(object, Property::Position, vectors(&node.translation_keys, MIRROR_POSITION))?;
        add(object, Property::Rotation, node.rotation_keys.iter().map(rotation).collect())?;
        add(object, Property::Scale, vectors(&node.scale_keys, [1.0; 3]))?;
    }

    let percentages = baked.elements.iter().filter_map(|element| {
        Some((element.element_id, &*element.props.iter().find(|prop| prop.name == "DeformPercent")?.keys))
    });
    let percentages: HashMap<u32, &[ufbx::BakedVec3]> = percentages.collect();
    for (node, &object) in file.nodes.iter().zip(objects).filter(|_| !percentages.is_empty()) {
        let blends = || node.mesh.iter().flat_map(|given| mesh::channels(given));
        let keys = |channel: &ufbx::BlendChannel| {
            percentages.get(&channel.element.element_id).copied().unwrap_or_default()
        };
        // One channel holds all of an object's weights, so it has a key wherever any of them does.
        let mut times: Vec<f64> = blends().flat_map(keys).map(|key| key.time).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let count = blends().map(|channel| channel.keyframes.len()).sum();
        context.spend(times.len(), count * 8)?;
        let weights = |time: f64| {
            let weight = |channel: &ufbx::BlendChannel| {
                value_at(keys(channel), time).map_or(channel.weight, |percent| percent / 100.0)
            };
            (time, blends().flat_map(|channel| mesh::shape_weights(channel, weight(channel))).collect())
        };
        add(object, Property::MorphWeights(count), times.into_iter().map(weights).collect())?;
    }
    Ok(channels)
}

fn value_at(keys: &[ufbx::BakedVec3], time: f64) -> Option<f64> {
    let after = keys.partition_point(|key| key.time <= time);
    let from = keys.get(after.saturating_sub(1))?;
    Some(match keys.get(after).filter(|_| after > 0) {
        Some(to) => from.value.x + (to.value.x - from.value.x) * (time - from.time) / (to.time - from.time),
        None => from.value.x,
    })
}
