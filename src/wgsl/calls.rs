//! Traces the calls of a text's entry points: binds their resources, fetches their inputs and hands on their outputs.

use naga::{BuiltIn, ImageClass, Sampling, TypeInner};

use super::bindings::{Binding, Compute, Render, Shader};
use super::interface::{EntryPoint, Port};
use crate::compiler::{Memory, Resource};
use crate::error::ShaderError;
use crate::shader::trace::{self, Node, Tape, Trace, Varyings};
use crate::shader::{Action, Backend, ComputeShader, DrawShader, Functions, Loan, Note, SampleType};
use crate::{Float, Float4, Int, Interpolation, Pixel, Vertex, Writer};

impl Binding<'_> {
    fn memory(&self) -> Option<Memory<'_>> {
        match self {
            Self::Copied(words) => Some(Memory::ReadOnly(words)),
            Self::Memory(memory) => Some(*memory),
            _ => None,
        }
    }
}

/// Returns the words of the result.
fn call(entry: &EntryPoint, arguments: &[Node]) -> Vec<Node> {
    let count = entry.outputs.last().map_or(0, |port| port.words.end);
    Tape::with(|tape| {
        let first = tape.act(Action::Call(entry.function), arguments, count);
        Vec::from_iter(first..first + count as Node)
    })
}

/// A vector with zeros for what it lacks, and 1 for its fourth.
fn padded(words: &[Node], is_integer: bool) -> [Node; 4] {
    let filler = |index| {
        Trace::literal(if index < 3 {
            0
        } else if is_integer {
            1
        } else {
            1f32.to_bits()
        })
    };
    std::array::from_fn(|index| words.get(index).copied().unwrap_or_else(|| filler(index)))
}

fn unbound(name: &str, expected: String) -> ShaderError {
    ShaderError::Binding { name: name.into(), expected, found: "nothing".into() }
}

impl<Kind> Shader<'_, Kind> {
    /// The index of each global variable that its stages use, with what that is bound to.
    fn used(&self) -> impl Iterator<Item = (usize, &Option<Binding<'_>>)> {
        let is_used = |index: usize| {
            (0..self.stages.len())
                .any(|stage| self.entry_point(stage).globals.iter().any(|global| global.index() == index))
        };
        self.bindings.iter().enumerate().filter(move |(index, _)| is_used(*index))
    }

    fn bind_resources(&self, tape: &mut Tape) {
        tape.steps.text = Some(self.module.text.clone());
        for (index, binding) in self.used() {
            let Some(binding) = binding else {
                return tape.fail(unbound(&self.module.names[index], self.module.describe(index)));
            };
            let sample_type = self.sample_type(tape, index, binding);
            let resource = match (binding, binding.memory()) {
                (_, Some(memory)) => {
                    let (number, _) = tape.bind_buffer(memory, true);
                    match memory {
                        Memory::ReadOnly(_) => Resource::ReadOnlyBuffer(number),
                        Memory::Storage(_) => Resource::StorageBuffer(number),
                        Memory::Texels(_) => Resource::StorageTexture(number),
                    }
                }
                (Binding::Texture(texture), _) => Resource::Texture(
                    tape.bind_texture(texture, texture.shape().dimension, sample_type).number,
                ),
                (Binding::Sampler(sampler), _) => Resource::Sampler(tape.bind_sampler(sampler, sample_type)),
                _ => continue,
            };
            tape.act(Action::Bind(index as u32, resource, sample_type), &[], 0);
        }
    }

    /// How a GPU reads a texture, or through a sampler.
    fn sample_type(&self, _tape: &mut Tape, index: usize, _binding: &Binding<'_>) -> SampleType {
        #[cfg(feature = "gpu")]
        if _tape.mode == trace::TraceMode::Gpu {
            self.check_for_gpu(_tape, index, _binding);
        }
        match (self.module.global(index).1, _binding) {
            (
                TypeInner::Sampler { comparison: true }
                | TypeInner::Image { class: ImageClass::Depth { .. }, .. },
                _,
            ) => SampleType::Compared,
            #[cfg(feature = "gpu")]
            (_, Binding::Sampler(sampler)) if !sampler.filters() => SampleType::Unfiltered,
            #[cfg(feature = "gpu")]
            (_, Binding::Texture(texture)) => {
                let mut pairs = (0..self.stages.len()).flat_map(|stage| &self.entry_point(stage).samples);
                let filters = |sampler: usize| matches!(self.bindings[sampler], Some(Binding::Sampler(sampler)) if sampler.filters());
                match pairs.any(|[texture, sampler]| texture.index() == index && filters(sampler.index())) {
                    true => SampleType::sampled(texture.format(), true),
                    false => SampleType::unfiltered(texture.format()),
                }
            }
            _ => SampleType::Filtered,
        }
    }

    /// Only for Rust shaders are the gaps in WebGPU's samplers made up.
    #[cfg(feature = "gpu")]
    fn check_for_gpu(&self, tape: &mut Tape, index: usize, binding: &Binding<'_>) {
        let lacks = match (binding, self.module.global(index).1) {
            (Binding::Sampler(sampler), _)
                if sampler.mip_lod_bias != 0.0 || sampler.texel_offset != [0; 3] =>
            {
                "a sampler's bias or offset"
            }
            (Binding::Sampler(sampler), _) if sampler.address.contains(&crate::AddressMode::MirrorOnce) => {
                "`MirrorOnce`"
            }
            (_, TypeInner::Image { dim: naga::ImageDimension::D1, .. }) => "a 1D texture",
            _ => return,
        };
        tape.fail(crate::Error::GpuLacks(format!("{lacks} in WGSL, as for {:?}", self.module.names[index])));
    }

    fn lend_all(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>])) {
        let bound = self.used().filter_map(|(_, binding)| binding.as_ref()?.memory());
        let attributes =
            self.attributes.iter().flatten().map(|attribute| Memory::ReadOnly(attribute.stream.words));
        borrower(&smallvec::SmallVec::<[_; 16]>::from_iter(
            [loan.constants].into_iter().chain(bound).chain(attributes),
        ));
    }
}

impl Shader<'_, Render> {
    fn trace_vertex(&self, vertex: &Vertex<Trace>, varyings: &mut Varyings) -> Float4<Trace> {
        let (entry, ids, mut arguments) =
            (self.entry_point(0), [vertex.id().0, vertex.instance_id().0], Vec::new());
        for (input, attribute) in entry.inputs.iter().zip(&self.attributes) {
            let words = match (&input.binding, attribute) {
                (naga::Binding::BuiltIn(built_in), _) => {
                    vec![ids[usize::from(*built_in == BuiltIn::InstanceIndex)]]
                }
                (_, Some(attribute)) => {
                    let count =
                        if attribute.is_per_instance { Note::InstanceCount } else { Note::VertexCount };
                    Trace::note(count(attribute.stream.len));
                    (attribute.read)(attribute.stream, ids[usize::from(attribute.is_per_instance)])
                }
                (_, None) => {
                    Tape::with(|tape| {
                        tape.fail(unbound(&input.name, format!("an attribute of {}", input.describe())))
                    });
                    Vec::new()
                }
            };
            arguments.extend(&padded(&words, input.is_integer())[..input.words.len()]);
        }
        let results = call(entry, &arguments);
        let mut write = |output: &Port, mode| {
            results[output.words.clone()].iter().for_each(|&word| varyings.word(Int(word), mode))
        };
        for input in self.stages.get(1).into_iter().flat_map(|_| &self.entry_point(1).inputs) {
            if let naga::Binding::Location { location, interpolation, sampling, .. } = input.binding {
                let mode = Interpolation {
                    flat: input.is_integer() || interpolation == Some(naga::Interpolation::Flat),
                    no_perspective: interpolation == Some(naga::Interpolation::Linear),
                    centroid: sampling == Some(Sampling::Centroid),
                    is_integer: input.is_integer(),
                    is_clip_distance: false,
                };
                write(entry.output_at(location).expect("the stages were linked"), mode);
            }
        }
        let mut position = [0; 4];
        for output in &entry.outputs {
            match output.binding {
                naga::Binding::BuiltIn(BuiltIn::ClipDistances) => {
                    write(output, Interpolation { is_clip_distance: true, ..Interpolation::default() })
                }
                naga::Binding::BuiltIn(_) => position.copy_from_slice(&results[output.words.clone()]),
                naga::Binding::Location { .. } => {}
            }
        }
        Float4::of(position)
    }

    fn trace_pixel(
        &self,
        pixel: &Pixel<Trace>,
        mut varyings: std::ops::Range<Node>,
        colors: &mut trace::Colors,
    ) {
        let (entry, mut arguments) = (self.entry_point(1), Vec::new());
        for input in &entry.inputs {
            match input.binding {
                naga::Binding::BuiltIn(BuiltIn::FrontFacing) => arguments.push(pixel.is_front_facing().0),
                naga::Binding::BuiltIn(_) => {
                    arguments.extend(pixel.position().xyz().extend(pixel.position().w.rcp()).words())
                }
                naga::Binding::Location { .. } => arguments.extend(varyings.by_ref().take(input.words.len())),
            }
        }
        let results = call(entry, &arguments);
        for output in &entry.outputs {
            let (words, is_integer) = (&results[output.words.clone()], output.is_integer());
            match output.binding {
                naga::Binding::Location { location, blend_src, .. } => colors.set(
                    blend_src.unwrap_or(location) as usize,
                    Float4::of(padded(words, is_integer)),
                    is_integer,
                ),
                naga::Binding::BuiltIn(_) => pixel.set_depth(Float(words[0])),
            }
        }
    }
}

impl Functions for Shader<'_, Render> {
    fn trace(&self) {
        Tape::with(|tape| self.bind_resources(tape));
        trace::vertex_function(&mut |vertex, varyings| self.trace_vertex(vertex, varyings));
        trace::pixel_function(&mut |pixel, varyings, colors| {
            if self.stages.len() > 1 {
                self.trace_pixel(pixel, varyings, colors);
            }
        });
    }

    fn lend(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>])) {
        self.lend_all(loan, borrower);
    }
}

impl Functions for Shader<'_, Compute> {
    fn trace(&self) {
        Tape::with(|tape| self.bind_resources(tape));
        let entry = self.entry_point(0);
        trace::compute_function(entry.workgroup_size, &mut |thread, counts| {
            let arguments = entry.inputs.iter().flat_map(|input| {
                let ids = match input.binding {
                    naga::Binding::BuiltIn(BuiltIn::GlobalInvocationId) => thread.id(),
                    naga::Binding::BuiltIn(BuiltIn::LocalInvocationId) => thread.id_in_group(),
                    naga::Binding::BuiltIn(BuiltIn::LocalInvocationIndex) => [thread.index_in_group(); 3],
                    naga::Binding::BuiltIn(BuiltIn::WorkGroupId) => thread.group_id(),
                    _ => counts.map(Int),
                };
                ids.into_iter().take(input.words.len()).map(|id| id.0)
            });
            call(entry, &Vec::from_iter(arguments));
        });
    }

    fn lend(&self, loan: Loan<'_>, borrower: &mut dyn FnMut(&[Memory<'_>])) {
        self.lend_all(loan, borrower);
    }
}

macro_rules! kinds {
    ($($trait:ident $kind:ident),*) => {$(
        impl $trait for Shader<'_, $kind> {
            fn boxed<'a>(self) -> Box<dyn Functions + 'a>
            where
                Self: 'a,
            {
                Box::new(self)
            }
        }

        impl $trait for &Shader<'_, $kind> {
            fn boxed<'a>(self) -> Box<dyn Functions + 'a>
            where
                Self: 'a,
            {
                Box::new(crate::shader::Borrowed(self))
            }
        }
    )*};
}

kinds!(DrawShader Render, ComputeShader Compute);
