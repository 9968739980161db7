//! Lanes that compute nothing, and list a shader's operations; and the naga module that such a list becomes.
//!
//! The values that it meets from the host are listed apart from the operations. So two draws that
//! differ only in those values have equal steps, and share one compiled shader.

mod steps;
mod tape;

#[cfg(feature = "gpu")]
mod gpu_samplers;
mod lanes;

mod entry_points;

mod writer;

mod control;
mod resources;
mod translate;

pub(crate) use entry_points::{compute_function, pixel_function, vertex_function};
#[cfg(any(feature = "gpu", feature = "wgsl"))]
pub(crate) use lanes::Trace;
pub use steps::Layout;
pub(crate) use steps::{Interface, Steps, Text};
pub(crate) use tape::{Origin, Tape, TraceMode};
pub(crate) use translate::{Translation, translate};
#[cfg(feature = "wgsl")]
pub(crate) use {
    entry_points::{Colors, Varyings},
    steps::Node,
};
