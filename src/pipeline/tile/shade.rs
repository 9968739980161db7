//! Packs waiting fragments into full vectors, and takes them through the pixel function to the targets.
//!
//! Well-filled blocks go as they are. From the others, the quads (or, if the shader takes no
//! derivatives, the pixels) of different primitives are packed together. Blocks are always run before
//! packed pieces, so a fragment that overlaps a waiting piece first has both queues run.

use std::ops::Range;

use super::fragments::{Fragment, Fragments, Run, SampleBits, Samples};
use super::glaze::Glaze;
use super::interpolate::interpolate;
use super::merge::merge;
use super::planes::{BLOCKS, MAX_SAMPLES, Place, Planes};
use super::veils::Veils;
use super::watch::Watch;
use super::{Tile, draw_of};
use crate::pipeline::Recorded;
use crate::pipeline::class::Class;
use crate::pipeline::primitive::BACK_FACING;
use crate::shader::PixelRun;
use crate::simd::{I32, Isa, LANES, RUN, Row, Slot, dispatch, four, gather, gather_pairs, gather_slots};

/// Fragments with nothing left to show are dropped this many at a time, with no branch.
const SIFTED: usize = 64;

/// What a vector's lanes hold: the pixels of one block, four quads or sixteen single pixels.
#[derive(Clone, Copy)]
pub(super) struct Packet<const GROUPS: usize> {
    pub place: Place<GROUPS>,
    /// A block's primitive, which stands for the next two fields.
    pub primitive: u32,
    corners: [[u32; GROUPS]; 3],
    back_facing: u16,
    pub samples: Samples,
    /// The lanes with a live sample.
    pub pixels: u16,
}

impl<const GROUPS: usize> Packet<GROUPS> {
    /// Where each group's three vertices start.
    #[inline(always)]
    pub fn corners<'a>(&'a self, job: &Job<'a>) -> &'a [[u32; GROUPS]; 3] {
        match GROUPS {
            1 => {
                job.primitives[self.primitive as usize].as_chunks().0.first_chunk().expect("a slot has three")
            }
            _ => &self.corners,
        }
    }

    #[inline(always)]
    pub fn back_facing(&self, job: &Job<'_>) -> u16 {
        match GROUPS {
            1 => ((job.primitives[self.primitive as usize][3] & BACK_FACING) as u16).wrapping_neg(),
            _ => self.back_facing,
        }
    }
}

impl<const GROUPS: usize> Default for Packet<GROUPS> {
    fn default() -> Self {
        Self {
            place: Place([0; GROUPS]),
            corners: [[0; GROUPS]; 3],
            primitive: 0,
            back_facing: 0,
            samples: Samples::default(),
            pixels: 0,
        }
    }
}

/// The draw whose fragments are being shaded.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub tile: Tile<'a>,
    pub class: &'a Class,
    pub draw: &'a Recorded<'a>,
    pub draw_index: usize,
    pub vertices: &'a [Slot],
    primitives: &'a [Slot],
    fragments: &'a Fragments,
    order: Order,
}

/// How fragments are taken.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Forwards,
    /// Last first, into [`Veils`].
    Veils,
    /// Forwards, but for those that the veils hide.
    UnderVeils,
}

/// The rows of a run of vectors.
pub(super) struct Stages {
    pub run: PixelRun,
    /// Colours that are texels, as they are stored.
    texels: [Row; RUN],
    /// Each sample's depth, for late tests.
    pub depths: [[Row; MAX_SAMPLES]; RUN],
    /// The second and third corners' weights, for each way of interpolating.
    pub weights: [[[Row; 2]; RUN]; 4],
    veils: Veils,
    pub watch: Option<Watch>,
}

/// Working memory for shading.
pub(super) struct Shading {
    pub stages: Box<Stages>,
    blocks: [Packet<1>; RUN],
    /// Each waiting quad or pixel, as its fragment's place times 16 plus its first lane.
    pieces: [u32; (RUN + 2) * LANES],
    /// The samples of the waiting pieces, where order matters.
    waiting: [u128; BLOCKS],
    quads: [Packet<4>; RUN],
    pixels: [Packet<16>; RUN],
}

impl Default for Shading {
    fn default() -> Self {
        Self {
            stages: Box::new(Stages {
                run: bytemuck::Zeroable::zeroed(),
                texels: Default::default(),
                depths: Default::default(),
                weights: Default::default(),
                veils: Veils::default(),
                watch: None,
            }),
            blocks: Default::default(),
            pieces: [0; _],
            waiting: [0; _],
            quads: Default::default(),
            pixels: Default::default(),
        }
    }
}

/// The first bit of each quad that has any.
#[inline(always)]
pub(super) fn first_of_quads(pixels: u16) -> u16 {
    let pairs = pixels | pixels >> 1;
    (pairs | pairs >> 2) & 0x1111
}

impl Job<'_> {
    /// The fewest quads or pixels for which a whole block is cheaper than packing them.
    fn worth_a_block(&self) -> u32 {
        // Rough vector operations: a block's fixed work, and what packing adds to a vector's.
        let shader = &self.draw.reflection;
        let slots = 1 + shader.varyings.words.div_ceil(4) as u32;
        let whole = shader.cost.min(1 << 16) + 60 + slots * 16;
        let (groups, packing) =
            if shader.takes_derivatives { (4, 90 + slots * 20) } else { (16, 200 + slots * 100) };
        (whole * groups).div_ceil(whole + packing)
    }
}

impl Shading {
    /// Shades all the fragments into the planes.
    pub fn run(&mut self, tile: Tile<'_>, fragments: &Fragments, planes: &mut Planes) {
        let Some(under) = self.stages.veils.begin(tile, fragments) else {
            return fragments
                .runs()
                .for_each(|run| self.run_draws(tile, fragments, run, Order::Forwards, planes));
        };
        fragments
            .runs()
            .skip(under)
            .rev()
            .for_each(|run| self.run_draws(tile, fragments, run, Order::Veils, planes));
        fragments
            .runs()
            .take(under)
            .for_each(|run| self.run_draws(tile, fragments, run, Order::UnderVeils, planes));
        self.stages.veils.finish(tile.cpu, tile.recording.framebuffer.colors[0], tile.samples(), planes);
    }

    fn run_draws(
        &mut self,
        tile: Tile<'_>,
        fragments: &Fragments,
        (run, mut rest): (Run, Range<usize>),
        order: Order,
        planes: &mut Planes,
    ) {
        let (chunk, class) = (&tile.chunks[run.chunk], &tile.recording.classes[run.class]);
        let (primitives, is_live) = (chunk.bin(tile.index), |at: &usize| fragments.list[*at].pixels != 0);
        let draw_at = |fragment: &Fragment| draw_of(&primitives[fragment.primitive as usize]);
        while let Some(at) =
            if order == Order::Veils { rest.clone().rfind(is_live) } else { rest.clone().find(is_live) }
        {
            // Draws only ever rise along a run.
            let (draw, list) = (draw_at(&fragments.list[at]), &fragments.list[rest.clone()]);
            let first_from = |draw: usize| match list {
                [first, ..] if draw_at(first) >= draw => rest.start,
                [.., last] if draw_at(last) < draw => rest.end,
                _ => rest.start + list.partition_point(|fragment| draw_at(fragment) < draw),
            };
            let range =
                if order == Order::Veils { first_from(draw)..at + 1 } else { at..first_from(draw + 1) };
            rest = if order == Order::Veils { rest.start..range.start } else { range.end..rest.end };
            let job = Job {
                tile,
                class,
                draw: &tile.recording.draws[draw],
                draw_index: draw,
                vertices: &chunk.vertices,
                primitives,
                fragments,
                order,
            };
            match (tile.samples(), order) {
                (1, Order::Forwards) => {
                    dispatch!(tile.cpu, S => self.queue::<S, false>(&job, range, Order::Forwards, planes))
                }
                (1, Order::Veils) => {
                    dispatch!(tile.cpu, S => self.queue::<S, false>(&job, range, Order::Veils, planes))
                }
                (1, _) => dispatch!(tile.cpu, S => self.queue::<S, false>(&job, range, order, planes)),
                _ => dispatch!(tile.cpu, S => self.queue::<S, true>(&job, range, order, planes)),
            }
        }
    }

    #[inline(always)]
    fn queue<S: Isa, const MULTI: bool>(
        &mut self,
        job: &Job<'_>,
        range: Range<usize>,
        order: Order,
        planes: &mut Planes,
    ) {
        let (by_quads, enough) = (job.draw.reflection.takes_derivatives, job.worth_a_block());
        let capacity = RUN * if by_quads { 4 } else { LANES };
        // Once hidden samples are dropped, an opaque draw's fragments never overlap.
        let may_overlap = !(job.class.is_opaque && job.tile.defers_shading);
        let (list, last) = (&job.fragments.list[..range.end], range.start + range.end - 1);
        let (mut blocks, mut piece_count) = (0, 0);
        macro_rules! run_both {
            ($empties:expr) => {
                piece_count = self.run_both(job, planes, std::mem::take(&mut blocks), piece_count, $empties)
            };
        }
        let live_at = |at: usize| -> u128 {
            if MULTI { bytemuck::cast(job.fragments.samples[at].live) } else { list[at].pixels.into() }
        };
        let (mut shown, mut rest) = ([0; SIFTED], range);
        while !rest.is_empty() {
            let (some, mut count) = (rest.start..rest.end.min(rest.start + SIFTED), 0);
            rest.start = some.end;
            for at in some {
                let at = if order == Order::Veils { last - at } else { at };
                let hidden = if order == Order::Forwards {
                    0
                } else {
                    self.stages.veils.hidden[usize::from(list[at].block) % BLOCKS]
                };
                shown[count % SIFTED] = at as u32;
                count += usize::from(live_at(at) & !hidden != 0);
            }
            for at in shown[..count].iter().map(|&at| at as usize) {
                let (fragment, live) = (list[at], live_at(at));
                let block = usize::from(fragment.block) % BLOCKS;
                if may_overlap && piece_count > 0 && self.waiting[block] & live != 0 {
                    run_both!(true);
                }
                let pieces = if by_quads { first_of_quads(fragment.pixels) } else { fragment.pixels };
                if pieces.count_ones() >= enough {
                    let packet = &mut self.blocks[blocks % RUN];
                    (packet.place, packet.primitive, packet.pixels) =
                        (Place::block(block), fragment.primitive, fragment.pixels);
                    if MULTI {
                        packet.samples = job.fragments.samples[at];
                    } else {
                        packet.samples.live[0] = fragment.pixels;
                    }
                    blocks += 1;
                    if blocks == RUN {
                        self.stages.run(job, &mut self.blocks, planes);
                        blocks = 0;
                    }
                } else {
                    let room = &mut self.pieces[piece_count..];
                    if pieces.count_ones() > 4 {
                        (I32::<S>::lane_indices() + (at * LANES) as i32).store_compressed(pieces, room);
                    } else {
                        let mut rest = u32::from(pieces);
                        for piece in &mut room[..4] {
                            (*piece, rest) =
                                ((at * LANES) as u32 + rest.trailing_zeros(), rest & rest.wrapping_sub(1));
                        }
                    }
                    piece_count += pieces.count_ones() as usize;
                    if may_overlap {
                        self.waiting[block] |= live;
                    }
                    if piece_count >= capacity {
                        run_both!(may_overlap);
                    }
                }
            }
        }
        self.run_both(job, planes, blocks, piece_count, true);
    }

    /// Runs the first `blocks` blocks, and then the first `count` pieces: all of them, or only those
    /// that fill a run. Returns how many are left.
    #[inline(never)]
    fn run_both(
        &mut self,
        job: &Job<'_>,
        planes: &mut Planes,
        blocks: usize,
        count: usize,
        empties: bool,
    ) -> usize {
        self.stages.run(job, &mut self.blocks[..blocks], planes);
        let by_quads = job.draw.reflection.takes_derivatives;
        let (groups, mut done) = (if by_quads { 4 } else { LANES }, 0);
        while count - done >= if empties { 1 } else { RUN * groups } {
            let pieces = &self.pieces[done..count.min(done + RUN * groups)];
            let vectors = pieces.len().div_ceil(groups);
            if by_quads {
                self.quads
                    .iter_mut()
                    .zip(pieces.chunks(4))
                    .for_each(|(packet, pieces)| packet.pack(job, pieces));
                self.stages.run(job, &mut self.quads[..vectors], planes);
            } else {
                dispatch!(job.tile.cpu, S => for (packet, pieces) in self.pixels.iter_mut().zip(pieces.chunks(LANES)) {
                    packet.pack::<S>(job, pieces);
                });
                self.stages.run(job, &mut self.pixels[..vectors], planes);
            }
            done += pieces.len();
        }
        if !(job.class.is_opaque && job.tile.defers_shading) {
            for &piece in &self.pieces[..count] {
                self.waiting[usize::from(job.fragments.list[piece as usize / LANES].block) % BLOCKS] = 0;
            }
        }
        self.pieces.copy_within(done..count, 0);
        count - done
    }
}

impl Stages {
    #[inline(never)]
    fn run<const GROUPS: usize>(
        &mut self,
        job: &Job<'_>,
        packets: &mut [Packet<GROUPS>],
        planes: &mut Planes,
    ) {
        if packets.is_empty() {
            return;
        }
        interpolate(job, packets, self);
        let (cpu, shader, samples) = (job.tile.cpu, &job.draw.reflection, job.tile.samples());
        let texel = shader.returned_texel().filter(|_| GROUPS == 1 && samples == 1 && job.class.is_veil);
        if let Some(read) = texel {
            let arguments = read.arguments(&self.run.varyings, shader.varyings.words, packets.len());
            read.lookup().run_verbatim(cpu, arguments, &mut self.texels[..packets.len()]);
        } else {
            self.run.shade(cpu, &*job.draw.program, shader);
        }
        let (veils, colors) = (&mut self.veils, (&self.run.colors[0], &self.texels));
        match (job.order == Order::Veils, GROUPS == 1 && texel.is_some()) {
            (true, true) => dispatch!(cpu, S => veils.keep::<S, GROUPS, true>(packets, colors, 1)),
            (true, false) => dispatch!(cpu, S => veils.keep::<S, GROUPS, false>(packets, colors, samples)),
            (false, true) => {
                let (format, planes) = (job.tile.recording.framebuffer.colors[0], planes.words(0, 1));
                dispatch!(cpu, S => for (packet, texels) in packets.iter().zip(colors.1) {
                    Glaze::<S>::of_bytes(texels.int()).lay(&packet.place, &[packet.pixels], format, planes);
                });
            }
            (false, false) => match self.watch.take() {
                Some(mut watch) => {
                    let covered: Vec<_> = packets.iter().map(|packet| packet.samples.live).collect();
                    merge(job, packets, self, planes);
                    watch.note(job, packets, &covered, self);
                    self.watch = Some(watch);
                }
                None => merge(job, packets, self, planes),
            },
        }
    }
}

impl Packet<4> {
    /// Spare quads repeat the first, with no live sample.
    #[inline(always)]
    fn pack(&mut self, job: &Job<'_>, pieces: &[u32]) {
        const FIRST_QUAD: u128 = 0x000f_000f_000f_000f_000f_000f_000f_000f;
        let (mut live, mut covered) = (0, 0);
        (self.back_facing, self.pixels) = (0, 0);
        for quad in 0..4 {
            let piece = *pieces.get(quad).unwrap_or(&pieces[0]);
            let (at, lane, to) = (piece as usize / LANES, piece % LANES as u32, quad * 4);
            let fragment = job.fragments.list[at];
            let [a, b, c, tag] = job.primitives[fragment.primitive as usize];
            (self.corners[0][quad], self.corners[1][quad], self.corners[2][quad]) = (a, b, c);
            self.place.0[quad] = u32::from(fragment.block) * LANES as u32 + lane;
            self.back_facing |= ((tag & BACK_FACING) as u16 * 15) << to;
            if quad < pieces.len() {
                self.pixels |= (fragment.pixels >> lane & 15) << to;
                if let Some(samples) = job.fragments.samples.get(at) {
                    live |= (bytemuck::cast::<_, u128>(samples.live) >> lane & FIRST_QUAD) << to;
                    covered |= (bytemuck::cast::<_, u128>(samples.covered) >> lane & FIRST_QUAD) << to;
                }
            }
        }
        if job.tile.samples() == 1 {
            self.samples.live[0] = self.pixels;
        } else {
            self.samples = Samples { live: bytemuck::cast(live), covered: bytemuck::cast(covered) };
        }
    }
}

impl Packet<16> {
    /// Spare lanes repeat the last pixel, with no live sample.
    #[inline(always)]
    fn pack<S: Isa>(&mut self, job: &Job<'_>, pieces: &[u32]) {
        self.pixels = u16::MAX >> (LANES - pieces.len());
        let pieces: I32<S> =
            if pieces.len() == LANES { I32::load(pieces) } else { gather(pieces, I32::lane_indices()) };
        let (at, lane) = (pieces >> 4, pieces & 15);
        let [primitive, block] = gather_pairs(bytemuck::cast_slice(&job.fragments.list), at << 1);
        let record = gather_slots(job.primitives.as_flattened(), primitive << 2);
        self.place = Place(((block & 255) << 4 | lane).row().0);
        self.corners = [record[0].row().0, record[1].row().0, record[2].row().0];
        self.back_facing = (record[3] << 31).signs();
        self.samples.live[0] = self.pixels;
        if job.tile.samples() > 1 {
            let words: &[u32] = bytemuck::cast_slice(&job.fragments.samples);
            self.samples.live = pick_lanes(gather_slots(words, at << 3), lane, self.pixels);
            if job.draw.reflection.varyings.centroid != 0 {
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
