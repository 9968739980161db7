//! The output merger: depth, stencil, blending and several targets.

use image::RgbaImage;
use rastrum::Result;
use rastrum::prelude::*;

use super::paint::*;
use super::textures::{Read, sampled};

const ANY_DEPTH: State = TWO_SIDED.with_depth(Compare::Always, false);

/// Green bars that are nearer than, level with and farther than a red one, under each comparison.
pub fn depth_tests(device: Device) -> Result<RgbaImage> {
    use Compare::*;
    sheet(
        4,
        [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always].map(|func| {
            cell(&device, 1, |pass| {
                Paint::rectangle([-0.9, -0.4, 0.9, 0.4], [0.5; 2], RED).draw(pass, &State::DEFAULT)?;
                let bar = |(left, depth): (f32, f32)| {
                    Paint::rectangle([left, -0.8, left + 0.4, 0.8], [depth; 2], GREEN)
                };
                [(-0.8, 0.25), (-0.2, 0.5), (0.4, 0.75)]
                    .map(bar)
                    .into_iter()
                    .try_for_each(|bar| bar.draw(pass, &State::DEFAULT.with_depth(func, true)))
            })
        }),
    )
}

/// A green ramp rises through a red bar. No bias, a constant one, a sloped one and a clamped one move
/// where they meet: with float depth, and then with 24 bits.
pub fn depth_bias(device: Device) -> Result<RgbaImage> {
    let biases = [(0, 0.0, 0.0), (-2_000_000, 0.0, 0.0), (0, 20.0, 0.0), (0, 20.0, 0.05)];
    let cases = [Format::Depth32Float, Format::Depth24Stencil8]
        .into_iter()
        .flat_map(|format| biases.map(|bias| (format, bias)));
    sheet(
        4,
        cases.map(|(format, (depth_bias, slope_scaled_depth_bias, depth_bias_clamp))| {
            let mut picture = RgbaImage::new(CELL[0], CELL[1]);
            let attachments =
                Attachments::new().color(Target::from(&mut picture).srgb(false), Load::Clear(BACKGROUND));
            let mut pass = device.pass(attachments.depth(Target::transient(format), Load::Clear(1.0)))?;
            Paint::rectangle([-1.0, -0.4, 1.0, 0.4], [0.5; 2], RED).draw(&mut pass, &State::DEFAULT)?;
            let rasterizer = RasterizerState {
                depth_bias,
                slope_scaled_depth_bias,
                depth_bias_clamp,
                ..RasterizerState::DEFAULT
            };
            Paint::rectangle([-0.9, -0.8, 0.9, 0.8], [0.2, 0.8], GREEN)
                .draw(&mut pass, &State { rasterizer, ..State::DEFAULT })?;
            pass.run().map(|()| picture)
        }),
    )
}

/// From a stencil of 0, two overlapping front faces apply each operation with a reference of 2, and a back
/// face inverts. Then 1 is painted red, 2 green, 254 blue and 255 yellow.
pub fn stencil(device: Device) -> Result<RgbaImage> {
    use StencilOp::*;
    let state = |front_face, back_face, stencil_ref| State {
        depth_stencil: DepthStencilState {
            stencil_enable: true,
            stencil_ref,
            front_face,
            back_face,
            ..ANY_DEPTH.depth_stencil
        },
        ..ANY_DEPTH
    };
    sheet(
        4,
        [Keep, Zero, Replace, IncrSat, DecrSat, Invert, Incr, Decr].map(|pass_op| {
            cell(&device, 1, |pass| {
                let writes = state(
                    StencilFace { pass_op, ..StencilFace::DEFAULT },
                    StencilFace { pass_op: Invert, ..StencilFace::DEFAULT },
                    2,
                );
                for corners in [[0.9, -0.9, -0.9, -0.4], [-0.8, -0.6, 0.3, 0.5], [-0.3, -0.1, 0.8, 0.9]] {
                    Paint::rectangle(corners, [0.5; 2], Vec4::splat(0.3).with_w(1.0)).draw(pass, &writes)?;
                }
                let equal = StencilFace { func: Compare::Equal, ..StencilFace::DEFAULT };
                let show = |(value, color)| {
                    Paint::rectangle([-1.0, -1.0, 1.0, 1.0], [0.5; 2], color)
                        .draw(pass, &state(equal, equal, value))
                };
                [(1, RED), (2, GREEN), (254, BLUE), (255, YELLOW)].into_iter().try_for_each(show)
            })
        }),
    )
}

/// A triangle of changing alpha over two half-transparent bars.
fn blended(device: &Device, target: TargetBlend) -> Result<RgbaImage> {
    cell(device, 1, |pass| {
        Paint::rectangle([-1.0, -0.7, 1.0, -0.2], [0.5; 2], BLUE.with_w(0.3)).draw(pass, &ANY_DEPTH)?;
        Paint::rectangle([-1.0, 0.0, 1.0, 0.5], [0.5; 2], YELLOW.with_w(0.7)).draw(pass, &ANY_DEPTH)?;
        let blend =
            BlendState { targets: [target; _], constant: vec4(0.2, 0.9, 0.6, 0.5), ..BlendState::DEFAULT };
        let triangle = Paint::new(
            &[[-0.9, -0.9, 0.5], [0.0, 0.9, 0.5], [0.9, -0.9, 0.5]],
            &[RED.with_w(0.1), GREEN.with_w(0.6), Vec4::ONE],
        );
        triangle.draw(pass, &State { blend, ..ANY_DEPTH })
    })
}

/// Each factor on the source, with the next one on the destination.
pub fn blend_factors(device: Device) -> Result<RgbaImage> {
    use BlendFactor::*;
    let factors = [
        SrcAlphaSat,
        Zero,
        One,
        SrcColor,
        InvSrcColor,
        SrcAlpha,
        InvSrcAlpha,
        DestColor,
        InvDestColor,
        DestAlpha,
        InvDestAlpha,
        Constant,
        InvConstant,
        Zero,
    ];
    sheet(
        5,
        factors.windows(2).map(|pair| {
            let blend = Blend { color: BlendEquation::add(pair[0], pair[1]), alpha: Blend::ALPHA.alpha };
            blended(&device, TargetBlend { blend: Some(blend), ..TargetBlend::DEFAULT })
        }),
    )
}

/// Each operation on colour, with `Max` on alpha; the three presets; and two write masks.
pub fn blend_operations(device: Device) -> Result<RgbaImage> {
    use BlendOp::*;
    let equation = |op| BlendEquation { op, ..BlendEquation::add(BlendFactor::One, BlendFactor::One) };
    let blends =
        [Add, Subtract, RevSubtract, Min, Max].map(|op| Blend { color: equation(op), alpha: equation(Max) });
    let blends = blends.into_iter().chain([Blend::ALPHA, Blend::PREMULTIPLIED, Blend::ADDITIVE]);
    let masks = [[true, false, false, false], [false, true, true, true]]
        .map(|mask| TargetBlend { blend: None, write_mask: WriteMask(mask) });
    let targets = blends.map(|blend| TargetBlend { blend: Some(blend), ..TargetBlend::DEFAULT }).chain(masks);
    sheet(5, targets.map(|target| blended(&device, target)))
}

struct Four;

shader!(
    impl Shader for Four {
        type Varyings<L: Lanes> = (Float3<L>, Int<L>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let (corner, shift) = (vertex.read([vec2(-0.9, -0.9), vec2(-0.4, 0.6), vec2(0.2, -0.8)]), vertex.instance_id().to_float() * 0.3);
            let color = vertex.read([Vec3::X, Vec3::Y, Vec3::Z]);
            ((corner + vec2(1.0, 0.5) * shift).extend(color.y * 0.5 + shift * 0.4).extend(1.0), (color, vertex.instance_id() + 1))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (color, id): Self::Varyings<L>) -> (Float4<L>, Float4<L>, Float<L>, Int<L>) {
            (color.extend(1.0), (1.0 - color).extend(1.0), color.y, id)
        }
    }
);

/// Four targets of one pass and its depth, each sampled by a later pass; and the first, kept and drawn over.
pub fn several_targets(device: Device) -> Result<RgbaImage> {
    use Format::*;
    let [a, b, c, d, e] = [Rgba8Srgb, Rgba16Float, R32Float, R32Uint, Depth32Float]
        .map(|format| Texture::new(format, (CELL[0], CELL[1])));
    let [mut bytes, mut halves, mut floats, mut ids, mut depth] = [a?, b?, c?, d?, e?];
    let clear = Load::Clear(BACKGROUND);
    let attachments = Attachments::new()
        .color(&mut bytes, clear)
        .color(&mut halves, clear)
        .color(&mut floats, clear)
        .color(&mut ids, clear);
    let mut pass = device.pass(attachments.depth(&mut depth, Load::Clear(1.0)))?;
    pass.draw(Four, Draw::vertices(0..3).instances(0..3))?;
    pass.run()?;

    let mut kept = bytes.clone();
    let mut pass =
        device.pass(Attachments::new().color(&mut kept, Load::Keep).depth(&mut depth, Load::Keep))?;
    Paint::rectangle([-1.0, -0.4, 1.0, 0.0], [0.3; 2], YELLOW).draw(&mut pass, &State::DEFAULT)?;
    pass.run()?;
    let read =
        |texture: &Texture| if texture.format() == R32Uint { Read::Integers } else { Read::Level(0.0) };
    sheet(
        3,
        [bytes, halves, floats, ids, depth, kept]
            .map(|texture| sampled(&device, &texture, Sampler::POINT, read(&texture))),
    )
}
