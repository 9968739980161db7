//! Sampler state.

use glam::Vec4;

use super::compare::Compare;
use super::storage::Texture;
use crate::error::{Result, within};

/// How neighbouring texels, or mip levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one.
    Point,
    /// A weighted mean of the nearest two on each axis.
    Linear,
}

/// What a coordinate outside 0..1 reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressMode {
    /// The texture repeats.
    Wrap,
    /// The texture repeats, flipped every other time.
    Mirror,
    /// The edge texels extend outwards.
    Clamp,
    /// The sampler's border colour.
    Border,
    /// Mirrored about 0, then clamped.
    MirrorOnce,
}

/// How a texture is read: `D3D11_SAMPLER_DESC`. The default is [`Sampler::TRILINEAR`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// The filter where a pixel spans more than a texel.
    pub min_filter: Filter,
    /// The filter where a pixel spans a texel or less.
    pub mag_filter: Filter,
    /// The filter between mip levels.
    pub mip_filter: Filter,
    /// The address modes of u, v and w.
    pub address: [AddressMode; 3],
    /// Added to the level of detail.
    pub mip_lod_bias: f32,
    /// The most taps along a slanted footprint, from 1 (off) to 16.
    pub max_anisotropy: u32,
    /// The test of `sample_compare`: `reference FUNC texel`.
    pub comparison: Compare,
    /// The linear colour outside the texture under [`AddressMode::Border`].
    pub border_color: Vec4,
    /// The least level of detail.
    pub min_lod: f32,
    /// The greatest level of detail.
    pub max_lod: f32,
    /// Texels to add to u, v and w in each level that is read, from -8 to 7: the offset of HLSL's instructions.
    pub texel_offset: [i8; 3],
}

impl Sampler {
    /// Linear within and between levels, clamped: Direct3D's default.
    pub const TRILINEAR: Self = Self {
        min_filter: Filter::Linear,
        mag_filter: Filter::Linear,
        mip_filter: Filter::Linear,
        address: [AddressMode::Clamp; 3],
        mip_lod_bias: 0.0,
        max_anisotropy: 1,
        comparison: Compare::Never,
        border_color: Vec4::ONE,
        min_lod: f32::MIN,
        max_lod: f32::MAX,
        texel_offset: [0; 3],
    };

    /// Linear within the nearest level, clamped.
    pub const BILINEAR: Self = Self { mip_filter: Filter::Point, ..Self::TRILINEAR };

    /// The nearest texel of the nearest level, clamped.
    pub const POINT: Self = Self { min_filter: Filter::Point, mag_filter: Filter::Point, ..Self::BILINEAR };

    /// Trilinear with up to 16 taps, clamped.
    pub const ANISOTROPIC: Self = Self { max_anisotropy: 16, ..Self::TRILINEAR };

    /// For a shadow map: the share of the four nearest depths that are not less than the reference. Clamped.
    pub const SHADOW: Self = Self { comparison: Compare::LessEqual, ..Self::BILINEAR };

    /// The same sampler with one address mode on every axis.
    #[must_use]
    pub const fn with_address(self, mode: AddressMode) -> Self {
        Self { address: [mode; 3], ..self }
    }

    /// The same sampler, reading this many texels further across and down.
    #[must_use]
    pub const fn with_offset(self, across: i8, down: i8) -> Self {
        Self { texel_offset: [across, down, 0], ..self }
    }

    /// The same sampler, reading only the top level.
    #[must_use]
    pub const fn without_mips(self) -> Self {
        // A limit of 0 would always choose the magnifying filter.
        Self { mip_filter: Filter::Point, max_lod: 0.25, ..self }
    }

    /// Whether the result depends on the level of detail.
    #[inline(always)]
    pub(crate) fn needs_lod(&self, texture: &Texture) -> bool {
        let limit = if self.mip_filter == Filter::Point { 0.499 } else { 0.0 };
        let leaves_top = texture.level_count() > 1 && (self.max_lod > limit || self.min_lod > limit);
        leaves_top || self.min_filter != self.mag_filter || self.max_anisotropy > 1
    }

    pub(crate) fn check(&self) -> Result<()> {
        within("the sampler's max_anisotropy", self.max_anisotropy, 1, 16)?;
        within("the sampler's mip_lod_bias", self.mip_lod_bias, -16.0, 16.0)?;
        self.texel_offset
            .iter()
            .try_for_each(|&offset| within("the sampler's texel_offset", i32::from(offset), -8, 7))?;
        within("the sampler's min_lod", self.min_lod, f32::NEG_INFINITY, f32::INFINITY)?;
        within("the sampler's max_lod", self.max_lod, f32::NEG_INFINITY, f32::INFINITY)
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::TRILINEAR
    }
}
