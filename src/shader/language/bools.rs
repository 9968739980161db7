//! What comparing vectors gives.

use std::ops;

use super::ops::Op;
use super::{Bool, Float2, Float3, Float4, Lanes, Operand};

/// A [`Bool`] for each component of a vector.
#[derive(Clone, Copy)]
pub struct Bools<L: Lanes, const N: usize>(pub [Bool<L>; N]);

/// HLSL's `bool2`, in each lane.
pub type Bool2<L> = Bools<L, 2>;
/// HLSL's `bool3`, in each lane.
pub type Bool3<L> = Bools<L, 3>;
/// HLSL's `bool4`, in each lane.
pub type Bool4<L> = Bools<L, 4>;

impl<L: Lanes, const N: usize> Bools<L, N> {
    #[inline]
    pub(crate) fn of(words: [L::Word; N]) -> Self {
        Self(words.map(Bool))
    }

    #[inline]
    fn words(self) -> [L::Word; N] {
        self.0.map(|component| component.0)
    }

    /// Whether any component is true.
    #[inline]
    pub fn any(self) -> Bool<L> {
        self.0.into_iter().fold(Bool::literal(0), |any, component| any | component)
    }

    /// Whether all components are true.
    #[inline]
    pub fn all(self) -> Bool<L> {
        !(!self).any()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident($($other:ident)?);)*) => {$(
        impl<L: Lanes, const N: usize> ops::$trait for Bools<L, N> {
            type Output = Self;

            #[inline]
            fn $method(self $(, $other: Self)?) -> Self {
                Self::of(L::apply(Op::$op, [self.words() $(, $other.words())?]))
            }
        }
    )*};
}

operators! {
    Not not Not();
    BitAnd bitand And(other);
    BitOr bitor Or(other);
    BitXor bitxor Xor(other);
}

macro_rules! selects {
    ($($size:literal $vector:ident),*) => {$(
        impl<L: Lanes> Bools<L, $size> {
            /// Each component of `then` where this is true, and of `otherwise` where it is not.
            #[inline]
            pub fn select(self, then: impl Operand<$vector<L>>, otherwise: impl Operand<$vector<L>>) -> $vector<L> {
                $vector::of(L::apply(Op::Select, [self.words(), then.lanes().words(), otherwise.lanes().words()]))
            }

            /// 1 where true, 0 where false.
            #[inline]
            pub fn to_float(self) -> $vector<L> {
                $vector::of(L::apply(Op::BoolToFloat, [self.words()]))
            }
        }
    )*};
}

selects!(2 Float2, 3 Float3, 4 Float4);
