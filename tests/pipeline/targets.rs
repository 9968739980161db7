//! Attachments: several at once, none for colour, the caller's pixels, and what passes hand on.

use rastrum::prelude::*;

use crate::support::{
    Call, Instruction, Noise, Query, Scene, WHOLE_SCREEN, assert_near, look_up, run_triangle,
};

const SIZE: (u32, u32) = (69, 67);
const PATCH: Rect = Rect { left: 3, top: 2, right: 66, bottom: 65 };

fn is_in_patch(at: usize) -> bool {
    let (x, y) = (at as i32 % SIZE.0 as i32, at as i32 / SIZE.0 as i32);
    (PATCH.left..PATCH.right).contains(&x) && (PATCH.top..PATCH.bottom).contains(&y)
}

fn patch(color: Vec4) -> Call {
    let mut call = Call::triangles(&WHOLE_SCREEN, color);
    call.state.scissor = Some(PATCH);
    call
}

fn run(attachments: Attachments<'_>, call: &Call) {
    let device = Device::new();
    let mut pass = device.pass(attachments).unwrap();
    call.record(&mut pass, None).unwrap();
    pass.run().unwrap();
}

struct EightOutputs;
struct DepthOnly([Vec4; 3]);

shader!(
    impl Shader for EightOutputs {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read(WHOLE_SCREEN), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> impl Output<L> {
            let at = pixel.position();
            let (low, high) = (Int::splat(-300), Int::splat(300));
            let [red, blue] = [Float4::splat(Vec4::X), Float4::splat(Vec4::Z)];
            (Float4::splat(0.2), at.x.to_int() | 0xff80_0000_u32, -at.y, at.xyz().extend(2.0), [low, high], [high; 4], red, blue)
        }
    }

    impl Shader for DepthOnly {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read(self.0), ())
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (): ()) {}
    }
);

#[test]
fn eight_targets_keep_their_own_formats_and_blends() {
    let sum = BlendEquation::add(BlendFactor::One, BlendFactor::One);
    let mut blended = State::DEFAULT.with_blend(Blend { color: sum, alpha: sum });
    blended.blend.targets[0].write_mask = WriteMask([true, false, true, true]);
    blended.blend.targets[3..].fill(TargetBlend::DEFAULT);
    for ((state, bytes, added), samples) in [(State::DEFAULT, [51; 4], 0.0), (blended, [255; 4], 7.0)]
        .into_iter()
        .flat_map(|case| [(case, 1), (case, 4)])
    {
        use Format::*;
        let formats = [Rgba8, R32Uint, R16Float, Rgba32Float, Rg8Sint, Rgba16Uint, Bgra8, Rgb10A2];
        let mut targets = formats.map(|format| Texture::new(format, SIZE).unwrap());
        let clear = Load::Clear(vec4(7.0, 7.0, 7.0, 7.0));
        let attachments = targets.iter_mut().fold(Attachments::new(), |all, target| all.color(target, clear));
        run_triangle(
            &Device::new(),
            attachments.samples(samples).with_depth(),
            EightOutputs,
            &State { scissor: Some(PATCH), ..state },
        );

        let (first, words, halves, floats) = (
            targets[0].to_bytes().unwrap(),
            targets[1].to_bytes().unwrap(),
            targets[2].to_colors().unwrap(),
            targets[3].to_colors().unwrap(),
        );
        let inside = (0..floats.len()).find(|&at| is_in_patch(at)).unwrap();
        let rest: Vec<_> = targets[4..].iter().map(|target| target.to_colors().unwrap()[inside]).collect();
        assert_eq!(rest, [vec4(-128.0, 127.0, 0.0, 1.0), Vec4::splat(300.0), Vec4::X, Vec4::Z]);
        for at in 0..floats.len() {
            let (x, y) = (at as u32 % SIZE.0, (at as u32 / SIZE.0) as f32 + 0.5);
            let found = (
                first.as_chunks().0[at],
                u32::from_le_bytes(words.as_chunks().0[at]),
                halves[at].x,
                floats[at],
            );
            let drawn = (bytes, x | 0xff80_0000, added - y, vec4(x as f32 + 0.5, y, 0.5, 2.0));
            assert_eq!(
                found,
                if is_in_patch(at) { drawn } else { ([255; 4], 7, 7.0, Vec4::splat(7.0)) },
                "{samples} samples"
            );
        }
    }
}

#[test]
fn a_depth_only_pass_lays_down_the_same_depths() {
    let positions = [vec4(-0.9, -0.8, 0.1, 1.0), vec4(0.3, 2.5, 1.7, 2.0), vec4(2.0, -1.0, 2.9, 3.0)];
    let mut call = Call::triangles(&positions, Vec4::ONE);
    let expected = Scene::new(SIZE.into(), 1, vec![call.clone()]).render();
    let [mut color, mut depth] =
        [Format::R8, Format::Depth32Float].map(|format| Texture::new(format, SIZE).unwrap());
    run_triangle(
        &Device::new(),
        Attachments::new().depth(&mut depth, Load::Clear(1.0)),
        DepthOnly(positions),
        &State::DEFAULT,
    );
    call.state = call.state.with_depth(Compare::Equal, false);
    run(Attachments::new().color(&mut color, Load::Keep).depth(&mut depth, Load::Keep), &call);
    assert!(expected.lit().len() > 1000);
    for ((color, depth), expected) in
        color.to_colors().unwrap().into_iter().zip(depth.to_colors().unwrap()).zip(expected.samples)
    {
        assert_eq!((f64::from(color.x), f64::from(depth.x)), (expected.color.x, expected.depth));
    }
}

#[test]
fn depth_and_stencil_load_apart() {
    let texel =
        |depth: f32, stencil: u32| [depth.to_le_bytes(), stencil.to_le_bytes()].concat().repeat(69 * 67);
    for (depth, stencil, expected) in [
        (Load::Keep, None, texel(0.25, 9)),
        (Load::Clear(0.5), None, texel(0.5, 0)),
        (Load::Clear(0.5), Some(Load::Keep), texel(0.5, 9)),
        (Load::Keep, Some(Load::Clear(3)), texel(0.25, 3)),
    ] {
        let mut target = Texture::from_bytes(Format::Depth32FloatStencil8, SIZE, &texel(0.25, 9)).unwrap();
        let attachments =
            stencil.into_iter().fold(Attachments::new().depth(&mut target, depth), Attachments::stencil);
        Device::new().pass(attachments).unwrap().run().unwrap();
        assert!(target.to_bytes().unwrap() == expected, "{depth:?}, {stencil:?}");
    }
}

#[test]
fn the_callers_bytes_are_kept_or_drawn_over() {
    let before = Noise(9).bytes(69 * 67 * 4);
    for (is_srgb, drawn) in [(false, [255, 128, 0, 64]), (true, [255, 188, 0, 64])] {
        for samples in [1, 4] {
            let mut bytes = before.clone();
            let target = Target::rgba8(&mut bytes, SIZE.0, SIZE.1).srgb(is_srgb);
            run(
                Attachments::new().color(target, Load::Keep).samples(samples),
                &patch(vec4(1.0, 0.501, 0.0, 0.25)),
            );
            for (at, (&found, &kept)) in bytes.as_chunks().0.iter().zip(before.as_chunks().0).enumerate() {
                assert_eq!(
                    found,
                    if is_in_patch(at) { drawn } else { kept },
                    "pixel {at}, {samples} samples"
                );
            }
        }
    }
}

#[test]
fn blending_nothing_leaves_every_srgb_byte() {
    let before: Vec<u8> = (0..=255).flat_map(|byte| [byte; 4]).collect();
    let (mut bytes, mut call) = (before.clone(), Call::triangles(&WHOLE_SCREEN, Vec4::X));
    call.state = call.state.with_blend(Blend::ALPHA);
    run(Attachments::new().color(Target::rgba8(&mut bytes, 16, 16).srgb(true), Load::Keep), &call);
    assert_eq!(bytes, before);
}

#[test]
fn window_words_hold_red_high_and_load_as_opaque() {
    let mut call = patch(vec4(0.2, 0.4, 0.0, 0.0));
    let scaled_sum = BlendEquation::add(BlendFactor::DestAlpha, BlendFactor::One);
    call.state = call.state.with_blend(Blend { color: scaled_sum, alpha: scaled_sum });
    for (load, ground) in [(Load::Keep, 0x0001_0203), (Load::Clear(vec4(0.0, 0.2, 1.0, 1.0)), 0x0000_33ff)] {
        let mut words = vec![0x0001_0203; 69 * 67];
        run(Attachments::new().color(Target::zero_rgb(&mut words, SIZE.0, SIZE.1), load), &call);
        for (at, word) in words.into_iter().enumerate() {
            assert_eq!(word, if is_in_patch(at) { ground + 0x0033_6600 } else { ground }, "pixel {at}");
        }
    }
}

#[test]
fn drawing_into_a_part_leaves_the_other_levels_and_layers() {
    let mut texture = Texture::new(Format::R8, Shape::cube(10)).unwrap().with_mips().unwrap();
    run(
        Attachments::new().color(Target::part(&mut texture, 1, 4), Load::Keep),
        &Call::triangles(&WHOLE_SCREEN, Vec4::ONE),
    );
    for level in 0..texture.level_count() {
        for (at, byte) in texture.read(level, 0).unwrap().into_iter().enumerate() {
            assert_eq!(byte, if level == 1 && at / 25 == 4 { 255 } else { 0 }, "texel {at} of level {level}");
        }
    }
}

#[test]
fn the_next_pass_samples_a_target_even_across_its_edges() {
    for format in [Format::Rgba8, Format::Rgba16Float] {
        let mut call = Call::triangles(&WHOLE_SCREEN, Vec4::ONE);
        call.state.scissor = Some(Rect { left: 0, top: 0, right: 1, bottom: 1 });
        let [mut color, mut depth] =
            [format, Format::Depth24Stencil8].map(|format| Texture::new(format, (128, 64)).unwrap());
        run(Attachments::new().color(&mut color, Load::Keep).depth(&mut depth, Load::Clear(1.0)), &call);
        let sampler =
            Sampler { comparison: Compare::Greater, ..Sampler::BILINEAR.with_address(AddressMode::Wrap) };
        for (texture, instruction) in [(&color, Instruction::Level), (&depth, Instruction::Compare)] {
            let queries = [Vec3::ZERO, Vec3::ONE, Vec3::splat(0.5)].map(|at| Query::new(at, 0.75));
            for (found, expected) in look_up(&Device::new(), texture, sampler, instruction, &queries)
                .unwrap()
                .into_iter()
                .zip([0.25, 0.25, 0.0])
            {
                assert_near(found.x, expected, 1.0 / 255.0);
            }
        }
    }
}

#[test]
fn the_next_pass_loads_each_sample() {
    let mut call = Call::triangles(&WHOLE_SCREEN, Vec4::ONE);
    call.state.blend.sample_mask = 0b0110;
    let mut target = Texture::new(Format::Rgba8, Shape::multisampled(5, 3, 4)).unwrap();
    run(Attachments::new().color(&mut target, Load::Clear(Vec4::splat(0.2))), &call);
    let queries = [0.0, 1.0, 2.0, 3.0, 4.0].map(|sample| Query::new(vec3(4.0, 2.0, 0.0), sample));
    let colors = look_up(&Device::new(), &target, Sampler::POINT, Instruction::Load, &queries).unwrap();
    assert_eq!(colors, [0.2, 1.0, 1.0, 0.2, 0.0].map(Vec4::splat));
}
