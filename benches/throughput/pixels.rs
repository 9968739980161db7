//! Filling, blending and the other per-pixel state.

use std::sync::Arc;

use criterion::{BenchmarkId, Criterion, Throughput};
use rastrum::prelude::*;
use rastrum::scene::{Camera, Effect, Item, Look, Material, Mesh, Object, Renderer, Scene, View};

use crate::support::*;

pub fn target_sizes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pixels by target size");
    for size in [[64, 64], [256, 256], [640, 360], SIZE, [7680, 4320]] {
        let mut rig = Rig::new(size);
        group.throughput(Throughput::Elements(u64::from(size[0] * size[1])));
        group.bench_function(format!("{}x{}", size[0], size[1]), |bench| {
            bench.iter(|| rig.frame(gradient(COVER), Draw::vertices(0..3)))
        });
    }
}

/// Four layers over the whole target.
pub fn blending(criterion: &mut Criterion) {
    let (mut group, mut rig) = (criterion.benchmark_group("pixels by blend"), Rig::new(SIZE));
    let multiply =
        Blend { color: BlendEquation::add(BlendFactor::DestColor, BlendFactor::Zero), ..Blend::ALPHA };
    let blends = [
        ("alpha", Blend::ALPHA),
        ("premultiplied", Blend::PREMULTIPLIED),
        ("additive", Blend::ADDITIVE),
        ("multiply", multiply),
    ];
    group.throughput(Throughput::Elements(PIXELS * 4));
    for format in [Format::Rgba8, Format::Rgba8Srgb, Format::Rgba16Float, Format::Rgba32Float] {
        rig.target = Texture::new(format, (SIZE[0], SIZE[1])).unwrap();
        for (name, blend) in blends {
            let state = State::DEFAULT.with_depth(Compare::Always, false).with_blend(blend);
            let draw = Draw::vertices(0..3).instances(0..4).state(&state);
            group.bench_function(BenchmarkId::new(name, format!("{format:?}")), |bench| {
                bench.iter(|| rig.frame(gradient(COVER), draw.clone()))
            });
        }
    }
}

/// Triangles 24 pixels on a side, over the whole target.
pub fn state(criterion: &mut Criterion) {
    let (mut group, mut rig, (positions, indices)) =
        (criterion.benchmark_group("pixels by state"), Rig::new(SIZE), grid([80, 45]));
    let mut stencil = State::DEFAULT;
    (stencil.depth_stencil.stencil_enable, stencil.depth_stencil.front_face.pass_op) =
        (true, StencilOp::Incr);
    let cases = [
        ("plain", State::DEFAULT, 1, Format::Depth32Float),
        ("stencil", stencil, 1, Format::Depth24Stencil8),
        ("wireframe", State::DEFAULT.with_fill(FillMode::Wireframe), 1, Format::Depth32Float),
        ("2x MSAA", State::DEFAULT, 2, Format::Depth32Float),
        ("4x MSAA", State::DEFAULT, 4, Format::Depth32Float),
        ("8x MSAA", State::DEFAULT, 8, Format::Depth32Float),
    ];
    group.throughput(Throughput::Elements(PIXELS));
    for (name, state, samples, depth) in cases {
        (rig.samples, rig.depth) = (samples, depth);
        group.bench_function(name, |bench| {
            bench.iter(|| rig.frame(gradient(&positions), Draw::indexed(&indices).state(&state)))
        });
    }
    // The first of eight layers hides the rest, which Hi-Z should find.
    for (name, format, func, far) in [
        ("hidden", Format::Depth32Float, Compare::Less, 1.0),
        ("hidden, D24S8", Format::Depth24Stencil8, Compare::Less, 1.0),
        ("hidden, reversed", Format::Depth32Float, Compare::Greater, 0.0f32),
    ] {
        let layers: Vec<Vec<_>> = (1..9)
            .map(|layer| {
                positions.iter().map(|at| at.with_z((1.0 - far - layer as f32 / 9.0).abs())).collect()
            })
            .collect();
        let state = State::DEFAULT.with_depth(func, true);
        group.bench_function(name, |bench| {
            bench.iter(|| {
                let attachments = Attachments::new().color(&mut rig.target, Load::Clear(Vec4::W));
                let mut pass =
                    rig.device.pass(attachments.depth(Target::transient(format), Load::Clear(far))).unwrap();
                layers.iter().for_each(|layer| {
                    pass.draw(gradient(layer), Draw::indexed(&indices).state(&state)).unwrap()
                });
                pass.run().unwrap();
            })
        });
    }
    let mut depth = Texture::new(Format::Depth32Float, (SIZE[0], SIZE[1])).unwrap();
    group.bench_function("depth only", |bench| {
        bench.iter(|| {
            let mut pass = rig.device.pass(Attachments::new().depth(&mut depth, Load::Clear(1.0))).unwrap();
            pass.draw(gradient(&positions), Draw::indexed(&indices)).unwrap();
            pass.run().unwrap();
        });
    });
}

/// Texture times tint, as a user would write it.
struct Tinted(Arc<Texture>, Vec4);

struct TintedShader<'a> {
    paint: &'a Tinted,
    mesh: &'a Mesh,
    clip_from_mesh: Mat4,
}

impl Effect for Tinted {
    fn draw<'a>(&'a self, pass: &mut Pass<'a>, item: Item<'a, '_>) -> rastrum::Result<()> {
        pass.draw(
            TintedShader { paint: self, mesh: item.mesh, clip_from_mesh: item.clip_from_mesh },
            item.draw,
        )
    }
}

shader!(
    fn tinted<L: Lanes>(color: Float4<L>, tint: Vec4) -> Float4<L> {
        color * tint
    }

    impl Shader for TintedShader<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            (self.clip_from_mesh * vertex.read(self.mesh.positions()).extend(1.0), vertex.read(self.mesh.uvs(0)))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, uv: Float2<L>) -> Float4<L> {
            tinted(self.paint.0.sample(&Sampler::TRILINEAR, uv), self.paint.1)
        }
    }
);

/// A benchmark is a crate of its own, so its shaders are compiled as a user's are.
pub fn user_shader(criterion: &mut Criterion) {
    let (mut group, mut rig) = (criterion.benchmark_group("shader"), Rig::new(SIZE));
    let (texture, tint) = (Arc::new(pattern(Format::Rgba8, 512)), vec4(0.9, 0.8, 0.7, 1.0));
    let mut renderer = Renderer::new(Look { samples: 1, anisotropy: 1, ..Look::default() });
    let view = View::looking_at(Camera::default().with_range(0.1, 9.0), Vec3::NEG_Z * 0.7, Vec3::ZERO);
    group.throughput(Throughput::Elements(PIXELS));
    for (name, material) in [
        ("built in", Material::textured(texture.clone(), tint)),
        ("the user's", Material::effect(Tinted(texture, tint))),
    ] {
        let mut scene = Scene::new();
        scene.add(Object::mesh(Mesh::sphere(64, 32), material));
        group.bench_function(name, |bench| {
            bench.iter(|| renderer.render(&scene, &view, &mut rig.target).unwrap())
        });
    }
}
