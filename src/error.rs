//! Misuse of the library, reported with the value at fault.

use crate::texture::{Format, Shape};

/// The result of a call that can be misused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("{what} is {found}, but must be from {least} to {most}")]
    OutOfRange { what: &'static str, found: f64, least: f64, most: f64 },

    #[error("{found} {what} were given, but the size needs {expected}")]
    Length { what: &'static str, found: usize, expected: u64 },

    #[error("the sample count is {0}, but must be 1, 2, 4 or 8")]
    SampleCount(u32),

    #[error("{0:?} is not a shape that its dimension allows")]
    Shape(Shape),

    #[error("a {format:?} texture cannot be {role}")]
    Format { format: Format, role: &'static str },

    #[error("a multisampled texture cannot {0}")]
    Multisampled(&'static str),

    #[error("there is no room for {bytes} bytes of texels")]
    OutOfMemory { bytes: u64 },

    #[error("this processor cannot run {0}")]
    UnsupportedLevel(crate::SimdLevel),

    #[error("a pass needs a colour or a depth attachment")]
    NoAttachments,

    #[error("one attachment is {}x{}, but another is {}x{}", first[0], first[1], other[0], other[1])]
    SizeMismatch { first: [u32; 2], other: [u32; 2] },

    #[error("an attachment has {found} samples, but the pass has {expected}")]
    SampleMismatch { found: u32, expected: u32 },

    #[error("{0}")]
    State(&'static str),

    #[error("indices[{at}] refers to vertex {vertex}, but there are only {vertex_count} vertices")]
    IndexOutOfRange { at: usize, vertex: i64, vertex_count: usize },

    #[error("the draw ends at {what} {end}, but there are only {count}")]
    RangeOutOfBounds { what: &'static str, end: u64, count: usize },

    #[error("the shader {0}")]
    Shader(String),

    #[error("{0}")]
    NoGpu(String),

    #[error("the GPU cannot do {0}")]
    GpuLacks(String),

    #[error("the GPU failed: {0}")]
    GpuFailed(String),

    #[error("the object was removed, or belongs to another scene")]
    NoSuchObject,

    #[error("{child:?} cannot be a child of {parent:?}, which is itself or lies under it")]
    ParentCycle { child: String, parent: String },

    #[error("a camera cannot see from {near} to {far}")]
    DepthRange { near: f32, far: f32 },
}

/// Checks that a value, which may be NaN, lies in `least..=most`.
pub(crate) fn within(
    what: &'static str,
    found: impl Number,
    least: impl Number,
    most: impl Number,
) -> Result<()> {
    let (found, least, most) = (found.widen(), least.widen(), most.widen());
    if (least..=most).contains(&found) { Ok(()) } else { Err(Error::OutOfRange { what, found, least, most }) }
}

/// A number that an error can report.
pub(crate) trait Number {
    fn widen(self) -> f64;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn widen(self) -> f64 {
                self as f64
            }
        }
    )*};
}
numbers!(i32, u32, u64, usize, f32, f64);
