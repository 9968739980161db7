//! From a chunk's draws to binned primitives in screen space.
//!
//! Each piece is assembled, and only its positions are computed. Culling then drops most of it, and
//! the whole vertex function runs just for the vertices that are left.

mod assemble;
mod bin;
mod clip;
mod cull;
mod dots;
mod project;
mod vertex;

pub(super) use bin::Chunk;
pub(super) use project::Projection;

use self::assemble::Assembly;
use self::bin::Unbinned;
use self::clip::Clipper;
use self::cull::{NEEDS_CLIPPING, Survivors};
use self::dots::Dots;
use self::vertex::Vertices;
use super::Recording;
use super::plan::Piece;
use super::primitive::DRAW_SHIFT;
use crate::simd::{Cpu, I32, Isa, LANES, dispatch, gather, scatter_slots};

/// One thread's working memory for geometry.
#[derive(Default)]
pub(super) struct GeometryWorker {
    assembly: Assembly,
    vertices: Vertices,
    survivors: Survivors,
    dots: Dots,
    unbinned: Unbinned,
}

impl GeometryWorker {
    /// Fills `chunk` from its pieces.
    pub(super) fn run(&mut self, cpu: Cpu, recording: &Recording<'_>, pieces: &[Piece], chunk: &mut Chunk) {
        chunk.vertices.clear();
        self.unbinned.clear();
        dispatch!(cpu, S => for piece in pieces {
            self.piece::<S>(recording, piece, chunk);
        });
        chunk.sort(cpu, &mut self.unbinned);
    }

    #[inline(always)]
    fn piece<S: Isa>(&mut self, recording: &Recording<'_>, piece: &Piece, chunk: &mut Chunk) {
        let Self { assembly, vertices, survivors, dots, unbinned } = self;
        let draw = &recording.draws[piece.draw];
        let (class, corners) = (&recording.classes[draw.class], draw.topology.corners());
        assembly.assemble::<S>(draw, piece);
        if assembly.corners.is_empty() {
            return;
        }
        if class.has_dots {
            return dots.run(S::CPU, recording, piece.draw, assembly, unbinned);
        }
        vertices.locate::<S>(draw, class, assembly);
        let upcoming = draw.indices.map_or(&[][..], |indices| indices.bytes_from(piece.positions.end));
        survivors.cull::<S>(class, &assembly.corners, corners, &vertices.snapped, upcoming);
        if survivors.len() == 0 {
            return;
        }
        vertices.shade::<S>(draw, class, assembly, survivors, &mut chunk.vertices);

        let tag = (piece.draw as u32) << DRAW_SHIFT;
        for first in (0..survivors.len()).step_by(LANES) {
            let count = LANES.min(survivors.len() - first);
            let [a, b, c, flags, tiles] = survivors.load::<S>(first);
            let is_plain = !class.is_wireframe
                && (flags & NEEDS_CLIPPING).eq(0).bits().trailing_ones() as usize >= count;
            let starts = vertices.starts.padded();
            let primitives = [
                gather(starts, a),
                gather(starts, b),
                gather(starts, c),
                flags & !NEEDS_CLIPPING | tag as i32,
            ];
            if is_plain {
                scatter_slots(primitives, unbinned.primitives.room(LANES), 1);
                tiles.store(unbinned.tiles.room(LANES));
                unbinned.advance(count);
            } else {
                let mut clipper = Clipper {
                    cpu: S::CPU,
                    class,
                    layout: &draw.reflection.varyings,
                    corners,
                    vertices: &mut chunk.vertices,
                    unbinned,
                };
                clipper.emit_each(count, rows(primitives), rows([a, b, c, flags]), &tiles.row(), vertices);
            }
        }
    }
}

#[inline(always)]
fn rows<S: Isa>(vectors: [I32<S>; 4]) -> [crate::simd::Row; 4] {
    crate::simd::four!(|i| vectors[i].row())
}
