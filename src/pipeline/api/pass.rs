//! Recording. Each draw is checked here, and nowhere later.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use super::{Attachment, Attachments, Device, Draw, Framebuffer, IndexSlice, Memory, State, Topology};
use crate::error::{Error, Result, within};
use crate::pipeline::class::{Class, Needs};
use crate::pipeline::execute::Aim;
use crate::pipeline::primitive::MAX_DRAWS;
use crate::pipeline::{History, Statistics, Timings, replay};
use crate::shader::{Program, Purpose, Reflection, Shader};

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
    /// What the last class was made from: most draws share it with the one before.
    last_class: Option<(State, Needs)>,
}

/// A pass's draws, as the later stages read them.
pub(crate) struct Recording<'a> {
    pub framebuffer: Framebuffer,
    pub classes: Vec<Class>,
    pub draws: Vec<Recorded<'a>>,
}

/// A draw that is known to be sound.
pub(crate) struct Recorded<'a> {
    pub program: Box<dyn Program + 'a>,
    pub reflection: Reflection,
    pub class: usize,
    pub topology: Topology,
    pub indices: Option<IndexSlice<'a>>,
    /// Positions in the indices or, without them, vertices.
    pub range: Range<usize>,
    /// The positions in `range` that hold the restart index.
    pub restarts: Cow<'a, [usize]>,
    pub base_vertex: i32,
    pub instances: Range<u32>,
    pub label: &'a str,
}

impl Recorded<'_> {
    /// Whether each primitive's indices simply follow the last one's.
    pub(crate) fn is_plain_list(&self) -> bool {
        self.topology.step() == self.topology.corners() && self.restarts.is_empty()
    }

    /// Gives the index of each corner of the primitives that start at some positions of its range.
    pub(crate) fn for_each_corner(&self, positions: Range<usize>, mut visit: impl FnMut(u32)) {
        let (size, step) = (self.topology.corners(), self.topology.step());
        let index = |at: usize| self.indices.map_or(at as u32, |indices| indices.get(at));
        let (before, after) =
            self.restarts.split_at(self.restarts.partition_point(|&at| at < positions.start));
        // A run is the stretch between two restarts.
        let mut run_start = before.last().map_or(self.range.start, |restart| restart + 1);
        for &run_end in after.iter().chain([&self.range.end]) {
            let first = run_start + positions.start.saturating_sub(run_start).next_multiple_of(step);
            for at in (first..positions.end.min((run_end + 1).saturating_sub(size))).step_by(step) {
                let is_flipped = size == 3 && step == 1 && (at - run_start) % 2 == 1;
                let order = if is_flipped { [0, 2, 1] } else { [0, 1, 2] };
                order[..size].iter().for_each(|next| visit(index(at + next)));
            }
            run_start = run_end + 1;
            if run_start >= positions.end {
                break;
            }
        }
    }
}

impl<'a> Pass<'a> {
    pub(super) fn new(device: &'a Device, attachments: Attachments<'a>) -> Result<Self> {
        let (framebuffer, attachments) = attachments.resolve()?;
        let recording = Recording { framebuffer, classes: Vec::new(), draws: Vec::new() };
        Ok(Self { device, attachments, recording, last_class: None })
    }

    /// The attachments' width and height.
    pub fn size(&self) -> [u32; 2] {
        self.recording.framebuffer.size
    }

    /// The samples in a pixel.
    pub fn samples(&self) -> u32 {
        self.recording.framebuffer.samples as u32
    }

    /// Adds a draw. One that is refused leaves the pass as it was.
    pub fn draw(&mut self, shader: impl Shader + 'a, draw: Draw<'a, '_>) -> Result<()> {
        self.record(Box::new(shader), draw)
    }

    fn record(&mut self, program: Box<dyn Program + 'a>, draw: Draw<'a, '_>) -> Result<()> {
        let reflection =
            program.reflect(if self.device.is_gpu() { Purpose::Gpu } else { Purpose::Processor })?;
        let Draw { indices, range, base_vertex, instances, topology, state, label } = draw;
        within("the number of draws in the pass", self.recording.draws.len() + 1, 1, MAX_DRAWS)?;
        within("the start of the draw's range", range.start, 0, range.end)?;
        within("the draw's first instance", instances.start, 0, instances.end)?;
        let primitives = (range.len() / topology.step()) as f64 * instances.len() as f64;
        within("the draw's primitive count", primitives, 0, MAX_PRIMITIVES)?;
        ends_within("instance", instances.end as usize, reflection.instance_count.unwrap_or(MAX_VERTICES))?;

        let vertex_count = reflection.vertex_count.unwrap_or(MAX_VERTICES).min(MAX_VERTICES);
        let restarts = match indices {
            Some(indices) => {
                ends_within("index", range.end, indices.slice.len())?;
                indices.check(range.clone(), base_vertex, vertex_count)?
            }
            None if base_vertex != 0 => {
                return Err(Error::State("a base vertex needs indices: shift the range instead"));
            }
            None => ends_within("vertex", range.end, vertex_count).map(|()| Cow::default())?,
        };

        let needs = Needs::of(&reflection, topology);
        if self.last_class.as_ref().is_none_or(|(last, last_needs)| last != state || *last_needs != needs) {
            state.check()?;
            self.recording.classes.push(Class::new(
                state,
                needs,
                &self.recording.framebuffer,
                self.device.executor.defers_shading,
            )?);
            self.last_class = Some((*state, needs));
        }
        let (class, indices) = (self.recording.classes.len() - 1, indices.map(|indices| indices.slice));
        self.recording.draws.push(Recorded {
            program,
            reflection,
            class,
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
    /// It fails only where a GPU does: if that lacks some state, runs out of memory or is lost.
    pub fn run(mut self) -> Result<()> {
        if let Some(gpu) = &self.device.gpu {
            return gpu.run(&self.recording, &mut self.attachments);
        }
        self.bring_home()?;
        self.device.executor.run(&self.recording, &mut self.attachments, Aim::Draw);
        Ok(())
    }

    /// As [`Self::run`], and measures each stage. A GPU gives only the total.
    pub fn run_timed(mut self) -> Result<Timings> {
        let (start, device, timings) = (Instant::now(), self.device, Mutex::default());
        if device.is_gpu() {
            self.run().and_then(|()| device.finish())?;
        } else {
            self.bring_home()?;
            device.executor.run(&self.recording, &mut self.attachments, Aim::Time(&timings));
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
        self.bring_home()?;
        replay::history(self.device.executor.cpu, &self.recording, &mut self.attachments, pixel)
    }

    /// What each draw so far does at each stage, and why if it shows nothing.
    ///
    /// It replays them as [`Self::history`] does, with every covered pixel shaded, so it is slow.
    pub fn statistics(&mut self) -> Result<Vec<Statistics>> {
        self.bring_home()?;
        replay::statistics(&self.device.executor, &self.recording, &mut self.attachments)
    }

    /// How many draws it has so far.
    pub fn draw_count(&self) -> usize {
        self.recording.draws.len()
    }

    fn bring_home(&self) -> Result<()> {
        self.attachments.iter().try_for_each(|attachment| match &attachment.target.memory {
            Memory::Texture { texture, .. } => texture.bring_home(),
            _ => Ok(()),
        })
    }
}

fn ends_within(what: &'static str, end: usize, count: usize) -> Result<()> {
    if end <= count { Ok(()) } else { Err(Error::RangeOutOfBounds { what, end: end as u64, count }) }
}
