//! Matrices that differ from lane to lane, and glam's matrices applied to lanes.
//!
//! As in glam, vectors are columns: `clip_from_world * position`.

use std::ops;

use glam::{Mat2, Mat3, Mat4};

use super::ops::Op;
use super::{Float, Float2, Float3, Float4, Lanes, Note, Operand};

trait Widened {
    fn widened(self) -> Mat4;
}

impl Widened for Mat2 {
    #[inline]
    fn widened(self) -> Mat4 {
        Mat3::from_mat2(self).widened()
    }
}

impl Widened for Mat3 {
    #[inline]
    fn widened(self) -> Mat4 {
        Mat4::from_mat3(self)
    }
}

impl Widened for Mat4 {
    #[inline]
    fn widened(self) -> Mat4 {
        self
    }
}

macro_rules! matrix {
    ($(#[$doc:meta])* $type:ident, $host:ident, $column:ident: $first:ident $x:ident $(, $axis:ident $weight:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $type<L: Lanes> {
            /// The first column.
            pub $first: $column<L>,
            $(#[doc = concat!("The column that ", stringify!($weight), " multiplies.")] pub $axis: $column<L>,)*
        }

        impl<L: Lanes> $type<L> {
            /// The same matrix in every lane.
            #[inline]
            pub fn splat(matrix: $host) -> Self {
                Self { $first: matrix.$first.lanes(), $($axis: matrix.$axis.lanes()),* }
            }

            /// The same with its rows as columns.
            #[inline]
            #[must_use]
            pub fn transpose(self) -> Self {
                let columns = [self.$first $(, self.$axis)*];
                Self {
                    $first: columns.map(|column| column.$x).into(),
                    $($axis: columns.map(|column| column.$weight).into(),)*
                }
            }

            /// The determinant.
            #[inline]
            #[track_caller]
            pub fn determinant(self) -> Float<L> {
                Float::of(L::apply(Op::Determinant, [self.$first.words() $(, self.$axis.words())*]))
            }
        }

        impl<L: Lanes> ops::Mul<$column<L>> for $type<L> {
            type Output = $column<L>;
            #[inline]
            #[track_caller]
            fn mul(self, vector: $column<L>) -> $column<L> {
                self.$first * vector.$x $(+ self.$axis * vector.$weight)*
            }
        }

        impl<L: Lanes> ops::Mul<$column<L>> for $host {
            type Output = $column<L>;
            #[inline]
            #[track_caller]
            fn mul(self, vector: $column<L>) -> $column<L> {
                L::note(Note::Matrix(self.widened()));
                $type::splat(self) * vector
            }
        }

        impl<L: Lanes> ops::Mul<$type<L>> for $host {
            type Output = $type<L>;

            #[inline]
            #[track_caller]
            fn mul(self, other: $type<L>) -> $type<L> {
                $type::splat(self) * other
            }
        }

        impl<L: Lanes> ops::Mul<$host> for $type<L> {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn mul(self, other: $host) -> Self {
                self * Self::splat(other)
            }
        }

        impl<L: Lanes> ops::Mul for $type<L> {
            type Output = Self;
            #[inline]
            #[track_caller]
            fn mul(self, other: Self) -> Self {
                Self { $first: self * other.$first, $($axis: self * other.$axis),* }
            }
        }

        impl<L: Lanes> ops::Mul<Float<L>> for $type<L> {
            type Output = Self;
            #[inline]
            #[track_caller]
            fn mul(self, scale: Float<L>) -> Self {
                Self { $first: self.$first * scale, $($axis: self.$axis * scale),* }
            }
        }

        impl<L: Lanes> ops::Add for $type<L> {
            type Output = Self;
            #[inline]
            fn add(self, other: Self) -> Self {
                Self { $first: self.$first + other.$first, $($axis: self.$axis + other.$axis),* }
            }
        }
    };
}

matrix!(
    /// A 2x2 matrix in each lane, such as a rotation in the plane.
    Float2x2, Mat2, Float2: x_axis x, y_axis y
);
matrix!(
    /// A 3x3 matrix in each lane, such as a tangent frame.
    Float3x3, Mat3, Float3: x_axis x, y_axis y, z_axis z
);
matrix!(
    /// A 4x4 matrix in each lane, such as an instance's transform or a blend of joints.
    Float4x4, Mat4, Float4: x_axis x, y_axis y, z_axis z, w_axis w
);

impl<L: Lanes> Float4x4<L> {
    /// The upper left 3x3, which turns and scales directions.
    ///
    /// ```
    /// # use rastrum::{Plain, prelude::*};
    /// let matrix = Float4x4::<Plain>::splat(Mat4::from_translation(Vec3::X) * Mat4::from_scale(Vec3::splat(2.0)));
    /// assert_eq!((matrix.linear_part() * Float3::splat(Vec3::Y)).get(), Vec3::Y * 2.0);
    /// ```
    #[inline]
    pub fn linear_part(self) -> Float3x3<L> {
        Float3x3 { x_axis: self.x_axis.xyz(), y_axis: self.y_axis.xyz(), z_axis: self.z_axis.xyz() }
    }
}
