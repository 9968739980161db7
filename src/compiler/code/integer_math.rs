//! The functions of integers, as WGSL defines them.

use super::op::Op;
use super::word::{Operand, Word};

impl Word<'_> {
    pub fn int_negated(self) -> Self {
        self.with(0).int_sub(self)
    }

    pub fn int_abs(self) -> Self {
        self.int_max(self.int_negated())
    }

    pub fn unsigned_at_most(self, other: impl Operand) -> Self {
        self.unsigned_min(other).int_equals(self)
    }

    pub fn unsigned_max(self, other: Self) -> Self {
        self ^ other ^ self.unsigned_min(other)
    }

    /// The quotient and the remainder. Zero divides as 1 does.
    ///
    /// Vectors cannot divide integers, so it takes two estimates in floats, each a little short, and then a last step.
    pub fn unsigned_divide(self, divisor: Self) -> [Self; 2] {
        let divisor = divisor.int_sub(divisor.int_equals(0));
        if let Some(power) = divisor.as_literal().filter(|divisor| divisor.is_power_of_two()) {
            return [self.shift_right_unsigned(power.ilog2()), self & (power - 1)];
        }
        let reciprocal = (1.0 - 4.0 * f32::EPSILON) / divisor.unsigned_to_float();
        // Working with half the dividend keeps the first estimate within an `i32`.
        let first =
            (self.shift_right_unsigned(1).signed_to_float() * reciprocal).unary(Op::ToInt).shift_left(1);
        let rest = self.int_sub(first.int_mul(divisor));
        let second = (rest.unsigned_to_float() * reciprocal).unary(Op::ToInt);
        let rest = rest.int_sub(second.int_mul(divisor));
        let is_short = divisor.unsigned_at_most(rest);
        [first.int_add(second).int_sub(is_short), rest.int_sub(divisor & is_short)]
    }

    /// The same, rounding towards zero.
    pub fn signed_divide(self, divisor: Self) -> [Self; 2] {
        let [quotient, remainder] = self.int_abs().unsigned_divide(divisor.int_abs());
        let signed = |size: Self, sign: Self| (size ^ sign.shift_right(31)).int_sub(sign.shift_right(31));
        [signed(quotient, self ^ divisor), signed(remainder, self)]
    }

    pub fn count_ones(self) -> Self {
        let pairs = self.int_sub(self.shift_right_unsigned(1) & 0x5555_5555);
        let nibbles = (pairs & 0x3333_3333).int_add(pairs.shift_right_unsigned(2) & 0x3333_3333);
        (nibbles.int_add(nibbles.shift_right_unsigned(4)) & 0x0f0f_0f0f)
            .int_mul(0x0101_0101)
            .shift_right_unsigned(24)
    }

    pub fn reverse_bits(self) -> Self {
        let swaps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
        swaps.into_iter().fold(self, |bits, (count, mask): (i32, i32)| {
            bits.shift_right_unsigned(count) & mask | (bits & mask).shift_left(count)
        })
    }

    /// The index of the highest set bit, or -1.
    pub fn highest_bit(self) -> Self {
        // With no two set bits side by side, the conversion cannot round up to the next power.
        let sparse = self & !self.shift_right_unsigned(1);
        sparse.unsigned_to_float().shift_right_unsigned(23).int_sub(127).int_max(-1)
    }

    pub fn lowest_bit(self) -> Self {
        (self & self.int_negated()).highest_bit()
    }

    /// The offset and the count of a field, cut to fit in a word.
    fn field(self, count: Self) -> [Self; 2] {
        let offset = self.unsigned_min(32);
        [offset, count.unsigned_min(self.with(32).int_sub(offset))]
    }

    pub fn extract_bits(self, offset: Self, count: Self, is_signed: bool) -> Self {
        let [offset, count] = offset.field(count);
        let (raised, down) = (self.shift_left(offset.int_add(count).int_negated()), count.int_negated());
        let field = if is_signed { raised.shift_right(down) } else { raised.shift_right_unsigned(down) };
        field & !count.int_equals(0)
    }

    pub fn insert_bits(self, bits: Self, offset: Self, count: Self) -> Self {
        let [offset, count] = offset.field(count);
        let mask = (!count.int_equals(0)).shift_right_unsigned(count.int_negated()).shift_left(offset);
        self & !mask | bits.shift_left(offset) & mask
    }
}
