//! From a recording's draws to wgpu's calls.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use wgpu::IndexFormat;

use super::bindings::{Binder, BoundPass, ShaderCache};
use super::buffers::{GpuBuffer, Placed, ResidentBuffer, Streams};
use super::context::{Context, lacks};
use super::entry_points::{HEADER_WORDS, Header};
use super::state::{self, PipelineKey};
use crate::error::Result;
use crate::pipeline::{DrawCall, IndexSlice, PipelineState, Recording};

/// Expanded primitives are drawn this many at a time, through one list of 16-bit indices.
const QUADS: u32 = 1 << 14;

/// What lasts from pass to pass.
#[derive(Default)]
pub(super) struct Draws {
    quad_indices: Option<Arc<GpuBuffer>>,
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
    pipeline_state: &'a PipelineState,
    vertices: Vertices,
    instances: Range<u32>,
}

/// A pass's draws, with all that they read on the GPU.
pub(super) struct Calls<'a> {
    calls: Vec<Call<'a>>,
    quad_indices: Option<Arc<GpuBuffer>>,
    pub bound: BoundPass,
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
            let (buffer, first) = (streams.bind(Placed::Buffer(resident, 0, None)), (start / 4) as u32);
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
        shaders: &mut ShaderCache,
        recording: &'a Recording<'_>,
        bias_scale: f32,
    ) -> Result<Calls<'a>> {
        let (mut binder, mut calls) = (Binder::new(context, shaders), Vec::new());
        for draw in &recording.draws {
            let pipeline_state = &recording.pipeline_states[draw.pipeline_state];
            if draw.range.len() < draw.topology.corners()
                || draw.instances.is_empty()
                || pipeline_state.bounds.is_empty()
            {
                continue;
            }
            let (pipeline, vertices) =
                binder.add::<HEADER_WORDS, _, _>(&draw.shader, |program, streams, constants| {
                    let mut header = Header::of(pipeline_state, draw.topology);
                    let mut state =
                        PipelineKey::new(context, pipeline_state, draw, &recording.framebuffer, bias_scale)?;
                    let vertices = vertices(draw, &mut state, &mut header, streams)?;
                    constants[..HEADER_WORDS].copy_from_slice(cast_slice(&[header]));
                    Ok((program.render_pipeline(context, draw.reflection(), state)?, vertices))
                })?;
            if matches!(vertices, Vertices::Quads(_)) && self.quad_indices.is_none() {
                let indices: Vec<u16> = (0..QUADS as u16)
                    .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner))
                    .collect();
                self.quad_indices = Some(GpuBuffer::filled(context, cast_slice(&indices))?);
            }
            calls.push(Call { pipeline, pipeline_state, vertices, instances: draw.instances.clone() });
        }
        Ok(Calls { calls, quad_indices: self.quad_indices.clone(), bound: binder.finish()? })
    }
}

impl Calls<'_> {
    pub fn encode(&self, pass: &mut wgpu::RenderPass<'_>) {
        let mut last_state: Option<&PipelineState> = None;
        for (Call { pipeline, pipeline_state, vertices, instances }, (bind_group, constants_at)) in
            self.calls.iter().zip(&self.bound.groups)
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
                        resident.as_ref().unwrap_or(&self.bound.streams).raw.slice(start..),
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
