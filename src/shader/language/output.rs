//! What a pixel function may return.

use super::{Float, Float4, Int, Lanes, float4};

/// The most colour targets in a pass.
pub const MAX_TARGETS: usize = 8;

/// Receives a pixel function's colours. An integer one is only carried as a `Float4`.
pub trait ColorSink<L: Lanes> {
    fn set(&mut self, index: usize, color: Float4<L>, is_integer: bool);
}

impl<L: Lanes, F: FnMut(usize, Float4<L>, bool)> ColorSink<L> for F {
    #[inline]
    fn set(&mut self, index: usize, color: Float4<L>, is_integer: bool) {
        self(index, color, is_integer);
    }
}

/// The value for one target: a [`Float4`], a [`Float`] (red, with alpha 1), or for an integer target an [`Int`]
/// or an array of two or four.
pub trait Color<L: Lanes> {
    #[doc(hidden)]
    fn emit_at(self, index: usize, target: &mut impl ColorSink<L>);
}

impl<L: Lanes> Color<L> for Float4<L> {
    #[inline]
    fn emit_at(self, index: usize, target: &mut impl ColorSink<L>) {
        target.set(index, self, false);
    }
}

impl<L: Lanes> Color<L> for Float<L> {
    #[inline]
    fn emit_at(self, index: usize, target: &mut impl ColorSink<L>) {
        target.set(index, float4(self, 0.0, 0.0, 1.0), false);
    }
}

impl<L: Lanes> Color<L> for Int<L> {
    #[inline]
    fn emit_at(self, index: usize, target: &mut impl ColorSink<L>) {
        [self, Int::splat(0)].emit_at(index, target);
    }
}

impl<L: Lanes> Color<L> for [Int<L>; 2] {
    #[inline]
    fn emit_at(self, index: usize, target: &mut impl ColorSink<L>) {
        [self[0], self[1], Int::splat(0), Int::splat(1)].emit_at(index, target);
    }
}

impl<L: Lanes> Color<L> for [Int<L>; 4] {
    #[inline]
    fn emit_at(self, index: usize, target: &mut impl ColorSink<L>) {
        target.set(index, Float4::of(self.map(|channel| channel.0)), true);
    }
}

/// A pixel function's result: `()`, one [`Color`], or a tuple with one for each target.
#[diagnostic::on_unimplemented(
    message = "a pixel function cannot return `{Self}`",
    note = "return a `Float4`, such as `color.extend(1.0)`, or a tuple of them for several targets"
)]
pub trait Output<L: Lanes> {
    #[doc(hidden)]
    fn emit(self, target: &mut impl ColorSink<L>);
}

macro_rules! single_outputs {
    ($($type:ty),*) => {$(
        impl<L: Lanes> Output<L> for $type {
            #[inline]
            fn emit(self, target: &mut impl ColorSink<L>) {
                self.emit_at(0, target);
            }
        }
    )*};
}
single_outputs!(Float4<L>, Float<L>, Int<L>, [Int<L>; 2], [Int<L>; 4]);

macro_rules! tuple_outputs {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<L: Lanes, $($type: Color<L>),*> Output<L> for ($($type,)*) {
            #[inline]
            fn emit(self, _target: &mut impl ColorSink<L>) {
                $(self.$index.emit_at($index, _target);)*
            }
        }
    )*};
}
tuple_outputs!(() (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5) (A 0, B 1, C 2, D 3, E 4, F 5, G 6) (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7));
