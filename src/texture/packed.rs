//! The quick filter, for colours in flat textures and arrays.
//!
//! It lists the taps of many vectors first, and then fetches and weighs them all. Neither loop
//! waits on the one before, so cache misses overlap; and textures of one shape share the list.

use std::slice::ChunksExact;

use super::floats;
use super::format::{WEIGHT_SUM, decode_bytes, normalize, weigh, widen};
use super::planner::{Planner, Tap, with_known_modes};
use super::quads::Quads;
use super::{Dimension, Filter, Format, LodMode, Lookup, Sampler, Shape, Texture};
use crate::scratch::ScratchVec;
use crate::simd::{Cpu, F32, I32, Isa, Row, dispatch, four};

/// Texels are sent for this many taps before they are needed.
const LOOK_AHEAD: usize = 12;
/// A texture no larger than this stays in cache, and is not sent for.
const CACHED_WORDS: usize = 100_000;

// How a tap's texels are loaded, as a kernel's parameter.
/// Just the nearest.
const SINGLE: u8 = 0;
/// Two from each of two rows.
const ROWS: u8 = 1;
/// All four at once, from the texture's [columns](super::columns).
const COLUMNS: u8 = 2;

/// The taps of some vectors.
#[derive(Default)]
pub(crate) struct TapList {
    taps: ScratchVec<Tap>,
    /// Where each vector's taps end.
    ends: ScratchVec<u32>,
    /// What, beside the arguments, the taps depend on.
    planned_for: Option<(Shape, u32, Sampler, LodMode)>,
    kind: Kind,
    quads: Box<Quads>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    /// One texel for each vector, with no weights.
    Whole,
    Single,
    #[default]
    Square,
}

impl TapList {
    pub(crate) fn forget(&mut self) {
        self.planned_for = None;
    }

    pub(super) fn plan(
        &mut self,
        cpu: Cpu,
        lookup: &Lookup<'_>,
        vectors: ChunksExact<'_, Row>,
        count: usize,
    ) {
        let (texture, sampler) = (lookup.texture, lookup.sampler);
        let (shape, levels) = (texture.shape(), texture.level_count());
        if self
            .planned_for
            .as_ref()
            .is_some_and(|key| (key.0, key.1, &key.2, key.3) == (shape, levels, sampler, lookup.lod_mode))
        {
            return;
        }
        self.planned_for = Some((shape, levels, *sampler, lookup.lod_mode));
        let is_point = sampler.min_filter == Filter::Point && sampler.mag_filter == Filter::Point;
        let needs_lod = sampler.needs_lod(texture);
        self.kind = if !is_point {
            Kind::Square
        } else if needs_lod || sampler.has_border() {
            Kind::Single
        } else {
            Kind::Whole
        };
        self.taps.clear();
        let (planner, taps, ends) = (Planner::new(lookup), &mut self.taps, self.ends.reset(count));
        let (quads, is_usual) =
            (&mut *self.quads, shape.dimension == Dimension::Flat && lookup.lod_mode == LodMode::Implicit);
        if !needs_lod {
            planner.top_level(cpu, vectors, taps.extend(ends.len()));
            (1..).zip(ends).for_each(|(count, end)| *end = count);
        } else if is_usual && sampler.max_anisotropy == 1 {
            dispatch!(cpu, S => quads.measure::<S, false>(planner, vectors.clone()));
            macro_rules! list {
                ($filter:expr) => {
                    with_known_modes!(cpu, planner, S => quads.list_single::<S>(planner, vectors, taps, ends, $filter))
                };
            }
            match quads.shared_filter(sampler) {
                Some(Filter::Linear) => list!(Some(Filter::Linear)),
                Some(Filter::Point) => {
                    self.kind = Kind::Single;
                    list!(Some(Filter::Point));
                }
                None => dispatch!(cpu, S => quads.list_single::<S>(planner, vectors, taps, ends, None)),
            }
        } else if is_usual && lookup.is_flat_and_linear() {
            dispatch!(cpu, S => quads.measure::<S, true>(planner, vectors.clone()));
            with_known_modes!(cpu, planner, S => quads.list_lines::<S>(planner, vectors, taps, ends));
        } else if lookup.is_flat_and_linear() {
            dispatch!(cpu, S => planner.any::<S, true>(vectors, taps, ends));
        } else {
            dispatch!(cpu, S => planner.any::<S, false>(vectors, taps, ends));
        }
    }

    /// The colour of each vector. Its alpha may be left as 1 unless it is wanted.
    pub(super) fn filter(&self, cpu: Cpu, texture: &Texture, wants_alpha: bool, colors: &mut [[Row; 4]]) {
        macro_rules! floats {
            ($($format:ident)*) => {
                match texture.format() {
                    $(Format::$format => dispatch!(cpu, S => for (taps, color) in self.by_vector().zip(colors) {
                        *color = floats::weigh::<S>(texture, Format::$format, taps, self.kind == Kind::Square);
                    }),)*
                    _ => self.filter_bytes(cpu, texture, wants_alpha, colors),
                }
            };
        }
        floats!(R16Float Rgba16Float R32Float Rgba32Float);
    }

    /// Gives a border's colour the weight that the taps have left over, in as many channels as it has.
    pub(super) fn add_border(&self, cpu: Cpu, border: &[f32], colors: &mut [[Row; 4]]) {
        let rows = if self.kind == Kind::Square { 2 } else { 1 };
        dispatch!(cpu, S => for (taps, color) in self.by_vector().zip(colors) {
            let mut rest = I32::<S>::splat(WEIGHT_SUM);
            for weights in taps.iter().flat_map(|tap| &tap.weights[..rows]) {
                rest -= weights.int().dot_halves(I32::splat_halves(1));
            }
            for (row, &value) in color.iter_mut().zip(border) {
                *row = row.float().replace(rest.gt(0), row.float() + floats::share_of(rest) * value).row();
            }
        });
    }

    #[inline(always)]
    fn by_vector(&self) -> impl Iterator<Item = &[Tap]> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.taps[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    fn filter_bytes(&self, cpu: Cpu, texture: &Texture, wants_alpha: bool, colors: &mut [[Row; 4]]) {
        let words = texture.plane(0, 0);
        let columns = if self.kind == Kind::Square { texture.columns(self.taps.len()) } else { None };
        macro_rules! sum {
            ($srgb:literal, $way:ident, $alpha:expr, $words:expr) => {
                dispatch!(cpu, S => self.sum::<S, $srgb, $way>($words, $alpha, colors))
            };
        }
        macro_rules! with_encoding {
            ($srgb:literal) => {
                match (self.kind, columns) {
                    (Kind::Whole, _) => dispatch!(cpu, S => for (tap, color) in self.taps.iter().zip(colors) {
                        let channels = decode_bytes::<S, $srgb>(tap.places.gather(0, words));
                        *color = four!(|i| channels[i].row());
                    }),
                    (Kind::Single, _) => sum!($srgb, SINGLE, wants_alpha, words),
                    (_, Some(columns)) if wants_alpha => sum!($srgb, COLUMNS, true, columns),
                    (_, Some(columns)) => sum!($srgb, COLUMNS, false, columns),
                    _ if wants_alpha => sum!($srgb, ROWS, true, words),
                    _ => sum!($srgb, ROWS, false, words),
                }
            };
        }
        if texture.format() == Format::Rgba8Srgb { with_encoding!(true) } else { with_encoding!(false) }
    }

    #[inline(always)]
    fn sum<S: Isa, const SRGB: bool, const WAY: u8>(
        &self,
        words: &[u32],
        wants_alpha: bool,
        colors: &mut [[Row; 4]],
    ) {
        let taps = &*self.taps;
        // Many taps for each vector lie close together, and rows leave no time to send for them all.
        let is_worth_it = words.len() > CACHED_WORDS && (WAY == COLUMNS || taps.len() <= colors.len() * 6);
        let early = if is_worth_it { taps } else { &[] };
        early.iter().take(LOOK_AHEAD).for_each(|tap| send_for::<WAY>(tap, words));
        let mut ahead = early.get(LOOK_AHEAD..).unwrap_or_default().iter();
        if taps.len() == colors.len() {
            for (tap, color) in taps.iter().zip(colors) {
                if let Some(tap) = ahead.next() {
                    send_for::<WAY>(tap, words);
                }
                *color =
                    finish::<S, SRGB>(add_tap::<S, SRGB, WAY>([I32::splat(0); 4], tap, words), wants_alpha);
            }
            return;
        }
        for (taps, color) in self.by_vector().zip(colors) {
            let mut sums = [I32::<S>::splat(0); 4];
            for tap in taps {
                if let Some(tap) = ahead.next() {
                    send_for::<WAY>(tap, words);
                }
                sums = add_tap::<S, SRGB, WAY>(sums, tap, words);
            }
            *color = finish::<S, SRGB>(sums, wants_alpha);
        }
    }
}

/// Sends for two texels of each quad. They mostly share cache lines with the rest.
#[inline(always)]
fn send_for<const WAY: u8>(tap: &Tap, words: &[u32]) {
    for (row, lane) in [(0, 0), (1, 3), (1, 5), (0, 6), (1, 9), (0, 10), (0, 12), (1, 15)] {
        match WAY {
            COLUMNS => tap.places.prefetch(0, lane, words.as_chunks::<2>().0),
            ROWS => tap.places.prefetch(row, lane, words),
            _ => tap.places.prefetch(0, lane, words),
        }
    }
}

#[inline(always)]
fn add_tap<S: Isa, const SRGB: bool, const WAY: u8>(
    sums: [I32<S>; 4],
    tap: &Tap,
    words: &[u32],
) -> [I32<S>; 4] {
    let (texels, weights) = match WAY {
        SINGLE => {
            let parts = weigh::<S, SRGB>(tap.places.gather(0, words), tap.weights[0].int());
            return four!(|i| sums[i] + parts[i]);
        }
        ROWS => (tap.places.gather_halves(words), [tap.weights[0].int(), tap.weights[1].int()]),
        _ => {
            let [a, b, c, d] = tap.places.gather_columns(words);
            ([[a, b], [c, d]], tap.weights[0].int().pair_halves(tap.weights[1].int()))
        }
    };
    let (first, second) =
        (weigh_pairs::<S, SRGB>(texels[0], weights[0]), weigh_pairs::<S, SRGB>(texels[1], weights[1]));
    four!(|i| sums[i] + (first[i] + second[i]))
}

#[inline(always)]
fn finish<S: Isa, const SRGB: bool>(sums: [I32<S>; 4], wants_alpha: bool) -> [Row; 4] {
    let channels = normalize::<S, SRGB>(sums);
    four!(|i| if wants_alpha || i < 3 { channels[i] } else { F32::splat(1.0) }.row())
}

/// The weighted sums of two texels a lane, given as their low halves and their high ones.
#[inline(always)]
pub(crate) fn weigh_pairs<S: Isa, const SRGB: bool>(
    [low, high]: [I32<S>; 2],
    weights: I32<S>,
) -> [I32<S>; 4] {
    let ([red, green, _], [blue, _, alpha]) = (widen::<S, SRGB>(low), widen::<S, SRGB>(high));
    four!(|i| [red, green, blue, alpha][i].dot_halves(weights))
}
