//! Filling, updating and loading textures, and building their mips.

use rastrum::prelude::*;

use crate::reference::Span;
use crate::reference::format::{decode_all, load_color, store_color};
use crate::support::strategies::COLOR_FORMATS;
use crate::support::{Instruction, Noise, Query, assert_near, look_up};

/// A texture whose texels hold the number of their level, so that it reads as the level of detail.
pub fn level_numbers(shape: Shape) -> Texture {
    let mut texture = Texture::new(Format::R32Float, shape).unwrap().with_mips().unwrap();
    for level in 0..texture.level_count() {
        let size = shape.level_size(level);
        let bytes = (level as f32).to_le_bytes().repeat(size.iter().product::<u32>() as usize);
        texture.write(level, [0; 3], size, &bytes).unwrap();
    }
    texture
}

#[test]
fn colours_are_rounded_to_the_format() {
    let mut noise = Noise(3);
    let colors: Vec<Vec4> = (0..61 * 67).map(|_| noise.vec4(-0.1, 1.1)).collect();
    for format in COLOR_FORMATS {
        let texture = Texture::from_colors(format, (61, 67), &colors).unwrap();
        let stored = decode_all(format, &texture.to_bytes().unwrap());
        for ((color, stored), loaded) in colors.iter().zip(stored).zip(texture.to_colors().unwrap()) {
            let allowed = store_color(format, color.as_dvec4().to_array().map(Span::exact));
            assert!(
                (0..4).all(|channel| allowed[channel].contains(stored[channel])),
                "{format:?}: {color} became {stored}"
            );
            let allowed = load_color(format, stored.to_array().map(Span::exact));
            assert!(
                (0..4).all(|channel| allowed[channel].widen(1e-7).contains(loaded[channel].into())),
                "{format:?}: {stored} loads as {loaded}"
            );
        }
    }
}

#[test]
fn mips_average_in_linear_light() {
    let checks = [[0; 4], [255; 4], [255; 4], [0; 4]];
    for (format, grey) in [(Format::Rgba8, 128), (Format::Rgba8Srgb, 188)] {
        let texture = Texture::from_bytes_with_mips(format, (2, 2), checks.as_flattened()).unwrap();
        assert_eq!(texture.read(1, 0).unwrap(), [grey, grey, grey, 128]);
    }
}

#[test]
fn each_mip_texel_is_the_mean_of_those_above_it() {
    let mut noise = Noise(4);
    for shape in [Shape::flat(32, 8), Shape::array(4, 8, 3), Shape::volume(8, 2, 4), Shape::cube(4)] {
        let colors: Vec<Vec4> =
            (0..shape.width * shape.height * shape.layers).map(|_| noise.vec4(0.0, 1.0)).collect();
        for format in COLOR_FORMATS {
            let texture = Texture::from_colors(format, shape, &colors).unwrap().with_mips().unwrap();
            assert_eq!(texture.level_count(), shape.width.max(shape.height).ilog2() + 1);
            for level in 1..texture.level_count() {
                let [above, below] =
                    [level - 1, level].map(|level| decode_all(format, &texture.read(level, 0).unwrap()));
                let [large, small] =
                    [level - 1, level].map(|level| shape.level_size(level).map(|side| side as usize));
                let mut means = vec![rastrum::glam::DVec4::ZERO; below.len()];
                for (at, &texel) in above.iter().enumerate() {
                    let place = [at % large[0], at / large[0] % large[1], at / large[0] / large[1]];
                    let [x, y, z] = [0, 1, 2].map(|axis| place[axis] * small[axis] / large[axis]);
                    means[(z * small[1] + y) * small[0] + x] +=
                        texel * below.len() as f64 / above.len() as f64;
                }
                for (mean, texel) in means.into_iter().zip(below) {
                    let mean_as_read = mean.to_array().map(|value| Span::exact(value).widen(1e-6));
                    let allowed = store_color(format, load_color(format, mean_as_read));
                    assert!(
                        (0..4).all(|i| allowed[i].contains(texel[i])),
                        "{format:?} {shape:?} level {level}: {texel}, not {mean}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_write_changes_only_its_box() {
    let mut noise = Noise(5);
    for format in [
        Format::R8,
        Format::Rgba8Srgb,
        Format::Rgba16Float,
        Format::Rgba32Float,
        Format::R32Uint,
        Format::Depth24Stencil8,
    ] {
        let size = format.texel_bytes();
        let (mut bytes, patch) = (noise.bytes(19 * 5 * 3 * size), noise.bytes(17 * 2 * 2 * size));
        let mut texture = Texture::from_bytes(format, Shape::array(19, 5, 3), &bytes).unwrap();
        texture.write(0, [2, 1, 1], [17, 2, 2], &patch).unwrap();
        for (row, texels) in patch.chunks(17 * size).enumerate() {
            bytes[(((1 + row / 2) * 5 + 1 + row % 2) * 19 + 2) * size..][..texels.len()]
                .copy_from_slice(texels);
        }
        assert!(texture.to_bytes().unwrap() == bytes, "{format:?}");
    }
}

#[test]
fn an_update_shows_across_the_wrapping_edge_and_in_rebuilt_mips() {
    let mut texture = Texture::new(Format::Rgba8, (4, 4)).unwrap().with_mips().unwrap();
    let read = |texture: &Texture, level| {
        let (sampler, query) =
            (Sampler::TRILINEAR.with_address(AddressMode::Wrap), Query::new(Vec3::ONE, level));
        look_up(&Device::new(), texture, sampler, Instruction::Level, &[query]).unwrap()[0].x
    };
    texture.write(0, [0; 3], [1; 3], &[255; 4]).unwrap();
    assert_near(read(&texture, 0.0), 0.25, 1.0 / 255.0);
    assert_eq!(read(&texture, 1.0), 0.0);
    texture.generate_mips().unwrap();
    assert_near(read(&texture, 1.0), 0.0625, 1.0 / 255.0);
}

#[test]
fn loads_out_of_range_read_zeros() {
    let device = Device::new();
    let colors: Vec<Vec4> = (0..4 * 2 * 3).map(|index| Vec4::splat(index as f32)).collect();
    let texture = Texture::from_colors(Format::Rgba32Float, Shape::array(4, 2, 3), &colors)
        .unwrap()
        .with_mips()
        .unwrap();
    let load = |[x, y, layer, level]: [i32; 4]| {
        let query = Query::new(vec3(x as f32, y as f32, layer as f32), level as f32);
        look_up(&device, &texture, Sampler::POINT, Instruction::Load, &[query]).unwrap()[0]
    };
    assert_eq!([load([3, 1, 2, 0]), load([1, 0, 1, 1])], [23.0, 12.5].map(Vec4::splat));
    for outside in [
        [4, 0, 1, 0],
        [-1, 1, 1, 0],
        [1, 2, 1, 0],
        [1, 1, 3, 0],
        [1, 1, -1, 0],
        [2, 0, 1, 1],
        [0, 0, 1, 3],
        [0, 0, 1, -1],
        [i32::MAX; 4],
        [i32::MIN; 4],
    ] {
        assert_eq!(load(outside), Vec4::ZERO, "{outside:?}");
    }
}

#[test]
fn integer_texels_load_bit_for_bit() {
    // As a float, this would be a signalling NaN.
    let texture = Texture::from_bytes(Format::R32Uint, (1, 1), &0xff80_0001_u32.to_le_bytes()).unwrap();
    let halves = look_up(&Device::new(), &texture, Sampler::POINT, Instruction::LoadInt, &[Query::default()])
        .unwrap()[0];
    assert_eq!((halves.x as u32, halves.y as u32), (1, 0xff80));
}
