//! Rasterization and the early depth and stencil tests, a 4x4 block at a time.
//!
//! The blocks of sixteen primitives are listed first and then visited in one loop, which keeps
//! branches predictable however small or uneven the primitives are.

use super::batch::PrimitiveBatch;
use super::fragments::Fragment;
use super::hi_z::HiZ;
use super::micro_triangles::MicroTriangles;
use super::setup::Setup;
use crate::pipeline::pipeline_state::PipelineState;
use crate::pipeline::primitive::load_positions;
use crate::pipeline::tile::{BLOCKS, BLOCKS_ACROSS, MAX_SAMPLES, PixelLocations};
use crate::scratch::ScratchVec;
use crate::simd::{F32, I32, Isa, LANES, Mask, Row, dispatch, four, set_bits};

// What a block's samples are put through beside the edges, as a kernel's parameter.
/// Whatever the pipeline state asks for.
const ANY: u8 = 0;
/// Only a depth test.
const DEPTH: u8 = 1;
/// Nothing.
const NONE: u8 = 2;

/// Working memory for a batch of primitives.
#[derive(Default)]
pub(crate) struct Rasterizer {
    setup: Box<Setup>,
    micro_triangles: Box<MicroTriangles>,
    /// The blocks to visit, each as its primitive's lane times [`BLOCKS`] plus its number.
    blocks: ScratchVec<u32>,
    /// The same for blocks that lie wholly inside their primitive.
    inner: ScratchVec<u32>,
}

impl Rasterizer {
    /// Turns a batch into fragments.
    pub fn run(&mut self, mut batch: PrimitiveBatch<'_>) {
        dispatch!(batch.tile.cpu, S => {
            let (positions, tags) = load_positions::<S>(batch.pipeline_state, batch.vertices, batch.primitives);
            if !self.micro_triangles.try_run(&mut batch, &positions, tags) {
                self.setup.prepare::<S>(batch.tile, batch.pipeline_state, &positions, tags, batch.primitives.len());
                self.list_and_visit::<S>(&mut batch);
            }
        });
    }

    #[inline(always)]
    fn list_and_visit<S: Isa>(&mut self, batch: &mut PrimitiveBatch<'_>) {
        let (setup, blocks) = (&*self.setup, &mut self.blocks);
        let [left, top, right, bottom] = four!(|i| (setup.pixel_box[i].int::<S>() - i as i32 / 2) >> 2);
        let (wider, taller) = (right - left, bottom - top);
        let corner = I32::lane_indices() * BLOCKS as i32 + (top << 4) + left;
        blocks.clear();
        if (wider | taller).gt(0).bits() & setup.live == 0 {
            blocks.push_lanes(corner, setup.live);
            return batch.visit(setup, blocks, setup.edge_count);
        }

        // The blocks in a box from which it pays to find those that no edge crosses.
        let trivial_accept_from = match batch.pipeline_state {
            PipelineState { fast_paths: false, .. } => u32::MAX,
            PipelineState { depth_stencil: Some(_), .. } if batch.tile.samples() == 1 => 80,
            _ => 24,
        };
        let (corner, shape) = (corner.row(), (wider | taller << 4).row());
        for lane in set_bits(setup.live.into()) {
            let (corner, shape) = (corner.0[lane % LANES], shape.0[lane % LANES]);
            if shape & !0x11 == 0 {
                // Up to 2x2 blocks: write four, and keep as many as there are.
                let second = if shape & 1 == 1 { 1 } else { 16 };
                blocks.spare(4).copy_from_slice(&[corner, corner + second, corner + 16, corner + 17]);
                blocks.advance(1 << shape.count_ones());
            } else if (shape % 16 + 1) * (shape / 16 + 1) >= trivial_accept_from {
                // Earlier primitives come first, but one's own blocks may come in any order.
                list_blocks::<S, true>(setup, lane, [corner, shape], blocks, &mut self.inner);
                batch.visit(setup, blocks, setup.edge_count);
                batch.visit(setup, &mut self.inner, 0);
            } else {
                list_blocks::<S, false>(setup, lane, [corner, shape], blocks, &mut self.inner);
            }
        }
        batch.visit(setup, blocks, setup.edge_count);
    }
}

/// Lists the blocks in a primitive's box that no edge rules out, a row at a time. If it `TRIVIALLY_ACCEPTS`, those
/// that no edge crosses go in `inner` instead.
#[inline(always)]
fn list_blocks<S: Isa, const TRIVIALLY_ACCEPTS: bool>(
    setup: &Setup,
    lane: usize,
    [corner, shape]: [u32; 2],
    blocks: &mut ScratchVec<u32>,
    inner: &mut ScratchVec<u32>,
) {
    let (left, top) = ((corner % 16) as i32, (corner / 16 % 16) as i32);
    let x = (I32::<S>::lane_indices() + left) << 2;
    // Each edge's greatest value in each block, its change to the next row, and its range within a block.
    let (mut best, mut steps, mut ranges) = ([I32::splat(0); 4], [0; 4], [0; 4]);
    for (index, edges) in setup.edges.iter().enumerate() {
        if index < setup.edge_count {
            let (across, down) = (edges.across.int_at(lane), edges.down.int_at(lane));
            let within_block = (across.max(0) + down.max(0)) * 3 + edges.max_sample_step.int_at(lane);
            best[index] = x * across + (edges.at_origin.int_at(lane) + down * top * 4 + within_block);
            steps[index] = down * 4;
            ranges[index] = (across.abs() + down.abs()) * 3 + edges.max_sample_step.int_at(lane)
                - edges.min_sample_step.int_at(lane);
        }
    }
    let in_box = u16::MAX >> (15 - shape % 16);
    let mut lists = [(blocks.spare(BLOCKS + 2 * LANES), 0), (inner.spare(BLOCKS + 2 * LANES), 0)];
    for row in 0..shape / 16 + 1 {
        // The primitives are convex, so what is left of a row has no gaps, and nor has its inside.
        let first = corner + row * BLOCKS_ACROSS as u32;
        let touched = in_box & !(best[0] | best[1] | best[2] | best[3]).signs();
        if TRIVIALLY_ACCEPTS {
            let worst = four!(|i| best[i] - ranges[i]);
            let inside = in_box & !(worst[0] | worst[1] | worst[2] | worst[3]).signs();
            let before = (inside & inside.wrapping_neg()).wrapping_sub(1);
            append::<S>(&mut lists[0], first, touched & before);
            append::<S>(&mut lists[1], first, inside);
            append::<S>(&mut lists[0], first, touched & !before & !inside);
        } else {
            append::<S>(&mut lists[0], first, touched);
        }
        best = four!(|i| best[i] + steps[i]);
    }
    let counts = [lists[0].1, lists[1].1];
    blocks.advance(counts[0]);
    inner.advance(counts[1]);
}

/// Lists a stretch of a row's blocks, given as bits from `first` on.
#[inline(always)]
fn append<S: Isa>((spare, count): &mut (&mut [u32], usize), first: u32, blocks: u16) {
    (I32::<S>::lane_indices() + (first + blocks.trailing_zeros()) as i32).store(&mut spare[*count..]);
    *count += blocks.count_ones() as usize;
}

#[inline(always)]
fn broadcast_lane<S: Isa>(row: &Row, lane: usize) -> I32<S> {
    I32::splat(row.int_at(lane))
}

impl PrimitiveBatch<'_> {
    /// Visits the listed blocks, and empties the list.
    #[inline(never)]
    fn visit(&mut self, setup: &Setup, blocks: &mut ScratchVec<u32>, edge_count: usize) {
        if blocks.is_empty() {
            return;
        }
        let pipeline_state = self.pipeline_state;
        if let Some(tests) = pipeline_state.early_tests().filter(HiZ::serves) {
            dispatch!(self.tile.cpu, S => self.hi_z.cull::<S>(&tests, setup, blocks, &self.depth_planes[..self.tile.samples()]));
        }
        let tests = match pipeline_state.early_tests() {
            _ if !pipeline_state.fast_paths => ANY,
            // An aliased line is always cut to its box.
            _ if setup.needs_box_test != (edge_count == 2) || pipeline_state.sample_mask != u8::MAX => ANY,
            Some(tests) if tests.is_depth_only() => DEPTH,
            Some(_) => ANY,
            None => NONE,
        };
        macro_rules! specialised {
            ($($edges:literal $samples:literal $tests:ident;)*) => {
                match (edge_count, self.tile.samples()) {
                    $(($edges, samples) if [0, samples].contains(&$samples) && [ANY, tests].contains(&$tests) => {
                        dispatch!(self.tile.cpu, S => self.visit_each::<S, $edges, $samples, $tests>(setup, blocks))
                    })*
                    _ => unreachable!("no primitive has {edge_count} edges"),
                }
            };
        }
        if edge_count == 0 && tests == NONE && self.tile.samples() == 1 {
            self.fill(blocks);
        } else {
            specialised! {
                0 1 DEPTH; 2 1 DEPTH; 3 1 DEPTH; 3 1 NONE; 0 4 DEPTH; 3 4 DEPTH;
                0 1 ANY; 2 1 ANY; 3 1 ANY; 4 1 ANY; 0 0 ANY; 2 0 ANY; 3 0 ANY; 4 0 ANY;
            }
        }
        blocks.clear();
    }

    /// Takes whole blocks, where there is nothing to test.
    fn fill(&mut self, blocks: &[u32]) {
        if self.pipeline_state.shades() && self.pipeline_state.sample_mask & 1 == 1 {
            let (first, fragments) = (self.first as u32, self.fragments.list.extend(blocks.len()));
            dispatch!(self.tile.cpu, S => for (fragment, &visit) in fragments.iter_mut().zip(blocks) {
                *fragment = Fragment::new(first + visit / BLOCKS as u32, (visit % BLOCKS as u32) as u16, u16::MAX);
            });
        }
    }

    /// `SAMPLES` is the count, or 0 for any but 1. `TESTS` is [`ANY`], [`DEPTH`] or [`NONE`].
    #[inline(always)]
    fn visit_each<S: Isa, const EDGES: usize, const SAMPLES: usize, const TESTS: u8>(
        &mut self,
        setup: &Setup,
        blocks: &[u32],
    ) {
        let pipeline_state = self.pipeline_state;
        let first = self.first;
        let is_multi = SAMPLES != 1;
        let samples = if SAMPLES == 0 { self.tile.samples().min(MAX_SAMPLES) } else { SAMPLES };
        let (mut tests, mut planes) = (pipeline_state.early_tests(), &mut *self.depth_planes);
        if TESTS == DEPTH {
            (tests, planes) = (Some(tests.expect("it is promised").depth_only()), &mut planes[..samples]);
        } else if TESTS == NONE {
            tests = None;
        }
        let (needs_box_test, sample_mask) = if TESTS == ANY {
            (setup.needs_box_test, pipeline_state.sample_mask)
        } else {
            (EDGES == 2, u8::MAX)
        };
        let (fragments, sample_lists) = self.fragments.spare(blocks.len(), is_multi);
        let mut count = 0;

        for &visit in blocks {
            let (lane, block) = (visit as usize / BLOCKS % LANES, visit as usize % BLOCKS);
            let location = PixelLocations::block(block);
            let [x, y] = location.coordinates::<S>();
            // A lane is outside if any of these is negative.
            let mut outside = I32::splat(0);
            if needs_box_test {
                let [left, top, right, bottom] = four!(|i| broadcast_lane::<S>(&setup.pixel_box[i], lane));
                outside = (x - left) | (y - top) | (right - x - 1) | (bottom - y - 1);
            }
            let mut centres = [outside; EDGES];
            for (centre, edges) in centres.iter_mut().zip(&setup.edges) {
                *centre = broadcast_lane(&edges.at_origin, lane)
                    + x * broadcast_lane(&edges.across, lane)
                    + y * broadcast_lane(&edges.down, lane);
            }
            let (plane, [x, y]) = (setup.depth_plane::<S>(lane), location.float_coordinates::<S>());
            let mut depth = F32::splat(0.0);
            if tests.is_some() {
                depth = plane.at([x + setup.offset[0].float_at(lane), y + setup.offset[1].float_at(lane)]);
            }

            let mut pixels = 0;
            if is_multi {
                sample_lists[count].live = [0; MAX_SAMPLES];
            }
            for sample in 0..samples {
                let mut outside = outside;
                for (centre, edges) in centres.iter().zip(&setup.edges) {
                    outside |= if is_multi {
                        *centre + broadcast_lane(&edges.to_sample[sample], lane)
                    } else {
                        *centre
                    };
                }
                let mut passes: Mask<S> = outside.gt(-1);
                if is_multi && pipeline_state.needs_coverage {
                    sample_lists[count].covered[sample] = passes.bits();
                }
                if sample_mask >> sample & 1 == 0 {
                    continue;
                }
                if let Some(tests) = &tests {
                    let depth = plane.clamp(if is_multi {
                        depth + setup.depth_to_sample[sample].float_at(lane)
                    } else {
                        depth
                    });
                    let back_facing = (setup.back_facing >> lane & 1).wrapping_neg();
                    passes =
                        tests.apply(&location, (&mut planes[sample..], samples), depth, passes, back_facing);
                }
                if is_multi {
                    sample_lists[count].live[sample] = passes.bits();
                }
                pixels |= passes.bits();
            }
            fragments[count] = Fragment { primitive: (first + lane) as u32, block: block as u16, pixels };

            count += usize::from(pixels != 0);
        }
        if pipeline_state.shades() {
            self.fragments.advance(count, is_multi);
        }
    }
}
