//! Encoding pictures, and writing files whole or not at all.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use image::buffer::ConvertBuffer;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::webp::WebPEncoder;
use image::{Delay, Frame, RgbImage, RgbaImage};

/// The name that stands for standard output.
pub const STANDARD_OUTPUT: &str = "-";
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

    pub fn encode(self, picture: &RgbaImage) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Png => picture.write_with_encoder(PngEncoder::new_with_quality(
                &mut bytes,
                CompressionType::Fast,
                FilterType::Adaptive,
            ))?,
            Self::Jpeg => ConvertBuffer::<RgbImage>::convert(picture)
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?,
            Self::Webp => picture.write_with_encoder(WebPEncoder::new_lossless(&mut bytes))?,
            Self::Gif => Gif::new(&mut bytes, 1)?.add(picture)?,
        }
        Ok(bytes)
    }
}

/// A looping GIF in the making.
pub struct Gif<'a> {
    encoder: GifEncoder<&'a mut Vec<u8>>,
    frames_per_second: u32,
    frames: u32,
}

impl<'a> Gif<'a> {
    pub fn new(bytes: &'a mut Vec<u8>, frames_per_second: u32) -> Result<Self> {
        let mut encoder = GifEncoder::new_with_speed(bytes, 10);
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, frames_per_second, frames: 0 })
    }

    pub fn add(&mut self, picture: &RgbaImage) -> Result<()> {
        // Delays are whole hundredths of a second, so they vary to keep the pace.
        let [start, end] = [self.frames, self.frames + 1].map(|frame| frame * 100 / self.frames_per_second);
        self.frames += 1;
        Ok(self.encoder.encode_frame(Frame::from_parts(
            picture.clone(),
            0,
            0,
            Delay::from_numer_denom_ms((end - start) * 10, 1),
        ))?)
    }
}

/// Writes a file, replacing any that is there.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == Path::new(STANDARD_OUTPUT) {
        return crate::print(bytes);
    }
    let write = || match path.metadata() {
        // A device or a pipe is written to, never replaced.
        Ok(about) if !about.is_file() => std::fs::write(path, bytes),
        Ok(about) if about.permissions().readonly() => {
            Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        }
        found => {
            let path = path.canonicalize().unwrap_or(path.into());
            let file = stage(&path, bytes)?;
            found.map_or(Ok(()), |about| file.as_file().set_permissions(about.permissions()))?;
            Ok(file.persist(path).map(drop)?)
        }
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

/// Writes a new file, with a number in its name if that is taken, and returns its path.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let write = || {
        let mut file = stage(path, bytes)?;
        for number in 1.. {
            let path = numbered(path, number);
            match file.persist_noclobber(&path) {
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
                result => return Ok(result.map(|_| path)?),
            }
        }
        Err(std::io::Error::from(ErrorKind::AlreadyExists))
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

/// `name.png`, `name-2.png` and so on.
fn numbered(path: &Path, number: u32) -> PathBuf {
    if number == 1 { path.into() } else { with_suffix(path, &format!("-{number}")) }
}

/// The path with some text before its extension.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    name.extend(path.extension().into_iter().flat_map(|extension| [".".as_ref(), extension]));
    path.with_file_name(name)
}

/// The bytes in a temporary file beside `path`.
fn stage(path: &Path, bytes: &[u8]) -> std::io::Result<tempfile::NamedTempFile> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    std::fs::create_dir_all(&folder)?;
    // Opened the ordinary way, it gets the user's usual permissions.
    let mut file = tempfile::Builder::new()
        .prefix(".rastrum-")
        .make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    Ok(file)
}
