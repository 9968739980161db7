//! Binning: lists, for each tile, a chunk's primitives that may touch it.
//!
//! A list may hold too many, since the tile tests coverage, but never too few. Lists keep
//! submission order: blending depends on it, and the picture must not change with the thread count.

use crate::scratch::ScratchVec;
use crate::simd::{Cpu, I32, Isa, LANES, Slot, dispatch};

/// Past this many entries, a chunk's lists each serve a square of several tiles, so that huge
/// primitives cannot exhaust memory.
const MAX_ENTRIES: u64 = 1 << 18;

/// A chunk's primitives in submission order, and the range of tiles that each may touch.
#[derive(Default)]
pub(crate) struct UnbinnedPrimitives {
    pub primitives: ScratchVec<Slot>,
    /// Left, top, right and bottom, inclusive, from the lowest byte up.
    pub tiles: ScratchVec<u32>,
    /// How many primitives clipping has left nothing of.
    pub clipped_away: usize,
    /// Where each run of primitives with the same tiles ends.
    run_ends: ScratchVec<u32>,
}

impl UnbinnedPrimitives {
    pub fn clear(&mut self) {
        self.primitives.clear();
        self.tiles.clear();
        self.clipped_away = 0;
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.primitives.advance(count);
        self.tiles.advance(count);
    }

    /// Takes out the primitives from `first` on.
    pub fn move_from(&mut self, first: usize, taken: &mut ScratchVec<Slot>) {
        taken.reset(self.primitives.len() - first).copy_from_slice(&self.primitives[first..]);
        self.primitives.reset(first);
        self.tiles.reset(first);
    }

    pub fn push(&mut self, primitive: Slot, tiles: u32) {
        self.primitives.push(primitive);
        self.tiles.push(tiles);
    }
}

/// The geometry of some consecutive sub-draws, ready for the tiles.
#[derive(Default)]
pub(crate) struct Chunk {
    pub(crate) vertices: ScratchVec<Slot>,
    /// Every list, one after another.
    entries: ScratchVec<Slot>,
    /// Where each cell's list starts, and then where the last one ends.
    starts: ScratchVec<u32>,
    grid: BinGrid,
}

/// The cells that a chunk's primitives touch. A cell is `1 << shift` tiles on a side.
#[derive(Clone, Copy, Default)]
struct BinGrid {
    shift: u32,
    left: usize,
    top: usize,
    across: usize,
    down: usize,
}

#[inline(always)]
fn edges(tiles: u32, shift: u32) -> [u32; 4] {
    [(tiles & 255) >> shift, (tiles >> 8 & 255) >> shift, (tiles >> 16 & 255) >> shift, tiles >> 24 >> shift]
}

impl BinGrid {
    /// `runs` are the ranges of tiles of `count` primitives, each with how many share it.
    fn around(runs: impl Iterator<Item = (u32, usize)> + Clone, count: usize) -> Self {
        let mut shift = 0;
        loop {
            let (mut entries, [mut left, mut top, mut right, mut bottom]) = (0, [255, 255, 0, 0]);
            for (tiles, length) in runs.clone() {
                let [l, t, r, b] = edges(tiles, shift);
                entries += u64::from((r + 1 - l) * (b + 1 - t)) * length as u64;
                (left, top, right, bottom) = (left.min(l), top.min(t), right.max(r), bottom.max(b));
            }
            if entries <= MAX_ENTRIES.max(count as u64 * 4) {
                let (across, down) = ((right + 1).saturating_sub(left), (bottom + 1).saturating_sub(top));
                return Self {
                    shift,
                    left: left as usize,
                    top: top as usize,
                    across: across as usize,
                    down: down as usize,
                };
            }
            shift += 1;
        }
    }

    /// Calls `visit` with each cell of a range of tiles.
    #[inline(always)]
    fn for_each_cell(self, tiles: u32, mut visit: impl FnMut(usize)) {
        let [left, top, right, bottom] = edges(tiles, self.shift);
        let first = (top as usize - self.top) * self.across + left as usize - self.left;
        if (left, top) == (right, bottom) {
            return visit(first);
        }
        for row in 0..(bottom + 1 - top) as usize {
            (0..(right + 1 - left) as usize).for_each(|column| visit(first + row * self.across + column));
        }
    }
}

#[inline(always)]
fn find_runs<S: Isa>(tiles: &mut ScratchVec<u32>, ends: &mut ScratchVec<u32>) {
    // No range has its left past its right, so this ends the last run and starts no more.
    tiles.spare(LANES + 1).fill(1);
    ends.clear();
    for first in (0..tiles.len()).step_by(LANES) {
        let these = I32::<S>::load(&tiles.padded()[first..]);
        let next = I32::load(&tiles.padded()[first + 1..]);
        ends.push_lanes(I32::<S>::lane_indices() + (first + 1) as i32, !these.eq(next).bits());
    }
}

impl Chunk {
    /// Replaces the lists, by a counting sort.
    pub(crate) fn sort(&mut self, cpu: Cpu, unbinned: &mut UnbinnedPrimitives) {
        let UnbinnedPrimitives { primitives, tiles, run_ends, .. } = unbinned;
        dispatch!(cpu, S => find_runs::<S>(tiles, run_ends));
        let runs = || {
            run_ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
        };
        let grid = BinGrid::around(runs().map(|run| (tiles[run.start], run.len())), tiles.len());
        self.grid = grid;
        // Counts are kept one slot up: filling then moves each start to where the next list begins.
        let starts = self.starts.reset(grid.across * grid.down + 1);
        starts.fill(0);
        let cursors = &mut starts[1..];
        for run in runs() {
            grid.for_each_cell(tiles[run.start], |cell| cursors[cell] += run.len() as u32);
        }
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        let entries = self.entries.reset(total as usize);
        for run in runs() {
            grid.for_each_cell(tiles[run.start], |cell| {
                match &primitives[run.clone()] {
                    [only] => entries[cursors[cell] as usize] = *only,
                    several => entries[cursors[cell] as usize..][..run.len()].copy_from_slice(several),
                }
                cursors[cell] += run.len() as u32;
            });
        }
    }

    /// The list of the tile at the given column and row.
    pub(crate) fn bin(&self, [x, y]: [usize; 2]) -> &[Slot] {
        let grid = self.grid;
        let column = (x >> grid.shift).wrapping_sub(grid.left);
        let row = (y >> grid.shift).wrapping_sub(grid.top);
        if column >= grid.across || row >= grid.down {
            return &[];
        }
        let cell = row * grid.across + column;
        &self.entries[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    /// The entries in all its lists.
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.vertices.bytes() + self.entries.bytes() + self.starts.bytes()
    }
}
