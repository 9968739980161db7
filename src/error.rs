//! Misuse of the library, reported with the value at fault.

use crate::texture::{Dimension, Format, Shape};

/// The result of a call that can be misused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Unless a pass was stopped midway, nothing was changed.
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
    Format { format: Format, role: Usage },

    #[error("a multisampled texture cannot be {0}")]
    Multisampled(Usage),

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

    #[error(transparent)]
    State(#[from] StateError),

    #[error("indices[{at}] refers to vertex {vertex}, but there are only {vertex_count} vertices")]
    IndexOutOfRange { at: usize, vertex: i64, vertex_count: usize },

    #[error("the draw ends at {what} {end}, but there are only {count}")]
    RangeOutOfBounds { what: &'static str, end: u64, count: usize },

    #[error("the shader {0}")]
    Shader(#[from] ShaderError),

    #[error("the pass was cancelled")]
    Cancelled,

    #[error("the pass ran out of time")]
    TimedOut,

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

/// What a texture was wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Usage {
    #[error("a colour target")]
    ColorTarget,
    #[error("a depth buffer")]
    DepthBuffer,
    #[error("a stencil buffer")]
    StencilBuffer,
    #[error("filtered: load its texels instead")]
    Filtering,
    #[error("compared with: use a depth format")]
    Comparison,
    #[error("read as floats: use `load_int`")]
    FloatRead,
    #[error("read as integers: use `load`")]
    IntegerRead,
    #[error("averaged into mips")]
    MipGeneration,
    #[error("made from an image or from colours")]
    Encoding,
    #[error("written in parts of its 4x4 blocks")]
    PartOfBlock,
    #[error("written by a shader: that takes four bytes or more in a texel, one sample, and no sRGB")]
    Storage,
    #[error("viewed as {0:?}")]
    View(Format),
}

/// Settings that do not go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum StateError {
    #[error("a base vertex needs indices: shift the range instead")]
    BaseVertexWithoutIndices,
    #[error("a transient target has nothing to keep: clear it")]
    TransientKept,
    #[error("a `Src1` blend factor needs one target and a shader with two outputs")]
    NoSecondSource,
    #[error("the stencil test is on, but the pass has no stencil buffer")]
    NoStencilBuffer,
    #[error(
        "a read-only target must be a depth buffer that is kept, and that no draw writes depth or stencil to"
    )]
    ReadOnlyWritten,
    #[error("splats need a point list with no indices")]
    SplatTopology,
    #[error("a channel needs at least one time, and its times must be finite and rise")]
    KeyframeTimes,
}

/// What is wrong with a shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum ShaderError {
    #[error("needs derivatives in its vertex function, which has none: use `sample_level` there")]
    VertexDerivatives,
    #[error("writes to a buffer or texture in its vertex function, which may run any number of times")]
    VertexWrites,
    #[error("has more than {most} {what}")]
    TooLarge { what: &'static str, most: usize },
    #[error("uses {0}, which rastrum does not support")]
    Unsupported(String),
    /// The message shows the file, the line and its source.
    #[error("is not valid: {0}")]
    Invalid(String),
    #[error("in {file:?} cannot be read: {cause}")]
    Unreadable { file: String, cause: String },
    #[error("has no {what} named {name:?}; it has {known:?}")]
    NoSuchName { what: &'static str, name: String, known: Vec<String> },
    #[error("needs {expected} for {name:?}, but was given {found}")]
    Binding { name: String, expected: String, found: String },
    #[error("has {found} varying components, but the limit is {most}")]
    TooManyVaryings { found: usize, most: usize },
    #[error("has {found} clip distances, but the limit is {most}")]
    TooManyClipDistances { found: usize, most: usize },
    #[error("samples a {dimension:?} texture with {count} coordinates")]
    Coordinates { dimension: Dimension, count: usize },
    #[error("gathers from a volume, or reads a cube with a texel offset")]
    UnsupportedRead(Dimension),
    #[error("returns {} for target {target}, which is {format:?}", if *is_integer { "integers" } else { "floats" })]
    OutputType { target: usize, is_integer: bool, format: Format },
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
