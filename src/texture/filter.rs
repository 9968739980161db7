//! Fetches the texels of listed taps, and takes their weighted sum.

use super::address::Tap;
use super::format::Format;
use super::taps::TapList;
use super::texels::Texels;
use super::unorm8::{WEIGHT_SUM, fraction_of, normalize, weighted, weighted_pairs};
use crate::simd::{Cpu, F32, I32, Isa, Row, dispatch, four, gather_unaligned};

/// Texels are prefetched this many taps before they are needed.
const LOOK_AHEAD: usize = 12;
/// A texture no larger than this stays in cache, and is not prefetched.
const CACHED_WORDS: usize = 100_000;

impl TapList {
    /// The colour of each vector. Its alpha may be left as 1 unless it is wanted.
    pub(super) fn filter(&self, cpu: Cpu, texels: Texels<'_>, wants_alpha: bool, colors: &mut [[Row; 4]]) {
        macro_rules! four_bytes {
            ($srgb:literal) => {
                match (self.is_point, wants_alpha) {
                    (true, _) => dispatch!(cpu, S => self.sum_four_bytes::<S, $srgb, true>(texels.words(), wants_alpha, colors)),
                    (_, true) => dispatch!(cpu, S => self.sum_four_bytes::<S, $srgb, false>(texels.words(), true, colors)),
                    (_, false) => dispatch!(cpu, S => self.sum_four_bytes::<S, $srgb, false>(texels.words(), false, colors)),
                }
            };
        }
        macro_rules! floats {
            ($format:expr) => {
                dispatch!(cpu, S => self.sum_floats::<S>(Texels { format: $format, ..texels }, colors))
            };
        }
        match texels.format.in_rgba_order() {
            Format::Rgba8 => four_bytes!(false),
            Format::Rgba8Srgb => four_bytes!(true),
            Format::R8 | Format::Rg8 => dispatch!(cpu, S => self.sum_narrow_bytes::<S>(texels, colors)),
            Format::Rgba16Float => floats!(Format::Rgba16Float),
            Format::Rgba32Float => floats!(Format::Rgba32Float),
            Format::R32Float | Format::Depth32Float => floats!(Format::R32Float),
            format => floats!(format),
        }
        if texels.format.is_bgra() {
            colors.iter_mut().for_each(|color| color.swap(0, 2));
        }
    }

    /// The rows of each tap that count.
    #[inline(always)]
    pub(super) fn rows(&self) -> usize {
        if self.is_point { 1 } else { 2 }
    }

    /// The weight that a vector's taps leave for the border.
    #[inline(always)]
    pub(super) fn border_weight<S: Isa>(&self, taps: &[Tap]) -> I32<S> {
        let mut rest = I32::<S>::splat(WEIGHT_SUM);
        for weights in taps.iter().flat_map(|tap| &tap.weights[..self.rows()]) {
            rest -= weights.int().dot_halves(I32::splat_halves(1));
        }
        rest
    }

    /// Adds a border's colour, in as many channels as it has.
    pub(super) fn add_border(&self, cpu: Cpu, border: &[f32], colors: &mut [[Row; 4]]) {
        dispatch!(cpu, S => for (taps, color) in self.by_vector().zip(colors) {
            let weight = self.border_weight::<S>(taps);
            for (row, &value) in color.iter_mut().zip(border) {
                *row = row.float().replace(weight.gt(0), row.float() + fraction_of(weight) * value).row();
            }
        });
    }

    #[inline(always)]
    fn sum_four_bytes<S: Isa, const SRGB: bool, const POINT: bool>(
        &self,
        words: &[u32],
        wants_alpha: bool,
        colors: &mut [[Row; 4]],
    ) {
        let taps = &*self.taps;
        // Many taps for each vector lie close together, and leave no time to prefetch them all.
        let early = if words.len() > CACHED_WORDS && taps.len() <= colors.len() * 6 { taps } else { &[] };
        early.iter().take(LOOK_AHEAD).for_each(|tap| prefetch_tap::<POINT>(tap, words));
        let mut ahead = early.get(LOOK_AHEAD..).unwrap_or_default().iter();
        if taps.len() == colors.len() {
            for (tap, color) in taps.iter().zip(colors) {
                if let Some(tap) = ahead.next() {
                    prefetch_tap::<POINT>(tap, words);
                }
                *color =
                    finish::<S, SRGB>(add_tap::<S, SRGB, POINT>([I32::splat(0); 4], tap, words), wants_alpha);
            }
            return;
        }
        for (taps, color) in self.by_vector().zip(colors) {
            let mut sums = [I32::<S>::splat(0); 4];
            for tap in taps {
                if let Some(tap) = ahead.next() {
                    prefetch_tap::<POINT>(tap, words);
                }
                sums = add_tap::<S, SRGB, POINT>(sums, tap, words);
            }
            *color = finish::<S, SRGB>(sums, wants_alpha);
        }
    }

    /// For `R8` and `Rg8`, where one word holds a whole pair.
    #[inline(always)]
    fn sum_narrow_bytes<S: Isa>(&self, texels: Texels<'_>, colors: &mut [[Row; 4]]) {
        let (has_green, zero) = (texels.format == Format::Rg8, I32::<S>::splat(0));
        for (taps, color) in self.by_vector().zip(colors) {
            let (mut red, mut green) = (zero, zero);
            for (tap, row) in taps.iter().flat_map(|tap| (0..self.rows()).map(move |row| (tap, row))) {
                let pair = gather_unaligned(texels.bytes, tap.indices.row::<S>(row) << u32::from(has_green));
                let halves = if has_green { pair } else { pair & 0xff | (pair & 0xff00) << 8 };
                let weights = tap.weights[row].int();
                red += (halves & 0x00ff_00ff).dot_halves(weights);
                green += halves.high_bytes().dot_halves(weights);
            }
            *color = finish::<S, false>([red, green, zero, zero], false);
        }
    }

    /// For any format that can be filtered.
    #[inline(always)]
    fn sum_floats<S: Isa>(&self, texels: Texels<'_>, colors: &mut [[Row; 4]]) {
        let format = texels.format;
        for (taps, color) in self.by_vector().zip(colors) {
            let mut sums = [F32::<S>::splat(0.0); 4];
            for tap in taps {
                if self.is_point {
                    sums = add_texel(sums, format, texels.gather(tap.indices.row(0)), tap.weights[0].int());
                    continue;
                }
                for (row, weights) in tap.weights.iter().enumerate() {
                    let [left, right] = texels.gather_pairs(tap.indices.row(row));
                    sums = add_texel(sums, format, left, weights.int() & 0xffff);
                    sums = add_texel(sums, format, right, weights.int() >> 16);
                }
            }
            *color = four!(|i| if i < format.channels() {
                sums[i]
            } else {
                F32::splat(if i == 3 { 1.0 } else { 0.0 })
            }
            .row());
        }
    }
}

/// A texel with no weight adds nothing, even if it is infinite.
#[inline(always)]
fn add_texel<S: Isa>(sums: [F32<S>; 4], format: Format, words: [I32<S>; 4], weight: I32<S>) -> [F32<S>; 4] {
    let (counts, fraction) = (weight.gt(0).to_int(), fraction_of(weight));
    let texel = format.decode(four!(|i| words[i] & counts));
    four!(|i| sums[i] + texel[i] * fraction)
}

/// Prefetches two texels of each quad. They mostly share cache lines with the rest.
#[inline(always)]
fn prefetch_tap<const POINT: bool>(tap: &Tap, words: &[u32]) {
    for (row, lane) in [(0, 0), (1, 3), (1, 5), (0, 6), (1, 9), (0, 10), (0, 12), (1, 15)] {
        tap.indices.prefetch(if POINT { 0 } else { row }, lane, words);
    }
}

#[inline(always)]
fn add_tap<S: Isa, const SRGB: bool, const POINT: bool>(
    sums: [I32<S>; 4],
    tap: &Tap,
    words: &[u32],
) -> [I32<S>; 4] {
    if POINT {
        let parts = weighted::<S, SRGB>(tap.indices.gather(0, words), tap.weights[0].int());
        return four!(|i| sums[i] + parts[i]);
    }
    let [upper, lower] = tap.indices.gather_halves(words);
    let upper = weighted_pairs::<S, SRGB>(upper, tap.weights[0].int());
    let lower = weighted_pairs::<S, SRGB>(lower, tap.weights[1].int());
    four!(|i| sums[i] + (upper[i] + lower[i]))
}

#[inline(always)]
fn finish<S: Isa, const SRGB: bool>(sums: [I32<S>; 4], wants_alpha: bool) -> [Row; 4] {
    let channels = normalize::<S, SRGB>(sums);
    four!(|i| if wants_alpha || i < 3 { channels[i] } else { F32::splat(1.0) }.row())
}
