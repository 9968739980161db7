//! Filling textures from the caller's memory, and reading them back.
//!
//! Texels are in rows from the top, layer after layer, with no padding. Numbers are little-endian.

use glam::Vec4;

use super::format::DEPTH_STEPS;
use super::{Format, Shape, Texture};
use crate::error::{Error, Result, within};
use crate::simd::{Baseline, Cpu, F32, I32, LANES, Row, dispatch, four};

/// The stored words of one texel in its byte form.
fn import(format: Format, bytes: &[u8]) -> [u32; 4] {
    let mut padded = [[0; 4]; 4];
    padded.as_flattened_mut()[..bytes.len()].copy_from_slice(bytes);
    let [first, second, ..] = padded.map(u32::from_le_bytes);
    let depth = |value: f32| if value > 0.0 { value.min(1.0).to_bits() } else { 0 };
    match format {
        Format::R8 => [first | 0xff00_0000, 0, 0, 0],
        Format::Depth24Stencil8 => [depth((first & 0xff_ffff) as f32 / DEPTH_STEPS), first >> 24, 0, 0],
        Format::Depth32Float | Format::Depth32FloatStencil8 => {
            [depth(f32::from_bits(first)), second & 0xff, 0, 0]
        }
        _ => padded.map(u32::from_le_bytes),
    }
}

/// The reverse of [`import`].
fn export(format: Format, mut words: [u32; 4], bytes: &mut [u8]) {
    if format == Format::Depth24Stencil8 {
        words[0] = (f32::from_bits(words[0]) * DEPTH_STEPS).round() as u32 | words[1] << 24;
    }
    bytes.copy_from_slice(&words.map(u32::to_le_bytes).as_flattened()[..bytes.len()]);
}

impl Format {
    /// One texel's linear colour and its bytes, from its stored words.
    pub(crate) fn unpack_one(self, words: [u32; 4]) -> (Vec4, Vec<u8>) {
        let mut bytes = vec![0; self.texel_bytes()];
        export(self, words, &mut bytes);
        let color = Vec4::from(
            self.decode(words.map(|word| I32::<Baseline>::splat(word as i32)))
                .map(|channel| channel.row().float_at(0)),
        );
        (if self == Self::R32Uint { color.with_x(words[0] as f32) } else { color }, bytes)
    }
}

/// Whether a texel's bytes are just its stored words.
fn is_verbatim(format: Format) -> bool {
    format.texel_bytes() == format.words() * 4 && !format.is_depth()
}

fn check_length(what: &'static str, found: usize, size: [u32; 3], each: usize) -> Result<()> {
    let expected = size.iter().fold(each as u64, |product, &side| product.saturating_mul(side.into()));
    if found as u64 == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

impl Texture {
    /// A texture of the given texels, [`Format::texel_bytes`] each, with no mips.
    pub fn from_bytes(format: Format, shape: impl Into<Shape>, bytes: &[u8]) -> Result<Self> {
        Self::filled(format, shape.into(), bytes, |_| 1)
    }

    /// As [`Self::from_bytes`] and then [`Self::generate_mips`], but without moving the top level.
    pub fn from_bytes_with_mips(format: Format, shape: impl Into<Shape>, bytes: &[u8]) -> Result<Self> {
        Self::filled(format, shape.into(), bytes, Shape::full_chain)?.with_mips()
    }

    fn filled(format: Format, shape: Shape, bytes: &[u8], levels: fn(Shape) -> u32) -> Result<Self> {
        shape.check()?;
        check_length("bytes", bytes.len(), shape.level_size(0), format.texel_bytes())?;
        let mut texture = Self::allocate(format, shape, levels(shape))?;
        texture.write(0, [0; 3], shape.level_size(0), bytes)?;
        Ok(texture)
    }

    /// A texture of the given linear colours, rounded to the format, with no mips.
    pub fn from_colors(format: Format, shape: impl Into<Shape>, colors: &[Vec4]) -> Result<Self> {
        let shape = shape.into();
        shape.check()?;
        check_length("colours", colors.len(), shape.level_size(0), 1)?;
        let size = format.texel_bytes();
        let mut bytes = vec![0; colors.len() * size];
        dispatch!(Cpu::best(), S => for (colors, bytes) in colors.chunks(LANES).zip(bytes.chunks_mut(LANES * size)) {
            let mut channels = [Row::ZERO; 4];
            for (lane, color) in colors.iter().enumerate() {
                four!(|i| channels[i].0[lane] = if format == Format::R32Uint { color[i] as u32 } else { color[i].to_bits() });
            }
            let words = format.encode(four!(|i| channels[i].float::<S>()));
            let words = four!(|i| words[i].row());
            for (lane, texel) in bytes.chunks_mut(size).enumerate() {
                export(format, four!(|i| words[i].0[lane]), texel);
            }
        });
        Self::from_bytes(format, shape, &bytes)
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

    /// Replaces a box of one mip level, in every sample. `origin` and `size` are x, y and layer.
    /// The other levels keep their texels until [`Self::generate_mips`].
    pub fn write(&mut self, level: u32, origin: [u32; 3], size: [u32; 3], bytes: &[u8]) -> Result<()> {
        within("the mip level", level, 0, self.level_count() - 1)?;
        let names = ["the box's right edge", "the box's bottom edge", "the box's last layer"];
        for (axis, limit) in self.shape().level_size(level).into_iter().enumerate() {
            within(names[axis], u64::from(origin[axis]) + u64::from(size[axis]), 0, limit)?;
        }
        let format = self.format();
        check_length("bytes", bytes.len(), size, format.texel_bytes())?;
        if bytes.is_empty() {
            return Ok(());
        }
        self.download()?;
        let ([left, top, front], [width, height, _]) = (origin.map(|n| n as usize), size.map(|n| n as usize));
        let measures = self.level(level);
        for (index, plane) in self.planes_mut().enumerate() {
            for (row, source) in bytes.chunks_exact(width * format.texel_bytes()).enumerate() {
                let target = &mut plane[measures.row(top + row % height, front + row / height)..];
                let texels = target[left..][..width].iter_mut();
                if is_verbatim(format) && format.words() > 1 {
                    let source =
                        source.as_chunks().0.iter().skip(index % format.words()).step_by(format.words());
                    texels.zip(source).for_each(|(word, bytes)| *word = u32::from_le_bytes(*bytes));
                } else if is_verbatim(format) {
                    texels
                        .zip(source.as_chunks().0)
                        .for_each(|(word, texel)| *word = u32::from_le_bytes(*texel));
                } else {
                    let source = source.chunks_exact(format.texel_bytes());
                    texels
                        .zip(source)
                        .for_each(|(word, texel)| *word = import(format, texel)[index % format.words()]);
                }
                target[measures.width] = target[0];
            }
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
        Ok(self.export_level(level, sample as usize))
    }

    fn export_level(&self, level: u32, sample: usize) -> Vec<u8> {
        let (format, level) = (self.format(), self.level(level));
        let row_bytes = level.width * format.texel_bytes();
        let mut bytes = vec![0; row_bytes * level.height * level.layers];
        for (row, target) in bytes.chunks_exact_mut(row_bytes).enumerate() {
            let words =
                four!(|i| &self.plane(sample, i % format.words())[level.row(row, 0)..][..level.width]);
            if is_verbatim(format) && format.words() > 1 {
                for (index, words) in words[..format.words()].iter().enumerate() {
                    let target = target.as_chunks_mut().0.iter_mut().skip(index).step_by(format.words());
                    target.zip(*words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
                }
            } else if is_verbatim(format) {
                target
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(words[0])
                    .for_each(|(texel, word)| *texel = word.to_le_bytes());
            } else {
                for (x, texel) in target.chunks_exact_mut(format.texel_bytes()).enumerate() {
                    export(format, four!(|i| words[i][x]), texel);
                }
            }
        }
        bytes
    }

    /// The top level's texels as a shader would load them: linear, with depth in the red channel.
    pub fn to_colors(&self) -> Result<Vec<Vec4>> {
        self.download()?;
        let (format, level) = (self.format(), self.level(0));
        let mut colors = Vec::with_capacity(level.width * level.height * level.layers);
        dispatch!(Cpu::best(), S => for row in 0..level.height * level.layers {
            for x in (0..level.width).step_by(LANES) {
                let channels: [F32<S>; 4] = self.fetch(format, 0, I32::lane_indices() + (level.row(row, 0) + x) as i32);
                let channels = four!(|i| channels[i].row());
                for lane in 0..LANES.min(level.width - x) {
                    let color = Vec4::from(four!(|i| channels[i].float_at(lane)));
                    colors.push(if format == Format::R32Uint { color.with_x(channels[0].0[lane] as f32) } else { color });
                }
            }
        });
        Ok(colors)
    }
}
