//! Each lane's mip levels, and the taps and weights that it spreads along its footprint.
//!
//! Where the level of detail is implicit, a quad's lanes share their footprint. Those of four vectors can then be
//! found at once, with lane i of each quad working for vector i.

use std::slice::ChunksExact;

use super::address::{Subresource, TexelFilter, part_of};
use super::footprint::Footprint;
use super::lookup::Lookup;
use super::sampler::Filter;
use super::unorm8::WEIGHT_SUM;
use crate::simd::{F32, I32, Isa, LANES, PIXEL_BATCH, Row, four, transpose};

/// The rows of a selection. Those of a level come twice: fine, then coarse.
mod row {
    /// The four rows of a `Subresource`.
    pub const IMAGE: usize = 0;
    pub const FIRST_WEIGHT: usize = 4;
    pub const LATER_WEIGHT: usize = 5;
    pub const PER_LEVEL: usize = 6;
    pub const TAPS: usize = 12;
    /// From the pixel's coordinates to its first tap, in two rows.
    pub const START: usize = 13;
    /// From tap to tap, in two rows.
    pub const STEP: usize = 15;
    /// Set where the point filter applies, if the sampler has both.
    pub const POINT: usize = 17;
    pub const FINE_LEVEL: usize = 18;
    /// With one more, so that a load may start at any of a quad's lanes.
    pub const COUNT: usize = 20;
}

/// Working memory: a selection for each vector or, `PER_QUAD`, for each four.
#[derive(Default)]
pub(super) struct MipSelections {
    rows: [[Row; row::COUNT]; PIXEL_BATCH],
    /// The lanes of each that read two levels.
    blends: [u16; PIXEL_BATCH],
    /// The lanes that take the point filter in any of them, and in all, if the sampler has both.
    points: [u16; 2],
    /// For each vector, the most taps that a lane takes on a level, if the read is anisotropic.
    pub most_taps: [usize; PIXEL_BATCH],
}

impl MipSelections {
    /// For a flat texture and an implicit level of detail.
    #[inline(always)]
    pub fn select_per_quad<S: Isa, const ANISOTROPIC: bool>(
        &mut self,
        lookup: &Lookup<'_>,
        mut vectors: ChunksExact<'_, Row>,
    ) {
        self.points = [0, u16::MAX];
        for index in 0..PIXEL_BATCH / 4 {
            let Some(first) = vectors.next() else { return };
            let group = four!(|i| if i == 0 { first } else { vectors.next().unwrap_or(first) });
            let [u, v] =
                [transpose(four!(|i| group[i][0].int::<S>())), transpose(four!(|i| group[i][1].int::<S>()))];
            let [across, down, ..] = four!(|i| {
                let lane = 1 + i % 2;
                [u[lane].as_float() - u[0].as_float(), v[lane].as_float() - v[0].as_float(), F32::splat(0.0)]
            });
            self.select(index, lookup, lookup.footprint_of_steps(across, down, ANISOTROPIC), ANISOTROPIC);
            if ANISOTROPIC {
                let taps = &self.rows[index][row::TAPS].0;
                four!(|i| self.most_taps[index * 4 + i] =
                    four!(|quad| taps[quad * 4 + i]).into_iter().fold(1, u32::max) as usize);
            }
        }
    }

    /// For any read.
    #[inline(always)]
    pub fn select_per_lane<S: Isa>(&mut self, lookup: &Lookup<'_>, vectors: ChunksExact<'_, Row>) {
        self.points = [0, u16::MAX];
        for (index, arguments) in vectors.enumerate().take(PIXEL_BATCH) {
            let footprint = lookup.footprint::<S>(arguments);
            self.select(index, lookup, footprint, lookup.is_anisotropic());
            if lookup.is_anisotropic() {
                self.most_taps[index] = footprint.taps.to_int().greatest() as usize;
            }
        }
    }

    #[inline(always)]
    fn select<S: Isa>(
        &mut self,
        index: usize,
        lookup: &Lookup<'_>,
        footprint: Footprint<S>,
        is_anisotropic: bool,
    ) {
        let rows = &mut self.rows[index];
        // The first tap takes what the others' equal shares leave over.
        let mut weights = [I32::<S>::splat(WEIGHT_SUM); 2];
        if is_anisotropic {
            let (spacing, taps) = (footprint.taps.recip(), footprint.taps.to_int());
            weights[1] = (F32::splat(WEIGHT_SUM as f32) / footprint.taps).to_int();
            weights[0] -= weights[1].dot_halves(taps - 1);
            rows[row::TAPS] = taps.row();
            for axis in 0..2 {
                rows[row::START + axis] = (footprint.axis[axis] * (spacing * 0.5 - 0.5)).row();
                rows[row::STEP + axis] = (footprint.axis[axis] * spacing).row();
            }
        }

        let choice = lookup.choose_levels(footprint.lod);
        let coarse = [part_of(weights[0], choice.share), part_of(weights[1], choice.share)];
        let levels =
            [(choice.fine, [weights[0] - coarse[0], weights[1] - coarse[1]]), (choice.fine + 1, coarse)];
        self.blends[index] = choice.share.gt(0).bits();
        // A lane on the last level reads the next one anywhere, with no weight.
        for (rows, (level, weights)) in rows.as_chunks_mut::<{ row::PER_LEVEL }>().0.iter_mut().zip(levels) {
            let Subresource { spans, stride, offset } = Subresource::level(lookup.texture, level);
            *rows = [
                spans[0].row(),
                spans[1].row(),
                stride.row(),
                offset.row(),
                weights[0].row(),
                weights[1].row(),
            ];
        }
        rows[row::FINE_LEVEL] = choice.fine.row();
        if let TexelFilter::Linear { point: Some(point) } = choice.filter {
            rows[row::POINT] = point.to_int().row();
            self.points = [self.points[0] | point.bits(), self.points[1] & point.bits()];
        }
    }

    /// The filter that every lane takes, if there is one.
    pub fn shared_filter(&self, lookup: &Lookup<'_>) -> Option<Filter> {
        lookup.only_filter().or(match self.points {
            [0, _] => Some(Filter::Linear),
            [_, u16::MAX] => Some(Filter::Point),
            _ => None,
        })
    }

    #[inline(always)]
    pub fn of_vector<const PER_QUAD: bool>(&self, vector: usize) -> MipSelection<'_, PER_QUAD> {
        let (index, lane, lanes) =
            if PER_QUAD { (vector / 4, vector % 4, 0x1111 << (vector % 4)) } else { (vector, 0, u16::MAX) };
        let words: &[u32] = bytemuck::cast_slice(&self.rows[index % PIXEL_BATCH]);
        MipSelection {
            words: words[lane..].first_chunk().expect("there is a spare row"),
            level_count: 1 + usize::from(self.blends[index % PIXEL_BATCH] & lanes != 0),
        }
    }
}

/// What was selected for one vector. Its methods take 0 for the fine level, and 1 for the coarse.
#[derive(Clone, Copy)]
pub(super) struct MipSelection<'a, const PER_QUAD: bool> {
    words: &'a [u32; (row::COUNT - 1) * LANES],
    pub level_count: usize,
}

impl<const PER_QUAD: bool> MipSelection<'_, PER_QUAD> {
    #[inline(always)]
    fn get<S: Isa>(self, row: usize) -> I32<S> {
        let lanes = I32::load(&self.words[row * LANES..]);
        if PER_QUAD { lanes.within_quads::<0x00>() } else { lanes }
    }

    /// `shared`, or else each lane's own.
    #[inline(always)]
    pub fn filter<S: Isa>(self, shared: Option<Filter>) -> TexelFilter<S> {
        match shared {
            Some(filter) => TexelFilter::of(filter),
            None => TexelFilter::Linear { point: Some(self.get::<S>(row::POINT).lt(0)) },
        }
    }

    #[inline(always)]
    pub fn level_number<S: Isa>(self, level: usize) -> I32<S> {
        self.get::<S>(row::FINE_LEVEL) + level as i32
    }

    #[inline(always)]
    pub fn image<S: Isa>(self, level: usize) -> Subresource<S> {
        let [width, height, stride, offset] =
            four!(|i| self.get::<S>(level % 2 * row::PER_LEVEL + row::IMAGE + i));
        Subresource { spans: [width.as_float(), height.as_float()], stride, offset }
    }

    /// That of a lane's first tap.
    #[inline(always)]
    pub fn first_weight<S: Isa>(self, level: usize) -> I32<S> {
        self.get(level % 2 * row::PER_LEVEL + row::FIRST_WEIGHT)
    }

    /// That of each of a lane's other anisotropic taps, and how many it has in all.
    #[inline(always)]
    pub fn later_weight<S: Isa>(self, level: usize) -> [I32<S>; 2] {
        [self.get(level % 2 * row::PER_LEVEL + row::LATER_WEIGHT), self.get(row::TAPS)]
    }

    /// From the pixel's coordinates to its first anisotropic tap, and from tap to tap.
    #[inline(always)]
    pub fn start_and_step<S: Isa>(self) -> [[F32<S>; 2]; 2] {
        let [a, b, c, d] = four!(|i| self.get::<S>(row::START + i).as_float());
        [[a, b], [c, d]]
    }
}
