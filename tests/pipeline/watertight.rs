//! A closed mesh around the eye covers each sample once, however it is clipped (§3.4.2, §15.4).

use rastrum::glam::{IVec3, dvec2};
use rastrum::prelude::*;

use crate::reference::sample_offsets;
use crate::support::{Call, Noise, Scene};

/// After the division by w, depth is `0.5 + TILT . (x, y)`, so the near and far planes both cross the screen.
const TILT: Vec2 = vec2(0.55, 0.3);

/// A jittered, turned cube of `cells` squares a side, as seen from inside through a lens of `zoom`.
fn shell(seed: u64, cells: i32, zoom: f32) -> Vec<Vec4> {
    let turn = Quat::from_vec4(Noise(seed).vec4(-1.0, 1.0)).normalize();
    let vertex = |lattice: IVec3| {
        let mut noise = Noise(seed << 32 | lattice.dot(IVec3::new(1, 1 << 8, 1 << 16)) as u64);
        let direction = (lattice.as_vec3() + noise.vec3(-0.1, 0.1)) / cells as f32 - 0.5;
        let eye = turn * direction * noise.between(0.5, 4.0);
        let across = eye.truncate() * zoom;
        vec4(across.x, across.y, eye.z * 0.5 + TILT.dot(across), eye.z)
    };
    let mut positions = Vec::new();
    for face in 0..6 {
        let [out, u, v] = [0, 1, 2].map(|turns| IVec3::AXES[(face + turns) % 3]);
        for cell in 0..cells * cells {
            let corner = out * cells * (face as i32 / 3) + u * (cell % cells) + v * (cell / cells);
            positions.extend([IVec3::ZERO, u, v, v, u, u + v].map(|step| vertex(corner + step)));
        }
    }
    positions
}

fn covers_once(size: [u32; 2], samples: u32, seeds: std::ops::Range<u64>) {
    let (device, offsets) = (Device::new(), sample_offsets(samples));
    for (seed, clips_depth) in seeds.flat_map(|seed| [(seed, false), (seed, true)]) {
        let mut noise = Noise(seed);
        let (cells, zoom) = (noise.pick(&[1, 2, 5, 12]), noise.pick(&[0.4, 1.0, 3.0, 40.0, 2000.0]));
        let mut call = Call::triangles(&shell(seed, cells, zoom), Vec4::ONE);
        call.state = call.state.with_depth(Compare::Always, false);
        call.state.rasterizer.depth_clip_enable = clips_depth;
        let (counts, tests) =
            (StencilFace { pass_op: StencilOp::Incr, ..StencilFace::DEFAULT }, &mut call.state.depth_stencil);
        (tests.stencil_enable, tests.front_face, tests.back_face) = (true, counts, counts);
        let picture =
            Scene { color_format: Format::R8, ..Scene::new(size, samples, vec![call]) }.render_on(&device);

        let extent = dvec2(size[0].into(), size[1].into());
        let margin = 0.05 / extent.min_element();
        for (at, sample) in picture.samples.iter().enumerate() {
            let (x, y, index) = picture.place(at);
            let place =
                (dvec2(x as f64, y as f64) + 0.5 + offsets[index].as_dvec2() / 256.0) / extent * 2.0 - 1.0;
            let overshoot = TILT.as_dvec2().dot(place * dvec2(1.0, -1.0)).abs() - 0.5;
            let allowed =
                u8::from(!clips_depth || overshoot < -margin)..=u8::from(!clips_depth || overshoot < margin);
            assert!(
                allowed.contains(&sample.stencil) && sample.color.x == f64::from(sample.stencil),
                "{:?} is {sample:?} with seed {seed}, {cells} cells, zoom {zoom}, depth clip {clips_depth}",
                (x, y, index),
            );
        }
    }
}

#[test]
fn at_odd_sizes() {
    covers_once([197, 131], 1, 0..60);
    covers_once([33, 67], 1, 60..120);
}

#[test]
fn at_the_greatest_size() {
    covers_once([16_384, 9], 1, 0..16);
    covers_once([9, 16_384], 1, 16..24);
    covers_once([16_384, 5], 4, 24..28);
}

#[test]
fn with_multisampling() {
    for samples in [2, 4, 8] {
        covers_once([131, 77], samples, u64::from(samples) * 20..u64::from(samples) * 20 + 20);
    }
}
