//! Filling textures from the caller's memory, and reading them back.
//!
//! Texels, or compressed blocks, are in rows from the top, layer after layer, with no padding. Numbers are little-endian.

use std::sync::Arc;

use glam::Vec4;

use super::compressed::decompress;
use super::format::{Format, Numeric};
use super::shape::Shape;
use super::storage::Texture;
use super::texels::{decode_texels, encode_texels};
use crate::error::{Error, Result, Usage, within};

fn check_length(what: &'static str, found: usize, expected: u64) -> Result<()> {
    if found as u64 == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

/// Brings float depths into 0..=1, which the tests rely on, and clears the bits beside a stencil.
fn clamp_depths(format: Format, texels: &mut [u8]) {
    for texel in texels.chunks_exact_mut(format.texel_bytes()) {
        let (depth, rest) = texel.split_first_chunk_mut().expect("a float has four bytes");
        let value = f32::from_le_bytes(*depth);
        *depth = if value > 0.0 { value.min(1.0) } else { 0.0 }.to_le_bytes();
        rest.iter_mut().skip(1).for_each(|byte| *byte = 0);
    }
}

impl Texture {
    /// A texture of the given texels, [`Format::texel_bytes`] each, with no mips.
    pub fn from_bytes(format: Format, shape: impl Into<Shape>, bytes: &[u8]) -> Result<Self> {
        Self::filled(format, shape.into(), bytes, |_| 1)
    }

    /// As [`Self::from_bytes`] and then [`Self::generate_mips`], but without moving the top level.
    pub fn from_bytes_with_mips(format: Format, shape: impl Into<Shape>, bytes: &[u8]) -> Result<Self> {
        let levels = |shape: Shape| if shape.samples > 1 { 1 } else { shape.full_chain() };
        Self::filled(format, shape.into(), bytes, levels)?.with_mips()
    }

    fn filled(format: Format, shape: Shape, bytes: &[u8], levels: fn(Shape) -> u32) -> Result<Self> {
        shape.check()?;
        check_length("bytes", bytes.len(), format.bytes_in(shape.level_size(0)))?;
        let mut texture = Self::with_levels(format, shape, levels(shape))?;
        texture.write(0, [0; 3], shape.level_size(0), bytes)?;
        Ok(texture)
    }

    /// A texture of the given linear colours, rounded to the format, with no mips. Integers are truncated.
    pub fn from_colors(format: Format, shape: impl Into<Shape>, colors: &[Vec4]) -> Result<Self> {
        let shape = shape.into();
        shape.check()?;
        check_length("colours", colors.len(), Format::R8.bytes_in(shape.level_size(0)))?;
        if format.is_compressed() {
            return Err(Error::Format { format, role: Usage::Encoding });
        }
        Self::from_bytes(
            format,
            shape,
            &encode_texels(format, colors.len(), |at| format.to_shader(colors[at])),
        )
    }

    /// A flat texture of `color(x, y)`, with no mips.
    pub fn from_fn(
        format: Format,
        width: u32,
        height: u32,
        mut color: impl FnMut(u32, u32) -> Vec4,
    ) -> Result<Self> {
        Shape::flat(width, height).check()?;
        let colors: Vec<Vec4> = (0..width * height).map(|at| color(at % width, at / width)).collect();
        Self::from_colors(format, (width, height), &colors)
    }

    /// Replaces a box of one mip level, in every sample. `origin` and `size` are x, y and layer. In a compressed
    /// format its sides lie between blocks, or on the level's own. The other levels keep their texels until
    /// [`Self::generate_mips`].
    pub fn write(&mut self, level: u32, origin: [u32; 3], size: [u32; 3], bytes: &[u8]) -> Result<()> {
        within("the mip level", level, 0, self.level_count() - 1)?;
        let (format, limits) = (self.format(), self.shape().level_size(level));
        let names = ["the box's right edge", "the box's bottom edge", "the box's last layer"];
        for axis in 0..3 {
            within(names[axis], u64::from(origin[axis]) + u64::from(size[axis]), 0, limits[axis])?;
        }
        let is_between_blocks = |edge: u32| edge.is_multiple_of(format.block_size());
        let ends = [0, 1].map(|axis| origin[axis] + size[axis]);
        if !(0..2).all(|axis| {
            is_between_blocks(origin[axis]) && (is_between_blocks(ends[axis]) || ends[axis] == limits[axis])
        }) {
            return Err(Error::Format { format, role: Usage::PartOfBlock });
        }
        check_length("bytes", bytes.len(), format.bytes_in(size))?;
        if bytes.is_empty() {
            return Ok(());
        }
        let ([left, top, front], size) = (origin.map(|n| n as usize), size.map(|n| n as usize));
        if format.is_compressed() {
            self.write_texels(level, [left, top, front], size, &decompress(format, size, bytes))?;
            return self.write_blocks(
                level,
                [left / 4, top / 4, front],
                [size[0].div_ceil(4), size[1].div_ceil(4)],
                bytes,
            );
        }
        (0..self.shape().samples as usize)
            .try_for_each(|sample| self.write_texels(level, [left, top, front + sample], size, bytes))
    }

    /// `front` counts layers or samples.
    pub(crate) fn write_texels(
        &mut self,
        level: u32,
        [left, top, front]: [usize; 3],
        [width, height, depth]: [usize; 3],
        bytes: &[u8],
    ) -> Result<()> {
        let (format, level) = (self.format().decompressed(), self.level(level));
        let (size, start) = (format.texel_bytes(), level.row(top, front));
        let texels = self.texels_mut(start..level.row(top + height, front + depth - 1))?;
        for (index, source) in bytes.chunks_exact(width * size).enumerate() {
            let first = level.row(top + index % height, front + index / height) - start;
            let row = &mut texels[first * size..][..level.stride * size];
            let target = &mut row[left * size..][..source.len()];
            target.copy_from_slice(source);
            if format.is_depth() && format.numeric() == Numeric::Float {
                clamp_depths(format, target);
            }
            level.update_gutters(row, size);
        }
        Ok(())
    }

    fn write_blocks(
        &mut self,
        level: u32,
        [left, top, front]: [usize; 3],
        [width, height]: [usize; 2],
        bytes: &[u8],
    ) -> Result<()> {
        let [across, down, _] = self.shape().level_size(level).map(|side| side.div_ceil(4) as usize);
        let size = self.format().texel_bytes();
        let blocks = &mut Arc::make_mut(&mut self.storage).blocks[level as usize];
        let blocks = blocks.make_mut(0..blocks.len())?;
        for (index, source) in bytes.chunks_exact(width * size).enumerate() {
            let row = (front + index / height) * down + top + index % height;
            blocks[(row * across + left) * size..][..source.len()].copy_from_slice(source);
        }
        Ok(())
    }

    /// The top level's texels, in the form that [`Self::from_bytes`] takes.
    ///
    /// This and the other ways of reading fail only if the texels are on a GPU that has failed.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.read(0, 0)
    }

    /// One sample of each texel of one mip level, in the form that [`Self::write`] takes.
    pub fn read(&self, level: u32, sample: u32) -> Result<Vec<u8>> {
        within("the mip level", level, 0, self.level_count() - 1)?;
        within("the sample", sample, 0, self.shape().samples - 1)?;
        self.download()?;
        Ok(match self.storage.blocks.get(level as usize) {
            Some(blocks) => blocks.to_vec(),
            None => Vec::from_iter(self.rows(level, sample)).concat(),
        })
    }

    /// The rows of one sample of one level, decompressed.
    pub(crate) fn rows(&self, level: u32, sample: u32) -> impl Iterator<Item = &[u8]> {
        let texels = self.texels();
        let layers = self.shape().level_size(level)[2];
        let level = self.level(level);
        let size = texels.format.texel_bytes();
        (0..level.height * layers as usize)
            .map(move |y| &texels.bytes[level.row(y, sample as usize) * size..][..level.width * size])
    }

    /// The top level's texels as a shader would load them: linear, with depth in the red channel.
    pub fn to_colors(&self) -> Result<Vec<Vec4>> {
        self.download()?;
        let format = self.format().decompressed();
        let mut colors = Vec::with_capacity(Format::R8.bytes_in(self.shape().level_size(0)) as usize);
        for row in self.rows(0, 0) {
            decode_texels(format, row, |channels| colors.push(format.to_host(channels)));
        }
        Ok(colors)
    }
}
