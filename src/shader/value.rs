//! Bundles of lane values: varyings, the results of `when!` and the state of `repeat!`.

use super::{Bool, Float, Float2, Float3, Float3x3, Float4, Float4x4, Int, Lanes};

/// The most floats and integers in a shader's varyings.
pub const MAX_VARYINGS: usize = 64;

/// The most floats in its [`ClipDistance`]s.
pub(super) const MAX_CLIP_DISTANCES: usize = 8;

/// How one word of the varyings is interpolated.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interpolation {
    pub flat: bool,
    pub no_perspective: bool,
    pub centroid: bool,
    pub is_integer: bool,
    pub is_clip_distance: bool,
}

/// Takes a [`Value`] apart.
#[doc(hidden)]
pub trait Writer<L: Lanes> {
    fn word(&mut self, word: Int<L>, mode: Interpolation);
    fn option(&mut self, is_some: bool);
}

/// Supplies the parts of a [`Value`], in the order that they were written.
#[doc(hidden)]
pub trait Reader<L: Lanes> {
    fn word(&mut self) -> Int<L>;
    fn option(&mut self) -> bool;
}

/// Lane values, and tuples, arrays and `Option`s of them.
///
/// [`shader!`](crate::shader!) implements it for each struct declared with `<L: Lanes>`. As a
/// varying, a float is interpolated with perspective unless it is wrapped in [`Flat`],
/// [`NoPerspective`] or [`Centroid`]; integers and booleans are always flat; `None` costs nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not made of lane values",
    note = "turn a plain number into lanes with `Float::splat`, and declare structs inside `shader!`"
)]
pub trait Value<L: Lanes>: Copy {
    #[doc(hidden)]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation);

    #[doc(hidden)]
    fn read(reader: &mut impl Reader<L>) -> Self;

    #[doc(hidden)]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self;
}

impl<L: Lanes> Value<L> for Float<L> {
    #[inline(always)]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        writer.word(Int(L::to_bits(self.0)), mode);
    }

    #[inline(always)]
    fn read(reader: &mut impl Reader<L>) -> Self {
        Self::from_bits(reader.word())
    }

    #[inline(always)]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        Self(L::select(mask.0, then.0, otherwise.0))
    }
}

impl<L: Lanes> Value<L> for Int<L> {
    #[inline(always)]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        writer.word(self, Interpolation { flat: true, is_integer: true, ..mode });
    }

    #[inline(always)]
    fn read(reader: &mut impl Reader<L>) -> Self {
        reader.word()
    }

    #[inline(always)]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        Self(L::int_select(mask.0, then.0, otherwise.0))
    }
}

impl<L: Lanes> Value<L> for Bool<L> {
    #[inline(always)]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        self.to_int().write(writer, mode);
    }

    #[inline(always)]
    fn read(reader: &mut impl Reader<L>) -> Self {
        reader.word().ne(0)
    }

    #[inline(always)]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        mask & then | !mask & otherwise
    }
}

/// Implements [`Value`] for a struct, field by field.
#[doc(hidden)]
#[macro_export]
macro_rules! __value_of_fields {
    ($name:ident: $($field:ident),*) => {
        impl<L: $crate::Lanes> $crate::Value<L> for $name<L> {
            #[inline(always)]
            fn write(self, writer: &mut impl $crate::Writer<L>, mode: $crate::Interpolation) {
                $($crate::Value::write(self.$field, writer, mode);)*
            }

            #[inline(always)]
            fn read(reader: &mut impl $crate::Reader<L>) -> Self {
                Self { $($field: $crate::Value::read(reader)),* }
            }

            #[inline(always)]
            fn select(mask: $crate::Bool<L>, then: Self, otherwise: Self) -> Self {
                Self { $($field: mask.select(then.$field, otherwise.$field)),* }
            }
        }
    };
}
__value_of_fields!(Float2: x, y);
__value_of_fields!(Float3: x, y, z);
__value_of_fields!(Float4: x, y, z, w);
__value_of_fields!(Float3x3: x_axis, y_axis, z_axis);
__value_of_fields!(Float4x4: x_axis, y_axis, z_axis, w_axis);

macro_rules! tuples {
    ($(($($type:ident $index:tt),*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<L: Lanes, $($type: Value<L>),*> Value<L> for ($($type,)*) {
            #[inline(always)]
            fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
                $(self.$index.write(writer, mode);)*
            }

            #[inline(always)]
            fn read(reader: &mut impl Reader<L>) -> Self {
                ($($type::read(reader),)*)
            }

            #[inline(always)]
            fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
                ($(mask.select(then.$index, otherwise.$index),)*)
            }
        }
    )*};
}
tuples!(() (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));

impl<L: Lanes, T: Value<L>, const N: usize> Value<L> for [T; N] {
    #[inline(always)]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        for item in &self {
            item.write(writer, mode);
        }
    }

    #[inline(always)]
    fn read(reader: &mut impl Reader<L>) -> Self {
        const { assert!(N > 0, "an array of lane values needs an element") };
        let mut items = [T::read(reader); N];
        for item in &mut items[1..] {
            *item = T::read(reader);
        }
        items
    }

    #[inline(always)]
    fn select(mask: Bool<L>, then: Self, mut otherwise: Self) -> Self {
        for (item, then) in otherwise.iter_mut().zip(&then) {
            *item = mask.select(*then, *item);
        }
        otherwise
    }
}

/// All lanes share whether it is `Some`. A choice between `Some` and `None` gives `otherwise`.
impl<L: Lanes, T: Value<L>> Value<L> for Option<T> {
    #[inline(always)]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        writer.option(self.is_some());
        if let Some(value) = self {
            value.write(writer, mode);
        }
    }

    #[inline(always)]
    fn read(reader: &mut impl Reader<L>) -> Self {
        if reader.option() { Some(T::read(reader)) } else { None }
    }

    #[inline(always)]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => Some(mask.select(then, otherwise)),
            _ => otherwise,
        }
    }
}

macro_rules! modes {
    ($($(#[$doc:meta])* $name:ident $flag:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<T>(pub T);

        impl<L: Lanes, T: Value<L>> Value<L> for $name<T> {
            #[inline(always)]
            fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
                self.0.write(writer, Interpolation { $flag: true, ..mode });
            }

            #[inline(always)]
            fn read(reader: &mut impl Reader<L>) -> Self {
                Self(T::read(reader))
            }

            #[inline(always)]
            fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
                Self(mask.select(then.0, otherwise.0))
            }
        }
    )*};
}
modes! {
    /// A varying that keeps the first vertex's value: HLSL's `nointerpolation`.
    Flat flat;
    /// A varying that is linear on the screen: HLSL's `noperspective`.
    NoPerspective no_perspective;
    /// A varying that, with MSAA, is evaluated at a covered sample of a partly covered pixel.
    Centroid centroid;
    /// A varying that cuts the primitive away where it is negative: `SV_ClipDistance`. A shader may have eight floats of them.
    ClipDistance is_clip_distance;
}
