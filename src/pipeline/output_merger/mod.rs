//! The output merger: discards, alpha-to-coverage, late depth and stencil tests, and then each colour target.

mod blend;
mod depth_stencil;
mod source_over;
mod targets;

pub(crate) use source_over::SourceOver;

use crate::pipeline::pipeline_state::TestStage;
use crate::pipeline::tile::{DrawContext, Packet, Plane, SampleDepths, TileBuffer};
use crate::shader::PixelBatch;
use crate::simd::{Isa, Mask, PIXEL_BATCH, dispatch};

/// Writes shaded packets to the tile buffer, in order.
pub(crate) fn merge<const GROUPS: usize>(
    context: &DrawContext<'_>,
    packets: &mut [Packet<GROUPS>],
    batch: &PixelBatch,
    depths: &SampleDepths,
    buffer: &mut TileBuffer,
) {
    let (cpu, state) = (context.tile.cpu, context.pipeline_state);
    if context.draw.reflection().discards || state.alpha_to_coverage || state.test_stage != TestStage::Early {
        dispatch!(cpu, S => for (index, packet) in packets.iter_mut().enumerate() {
            late_tests::<S, GROUPS>(context, packet, batch, depths, index % PIXEL_BATCH, buffer.depth_stencil());
        });
    }
    for target in &state.merges {
        target.write_packets(context, packets, batch, buffer.words(target.first_word, target.format.words()));
    }
}

/// Decides which samples live, now that the pixel function has run.
#[inline(always)]
fn late_tests<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packet: &mut Packet<GROUPS>,
    batch: &PixelBatch,
    depths: &SampleDepths,
    index: usize,
    planes: &mut [Plane],
) {
    let pipeline_state = context.pipeline_state;
    let samples = context.tile.samples();
    let back_facing = packet.back_facing(context);
    for (sample, live) in packet.samples.live[..samples].iter_mut().enumerate() {
        *live &= !batch.discarded[index];
        if pipeline_state.alpha_to_coverage {
            *live &= batch.colors(0)[index][3].float::<S>().ge((sample as f32 + 0.5) / samples as f32).bits();
        }
        if let (Some(tests), TestStage::Late { .. }) =
            (&pipeline_state.depth_stencil, pipeline_state.test_stage)
        {
            let [near, far] = pipeline_state.viewport_transform.depth_range;
            let depth = if context.draw.reflection().writes_depth {
                batch.depth(index).float::<S>().clamp(near, far)
            } else {
                depths[index][sample].float()
            };
            let planes = (&mut planes[sample..], samples);
            *live = tests.apply(&packet.location, planes, depth, Mask::from_bits(*live), back_facing).bits();
        }
    }
}
