//! Cuts a pass's draws into sub-draws that fit in cache, and groups those into chunks of like cost.

use std::ops::Range;

use crate::pipeline::recording::Recording;

/// The most primitives in a sub-draw.
pub(crate) const SUBDRAW_PRIMITIVES: usize = 2048;
/// What starting a sub-draw costs, in primitives.
const SUBDRAW_OVERHEAD: usize = 24;
/// A chunk's least and greatest cost. Each tile looks at every chunk, so they should not be many.
const CHUNK: Range<usize> = 1024..32_768;
/// Enough chunks for each thread that the last to finish holds up little.
const CHUNKS_PER_THREAD: usize = 12;

/// Part of one instance of a draw, or all of several.
#[derive(Clone, Debug)]
pub(crate) struct SubDraw {
    pub draw: usize,
    pub instances: Range<u32>,
    /// It holds the primitives that start at these positions of the draw's range.
    pub positions: Range<usize>,
    pub cost: usize,
}

/// The geometry work of a pass, in submission order.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    subdraws: Vec<SubDraw>,
    chunk_ends: Vec<usize>,
}

impl Plan {
    pub(crate) fn new(recording: &Recording<'_>, threads: usize) -> Self {
        let mut subdraws = Vec::with_capacity(recording.draws.len());
        for (index, draw) in recording.draws.iter().enumerate() {
            if draw.range.len() < draw.topology.corners()
                || recording.pipeline_states[draw.pipeline_state].bounds.is_empty()
            {
                continue;
            }
            let step = draw.topology.step();
            let together = (SUBDRAW_PRIMITIVES * step / draw.range.len()).max(1);
            for first in draw.instances.clone().step_by(together) {
                let instances = first..draw.instances.end.min(first + together as u32);
                for start in draw.range.clone().step_by(SUBDRAW_PRIMITIVES * step) {
                    let positions = start..draw.range.end.min(start + SUBDRAW_PRIMITIVES * step);
                    let cost = positions.len() / step * instances.len() + SUBDRAW_OVERHEAD;
                    subdraws.push(SubDraw { draw: index, instances: instances.clone(), positions, cost });
                }
            }
        }

        let total: u64 = subdraws.iter().map(|subdraw| subdraw.cost as u64).sum();
        let goal = (total / (threads * CHUNKS_PER_THREAD) as u64).clamp(CHUNK.start as u64, CHUNK.end as u64)
            as usize;
        let (mut chunk_ends, mut cost) = (Vec::new(), 0);
        for (index, subdraw) in subdraws.iter().enumerate() {
            cost += subdraw.cost;
            if cost >= goal || index + 1 == subdraws.len() {
                chunk_ends.push(index + 1);
                cost = 0;
            }
        }
        Self { subdraws, chunk_ends }
    }

    pub(crate) fn subdraws(&self) -> &[SubDraw] {
        &self.subdraws
    }

    pub(crate) fn chunk_count(&self) -> usize {
        self.chunk_ends.len()
    }

    pub(crate) fn chunk(&self, index: usize) -> &[SubDraw] {
        &self.subdraws
            [index.checked_sub(1).map_or(0, |before| self.chunk_ends[before])..self.chunk_ends[index]]
    }
}
