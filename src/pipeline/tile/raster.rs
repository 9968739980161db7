//! Rasterization and the early depth and stencil tests, a 4x4 block at a time.
//!
//! The blocks of sixteen primitives are listed first and then visited in one loop, which keeps
//! branches predictable however small or uneven the primitives are.

use super::Tile;
use super::fragments::{Fragment, Fragments};
use super::horizon::Horizon;
use super::planes::{BLOCKS, BLOCKS_ACROSS, MAX_SAMPLES, Place, Plane};
use super::setup::Setup;
use super::specks::Specks;
use crate::pile::Pile;
use crate::pipeline::class::Class;
use crate::pipeline::primitive::load_heads;
use crate::simd::{F32, I32, Isa, LANES, Mask, Row, Slot, dispatch, four, set_bits};

// What a block's samples are put through beside the edges, as a kernel's parameter.
/// Whatever the class asks for.
const ANY: u8 = 0;
/// Only a plain depth test.
const DEPTH: u8 = 1;
/// Nothing.
const NONE: u8 = 2;

/// Working memory for a batch of primitives.
#[derive(Default)]
pub(super) struct Rasterizer {
    setup: Box<Setup>,
    specks: Box<Specks>,
    /// The blocks to visit, each as its primitive's lane times [`BLOCKS`] plus its number.
    visits: Pile<u32>,
    /// The same for blocks that lie wholly inside their primitive.
    inner: Pile<u32>,
}

/// Up to sixteen primitives of one class, and their surroundings.
pub(super) struct Batch<'a> {
    pub tile: Tile<'a>,
    pub class: &'a Class,
    pub vertices: &'a [Slot],
    pub primitives: &'a [Slot],
    /// The place of its first primitive in the tile's list.
    pub first: usize,
    pub depth_planes: &'a mut [Plane],
    pub horizon: &'a mut Horizon,
    pub fragments: &'a mut Fragments,
}

impl Rasterizer {
    /// Turns a batch into fragments.
    pub fn run(&mut self, mut batch: Batch<'_>) {
        dispatch!(batch.tile.cpu, S => {
            let (heads, tags) = load_heads::<S>(batch.class, batch.vertices, batch.primitives);
            if !self.specks.try_run(&mut batch, &heads, tags) {
                self.setup.prepare::<S>(batch.tile, batch.class, &heads, tags, batch.primitives.len());
                self.list_and_visit::<S>(&mut batch);
            }
        });
    }

    #[inline(always)]
    fn list_and_visit<S: Isa>(&mut self, batch: &mut Batch<'_>) {
        let (setup, visits) = (&*self.setup, &mut self.visits);
        let [left, top, right, bottom] = four!(|i| (setup.pixel_box[i].int::<S>() - i as i32 / 2) >> 2);
        let (wider, taller) = (right - left, bottom - top);
        let corner = I32::lane_indices() * BLOCKS as i32 + (top << 4) + left;
        visits.clear();
        if (wider | taller).gt(0).bits() & setup.live == 0 {
            visits.push_lanes(corner, setup.live);
            return batch.visit(setup, visits, setup.edge_count);
        }

        // The blocks in a box from which it pays to find those that no edge crosses.
        let worth_sorting =
            if batch.class.depth_stencil.is_some() && batch.tile.samples() == 1 { 80 } else { 24 };
        let (corner, shape) = (corner.row(), (wider | taller << 4).row());
        for lane in set_bits(setup.live.into()) {
            let (corner, shape) = (corner.0[lane % LANES], shape.0[lane % LANES]);
            if shape & !0x11 == 0 {
                // Up to 2x2 blocks: write four, and keep as many as there are.
                let second = if shape & 1 == 1 { 1 } else { 16 };
                visits.room(4).copy_from_slice(&[corner, corner + second, corner + 16, corner + 17]);
                visits.advance(1 << shape.count_ones());
            } else if (shape % 16 + 1) * (shape / 16 + 1) >= worth_sorting {
                // Earlier primitives come first, but one's own blocks may come in any order.
                list_blocks::<S, true>(setup, lane, [corner, shape], visits, &mut self.inner);
                batch.visit(setup, visits, setup.edge_count);
                batch.visit(setup, &mut self.inner, 0);
            } else {
                list_blocks::<S, false>(setup, lane, [corner, shape], visits, &mut self.inner);
            }
        }
        batch.visit(setup, visits, setup.edge_count);
    }
}

/// Lists the blocks in a primitive's box that no edge rules out, a row at a time. If it `SORTS`, those
/// that no edge crosses go in `inner` instead.
#[inline(always)]
fn list_blocks<S: Isa, const SORTS: bool>(
    setup: &Setup,
    lane: usize,
    [corner, shape]: [u32; 2],
    visits: &mut Pile<u32>,
    inner: &mut Pile<u32>,
) {
    let (left, top) = ((corner % 16) as i32, (corner / 16 % 16) as i32);
    let x = (I32::<S>::lane_indices() + left) << 2;
    // Each edge's greatest value in each block, its change to the next row, and its range within a block.
    let (mut best, mut steps, mut ranges) = ([I32::splat(0); 4], [0; 4], [0; 4]);
    for (index, edges) in setup.edges.iter().enumerate() {
        if index < setup.edge_count {
            let (across, down) = (edges.across.int_at(lane), edges.down.int_at(lane));
            let within_block = (across.max(0) + down.max(0)) * 3 + edges.slack.int_at(lane);
            best[index] = x * across + (edges.at_origin.int_at(lane) + down * top * 4 + within_block);
            steps[index] = down * 4;
            ranges[index] =
                (across.abs() + down.abs()) * 3 + edges.slack.int_at(lane) - edges.least_slack.int_at(lane);
        }
    }
    let in_box = u16::MAX >> (15 - shape % 16);
    let mut lists = [(visits.room(BLOCKS + 2 * LANES), 0), (inner.room(BLOCKS + 2 * LANES), 0)];
    for row in 0..shape / 16 + 1 {
        // The figures are convex, so what is left of a row has no gaps, and nor has its inside.
        let first = corner + row * BLOCKS_ACROSS as u32;
        let touched = in_box & !(best[0] | best[1] | best[2] | best[3]).signs();
        if SORTS {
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
    visits.advance(counts[0]);
    inner.advance(counts[1]);
}

/// Lists a stretch of a row's blocks, given as bits from `first` on.
#[inline(always)]
fn append<S: Isa>((room, count): &mut (&mut [u32], usize), first: u32, blocks: u16) {
    (I32::<S>::lane_indices() + (first + blocks.trailing_zeros()) as i32).store(&mut room[*count..]);
    *count += blocks.count_ones() as usize;
}

#[inline(always)]
fn spread<S: Isa>(row: &Row, lane: usize) -> I32<S> {
    I32::splat(row.int_at(lane))
}

impl Batch<'_> {
    /// Visits the listed blocks, and empties the list.
    #[inline(never)]
    fn visit(&mut self, setup: &Setup, visits: &mut Pile<u32>, edge_count: usize) {
        if visits.is_empty() {
            return;
        }
        let class = self.class;
        if self.horizon.applies(class) {
            dispatch!(self.tile.cpu, S => self.horizon.sift::<S>(setup, visits, &self.depth_planes[..self.tile.samples()]));
        }
        let tests = match class.early_tests() {
            // A thin line is always cut to its box.
            _ if setup.is_boxed != (edge_count == 2) || class.sample_mask != u8::MAX => ANY,
            Some(tests) if tests.is_plain() => DEPTH,
            Some(_) => ANY,
            None => NONE,
        };
        macro_rules! specialised {
            ($($edges:literal $samples:literal $tests:ident;)*) => {
                match (edge_count, self.tile.samples()) {
                    $(($edges, samples) if [0, samples].contains(&$samples) && [ANY, tests].contains(&$tests) => {
                        dispatch!(self.tile.cpu, S => self.visit_each::<S, $edges, $samples, $tests>(setup, visits))
                    })*
                    _ => unreachable!("no figure has {edge_count} edges"),
                }
            };
        }
        if edge_count == 0 && tests == NONE && self.tile.samples() == 1 {
            self.fill(visits);
        } else {
            specialised! {
                0 1 DEPTH; 2 1 DEPTH; 3 1 DEPTH; 3 1 NONE; 0 4 DEPTH; 3 4 DEPTH;
                0 1 ANY; 2 1 ANY; 3 1 ANY; 4 1 ANY; 0 0 ANY; 2 0 ANY; 3 0 ANY; 4 0 ANY;
            }
        }
        visits.clear();
    }

    /// Takes whole blocks, where there is nothing to test.
    fn fill(&mut self, visits: &[u32]) {
        if self.class.shades() && self.class.sample_mask & 1 == 1 {
            let (first, fragments) = (self.first as u32, self.fragments.list.extend(visits.len()));
            dispatch!(self.tile.cpu, S => for (fragment, &visit) in fragments.iter_mut().zip(visits) {
                *fragment = Fragment::new(first + visit / BLOCKS as u32, (visit % BLOCKS as u32) as u16, u16::MAX);
            });
        }
    }

    /// `SAMPLES` is the count, or 0 for any but 1. `TESTS` is [`ANY`], [`DEPTH`] or [`NONE`].
    #[inline(always)]
    fn visit_each<S: Isa, const EDGES: usize, const SAMPLES: usize, const TESTS: u8>(
        &mut self,
        setup: &Setup,
        visits: &[u32],
    ) {
        let (class, first, is_multi) = (self.class, self.first, SAMPLES != 1);
        let samples = if SAMPLES == 0 { self.tile.samples().min(MAX_SAMPLES) } else { SAMPLES };
        let (mut tests, mut planes) = (class.early_tests(), &mut *self.depth_planes);
        if TESTS == DEPTH {
            (tests, planes) = (Some(tests.expect("it is promised").as_plain()), &mut planes[..samples]);
        } else if TESTS == NONE {
            tests = None;
        }
        let (is_boxed, sample_mask) =
            if TESTS == ANY { (setup.is_boxed, class.sample_mask) } else { (EDGES == 2, u8::MAX) };
        let (fragments, sample_lists) = self.fragments.room(visits.len(), is_multi);
        let mut count = 0;

        for &visit in visits {
            let (lane, block) = (visit as usize / BLOCKS % LANES, visit as usize % BLOCKS);
            let place = Place::block(block);
            let [x, y] = place.coordinates::<S>();
            // A lane is outside if any of these is negative.
            let mut outside = I32::splat(0);
            if is_boxed {
                let [left, top, right, bottom] = four!(|i| spread::<S>(&setup.pixel_box[i], lane));
                outside = (x - left) | (y - top) | (right - x - 1) | (bottom - y - 1);
            }
            let mut centres = [outside; EDGES];
            for (centre, edges) in centres.iter_mut().zip(&setup.edges) {
                *centre = spread(&edges.at_origin, lane)
                    + x * spread(&edges.across, lane)
                    + y * spread(&edges.down, lane);
            }
            let (plane, [x, y]) = (setup.depth_plane::<S>(lane), place.float_coordinates::<S>());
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
                    outside |=
                        if is_multi { *centre + spread(&edges.to_sample[sample], lane) } else { *centre };
                }
                let mut passes: Mask<S> = outside.gt(-1);
                if is_multi && class.needs_coverage {
                    sample_lists[count].covered[sample] = passes.bits();
                }
                if sample_mask >> sample & 1 == 0 {
                    continue;
                }
                if let Some(tests) = &tests {
                    let depth = plane.hold(if is_multi {
                        depth + setup.depth_to_sample[sample].float_at(lane)
                    } else {
                        depth
                    });
                    let back_facing = (setup.back_facing >> lane & 1).wrapping_neg();
                    passes =
                        tests.apply(&place, (&mut planes[sample..], samples), depth, passes, back_facing);
                }
                if is_multi {
                    sample_lists[count].live[sample] = passes.bits();
                }
                pixels |= passes.bits();
            }
            fragments[count] = Fragment { primitive: (first + lane) as u32, block: block as u16, pixels };

            count += usize::from(pixels != 0);
        }
        if class.shades() {
            self.fragments.advance(count, is_multi);
        }
    }
}
