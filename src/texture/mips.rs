//! Mip chains, averaged in linear light.

use rayon::prelude::*;

use super::format::Format;
use super::layout::Level;
use super::storage::Texture;
use super::texels::{Texels, store_texels};
use super::unorm8::{WEIGHT_SUM, normalize, weighted_pairs};
use crate::error::{Error, Result, Usage};
use crate::simd::{Cpu, F32, I32, Isa, LANES, dispatch, four, gather_halves};

/// Fewer texels than this are not worth another thread's time.
const TEXELS_PER_TASK: usize = 1 << 15;

impl Texture {
    /// Builds every level below the top one, each from the one above.
    pub fn generate_mips(&mut self) -> Result<()> {
        let format = self.format();
        if format.is_integer() || format.is_depth() || format.is_compressed() {
            return Err(Error::Format { format, role: Usage::MipGeneration });
        }
        if self.shape().samples > 1 {
            return Err(Error::Multisampled(Usage::MipGeneration));
        }
        self.grow_chain()?;
        let (cpu, size) = (Cpu::best(), format.texel_bytes());
        for level in 1..self.level_count() {
            let (from, to) = (self.level(level - 1), self.level(level));
            let both = self.texels_mut(from.offset..to.row(0, to.slices))?;
            let (above, below) = both.split_at_mut((to.offset - from.offset) * size);
            // The order of channels makes no difference to their means.
            let source = Texels { bytes: above, format: format.in_rgba_order() };
            let downsampler = Downsampler { source, from: Level { offset: 0, ..from }, to };
            let rows_per_task = TEXELS_PER_TASK.div_ceil(to.width);
            below.par_chunks_mut(rows_per_task * to.stride * size).enumerate().for_each(|(task, band)| {
                dispatch!(cpu, S => downsampler.rows::<S>(task * rows_per_task, band));
            });
        }
        Ok(())
    }

    /// Makes room for a full mip chain, keeping the top level.
    fn grow_chain(&mut self) -> Result<()> {
        if self.level_count() < self.shape().full_chain() {
            self.download()?;
            let mut grown = Self::with_levels(self.format(), self.shape(), self.shape().full_chain())?;
            let top = grown.texels_mut(0..grown.level(1).offset)?;
            top.copy_from_slice(&self.texels().bytes[..top.len()]);
            *self = grown;
        }
        Ok(())
    }

    /// [`Self::generate_mips`], for chaining.
    pub fn with_mips(mut self) -> Result<Self> {
        self.generate_mips().map(|()| self)
    }
}

/// A box filter along one axis. An odd size needs three taps, with weights that slide along it.
#[derive(Clone, Copy)]
struct Axis {
    from: usize,
    to: usize,
}

impl Axis {
    fn taps(self) -> usize {
        if self.from == self.to { 1 } else { 2 + self.from % 2 }
    }

    fn source(self, at: usize, tap: usize) -> usize {
        if self.from == self.to { at } else { at * 2 + tap }
    }

    #[inline(always)]
    fn weight<S: Isa>(self, at: F32<S>, tap: usize) -> F32<S> {
        let to = F32::splat(self.to as f32);
        match (self.taps(), tap) {
            (3, 0) => (to - at) / self.from as f32,
            (3, 1) => to / self.from as f32,
            (3, _) => (at + 1.0) / self.from as f32,
            (taps, _) => F32::splat(1.0 / taps as f32),
        }
    }
}

struct Downsampler<'a> {
    source: Texels<'a>,
    from: Level,
    to: Level,
}

impl Downsampler<'_> {
    /// Fills a band of rows, which are counted through the layers.
    #[inline(always)]
    fn rows<S: Isa>(&self, first_row: usize, band: &mut [u8]) {
        let Self { from, to, source: Texels { format, .. } } = *self;
        let down = Axis { from: from.height, to: to.height };
        let deep = Axis { from: from.slices, to: to.slices };
        let is_halved = [from.width, from.height, from.slices] == [to.width * 2, to.height * 2, to.slices];
        let size = format.texel_bytes();
        for (index, row) in (first_row..).zip(band.chunks_exact_mut(to.stride * size)) {
            let (y, z) = (index % to.height, index / to.height);
            for (x, texels) in (0..).step_by(LANES).zip(row[..to.width * size].chunks_mut(LANES * size)) {
                let start = from.row(y * 2, z);
                let mean = match format {
                    Format::Rgba8Srgb if is_halved => self.squares::<S, true>(start, x),
                    Format::Rgba8 if is_halved => self.squares::<S, false>(start, x),
                    _ => self.boxes::<S>([down, deep], [x, y, z]),
                };
                store_texels(size, format.encode(mean), texels);
            }
            to.update_gutters(row, size);
        }
    }

    /// Sixteen means of 2x2 bytes, from the two source rows that begin at `start`.
    #[inline(always)]
    fn squares<S: Isa, const SRGB: bool>(&self, start: usize, x: usize) -> [F32<S>; 4] {
        let first = ((I32::<S>::lane_indices() + x as i32) << 1) + start as i32;
        let quarters = I32::splat_halves(WEIGHT_SUM as u16 / 4);
        let upper = weighted_pairs::<S, SRGB>(gather_halves(self.source.words(), first), quarters);
        let lower = weighted_pairs::<S, SRGB>(
            gather_halves(self.source.words(), first + self.from.stride as i32),
            quarters,
        );
        normalize::<S, SRGB>(four!(|i| upper[i] + lower[i]))
    }

    /// Sixteen texels from `x` on, of any size and format.
    #[inline(always)]
    fn boxes<S: Isa>(&self, [down, deep]: [Axis; 2], [x, y, z]: [usize; 3]) -> [F32<S>; 4] {
        let mut sum = [F32::<S>::splat(0.0); 4];
        for tap_z in 0..deep.taps() {
            for tap_y in 0..down.taps() {
                let weight =
                    down.weight(F32::splat(y as f32), tap_y) * deep.weight(F32::splat(z as f32), tap_z);
                let part = self.across::<S>(self.from.row(down.source(y, tap_y), deep.source(z, tap_z)), x);
                sum = four!(|i| sum[i] + part[i] * weight);
            }
        }
        sum
    }

    /// Sixteen texels from `x` on, filtered along the source row that begins at `start`.
    #[inline(always)]
    fn across<S: Isa>(&self, start: usize, x: usize) -> [F32<S>; 4] {
        let axis = Axis { from: self.from.width, to: self.to.width };
        let x = I32::<S>::lane_indices() + x as i32;
        let first = (x << 1) + start as i32;
        let mut sum = [F32::splat(0.0); 4];
        for tap in 0..axis.taps() {
            let color = self.source.format.decode(self.source.gather(first + tap as i32));
            let weight = axis.weight(x.to_float(), tap);
            sum = four!(|i| sum[i] + color[i] * weight);
        }
        sum
    }
}
