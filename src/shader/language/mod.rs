//! The types and functions that shaders are written with.

mod lanes;
mod ops;

mod bools;
mod math;
mod matrix;
mod scalar;
mod swizzles;
mod value;
mod vector;

mod buffer;
mod output;
mod sampling;
mod storage;
mod stream;

mod macros;
mod plain;
mod stage;

pub(crate) use lanes::{
    Action, Backend, Function, Note, RawStream, SampleType, Space, StorageImage, TextureBinding,
};
pub(crate) use ops::{Meaning, Op, vector_size};
pub(crate) use value::MAX_CLIP_DISTANCES;

pub(crate) use self::public::*;

/// What the crate exports.
pub(crate) mod public {
    pub use super::bools::{Bool2, Bool3, Bool4, Bools};
    pub use super::buffer::Buffer;
    pub use super::lanes::Lanes;
    pub use super::matrix::{Float2x2, Float3x3, Float4x4};
    pub use super::output::{Color, MAX_TARGETS, Output};
    pub use super::plain::Plain;
    pub use super::sampling::Coordinates;
    pub use super::scalar::{Bool, Float, Int, Operand, UInt};
    pub use super::stage::{Compute, Exit, Pixel, Shader, Stage, Thread, Vertex};
    pub use super::storage::{GroupShared, Integer, RwBuffer, Writable};
    pub use super::stream::{Element, PackedColor, Source, Stream};
    pub use super::value::{
        Centroid, ClipDistance, Flat, Interpolation, IntoValue, MAX_VARYINGS, NoPerspective, Reader, Value,
        Writer,
    };
    pub use super::vector::{Components, Float2, Float3, Float4, float2, float3, float4};
}
