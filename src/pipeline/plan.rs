//! Cuts a pass's draws into pieces that fit in cache, and groups those into chunks of like cost.

use std::ops::Range;

use super::Recording;

/// The most primitives in a piece.
pub(super) const PIECE: usize = 2048;
/// What starting a piece costs, in primitives.
const PIECE_OVERHEAD: usize = 24;
/// A chunk's least and greatest cost. Each tile looks at every chunk, so they should not be many.
const CHUNK: Range<usize> = 1024..32_768;
/// Enough chunks for each thread that the last to finish holds up little.
const CHUNKS_PER_THREAD: usize = 12;

/// Part of one instance of a draw, or all of several.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub draw: usize,
    pub instances: Range<u32>,
    /// It holds the primitives that start at these positions of the draw's range.
    pub positions: Range<usize>,
    pub cost: usize,
}

/// The geometry work of a pass, in submission order.
#[derive(Debug, Default)]
pub(super) struct Plan {
    pieces: Vec<Piece>,
    chunk_ends: Vec<usize>,
}

impl Plan {
    pub(super) fn new(recording: &Recording<'_>, threads: usize) -> Self {
        let mut pieces = Vec::with_capacity(recording.draws.len());
        for (index, draw) in recording.draws.iter().enumerate() {
            if draw.range.len() < draw.topology.corners() || recording.classes[draw.class].bounds.is_empty() {
                continue;
            }
            let step = draw.topology.step();
            let together = (PIECE * step / draw.range.len()).max(1);
            for first in draw.instances.clone().step_by(together) {
                let instances = first..draw.instances.end.min(first + together as u32);
                for start in draw.range.clone().step_by(PIECE * step) {
                    let positions = start..draw.range.end.min(start + PIECE * step);
                    let cost = positions.len() / step * instances.len() + PIECE_OVERHEAD;
                    pieces.push(Piece { draw: index, instances: instances.clone(), positions, cost });
                }
            }
        }

        let total: u64 = pieces.iter().map(|piece| piece.cost as u64).sum();
        let goal = (total / (threads * CHUNKS_PER_THREAD) as u64).clamp(CHUNK.start as u64, CHUNK.end as u64)
            as usize;
        let (mut chunk_ends, mut cost) = (Vec::new(), 0);
        for (index, piece) in pieces.iter().enumerate() {
            cost += piece.cost;
            if cost >= goal || index + 1 == pieces.len() {
                chunk_ends.push(index + 1);
                cost = 0;
            }
        }
        Self { pieces, chunk_ends }
    }

    pub(super) fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub(super) fn chunk_count(&self) -> usize {
        self.chunk_ends.len()
    }

    pub(super) fn chunk(&self, index: usize) -> &[Piece] {
        &self.pieces[index.checked_sub(1).map_or(0, |before| self.chunk_ends[before])..self.chunk_ends[index]]
    }
}
