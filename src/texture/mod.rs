//! Textures, their formats and the samplers that read them. Each group of modules uses only those before it.

// Formats and texels.
mod codec;
mod compressed;
mod format;
pub(crate) mod srgb;
mod texels;
mod unorm8;

// Textures.
mod access;
mod alpha;
#[cfg(feature = "image")]
mod convert;
#[cfg(feature = "gpu")]
mod device_copy;
mod layout;
mod mips;
mod shape;
mod storage;
mod writable;

// Sampling: the level of detail, then taps, then the filter.
mod address;
mod compare;
mod cube;
mod dimensions;
mod filter;
mod footprint;
mod lookup;
mod mip_selection;
mod read;
mod sampler;
mod taps;

pub use alpha::unpremultiply;
pub use compare::Compare;
pub use format::Format;
pub use lookup::{LodMode, Lookup};
pub use sampler::{AddressMode, Filter, Sampler};
pub use shape::{Dimension, MAX_LAYERS, MAX_SIZE, Shape};
pub use storage::Texture;
pub use writable::RwTexture;

pub(crate) use codec::swap_red_and_blue;
pub(crate) use compare::RangeTest;
pub(crate) use format::Numeric;
pub(crate) use taps::TapList;
#[cfg(feature = "gpu")]
pub(crate) use texels::{decode_texels, encode_texels};
pub(crate) use texels::{load_texels, store_texels};
pub(crate) use unorm8::{WEIGHT_SUM, normalize, unpack_bytes, weighted_pairs};
