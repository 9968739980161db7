//! A texture, and views of its levels, layers and bits.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::compressed::decode_block;
use super::format::Format;
use super::layout::{Level, LevelOffsets};
use super::shape::{Dimension, Shape};
use super::texels::Texels;
use crate::error::{Error, Result, Usage, within};
use crate::residency::Mirrored;
use crate::shared_bytes::SharedBytes;
use crate::simd::Row;

/// An image that shaders sample and passes draw into. Clones and views share their texels until one changes.
#[derive(Clone)]
pub struct Texture {
    format: Format,
    shape: Shape,
    level_count: u32,
    pub(super) storage: Arc<Storage>,
}

#[derive(Clone)]
pub(super) struct Storage {
    pub offsets: LevelOffsets,
    /// In the format that is sampled.
    pub texels: Mirrored<SharedBytes>,
    /// For a compressed format, each level's blocks as they were given.
    pub blocks: Vec<SharedBytes>,
}

impl Texture {
    /// A texture of zeros, with no mips.
    pub fn new(format: Format, shape: impl Into<Shape>) -> Result<Self> {
        Self::with_levels(format, shape, 1)
    }

    /// A texture of zeros with this many mip levels, counting the top one.
    pub fn with_levels(format: Format, shape: impl Into<Shape>, level_count: u32) -> Result<Self> {
        let shape: Shape = shape.into();
        shape.check()?;
        within(
            "the number of mip levels",
            level_count,
            1,
            if shape.samples > 1 { 1 } else { shape.full_chain() },
        )?;
        let (offsets, count) = LevelOffsets::packed(shape, level_count);
        let size = format.decompressed().texel_bytes() as u64;
        // Lanes count bytes of narrow texels, and words of the others, in 32 bits.
        if count * if size < 4 { size } else { size / 4 } > u32::MAX.into() {
            return Err(Error::OutOfMemory { bytes: count * size });
        }
        let blocks = (0..level_count).filter(|_| format.is_compressed());
        let blocks = blocks
            .map(|level| SharedBytes::zeroed(format.bytes_in(shape.level_size(level))))
            .collect::<Result<_>>()?;
        let mut texels = SharedBytes::zeroed(count * size)?;
        if format.is_compressed() {
            let (zero, all) = (&decode_block(format, &[0; 16])[..size as usize], 0..texels.len());
            texels.make_mut(all)?.chunks_exact_mut(zero.len()).for_each(|texel| texel.copy_from_slice(zero));
        }
        Ok(Self {
            format,
            shape,
            level_count,
            storage: Arc::new(Storage { offsets, texels: Mirrored::on_host(texels), blocks }),
        })
    }

    /// How its texels are stored.
    #[inline]
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its kind and size.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Texels across the top level.
    #[inline]
    pub fn width(&self) -> u32 {
        self.shape.width
    }

    /// Texels down the top level.
    #[inline]
    pub fn height(&self) -> u32 {
        self.shape.height
    }

    /// The number of mip levels, counting the top one.
    #[inline]
    pub fn level_count(&self) -> u32 {
        self.level_count
    }

    /// Some of its mip levels as a texture. Nothing is copied, even when a pass reads this view and draws into
    /// another level of the whole. Like a clone, a view keeps the texels that it was made with.
    pub fn view_levels(&self, levels: Range<u32>) -> Result<Self> {
        within("the end of the view's levels", levels.end, 1, self.level_count)?;
        within("the view's first level", levels.start, 0, levels.end - 1)?;
        let [width, height, layers] = self.shape.level_size(levels.start);
        self.view(self.format, Shape { width, height, layers, ..self.shape }, levels, 0)
    }

    /// As [`Self::view_levels`], for some layers or faces. They may be addressed as anything but a volume.
    pub fn view_layers(&self, layers: Range<u32>, dimension: Dimension) -> Result<Self> {
        within("the end of the view's layers", layers.end, 1, self.shape.layers)?;
        within("the view's first layer", layers.start, 0, layers.end - 1)?;
        let shape = Shape { dimension, layers: layers.end - layers.start, ..self.shape };
        if [self.shape.dimension, dimension].contains(&Dimension::Volume) {
            return Err(Error::Shape(shape));
        }
        shape.check()?;
        self.view(self.format, shape, 0..self.level_count, layers.start)
    }

    /// As [`Self::view_levels`], with its bits read as a colour format of the same size. A compressed format can
    /// only gain or lose its sRGB curve.
    pub fn view_as(&self, format: Format) -> Result<Self> {
        let is_plain_color =
            !(format.is_depth_or_stencil() || format.is_compressed() || self.format.is_compressed());
        if self.format.with_srgb(format.is_srgb()) != format
            && !(is_plain_color && format.texel_bytes() == self.format.texel_bytes())
        {
            return Err(Error::Format { format: self.format, role: Usage::View(format) });
        }
        self.view(format, self.shape, 0..self.level_count, 0)
    }

    fn view(&self, format: Format, shape: Shape, levels: Range<u32>, first_layer: u32) -> Result<Self> {
        self.download()?;
        let (first, size) = (first_layer as usize, format.decompressed().texel_bytes());
        let (level_count, start) = (levels.end - levels.start, self.level(levels.start).row(0, first));
        let mut offsets = LevelOffsets(Row::ZERO);
        for (offset, level) in offsets.0.0.iter_mut().zip(levels.clone()) {
            *offset = (self.level(level).row(0, first) - start) as u32;
        }
        let last = Level::new(shape, &offsets, level_count - 1);
        let texels =
            self.storage.texels.host().share(start * size..(start + last.row(0, last.slices)) * size);
        let blocks = (0..level_count).zip(self.storage.blocks.iter().skip(levels.start as usize)).map(
            |(level, blocks)| {
                let [width, height, layers] = shape.level_size(level);
                let layer = format.bytes_in([width, height, 1]) as usize;
                blocks.share(first * layer..(first + layers as usize) * layer)
            },
        );
        let storage = Storage { blocks: blocks.collect(), offsets, texels: Mirrored::on_host(texels) };
        Ok(Self { format, shape, level_count, storage: Arc::new(storage) })
    }

    /// Whether one is a clone of the other.
    pub(crate) fn shares_texels_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
    }

    pub(crate) fn level(&self, level: u32) -> Level {
        Level::new(self.shape, &self.storage.offsets, level)
    }

    /// Makes its texels available to the processor.
    pub(crate) fn download(&self) -> Result<()> {
        self.storage.texels.download()
    }

    #[inline(always)]
    pub(crate) fn texels(&self) -> Texels<'_> {
        Texels { bytes: self.storage.texels.host(), format: self.format.decompressed() }
    }

    /// The rows of one layer of one level, for each sample in turn.
    pub(crate) fn subresource_mut(&mut self, level: u32, layer: u32) -> Result<&mut [u8]> {
        let level = self.level(level);
        self.texels_mut(level.row(0, layer as usize)..level.row(0, (layer + self.shape.samples) as usize))
    }

    /// Restores the gutters of those rows after a pass.
    pub(crate) fn update_gutters(&mut self, level: u32, layer: u32) -> Result<()> {
        let (measures, size) = (self.level(level), self.format.texel_bytes());
        self.subresource_mut(level, layer).map(|rows| measures.update_gutters(rows, size))
    }

    /// The bytes of a range of texels.
    pub(crate) fn texels_mut(&mut self, range: Range<usize>) -> Result<&mut [u8]> {
        self.download()?;
        let size = self.format.decompressed().texel_bytes();
        Arc::make_mut(&mut self.storage).texels.host_mut().make_mut(range.start * size..range.end * size)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Texture")
            .field("format", &self.format)
            .field("shape", &self.shape)
            .field("level_count", &self.level_count)
            .finish_non_exhaustive()
    }
}
