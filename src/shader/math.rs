//! HLSL's functions of floats, built from exact operations so that they agree everywhere.
//!
//! Each is declared once, for [`Float`] and component by component for the vectors. The
//! polynomials are minimax fits or Taylor series, and tests hold them to the stated errors.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use super::scalar::methods;
use super::{Float, Float2, Float3, Float4, Int, Lanes, Operand};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($this:ident $(, $operand:ident)*) = $body:expr;)*) => {
        impl<L: Lanes> Float<L> {
            methods! { $($(#[$doc])* $name($this $(, $operand)*) -> Self = $body;)* }
        }
        impl<L: Lanes> Float2<L> {
            methods! { $($(#[$doc])* $name($this $(, $operand)*) -> Self = Self {
                x: $this.x.$name($($operand.x),*),
                y: $this.y.$name($($operand.y),*),
            };)* }
        }
        impl<L: Lanes> Float3<L> {
            methods! { $($(#[$doc])* $name($this $(, $operand)*) -> Self =
                $this.xy().$name($($operand.xy()),*).extend($this.z.$name($($operand.z),*));)* }
        }
        impl<L: Lanes> Float4<L> {
            methods! { $($(#[$doc])* $name($this $(, $operand)*) -> Self =
                $this.xyz().$name($($operand.xyz()),*).extend($this.w.$name($($operand.w),*));)* }
        }
    };
}

functions! {
    /// The magnitude.
    abs(x) = Self(L::abs(x.0));
    /// The lesser; `other` if either is NaN.
    min(x, other) = Self(L::min(x.0, other.0));
    /// The greater; `other` if either is NaN.
    max(x, other) = Self(L::max(x.0, other.0));
    /// Limits to `low..=high`; NaN gives `low`.
    clamp(x, low, high) = x.max(low).min(high);
    /// Limits to 0..=1; NaN gives 0.
    saturate(x) = x.clamp(0.0, 1.0);
    /// -1, 0 or 1.
    sign(x) = x.gt(0.0).to_float() - x.lt(0.0).to_float();
    /// Rounds down.
    floor(x) = Self(L::floor(x.0));
    /// Rounds up.
    ceil(x) = Self(L::ceil(x.0));
    /// Rounds towards zero.
    trunc(x) = Self(L::trunc(x.0));
    /// Rounds to the nearest integer, ties to even.
    round(x) = Self(L::round(x.0));
    /// `self - self.floor()`.
    frac(x) = x - x.floor();
    /// The square root, correctly rounded.
    sqrt(x) = Self(L::sqrt(x.0));
    /// `1 / self.sqrt()`.
    rsqrt(x) = 1.0 / x.sqrt();
    /// `self` at 0 and `other` at 1.
    lerp(x, other, weight) = x + (other - x) * weight;
    /// 1 where `self >= edge`, 0 elsewhere: HLSL's `step(edge, self)`.
    step(x, edge) = x.ge(edge).to_float();
    /// Rises smoothly from 0 at `low` to 1 at `high`: HLSL's `smoothstep(low, high, self)`.
    smoothstep(x, low, high) = {
        let t = ((x - low) / (high - low)).saturate();
        t * t * (3.0 - t * 2.0)
    };
    /// 2 to this power, within 2^-22 of the result's size. Below -126 it gives 0.
    exp2(x) = exp2(x);
    /// The base-2 logarithm, within 2^-22 of 1 or of the result's size. Denormals count as 0.
    log2(x) = log2(x);
    /// e to this power.
    exp(x) = (x * LOG2_E).exp2();
    /// The natural logarithm.
    log(x) = x.log2() * LN_2;
    /// `self` to a power. As in HLSL, a negative `self` gives NaN.
    pow(x, power) = power.eq(0.0).select(Self::splat(1.0), (x.log2() * power).exp2());
    /// The sine, within 2^-21 for angles up to 10,000 radians.
    sin(x) = sine(x, (x * FRAC_1_PI).round(), 0.0);
    /// The cosine, as exact as [`Self::sin`].
    cos(x) = sine(x, (x * FRAC_1_PI).floor() + 1.0, 0.5);
    /// The tangent.
    tan(x) = x.sin() / x.cos();
    /// The angle of the point (`x`, `self`), within 2^-21.
    atan2(y, x) = atan2(y, x);
    /// The inverse tangent.
    atan(x) = x.atan2(1.0);
    /// The inverse sine.
    asin(x) = x.atan2(((1.0 - x) * (1.0 + x)).sqrt());
    /// The inverse cosine.
    acos(x) = ((1.0 - x) * (1.0 + x)).sqrt().atan2(x);
    /// The change to the next pixel on the right, the same for a whole 2x2 quad.
    ddx(x) = Self(L::ddx(x.0));
    /// The change to the next pixel down, the same for a whole 2x2 quad.
    ddy(x) = Self(L::ddy(x.0));
    /// The change across the pixel's own row of its quad.
    ddx_fine(x) = Self(L::ddx_fine(x.0));
    /// The change down the pixel's own column of its quad.
    ddy_fine(x) = Self(L::ddy_fine(x.0));
    /// `ddx().abs() + ddy().abs()`.
    fwidth(x) = x.ddx().abs() + x.ddy().abs();
}

/// Horner's rule, with the highest power first.
macro_rules! polynomial {
    ($x:expr; $first:expr $(, $rest:expr)*) => {{
        let sum = Float::splat($first);
        $(let sum = sum * $x + $rest;)*
        sum
    }};
}

/// Adding this to a small whole number leaves it in the float's low bits.
const SHIFTER: f32 = 12_582_912.0;

#[inline(always)]
fn raw_bits<L: Lanes>(x: Float<L>) -> Int<L> {
    Int(L::to_bits(x.0))
}

#[inline(always)]
fn exp2<L: Lanes>(x: Float<L>) -> Float<L> {
    // In this order NaN passes through.
    let x = Float::splat(128.0).min(Float::splat(-127.0).max(x));
    let whole = x.round();
    let fraction = x - whole;
    let power = polynomial!(fraction; 1.535_601e-4, 1.339_884_5e-3, 9.618_43e-3, 5.550_332_4e-2, 0.240_226_48, LN_2, 1.0);
    // Adding to the exponent reaches 2^128, which no factor could.
    let scaled = Float::from_bits(raw_bits(power) + (raw_bits(whole + SHIFTER) << 23));
    x.ge(-126.0).select(scaled, Float::splat(0.0).max(x))
}

#[inline(always)]
fn log2<L: Lanes>(x: Float<L>) -> Float<L> {
    // Split so that the mantissa lies between the square roots of 1/2 and 2.
    let exponent = (raw_bits(x) - 0x3f35_04f3) >> 23;
    let mantissa = Float::from_bits(raw_bits(x) - (exponent << 23));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial!(ratio * ratio; LOG2_E * 2.0 / 9.0, LOG2_E * 2.0 / 7.0, LOG2_E * 2.0 / 5.0,
        LOG2_E * 2.0 / 3.0, LOG2_E * 2.0);
    let special = x
        .abs()
        .lt(f32::MIN_POSITIVE)
        .select(Float::splat(f32::NEG_INFINITY), x.gt(0.0).select(x, Float::splat(f32::NAN)));
    (x.ge(f32::MIN_POSITIVE) & x.le(f32::MAX)).select(exponent.to_float() + ratio * series, special)
}

/// `sin(x + phase * π)`, where that angle is within a quarter turn of `half_turns * π`.
#[inline(always)]
fn sine<L: Lanes>(x: Float<L>, half_turns: Float<L>, phase: f32) -> Float<L> {
    // π in three parts, of which the first two multiply exactly (Cody and Waite).
    let multiple = half_turns - phase;
    let rest = x - multiple * 3.140_625 - multiple * 9.675_026e-4 - multiple * 1.509_958e-7;
    let rest = Float::splat(2.0).min(Float::splat(-2.0).max(rest));
    let squared = rest * rest;
    let series =
        polynomial!(squared; -1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0);
    let value = Float::splat(1.0).min(Float::splat(-1.0).max(rest + rest * squared * series));
    Float::from_bits(raw_bits(value) ^ (raw_bits(half_turns + SHIFTER) << 31))
}

#[inline(always)]
fn atan2<L: Lanes>(y: Float<L>, x: Float<L>) -> Float<L> {
    let is_steep = y.abs().gt(x.abs());
    let (small, large) = is_steep.select((x.abs(), y.abs()), (y.abs(), x.abs()));
    let ratio = large.eq(0.0).select(small, small / large);
    let squared = ratio * ratio;
    let series = polynomial!(squared; 0.002_974_519, -0.016_580_923, 0.043_553_155, -0.075_805_485, 0.106_789_28,
        -0.142_142_06, 0.199_941_37, -0.333_331_67);
    let angle = ratio + ratio * squared * series;
    let angle = is_steep.select(FRAC_PI_2 - angle, angle);
    let angle = x.lt(0.0).select(PI - angle, angle);
    y.lt(0.0).select(-angle, angle)
}
