//! The vertex stage: positions for every vertex, and varyings for those that survive culling.

use crate::compiler::Frame;
use crate::pipeline::input_assembler::{InputAssembler, SUBDRAW_PRIMITIVES, pad};
use crate::pipeline::pipeline_state::PipelineState;
use crate::pipeline::primitive::slot_count;
use crate::pipeline::recording::DrawCall;
use crate::scratch::ScratchVec;
use crate::shader::{ShadedVertices, VertexShader};
use crate::simd::{I32, Isa, LANES, Row, Slot, four, prefetch, scatter_slots};

/// Vectors shaded in one call, which keeps their rows in the first-level cache.
pub(crate) const VERTEX_BATCH: usize = 8;

/// A sub-draw of no more vertices than this is shaded wholly at once. Starting twice would cost more than culling saves.
const FEW_VERTICES: usize = 2 * LANES;
/// No sub-draw has more. A power of two spares the bounds checks.
const MAX_SUBDRAW_VERTICES: usize = (SUBDRAW_PRIMITIVES * 3).next_power_of_two();

/// What is known of a sub-draw's vertices, by their index in its [`InputAssembler`].
#[derive(Default)]
pub(crate) struct VertexStage {
    /// Clip positions, sixteen to an item.
    positions: ScratchVec<[Row; 4]>,
    /// Two words a vertex: its snapped x, shifted up, over its outcode, and its snapped y.
    pub snapped: ScratchVec<u32>,
    /// The slot where each shaded vertex starts in the chunk.
    pub starts: ScratchVec<u32>,
    used: Used,
    frame: Frame,
}

/// The vertices that visible primitives use.
#[derive(Default)]
struct Used {
    indices: ScratchVec<u32>,
    vertex_ids: ScratchVec<u32>,
    instance_ids: ScratchVec<u32>,
}

/// Fills in a batch's ids from `first` on, and returns how many vectors they take.
#[inline(always)]
pub(crate) fn next_batch<S: Isa>(
    ids: &mut [[Row; 4]],
    vertex: &ScratchVec<u32>,
    instance: &ScratchVec<u32>,
    first: usize,
) -> usize {
    let count = (vertex.len() - first).div_ceil(LANES).min(VERTEX_BATCH);
    for (index, ids) in ids[..count].iter_mut().enumerate() {
        let at = first + index * LANES;
        ids[0] = I32::<S>::load(&vertex.padded()[at..]).row();
        ids[1] = I32::<S>::load(&instance.padded()[at..]).row();
    }
    count
}

/// Appends the first `count` vertices of a batch, as `size` slots each.
#[inline(always)]
fn append<S: Isa>(
    shaded: ShadedVertices<'_>,
    count: usize,
    size: usize,
    pipeline_state: &PipelineState,
    slots: &mut ScratchVec<Slot>,
) {
    let spare = slots.spare(count.next_multiple_of(LANES) * size);
    for (rows, spare) in shaded.slot(0).iter().zip(spare.chunks_exact_mut(LANES * size)) {
        // The chunk is far larger than the cache, so the next batch's lines are prefetched.
        (0..count.min(LANES) * size / 4 + 1)
            .for_each(|line| prefetch(spare, VERTEX_BATCH * LANES * size + line * 4));
        scatter_slots(
            pipeline_state.viewport_transform.project(four!(|i| rows[i].float::<S>())),
            spare,
            size,
        );
    }
    for slot in 1..size {
        for (rows, spare) in shaded.slot(slot).iter().zip(spare.chunks_exact_mut(LANES * size)) {
            scatter_slots(four!(|i| rows[i].int::<S>()), &mut spare[slot..], size);
        }
    }
    slots.advance(count * size);
}

impl VertexStage {
    /// Finds every vertex's position.
    #[inline(always)]
    pub fn transform_positions<S: Isa>(
        &mut self,
        shader: &VertexShader<'_>,
        pipeline_state: &PipelineState,
        assembly: &InputAssembler,
    ) {
        self.positions.clear();
        self.snapped.clear();
        for first in (0..assembly.vertex_ids.len()).step_by(VERTEX_BATCH * LANES) {
            let count = next_batch::<S>(
                shader.ids(&mut self.frame),
                &assembly.vertex_ids,
                &assembly.instance_ids,
                first,
            );
            let positions =
                shader.run(&mut self.frame, count, assembly.vertex_ids.len() <= FEW_VERTICES).slot(0);
            let snapped = self.snapped.extend(count * 2 * LANES).chunks_exact_mut(2 * LANES);
            for ((rows, kept), snapped) in positions.iter().zip(self.positions.extend(count)).zip(snapped) {
                let position = four!(|i| rows[i].float::<S>());
                *kept = four!(|i| position[i].row());
                let [x, y] = pipeline_state.viewport_transform.snap(position);
                let [front, back] =
                    (x << 8 | pipeline_state.viewport_transform.outcode(position)).interleave(y);
                front.store(snapped);
                back.store(&mut snapped[LANES..]);
            }
        }
    }

    /// One vertex's clip position.
    pub fn position(&self, index: usize) -> [f32; 4] {
        four!(|i| self.positions[index / LANES][i].float_at(index))
    }

    /// Appends to `slots` the vertices that visible primitives use, given a list of each of their corners.
    #[inline(always)]
    pub fn shade<S: Isa>(
        &mut self,
        draw: &DrawCall<'_>,
        shader: &VertexShader<'_>,
        pipeline_state: &PipelineState,
        assembly: &InputAssembler,
        corners: &[ScratchVec<u32>],
        slots: &mut ScratchVec<Slot>,
    ) {
        let (size, count) = (slot_count(draw.reflection().varyings.words), assembly.vertex_ids.len());
        if count <= FEW_VERTICES {
            (0..)
                .zip(self.starts.reset(count))
                .for_each(|(index, start)| *start = (slots.len() + index * size) as u32);
            return append::<S>(shader.shaded(&self.frame), count, size, pipeline_state, slots);
        }
        self.find_used::<S>(assembly, &corners[..draw.topology.corners()]);
        let (used, starts) = (&self.used, self.starts.items_mut());
        for (rank, &index) in used.indices.iter().enumerate() {
            starts[index as usize] = (slots.len() + rank * size) as u32;
        }
        for first in (0..used.indices.len()).step_by(VERTEX_BATCH * LANES) {
            let vectors =
                next_batch::<S>(shader.ids(&mut self.frame), &used.vertex_ids, &used.instance_ids, first);
            let count = (used.indices.len() - first).min(VERTEX_BATCH * LANES);
            append::<S>(shader.run(&mut self.frame, vectors, true), count, size, pipeline_state, slots);
        }
    }

    #[inline(always)]
    fn find_used<S: Isa>(&mut self, assembly: &InputAssembler, corners: &[ScratchVec<u32>]) {
        // `starts` holds marks until the starts are known.
        let count = assembly.vertex_ids.len().next_multiple_of(LANES);
        let marks = self.starts.reset(MAX_SUBDRAW_VERTICES);
        marks[..count].fill(0);
        for list in corners {
            let (fours, rest) = list.as_chunks::<4>();
            for indices in fours {
                four!(|i| marks[indices[i] as usize % MAX_SUBDRAW_VERTICES] = 1);
            }
            rest.iter().for_each(|&index| marks[index as usize] = 1);
        }
        let Used { indices, vertex_ids, instance_ids } = &mut self.used;
        indices.clear();
        vertex_ids.clear();
        instance_ids.clear();
        for first in (0..count).step_by(LANES) {
            let wanted = I32::<S>::load(&marks[first..]).gt(0).bits();
            if wanted == 0 {
                continue;
            }
            indices.push_lanes(I32::<S>::lane_indices() + first as i32, wanted);
            vertex_ids.push_lanes(I32::<S>::load(&assembly.vertex_ids.padded()[first..]), wanted);
            instance_ids.push_lanes(I32::<S>::load(&assembly.instance_ids.padded()[first..]), wanted);
        }
        pad::<S>(vertex_ids);
        pad::<S>(instance_ids);
    }
}
