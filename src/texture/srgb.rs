//! The sRGB curve from exact operations. A test holds both ways to Direct3D's tolerances.

use crate::simd::{F32, I32, Isa};

/// What [`decode_halves`] gives for white.
pub(crate) const WHITE: i32 = 32512;

/// Decodes the upper byte of each 16-bit half, whose lower byte is zero, to `0..=WHITE`.
///
/// A minimax fit of `x * max(cubic(x), toe)`, within 0.32 of an 8-bit step.
#[inline(always)]
pub(crate) fn decode_halves<S: Isa>(raised: I32<S>) -> I32<S> {
    let slope = I32::splat_halves(23711).sub_halves(I32::splat_halves(7178).mul_high_halves(raised));
    let slope = I32::splat_halves(14630).add_halves(slope.mul_high_halves(raised));
    let slope = I32::splat_halves(1635).add_halves(slope.mul_high_halves(raised));
    slope.max_halves(I32::splat_halves(2601)).mul_high_halves(raised)
}

/// Encodes 0..=1 as 0..=255, not yet rounded.
///
/// A minimax fit in quarter powers, within 0.01 of a step.
#[inline(always)]
pub(crate) fn encode<S: Isa>(linear: F32<S>) -> F32<S> {
    let half = linear.sqrt();
    let quarter = half.sqrt();
    let curve =
        (half * -85.551_98 + 50.014_748) * quarter + (linear * 20.738_657 + half * 286.283_26 - 16.475_943);
    curve.replace(linear.le(0.003_130_8), linear * (12.92 * 255.0))
}

/// Decodes one value in 0..=1, for colours that come from outside a texture.
pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}

/// Encodes one value in 0..=1.
pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn both_ways_are_within_tolerance_and_round_trip() {
        dispatch!(Cpu::best(), S => {
            for byte in 0..=255 {
                let linear = decode_halves(I32::<S>::splat(byte << 8)).row().int_at(0) as f32 / WHITE as f32;
                assert!((linear_to_srgb(linear) * 255.0 - byte as f32).abs() < 0.32, "{byte}");
                assert_eq!(encode(F32::<S>::splat(linear)).row().float_at(0).round(), byte as f32);
                assert!(byte % 255 != 0 || linear == (byte / 255) as f32);
            }
            for step in 0..=10_000 {
                let linear = (step as f32 / 10_000.0).powi(2);
                let encoded = encode(F32::<S>::splat(linear)).row().float_at(0);
                assert!((encoded - linear_to_srgb(linear) * 255.0).abs() < 0.02, "{linear}");
            }
        });
    }
}
