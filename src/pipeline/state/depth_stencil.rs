//! Depth and stencil state.

use crate::texture::Compare;

/// `D3D11_DEPTH_STENCIL_DESC` and the stencil reference. With no depth buffer the depth test passes;
/// a stencil test with no stencil buffer is an error.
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
