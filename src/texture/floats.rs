//! Weighs listed taps of a texture of floats.

use super::format::WEIGHT_SUM;
use super::planner::Tap;
use super::{Format, Texture};
use crate::simd::{F32, I32, Isa, Row, four};

/// One vector's colour. `format` is the texture's, as a constant. Unless the taps are `square`, only
/// their first texel counts.
#[inline(always)]
pub(super) fn weigh<S: Isa>(texture: &Texture, format: Format, taps: &[Tap], square: bool) -> [Row; 4] {
    let (count, zero) = (format.words(), I32::<S>::splat(0));
    let mut sums = [F32::<S>::splat(0.0); 4];
    for tap in taps {
        if !square {
            let words = four!(|i| if i < count { tap.places.gather(0, texture.plane(0, i)) } else { zero });
            sums = add(sums, format, words, tap.weights[0].int());
            continue;
        }
        for (row, weights) in tap.weights.iter().enumerate() {
            let pairs = four!(|i| if i < count {
                tap.places.gather_pairs(row, texture.plane(0, i))
            } else {
                [zero; 2]
            });
            sums = add(sums, format, four!(|i| pairs[i][0]), weights.int() & 0xffff);
            sums = add(sums, format, four!(|i| pairs[i][1]), weights.int() >> 16);
        }
    }
    four!(|i| if i < format.channels() { sums[i] } else { F32::splat(if i == 3 { 1.0 } else { 0.0 }) }.row())
}

/// A texel with no weight adds nothing, even if it is infinite.
#[inline(always)]
fn add<S: Isa>(sums: [F32<S>; 4], format: Format, words: [I32<S>; 4], weight: I32<S>) -> [F32<S>; 4] {
    let (counts, share) = (weight.gt(0).to_int(), share_of(weight));
    let texel = format.decode(four!(|i| words[i] & counts));
    four!(|i| sums[i] + texel[i] * share)
}

/// A weight as a fraction. The whole sum gives exactly 1.
#[inline(always)]
pub(super) fn share_of<S: Isa>(weight: I32<S>) -> F32<S> {
    const _: () = assert!(WEIGHT_SUM as f32 * (1.0 / WEIGHT_SUM as f32) == 1.0);
    weight.to_float() * (1.0 / WEIGHT_SUM as f32)
}
