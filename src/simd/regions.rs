//! Lends the tiles of one image to several threads at once.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

/// A row-major image of four-byte pixels, cut into square tiles.
pub struct Regions<'a> {
    pixels: NonNull<[u8; 4]>,
    width: usize,
    height: usize,
    stride: usize,
    side: usize,
    lent: Vec<AtomicBool>,
    borrow: PhantomData<&'a mut [[u8; 4]]>,
}

// SAFETY: the pixels are borrowed exclusively, and are reached only through a `Region`, of which
// there is at most one for each tile at a time.
unsafe impl Sync for Regions<'_> {}
// SAFETY: it stands for a `&mut [[u8; 4]]`, which is `Send`.
unsafe impl Send for Regions<'_> {}

impl<'a> Regions<'a> {
    /// Cuts up an image whose rows start `stride` pixels apart.
    pub fn new(pixels: &'a mut [[u8; 4]], [width, height]: [usize; 2], stride: usize, side: usize) -> Self {
        let end = height.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(width));
        assert!(width <= stride && end.is_some_and(|end| end <= pixels.len()));
        let lent =
            (0..width.div_ceil(side) * height.div_ceil(side)).map(|_| AtomicBool::new(false)).collect();
        Self { pixels: NonNull::from(pixels).cast(), width, height, stride, side, lent, borrow: PhantomData }
    }

    /// Borrows a tile, counting across and then down. Panics if it is already lent.
    pub fn lend(&self, tile: usize) -> Region<'_> {
        assert!(!self.lent[tile].swap(true, Ordering::Acquire), "tile {tile} is lent twice");
        let across = self.width.div_ceil(self.side);
        let (left, top) = (tile % across * self.side, tile / across * self.side);
        Region {
            image: self,
            tile,
            start: top * self.stride + left,
            width: self.side.min(self.width - left),
            height: self.side.min(self.height - top),
        }
    }
}

/// One borrowed tile. Those on the right and bottom edges may be cut short.
pub struct Region<'a> {
    image: &'a Regions<'a>,
    tile: usize,
    start: usize,
    width: usize,
    height: usize,
}

impl Region<'_> {
    /// The number of rows.
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.height
    }

    /// Prefetches a row, if the tile has it.
    #[inline(always)]
    pub fn prefetch(&mut self, y: usize) {
        if y < self.height {
            let row = self.row(y);
            (0..=row.len()).step_by(16).for_each(|x| super::prefetch(row, x));
        }
    }

    /// One row of the tile.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [[u8; 4]] {
        let [row] = self.rows(y);
        row
    }

    /// `N` rows of the tile, from `first` on.
    #[inline(always)]
    pub fn rows<const N: usize>(&mut self, first: usize) -> [&mut [[u8; 4]]; N] {
        assert!(first < self.height && N <= self.height - first);
        // SAFETY: the rows lie within the image, whose extent `Regions::new` checked. Neither rows nor
        // tiles overlap, this tile is lent to `self` alone, and the slices borrow `self` mutably.
        std::array::from_fn(|row| unsafe {
            let start = self.image.pixels.add(self.start + (first + row) * self.image.stride);
            std::slice::from_raw_parts_mut(start.as_ptr(), self.width)
        })
    }
}

impl Drop for Region<'_> {
    fn drop(&mut self) {
        self.image.lent[self.tile].store(false, Ordering::Release);
    }
}
