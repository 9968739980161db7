//! Shaders: Rust functions, generic over the lanes that run them.
//!
//! One body is compiled for each kind of [`Lanes`]: sixteen SIMD lanes that draw; a probe that only
//! notes what the shader uses, so that the pipeline can take every shortcut that is safe; and a trace
//! that lists its operations for a GPU.

mod backend;
mod buffer;
mod early;
mod forward;
mod logs;
mod macros;
mod math;
mod matrix;
mod output;
mod plain;
mod probe;
mod program;
mod sampling;
mod scalar;
mod stage;
mod stream;
mod thread;
#[cfg(feature = "gpu")]
pub(crate) mod trace;
mod value;
mod vector;
mod wide;

pub use backend::Lanes;
pub use buffer::Buffer;
pub use logs::Logged;
pub use matrix::{Float3x3, Float4x4};
pub use output::{Color, MAX_TARGETS, Output};
pub use plain::{Call, Plain, Shaded};
pub use sampling::Coordinates;
pub use scalar::{Bool, Float, Int, Operand};
pub use stage::{Pixel, Stage, Vertex};
pub use stream::{Element, PackedColor, Source, Stream};
pub use value::{
    Centroid, ClipDistance, Flat, Interpolation, MAX_VARYINGS, NoPerspective, Reader, Value, Writer,
};
pub use vector::{Float2, Float3, Float4, float2, float3, float4};

#[cfg(feature = "gpu")]
pub(crate) use backend::{Kind, Op};
pub(crate) use logs::Listener;
pub(crate) use plain::shown;
pub(crate) use probe::{Layout, ProbeMode, Reflection};
pub(crate) use program::{Borrowed, PixelBatch, Program, VertexIds};
pub(crate) use thread::ThreadSettings;

/// A vertex and a pixel function. The value's fields are its constants, buffers and textures.
///
/// Implement it inside [`shader!`](crate::shader!), which keeps it at full speed. The functions may
/// run more than once for a vertex or pixel, or not at all for a hidden one, so they should depend
/// only on their arguments and on `self`.
pub trait Shader: Sync {
    /// What the vertex function hands to the pixel function.
    type Varyings<L: Lanes>: Value<L>;

    /// Returns the vertex's position in clip space, and its varyings.
    fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>);

    /// Returns a colour, a tuple of up to eight for several targets, or `()` for none.
    fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, varyings: Self::Varyings<L>) -> impl Output<L>;

    /// If the compiler asks for this, wrap the `impl` in `shader!( ... );`.
    #[doc(hidden)]
    const WRAP_THIS_IMPL_IN_THE_SHADER_MACRO: ();
}

impl<T: Shader> Shader for &T {
    type Varyings<L: Lanes> = T::Varyings<L>;

    #[inline(always)]
    fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
        T::vertex(self, vertex)
    }

    #[inline(always)]
    fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, varyings: Self::Varyings<L>) -> impl Output<L> {
        T::pixel(self, pixel, varyings)
    }

    const WRAP_THIS_IMPL_IN_THE_SHADER_MACRO: () = ();
}
