//! A texture that shaders write to.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::format::Format;
use super::layout::Level;
use super::shape::{Dimension, Shape};
use super::storage::Texture;
use crate::error::{Error, Result, Usage, within};
use crate::shared_bytes::as_atomic;
use crate::simd::{Cpu, F32, Isa, LANES, Row, dispatch, four, set_bits};

/// One mip level of a texture, lent to shaders that write its texels: HLSL's `RWTexture2D`, or a storage texture.
///
/// Its copies are the same texture. When the last is gone, the [`Texture`] can be used again.
#[derive(Clone, Copy, Debug)]
pub struct RwTexture<'a> {
    words: &'a [AtomicU32],
    format: Format,
    dimension: Dimension,
    /// With its offset at the start of the words.
    level: Level,
}

macro_rules! storage_formats {
    ($($same:ident)*; $($ours:ident $theirs:ident,)*) => {
        impl Format {
            /// Its name in a shader's text, if a storage texture can have it.
            pub(crate) fn to_storage(self) -> Option<naga::StorageFormat> {
                match self {
                    $(Self::$same => Some(naga::StorageFormat::$same),)*
                    $(Self::$ours => Some(naga::StorageFormat::$theirs),)*
                    _ => None,
                }
            }
        }
    };
}

storage_formats! {
    Rgba8Snorm Rgba8Uint Rgba8Sint Rg16Unorm Rg16Snorm Rg16Uint Rg16Sint Rg16Float Rgba16Unorm Rgba16Snorm Rgba16Uint
    Rgba16Sint Rgba16Float R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint Rgba32Float;
    Rgba8 Rgba8Unorm, Bgra8 Bgra8Unorm, Rgb10A2 Rgb10a2Unorm, Rgb10A2Uint Rgb10a2Uint, Rg11B10Float Rg11b10Ufloat,
}

impl<'a> RwTexture<'a> {
    /// Borrows a level of a colour target's format that has four bytes or more in a texel, and is not sRGB.
    pub fn new(texture: &'a mut Texture, level: u32) -> Result<Self> {
        within("the mip level", level, 0, texture.level_count() - 1)?;
        let (format, shape, level) = (texture.format(), texture.shape(), texture.level(level));
        if format.to_storage().is_none() {
            return Err(Error::Format { format, role: Usage::Storage });
        }
        if shape.samples > 1 {
            return Err(Error::Multisampled(Usage::Storage));
        }
        let bytes = texture.texels_mut(level.row(0, 0)..level.row(0, level.slices))?;
        let dimension = if shape.dimension.is_cube() { Dimension::Array } else { shape.dimension };
        Ok(Self {
            words: as_atomic(bytemuck::cast_slice_mut(bytes)),
            format,
            dimension,
            level: Level { offset: 0, ..level },
        })
    }

    /// How its texels are stored.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The level's kind and size. A cube's faces are an array.
    pub fn shape(&self) -> Shape {
        let [width, height, layers] = self.size();
        Shape { dimension: self.dimension, ..Shape::array(width, height, layers) }
    }

    pub(crate) fn size(&self) -> [u32; 3] {
        [self.level.width, self.level.height, self.level.slices].map(|size| size as u32)
    }

    pub(crate) fn words(&self) -> &'a [AtomicU32] {
        self.words
    }

    /// The words of each texel of one row, and then of its gutter.
    fn row(&self, y: usize, layer: usize) -> std::slice::ChunksExact<'a, AtomicU32> {
        self.words[self.level.row(y, layer) * self.format.words()..].chunks_exact(self.format.words())
    }

    #[inline(always)]
    fn lanes_inside<S: Isa>(&self, location: &[Row; 4]) -> u16 {
        let [width, height, layers] = self.size();
        let [x, y, layer, _] = four!(|i| location[i].int::<S>());
        (x.below(width as i32) & y.below(height as i32) & layer.below(layers as i32)).bits()
    }

    /// The texels at x, y and layer. Anything out of range reads as 0.
    pub(crate) fn load_rows(&self, cpu: Cpu, location: &[Row; 4], color: &mut [Row; 4]) {
        dispatch!(cpu, S => {
            let (inside, mut words) = (self.lanes_inside::<S>(location), [Row::ZERO; 4]);
            for lane in set_bits(inside.into()) {
                let [x, y, layer, _] = four!(|i| location[i].0[lane % LANES] as usize);
                for (row, word) in words.iter_mut().zip(self.row(y, layer).nth(x).unwrap_or_default()) {
                    row.0[lane % LANES] = word.load(Relaxed);
                }
            }
            let (channels, inside) = (self.format.decode(four!(|i| words[i].int::<S>())), crate::simd::Mask::from_bits(inside));
            *color = four!(|i| F32::splat(0.0).replace(inside, channels[i]).row());
        });
    }

    /// Writes those that are in range, in the lanes of the mask that follows them.
    pub(crate) fn store_rows(&self, cpu: Cpu, location: &[Row; 4], color: &[Row; 4]) {
        dispatch!(cpu, S => {
            let words = self.format.encode(four!(|i| color[i].float::<S>()));
            let words = four!(|i| words[i].row());
            for lane in set_bits((self.lanes_inside::<S>(location) & location[3].int::<S>().signs()).into()) {
                let [x, y, layer, _] = four!(|i| location[i].0[lane % LANES] as usize);
                self.store_words(x, y, layer, four!(|i| words[i].0[lane % LANES]));
            }
        });
    }

    #[inline(always)]
    pub(crate) fn store_words(&self, x: usize, y: usize, layer: usize, words: [u32; 4]) {
        let store = |x: usize| {
            for (cell, word) in self.row(y, layer).nth(x).unwrap_or_default().iter().zip(words) {
                cell.store(word, Relaxed);
            }
        };
        store(x);
        if x == 0 {
            store(self.level.width);
        }
    }

    /// Its texels, in the form that [`Texture::from_bytes`] takes.
    #[cfg(feature = "gpu")]
    pub(crate) fn to_words(self) -> Vec<u32> {
        let rows = (0..self.level.height * self.level.slices).map(|y| self.row(y, 0).take(self.level.width));
        rows.flatten().flatten().map(|word| word.load(Relaxed)).collect()
    }
}
