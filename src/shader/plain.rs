//! Calls a shader's functions on one vertex or pixel, for unit tests.

use glam::{Vec2, Vec3, Vec4};

use super::logs::{Listener, Logged};
use super::output::ColorSink;
use super::probe::{ProbeMode, Reflection};
use super::wide::Wide;
use super::{Bool, Float, Float2, Float3, Float4, Int, Output, Pixel, Shader, Vertex};
use crate::error::{Error, Result};
use crate::simd::Baseline;

/// Lanes that all hold one value, which `get` returns. They give the bits that drawing does, but
/// every derivative is zero.
pub type Plain = Wide<Baseline>;

/// What a pixel function did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shaded {
    /// Each output. Integers are unsigned, as the nearest floats.
    pub colors: Vec<Vec4>,
    /// Whether it discarded the pixel.
    pub is_discarded: bool,
    /// The depth, if it can set that.
    pub depth: Option<f32>,
    /// What it logged, in order.
    pub logs: Vec<Logged>,
}

/// Calls a [`Shader`]'s functions with no pass. Every shader has it.
///
/// ```
/// use rastrum::prelude::*;
///
/// struct Fade;
///
/// shader!(
///     impl Shader for Fade {
///         type Varyings<L: Lanes> = Float<L>;
///
///         fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float<L>) {
///             let x = vertex.read([-1.0, 0.5]);
///             (float4(x, 0.0, 0.0, 1.0), x * x)
///         }
///
///         fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, level: Float<L>) -> Float4<L> {
///             pixel.discard_if(level.gt(0.9));
///             Float4::splat(1.0 - level)
///         }
///     }
/// );
///
/// let (position, level) = Fade.call_vertex(1, 0)?;
/// assert_eq!((position.x, level.get()), (0.5, 0.25));
/// assert_eq!(Fade.call_pixel(Vec4::W, level)?.colors, [Vec4::splat(0.75)]);
/// assert!(Fade.call_pixel(Vec4::W, Float::splat(1.0))?.is_discarded);
/// # Ok::<(), rastrum::Error>(())
/// ```
pub trait Call: Shader + Sized {
    /// The position and varyings of one vertex of one instance.
    fn call_vertex(&self, id: u32, instance: u32) -> Result<(Vec4, Self::Varyings<Plain>)> {
        let shader = Reflection::of(self, ProbeMode::Processor)?;
        for (what, at, count) in
            [("vertex", id, shader.vertex_count), ("instance", instance, shader.instance_count)]
        {
            if let Some(count) = count.filter(|&count| at as usize >= count) {
                return Err(Error::RangeOutOfBounds { what, end: u64::from(at) + 1, count });
            }
        }
        let (position, varyings) =
            self.vertex::<Plain>(&Vertex::new(Int::splat(id), Int::splat(instance), Bool::splat(true)));
        Ok((position.get(), varyings))
    }

    /// What becomes of one front-facing pixel, given its [position](Pixel::position).
    fn call_pixel(&self, position: Vec4, varyings: Self::Varyings<Plain>) -> Result<Shaded> {
        let (shader, _listener) = (Reflection::of(self, ProbeMode::Processor)?, Listener::new());
        let (pixel, mut shaded) =
            (Pixel::new(Float4::splat(position), Bool::splat(true), Bool::splat(true)), Shaded::default());
        self.pixel::<Plain>(&pixel, varyings).emit(&mut shaded);
        let (discarded, depth) = pixel.effects();
        let depth = shader.writes_depth.then(|| depth.map_or(position.z, Float::get));
        Ok(Shaded { is_discarded: discarded.get(), depth, logs: Listener::take(0), ..shaded })
    }
}

impl<T: Shader> Call for T {}

impl ColorSink<Plain> for Shaded {
    fn set(&mut self, _: usize, color: Float4<Plain>, is_integer: bool) {
        self.colors.push(shown(color.get(), is_integer));
    }
}

/// An output as [`Shaded::colors`] has it.
pub(crate) fn shown(color: Vec4, is_integer: bool) -> Vec4 {
    if is_integer { color.map(|channel| channel.to_bits() as f32) } else { color }
}

macro_rules! getters {
    ($($type:ident -> $host:ty = |$value:ident| $body:expr;)*) => {$(
        impl $type<Plain> {
            /// The value.
            pub fn get(self) -> $host {
                let $value = self;
                $body
            }
        }
    )*};
}
getters! {
    Float -> f32 = |value| value.0.row().float_at(0);
    Int -> i32 = |value| value.0.row().int_at(0);
    Bool -> bool = |value| value.0.any();
    Float2 -> Vec2 = |value| value.to_array().map(Float::get).into();
    Float3 -> Vec3 = |value| value.to_array().map(Float::get).into();
    Float4 -> Vec4 = |value| value.to_array().map(Float::get).into();
}
