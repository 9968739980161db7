//! Fixed-function state, with Direct3D 11's names and defaults.

use super::{Blend, BlendState};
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

    pub(super) fn check(&self) -> Result<()> {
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

/// `D3D11_RASTERIZER_DESC`, with a size for points and a width for lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RasterizerState {
    /// Whether triangles are filled or outlined.
    pub fill_mode: FillMode,
    /// Which triangles are dropped.
    pub cull_mode: CullMode,
    /// Whether front faces run counter-clockwise on the screen, rather than clockwise.
    pub front_counter_clockwise: bool,
    /// Added to a triangle's depth, in the depth buffer's smallest steps.
    pub depth_bias: i32,
    /// The most bias if positive, the least if negative; 0 is no limit.
    pub depth_bias_clamp: f32,
    /// Adds this many times the triangle's steepest change in depth per pixel.
    pub slope_scaled_depth_bias: f32,
    /// Whether the near and far planes clip. If not, depth is clamped instead.
    pub depth_clip_enable: bool,
    /// Whether lines are rectangles of `line_width`, which MSAA smooths, rather than chains of
    /// whole pixels.
    pub multisample_enable: bool,
    /// The width of those rectangles in pixels, up to 256.
    pub line_width: f32,
    /// The side of a point's square in pixels, up to 256.
    pub point_size: f32,
}

impl RasterizerState {
    /// Solid, culling back faces, clockwise front faces, no bias, depth clip on.
    pub const DEFAULT: Self = Self {
        fill_mode: FillMode::Solid,
        cull_mode: CullMode::Back,
        front_counter_clockwise: false,
        depth_bias: 0,
        depth_bias_clamp: 0.0,
        slope_scaled_depth_bias: 0.0,
        depth_clip_enable: true,
        multisample_enable: false,
        line_width: 1.4,
        point_size: 1.0,
    };
}

/// How a triangle is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FillMode {
    /// Its inside.
    Solid,
    /// Its edges, as lines.
    Wireframe,
}

/// Which triangles are dropped. One faces front if its normal points against the view vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CullMode {
    /// None.
    None,
    /// Those that face the viewer.
    Front,
    /// Those that face away, or have no area.
    Back,
}

/// `D3D11_DEPTH_STENCIL_DESC` and the stencil reference. A test whose buffer the pass lacks passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthStencilState {
    /// Whether depth is tested and written at all.
    pub depth_enable: bool,
    /// Whether samples that pass write their depth.
    pub depth_write: bool,
    /// The depth test: `new FUNC stored`.
    pub depth_func: Compare,
    /// Whether stencil is tested and updated.
    pub stencil_enable: bool,
    /// The bits that the stencil test looks at.
    pub stencil_read_mask: u8,
    /// The bits that stencil operations change.
    pub stencil_write_mask: u8,
    /// The value that the stencil test compares, and that [`StencilOp::Replace`] writes.
    pub stencil_ref: u8,
    /// The stencil test for front faces, lines and points.
    pub front_face: StencilFace,
    /// The stencil test for back faces.
    pub back_face: StencilFace,
}

impl DepthStencilState {
    /// Depth on, written, with [`Compare::Less`]; stencil off.
    pub const DEFAULT: Self = Self {
        depth_enable: true,
        depth_write: true,
        depth_func: Compare::Less,
        stencil_enable: false,
        stencil_read_mask: 0xff,
        stencil_write_mask: 0xff,
        stencil_ref: 0,
        front_face: StencilFace::DEFAULT,
        back_face: StencilFace::DEFAULT,
    };
}

/// `D3D11_DEPTH_STENCILOP_DESC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// The test: `reference FUNC stored`.
    pub func: Compare,
    /// Applied when the stencil test fails.
    pub fail_op: StencilOp,
    /// Applied when it passes but the depth test fails.
    pub depth_fail_op: StencilOp,
    /// Applied when both pass.
    pub pass_op: StencilOp,
}

impl StencilFace {
    /// Always passes, and changes nothing.
    pub const DEFAULT: Self = Self {
        func: Compare::Always,
        fail_op: StencilOp::Keep,
        depth_fail_op: StencilOp::Keep,
        pass_op: StencilOp::Keep,
    };
}

/// What happens to a stored stencil value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StencilOp {
    /// Nothing.
    Keep,
    /// It becomes 0.
    Zero,
    /// It becomes the reference.
    Replace,
    /// It rises by 1, stopping at 255.
    IncrSat,
    /// It falls by 1, stopping at 0.
    DecrSat,
    /// Its bits flip.
    Invert,
    /// It rises by 1, wrapping.
    Incr,
    /// It falls by 1, wrapping.
    Decr,
}

/// `D3D11_VIEWPORT`: the pixels and depths that clip space maps to. Nothing is drawn outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// Pixels across.
    pub width: f32,
    /// Pixels down.
    pub height: f32,
    /// The depth of the near plane.
    pub min_depth: f32,
    /// The depth of the far plane.
    pub max_depth: f32,
}

impl Viewport {
    /// A viewport with depth from 0 to 1.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
    }
}

/// `D3D11_RECT`: the pixels from (`left`, `top`) up to but not including (`right`, `bottom`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the type's line covers its fields")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub(crate) fn intersect(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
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
defaults!(State, RasterizerState, DepthStencilState, StencilFace, BlendState, super::TargetBlend);
