//! Rasterizes primitives of a few pixels, one to a lane rather than a block at a time.
//!
//! In a box of at most 4x4 pixels, no two have the same x and y modulo 4. So sixteen steps, one for
//! each such remainder, visit every pixel of all sixteen primitives; smaller boxes need fewer. A pixel
//! is only ever visited in one step, where lanes are in submission order.

use super::batch::PrimitiveBatch;
use super::fragments::Fragment;
use crate::pipeline::pipeline_state::{PrimitiveKind, SUBPIXELS, TestStage};
use crate::pipeline::primitive::{
    Corners, DRAW_SHIFT, DepthPlane, ScreenPositions, TILE, draw_of, triangle_edge,
};
use crate::pipeline::state::Rect;
use crate::pipeline::tile::{BLOCKS, location_bits};
use crate::simd::{I32, Isa, LANES, Row, four};

const STEPS: usize = 16;

/// What one column or row of the boxes adds to a step.
#[derive(Clone, Copy, Default)]
struct Axis {
    /// To each edge function. Outside the box the first is hugely negative.
    edges: [Row; 3],
    depth: Row,
    location: Row,
}

/// Working memory.
#[derive(Default)]
pub(crate) struct MicroTriangles {
    columns: [Axis; 4],
    rows: [Axis; 4],
    locations: [Row; STEPS],
    depths: [Row; STEPS],
}

impl MicroTriangles {
    /// Draws the batch, unless it is not of that kind.
    #[inline(always)]
    pub fn try_run<S: Isa>(
        &mut self,
        batch: &mut PrimitiveBatch<'_>,
        positions: &ScreenPositions<S>,
        tags: I32<S>,
    ) -> bool {
        let (pipeline_state, draw) = (batch.pipeline_state, draw_of(&batch.primitives[0]));
        // Fragments must keep the order of their draws, and single pixels would each cost a quad.
        let is_suited = batch.tile.samples() == 1
            && matches!(pipeline_state.kind, PrimitiveKind::Triangle | PrimitiveKind::Point { .. })
            && pipeline_state.test_stage == TestStage::Early
            && pipeline_state.sample_mask & 1 == 1
            && pipeline_state.depth_stencil.as_ref().is_none_or(|tests| tests.is_depth_only())
            && !(pipeline_state.shades() && batch.tile.recording.draws[draw].reflection().takes_derivatives)
            && (tags >> DRAW_SHIFT).eq(draw as i32).all();
        if !is_suited {
            return false;
        }
        let pixels = Corners::of(positions).pixel_box(pipeline_state);
        let (width, height) = (pixels.right - pixels.left, pixels.bottom - pixels.top);
        // Each pixel becomes a fragment, so blocks are cheaper once many boxes are well filled.
        if width.max(height).gt(4).any() || width.mul_halves(height).gt(9).bits().count_ones() > 8 {
            return false;
        }
        let periods = [period(width), period(height)];
        let covered = match pipeline_state.kind {
            PrimitiveKind::Triangle => self.cover::<S, false>(batch, positions, periods),
            _ => self.cover::<S, true>(batch, positions, periods),
        };
        self.test_each(batch, &covered[..(periods[0] * periods[1]).div_ceil(4)]);
        true
    }

    /// Finds each step's locations and depths, and returns a bit for each of its lanes that is covered.
    #[inline(always)]
    fn cover<S: Isa, const POINTS: bool>(
        &mut self,
        batch: &PrimitiveBatch<'_>,
        positions: &ScreenPositions<S>,
        periods: [usize; 2],
    ) -> [u64; STEPS / 4] {
        let pipeline_state = batch.pipeline_state;
        let corners = Corners::of(positions);
        let [left, top] = batch.tile.origin();
        let tile = Rect { left, top, right: left + TILE as i32, bottom: top + TILE as i32 };
        let pixels = corners.pixel_box(pipeline_state).within(pipeline_state.bounds.intersect(tile));
        let gradients = corners.gradients(if POINTS {
            PrimitiveKind::Point { half_size: 0 }
        } else {
            PrimitiveKind::Triangle
        });
        let plane = DepthPlane::new(positions, &gradients, pipeline_state);
        let offsets = corners.offset_to(0, left, top);

        let edges = four!(|i| triangle_edge(&corners, i % 3));
        macro_rules! fill {
            ($axes:expr, $is_y:literal, $start:expr, $end:expr, $origin:expr, $slope:expr) => {
                let which = usize::from($is_y);
                for (remainder, axis) in (0..).zip(&mut $axes[..periods[which]]) {
                    let at = $start + ((I32::splat(remainder) - $start) & (periods[which] as i32 - 1));
                    let (centre, outside) = ((at << 8) + SUBPIXELS / 2, (!at.lt($end)).to_int() << 29);
                    axis.edges[0] = outside.row();
                    four!(|i| if !POINTS && i < 3 {
                        // So close to the corners, a product is exact as it is.
                        let part = (centre - edges[i].from[which]) * edges[i].along[1 - which];
                        let part = if $is_y { part } else { edges[i].is_exclusive.to_int() - part };
                        axis.edges[i % 3] = if i == 0 { part + outside } else { part }.row();
                    });
                    axis.depth = ($slope * ((at - $origin).to_float() + offsets[which])).row();
                    axis.location = location_bits::<S, $is_y>(at).row();
                }
            };
        }
        fill!(self.columns, false, pixels.left, pixels.right, left, plane.across);
        fill!(self.rows, true, pixels.top, pixels.bottom, top, plane.down);

        let (mut covered, mut step) = ([0; STEPS / 4], 0);
        // A coarse bin lists primitives far from the tile, where the products mean nothing.
        let live = pixels.has_pixels().bits() & (u16::MAX >> (LANES - batch.primitives.len()));
        for row in &self.rows[..periods[1]] {
            for column in &self.columns[..periods[0]] {
                let [a, b, c, _] = four!(|i| column.edges[i % 3].int::<S>() + row.edges[i % 3].int());
                let outside = if POINTS { a } else { a | b | c };
                covered[step / 4 % 4] |= u64::from(!outside.signs() & live) << (step % 4 * LANES);
                self.depths[step % STEPS] = pipeline_state
                    .quantize_depth(
                        plane.clamp(plane.first + (column.depth.float::<S>() + row.depth.float())),
                    )
                    .row();
                self.locations[step % STEPS] = (column.location.int::<S>() | row.location.int()).row();
                step += 1;
            }
        }
        covered
    }

    /// Tests each covered pixel in turn.
    #[inline(always)]
    fn test_each(&self, batch: &mut PrimitiveBatch<'_>, covered: &[u64]) {
        let [locations, depths]: [&[u32; STEPS * LANES]; 2] =
            [bytemuck::cast_ref(&self.locations), bytemuck::cast_ref(&self.depths)];
        let (first, fragments) = (batch.first, batch.fragments.list.spare(STEPS * LANES));
        let mut count = 0;
        macro_rules! each {
            (|$location:ident, $depth:ident| $passes:expr) => {
                for (start, &(mut bits)) in (0..).step_by(64).zip(covered) {
                    while bits != 0 {
                        let at = (start + bits.trailing_zeros() as usize) % (STEPS * LANES);
                        let ($location, $depth) = (locations[at] as usize % (BLOCKS * LANES), depths[at]);
                        bits &= bits - 1;
                        let (primitive, block) = ((first + at % LANES) as u32, ($location / LANES) as u16);
                        fragments[count % (STEPS * LANES)] =
                            Fragment::new(primitive, block, 1 << ($location % LANES));
                        count += usize::from($passes);
                    }
                }
            };
        }
        match batch.pipeline_state.depth_stencil {
            Some(tests) => {
                let stored: &mut [u32] = bytemuck::cast_slice_mut(&mut batch.depth_planes[0]);
                each!(|location, depth| tests.apply_to_one(&mut stored[location], depth));
            }
            None => each!(|location, _depth| true),
        }
        if batch.pipeline_state.shades() {
            batch.fragments.advance(count, false);
        }
    }
}

/// The least of 1, 2 and 4 that no lane exceeds.
#[inline(always)]
fn period<S: Isa>(sizes: I32<S>) -> usize {
    1 << (u32::from(sizes.gt(1).any()) + u32::from(sizes.gt(2).any()))
}
