//! The pixel stage: takes a tile's waiting fragments, draw by draw, through the pixel function to the output merger.

mod alpha_occlusion;
mod interpolate;
mod observer;
mod packing;
mod shade;

pub(crate) use observer::{Observer, PixelRecord, SampleCounts};

use std::ops::Range;

use self::packing::{Packer, PackingJob};
use self::shade::{Order, PacketShader};
use crate::pipeline::primitive::draw_of;
use crate::pipeline::rasterizer::{Fragment, FragmentRun, Fragments};
use crate::pipeline::tile::{DrawContext, Tile, TileBuffer};

/// One thread's working memory for shading.
#[derive(Default)]
pub(crate) struct PixelStage {
    pub shader: Box<PacketShader>,
    packer: Packer,
}

impl PixelStage {
    /// Shades all the fragments into the tile buffer.
    pub fn run(&mut self, tile: Tile<'_>, fragments: &Fragments, buffer: &mut TileBuffer) {
        let Some(under) = self.shader.alpha_occlusion.begin(tile, fragments) else {
            return fragments
                .runs()
                .for_each(|run| self.run_draws(tile, fragments, run, Order::Submission, buffer));
        };
        for run in fragments.runs().skip(under).rev() {
            self.run_draws(tile, fragments, run, Order::TopDown, buffer);
        }
        for run in fragments.runs().take(under) {
            self.run_draws(tile, fragments, run, Order::Unoccluded, buffer);
        }
        self.shader.alpha_occlusion.finish(
            tile.cpu,
            tile.recording.framebuffer.colors[0],
            tile.samples(),
            buffer,
        );
    }

    fn run_draws(
        &mut self,
        tile: Tile<'_>,
        fragments: &Fragments,
        (run, mut rest): (FragmentRun, Range<usize>),
        order: Order,
        buffer: &mut TileBuffer,
    ) {
        let (chunk, is_top_down) = (&tile.chunks[run.chunk], order == Order::TopDown);
        let primitives = chunk.bin(tile.index);
        let is_live = |at: &usize| fragments.list[*at].pixels != 0;
        let draw_at = |fragment: &Fragment| draw_of(&primitives[fragment.primitive as usize]);
        while let Some(at) =
            if is_top_down { rest.clone().rfind(is_live) } else { rest.clone().find(is_live) }
        {
            // Draws only ever rise along a run.
            let (draw, list) = (draw_at(&fragments.list[at]), &fragments.list[rest.clone()]);
            let first_from = |draw: usize| match list {
                [first, ..] if draw_at(first) >= draw => rest.start,
                [.., last] if draw_at(last) < draw => rest.end,
                _ => rest.start + list.partition_point(|fragment| draw_at(fragment) < draw),
            };
            let range = if is_top_down { first_from(draw)..at + 1 } else { at..first_from(draw + 1) };
            rest = if is_top_down { rest.start..range.start } else { range.end..rest.end };
            let context = DrawContext {
                tile,
                pipeline_state: &tile.recording.pipeline_states[run.pipeline_state],
                draw: &tile.recording.draws[draw],
                draw_index: draw,
                vertices: &chunk.vertices,
                primitives,
            };
            self.packer
                .run(&mut PackingJob { context, fragments, order, shader: &mut self.shader, buffer }, range);
        }
    }
}
