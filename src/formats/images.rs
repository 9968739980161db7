//! Picture files, as textures.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, RgbaImage};
use rayon::prelude::*;

use super::assets::Assets;
use super::context::Context;
use super::error::{At, Fault, Result, fail, in_order};
use super::text::quoted;
use super::{LoadError, Loader, limits};
use crate::scene::Panorama;
use crate::{Format, Texture};

const KTX2_MARK: &[u8] = b"\xabKTX 20\xbb";

/// A picture file whose size is known, and has been counted. A model's pictures are all measured
/// before any is decoded, so that one with too many texels is refused at once.
pub(super) struct Picture<'a> {
    bytes: Cow<'a, [u8]>,
    /// Absent for KTX2.
    format: Option<ImageFormat>,
    name: String,
}

/// Decoders admit that a hostile file may make them panic.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)).unwrap_or_else(|_| fail!("it is damaged"))
}

fn decode_ktx2(bytes: &[u8]) -> Result<DynamicImage> {
    let damaged = |error: basisu::Error| {
        Fault(format!("it is not KTX2 with Basis compression, or is damaged ({error:?})"))
    };
    let transcoder = basisu::Transcoder::new(bytes).map_err(damaged)?;
    let (width, height) = transcoder.base_dimensions();
    let texels =
        transcoder.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(damaged)?;
    RgbaImage::from_raw(width, height, texels)
        .map(Into::into)
        .ok_or_else(|| Fault("its texels do not fill it".into()))
}

/// The width and height in a KTX2 header.
fn ktx2_size(bytes: &[u8]) -> Result<(u32, u32)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    word(20).zip(word(24)).ok_or_else(|| Fault("it is cut short".into()))
}

impl Context<'_> {
    fn decoder<'b>(&self, bytes: &'b [u8], format: ImageFormat) -> ImageResult<impl ImageDecoder + 'b> {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(self.limits.bytes);
        reader.limits(limits);
        reader.into_decoder()
    }

    /// Counts a picture's texels, with their mips, unless its format is not one that is read.
    fn measure<'b>(&self, bytes: Cow<'b, [u8]>, name: &str) -> Result<Option<Picture<'b>>> {
        // Only TGA has no mark of its own.
        let (format, (width, height)) =
            match image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(name)) {
                _ if bytes.starts_with(KTX2_MARK) => (None, ktx2_size(&bytes)?),
                Ok(format) => match guarded(|| Ok(self.decoder(&bytes, format)))? {
                    Err(ImageError::Unsupported(_)) => return Ok(None),
                    decoder => (Some(format), decoder?.dimensions()),
                },
                Err(_) => return Ok(None),
            };
        limits::check("texels on a side", width.max(height).into(), self.limits.texture_size.into())?;
        if width.min(height) == 0 {
            fail!("it has no texels");
        }
        self.spend(width as usize * height as usize, 6)?;
        Ok(Some(Picture { bytes, format, name: name.into() }))
    }

    fn pixels(&self, picture: &Picture<'_>) -> Result<DynamicImage> {
        guarded(|| match picture.format {
            Some(format) => Ok(DynamicImage::from_decoder(self.decoder(&picture.bytes, format)?)?),
            None => decode_ktx2(&picture.bytes),
        })
    }

    /// Decodes a model's picture, and lets go of its file.
    pub fn decode(&self, picture: Picture<'_>) -> Result<DynamicImage> {
        self.pixels(&picture).at(|| format!("the texture {}", quoted(&picture.name)))
    }

    /// A picture that a model names. One that is missing or of an unknown format gets a notice.
    pub fn named_picture(&self, name: &str) -> Result<Option<Picture<'static>>> {
        match self.assets.find_moved(name) {
            Ok(path) => self
                .read(&path)
                .at(|| format!("the texture {}", quoted(name)))
                .and_then(|bytes| self.picture(bytes.into(), name)),
            Err(Fault(cause)) => {
                self.notice(format!("the texture {} is left out: {cause}", quoted(name)));
                Ok(None)
            }
        }
    }

    /// A model's picture. One of an unknown format gets a notice.
    pub fn picture<'b>(&self, bytes: Cow<'b, [u8]>, name: &str) -> Result<Option<Picture<'b>>> {
        let picture = self.measure(bytes, name).at(|| format!("the texture {}", quoted(name)))?;
        if picture.is_none() {
            self.notice(format!(
                "the texture {} is left out: it is not PNG, JPEG, WebP, KTX2, TGA, BMP or GIF",
                quoted(name)
            ));
        }
        Ok(picture)
    }

    /// Makes textures of pictures, on all cores.
    pub fn textures(
        &self,
        pictures: Vec<(Option<Picture<'_>>, Format)>,
    ) -> Result<Vec<Option<Arc<Texture>>>> {
        let make = |(picture, format): (Option<Picture<'_>>, Format)| {
            picture
                .map(|picture| Ok(Arc::new(Texture::from_image(format, self.decode(picture)?)?)))
                .transpose()
        };
        // One picture to a task, since their sizes differ widely.
        in_order(pictures.into_par_iter().with_max_len(1).map(make).collect())
    }
}

fn load_texture(path: &Path, format: Format) -> Result<Texture> {
    let loader = Loader::default();
    let context = Context::new(&loader, Assets::default());
    let Some(picture) = context.measure(context.read(path)?.into(), &path.to_string_lossy())? else {
        fail!("it is not PNG, JPEG, WebP, KTX2, TGA, BMP, GIF or HDR");
    };
    let mut image = context.pixels(&picture)?;
    if format == Format::Rgba32Float
        && !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_))
    {
        let mut floats = image.into_rgba32f();
        floats
            .pixels_mut()
            .flat_map(|pixel| &mut pixel.0[..3])
            .for_each(|value| *value = crate::srgb_to_linear(*value));
        image = floats.into();
    }
    Ok(Texture::from_image(format, image)?)
}

/// Loads an equirectangular picture, usually an `.hdr` file, as light from all around.
pub fn load_panorama(path: impl AsRef<Path>) -> std::result::Result<Panorama, LoadError> {
    let load = || Ok(Panorama::new(&load_texture(path.as_ref(), Format::Rgba32Float)?)?);
    load().map_err(|fault| LoadError::new(path.as_ref().display(), fault))
}

/// Textures by path, so that each file is decoded once however it is spelled.
#[derive(Debug, Default)]
pub struct TextureCache(HashMap<(PathBuf, Format), Arc<Texture>>);

impl TextureCache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// The file as an sRGB texture with mips.
    pub fn load(&mut self, path: impl AsRef<Path>) -> std::result::Result<Arc<Texture>, LoadError> {
        self.load_as(path, Format::Rgba8Srgb)
    }

    /// The file in a format that [`Texture::from_image`] takes: `Rgba8` for a normal map, say.
    pub fn load_as(
        &mut self,
        path: impl AsRef<Path>,
        format: Format,
    ) -> std::result::Result<Arc<Texture>, LoadError> {
        let mut load = || {
            let key = (path.as_ref().canonicalize()?, format);
            if !self.0.contains_key(&key) {
                self.0.insert(key.clone(), Arc::new(load_texture(&key.0, format)?));
            }
            Ok(self.0[&key].clone())
        };
        load().map_err(|fault| LoadError::new(path.as_ref().display(), fault))
    }

    /// Drops the textures that nothing else holds.
    pub fn trim(&mut self) {
        self.0.retain(|_, texture| Arc::strong_count(texture) > 1);
    }
}
