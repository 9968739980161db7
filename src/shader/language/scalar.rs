//! One float, integer or boolean in each lane.

use std::ops;

use super::ops::Op;
use super::{IntoValue, Lanes, Value};

/// An `f32` in each lane. Arithmetic follows IEEE 754 and is never fused.
#[derive(Clone, Copy)]
pub struct Float<L: Lanes>(pub(crate) L::Word);

/// An `i32` in each lane. Arithmetic wraps, shift counts are taken modulo 32, and dividing by zero
/// gives -1.
#[derive(Clone, Copy)]
pub struct Int<L: Lanes>(pub(crate) L::Word);

/// A `u32` in each lane, with the rules of an [`Int`]. Dividing by zero gives `u32::MAX`.
#[derive(Clone, Copy)]
pub struct UInt<L: Lanes>(pub(crate) L::Word);

/// A `bool` in each lane.
#[derive(Clone, Copy)]
pub struct Bool<L: Lanes>(pub(crate) L::Word);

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

/// A NaN goes into the shader's code, so that `min` and `max` know the constants for numbers.
#[inline]
pub(super) fn floats<L: Lanes, const N: usize>(values: [f32; N]) -> [L::Word; N] {
    if values.iter().any(|value| value.is_nan()) {
        return values.map(|value| {
            if value.is_nan() { L::literal(0x7fc0_0000) } else { L::constants([value.to_bits()])[0] }
        });
    }
    L::constants(values.map(f32::to_bits))
}

macro_rules! scalars {
    ($($type:ident: $($host:ty => |$value:ident| $words:expr),*;)*) => {$(
        impl<L: Lanes> Operand<Self> for $type<L> {
            #[inline]
            fn lanes(self) -> Self {
                self
            }
        }

        $(impl<L: Lanes> Operand<$type<L>> for $host {
            #[inline]
            fn lanes(self) -> $type<L> {
                let $value = self;
                $type::of($words)
            }
        })*

        impl<L: Lanes> $type<L> {
            /// The same value in every lane.
            #[inline]
            pub fn splat(value: impl Operand<Self>) -> Self {
                value.lanes()
            }

            #[inline]
            pub(crate) fn of([word]: [L::Word; 1]) -> Self {
                Self(word)
            }

            #[inline]
            pub(crate) fn words(self) -> [L::Word; 1] {
                [self.0]
            }

            /// A value that is part of the shader's code, and so may fold away.
            #[inline]
            pub(crate) fn literal(bits: u32) -> Self {
                Self(L::literal(bits))
            }
        }
    )*};
}

scalars! {
    Float: f32 => |value| floats::<L, 1>([value]);
    Int: i32 => |value| L::constants([value as u32]), u32 => |value| L::constants([value]);
    UInt: u32 => |value| L::constants([value]);
    Bool: bool => |value| L::constants([u32::from(value).wrapping_neg()]);
}

/// `apply!(Type, Operation, operands)`: the result of one operation.
macro_rules! apply {
    ($type:ty, $op:ident $(, $operand:expr)*) => {
        <$type>::of(L::apply(Op::$op, [$($operand.words()),*]))
    };
}
pub(super) use apply;

/// Implements an operator for any right side that is an [`Operand`], for the given host types on
/// the left, and in its assigning form.
macro_rules! operator {
    ($type:ident, [$($host:ty),*], $trait:ident $method:ident $assign_trait:ident $assign:ident, $op:ident) => {
        operator!($type, [$($host),*], $trait $method $assign_trait $assign, |a, b| apply!(Self, $op, a, b));
    };
    ($type:ident, [$($host:ty),*], $trait:ident $method:ident $assign_trait:ident $assign:ident, |$a:ident, $b:ident| $body:expr) => {
        impl<L: Lanes, R: Operand<Self>> ops::$trait<R> for $type<L> {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(self, other: R) -> Self {
                let ($a, $b): (Self, Self) = (self, other.lanes());
                $body
            }
        }

        impl<L: Lanes, R: Operand<Self>> ops::$assign_trait<R> for $type<L> {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, other: R) {
                *self = ops::$trait::$method(*self, other);
            }
        }

        $(impl<L: Lanes> ops::$trait<$type<L>> for $host {
            type Output = $type<L>;

            #[inline]
            #[track_caller]
            fn $method(self, other: $type<L>) -> $type<L> {
                ops::$trait::$method($type::<L>::splat(self), other)
            }
        })*
    };
}
pub(super) use operator;

operator!(Float, [f32], Add add AddAssign add_assign, Add);
operator!(Float, [f32], Sub sub SubAssign sub_assign, Subtract);
operator!(Float, [f32], Mul mul MulAssign mul_assign, Multiply);
operator!(Float, [f32], Div div DivAssign div_assign, Divide);
operator!(Float, [f32], Rem rem RemAssign rem_assign, Remainder);
operator!(Bool, [bool], BitAnd bitand BitAndAssign bitand_assign, And);
operator!(Bool, [bool], BitOr bitor BitOrAssign bitor_assign, Or);
operator!(Bool, [bool], BitXor bitxor BitXorAssign bitxor_assign, Xor);

macro_rules! unary_operators {
    ($($type:ident $trait:ident $method:ident |$a:ident| $body:expr;)*) => {$(
        impl<L: Lanes> ops::$trait for $type<L> {
            type Output = Self;

            #[inline]
            fn $method(self) -> Self {
                let $a = self;
                $body
            }
        }
    )*};
}
pub(super) use unary_operators;

unary_operators! {
    Float Neg neg |a| apply!(Self, Negate, a);
    Int Neg neg |a| Self::literal(0) - a;
    Int Not not |a| a ^ Self::literal(u32::MAX);
    UInt Not not |a| a ^ Self::literal(u32::MAX);
    Bool Not not |a| apply!(Self, Not, a);
}

/// Declares methods whose further arguments are [`Operand`]s of the same type.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($this:ident $(, $operand:ident)*) -> $out:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        #[must_use]
        #[track_caller]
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
        /// Truncates as Rust's `as i32` does: saturating, with NaN giving 0.
        to_int(a) -> Int<L> = a.ge(Self::literal(2_147_483_648f32.to_bits()))
            .select(Int::literal(i32::MAX as u32), apply!(Int<L>, ToInt, a));
        /// The same for `as u32`.
        to_uint(a) -> UInt<L> = a.ge(Self::literal(4_294_967_296f32.to_bits()))
            .select(UInt::literal(u32::MAX), apply!(UInt<L>, ToUnsigned, a));
        /// HLSL's `asint`. Every NaN gives `0x7fc00000`.
        to_bits(a) -> Int<L> = {
            let bits = apply!(Int<L>, ToBits, a);
            // A GPU may assume that no float is NaN, so only its bits can tell.
            (bits & Int::literal(i32::MAX as u32)).gt(Int::literal(0x7f80_0000)).select(Int::literal(0x7fc0_0000), bits)
        };
        /// HLSL's `f32tof16`: the bits of the nearest 16-bit float.
        to_f16_bits(a) -> UInt<L> = UInt::of(L::apply(Op::PackHalves, [[a.0, L::literal(0)]]));
    }

    /// HLSL's `asfloat`.
    #[inline]
    #[track_caller]
    pub fn from_bits(bits: Int<L>) -> Self {
        apply!(Self, FromBits, bits)
    }

    /// HLSL's `f16tof32`: the 16-bit float in the low half.
    #[inline]
    #[track_caller]
    pub fn from_f16_bits(bits: UInt<L>) -> Self {
        Self(L::apply::<1, 1, 2>(Op::UnpackHalves, [bits.words()])[0])
    }
}

macro_rules! integers {
    ($($type:ident $host:ident: $divide:ident $less:ident $shift:ident $min:ident $max:ident $high:ident $to_float:ident;)*) => {$(
        operator!($type, [$host], Add add AddAssign add_assign, IntAdd);
        operator!($type, [$host], Sub sub SubAssign sub_assign, IntSubtract);
        operator!($type, [$host], Mul mul MulAssign mul_assign, IntMultiply);
        operator!($type, [$host], Div div DivAssign div_assign, |a, b| {
            b.eq(Self::literal(0)).select(Self::literal(u32::MAX), apply!(Self, $divide, a, b))
        });
        operator!($type, [$host], Rem rem RemAssign rem_assign, |a, b| a - apply!(Self, $divide, a, b) * b);
        operator!($type, [$host], BitAnd bitand BitAndAssign bitand_assign, IntAnd);
        operator!($type, [$host], BitOr bitor BitOrAssign bitor_assign, IntOr);
        operator!($type, [$host], BitXor bitxor BitXorAssign bitxor_assign, IntXor);
        operator!($type, [$host], Shl shl ShlAssign shl_assign, ShiftLeft);
        operator!($type, [$host], Shr shr ShrAssign shr_assign, $shift);

        impl<L: Lanes> $type<L> {
            methods! {
                /// `self < other`.
                lt(a, other) -> Bool<L> = apply!(Bool<L>, $less, a, other);
                /// `self <= other`.
                le(a, other) -> Bool<L> = !other.lt(a);
                /// `self > other`.
                gt(a, other) -> Bool<L> = other.lt(a);
                /// `self >= other`.
                ge(a, other) -> Bool<L> = !a.lt(other);
                /// `self == other`.
                eq(a, other) -> Bool<L> = apply!(Bool<L>, IntEqual, a, other);
                /// `self != other`.
                ne(a, other) -> Bool<L> = !a.eq(other);
                /// The lesser.
                min(a, other) -> Self = apply!(Self, $min, a, other);
                /// The greater.
                max(a, other) -> Self = apply!(Self, $max, a, other);
                /// Limits to `low..=high`.
                clamp(a, low, high) -> Self = a.max(low).min(high);
                /// How many bits are set.
                count_bits(a) -> Self = apply!(Self, CountBits, a);
                /// The bits in the opposite order.
                reverse_bits(a) -> Self = apply!(Self, ReverseBits, a);
                /// The index of the lowest set bit. If there is none, all the result's bits are set.
                first_bit_low(a) -> Self = apply!(Self, FirstBitLow, a);
                /// The same for the highest that is set or, in a negative number, clear.
                first_bit_high(a) -> Self = apply!(Self, $high, a);
                /// The nearest float.
                to_float(a) -> Float<L> = apply!(Float<L>, $to_float, a);
            }
        }
    )*};
}

integers! {
    Int i32: IntDivide IntLess ShiftRight IntMin IntMax IntFirstBitHigh IntToFloat;
    UInt u32: UnsignedDivide UnsignedLess UnsignedShiftRight UnsignedMin UnsignedMax UnsignedFirstBitHigh UnsignedToFloat;
}

impl<L: Lanes> Int<L> {
    methods! {
        /// The magnitude.
        abs(a) -> Self = apply!(Self, IntAbs, a);
        /// Shifts right as a `u32` would, filling with zeros.
        shr_unsigned(a, count) -> Self = apply!(Self, UnsignedShiftRight, a, count);
        /// The same bits, with no sign.
        to_uint(a) -> UInt<L> = UInt(a.0);
    }
}

impl<L: Lanes> UInt<L> {
    methods! {
        /// The same bits, with a sign.
        to_int(a) -> Int<L> = Int(a.0);
    }
}

impl<L: Lanes> Bool<L> {
    /// `then` in the lanes that are true, `otherwise` in the rest. Both are computed; to skip work,
    /// use [`when!`](crate::when!).
    #[inline]
    pub fn select<T: Value<L>, A, B>(
        self,
        then: impl IntoValue<L, A, Value = T>,
        otherwise: impl IntoValue<L, B, Value = T>,
    ) -> T {
        T::select(self, then.into_value(), otherwise.into_value())
    }

    methods! {
        /// 1 where true, 0 where false.
        to_float(a) -> Float<L> = apply!(Float<L>, BoolToFloat, a);
        /// 1 where true, 0 where false.
        to_int(a) -> Int<L> = apply!(Int<L>, BoolToInt, a);
    }
}
