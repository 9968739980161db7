//! One draw's shader: its compiled code, with its own constants and resources.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Mat4;
use smallvec::SmallVec;

use super::compile::Compiled;
use crate::compiler::{Backend, Bindings, Memory};
use crate::error::Result;
use crate::shader::functions::{Functions, Loan};
use crate::shader::language::Function;
use crate::shader::trace::{Layout, Origin, Tape, TraceMode};
use crate::texture::{Sampler, Texture};

/// What the pipeline needs to know about a shader.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reflection {
    pub varyings: Layout,
    pub reads_position: bool,
    /// Whether it reads which lanes hold pixels, or which of them face front.
    pub reads_lane_masks: bool,
    pub takes_derivatives: bool,
    pub discards: bool,
    pub writes_depth: bool,
    /// Whether the pixel function writes to a buffer or texture.
    pub has_side_effects: bool,
    /// How many colours the pixel function returns.
    pub outputs: usize,
    /// A bit for each of them that is an integer.
    pub integer_outputs: u8,
    /// A bit for each that it leaves out.
    pub skipped_outputs: u8,
    /// The pixel function's work, in rough vector operations.
    pub cost: u32,
}

/// What only a replay asks for.
#[derive(Default)]
pub(super) struct Notes {
    matrices: Vec<Mat4>,
    pub logs: Vec<String>,
    pub origins: Vec<Origin>,
}

pub(crate) struct BoundShader<'a> {
    pub functions: Box<dyn Functions + 'a>,
    pub(super) compiled: Arc<Compiled>,
    id: u64,
    pub(super) constants: SmallVec<[u32; 8]>,
    textures: Box<[Texture]>,
    samplers: Box<[Sampler]>,
    pub(super) notes: Option<Box<Notes>>,
}

impl<'a> BoundShader<'a> {
    /// Also returns the lengths of the shortest streams that it reads by vertex id, and by instance id.
    pub fn new(
        functions: Box<dyn Functions + 'a>,
        mode: TraceMode,
        backend: Backend,
    ) -> Result<(Self, [Option<usize>; 2])> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let take = |tape: &mut Tape| {
            let compiled = Compiled::of(&tape.steps, backend, mode == TraceMode::History)?;
            let notes = matches!(mode, TraceMode::Replay | TraceMode::History).then(|| {
                Box::new(Notes {
                    matrices: tape.matrices.clone(),
                    logs: tape.logs.clone(),
                    origins: tape.origins.clone(),
                })
            });
            let textures = tape.textures.drain(..).map(|(_, texture)| texture).collect();
            let samplers = tape.samplers.iter().map(|&(sampler, _)| sampler).collect();
            Ok((compiled, SmallVec::from_slice(&tape.constants), textures, samplers, notes, tape.counts))
        };
        let (compiled, constants, textures, samplers, notes, counts) =
            Tape::record(mode, None, || functions.trace(), take)?;
        let shader = Self {
            functions,
            compiled,
            id: COUNT.fetch_add(1, Relaxed),
            constants,
            textures,
            samplers,
            notes,
        };
        if shader.compiled.text.is_some() {
            shader.check_samples()?;
        }
        Ok((shader, counts))
    }

    /// A Rust shader's are checked as they are traced. A text pairs its textures and samplers itself.
    fn check_samples(&self) -> Result<()> {
        let programs = self.compiled.vertex.iter().flatten().chain([&self.compiled.last]);
        programs.flat_map(|program| &program.samples).try_for_each(|mode| {
            let sampler = mode.sampler(&self.samplers);
            let lookup = mode.lookup(&self.textures, &sampler);
            lookup.check(lookup.texture.shape().dimension.coordinates())
        })
    }

    pub fn reflect(&self) -> Reflection {
        let Compiled { interface, last: ref pixel, discards, writes_depth, .. } = *self.compiled;
        let needs_lod = |mode: &crate::compiler::SampleMode| {
            mode.lookup(&self.textures, &self.samplers[mode.sampler as usize]).takes_derivatives()
        };
        Reflection {
            varyings: interface.varyings,
            reads_position: pixel.reads_input[..4].contains(&true),
            reads_lane_masks: pixel.reads_input[4..8].contains(&true),
            takes_derivatives: pixel.takes_derivatives || pixel.samples.iter().any(needs_lod),
            discards,
            writes_depth,
            has_side_effects: pixel.has_side_effects,
            outputs: interface.outputs,
            integer_outputs: interface.integer_outputs,
            skipped_outputs: interface.skipped_outputs,
            cost: pixel.cost,
        }
    }

    /// The host's matrices that the vertex function applies, in a replay.
    pub fn matrices(&self) -> &[Mat4] {
        self.notes.as_ref().map_or(&[], |notes| &notes.matrices)
    }

    /// Gives each buffer and texture that its pixel or compute function may write.
    #[cfg(feature = "gpu")]
    pub fn with_written_buffers(&self, work: &mut dyn FnMut(Memory<'_>)) {
        self.with_bindings(Function::Pixel, &mut |bindings| {
            bindings
                .buffers
                .iter()
                .filter(|memory| !matches!(memory, Memory::ReadOnly(_)))
                .for_each(|&memory| work(memory))
        });
    }

    /// Calls `work` once, with all that one of its functions reads and writes.
    #[inline]
    pub fn with_bindings(&self, function: Function, work: &mut dyn FnMut(&Bindings<'_>)) {
        let (interface, constants) = (&self.compiled.interface, Memory::ReadOnly(&self.constants));
        let mut borrower = |buffers: &[Memory<'_>]| {
            work(&Bindings { id: self.id, buffers, textures: &self.textures, samplers: &self.samplers })
        };
        match interface.buffers[usize::from(function != Function::Vertex)] {
            1 => borrower(&[constants]),
            count => self
                .functions
                .lend(Loan { function, varyings: &interface.varyings, constants, count }, &mut borrower),
        }
    }
}
