//! From a chunk's draws to binned primitives in screen space.
//!
//! Each piece is assembled, and only its positions are computed. Culling then drops most of it, and
//! the whole vertex function runs just for the vertices that are left.

mod assemble;
mod bin;
mod clip;
mod cull;
mod dashes;
mod dots;
mod project;
mod vertex;

pub(super) use bin::Chunk;
pub(super) use project::Projection;

use self::assemble::Assembly;
use self::bin::Unbinned;
use self::clip::Clipper;
use self::cull::{NEEDS_CLIPPING, Survivors};
use self::dashes::Dashes;
use self::dots::Dots;
use self::vertex::Vertices;
use super::Recording;
use super::plan::Piece;
use super::primitive::DRAW_SHIFT;
use super::timings::Laps;
use crate::shader::PixelRun;
use crate::simd::{Cpu, I32, Isa, LANES, dispatch, gather, scatter_slots};

/// One thread's working memory for geometry.
#[derive(Default)]
pub(super) struct GeometryWorker {
    pub laps: Laps,
    assembly: Assembly,
    vertices: Vertices,
    survivors: Survivors,
    dots: Dots,
    dashes: Dashes,
    /// For those two. It is large, and seldom needed.
    pixels: Option<Box<PixelRun>>,
    unbinned: Unbinned,
}

impl GeometryWorker {
    /// Fills `chunk` from its pieces.
    pub(super) fn run(&mut self, cpu: Cpu, recording: &Recording<'_>, pieces: &[Piece], chunk: &mut Chunk) {
        chunk.vertices.clear();
        self.unbinned.clear();
        for piece in pieces {
            self.piece(cpu, recording, piece, chunk);
        }
        self.laps.lap(|stages| &mut stages.geometry);
        chunk.sort(cpu, &mut self.unbinned);
        self.laps.lap(|stages| &mut stages.binning);
    }

    /// The id and clip position of each corner of each primitive in the last piece, unless that was dots.
    pub(super) fn corners(&self) -> impl Iterator<Item = (u32, [f32; 4])> {
        let corner =
            |&place: &u32| (self.assembly.vertex_ids[place as usize], self.vertices.position(place as usize));
        self.assembly.corners.iter().map(corner)
    }

    /// How many vertices the last piece shaded, and how many of its primitives went on to the tiles.
    pub(super) fn counts(&self) -> [usize; 2] {
        if self.assembly.corners.is_empty() {
            [0; 2]
        } else {
            [self.assembly.vertex_ids.len(), self.survivors.len() - self.unbinned.clipped_away]
        }
    }

    fn piece(&mut self, cpu: Cpu, recording: &Recording<'_>, piece: &Piece, chunk: &mut Chunk) {
        let Self { assembly, vertices, survivors, dots, dashes, pixels, unbinned, .. } = self;
        let draw = &recording.draws[piece.draw];
        let (class, corners) = (&recording.classes[draw.class], draw.topology.corners());
        dispatch!(cpu, S => assembly.assemble::<S>(draw, piece));
        if assembly.corners.is_empty() {
            return;
        }
        if class.has_dots && corners == 1 {
            return dots.run(
                cpu,
                recording,
                piece.draw,
                assembly,
                pixels.get_or_insert_with(bytemuck::zeroed_box),
                unbinned,
            );
        }
        dispatch!(cpu, S => vertices.locate::<S>(draw, class, assembly));
        let upcoming = draw.indices.map_or(&[][..], |indices| indices.bytes_from(piece.positions.end));
        dispatch!(cpu, S => survivors.cull::<S>(class, &assembly.corners, corners, &vertices.snapped, upcoming));
        if survivors.len() == 0 {
            return;
        }
        let has_dashes = class.has_dots && survivors.longest <= dashes::LONGEST;
        dashes.vertices.clear();
        let slots = if has_dashes { &mut dashes.vertices } else { &mut chunk.vertices };
        dispatch!(cpu, S => vertices.shade::<S>(draw, class, assembly, survivors, slots));

        let first = unbinned.primitives.len();
        let mut clipper =
            Clipper { cpu, class, layout: &draw.reflection.varyings, corners, vertices: slots, unbinned };
        dispatch!(cpu, S => emit::<S>(piece, survivors, vertices, &mut clipper));
        if has_dashes {
            unbinned.move_from(first, &mut dashes.lines);
            dashes.run(cpu, recording, piece.draw, pixels.get_or_insert_with(bytemuck::zeroed_box), unbinned);
        }
    }
}

/// Lists the survivors by where their vertices start, and hands over those that need clipping.
#[inline(always)]
fn emit<S: Isa>(piece: &Piece, survivors: &Survivors, vertices: &Vertices, clipper: &mut Clipper<'_>) {
    let (tag, starts) = ((piece.draw as u32) << DRAW_SHIFT, vertices.starts.padded());
    for first in (0..survivors.len()).step_by(LANES) {
        let count = LANES.min(survivors.len() - first);
        let [a, b, c, flags, tiles] = survivors.load::<S>(first);
        let is_plain = !clipper.class.is_wireframe
            && (flags & NEEDS_CLIPPING).eq(0).bits().trailing_ones() as usize >= count;
        let primitives =
            [gather(starts, a), gather(starts, b), gather(starts, c), flags & !NEEDS_CLIPPING | tag as i32];
        if is_plain {
            scatter_slots(primitives, clipper.unbinned.primitives.room(LANES), 1);
            tiles.store(clipper.unbinned.tiles.room(LANES));
            clipper.unbinned.advance(count);
        } else {
            clipper.emit_each(count, rows(primitives), rows([a, b, c, flags]), &tiles.row(), vertices);
        }
    }
}

#[inline(always)]
fn rows<S: Isa>(vectors: [I32<S>; 4]) -> [crate::simd::Row; 4] {
    crate::simd::four!(|i| vectors[i].row())
}
