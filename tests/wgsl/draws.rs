//! Vertex and fragment shaders, and every kind of texture read.

use rastrum::prelude::*;
use rastrum::wgsl::{self, Module};

const COVER: &str = "
struct Between { @builtin(position) at: vec4f, @location(3) uv: vec2f }
@vertex fn cover(@builtin(vertex_index) index: u32) -> Between {
    let uv = 2 * vec2f(vec2(index & 1, index >> 1));
    return Between(vec4(uv.x * 2 - 1, 1 - uv.y * 2, 0.5, 1) * 2, uv);
}";

fn parse(text: &str) -> Module {
    Module::parse(&format!("{text}{COVER}"), "draws.wgsl").unwrap_or_else(|error| panic!("{error}"))
}

/// Checks each pixel of an 8x8 picture that starts as -1.
#[track_caller]
fn check(shader: &wgsl::Shader<'_>, draw: &Draw<'_, '_>, expected: impl Fn(u32, u32) -> Vec4) {
    for device in crate::devices() {
        let mut target = Texture::new(Format::Rgba32Float, [8, 8]).unwrap();
        let mut pass =
            device.pass(Attachments::new().color(&mut target, Load::Clear(Vec4::NEG_ONE))).unwrap();
        pass.draw(shader, draw.clone()).unwrap();
        pass.run().unwrap();
        for (at, found) in (0..).zip(target.to_colors().unwrap()) {
            let expected = expected(at % 8, at / 8);
            assert!(
                found.abs_diff_eq(expected, 0.02),
                "{found}, not {expected}, at ({}, {}) on {device:?}",
                at % 8,
                at / 8
            );
        }
    }
}

#[test]
fn built_in_values_discards_and_derivatives() {
    let module = parse(
        "@fragment fn paint(in: Between, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
            if in.at.x > 5 && in.at.y < 3 { discard; }
            return vec4(in.at.x + f32(is_front) * 10, in.at.w, dpdxFine(in.uv.x * in.at.y) * 8, fwidth(in.uv.y) * 8);
        }",
    );
    check(&module.shader("cover", "paint").unwrap(), &Draw::vertices(0..3), |x, y| match x >= 5 && y < 3 {
        true => Vec4::NEG_ONE,
        false => vec4(x as f32 + 10.5, 0.5, y as f32 + 0.5, 1.0),
    });
}

#[test]
fn attributes_come_from_fields_and_instances() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Dot {
        color: PackedColor,
        place: Vec2,
    }
    let module = parse(
        "struct In { @location(0) place: vec4f, @location(5) color: vec4f }
        struct Out { @location(1) @interpolate(flat) row: i32, @builtin(position) at: vec4f, @location(0) color: vec4f }
        @vertex fn dots(in: In, @location(2) row: i32) -> Out {
            return Out(row, vec4(in.place.x, in.place.y - f32(row) / 4, in.place.zw), in.color);
        }
        @fragment fn paint(@location(0) color: vec4f, @location(1) @interpolate(flat) row: i32) -> @location(0) vec4f {
            return color + f32(row);
        }",
    );
    let dots = [0u8, 1, 2]
        .map(|x| Dot { color: [x * 51, 0, 0, 255].into(), place: vec2(f32::from(x) / 4.0 - 0.875, 0.875) });
    let shader =
        module.shader("dots", "paint").unwrap().attribute("place", dots.field(|dot| &dot.place)).unwrap();
    let shader = shader
        .attribute("color", dots.field(|dot| &dot.color))
        .unwrap()
        .instance_attribute("row", &[2, 5])
        .unwrap();
    check(&shader, &Draw::vertices(0..3).instances(0..2).topology(Topology::PointList), |x, y| {
        match (x, y) {
            (..3, 2 | 5) => vec4(x as f32 * 0.2, 0.0, 0.0, 1.0) + y as f32,
            _ => Vec4::NEG_ONE,
        }
    });
}

#[test]
fn every_kind_of_read() {
    let module = parse(
        "@group(0) @binding(0) var flat: texture_2d<f32>;
        @group(0) @binding(1) var layers: texture_2d_array<f32>;
        @group(0) @binding(2) var volume: texture_3d<f32>;
        @group(0) @binding(3) var cubes: texture_cube_array<f32>;
        @group(1) @binding(0) var depths: texture_depth_2d;
        @group(1) @binding(1) var integers: texture_2d<i32>;
        @group(2) @binding(0) var nearest: sampler;
        @group(2) @binding(1) var less: sampler_comparison;
        @fragment fn levels(in: Between) -> @location(0) vec4f {
            let steps = vec2(0.5, 0);
            return vec4(textureSample(flat, nearest, in.uv, vec2(1, 0)).x, textureSampleBias(flat, nearest, in.uv, 1).z,
                textureSampleLevel(flat, nearest, in.uv, in.at.y - 0.5).z, textureSampleGrad(flat, nearest, in.uv, steps, steps.yx).z) * 255;
        }
        @fragment fn shapes(in: Between) -> @location(0) vec4f {
            let layer = i32(in.at.x);
            return vec4(textureSample(layers, nearest, in.uv, layer).x, textureSample(volume, nearest, in.uv.xxy).x,
                textureSample(cubes, nearest, vec3(0, -1, 0.1), layer % 2).x, textureLoad(layers, vec2(0), layer % 3, 0).x) * 255;
        }
        @fragment fn sizes() -> @location(0) vec4f {
            return vec4f(vec4(textureDimensions(flat, 1).x, textureNumLevels(flat), textureNumLayers(cubes), textureDimensions(volume).z));
        }
        @fragment fn compares(in: Between) -> @location(0) vec4f {
            return vec4(textureSampleCompare(depths, less, in.uv, 0.3), textureSampleCompareLevel(depths, less, in.uv, 0.6),
                textureGatherCompare(depths, less, vec2(0.5), 0.4).y, textureLoad(depths, vec2i(in.at.xy), 0));
        }
        @fragment fn gathers(in: Between) -> @location(0) vec4f {
            return textureGather(1, flat, nearest, vec2(0.5)) * 255 + vec4f(textureGather(0, integers, nearest, vec2(0.5)))
                + f32(textureLoad(integers, vec2(1, 0), 0).x);
        }
        @fragment fn walks(in: Between) -> @location(0) vec4f {
            var sum = 0.0;
            if in.at.y < 4 { return vec4(0); }
            for (var x = 0.5; x < in.at.x; x += 1) { sum += textureSampleLevel(flat, nearest, vec2(x / 8, 0), 0).x * 255; }
            return vec4(sum);
        }",
    );
    let mut flat = Texture::with_levels(Format::Rgba8, [8, 8], 4).unwrap();
    for (level, side) in [8, 4, 2, 1].into_iter().enumerate() {
        let texels = Vec::from_iter(
            (0..side * side).flat_map(|at| [at % side, at / side, level as u32, 0].map(|byte| byte as u8)),
        );
        flat.write(level as u32, [0; 3], [side, side, 1], &texels).unwrap();
    }
    let numbered = |shape: Shape| {
        Texture::from_bytes(Format::R8, shape, &Vec::from_iter(0..shape.layers as u8)).unwrap()
    };
    let (layers, volume, cubes) = (
        numbered(Shape::array(1, 1, 3)),
        numbered(Shape::volume(1, 1, 4)),
        numbered(Shape::cube_array(1, 2)),
    );
    let depths = Texture::from_fn(Format::Depth32Float, 8, 8, |x, _| Vec4::splat(x as f32 / 8.0)).unwrap();
    let integers =
        Texture::from_bytes(Format::R32Sint, [2, 2], bytemuck::cast_slice(&[10, -20, 30, 40])).unwrap();
    type Expected = fn(u32, u32) -> [u32; 4];
    let cases: [(&str, Expected); 5] = [
        ("levels", |x, y| [(x + 1).min(7), 1, y.min(3), 2]),
        ("shapes", |x, y| [x.min(2), y / 2, 3 + x % 2 * 6, x % 3]),
        ("sizes", |_, _| [4, 4, 2, 4]),
        ("gathers", |_, _| [14, 24, -37i32 as u32, -7i32 as u32]),
        ("walks", |x, y| [if y < 4 { 0 } else { x * x.saturating_sub(1) / 2 }; 4]),
    ];
    let bind = |name| {
        let textures = [
            ("flat", &flat),
            ("layers", &layers),
            ("volume", &volume),
            ("cubes", &cubes),
            ("depths", &depths),
            ("integers", &integers),
        ];
        let shader = module.shader("cover", name)?.sampler("nearest", Sampler::POINT)?;
        let shader = shader.sampler("less", Sampler { comparison: Compare::Less, ..Sampler::POINT })?;
        textures.into_iter().try_fold(shader, |shader, (name, texture)| shader.texture(name, texture))
    };
    for (name, expected) in cases {
        check(&bind(name).unwrap(), &Draw::vertices(0..3), |x, y| {
            expected(x, y).map(|number| number as i32 as f32).into()
        });
    }
    check(&bind("compares").unwrap(), &Draw::vertices(0..3), |x, _| {
        vec4(f32::from(x > 2), f32::from(x > 4), 1.0, x as f32 / 8.0)
    });
}

#[test]
fn targets_depth_and_storage_in_a_fragment_shader() {
    let module = parse(
        "struct Out { @location(2) id: vec4u, @builtin(frag_depth) depth: f32, @location(0) level: f32 }
        @group(0) @binding(0) var<storage, read_write> shaded: atomic<u32>;
        @fragment fn paint(in: Between) -> Out {
            if in.at.x < 1 { discard; }
            atomicAdd(&shaded, 1);
            return Out(vec4(u32(in.at.x)), in.uv.x, 0.25);
        }",
    );
    for device in crate::devices() {
        let formats = [Format::R32Float, Format::Rgba8, Format::R32Uint, Format::Depth32Float];
        let ([mut level, mut skipped, mut id, mut depth], mut shaded) =
            (formats.map(|format| Texture::new(format, [7, 5]).unwrap()), [0u32]);
        let attachments =
            Attachments::new().color(&mut level, Load::Keep).color(&mut skipped, Load::Clear(Vec4::ONE));
        let mut pass =
            device.pass(attachments.color(&mut id, Load::Keep).depth(&mut depth, Load::Clear(0.6))).unwrap();
        let shader =
            module.shader("cover", "paint").unwrap().storage("shaded", RwBuffer::new(&mut shaded)).unwrap();
        pass.draw(shader, Draw::vertices(0..3).instances(0..2)).unwrap();
        assert_eq!(pass.history([3, 3]).unwrap().touches.len(), 2);
        pass.run().unwrap();
        // Hidden pixels count, and neither a quad's spare pixels nor the replay does.
        assert_eq!(shaded, [2 * 6 * 5]);
        let reds =
            |texture: &Texture| Vec::from_iter(texture.to_colors().unwrap()[..7].iter().map(|texel| texel.x));
        assert_eq!(reds(&level), [0.0, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0]);
        assert_eq!(reds(&id), [0.0, 1.0, 2.0, 3.0, 0.0, 0.0, 0.0]);
        assert_eq!(reds(&skipped), [1.0; 7]);
        assert!((reds(&depth)[3] - 0.5).abs() < 1e-5);
    }
}
