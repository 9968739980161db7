//! The macros that keep shader code inlined into its SIMD kernel.

/// Declares shader code: `impl Shader` blocks, helper functions and structs of lane values.
///
/// The processor's vector instructions are chosen at run time, and only code that is inlined into
/// the chosen kernel gets them; anything else runs many times slower. This macro marks each function
/// in it `#[inline(always)]`, and makes each struct declared with `<L: Lanes>` a
/// [`Value`](crate::Value). It cannot reach closures, so use functions for lane arithmetic.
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

    (@inline $item:item $($rest:tt)*) => { #[inline(always)] $item $crate::shader! { $($rest)* } };

    (@impl [$($head:tt)*] [$($extra:tt)*] { $($members:tt)* } $($rest:tt)*) => {
        #[allow(refining_impl_trait)]
        $($head)* { $($extra)* $crate::shader! { $($members)* } }
        $crate::shader! { $($rest)* }
    };
    (@impl [$($head:tt)*] [] Shader for $($rest:tt)*) => {
        $crate::shader! { @impl [$($head)* Shader for] [const WRAP_THIS_IMPL_IN_THE_SHADER_MACRO: () = ();] $($rest)* }
    };
    (@impl [$($head:tt)*] $extra:tt $next:tt $($rest:tt)*) => {
        $crate::shader! { @impl [$($head)* $next] $extra $($rest)* }
    };

    ($(#[$meta:meta])* impl $($rest:tt)*) => { $crate::shader! { @impl [$(#[$meta])* impl] [] $($rest)* } };
    ($(#[$meta:meta])* $vis:vis fn $($rest:tt)*) => { $crate::shader! { @inline $(#[$meta])* $vis fn $($rest)* } };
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
    ($item:item $($rest:tt)*) => { $item $crate::shader! { $($rest)* } };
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
        $stage.when(
            $condition,
            $otherwise,
            #[inline(always)]
            || $body,
        )
    };
}

/// `repeat!(stage, start, |state| goes_on, { next_state })`: a `while` loop that ends lane by lane,
/// and gives each lane's last state.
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
        $stage.repeat(
            $start,
            #[inline(always)]
            |#[allow(unused_variables)] $state| $goes_on,
            #[inline(always)]
            |#[allow(unused_variables)] $state| $body,
        )
    };
}
