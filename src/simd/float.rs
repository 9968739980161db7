//! Sixteen `f32` lanes.

use std::marker::PhantomData;

use fearless_simd::{f32x16, prelude::*};

use super::level::token;
use super::{Broadcast, I32, Isa, Mask, Row, binary_methods, leaf, operators, registers, unary_methods};

/// Sixteen `f32` lanes.
#[derive(Clone, Copy)]
pub struct F32<S: Isa>([f32; 16], PhantomData<S>);
registers!(F32: f32x16);

operators!(F32: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign, Div div DivAssign div_assign);

impl<S: Isa> Broadcast<F32<S>> for f32 {
    #[inline(always)]
    fn broadcast(self) -> F32<S> {
        F32::splat(self)
    }
}

impl<S: Isa> std::ops::Neg for F32<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        leaf!(Self::of(-self.raw()))
    }
}

impl<S: Isa> F32<S> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        leaf!(Self::of(f32x16::splat(token::<S>(), value)))
    }

    binary_methods! {
        /// The greater; `other` if either is NaN or both are zero.
        max(a, b) -> Self = Self::of(if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) });
        /// The lesser; `other` if either is NaN or both are zero.
        min(a, b) -> Self = Self::of(if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) });
        /// `self < other`.
        lt(a, b) -> Mask<S> = Mask::compared(a.simd_lt(b));
        /// `self <= other`.
        le(a, b) -> Mask<S> = Mask::compared(a.simd_le(b));
        /// `self > other`.
        gt(a, b) -> Mask<S> = Mask::compared(a.simd_gt(b));
        /// `self >= other`.
        ge(a, b) -> Mask<S> = Mask::compared(a.simd_ge(b));
        /// `self == other`.
        eq(a, b) -> Mask<S> = Mask::compared(a.simd_eq(b));
    }

    unary_methods! {
        /// The magnitude.
        abs(a) -> Self = Self::of(a.abs());
        /// The correctly rounded square root.
        sqrt(a) -> Self = Self::of(a.sqrt());
        /// Rounds down.
        floor(a) -> Self = Self::of(a.floor());
        /// Rounds up.
        ceil(a) -> Self = Self::of(a.ceil());
        /// Rounds towards zero.
        trunc(a) -> Self = Self::of(a.trunc());
        /// Rounds to the nearest integer, ties to even.
        round(a) -> Self = Self::of(a.round_ties_even());
        /// Truncates. Levels disagree on NaN and overflow, so the caller rules those out or
        /// ignores such lanes.
        to_int(a) -> I32<S> = I32::of(a.to_int());
        /// The bit pattern. That of a NaN varies by processor: see [`Self::canonical`].
        bits(a) -> I32<S> = I32::of(a.bitcast());
    }

    /// Limits to `low..=high`; NaN gives `low`.
    #[inline(always)]
    pub fn clamp(self, low: impl Broadcast<Self>, high: impl Broadcast<Self>) -> Self {
        self.max(low).min(high)
    }

    /// Limits to 0..=1; NaN gives 0.
    #[inline(always)]
    pub fn saturate(self) -> Self {
        self.clamp(0.0, 1.0)
    }

    /// `1 / self`, correctly rounded.
    #[inline(always)]
    pub fn recip(self) -> Self {
        Self::splat(1.0) / self
    }

    /// `then` where the mask is set, `self` elsewhere.
    #[inline(always)]
    pub fn replace(self, mask: Mask<S>, then: impl Broadcast<Self>) -> Self {
        let then = then.broadcast();
        leaf!(Self::of(mask.raw().select(then.raw(), self.raw())))
    }

    /// Gives every NaN one bit pattern.
    #[inline(always)]
    pub fn canonical(self) -> Self {
        Self::splat(f32::from_bits(0x7fc0_0000)).replace(self.eq(self), self)
    }

    /// Rearranges each quad: see [`I32::shuffle`].
    #[inline(always)]
    pub fn within_quads<const ORDER: i32>(self) -> Self {
        self.bits().within_quads::<ORDER>().as_float()
    }

    /// The lanes as memory.
    #[inline(always)]
    pub fn row(self) -> Row {
        self.bits().row()
    }
}
