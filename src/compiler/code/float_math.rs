//! The functions of floats, built from exact operations so that they agree everywhere.
//!
//! The polynomials are minimax fits or Taylor series, and tests hold them to the errors that the shader types state.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LN_2, LOG2_E, PI};

use super::instruction::{Action, Address, Buffer};
use super::op::Op;
use super::word::{Operand, Word};

/// Adding this to a small whole number leaves it in the float's low bits.
const SHIFTER: f32 = 12_582_912.0;
const TWO_TO_31: f32 = 2_147_483_648.0;

impl Word<'_> {
    pub fn abs(self) -> Self {
        self & i32::MAX
    }

    pub fn is_nan(self) -> Self {
        !self.equals(self)
    }

    /// Gives one bit pattern to any NaN that a processor may have made.
    pub fn canonical(self) -> Self {
        match self.builder.action(self.value) {
            Action::Query(_)
            | Action::Load(Address { buffer: Buffer::ReadOnly(_) | Buffer::Storage(_), .. }) => self,
            _ if self.builder.is_number(self.value) => self,
            _ => self.equals(self).select(self, 0x7fc0_0000),
        }
    }

    /// As in Direct3D, a NaN gives way to the other operand.
    fn extreme(self, op: Op, other: Self) -> Self {
        if self.builder.is_number(other.value) {
            self.binary(op, other)
        } else if self.builder.is_number(self.value) {
            other.binary(op, self)
        } else {
            other.equals(other).select(self.binary(op, other), self)
        }
    }

    pub fn min(self, other: impl Operand) -> Self {
        self.extreme(Op::Min, self.with(other))
    }

    pub fn max(self, other: impl Operand) -> Self {
        self.extreme(Op::Max, self.with(other))
    }

    pub fn clamp(self, low: impl Operand, high: impl Operand) -> Self {
        self.max(low).min(high)
    }

    /// As [`Self::clamp`], but NaN passes through.
    fn limit(self, low: f32, high: f32) -> Self {
        self.with(high).min_or_second(self.with(low).max_or_second(self))
    }

    pub fn sign(self) -> Self {
        (self.greater(0.0) & 1.0) - (self.less(0.0) & 1.0)
    }

    fn with_sign_of(self, other: Self) -> Self {
        self | other & i32::MIN
    }

    pub fn lerp(self, other: Self, weight: Self) -> Self {
        self + (other - self) * weight
    }

    pub fn smoothstep(self, low: Self, high: Self) -> Self {
        let along = ((self - low) / (high - low)).clamp(0.0, 1.0);
        along * along * (3.0 - along * 2.0)
    }

    /// Truncates, to the nearest float that fits. NaN gives 0.
    pub fn to_signed(self) -> Self {
        (self & self.equals(self)).clamp(-TWO_TO_31, TWO_TO_31.next_down()).unary(Op::ToInt)
    }

    pub fn to_unsigned(self) -> Self {
        let value = self.clamp(0.0, (TWO_TO_31 * 2.0).next_down());
        (value - (value.at_least(TWO_TO_31) & (TWO_TO_31 * 2.0))).unary(Op::ToInt)
    }

    pub fn unsigned_to_float(self) -> Self {
        if self.builder.is_positive(self.value) {
            return self.signed_to_float();
        }
        self.shift_right_unsigned(16).signed_to_float() * 65_536.0 + (self & 0xffff).signed_to_float()
    }

    /// Across a quad or down it, along its first row or column or along the pixel's own.
    pub fn derivative(self, is_down: bool, is_fine: bool) -> Self {
        let [to, from] = match (is_down, is_fine) {
            (false, false) => [0x55, 0x00],
            (true, false) => [0xaa, 0x00],
            (false, true) => [0xf5, 0xa0],
            (true, true) => [0xee, 0x44],
        };
        self.unary(Op::Shuffle(to)) - self.unary(Op::Shuffle(from))
    }

    /// Horner's rule, with the highest power first.
    fn polynomial(self, coefficients: &[f32]) -> Self {
        coefficients[1..]
            .iter()
            .fold(self.with(coefficients[0]), |sum, &coefficient| sum * self + coefficient)
    }

    pub fn exp2(self) -> Self {
        let x = self.limit(-127.0, 128.0);
        let whole = x.round();
        let power = (x - whole).polynomial(&[
            1.535_601e-4,
            1.339_884_5e-3,
            9.618_43e-3,
            5.550_332_4e-2,
            0.240_226_48,
            LN_2,
            1.0,
        ]);
        // Adding to the exponent reaches 2^128, which no factor could.
        let scaled = power.int_add((whole + SHIFTER).shift_left(23));
        x.at_least(-126.0).select(scaled, self.with(0.0).max_or_second(x))
    }

    pub fn log2(self) -> Self {
        // Split so that the mantissa lies between the square roots of 1/2 and 2.
        let exponent = self.int_sub(0x3f35_04f3).shift_right(23);
        let mantissa = self.int_sub(exponent.shift_left(23));
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let series = (ratio * ratio).polynomial(&[9.0, 7.0, 5.0, 3.0, 1.0].map(|odd| LOG2_E * 2.0 / odd));
        let special = self
            .abs()
            .less(f32::MIN_POSITIVE)
            .select(f32::NEG_INFINITY, self.greater(0.0).select(self, true));
        (self.at_least(f32::MIN_POSITIVE) & self.at_most(f32::MAX))
            .select(exponent.signed_to_float() + ratio * series, special)
    }

    pub fn exp(self) -> Self {
        (self * LOG2_E).exp2()
    }

    pub fn log(self) -> Self {
        self.log2() * LN_2
    }

    pub fn pow(self, power: Self) -> Self {
        (self.log2() * power).exp2()
    }

    pub fn sin(self) -> Self {
        self.sine((self * FRAC_1_PI).round(), 0.0)
    }

    pub fn cos(self) -> Self {
        self.sine((self * FRAC_1_PI).floor() + 1.0, 0.5)
    }

    /// `sin(self + phase * π)`, where that angle is within a quarter turn of `half_turns * π`.
    fn sine(self, half_turns: Self, phase: f32) -> Self {
        // π in three parts, of which the first two multiply exactly (Cody and Waite).
        let multiple = half_turns - phase;
        let rest = (self - multiple * 3.140_625 - multiple * 9.675_026e-4 - multiple * 1.509_958e-7)
            .limit(-2.0, 2.0);
        let squared = rest * rest;
        let series = squared.polynomial(&[
            -1.0 / 39_916_800.0,
            1.0 / 362_880.0,
            -1.0 / 5040.0,
            1.0 / 120.0,
            -1.0 / 6.0,
        ]);
        (rest + rest * squared * series).limit(-1.0, 1.0) ^ (half_turns + SHIFTER).shift_left(31)
    }

    pub fn atan2(self, x: Self) -> Self {
        let is_steep = self.abs().greater(x.abs());
        let (small, large) = (is_steep.select(x.abs(), self.abs()), is_steep.select(self.abs(), x.abs()));
        let ratio = large.equals(0.0).select(small, small / large);
        let squared = ratio * ratio;
        let series = squared.polynomial(&[
            0.002_974_519,
            -0.016_580_923,
            0.043_553_155,
            -0.075_805_485,
            0.106_789_28,
            -0.142_142_06,
            0.199_941_37,
            -0.333_331_67,
        ]);
        let angle = ratio + ratio * squared * series;
        let angle = is_steep.select(FRAC_PI_2 - angle, angle);
        let angle = x.less(0.0).select(PI - angle, angle);
        self.less(0.0).select(-angle, angle)
    }

    /// The other side of a right triangle with a hypotenuse of 1.
    pub fn cathetus(self) -> Self {
        ((1.0 - self) * (1.0 + self)).sqrt()
    }

    /// Half of e to the magnitude. Halving first keeps it finite for as long as the result is.
    fn half_exp(self) -> Self {
        (self.abs() * LOG2_E - 1.0).exp2()
    }

    pub fn sinh(self) -> Self {
        let (half, squared) = (self.half_exp(), self * self);
        let near_zero = self + self * squared * squared.polynomial(&[1.0 / 5040.0, 1.0 / 120.0, 1.0 / 6.0]);
        self.abs().less(0.5).select(near_zero, (half - 0.25 / half).with_sign_of(self))
    }

    pub fn cosh(self) -> Self {
        self.half_exp() + 0.25 / self.half_exp()
    }

    pub fn tanh(self) -> Self {
        let x = self.limit(-10.0, 10.0);
        (x.sinh() / x.cosh()).limit(-1.0, 1.0)
    }

    pub fn asinh(self) -> Self {
        let size = self.abs();
        let result = size.less(1e9).select(size + (size * size + 1.0).sqrt(), size).log();
        size.less(1e-3).select(self, (result + (size.at_least(1e9) & LN_2)).with_sign_of(self))
    }

    pub fn acosh(self) -> Self {
        let near = self + ((self - 1.0) * (self + 1.0)).sqrt();
        self.less(1e9).select(near, self).log() + (self.at_least(1e9) & LN_2)
    }

    pub fn atanh(self) -> Self {
        self.abs().less(1e-3).select(self, ((1.0 + self) / (1.0 - self)).log() * 0.5)
    }

    /// The fraction, from 1/2 up to 1, and the exponent. Zeros and denormals keep their value, with 0.
    pub fn frexp(self) -> [Self; 2] {
        let is_normal = self.abs().at_least(f32::MIN_POSITIVE) & self.abs().at_most(f32::MAX);
        let exponent = self.abs().shift_right_unsigned(23).int_sub(126) & is_normal;
        [self.int_sub(exponent.shift_left(23)), exponent]
    }

    pub fn ldexp(self, exponent: Self) -> Self {
        let exponent = exponent.int_max(-252).int_min(254);
        let half = exponent.shift_right(1);
        let power = |exponent: Self| exponent.int_add(127).shift_left(23);
        self * power(half) * power(exponent.int_sub(half))
    }

    /// The bits of the nearest 16-bit float.
    pub fn to_half(self) -> Self {
        let size = self.abs();
        let normal = size.int_add(0xfff - (112 << 23)).int_add(size.shift_right(13) & 1).shift_right(13);
        // Adding 1/2 leaves a denormal's bits at the bottom.
        let bits = size.less(1.0 / 16_384.0).select((size + 0.5) & 0x7ff, normal.int_min(0x7c00));
        self.is_nan().select(0x7e00, bits | self.shift_right_unsigned(16) & 0x8000)
    }

    /// The value of the 16-bit float in its low half.
    pub fn half_to_float(self) -> Self {
        let size = (self & 0x7fff).shift_left(13);
        let scaled = size * f32::from_bits((127 + 112) << 23);
        scaled | size.int_greater(0x7bff << 13) & 0x7f80_0000 | (self & 0x8000).shift_left(16)
    }
}
