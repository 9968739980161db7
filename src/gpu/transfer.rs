//! Moves texels that WebGPU cannot copy, depth and multisampled ones, through a buffer of words.
//!
//! The buffer holds the width and height, and then each sample's texels: their channels as a shader sees them,
//! without the sRGB curve, and last any stencil.

use std::collections::hash_map::Entry;

use wgpu::{BindingResource, TextureAspect};

use super::context::{Context, lock};
use super::textures::{GpuTexture, Subresource};
use crate::Format;
use crate::error::Result;
use crate::texture::Numeric;

pub(super) const HEADER_WORDS: usize = 2;

pub(super) fn words_in_texel(format: Format) -> usize {
    format.channels() + usize::from(format.is_depth() && format.has_stencil())
}

fn scalar_type(format: Format) -> &'static str {
    match format.numeric() {
        Numeric::Uint => "u32",
        Numeric::Sint => "i32",
        _ => "f32",
    }
}

fn packer(context: &Context, format: Format, samples: u32) -> wgpu::ComputePipeline {
    let kind = if samples > 1 { "texture_multisampled_2d" } else { "texture_2d" };
    let words = words_in_texel(format);
    let number = scalar_type(format);
    let stencil = if format.is_depth() && format.has_stencil() {
        "words.y = textureLoad(stencil, id.xy, sample).x;"
    } else {
        ""
    };
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> buffer: array<u32>;
        @group(0) @binding(1) var texels: {kind}<{number}>;
        @group(0) @binding(2) var stencil: {kind}<u32>;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let size = textureDimensions(texels);
            if any(id.xy >= size) {{ return; }}
            if all(id.xy == vec2(0)) {{ buffer[0] = size.x; buffer[1] = size.y; }}
            for (var sample = 0; sample < {samples}; sample++) {{
                let texel = textureLoad(texels, id.xy, sample);
                var words = bitcast<vec4u>(texel);
                {stencil}
                for (var word = 0u; word < {words}; word++) {{
                    buffer[{HEADER_WORDS} + ((u32(sample) * size.y + id.y) * size.x + id.x) * {words} + word] = words[word];
                }}
            }}
        }}"
    );
    context.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &context.module(source),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// A buffer that the commands fill with the words of one layer of one level.
pub(super) fn pack(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    texture: &GpuTexture,
    level: u32,
    layer: u32,
) -> Result<wgpu::Buffer> {
    let format = texture.format.with_srgb(false);
    let shape = texture.shape;
    let mut transfers = lock(&context.transfers);
    let pipeline = match transfers.packers.entry((format, shape.samples)) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(room) => room.insert(context.checked(|| Ok(packer(context, format, shape.samples)))?),
    };
    let [width, height, _] = shape.level_size(level);
    let words = u64::from(width * height) * u64::from(shape.samples) * words_in_texel(format) as u64
        + HEADER_WORDS as u64;
    let buffer = context.buffer(words * 4, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)?;
    let aspects = match format {
        _ if format.is_depth() && format.has_stencil() => {
            &[TextureAspect::DepthOnly, TextureAspect::StencilOnly][..]
        }
        _ => &[TextureAspect::All],
    };
    let views: Vec<_> =
        aspects.iter().map(|&aspect| texture.subresource_view(level, layer, format, aspect)).collect();
    let resources =
        [buffer.as_entire_binding()].into_iter().chain(views.iter().map(BindingResource::TextureView));
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(
        0,
        &context.bind_group(&pipeline.get_bind_group_layout(0), (0..).zip(resources)),
        &[],
    );
    pass.dispatch_workgroups(width.div_ceil(8), height.div_ceil(8), 1);
    Ok(buffer)
}

fn unpackers(
    context: &Context,
    format: Format,
    from_samples: u32,
    samples: u32,
) -> Vec<(Option<u32>, wgpu::RenderPipeline)> {
    let (number, words) = (scalar_type(format), words_in_texel(format));
    let (output, channel) = if format.is_depth() {
        ("@builtin(frag_depth) f32".into(), ".x")
    } else {
        (format!("@location(0) vec4<{number}>"), "")
    };
    let source = format!(
        "@group(0) @binding(0) var<storage> buffer: array<u32>;
        struct Corner {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) bit: u32 }}
        @vertex fn cover(@builtin(vertex_index) id: u32, @builtin(instance_index) bit: u32) -> Corner {{
            return Corner(vec4(f32(id / 2) * 4 - 1, f32(id % 2) * 4 - 1, 0, 1), bit);
        }}
        fn words_at(corner: Corner, sample: u32) -> vec4u {{
            var words = vec4u();
            for (var word = 0u; word < {words}; word++) {{
                let row = sample % {from_samples} * buffer[1] + u32(corner.at.y);
                words[word] = buffer[{HEADER_WORDS} + (row * buffer[0] + u32(corner.at.x)) * {words} + word];
            }}
            return words;
        }}
        @fragment fn texels(corner: Corner, @builtin(sample_index) sample: u32) -> {output} {{
            let words = words_at(corner, sample);
            return bitcast<vec4<{number}>>(words){channel};
        }}
        @fragment fn stencil(corner: Corner, @builtin(sample_index) sample: u32) {{
            if ((words_at(corner, sample)[{words} - 1] >> corner.bit) & 1) == 0 {{ discard; }}
        }}"
    );
    let (module, targets) = (context.module(source), [Some(format.to_wgpu().into())]);
    let pipeline = |bit: Option<u32>| {
        let face = wgpu::StencilFaceState {
            pass_op: wgpu::StencilOperation::Replace,
            ..wgpu::StencilFaceState::IGNORE
        };
        let stencil =
            bit.map(|bit| wgpu::StencilState { front: face, back: face, read_mask: 0, write_mask: 1 << bit });
        context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: format.is_depth_or_stencil().then(|| wgpu::DepthStencilState {
                format: format.to_wgpu(),
                depth_write_enabled: format.is_depth().then_some(bit.is_none()),
                depth_compare: format.is_depth().then_some(wgpu::CompareFunction::Always),
                stencil: stencil.unwrap_or_default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(if bit.is_some() { "stencil" } else { "texels" }),
                compilation_options: Default::default(),
                targets: if format.is_depth_or_stencil() { &[] } else { &targets },
            }),
            multiview_mask: None,
            cache: None,
        })
    };
    let texels = (format != Format::Stencil8).then_some(None);
    let bits = (0..8).filter(|_| format.has_stencil()).map(Some);
    texels.into_iter().chain(bits).map(|bit| (bit, pipeline(bit))).collect()
}

/// Fills a subresource from words that have `from_samples` samples. It takes the first of more, and repeats fewer.
pub(super) fn unpack(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    words: &wgpu::Buffer,
    from_samples: u32,
    to: &Subresource,
) -> Result<()> {
    let format = to.texture.format.with_srgb(false);
    let samples = to.texture.shape.samples;
    let mut transfers = lock(&context.transfers);
    let pipelines = match transfers.unpackers.entry((format, from_samples, samples)) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(room) => {
            room.insert(context.checked(|| Ok(unpackers(context, format, from_samples, samples)))?)
        }
    };
    let view = &to.view(format);
    let color = [Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: to.depth_slice(),
        resolve_target: None,
        ops: Default::default(),
    })];
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: if format.is_depth_or_stencil() { &[] } else { &color },
        depth_stencil_attachment: format.is_depth_or_stencil().then(|| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: format.is_depth().then(Default::default),
                stencil_ops: format.has_stencil().then(Default::default),
            }
        }),
        ..Default::default()
    });
    pass.set_stencil_reference(255);
    for (bit, pipeline) in &*pipelines {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &context.bind_group(&pipeline.get_bind_group_layout(0), [(0, words.as_entire_binding())]),
            &[],
        );
        let bit = bit.unwrap_or(0);
        pass.draw(0..3, bit..bit + 1);
    }
    Ok(())
}

/// Copies between subresources whose sample counts differ.
pub(super) fn copy(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    from: &Subresource,
    to: &Subresource,
) -> Result<()> {
    let words = pack(context, encoder, &from.texture, from.level, from.layer)?;
    unpack(context, encoder, &words, from.texture.shape.samples, to)
}
