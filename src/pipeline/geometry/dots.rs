//! Makes [`Dot`]s. A point's varyings are its vertex's own, so a small, solid one goes through both
//! functions of its shader at once, and only sixteen bytes of it ever leave the cache.

use super::assemble::Assembly;
use super::bin::Unbinned;
use super::cull::tile_range;
use super::vertex::{RUN, next_run};
use crate::pile::Pile;
use crate::pipeline::Recording;
use crate::pipeline::primitive::{Corners, DRAW_SHIFT, Dot, IS_DOT};
use crate::shader::{PixelRun, VertexIds};
use crate::simd::{Cpu, I32, Isa, LANES, Row, dispatch, four, scatter_slots};

/// Working memory.
#[derive(Default)]
pub(super) struct Dots {
    ids: [VertexIds; RUN],
    rows: Pile<Row>,
    /// Each vector's packed boxes, depths and tiles.
    placed: [[Row; 3]; RUN],
}

impl Dots {
    #[inline(never)]
    pub fn run(
        &mut self,
        cpu: Cpu,
        recording: &Recording<'_>,
        draw: usize,
        assembly: &Assembly,
        pixels: &mut PixelRun,
        unbinned: &mut Unbinned,
    ) {
        dispatch!(cpu, S => for first in (0..assembly.vertex_ids.len()).step_by(RUN * LANES) {
            self.run_from::<S>(recording, draw, assembly, first, pixels, unbinned);
        });
    }

    #[inline(always)]
    fn run_from<S: Isa>(
        &mut self,
        recording: &Recording<'_>,
        draw: usize,
        assembly: &Assembly,
        first: usize,
        pixels: &mut PixelRun,
        unbinned: &mut Unbinned,
    ) {
        let (tag, draw) =
            (I32::<S>::splat(((draw as u32) << DRAW_SHIFT | IS_DOT) as i32), &recording.draws[draw]);
        let (class, words) = (&recording.classes[draw.class], draw.reflection.varyings.words);
        let ids = next_run::<S>(&mut self.ids, &assembly.vertex_ids, &assembly.instance_ids, first);
        let rows = self.rows.reset(ids.len() * (4 + words));
        draw.program.vertices(S::CPU, ids, rows, 4 + words);

        pixels.count = 0;
        for (start, rows) in (first..).step_by(LANES).zip(rows.chunks_exact(4 + words)) {
            let (position, [near, far]) = (four!(|i| rows[i].float::<S>()), class.projection.depth_range);
            let [x, y, depth, _] = class.projection.head(position);
            let covered = Corners { x: [x; 3], y: [y; 3] }.pixel_box(class).within(class.bounds);
            let is_listed = I32::lane_indices().lt((assembly.vertex_ids.len() - start) as i32);
            let kept = (is_listed & class.projection.outcode(position).eq(0) & covered.has_pixels()).bits();
            let at = pixels.count % RUN;
            self.placed[at] = [
                Dot::pack(covered).row(),
                depth.as_float().clamp(near, far).row(),
                tile_range(covered).row(),
            ];
            for (to, from) in pixels.varyings[at * words..].iter_mut().zip(&rows[4..]) {
                *to = from.int::<S>().row();
            }
            (pixels.active[at], pixels.front_facing[at]) = (kept, u16::MAX);
            pixels.count += usize::from(kept != 0);
        }
        if pixels.count == 0 {
            return;
        }
        pixels.shade(S::CPU, &*draw.program, &draw.reflection);

        let format = recording.framebuffer.colors[0];
        for (index, [boxes, depths, tiles]) in self.placed[..pixels.count].iter().enumerate() {
            let (kept, color) =
                (pixels.active[index], format.encode(four!(|i| pixels.colors[0][index][i].float::<S>()))[0]);
            let mut words = [boxes.int(), depths.int(), color, tiles.int()];
            if kept != u16::MAX {
                let mut packed = Row::ZERO;
                words = four!(|i| {
                    words[i].store_compressed(kept, &mut packed.0);
                    packed.int()
                });
            }
            scatter_slots([words[0], words[1], words[2], tag], unbinned.primitives.room(LANES), 1);
            words[3].store(unbinned.tiles.room(LANES));
            unbinned.advance(kept.count_ones() as usize);
        }
    }
}
