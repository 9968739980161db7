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

    /// Treats 8-bit RGBA pixels as sRGB-encoded, or not. Other formats are unaffected.
    #[must_use]
    pub fn srgb(mut self, is_srgb: bool) -> Self {
        if matches!(self.format, Format::Rgba8 | Format::Rgba8Srgb) {
            self.format = if is_srgb { Format::Rgba8Srgb } else { Format::Rgba8 };
        }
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
            Memory::Pixels { size, .. } => Some(*size),
            Memory::Transient => None,
        }
    }

    /// The samples that it keeps for a pixel.
    pub(crate) fn samples(&self) -> u32 {
        if let Memory::Texture { texture, .. } = &self.memory { texture.shape().samples } else { 1 }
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
            Memory::Transient => Ok(()),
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

/// A target, and what each of its words is cleared to.
#[derive(Debug)]
pub(crate) struct Attachment<'a> {
    pub target: Target<'a>,
    pub clear: [Option<u32>; 4],
    /// The clear colour as it was given, or the clear depth in each channel.
    pub load: Load<Vec4>,
}

/// The targets of a pass: up to four for colour and one for depth and stencil, all of one size.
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

    /// Adds the target of the pixel function's next output. An `R32Uint` one is cleared to the red
    /// channel's whole part.
    pub fn color(mut self, target: impl Into<Target<'a>>, load: Load<Vec4>) -> Self {
        let target = target.into();
        let clear = match load {
            Load::Clear(color) => target.format.encode_one(color).map(Some),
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
        let colors: Vec<Format> = all.iter().map(|color| color.target.format).collect();
        if let Some(&format) = colors.iter().find(|format| format.is_depth()) {
            return Err(Error::Format { format, role: Usage::ColorTarget });
        }
        let depth = self.depth.as_ref().map(|(target, _)| target.format);
        all.extend(
            self.depth.map(|(target, load)| depth_attachment(target, load, self.stencil)).transpose()?,
        );

        for Attachment { target, clear, .. } in &all {
            target.check()?;
            if target.size().is_none() && clear[..target.format.words()].contains(&None) {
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
        Ok((Framebuffer { size: first, samples: samples as usize, colors, depth }, all))
    }
}

fn depth_attachment(
    target: Target<'_>,
    depth: Load<f32>,
    stencil: Option<Load<u8>>,
) -> Result<Attachment<'_>> {
    let format = target.format;
    if !format.is_depth() || stencil.is_some() && !format.has_stencil() {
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
    Ok(Attachment { target, clear: [depth, stencil, None, None], load })
}

/// The measures of a pass's attachments.
#[derive(Clone, Debug)]
pub(crate) struct Framebuffer {
    pub size: [u32; 2],
    pub samples: usize,
    pub colors: Vec<Format>,
    pub depth: Option<Format>,
}
