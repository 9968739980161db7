//! Compiled shaders and pipelines, found again by their steps and state.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use naga::{AddressSpace, ImageClass, StorageAccess, TypeInner};
use wgpu::{
    BindingType, BufferBindingType, SamplerBindingType, ShaderStages, StorageTextureAccess, TextureSampleType,
};

use super::context::{Context, lacks, lock};
use super::entry_points::{self, Variant};
use super::state::PipelineKey;
use super::textures::view_dimension;
use crate::compiler::Resource;
use crate::error::{Result, ShaderError};
use crate::shader::trace::{Interface, Steps, Tape, Translation, translate};
use crate::shader::{Reflection, SampleType, StepCache, with_large_stack};
use crate::{Dimension, Format};

/// A pipeline, and what its bind group holds.
#[derive(Clone)]
pub(super) struct Pipeline<Raw> {
    pub raw: Raw,
    pub layout: wgpu::BindGroupLayout,
    /// Each with its binding's number.
    pub resources: Arc<[(u32, Resource)]>,
    pub constant_bytes: NonZero<u64>,
}

/// A shader's module, and the pipelines that have been made from it.
pub(super) struct Program {
    /// The module's functions, in WGSL. Entry points are added to it.
    pub functions: String,
    pub interface: Interface,
    bindings: Vec<(u32, Resource, BindingType)>,
    /// One more than any of theirs.
    pub spare_binding: u32,
    render: Mutex<HashMap<PipelineKey, Pipeline<wgpu::RenderPipeline>>>,
    compute: Mutex<Option<Pipeline<wgpu::ComputePipeline>>>,
}

#[derive(Default)]
pub(super) struct Programs(StepCache<(), Arc<Program>>);

impl Programs {
    pub fn of(&mut self, tape: &Tape) -> Result<Arc<Program>> {
        if let Some(known) = self.0.get(&(), &tape.steps) {
            return Ok(known);
        }
        let program = Arc::new(Program::new(&tape.steps)?);
        self.0.insert((), &tape.steps, program.clone());
        Ok(program)
    }
}

fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

fn binding_type(
    space: AddressSpace,
    ty: &TypeInner,
    resource: Resource,
    sample_type: SampleType,
) -> BindingType {
    let TypeInner::Image { dim, arrayed, class } = *ty else {
        return match (space, sample_type) {
            (AddressSpace::Uniform, _) => {
                buffer(BufferBindingType::Uniform, resource == Resource::ReadOnlyBuffer(0))
            }
            (AddressSpace::Storage { access }, _) => buffer(
                BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) },
                false,
            ),
            (_, SampleType::Compared) => BindingType::Sampler(SamplerBindingType::Comparison),
            (_, SampleType::Filtered) => BindingType::Sampler(SamplerBindingType::Filtering),
            _ => BindingType::Sampler(SamplerBindingType::NonFiltering),
        };
    };
    let view_dimension = view_dimension(Dimension::of_image(dim, arrayed));
    if let ImageClass::Storage { format, access } = class {
        let format = Format::ALL
            .iter()
            .find(|known| known.to_storage() == Some(format))
            .expect("a texture has it")
            .to_wgpu();
        let access = match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
            (true, true) => StorageTextureAccess::ReadWrite,
            (true, false) => StorageTextureAccess::ReadOnly,
            _ => StorageTextureAccess::WriteOnly,
        };
        return BindingType::StorageTexture { access, format, view_dimension };
    }
    let sample_type = match sample_type {
        SampleType::Filtered => TextureSampleType::Float { filterable: true },
        SampleType::Unfiltered => TextureSampleType::Float { filterable: false },
        SampleType::Uint => TextureSampleType::Uint,
        SampleType::Sint => TextureSampleType::Sint,
        SampleType::Compared => TextureSampleType::Depth,
    };
    BindingType::Texture { sample_type, view_dimension, multisampled: class.is_multisampled() }
}

impl Program {
    pub fn new(steps: &Steps) -> Result<Self> {
        with_large_stack(0, || {
            let Translation { module, info, bindings, .. } = translate(steps, true)?;
            let functions =
                naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
                    .map_err(|error| ShaderError::Invalid(error.to_string()))?;
            let bound = (0..).zip(module.global_variables.iter().zip(&bindings)).filter_map(
                |(number, ((_, global), bound))| {
                    let (resource, sample_type) = (*bound)?;
                    Some((
                        number,
                        resource,
                        binding_type(global.space, &module.types[global.ty].inner, resource, sample_type),
                    ))
                },
            );
            Ok(Self {
                functions,
                interface: steps.interface,
                spare_binding: bindings.len() as u32,
                bindings: bound.collect(),
                render: Mutex::default(),
                compute: Mutex::default(),
            })
        })
    }

    /// `make` is given the layout.
    fn pipeline<Raw>(
        &self,
        context: &Context,
        stages: ShaderStages,
        index_buffer: Option<u32>,
        make: impl FnOnce(&wgpu::PipelineLayout) -> Raw,
    ) -> Result<Pipeline<Raw>> {
        let device = &context.device;
        let (bytes, most) = (
            self.interface.constants.next_multiple_of(4) as u64 * 4,
            device.limits().max_uniform_buffer_binding_size,
        );
        let Some(constant_bytes) = NonZero::new(bytes).filter(|_| bytes <= most) else {
            return lacks(format!(
                "a shader with {bytes} bytes of constants, past its limit of {most}: loop over a slice with `repeat!`"
            ));
        };
        let indices = index_buffer.map(|number| {
            (
                self.spare_binding,
                Resource::ReadOnlyBuffer(number),
                buffer(BufferBindingType::Storage { read_only: true }, false),
            )
        });
        let bindings = || self.bindings.iter().copied().chain(indices);
        let entries = Vec::from_iter(bindings().map(|(binding, _, ty)| {
            let is_written = matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { read_only: false }, .. })
                || matches!(ty, BindingType::StorageTexture { access, .. } if access != StorageTextureAccess::ReadOnly);
            let visibility = if is_written { stages - ShaderStages::VERTEX } else { stages };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        }));
        let (raw, layout) = context.checked(|| {
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let layouts = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            };
            Ok((make(&device.create_pipeline_layout(&layouts)), layout))
        })?;
        context.pipelines.fetch_add(1, Relaxed);
        Ok(Pipeline {
            raw,
            layout,
            resources: bindings().map(|(binding, resource, _)| (binding, resource)).collect(),
            constant_bytes,
        })
    }

    pub fn for_draws(&self, shader: &Reflection, variant: &Variant) -> String {
        entry_points::for_draws(&self.functions, self.spare_binding, shader, variant)
    }

    pub fn render_pipeline(
        &self,
        context: &Context,
        shader: &Reflection,
        state: PipelineKey,
    ) -> Result<Pipeline<wgpu::RenderPipeline>> {
        if let Some(known) = lock(&self.render).get(&state) {
            return Ok(known.clone());
        }
        let index_buffer = state.variant.expansion.and_then(|expansion| expansion.index_buffer);
        let pipeline = self.pipeline(context, ShaderStages::VERTEX_FRAGMENT, index_buffer, |layout| {
            let module = &context.module(self.for_draws(shader, &state.variant));
            context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: state.primitive,
                depth_stencil: state.depth_stencil.clone(),
                multisample: state.multisample,
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &state.targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        })?;
        Ok(lock(&self.render).entry(state).or_insert(pipeline).clone())
    }

    pub fn compute_pipeline(&self, context: &Context) -> Result<Pipeline<wgpu::ComputePipeline>> {
        let mut known = lock(&self.compute);
        if let Some(known) = &*known {
            return Ok(known.clone());
        }
        let pipeline = self.pipeline(context, ShaderStages::COMPUTE, None, |layout| {
            context.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(layout),
                module: &context
                    .module(entry_points::for_dispatches(&self.functions, self.interface.workgroup_size)),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        })?;
        Ok(known.insert(pipeline).clone())
    }
}
