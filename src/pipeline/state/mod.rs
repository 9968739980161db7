//! Fixed-function state, with Direct3D 11's names and defaults.

mod blend;
mod depth_stencil;
mod rasterizer;
mod topology;

pub use blend::{Blend, BlendEquation, BlendFactor, BlendOp, BlendState, TargetBlend, WriteMask};
pub use depth_stencil::{DepthStencilState, StencilFace, StencilOp};
pub use rasterizer::{CullMode, FillMode, RasterizerState, Rect, Viewport};
pub use topology::Topology;

use crate::error::{Result, within};
use crate::texture::Compare;

/// Everything about a draw but its shader and geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    /// How primitives become pixels.
    pub rasterizer: RasterizerState,
    /// The depth and stencil tests.
    pub depth_stencil: DepthStencilState,
    /// How colours reach the targets.
    pub blend: BlendState,
    /// Where clip space lands. `None` is the whole target, with depth from 0 to 1.
    pub viewport: Option<Viewport>,
    /// The only pixels that may change. `None` is all of them.
    pub scissor: Option<Rect>,
}

impl State {
    /// Direct3D 11's defaults: back faces culled, nearer pixels win, no blending.
    pub const DEFAULT: Self = Self {
        rasterizer: RasterizerState::DEFAULT,
        depth_stencil: DepthStencilState::DEFAULT,
        blend: BlendState::DEFAULT,
        viewport: None,
        scissor: None,
    };

    /// The same state with another cull mode.
    #[must_use]
    pub const fn with_cull(mut self, mode: CullMode) -> Self {
        self.rasterizer.cull_mode = mode;
        self
    }

    /// The same state with another fill mode.
    #[must_use]
    pub const fn with_fill(mut self, mode: FillMode) -> Self {
        self.rasterizer.fill_mode = mode;
        self
    }

    /// The same state with another depth test, which writes depth or not.
    #[must_use]
    pub const fn with_depth(mut self, func: Compare, write: bool) -> Self {
        (self.depth_stencil.depth_func, self.depth_stencil.depth_write) = (func, write);
        self
    }

    /// The same state with one blend on every target.
    #[must_use]
    pub const fn with_blend(mut self, blend: Blend) -> Self {
        self.blend.targets = BlendState::blending(blend).targets;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        let rasterizer = &self.rasterizer;
        within("point_size", rasterizer.point_size, 0.0, 256.0)?;
        within("line_width", rasterizer.line_width, 0.0, 256.0)?;
        within("depth_bias_clamp", rasterizer.depth_bias_clamp, f32::NEG_INFINITY, f32::INFINITY)?;
        within("slope_scaled_depth_bias", rasterizer.slope_scaled_depth_bias, f32::MIN, f32::MAX)?;
        if let Some(view) = self.viewport {
            within("the viewport's x", view.x, -32768.0, 32767.0)?;
            within("the viewport's y", view.y, -32768.0, 32767.0)?;
            within("the viewport's width", view.width, 0.0, 32767.0 - view.x)?;
            within("the viewport's height", view.height, 0.0, 32767.0 - view.y)?;
            within("the viewport's min_depth", view.min_depth, 0.0, 1.0)?;
            within("the viewport's max_depth", view.max_depth, view.min_depth, 1.0)?;
        }
        Ok(())
    }
}

macro_rules! defaults {
    ($($type:ty),*) => {$(
        impl Default for $type {
            fn default() -> Self {
                Self::DEFAULT
            }
        }
    )*};
}
defaults!(State, RasterizerState, DepthStencilState, StencilFace, BlendState, TargetBlend);
