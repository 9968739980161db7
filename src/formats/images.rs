//! Picture files, as textures.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};
use rayon::prelude::*;

use super::assets::Assets;
use super::context::Context;
use super::error::{At, Fault, Result, fail, guarded, in_order};
use super::text::quoted;
use super::{LoadError, Loader, find_signature, radiance};
use crate::scene::Panorama;
use crate::{Format, Texture};

const KTX2_MARK: &[u8] = b"\xabKTX 20\xbb";

/// A picture file whose size is known, and has been counted. A model's pictures are all measured
/// before any is decoded, so that one with too many texels is refused at once.
pub(super) struct Picture<'a> {
    bytes: Cow<'a, [u8]>,
    /// Absent for KTX2.
    format: Option<ImageFormat>,
    orientation: Orientation,
    size: [u32; 2],
    name: String,
}

/// Where a picture's file is. Every spelling of one path gives the same value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum PictureSource<'a> {
    File(PathBuf),
    Embedded { name: &'a str, bytes: &'a [u8] },
    Missing { name: String, cause: String },
}

impl PictureSource<'_> {
    /// A file that is named from a folder, or else from the model's.
    pub fn file(context: &Context<'_>, folder: Option<&Path>, name: &str) -> Self {
        context
            .locate(folder, name)
            .map_or_else(|Fault { cause, .. }| Self::Missing { name: name.into(), cause }, Self::File)
    }

    pub fn name(&self) -> Cow<'_, str> {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().to_string_lossy(),
            Self::Embedded { name, .. } => Cow::Borrowed(name),
            Self::Missing { name, .. } => name.into(),
        }
    }
}

fn decode_ktx2(bytes: &[u8]) -> Result<DynamicImage> {
    let damaged = |error: basisu::Error| {
        Fault::new(format!("it is not KTX2 with Basis compression, or is damaged ({error:?})"))
    };
    let transcoder = basisu::Transcoder::new(bytes).map_err(damaged)?;
    let (width, height) = transcoder.base_dimensions();
    let texels =
        transcoder.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(damaged)?;
    RgbaImage::from_raw(width, height, texels)
        .map(Into::into)
        .ok_or_else(|| Fault::new("its texels do not fill it".into()))
}

/// The width and height in a KTX2 header.
fn ktx2_size(bytes: &[u8]) -> Result<(u32, u32)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    word(20).zip(word(24)).ok_or_else(|| Fault::new("it is cut short".into()))
}

impl Context<'_> {
    fn decoder<'b>(&self, bytes: &'b [u8], format: ImageFormat) -> ImageResult<impl ImageDecoder + 'b> {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(self.limits.bytes);
        reader.limits(limits);
        reader.into_decoder()
    }

    /// Reads a picture's header.
    fn identify<'b>(&self, mut bytes: Cow<'b, [u8]>, name: &str) -> Result<Picture<'b>> {
        const UNKNOWN: &str = "it is not PNG, JPEG, WebP, KTX2, TIFF, TGA, BMP, GIF, HDR or EXR";
        let mut orientation = Orientation::NoTransforms;
        if let Some((normalized, given)) = radiance::normalize(&bytes) {
            (bytes, orientation) = (normalized.into(), given);
        }
        // Only TGA has no mark of its own.
        let (format, size) = match image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(name)) {
            _ if bytes.starts_with(KTX2_MARK) => (None, ktx2_size(&bytes)?),
            Ok(format) if format.reading_enabled() => {
                (Some(format), guarded(|| Ok(self.decoder(&bytes, format)?))?.dimensions())
            }
            _ => fail!("{UNKNOWN}"),
        };
        if size.0.min(size.1) == 0 {
            fail!("it has no texels");
        }
        Ok(Picture { bytes, format, orientation, size: size.into(), name: name.into() })
    }

    /// Counts a picture's texels, with their mips.
    fn spend_on(&self, picture: &Picture<'_>) -> Result<()> {
        let is_float = matches!(picture.format, Some(ImageFormat::Hdr | ImageFormat::OpenExr));
        self.spend(
            picture.size[0] as usize,
            (picture.size[1] as usize).saturating_mul(if is_float { 16 } else { 6 }),
        )
    }

    /// The picture, scaled down if it is past the limit.
    fn pixels(&self, picture: &Picture<'_>) -> Result<DynamicImage> {
        let mut image = guarded(|| match picture.format {
            Some(format) => Ok(DynamicImage::from_decoder(self.decoder(&picture.bytes, format)?)?),
            None => decode_ktx2(&picture.bytes),
        })?;
        image.apply_orientation(picture.orientation);
        let size = [image.width(), image.height()];
        let limit = self.limits.texture_size.clamp(1, crate::MAX_SIZE);
        // Whole factors give every texel the same weight.
        let [width, height] = size.map(|side| side.div_ceil(side.div_ceil(limit)));
        if [width, height] != size {
            self.notice(format!(
                "the texture {} is scaled down from {}x{} to {width}x{height}",
                quoted(&picture.name),
                size[0],
                size[1]
            ));
            image = image.thumbnail_exact(width, height);
        }
        Ok(image)
    }

    /// A fault in one texture costs only that texture.
    pub fn or_left_out<T>(&self, name: &str, result: Result<T>) -> Option<T> {
        result
            .map_err(|Fault { cause, .. }| {
                self.notice(format!("the texture {} is left out: {cause}", quoted(name)))
            })
            .ok()
    }

    /// Decodes a model's picture, and lets go of its file. A damaged one gets a notice.
    pub fn decode(&self, picture: Picture<'_>) -> Option<DynamicImage> {
        self.or_left_out(&picture.name, self.pixels(&picture))
    }

    /// Reads and measures a picture. One that is missing or damaged gets a notice.
    pub fn open<'b>(&self, source: &PictureSource<'b>) -> Result<Option<Picture<'b>>> {
        let name = source.name();
        let bytes = match source {
            PictureSource::Embedded { bytes, .. } => Ok(Cow::Borrowed(*bytes)),
            PictureSource::File(path) => self.read(path).map(Cow::Owned),
            PictureSource::Missing { cause, .. } => Err(Fault::new(cause.clone())),
        };
        let Some(bytes) = self.or_left_out(&name, bytes) else { return Ok(None) };
        if matches!(source, PictureSource::File(_)) && find_signature(&bytes).is_some() {
            self.notice(format!("the texture {} is a picture that rastrum drew", quoted(&name)));
        }
        self.measure(bytes, &name)
    }

    /// As [`Self::open`], for a file's bytes.
    pub fn measure<'b>(&self, bytes: Cow<'b, [u8]>, name: &str) -> Result<Option<Picture<'b>>> {
        let picture = self.or_left_out(name, self.identify(bytes, name));
        picture
            .iter()
            .try_for_each(|picture| self.spend_on(picture))
            .at(|| format!("the texture {}", quoted(name)))?;
        Ok(picture)
    }

    /// Makes textures of pictures, on all cores.
    pub fn textures(
        &self,
        pictures: Vec<(Option<Picture<'_>>, Format)>,
    ) -> Result<Vec<Option<Arc<Texture>>>> {
        let make = |(picture, format): (Option<Picture<'_>>, Format)| {
            let image = picture.and_then(|picture| self.decode(picture));
            image.map(|image| Ok(Arc::new(Texture::from_image(format, image)?))).transpose()
        };
        // One picture to a task, since their sizes differ widely.
        in_order(pictures.into_par_iter().with_max_len(1).map(make).collect())
    }
}

fn load_texture(path: &Path, format: Format) -> Result<Texture> {
    let loader = Loader::default();
    let context = Context::new(&loader, Assets::default());
    let picture = context.identify(context.read(path)?.into(), &path.to_string_lossy())?;
    context.spend_on(&picture)?;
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

/// Loads an equirectangular picture, usually an `.hdr` or `.exr` file, as light from all around.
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
