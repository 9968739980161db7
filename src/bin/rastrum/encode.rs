//! Pictures as files, each with rastrum's signature in its format's place for such text.

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use image::buffer::ConvertBuffer;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{Delay, Frame, ImageEncoder, RgbImage, RgbaImage};
use rastrum::{linear_to_srgb, srgb_to_linear};

use crate::provenance::{blank_signature, sign};

const JPEG_QUALITY: u8 = 92;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PictureFormat {
    Png,
    #[value(alias = "jpg")]
    Jpeg,
    Webp,
    Gif,
}

impl PictureFormat {
    /// The format that a path's extension names. Without an extension it is PNG.
    pub fn of(path: &Path) -> Result<Self> {
        let Some(extension) = path.extension() else { return Ok(Self::Png) };
        let format = Self::from_str(&extension.to_string_lossy(), true).ok();
        format.with_context(|| {
            format!("{}: pictures are .png, .jpg, .webp or .gif (or say --format)", path.display())
        })
    }

    pub fn extension(self) -> &'static str {
        ["png", "jpg", "webp", "gif"][self as usize]
    }

    /// Whether it can show a partly transparent pixel.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Webp)
    }

    /// `background` is the one that was asked for, if any.
    pub fn encode(self, picture: &RgbaImage, background: Option<[u8; 4]>) -> Result<Vec<u8>> {
        match self {
            Self::Png => png(picture),
            Self::Jpeg => jpeg(picture),
            Self::Webp => webp(picture),
            Self::Gif => gif(1, background, |add| add(picture)),
        }
    }
}

pub fn png(picture: &RgbaImage) -> Result<Vec<u8>> {
    /// Where the header's chunk ends.
    const HEADER: usize = 33;
    let mut bytes = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Fast,
        FilterType::Adaptive,
    ))?;
    let chunk = format!("tEXtSoftware\0{}", blank_signature()).into_bytes();
    bytes.splice(HEADER..HEADER, [&(chunk.len() as u32 - 4).to_be_bytes(), &*chunk, &[0; 4]].concat());
    sign(&mut bytes);
    let (chunk, rest) = bytes[HEADER + 4..].split_at_mut(chunk.len());
    rest[..4].copy_from_slice(&crc32fast::hash(chunk).to_be_bytes());
    Ok(bytes)
}

/// Exif data with one entry, Software.
fn exif() -> Vec<u8> {
    let text = blank_signature() + "\0";
    let entry =
        [b"\x31\x01\x02\0".as_slice(), &(text.len() as u32).to_le_bytes(), &26u32.to_le_bytes()].concat();
    [b"II*\0\x08\0\0\0\x01\0".as_slice(), &entry, &[0; 4], text.as_bytes()].concat()
}

fn jpeg(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    encoder.set_exif_metadata(exif())?;
    ConvertBuffer::<RgbImage>::convert(picture).write_with_encoder(encoder)?;
    sign(&mut bytes);
    Ok(bytes)
}

fn webp(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = WebPEncoder::new_lossless(&mut bytes);
    encoder.set_exif_metadata(exif())?;
    picture.write_with_encoder(encoder)?;
    sign(&mut bytes);
    Ok(bytes)
}

pub type AddFrame<'a> = &'a mut dyn FnMut(&RgbaImage) -> Result<()>;

/// A looping GIF of the frames that `draw` adds.
pub fn gif(
    frames_per_second: u32,
    background: Option<[u8; 4]>,
    draw: impl FnOnce(AddFrame<'_>) -> Result<()>,
) -> Result<Vec<u8>> {
    let (mut bytes, mut frames) = (Vec::new(), 0);
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, 10);
    encoder.set_repeat(Repeat::Infinite)?;
    // Plain `transparent` names no colour.
    let matte = background.filter(|color| *color != [0; 4]).unwrap_or([255; 4]);
    draw(&mut |picture| {
        // Delays are whole hundredths of a second, so they vary to keep the pace.
        let [start, end] = [frames, frames + 1].map(|frame| frame * 100 / frames_per_second);
        frames += 1;
        let delay = Delay::from_numer_denom_ms((end - start) * 10, 1);
        Ok(encoder.encode_frame(Frame::from_parts(matted(picture.clone(), matte), 0, 0, delay))?)
    })?;
    drop(encoder);
    // A comment extension, before the trailer.
    let (text, end) = (blank_signature(), bytes.len() - 1);
    bytes.splice(end..end, [&[0x21, 0xfe, text.len() as u8], text.as_bytes(), &[0]].concat());
    sign(&mut bytes);
    Ok(bytes)
}

/// A GIF's pixel is either opaque or clear, so one in between is laid over the matte.
fn matted(mut picture: RgbaImage, matte: [u8; 4]) -> RgbaImage {
    let linear = |byte: u8| srgb_to_linear(f32::from(byte) / 255.0);
    for pixel in picture.pixels_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
        let alpha = f32::from(std::mem::replace(&mut pixel[3], 255)) / 255.0;
        for (byte, behind) in pixel.0[..3].iter_mut().zip(matte) {
            *byte =
                (linear_to_srgb(linear(*byte) * alpha + linear(behind) * (1.0 - alpha)) * 255.0 + 0.5) as u8;
        }
    }
    picture
}
