//! Packs a draw's fragments into full vectors.
//!
//! Well-filled blocks go as they are. From the others, the quads (or, if the shader takes no
//! derivatives, the pixels) of different primitives are packed together. Blocks are always shaded before
//! those loose groups, so a fragment that overlaps a waiting group first has both queues flushed.

use std::ops::Range;

use super::shade::{Order, PacketShader};
use crate::pipeline::primitive::BACK_FACING;
use crate::pipeline::rasterizer::Fragments;
use crate::pipeline::tile::{
    BLOCKS, Coverage, DrawContext, Packet, PixelLocations, SampleBits, TileBuffer, first_of_quads,
};
use crate::simd::{I32, Isa, LANES, PIXEL_BATCH, dispatch, four, gather, gather_pairs, gather_slots};

/// Fragments with nothing left to show are dropped this many at a time, with no branch.
const FILTERED_TOGETHER: usize = 64;

/// Working memory.
pub(crate) struct Packer {
    blocks: [Packet<1>; PIXEL_BATCH],
    /// Each waiting quad or pixel, as its fragment's index times 16 plus its first lane.
    loose: [u32; (PIXEL_BATCH + 2) * LANES],
    /// Their samples in each block, where order matters.
    waiting: [u128; BLOCKS],
    quads: [Packet<4>; PIXEL_BATCH],
    pixels: [Packet<16>; PIXEL_BATCH],
}

impl Default for Packer {
    fn default() -> Self {
        Self {
            blocks: Default::default(),
            loose: [0; _],
            waiting: [0; _],
            quads: Default::default(),
            pixels: Default::default(),
        }
    }
}

/// One draw's fragments, and where its packets go.
pub(crate) struct PackingJob<'a> {
    pub context: DrawContext<'a>,
    pub fragments: &'a Fragments,
    pub order: Order,
    pub shader: &'a mut PacketShader,
    pub buffer: &'a mut TileBuffer,
}

impl DrawContext<'_> {
    /// Once hidden samples are dropped, an opaque draw's never do.
    fn fragments_may_overlap(&self) -> bool {
        !(self.pipeline_state.is_opaque && self.tile.defers_shading)
    }

    /// The fewest quads or pixels for which a whole block is cheaper than packing them.
    fn min_groups_for_block(&self) -> u32 {
        if !self.pipeline_state.fast_paths {
            return 0;
        }
        // Rough vector operations: a block's fixed work, and what packing adds to a vector's.
        let shader = self.draw.reflection();
        let slots = 1 + shader.varyings.words.div_ceil(4) as u32;
        let whole = shader.cost.min(1 << 16) + 60 + slots * 16;
        let (groups, packing) =
            if shader.takes_derivatives { (4, 90 + slots * 20) } else { (16, 200 + slots * 100) };
        (whole * groups).div_ceil(whole + packing)
    }
}

impl Packer {
    /// Shades a range of the fragments.
    pub fn run(&mut self, job: &mut PackingJob<'_>, range: Range<usize>) {
        let (tile, order) = (job.context.tile, job.order);
        match (tile.samples(), order) {
            (1, Order::Submission) => {
                dispatch!(tile.cpu, S => self.queue::<S, false>(job, range, Order::Submission))
            }
            (1, Order::TopDown) => {
                dispatch!(tile.cpu, S => self.queue::<S, false>(job, range, Order::TopDown))
            }
            (1, _) => dispatch!(tile.cpu, S => self.queue::<S, false>(job, range, order)),
            _ => dispatch!(tile.cpu, S => self.queue::<S, true>(job, range, order)),
        }
    }

    /// `order` is the job's, as a constant.
    #[inline(always)]
    fn queue<S: Isa, const MULTI: bool>(
        &mut self,
        job: &mut PackingJob<'_>,
        range: Range<usize>,
        order: Order,
    ) {
        let (context, fragments) = (job.context, job.fragments);
        let (by_quads, enough) =
            (context.draw.reflection().takes_derivatives, context.min_groups_for_block());
        let capacity = PIXEL_BATCH * if by_quads { 4 } else { LANES };
        let may_overlap = context.fragments_may_overlap();
        let (list, last) = (&fragments.list[..range.end], range.start + range.end - 1);
        let (mut blocks, mut loose_count) = (0, 0);
        let live_at = |at: usize| -> u128 {
            if MULTI { bytemuck::cast(fragments.samples[at].live) } else { list[at].pixels.into() }
        };
        let (mut shown, mut rest) = ([0; FILTERED_TOGETHER], range);
        while !rest.is_empty() {
            let (some, mut count) = (rest.start..rest.end.min(rest.start + FILTERED_TOGETHER), 0);
            rest.start = some.end;
            for at in some {
                let at = if order == Order::TopDown { last - at } else { at };
                let hidden = match order {
                    Order::Submission => 0,
                    _ => job.shader.alpha_occlusion.hidden[usize::from(list[at].block) % BLOCKS],
                };
                shown[count % FILTERED_TOGETHER] = at as u32;
                count += usize::from(live_at(at) & !hidden != 0);
            }
            for at in shown[..count].iter().map(|&at| at as usize) {
                let (fragment, live) = (list[at], live_at(at));
                let block = usize::from(fragment.block) % BLOCKS;
                if may_overlap && loose_count > 0 && self.waiting[block] & live != 0 {
                    loose_count = self.flush(job, std::mem::take(&mut blocks), loose_count, true);
                }
                let groups = if by_quads { first_of_quads(fragment.pixels) } else { fragment.pixels };
                if groups.count_ones() >= enough {
                    let packet = &mut self.blocks[blocks % PIXEL_BATCH];
                    packet.location = PixelLocations::block(block);
                    (packet.primitive, packet.pixels) = (fragment.primitive, fragment.pixels);
                    if MULTI {
                        packet.samples = fragments.samples[at];
                    } else {
                        packet.samples.live[0] = fragment.pixels;
                    }
                    blocks += 1;
                    if blocks == PIXEL_BATCH {
                        job.shader.run(&job.context, order, &mut self.blocks, job.buffer);
                        blocks = 0;
                    }
                } else {
                    list_groups::<S>(at, groups, &mut self.loose[loose_count..]);
                    loose_count += groups.count_ones() as usize;
                    if may_overlap {
                        self.waiting[block] |= live;
                    }
                    if loose_count >= capacity {
                        loose_count = self.flush(job, std::mem::take(&mut blocks), loose_count, may_overlap);
                    }
                }
            }
        }
        self.flush(job, blocks, loose_count, true);
    }

    /// Shades the first `blocks` blocks, and then the first `count` loose groups: all of them, or only those
    /// that fill a batch. Returns how many are left.
    #[inline(never)]
    fn flush(&mut self, job: &mut PackingJob<'_>, blocks: usize, count: usize, takes_all: bool) -> usize {
        let PackingJob { ref context, fragments, order, .. } = *job;
        job.shader.run(context, order, &mut self.blocks[..blocks], job.buffer);
        let by_quads = context.draw.reflection().takes_derivatives;
        let (groups, mut done) = (if by_quads { 4 } else { LANES }, 0);
        while count - done >= if takes_all { 1 } else { PIXEL_BATCH * groups } {
            let loose = &self.loose[done..count.min(done + PIXEL_BATCH * groups)];
            let vectors = loose.len().div_ceil(groups);
            if by_quads {
                for (packet, loose) in self.quads.iter_mut().zip(loose.chunks(4)) {
                    packet.pack(context, fragments, loose);
                }
                job.shader.run(context, order, &mut self.quads[..vectors], job.buffer);
            } else {
                dispatch!(context.tile.cpu, S => for (packet, loose) in self.pixels.iter_mut().zip(loose.chunks(LANES)) {
                    packet.pack::<S>(context, fragments, loose);
                });
                job.shader.run(context, order, &mut self.pixels[..vectors], job.buffer);
            }
            done += loose.len();
        }
        if context.fragments_may_overlap() {
            for &entry in &self.loose[..count] {
                self.waiting[usize::from(fragments.list[entry as usize / LANES].block) % BLOCKS] = 0;
            }
        }
        self.loose.copy_within(done..count, 0);
        count - done
    }
}

/// Lists a fragment's groups, given as the bits of their first lanes. It may write past them.
#[inline(always)]
fn list_groups<S: Isa>(fragment: usize, groups: u16, list: &mut [u32]) {
    if groups.count_ones() > 4 {
        return (I32::<S>::lane_indices() + (fragment * LANES) as i32).store_compressed(groups, list);
    }
    let mut rest = u32::from(groups);
    for entry in &mut list[..4] {
        *entry = (fragment * LANES) as u32 + rest.trailing_zeros();
        rest &= rest.wrapping_sub(1);
    }
}

impl Packet<4> {
    /// Spare quads repeat the first, with no live sample.
    #[inline(always)]
    fn pack(&mut self, context: &DrawContext<'_>, fragments: &Fragments, loose: &[u32]) {
        const FIRST_QUAD: u128 = 0x000f_000f_000f_000f_000f_000f_000f_000f;
        let (mut live, mut covered) = (0, 0);
        (self.back_facing, self.pixels) = (0, 0);
        for quad in 0..4 {
            let entry = *loose.get(quad).unwrap_or(&loose[0]);
            let at = entry as usize / LANES;
            let lane = entry % LANES as u32;
            let to = quad * 4;
            let fragment = fragments.list[at];
            let [a, b, c, tag] = context.primitives[fragment.primitive as usize];
            (self.corners[0][quad], self.corners[1][quad], self.corners[2][quad]) = (a, b, c);
            self.location.0[quad] = u32::from(fragment.block) * LANES as u32 + lane;
            self.back_facing |= ((tag & BACK_FACING) as u16 * 15) << to;
            if quad < loose.len() {
                self.pixels |= (fragment.pixels >> lane & 15) << to;
                if let Some(samples) = fragments.samples.get(at) {
                    live |= (bytemuck::cast::<_, u128>(samples.live) >> lane & FIRST_QUAD) << to;
                    covered |= (bytemuck::cast::<_, u128>(samples.covered) >> lane & FIRST_QUAD) << to;
                }
            }
        }
        if context.tile.samples() == 1 {
            self.samples.live[0] = self.pixels;
        } else {
            self.samples = Coverage { live: bytemuck::cast(live), covered: bytemuck::cast(covered) };
        }
    }
}

impl Packet<16> {
    /// Spare lanes repeat the last pixel, with no live sample.
    #[inline(always)]
    fn pack<S: Isa>(&mut self, context: &DrawContext<'_>, fragments: &Fragments, loose: &[u32]) {
        self.pixels = u16::MAX >> (LANES - loose.len());
        let loose: I32<S> =
            if loose.len() == LANES { I32::load(loose) } else { gather(loose, I32::lane_indices()) };
        let (at, lane) = (loose >> 4, loose & 15);
        let [primitive, block] = gather_pairs(bytemuck::cast_slice(&fragments.list), at << 1);
        let record = gather_slots(context.primitives.as_flattened(), primitive << 2);
        self.location = PixelLocations(((block & 255) << 4 | lane).row().0);
        self.corners = [record[0].row().0, record[1].row().0, record[2].row().0];
        self.back_facing = (record[3] << 31).signs();
        self.samples.live[0] = self.pixels;
        if context.tile.samples() > 1 {
            let words: &[u32] = bytemuck::cast_slice(&fragments.samples);
            self.samples.live = pick_lanes(gather_slots(words, at << 3), lane, self.pixels);
            if context.draw.reflection().varyings.centroid != 0 {
                self.samples.covered = pick_lanes(gather_slots(words, (at << 3) + 4), lane, self.pixels);
            }
        }
    }
}

/// For each sample, the bit that each lane's own [`SampleBits`] has at `lane`.
#[inline(always)]
fn pick_lanes<S: Isa>(bits: [I32<S>; 4], lane: I32<S>, wanted: u16) -> SampleBits {
    bytemuck::cast(four!(|pair| {
        let raised = bits[pair].shl_each(I32::splat(15) - lane);
        [(raised << 16).signs() & wanted, raised.signs() & wanted]
    }))
}
