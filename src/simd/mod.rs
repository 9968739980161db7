//! Sixteen-lane vectors, on an instruction set chosen at run time.
//!
//! Every operation here gives the same bits at every level: there are no estimates and no fused
//! multiply-add. Kernels are generic over an [`Isa`], marked `#[inline(always)]` and entered
//! through [`dispatch!`]. A closure or `array::map` in a kernel is compiled without the level's
//! instructions, so kernels use loops and [`four!`] instead.

mod float;
mod int;
mod level;
mod mask;
mod memory;
mod native;
mod regions;

pub use float::F32;
pub use int::I32;
pub use level::{Baseline, Cpu, Isa, SimdLevel, enter, tokens};
pub use mask::Mask;
pub use memory::{
    GatherIndices, Row, Slot, gather, gather_halves, gather_pairs, gather_slots, gather_unaligned,
    join_quads, load_slots, prefetch, scatter_slots, store_quads, transpose,
};
pub use regions::{Region, Regions};

pub(crate) use level::dispatch;

/// Lanes in a vector: four 2x2 quads of pixels, or sixteen vertices or primitives.
pub const LANES: usize = 16;

/// The most vectors of pixels that go through each stage together.
pub const PIXEL_BATCH: usize = 16;

/// A vector, or a scalar that stands for one.
pub trait Broadcast<V> {
    /// The value in every lane.
    fn broadcast(self) -> V;
}

/// An array of four values, with the body unrolled for the indices 0 to 3.
macro_rules! four {
    (|$i:ident| $body:expr) => {
        [
            {
                let $i = 0usize;
                $body
            },
            {
                let $i = 1usize;
                $body
            },
            {
                let $i = 2usize;
                $body
            },
            {
                let $i = 3usize;
                $body
            },
        ]
    };
}
pub(crate) use four;

/// One vector operation as a function of its own. Optimised builds inline it; debug builds call
/// it, which keeps their code and stack frames small.
macro_rules! leaf {
    ($body:expr) => {
        fearless_simd::Simd::vectorize(
            crate::simd::level::token::<S>(),
            #[inline(always)]
            move || $body,
        )
    };
}
pub(crate) use leaf;

/// Converts between a type's array and `fearless_simd`'s vector. Holding the vector itself would
/// align the type to 64 bytes, and the padding that an `Option` of it then has keeps it out of registers.
macro_rules! registers {
    ($type:ident: $vector:ident) => {
        impl<S: Isa> $type<S> {
            #[inline(always)]
            pub(super) fn of(raw: $vector<S>) -> Self {
                Self(raw.to_array(), PhantomData)
            }

            #[inline(always)]
            pub(super) fn raw(self) -> $vector<S> {
                $vector::simd_from(crate::simd::level::token::<S>(), self.0)
            }
        }
    };
}
use registers;

/// Implements operators, and their assigning forms, for any right side that broadcasts to the type.
macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident $assign_trait:ident $assign:ident),*) => {$(
        impl<S: Isa, R: Broadcast<Self>> std::ops::$trait<R> for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: R) -> Self {
                let other = other.broadcast();
                leaf!(Self::of(std::ops::$trait::$method(self.raw(), other.raw())))
            }
        }
        impl<S: Isa, R: Broadcast<Self>> std::ops::$assign_trait<R> for $type<S> {
            #[inline(always)]
            fn $assign(&mut self, other: R) {
                *self = std::ops::$trait::$method(*self, other);
            }
        }
    )*
        impl<S: Isa> Broadcast<Self> for $type<S> {
            #[inline(always)]
            fn broadcast(self) -> Self {
                self
            }
        }
    };
}
use operators;

/// Methods that combine a vector with any right side that broadcasts to its type.
macro_rules! binary_methods {
    ($($(#[$doc:meta])* $name:ident($a:ident, $b:ident) -> $out:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self, other: impl Broadcast<Self>) -> $out {
            let ($a, $b) = (self.raw(), other.broadcast().raw());
            leaf!($body)
        }
    )*};
}
use binary_methods;

/// Methods of one vector.
macro_rules! unary_methods {
    ($($(#[$doc:meta])* $name:ident($a:ident) -> $out:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self) -> $out {
            let $a = self.raw();
            leaf!($body)
        }
    )*};
}
use unary_methods;

/// The indices of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}
