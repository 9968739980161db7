//! Compute shaders in Rust, and writes from a pixel function.

use rastrum::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Particle {
    position: Vec3,
    color: PackedColor,
}

struct Drift<'a> {
    particles: RwBuffer<'a, Particle>,
    winds: &'a [Vec3],
}

impl Compute for Drift<'_> {
    const WORKGROUP_SIZE: [u32; 3] = [24, 1, 1];

    fn compute<L: Lanes>(&self, thread: &Thread<L>) {
        let ([index, ..], positions) = (thread.id(), self.particles.field(|particle| &particle.position));
        let position = thread.load(positions, index) + self.winds.at(index % 3);
        thread.store(positions, index, position);
        when!(thread, position.y.gt(0.0), (), {
            thread.store(self.particles.field(|particle| &particle.color), index, float4(0.2, 0.0, 2.0, 1.0))
        });
    }
}

#[test]
fn each_dispatch_sees_the_last_and_spare_threads_write_nothing() {
    for device in crate::devices() {
        let start =
            |index: usize| Particle { position: Vec3::X * index as f32, color: PackedColor::default() };
        let mut particles = Vec::from_iter((0..1001).map(start));
        let (shader, mut pass) = (
            Drift { particles: RwBuffer::new(&mut particles[..1000]), winds: &[Vec3::Y, Vec3::Z] },
            device.compute_pass(),
        );
        pass.dispatch(&shader, [50, 1, 1]).unwrap();
        pass.dispatch(&shader, [50, 1, 1]).unwrap();
        pass.dispatch(&shader, [50, 0, 1]).unwrap();
        assert!(
            pass.dispatch(&shader, [70_000, 1, 1]).unwrap_err().to_string().contains("workgroups is 70000")
        );
        pass.run().unwrap();
        for (index, &particle) in particles.iter().enumerate() {
            let wind = if index < 1000 { [Vec3::Y, Vec3::Z, Vec3::ZERO][index % 3] } else { Vec3::ZERO };
            let color = if wind.y > 0.0 { [51, 0, 255, 255].into() } else { PackedColor::default() };
            assert_eq!(particle, Particle { position: start(index).position + wind * 2.0, color });
        }
    }
}

/// Counts a picture's levels of red, and draws it upside down.
struct Histogram<'a> {
    picture: &'a Texture,
    flipped: RwTexture<'a>,
    bins: RwBuffer<'a, u32>,
    extremes: RwBuffer<'a, i32>,
}

impl Compute for Histogram<'_> {
    const WORKGROUP_SIZE: [u32; 3] = [8, 4, 1];

    fn compute<L: Lanes>(&self, thread: &Thread<L>) {
        let ([x, y, _], tally) = (thread.id(), thread.group_shared::<u32>(4));
        let texel = self.picture.load(x, y, 0, 0);
        thread.store_texel(self.flipped, x, 7 - y, 0, texel.yxzw());
        thread.atomic_add(tally, (texel.x * 3.0).round().to_int(), 1);
        thread.atomic_min(self.extremes, 0, x - y);
        thread.atomic_compare_exchange(self.extremes, 1, 0, 9);
        thread.barrier();
        thread.atomic_add(self.bins, thread.index_in_group(), thread.load(tally, thread.index_in_group()));
    }
}

#[test]
fn workgroup_memory_atomics_and_storage_textures() {
    let picture = Texture::from_fn(Format::Rgba8, 16, 8, |x, y| {
        vec4((x * y % 4) as f32 / 3.0, y as f32 / 255.0, 0.0, 1.0)
    })
    .unwrap();
    for device in crate::devices() {
        let (mut flipped, mut bins, mut extremes) =
            (Texture::new(Format::Rgba8, [16, 8]).unwrap(), [0; 4], [0; 2]);
        let (texture, mut pass) = (RwTexture::new(&mut flipped, 0).unwrap(), device.compute_pass());
        let shader = Histogram {
            picture: &picture,
            flipped: texture,
            bins: RwBuffer::new(&mut bins),
            extremes: RwBuffer::new(&mut extremes),
        };
        pass.dispatch(shader, [2, 2, 1]).unwrap();
        pass.run().unwrap();
        assert_eq!((bins, extremes), ([64, 16, 32, 16], [-7, 9]));
        assert_eq!(flipped.to_bytes().unwrap()[(2 * 16 + 3) * 4..][..4], [5, 255, 0, 255]);
    }
}

struct Overdraw<'a> {
    counts: RwBuffer<'a, u32>,
    counts_vertices: bool,
}

shader!(
    impl Shader for Overdraw<'_> {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            if self.counts_vertices {
                vertex.atomic_add(self.counts, 0, 1);
            }
            (vertex.read([vec4(-1.0, -1.0, 0.5, 1.0), vec4(-1.0, 3.0, 0.5, 1.0), vec4(3.0, -1.0, 0.5, 1.0)]), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> Float<L> {
            let at = pixel.position();
            pixel.discard_if(at.y.gt(2.0));
            pixel.atomic_add(self.counts, at.x.to_int(), 1);
            at.x.ddx()
        }
    }
);

#[test]
fn a_pixel_function_writes_once_for_each_pixel_that_it_keeps() {
    for (device, samples) in crate::devices().iter().flat_map(|device| [(device, 1), (device, 4)]) {
        // A GPU may clip the triangle into several, and then shades a pixel whose samples they share for each.
        if device.is_gpu() && samples > 1 {
            continue;
        }
        let (mut target, mut counts) = (Texture::new(Format::R8, [3, 5]).unwrap(), [0; 4]);
        let mut pass = device
            .pass(Attachments::new().color(&mut target, Load::Clear(Vec4::ZERO)).samples(samples))
            .unwrap();
        let shared = RwBuffer::new(&mut counts);
        pass.draw(Overdraw { counts: shared, counts_vertices: false }, Draw::vertices(0..3).instances(0..3))
            .unwrap();
        let refused = pass.draw(Overdraw { counts: shared, counts_vertices: true }, Draw::vertices(0..3));
        assert_eq!(refused, Err(rastrum::ShaderError::VertexWrites.into()));
        pass.statistics().unwrap();
        pass.run().unwrap();
        assert_eq!(counts, [6, 6, 6, 0]);
    }
}
