//! Recording. Each draw is checked here, and nowhere later.

use std::borrow::Cow;
use std::ops::Range;

use super::{Attachment, Attachments, Device, Draw, Framebuffer, IndexSlice, State, Topology};
use crate::error::{Error, Result, within};
use crate::pipeline::class::{Class, Needs};
use crate::pipeline::primitive::MAX_DRAWS;
use crate::shader::{Program, Reflection, Shader};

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
        let reflection = Reflection::of(&shader)?;
        self.record(Box::new(shader), reflection, draw)
    }

    fn record(
        &mut self,
        program: Box<dyn Program + 'a>,
        reflection: Reflection,
        draw: Draw<'a, '_>,
    ) -> Result<()> {
        let Draw { indices, range, base_vertex, instances, topology, state } = draw;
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
        });
        Ok(())
    }

    /// Draws everything, and returns when the attachments hold the result.
    ///
    /// The processor's device never fails here.
    pub fn run(mut self) -> Result<()> {
        self.device.executor.run(&self.recording, &mut self.attachments);
        Ok(())
    }
}

fn ends_within(what: &'static str, end: usize, count: usize) -> Result<()> {
    if end <= count { Ok(()) } else { Err(Error::RangeOutOfBounds { what, end: end as u64, count }) }
}
