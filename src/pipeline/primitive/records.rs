//! How vertices and primitives lie in memory between the geometry stages and the tiles.
//!
//! A vertex is a run of [`Slot`]s: `[x, y, z, 1/w]`, with x and y in subpixels, and then its varyings.
//! A primitive is one slot: where its three vertices start, and a tag. Lines and points repeat their first vertex.

use super::corners::PixelBox;
use crate::pipeline::pipeline_state::{PipelineState, PrimitiveKind};
use crate::simd::{I32, Isa, LANES, Slot, gather_slots, load_slots};

/// The side of a tile, whose colour and depth stay in cache while it is drawn.
pub(crate) const TILE: usize = 64;

/// A tag is the draw's number, shifted up, and this bit.
pub(crate) const BACK_FACING: u32 = 1;

/// And this one, on a [`PreshadedFragment`].
pub(crate) const IS_PRESHADED: u32 = 2;

pub(crate) const DRAW_SHIFT: u32 = 2;

pub(crate) const MAX_DRAWS: usize = 1 << 29;

/// The first slot of each corner, for each primitive.
pub(crate) type ScreenPositions<S> = [[I32<S>; 4]; 3];

/// The words of the first sixteen slots. If there are fewer, spare lanes repeat the last.
#[inline(always)]
pub(crate) fn load_records<S: Isa>(slots: &[Slot]) -> [I32<S>; 4] {
    match slots.len() {
        LANES.. => load_slots::<S, 4>(slots.as_flattened()),
        _ => gather_slots(slots.as_flattened(), I32::<S>::lane_indices() << 2),
    }
}

/// The screen positions and tags of up to sixteen primitives. Spare lanes repeat the last.
#[inline(always)]
pub(crate) fn load_positions<S: Isa>(
    pipeline_state: &PipelineState,
    vertices: &[Slot],
    primitives: &[Slot],
) -> (ScreenPositions<S>, I32<S>) {
    let records = load_records::<S>(primitives);
    let words = vertices.as_flattened();
    let mut positions = [gather_slots(words, records[0] << 2); 3];
    if !matches!(pipeline_state.kind, PrimitiveKind::Point { .. }) {
        positions[1] = gather_slots(words, records[1] << 2);
    }
    if pipeline_state.kind == PrimitiveKind::Triangle {
        positions[2] = gather_slots(words, records[2] << 2);
    }
    (positions, records[3])
}

#[inline(always)]
pub(crate) fn draw_of(primitive: &Slot) -> usize {
    (primitive[3] >> DRAW_SHIFT) as usize
}

/// The first and last tile across and down, a byte each.
#[inline(always)]
pub(crate) fn tile_range<S: Isa>(pixels: PixelBox<S>) -> I32<S> {
    let shift = TILE.ilog2();
    pixels.left >> shift
        | (pixels.top >> shift) << 8
        | ((pixels.right - 1) >> shift) << 16
        | ((pixels.bottom - 1) >> shift) << 24
}

/// The slots in a vertex with this many words of varyings.
pub(crate) fn slot_count(words: usize) -> usize {
    1 + words.div_ceil(4)
}

/// The pixels of sixteen small points, or pixels of lines, that were shaded along with their vertices.
///
/// A pre-shaded fragment needs no vertex. Its slot is this packed, its depth, its stored colour and its tag.
#[derive(Clone, Copy)]
pub(crate) struct PreshadedFragment<S: Isa> {
    pub left: I32<S>,
    pub top: I32<S>,
    /// The width less one.
    pub wider: I32<S>,
    /// The height less one.
    pub taller: I32<S>,
}

impl<S: Isa> PreshadedFragment<S> {
    #[inline(always)]
    pub fn pack(PixelBox { left, top, right, bottom }: PixelBox<S>) -> I32<S> {
        left | top << 14 | (right - left - 1) << 28 | (bottom - top - 1) << 30
    }

    #[inline(always)]
    pub fn unpack(packed: I32<S>) -> Self {
        Self {
            left: packed & 0x3fff,
            top: packed >> 14 & 0x3fff,
            wider: packed >> 28 & 3,
            taller: packed.shr_unsigned(30),
        }
    }
}
