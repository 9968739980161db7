//! Gathers, texel offsets and cube arrays (§22.4.2 and §22.4.15).

use rastrum::prelude::*;

use crate::support::{Instruction, Query, look_up};

/// Red is a tenth of x, and green a tenth of y.
fn coordinates(format: Format) -> Texture {
    Texture::from_fn(format, 8, 4, |x, y| vec4(x as f32, y as f32, 0.0, 10.0) / 10.0).unwrap()
}

fn read(texture: &Texture, sampler: Sampler, instruction: Instruction, at: Vec3, extra: f32) -> Vec4 {
    look_up(&Device::new(), texture, sampler, instruction, &[Query::new(at, extra)]).unwrap()[0]
}

#[test]
fn a_gather_runs_counter_clockwise_from_the_lower_left() {
    let (texture, wrap) = (coordinates(Format::Rgba32Float), Sampler::POINT.with_address(AddressMode::Wrap));
    let gather = |sampler, channel, at| {
        (read(&texture, sampler, Instruction::Gather(channel), at, 0.0) * 10.0).round()
    };
    let (inside, corner) = (vec3(2.7 / 8.0, 1.6 / 4.0, 0.0), Vec3::ZERO);
    assert_eq!(gather(wrap, 0, inside), vec4(2.0, 3.0, 3.0, 2.0));
    assert_eq!(gather(wrap, 1, inside), vec4(2.0, 2.0, 1.0, 1.0));
    assert_eq!(gather(wrap, 0, corner), vec4(7.0, 0.0, 0.0, 7.0));
    assert_eq!(gather(wrap.with_offset(-3, 2), 0, inside), vec4(7.0, 0.0, 0.0, 7.0));
    assert_eq!(gather(Sampler::POINT, 0, corner), Vec4::ZERO);
    assert_eq!(gather(wrap.with_address(AddressMode::Border), 0, corner), vec4(10.0, 0.0, 10.0, 10.0));
}

#[test]
fn a_gather_compares_each_texel() {
    for format in [Format::Depth16, Format::Depth24Stencil8, Format::Depth32Float] {
        let found = read(
            &coordinates(format),
            Sampler::SHADOW,
            Instruction::GatherCompare,
            vec3(2.7 / 8.0, 0.5, 0.0),
            0.25,
        );
        assert_eq!(found, vec4(0.0, 1.0, 1.0, 0.0), "{format:?}");
    }
}

#[test]
fn an_offset_is_in_the_texels_of_the_level_that_is_read() {
    let texture = coordinates(Format::Rgba32Float).with_mips().unwrap();
    for sampler in [Sampler::POINT, Sampler::TRILINEAR] {
        for (level, texel) in [(0.0, vec3(1.0 / 8.0, 1.0 / 4.0, 0.0)), (1.0, vec3(1.0 / 4.0, 1.0 / 2.0, 0.0))]
        {
            let (at, offset) = (vec3(0.3, 0.8, 0.0), vec3(2.0, -1.0, 0.0));
            let moved = read(&texture, sampler, Instruction::Level, at + offset * texel, level);
            assert!(
                read(&texture, sampler.with_offset(2, -1), Instruction::Level, at, level)
                    .abs_diff_eq(moved, 1e-3)
            );
            assert!(!read(&texture, sampler, Instruction::Level, at, level).abs_diff_eq(moved, 0.05));
        }
    }
}

#[test]
fn a_cube_array_picks_its_cube_and_then_the_face() {
    let layers: Vec<_> = (0..18 * 4).map(|at| Vec4::splat((at / 4) as f32)).collect();
    let texture = Texture::from_colors(Format::R32Float, Shape::cube_array(2, 3), &layers).unwrap();
    for (direction, cube, layer) in
        [(Vec3::X, 0.0, 0.0), (-Vec3::Y, 1.2, 9.0), (-Vec3::Z, 9.0, 17.0), (vec3(1.0, 1.0, 0.0), 1.0, 7.0)]
    {
        assert_eq!(read(&texture, Sampler::BILINEAR, Instruction::Level, direction, cube).x, layer);
    }
}
