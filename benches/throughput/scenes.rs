//! Whole frames, sprites and the object tree.

use std::sync::Arc;

use criterion::{BenchmarkId, Criterion, Throughput};
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

fn place(index: usize) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| noise(index * 3 + axis) * 2.0 - 1.0))
}

/// A floor and 300 textured, lit rings.
pub fn frames(criterion: &mut Criterion) {
    let (mut group, mut rig, mut scene) = (criterion.benchmark_group("frames"), Rig::new(SIZE), Scene::new());
    let material = Arc::<Material>::from(Surface {
        color_map: Some(Map::new(pattern(Format::Rgba8Srgb, 512))),
        ..Surface::default()
    });
    let ring = Object::mesh(Mesh::torus(0.3, 32, 16), material.clone());
    scene.add(Object::mesh(Mesh::plane(), material).placed(Transform::IDENTITY.scaled(40.0)));
    for index in 0..300 {
        scene.add(
            ring.clone().placed(
                Transform::at(place(index) * vec3(8.0, 1.0, 8.0) + Vec3::Y * 1.5)
                    .with_angles(place(index + 999) * 3.0),
            ),
        );
    }
    let view = View::looking_at(Camera::default(), vec3(0.0, 7.0, -12.0), Vec3::ZERO);
    let plain = Look { samples: 1, anisotropy: 1, ..Look::default() };
    let looks = [
        ("unlit", Look { shading: Shading::Unlit, ..plain.clone() }),
        ("lit", plain.clone()),
        ("lit with shadows", Look { shadows: true, ..plain }),
        ("the default look", Look::default()),
    ];
    group.throughput(Throughput::Elements(1));
    for (name, look) in looks {
        let mut renderer = Renderer::new(look);
        group.bench_function(name, |bench| {
            bench.iter(|| renderer.render(&scene, &view, &mut rig.target).unwrap())
        });
    }
}

struct Quads<'a> {
    corners: &'a [Vec4],
    sprite: &'a Sprite,
}

shader!(
    impl Shader for Quads<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            let corner = vertex.read(self.corners);
            (corner.xy().extend(0.0).extend(1.0), corner.zw())
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, uv: Float2<L>) -> Float4<L> {
            self.sprite.texture.sample(&self.sprite.sampler, uv)
        }
    }
);

/// The same moving quads as one raw draw, through a list of sprites, and as objects of a scene.
pub fn sprites(criterion: &mut Criterion) {
    const COUNT: usize = 10_000;
    let (mut group, mut rig, size) =
        (criterion.benchmark_group("sprites"), Rig::new(SIZE), vec2(SIZE[0] as f32, SIZE[1] as f32));
    let (sprite, mut time) = (Sprite::new(pattern(Format::Rgba8, 32)), 0.0f32);
    let centre = |index: usize, time: f32| ((place(index).truncate() * 0.5 + 0.5) * size + time) % size;
    group.throughput(Throughput::Elements(COUNT as u64));

    let indices = IndexBuffer::from(
        (0..COUNT as u32)
            .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner))
            .collect::<Vec<_>>(),
    );
    let (mut corners, state) =
        (Vec::new(), TWO_SIDED.with_depth(Compare::Always, false).with_blend(Blend::ALPHA));
    group.bench_function("one raw draw", |bench| {
        bench.iter(|| {
            time += 0.37;
            let corner = |index, uv: Vec2| {
                (((centre(index, time) + (uv - 0.5) * 32.0) / size - 0.5) * vec2(2.0, -2.0))
                    .extend(uv.x)
                    .extend(uv.y)
            };
            corners.clear();
            corners.extend(
                (0..COUNT)
                    .flat_map(|index| [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| corner(index, uv))),
            );
            rig.frame(Quads { corners: &corners, sprite: &sprite }, Draw::indexed(&indices).state(&state));
        });
    });

    let mut list = Sprites::new();
    group.bench_function("a list", |bench| {
        bench.iter(|| {
            time += 0.37;
            list.clear();
            (0..COUNT).for_each(|index| list.add(&sprite, centre(index, time), 0.0, 1.0));
            let mut pass = rig.pass();
            list.draw(&mut pass).unwrap();
            pass.run().unwrap();
        });
    });

    let (mut scene, mut renderer) = (Scene::new(), Renderer::new(Look { samples: 1, ..Look::default() }));
    let ids: Vec<_> = (0..COUNT).map(|_| scene.add(Object::sprite(sprite.clone()))).collect();
    let view = View::looking_at(Camera::pixels(), (size / 2.0).extend(0.0), (size / 2.0).extend(1.0));
    group.bench_function("objects", |bench| {
        bench.iter(|| {
            time += 0.37;
            ids.iter()
                .enumerate()
                .for_each(|(index, &id)| scene[id].transform.position = centre(index, time).extend(0.0));
            renderer.render(&scene, &view, &mut rig.target).unwrap()
        });
    });
}

/// Moves every object and finds every world matrix, in a bushy tree and in one long chain.
pub fn transforms(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parented transforms");
    for (name, children) in [("tree", 4), ("chain", 1)] {
        for count in [10_000, 100_000, 1_000_000] {
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(BenchmarkId::new(name, count), |bench| {
                let mut scene = Scene::new();
                let mut ids = vec![scene.add(Object::default())];
                for index in 1..count {
                    ids.push(scene.add_child(ids[(index - 1) / children], Object::default()).unwrap());
                }
                bench.iter(|| {
                    scene.iter_mut().for_each(|(_, object)| object.transform.position.x += 0.01);
                    scene.world_matrices()
                });
            });
        }
    }
}
