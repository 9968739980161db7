//! Targets that are kept, resolved and read back, and state that the golden scenes leave out.

use rastrum::prelude::*;
use rastrum::{Error, Result};

use crate::gpu;
use crate::scenes::paint::{BLUE, GREEN, Paint, RED, TWO_SIDED};

const SIZE: u32 = 16;

/// Every byte of every sample.
fn contents(texture: &Texture) -> Vec<u8> {
    let parts = (0..texture.level_count())
        .flat_map(|level| (0..texture.shape().samples).map(move |sample| (level, sample)));
    parts.flat_map(|(level, sample)| texture.read(level, sample).unwrap()).collect()
}

#[track_caller]
fn agree(what: impl std::fmt::Debug, draw: impl Fn(&Device) -> Result<Vec<u8>>) {
    let [expected, actual] = [Device::new(), gpu()].map(|device| draw(&device).unwrap());
    // A driver may round a 24-bit depth either way each time that it is copied, and MSAA takes three copies.
    let apart: Vec<_> = expected.iter().zip(&actual).filter(|(a, b)| a.abs_diff(**b) > 3).collect();
    assert!(expected.len() == actual.len() && apart.is_empty(), "{what:?}: {apart:?}");
}

/// Its edges pass through no sample.
fn wedge(depth: f32, color: Vec4) -> Paint {
    Paint::new(&[[-0.91, -0.83, depth], [0.07, 0.93, depth], [0.87, -0.61, depth]], &[color])
}

#[test]
fn every_colour_format_is_kept_with_and_without_samples() {
    use Format::*;
    for format in
        [R8, Rg8, Rgba8, Rgba8Srgb, Bgra8Srgb, R16Float, Rg16Float, Rgba16Float, R32Float, Rgba32Float]
    {
        for (kept, drawn) in [(1, 1), (4, 4), (1, 4)] {
            agree((format, kept, drawn), |device| {
                let colors: Vec<_> = (0..SIZE * SIZE).map(|at| Vec4::splat((at % 5) as f32 / 4.0)).collect();
                let mut target =
                    Texture::from_colors(format, Shape::multisampled(SIZE, SIZE, kept), &colors)?;
                let mut pass =
                    device.pass(Attachments::new().color(&mut target, Load::Keep).samples(drawn))?;
                wedge(0.5, vec4(1.0, 0.5, 0.25, 1.0)).draw(&mut pass, &State::DEFAULT)?;
                pass.run().map(|()| contents(&target))
            });
        }
    }
}

#[test]
fn depth_and_stencil_go_there_and_back() {
    let face =
        StencilFace { pass_op: StencilOp::Incr, depth_fail_op: StencilOp::Invert, ..StencilFace::DEFAULT };
    let depth_stencil = DepthStencilState { front_face: face, ..DepthStencilState::DEFAULT };
    for format in [Format::Depth32Float, Format::Depth24Stencil8, Format::Depth32FloatStencil8] {
        for (kept, drawn) in [(1, 1), (4, 4), (1, 4)] {
            agree((format, kept, drawn), |device| {
                let texel = |at: u32| match (format, [0.25f32, 0.75][at as usize % 2]) {
                    (Format::Depth24Stencil8, depth) => {
                        [((depth * 16_777_200.0) as u32 + 100) | (at << 24), 0]
                    }
                    (_, depth) => [depth.to_bits(), at],
                };
                let bytes: Vec<u8> = (0..SIZE * SIZE)
                    .flat_map(|at| texel(at).map(u32::to_le_bytes).concat()[..format.texel_bytes()].to_vec())
                    .collect();
                let mut target = Texture::from_bytes(format, Shape::multisampled(SIZE, SIZE, kept), &bytes)?;
                let mut pass =
                    device.pass(Attachments::new().depth(&mut target, Load::Keep).samples(drawn))?;
                let depth_stencil =
                    DepthStencilState { stencil_enable: format.has_stencil(), ..depth_stencil };
                wedge(0.4, RED).draw(&mut pass, &State { depth_stencil, ..State::DEFAULT })?;
                pass.run().map(|()| contents(&target))
            });
        }
    }
}

#[test]
fn a_stencil_alone_and_a_read_only_depth_buffer() {
    agree("a stencil", |device| {
        let (mut target, mut state) = (
            Texture::from_fn(Format::Stencil8, SIZE, SIZE, |x, _| Vec4::splat(x as f32 * 9.0))?,
            State::DEFAULT,
        );
        (state.depth_stencil.stencil_enable, state.depth_stencil.front_face.pass_op) =
            (true, StencilOp::Invert);
        let mut pass = device.pass(Attachments::new().depth(&mut target, Load::Keep).samples(4))?;
        wedge(0.4, RED).draw(&mut pass, &state)?;
        pass.run().map(|()| contents(&target))
    });
    agree("read-only", |device| {
        let depth = Texture::from_fn(Format::Depth16, SIZE, SIZE, |x, _| Vec4::splat(x as f32 / 17.0))?;
        let mut target = Texture::new(Format::Rgba8, (SIZE, SIZE))?;
        let mut pass = device.pass(
            Attachments::new().color(&mut target, Load::Keep).depth(Target::read_only(&depth), Load::Keep),
        )?;
        wedge(0.4, RED).draw(&mut pass, &State::DEFAULT.with_depth(Compare::Less, false))?;
        pass.run().map(|()| contents(&target))
    });
}

#[test]
fn one_level_of_one_layer_changes() {
    for shape in [Shape::array(SIZE, SIZE, 4), Shape::cube(SIZE), Shape::volume(SIZE, SIZE, 4)] {
        agree(shape, |device| {
            let bytes: Vec<u8> = (0..SIZE * SIZE * shape.layers * 4).map(|at| (at * 7) as u8).collect();
            let mut target = Texture::from_bytes_with_mips(Format::Rgba8, shape, &bytes)?;
            let mut pass =
                device.pass(Attachments::new().color(Target::part(&mut target, 1, 1), Load::Clear(BLUE)))?;
            wedge(0.5, GREEN).draw(&mut pass, &State::DEFAULT)?;
            pass.run().map(|()| contents(&target))
        });
    }
}

fn pixels(device: &Device, draw: impl FnOnce(&mut Pass<'_>) -> Result<()>) -> Result<Vec<u8>> {
    let mut words = [0x0020_4080; 64 * 64];
    let mut pass = device
        .pass(Attachments::new().color(Target::zero_rgb(&mut words, 64, 64), Load::Keep).with_depth())?;
    draw(&mut pass)?;
    pass.run().map(|()| words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

#[test]
fn lists_restart_and_wireframes_cull() {
    let points = [
        [-0.91, -0.83, 0.5],
        [-0.52, 0.77, 0.5],
        [-0.13, -0.71, 0.5],
        [0.11, -0.87, 0.5],
        [0.93, -0.64, 0.5],
        [0.43, 0.81, 0.5],
    ];
    let paint = Paint::new(&points, &[GREEN]);
    for topology in [Topology::PointList, Topology::LineList, Topology::TriangleList, Topology::TriangleStrip]
    {
        for (cull_mode, front_counter_clockwise) in [
            (CullMode::None, false),
            (CullMode::Back, false),
            (CullMode::Back, true),
            (CullMode::Front, true),
        ] {
            for fill_mode in [FillMode::Solid, FillMode::Wireframe] {
                let rasterizer = RasterizerState {
                    fill_mode,
                    cull_mode,
                    front_counter_clockwise,
                    point_size: 3.0,
                    ..RasterizerState::DEFAULT
                };
                let state = State { rasterizer, ..State::DEFAULT };
                let draw = Draw::indexed(&[9, 1, 2, 3, 4, u16::MAX, 4, 5, 6])
                    .range(1..9)
                    .base_vertex(-1)
                    .topology(topology)
                    .state(&state);
                agree((topology, rasterizer), |device| {
                    pixels(device, |pass| pass.draw(paint.clone(), draw.clone()))
                });
            }
        }
    }
}

#[test]
fn many_points_keep_their_order_across_instances() {
    let points: Vec<_> = (0..20_000)
        .map(|at| [(at % 141) as f32 / 80.0 - 0.903, (at / 141) as f32 / 80.0 - 0.903, 0.5])
        .collect();
    let paint = Paint { step: vec4(0.0, -0.5, 0.0, 0.0), ..Paint::new(&points, &[RED, GREEN, BLUE]) };
    let mut state = TWO_SIDED.with_depth(Compare::Always, false);
    state.rasterizer.point_size = 2.0;
    let draw = Draw::vertices(0..points.len()).topology(Topology::PointList).instances(0..2).state(&state);
    agree("points", |device| pixels(device, |pass| pass.draw(paint.clone(), draw.clone())));
}

struct TwoSources;

shader!(
    impl Shader for TwoSources {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]).extend(0.0).extend(1.0), ())
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (): ()) -> (Float4<L>, Float4<L>) {
            (Float4::splat(RED), Float4::splat(BLUE))
        }
    }
);

#[test]
fn two_sources_blend() {
    let color = BlendEquation::add(BlendFactor::Src1Color, BlendFactor::InvSrc1Color);
    let state = State::DEFAULT.with_blend(Blend { color, ..Blend::ALPHA });
    agree("two sources", |device| {
        pixels(device, |pass| pass.draw(TwoSources, Draw::vertices(0..3).state(&state)))
    });
}

#[test]
fn what_cannot_be_drawn_is_named_and_changes_nothing() {
    let (device, mut target) = (gpu(), Texture::from_bytes(Format::R8, (1, 1), &[7]).unwrap());
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Clear(RED)).samples(4)).unwrap();
    wedge(0.5, RED).draw_as(&mut pass, Topology::LineStrip, &State::DEFAULT).unwrap();
    assert!(matches!(pass.run(), Err(Error::GpuLacks(what)) if what.contains("multisample_enable")));
    assert_eq!(target.to_bytes().unwrap(), [7]);
}

#[test]
fn msaa_into_a_volume_is_named() {
    let (device, mut volume) = (gpu(), Texture::new(Format::Rgba8, Shape::volume(4, 4, 4)).unwrap());
    for load in [Load::Keep, Load::Clear(RED)] {
        let pass = device.pass(Attachments::new().color(Target::part(&mut volume, 0, 2), load).samples(4));
        assert!(matches!(pass.unwrap().run(), Err(Error::GpuLacks(what)) if what.contains("volume")));
    }
}
