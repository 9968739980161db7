//! Blend state, with Direct3D 11's names and defaults.

use glam::Vec4;

use crate::shader::MAX_TARGETS;

/// `D3D11_BLEND_DESC`, with the blend constant and the sample mask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlendState {
    /// Whether the first output's alpha removes samples: none remain at 0, and all at 1.
    pub alpha_to_coverage_enable: bool,
    /// Each target's own state.
    pub targets: [TargetBlend; MAX_TARGETS],
    /// The colour of [`BlendFactor::Constant`].
    pub constant: Vec4,
    /// A bit for each sample that may change.
    pub sample_mask: u32,
}

impl BlendState {
    /// Every channel and sample is replaced.
    pub const DEFAULT: Self = Self {
        alpha_to_coverage_enable: false,
        targets: [TargetBlend::DEFAULT; MAX_TARGETS],
        constant: Vec4::ONE,
        sample_mask: u32::MAX,
    };

    /// One blend on every target.
    pub const fn blending(blend: Blend) -> Self {
        Self {
            targets: [TargetBlend { blend: Some(blend), write_mask: WriteMask::ALL }; MAX_TARGETS],
            ..Self::DEFAULT
        }
    }
}

/// `D3D11_RENDER_TARGET_BLEND_DESC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetBlend {
    /// `None` replaces the colour. Integer targets never blend.
    pub blend: Option<Blend>,
    /// The channels that may change.
    pub write_mask: WriteMask,
}

impl TargetBlend {
    /// Every channel is replaced.
    pub const DEFAULT: Self = Self { blend: None, write_mask: WriteMask::ALL };
}

/// How the shader's output, the source, is combined with the target's colour, the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// For red, green and blue.
    pub color: BlendEquation,
    /// For alpha. A colour factor stands for its alpha here.
    pub alpha: BlendEquation,
}

impl Blend {
    /// The source over the destination, by the source's alpha.
    pub const ALPHA: Self = Self {
        color: BlendEquation::add(BlendFactor::SrcAlpha, BlendFactor::InvSrcAlpha),
        alpha: BlendEquation::add(BlendFactor::One, BlendFactor::InvSrcAlpha),
    };

    /// As [`Self::ALPHA`], for a source whose colour is already multiplied by its alpha.
    pub const PREMULTIPLIED: Self = Self { color: Self::ALPHA.alpha, alpha: Self::ALPHA.alpha };

    /// The source times its alpha, added to the destination, whose alpha stays.
    pub const ADDITIVE: Self = Self {
        color: BlendEquation::add(BlendFactor::SrcAlpha, BlendFactor::One),
        alpha: BlendEquation::add(BlendFactor::Zero, BlendFactor::One),
    };

    /// Whether it reads the shader's second output.
    pub(crate) fn is_dual_source(self) -> bool {
        use BlendFactor::{InvSrc1Alpha, InvSrc1Color, Src1Alpha, Src1Color};
        [self.color.src, self.color.dest, self.alpha.src, self.alpha.dest]
            .iter()
            .any(|factor| matches!(factor, Src1Color | InvSrc1Color | Src1Alpha | InvSrc1Alpha))
    }
}

/// `source * src OP destination * dest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    /// The source's factor.
    pub src: BlendFactor,
    /// The destination's factor.
    pub dest: BlendFactor,
    /// What joins the two terms.
    pub op: BlendOp,
}

impl BlendEquation {
    /// `source * src + destination * dest`.
    pub const fn add(src: BlendFactor, dest: BlendFactor) -> Self {
        Self { src, dest, op: BlendOp::Add }
    }
}

/// `D3D11_BLEND`. `Inv` means one minus, and `Src1` is the pixel function's second output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names follow one pattern, which the type's line gives")]
pub enum BlendFactor {
    Zero,
    One,
    SrcColor,
    InvSrcColor,
    SrcAlpha,
    InvSrcAlpha,
    DestColor,
    InvDestColor,
    DestAlpha,
    InvDestAlpha,
    /// The lesser of the source's alpha and one minus the destination's; for alpha itself, 1.
    SrcAlphaSat,
    /// [`BlendState::constant`].
    Constant,
    InvConstant,
    Src1Color,
    InvSrc1Color,
    Src1Alpha,
    InvSrc1Alpha,
}

/// `D3D11_BLEND_OP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendOp {
    /// Source plus destination.
    Add,
    /// Source minus destination.
    Subtract,
    /// Destination minus source.
    RevSubtract,
    /// The lesser, ignoring the factors.
    Min,
    /// The greater, ignoring the factors.
    Max,
}

/// Whether red, green, blue and alpha may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WriteMask(pub [bool; 4]);

impl WriteMask {
    /// Every channel.
    pub const ALL: Self = Self([true; 4]);
    /// All but alpha.
    pub const COLOR: Self = Self([true, true, true, false]);
    /// No channel.
    pub const NONE: Self = Self([false; 4]);
}
