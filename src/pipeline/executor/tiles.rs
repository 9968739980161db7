//! Drawing one tile: setup, raster and early tests make fragments; shading and merging use them up.
//!
//! Fragments wait in a list, so that those which later opaque ones hide are never shaded.

use crate::pipeline::binner::Chunk;
use crate::pipeline::pipeline_state::{PipelineState, TestStage};
use crate::pipeline::pixel_stage::{Observer, PixelStage};
use crate::pipeline::primitive::IS_PRESHADED;
use crate::pipeline::primitive::draw_of;
use crate::pipeline::rasterizer::{Fragments, HiZ, PrimitiveBatch, Rasterizer, draw_preshaded};
use crate::pipeline::recording::Recording;
use crate::pipeline::tile::{Tile, TileBuffer};
use crate::pipeline::timings::StageTimer;
use crate::simd::{Cpu, LANES, Slot, prefetch};

/// Fragments are shaded once this many wait, while they are still in cache.
const MAX_PENDING: usize = 8192;
/// Draws that test late shade much sooner, so that their depth can reject what follows.
const MAX_PENDING_LATE: usize = 64;

/// One thread's working memory for tiles.
#[derive(Default)]
pub(crate) struct TileWorker {
    pub buffer: TileBuffer,
    pub timer: StageTimer,
    rasterizer: Rasterizer,
    hi_z: HiZ,
    fragments: Fragments,
    pixel_stage: PixelStage,
}

/// Prefetches the first batch's vertices, which were written long ago and by any core.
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
    pub(crate) fn observer(&mut self) -> &mut Option<Observer> {
        &mut self.pixel_stage.shader.observer
    }

    /// Draws the chunks' primitives into `self.buffer`, which hold the tile at `index`.
    pub(crate) fn draw(
        &mut self,
        cpu: Cpu,
        recording: &Recording<'_>,
        chunks: &[Chunk],
        index: [usize; 2],
        defers_shading: bool,
    ) {
        let tile = Tile { cpu, recording, chunks, index, defers_shading };
        // The pipeline state of the waiting fragments that have yet to write their depth, if any do.
        let mut late_state = None;
        self.hi_z.invalidate();
        for (chunk_index, chunk) in chunks.iter().enumerate() {
            let (list, mut first) = (chunk.bin(index), 0);
            if let Some(later) = chunks.get(chunk_index + 2).map(|chunk| chunk.bin(index)) {
                (0..later.len().min(LANES)).step_by(4).for_each(|slot| prefetch(later, slot));
            }
            while first < list.len() && !recording.is_cancelled() {
                let count = tile.batch_len(&list[first..]);
                let state_index = tile.pipeline_state_of(&list[first]);
                let pipeline_state: &PipelineState = &recording.pipeline_states[state_index];
                if late_state.is_some_and(|late| late != state_index) {
                    self.flush(tile);
                }
                late_state = (pipeline_state.test_stage != TestStage::Early).then_some(state_index);

                if let Some(tests) = &pipeline_state.depth_stencil {
                    self.hi_z.prepare(tests);
                }
                if list[first][3] & IS_PRESHADED != 0 {
                    self.flush(tile);
                    first += draw_preshaded(tile, pipeline_state, &list[first..], &mut self.buffer);
                    continue;
                }

                self.fragments.begin_run(chunk_index, state_index);
                match chunks.get(chunk_index + 1) {
                    Some(next) if first + count == list.len() => prefetch_vertices(next, next.bin(index)),
                    _ => prefetch_vertices(chunk, &list[first + count..]),
                }
                let (primitives, depth_planes) = (&list[first..][..count], self.buffer.depth_stencil());
                if draw_of(&primitives[0]) != draw_of(&primitives[count - 1]) {
                    // Small draws are far apart in memory, and each is about to be shaded.
                    for primitive in primitives {
                        recording.draws[draw_of(primitive)].shader.prefetch_constants();
                    }
                }
                self.rasterizer.run(PrimitiveBatch {
                    tile,
                    pipeline_state,
                    vertices: &chunk.vertices,
                    primitives,
                    first,
                    depth_planes,
                    hi_z: &mut self.hi_z,
                    fragments: &mut self.fragments,
                });
                let limit = if late_state.is_some() { MAX_PENDING_LATE } else { MAX_PENDING };
                if self.fragments.len() >= limit {
                    self.flush(tile);
                }
                first += count;
            }
        }
        self.flush(tile);
    }

    fn flush(&mut self, tile: Tile<'_>) {
        self.timer.lap(|stages| &mut stages.raster);
        if self.fragments.len() == 0 {
            return self.fragments.clear();
        }
        if tile.defers_shading {
            self.fragments.drop_hidden(&tile.recording.pipeline_states, tile.samples() > 1);
        }
        self.pixel_stage.run(tile, &self.fragments, &mut self.buffer);
        self.fragments.clear();
        self.timer.lap(|stages| &mut stages.shading);
    }
}
