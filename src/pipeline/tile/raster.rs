//! Rasterization and the early depth and stencil tests, a 4x4 block at a time.
//!
//! The blocks of sixteen primitives are listed first and then visited in one loop, which keeps
//! branches predictable however small or uneven the primitives are.

use super::Tile;
use super::fragments::{Fragment, Fragments, Samples};
use super::planes::{BLOCKS, BLOCKS_ACROSS, MAX_SAMPLES, Place, Plane, Planes};
use super::setup::Setup;
use crate::pipeline::class::{Class, Timing};
use crate::pipeline::pile::Pile;
use crate::simd::{F32, I32, Isa, LANES, Mask, Row, Slot, dispatch, four, set_bits};

/// Working memory for a batch of primitives.
#[derive(Default)]
pub(super) struct Rasterizer {
    setup: Box<Setup>,
    /// The blocks to visit, each as its primitive's lane times [`BLOCKS`] plus its number.
    visits: Pile<u32>,
}

/// A batch's surroundings.
struct Batch<'a> {
    tile: Tile<'a>,
    class: &'a Class,
    /// The place of its first primitive in the tile's list.
    first: usize,
    depth_planes: &'a mut [Plane],
    fragments: &'a mut Fragments,
}

impl Rasterizer {
    /// Turns up to sixteen primitives of one class into fragments.
    #[allow(clippy::too_many_arguments, reason = "they are a stage's inputs and outputs")]
    pub fn run(
        &mut self,
        tile: Tile<'_>,
        class: &Class,
        vertices: &[Slot],
        primitives: &[Slot],
        first: usize,
        planes: &mut Planes,
        fragments: &mut Fragments,
    ) {
        let mut batch = Batch { tile, class, first, depth_planes: planes.depth_stencil(), fragments };
        dispatch!(tile.cpu, S => {
            self.setup.prepare::<S>(tile, class, vertices, primitives);
            self.list_and_visit::<S>(&mut batch);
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

        let (corner, shape) = (corner.row(), (wider | taller << 4).row());
        for lane in set_bits(setup.live.into()) {
            let (corner, shape) = (corner.0[lane % LANES], shape.0[lane % LANES]);
            if shape & !0x11 == 0 {
                // Up to 2x2 blocks: write four, and keep as many as there are.
                let second = if shape & 1 == 1 { 1 } else { 16 };
                visits.room(4).copy_from_slice(&[corner, corner + second, corner + 16, corner + 17]);
                visits.advance(1 << shape.count_ones());
            } else if setup.fills_box >> lane & 1 == 1 {
                batch.visit(setup, visits, setup.edge_count);
                list_blocks::<S>(setup, lane, 0, [corner, shape], visits);
                batch.visit(setup, visits, 0);
            } else {
                list_blocks::<S>(setup, lane, setup.edge_count, [corner, shape], visits);
            }
        }
        batch.visit(setup, visits, setup.edge_count);
    }
}

/// Lists the blocks in a primitive's box that no edge rules out, a row at a time.
#[inline(always)]
fn list_blocks<S: Isa>(
    setup: &Setup,
    lane: usize,
    edge_count: usize,
    [corner, shape]: [u32; 2],
    visits: &mut Pile<u32>,
) {
    let (left, top) = ((corner % 16) as i32, (corner / 16 % 16) as i32);
    let x = (I32::<S>::lane_indices() + left) << 2;
    let (mut best, mut steps) = ([I32::splat(0); 4], [0; 4]);
    for (index, edges) in setup.edges.iter().enumerate() {
        if index < edge_count {
            let (across, down) = (edges.across.int_at(lane), edges.down.int_at(lane));
            let within_block = (across.max(0) + down.max(0)) * 3 + edges.slack.int_at(lane);
            best[index] = x * across + (edges.at_origin.int_at(lane) + down * top * 4 + within_block);
            steps[index] = down * 4;
        }
    }
    let in_box = u16::MAX >> (15 - shape % 16);
    for row in 0..shape / 16 + 1 {
        let ruled_out = (best[0] | best[1] | best[2] | best[3]).lt(0).bits();
        visits.push_lanes(
            I32::<S>::lane_indices() + (corner + row * BLOCKS_ACROSS as u32) as i32,
            in_box & !ruled_out,
        );
        best = four!(|i| best[i] + steps[i]);
    }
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
        macro_rules! with_edges {
            ($($count:literal),*) => {
                match (edge_count, self.tile.samples() > 1) {
                    $(($count, false) => dispatch!(self.tile.cpu, S => self.visit_each::<S, $count, false>(setup, visits)),
                    ($count, true) => dispatch!(self.tile.cpu, S => self.visit_each::<S, $count, true>(setup, visits)),)*
                    _ => unreachable!("no figure has {edge_count} edges"),
                }
            };
        }
        with_edges!(0, 2, 3, 4);
        visits.clear();
    }

    #[inline(always)]
    fn visit_each<S: Isa, const EDGES: usize, const MULTI: bool>(&mut self, setup: &Setup, visits: &[u32]) {
        let (class, first, planes) = (self.class, self.first, &mut *self.depth_planes);
        let samples = if MULTI { self.tile.samples().min(MAX_SAMPLES) } else { 1 };
        let (tests, is_early) = (
            class.depth_stencil.filter(|_| class.timing != Timing::Late { screens: false }),
            class.timing == Timing::Early,
        );
        let (is_boxed, sample_mask) = (setup.is_boxed, class.sample_mask);
        let (fragments, sample_lists) = self.fragments.room(visits.len(), MULTI);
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
            let plane = setup.depth_plane::<S>(lane);
            let mut depth = F32::splat(0.0);
            if tests.is_some() {
                depth = plane.at([
                    x.to_float() + setup.offset[0].float_at(lane),
                    y.to_float() + setup.offset[1].float_at(lane),
                ]);
            }

            let (mut lists, mut pixels) = (Samples::default(), 0);
            for sample in 0..samples {
                let mut outside = outside;
                for (centre, edges) in centres.iter().zip(&setup.edges) {
                    outside |= if MULTI { *centre + spread(&edges.to_sample[sample], lane) } else { *centre };
                }
                let mut passes: Mask<S> = outside.gt(-1);
                lists.covered[sample] = passes.bits();
                if sample_mask >> sample & 1 == 0 {
                    continue;
                }
                if let Some(tests) = &tests {
                    let depth = plane.hold(if MULTI {
                        depth + setup.depth_to_sample[sample].float_at(lane)
                    } else {
                        depth
                    });
                    if is_early {
                        let back_facing = (setup.back_facing >> lane & 1).wrapping_neg();
                        passes =
                            tests.apply(&place, (&mut planes[sample..], samples), depth, passes, back_facing);
                    } else {
                        passes &= tests.test_depth(depth, place.load(&planes[sample])).1;
                    }
                }
                lists.live[sample] = passes.bits();
                pixels |= passes.bits();
            }
            fragments[count] = Fragment { primitive: (first + lane) as u32, block: block as u16, pixels };
            if MULTI {
                sample_lists[count] = lists;
            }
            count += usize::from(pixels != 0);
        }
        if class.shades() {
            self.fragments.advance(count, MULTI);
        }
    }
}
