//! The pipeline. Each group of modules below uses only the groups before it, and no two files need each other.

// What a pass is made of.
mod attachments;
mod draw;
mod indices;
mod pipeline_state;
mod recording;
mod state;
mod timings;

// The geometry stages, which run on chunks of primitives.
mod binner;
mod clipper;
mod input_assembler;
mod preshading;
mod primitive;
mod vertex_stage;

// The stages that run on tiles.
mod output_merger;
mod pixel_stage;
mod rasterizer;
mod tile;

// What drives them.
mod compute;
mod device;
mod executor;
mod pass;
mod replay;

pub use attachments::{Attachments, Load, Target};
pub use compute::ComputePass;
pub use device::Device;
pub use draw::Draw;
pub use indices::{IndexBuffer, Indices};
pub use pass::Pass;
pub use replay::{Cause, Corner, Fate, History, Statistics, Texel, Touch};
pub use state::{
    Blend, BlendEquation, BlendFactor, BlendOp, BlendState, CullMode, DepthStencilState, FillMode,
    RasterizerState, Rect, State, StencilFace, StencilOp, TargetBlend, Topology, Viewport, WriteMask,
};
pub use timings::Timings;

#[cfg(feature = "gpu")]
pub(crate) use {
    attachments::{Attachment, Framebuffer, Memory},
    device::Backend,
    indices::IndexSlice,
    pipeline_state::PipelineState,
    recording::{DrawCall, Recording},
};
