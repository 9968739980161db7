//! Takes a batch of packets through interpolation, the pixel function and the output merger.

use super::alpha_occlusion::AlphaOcclusion;
use super::interpolate::Interpolator;
use super::observer::Observer;
use crate::pipeline::output_merger::merge;
use crate::pipeline::tile::{DrawContext, Packet, TileBuffer};
use crate::shader::PixelBatch;

/// How fragments are taken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Submission,
    /// Last first, into [`AlphaOcclusion`].
    TopDown,
    /// In submission order, but for those that [`AlphaOcclusion`] hides.
    Unoccluded,
}

/// Working memory.
#[derive(Default)]
pub(crate) struct PacketShader {
    batch: PixelBatch,
    interpolator: Interpolator,
    pub alpha_occlusion: AlphaOcclusion,
    pub observer: Option<Observer>,
}

impl PacketShader {
    #[inline(never)]
    pub fn run<const GROUPS: usize>(
        &mut self,
        context: &DrawContext<'_>,
        order: Order,
        packets: &mut [Packet<GROUPS>],
        buffer: &mut TileBuffer,
    ) {
        if packets.is_empty() || context.tile.recording.is_cancelled() {
            return;
        }
        let (cpu, draw) = (context.tile.cpu, context.draw);
        self.batch.prepare(&draw.shader);
        self.interpolator.run(context, packets, &mut self.batch);
        self.batch.shade(
            cpu,
            &draw.shader,
            context.tile.recording.shader_settings(context.pipeline_state.takes_unorm8),
        );
        let (batch, depths) = (&self.batch, &self.interpolator.depths);
        if order == Order::TopDown {
            self.alpha_occlusion.keep(cpu, packets, batch, context.tile.samples());
        } else if let Some(observer) = &mut self.observer {
            let covered: Vec<_> = packets.iter().map(|packet| packet.samples.live).collect();
            merge(context, packets, batch, depths, buffer);
            observer.note(context, packets, &covered, batch, depths);
        } else {
            merge(context, packets, batch, depths, buffer);
        }
    }
}
