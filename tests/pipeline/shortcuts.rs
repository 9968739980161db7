//! Scenes made for the shortcuts that random ones seldom reach. Each must change no bit.

use rastrum::prelude::*;

use crate::support::Noise;

const SIZE: [u32; 2] = [150, 90];

struct Strokes<'a> {
    positions: &'a [Vec4],
    colors: &'a [Vec4],
    /// What the pixel function returns unchanged, if present.
    texture: Option<(&'a Texture, Sampler)>,
}

shader!(
    impl Shader for Strokes<'_> {
        type Varyings<L: Lanes> = Float4<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float4<L>) {
            (vertex.read(self.positions), vertex.read(self.colors))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, color: Float4<L>) -> Float4<L> {
            match &self.texture {
                Some((texture, sampler)) => texture.sample(sampler, color.xy()),
                None => color,
            }
        }
    }
);

/// Draws a few thousand vertices, each within `step` of the last, with and without shortcuts.
#[track_caller]
fn agrees(format: Format, topology: Topology, state: State, step: f32, texture: Option<(&Texture, Sampler)>) {
    let (mut noise, mut at) = (Noise(7), Vec3::ZERO);
    let position = |index| {
        at = if index % 6 == 0 { noise.vec3(-1.05, 1.05) } else { at + noise.vec3(-step, step) };
        at.with_z(at.z * 0.55 + 0.5).extend(1.0) * noise.between(0.5, 2.0)
    };
    let positions: Vec<_> = (0..if texture.is_some() { 300 } else { 6000 }).map(position).collect();
    let colors: Vec<_> = positions.iter().map(|_| noise.vec4(-0.1, 1.1)).collect();
    let [quick, plain] = [true, false].map(|takes_shortcuts| {
        let device = Device::new().deferred_shading(takes_shortcuts);
        let [mut color, mut depth] =
            [format, Format::Depth32Float].map(|format| Texture::new(format, (SIZE[0], SIZE[1])).unwrap());
        let attachments =
            Attachments::new().color(&mut color, Load::Clear(Vec4::W)).depth(&mut depth, Load::Clear(0.9));
        let mut pass = device.pass(attachments).unwrap();
        let draw = Draw::vertices(0..positions.len()).topology(topology).state(&state);
        pass.draw(Strokes { positions: &positions, colors: &colors, texture }, draw).unwrap();
        pass.run().unwrap();
        [color, depth].map(|target| target.to_bytes().unwrap())
    });
    assert!(plain[0].chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count() > 500, "too little is drawn");
    assert!(quick == plain, "{format:?}, {topology:?}, a step of {step}, {state:?}");
}

#[test]
fn small_points() {
    for (size, compare) in
        [(1.0, Compare::Less), (1.5, Compare::Always), (2.0, Compare::LessEqual), (4.0, Compare::Less)]
    {
        let mut state = State::DEFAULT.with_depth(compare, compare != Compare::Always);
        state.rasterizer.point_size = size;
        state.scissor = Some(Rect { left: 3, top: 5, right: 141, bottom: 83 });
        agrees(Format::Rgba8Srgb, Topology::PointList, state, 0.1, None);
    }
}

#[test]
fn short_lines() {
    for step in [0.01, 0.04, 0.2] {
        agrees(Format::Rgba8, Topology::LineList, State::DEFAULT, step, None);
        agrees(Format::Rgba8Srgb, Topology::LineStrip, State::DEFAULT, step, None);
    }
}

#[test]
fn blended_texels() {
    let mut noise = Noise(3);
    let mut texel = || noise.vec4(0.0, 1.0).with_w(noise.pick(&[0.0, 0.3, 0.8, 1.0, 1.0]));
    let texels: Vec<_> = (0..64 * 64).map(|_| texel()).collect();
    let state = State::DEFAULT.with_blend(Blend::ALPHA).with_depth(Compare::Less, false);
    for format in [Format::Rgba8, Format::Rgba8Srgb] {
        let texture = Texture::from_colors(format, (64, 64), &texels).unwrap();
        for sampler in [Sampler::POINT, Sampler::BILINEAR] {
            agrees(format, Topology::TriangleList, state, 0.7, Some((&texture, sampler)));
        }
    }
}

/// A texture that is filtered often is laid out anew, and must forget that when it changes.
#[test]
fn busy_textures() {
    let mut noise = Noise(5);
    let mut texels = || (0..13 * 7).map(|_| noise.vec4(0.0, 1.0)).collect::<Vec<_>>();
    let corners = [vec4(-1.0, -1.0, 0.0, 1.0), vec4(-4.0, 12.0, 0.0, 4.0), vec4(3.0, -1.0, 0.0, 1.0)];
    let draw = |texture: &Texture, sampler| {
        let (device, mut pixels) = (Device::new(), [0; 8 * 8 * 4]);
        let mut pass =
            device.pass(Attachments::new().color(Target::rgba8(&mut pixels, 8, 8), Load::Keep)).unwrap();
        let colors = &[vec4(-0.6, -0.7, 0.0, 0.0), vec4(-0.2, 9.0, 0.0, 0.0), vec4(3.0, 0.1, 0.0, 0.0)];
        pass.draw(
            Strokes { positions: &corners, colors, texture: Some((texture, sampler)) },
            Draw::vertices(0..3),
        )
        .unwrap();
        pass.run().map(|()| pixels).unwrap()
    };
    for format in [Format::Rgba8, Format::Rgba8Srgb] {
        for mode in [AddressMode::Wrap, AddressMode::Mirror, AddressMode::Clamp] {
            let make =
                |texels: &[Vec4]| Texture::from_colors(format, (13, 7), texels).unwrap().with_mips().unwrap();
            let (sampler, mut busy, other) =
                (Sampler::TRILINEAR.with_address(mode), make(&texels()), make(&texels()));
            let first = draw(&busy, sampler);
            assert!((0..40).all(|_| draw(&busy, sampler) == first), "{format:?}, {mode:?}");
            busy.write(0, [0; 3], [13, 7, 1], &other.read(0, 0).unwrap()).unwrap();
            busy.generate_mips().unwrap();
            assert!(draw(&busy, sampler) == draw(&other, sampler) && draw(&busy, sampler) != first);
        }
    }
}
