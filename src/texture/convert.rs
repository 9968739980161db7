//! Conversions to and from the `image` crate's types.

use image::{DynamicImage, GrayImage, ImageBuffer, Rgba32FImage, RgbaImage};

use super::{Format, Texture};
use crate::error::{Error, Result};

impl Texture {
    /// A texture with a full mip chain. `format` says what the picture's numbers mean: use
    /// `Rgba8Srgb` for colours, and `Rgba8`, `R8` or `Rgba32Float` for data.
    pub fn from_image(format: Format, image: impl Into<DynamicImage>) -> Result<Self> {
        let image = image.into();
        let size = (image.width(), image.height());
        let bytes = match format {
            Format::R8 => image.into_luma8().into_raw(),
            Format::Rgba8 | Format::Rgba8Srgb => image.into_rgba8().into_raw(),
            Format::Rgba32Float => {
                image.into_rgba32f().iter().flat_map(|value| value.to_le_bytes()).collect()
            }
            _ => return Err(Error::Format { format, role: "made from an image" }),
        };
        Self::from_bytes_with_mips(format, size, &bytes)
    }

    /// The top level as a picture, with its layers one under another. Byte formats keep their
    /// bytes; the others become linear floats.
    pub fn to_image(&self) -> DynamicImage {
        let (width, height) = (self.width(), self.height() * self.shape().layers);
        let image = match self.format() {
            Format::R8 => GrayImage::from_raw(width, height, self.to_bytes()).map(Into::into),
            Format::Rgba8 | Format::Rgba8Srgb => {
                RgbaImage::from_raw(width, height, self.to_bytes()).map(Into::into)
            }
            _ => {
                let floats = bytemuck::cast_slice(&self.to_colors()).to_vec();
                (ImageBuffer::from_raw(width, height, floats) as Option<Rgba32FImage>).map(Into::into)
            }
        };
        image.expect("a texture exports one texel for each pixel")
    }
}
