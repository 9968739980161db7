//! NaN, infinite and huge numbers never panic or hang, and never draw out of bounds (§15.16.1).

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use proptest::prelude::any;
use rastrum::SimdLevel;
use rastrum::prelude::*;

use crate::support::strategies::{Recipe, sampler, scene};
use crate::support::{Call, Instruction, Noise, Query, Scene, WHOLE_SCREEN, assert_near, check, look_up};

const EXTREMES: [f32; 11] = [
    f32::NAN,
    f32::INFINITY,
    f32::MAX,
    3.4e34,
    1e20,
    2_147_483_648.0,
    32_768.0,
    1e-20,
    f32::MIN_POSITIVE,
    1e-45,
    0.0,
];

/// The start and length of a viewport's side, at the limits of what is allowed.
const EXTREME_EXTENTS: [(f32, f32); 5] =
    [(-32_768.0, 65_535.0), (0.0, 32_767.0), (-32_768.0, 32_800.0), (5.0, 0.0), (0.0, 1e-30)];

/// Replaces about one component in `odds` with an extreme of either sign.
fn spoil(noise: &mut Noise, value: Vec4, odds: u32) -> Vec4 {
    let mut extreme = |value| {
        if noise.bits().is_multiple_of(odds) {
            noise.pick(&EXTREMES) * noise.pick(&[1.0, -1.0])
        } else {
            value
        }
    };
    Vec4::from(value.to_array().map(&mut extreme))
}

/// Turns a hang into a failure.
fn in_time(test: impl FnOnce() + Send + 'static) {
    let (alive, ended) = channel::<()>();
    let worker = thread::spawn(move || {
        let _alive = alive;
        test();
    });
    assert_eq!(ended.recv_timeout(Duration::from_secs(600)), Err(RecvTimeoutError::Disconnected));
    worker.join().unwrap();
}

#[test]
fn extreme_vertices_stay_inside_the_scissor_and_agree_on_every_level() {
    in_time(|| {
        let (device, slowest) = (Device::new(), Device::with_simd(SimdLevel::supported()[0]).unwrap());
        check(200, (scene(Recipe { is_textured: true, ..Recipe::MIXED }), any::<u64>()), |(scene, seed)| {
            let (mut scene, mut noise) = (scene.clone(), Noise(*seed));
            for call in &mut scene.calls {
                call.state.scissor = Some(Rect { left: 1, top: 1, right: i32::MAX, bottom: i32::MAX });
                if noise.bits().is_multiple_of(3) {
                    let [(x, width), (y, height)] = [(); 2].map(|()| noise.pick(&EXTREME_EXTENTS));
                    call.state.viewport = Some(Viewport::new(x, y, width, height));
                    let rasterizer = &mut call.state.rasterizer;
                    (rasterizer.point_size, rasterizer.line_width) =
                        (noise.pick(&[0.0, 256.0]), noise.pick(&[0.0, 256.0]));
                    rasterizer.depth_bias = noise.pick(&[i32::MIN, i32::MAX]);
                    rasterizer.slope_scaled_depth_bias = noise.pick(&[f32::MIN, 0.0, f32::MAX]);
                }
                let odds = noise.pick(&[2, 5, 12]);
                for corner in &mut call.vertices {
                    corner.position = spoil(&mut noise, corner.position, odds);
                    corner.color = spoil(&mut noise, corner.color, 12);
                }
            }
            let (picture, clear) =
                (scene.render_on(&device), scene.render_passes(&device, &[&[]]).samples[0]);
            for (at, sample) in picture.samples.iter().enumerate() {
                let (x, y, _) = picture.place(at);
                let is_clear =
                    (sample.color, sample.depth, sample.stencil) == (clear.color, clear.depth, clear.stencil);
                if !(0.0..=1.0).contains(&sample.depth) || x.min(y) == 0 && !is_clear {
                    return Err(format!("({x}, {y}) is {sample:?}"));
                }
            }
            scene.render_on(&slowest).same_bits(&picture)
        });
    });
}

#[test]
fn a_nan_position_drops_only_its_primitive() {
    let whole = [vec4(-0.5, -0.5, 0.5, 1.0), vec4(0.0, 0.5, 0.5, 1.0), vec4(0.5, -0.5, 0.5, 1.0)];
    for topology in [Topology::PointList, Topology::LineList, Topology::TriangleList] {
        for (fill, clips_depth) in
            [(FillMode::Solid, true), (FillMode::Solid, false), (FillMode::Wireframe, true)]
        {
            let draw = |positions: &[Vec4]| {
                let mut call = Call { topology, ..Call::triangles(positions, Vec4::ONE) };
                (call.state.rasterizer.fill_mode, call.state.rasterizer.depth_clip_enable) =
                    (fill, clips_depth);
                Scene::new([16, 16], 1, vec![call]).render().lit()
            };
            let sound = &whole[..topology.corners()];
            assert_ne!(draw(sound), []);
            for word in 0..sound.len() * 4 {
                let mut positions: Vec<Vec4> = sound.iter().map(|position| position.with_w(0.6)).collect();
                positions[word / 4][word % 4] = f32::NAN;
                positions.extend(sound);
                assert_eq!(
                    draw(&positions),
                    draw(sound),
                    "{topology:?}, {fill:?}, depth clip {clips_depth}, word {word}"
                );
            }
        }
    }
}

#[test]
fn huge_finite_triangles_give_finite_pixels() {
    for scale in [1e3, 1e6, 1e12, 1e20, 1e34] {
        let stretched = WHOLE_SCREEN.map(|position| position * vec4(scale, scale, 1.0, 1.0));
        for positions in [stretched, WHOLE_SCREEN.map(|position| position * scale)] {
            let picture =
                Scene::new([67, 35], 1, vec![Call::triangles(&positions, Vec4::splat(0.75))]).render();
            // Once w is lost in the rounding of x and y, the rules promise only finite results.
            if positions[0].w / scale > 1e-13 {
                assert_eq!(picture.lit().len(), 67 * 35, "{positions:?}");
            }
            for sample in picture.samples.iter().filter(|sample| sample.color.w != 0.0) {
                assert_near(sample.color.x, 0.75, 1e-5);
                assert_near(sample.depth, 0.5, 1e-6);
            }
        }
    }
}

#[test]
fn extreme_coordinates_read_within_the_texture() {
    in_time(|| {
        let (device, grey) = (Device::new(), Vec4::splat(0.2));
        check(150, (sampler(), any::<u64>()), |&(sampler, seed)| {
            let mut noise = Noise(seed);
            let shape = noise.pick(&[
                Shape::flat(16, 8),
                Shape::flat(7, 5),
                Shape::array(4, 3, 2),
                Shape::volume(4, 3, 5),
                Shape::cube(3),
            ]);
            let colors = vec![grey; (shape.width * shape.height * shape.layers) as usize];
            let texture =
                Texture::from_colors(noise.pick(&[Format::Rgba8, Format::Rgba32Float]), shape, &colors)
                    .unwrap()
                    .with_mips()
                    .unwrap();
            let sampler = Sampler { border_color: grey, max_anisotropy: noise.pick(&[1, 16]), ..sampler };
            let instruction = noise.pick(&[
                Instruction::Level,
                Instruction::Gradient,
                Instruction::Implicit,
                Instruction::Bias,
            ]);
            let queries = [(); 64].map(|()| {
                let [at, across, down] = [(); 3].map(|()| spoil(&mut noise, Vec4::splat(0.3), 3));
                Query { at: at.truncate(), across: across.truncate(), down: down.truncate(), extra: at.w }
            });
            let colors = look_up(&device, &texture, sampler, instruction, &queries).unwrap();
            match colors.iter().position(|color| !color.abs_diff_eq(grey, 1.0 / 255.0)) {
                None => Ok(()),
                Some(at) => {
                    Err(format!("{instruction:?} {:?} of {shape:?} gives {}", queries[at], colors[at]))
                }
            }
        });
    });
}
