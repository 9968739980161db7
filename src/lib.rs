//! x
mod error;
#[cfg(feature = "formats")]
pub mod formats;
#[cfg(feature = "image")]
pub mod golden;
mod pile;
mod pipeline;
pub mod scene;
mod shader;
mod simd;
mod texture;
#[cfg(feature = "window")]
pub mod window;

pub use error::{Error, Result};
pub use glam;
pub use pipeline::*;
pub use shader::*;
pub use simd::SimdLevel;
pub use texture::srgb::{linear_to_srgb, srgb_to_linear};
pub use texture::{
    AddressMode, Compare, Dimension, Filter, Format, MAX_LAYERS, MAX_SIZE, Sampler, Shape, Texture,
    unpremultiply,
};

/// Everything that a program which draws usually needs.
pub mod prelude {
    pub use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4};

    pub use crate::pipeline::*;
    pub use crate::shader::*;
    pub use crate::{AddressMode, Compare, Filter, Format, Sampler, Shape, Texture, repeat, shader, when};
}
