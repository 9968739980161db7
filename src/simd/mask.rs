//! Sixteen booleans.

use fearless_simd::{mask32x16, prelude::*};

use super::level::token;
use super::{Broadcast, I32, Isa, leaf, operators, unary_methods};

/// Sixteen booleans.
#[derive(Clone, Copy)]
pub struct Mask<S: Isa>(mask32x16<S>);

operators!(Mask: BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign);

impl<S: Isa> Broadcast<Mask<S>> for bool {
    #[inline(always)]
    fn broadcast(self) -> Mask<S> {
        Mask::splat(self)
    }
}

impl<S: Isa> std::ops::Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        leaf!(Self::of(!self.raw()))
    }
}

impl<S: Isa> Mask<S> {
    #[inline(always)]
    pub(super) fn of(raw: mask32x16<S>) -> Self {
        Self(raw)
    }

    /// The result of a comparison.
    #[inline(always)]
    pub(super) fn compared(raw: mask32x16<S>) -> Self {
        Self(raw).kept_wide()
    }

    #[inline(always)]
    pub(super) fn raw(self) -> mask32x16<S> {
        self.0
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: bool) -> Self {
        leaf!(Self::of(mask32x16::splat(token::<S>(), value)))
    }

    /// Lane i is bit i.
    #[inline(always)]
    pub fn from_bits(bits: u16) -> Self {
        leaf!(Self::of(mask32x16::from_bitmask(token::<S>(), bits.into())))
    }

    unary_methods! {
        /// Whether a lane is set.
        any(a) -> bool = a.any_true();
        /// Whether every lane is set.
        all(a) -> bool = a.all_true();
        /// -1 where set, 0 elsewhere.
        to_int(a) -> I32<S> = I32::of(a.to_vector());
    }
}
