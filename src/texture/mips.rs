//! Mip chains, averaged in linear light.

use rayon::prelude::*;

use super::format::{WEIGHT_SUM, normalize};
use super::packed::weigh_pairs;
use super::{Format, Level, Texture};
use crate::error::{Error, Result, Usage};
use crate::simd::{Cpu, F32, I32, Isa, LANES, dispatch, four, gather, gather_halves, gather_pairs};

/// Fewer texels than this are not worth another thread's time.
const TEXELS_PER_TASK: usize = 1 << 15;

impl Texture {
    /// Builds every level below the top one, each from the one above.
    pub fn generate_mips(&mut self) -> Result<()> {
        let format = self.format();
        if format == Format::R32Uint || format.is_depth() {
            return Err(Error::Format { format, role: Usage::MipGeneration });
        }
        if self.shape().samples > 1 {
            return Err(Error::Multisampled(Usage::MipGeneration));
        }
        self.download()?;
        self.grow_chain()?;
        let cpu = Cpu::best();
        for level in 1..self.level_count() {
            let (from, to) = (self.level(level - 1), self.level(level));
            let rows_per_task = TEXELS_PER_TASK.div_ceil(to.width);
            let task_count = (to.height * to.layers).div_ceil(rows_per_task);
            let mut tasks: Vec<Vec<&mut [u32]>> = (0..task_count).map(|_| Vec::new()).collect();
            let mut sources = Vec::new();
            for plane in self.planes_mut() {
                let (above, below) = plane.split_at_mut(to.offset);
                sources.push(&*above);
                let bands = below[..to.stride * to.height * to.layers].chunks_mut(rows_per_task * to.stride);
                tasks.iter_mut().zip(bands).for_each(|(task, band)| task.push(band));
            }
            let shrink = Shrink { format, from, to, sources };
            tasks.into_par_iter().enumerate().for_each(|(task, mut bands)| {
                dispatch!(cpu, S => shrink.rows::<S>(task * rows_per_task, &mut bands));
            });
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

struct Shrink<'a> {
    format: Format,
    from: Level,
    to: Level,
    sources: Vec<&'a [u32]>,
}

impl Shrink<'_> {
    /// Fills a band of each plane. Rows are counted through the layers.
    #[inline(always)]
    fn rows<S: Isa>(&self, first_row: usize, bands: &mut [&mut [u32]]) {
        let Self { from, to, .. } = *self;
        let down = Axis { from: from.height, to: to.height };
        let deep = Axis { from: from.layers, to: to.layers };
        let is_halved = [from.width, from.height, from.layers] == [to.width * 2, to.height * 2, to.layers];
        for row in 0..bands[0].len() / to.stride {
            let (y, z) = ((first_row + row) % to.height, (first_row + row) / to.height);
            for x in (0..to.width).step_by(LANES) {
                let start = from.row(y * 2, z);
                let mean = match self.format {
                    Format::Rgba8Srgb if is_halved => self.squares::<S, true>(start, x),
                    Format::Rgba8 if is_halved => self.squares::<S, false>(start, x),
                    _ => self.boxes::<S>([down, deep], [x, y, z]),
                };
                for (band, word) in bands.iter_mut().zip(self.format.encode(mean)) {
                    match &mut band[row * to.stride + x..][..LANES.min(to.width - x)] {
                        whole if whole.len() == LANES => word.store(whole),
                        rest => rest.copy_from_slice(&word.row().0[..rest.len()]),
                    }
                }
            }
            for band in bands.iter_mut() {
                band[row * to.stride + to.width] = band[row * to.stride];
            }
        }
    }

    /// Sixteen means of 2x2 bytes, from the two source rows that begin at `start`.
    #[inline(always)]
    fn squares<S: Isa, const SRGB: bool>(&self, start: usize, x: usize) -> [F32<S>; 4] {
        let (first, quarters) = (
            ((I32::<S>::lane_indices() + x as i32) << 1) + start as i32,
            I32::splat_halves(WEIGHT_SUM as u16 / 4),
        );
        let upper = weigh_pairs::<S, SRGB>(gather_halves(self.sources[0], first), quarters);
        let lower =
            weigh_pairs::<S, SRGB>(gather_halves(self.sources[0], first + self.from.stride as i32), quarters);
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
        let mut taps = [[first; 4]; 3];
        for (word, source) in self.sources.iter().enumerate() {
            [taps[0][word], taps[1][word]] = gather_pairs(source, first);
            if axis.taps() == 3 {
                taps[2][word] = gather(source, first + 2);
            }
        }
        let mut sum = [F32::splat(0.0); 4];
        for (tap, words) in taps[..axis.taps()].iter().enumerate() {
            let (color, weight) = (self.format.decode(*words), axis.weight(x.to_float(), tap));
            sum = four!(|i| sum[i] + color[i] * weight);
        }
        sum
    }
}
