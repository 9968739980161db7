//! Plans the usual read: of a flat texture, at the level that suits the pixel.
//!
//! A quad's lanes share their footprint, so those of four vectors are found at once: lane i of each
//! quad works for vector i. Each step is a loop of its own, since short loops overlap their rounds.

use std::slice::ChunksExact;

use super::address::Levels;
use super::footprint::Footprint;
use super::format::WEIGHT_SUM;
use super::lookup::{Texels, texels_of};
use super::planner::{Grid, Planner, Tap, coordinates, part_of};
use super::{Filter, Sampler};
use crate::scratch::ScratchVec;
use crate::simd::{F32, I32, Isa, LANES, PIXEL_BATCH, Row, four, transpose};

/// The rows that are found for each four vectors. Those of a level come twice: fine, then coarse.
mod row {
    /// Four rows.
    pub const GRID: usize = 0;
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
    /// With one more, so that a load may start at any of a quad's lanes.
    pub const COUNT: usize = 19;
}

/// Working memory.
#[derive(Default)]
pub(super) struct Quads {
    rows: [[Row; row::COUNT]; PIXEL_BATCH / 4],
    /// For each four vectors, the lanes that read two levels.
    blends: [u16; PIXEL_BATCH / 4],
    /// The lanes that take the point filter in any four vectors, and in all, if the sampler has both.
    points: [u16; 2],
    /// For each vector, the most taps that a lane takes on a level.
    most: [usize; PIXEL_BATCH],
    /// The folded coordinates of each of those.
    folded: ScratchVec<[Row; 2]>,
}

/// What was found for one vector.
#[derive(Clone, Copy)]
struct Found<'a>(&'a [u32; (row::COUNT - 1) * LANES]);

impl<'a> Found<'a> {
    #[inline(always)]
    fn of(rows: &'a [[Row; row::COUNT]; PIXEL_BATCH / 4], vector: usize) -> Self {
        let words: &[u32] = bytemuck::cast_slice(&rows[vector / 4 % (PIXEL_BATCH / 4)]);
        Self(words[vector % 4..].first_chunk().expect("there is a spare row"))
    }

    #[inline(always)]
    fn get<S: Isa>(self, row: usize) -> I32<S> {
        I32::load(&self.0[row * LANES..]).within_quads::<0x00>()
    }

    #[inline(always)]
    fn texels<S: Isa>(self, filter: Option<Filter>) -> Texels<S> {
        match filter {
            Some(filter) => texels_of(filter),
            None => Texels::Around { point: Some(self.get::<S>(row::POINT).lt(0)) },
        }
    }

    #[inline(always)]
    fn grid<S: Isa>(self, level: usize) -> Grid<S> {
        let [width, height, stride, offset] =
            four!(|i| self.get::<S>(level * row::PER_LEVEL + row::GRID + i));
        Grid { spans: [width.as_float(), height.as_float()], stride, offset }
    }
}

impl Quads {
    /// Finds each quad's levels and, if `SLANTED`, its line of anisotropic taps.
    #[inline(always)]
    pub fn measure<S: Isa, const SLANTED: bool>(
        &mut self,
        planner: Planner<'_>,
        mut vectors: ChunksExact<'_, Row>,
    ) {
        let (lookup, texture, zero) = (planner.lookup, planner.lookup.texture, F32::<S>::splat(0.0));
        let size = [texture.width() as f32, texture.height() as f32, 0.0];
        self.points = [0, u16::MAX];
        for ((rows, blends), most) in
            self.rows.iter_mut().zip(&mut self.blends).zip(self.most.as_chunks_mut::<4>().0)
        {
            let Some(first) = vectors.next() else { return };
            let group = four!(|i| if i == 0 { first } else { vectors.next().unwrap_or(first) });
            let [u, v] =
                [transpose(four!(|i| group[i][0].int::<S>())), transpose(four!(|i| group[i][1].int::<S>()))];
            let [across, down, ..] = four!(|i| {
                let lane = 1 + i % 2;
                [u[lane].as_float() - u[0].as_float(), v[lane].as_float() - v[0].as_float(), zero]
            });
            let Footprint { lod, line } = match SLANTED {
                true => Footprint::anisotropic(across, down, size, lookup.sampler.max_anisotropy as f32),
                false => Footprint::isotropic(across, down, size),
            };

            let mut weights = [I32::<S>::splat(WEIGHT_SUM); 2];
            if SLANTED {
                let (mut count, mut axis) = (F32::splat(1.0), [zero; 2]);
                if let Some(line) = line {
                    (count, axis) = (line.taps, [line.u, line.v]);
                }
                let (spacing, taps) = (count.recip(), count.to_int());
                weights[1] = (F32::splat(WEIGHT_SUM as f32) / count).to_int();
                weights[0] -= weights[1].dot_halves(taps - 1);
                rows[row::TAPS] = taps.row();
                for (index, length) in axis.into_iter().enumerate() {
                    rows[row::START + index] = (length * (spacing * 0.5 - 0.5)).row();
                    rows[row::STEP + index] = (length * spacing).row();
                }
                *most =
                    four!(|i| four!(|quad| rows[row::TAPS].0[quad * 4 + i]).into_iter().fold(1, u32::max)
                        as usize);
            }

            let choice = lookup.choose_levels(lod);
            // A lane on the last level reads the next one anywhere, with no weight.
            let fine = Levels::each(texture, choice.fine);
            let coarse = [part_of(weights[0], choice.share), part_of(weights[1], choice.share)];
            let levels =
                [(fine, [weights[0] - coarse[0], weights[1] - coarse[1]]), (fine.next(None), coarse)];
            for (rows, (levels, weights)) in
                rows.as_chunks_mut::<{ row::PER_LEVEL }>().0.iter_mut().zip(levels)
            {
                let Grid { spans, stride, offset } = Grid::of(levels, None);
                *rows = [
                    spans[0].row(),
                    spans[1].row(),
                    stride.row(),
                    offset.row(),
                    weights[0].row(),
                    weights[1].row(),
                ];
            }
            *blends = choice.share.gt(0).bits();
            if let Texels::Around { point: Some(point) } = choice.texels {
                rows[row::POINT] = point.to_int().row();
                self.points = [self.points[0] | point.bits(), self.points[1] & point.bits()];
            }
        }
    }

    /// The filter that every quad takes, if there is one.
    pub fn shared_filter(&self, sampler: &Sampler) -> Option<Filter> {
        match self.points {
            _ if sampler.min_filter == sampler.mag_filter => Some(sampler.min_filter),
            [0, _] => Some(Filter::Linear),
            [_, u16::MAX] => Some(Filter::Point),
            _ => None,
        }
    }

    #[inline(always)]
    fn level_count(&self, vector: usize) -> usize {
        1 + usize::from(self.blends[vector / 4 % (PIXEL_BATCH / 4)] & (0x1111 << (vector % 4)) != 0)
    }

    /// Lists one tap on each level, through `filter` or else each quad's own.
    #[inline(always)]
    pub fn list_single<S: Isa>(
        &self,
        planner: Planner<'_>,
        vectors: ChunksExact<'_, Row>,
        taps: &mut ScratchVec<Tap>,
        ends: &mut [u32],
        filter: Option<Filter>,
    ) {
        let (spare, mut count) = (taps.spare(ends.len() * 2), 0);
        let mut folded = [[Row::ZERO; 2]; PIXEL_BATCH];
        for (vector, (rows, arguments)) in folded.iter_mut().zip(vectors).enumerate() {
            let [u, v] =
                planner.fold(coordinates(arguments), Found::of(&self.rows, vector).texels::<S>(filter));
            *rows = [u.row(), v.row()];
        }
        for (vector, (rows, end)) in folded.iter().zip(ends).enumerate() {
            let (found, at) = (Found::of(&self.rows, vector), coordinates(rows));
            let texels = found.texels::<S>(filter);
            planner.tap(&mut spare[count], found.grid(0), at, texels, found.get(row::FIRST_WEIGHT));
            if self.level_count(vector) == 2 {
                count += 1;
                planner.tap(
                    &mut spare[count],
                    found.grid(1),
                    at,
                    texels,
                    found.get(row::PER_LEVEL + row::FIRST_WEIGHT),
                );
            }
            count += 1;
            *end = count as u32;
        }
        taps.advance(count);
    }

    /// Lists each quad's line of taps on each level.
    #[inline(always)]
    pub fn list_lines<S: Isa>(
        &mut self,
        planner: Planner<'_>,
        vectors: ChunksExact<'_, Row>,
        taps: &mut ScratchVec<Tap>,
        ends: &mut [u32],
    ) {
        let texels = Texels::<S>::Around { point: None };
        self.folded.clear();
        for (vector, (arguments, &most)) in vectors.zip(&self.most).enumerate() {
            let (found, [u, v]) = (Found::of(&self.rows, vector), coordinates::<S>(arguments));
            let [mut u, mut v, across, down] = [
                u + found.get(row::START).as_float(),
                v + found.get(row::START + 1).as_float(),
                found.get(row::STEP).as_float(),
                found.get(row::STEP + 1).as_float(),
            ];
            for rows in self.folded.extend(most) {
                let at = planner.fold([u, v], texels);
                (*rows, u, v) = ([at[0].row(), at[1].row()], u + across, v + down);
            }
        }
        let mut rest = &*self.folded;
        for (vector, (end, &most)) in ends.iter_mut().zip(&self.most).enumerate() {
            let (found, line) = (Found::of(&self.rows, vector), rest.split_off(..most).unwrap_or_default());
            for level in 0..self.level_count(vector) {
                let (grid, first) = (found.grid(level), level * row::PER_LEVEL);
                let (mut weight, later) =
                    (found.get::<S>(first + row::FIRST_WEIGHT), found.get(first + row::LATER_WEIGHT));
                let mut left = found.get::<S>(row::TAPS);
                for (tap, rows) in taps.extend(most).iter_mut().zip(line) {
                    planner.tap(tap, grid, coordinates(rows), texels, weight);
                    left -= 1;
                    weight = later & left.gt(0).to_int();
                }
            }
            *end = taps.len() as u32;
        }
    }
}
