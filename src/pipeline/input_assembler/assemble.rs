//! Input assembly: any topology becomes a list of primitives over a list of vertices.

use super::plan::SubDraw;
use crate::pipeline::recording::DrawCall;
use crate::scratch::ScratchVec;
use crate::simd::{I32, Isa, LANES};

/// A sub-draw's primitives and the vertices that they may use.
#[derive(Default)]
pub(crate) struct InputAssembler {
    /// Each primitive's corners in turn, as indices into the lists below.
    pub corners: ScratchVec<u32>,
    pub vertex_ids: ScratchVec<u32>,
    pub instance_ids: ScratchVec<u32>,
}

impl InputAssembler {
    #[inline(always)]
    pub fn assemble<S: Isa>(&mut self, draw: &DrawCall<'_>, subdraw: &SubDraw) {
        self.list_indices(draw, subdraw);
        let (mut least, mut greatest) = (u32::MAX, 0);
        for &index in self.corners.iter() {
            (least, greatest) = (least.min(index), greatest.max(index));
        }
        let Some(span) = greatest.checked_sub(least) else { return };

        // Neighbouring primitives mostly use neighbouring vertices, and then each is shaded once.
        let corner_count = self.corners.len();
        if (span as usize) < corner_count && draw.topology.corners() > 1 {
            count_from::<S>(
                &mut self.vertex_ids,
                least.wrapping_add_signed(draw.base_vertex),
                span as usize + 1,
            );
            for corner in self.corners.items_mut() {
                *corner -= least;
            }
        } else {
            for (id, index) in self.vertex_ids.reset(corner_count).iter_mut().zip(self.corners.iter()) {
                *id = index.wrapping_add_signed(draw.base_vertex);
            }
            count_from::<S>(&mut self.corners, 0, corner_count);
        }
        self.repeat_for_instances::<S>(subdraw);
    }

    /// Lists the index of each corner.
    #[inline(always)]
    fn list_indices(&mut self, draw: &DrawCall<'_>, subdraw: &SubDraw) {
        let (size, positions) = (draw.topology.corners(), &subdraw.positions);
        if draw.is_list_without_restarts() {
            let corners = self.corners.reset(positions.len() / size * size);
            match draw.indices {
                Some(indices) => indices.widen_into(positions.start, corners),
                None => {
                    for (at, corner) in corners.iter_mut().enumerate() {
                        *corner = (positions.start + at) as u32;
                    }
                }
            }
        } else {
            self.corners.clear();
            draw.for_each_corner(positions.clone(), |index| self.corners.push(index));
        }
    }

    /// Also pads the lists to whole vectors, with copies of the last vertex.
    #[inline(always)]
    fn repeat_for_instances<S: Isa>(&mut self, subdraw: &SubDraw) {
        let (corner_count, vertex_count) = (self.corners.len(), self.vertex_ids.len());
        let more = subdraw.instances.len() - 1;
        self.corners.extend(corner_count * more);
        self.vertex_ids.extend(vertex_count * more);
        repeat_rising(self.corners.items_mut(), corner_count, vertex_count as u32);
        repeat_rising(self.vertex_ids.items_mut(), vertex_count, 0);
        let instance_ids = self.instance_ids.reset(self.vertex_ids.len());
        instance_ids[..vertex_count].fill(subdraw.instances.start);
        repeat_rising(instance_ids, vertex_count, 1);

        self.corners.spare(LANES * 4);
        pad::<S>(&mut self.vertex_ids);
        pad::<S>(&mut self.instance_ids);
    }
}

/// Fills the room after a list with copies of its last item.
#[inline(always)]
pub(crate) fn pad<S: Isa>(list: &mut ScratchVec<u32>) {
    I32::<S>::splat(list[list.len() - 1] as i32).store(list.spare(LANES));
}

#[inline(always)]
fn count_from<S: Isa>(list: &mut ScratchVec<u32>, first: u32, count: usize) {
    list.clear();
    let mut numbers = I32::<S>::lane_indices() + first as i32;
    for vector in list.spare(count.next_multiple_of(LANES)).chunks_exact_mut(LANES) {
        numbers.store(vector);
        numbers += LANES as i32;
    }
    list.advance(count);
}

/// Repeats the first `period` words to the end, adding `rise` each time. It doubles what is done.
#[inline(always)]
fn repeat_rising(words: &mut [u32], mut period: usize, mut rise: u32) {
    while period < words.len() {
        let (done, rest) = words.split_at_mut(period);
        for (word, source) in rest.iter_mut().zip(done) {
            *word = *source + rise;
        }
        (period, rise) = (period * 2, rise * 2);
    }
}
