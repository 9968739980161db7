//! The macros that shaders are written with.

/// Declares shader code. It makes each struct declared with `<L: Lanes>` a [`Value`](crate::Value), and lets a
/// pixel function name the type that it returns. Helper functions and closures may stand anywhere.
///
/// ```
/// use rastrum::prelude::*;
///
/// struct Ripple {
///     time: f32,
/// }
///
/// shader!(
///     fn wave<L: Lanes>(distance: Float<L>, time: f32) -> Float<L> {
///         (distance * 20.0 - time).sin() * 0.5 + 0.5
///     }
///
///     impl Shader for Ripple {
///         type Varyings<L: Lanes> = Float2<L>;
///
///         fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
///             let corner = vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]);
///             (corner.extend(0.0).extend(1.0), corner)
///         }
///
///         fn pixel<L: Lanes>(&self, _: &Pixel<L>, at: Float2<L>) -> Float4<L> {
///             Float3::splat(wave(at.length(), self.time)).extend(1.0)
///         }
///     }
/// );
/// ```
#[macro_export]
macro_rules! shader {
    () => {};

    (
        $(#[$meta:meta])* $vis:vis struct $name:ident<$lanes:ident: Lanes> {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
        }
        $($rest:tt)*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $vis struct $name<$lanes: $crate::Lanes> { $($(#[$field_meta])* $field_vis $field: $type),* }
        $crate::__value_of_fields!($name: $($field),*);
        $crate::shader! { $($rest)* }
    };
    ($item:item $($rest:tt)*) => { #[allow(refining_impl_trait)] $item $crate::shader! { $($rest)* } };
}

/// `when!(stage, condition, otherwise, { body })`: the body's value in the lanes where the condition
/// holds, `otherwise` in the rest.
///
/// The body is skipped if no lane wants it. It cannot assign to variables outside itself. A discard
/// or depth output in it applies only to its lanes, and derivatives in it see the whole quad.
///
/// ```
/// # use rastrum::prelude::*;
/// shader!(
///     fn highlight<L: Lanes>(stage: &Stage<L>, cosine: Float<L>) -> Float<L> {
///         when!(stage, cosine.gt(0.0), Float::splat(0.0), { cosine.pow(40.0) })
///     }
/// );
/// ```
#[macro_export]
macro_rules! when {
    ($stage:expr, $condition:expr, $otherwise:expr, $body:block $(,)?) => {
        $stage.when($condition, $otherwise, || $body)
    };
}

/// `repeat!(stage, start, |state| goes_on, { next_state })`: a `while` loop that ends lane by lane,
/// and gives each lane's last state. To leave it midway, start the body with `|exit|`: see [`Exit`](crate::Exit).
///
/// ```
/// # use rastrum::prelude::*;
/// shader!(
///     fn mandelbrot<L: Lanes>(stage: &Stage<L>, c: Float2<L>) -> Int<L> {
///         let (steps, _) = repeat!(stage, (Int::splat(0), c), |(steps, z)| steps.lt(99) & z.dot(z).lt(4.0), {
///             (steps + 1, float2(z.x * z.x - z.y * z.y, z.x * z.y * 2.0) + c)
///         });
///         steps
///     }
/// );
/// ```
#[macro_export]
macro_rules! repeat {
    ($stage:expr, $start:expr, |$state:pat_param| $goes_on:expr, $body:block $(,)?) => {
        $crate::repeat!($stage, $start, |$state| $goes_on, |_| $body)
    };
    ($stage:expr, $start:expr, |$state:pat_param| $goes_on:expr, |$exit:pat_param| $body:block $(,)?) => {
        $stage.repeat(
            $start,
            |#[allow(unused_variables)] $state| $goes_on,
            |#[allow(unused_variables)] $state, $exit| $body,
        )
    };
}

/// A [`Float3`](crate::Float3) from numbers and smaller vectors, as in HLSL: `float3!(uv, 0.0)`.
#[macro_export]
macro_rules! float3 {
    ($($part:expr),+ $(,)?) => {
        $crate::Float3::from($crate::__pairs!($($part),+))
    };
}

/// A [`Float4`](crate::Float4) from numbers and smaller vectors, as in HLSL: `float4!(color, 1.0)`.
#[macro_export]
macro_rules! float4 {
    ($($part:expr),+ $(,)?) => {
        $crate::Float4::from($crate::__pairs!($($part),+))
    };
}

/// Nests a list as pairs.
#[doc(hidden)]
#[macro_export]
macro_rules! __pairs {
    ($only:expr) => {
        $only
    };
    ($first:expr, $($rest:expr),+) => {
        ($first, $crate::__pairs!($($rest),+))
    };
}
