//! Vectors of two to four floats in each lane.

use std::ops;

use glam::{Vec2, Vec3, Vec4};

use super::scalar::{methods, operator};
use super::{Float, Lanes, Operand};

macro_rules! vector {
    ($(#[$doc:meta])* $type:ident, $new:ident, $host:ident, $size:literal: $first:ident $(, $rest:ident)*) => {
        vector!(@all $(#[$doc])* $type, $new, $host, $size: $first $(, $rest)*);

        impl<L: Lanes> $type<L> {
            methods! {
                /// The dot product.
                dot(a, other) -> Float<L> = a.$first * other.$first $(+ a.$rest * other.$rest)*;
                /// The greatest component.
                max_element(a) -> Float<L> = a.$first$(.max(a.$rest))*;
                /// The least component.
                min_element(a) -> Float<L> = a.$first$(.min(a.$rest))*;
                /// The length.
                length(a) -> Float<L> = a.dot(a).sqrt();
                /// The distance to another point.
                distance(a, other) -> Float<L> = (a - other).length();
                /// The same direction with length 1. A zero vector gives NaN.
                normalize(a) -> Self = a * a.dot(a).rsqrt();
                /// This direction, bounced off a surface with the given unit normal.
                reflect(a, normal) -> Self = a - normal * (a.dot(normal) * 2.0);
            }

            /// This unit direction, bent by a surface with the given unit normal and ratio of
            /// refractive indices. Total internal reflection gives zero.
            #[inline(always)]
            #[must_use]
            pub fn refract(self, normal: impl Operand<Self>, ratio: impl Operand<Float<L>>) -> Self {
                let (normal, ratio): (Self, Float<L>) = (normal.lanes(), ratio.lanes());
                let cosine = self.dot(normal);
                let squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
                squared.lt(0.0).select(Self::splat(0.0), self * ratio - normal * (ratio * cosine + squared.sqrt()))
            }
        }
    };
    (@all $(#[$doc:meta])* $type:ident, $new:ident, $host:ident, $size:literal: $($field:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $type<L: Lanes> {
            $(#[doc = concat!("The ", stringify!($field), " component.")] pub $field: Float<L>,)*
        }

        #[doc = concat!("A [`", stringify!($type), "`] of lane values or plain `f32`s.")]
        #[inline(always)]
        pub fn $new<L: Lanes>($($field: impl Operand<Float<L>>),*) -> $type<L> {
            $type { $($field: $field.lanes()),* }
        }

        impl<L: Lanes> $type<L> {
            /// A glam vector in every lane, or a scalar in every component.
            #[inline(always)]
            pub fn splat(value: impl Operand<Self>) -> Self {
                value.lanes()
            }

            /// The components in order.
            #[inline(always)]
            pub fn to_array(self) -> [Float<L>; $size] {
                [$(self.$field),*]
            }
        }

        impl<L: Lanes> From<[Float<L>; $size]> for $type<L> {
            #[inline(always)]
            fn from([$($field),*]: [Float<L>; $size]) -> Self {
                Self { $($field),* }
            }
        }

        vector!(@operand $type, $type<L>, |value| value);
        vector!(@operand $type, $host, |value| $new($(value.$field),*));
        vector!(@operand $type, Float<L>, |value| $type { $($field: value),* });
        vector!(@operand $type, f32, |value| Float::<L>::splat(value).lanes());
        vector!(@operator $type, $host, Add add AddAssign add_assign: $($field),*);
        vector!(@operator $type, $host, Sub sub SubAssign sub_assign: $($field),*);
        vector!(@operator $type, $host, Mul mul MulAssign mul_assign: $($field),*);
        vector!(@operator $type, $host, Div div DivAssign div_assign: $($field),*);
        vector!(@operator $type, $host, Rem rem RemAssign rem_assign: $($field),*);

        impl<L: Lanes> ops::Neg for $type<L> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),* }
            }
        }
    };
    (@operand $type:ident, $from:ty, |$value:ident| $body:expr) => {
        impl<L: Lanes> Operand<$type<L>> for $from {
            #[inline(always)]
            fn lanes(self) -> $type<L> {
                let $value = self;
                $body
            }
        }
    };
    (@operator $type:ident, $host:ident, $trait:ident $method:ident $assign_trait:ident $assign:ident: $($field:ident),*) => {
        operator!($type, [f32, $host, Float<L>], $trait $method $assign_trait $assign,
            |a, b| Self { $($field: ops::$trait::$method(a.$field, b.$field)),* });

        impl<L: Lanes> ops::$trait<Float<L>> for $host {
            type Output = $type<L>;
            #[inline(always)]
            fn $method(self, other: Float<L>) -> $type<L> {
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
    #[inline(always)]
    pub fn extend(self, z: impl Operand<Float<L>>) -> Float3<L> {
        float3(self.x, self.y, z)
    }
}

impl<L: Lanes> Float3<L> {
    /// Appends a w.
    #[inline(always)]
    pub fn extend(self, w: impl Operand<Float<L>>) -> Float4<L> {
        float4(self.x, self.y, self.z, w)
    }

    methods! {
        /// The x and y components.
        xy(a) -> Float2<L> = float2(a.x, a.y);
        /// The x and z components.
        xz(a) -> Float2<L> = float2(a.x, a.z);
        /// The cross product.
        cross(a, other) -> Self =
            float3(a.y * other.z - a.z * other.y, a.z * other.x - a.x * other.z, a.x * other.y - a.y * other.x);
    }
}

impl<L: Lanes> Float4<L> {
    methods! {
        /// The x and y components.
        xy(a) -> Float2<L> = float2(a.x, a.y);
        /// The z and w components.
        zw(a) -> Float2<L> = float2(a.z, a.w);
        /// All but w: of a colour, all but alpha.
        xyz(a) -> Float3<L> = float3(a.x, a.y, a.z);
    }
}
