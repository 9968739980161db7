//! Copies of a pass's draws with their state changed, and the geometry stages for one of them.

use crate::error::Result;
use crate::pipeline::binner::Chunk;
use crate::pipeline::executor::GeometryWorker;
use crate::pipeline::input_assembler::{Plan, SubDraw};
use crate::pipeline::pipeline_state::{PipelineState, ShaderFlags};
use crate::pipeline::recording::{DrawCall, Recording};
use crate::pipeline::state::State;
use crate::shader::{Borrowed, BoundShader, TraceMode};
use crate::simd::Cpu;

/// Adds a copy of one of a recording's draws to another, with its state changed.
pub(crate) fn add_draw<'a>(
    to: &mut Recording<'a>,
    from: &'a Recording<'a>,
    draw: usize,
    mode: TraceMode,
    change: impl FnOnce(&mut State),
) -> Result<()> {
    let draw = &from.draws[draw];
    let (shader, _) = BoundShader::new(Box::new(Borrowed(&*draw.shader.functions)), mode, from.backend)?;
    let reflection = shader.reflection();
    let mut state = from.pipeline_states[draw.pipeline_state].state;
    change(&mut state);
    to.pipeline_states.push(PipelineState::new(
        &state,
        ShaderFlags::of(reflection, draw.topology),
        &from.framebuffer,
        false,
    )?);
    to.draws.push(DrawCall {
        shader,
        pipeline_state: to.pipeline_states.len() - 1,
        range: draw.range.clone(),
        restarts: (*draw.restarts).into(),
        instances: draw.instances.clone(),
        ..*draw
    });
    Ok(())
}

pub(crate) fn empty_like<'a>(recording: &Recording<'_>) -> Recording<'a> {
    Recording {
        framebuffer: recording.framebuffer.clone(),
        pipeline_states: Vec::new(),
        draws: Vec::new(),
        cancel: recording.cancel.clone(),
        fast_paths: false,
        backend: recording.backend,
        is_replay: true,
    }
}

/// A recording of just one draw, with its state changed.
pub(crate) fn alone<'a>(
    recording: &'a Recording<'a>,
    draw: usize,
    mode: TraceMode,
    change: impl FnOnce(&mut State),
) -> Result<Recording<'a>> {
    let mut alone = empty_like(recording);
    add_draw(&mut alone, recording, draw, mode, change).map(|()| alone)
}

pub(crate) fn subdraws(recording: &Recording<'_>) -> Vec<SubDraw> {
    Plan::new(recording, 1).subdraws().to_vec()
}

/// The geometry stages, a sub-draw at a time.
pub(crate) struct Geometry {
    pub cpu: Cpu,
    pub worker: GeometryWorker,
    pub chunk: Chunk,
}

impl Geometry {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, worker: GeometryWorker::default(), chunk: Chunk::default() }
    }

    /// Whether any of the sub-draw reaches a tile.
    pub fn run(&mut self, recording: &Recording<'_>, subdraw: &SubDraw) -> bool {
        self.worker.run(self.cpu, recording, std::slice::from_ref(subdraw), &mut self.chunk);
        self.chunk.len() > 0
    }
}
