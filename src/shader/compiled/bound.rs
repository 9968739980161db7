//! One draw's shader: its compiled code, with its own constants and resources.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Mat4;
use smallvec::SmallVec;

use super::compile::{Compiled, Reflection};
use crate::compiler::{Backend, Bindings, Memory, SampleMode};
use crate::error::Result;
use crate::shader::functions::{Functions, Loan};
use crate::shader::language::Function;
use crate::shader::trace::{Origin, Tape, TraceMode};
use crate::simd::prefetch;
use crate::texture::{Sampler, Texture};

pub(super) struct Resources {
    textures: SmallVec<[Texture; 1]>,
    samplers: SmallVec<[Sampler; 1]>,
    // Only a replay has these.
    matrices: Vec<Mat4>,
    pub logs: Vec<String>,
    pub origins: Vec<Origin>,
}

pub(crate) struct BoundShader<'a> {
    pub functions: Box<dyn Functions + 'a>,
    pub(super) compiled: Arc<Compiled>,
    id: u64,
    /// A matrix and a colour need no allocation.
    pub(super) constants: SmallVec<[u32; 20]>,
    /// Boxed, since a pass may have a million draws that need none.
    pub(super) resources: Option<Box<Resources>>,
    takes_derivatives: bool,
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
            let has_resources =
                !tape.textures.is_empty() || matches!(mode, TraceMode::Replay | TraceMode::History);
            let resources = has_resources.then(|| {
                Box::new(Resources {
                    textures: tape.textures.drain(..).map(|(_, texture)| texture).collect(),
                    samplers: tape.samplers.iter().map(|&(sampler, _)| sampler).collect(),
                    matrices: std::mem::take(&mut tape.matrices),
                    logs: std::mem::take(&mut tape.logs),
                    origins: std::mem::take(&mut tape.origins),
                })
            });
            Ok((compiled, SmallVec::from_slice(&tape.constants), resources, tape.counts))
        };
        let (compiled, constants, resources, counts) = Tape::record(mode, None, || functions.trace(), take)?;
        let id = COUNT.fetch_add(1, Relaxed);
        let mut shader = Self { functions, compiled, id, constants, resources, takes_derivatives: false };
        if shader.compiled.text.is_some() {
            shader.check_samples()?;
        }
        let ((textures, samplers), pixel) = (shader.textures_and_samplers(), &shader.compiled.last);
        let needs_lod =
            |mode: &SampleMode| mode.lookup(textures, &samplers[mode.sampler as usize]).takes_derivatives();
        shader.takes_derivatives = pixel.takes_derivatives || pixel.samples.iter().any(needs_lod);
        Ok((shader, counts))
    }

    #[inline]
    fn textures_and_samplers(&self) -> (&[Texture], &[Sampler]) {
        self.resources.as_ref().map_or((&[], &[]), |resources| (&resources.textures, &resources.samplers))
    }

    /// A Rust shader's are checked as they are traced. A text pairs its textures and samplers itself.
    fn check_samples(&self) -> Result<()> {
        let (textures, samplers) = self.textures_and_samplers();
        let programs = self.compiled.vertex.iter().flatten().chain([&self.compiled.last]);
        programs.flat_map(|program| &program.samples).try_for_each(|mode| {
            let sampler = mode.sampler(samplers);
            let lookup = mode.lookup(textures, &sampler);
            lookup.check(lookup.texture.shape().dimension.coordinates())
        })
    }

    #[inline(always)]
    pub fn reflection(&self) -> &Reflection {
        &self.compiled.reflections[usize::from(self.takes_derivatives)]
    }

    /// Sends for the constants of its pixel function, which come last.
    #[inline(always)]
    pub fn prefetch_constants(&self) {
        prefetch(&self.constants, self.constants.len().wrapping_sub(1));
    }

    /// The host's matrices that the vertex function applies, in a replay.
    pub fn matrices(&self) -> &[Mat4] {
        self.resources.as_ref().map_or(&[], |resources| &resources.matrices)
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
        let (textures, samplers) = self.textures_and_samplers();
        let mut borrower =
            |buffers: &[Memory<'_>]| work(&Bindings { id: self.id, buffers, textures, samplers });
        match interface.buffers[usize::from(function != Function::Vertex)] {
            1 => borrower(&[constants]),
            count => self
                .functions
                .lend(Loan { function, varyings: &interface.varyings, constants, count }, &mut borrower),
        }
    }
}
