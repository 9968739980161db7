//! All that one run of a shader's functions finds.

use std::cell::RefCell;
use std::panic::Location;
use std::rc::Rc;

use glam::Mat4;

use super::steps::{Node, Steps};
use crate::error::{Error, Result, ShaderError};
use crate::shader::language::{SampleType, TextureBinding};
use crate::texture::{Dimension, Sampler, Texture};

/// The most results, and the most constants.
const MAX_NODES: usize = 1 << 18;
/// The most times that one function may name a buffer.
const MAX_BUFFERS: usize = 1024;

/// What a shader is traced for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TraceMode {
    /// For the processor, so its textures are downloaded.
    #[default]
    Draw,
    /// The same, noting its matrices.
    Replay,
    /// The same again, with its logs and the source of each NaN.
    History,
    /// Only to be checked, as a GPU will draw it.
    Check,
    /// For a GPU, whose memory the tape's placer finds.
    Gpu,
}

/// Puts a buffer where the GPU can reach it: as a binding of its own, or else anywhere within one. Returns the
/// binding's number, and the word that it starts at.
pub(crate) type Placer = Box<dyn FnMut(crate::compiler::Memory<'_>, bool) -> [u32; 2]>;

/// Where a step was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub location: &'static Location<'static>,
    /// What it is, if its operation would not say.
    pub name: Option<&'static str>,
}

#[derive(Default)]
pub(crate) struct Tape {
    pub mode: TraceMode,
    pub placer: Option<Placer>,
    pub steps: Steps,
    pub constants: Vec<u32>,
    pub textures: Vec<(TextureBinding, Texture)>,
    pub samplers: Vec<(Sampler, SampleType)>,
    /// The lengths of the shortest streams that are read by vertex id, and by instance id.
    pub counts: [Option<usize>; 2],
    pub matrices: Vec<Mat4>,
    /// The name of each value that is logged.
    pub logs: Vec<String>,
    /// One for each step.
    pub origins: Vec<Origin>,

    pub(super) node_count: usize,
    /// Those that the present function has, and those that all have.
    pub(super) buffer_counts: [usize; 2],
    pub(super) workgroup_arrays: u32,
    pub(super) is_in_vertex_function: bool,
    fault: Option<Error>,
}

thread_local! {
    // Lane values carry no context, so that `uv.ddx()` needs no extra argument.
    static TAPE: Rc<RefCell<Tape>> = Rc::default();
}

impl Tape {
    /// This thread's.
    #[inline(always)]
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        // With so little inside it, `with` is inlined, and finds the variable without an indirect call.
        work(&mut TAPE.with(Rc::clone).borrow_mut())
    }

    /// Runs `trace` on an empty tape, and hands that to `take` unless the shader is at fault.
    pub fn record<R>(
        mode: TraceMode,
        placer: Option<Placer>,
        trace: impl FnOnce(),
        take: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        Self::with(|tape| tape.reset(mode, placer));
        trace();
        Self::with(|tape| {
            tape.steps.interface.constants = tape.constants.len();
            let sizes = [
                ("operations", tape.node_count.max(tape.constants.len()), MAX_NODES),
                (
                    "reads and writes of buffers",
                    tape.steps.interface.buffers.into_iter().max().unwrap_or(0),
                    MAX_BUFFERS,
                ),
            ];
            if let Some((what, _, most)) = sizes.into_iter().find(|(_, found, most)| found > most) {
                tape.fail(ShaderError::TooLarge { what, most });
            }
            let result = tape.fault.take().map_or_else(|| take(tape), Err);
            // A texture that is still held would have to be copied before it could change.
            tape.textures.clear();
            tape.placer = None;
            result
        })
    }

    fn reset(&mut self, mode: TraceMode, placer: Option<Placer>) {
        self.steps.clear();
        self.constants.clear();
        self.textures.clear();
        self.samplers.clear();
        self.matrices.clear();
        self.logs.clear();
        self.origins.clear();
        (self.mode, self.placer, self.counts, self.fault) = (mode, placer, [None; 2], None);
        (self.node_count, self.buffer_counts, self.workgroup_arrays) = (0, [1; 2], 0);
    }

    /// The first fault is the one that is reported.
    pub fn fail(&mut self, fault: impl Into<Error>) {
        self.fault.get_or_insert(fault.into());
    }

    /// Numbers the results of the step that was just pushed, and returns the first.
    #[inline(always)]
    pub(super) fn add_results(&mut self, results: usize, origin: Origin) -> Node {
        if self.mode == TraceMode::History {
            self.origins.push(origin);
        }
        self.node_count += results;
        (self.node_count - results) as Node
    }

    /// Numbers a buffer, and finds where it starts if that is for a GPU.
    #[inline]
    pub fn bind_buffer(&mut self, memory: crate::compiler::Memory<'_>, is_whole: bool) -> (u32, Option<u32>) {
        if let Some(placer) = &mut self.placer {
            let [number, start] = placer(memory, is_whole);
            return (number, Some(start));
        }
        self.buffer_counts[0] += 1;
        (self.buffer_counts[0] as u32 - 1, None)
    }

    pub fn bind_texture(
        &mut self,
        texture: &Texture,
        dimension: Dimension,
        sample_type: SampleType,
    ) -> TextureBinding {
        let is_same = |(binding, known): &&(TextureBinding, Texture)| {
            (binding.dimension, binding.sample_type) == (dimension, sample_type)
                && known.shares_texels_with(texture)
        };
        if let Some((binding, _)) = self.textures.iter().find(is_same) {
            return *binding;
        }
        if !matches!(self.mode, TraceMode::Check | TraceMode::Gpu) {
            texture.download().unwrap_or_else(|fault| self.fail(fault));
        }
        let (number, is_multisampled) = (self.textures.len() as u32, texture.shape().samples > 1);
        let binding = TextureBinding { number, dimension, is_multisampled, sample_type };
        self.textures.push((binding, texture.clone()));
        binding
    }

    /// `sample_type` is that of the textures that it reads.
    pub fn bind_sampler(&mut self, sampler: &Sampler, sample_type: SampleType) -> u32 {
        let known = self.samplers.iter().position(|known| (&known.0, known.1) == (sampler, sample_type));
        known.unwrap_or_else(|| {
            self.samplers.push((*sampler, sample_type));
            self.samplers.len() - 1
        }) as u32
    }
}
