//! The table of texel formats.

/// How a channel's bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numeric {
    Unorm,
    /// As `Unorm`, with the sRGB curve on all but alpha.
    Srgb,
    Snorm,
    Uint,
    Sint,
    /// With a sign if it has 16 bits or 32.
    Float,
    /// Mantissas, and then five bits of exponent for them all.
    SharedExponent,
}

/// What a texel's channels are, from its lowest bits up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Channels {
    Rgba,
    Bgra,
    Depth,
    DepthStencil,
    Stencil,
    /// Compressed 4x4 blocks, which decode to this format.
    Blocks(Format),
}

#[derive(Clone, Copy)]
struct Description {
    bytes: u8,
    numeric: Numeric,
    bits: [u8; 4],
    channels: Channels,
}

macro_rules! formats {
    ($($name:ident $wgpu:ident $doc:literal $bytes:literal $numeric:ident $bits:tt $channels:expr;)*) => {
        /// How a texel is stored, with its name in DXGI. Channels that a format lacks read as 0, and alpha as 1.
        ///
        /// Filtering and blending work on linear values, and never on integers. The `Bc` formats and `Rgb9E5`
        /// cannot be drawn into.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $doc] $name,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline(always)]
            fn description(self) -> Description {
                use Channels::*;
                const TABLE: &[Description] =
                    &[$(Description { bytes: $bytes, numeric: Numeric::$numeric, bits: $bits, channels: $channels }),*];
                TABLE[self as usize]
            }

            #[cfg(feature = "gpu")]
            pub(crate) fn to_wgpu(self) -> wgpu::TextureFormat {
                match self { $(Self::$name => wgpu::TextureFormat::$wgpu,)* }
            }
        }
    };
}

// Its name, wgpu's and DXGI's; the bytes in a texel or block; the kind of number; each channel's bits; their meaning.
formats! {
    R8 R8Unorm "`R8_UNORM`." 1 Unorm [8, 0, 0, 0] Rgba;
    R8Snorm R8Snorm "`R8_SNORM`." 1 Snorm [8, 0, 0, 0] Rgba;
    R8Uint R8Uint "`R8_UINT`." 1 Uint [8, 0, 0, 0] Rgba;
    R8Sint R8Sint "`R8_SINT`." 1 Sint [8, 0, 0, 0] Rgba;
    Rg8 Rg8Unorm "`R8G8_UNORM`." 2 Unorm [8, 8, 0, 0] Rgba;
    Rg8Snorm Rg8Snorm "`R8G8_SNORM`." 2 Snorm [8, 8, 0, 0] Rgba;
    Rg8Uint Rg8Uint "`R8G8_UINT`." 2 Uint [8, 8, 0, 0] Rgba;
    Rg8Sint Rg8Sint "`R8G8_SINT`." 2 Sint [8, 8, 0, 0] Rgba;
    Rgba8 Rgba8Unorm "`R8G8B8A8_UNORM`." 4 Unorm [8, 8, 8, 8] Rgba;
    Rgba8Srgb Rgba8UnormSrgb "`R8G8B8A8_UNORM_SRGB`." 4 Srgb [8, 8, 8, 8] Rgba;
    Rgba8Snorm Rgba8Snorm "`R8G8B8A8_SNORM`." 4 Snorm [8, 8, 8, 8] Rgba;
    Rgba8Uint Rgba8Uint "`R8G8B8A8_UINT`." 4 Uint [8, 8, 8, 8] Rgba;
    Rgba8Sint Rgba8Sint "`R8G8B8A8_SINT`." 4 Sint [8, 8, 8, 8] Rgba;
    R16Unorm R16Unorm "`R16_UNORM`." 2 Unorm [16, 0, 0, 0] Rgba;
    R16Snorm R16Snorm "`R16_SNORM`." 2 Snorm [16, 0, 0, 0] Rgba;
    R16Uint R16Uint "`R16_UINT`." 2 Uint [16, 0, 0, 0] Rgba;
    R16Sint R16Sint "`R16_SINT`." 2 Sint [16, 0, 0, 0] Rgba;
    R16Float R16Float "`R16_FLOAT`." 2 Float [16, 0, 0, 0] Rgba;
    Rg16Unorm Rg16Unorm "`R16G16_UNORM`." 4 Unorm [16, 16, 0, 0] Rgba;
    Rg16Snorm Rg16Snorm "`R16G16_SNORM`." 4 Snorm [16, 16, 0, 0] Rgba;
    Rg16Uint Rg16Uint "`R16G16_UINT`." 4 Uint [16, 16, 0, 0] Rgba;
    Rg16Sint Rg16Sint "`R16G16_SINT`." 4 Sint [16, 16, 0, 0] Rgba;
    Rg16Float Rg16Float "`R16G16_FLOAT`." 4 Float [16, 16, 0, 0] Rgba;
    Rgba16Unorm Rgba16Unorm "`R16G16B16A16_UNORM`." 8 Unorm [16, 16, 16, 16] Rgba;
    Rgba16Snorm Rgba16Snorm "`R16G16B16A16_SNORM`." 8 Snorm [16, 16, 16, 16] Rgba;
    Rgba16Uint Rgba16Uint "`R16G16B16A16_UINT`." 8 Uint [16, 16, 16, 16] Rgba;
    Rgba16Sint Rgba16Sint "`R16G16B16A16_SINT`." 8 Sint [16, 16, 16, 16] Rgba;
    Rgba16Float Rgba16Float "`R16G16B16A16_FLOAT`." 8 Float [16, 16, 16, 16] Rgba;
    R32Uint R32Uint "`R32_UINT`." 4 Uint [32, 0, 0, 0] Rgba;
    R32Sint R32Sint "`R32_SINT`." 4 Sint [32, 0, 0, 0] Rgba;
    R32Float R32Float "`R32_FLOAT`." 4 Float [32, 0, 0, 0] Rgba;
    Rg32Uint Rg32Uint "`R32G32_UINT`." 8 Uint [32, 32, 0, 0] Rgba;
    Rg32Sint Rg32Sint "`R32G32_SINT`." 8 Sint [32, 32, 0, 0] Rgba;
    Rg32Float Rg32Float "`R32G32_FLOAT`." 8 Float [32, 32, 0, 0] Rgba;
    Rgba32Uint Rgba32Uint "`R32G32B32A32_UINT`." 16 Uint [32, 32, 32, 32] Rgba;
    Rgba32Sint Rgba32Sint "`R32G32B32A32_SINT`." 16 Sint [32, 32, 32, 32] Rgba;
    Rgba32Float Rgba32Float "`R32G32B32A32_FLOAT`." 16 Float [32, 32, 32, 32] Rgba;
    Bgra8 Bgra8Unorm "`B8G8R8A8_UNORM`." 4 Unorm [8, 8, 8, 8] Bgra;
    Bgra8Srgb Bgra8UnormSrgb "`B8G8R8A8_UNORM_SRGB`." 4 Srgb [8, 8, 8, 8] Bgra;
    Rgb10A2 Rgb10a2Unorm "`R10G10B10A2_UNORM`." 4 Unorm [10, 10, 10, 2] Rgba;
    Rgb10A2Uint Rgb10a2Uint "`R10G10B10A2_UINT`." 4 Uint [10, 10, 10, 2] Rgba;
    Rg11B10Float Rg11b10Ufloat "`R11G11B10_FLOAT`." 4 Float [11, 11, 10, 0] Rgba;
    Rgb9E5 Rgb9e5Ufloat "`R9G9B9E5_SHAREDEXP`." 4 SharedExponent [9, 9, 9, 0] Rgba;
    Depth16 Depth16Unorm "`D16_UNORM`." 2 Unorm [16, 0, 0, 0] Depth;
    Depth32Float Depth32Float "`D32_FLOAT`." 4 Float [32, 0, 0, 0] Depth;
    Depth24Stencil8 Depth24PlusStencil8 "`D24_UNORM_S8_UINT`." 4 Unorm [24, 0, 0, 0] DepthStencil;
    Depth32FloatStencil8 Depth32FloatStencil8 "`D32_FLOAT_S8X24_UINT`." 8 Float [32, 0, 0, 0] DepthStencil;
    Stencil8 Stencil8 "A stencil buffer with no depth." 1 Uint [8, 0, 0, 0] Stencil;
    Bc1 Bc1RgbaUnorm "`BC1_UNORM`." 8 Unorm [8, 8, 8, 8] Blocks(Format::Rgba8);
    Bc1Srgb Bc1RgbaUnormSrgb "`BC1_UNORM_SRGB`." 8 Srgb [8, 8, 8, 8] Blocks(Format::Rgba8Srgb);
    Bc2 Bc2RgbaUnorm "`BC2_UNORM`." 16 Unorm [8, 8, 8, 8] Blocks(Format::Rgba8);
    Bc2Srgb Bc2RgbaUnormSrgb "`BC2_UNORM_SRGB`." 16 Srgb [8, 8, 8, 8] Blocks(Format::Rgba8Srgb);
    Bc3 Bc3RgbaUnorm "`BC3_UNORM`." 16 Unorm [8, 8, 8, 8] Blocks(Format::Rgba8);
    Bc3Srgb Bc3RgbaUnormSrgb "`BC3_UNORM_SRGB`." 16 Srgb [8, 8, 8, 8] Blocks(Format::Rgba8Srgb);
    Bc4 Bc4RUnorm "`BC4_UNORM`." 8 Unorm [16, 0, 0, 0] Blocks(Format::R16Unorm);
    Bc4Snorm Bc4RSnorm "`BC4_SNORM`." 8 Snorm [16, 0, 0, 0] Blocks(Format::R16Snorm);
    Bc5 Bc5RgUnorm "`BC5_UNORM`." 16 Unorm [16, 16, 0, 0] Blocks(Format::Rg16Unorm);
    Bc5Snorm Bc5RgSnorm "`BC5_SNORM`." 16 Snorm [16, 16, 0, 0] Blocks(Format::Rg16Snorm);
    Bc6hUfloat Bc6hRgbUfloat "`BC6H_UF16`." 16 Float [16, 16, 16, 0] Blocks(Format::Rgba16Float);
    Bc6hFloat Bc6hRgbFloat "`BC6H_SF16`." 16 Float [16, 16, 16, 0] Blocks(Format::Rgba16Float);
    Bc7 Bc7RgbaUnorm "`BC7_UNORM`." 16 Unorm [8, 8, 8, 8] Blocks(Format::Rgba8);
    Bc7Srgb Bc7RgbaUnormSrgb "`BC7_UNORM_SRGB`." 16 Srgb [8, 8, 8, 8] Blocks(Format::Rgba8Srgb);
}

impl Format {
    /// The size of a texel, or of a compressed block, in [`Texture::from_bytes`](crate::Texture::from_bytes) and its kin.
    #[inline(always)]
    pub fn texel_bytes(self) -> usize {
        self.description().bytes.into()
    }

    /// The texels along a block's side: 4 if it is compressed, and otherwise 1.
    pub fn block_size(self) -> u32 {
        if self.is_compressed() { 4 } else { 1 }
    }

    /// Whether it is one of the `Bc` formats.
    #[inline(always)]
    pub fn is_compressed(self) -> bool {
        matches!(self.description().channels, Channels::Blocks(_))
    }

    /// Whether it holds a depth, from 0 to 1.
    #[inline(always)]
    pub fn is_depth(self) -> bool {
        matches!(self.description().channels, Channels::Depth | Channels::DepthStencil)
    }

    /// Whether it holds a stencil value.
    #[inline(always)]
    pub fn has_stencil(self) -> bool {
        matches!(self.description().channels, Channels::DepthStencil | Channels::Stencil)
    }

    /// Whether shaders read and write it as integers.
    #[inline(always)]
    pub fn is_integer(self) -> bool {
        matches!(self.numeric(), Numeric::Uint | Numeric::Sint)
    }

    /// Whether its colours are sRGB-encoded.
    #[inline(always)]
    pub fn is_srgb(self) -> bool {
        self.numeric() == Numeric::Srgb
    }

    /// The same format with the sRGB curve or without, if there are both.
    #[must_use]
    pub fn with_srgb(self, is_srgb: bool) -> Self {
        // In the table, each sRGB format follows its twin.
        match Self::ALL.get(self as usize + 1) {
            Some(&next) if is_srgb && next.is_srgb() => next,
            _ if !is_srgb && self.is_srgb() => Self::ALL[self as usize - 1],
            _ => self,
        }
    }

    /// The bytes in a box of this width, height and layer count, with no padding.
    pub(crate) fn bytes_in(self, [width, height, layers]: [u32; 3]) -> u64 {
        let size = [width.div_ceil(self.block_size()), height.div_ceil(self.block_size()), layers];
        size.into_iter().fold(self.texel_bytes() as u64, |product, side| product.saturating_mul(side.into()))
    }

    pub(crate) fn is_depth_or_stencil(self) -> bool {
        self.is_depth() || self.has_stencil()
    }

    pub(crate) fn is_color_target(self) -> bool {
        !(self.is_depth_or_stencil() || self.is_compressed() || self == Self::Rgb9E5)
    }

    #[inline(always)]
    pub(crate) fn numeric(self) -> Numeric {
        self.description().numeric
    }

    /// Each channel's width, which is 0 if it lacks that.
    #[inline(always)]
    pub(crate) fn bits(self) -> [u32; 4] {
        let [red, green, blue, alpha] = self.description().bits;
        [red.into(), green.into(), blue.into(), alpha.into()]
    }

    /// The channels that a shader reads, which leaves out a stencil beside a depth.
    #[inline(always)]
    pub(crate) fn channels(self) -> usize {
        4 - u32::from_le_bytes(self.description().bits).leading_zeros() as usize / 8
    }

    /// The 32-bit words that a texel takes up.
    #[inline(always)]
    pub(crate) fn words(self) -> usize {
        self.texel_bytes().div_ceil(4)
    }

    /// The byte of a texel that holds its stencil.
    #[cfg(feature = "gpu")]
    pub(crate) fn stencil_byte(self) -> Option<usize> {
        self.has_stencil().then(|| if self.is_depth() { self.bits()[0] as usize / 8 } else { 0 })
    }

    /// What stands for 1 in its depth, if that is in fixed point.
    pub(crate) fn depth_steps(self) -> Option<f32> {
        (self.is_depth() && self.numeric() == Numeric::Unorm).then(|| ((1u32 << self.bits()[0]) - 1) as f32)
    }

    /// The format that its texels are sampled in.
    #[inline(always)]
    pub(crate) fn decompressed(self) -> Self {
        if let Channels::Blocks(format) = self.description().channels { format } else { self }
    }

    #[inline(always)]
    pub(crate) fn is_bgra(self) -> bool {
        matches!(self.description().channels, Channels::Bgra)
    }

    /// The same with red first.
    #[inline(always)]
    pub(crate) fn in_rgba_order(self) -> Self {
        match self {
            Self::Bgra8 => Self::Rgba8,
            Self::Bgra8Srgb => Self::Rgba8Srgb,
            _ => self,
        }
    }

    /// The least and greatest value that it holds, if it is normalized or a depth.
    #[inline(always)]
    pub(crate) fn range(self) -> Option<[f32; 2]> {
        match self.numeric() {
            Numeric::Snorm => Some([-1.0, 1.0]),
            Numeric::Unorm | Numeric::Srgb => Some([0.0, 1.0]),
            _ if self.is_depth() => Some([0.0, 1.0]),
            _ => None,
        }
    }
}
