//! The quick filter, for 8-bit textures with no border.
//!
//! It lists the taps of many vectors first, and then fetches and weighs them all. Neither loop
//! waits on the one before, so cache misses overlap; and textures of one shape share the list.

use std::slice::ChunksExact;

use super::format::{decode_bytes, normalize, weigh, widen};
use super::planner::{Planner, Tap, with_known_modes};
use super::quads::Quads;
use super::{Detail, Filter, Format, Lookup, Sampler, Shape, Texture};
use crate::pile::Pile;
use crate::simd::{Cpu, F32, I32, Isa, Row, dispatch, four};

/// Texels are sent for this many taps before they are needed.
const LOOK_AHEAD: usize = 12;
/// A texture no larger than this stays in cache, and is not sent for.
const CACHED_WORDS: usize = 100_000;

/// The taps of some vectors.
#[derive(Default)]
pub(crate) struct TapList {
    taps: Pile<Tap>,
    /// Where each vector's taps end.
    ends: Pile<u32>,
    /// What, beside the arguments, the taps depend on.
    planned_for: Option<(Shape, u32, Sampler, Detail)>,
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
            .is_some_and(|key| (key.0, key.1, &key.2, key.3) == (shape, levels, sampler, lookup.detail))
        {
            return;
        }
        self.planned_for = Some((shape, levels, *sampler, lookup.detail));
        let is_point = sampler.min_filter == Filter::Point && sampler.mag_filter == Filter::Point;
        let needs_detail = sampler.needs_detail(texture);
        self.kind = if !is_point {
            Kind::Square
        } else if needs_detail {
            Kind::Single
        } else {
            Kind::Whole
        };
        self.taps.clear();
        let (planner, taps, ends) = (Planner::new(lookup), &mut self.taps, self.ends.reset(count));
        if !needs_detail {
            planner.top_level(cpu, vectors, taps.extend(ends.len()));
            (1..).zip(ends).for_each(|(count, end)| *end = count);
        } else if lookup.is_flat_and_linear() && lookup.detail == Detail::Implicit {
            let quads = &mut *self.quads;
            if sampler.max_anisotropy == 1 {
                dispatch!(cpu, S => quads.measure::<S, false>(planner, vectors.clone()));
                with_known_modes!(cpu, planner, S => quads.list_single::<S>(planner, vectors, taps, ends));
            } else {
                dispatch!(cpu, S => quads.measure::<S, true>(planner, vectors.clone()));
                with_known_modes!(cpu, planner, S => quads.list_lines::<S>(planner, vectors, taps, ends));
            }
        } else if lookup.is_flat_and_linear() {
            dispatch!(cpu, S => planner.any::<S, true>(vectors, taps, ends));
        } else {
            dispatch!(cpu, S => planner.any::<S, false>(vectors, taps, ends));
        }
    }

    /// The colour of each vector. Its alpha may be left as 1 unless it is wanted.
    pub(super) fn filter(&self, cpu: Cpu, texture: &Texture, wants_alpha: bool, colors: &mut [[Row; 4]]) {
        let words = texture.plane(0, 0);
        macro_rules! with_encoding {
            ($srgb:literal) => {
                match self.kind {
                    Kind::Whole => dispatch!(cpu, S => for (tap, color) in self.taps.iter().zip(colors) {
                        let channels = decode_bytes::<S, $srgb>(tap.places.gather(0, words));
                        *color = four!(|i| channels[i].row());
                    }),
                    Kind::Single => dispatch!(cpu, S => self.sum::<S, $srgb, false, true>(words, colors)),
                    Kind::Square if wants_alpha => dispatch!(cpu, S => self.sum::<S, $srgb, true, true>(words, colors)),
                    Kind::Square => dispatch!(cpu, S => self.sum::<S, $srgb, true, false>(words, colors)),
                }
            };
        }
        if texture.format() == Format::Rgba8Srgb { with_encoding!(true) } else { with_encoding!(false) }
    }

    #[inline(always)]
    fn sum<S: Isa, const SRGB: bool, const SQUARE: bool, const ALPHA: bool>(
        &self,
        words: &[u32],
        colors: &mut [[Row; 4]],
    ) {
        let (taps, mut start) = (&*self.taps, 0);
        // Many taps for each vector lie close together, and fetch each other's texels.
        let early = if words.len() > CACHED_WORDS && taps.len() <= colors.len() * 6 { taps } else { &[] };
        early.iter().take(LOOK_AHEAD).for_each(|tap| tap.prefetch(words));
        let mut ahead = early.get(LOOK_AHEAD..).unwrap_or_default().iter();
        if taps.len() == colors.len() {
            for (tap, color) in taps.iter().zip(colors) {
                if let Some(tap) = ahead.next() {
                    tap.prefetch(words);
                }
                *color = finish::<S, SRGB, ALPHA>(add_tap::<S, SRGB, SQUARE>([I32::splat(0); 4], tap, words));
            }
            return;
        }
        for (&end, color) in self.ends.iter().zip(colors) {
            let mut sums = [I32::<S>::splat(0); 4];
            for tap in &taps[std::mem::replace(&mut start, end as usize)..end as usize] {
                if let Some(tap) = ahead.next() {
                    tap.prefetch(words);
                }
                sums = add_tap::<S, SRGB, SQUARE>(sums, tap, words);
            }
            *color = finish::<S, SRGB, ALPHA>(sums);
        }
    }
}

#[inline(always)]
fn add_tap<S: Isa, const SRGB: bool, const SQUARE: bool>(
    sums: [I32<S>; 4],
    tap: &Tap,
    words: &[u32],
) -> [I32<S>; 4] {
    if !SQUARE {
        let parts = weigh::<S, SRGB>(tap.places.gather(0, words), tap.weights[0].int());
        return four!(|i| sums[i] + parts[i]);
    }
    // Both rows are loaded first, so that the second's loads are under way while the first is weighed.
    let [upper, lower] = tap.places.gather_halves(words);
    let (upper, lower) = (
        weigh_pairs::<S, SRGB>(upper, tap.weights[0].int()),
        weigh_pairs::<S, SRGB>(lower, tap.weights[1].int()),
    );
    four!(|i| sums[i] + (upper[i] + lower[i]))
}

#[inline(always)]
fn finish<S: Isa, const SRGB: bool, const ALPHA: bool>(sums: [I32<S>; 4]) -> [Row; 4] {
    let channels = normalize::<S, SRGB>(sums);
    four!(|i| if ALPHA || i < 3 { channels[i] } else { F32::splat(1.0) }.row())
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
