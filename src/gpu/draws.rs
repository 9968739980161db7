//! From a recording's draws to wgpu's calls.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice;
use wgpu::{BindingResource, Features, IndexFormat};

use super::buffers::{GpuBuffer, PerPassBuffer, ResidentBuffer, Streams};
use super::context::{Context, lacks};
use super::programs::{Pipeline, Programs};
use super::state::{self, PipelineKey};
use super::textures::GpuTexture;
use super::wgsl::Header;
use crate::error::Result;
use crate::pipeline::{DrawCall, IndexSlice, PipelineState, Recording};
use crate::shader::trace::{self, Tape};
use crate::{Format, Sampler};

/// Expanded primitives are drawn this many at a time, through one list of 16-bit indices.
const QUADS: u32 = 1 << 14;
/// Past these, what is cached is dropped. Drivers allow about 4,000 samplers.
const MOST_SAMPLERS: usize = 1024;
const MOST_BIND_GROUPS: usize = 1 << 16;

/// What lasts from pass to pass.
#[derive(Default)]
pub(super) struct Draws {
    programs: Programs,
    samplers: Vec<(Sampler, bool, wgpu::Sampler)>,
    bind_groups: HashMap<Bindings, wgpu::BindGroup>,
    constants: PerPassBuffer,
    streams: PerPassBuffer,
    quad_indices: Option<Arc<GpuBuffer>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Bindings {
    layout: wgpu::BindGroupLayout,
    constant_bytes: std::num::NonZero<u64>,
    /// With `None` for the pass's own.
    buffers: Vec<Option<wgpu::Buffer>>,
    textures: Vec<wgpu::TextureView>,
    samplers: Vec<wgpu::Sampler>,
}

/// How a draw's vertices are issued.
enum Vertices {
    Counted(Range<u32>),
    Indexed {
        resident: ResidentBuffer,
        start: u64,
        format: IndexFormat,
        count: u32,
        base: i32,
    },
    /// Four vertices for each of this many primitives.
    Quads(u32),
}

struct Call<'a> {
    pipeline: wgpu::RenderPipeline,
    constants_at: u32,
    pipeline_state: &'a PipelineState,
    vertices: Vertices,
    instances: Range<u32>,
}

/// A pass's draws, with all that they read on the GPU.
pub(super) struct Calls<'a> {
    calls: Vec<(Call<'a>, wgpu::BindGroup)>,
    streams: Arc<GpuBuffer>,
    quad_indices: Option<Arc<GpuBuffer>>,
    /// What must not be freed before the pass is submitted.
    _held: (Vec<ResidentBuffer>, Vec<Arc<GpuTexture>>),
}

/// The draw's indices as a plain list of `u32`s.
fn listed(draw: &DrawCall<'_>, streams: &mut Streams) -> Result<(ResidentBuffer, u64, usize)> {
    if let (Some(IndexSlice::U32(indices)), true) = (draw.indices, draw.is_list_without_restarts()) {
        let (resident, start) =
            streams.locate(cast_slice(indices), draw.range.start * 4..draw.range.end * 4)?;
        return Ok((resident, start, draw.range.len()));
    }
    let mut indices = Vec::new();
    draw.for_each_corner(draw.range.clone(), |index| indices.push(index));
    Ok((None, streams.append(cast_slice(&indices)) as u64, indices.len()))
}

fn vertices(
    draw: &DrawCall<'_>,
    state: &mut PipelineKey,
    header: &mut Header,
    streams: &mut Streams,
) -> Result<Vertices> {
    let range = draw.range.clone();
    let corners = draw.topology.corners();
    let base = draw.base_vertex;
    if let Some(expansion) = &mut state.variant.expansion {
        let mut count = range.len();
        (header.first, header.base_vertex) = (range.start as u32, base);
        if draw.indices.is_some() || !draw.is_list_without_restarts() {
            let (resident, start, listed) = listed(draw, streams)?;
            let [buffer, first] = streams.bind(Ok((resident, start)));
            (expansion.index_buffer, header.first, count) = (Some(buffer), first, listed);
        }
        let primitives = count / corners * if corners == 3 { 3 } else { 1 };
        return if primitives <= i32::MAX as usize / 4 {
            Ok(Vertices::Quads(primitives as u32))
        } else {
            lacks(format!("a draw of {primitives} lines or points"))
        };
    }
    let Some(indices) = draw.indices else {
        return Ok(Vertices::Counted(range.start as u32..range.end as u32));
    };
    // Only strips restart on a GPU.
    if !state.primitive.topology.is_strip() && !draw.is_list_without_restarts() {
        let (resident, start, count) = listed(draw, streams)?;
        return Ok(Vertices::Indexed {
            resident,
            start,
            format: IndexFormat::Uint32,
            count: count as u32,
            base,
        });
    }
    let format = state::index_format(indices);
    let width = if format == IndexFormat::Uint16 { 2 } else { 4 };
    let (resident, start) = streams.locate(indices.bytes_from(0), range.start * width..range.end * width)?;
    Ok(Vertices::Indexed { resident, start, format, count: range.len() as u32, base })
}

impl Draws {
    /// Traces each draw, and uploads what they read.
    pub fn prepare<'a>(
        &mut self,
        context: &Arc<Context>,
        recording: &'a Recording<'_>,
        bias_scale: f32,
    ) -> Result<Calls<'a>> {
        let streams = Rc::new(RefCell::new(Streams::new(context)));
        let shared = streams.clone();
        let placer = move |words: &[u32]| {
            let mut streams = shared.borrow_mut();
            let located = streams.locate(cast_slice(words), 0..words.len() * 4);
            streams.bind(located)
        };
        let mut tape = Tape { placer: Some(Box::new(placer)), ..Tape::default() };
        let alignment = context.device.limits().min_uniform_buffer_offset_alignment as usize;
        let mut calls = Vec::new();
        let mut constants = Vec::<u8>::new();
        let mut held = (Vec::new(), Vec::new());
        for draw in &recording.draws {
            let pipeline_state = &recording.pipeline_states[draw.pipeline_state];
            if draw.range.len() < draw.topology.corners()
                || draw.instances.is_empty()
                || pipeline_state.bounds.is_empty()
            {
                continue;
            }
            tape.record(&*draw.program);
            let (mut streams, mut header) = (streams.borrow_mut(), Header::of(pipeline_state, draw.topology));
            let mut state =
                PipelineKey::new(context, pipeline_state, draw, &recording.framebuffer, bias_scale)?;
            let vertices = vertices(draw, &mut state, &mut header, &mut streams)?;
            streams.fault.take().map_or(Ok(()), Err)?;
            let Pipeline { raw: pipeline, layout, constant_bytes } =
                self.programs.pipeline(context, &tape.steps, &draw.reflection, state)?;

            let buffers = streams
                .bound
                .iter()
                .map(|resident| resident.as_ref().map(|buffer| buffer.raw.clone()))
                .collect();
            held.0.append(&mut streams.bound);
            let textures = tape.textures.iter().map(|(binding, texture)| {
                check_filter(context, binding.sample_type, texture.format())?;
                let copy = GpuTexture::of(context, texture)?;
                let view = copy.view(binding.dimension).clone();
                held.1.push(copy);
                Ok(view)
            });
            let textures = textures.collect::<Result<_>>()?;
            let samplers = tape
                .samplers
                .iter()
                .map(|(sampler, compares, _)| self.sampler(context, sampler, *compares))
                .collect::<Result<_>>()?;

            let Ok(constants_at) = u32::try_from(constants.len()) else {
                return lacks("a pass with over 4 GiB of constants");
            };
            constants.extend_from_slice(bytemuck::bytes_of(&header));
            constants.extend_from_slice(cast_slice(&tape.constants));
            constants.resize(
                (constants_at as usize + constant_bytes.get() as usize).next_multiple_of(alignment),
                0,
            );
            if matches!(vertices, Vertices::Quads(_)) && self.quad_indices.is_none() {
                let indices: Vec<u16> = (0..QUADS as u16)
                    .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner))
                    .collect();
                self.quad_indices = Some(GpuBuffer::filled(context, cast_slice(&indices))?);
            }
            let call =
                Call { pipeline, constants_at, pipeline_state, vertices, instances: draw.instances.clone() };
            calls.push((call, Bindings { layout, constant_bytes, buffers, textures, samplers }));
        }

        let constants = self.constants.fill(context, &constants, wgpu::BufferUsages::UNIFORM)?;
        let streams = streams.borrow().upload(&mut self.streams)?;
        if context.has_freed.swap(false, Relaxed) || self.bind_groups.len() > MOST_BIND_GROUPS {
            self.bind_groups.clear();
        }
        let bind =
            |(call, bindings)| Ok((call, self.bind_group(context, bindings, &constants.raw, &streams.raw)?));
        let calls = calls.into_iter().map(bind).collect::<Result<_>>()?;
        Ok(Calls { calls, streams, quad_indices: self.quad_indices.clone(), _held: held })
    }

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
        let constants =
            wgpu::BufferBinding { buffer: constants, offset: 0, size: Some(bindings.constant_bytes) };
        let resources = [BindingResource::Buffer(constants)]
            .into_iter()
            .chain(
                bindings.buffers.iter().map(|buffer| buffer.as_ref().unwrap_or(streams).as_entire_binding()),
            )
            .chain(bindings.textures.iter().map(BindingResource::TextureView))
            .chain(bindings.samplers.iter().map(BindingResource::Sampler));
        let made = context.checked(|| Ok(context.bind_group(&bindings.layout, resources)))?;
        self.bind_groups.insert(bindings, made.clone());
        Ok(made)
    }
}

fn check_filter(context: &Context, sample_type: trace::SampleType, format: Format) -> Result<()> {
    match (sample_type, format) {
        (trace::SampleType::Filtered, _) if format.is_depth() => {
            lacks("linear filtering of depths, other than in `sample_compare`")
        }
        (trace::SampleType::Filtered, _) if format.bits()[0] == 32 => {
            context.require(Features::FLOAT32_FILTERABLE, "linear filtering of 32-bit floats")
        }
        _ => Ok(()),
    }
}

impl Calls<'_> {
    pub fn encode(&self, pass: &mut wgpu::RenderPass<'_>) {
        let mut last_state: Option<&PipelineState> = None;
        for (Call { pipeline, constants_at, pipeline_state, vertices, instances }, bind_group) in &self.calls
        {
            if last_state.replace(pipeline_state).is_none_or(|last| !std::ptr::eq(last, *pipeline_state)) {
                let view = pipeline_state.viewport;
                let bounds = pipeline_state.bounds;
                let [r, g, b, a] = pipeline_state.state.blend.constant.to_array().map(f64::from);
                pass.set_viewport(view.x, view.y, view.width, view.height, view.min_depth, view.max_depth);
                let [left, top, width, height] =
                    [bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top]
                        .map(|pixels| pixels as u32);
                pass.set_scissor_rect(left, top, width, height);
                pass.set_blend_constant(wgpu::Color { r, g, b, a });
                pass.set_stencil_reference(pipeline_state.state.depth_stencil.stencil_ref.into());
            }
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[*constants_at]);
            match vertices {
                Vertices::Counted(range) => pass.draw(range.clone(), instances.clone()),
                Vertices::Indexed { count: 0, .. } => {}
                Vertices::Indexed { resident, start, format, count, base } => {
                    pass.set_index_buffer(
                        resident.as_ref().unwrap_or(&self.streams).raw.slice(start..),
                        *format,
                    );
                    pass.draw_indexed(0..*count, *base, instances.clone());
                }
                Vertices::Quads(count) => {
                    let indices = self.quad_indices.as_ref().expect("they were made for this call");
                    pass.set_index_buffer(indices.raw.slice(..), IndexFormat::Uint16);
                    // Each instance must be whole before the next begins.
                    let together = if *count <= QUADS { instances.len() } else { 1 };
                    for instance in instances.clone().step_by(together) {
                        for first in (0..*count).step_by(QUADS as usize) {
                            pass.draw_indexed(
                                0..QUADS.min(count - first) * 6,
                                first as i32 * 4,
                                instance..instance + together as u32,
                            );
                        }
                    }
                }
            }
        }
    }
}
