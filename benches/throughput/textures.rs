//! Sampling, on sizes that are not powers of two, and the upkeep of textures.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use rastrum::prelude::*;

use crate::support::*;

/// A floor that recedes to the top of the target.
struct Floor<'a> {
    texture: &'a Texture,
    sampler: Sampler,
    /// Whether the pixel function works out its own coordinates.
    is_dependent: bool,
}

shader!(
    impl Shader for Floor<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            let at = vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(1.0, 1.0)]);
            let w = at.y * 2.0 + 3.0;
            (at.extend(0.5).extend(1.0) * w, float2(at.x * w * 0.6 + w * 0.1, w - 1.0))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, uv: Float2<L>) -> Float4<L> {
            self.texture.sample(&self.sampler, if self.is_dependent { uv + 0.25 } else { uv })
        }
    }
);

fn sample<'a>(
    criterion: &mut Criterion,
    name: &str,
    cases: impl IntoIterator<Item = (String, &'a Texture, Sampler)>,
) {
    let (mut group, mut rig) = (criterion.benchmark_group(name), Rig::new(SIZE));
    group.throughput(Throughput::Elements(PIXELS));
    for (name, texture, sampler) in cases {
        let (is_dependent, draw) =
            (name.contains("dependent"), Draw::vertices(0..4).topology(Topology::TriangleStrip));
        group.bench_function(name, |bench| {
            bench.iter(|| rig.frame(Floor { texture, sampler, is_dependent }, draw.clone()))
        });
    }
}

pub fn filters(criterion: &mut Criterion) {
    let texture = pattern(Format::Rgba8, 700);
    let samplers = [
        ("point, no mips", Sampler::POINT.without_mips()),
        ("point", Sampler::POINT),
        ("bilinear, no mips", Sampler::BILINEAR.without_mips()),
        ("bilinear", Sampler::BILINEAR),
        ("trilinear", Sampler::TRILINEAR),
        ("trilinear, dependent", Sampler::TRILINEAR),
        ("anisotropic", Sampler::ANISOTROPIC),
    ];
    sample(criterion, "pixels by filter", samplers.map(|(name, sampler)| (name.into(), &texture, sampler)));
}

pub fn address_modes(criterion: &mut Criterion) {
    use AddressMode::*;
    let texture = pattern(Format::Rgba8, 700);
    let case = |mode| (format!("{mode:?}"), &texture, Sampler::TRILINEAR.with_address(mode));
    sample(criterion, "pixels by address mode", [Wrap, Mirror, Clamp, Border, MirrorOnce].map(case));
}

pub fn formats(criterion: &mut Criterion) {
    use Format::*;
    let textures = [R8, Rgba8, Rgba8Srgb, R16Float, Rgba16Float, R32Float, Rgba32Float]
        .map(|format| pattern(format, 700));
    sample(
        criterion,
        "pixels by texel format",
        textures.iter().map(|texture| (format!("{:?}", texture.format()), texture, Sampler::TRILINEAR)),
    );
}

pub fn upkeep(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("texels");
    for (format, size) in [
        (Format::Rgba8Srgb, 2048),
        (Format::Rgba8, 2048),
        (Format::Rgba8Srgb, 1501),
        (Format::Rgba32Float, 1024),
    ] {
        let (mut texture, name) = (pattern(format, size), format!("{format:?} {size}"));
        let bytes = texture.to_bytes().unwrap();
        group.throughput(Throughput::Elements(u64::from(size * size)));
        group.bench_function(format!("mips/{name}"), |bench| bench.iter(|| texture.generate_mips().unwrap()));
        group.bench_function(format!("write/{name}"), |bench| {
            bench.iter(|| texture.write(0, [0; 3], [size, size, 1], &bytes).unwrap())
        });
        group.bench_function(format!("read back/{name}"), |bench| {
            bench.iter(|| black_box(texture.to_bytes().unwrap()))
        });
    }

    let (mut first, mut second) = (Rig::new(SIZE), Rig::new(SIZE));
    group.throughput(Throughput::Elements(PIXELS));
    group.bench_function("render to texture and sample it", |bench| {
        bench.iter(|| {
            first.frame(gradient(COVER), Draw::vertices(0..3));
            let floor = Floor { texture: &first.target, sampler: Sampler::BILINEAR, is_dependent: false };
            second.frame(floor, Draw::vertices(0..4).topology(Topology::TriangleStrip));
        });
    });
}
