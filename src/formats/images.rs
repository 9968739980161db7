//! Picture files, as textures.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

use super::assets::Assets;
use super::context::Context;
use super::error::{At, Fault, Result, fail};
use super::text::quoted;
use super::{LoadError, Loader, limits};
use crate::scene::Panorama;
use crate::{Format, Texture};

const KTX2_MARK: &[u8] = b"\xabKTX 20\xbb";

impl Context<'_> {
    /// Counts a texture of this size, with its mips.
    fn spend_on_texels(&self, (width, height): (u32, u32)) -> Result<()> {
        limits::check("texels on a side", width.max(height).into(), self.limits.texture_size.into())?;
        self.spend(width as usize * height as usize, 6)
    }

    /// Decodes a picture, unless its format is not one that is read.
    pub fn decode_image(&self, bytes: &[u8], name: &str) -> Result<Option<DynamicImage>> {
        // Decoders admit that a hostile file may make them panic.
        let decode = || {
            if bytes.starts_with(KTX2_MARK) {
                self.decode_ktx2(bytes).map(Some)
            } else {
                self.decode_common(bytes, name)
            }
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
            .unwrap_or_else(|_| fail!("it is damaged"))
    }

    fn decode_common(&self, bytes: &[u8], name: &str) -> Result<Option<DynamicImage>> {
        // Only TGA has no mark of its own.
        let Ok(format) = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name)) else {
            return Ok(None);
        };
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(self.limits.bytes);
        reader.limits(limits);
        let decoder = match reader.into_decoder() {
            Err(ImageError::Unsupported(_)) => return Ok(None),
            other => other?,
        };
        self.spend_on_texels(decoder.dimensions())?;
        Ok(Some(DynamicImage::from_decoder(decoder)?))
    }

    fn decode_ktx2(&self, bytes: &[u8]) -> Result<DynamicImage> {
        let damaged = |error: basisu::Error| {
            Fault(format!("it is not KTX2 with Basis compression, or is damaged ({error:?})"))
        };
        let transcoder = basisu::Transcoder::new(bytes).map_err(damaged)?;
        let (width, height) = transcoder.base_dimensions();
        self.spend_on_texels((width, height))?;
        let texels = transcoder
            .transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE)
            .map_err(damaged)?;
        RgbaImage::from_raw(width, height, texels)
            .map(Into::into)
            .ok_or_else(|| Fault("its texels do not fill it".into()))
    }

    /// A picture that a model names. One that is missing or of an unknown format gets a notice.
    pub fn named_image(&self, name: &str) -> Result<Option<DynamicImage>> {
        match self.assets.find_moved(name) {
            Ok(path) => self
                .read(&path)
                .at(|| format!("the texture {}", quoted(name)))
                .and_then(|bytes| self.model_image(&bytes, name)),
            Err(Fault(cause)) => {
                self.notice(format!("the texture {} is left out: {cause}", quoted(name)));
                Ok(None)
            }
        }
    }

    /// A model's picture. One of an unknown format gets a notice.
    pub fn model_image(&self, bytes: &[u8], name: &str) -> Result<Option<DynamicImage>> {
        let image = self.decode_image(bytes, name).at(|| format!("the texture {}", quoted(name)))?;
        if image.is_none() {
            self.notice(format!(
                "the texture {} is left out: it is not PNG, JPEG, WebP, KTX2, TGA, BMP or GIF",
                quoted(name)
            ));
        }
        Ok(image)
    }
}

fn load_texture(path: &Path, format: Format) -> Result<Texture> {
    let loader = Loader::default();
    let context = Context::new(&loader, Assets::default());
    let Some(mut image) = context.decode_image(&context.read(path)?, &path.to_string_lossy())? else {
        fail!("it is not PNG, JPEG, WebP, KTX2, TGA, BMP, GIF or HDR");
    };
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
