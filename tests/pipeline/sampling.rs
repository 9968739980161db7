//! The library's sampler against the naive one.

use proptest::prelude::any;
use rastrum::glam::{DVec4, UVec3};
use rastrum::prelude::*;
use rastrum::{Dimension, SimdLevel};

use crate::reference::Span;
use crate::reference::format::{channel_count, decode_all, is_unorm, load_color};
use crate::reference::sampler::{Reader, level_of_detail, limit_lod};
use crate::support::strategies::{COLOR_FORMATS, DEPTH_FORMATS, one_of, sampler};
use crate::support::{Instruction, Noise, Query, assert_near, check, look_up};
use crate::textures::level_numbers;

const FILTERING: &[Instruction] =
    &[Instruction::Level, Instruction::Gradient, Instruction::Implicit, Instruction::Bias];

/// A texture whose levels are unrelated noise, and those levels as the reference reads them.
fn noisy_texture(noise: &mut Noise, format: Format, shape: Shape) -> (Texture, Vec<Vec<DVec4>>) {
    let mut texture = Texture::new(format, shape).unwrap();
    if !format.is_depth() && noise.pick(&[true, true, false]) {
        texture.generate_mips().unwrap();
    }
    let levels = (0..texture.level_count()).map(|level| {
        let size @ [width, height, layers] = shape.level_size(level);
        let color = |color: Vec4| if format.is_depth() { (color * 8.0).round() / 8.0 } else { color };
        let colors: Vec<Vec4> = (0..width * height * layers).map(|_| color(noise.vec4(0.0, 1.0))).collect();
        let bytes =
            Texture::from_colors(format, (width, height * layers), &colors).unwrap().to_bytes().unwrap();
        texture.write(level, [0; 3], size, &bytes).unwrap();
        decode_all(format, &bytes)
    });
    let levels = levels.collect();
    (texture, levels)
}

/// The texels that one unit of each coordinate spans, or 0 if it takes no part in the level of detail.
fn texel_scale(shape: Shape) -> Vec3 {
    UVec3::new(shape.width, shape.height, if shape.dimension == Dimension::Volume { shape.layers } else { 0 })
        .as_vec3()
}

fn random_query(noise: &mut Noise, shape: Shape, instruction: Instruction) -> Query {
    let reach = noise.pick(&[0.5, 0.7, 3.0, 14.0]);
    let mut at = noise.vec3(-reach, reach) + if shape.dimension == Dimension::Cube { 0.0 } else { 0.5 };
    if shape.dimension == Dimension::Array {
        at.z = noise.between(-1.5, shape.layers as f32 + 0.5);
    }
    // Coarse steps land on texel edges and centres; all of them add to the gradients exactly.
    let steps = noise.pick(&[8.0, 4096.0, 4096.0]);
    at = (at * steps).round() / steps;
    if at == Vec3::ZERO {
        at.x = 1.0;
    }
    let extra = match instruction {
        Instruction::Compare => noise.between(-1.0, 9.0).round() / 8.0,
        Instruction::Bias => noise.between(-2.0, 2.0),
        Instruction::Level => noise.between(-1.0, 5.0),
        _ => 0.0,
    };
    if matches!(instruction, Instruction::Level | Instruction::Compare) {
        return Query::new(at, extra);
    }
    // With one gradient zero, every formula for the level of detail agrees.
    let gradient = (noise.vec3(-4096.0, 4096.0) * noise.between(-7.0, 0.0).exp2()).round() / 4096.0;
    let gradient = if shape.dimension == Dimension::Volume { gradient } else { gradient.with_z(0.0) };
    let (across, down) = noise.pick(&[(gradient, Vec3::ZERO), (Vec3::ZERO, gradient)]);
    Query { at, across, down, extra }
}

#[track_caller]
fn agrees(cases: u32, formats: &[Format], shapes: &[Shape], instructions: &[Instruction]) {
    let devices: Vec<Device> =
        SimdLevel::supported().into_iter().map(|level| Device::with_simd(level).unwrap()).collect();
    let strategy = (one_of(formats), one_of(shapes), one_of(instructions), sampler(), any::<u64>());
    check(cases, strategy, |&(format, shape, instruction, sampler, seed)| {
        let mut noise = Noise(seed);
        // A border is not rounded to the format, so keep it from tying with a reference.
        let sampler = Sampler { border_color: sampler.border_color + 1.0 / 64.0, ..sampler };
        let (texture, levels) = noisy_texture(&mut noise, format, shape);
        let mut queries = [(); 48].map(|()| random_query(&mut noise, shape, instruction));
        // Whole batches at one level of detail, as in most real pictures, may take a quicker path.
        let leader = queries[0];
        for query in &mut queries[..16] {
            *query = Query { at: query.at, ..leader };
        }
        let mut results =
            devices.iter().map(|device| look_up(device, &texture, sampler, instruction, &queries).unwrap());
        let colors = results.next().unwrap();
        if results.any(|other| other != colors) {
            return Err("the SIMD levels differ".into());
        }

        let is_filtered =
            [sampler.min_filter, sampler.mag_filter, sampler.mip_filter].contains(&Filter::Linear);
        let border_error = if is_unorm(format) { 0.6 / 255.0 } else { 1e-3 };
        let error = if is_filtered {
            1.0 / 255.0
        } else if sampler.address.contains(&AddressMode::Border) {
            border_error
        } else {
            1e-6
        };
        for (query, color) in queries.iter().zip(colors) {
            let [across, down] =
                [query.across, query.down].map(|gradient| (gradient * texel_scale(shape)).as_dvec3());
            let extra = f64::from(query.extra);
            let (lod, reference) = match instruction {
                Instruction::Level => (Span::exact(extra), None),
                Instruction::Compare => (Span::ZERO, Some(extra)),
                _ => (level_of_detail(across, down, 1).widen(0.01) + Span::exact(extra), None),
            };
            let expected = Reader { format, shape, levels: &levels, sampler, reference }
                .sample(query.at.as_dvec3(), lod);
            let expected = load_color(format, expected);
            if !(0..channel_count(format))
                .all(|channel| expected[channel].widen(error).contains(color[channel].into()))
            {
                return Err(format!(
                    "{query:?} gives {color}, not {expected:?}, from {} levels",
                    levels.len()
                ));
            }
        }
        Ok(())
    });
}

fn flat_shapes() -> [Shape; 6] {
    [(16, 16), (32, 4), (13, 7), (1, 1), (1, 9), (50, 33)].map(Shape::from)
}

#[test]
fn flat_textures() {
    agrees(500, &COLOR_FORMATS, &flat_shapes(), FILTERING);
}

#[test]
fn flat_textures_of_bytes() {
    agrees(400, &[Format::Rgba8, Format::Rgba8Srgb], &flat_shapes(), FILTERING);
}

#[test]
fn arrays() {
    agrees(
        150,
        &COLOR_FORMATS,
        &[Shape::array(8, 8, 4), Shape::array(5, 11, 3), Shape::array(4, 2, 1)],
        FILTERING,
    );
}

#[test]
fn volumes() {
    agrees(
        150,
        &COLOR_FORMATS,
        &[Shape::volume(8, 8, 8), Shape::volume(5, 3, 13), Shape::volume(6, 9, 1)],
        FILTERING,
    );
}

#[test]
fn cubes() {
    agrees(200, &COLOR_FORMATS, &[8, 5, 2, 1].map(Shape::cube), &[Instruction::Level]);
}

#[test]
fn depth_textures() {
    let shapes = [Shape::flat(8, 8), Shape::flat(7, 3), Shape::array(4, 5, 3), Shape::cube(4)];
    agrees(250, &DEPTH_FORMATS, &shapes, &[Instruction::Compare, Instruction::Compare, Instruction::Level]);
}

#[test]
fn a_read_does_not_depend_on_its_neighbours() {
    let (device, formats) = (Device::new(), [Format::Rgba8, Format::Rgba8Srgb, Format::Rgba32Float]);
    check(
        150,
        (one_of(&formats), one_of(&flat_shapes()), sampler(), any::<u64>()),
        |&(format, shape, sampler, seed)| {
            let mut noise = Noise(seed);
            let (texture, _) = noisy_texture(&mut noise, format, shape);
            let read = |queries: &[Query]| {
                look_up(&device, &texture, sampler, Instruction::Implicit, queries).unwrap()
            };
            let queries = [(); 16].map(|()| {
                let query = random_query(&mut noise, shape, Instruction::Implicit);
                Query { at: query.at / 3.0, ..query }
            });
            for (query, together) in queries.iter().zip(read(&queries)) {
                let alone = read(&[*query; 16])[0];
                if alone != together {
                    return Err(format!("{query:?} gives {alone} alone and {together} among others"));
                }
            }
            Ok(())
        },
    );
}

#[test]
fn an_infinite_texel_or_border_with_no_weight_adds_nothing() {
    let colors = [Vec4::splat(0.3), Vec4::INFINITY, Vec4::INFINITY, Vec4::INFINITY];
    let texture = Texture::from_colors(Format::Rgba32Float, (2, 2), &colors).unwrap();
    for mode in [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Border] {
        let sampler = Sampler { border_color: Vec4::INFINITY, ..Sampler::TRILINEAR.with_address(mode) };
        let queries = [0.25, 0.3].map(|u| Query::new(vec3(u, 0.25, 0.0), 0.0));
        assert_eq!(
            look_up(&Device::new(), &texture, sampler, Instruction::Level, &queries).unwrap(),
            colors[..2]
        );
    }
}

#[test]
fn any_footprint_picks_an_allowed_level() {
    let (device, shape) = (Device::new(), Shape::flat(128, 40));
    let texture = level_numbers(shape);
    check(
        100,
        (sampler(), one_of(&[1, 2, 5, 16]), one_of(&FILTERING[1..]), any::<u64>()),
        |&(sampler, max_anisotropy, instruction, seed)| {
            let sampler = Sampler {
                max_anisotropy,
                mip_lod_bias: sampler.mip_lod_bias,
                min_lod: sampler.min_lod,
                max_lod: sampler.max_lod,
                ..Sampler::TRILINEAR
            };
            let mut noise = Noise(seed);
            let queries = [(); 32].map(|()| {
                let [across, down] =
                    [(); 2].map(|()| noise.vec3(-1.0, 1.0).with_z(0.0) * noise.between(-7.0, 0.0).exp2());
                Query {
                    across,
                    down,
                    ..Query::new(
                        Vec3::ZERO,
                        if instruction == Instruction::Bias { noise.between(-2.0, 2.0) } else { 0.0 },
                    )
                }
            });
            for (query, color) in
                queries.iter().zip(look_up(&device, &texture, sampler, instruction, &queries).unwrap())
            {
                let [across, down] =
                    [query.across, query.down].map(|gradient| (gradient * texel_scale(shape)).as_dvec3());
                let lod = level_of_detail(across, down, max_anisotropy)
                    .map(|lod| limit_lod(&sampler, lod + f64::from(query.extra)));
                if !lod.clamp(0.0, 7.0).widen(0.02).contains(color.x.into()) {
                    return Err(format!("{query:?} reads level {}, not {lod:?}", color.x));
                }
            }
            Ok(())
        },
    );
}

#[test]
fn a_cube_takes_its_level_from_the_face() {
    let texture = level_numbers(Shape::cube(256));
    for (axis, length) in [(0, 1.0), (1, -3.0), (2, 0.25), (0, -1.0), (1, 2.0), (2, -8.0)] {
        // A face is 2 wide at distance 1, so this steps 4 texels.
        let [at, across, down] = [0, 1, 2].map(|turns| Vec3::AXES[(axis + turns) % 3] * length);
        let query = Query { at, across: across / 32.0, down: down / 64.0, extra: 0.0 };
        for instruction in [Instruction::Gradient, Instruction::Implicit] {
            assert_near(
                look_up(&Device::new(), &texture, Sampler::TRILINEAR, instruction, &[query]).unwrap()[0].x,
                2.0,
                0.02,
            );
        }
    }
}

#[test]
fn anisotropy_blurs_along_the_footprint_but_not_across() {
    let stripes = |x: u32, y: u32| vec4((x % 2) as f32, (y % 2) as f32, 0.0, 1.0);
    let texture = Texture::from_fn(Format::Rgba8, 64, 64, stripes).unwrap().with_mips().unwrap();
    let query = |across: Vec3, down: Vec3| Query {
        at: Vec3::splat(31.5 / 64.0),
        across: across / 64.0,
        down: down / 64.0,
        extra: 0.0,
    };
    let queries =
        [query(Vec3::X * 8.0, Vec3::Y), query(Vec3::X, Vec3::Y * 8.0), query(Vec3::Y * 8.0, Vec3::X)];
    let colors =
        look_up(&Device::new(), &texture, Sampler::ANISOTROPIC, Instruction::Gradient, &queries).unwrap();
    for (color, along) in colors.into_iter().zip([0, 1, 1]) {
        assert_near(color[along], 0.5, 0.1);
        assert_near(color[1 - along], 1.0, 0.01);
    }
}
