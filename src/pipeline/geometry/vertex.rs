//! The vertex stage: positions for every vertex, and varyings for those that survive culling.

use super::assemble::{Assembly, pad};
use super::cull::Survivors;
use crate::pile::Pile;
use crate::pipeline::Recorded;
use crate::pipeline::class::Class;
use crate::pipeline::plan::PIECE;
use crate::shader::VertexIds;
use crate::simd::{I32, Isa, LANES, Row, Slot, four, prefetch, scatter_slots};

/// Vectors shaded in one call, which keeps their rows in the first-level cache.
pub(super) const RUN: usize = 8;

/// No piece has more. A power of two spares the bounds checks.
const MOST_VERTICES: usize = (PIECE * 3).next_power_of_two();

/// What is known of a piece's vertices, by their place in its [`Assembly`].
#[derive(Default)]
pub(super) struct Vertices {
    /// Clip positions, sixteen to an item.
    positions: Pile<[Row; 4]>,
    /// Two words a vertex: its snapped x, shifted up, over its outcode, and its snapped y.
    pub snapped: Pile<u32>,
    /// The slot where each shaded vertex starts in the chunk.
    pub starts: Pile<u32>,
    used: Used,
    ids: [VertexIds; RUN],
    rows: Pile<Row>,
}

/// The vertices that survivors use.
#[derive(Default)]
struct Used {
    places: Pile<u32>,
    vertex_ids: Pile<u32>,
    instance_ids: Pile<u32>,
}

/// The slots in a vertex with this many words of varyings.
pub(super) fn slot_count(words: usize) -> usize {
    1 + words.div_ceil(4)
}

/// The ids from `first` on, of a run or of all that are left.
#[inline(always)]
pub(super) fn next_run<'a, S: Isa>(
    ids: &'a mut [VertexIds; RUN],
    vertex: &Pile<u32>,
    instance: &Pile<u32>,
    first: usize,
) -> &'a [VertexIds] {
    let ids = &mut ids[..(vertex.len() - first).div_ceil(LANES).min(RUN)];
    for (index, ids) in ids.iter_mut().enumerate() {
        let at = first + index * LANES;
        ids.vertex = I32::<S>::load(&vertex.padded()[at..]).row();
        ids.instance = I32::<S>::load(&instance.padded()[at..]).row();
    }
    ids
}

impl Vertices {
    /// Finds every vertex's position.
    #[inline(always)]
    pub fn locate<S: Isa>(&mut self, draw: &Recorded<'_>, class: &Class, assembly: &Assembly) {
        self.positions.clear();
        self.snapped.clear();
        for first in (0..assembly.vertex_ids.len()).step_by(RUN * LANES) {
            let ids = next_run::<S>(&mut self.ids, &assembly.vertex_ids, &assembly.instance_ids, first);
            let positions = self.positions.extend(ids.len());
            draw.program.positions(S::CPU, ids, positions);
            for (rows, snapped) in
                positions.iter().zip(self.snapped.extend(ids.len() * 2 * LANES).chunks_exact_mut(2 * LANES))
            {
                let position = four!(|i| rows[i].float::<S>());
                let [x, y] = class.projection.snap(position);
                let [front, back] = (x << 8 | class.projection.outcode(position)).interleave(y);
                front.store(snapped);
                back.store(&mut snapped[LANES..]);
            }
        }
    }

    /// One vertex's clip position.
    pub fn position(&self, place: usize) -> [f32; 4] {
        four!(|i| self.positions[place / LANES][i].float_at(place))
    }

    /// Appends the vertices that survivors use to `slots`.
    #[inline(always)]
    pub fn shade<S: Isa>(
        &mut self,
        draw: &Recorded<'_>,
        class: &Class,
        assembly: &Assembly,
        survivors: &Survivors,
        slots: &mut Pile<Slot>,
    ) {
        self.find_used::<S>(assembly, survivors, draw.topology.corners());
        let (used, size) = (&self.used, slot_count(draw.reflection.varyings.words));
        let starts = self.starts.items_mut();
        for (rank, &place) in used.places.iter().enumerate() {
            starts[place as usize] = (slots.len() + rank * size) as u32;
        }

        for first in (0..used.places.len()).step_by(RUN * LANES) {
            let ids = next_run::<S>(&mut self.ids, &used.vertex_ids, &used.instance_ids, first);
            let rows = self.rows.reset(ids.len() * size * 4);
            let room = slots.room(ids.len() * LANES * size);
            draw.program.vertices(S::CPU, ids, rows, size * 4);
            for (rows, room) in
                rows.as_chunks::<4>().0.chunks_exact(size).zip(room.chunks_exact_mut(LANES * size))
            {
                // The chunk is far larger than the cache, so the next run's lines are sent for.
                (0..size * 4).for_each(|line| prefetch(room, RUN * LANES * size + line * 4));
                scatter_slots(class.projection.head(four!(|i| rows[0][i].float::<S>())), room, size);
                for (slot, rows) in rows.iter().enumerate().skip(1) {
                    scatter_slots(four!(|i| rows[i].int::<S>()), &mut room[slot..], size);
                }
            }
            slots.advance((used.places.len() - first).min(RUN * LANES) * size);
        }
    }

    #[inline(always)]
    fn find_used<S: Isa>(&mut self, assembly: &Assembly, survivors: &Survivors, corners: usize) {
        // `starts` holds marks until the starts are known.
        let count = assembly.vertex_ids.len().next_multiple_of(LANES);
        let marks = self.starts.reset(MOST_VERTICES);
        marks[..count].fill(0);
        for list in &survivors.corners()[..corners] {
            let (fours, rest) = list.as_chunks::<4>();
            for places in fours {
                four!(|i| marks[places[i] as usize % MOST_VERTICES] = 1);
            }
            rest.iter().for_each(|&place| marks[place as usize] = 1);
        }
        let Used { places, vertex_ids, instance_ids } = &mut self.used;
        places.clear();
        vertex_ids.clear();
        instance_ids.clear();
        for first in (0..count).step_by(LANES) {
            let wanted = I32::<S>::load(&marks[first..]).gt(0).bits();
            if wanted == 0 {
                continue;
            }
            places.push_lanes(I32::<S>::lane_indices() + first as i32, wanted);
            vertex_ids.push_lanes(I32::<S>::load(&assembly.vertex_ids.padded()[first..]), wanted);
            instance_ids.push_lanes(I32::<S>::load(&assembly.instance_ids.padded()[first..]), wanted);
        }
        pad::<S>(vertex_ids);
        pad::<S>(instance_ids);
    }
}
