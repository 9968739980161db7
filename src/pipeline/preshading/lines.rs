//! Turns short, aliased, opaque lines into pre-shaded fragments, one line to a lane.
//!
//! Such a line lights a few pixels of each block that it crosses, so stepping along it beats
//! rasterizing those blocks. Coverage, depth and varyings have the bits that a tile would give them.

use crate::pipeline::binner::UnbinnedPrimitives;
use crate::pipeline::pipeline_state::{PipelineState, PrimitiveKind, SUBPIXELS};
use crate::pipeline::primitive::{
    Barycentrics, Corners, DRAW_SHIFT, DepthPlane, Edge, IS_PRESHADED, PixelBox, PreshadedFragment, Varying,
    aliased_line_edges, load_positions, load_records, tile_range,
};
use crate::pipeline::recording::Recording;
use crate::scratch::ScratchVec;
use crate::shader::{Layout, PixelBatch};
use crate::simd::{
    Cpu, F32, I32, Isa, LANES, Mask, PIXEL_BATCH, Row, Slot, dispatch, four, gather_slots, transpose,
};

/// The most pixels along a line, across or down.
pub(crate) const MAX_PRESHADED_LENGTH: i32 = 48;

/// Working memory.
#[derive(Default)]
pub(crate) struct PreshadedLines {
    /// The lines' vertices and primitives, which never reach a tile.
    pub vertices: ScratchVec<Slot>,
    pub primitives: ScratchVec<Slot>,
    /// For each step, the x and y of each line's pixel.
    locations: ScratchVec<[Row; 2]>,
    /// For each step, the lines that light one.
    lit: ScratchVec<u16>,
    weights: [[Row; 2]; PIXEL_BATCH],
    depths: [Row; PIXEL_BATCH],
    /// Where the vertices at each end start, and their first slots.
    starts: [Row; 2],
    positions: [[Row; 4]; 2],
    /// Where each line's pre-shaded fragment would go at step 0. A line's pre-shaded fragments follow one another, to keep the lines' order.
    first_slots: Row,
}

impl PreshadedLines {
    /// Uses up the lines. Each step is a kernel of its own, which keeps their values in registers.
    pub fn run(
        &mut self,
        cpu: Cpu,
        recording: &Recording<'_>,
        draw: usize,
        pixels: &mut PixelBatch,
        unbinned: &mut UnbinnedPrimitives,
    ) {
        let (tag, draw) = ((draw as u32) << DRAW_SHIFT | IS_PRESHADED, &recording.draws[draw]);
        let pipeline_state = &recording.pipeline_states[draw.pipeline_state];
        let format = recording.framebuffer.colors[0];
        pixels.prepare(&draw.shader);
        let all_lines = std::mem::take(&mut self.primitives);
        for lines in all_lines.chunks(LANES) {
            let count = dispatch!(cpu, S => self.step::<S>(pipeline_state, lines));
            let steps = self.lit.len();
            // Lanes that light nothing write to the slot after the last.
            let (fragments, tiles) = (unbinned.primitives.spare(count + 1), unbinned.tiles.spare(count + 1));
            for first in (0..steps).step_by(PIXEL_BATCH) {
                pixels.count = PIXEL_BATCH.min(steps - first);
                dispatch!(cpu, S => self.find_weights::<S>(pipeline_state, first..first + pixels.count));
                dispatch!(cpu, S => self.interpolate::<S>(&draw.reflection().varyings, pixels));
                pixels.active[..pixels.count].copy_from_slice(&self.lit[first..][..pixels.count]);
                pixels.front_facing = [u16::MAX; PIXEL_BATCH];
                pixels.shade(cpu, &draw.shader, recording.shader_settings(false));
                dispatch!(cpu, S => for (index, [x, y]) in self.locations[first..][..pixels.count].iter().enumerate() {
                    let left = x.int::<S>();
                    let top = y.int::<S>();
                    let color = &pixels.colors(0)[index];
                    let pixel = PixelBox { left, top, right: left + 1, bottom: top + 1 };
                    let color = format.encode(four!(|i| color[i].float::<S>()))[0];
                    let locations = I32::splat(count as i32)
                        .replace(Mask::from_bits(self.lit[first + index]), self.first_slots.int::<S>() + (first + index) as i32);
                    let by_lane = transpose([PreshadedFragment::pack(pixel), self.depths[index].int(), color, I32::splat(tag as i32)]);
                    let (slots, range): ([[Slot; 4]; 4], _) = (four!(|i| bytemuck::cast(by_lane[i].row())), tile_range(pixel));
                    four!(|quad| four!(|lane| {
                        let location = locations.lane(quad * 4 + lane) as usize;
                        (fragments[location], tiles[location]) = (slots[lane][quad], range.lane(quad * 4 + lane));
                    }));
                });
            }
            unbinned.advance(count);
        }
        self.primitives = all_lines;
    }

    #[inline(always)]
    fn interpolate<S: Isa>(&self, layout: &Layout, pixels: &mut PixelBatch) {
        for slot in 0..layout.words.div_ceil(4) {
            let words = self.vertices[slot + 1..].as_flattened();
            let from = gather_slots::<S>(words, self.starts[0].int() << 2);
            let to = gather_slots::<S>(words, self.starts[1].int() << 2);
            let (weights, rows) = (&self.weights[..pixels.count], pixels.varyings_mut(slot));
            four!(|i| if slot * 4 + i < layout.words {
                let (word, varying) = (slot * 4 + i, Varying::new(&[from, to, from], i));
                for ([second, third], rows) in weights.iter().zip(&mut *rows) {
                    let value = if layout.flat >> word & 1 == 1 {
                        varying.first
                    } else {
                        varying.at([second.float(), third.float()])
                    };
                    rows[i] = value.row();
                }
            });
        }
    }

    /// Lists each line's pixels along its major axis, and returns how many are lit.
    #[inline(always)]
    fn step<S: Isa>(&mut self, pipeline_state: &PipelineState, lines: &[Slot]) -> usize {
        let (positions, _) = load_positions::<S>(pipeline_state, &self.vertices, lines);
        let records = load_records::<S>(lines);
        self.positions = [four!(|i| positions[0][i].row()), four!(|i| positions[1][i].row())];
        self.starts = [records[0].row(), records[1].row()];
        let (corners @ Corners { x, y }, count) = (&Corners::of(&positions), lines.len());
        let mut edges = [Edge::top_left([x[0]; 2], [x[0]; 2]); 4];
        let mut pixels = corners.pixel_box(pipeline_state);
        aliased_line_edges(corners, &mut edges, &mut pixels);
        let (Edge { from, along, .. }, is_steep) = (edges[0], (y[1] - y[0]).abs().gt((x[1] - x[0]).abs()));
        let mut major = pixels.left.replace(is_steep, pixels.top);
        let end = pixels.right.replace(is_steep, pixels.bottom);
        let is_first = x[0].replace(is_steep, y[0]).lt(x[1].replace(is_steep, y[1]));
        let mut minor = y[1].replace(is_steep, x[1]).replace(is_first, y[0].replace(is_steep, x[0])) >> 8;

        // The first edge's function is from 0 up to `width` at just one pixel of each column.
        let (across, down) = (-along[1], along[0]);
        let (per_major, width) = (across.replace(is_steep, down) << 8, down.replace(is_steep, across) << 8);
        let centre = [
            (major.replace(is_steep, minor) << 8) + SUBPIXELS / 2,
            (minor.replace(is_steep, major) << 8) + SUBPIXELS / 2,
        ];
        let mut inside = (centre[0] - from[0]) * across + (centre[1] - from[1]) * down;
        let bounds = pixels.within(pipeline_state.bounds);
        let is_listed = I32::lane_indices().lt(count as i32);
        let steps = ((end - major) & is_listed.to_int()).greatest().max(0) as usize;
        let locations = self.locations.reset(steps);
        let lit = self.lit.reset(steps);
        let mut counts = I32::splat(0);
        let mut span_end = counts;
        // The first column is within a pixel of the line's end, so that two more moves find its pixel.
        for step in -2..steps as i32 {
            let (is_before, is_past) = (inside.lt(0).to_int(), (!inside.lt(width)).to_int());
            (inside, minor) = (inside + (width & is_before) - (width & is_past), minor - is_before + is_past);
            if step >= 0 {
                let (x, y) = (major.replace(is_steep, minor), minor.replace(is_steep, major));
                let is_lit = is_listed
                    & ((x - bounds.left)
                        | (y - bounds.top)
                        | (bounds.right - x - 1)
                        | (bounds.bottom - y - 1))
                        .gt(-1);
                (locations[step as usize], lit[step as usize]) = ([x.row(), y.row()], is_lit.bits());
                (inside, major, counts) = (inside + per_major, major + 1, counts - is_lit.to_int());
                span_end = span_end.replace(is_lit, step + 1);
            }
        }
        // The bounds are convex, so what is lit has no gaps.
        let (mut total, counts, span_ends) = (0u32, counts.row(), span_end.row());
        for (location, (count, end)) in
            self.first_slots.0.iter_mut().zip(counts.0.into_iter().zip(span_ends.0))
        {
            total += count;
            *location = total.wrapping_sub(end);
        }
        total as usize
    }

    /// Finds the weights and depths of some steps.
    #[inline(always)]
    fn find_weights<S: Isa>(&mut self, pipeline_state: &PipelineState, steps: std::ops::Range<usize>) {
        let [start, end] =
            [four!(|i| self.positions[0][i].int::<S>()), four!(|i| self.positions[1][i].int::<S>())];
        let positions = &[start, end, start];
        let corners = Corners::of(positions);
        let barycentrics = Barycentrics::new(positions, PrimitiveKind::Line, [0, 0], true);
        let offset = corners.offset_to(0, 0, 0);
        let plane = DepthPlane::new(positions, &corners.gradients(PrimitiveKind::Line), pipeline_state);
        for (([x, y], weights), depth) in
            self.locations[steps].iter().zip(&mut self.weights).zip(&mut self.depths)
        {
            let at: [F32<S>; 2] = [x.int().to_float(), y.int().to_float()];
            let [second, third] = barycentrics.at(at);
            (*weights, *depth) = (
                [second.row(), third.row()],
                pipeline_state
                    .quantize_depth(plane.clamp(plane.at([at[0] + offset[0], at[1] + offset[1]])))
                    .row(),
            );
        }
    }
}
