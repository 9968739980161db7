//! Shaders: Rust functions, generic over the lanes that run them.
//!
//! A draw runs them once on lanes that only list their operations. That trace becomes a naga module, which is compiled
//! for the processor or handed to a GPU, and which later draws with an equal trace share.
//!
//! Each module uses only those before it.

mod language;

mod lending;
pub(crate) mod trace;

mod functions;

mod compiled;

mod call;

pub use call::Call;
pub use compiled::{Logged, Shaded};
pub use functions::{ComputeShader, DrawShader};
pub use language::public::*;

#[cfg(feature = "gpu")]
pub(crate) use compiled::StepCache;
pub(crate) use compiled::{BoundShader, PixelBatch, Reflection, ShadedVertices, VertexShader};
pub(crate) use functions::{Borrowed, Functions};
pub(crate) use trace::{Layout, TraceMode};
#[cfg(any(feature = "wgsl", feature = "gpu"))]
pub(crate) use {
    compiled::with_large_stack,
    language::{Backend, SampleType},
};
#[cfg(feature = "wgsl")]
pub(crate) use {
    functions::Loan,
    language::{Action, Note, RawStream},
};
