//! Sixteen `i32` lanes, which double as thirty-two 16-bit ones. Arithmetic wraps.

use std::marker::PhantomData;

use fearless_simd::{i16x32, i32x16, prelude::*, u16x32, u32x16};

use super::level::token;
use super::{Broadcast, F32, Isa, Mask, Row, binary_methods, leaf, operators, registers, unary_methods};

/// Sixteen `i32` lanes.
#[derive(Clone, Copy)]
pub struct I32<S: Isa>([i32; 16], PhantomData<S>);
registers!(I32: i32x16);

operators!(I32: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign, BitAnd bitand BitAndAssign bitand_assign,
    BitOr bitor BitOrAssign bitor_assign, BitXor bitxor BitXorAssign bitxor_assign);

impl<S: Isa> Broadcast<I32<S>> for i32 {
    #[inline(always)]
    fn broadcast(self) -> I32<S> {
        I32::splat(self)
    }
}

impl<S: Isa> std::ops::Neg for I32<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::splat(0) - self
    }
}

impl<S: Isa> std::ops::Shl<u32> for I32<S> {
    type Output = Self;
    #[inline(always)]
    fn shl(self, count: u32) -> Self {
        leaf!(Self::of(self.raw() << count))
    }
}

impl<S: Isa> std::ops::Shr<u32> for I32<S> {
    type Output = Self;
    #[inline(always)]
    fn shr(self, count: u32) -> Self {
        leaf!(Self::of(self.raw() >> count))
    }
}

#[inline(always)]
fn unsigned<S: Isa>(value: i32x16<S>) -> u32x16<S> {
    value.bitcast()
}

#[inline(always)]
fn halves<S: Isa>(value: i32x16<S>) -> i16x32<S> {
    value.bitcast()
}

impl<S: Isa> I32<S> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: i32) -> Self {
        leaf!(Self::of(i32x16::splat(token::<S>(), value)))
    }

    /// `value` in both halves of every lane.
    #[inline(always)]
    pub fn splat_halves(value: u16) -> Self {
        Self::splat((u32::from(value) * 0x1_0001) as i32)
    }

    /// The given lanes.
    #[inline(always)]
    pub fn new(lanes: [i32; 16]) -> Self {
        leaf!(Self::of(i32x16::simd_from(token::<S>(), lanes)))
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    pub fn lane_indices() -> Self {
        Self::new([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The first sixteen of `words`.
    #[inline(always)]
    pub fn load(words: &[u32]) -> Self {
        let words = &words[..16];
        // An operation, even one that does nothing, makes these vector loads. A mere copy of bytes
        // would stay in memory if it only ever went into other copies, as through an `Option`.
        leaf!(Self::of((u32x16::from_slice(token::<S>(), words) | 0).bitcast()))
    }

    /// Overwrites the first sixteen of `words`.
    #[inline(always)]
    pub fn store(self, words: &mut [u32]) {
        let words = &mut words[..16];
        leaf!(unsigned(self.raw()).store_slice(words));
    }

    binary_methods! {
        /// The greater.
        max(a, b) -> Self = Self::of(a.max(b));
        /// The lesser.
        min(a, b) -> Self = Self::of(a.min(b));
        /// The lesser, as unsigned numbers.
        min_unsigned(a, b) -> Self = Self::of(unsigned(a).min(unsigned(b)).bitcast());
        /// `self < other`.
        lt(a, b) -> Mask<S> = Mask::compared(a.simd_lt(b));
        /// `self > other`.
        gt(a, b) -> Mask<S> = Mask::compared(a.simd_gt(b));
        /// `self == other`.
        eq(a, b) -> Mask<S> = Mask::compared(a.simd_eq(b));
        /// `self < other`, as unsigned numbers: also a test for `0 <= self < other`.
        below(a, b) -> Mask<S> = Mask::compared(unsigned(a).simd_lt(unsigned(b)));
        /// Shifts each lane left by its own count, modulo 32.
        shl_each(a, b) -> Self = Self::of(a << (b & 31));
        /// Shifts each lane right by its own count, modulo 32, keeping the sign.
        shr_each(a, b) -> Self = Self::of(a >> (b & 31));
        /// Shifts each lane right by its own count, modulo 32, filling with zeros.
        shr_unsigned_each(a, b) -> Self = Self::of((unsigned(a) >> unsigned(b & 31)).bitcast());
        /// Adds 16-bit halves.
        add_halves(a, b) -> Self = Self::of((halves(a) + halves(b)).bitcast());
        /// Subtracts 16-bit halves.
        sub_halves(a, b) -> Self = Self::of((halves(a) - halves(b)).bitcast());
        /// Multiplies 16-bit halves, keeping the low 16 bits.
        mul_halves(a, b) -> Self = Self::of((halves(a) * halves(b)).bitcast());
        /// The greater of each signed half.
        max_halves(a, b) -> Self = Self::of(halves(a).max(halves(b)).bitcast());
        /// `low * other.low + high * other.high`, of signed halves.
        dot_halves(a, b) -> Self = Self::of(halves(a).pairwise_dot_product(halves(b)));
    }

    unary_methods! {
        /// The magnitude.
        abs(a) -> Self = Self::of(a.abs());
        /// Converts to the nearest float.
        to_float(a) -> F32<S> = F32::of(a.to_float());
        /// Reads the bits as floats.
        as_float(a) -> F32<S> = F32::of(a.bitcast());
        /// The lanes as memory.
        row(a) -> Row = Row(unsigned(a).to_array());
        /// The greatest lane.
        greatest(a) -> i32 = a.reduce_max();
        /// The upper byte of each half, moved down.
        high_bytes(a) -> Self = Self::of((a.bitcast::<u16x32<S>>() >> 8).bitcast());
        /// The lower byte of each half, moved up.
        low_bytes_raised(a) -> Self = Self::of((halves(a) << 8).bitcast());
    }

    /// The lanes of both in turn: `self[0]`, `other[0]`, `self[1]` and so on.
    #[inline(always)]
    pub fn interleave(self, other: Self) -> [Self; 2] {
        leaf!([Self::of(self.raw().zip_low(other.raw())), Self::of(self.raw().zip_high(other.raw()))])
    }

    /// The low halves of both, `self`'s lower; and the high halves of both.
    #[inline(always)]
    pub fn pair_halves(self, other: Self) -> [Self; 2] {
        [(self & 0xffff) | (other << 16), self.shr_unsigned(16) | (other & !0xffff)]
    }

    /// Shifts right, filling with zeros.
    #[inline(always)]
    pub fn shr_unsigned(self, count: u32) -> Self {
        leaf!(Self::of((unsigned(self.raw()) >> count).bitcast()))
    }

    /// Limits to `low..=high`.
    #[inline(always)]
    pub fn clamp(self, low: impl Broadcast<Self>, high: impl Broadcast<Self>) -> Self {
        self.max(low).min(high)
    }

    /// `then` where the mask is set, `self` elsewhere.
    #[inline(always)]
    pub fn replace(self, mask: Mask<S>, then: impl Broadcast<Self>) -> Self {
        let then = then.broadcast();
        leaf!(Self::of(mask.raw().select(then.raw(), self.raw())))
    }

    /// Rearranges each quad: see [`Self::shuffle`].
    #[inline(always)]
    pub fn within_quads<const ORDER: i32>(self) -> Self {
        self.shuffle::<ORDER>(self)
    }
}
