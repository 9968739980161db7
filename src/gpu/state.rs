//! Pipeline and sampler state, in wgpu's terms.

use glam::Vec4;
use wgpu::Features;

use super::context::{Context, lacks};
use super::entry_points::{ExpandedShape, Expansion, Variant};
use crate::error::Result;
use crate::pipeline::{DrawCall, Framebuffer, IndexSlice, PipelineState};
use crate::texture::Numeric;
use crate::{
    AddressMode, BlendEquation, BlendFactor, BlendOp, Compare, CullMode, FillMode, Filter, Format, Sampler,
    StencilFace, StencilOp, Topology,
};

/// Everything that a pipeline depends on, beside its shader's steps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub variant: Variant,
    pub primitive: wgpu::PrimitiveState,
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    pub targets: Vec<Option<wgpu::ColorTargetState>>,
}

/// A function that maps one enum's variants to another's.
macro_rules! mapping {
    ($name:ident: $from:ident => $to:ident { $($ours:ident $theirs:ident),* }) => {
        fn $name(value: $from) -> wgpu::$to {
            match value { $($from::$ours => wgpu::$to::$theirs),* }
        }
    };
}

mapping!(compare: Compare => CompareFunction {
    Never Never, Less Less, Equal Equal, LessEqual LessEqual, Greater Greater, NotEqual NotEqual,
    GreaterEqual GreaterEqual, Always Always
});
mapping!(stencil_operation: StencilOp => StencilOperation {
    Keep Keep, Zero Zero, Replace Replace, IncrSat IncrementClamp, DecrSat DecrementClamp, Invert Invert,
    Incr IncrementWrap, Decr DecrementWrap
});
mapping!(blend_operation: BlendOp => BlendOperation {
    Add Add, Subtract Subtract, RevSubtract ReverseSubtract, Min Min, Max Max
});
mapping!(blend_factor: BlendFactor => BlendFactor {
    Zero Zero, One One, SrcColor Src, InvSrcColor OneMinusSrc, SrcAlpha SrcAlpha, InvSrcAlpha OneMinusSrcAlpha,
    DestColor Dst, InvDestColor OneMinusDst, DestAlpha DstAlpha, InvDestAlpha OneMinusDstAlpha,
    SrcAlphaSat SrcAlphaSaturated, Constant Constant, InvConstant OneMinusConstant, Src1Color Src1,
    InvSrc1Color OneMinusSrc1, Src1Alpha Src1Alpha, InvSrc1Alpha OneMinusSrc1Alpha
});
mapping!(topology: Topology => PrimitiveTopology {
    PointList PointList, LineList LineList, LineStrip LineStrip, TriangleList TriangleList, TriangleStrip TriangleStrip
});
mapping!(filter: Filter => FilterMode { Point Nearest, Linear Linear });
mapping!(mip_filter: Filter => MipmapFilterMode { Point Nearest, Linear Linear });
// The shader folds the coordinates for `MirrorOnce`.
mapping!(address_mode: AddressMode => AddressMode {
    Wrap Repeat, Mirror MirrorRepeat, Clamp ClampToEdge, Border ClampToBorder, MirrorOnce ClampToEdge
});

fn blend_component(BlendEquation { src, dest, op }: BlendEquation) -> wgpu::BlendComponent {
    // These ignore their factors, which WebGPU then wants to be 1.
    let factor = |factor| {
        blend_factor(if matches!(op, BlendOp::Min | BlendOp::Max) { BlendFactor::One } else { factor })
    };
    wgpu::BlendComponent { src_factor: factor(src), dst_factor: factor(dest), operation: blend_operation(op) }
}

fn stencil_face(face: StencilFace) -> wgpu::StencilFaceState {
    let [fail_op, depth_fail_op, pass_op] =
        [face.fail_op, face.depth_fail_op, face.pass_op].map(stencil_operation);
    wgpu::StencilFaceState { compare: compare(face.func), fail_op, depth_fail_op, pass_op }
}

pub(super) fn index_format(indices: IndexSlice<'_>) -> wgpu::IndexFormat {
    if matches!(indices, IndexSlice::U16(_)) { wgpu::IndexFormat::Uint16 } else { wgpu::IndexFormat::Uint32 }
}

/// What a draw's primitives become, unless the GPU's own rules for them are Direct3D's.
fn expansion(
    pipeline_state: &PipelineState,
    draw: &DrawCall<'_>,
    framebuffer: &Framebuffer,
) -> Result<Option<Expansion>> {
    let (rasterizer, corners) = (&pipeline_state.state.rasterizer, draw.topology.corners());
    let shape = match corners {
        1 if rasterizer.point_size == 1.0 && framebuffer.samples == 1 => return Ok(None),
        3 if rasterizer.fill_mode == FillMode::Solid => return Ok(None),
        1 => ExpandedShape::Square,
        _ if rasterizer.multisample_enable => ExpandedShape::WideLine,
        _ if framebuffer.samples > 1 => return lacks("aliased lines with MSAA: set `multisample_enable`"),
        _ => ExpandedShape::ThinLine,
    };
    Ok(Some(Expansion {
        shape,
        corners,
        index_buffer: None,
        cull_mode: if corners == 3 { rasterizer.cull_mode } else { CullMode::None },
        front_counter_clockwise: rasterizer.front_counter_clockwise,
        clips_depth: rasterizer.depth_clip_enable,
        depth_steps: framebuffer.depth.and_then(Format::depth_steps).map_or(0, |steps| steps as u32),
    }))
}

impl PipelineKey {
    pub fn new(
        context: &Context,
        pipeline_state: &PipelineState,
        draw: &DrawCall<'_>,
        framebuffer: &Framebuffer,
        bias_scale: f32,
    ) -> Result<Self> {
        let state = &pipeline_state.state;
        let outputs = draw.reflection().outputs;
        let samples = framebuffer.samples as u32;
        let rasterizer = &state.rasterizer;
        let tests = &state.depth_stencil;
        let expansion = expansion(pipeline_state, draw, framebuffer)?;
        let is_triangles = expansion.is_none() && draw.topology.corners() == 3;
        if !rasterizer.depth_clip_enable {
            context.require(Features::DEPTH_CLIP_CONTROL, "drawing with `depth_clip_enable` off")?;
        }
        let topology =
            if expansion.is_some() { wgpu::PrimitiveTopology::TriangleList } else { topology(draw.topology) };
        let primitive = wgpu::PrimitiveState {
            topology,
            strip_index_format: draw.indices.filter(|_| topology.is_strip()).map(index_format),
            front_face: if rasterizer.front_counter_clockwise {
                wgpu::FrontFace::Ccw
            } else {
                wgpu::FrontFace::Cw
            },
            cull_mode: match rasterizer.cull_mode {
                CullMode::Front if is_triangles => Some(wgpu::Face::Front),
                CullMode::Back if is_triangles => Some(wgpu::Face::Back),
                _ => None,
            },
            unclipped_depth: !rasterizer.depth_clip_enable,
            ..Default::default()
        };
        let stencil = wgpu::StencilState {
            front: stencil_face(tests.front_face),
            back: stencil_face(tests.back_face),
            read_mask: tests.stencil_read_mask.into(),
            write_mask: tests.stencil_write_mask.into(),
        };
        let bias = wgpu::DepthBiasState {
            constant: (f64::from(rasterizer.depth_bias) * f64::from(bias_scale)).round() as i32,
            slope_scale: rasterizer.slope_scaled_depth_bias,
            clamp: rasterizer.depth_bias_clamp,
        };
        let depth_stencil = framebuffer.depth.map(|format| wgpu::DepthStencilState {
            format: format.to_wgpu(),
            depth_write_enabled: format.is_depth().then_some(tests.depth_enable && tests.depth_write),
            depth_compare: format.is_depth().then_some(compare(if tests.depth_enable {
                tests.depth_func
            } else {
                Compare::Always
            })),
            stencil: if tests.stencil_enable { stencil } else { Default::default() },
            bias: if is_triangles { bias } else { Default::default() },
        });

        let (mut targets, mut is_dual_source) = (Vec::new(), false);
        for (index, (&format, target)) in
            framebuffer.color_formats.iter().zip(&state.blend.targets).enumerate()
        {
            let blend = target.blend.filter(|_| index < outputs && !format.is_integer());
            if blend.is_some() && format.bits()[0] == 32 {
                context.require(Features::FLOAT32_BLENDABLE, "blending into 32-bit floats")?;
            }
            let blend = blend.map(|blend| wgpu::BlendState {
                color: blend_component(blend.color),
                alpha: blend_component(blend.alpha),
            });
            let factors = blend
                .iter()
                .flat_map(|blend| [blend.color, blend.alpha])
                .flat_map(|part| [part.src_factor, part.dst_factor]);
            is_dual_source |= factors.into_iter().any(|factor| factor.ref_second_blend_source());
            let bits = (0..4)
                .filter(|&channel| {
                    index < outputs
                        && draw.reflection().skipped_outputs >> index & 1 == 0
                        && target.write_mask.0[channel]
                })
                .map(|channel| 1 << channel)
                .sum();
            let write_mask = wgpu::ColorWrites::from_bits_truncate(bits);
            targets.push(Some(wgpu::ColorTargetState { format: format.to_wgpu(), blend, write_mask }));
        }
        if is_dual_source {
            context.require(Features::DUAL_SOURCE_BLENDING, "blending with a second source")?;
        }
        // wgpu passes no sample mask on to Metal.
        if state.blend.sample_mask.trailing_ones() < samples
            && context.adapter.get_info().backend == wgpu::Backend::Metal
        {
            return lacks("a sample mask");
        }
        // The shader turns alpha into coverage, since GPUs dither it in ways of their own.
        let multisample = wgpu::MultisampleState {
            count: samples,
            mask: state.blend.sample_mask.into(),
            alpha_to_coverage_enabled: false,
        };
        let coverage_samples = pipeline_state.alpha_to_coverage.then_some(samples);
        let signed_targets = (0..)
            .zip(&framebuffer.color_formats)
            .map(|(index, format)| u8::from(format.numeric() == Numeric::Sint) << index)
            .sum();
        let variant = Variant {
            expansion,
            targets: outputs.min(targets.len()),
            signed_targets,
            is_dual_source,
            coverage_samples,
        };
        Ok(Self { variant, primitive, depth_stencil, multisample, targets })
    }
}

pub(super) fn sampler(context: &Context, sampler: &Sampler, compares: bool) -> Result<wgpu::Sampler> {
    let border_color = match sampler.border_color {
        _ if !sampler.address.contains(&AddressMode::Border) => None,
        color if color == Vec4::ZERO => Some(wgpu::SamplerBorderColor::TransparentBlack),
        color if color == Vec4::ONE => Some(wgpu::SamplerBorderColor::OpaqueWhite),
        _ => return lacks("a border other than all 0 or all 1, in WGSL or in a comparison"),
    };
    if border_color.is_some() {
        context.require(Features::ADDRESS_MODE_CLAMP_TO_BORDER, "the address mode `Border`")?;
    }
    if sampler.max_anisotropy > 1
        && [sampler.min_filter, sampler.mag_filter, sampler.mip_filter].contains(&Filter::Point)
    {
        return lacks("anisotropy with a point filter");
    }
    let [address_mode_u, address_mode_v, address_mode_w] = sampler.address.map(address_mode);
    let least = sampler.min_lod.clamp(0.0, 32.0);
    let descriptor = wgpu::SamplerDescriptor {
        label: None,
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: filter(sampler.mag_filter),
        min_filter: filter(sampler.min_filter),
        mipmap_filter: mip_filter(sampler.mip_filter),
        lod_min_clamp: least,
        lod_max_clamp: sampler.max_lod.clamp(least, 32.0),
        compare: compares.then(|| compare(sampler.comparison)),
        anisotropy_clamp: sampler.max_anisotropy as u16,
        border_color,
    };
    context.checked(|| Ok(context.device.create_sampler(&descriptor)))
}
