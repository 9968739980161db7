//! A software 3D rasterizer that follows Direct3D 11's pipeline, and draws the same bits on every
//! processor.
//!
//! - A [`Device`] makes a [`Pass`] into some [`Attachments`]. Each [`Draw`] takes a [`Shader`], which is
//!   plain Rust. A [`ComputePass`] runs [`Compute`] shaders.
//! - [`scene`] has objects, cameras, materials and sprites, and a renderer for them.
//! - [`Pass::history`] and [`Pass::statistics`] tell why a triangle is not showing.
//! - `wgsl` takes shaders as text, `formats` loads model files, `window` opens a window, `gpu` draws on a GPU,
//!   and `golden` compares pictures in tests. Each needs the Cargo feature of that name, but `golden` needs `image`.

mod cancel;
mod compiler;
mod error;
#[cfg(feature = "formats")]
pub mod formats;
#[cfg(feature = "image")]
pub mod golden;
#[cfg(feature = "gpu")]
pub mod gpu;
mod pipeline;
mod residency;
pub mod scene;
mod scratch;
mod shader;
mod shared_bytes;
mod simd;
mod texture;
#[cfg(feature = "wgsl")]
pub mod wgsl;
#[cfg(feature = "window")]
pub mod window;

pub use bytemuck;
pub use cancel::CancelToken;
pub use error::{Error, Result, ShaderError, StateError, Usage};
pub use glam;
#[cfg(feature = "image")]
pub use image;
pub use pipeline::*;
pub use shader::*;
pub use simd::SimdLevel;
pub use texture::srgb::{linear_to_srgb, srgb_to_linear};
pub use texture::{
    AddressMode, Compare, Dimension, Filter, Format, MAX_LAYERS, MAX_SIZE, RwTexture, Sampler, Shape,
    Texture, unpremultiply,
};

/// Everything that a program which draws usually needs.
pub mod prelude {
    pub use glam::{Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4};

    pub use crate::{
        AddressMode, Attachments, Blend, BlendEquation, BlendFactor, BlendOp, BlendState, Bool, Buffer, Call,
        CancelToken, Cause, Centroid, ClipDistance, Compare, Compute, CullMode, DepthStencilState, Device,
        Draw, Element, Fate, FillMode, Filter, Flat, Float, Float2, Float2x2, Float3, Float3x3, Float4,
        Float4x4, Format, IndexBuffer, Int, Lanes, Load, NoPerspective, Output, PackedColor, Pass, Pixel,
        RasterizerState, Rect, RwBuffer, RwTexture, Sampler, Shader, Shape, Source, Stage, State,
        StencilFace, StencilOp, Target, TargetBlend, Texture, Thread, Topology, UInt, Value, Vertex,
        Viewport, WriteMask, float2, float3, float4, repeat, shader, when,
    };
}

/// The code in the manual is compiled and run with the doctests.
#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/direct3d.md")]
#[doc = include_str!("../docs/formats.md")]
#[doc = include_str!("../docs/gpu.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/shaders.md")]
#[doc = include_str!("../docs/testing.md")]
struct Manual;
