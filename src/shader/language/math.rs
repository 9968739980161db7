//! HLSL's functions of floats, for [`Float`] and component by component for the vectors.

use std::f32::consts::LOG10_2;

use super::ops::Op;
use super::scalar::{apply, methods};
use super::{Bool, Bool2, Bool3, Bool4, Float, Float2, Float3, Float4, Lanes, Operand};

macro_rules! functions {
    ($($type:ident $bools:ident),*) => {$(
        impl<L: Lanes> $type<L> {
            #[inline]
            fn all_of(value: f32) -> Self {
                Self::splat(Float::<L>::literal(value.to_bits()))
            }

            methods! {
                /// `self < other`.
                lt(a, other) -> $bools<L> = apply!($bools<L>, Less, a, other);
                /// `self <= other`.
                le(a, other) -> $bools<L> = apply!($bools<L>, LessEqual, a, other);
                /// `self > other`.
                gt(a, other) -> $bools<L> = other.lt(a);
                /// `self >= other`.
                ge(a, other) -> $bools<L> = other.le(a);
                /// `self == other`.
                eq(a, other) -> $bools<L> = apply!($bools<L>, Equal, a, other);
                /// `self != other`.
                ne(a, other) -> $bools<L> = !a.eq(other);
                /// Whether it is NaN.
                is_nan(a) -> $bools<L> = a.ne(a);
                /// Whether it is infinite.
                is_inf(a) -> $bools<L> = a.abs().gt(f32::MAX);
                /// Whether it is neither NaN nor infinite.
                is_finite(a) -> $bools<L> = a.abs().le(f32::MAX);

                /// The magnitude.
                abs(x) -> Self = apply!(Self, Abs, x);
                /// The lesser. As in Direct3D, a NaN gives way to the other.
                min(x, other) -> Self = apply!(Self, Min, x, other);
                /// The greater. As in Direct3D, a NaN gives way to the other.
                max(x, other) -> Self = apply!(Self, Max, x, other);
                /// Limits to `low..=high`; NaN gives `low`.
                clamp(x, low, high) -> Self = x.max(low).min(high);
                /// Limits to 0..=1; NaN gives 0.
                saturate(x) -> Self = apply!(Self, Saturate, x);
                /// -1, 0 or 1.
                sign(x) -> Self = apply!(Self, Sign, x);
                /// Rounds down.
                floor(x) -> Self = apply!(Self, Floor, x);
                /// Rounds up.
                ceil(x) -> Self = apply!(Self, Ceil, x);
                /// Rounds towards zero.
                trunc(x) -> Self = apply!(Self, Trunc, x);
                /// Rounds to the nearest integer, ties to even.
                round(x) -> Self = apply!(Self, Round, x);
                /// `self - self.floor()`.
                frac(x) -> Self = apply!(Self, Frac, x);
                /// The fraction and the whole part, each with the sign of `self`.
                modf(x) -> (Self, Self) = (x - x.trunc(), x.trunc());
                /// `self % other`, which has the sign of `self`.
                fmod(x, other) -> Self = x % other;
                /// `self * factor + term`.
                mad(x, factor, term) -> Self = x * factor + term;
                /// `1 / self`.
                rcp(x) -> Self = Self::all_of(1.0) / x;
                /// The square root, correctly rounded.
                sqrt(x) -> Self = apply!(Self, Sqrt, x);
                /// `1 / self.sqrt()`.
                rsqrt(x) -> Self = apply!(Self, Rsqrt, x);
                /// `self` at 0 and `other` at 1.
                lerp(x, other, weight) -> Self = apply!(Self, Lerp, x, other, weight);
                /// 1 where `self >= edge`, 0 elsewhere: HLSL's `step(edge, self)`.
                step(x, edge) -> Self = apply!(Self, Step, edge, x);
                /// Rises smoothly from 0 at `low` to 1 at `high`: HLSL's `smoothstep(low, high, self)`.
                smoothstep(x, low, high) -> Self = apply!(Self, Smoothstep, low, high, x);
                /// 2 to this power, within 2^-22 of the result's size. Below -126 it gives 0.
                exp2(x) -> Self = apply!(Self, Exp2, x);
                /// The base-2 logarithm, within 2^-22 of 1 or of the result's size. Denormals count as 0.
                log2(x) -> Self = apply!(Self, Log2, x);
                /// e to this power.
                exp(x) -> Self = apply!(Self, Exp, x);
                /// The natural logarithm.
                log(x) -> Self = apply!(Self, Log, x);
                /// The base-10 logarithm.
                log10(x) -> Self = x.log2() * LOG10_2;
                /// `self` times 2 to a power.
                ldexp(x, power) -> Self = x * power.exp2();
                /// `self` to a power. As in HLSL, a negative `self` gives NaN.
                pow(x, power) -> Self = power.eq(Self::all_of(0.0)).select(Self::all_of(1.0), apply!(Self, Pow, x, power));
                /// The sine, within 2^-21 for angles up to 10,000 radians.
                sin(x) -> Self = apply!(Self, Sin, x);
                /// The cosine, as exact as [`Self::sin`].
                cos(x) -> Self = apply!(Self, Cos, x);
                /// The sine and the cosine.
                sincos(x) -> (Self, Self) = (x.sin(), x.cos());
                /// The tangent.
                tan(x) -> Self = apply!(Self, Tan, x);
                /// The angle of the point (`x`, `self`), within 2^-21.
                atan2(y, x) -> Self = apply!(Self, Atan2, y, x);
                /// The inverse tangent.
                atan(x) -> Self = apply!(Self, Atan, x);
                /// The inverse sine.
                asin(x) -> Self = apply!(Self, Asin, x);
                /// The inverse cosine.
                acos(x) -> Self = apply!(Self, Acos, x);
                /// The hyperbolic sine.
                sinh(x) -> Self = apply!(Self, Sinh, x);
                /// The hyperbolic cosine.
                cosh(x) -> Self = apply!(Self, Cosh, x);
                /// The hyperbolic tangent.
                tanh(x) -> Self = apply!(Self, Tanh, x);
                /// The inverse hyperbolic sine.
                asinh(x) -> Self = apply!(Self, Asinh, x);
                /// The inverse hyperbolic cosine.
                acosh(x) -> Self = apply!(Self, Acosh, x);
                /// The inverse hyperbolic tangent.
                atanh(x) -> Self = apply!(Self, Atanh, x);
                /// From degrees to radians.
                radians(x) -> Self = apply!(Self, Radians, x);
                /// From radians to degrees.
                degrees(x) -> Self = apply!(Self, Degrees, x);
                /// The change to the next pixel on the right, the same for a whole 2x2 quad.
                ddx(x) -> Self = apply!(Self, Ddx, x);
                /// The change to the next pixel down, the same for a whole 2x2 quad.
                ddy(x) -> Self = apply!(Self, Ddy, x);
                /// The change across the pixel's own row of its quad.
                ddx_fine(x) -> Self = apply!(Self, DdxFine, x);
                /// The change down the pixel's own column of its quad.
                ddy_fine(x) -> Self = apply!(Self, DdyFine, x);
                /// `ddx().abs() + ddy().abs()`.
                fwidth(x) -> Self = apply!(Self, Fwidth, x);
            }
        }
    )*};
}

functions!(Float Bool, Float2 Bool2, Float3 Bool3, Float4 Bool4);
