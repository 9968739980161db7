//! Where a texture's words lie in memory.
//!
//! There is a plane for each word of each sample. A plane holds the mip levels in turn, a level its
//! layers, and a layer its rows. Each row is followed by a copy of its first texel, the seam, so
//! that a bilinear pair can be loaded in one piece even where the texture wraps.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec4;

use super::columns::Columns;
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

struct Storage {
    table: LevelTable,
    /// Absent while only the remote copy is current.
    words: OnceLock<Vec<u32>>,
    remote: Mutex<Option<Arc<dyn Remote>>>,
    columns: Columns,
}

impl Storage {
    fn new(table: LevelTable, words: OnceLock<Vec<u32>>, remote: Option<Arc<dyn Remote>>) -> Self {
        Self { table, words, remote: Mutex::new(remote), columns: Columns::default() }
    }
}

/// A texture's copy on a GPU.
pub(crate) trait Remote: Any + Send + Sync {
    /// Fills a texture of the same format, shape and levels.
    fn download(&self, into: &mut Texture) -> Result<()>;
}

impl Clone for Storage {
    fn clone(&self) -> Self {
        Self::new(self.table.clone(), self.words.clone(), None)
    }
}

const AT_HOME: &str = "texels are brought home before they are used";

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
        let words: Vec<u32> = usize::try_from(total)
            .ok()
            .filter(|_| plane_words <= MAX_PLANE_WORDS)
            .and_then(|total| bytemuck::try_zeroed_vec(total).ok())
            .ok_or(Error::OutOfMemory { bytes: total * 4 })?;
        let storage = Arc::new(Storage::new(table, words.into(), None));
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
        &self.storage.words.get().expect(AT_HOME)[(sample * self.format.words() + word) * self.plane_words..]
            [..self.plane_words]
    }

    /// See [`Columns::of`].
    pub(super) fn columns(&self, taps: usize) -> Option<&[u32]> {
        self.storage.columns.of(self, taps)
    }

    /// Every plane: the words of sample 0, then those of sample 1, and so on.
    pub(crate) fn planes_mut(&mut self) -> impl Iterator<Item = &mut [u32]> {
        let storage = Arc::make_mut(&mut self.storage);
        (storage.remote, storage.columns) = Default::default();
        storage.words.get_mut().expect(AT_HOME).chunks_exact_mut(self.plane_words)
    }

    pub(crate) fn remote(&self) -> std::sync::MutexGuard<'_, Option<Arc<dyn Remote>>> {
        self.storage.remote.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the texels back if a GPU drew them last. Every use of the planes comes after this.
    pub(crate) fn download(&self) -> Result<()> {
        if self.storage.words.get().is_none() {
            let remote = self.remote().clone().expect("a texture has one copy or both");
            let mut copy = Self::allocate(self.format, self.shape, self.level_count)?;
            remote.download(&mut copy)?;
            self.storage.words.get_or_init(|| Arc::make_mut(&mut copy.storage).words.take().expect(AT_HOME));
        }
        Ok(())
    }

    /// Whether a clone has the same texels, and would see what is drawn into their remote copy.
    #[cfg(feature = "gpu")]
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.storage) > 1
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn shares_texels_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
    }

    /// Makes a remote copy the only one.
    #[cfg(feature = "gpu")]
    pub(crate) fn move_to(&mut self, remote: Arc<dyn Remote>) {
        self.storage = Arc::new(Storage::new(self.table().clone(), OnceLock::new(), Some(remote)));
    }

    /// Restores the seams of some rows, counted through the layers, after a write.
    pub(crate) fn update_gutter(&mut self, level: u32, rows: std::ops::Range<usize>) {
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
