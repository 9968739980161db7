//! What a pass draws into.

use glam::Vec4;

use crate::error::{Error, Result, StateError, Usage, within};
use crate::shader::MAX_TARGETS;
use crate::texture::{Format, Shape, Texture};

/// What an attachment holds when a pass starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load<T> {
    /// This value everywhere. Colours are linear.
    Clear(T),
    /// What it held before.
    Keep,
}

/// Memory to draw into: a `&mut Texture`, one of its levels or layers, or the caller's own pixels.
#[derive(Debug)]
pub struct Target<'a> {
    pub(crate) memory: Memory<'a>,
    pub(crate) format: Format,
}

#[derive(Debug)]
pub(crate) enum Memory<'a> {
    Texture { texture: &'a mut Texture, level: u32, layer: u32 },
    Pixels { bytes: &'a mut [u8], size: [u32; 2], is_zero_rgb: bool },
    ReadOnly(&'a Texture),
    Transient,
}

impl<'a> Target<'a> {
    /// One layer, slice or face of one mip level.
    pub fn part(texture: &'a mut Texture, level: u32, layer: u32) -> Self {
        Self { format: texture.format(), memory: Memory::Texture { texture, level, layer } }
    }

    /// Rows of red, green, blue and alpha bytes, from the top.
    pub fn rgba8(bytes: &'a mut [u8], width: u32, height: u32) -> Self {
        Self {
            format: Format::Rgba8,
            memory: Memory::Pixels { bytes, size: [width, height], is_zero_rgb: false },
        }
    }

    /// Rows of `0x00RRGGBB` words, as minifb and softbuffer take. They load as opaque.
    pub fn zero_rgb(words: &'a mut [u32], width: u32, height: u32) -> Self {
        let bytes = bytemuck::cast_slice_mut(words);
        Self {
            format: Format::Rgba8,
            memory: Memory::Pixels { bytes, size: [width, height], is_zero_rgb: true },
        }
    }

    /// A buffer that lasts only for the pass, and so takes no memory: the usual depth buffer.
    pub fn transient(format: Format) -> Self {
        Self { format, memory: Memory::Transient }
    }

    /// A depth buffer that is tested but not changed, so that the pass's shaders can read it too. It must be
    /// [kept](Load::Keep), and no draw may write depth or stencil. For another level or layer, give a view.
    pub fn read_only(texture: &'a Texture) -> Self {
        Self { format: texture.format(), memory: Memory::ReadOnly(texture) }
    }

    /// Treats 8-bit RGBA or BGRA pixels as sRGB-encoded, or not. Other formats are unaffected.
    #[must_use]
    pub fn srgb(mut self, is_srgb: bool) -> Self {
        self.format = self.format.with_srgb(is_srgb);
        self
    }

    /// How its pixels are stored.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Width and height, unless it is transient.
    pub fn size(&self) -> Option<[u32; 2]> {
        match &self.memory {
            Memory::Texture { texture, level, .. } => {
                texture.shape().level_size(*level).first_chunk().copied()
            }
            Memory::ReadOnly(texture) => Some([texture.width(), texture.height()]),
            Memory::Pixels { size, .. } => Some(*size),
            Memory::Transient => None,
        }
    }

    /// The samples that it keeps for a pixel.
    pub(crate) fn samples(&self) -> u32 {
        self.texture().map_or(1, |texture| texture.shape().samples)
    }

    pub(crate) fn texture(&self) -> Option<&Texture> {
        match &self.memory {
            Memory::Texture { texture, .. } => Some(texture),
            Memory::ReadOnly(texture) => Some(texture),
            _ => None,
        }
    }

    pub(crate) fn is_read_only(&self) -> bool {
        matches!(self.memory, Memory::ReadOnly(_))
    }

    fn check(&self) -> Result<()> {
        match &self.memory {
            Memory::Texture { texture, level, layer } => {
                within("the target's mip level", *level, 0, texture.level_count() - 1)?;
                within("the target's layer", *layer, 0, texture.shape().level_size(*level)[2] - 1)
            }
            Memory::Pixels { bytes, size: [width, height], is_zero_rgb } => {
                Shape::flat(*width, *height).check()?;
                let (what, unit) = if *is_zero_rgb { ("words", 4) } else { ("bytes", 1) };
                let (found, expected) = (bytes.len() / unit, u64::from(width * height) * 4 / unit as u64);
                if found as u64 == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
            }
            Memory::ReadOnly(_) | Memory::Transient => Ok(()),
        }
    }
}

impl<'a> From<&'a mut Texture> for Target<'a> {
    fn from(texture: &'a mut Texture) -> Self {
        Self::part(texture, 0, 0)
    }
}

#[cfg(feature = "image")]
impl<'a> From<&'a mut image::RgbaImage> for Target<'a> {
    /// The picture is taken to be sRGB, as picture files are.
    fn from(image: &'a mut image::RgbaImage) -> Self {
        let (width, height) = image.dimensions();
        Self::rgba8(image, width, height).srgb(true)
    }
}

/// A target, and what each of its planes in the tile buffer is cleared to.
#[derive(Debug)]
pub(crate) struct Attachment<'a> {
    pub target: Target<'a>,
    pub clear: [Option<u32>; 4],
    /// The clear colour as it was given, or the clear depth in each channel.
    pub load: Load<Vec4>,
}

impl Attachment<'_> {
    /// Whether the pass starts from any of what the target holds.
    pub(crate) fn is_kept(&self) -> bool {
        self.clear[..plane_count(self.target.format)].contains(&None)
    }
}

/// The words of a sample in the tile buffer, where a stencil has one of its own after the depth.
#[inline(always)]
pub(crate) fn plane_count(format: Format) -> usize {
    if format.has_stencil() { 2 } else { format.words() }
}

/// The targets of a pass: up to eight for colour and one for depth and stencil, all of one size.
#[derive(Debug, Default)]
#[must_use]
pub struct Attachments<'a> {
    colors: Vec<Attachment<'a>>,
    depth: Option<(Target<'a>, Load<f32>)>,
    stencil: Option<Load<u8>>,
    samples: Option<u32>,
}

impl<'a> Attachments<'a> {
    /// No targets yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the target of the pixel function's next output. An integer one is cleared to the colour's whole parts.
    pub fn color(mut self, target: impl Into<Target<'a>>, load: Load<Vec4>) -> Self {
        let target = target.into();
        let clear = match load {
            Load::Clear(color) => target.format.in_rgba_order().decompressed().encode_one(color).map(Some),
            Load::Keep => [None; 4],
        };
        self.colors.push(Attachment { target, clear, load });
        self
    }

    /// Sets the depth buffer. If it has a stencil, that is cleared to 0 whenever depth is cleared.
    pub fn depth(self, target: impl Into<Target<'a>>, load: Load<f32>) -> Self {
        Self { depth: Some((target.into(), load)), ..self }
    }

    /// Sets a 32-bit depth buffer, cleared to 1, that lasts only for the pass.
    pub fn with_depth(self) -> Self {
        self.depth(Target::transient(Format::Depth32Float), Load::Clear(1.0))
    }

    /// Loads or clears the stencil apart from the depth.
    pub fn stencil(self, load: Load<u8>) -> Self {
        Self { stencil: Some(load), ..self }
    }

    /// Draws with 1, 2, 4 or 8 samples a pixel. A target that keeps one sample is resolved into:
    /// colours are averaged in linear light, and depth and integers take sample 0.
    ///
    /// By default the count is that of the multisampled targets, if any.
    pub fn samples(self, count: u32) -> Self {
        Self { samples: Some(count), ..self }
    }

    /// Checks them, and lists the colour attachments and then the depth one.
    pub(crate) fn resolve(self) -> Result<(Framebuffer, Vec<Attachment<'a>>)> {
        within("the number of colour targets", self.colors.len(), 0, MAX_TARGETS)?;
        let mut all = self.colors;
        let color_formats: Vec<Format> = all.iter().map(|color| color.target.format).collect();
        if all.iter().any(|color| color.target.is_read_only()) {
            return Err(StateError::ReadOnlyWritten.into());
        }
        if let Some(&format) = color_formats.iter().find(|format| !format.is_color_target()) {
            return Err(Error::Format { format, role: Usage::ColorTarget });
        }
        let depth = self.depth.as_ref().map(|(target, _)| target.format);
        let is_depth_read_only = self.depth.as_ref().is_some_and(|(target, _)| target.is_read_only());
        all.extend(
            self.depth.map(|(target, load)| depth_attachment(target, load, self.stencil)).transpose()?,
        );

        for attachment @ Attachment { target, clear, .. } in &all {
            target.check()?;
            if target.is_read_only() && clear.iter().any(Option::is_some) {
                return Err(StateError::ReadOnlyWritten.into());
            }
            if target.size().is_none() && attachment.is_kept() {
                return Err(Error::State(StateError::TransientKept));
            }
        }
        let mut sizes = all.iter().filter_map(|attachment| attachment.target.size());
        let first = sizes.next().ok_or(Error::NoAttachments)?;
        if let Some(other) = sizes.find(|&size| size != first) {
            return Err(Error::SizeMismatch { first, other });
        }
        let mut kept = all.iter().map(|attachment| attachment.target.samples()).filter(|&count| count > 1);
        let samples = self.samples.or_else(|| kept.next()).unwrap_or(1);
        Shape::multisampled(first[0], first[1], samples).check()?;
        if let Some(found) = kept.find(|&count| count != samples) {
            return Err(Error::SampleMismatch { found, expected: samples });
        }
        let colors = color_formats.iter().map(|format| format.in_rgba_order()).collect();
        Ok((
            Framebuffer {
                size: first,
                samples: samples as usize,
                colors,
                color_formats,
                depth,
                is_depth_read_only,
            },
            all,
        ))
    }
}

fn depth_attachment(
    target: Target<'_>,
    depth: Load<f32>,
    stencil: Option<Load<u8>>,
) -> Result<Attachment<'_>> {
    let format = target.format;
    if !format.is_depth_or_stencil() || stencil.is_some() && !format.has_stencil() {
        return Err(Error::Format {
            format,
            role: if format.is_depth() { Usage::StencilBuffer } else { Usage::DepthBuffer },
        });
    }
    let load = if let Load::Clear(depth) = depth { Load::Clear(Vec4::splat(depth)) } else { Load::Keep };
    let depth = match depth {
        Load::Clear(depth) => {
            within("the clear depth", depth, 0.0, 1.0)?;
            Some(format.encode_one(Vec4::splat(depth))[0])
        }
        Load::Keep => None,
    };
    let stencil = match stencil {
        Some(Load::Clear(value)) => Some(value.into()),
        Some(Load::Keep) => None,
        None => depth.map(|_| 0),
    };
    let depth = if format.is_depth() { depth } else { stencil };
    Ok(Attachment { target, clear: [depth, stencil, None, None], load })
}

/// The measures of a pass's attachments.
#[derive(Clone, Debug)]
pub(crate) struct Framebuffer {
    pub size: [u32; 2],
    pub samples: usize,
    /// The formats in the tile buffer, where red always comes first.
    pub colors: Vec<Format>,
    /// Those of the targets.
    pub color_formats: Vec<Format>,
    pub depth: Option<Format>,
    pub is_depth_read_only: bool,
}
