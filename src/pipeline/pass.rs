//! Recording. Each draw is checked here, and nowhere later.

use std::borrow::Cow;
use std::sync::Mutex;
use std::time::Instant;

use super::attachments::{Attachment, Attachments};
use super::device::Device;
use super::draw::Draw;
use super::executor::RunMode;
use super::pipeline_state::{PipelineState, ShaderFlags};
use super::primitive::MAX_DRAWS;
use super::recording::{DrawCall, Recording};
use super::replay::{History, Statistics, history, statistics};
use super::state::State;
use super::timings::Timings;
use crate::cancel::CancelToken;
use crate::error::{Error, Result, StateError, within};
use crate::shader::{BoundShader, DrawShader, Functions};
use crate::texture::Texture;

/// Vertex ids are `i32` lanes.
const MAX_VERTICES: usize = i32::MAX as usize;
/// The most primitives in one draw, over all its instances.
const MAX_PRIMITIVES: u64 = 1 << 32;

/// A list of draws into one set of attachments. They take effect in order, in [`Self::run`].
#[must_use = "nothing is drawn until `run` is called"]
pub struct Pass<'a> {
    device: &'a Device,
    attachments: Vec<Attachment<'a>>,
    recording: Recording<'a>,
    /// What the last pipeline state was made from: most draws share it with the one before.
    last_state: Option<(State, ShaderFlags)>,
}

impl Device {
    /// Starts recording a pass. Nothing is drawn until [`Pass::run`].
    pub fn pass<'a>(&'a self, attachments: Attachments<'a>) -> Result<Pass<'a>> {
        let (framebuffer, attachments) = attachments.resolve()?;
        let recording = Recording {
            framebuffer,
            pipeline_states: Vec::new(),
            draws: self.executor.draw_list(),
            cancel: None,
            fast_paths: self.fast_paths,
            backend: self.shader_backend(),
            is_replay: false,
        };
        Ok(Pass { device: self, attachments, recording, last_state: None })
    }
}

impl<'a> Pass<'a> {
    /// The attachments' width and height.
    pub fn size(&self) -> [u32; 2] {
        self.recording.framebuffer.size
    }

    /// The samples in a pixel.
    pub fn samples(&self) -> u32 {
        self.recording.framebuffer.samples as u32
    }

    /// Lets a token stop the pass, even inside a shader's loop. It then fails, and leaves its attachments
    /// partly drawn. A GPU cannot be stopped once it has been handed the pass.
    pub fn cancel_with(&mut self, token: &CancelToken) {
        self.recording.cancel = Some(token.clone());
    }

    /// Adds a draw. One that is refused leaves the pass as it was.
    pub fn draw(&mut self, shader: impl DrawShader + 'a, draw: Draw<'a, '_>) -> Result<()> {
        self.record(shader.boxed(), draw)
    }

    fn record(&mut self, functions: Box<dyn Functions + 'a>, draw: Draw<'a, '_>) -> Result<()> {
        let (shader, [vertex_count, instance_count]) =
            BoundShader::new(functions, self.device.trace_mode(), self.recording.backend)?;
        let reflection = shader.reflection();
        let Draw { indices, range, base_vertex, instances, topology, state, label } = draw;
        within("the number of draws in the pass", self.recording.draws.len() + 1, 1, MAX_DRAWS)?;
        within("the start of the draw's range", range.start, 0, range.end)?;
        within("the draw's first instance", instances.start, 0, instances.end)?;
        let primitives = (range.len() / topology.step()) as f64 * instances.len() as f64;
        within("the draw's primitive count", primitives, 0, MAX_PRIMITIVES)?;
        ends_within("instance", instances.end as usize, instance_count.unwrap_or(MAX_VERTICES))?;

        let vertex_count = vertex_count.unwrap_or(MAX_VERTICES).min(MAX_VERTICES);
        let restarts = match indices {
            Some(indices) => {
                ends_within("index", range.end, indices.slice.len())?;
                indices.check(range.clone(), base_vertex, vertex_count)?
            }
            None if base_vertex != 0 => {
                return Err(Error::State(StateError::BaseVertexWithoutIndices));
            }
            None => ends_within("vertex", range.end, vertex_count).map(|()| Cow::default())?,
        };

        let flags = ShaderFlags::of(reflection, topology);
        if self.last_state.as_ref().is_none_or(|(last, last_flags)| last != state || *last_flags != flags) {
            state.check()?;
            self.recording.pipeline_states.push(PipelineState::new(
                state,
                flags,
                &self.recording.framebuffer,
                self.recording.fast_paths,
            )?);
            self.last_state = Some((*state, flags));
        }
        let pipeline_state = self.recording.pipeline_states.len() - 1;
        let indices = indices.map(|indices| indices.slice);
        self.recording.draws.push(DrawCall {
            shader,
            pipeline_state,
            topology,
            indices,
            range,
            restarts,
            base_vertex,
            instances,
            label,
        });
        Ok(())
    }

    /// Draws everything. Pixels of the caller's hold the result when it returns; a texture that a GPU
    /// drew stays there until it is read.
    ///
    /// It fails if it is [cancelled](Self::cancel_with), or if a GPU lacks some state, runs out of memory or is lost.
    pub fn run(mut self) -> Result<()> {
        self.recording.check_cancelled()?;
        if let Some(gpu) = &self.device.gpu {
            return gpu.run(&self.recording, &mut self.attachments);
        }
        self.download()?;
        let result = self.device.executor.run(&self.recording, &mut self.attachments, RunMode::Draw);
        self.device.executor.release(self.recording.draws);
        result
    }

    /// As [`Self::run`], and measures each stage. A GPU gives only the total.
    pub fn run_timed(mut self) -> Result<Timings> {
        let start = Instant::now();
        let device = self.device;
        let timings = Mutex::default();
        if device.is_gpu() {
            self.run().and_then(|()| device.finish())?;
        } else {
            self.download()?;
            device.executor.run(&self.recording, &mut self.attachments, RunMode::Time(&timings))?;
        }
        Ok(Timings { total: start.elapsed(), ..timings.into_inner().unwrap_or_default() })
    }

    /// Every primitive so far that touches a pixel, or would but for clipping, culling or the scissor,
    /// and what becomes of it. The pixel's x and y count from the top left.
    ///
    /// It replays the draws on the processor, and changes neither the pass nor its attachments.
    pub fn history(&mut self, pixel: [u32; 2]) -> Result<History> {
        within("the pixel's x", pixel[0], 0, self.size()[0] - 1)?;
        within("the pixel's y", pixel[1], 0, self.size()[1] - 1)?;
        self.download()?;
        history(self.device.executor.cpu, &self.recording, &mut self.attachments, pixel)
    }

    /// What each draw so far does at each stage, and why if it shows nothing.
    ///
    /// It replays them as [`Self::history`] does, with every covered pixel shaded, so it is slow.
    pub fn statistics(&mut self) -> Result<Vec<Statistics>> {
        self.download()?;
        statistics(&self.device.executor, &self.recording, &mut self.attachments)
    }

    /// How many draws it has so far.
    pub fn draw_count(&self) -> usize {
        self.recording.draws.len()
    }

    fn download(&self) -> Result<()> {
        self.attachments
            .iter()
            .filter_map(|attachment| attachment.target.texture())
            .try_for_each(Texture::download)
    }
}

fn ends_within(what: &'static str, end: usize, count: usize) -> Result<()> {
    if end <= count { Ok(()) } else { Err(Error::RangeOutOfBounds { what, end: end as u64, count }) }
}
