//! What the stages know of the tile and the draw that they work on.

use crate::pipeline::binner::Chunk;
use crate::pipeline::pipeline_state::PipelineState;
use crate::pipeline::primitive::{TILE, draw_of};
use crate::pipeline::recording::{DrawCall, Recording};
use crate::simd::{Cpu, LANES, Slot};

/// The tile being drawn, and the geometry that it may hold.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    pub cpu: Cpu,
    pub recording: &'a Recording<'a>,
    pub chunks: &'a [Chunk],
    /// Its column and row.
    pub index: [usize; 2],
    pub defers_shading: bool,
}

impl Tile<'_> {
    /// Its top left pixel.
    #[inline(always)]
    pub fn origin(&self) -> [i32; 2] {
        [(self.index[0] * TILE) as i32, (self.index[1] * TILE) as i32]
    }

    #[inline(always)]
    pub fn samples(&self) -> usize {
        self.recording.framebuffer.samples
    }

    pub fn pipeline_state_of(&self, primitive: &Slot) -> usize {
        self.recording.draws[draw_of(primitive)].pipeline_state
    }

    /// How many of the first sixteen primitives share the first one's pipeline state.
    pub fn batch_len(&self, primitives: &[Slot]) -> usize {
        let batch = &primitives[..primitives.len().min(LANES)];
        let pipeline_state = self.pipeline_state_of(&primitives[0]);
        if self.recording.pipeline_states[pipeline_state].is_preshaded {
            return batch.iter().take_while(|primitive| primitive[3] == batch[0][3]).count();
        }
        // Pipeline states only ever rise along a list.
        if self.pipeline_state_of(&batch[batch.len() - 1]) == pipeline_state {
            batch.len()
        } else {
            batch.iter().take_while(|primitive| self.pipeline_state_of(primitive) == pipeline_state).count()
        }
    }
}

/// The draw whose fragments are being shaded.
#[derive(Clone, Copy)]
pub(crate) struct DrawContext<'a> {
    pub tile: Tile<'a>,
    pub pipeline_state: &'a PipelineState,
    pub draw: &'a DrawCall<'a>,
    pub draw_index: usize,
    pub vertices: &'a [Slot],
    pub primitives: &'a [Slot],
}
