//! What users call: state, draws, attachments and passes.

mod attachments;
mod blend;
mod device;
mod draw;
mod indices;
mod pass;
mod state;

pub use attachments::{Attachments, Load, Target};
pub use blend::{Blend, BlendEquation, BlendFactor, BlendOp, BlendState, TargetBlend, WriteMask};
pub use device::Device;
pub use draw::{Draw, Topology};
pub use indices::{IndexBuffer, Indices};
pub use pass::Pass;
pub use state::{
    CullMode, DepthStencilState, FillMode, RasterizerState, Rect, State, StencilFace, StencilOp, Viewport,
};

pub(crate) use attachments::{Attachment, Framebuffer, Memory};
#[cfg(feature = "gpu")]
pub(crate) use device::Backend;
pub(crate) use indices::IndexSlice;
pub(crate) use pass::{Recorded, Recording};
