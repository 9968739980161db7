//! Turns points into pre-shaded fragments. A point's varyings are its vertex's own, so a small, opaque one goes through both
//! functions of its shader at once, and only sixteen bytes of it ever leave the cache.

use crate::compiler::Frame;
use crate::pipeline::binner::UnbinnedPrimitives;
use crate::pipeline::input_assembler::InputAssembler;
use crate::pipeline::primitive::{Corners, DRAW_SHIFT, IS_PRESHADED, PreshadedFragment, tile_range};
use crate::pipeline::recording::Recording;
use crate::pipeline::vertex_stage::{VERTEX_BATCH, next_batch};
use crate::shader::{PixelBatch, VertexShader};
use crate::simd::{Cpu, I32, Isa, LANES, Row, dispatch, four, scatter_slots};

/// Working memory.
#[derive(Default)]
pub(crate) struct PreshadedPoints {
    frame: Frame,
    /// Each vector's packed boxes, depths and tiles.
    bounds: [[Row; 3]; VERTEX_BATCH],
}

/// The points of one sub-draw.
#[derive(Clone, Copy)]
pub(crate) struct PointDraw<'a> {
    pub recording: &'a Recording<'a>,
    pub draw: usize,
    pub shader: &'a VertexShader<'a>,
    pub assembly: &'a InputAssembler,
}

impl PreshadedPoints {
    #[inline(never)]
    pub fn run(
        &mut self,
        cpu: Cpu,
        points: PointDraw<'_>,
        pixels: &mut PixelBatch,
        unbinned: &mut UnbinnedPrimitives,
    ) {
        pixels.prepare(&points.recording.draws[points.draw].shader);
        dispatch!(cpu, S => for first in (0..points.assembly.vertex_ids.len()).step_by(VERTEX_BATCH * LANES) {
            self.run_from::<S>(points, first, pixels, unbinned);
        });
    }

    #[inline(always)]
    fn run_from<S: Isa>(
        &mut self,
        PointDraw { recording, draw, shader, assembly }: PointDraw<'_>,
        first: usize,
        pixels: &mut PixelBatch,
        unbinned: &mut UnbinnedPrimitives,
    ) {
        let tag = I32::<S>::splat(((draw as u32) << DRAW_SHIFT | IS_PRESHADED) as i32);
        let draw = &recording.draws[draw];
        let pipeline_state = &recording.pipeline_states[draw.pipeline_state];
        let words = draw.reflection().varyings.words;
        let count =
            next_batch::<S>(shader.ids(&mut self.frame), &assembly.vertex_ids, &assembly.instance_ids, first);
        let shaded = shader.run(&mut self.frame, count, true);
        pixels.count = 0;
        for (vector, rows) in shaded.slot(0)[..count].iter().enumerate() {
            let start = first + vector * LANES;
            let position = four!(|i| rows[i].float::<S>());
            let [near, far] = pipeline_state.viewport_transform.depth_range;
            let [x, y, depth, _] = pipeline_state.viewport_transform.project(position);
            let covered =
                Corners { x: [x; 3], y: [y; 3] }.pixel_box(pipeline_state).within(pipeline_state.bounds);
            let is_listed = I32::lane_indices().lt((assembly.vertex_ids.len() - start) as i32);
            let kept = (is_listed
                & pipeline_state.viewport_transform.outcode(position).eq(0)
                & covered.has_pixels())
            .bits();
            let at = pixels.count % VERTEX_BATCH;
            self.bounds[at] = [
                PreshadedFragment::pack(covered).row(),
                pipeline_state.quantize_depth(depth.as_float().clamp(near, far)).row(),
                tile_range(covered).row(),
            ];
            for slot in 0..words.div_ceil(4) {
                let (from, to) = (&shaded.slot(slot + 1)[vector], &mut pixels.varyings_mut(slot)[at]);
                four!(|i| if slot * 4 + i < words {
                    to[i] = from[i].int::<S>().row();
                });
            }
            (pixels.active[at], pixels.front_facing[at]) = (kept, u16::MAX);
            pixels.count += usize::from(kept != 0);
        }
        if pixels.count == 0 {
            return;
        }
        pixels.shade(S::CPU, &draw.shader, recording.shader_settings(false));

        let format = recording.framebuffer.colors[0];
        for (index, [boxes, depths, tiles]) in self.bounds[..pixels.count].iter().enumerate() {
            let kept = pixels.active[index];
            let color = format.encode(four!(|i| pixels.colors(0)[index][i].float::<S>()))[0];
            let mut words = [boxes.int(), depths.int(), color, tiles.int()];
            if kept != u16::MAX {
                let mut packed = Row::ZERO;
                words = four!(|i| {
                    words[i].store_compressed(kept, &mut packed.0);
                    packed.int()
                });
            }
            scatter_slots([words[0], words[1], words[2], tag], unbinned.primitives.spare(LANES), 1);
            words[3].store(unbinned.tiles.spare(LANES));
            unbinned.advance(kept.count_ones() as usize);
        }
    }
}
