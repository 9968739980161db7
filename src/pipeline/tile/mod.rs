//! Drawing one tile: setup, raster and early tests make fragments; shading and merging use them up.
//!
//! Fragments wait in a list, so that those which later opaque ones hide are never shaded.

mod blend;
mod canvas;
mod depth_stencil;
mod dots;
mod fragments;
mod glaze;
mod horizon;
mod interpolate;
mod merge;
mod planes;
mod raster;
mod setup;
mod shade;
mod specks;
mod veils;
mod watch;

pub(super) use canvas::Canvas;
pub(super) use depth_stencil::DepthStencil;
pub(super) use merge::TargetMerge;
pub(super) use planes::Planes;
pub(super) use watch::{Seen, Tally, Watch};

use self::fragments::Fragments;
use self::horizon::Horizon;
use self::raster::{Batch, Rasterizer};
use self::shade::Shading;
use super::Recording;
use super::class::{Class, Timing};
use super::geometry::Chunk;
use super::primitive::{DRAW_SHIFT, IS_DOT, TILE};
use super::timings::Laps;
use crate::simd::{Cpu, LANES, Slot, prefetch};

/// Fragments are shaded once this many wait, while they are still in cache.
const MOST_WAITING: usize = 8192;
/// Draws that test late shade much sooner, so that their depth can reject what follows.
const MOST_WAITING_LATE: usize = 64;

/// One thread's working memory for tiles.
#[derive(Default)]
pub(super) struct TileWorker {
    pub planes: Planes,
    pub laps: Laps,
    rasterizer: Rasterizer,
    horizon: Horizon,
    fragments: Fragments,
    shading: Shading,
}

/// The tile being drawn, and the geometry that it may hold.
#[derive(Clone, Copy)]
struct Tile<'a> {
    cpu: Cpu,
    recording: &'a Recording<'a>,
    chunks: &'a [Chunk],
    /// Its column and row.
    index: [usize; 2],
    defers_shading: bool,
}

impl Tile<'_> {
    /// Its top left pixel.
    #[inline(always)]
    fn origin(&self) -> [i32; 2] {
        [(self.index[0] * TILE) as i32, (self.index[1] * TILE) as i32]
    }

    #[inline(always)]
    fn samples(&self) -> usize {
        self.recording.framebuffer.samples
    }

    fn class_of(&self, primitive: &Slot) -> usize {
        self.recording.draws[draw_of(primitive)].class
    }

    /// How many of the first sixteen primitives share the first one's class.
    fn batch_len(&self, primitives: &[Slot]) -> usize {
        let (batch, class) = (&primitives[..primitives.len().min(LANES)], self.class_of(&primitives[0]));
        if self.recording.classes[class].has_dots {
            return batch.iter().take_while(|primitive| primitive[3] == batch[0][3]).count();
        }
        // Classes only ever rise along a list.
        if self.class_of(&batch[batch.len() - 1]) == class {
            batch.len()
        } else {
            batch.iter().take_while(|primitive| self.class_of(primitive) == class).count()
        }
    }
}

#[inline(always)]
fn draw_of(primitive: &Slot) -> usize {
    (primitive[3] >> DRAW_SHIFT) as usize
}

/// Sends for the first batch's vertices, which were written long ago and by any core.
#[inline(always)]
fn prefetch_vertices(chunk: &Chunk, primitives: &[Slot]) {
    for &[a, b, c, _] in primitives.iter().take(LANES) {
        prefetch(chunk.vertices.padded(), a as usize);
        prefetch(chunk.vertices.padded(), b as usize);
        prefetch(chunk.vertices.padded(), c as usize);
    }
}

impl TileWorker {
    /// What hears of every vector that is shaded, in a replay.
    pub(super) fn watch(&mut self) -> &mut Option<Watch> {
        &mut self.shading.stages.watch
    }

    /// Draws the chunks' primitives into `self.planes`, which hold the tile at `index`.
    pub(super) fn draw(
        &mut self,
        cpu: Cpu,
        recording: &Recording<'_>,
        chunks: &[Chunk],
        index: [usize; 2],
        defers_shading: bool,
    ) {
        let tile = Tile { cpu, recording, chunks, index, defers_shading };
        // The class of the waiting fragments that have yet to write their depth, if any do.
        let mut late_class = None;
        self.horizon.forget();
        for (chunk_index, chunk) in chunks.iter().enumerate() {
            let (list, mut first) = (chunk.bin(index), 0);
            if let Some(later) = chunks.get(chunk_index + 2).map(|chunk| chunk.bin(index)) {
                (0..later.len().min(LANES)).step_by(4).for_each(|slot| prefetch(later, slot));
            }
            while first < list.len() {
                let (count, class_index) = (tile.batch_len(&list[first..]), tile.class_of(&list[first]));
                let class: &Class = &recording.classes[class_index];
                if late_class.is_some_and(|late| late != class_index) {
                    self.flush(tile);
                }
                late_class = (class.timing != Timing::Early).then_some(class_index);

                if class.depth_stencil.as_ref().is_some_and(DepthStencil::may_raise_depths) {
                    self.horizon.forget();
                }
                if list[first][3] & IS_DOT != 0 {
                    self.flush(tile);
                    first += dots::draw(tile, class, &list[first..], &mut self.planes);
                    continue;
                }

                self.fragments.begin_run(chunk_index, class_index);
                match chunks.get(chunk_index + 1) {
                    Some(next) if first + count == list.len() => prefetch_vertices(next, next.bin(index)),
                    _ => prefetch_vertices(chunk, &list[first + count..]),
                }
                let (primitives, depth_planes) = (&list[first..][..count], self.planes.depth_stencil());
                self.rasterizer.run(Batch {
                    tile,
                    class,
                    vertices: &chunk.vertices,
                    primitives,
                    first,
                    depth_planes,
                    horizon: &mut self.horizon,
                    fragments: &mut self.fragments,
                });
                let limit = if late_class.is_some() { MOST_WAITING_LATE } else { MOST_WAITING };
                if self.fragments.len() >= limit {
                    self.flush(tile);
                }
                first += count;
            }
        }
        self.flush(tile);
    }

    fn flush(&mut self, tile: Tile<'_>) {
        self.laps.lap(|stages| &mut stages.raster);
        if self.fragments.len() == 0 {
            return self.fragments.clear();
        }
        if tile.defers_shading {
            self.fragments.drop_hidden(&tile.recording.classes, tile.samples() > 1);
        }
        self.shading.run(tile, &self.fragments, &mut self.planes);
        self.fragments.clear();
        self.laps.lap(|stages| &mut stages.shading);
    }
}
