//! Lends the tiles of one image to several threads at once.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

/// A row-major image, cut into tiles. Its widths and stride are in bytes.
pub struct Regions<'a> {
    pixels: NonNull<u8>,
    width: usize,
    height: usize,
    stride: usize,
    tile_size: [usize; 2],
    lent: Vec<AtomicBool>,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: the pixels are borrowed exclusively, and are reached only through a `Region`, of which
// there is at most one for each tile at a time.
unsafe impl Sync for Regions<'_> {}
// SAFETY: it stands for a `&mut [u8]`, which is `Send`.
unsafe impl Send for Regions<'_> {}

impl<'a> Regions<'a> {
    /// Cuts up an image whose rows start `stride` bytes apart.
    pub fn new(
        pixels: &'a mut [u8],
        [width, height]: [usize; 2],
        stride: usize,
        tile_size: [usize; 2],
    ) -> Self {
        let end = height.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(width));
        assert!(width <= stride && end.is_some_and(|end| end <= pixels.len()));
        let lent = (0..width.div_ceil(tile_size[0]) * height.div_ceil(tile_size[1]))
            .map(|_| AtomicBool::new(false))
            .collect();
        Self {
            pixels: NonNull::from(pixels).cast(),
            width,
            height,
            stride,
            tile_size,
            lent,
            borrow: PhantomData,
        }
    }

    /// Borrows a tile, counting across and then down. Panics if it is already lent.
    pub fn lend(&self, tile: usize) -> Region<'_> {
        assert!(!self.lent[tile].swap(true, Ordering::Acquire), "tile {tile} is lent twice");
        let [tile_width, tile_height] = self.tile_size;
        let across = self.width.div_ceil(tile_width);
        let (left, top) = (tile % across * tile_width, tile / across * tile_height);
        Region {
            image: self,
            tile,
            start: top * self.stride + left,
            width: tile_width.min(self.width - left),
            height: tile_height.min(self.height - top),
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
            (0..=row.len()).step_by(64).for_each(|x| super::prefetch(row, x));
        }
    }

    /// One row of the tile.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [u8] {
        let [row] = self.rows(y);
        row
    }

    /// A row and the next, if the tile has that.
    #[inline(always)]
    pub fn row_pair(&mut self, y: usize) -> (&mut [u8], Option<&mut [u8]>) {
        if y + 1 == self.height {
            return (self.row(y), None);
        }
        let [upper, lower] = self.rows(y);
        (upper, Some(lower))
    }

    /// `N` rows of the tile, from `first` on.
    #[inline(always)]
    fn rows<const N: usize>(&mut self, first: usize) -> [&mut [u8]; N] {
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
