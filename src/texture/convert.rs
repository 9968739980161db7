//! Conversions to and from the `image` crate's types.

use image::{DynamicImage, GrayImage, ImageBuffer, RgbImage, Rgba32FImage, RgbaImage};

use super::format::Format;
use super::shape::Shape;
use super::storage::Texture;
use crate::error::{Error, Result, Usage};
use crate::simd::{Cpu, dispatch};

impl Texture {
    /// A texture with a full mip chain. `format` says what the picture's numbers mean: use
    /// `Rgba8Srgb` for colours, and `Rgba8`, `R8` or `Rgba32Float` for data. A picture of floats is linear.
    pub fn from_image(format: Format, image: impl Into<DynamicImage>) -> Result<Self> {
        let mut image = image.into();
        if format == Format::Rgba8Srgb
            && matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
        {
            let mut floats = image.into_rgba32f();
            let colors = floats.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]);
            colors.for_each(|value| *value = crate::linear_to_srgb(value.clamp(0.0, 1.0)));
            image = floats.into();
        }
        let size = (image.width(), image.height());
        if let (Format::Rgba8 | Format::Rgba8Srgb, DynamicImage::ImageRgb8(picture)) = (format, &image) {
            let texture = Self::from_rgb(format, picture)?;
            drop(image);
            return texture.with_mips();
        }
        let bytes = match format {
            Format::R8 => image.into_luma8().into_raw(),
            Format::Rgba8 | Format::Rgba8Srgb => image.into_rgba8().into_raw(),
            Format::Rgba32Float => {
                image.into_rgba32f().iter().flat_map(|value| value.to_le_bytes()).collect()
            }
            _ => return Err(Error::Format { format, role: Usage::Encoding }),
        };
        Self::from_bytes_with_mips(format, size, &bytes)
    }

    /// Most photographs have no alpha, and adding it on the way in saves a whole copy.
    fn from_rgb(format: Format, picture: &RgbImage) -> Result<Self> {
        let shape = Shape::flat(picture.width(), picture.height());
        let mut texture = Self::with_levels(format, shape, shape.full_chain())?;
        let level = texture.level(0);
        let texels = texture.texels_mut(0..level.row(0, 1))?;
        for (row, source) in
            texels.chunks_mut(level.stride * 4).zip(picture.as_chunks::<3>().0.chunks(level.width))
        {
            dispatch!(Cpu::best(), _S => for (texel, &[red, green, blue]) in row.as_chunks_mut().0.iter_mut().zip(source) {
                *texel = [red, green, blue, 255];
            });
            level.update_gutters(row, 4);
        }
        Ok(texture)
    }

    /// The top level as a picture, with its layers one under another. `R8`, `Rgba8` and `Rgba8Srgb` keep
    /// their bytes; the others become linear floats.
    pub fn to_image(&self) -> Result<DynamicImage> {
        let (width, height) = (self.width(), self.height() * self.shape().layers);
        let image = match self.format() {
            Format::R8 => GrayImage::from_raw(width, height, self.to_bytes()?).map(Into::into),
            Format::Rgba8 | Format::Rgba8Srgb => {
                RgbaImage::from_raw(width, height, self.to_bytes()?).map(Into::into)
            }
            _ => {
                let floats = bytemuck::cast_slice(&self.to_colors()?).to_vec();
                (ImageBuffer::from_raw(width, height, floats) as Option<Rgba32FImage>).map(Into::into)
            }
        };
        Ok(image.expect("a texture exports one texel for each pixel"))
    }
}
