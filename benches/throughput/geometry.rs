//! Vertices, triangles and draws.

use criterion::{BenchmarkId, Criterion, Throughput};
use rastrum::prelude::*;

use crate::support::*;

/// Every triangle is culled, which leaves the vertex stage and the cull.
pub fn vertices(criterion: &mut Criterion) {
    let (mut group, mut rig, (positions, indices)) =
        (criterion.benchmark_group("vertices"), Rig::new([64, 64]), grid([1000, 1000]));
    let state = State::DEFAULT.with_cull(CullMode::Front);
    group.throughput(Throughput::Elements(positions.len() as u64));
    group.bench_function("culled", |bench| {
        bench.iter(|| rig.frame(gradient(&positions), Draw::indexed(&indices).state(&state)))
    });
}

pub fn triangle_sizes(criterion: &mut Criterion) {
    let (mut group, mut rig) = (criterion.benchmark_group("triangles by side in pixels"), Rig::new(SIZE));
    for side in [1, 2, 4, 8, 24, 120] {
        let (positions, indices) = grid(SIZE.map(|pixels| pixels / side));
        group.throughput(Throughput::Elements(indices.len() as u64 / 3));
        group.bench_function(BenchmarkId::from_parameter(side), |bench| {
            bench.iter(|| rig.frame(gradient(&positions), Draw::indexed(&indices)))
        });
    }
}

pub fn triangle_counts(criterion: &mut Criterion) {
    let (mut group, mut rig) = (criterion.benchmark_group("triangles by count"), Rig::new(SIZE));
    group.throughput(Throughput::Elements(1));
    group.bench_function("1", |bench| bench.iter(|| rig.frame(gradient(COVER), Draw::vertices(0..3))));
    for cells in [[100, 100], [400, 250], [1250, 800], [4000, 2500]] {
        let count = u64::from(cells[0] * cells[1] * 2);
        group.throughput(Throughput::Elements(count));
        // Made only if it is run: the largest takes 360 MB.
        let mesh = std::cell::LazyCell::new(|| grid(cells));
        group.bench_function(BenchmarkId::from_parameter(count), |bench| {
            let (positions, indices) = &*mesh;
            bench.iter(|| rig.frame(gradient(positions), Draw::indexed(indices)));
        });
    }
}

/// Small triangles all over the target, one to a draw or to an instance.
pub fn draw_counts(criterion: &mut Criterion) {
    let (mut group, mut rig) = (criterion.benchmark_group("draws"), Rig::new(SIZE));
    for count in [1, 2_000, 20_000, 200_000] {
        let corner = |index: usize| {
            vec3(noise(index * 3) * 2.0 - 1.0, noise(index * 3 + 1) * 2.0 - 1.0, noise(index * 3 + 2))
        };
        let positions: Vec<Vec3> = (0..count)
            .flat_map(|index| [Vec3::ZERO, Vec3::Y, Vec3::X].map(|side| corner(index) + side * 0.008))
            .collect();
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("apart", count), |bench| {
            bench.iter(|| {
                let mut pass = rig.pass();
                (0..count).for_each(|index| {
                    pass.draw(gradient(&positions), Draw::vertices(index * 3..index * 3 + 3)).unwrap()
                });
                pass.run().unwrap();
            });
        });
        let shader = Gradient { positions: &positions, step: vec3(2.0, 1.0, 0.1) / count as f32 };
        group.bench_function(BenchmarkId::new("instanced", count), |bench| {
            bench.iter(|| rig.frame(shader, Draw::vertices(0..3).instances(0..count as u32)))
        });
    }
}

pub fn awkward(criterion: &mut Criterion) {
    let (mut group, mut rig) = (criterion.benchmark_group("awkward triangles"), Rig::new(SIZE));
    let sliver = |index: usize| {
        let (from, to) =
            (vec3(-1.0, noise(index * 2) * 2.0 - 1.0, 0.5), vec3(1.0, noise(index * 2 + 1) * 2.0 - 1.0, 0.5));
        [from, to, to + Vec3::Y * 0.002]
    };
    let crowded = |index: usize| {
        [0, 1, 2].map(|corner| {
            vec3(noise(index * 7 + corner) * 0.02, noise(index * 7 + corner + 3) * 0.02, noise(index))
        })
    };
    let layers = |order: f32| {
        (0..32)
            .flat_map(|layer| {
                COVER.iter().map(move |corner| corner.with_z(0.5 + order * layer as f32 / 100.0))
            })
            .collect()
    };
    let cases: [(&str, Vec<Vec3>); 4] = [
        ("long and thin", (0..2_000).flat_map(sliver).collect()),
        ("all in one tile", (0..100_000).flat_map(crowded).collect()),
        ("front to back", layers(1.0)),
        ("back to front", layers(-1.0)),
    ];
    for (name, positions) in cases {
        group.throughput(Throughput::Elements(positions.len() as u64 / 3));
        group.bench_function(name, |bench| {
            bench.iter(|| {
                rig.frame(gradient(&positions), Draw::vertices(0..positions.len()).state(&TWO_SIDED))
            })
        });
    }
}
