//! Textures, their formats and the samplers that read them.

mod access;
mod address;
mod alpha;
mod columns;
mod compare;
#[cfg(feature = "image")]
mod convert;
mod cube;
mod floats;
mod footprint;
mod format;
mod general;
mod lookup;
mod mips;
mod packed;
mod planner;
mod quads;
mod sampler;
mod shape;
pub(crate) mod srgb;
mod storage;

pub use alpha::unpremultiply;
pub use compare::Compare;
pub use format::Format;
pub use sampler::{AddressMode, Filter, Sampler};
pub use shape::{Dimension, MAX_LAYERS, MAX_SIZE, Shape};
pub use storage::Texture;

pub(crate) use compare::RangeTest;
pub(crate) use format::{DEPTH_STEPS, WEIGHT_SUM, normalize, quantize_depth, unpack_bytes};
pub use lookup::{LodMode, Lookup};
pub(crate) use packed::{TapList, weigh_pairs};
pub(crate) use storage::Level;
#[cfg(feature = "gpu")]
pub(crate) use {general::held_border, storage::Remote};
