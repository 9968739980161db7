//! Random state. Each part is often the default, and shrinks towards it.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{bool, option};
use rastrum::MAX_TARGETS;
use rastrum::prelude::*;

use crate::support::{Paint, Varying};

pub fn one_of<T: Clone + Debug + 'static>(items: &[T]) -> BoxedStrategy<T> {
    select(items.to_vec()).boxed()
}

/// `usual`, or with the given chance something from `other`.
fn sometimes<T: Clone + Debug + 'static>(
    chance: f64,
    usual: T,
    other: impl Strategy<Value = T> + 'static,
) -> BoxedStrategy<T> {
    option::weighted(chance, other).prop_map(move |value| value.unwrap_or(usual.clone())).boxed()
}

/// Sixteenths from a little below 0 to a little above 1.
pub fn color() -> BoxedStrategy<Vec4> {
    prop::array::uniform4(-2..=18).prop_map(|steps| Vec4::from(steps.map(|step| step as f32 / 16.0))).boxed()
}

fn compare() -> BoxedStrategy<Compare> {
    use Compare::*;
    one_of(&[Always, Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, Never])
}

fn rasterizer() -> impl Strategy<Value = RasterizerState> {
    let bias = (one_of(&[0, 40, -3000, 500_000]), one_of(&[0.0, 1.0, -2.5]), one_of(&[0.0, 0.01, -0.01]));
    let lines = (bool::weighted(0.3), one_of(&[1.4, 0.5, 6.0]), one_of(&[1.0, 0.5, 2.0, 3.25, 70.0]));
    let cull = one_of(&[CullMode::None, CullMode::None, CullMode::Back, CullMode::Front]);
    (bool::weighted(0.15), cull, bool::ANY, bool::weighted(0.3), sometimes(0.3, (0, 0.0, 0.0), bias), lines)
        .prop_map(|(is_wireframe, cull_mode, front_counter_clockwise, clamps_depth, bias, lines)| {
            RasterizerState {
                fill_mode: if is_wireframe { FillMode::Wireframe } else { FillMode::Solid },
                cull_mode,
                front_counter_clockwise,
                depth_bias: bias.0,
                slope_scaled_depth_bias: bias.1,
                depth_bias_clamp: bias.2,
                depth_clip_enable: !clamps_depth,
                multisample_enable: lines.0,
                line_width: lines.1,
                point_size: lines.2,
            }
        })
}

fn stencil_face() -> impl Strategy<Value = StencilFace> {
    use StencilOp::*;
    let op = || one_of(&[Keep, Zero, Replace, IncrSat, DecrSat, Invert, Incr, Decr]);
    (sometimes(0.6, Compare::Always, compare()), op(), op(), op()).prop_map(
        |(func, fail_op, depth_fail_op, pass_op)| StencilFace { func, fail_op, depth_fail_op, pass_op },
    )
}

pub fn stencil_value() -> BoxedStrategy<u8> {
    one_of(&[0, 1, 2, 0x5a, 0x80, 254, 255])
}

fn depth_stencil() -> impl Strategy<Value = DepthStencilState> {
    let mask = || sometimes(0.4, 0xff, any::<u8>());
    let stencil = (mask(), mask(), stencil_value(), stencil_face(), stencil_face());
    let depth =
        sometimes(0.5, (true, true, Compare::Less), (bool::weighted(0.8), bool::weighted(0.7), compare()));
    (depth, option::weighted(0.4, stencil)).prop_map(|((depth_enable, depth_write, depth_func), stencil)| {
        let state = DepthStencilState { depth_enable, depth_write, depth_func, ..DepthStencilState::DEFAULT };
        stencil.map_or(
            state,
            |(stencil_read_mask, stencil_write_mask, stencil_ref, front_face, back_face)| DepthStencilState {
                stencil_enable: true,
                stencil_read_mask,
                stencil_write_mask,
                stencil_ref,
                front_face,
                back_face,
                ..state
            },
        )
    })
}

pub const BLEND_OPS: [BlendOp; 5] =
    [BlendOp::Add, BlendOp::Subtract, BlendOp::RevSubtract, BlendOp::Min, BlendOp::Max];
/// The last four read the second output.
pub const BLEND_FACTORS: [BlendFactor; 17] = {
    use BlendFactor::*;
    [
        One,
        Zero,
        SrcColor,
        InvSrcColor,
        SrcAlpha,
        InvSrcAlpha,
        DestColor,
        InvDestColor,
        DestAlpha,
        InvDestAlpha,
        SrcAlphaSat,
        Constant,
        InvConstant,
        Src1Color,
        InvSrc1Color,
        Src1Alpha,
        InvSrc1Alpha,
    ]
};

pub fn is_dual_source(blend: Blend) -> bool {
    let factors = [blend.color.src, blend.color.dest, blend.alpha.src, blend.alpha.dest];
    factors.iter().any(|factor| BLEND_FACTORS[13..].contains(factor))
}

fn blend() -> impl Strategy<Value = BlendState> {
    let equation = || {
        (one_of(&BLEND_FACTORS), one_of(&BLEND_FACTORS), one_of(&BLEND_OPS))
            .prop_map(|(src, dest, op)| BlendEquation { src, dest, op })
    };
    let blend = prop_oneof![
        one_of(&[Blend::ALPHA, Blend::PREMULTIPLIED, Blend::ADDITIVE]),
        (equation(), equation()).prop_map(|(color, alpha)| Blend { color, alpha }),
    ];
    let write_mask = sometimes(0.2, WriteMask::ALL, any::<[bool; 4]>().prop_map(WriteMask));
    (
        option::weighted(0.4, blend),
        write_mask,
        color(),
        bool::weighted(0.12),
        sometimes(0.15, u32::MAX, 0..256u32),
    )
        .prop_map(|(blend, write_mask, constant, alpha_to_coverage_enable, sample_mask)| BlendState {
            alpha_to_coverage_enable,
            targets: [TargetBlend { blend, write_mask }; MAX_TARGETS],
            constant,
            sample_mask,
        })
}

fn viewport() -> impl Strategy<Value = Viewport> {
    let quarters = |range: std::ops::Range<i32>| range.prop_map(|quarters| quarters as f32 / 4.0);
    let depths = one_of(&[(0.0, 1.0), (0.25, 0.75), (0.5, 0.5), (0.0, 0.5)]);
    (quarters(-120..160), quarters(-120..160), quarters(40..800), quarters(40..800), depths).prop_map(
        |(x, y, width, height, (min_depth, max_depth))| Viewport {
            x,
            y,
            width,
            height,
            min_depth,
            max_depth,
        },
    )
}

pub fn state() -> BoxedStrategy<State> {
    let scissor = (-10..70, -10..70, -2..140, -2..140).prop_map(|(left, top, width, height)| Rect {
        left,
        top,
        right: left + width,
        bottom: top + height,
    });
    let any = (
        rasterizer(),
        depth_stencil(),
        blend(),
        option::weighted(0.25, viewport()),
        option::weighted(0.2, scissor),
    )
        .prop_map(|(rasterizer, depth_stencil, blend, viewport, scissor)| State {
            rasterizer,
            depth_stencil,
            blend,
            viewport,
            scissor,
        });
    sometimes(0.8, State::DEFAULT.with_cull(CullMode::None), any)
}

pub fn paint() -> BoxedStrategy<Paint> {
    use Varying::*;
    let varying = one_of(&[
        Flat,
        Perspective,
        Perspective,
        NoPerspective,
        Centroid,
        CentroidNoPerspective,
        SystemValues,
    ]);
    (varying, bool::weighted(0.2), bool::weighted(0.12))
        .prop_map(|(varying, discards, blue_is_depth)| Paint {
            varying,
            discard_below: discards.then_some(0.4),
            blue_is_depth,
            ..Paint::default()
        })
        .boxed()
}

pub fn sampler() -> BoxedStrategy<Sampler> {
    use AddressMode::*;
    let filter = || one_of(&[Filter::Linear, Filter::Point]);
    let mode = || one_of(&[Clamp, Wrap, Mirror, MirrorOnce, Border]);
    let address = prop_oneof![mode().prop_map(|mode| [mode; 3]), [mode(), mode(), mode()]];
    let filters = prop_oneof![
        (filter(), filter()).prop_map(|(both, mip)| [both, both, mip]),
        [filter(), filter(), filter()]
    ];
    let limits = (one_of(&[f32::MIN, 0.0, 0.75, 2.0]), one_of(&[f32::MAX, 0.0, 0.25, 1.625]));
    (
        filters,
        address,
        sometimes(0.3, 0.0, -2.0..2.0f32),
        sometimes(0.3, (f32::MIN, f32::MAX), limits),
        compare(),
        color(),
    )
        .prop_map(
            |(
                [min_filter, mag_filter, mip_filter],
                address,
                mip_lod_bias,
                (min_lod, max_lod),
                comparison,
                border_color,
            )| {
                Sampler {
                    min_filter,
                    mag_filter,
                    mip_filter,
                    address,
                    mip_lod_bias,
                    max_anisotropy: 1,
                    comparison,
                    border_color,
                    min_lod,
                    max_lod,
                    texel_offset: [0; 3],
                }
            },
        )
        .boxed()
}
