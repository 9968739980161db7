//! A tile's samples while it is drawn.
//!
//! A plane holds one word of one sample of each pixel. It is 16x16 blocks of 4x4 pixels, and a
//! block is one vector: four 2x2 quads, each block and quad in reading order.

use crate::pipeline::attachments::{Framebuffer, plane_count};
use crate::simd::{
    Baseline, F32, I32, Isa, LANES, Mask, Row, Slot, four, gather, join_quads, set_bits, store_quads,
};

/// Blocks along a tile's side.
pub(crate) const BLOCKS_ACROSS: usize = 16;
/// Blocks in a tile.
pub(crate) const BLOCKS: usize = BLOCKS_ACROSS * BLOCKS_ACROSS;
/// The most samples in a pixel.
pub(crate) const MAX_SAMPLES: usize = 8;

/// The spare row keeps a block's planes out of each other's cache sets.
pub(crate) type Plane = [Row; BLOCKS + 1];

/// Every plane of a tile: each attachment's words in turn, and each word's samples.
#[derive(Clone, Default)]
pub(crate) struct TileBuffer {
    planes: Vec<Plane>,
    samples: usize,
    color_words: usize,
}

impl TileBuffer {
    /// Makes room for a pass's attachments. The contents are stale.
    pub(crate) fn prepare(&mut self, framebuffer: &Framebuffer) {
        self.samples = framebuffer.samples;
        self.color_words = framebuffer.colors.iter().map(|format| format.words()).sum();
        let count = (self.color_words + framebuffer.depth.map_or(0, plane_count)) * self.samples;
        if self.planes.len() < count {
            self.planes.resize(count, [Row::ZERO; BLOCKS + 1]);
        }
    }

    /// The planes of `count` words from `first` on.
    #[inline(always)]
    pub(crate) fn words(&mut self, first: usize, count: usize) -> &mut [Plane] {
        &mut self.planes[first * self.samples..][..count * self.samples]
    }

    /// Where a pixel of the target is in its tile's planes.
    pub(crate) fn location_of([x, y]: [u32; 2]) -> usize {
        let location = location_bits::<Baseline, false>(I32::splat(x as i32))
            | location_bits::<Baseline, true>(I32::splat(y as i32));
        location.lane(0) as usize
    }

    /// One word of one sample of a pixel of the target.
    pub(crate) fn word_at(&self, word: usize, sample: usize, pixel: [u32; 2]) -> u32 {
        bytemuck::cast_slice(&self.planes[word * self.samples + sample])[Self::location_of(pixel)]
    }

    /// The depth planes and then the stencil ones, if the pass has them.
    #[inline(always)]
    pub(crate) fn depth_stencil(&mut self) -> &mut [Plane] {
        self.colors_and_depth_stencil().1
    }

    #[inline(always)]
    pub(crate) fn colors_and_depth_stencil(&mut self) -> (&mut [Plane], &mut [Plane]) {
        self.planes.split_at_mut(self.color_words * self.samples)
    }
}

/// Where in the tile a vector's lanes are: one block, four quads or sixteen pixels.
///
/// Each group is given by its first pixel, as its block times 16 plus its lane.
#[derive(Clone, Copy)]
pub(crate) struct PixelLocations<const GROUPS: usize>(pub [u32; GROUPS]);

impl PixelLocations<1> {
    #[inline(always)]
    pub fn block(block: usize) -> Self {
        Self([(block * LANES) as u32])
    }
}

impl<const GROUPS: usize> PixelLocations<GROUPS> {
    #[inline(always)]
    fn block_index(&self) -> usize {
        self.0[0] as usize / LANES % BLOCKS
    }

    #[inline(always)]
    fn quad_indices(&self) -> [usize; 4] {
        four!(|quad| self.0[quad % GROUPS] as usize / 4 % (BLOCKS * 4))
    }

    /// Each lane's x and y within the tile.
    #[inline(always)]
    pub fn coordinates<S: Isa>(&self) -> [I32<S>; 2] {
        if GROUPS == 1 {
            let block = self.block_index();
            return [COLUMNS[block % BLOCKS_ACROSS].int(), ROWS[block / BLOCKS_ACROSS].int()];
        }
        let pixel = match GROUPS {
            4 => {
                join_quads::<S>([&[self.0[0]; 4], &[self.0[1]; 4], &[self.0[2]; 4], &[self.0[3]; 4]])
                    | I32::lane_indices() & 3
            }
            _ => I32::load(&self.0),
        };
        [pixel & 1 | pixel >> 1 & 2 | pixel >> 2 & 60, pixel >> 1 & 1 | pixel >> 2 & 2 | pixel >> 6 & 60]
    }

    /// The same as floats.
    #[inline(always)]
    pub fn float_coordinates<S: Isa>(&self) -> [F32<S>; 2] {
        if GROUPS == 1 {
            let block = self.block_index();
            return [FLOAT_COLUMNS[block % BLOCKS_ACROSS].float(), FLOAT_ROWS[block / BLOCKS_ACROSS].float()];
        }
        let [x, y] = self.coordinates();
        [x.to_float(), y.to_float()]
    }

    #[inline(always)]
    pub fn load<S: Isa>(&self, plane: &Plane) -> I32<S> {
        match GROUPS {
            1 => plane[self.block_index()].int(),
            4 => {
                let (quads, indices): (&[Slot], _) = (bytemuck::cast_slice(plane), self.quad_indices());
                join_quads(four!(|quad| &quads[indices[quad]]))
            }
            _ => gather(bytemuck::cast_slice(plane), I32::load(&self.0)),
        }
    }

    /// As [`Self::store`], with a bit for each lane.
    #[inline(always)]
    pub fn store_bits<S: Isa>(&self, plane: &mut Plane, value: I32<S>, bits: u16) {
        if GROUPS == 1 && bits == u16::MAX {
            plane[self.block_index()] = value.row();
        } else {
            self.store(plane, value, Mask::from_bits(bits));
        }
    }

    /// Writes the lanes that are set.
    #[inline(always)]
    pub fn store<S: Isa>(&self, plane: &mut Plane, value: I32<S>, mask: Mask<S>) {
        match GROUPS {
            1 => plane[self.block_index()] = self.load(plane).replace(mask, value).row(),
            4 => store_quads(value, mask, bytemuck::cast_slice_mut(plane), self.quad_indices()),
            _ => {
                let (words, lanes): (&mut [u32], _) = (bytemuck::cast_slice_mut(plane), value.row());
                for lane in set_bits(mask.bits().into()) {
                    words[self.0[lane % GROUPS] as usize % (BLOCKS * LANES)] = lanes.0[lane % LANES];
                }
            }
        }
    }
}

/// The x of each lane, for each column of blocks.
static COLUMNS: [Row; BLOCKS_ACROSS] = coordinates([0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3]);
/// The y of each lane, for each row of blocks.
static ROWS: [Row; BLOCKS_ACROSS] = coordinates([0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3]);

static FLOAT_COLUMNS: [Row; BLOCKS_ACROSS] = as_floats(COLUMNS);
static FLOAT_ROWS: [Row; BLOCKS_ACROSS] = as_floats(ROWS);

const fn as_floats(mut rows: [Row; BLOCKS_ACROSS]) -> [Row; BLOCKS_ACROSS] {
    let mut at = 0;
    while at < BLOCKS_ACROSS * LANES {
        rows[at / LANES].0[at % LANES] = (rows[at / LANES].0[at % LANES] as f32).to_bits();
        at += 1;
    }
    rows
}

/// The bits that a pixel's x, or its y, gives to its index in a plane.
#[inline(always)]
pub(crate) fn location_bits<S: Isa, const IS_Y: bool>(at: I32<S>) -> I32<S> {
    if IS_Y {
        ((at & 1) << 1) | ((at & 2) << 2) | ((at & 60) << 6)
    } else {
        (at & 1) | ((at & 2) << 1) | ((at & 60) << 2)
    }
}

const fn coordinates(within_block: [u32; LANES]) -> [Row; BLOCKS_ACROSS] {
    let (mut rows, mut at) = ([Row::ZERO; BLOCKS_ACROSS], 0);
    while at < BLOCKS_ACROSS * LANES {
        rows[at / LANES].0[at % LANES] = within_block[at % LANES] + (at / LANES * 4) as u32;
        at += 1;
    }
    rows
}
