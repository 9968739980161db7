//! Every format, as it is stored, drawn into and sampled (§3.2.3 and §19.5).

use rastrum::prelude::*;

use crate::support::{Call, Instruction, Noise, Query, WHOLE_SCREEN, look_up};

fn is_plain_color(format: &Format) -> bool {
    !(format.is_compressed() || format.is_depth() || format.has_stencil())
}

#[test]
fn texels_have_the_bytes_that_dxgi_describes() {
    use Format::*;
    let cases: [(Format, Vec4, u64); 14] = [
        (Rg8, vec4(1.0, 0.2, 0.0, 1.0), 0x33ff),
        (Rg8Snorm, vec4(-1.0, 1.0, 0.0, 1.0), 0x7f81),
        (Rgba8Sint, vec4(-128.0, 127.0, -1.0, 2.0), 0x02ff_7f80),
        (Bgra8, vec4(1.0, 0.2, 0.0, 0.4), 0x66ff_3300),
        (Bgra8Srgb, vec4(1.0, 0.0, 0.0, 0.2), 0x33ff_0000),
        (R16Uint, vec4(65_535.0, 0.0, 0.0, 1.0), 0xffff),
        (Rg16Snorm, vec4(-1.0, 1.0, 0.0, 1.0), 0x7fff_8001),
        (Rg16Float, vec4(1.0, -2.0, 0.0, 1.0), 0xc000_3c00),
        (Rg32Sint, vec4(-2.0, 7.0, 0.0, 1.0), 0x7_ffff_fffe),
        (Rgb10A2, vec4(1.0, 0.0, 1.0, 1.0 / 3.0), 1 << 30 | 1023 << 20 | 1023),
        (Rgb10A2Uint, vec4(5.0, 1023.0, 0.0, 2.0), 2 << 30 | 1023 << 10 | 5),
        (Rg11B10Float, vec4(1.0, 3.0, 0.5, 1.0), (14 << 5) << 22 | (16 << 6 | 32) << 11 | 15 << 6),
        (Rgb9E5, vec4(1.0, 0.5, 0.0, 1.0), 16 << 27 | 128 << 9 | 256),
        (Depth16, vec4(0.2, 0.0, 0.0, 1.0), 0x3333),
    ];
    for (format, color, texel) in cases {
        let bytes = &texel.to_le_bytes()[..format.texel_bytes()];
        assert_eq!(
            Texture::from_colors(format, (1, 1), &[color]).unwrap().to_bytes().unwrap(),
            bytes,
            "{format:?}"
        );
        assert_eq!(
            Texture::from_bytes(format, (1, 1), bytes).unwrap().to_colors().unwrap(),
            [color],
            "{format:?}"
        );
    }
}

#[test]
fn bytes_come_back_as_they_were_given() {
    for &format in Format::ALL.iter().filter(|format| !format.is_depth()) {
        let blocks = 20u32.div_ceil(format.block_size()) * 7u32.div_ceil(format.block_size()) * 2;
        let bytes = Noise(1).bytes(blocks as usize * format.texel_bytes());
        assert!(
            Texture::from_bytes(format, Shape::array(20, 7, 2), &bytes).unwrap().to_bytes().unwrap() == bytes,
            "{format:?}"
        );
    }
}

#[test]
fn a_linear_filter_gives_the_mean_even_across_the_wrapping_edge() {
    let colors = [vec4(0.1, 0.9, 0.3, 1.0), Vec4::ZERO, Vec4::ONE, Vec4::ZERO, vec4(0.7, 0.2, 0.5, 0.0)];
    let (device, sampler) = (Device::new(), Sampler::BILINEAR.with_address(AddressMode::Wrap));
    for &format in Format::ALL.iter().filter(|format| !format.is_compressed() && !format.is_integer()) {
        let texture = Texture::from_colors(format, (5, 1), &colors).unwrap();
        let stored = texture.to_colors().unwrap();
        let queries = [0.2, 1.0].map(|u| Query::new(vec3(u, 0.5, 0.0), 0.0));
        let found = look_up(&device, &texture, sampler, Instruction::Level, &queries).unwrap();
        for (found, other) in found.into_iter().zip([1, 4]) {
            assert!(found.abs_diff_eq(stored[0].midpoint(stored[other]), 1e-5), "{format:?}: {found}");
        }
    }
}

#[test]
fn a_draw_stores_what_from_colors_does_and_keeps_the_rest() {
    let (color, under) = (vec4(0.3, 0.9, -0.5, 0.7), vec4(0.6, 0.1, 0.4, 0.0));
    let mut call = Call::triangles(&WHOLE_SCREEN, color);
    call.state.scissor = Some(Rect { left: 3, top: 1, right: 68, bottom: 4 });
    let drawn = |x, y| if (3..68).contains(&x) && (1..4).contains(&y) { color } else { under };
    let formats = Format::ALL.iter().copied().filter(is_plain_color);
    for format in formats.filter(|&format| !format.is_integer() && format != Format::Rgb9E5) {
        let (device, mut target) = (Device::new(), Texture::from_fn(format, 71, 5, |_, _| under).unwrap());
        let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep).samples(4)).unwrap();
        call.record(&mut pass, None).unwrap();
        pass.run().unwrap();
        assert!(
            target.to_bytes() == Texture::from_fn(format, 71, 5, drawn).unwrap().to_bytes(),
            "{format:?}"
        );
    }
}

#[test]
fn blocks_decode_to_their_palettes() {
    let first_row = |format, block: &[u8]| {
        let texture = Texture::from_bytes(format, (4, 4), block).unwrap();
        let queries = [0.0, 1.0, 2.0, 3.0].map(|x| Query::new(vec3(x, 0.0, 0.0), 0.0));
        look_up(&Device::new(), &texture, Sampler::POINT, Instruction::Load, &queries).unwrap()
    };
    let check = |format, block: &[u8], expected: [Vec4; 4]| {
        let found = first_row(format, block);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 0.003)),
            "{format:?}: {found:?}"
        );
    };
    // Red and blue, with the indices 0 to 3.
    let (colors, red, blue) =
        ([0x00, 0xf8, 0x1f, 0x00, 0xe4, 0, 0, 0], vec4(1.0, 0.0, 0.0, 1.0), vec4(0.0, 0.0, 1.0, 1.0));
    let ramp = [0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0].map(|share| red.lerp(blue, share));
    check(Format::Bc1, &colors, ramp);
    check(Format::Bc1, &[0x1f, 0x00, 0x00, 0xf8, 0xe4, 0, 0, 0], [blue, red, red.midpoint(blue), Vec4::ZERO]);
    let with_alphas = |alphas: [f32; 4]| std::array::from_fn(|at| ramp[at].with_w(alphas[at]));
    check(
        Format::Bc2,
        &[[0xf0, 0x35, 0, 0, 0, 0, 0, 0], colors].concat(),
        with_alphas([0.0, 1.0, 1.0 / 3.0, 0.2]),
    );
    // Two ends, with the indices 0 to 3 in three bits each.
    let (channel, steps) =
        (|first, second| [first, second, 0x88, 0x06, 0, 0, 0, 0], [1.0, 0.0, 6.0 / 7.0, 5.0 / 7.0]);
    check(Format::Bc3, &[channel(255, 0), colors].concat(), with_alphas(steps));
    check(Format::Bc4, &channel(255, 0), steps.map(|red| vec4(red, 0.0, 0.0, 1.0)));
    check(Format::Bc4Snorm, &channel(127, 0x81), steps.map(|red| vec4(red * 2.0 - 1.0, 0.0, 0.0, 1.0)));
    check(
        Format::Bc5,
        &[channel(51, 51), channel(255, 0)].concat(),
        steps.map(|green| vec4(0.2, green, 0.0, 1.0)),
    );
    // Mode 6, whose first end is red with its low bit set; and mode 11, whose first end has the greatest red.
    check(
        Format::Bc7,
        &(1 << 6 | 127 << 7 | 127 << 49 | 1u128 << 63).to_le_bytes(),
        [vec4(1.0, 1.0 / 255.0, 1.0 / 255.0, 1.0); 4],
    );
    check(Format::Bc6hUfloat, &(3 | 1023u128 << 5).to_le_bytes(), [vec4(65_504.0, 0.0, 0.0, 1.0); 4]);
}
