//! Culling, sixteen primitives at a time: outside the view, facing away, or covering no sample.

use crate::pipeline::pipeline_state::{NOT_FINITE, PipelineState};
use crate::pipeline::primitive::{BACK_FACING, Corners, tile_range};
use crate::pipeline::state::CullMode;
use crate::scratch::ScratchVec;
use crate::simd::{F32, I32, Isa, LANES, Mask, gather_pairs, load_slots, prefetch};

/// A visible primitive's flag, beside [`BACK_FACING`]. Its facing and tiles are then not yet known.
pub(crate) const NEEDS_CLIPPING: i32 = i32::MIN;

/// The primitives that may draw something: a list for each corner, the flags, and the tiles.
#[derive(Default)]
pub(crate) struct VisiblePrimitives {
    lists: [ScratchVec<u32>; 5],
    /// If they are lines, the most pixels across or down that one spans. Clipping counts as endless.
    pub longest: i32,
}

/// Which triangles of these signed areas face back, and which are kept.
#[inline(always)]
pub(crate) fn facing<S: Isa>(pipeline_state: &PipelineState, area: F32<S>) -> (Mask<S>, Mask<S>) {
    let is_back = if pipeline_state.front_counter_clockwise { area.ge(0.0) } else { area.le(0.0) };
    let kept = match pipeline_state.cull_mode {
        CullMode::None => Mask::splat(true),
        CullMode::Front => is_back,
        CullMode::Back => !is_back,
    };
    (is_back, if pipeline_state.is_wireframe { kept } else { kept & !area.eq(0.0) })
}

impl VisiblePrimitives {
    pub fn len(&self) -> usize {
        self.lists[0].len()
    }

    pub fn corners(&self) -> &[ScratchVec<u32>] {
        &self.lists[..3]
    }

    /// Sixteen from `first` on: three corners, flags and tiles.
    #[inline(always)]
    pub fn load<S: Isa>(&self, first: usize) -> [I32<S>; 5] {
        let mut vectors = [I32::splat(0); 5];
        for (vector, list) in vectors.iter_mut().zip(&self.lists) {
            *vector = I32::load(&list.padded()[first..]);
        }
        vectors
    }

    /// Keeps those of `indices`' primitives, of `size` corners each, that may draw something. Meanwhile
    /// it prefetches `upcoming`, the indices of the next sub-draw.
    #[inline(always)]
    pub fn cull<S: Isa>(
        &mut self,
        pipeline_state: &PipelineState,
        indices: &ScratchVec<u32>,
        size: usize,
        snapped: &[u32],
        upcoming: &[u8],
    ) {
        self.lists.iter_mut().for_each(ScratchVec::clear);
        self.longest = 0;
        match size {
            1 => self.cull_sized::<S, 1>(pipeline_state, indices, snapped, upcoming),
            2 => self.cull_sized::<S, 2>(pipeline_state, indices, snapped, upcoming),
            _ => self.cull_sized::<S, 3>(pipeline_state, indices, snapped, upcoming),
        }
        for list in &mut self.lists {
            list.spare(LANES);
        }
    }

    #[inline(always)]
    fn cull_sized<S: Isa, const SIZE: usize>(
        &mut self,
        pipeline_state: &PipelineState,
        indices: &ScratchVec<u32>,
        snapped: &[u32],
        upcoming: &[u8],
    ) {
        let count = indices.len() / SIZE;
        for first in (0..count).step_by(LANES) {
            let primitive = I32::<S>::lane_indices() + first as i32;
            for line in (first * SIZE * 4..upcoming.len()).step_by(64).take(SIZE) {
                prefetch(upcoming, line);
            }
            let listed = &indices.padded()[first * SIZE..][..LANES * SIZE + 3];
            let [a, b, c, _] = if SIZE == 1 { [I32::load(listed); 4] } else { load_slots::<S, SIZE>(listed) };
            let indices = [a, if SIZE > 1 { b } else { a }, if SIZE > 2 { c } else { a }];
            let first = gather_pairs(snapped, a << 1);
            let second = if SIZE > 1 { gather_pairs(snapped, b << 1) } else { first };
            let third = if SIZE > 2 { gather_pairs(snapped, c << 1) } else { first };
            let corners = Corners {
                x: [first[0] >> 8, second[0] >> 8, third[0] >> 8],
                y: [first[1], second[1], third[1]],
            };

            let outside_any = (first[0] | second[0] | third[0]) & 0xff;
            let is_rejected = (first[0] & second[0] & third[0] & 0xff | outside_any & NOT_FINITE).gt(0);
            let needs_clipping = outside_any.gt(0);
            let (is_back, is_facing) = if SIZE == 3 {
                facing(pipeline_state, corners.signed_area())
            } else {
                (Mask::splat(false), Mask::splat(true))
            };
            let may_show = primitive.lt(count as i32) & !is_rejected & (needs_clipping | is_facing);
            // Half of a smooth surface faces away, in long stretches.
            if !may_show.any() {
                continue;
            }
            let pixels = corners.pixel_box(pipeline_state).within(pipeline_state.bounds);
            let kept = (may_show & (needs_clipping | pixels.has_pixels())).bits();
            if kept != 0 {
                if SIZE == 2 {
                    let Corners { x, y } = corners;
                    let length =
                        ((x[1] - x[0]).abs().max((y[1] - y[0]).abs()) >> 8).replace(needs_clipping, i32::MAX);
                    self.longest = self.longest.max((length & Mask::from_bits(kept).to_int()).greatest());
                }
                let flags = (is_back.to_int() & BACK_FACING as i32).replace(needs_clipping, NEEDS_CLIPPING);
                for (list, values) in self.lists.iter_mut().zip(&[
                    indices[0],
                    indices[1],
                    indices[2],
                    flags,
                    tile_range(pixels),
                ]) {
                    list.push_lanes(*values, kept);
                }
            }
        }
    }
}
