//! The primitive operations that every shader is made of.
//!
//! One table gives each its signature and its SIMD form. Lanes that record operations instead of
//! running them implement [`Symbolic`], and see each as an [`Op`].

use super::stream::RawStream;
use super::wide::{Wide, divide_each};
use super::{Bool, Value};
use crate::simd::{F32, I32, Isa, Mask};
use crate::texture::{Lookup, Texture};

/// What runs a shader's body. Shader functions are generic over it, and never name a kind.
pub trait Lanes: Arithmetic + Resources {}

impl<L: Arithmetic + Resources> Lanes for L {}

/// Something that a shader does which the pipeline has to know about beforehand.
#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    VertexStream(RawStream<'a>),
    InstanceStream(RawStream<'a>),
    Position,
    /// The start or end of code that may be skipped or repeated.
    Conditional(bool),
    Discard,
    DepthOutput,
    /// A matrix of the host's is applied.
    Matrix(glam::Mat4),
    /// A texture read with this many coordinates.
    Sample(Lookup<'a>, usize),
    /// A texel load, of integers or not.
    Load(&'a Texture, bool),
}

/// The operations that reach outside the lanes.
pub trait Resources: Arithmetic {
    /// Up to four words, from word `first` on, of the element at each index.
    fn read(stream: RawStream<'_>, index: Self::I, first: usize, count: usize) -> [Self::I; 4];

    /// A filtered texture read.
    fn sample<const N: usize>(lookup: Lookup<'_>, arguments: [Self::F; N]) -> [Self::F; 4];

    /// An unfiltered one, at x, y, layer and level.
    fn load(texture: &Texture, place: [Self::I; 4]) -> [Self::F; 4];

    /// False only if no lane is set.
    fn may_be_set(mask: Self::M) -> bool;

    /// Replaces `state` with `body(state, goes_on(state))` until no lane goes on.
    fn iterate<T: Value<Self>>(
        state: T,
        goes_on: impl Fn(T) -> Bool<Self>,
        body: impl Fn(T, Bool<Self>) -> T,
    ) -> T;

    /// Hears of a discard, if the lanes need more than the mask that their stage keeps.
    #[inline(always)]
    fn discard(_: Self::M) {}

    /// The same for a depth output.
    #[inline(always)]
    fn set_depth(_: Self::M, _: Self::F) {}

    /// Hears of one number of a logged value, which is its `first` or not, in the lanes of a mask.
    #[inline(always)]
    fn log(_name: &str, _word: Self::I, _is_integer: bool, _first: bool, _: Self::M) {}

    /// Tells the probe.
    #[inline(always)]
    fn note(_: Access<'_>) {}
}

/// Lanes that record operations.
pub trait Symbolic: Copy + 'static {
    /// The result of an operation.
    type Node: Copy;

    /// A value from the host.
    fn constant(kind: Kind, bits: u32) -> Self::Node;

    /// An operation on earlier results.
    fn apply(op: Op, operands: &[Self::Node]) -> Self::Node;
}

/// The type of a node: float, integer or mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    F,
    I,
    M,
}

macro_rules! operations {
    ($($name:ident($($operand:ident: $kind:ident),*) -> $result:ident = $simd:expr;)*) => {
        /// The operations within the lanes.
        pub trait Arithmetic: Copy + 'static {
            /// Floats.
            type F: Copy;
            /// Integers.
            type I: Copy;
            /// Masks.
            type M: Copy;

            fn float(value: f32) -> Self::F;
            fn int(value: i32) -> Self::I;
            fn mask(value: bool) -> Self::M;
            $(fn $name($($operand: Self::$kind),*) -> Self::$result;)*
        }

        /// One of [`Arithmetic`]'s operations.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(non_camel_case_types, reason = "each is named after its method")]
        pub enum Op {
            $($name),*
        }

        #[cfg(feature = "gpu")]
        impl Op {
            /// In the order of their numbers.
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];
        }

        impl<S: Isa> Arithmetic for Wide<S> {
            type F = F32<S>;
            type I = I32<S>;
            type M = Mask<S>;

            #[inline(always)]
            fn float(value: f32) -> F32<S> {
                F32::splat(value)
            }
            #[inline(always)]
            fn int(value: i32) -> I32<S> {
                I32::splat(value)
            }
            #[inline(always)]
            fn mask(value: bool) -> Mask<S> {
                Mask::splat(value)
            }
            $(#[inline(always)]
            fn $name($($operand: Self::$kind),*) -> Self::$result {
                $simd
            })*
        }

        impl<T: Symbolic> Arithmetic for T {
            type F = T::Node;
            type I = T::Node;
            type M = T::Node;

            #[inline]
            fn float(value: f32) -> T::Node {
                T::constant(Kind::F, value.to_bits())
            }
            #[inline]
            fn int(value: i32) -> T::Node {
                T::constant(Kind::I, value as u32)
            }
            #[inline]
            fn mask(value: bool) -> T::Node {
                T::constant(Kind::M, value.into())
            }
            $(#[inline]
            fn $name($($operand: T::Node),*) -> T::Node {
                T::apply(Op::$name, &[$($operand),*])
            })*
        }
    };
}

operations! {
    add(a: F, b: F) -> F = a + b;
    sub(a: F, b: F) -> F = a - b;
    mul(a: F, b: F) -> F = a * b;
    div(a: F, b: F) -> F = a / b;
    min(a: F, b: F) -> F = a.min(b);
    max(a: F, b: F) -> F = a.max(b);
    neg(a: F) -> F = -a;
    abs(a: F) -> F = a.abs();
    sqrt(a: F) -> F = a.sqrt();
    floor(a: F) -> F = a.floor();
    ceil(a: F) -> F = a.ceil();
    trunc(a: F) -> F = a.trunc();
    round(a: F) -> F = a.round();
    lt(a: F, b: F) -> M = a.lt(b);
    le(a: F, b: F) -> M = a.le(b);
    eq(a: F, b: F) -> M = a.eq(b);
    select(mask: M, then: F, otherwise: F) -> F = otherwise.replace(mask, then);
    ddx(a: F) -> F = a.within_quads::<0x55>() - a.within_quads::<0x00>();
    ddy(a: F) -> F = a.within_quads::<0xaa>() - a.within_quads::<0x00>();
    ddx_fine(a: F) -> F = a.within_quads::<0xf5>() - a.within_quads::<0xa0>();
    ddy_fine(a: F) -> F = a.within_quads::<0xee>() - a.within_quads::<0x44>();
    to_int(a: F) -> I = a.to_int_saturating();
    canonical(a: F) -> F = a.canonical();
    to_bits(a: F) -> I = a.bits();

    int_add(a: I, b: I) -> I = a + b;
    int_sub(a: I, b: I) -> I = a - b;
    int_mul(a: I, b: I) -> I = a * b;
    int_div(a: I, b: I) -> I = divide_each(a, b);
    int_min(a: I, b: I) -> I = a.min(b);
    int_max(a: I, b: I) -> I = a.max(b);
    int_and(a: I, b: I) -> I = a & b;
    int_or(a: I, b: I) -> I = a | b;
    int_xor(a: I, b: I) -> I = a ^ b;
    shl(a: I, b: I) -> I = a.shl_each(b);
    shr(a: I, b: I) -> I = a.shr_each(b);
    shr_unsigned(a: I, b: I) -> I = a.shr_unsigned_each(b);
    int_lt(a: I, b: I) -> M = a.lt(b);
    int_eq(a: I, b: I) -> M = a.eq(b);
    int_select(mask: M, then: I, otherwise: I) -> I = otherwise.replace(mask, then);
    to_float(a: I) -> F = a.to_float();
    from_bits(a: I) -> F = a.as_float();

    and(a: M, b: M) -> M = a & b;
    or(a: M, b: M) -> M = a | b;
    xor(a: M, b: M) -> M = a ^ b;
    not(a: M) -> M = !a;
}
