//! From a chunk's draws to binned primitives in screen space.
//!
//! Each sub-draw is assembled, and only its positions are computed. Culling then drops most of it, and
//! the whole vertex function runs just for the vertices that are left.

use crate::pipeline::binner::{Chunk, UnbinnedPrimitives};
use crate::pipeline::clipper::{Clipper, VisiblePrimitives, emit};
use crate::pipeline::input_assembler::{InputAssembler, SubDraw};
use crate::pipeline::preshading::{MAX_PRESHADED_LENGTH, PointDraw, PreshadedLines, PreshadedPoints};
use crate::pipeline::recording::Recording;
use crate::pipeline::timings::StageTimer;
use crate::pipeline::vertex_stage::VertexStage;
use crate::shader::{PixelBatch, VertexShader};
use crate::simd::{Cpu, dispatch};

/// One thread's working memory for geometry.
#[derive(Default)]
pub(crate) struct GeometryWorker {
    pub timer: StageTimer,
    assembly: InputAssembler,
    vertices: VertexStage,
    visible: VisiblePrimitives,
    points: PreshadedPoints,
    lines: PreshadedLines,
    /// For those two.
    pixels: PixelBatch,
    unbinned: UnbinnedPrimitives,
}

impl GeometryWorker {
    /// Fills `chunk` from its sub-draws.
    pub(crate) fn run(
        &mut self,
        cpu: Cpu,
        recording: &Recording<'_>,
        subdraws: &[SubDraw],
        chunk: &mut Chunk,
    ) {
        chunk.vertices.clear();
        self.unbinned.clear();
        for subdraw in subdraws.iter().take_while(|_| !recording.is_cancelled()) {
            recording.draws[subdraw.draw].shader.with_vertex_function(
                recording.shader_settings(false),
                |shader| {
                    self.subdraw(cpu, recording, subdraw, shader, chunk);
                },
            );
        }
        self.timer.lap(|stages| &mut stages.geometry);
        chunk.sort(cpu, &mut self.unbinned);
        self.timer.lap(|stages| &mut stages.binning);
    }

    /// The id and clip position of each corner of each primitive in the last sub-draw, unless that was pre-shaded fragments.
    pub(crate) fn corners(&self) -> impl Iterator<Item = (u32, [f32; 4])> {
        let corner =
            |&index: &u32| (self.assembly.vertex_ids[index as usize], self.vertices.position(index as usize));
        self.assembly.corners.iter().map(corner)
    }

    /// How many vertices the last sub-draw shaded, and how many of its primitives went on to the tiles.
    pub(crate) fn counts(&self) -> [usize; 2] {
        if self.assembly.corners.is_empty() {
            [0; 2]
        } else {
            [self.assembly.vertex_ids.len(), self.visible.len() - self.unbinned.clipped_away]
        }
    }

    fn subdraw(
        &mut self,
        cpu: Cpu,
        recording: &Recording<'_>,
        subdraw: &SubDraw,
        shader: &VertexShader<'_>,
        chunk: &mut Chunk,
    ) {
        let Self { assembly, vertices, visible, points, lines, pixels, unbinned, .. } = self;
        let draw = &recording.draws[subdraw.draw];
        let pipeline_state = &recording.pipeline_states[draw.pipeline_state];
        let corners = draw.topology.corners();
        dispatch!(cpu, S => assembly.assemble::<S>(draw, subdraw));
        if assembly.corners.is_empty() {
            return;
        }
        if pipeline_state.is_preshaded && corners == 1 {
            return points.run(
                cpu,
                PointDraw { recording, draw: subdraw.draw, shader, assembly },
                pixels,
                unbinned,
            );
        }
        dispatch!(cpu, S => vertices.transform_positions::<S>(shader, pipeline_state, assembly));
        let upcoming = draw.indices.map_or(&[][..], |indices| indices.bytes_from(subdraw.positions.end));
        dispatch!(cpu, S => visible.cull::<S>(pipeline_state, &assembly.corners, corners, &vertices.snapped, upcoming));
        if visible.len() == 0 {
            return;
        }
        let preshades_lines = pipeline_state.is_preshaded && visible.longest <= MAX_PRESHADED_LENGTH;
        lines.vertices.clear();
        let slots = if preshades_lines { &mut lines.vertices } else { &mut chunk.vertices };
        dispatch!(cpu, S => vertices.shade::<S>(draw, shader, pipeline_state, assembly, visible.corners(), slots));

        let first = unbinned.primitives.len();
        let mut clipper = Clipper {
            cpu,
            pipeline_state,
            layout: &draw.reflection().varyings,
            corners,
            vertices: slots,
            unbinned,
        };
        dispatch!(cpu, S => emit::<S>(subdraw, visible, vertices, &mut clipper));
        if preshades_lines {
            unbinned.move_from(first, &mut lines.primitives);
            lines.run(cpu, recording, subdraw.draw, pixels, unbinned);
        }
    }
}
