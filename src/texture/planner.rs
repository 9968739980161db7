//! Which texels the packed filter reads, and their weights.
//!
//! Places are in 16.16 fixed point, so that each half of a lane can be used where it lies. A lane's
//! weights, over all its levels and taps, are whole numbers that add up to [`WEIGHT_SUM`], less
//! what falls on a border.

use std::slice::ChunksExact;

use bytemuck::Zeroable;

use super::address::{Levels, fold, fold_for_linear};
use super::format::WEIGHT_SUM;
use super::lookup::{Texels, texels_of};
use super::{AddressMode, Dimension, Filter, Lookup};
use crate::scratch::ScratchVec;
use crate::simd::{Cpu, F32, GatherIndices, I32, Isa, Mask, Row, dispatch, gather};

const ONE: i32 = 1 << 16;

/// A 2x2 square of texels for each lane or, under the point filter, just its first.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Tap {
    /// The left texel of the upper and the lower pair.
    pub places: GatherIndices<2>,
    /// Each pair's weights, with the left one's in the low half.
    pub weights: [Row; 2],
}

/// What a tap needs to know of its level.
#[derive(Clone, Copy)]
pub(super) struct Grid<S: Isa> {
    /// The width and height, times [`ONE`].
    pub spans: [F32<S>; 2],
    pub stride: I32<S>,
    pub offset: I32<S>,
}

impl<S: Isa> Grid<S> {
    #[inline(always)]
    pub fn of(levels: Levels<S>, layer: Option<I32<S>>) -> Self {
        let offset =
            if let Some(layer) = layer { levels.offset + levels.layer(layer) } else { levels.offset };
        Self {
            spans: [(levels.width << 16).to_float(), (levels.height << 16).to_float()],
            stride: levels.stride,
            offset,
        }
    }

    /// The index of the texel under folded coordinates.
    #[inline(always)]
    fn nearest(self, [u, v]: [F32<S>; 2]) -> I32<S> {
        (v * self.spans[1]).to_int().dot_halves(self.stride << 16)
            + ((u * self.spans[0]).to_int() >> 16)
            + self.offset
    }
}

/// What all the taps of a plan share.
#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    pub lookup: &'a Lookup<'a>,
    pub address: [AddressMode; 2],
    words: usize,
}

/// As [`dispatch!`], compiled apart for each usual address mode, with the planner's as a constant.
macro_rules! with_known_modes {
    ($cpu:expr, $planner:ident, $isa:ident => $body:expr) => {
        with_known_modes!(@each $cpu, $planner, $isa => $body, Wrap Mirror Clamp)
    };
    (@each $cpu:expr, $planner:ident, $isa:ident => $body:expr, $($mode:ident)*) => {
        match $planner.address {
            $([$crate::AddressMode::$mode, $crate::AddressMode::$mode] => dispatch!($cpu, $isa => {
                let mut $planner = $planner;
                $planner.address = [$crate::AddressMode::$mode; 2];
                $body
            }),)*
            _ => dispatch!($cpu, $isa => $body),
        }
    };
}
pub(super) use with_known_modes;

impl<'a> Planner<'a> {
    pub fn new(lookup: &'a Lookup<'a>) -> Self {
        let [across, down, _] = lookup.sampler.address;
        Self { lookup, address: [across, down], words: lookup.texture.plane(0, 0).len() }
    }

    /// One tap for each vector, where the level of detail makes no difference.
    pub fn top_level(self, cpu: Cpu, vectors: ChunksExact<'_, Row>, taps: &mut [Tap]) {
        let (texture, filter) = (self.lookup.texture, self.lookup.sampler.mag_filter);
        if texture.shape().dimension == Dimension::Flat && filter == Filter::Linear {
            let planner = self;
            return with_known_modes!(cpu, planner, S => {
                let (grid, texels) = (Grid::<S>::of(Levels::top(texture), None), texels_of(Filter::Linear));
                for (tap, arguments) in taps.iter_mut().zip(vectors) {
                    planner.tap(tap, grid, planner.fold(coordinates(arguments), texels), texels, I32::splat(WEIGHT_SUM));
                }
            });
        }
        dispatch!(cpu, S => for (tap, arguments) in taps.iter_mut().zip(vectors) {
            let (grid, texels) = (Grid::<S>::of(Levels::top(texture), self.lookup.layer(arguments)), texels_of(filter));
            self.tap(tap, grid, self.fold(coordinates(arguments), texels), texels, I32::splat(WEIGHT_SUM));
        });
    }

    /// The nearest texels of a flat texture's top level, as they are stored.
    pub fn nearest_texels(self, cpu: Cpu, vectors: ChunksExact<'_, Row>, texels: &mut [Row]) {
        let (planner, texture, words) = (self, self.lookup.texture, self.lookup.texture.plane(0, 0));
        with_known_modes!(cpu, planner, S => {
            let grid = Grid::<S>::of(Levels::top(texture), None);
            for (row, arguments) in texels.iter_mut().zip(vectors) {
                *row = grid.nearest(planner.fold(coordinates(arguments), Texels::Nearest)).row();
            }
            for row in texels {
                *row = gather(words, row.int::<S>()).row();
            }
        });
    }

    /// The taps of any read. `LINEAR` promises a flat texture and linear filters.
    #[inline(always)]
    pub fn any<S: Isa, const LINEAR: bool>(
        self,
        vectors: ChunksExact<'_, Row>,
        taps: &mut ScratchVec<Tap>,
        ends: &mut [u32],
    ) {
        let (lookup, shape, whole) = (self.lookup, self.lookup.texture.shape(), I32::<S>::splat(WEIGHT_SUM));
        for (arguments, end) in vectors.zip(ends) {
            let footprint = lookup.footprint::<S>(arguments, None);
            let (choice, layer) =
                (lookup.choose_levels(footprint.lod), if LINEAR { None } else { lookup.layer(arguments) });
            let texels = if LINEAR { Texels::Around { point: None } } else { choice.texels };
            // A lane on the last level reads the next one anywhere, with no weight.
            let fine = Levels::each(lookup.texture, choice.fine);
            let grids = [
                Grid::of(fine, layer),
                Grid::of(fine.next(layer.is_some().then_some(shape.layers as i32)), layer),
            ];
            let count = if let Some(line) = &footprint.line { line.taps } else { F32::splat(1.0) };
            let (each, count) = ((whole.to_float() / count).to_int(), count.to_int());
            let (levels, mut weight) =
                (1 + usize::from(choice.share.gt(0).any()), whole - each.dot_halves(count - 1));
            let most = if footprint.line.is_some() { count.greatest() as usize } else { 1 };
            let spare = taps.extend(most * levels);
            for tap in 0..most {
                let at = coordinates(arguments);
                let at = self.fold(
                    if let Some(line) = &footprint.line { line.place(at, tap as i32) } else { at },
                    texels,
                );
                let coarse = part_of(weight, choice.share);
                self.tap(&mut spare[tap * levels], grids[0], at, texels, weight - coarse);
                if levels == 2 {
                    self.tap(&mut spare[tap * 2 + 1], grids[1], at, texels, coarse);
                }
                weight = each & count.gt(tap as i32 + 1).to_int();
            }
            *end = taps.len() as u32;
        }
    }

    #[inline(always)]
    pub fn fold<S: Isa>(self, [u, v]: [F32<S>; 2], texels: Texels<S>) -> [F32<S>; 2] {
        let linear = [fold_for_linear(u, self.address[0]), fold_for_linear(v, self.address[1])];
        let Texels::Around { point } = texels else {
            return [fold(u, self.address[0]), fold(v, self.address[1])];
        };
        // A lane's bits must not depend on its neighbours' filters.
        let Some(point) = point else { return linear };
        [
            linear[0].replace(point, fold(u, self.address[0])),
            linear[1].replace(point, fold(v, self.address[1])),
        ]
    }

    #[inline(always)]
    pub fn tap<S: Isa>(
        self,
        tap: &mut Tap,
        grid: Grid<S>,
        [u, v]: [F32<S>; 2],
        texels: Texels<S>,
        weight: I32<S>,
    ) {
        let (Grid { spans, stride, offset }, per_row) = (grid, grid.stride << 16);
        let (mut at, mut weight) = ([u, v], weight);
        for axis in 0..2 {
            // Beside a border, a tap is a clamped one with less weight. The filter makes up the rest.
            if self.address[axis] == AddressMode::Border {
                weight = weight_inside(weight, at[axis], spans[axis], texels);
                at[axis] = fold(at[axis], AddressMode::Clamp);
            }
        }
        let [u, v] = at;
        let Texels::Around { point } = texels else {
            tap.places.set_first(grid.nearest([u, v]), self.words);
            tap.weights[0] = weight.row();
            return;
        };
        let (x, y) = (
            first_texel(u, spans[0], self.address[0], point),
            first_texel(v, spans[1], self.address[1], point),
        );
        // The seam follows a row's last texel. Below a clamped last row lies anything, with no weight.
        let start = (x >> 16) + offset;
        let upper = y.dot_halves(per_row) + start;
        let lower = match self.address[1] {
            AddressMode::Wrap => {
                (y + ONE).min_unsigned(y + ONE - spans[1].to_int()).dot_halves(per_row) + start
            }
            _ => upper + stride,
        };
        tap.places.set([upper, lower], self.words);

        // Fractions keep 8 bits, so that a texel's centre gives that texel alone.
        let (right, down) = (weight.mul_high_halves(x & 0xff00), y & 0xff00);
        let both = (weight - right) | (right << 16);
        let lower = both.mul_high_halves(down | (down << 16));
        tap.weights = [(both - lower).row(), lower.row()];
    }
}

/// The part of a weight that falls inside the texture, along one axis.
#[inline(always)]
fn weight_inside<S: Isa>(weight: I32<S>, u: F32<S>, span: F32<S>, texels: Texels<S>) -> I32<S> {
    let nearest = weight & (u.ge(0.0) & u.lt(1.0)).to_int();
    let Texels::Around { point } = texels else { return nearest };
    let place = u * span;
    let inside =
        (place.min(span - place) + (ONE / 2 + ONE / 512) as f32).clamp(0.0, ONE as f32).to_int() >> 8;
    let linear = part_of(weight, inside).replace(inside.eq(256), weight);
    if let Some(point) = point { linear.replace(point, nearest) } else { linear }
}

/// The place of the first of two texels around a folded coordinate, or in `point` lanes of the nearest.
#[inline(always)]
fn first_texel<S: Isa>(u: F32<S>, span: F32<S>, mode: AddressMode, point: Option<Mask<S>>) -> I32<S> {
    // Back by half a texel, and on by half a 256th so that dropping the rest rounds.
    let place = u * span - (ONE / 2 - ONE / 512) as f32;
    let place = match mode {
        AddressMode::Wrap => place.to_int().min_unsigned(place.to_int() + span.to_int()),
        _ => place.clamp(0.0, span - ONE as f32).to_int(),
    };
    if let Some(point) = point { place.replace(point, (u * span).to_int() & -ONE) } else { place }
}

#[inline(always)]
pub(super) fn coordinates<S: Isa>(arguments: &[Row]) -> [F32<S>; 2] {
    [arguments[0].float(), arguments[1].float()]
}

/// A weight times some 256ths, rounded down.
#[inline(always)]
pub(super) fn part_of<S: Isa>(weight: I32<S>, share: I32<S>) -> I32<S> {
    weight.mul_high_halves(share << 8)
}
