//! Weighted sums of 8-bit UNORM and sRGB texels, in 16-bit halves.

use crate::simd::{F32, I32, Isa, four};

/// What a filter's weights add up to. With it, one multiplication turns a sum of bytes into
/// the correctly rounded `byte / 255`, which no power of two allows.
pub(crate) const WEIGHT_SUM: i32 = 3 << 13;

/// The bytes of each 16-bit half, lower then upper, as values that can be weighted and summed.
/// With `SRGB` they are decoded, but the upper ones are returned raw as well, for alpha.
#[inline(always)]
fn widen<S: Isa, const SRGB: bool>(halves: I32<S>) -> [I32<S>; 3] {
    let upper = halves.high_bytes();
    if SRGB {
        let raised = halves & I32::splat_halves(0xff00);
        [super::srgb::decode_halves(halves.low_bytes_raised()), super::srgb::decode_halves(raised), upper]
    } else {
        [halves & I32::splat_halves(0xff), upper, upper]
    }
}

/// Turns sums of [`widen`]ed channels, weighted by [`WEIGHT_SUM`] in all, into 0..=1.
#[inline(always)]
pub(crate) fn normalize<S: Isa, const SRGB: bool>(sums: [I32<S>; 4]) -> [F32<S>; 4] {
    four!(|i| {
        let white = if SRGB && i < 3 { super::srgb::WHITE } else { 255 };
        sums[i].to_float() * (1.0 / (white * WEIGHT_SUM) as f32)
    })
}

/// The reverse of [`I32::of_bytes`].
#[inline(always)]
pub(crate) fn unpack_bytes<S: Isa>(texels: I32<S>) -> [F32<S>; 4] {
    four!(|i| (texels.shr_unsigned(i as u32 * 8) & 255).to_float())
}

/// The channels of one texel a lane, times a weight.
#[inline(always)]
pub(super) fn weighted<S: Isa, const SRGB: bool>(texels: I32<S>, weight: I32<S>) -> [I32<S>; 4] {
    let ([red_blue, green, alpha], high) = (widen::<S, SRGB>(texels), weight << 16);
    [red_blue.dot_halves(weight), green.dot_halves(weight), red_blue.dot_halves(high), alpha.dot_halves(high)]
}

#[inline(always)]
pub(super) fn decode_bytes<S: Isa, const SRGB: bool>(texels: I32<S>) -> [F32<S>; 4] {
    normalize::<S, SRGB>(weighted::<S, SRGB>(texels, I32::splat(WEIGHT_SUM)))
}

/// The weighted sums of two texels a lane, given as their low halves and their high ones.
#[inline(always)]
pub(crate) fn weighted_pairs<S: Isa, const SRGB: bool>(
    [low, high]: [I32<S>; 2],
    weights: I32<S>,
) -> [I32<S>; 4] {
    let ([red, green, _], [blue, _, alpha]) = (widen::<S, SRGB>(low), widen::<S, SRGB>(high));
    four!(|i| [red, green, blue, alpha][i].dot_halves(weights))
}

/// A weight as a fraction. The whole sum gives exactly 1.
#[inline(always)]
pub(super) fn fraction_of<S: Isa>(weight: I32<S>) -> F32<S> {
    const _: () = assert!(WEIGHT_SUM as f32 * (1.0 / WEIGHT_SUM as f32) == 1.0);
    weight.to_float() * (1.0 / WEIGHT_SUM as f32)
}
