//! Where a texture's words lie in memory.
//!
//! There is a plane for each word of each sample. A plane holds the mip levels in turn, a level its
//! layers, and a layer its rows. Each row is followed by a copy of its first texel, the seam, so
//! that a bilinear pair can be loaded in one piece even where the texture wraps.

use std::fmt;
use std::sync::Arc;

use glam::Vec4;

use super::{Format, Shape};
use crate::error::{Error, Result};
use crate::simd::{Row, four};

/// An image that shaders sample and passes draw into. Clones share their texels until one changes.
#[derive(Clone)]
pub struct Texture {
    format: Format,
    shape: Shape,
    level_count: u32,
    plane_words: usize,
    storage: Arc<Storage>,
}

#[derive(Clone)]
struct Storage {
    table: LevelTable,
    words: Vec<u32>,
}

/// Each mip level's measures, one level a lane.
#[derive(Clone, Default)]
pub(super) struct LevelTable {
    pub width: Row,
    pub height: Row,
    pub layers: Row,
    pub offset: Row,
}

/// One mip level's measures, in words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub width: usize,
    pub height: usize,
    pub layers: usize,
    pub stride: usize,
    pub offset: usize,
}

impl Level {
    /// Where a row starts in its plane.
    pub(crate) fn row(self, y: usize, layer: usize) -> usize {
        self.offset + (layer * self.height + y) * self.stride
    }
}

/// Lanes index a plane with an `i32`.
const MAX_PLANE_WORDS: u64 = 1 << 30;

/// A row, its seam, and padding that keeps a width such as 1024 from putting a whole column in one
/// cache set. The macro serves both numbers and vectors.
macro_rules! stride {
    ($width:expr) => {
        $width + 1 + ($width >> 4).min(15)
    };
}
pub(super) use stride;

impl Texture {
    /// A texture of zeros, with no mips.
    pub fn new(format: Format, shape: impl Into<Shape>) -> Result<Self> {
        let mut texture = Self::allocate(format, shape.into(), 1)?;
        let zero = format.encode_one(Vec4::ZERO);
        if zero != [0; 4] {
            texture.planes_mut().for_each(|plane| plane.fill(zero[0]));
        }
        Ok(texture)
    }

    pub(super) fn allocate(format: Format, shape: Shape, level_count: u32) -> Result<Self> {
        shape.check()?;
        let mut table = LevelTable::default();
        let mut plane_words = 0u64;
        for level in 0..level_count {
            let ([width, height, layers], at) = (shape.level_size(level), level as usize);
            (table.width.0[at], table.height.0[at], table.layers.0[at]) = (width, height, layers);
            table.offset.0[at] = plane_words as u32;
            plane_words += u64::from(stride!(width)) * u64::from(height) * u64::from(layers);
        }
        let total = plane_words * format.words() as u64 * u64::from(shape.samples);
        let words = usize::try_from(total)
            .ok()
            .filter(|_| plane_words <= MAX_PLANE_WORDS)
            .and_then(|total| bytemuck::try_zeroed_vec(total).ok())
            .ok_or(Error::OutOfMemory { bytes: total * 4 })?;
        let storage = Arc::new(Storage { table, words });
        Ok(Self { format, shape, level_count, plane_words: plane_words as usize, storage })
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

    #[inline(always)]
    pub(super) fn table(&self) -> &LevelTable {
        &self.storage.table
    }

    #[inline(always)]
    pub(crate) fn level(&self, level: u32) -> Level {
        let (table, at) = (self.table(), level as usize);
        let [width, height, layers, offset] =
            four!(|i| [&table.width, &table.height, &table.layers, &table.offset][i].0[at] as usize);
        Level { width, height, layers, stride: stride!(width), offset }
    }

    /// One word of one sample of every texel.
    #[inline(always)]
    pub(crate) fn plane(&self, sample: usize, word: usize) -> &[u32] {
        &self.storage.words[(sample * self.format.words() + word) * self.plane_words..][..self.plane_words]
    }

    /// Every plane: the words of sample 0, then those of sample 1, and so on.
    pub(crate) fn planes_mut(&mut self) -> impl Iterator<Item = &mut [u32]> {
        Arc::make_mut(&mut self.storage).words.chunks_exact_mut(self.plane_words)
    }

    /// Restores the seams of some rows, counted through the layers, after a write.
    pub(crate) fn mend_seams(&mut self, level: u32, rows: std::ops::Range<usize>) {
        let level = self.level(level);
        for plane in self.planes_mut() {
            for start in rows.clone().map(|row| level.row(row, 0)) {
                plane[start + level.width] = plane[start];
            }
        }
    }

    /// Makes room for a full mip chain, keeping the top level.
    pub(super) fn grow_chain(&mut self) -> Result<()> {
        if self.level_count < self.shape.full_chain() {
            let mut grown = Self::allocate(self.format, self.shape, self.shape.full_chain())?;
            for (to, from) in grown.planes_mut().zip(self.planes_mut()) {
                to[..from.len()].copy_from_slice(from);
            }
            *self = grown;
        }
        Ok(())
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
