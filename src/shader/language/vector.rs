//! Vectors of two to four floats in each lane.

use std::ops;

use glam::{Vec2, Vec3, Vec4};

use super::ops::Op;
use super::scalar::{apply, floats, methods, operator, unary_operators};
use super::{Float, Lanes, Operand};

/// Floats that a vector can be put together from: a number, a vector, or a tuple of those. See [`float4!`](crate::float4!).
pub trait Components<L: Lanes>: Copy {
    #[doc(hidden)]
    const COUNT: usize;
    #[doc(hidden)]
    fn write_to(self, floats: &mut [Float<L>]);
}

macro_rules! components {
    ($($($type:ty),* => $count:literal, |$value:ident| $floats:expr;)*) => {$($(
        impl<L: Lanes> Components<L> for $type {
            const COUNT: usize = $count;

            #[inline]
            fn write_to(self, floats: &mut [Float<L>]) {
                let $value = self;
                floats[..$count].copy_from_slice(&$floats);
            }
        }
    )*)*};
}

components! {
    f32, Float<L> => 1, |value| [Float::splat(value)];
    Vec2, Float2<L> => 2, |value| Float2::splat(value).to_array();
    Vec3, Float3<L> => 3, |value| Float3::splat(value).to_array();
}

impl<L: Lanes, A: Components<L>, B: Components<L>> Components<L> for (A, B) {
    const COUNT: usize = A::COUNT + B::COUNT;

    #[inline]
    fn write_to(self, floats: &mut [Float<L>]) {
        self.0.write_to(floats);
        self.1.write_to(&mut floats[A::COUNT..]);
    }
}

macro_rules! vector {
    ($(#[$doc:meta])* $type:ident, $new:ident, $host:ident, $size:literal: $($field:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $type<L: Lanes> {
            $(#[doc = concat!("The ", stringify!($field), " component.")]
            pub $field: Float<L>,)*
        }

        #[doc = concat!("A [`", stringify!($type), "`] of lane values or plain `f32`s.")]
        #[inline]
        pub fn $new<L: Lanes>($($field: impl Operand<Float<L>>),*) -> $type<L> {
            $type { $($field: $field.lanes()),* }
        }

        impl<L: Lanes> $type<L> {
            /// A glam vector in every lane, or a scalar in every component.
            #[inline]
            pub fn splat(value: impl Operand<Self>) -> Self {
                value.lanes()
            }

            /// The components in order.
            #[inline]
            pub fn to_array(self) -> [Float<L>; $size] {
                [$(self.$field),*]
            }

            #[inline]
            pub(crate) fn of([$($field),*]: [L::Word; $size]) -> Self {
                Self { $($field: Float($field)),* }
            }

            #[inline]
            pub(crate) fn words(self) -> [L::Word; $size] {
                [$(self.$field.0),*]
            }

            methods! {
                /// The dot product.
                dot(a, other) -> Float<L> = apply!(Float<L>, Dot, a, other);
                /// The greatest component.
                max_element(a) -> Float<L> = a.to_array()[1..].iter().fold(a.x, |most, &next| most.max(next));
                /// The least component.
                min_element(a) -> Float<L> = a.to_array()[1..].iter().fold(a.x, |least, &next| least.min(next));
                /// The length.
                length(a) -> Float<L> = apply!(Float<L>, Length, a);
                /// The distance to another point.
                distance(a, other) -> Float<L> = apply!(Float<L>, Distance, a, other);
                /// The same direction with length 1. A zero vector gives NaN.
                normalize(a) -> Self = apply!(Self, Normalize, a);
                /// This direction, bounced off a surface with the given unit normal.
                reflect(a, normal) -> Self = apply!(Self, Reflect, a, normal);
                /// This normal, turned round unless `reference` points against `incident`.
                face_forward(a, incident, reference) -> Self = apply!(Self, FaceForward, a, incident, reference);
            }

            /// This unit direction, bent by a surface with the given unit normal and ratio of
            /// refractive indices. Total internal reflection gives zero.
            #[inline]
            #[must_use]
            #[track_caller]
            pub fn refract(self, normal: impl Operand<Self>, ratio: impl Operand<Float<L>>) -> Self {
                apply!(Self, Refract, self, Self::splat(normal), Self::splat(Float::splat(ratio)))
            }
        }

        impl<L: Lanes> From<[Float<L>; $size]> for $type<L> {
            #[inline]
            fn from([$($field),*]: [Float<L>; $size]) -> Self {
                Self { $($field),* }
            }
        }

        impl<L: Lanes, A: Components<L>, B: Components<L>> From<(A, B)> for $type<L> {
            #[inline]
            fn from(parts: (A, B)) -> Self {
                const { assert!(A::COUNT + B::COUNT == $size, "the parts have too many components, or too few") };
                let mut floats = [Float::literal(0); $size];
                parts.write_to(&mut floats);
                floats.into()
            }
        }

        unary_operators! {
            $type Neg neg |a| apply!(Self, Negate, a);
        }

        vector!(@operand $type, $type<L>, |value| value);
        vector!(@operand $type, $host, |value| $type::of(floats::<L, $size>(value.to_array())));
        vector!(@operand $type, Float<L>, |value| $type { $($field: value),* });
        vector!(@operand $type, f32, |value| Float::<L>::splat(value).lanes());
        vector!(@operator $type, $host, Add add AddAssign add_assign Add);
        vector!(@operator $type, $host, Sub sub SubAssign sub_assign Subtract);
        vector!(@operator $type, $host, Mul mul MulAssign mul_assign Multiply);
        vector!(@operator $type, $host, Div div DivAssign div_assign Divide);
        vector!(@operator $type, $host, Rem rem RemAssign rem_assign Remainder);
    };
    (@operand $type:ident, $from:ty, |$value:ident| $body:expr) => {
        impl<L: Lanes> Operand<$type<L>> for $from {
            #[inline]
            fn lanes(self) -> $type<L> {
                let $value = self;
                $body
            }
        }
    };
    (@operator $type:ident, $host:ident, $trait:ident $method:ident $assign_trait:ident $assign:ident $op:ident) => {
        operator!($type, [f32, $host, Float<L>], $trait $method $assign_trait $assign, $op);
        vector!(@mixed $type, $trait $method, $host, Float<L>);
        vector!(@mixed $type, $trait $method, Float<L>, $host);
    };
    (@mixed $type:ident, $trait:ident $method:ident, $left:ty, $right:ty) => {
        impl<L: Lanes> ops::$trait<$right> for $left {
            type Output = $type<L>;

            #[inline]
            #[track_caller]
            fn $method(self, other: $right) -> $type<L> {
                ops::$trait::$method($type::<L>::splat(self), other)
            }
        }
    };
}

vector!(
    /// HLSL's `float2`, in each lane.
    Float2, float2, Vec2, 2: x, y
);
vector!(
    /// HLSL's `float3`, in each lane.
    Float3, float3, Vec3, 3: x, y, z
);
vector!(
    /// HLSL's `float4`, in each lane.
    Float4, float4, Vec4, 4: x, y, z, w
);

impl<L: Lanes> Float2<L> {
    /// Appends a z.
    #[inline]
    pub fn extend(self, z: impl Operand<Float<L>>) -> Float3<L> {
        float3(self.x, self.y, z)
    }
}

impl<L: Lanes> Float3<L> {
    /// Appends a w.
    #[inline]
    pub fn extend(self, w: impl Operand<Float<L>>) -> Float4<L> {
        float4(self.x, self.y, self.z, w)
    }

    methods! {
        /// The cross product.
        cross(a, other) -> Self = apply!(Self, Cross, a, other);
    }
}
