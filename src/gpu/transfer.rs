//! Moves texels that WebGPU cannot copy, depth and multisampled ones, through a buffer of words.
//!
//! The buffer holds the width and height, and then a plane for each word of each sample, as a
//! [`Texture`](crate::Texture) has them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wgpu::{BindingResource, TextureAspect};

use super::context::{Context, lock};
use super::textures::{self, GpuTexture, Subresource};
use crate::Format;
use crate::error::Result;

pub(super) const HEADER_WORDS: usize = 2;

/// The pipelines made so far, by format and sample counts.
#[derive(Default)]
pub(super) struct Transfers {
    packers: HashMap<(Format, u32), wgpu::ComputePipeline>,
    /// The texels' pipeline, and then one for each bit of a stencil.
    unpackers: HashMap<(Format, u32, u32), Vec<wgpu::RenderPipeline>>,
}

/// Bytes are moved as they are, not decoded.
fn plain(format: Format) -> Format {
    if format == Format::Rgba8Srgb { Format::Rgba8 } else { format }
}

/// WGSL for the words that hold `texel`, and for the texel that `words` hold.
fn conversions(format: Format) -> [&'static str; 2] {
    match format {
        Format::R8 | Format::Rgba8 | Format::Rgba8Srgb => {
            ["vec4(pack4x8unorm(texel))", "unpack4x8unorm(words.x)"]
        }
        Format::R16Float | Format::Rgba16Float => [
            "vec4(pack2x16float(texel.xy), pack2x16float(texel.zw), 0, 0)",
            "vec4(unpack2x16float(words.x), unpack2x16float(words.y))",
        ],
        Format::R32Uint => ["texel", "words"],
        _ => ["bitcast<vec4u>(texel)", "bitcast<vec4f>(words)"],
    }
}

fn packer(context: &Context, format: Format, samples: u32) -> wgpu::ComputePipeline {
    let (kind, words) = (if samples > 1 { "texture_multisampled_2d" } else { "texture_2d" }, format.words());
    let (number, [packed, _]) = (if format == Format::R32Uint { "u32" } else { "f32" }, conversions(format));
    let stencil = if format.has_stencil() { "words.y = textureLoad(stencil, id.xy, sample).x;" } else { "" };
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> planes: array<u32>;
        @group(0) @binding(1) var texels: {kind}<{number}>;
        @group(0) @binding(2) var stencil: {kind}<u32>;
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let size = textureDimensions(texels);
            if any(id.xy >= size) {{ return; }}
            if all(id.xy == vec2(0)) {{ planes[0] = size.x; planes[1] = size.y; }}
            for (var sample = 0; sample < {samples}; sample++) {{
                let texel = textureLoad(texels, id.xy, sample);
                var words: vec4u = {packed};
                {stencil}
                for (var word = 0u; word < {words}; word++) {{
                    planes[{HEADER_WORDS} + ((u32(sample) * {words} + word) * size.y + id.y) * size.x + id.x] = words[word];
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
    let (format, shape, mut transfers) = (plain(texture.format), texture.shape, lock(&context.transfers));
    let pipeline = match transfers.packers.entry((format, shape.samples)) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(room) => room.insert(context.checked(|| Ok(packer(context, format, shape.samples)))?),
    };
    let [width, height, _] = shape.level_size(level);
    let words =
        u64::from(width * height) * u64::from(shape.samples) * format.words() as u64 + HEADER_WORDS as u64;
    let buffer = context.buffer(words * 4, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)?;
    let aspects = match format {
        _ if format.has_stencil() => &[TextureAspect::DepthOnly, TextureAspect::StencilOnly][..],
        _ => &[TextureAspect::All],
    };
    let views: Vec<_> =
        aspects.iter().map(|&aspect| texture.subresource_view(level, layer, format, aspect)).collect();
    let resources =
        [buffer.as_entire_binding()].into_iter().chain(views.iter().map(BindingResource::TextureView));
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &context.bind_group(&pipeline.get_bind_group_layout(0), resources), &[]);
    pass.dispatch_workgroups(width.div_ceil(8), height.div_ceil(8), 1);
    Ok(buffer)
}

fn unpackers(
    context: &Context,
    format: Format,
    from_samples: u32,
    samples: u32,
) -> Vec<wgpu::RenderPipeline> {
    let ([_, texel], words) = (conversions(format), format.words());
    let (output, channel) = match format {
        _ if format.is_depth() => ("@builtin(frag_depth) f32", ".x"),
        Format::R32Uint => ("@location(0) vec4u", ""),
        _ => ("@location(0) vec4f", ""),
    };
    let source = format!(
        "@group(0) @binding(0) var<storage> planes: array<u32>;
        struct Corner {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) bit: u32 }}
        @vertex fn cover(@builtin(vertex_index) id: u32, @builtin(instance_index) bit: u32) -> Corner {{
            return Corner(vec4(f32(id / 2) * 4 - 1, f32(id % 2) * 4 - 1, 0, 1), bit);
        }}
        fn words_at(corner: Corner, sample: u32) -> vec4u {{
            var words = vec4u();
            for (var word = 0u; word < {words}; word++) {{
                let plane = sample % {from_samples} * {words} + word;
                words[word] = planes[{HEADER_WORDS} + (plane * planes[1] + u32(corner.at.y)) * planes[0] + u32(corner.at.x)];
            }}
            return words;
        }}
        @fragment fn texels(corner: Corner, @builtin(sample_index) sample: u32) -> {output} {{
            let words = words_at(corner, sample);
            return {texel}{channel};
        }}
        @fragment fn stencil(corner: Corner, @builtin(sample_index) sample: u32) {{
            if ((words_at(corner, sample).y >> corner.bit) & 1) == 0 {{ discard; }}
        }}"
    );
    let (module, targets) = (context.module(source), [Some(textures::format(format).into())]);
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
            depth_stencil: format.is_depth().then(|| wgpu::DepthStencilState {
                format: textures::format(format),
                depth_write_enabled: Some(bit.is_none()),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: stencil.unwrap_or_default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(if bit.is_some() { "stencil" } else { "texels" }),
                compilation_options: Default::default(),
                targets: if format.is_depth() { &[] } else { &targets },
            }),
            multiview_mask: None,
            cache: None,
        })
    };
    [None].into_iter().chain((0..if format.has_stencil() { 8 } else { 0 }).map(Some)).map(pipeline).collect()
}

/// Fills a part from words that have `from_samples` samples. It takes the first of more, and repeats fewer.
pub(super) fn unpack(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    words: &wgpu::Buffer,
    from_samples: u32,
    to: &Subresource,
) -> Result<()> {
    let (format, samples, mut transfers) =
        (plain(to.texture.format), to.texture.shape.samples, lock(&context.transfers));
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
        color_attachments: if format.is_depth() { &[] } else { &color },
        depth_stencil_attachment: format.is_depth().then(|| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(Default::default()),
            stencil_ops: format.has_stencil().then(Default::default),
        }),
        ..Default::default()
    });
    pass.set_stencil_reference(255);
    for (index, pipeline) in (0u32..).zip(&*pipelines) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &context.bind_group(&pipeline.get_bind_group_layout(0), [words.as_entire_binding()]),
            &[],
        );
        let bit = index.saturating_sub(1);
        pass.draw(0..3, bit..bit + 1);
    }
    Ok(())
}

/// Copies between parts whose sample counts differ.
pub(super) fn copy(
    context: &Context,
    encoder: &mut wgpu::CommandEncoder,
    from: &Subresource,
    to: &Subresource,
) -> Result<()> {
    let words = pack(context, encoder, &from.texture, from.level, from.layer)?;
    unpack(context, encoder, &words, from.texture.shape.samples, to)
}
