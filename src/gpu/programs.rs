//! Compiled shaders and pipelines, found again by their steps and state.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType};

use super::context::{Context, lacks};
use super::state::PipelineKey;
use super::textures::view_dimension;
use super::wgsl::{self, Interface};
use crate::error::Result;
use crate::shader::trace::{SampleType, Step, Steps};
use crate::shader::{Layout, Reflection};

/// A pipeline, and what its bind groups hold: the constants, then buffers, textures and samplers.
#[derive(Clone)]
pub(super) struct Pipeline {
    pub raw: wgpu::RenderPipeline,
    pub layout: wgpu::BindGroupLayout,
    pub constant_bytes: NonZero<u64>,
}

/// A shader's steps, and the pipelines that have been made from them.
struct Program {
    steps: Steps,
    /// Steps do not say how varyings are interpolated, or which outputs are integers.
    ends: (Layout, u8),
    pipelines: HashMap<PipelineKey, Pipeline>,
}

/// By their number of steps, which is quicker to find than a hash of them all.
#[derive(Default)]
pub(super) struct Programs(HashMap<usize, Vec<Program>>);

impl Programs {
    pub fn pipeline(
        &mut self,
        context: &Context,
        steps: &Steps,
        shader: &Reflection,
        state: PipelineKey,
    ) -> Result<Pipeline> {
        let alike = self.0.entry(steps.len()).or_default();
        let ends = (shader.varyings, shader.integer_outputs);
        let at = alike
            .iter()
            .position(|program| program.ends == ends && program.steps == *steps)
            .unwrap_or_else(|| {
                alike.push(Program { steps: steps.clone(), ends, pipelines: HashMap::new() });
                alike.len() - 1
            });
        if let Some(known) = alike[at].pipelines.get(&state) {
            return Ok(known.clone());
        }
        let pipeline = context.checked(|| compile(context, &steps.unpack(), shader, &state))?;
        context.pipelines.fetch_add(1, Relaxed);
        Ok(alike[at].pipelines.entry(state).or_insert(pipeline).clone())
    }
}

fn compile(context: &Context, steps: &[Step], shader: &Reflection, state: &PipelineKey) -> Result<Pipeline> {
    let (device, interface) = (&context.device, Interface::of(steps, &state.variant));
    let (bytes, most) = (interface.constant_bytes() as u64, device.limits().max_uniform_buffer_binding_size);
    let Some(constant_bytes) = NonZero::new(bytes).filter(|_| bytes <= most) else {
        return lacks(format!(
            "a shader with {bytes} bytes of constants, past its limit of {most}: loop over a slice with `repeat!`"
        ));
    };

    let buffer =
        |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    let buffers =
        (0..interface.buffers).map(|_| buffer(BufferBindingType::Storage { read_only: true }, false));
    let textures = interface.textures.iter().map(|binding| BindingType::Texture {
        sample_type: match binding.sample_type {
            SampleType::Filtered | SampleType::Unfiltered => {
                TextureSampleType::Float { filterable: binding.sample_type == SampleType::Filtered }
            }
            SampleType::Uint => TextureSampleType::Uint,
            SampleType::Sint => TextureSampleType::Sint,
            SampleType::Compared => TextureSampleType::Depth,
        },
        view_dimension: view_dimension(binding.dimension),
        multisampled: binding.is_multisampled,
    });
    let samplers = interface.samplers.iter().map(|sample_type| {
        BindingType::Sampler(match sample_type {
            SampleType::Compared => SamplerBindingType::Comparison,
            SampleType::Filtered => SamplerBindingType::Filtering,
            _ => SamplerBindingType::NonFiltering,
        })
    });
    let types =
        [buffer(BufferBindingType::Uniform, true)].into_iter().chain(buffers).chain(textures).chain(samplers);
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries: Vec<_> = (0..)
        .zip(types)
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    let layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });

    let module = &context.module(wgsl::module(steps, shader, &state.variant));
    let layouts = wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    };
    let raw = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layouts)),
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
    });
    Ok(Pipeline { raw, layout, constant_bytes })
}
