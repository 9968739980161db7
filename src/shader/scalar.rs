//! One float, integer or boolean in each lane.

use std::ops;

use super::{Lanes, Value};

/// An `f32` in each lane. Arithmetic follows IEEE 754 and is never fused.
#[derive(Clone, Copy)]
pub struct Float<L: Lanes>(pub(crate) L::F);

/// An `i32` in each lane. Arithmetic wraps, shift counts are taken modulo 32, and dividing by zero
/// gives -1.
#[derive(Clone, Copy)]
pub struct Int<L: Lanes>(pub(crate) L::I);

/// A `bool` in each lane.
#[derive(Clone, Copy)]
pub struct Bool<L: Lanes>(pub(crate) L::M);

/// A value that can stand where a `T` is wanted: a `T`, its plain Rust or glam counterpart, or a
/// scalar for a vector.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as `{T}`",
    note = "shaders take `f32`, not `f64`; floats and integers do not mix (use `to_float` or `to_int`), nor do vectors of different sizes"
)]
pub trait Operand<T>: Copy {
    /// The value in every lane.
    fn lanes(self) -> T;
}

macro_rules! scalars {
    ($($type:ident: $($host:ty => $constant:ident),*;)*) => {$(
        impl<L: Lanes> Operand<Self> for $type<L> {
            #[inline(always)]
            fn lanes(self) -> Self {
                self
            }
        }

        $(impl<L: Lanes> Operand<$type<L>> for $host {
            #[inline(always)]
            fn lanes(self) -> $type<L> {
                $type(L::$constant(self as _))
            }
        })*

        impl<L: Lanes> $type<L> {
            /// The same value in every lane.
            #[inline(always)]
            pub fn splat(value: impl Operand<Self>) -> Self {
                value.lanes()
            }
        }
    )*};
}
scalars! {
    Float: f32 => float;
    Int: i32 => int, u32 => int;
    Bool: bool => mask;
}

/// Implements an operator for any right side that is an [`Operand`], for the given host types on
/// the left, and in its assigning form.
macro_rules! operator {
    ($type:ident, [$($host:ty),*], $trait:ident $method:ident $assign_trait:ident $assign:ident,
        |$a:ident, $b:ident| $body:expr) => {
        impl<L: Lanes, R: Operand<Self>> ops::$trait<R> for $type<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: R) -> Self {
                let ($a, $b): (Self, Self) = (self, other.lanes());
                $body
            }
        }

        impl<L: Lanes, R: Operand<Self>> ops::$assign_trait<R> for $type<L> {
            #[inline(always)]
            fn $assign(&mut self, other: R) {
                *self = ops::$trait::$method(*self, other);
            }
        }

        $(impl<L: Lanes> ops::$trait<$type<L>> for $host {
            type Output = $type<L>;
            #[inline(always)]
            fn $method(self, other: $type<L>) -> $type<L> {
                ops::$trait::$method($type::<L>::splat(self), other)
            }
        })*
    };
}
pub(super) use operator;

operator!(Float, [f32], Add add AddAssign add_assign, |a, b| Self(L::add(a.0, b.0)));
operator!(Float, [f32], Sub sub SubAssign sub_assign, |a, b| Self(L::sub(a.0, b.0)));
operator!(Float, [f32], Mul mul MulAssign mul_assign, |a, b| Self(L::mul(a.0, b.0)));
operator!(Float, [f32], Div div DivAssign div_assign, |a, b| Self(L::div(a.0, b.0)));
operator!(Float, [f32], Rem rem RemAssign rem_assign, |a, b| a - (a / b).trunc() * b);
operator!(Int, [i32], Add add AddAssign add_assign, |a, b| Self(L::int_add(a.0, b.0)));
operator!(Int, [i32], Sub sub SubAssign sub_assign, |a, b| Self(L::int_sub(a.0, b.0)));
operator!(Int, [i32], Mul mul MulAssign mul_assign, |a, b| Self(L::int_mul(a.0, b.0)));
operator!(Int, [i32], Div div DivAssign div_assign, |a, b| Self(L::int_div(a.0, b.0)));
operator!(Int, [i32], Rem rem RemAssign rem_assign, |a, b| a - a / b * b);
operator!(Int, [i32], BitAnd bitand BitAndAssign bitand_assign, |a, b| Self(L::int_and(a.0, b.0)));
operator!(Int, [i32], BitOr bitor BitOrAssign bitor_assign, |a, b| Self(L::int_or(a.0, b.0)));
operator!(Int, [i32], BitXor bitxor BitXorAssign bitxor_assign, |a, b| Self(L::int_xor(a.0, b.0)));
operator!(Int, [i32], Shl shl ShlAssign shl_assign, |a, b| Self(L::shl(a.0, b.0)));
operator!(Int, [i32], Shr shr ShrAssign shr_assign, |a, b| Self(L::shr(a.0, b.0)));
operator!(Bool, [bool], BitAnd bitand BitAndAssign bitand_assign, |a, b| Self(L::and(a.0, b.0)));
operator!(Bool, [bool], BitOr bitor BitOrAssign bitor_assign, |a, b| Self(L::or(a.0, b.0)));
operator!(Bool, [bool], BitXor bitxor BitXorAssign bitxor_assign, |a, b| Self(L::xor(a.0, b.0)));

macro_rules! unary_operators {
    ($($type:ident $trait:ident $method:ident |$a:ident| $body:expr;)*) => {$(
        impl<L: Lanes> ops::$trait for $type<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self) -> Self {
                let $a = self;
                $body
            }
        }
    )*};
}
unary_operators! {
    Float Neg neg |a| Self(L::neg(a.0));
    Int Neg neg |a| 0 - a;
    Int Not not |a| a ^ -1;
    Bool Not not |a| Self(L::not(a.0));
}

/// Declares methods whose further arguments are [`Operand`]s of the same type.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($this:ident $(, $operand:ident)*) -> $out:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name(self $(, $operand: impl Operand<Self>)*) -> $out {
            let $this = self;
            $(let $operand: Self = $operand.lanes();)*
            $body
        }
    )*};
}
pub(super) use methods;

impl<L: Lanes> Float<L> {
    methods! {
        /// `self < other`.
        lt(a, other) -> Bool<L> = Bool(L::lt(a.0, other.0));
        /// `self <= other`.
        le(a, other) -> Bool<L> = Bool(L::le(a.0, other.0));
        /// `self > other`.
        gt(a, other) -> Bool<L> = other.lt(a);
        /// `self >= other`.
        ge(a, other) -> Bool<L> = other.le(a);
        /// `self == other`.
        eq(a, other) -> Bool<L> = Bool(L::eq(a.0, other.0));
        /// `self != other`.
        ne(a, other) -> Bool<L> = !a.eq(other);
        /// Whether it is NaN.
        is_nan(a) -> Bool<L> = a.ne(a);
        /// Whether it is neither NaN nor infinite.
        is_finite(a) -> Bool<L> = a.abs().le(f32::MAX);
        /// Truncates as Rust's `as i32` does: saturating, with NaN giving 0.
        to_int(a) -> Int<L> = Int(L::to_int(a.0));
        /// HLSL's `asint`. Every NaN gives `0x7fc00000`.
        to_bits(a) -> Int<L> = Int(L::to_bits(L::canonical(a.0)));
    }

    /// HLSL's `asfloat`.
    #[inline(always)]
    pub fn from_bits(bits: Int<L>) -> Self {
        Self(L::from_bits(bits.0))
    }
}

impl<L: Lanes> Int<L> {
    methods! {
        /// `self < other`.
        lt(a, other) -> Bool<L> = Bool(L::int_lt(a.0, other.0));
        /// `self <= other`.
        le(a, other) -> Bool<L> = !other.lt(a);
        /// `self > other`.
        gt(a, other) -> Bool<L> = other.lt(a);
        /// `self >= other`.
        ge(a, other) -> Bool<L> = !a.lt(other);
        /// `self == other`.
        eq(a, other) -> Bool<L> = Bool(L::int_eq(a.0, other.0));
        /// `self != other`.
        ne(a, other) -> Bool<L> = !a.eq(other);
        /// The lesser.
        min(a, other) -> Self = Self(L::int_min(a.0, other.0));
        /// The greater.
        max(a, other) -> Self = Self(L::int_max(a.0, other.0));
        /// Limits to `low..=high`.
        clamp(a, low, high) -> Self = a.max(low).min(high);
        /// The magnitude.
        abs(a) -> Self = a.max(-a);
        /// Shifts right as a `u32` would, filling with zeros.
        shr_unsigned(a, count) -> Self = Self(L::shr_unsigned(a.0, count.0));
        /// The nearest float.
        to_float(a) -> Float<L> = Float(L::to_float(a.0));
    }
}

impl<L: Lanes> Bool<L> {
    /// `then` in the lanes that are true, `otherwise` in the rest. Both are computed; to skip work,
    /// use [`when!`](crate::when!).
    #[inline(always)]
    pub fn select<T: Value<L>>(self, then: T, otherwise: T) -> T {
        T::select(self, then, otherwise)
    }

    methods! {
        /// 1 where true, 0 where false.
        to_float(a) -> Float<L> = a.select(Float::splat(1.0), Float::splat(0.0));
        /// 1 where true, 0 where false.
        to_int(a) -> Int<L> = a.select(Int::splat(1), Int::splat(0));
    }
}
