//! How each of the pixel function's outputs reaches its colour target.

use glam::Vec4;

use crate::pipeline::state::{Blend, TargetBlend};
use crate::simd::four;
use crate::texture::Format;

/// How one output reaches its target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TargetMerge {
    pub output: usize,
    pub first_word: usize,
    pub format: Format,
    pub blend: Option<Blend>,
    pub constant: Vec4,
    /// The bits of each stored word that the write mask protects, if it protects any.
    pub protected: Option<[u32; 4]>,
}

impl TargetMerge {
    /// `None` if nothing would be written.
    pub(crate) fn new(
        output: usize,
        first_word: usize,
        format: Format,
        state: TargetBlend,
        constant: Vec4,
    ) -> Option<Self> {
        let channels = format.channels();
        let written = &state.write_mask.0[..channels];
        let protected = (0..channels)
            .filter(|&channel| !written[channel])
            .map(|channel| ((1u128 << format.bits()[channel]) - 1) << format.first_bit(channel));
        let protected =
            protected.reduce(|all, next| all | next).map(|all| four!(|i| (all >> (i * 32)) as u32));
        let blend = state.blend.filter(|_| !format.is_integer());
        written.contains(&true).then_some(Self { output, first_word, format, blend, constant, protected })
    }

    /// Whether it is [`Blend::ALPHA`] into four 8-bit channels, which is defined in 16-bit fixed point.
    #[inline(always)]
    pub(crate) fn is_source_over(&self) -> bool {
        matches!(self.format, Format::Rgba8 | Format::Rgba8Srgb) && self.blend == Some(Blend::ALPHA)
    }

    /// Whether what the target held before makes no difference.
    pub(crate) fn replaces(&self) -> bool {
        self.blend.is_none() && self.protected.is_none()
    }
}
