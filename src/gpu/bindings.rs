//! Traces a pass's shaders for the GPU, and makes their bind groups.

use std::cell::RefCell;
use std::collections::HashMap;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::{BindingResource, Features};

use super::buffers::{GpuBuffer, PerPassBuffer, Placed, Streams};
use super::context::{Context, lacks};
use super::programs::{Pipeline, Program, Programs};
use super::state;
use super::textures::GpuTexture;
use super::writable::Written;
use crate::compiler::Resource;
use crate::error::Result;
use crate::shader::trace::{Tape, Trace, TraceMode};
use crate::shader::{Backend, BoundShader, SampleType};
use crate::{Format, Sampler};

/// Past these, what is cached is dropped. Drivers allow about 4,000 samplers.
const MOST_SAMPLERS: usize = 1024;
const MOST_BIND_GROUPS: usize = 1 << 16;

/// What lasts from pass to pass.
#[derive(Default)]
pub(super) struct ShaderCache {
    programs: Programs,
    samplers: Vec<(Sampler, bool, wgpu::Sampler)>,
    bind_groups: HashMap<Bindings, wgpu::BindGroup>,
    constants: PerPassBuffer,
    streams: PerPassBuffer,
}

/// One binding's resource.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Bound {
    Constants(NonZero<u64>),
    /// With `None` for the pass's own, and with its offset and size unless it is all of it.
    Buffer(Option<wgpu::Buffer>, u64, Option<NonZero<u64>>),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Bindings(wgpu::BindGroupLayout, Vec<(u32, Bound)>);

/// The shaders of one pass, as they are added.
pub(super) struct Binder<'a> {
    context: &'a Arc<Context>,
    cache: &'a mut ShaderCache,
    streams: Rc<RefCell<Streams>>,
    constants: Vec<u32>,
    bindings: Vec<(Bindings, u32)>,
    held: Held,
}

/// What must not be freed before the pass is submitted.
#[derive(Default)]
pub(super) struct Held(Vec<Placed>, Vec<Arc<GpuTexture>>);

/// The same, with all that they read on the GPU.
pub(super) struct BoundPass {
    /// Each shader's bind group, and where its constants start.
    pub groups: Vec<(wgpu::BindGroup, u32)>,
    pub streams: Arc<GpuBuffer>,
    pub written: Written,
    _held: Held,
}

impl<'a> Binder<'a> {
    pub fn new(context: &'a Arc<Context>, cache: &'a mut ShaderCache) -> Self {
        let streams = Rc::new(RefCell::new(Streams::new(context)));
        Self { context, cache, streams, constants: Vec::new(), bindings: Vec::new(), held: Held::default() }
    }

    /// Adds a shader, whose first `HEADER` constants are not its own. `make` fills those in, and gives its pipeline.
    pub fn add<const HEADER: usize, Raw, R>(
        &mut self,
        shader: &BoundShader<'_>,
        make: impl FnOnce(&Program, &mut Streams, &mut [u32]) -> Result<(Pipeline<Raw>, R)>,
    ) -> Result<(Raw, R)> {
        let shared = self.streams.clone();
        let placer = Box::new(move |memory: crate::compiler::Memory<'_>, is_whole| {
            shared.borrow_mut().place(memory, is_whole)
        });
        let trace = || {
            Trace::constants([0; HEADER]);
            shader.functions.trace();
        };
        Tape::record(TraceMode::Gpu, Some(placer), trace, |tape| {
            let (program, streams) = (self.cache.programs.of(tape)?, self.streams.clone());
            let streams = &mut *streams.borrow_mut();
            let (Pipeline { raw, layout, resources, constant_bytes }, result) =
                make(&program, streams, &mut tape.constants)?;
            streams.fault.take().map_or(Ok(()), Err)?;
            let bound = resources.iter().map(|&(binding, resource)| {
                Ok((binding, self.bind(resource, tape, streams, constant_bytes)?))
            });
            let bindings = Bindings(layout, bound.collect::<Result<_>>()?);
            self.held.0.append(&mut streams.bound);

            let Ok(start) = u32::try_from(self.constants.len() * 4) else {
                return lacks("a pass with over 4 GiB of constants");
            };
            self.bindings.push((bindings, start));
            self.constants.extend_from_slice(&tape.constants);
            let alignment = self.context.device.limits().min_uniform_buffer_offset_alignment as usize / 4;
            self.constants.resize(self.constants.len().next_multiple_of(alignment), 0);
            Ok((raw, result))
        })
    }

    fn bind(
        &mut self,
        resource: Resource,
        tape: &Tape,
        streams: &Streams,
        constant_bytes: NonZero<u64>,
    ) -> Result<Bound> {
        let number = resource.number() as usize;
        Ok(match resource {
            Resource::ReadOnlyBuffer(0) => Bound::Constants(constant_bytes),
            Resource::Texture(_) => {
                let (binding, texture) = &tape.textures[number];
                check_filter(self.context, binding.sample_type, texture.format())?;
                let copy = GpuTexture::of(self.context, texture)?;
                let view = copy.view(binding.dimension).clone();
                self.held.1.push(copy);
                Bound::Texture(view)
            }
            Resource::Sampler(_) => {
                let (sampler, sample_type) = &tape.samplers[number];
                Bound::Sampler(self.cache.sampler(
                    self.context,
                    sampler,
                    *sample_type == SampleType::Compared,
                )?)
            }
            _ => match &streams.bound[number - 1] {
                Placed::Buffer(buffer, offset, size) => {
                    Bound::Buffer(buffer.as_ref().map(|buffer| buffer.raw.clone()), *offset, *size)
                }
                Placed::Texture(texture) => Bound::Texture(texture.view(texture.shape.dimension).clone()),
            },
        })
    }

    /// Uploads what the shaders read.
    pub fn finish(self) -> Result<BoundPass> {
        let Self { context, cache, streams, constants, bindings, held } = self;
        let constants =
            cache.constants.fill(context, bytemuck::cast_slice(&constants), wgpu::BufferUsages::UNIFORM)?;
        let written = std::mem::take(&mut streams.borrow_mut().written);
        let streams = streams.borrow().upload(&mut cache.streams)?;
        if context.has_freed.swap(false, Relaxed) || cache.bind_groups.len() > MOST_BIND_GROUPS {
            cache.bind_groups.clear();
        }
        let bind = |(bindings, start)| {
            Ok((cache.bind_group(context, bindings, &constants.raw, &streams.raw)?, start))
        };
        let groups = bindings.into_iter().map(bind).collect::<Result<_>>()?;
        Ok(BoundPass { groups, streams, written, _held: held })
    }
}

impl ShaderCache {
    fn sampler(&mut self, context: &Context, sampler: &Sampler, compares: bool) -> Result<wgpu::Sampler> {
        if let Some((.., known)) =
            self.samplers.iter().find(|known| (&known.0, known.1) == (sampler, compares))
        {
            return Ok(known.clone());
        }
        if self.samplers.len() == MOST_SAMPLERS {
            self.samplers.clear();
            self.bind_groups.clear();
        }
        let made = state::sampler(context, sampler, compares)?;
        self.samplers.push((*sampler, compares, made.clone()));
        Ok(made)
    }

    fn bind_group(
        &mut self,
        context: &Context,
        bindings: Bindings,
        constants: &wgpu::Buffer,
        streams: &wgpu::Buffer,
    ) -> Result<wgpu::BindGroup> {
        if let Some(known) = self.bind_groups.get(&bindings) {
            return Ok(known.clone());
        }
        let part =
            |buffer, offset, size| BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
        let resources = bindings.1.iter().map(|(binding, bound)| {
            let resource = match bound {
                Bound::Constants(size) => part(constants, 0, Some(*size)),
                Bound::Buffer(buffer, offset, size) => {
                    part(buffer.as_ref().unwrap_or(streams), *offset, *size)
                }
                Bound::Texture(view) => BindingResource::TextureView(view),
                Bound::Sampler(sampler) => BindingResource::Sampler(sampler),
            };
            (*binding, resource)
        });
        let made = context.checked(|| Ok(context.bind_group(&bindings.0, resources)))?;
        self.bind_groups.insert(bindings, made.clone());
        Ok(made)
    }
}

fn check_filter(context: &Context, sample_type: SampleType, format: Format) -> Result<()> {
    match sample_type {
        SampleType::Filtered if format.is_depth() => {
            lacks("linear filtering of depths, other than in `sample_compare`")
        }
        SampleType::Filtered if format.bits()[0] == 32 => {
            context.require(Features::FLOAT32_FILTERABLE, "linear filtering of 32-bit floats")
        }
        _ => Ok(()),
    }
}
