//! Where a texture's texels lie in memory, each at its format's own width.
//!
//! The mip levels follow one another. A level holds its layers, or its samples, and each of those its rows.
//! After a row comes a gutter that starts with a copy of its first texel, so that a bilinear pair is one load
//! even where the texture wraps.

use super::shape::{Dimension, MAX_LAYERS, MAX_SIZE, Shape};
use crate::error::{Error, Result, within};
use crate::simd::Row;

/// The texels from one row to the next. The gutter has room for a load of a whole word at the last texel, and
/// keeps a width such as 1024 from putting a column in one cache set. The macro serves numbers and vectors.
macro_rules! stride {
    ($width:expr) => {
        $width + 4 + ($width >> 4).min(12)
    };
}
pub(super) use stride;

/// The first texel of each mip level, one level a lane.
#[derive(Clone)]
pub(super) struct LevelOffsets(pub Row);

impl LevelOffsets {
    /// Those of a new texture, and the texels that it takes up.
    pub fn packed(shape: Shape, level_count: u32) -> (Self, u64) {
        let (mut offsets, mut texels) = (Row::ZERO, 0);
        for level in 0..level_count {
            let [width, height, layers] = shape.level_size(level);
            offsets.0[level as usize] = texels as u32;
            texels += u64::from(stride!(width) * height) * u64::from(layers * shape.samples);
        }
        (Self(offsets), texels)
    }
}

/// One mip level's measures, in texels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level {
    pub width: usize,
    pub height: usize,
    /// Its layers or, if it is multisampled, its samples.
    pub slices: usize,
    pub stride: usize,
    pub offset: usize,
}

impl Level {
    pub(super) fn new(shape: Shape, offsets: &LevelOffsets, level: u32) -> Self {
        let [width, height, layers] = shape.level_size(level).map(|size| size as usize);
        let offset = offsets.0.0[level as usize] as usize;
        Self { width, height, slices: layers * shape.samples as usize, stride: stride!(width), offset }
    }

    /// Where a row starts.
    #[inline(always)]
    pub(crate) fn row(self, y: usize, slice: usize) -> usize {
        self.offset + (slice * self.height + y) * self.stride
    }

    /// Restores the gutters of whole rows after a write.
    pub(crate) fn update_gutters(self, rows: &mut [u8], texel_bytes: usize) {
        for row in rows.chunks_exact_mut(self.stride * texel_bytes) {
            row.copy_within(..texel_bytes, self.width * texel_bytes);
        }
    }
}

impl Shape {
    pub(crate) fn check(self) -> Result<()> {
        within("the width", self.width, 1, MAX_SIZE)?;
        within("the height", self.height, 1, MAX_SIZE)?;
        within("the layer count", self.layers, 1, MAX_LAYERS)?;
        if !matches!(self.samples, 1 | 2 | 4 | 8) {
            return Err(Error::SampleCount(self.samples));
        }
        let consistent = match self.dimension {
            Dimension::Flat => self.layers == 1,
            Dimension::Cube => self == Self::cube(self.width),
            Dimension::CubeArray => self == Self::cube_array(self.width, self.layers / 6),
            Dimension::Array | Dimension::Volume => self.samples == 1,
        };
        if consistent { Ok(()) } else { Err(Error::Shape(self)) }
    }
}
