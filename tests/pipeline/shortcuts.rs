//! Random state over scenes made for the fast paths that other scenes seldom reach. None may change a bit.

use proptest::prelude::any;
use rastrum::prelude::*;

use crate::support::strategies::{one_of, sampler};
use crate::support::{Noise, check};

const SIZE: (u32, u32) = (150, 90);

/// Each but the last needs no pixel function.
#[derive(Clone, Copy, Debug)]
enum Returned {
    Varying,
    Texel,
    OpaqueTexel,
    Shuffled,
    Product,
}

struct Strokes<'a> {
    positions: &'a [Vec4],
    colors: &'a [Vec4],
    textures: &'a [Texture; 2],
    sampler: Sampler,
    output: Returned,
}

shader!(
    impl Shader for Strokes<'_> {
        type Varyings<L: Lanes> = Float4<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float4<L>) {
            (vertex.read(self.positions), vertex.read(self.colors))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, color: Float4<L>) -> Float4<L> {
            if let Returned::Varying = self.output {
                return color;
            }
            let first = self.textures[0].sample(&self.sampler, color.xy());
            let second = self.textures[1].sample(&self.sampler, color.xy());
            match self.output {
                Returned::OpaqueTexel => first.xyz().extend(1.0),
                Returned::Shuffled => float4(first.z, second.x, color.w, first.w),
                Returned::Product => first * second,
                _ => first,
            }
        }
    }
);

fn random_state(noise: &mut Noise, depth_format: Format, depth_func: Compare) -> State {
    let mut state = State::DEFAULT.with_depth(depth_func, noise.pick(&[true, true, false]));
    let blend = noise.pick(&[
        None,
        None,
        None,
        Some(Blend::ALPHA),
        Some(Blend::ALPHA),
        Some(Blend::ADDITIVE),
        Some(Blend::PREMULTIPLIED),
    ]);
    state.blend.targets[0].blend = blend;
    state.rasterizer.point_size = noise.pick(&[1.0, 1.5, 2.0, 4.0]);
    state.scissor = noise.pick(&[None, Some(Rect { left: 3, top: 5, right: 141, bottom: 83 })]);
    state.depth_stencil.stencil_enable = depth_format.has_stencil() && noise.pick(&[true, false]);
    state.depth_stencil.front_face.pass_op = StencilOp::Incr;
    state.depth_stencil.front_face.depth_fail_op = noise.pick(&[StencilOp::Keep, StencilOp::Invert]);
    state
}

/// Vertices that are each within `step` of the last, with a jump after every six.
fn random_walk(noise: &mut Noise, count: usize, step: f32) -> Vec<Vec4> {
    let mut at = Vec3::ZERO;
    let position = |index| {
        at = if index % 6 == 0 { noise.vec3(-1.05, 1.05) } else { at + noise.vec3(-step, step) };
        at.with_z(at.z * 0.55 + 0.5).extend(1.0) * noise.between(0.5, 2.0)
    };
    (0..count).map(position).collect()
}

/// Colour and depth after three draws.
fn draw(device: &Device, seed: u64, sampler: Sampler) -> [Vec<u8>; 2] {
    use {Format::*, Returned::*, Topology::*};
    let noise = &mut Noise(seed);
    let mut texel = || noise.vec4(0.0, 1.0).with_w(noise.pick(&[0.0, 0.3, 0.8, 1.0, 1.0]));
    let texels: Vec<_> = (0..64 * 48 * 2).map(|_| texel()).collect();
    let textures = [0, 64 * 48].map(|first| {
        let format = noise.pick(&[Rgba8, Rgba8, Rgba8Srgb, Bgra8, R8, Rgba16Float]);
        let texture = Texture::from_colors(format, (64, 48), &texels[first..][..64 * 48]).unwrap();
        if noise.pick(&[true, false]) { texture.with_mips().unwrap() } else { texture }
    });
    let formats = [
        noise.pick(&[Rgba8, Rgba8, Rgba8Srgb, Bgra8, Rgb10A2]),
        noise.pick(&[Depth32Float, Depth24Stencil8, Depth16]),
    ];
    let (depth_func, far) = noise.pick(&[
        (Compare::Less, 0.9),
        (Compare::LessEqual, 1.0),
        (Compare::Greater, 0.1),
        (Compare::Always, 1.0),
    ]);
    let draws = [(); 3].map(|()| {
        let kinds = [
            (PointList, 3000, 0.1),
            (LineList, 1500, 0.04),
            (LineStrip, 600, 0.2),
            (TriangleList, 3000, 0.03),
            (TriangleList, 120, 1.5),
            (TriangleList, 300, 0.7),
        ];
        let (topology, count, step) = noise.pick(&kinds);
        let colors: Vec<_> = (0..count).map(|_| noise.vec4(-0.1, 1.1)).collect();
        (topology, random_walk(noise, count, step), colors)
    });

    let [mut color, mut depth] = formats.map(|format| Texture::new(format, SIZE).unwrap());
    let attachments =
        Attachments::new().color(&mut color, Load::Clear(Vec4::W)).depth(&mut depth, Load::Clear(far));
    let mut pass = device.pass(attachments.samples(noise.pick(&[1, 1, 1, 4]))).unwrap();
    for (topology, positions, colors) in &draws {
        let (output, sampler) = (
            noise.pick(&[Varying, Texel, Texel, OpaqueTexel, Shuffled, Product]),
            noise.pick(&[sampler, Sampler::POINT, Sampler::BILINEAR]),
        );
        let state = random_state(noise, formats[1], depth_func);
        let draw = Draw::vertices(0..positions.len()).topology(*topology).state(&state);
        pass.draw(Strokes { positions, colors, textures: &textures, sampler, output }, draw).unwrap();
    }
    pass.run().unwrap();
    [color, depth].map(|target| target.to_bytes().unwrap())
}

#[test]
fn fast_paths_give_the_bits_of_the_general_one() {
    let devices = [true, false].map(|is_on| Device::new().fast_paths(is_on));
    check(300, (any::<u64>(), sampler(), one_of(&[1, 1, 4, 16])), |&(seed, sampler, max_anisotropy)| {
        let sampler = Sampler { max_anisotropy, ..sampler };
        let [quick, general] = devices.each_ref().map(|device| draw(device, seed, sampler));
        if general[0].chunks(4).filter(|pixel| *pixel != &general[0][..4]).count() < 100 {
            return Err("too little is drawn".into());
        }
        if quick == general { Ok(()) } else { Err("the pictures differ".into()) }
    });
}
