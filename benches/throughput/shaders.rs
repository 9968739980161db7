//! The shader compiler: compiling, and running as generated code and in the interpreter.

use criterion::{BenchmarkId, Criterion, Throughput};
use rastrum::prelude::*;

use crate::support::*;

/// Marches rays to a field of rippled balls.
struct RayMarcher {
    /// Where its unused operations stand makes it new to the cache, and leaves its work the same.
    variant: u32,
}

impl Shader for RayMarcher {
    type Varyings<L: Lanes> = Float2<L>;

    fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
        let corner = vertex.read(COVER);
        for bit in 0..u32::BITS {
            let _unused = if self.variant >> bit & 1 == 1 { corner.x.abs() } else { corner.x.floor() };
        }
        (corner.extend(1.0), corner.xy())
    }

    fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, screen: Float2<L>) -> impl Output<L> {
        let ray = screen.extend(1.0).normalize();
        let distance = |at: Float3<L>| {
            let cell = at * 0.5;
            (cell - cell.floor() - 0.5).length() * 2.0 - 0.6 + (at.y * 9.0).sin() * 0.02
        };
        let depth = repeat!(pixel, Float::splat(0.0), |depth| depth.lt(12.0), |exit| {
            let step = distance(ray * depth);
            exit.break_if(step.lt(0.01), depth);
            depth + step
        });
        Float3::splat((depth * -0.2).exp2()).extend(1.0)
    }
}

/// Moves each particle a step towards the origin.
struct Particles<'a>(RwBuffer<'a, Vec4>);

impl Compute for Particles<'_> {
    const WORKGROUP_SIZE: [u32; 3] = [64, 1, 1];

    fn compute<L: Lanes>(&self, thread: &Thread<L>) {
        let [index, ..] = thread.id();
        let position = thread.load(self.0, index);
        thread.store(self.0, index, position - position.normalize() * 0.01);
    }
}

pub fn back_ends(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("shaders");
    group.throughput(Throughput::Elements(PIXELS));
    let mut particles = vec![Vec4::ONE; PIXELS as usize];
    for (name, generates) in [("generated", true), ("interpreted", false)] {
        let mut rig = Rig { device: Device::new().generate_code(generates), ..Rig::new(SIZE) };
        group.bench_function(BenchmarkId::new("ray marcher", name), |bench| {
            bench.iter(|| rig.frame(RayMarcher { variant: 0 }, Draw::vertices(0..3)))
        });
        group.bench_function(BenchmarkId::new("particles", name), |bench| {
            bench.iter(|| {
                let (shader, mut pass) =
                    (Particles(RwBuffer::new(&mut particles)), rig.device.compute_pass());
                pass.dispatch(shader, [PIXELS as u32 / 64, 1, 1]).unwrap();
                pass.run().unwrap();
            })
        });
    }
}

pub fn compiling(criterion: &mut Criterion) {
    let (mut rig, mut variant) = (Rig::new([1, 1]), 0);
    criterion.bench_function("shaders/compiling the ray marcher", |bench| {
        bench.iter(|| {
            variant += 1;
            rig.frame(RayMarcher { variant }, Draw::vertices(0..3));
        })
    });
}
