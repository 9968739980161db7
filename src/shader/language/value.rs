//! Bundles of lane values: varyings, the results of `when!` and the state of `repeat!`.

use glam::{Vec2, Vec3, Vec4};

use super::ops::Op;
use super::scalar::apply;
use super::{Bool, Float, Float2, Float2x2, Float3, Float3x3, Float4, Float4x4, Int, Lanes, UInt};

/// The most floats and integers in a shader's varyings.
pub const MAX_VARYINGS: usize = 64;

/// The most floats in its [`ClipDistance`]s.
pub(crate) const MAX_CLIP_DISTANCES: usize = 8;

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

/// Takes a [`Value`] apart. A float is only carried as an `Int`.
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

/// A [`Value`], or a plain number or glam vector that stands for one. `Kind` only keeps the two apart.
pub trait IntoValue<L: Lanes, Kind> {
    /// What it stands for.
    type Value: Value<L>;

    /// The value in every lane.
    fn into_value(self) -> Self::Value;
}

impl<L: Lanes, T: Value<L>> IntoValue<L, L> for T {
    type Value = T;

    #[inline]
    fn into_value(self) -> T {
        self
    }
}

macro_rules! host_values {
    ($($host:ident $type:ident),*) => {$(
        impl<L: Lanes> IntoValue<L, ()> for $host {
            type Value = $type<L>;

            #[inline]
            fn into_value(self) -> $type<L> {
                $type::splat(self)
            }
        }
    )*};
}

host_values!(f32 Float, i32 Int, bool Bool, Vec2 Float2, Vec3 Float3, Vec4 Float4);

impl<L: Lanes> Value<L> for Float<L> {
    #[inline]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        writer.word(Int(self.0), mode);
    }

    #[inline]
    fn read(reader: &mut impl Reader<L>) -> Self {
        Self(reader.word().0)
    }

    #[inline]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        apply!(Self, Select, mask, then, otherwise)
    }
}

impl<L: Lanes> Value<L> for Int<L> {
    #[inline]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        writer.word(self, Interpolation { flat: true, is_integer: true, ..mode });
    }

    #[inline]
    fn read(reader: &mut impl Reader<L>) -> Self {
        reader.word()
    }

    #[inline]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        apply!(Self, IntSelect, mask, then, otherwise)
    }
}

impl<L: Lanes> Value<L> for UInt<L> {
    #[inline]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        self.to_int().write(writer, mode);
    }

    #[inline]
    fn read(reader: &mut impl Reader<L>) -> Self {
        reader.word().to_uint()
    }

    #[inline]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        apply!(Self, IntSelect, mask, then, otherwise)
    }
}

impl<L: Lanes> Value<L> for Bool<L> {
    #[inline]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        self.to_int().write(writer, mode);
    }

    #[inline]
    fn read(reader: &mut impl Reader<L>) -> Self {
        apply!(Self, IntToBool, reader.word())
    }

    #[inline]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        apply!(Self, BoolSelect, mask, then, otherwise)
    }
}

/// Implements [`Value`] for a struct, field by field.
#[doc(hidden)]
#[macro_export]
macro_rules! __value_of_fields {
    ($name:ident: $($field:ident),*) => {
        impl<L: $crate::Lanes> $crate::Value<L> for $name<L> {
            #[inline]
            fn write(self, writer: &mut impl $crate::Writer<L>, mode: $crate::Interpolation) {
                $($crate::Value::write(self.$field, writer, mode);)*
            }

            #[inline]
            fn read(reader: &mut impl $crate::Reader<L>) -> Self {
                Self { $($field: $crate::Value::read(reader)),* }
            }

            #[inline]
            fn select(mask: $crate::Bool<L>, then: Self, otherwise: Self) -> Self {
                Self { $($field: $crate::Value::select(mask, then.$field, otherwise.$field)),* }
            }
        }
    };
}
__value_of_fields!(Float2: x, y);
__value_of_fields!(Float3: x, y, z);
__value_of_fields!(Float4: x, y, z, w);
__value_of_fields!(Float2x2: x_axis, y_axis);
__value_of_fields!(Float3x3: x_axis, y_axis, z_axis);
__value_of_fields!(Float4x4: x_axis, y_axis, z_axis, w_axis);

macro_rules! tuples {
    ($(($($type:ident $index:tt),*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<L: Lanes, $($type: Value<L>),*> Value<L> for ($($type,)*) {
            #[inline]
            fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
                $(self.$index.write(writer, mode);)*
            }

            #[inline]
            fn read(reader: &mut impl Reader<L>) -> Self {
                ($($type::read(reader),)*)
            }

            #[inline]
            fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
                ($($type::select(mask, then.$index, otherwise.$index),)*)
            }
        }
    )*};
}
tuples!(() (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));

impl<L: Lanes, T: Value<L>, const N: usize> Value<L> for [T; N] {
    #[inline]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        for item in &self {
            item.write(writer, mode);
        }
    }

    #[inline]
    fn read(reader: &mut impl Reader<L>) -> Self {
        const { assert!(N > 0, "an array of lane values needs an element") };
        let mut items = [T::read(reader); N];
        for item in &mut items[1..] {
            *item = T::read(reader);
        }
        items
    }

    #[inline]
    fn select(mask: Bool<L>, then: Self, mut otherwise: Self) -> Self {
        for (item, then) in otherwise.iter_mut().zip(&then) {
            *item = T::select(mask, *then, *item);
        }
        otherwise
    }
}

/// All lanes share whether it is `Some`. A choice between `Some` and `None` gives `otherwise`.
impl<L: Lanes, T: Value<L>> Value<L> for Option<T> {
    #[inline]
    fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
        writer.option(self.is_some());
        if let Some(value) = self {
            value.write(writer, mode);
        }
    }

    #[inline]
    fn read(reader: &mut impl Reader<L>) -> Self {
        if reader.option() { Some(T::read(reader)) } else { None }
    }

    #[inline]
    fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => Some(T::select(mask, then, otherwise)),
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
            #[inline]
            fn write(self, writer: &mut impl Writer<L>, mode: Interpolation) {
                self.0.write(writer, Interpolation { $flag: true, ..mode });
            }

            #[inline]
            fn read(reader: &mut impl Reader<L>) -> Self {
                Self(T::read(reader))
            }

            #[inline]
            fn select(mask: Bool<L>, then: Self, otherwise: Self) -> Self {
                Self(T::select(mask, then.0, otherwise.0))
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
