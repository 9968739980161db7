//! Small cases whose answers were computed from the specification, not captured from a GPU.
//!
//! Each scene is checked against the reference too, which tests the reference in turn.

use rastrum::prelude::*;

use crate::reference;
use crate::support::{
    Call, Corner, Instruction, Picture, Query, Scene, Varying, WHOLE_SCREEN, assert_near, look_up,
};
use crate::textures::level_numbers;

/// A power of two, so that positions survive the trip through clip space exactly.
const SIDE: u32 = 16;
const VIEW: Viewport = Viewport::new(0.0, 0.0, SIDE as f32, SIDE as f32);

fn on_screen(topology: Topology, places: &[(f32, f32)]) -> Call {
    Call::new(topology, places.iter().map(|&(x, y)| Corner::on_screen(VIEW, vec3(x, y, 0.5), 1.0)).collect())
}

#[track_caller]
fn checked(scene: &Scene) -> Picture {
    let picture = scene.render();
    assert_eq!(reference::verify(scene, &reference::render(scene), &picture), Ok(()));
    picture
}

#[track_caller]
fn draw(call: &Call, samples: u32) -> Picture {
    checked(&Scene::new([SIDE; 2], samples, vec![call.clone()]))
}

#[track_caller]
fn lit(topology: Topology, places: &[(f32, f32)]) -> Vec<(usize, usize)> {
    draw(&on_screen(topology, places), 1).lit()
}

fn red(texture: &Texture, sampler: Sampler, instruction: Instruction, query: Query) -> f32 {
    look_up(&Device::new(), texture, sampler, instruction, &[query]).unwrap()[0].x
}

fn row_of(format: Format, values: &[f32]) -> Texture {
    Texture::from_fn(format, values.len() as u32, 1, |x, _| Vec4::splat(values[x as usize])).unwrap()
}

#[test]
fn the_viewport_maps_clip_space() {
    let mut call =
        Call::new(Topology::PointList, vec![Corner { position: vec4(1.0, 1.0, 1.0, 2.0), color: Vec4::ONE }]);
    call.state.rasterizer.point_size = 2.0;
    let picture = checked(&Scene::new([640, 480], 1, vec![call]));
    assert_eq!(picture.lit(), [(479, 119), (480, 119), (479, 120), (480, 120)]);
    assert_eq!(picture.pixel(480, 120)[0].depth, 0.5);
}

#[test]
fn a_shared_diagonal_belongs_to_the_triangle_on_its_right() {
    let square = || (0..5).flat_map(|y| (0..5).map(move |x| (x, y)));
    let mut upper = on_screen(Topology::TriangleList, &[(0.0, 0.0), (5.0, 0.0), (5.0, 5.0)]);
    upper.state = State::DEFAULT;
    assert_eq!(draw(&upper, 1).lit(), square().filter(|(x, y)| y <= x).collect::<Vec<_>>());
    let lower = lit(Topology::TriangleList, &[(0.0, 5.0), (0.0, 0.0), (5.0, 5.0)]);
    assert_eq!(lower, square().filter(|(x, y)| y > x).collect::<Vec<_>>());
}

#[test]
fn centres_on_top_and_left_edges_count() {
    assert_eq!(lit(Topology::TriangleList, &[(0.5, 0.5), (2.5, 0.5), (0.5, 2.5)]), [(0, 0), (1, 0), (0, 1)]);
    assert_eq!(lit(Topology::TriangleList, &[(2.5, 0.5), (2.5, 2.5), (0.5, 2.5)]), [(1, 1)]);
}

#[test]
fn snapping_breaks_ties_to_even() {
    let from = |left: f32| lit(Topology::TriangleList, &[(left, 0.0), (2.0, 0.0), (left, 2.0)]);
    assert_eq!(from(257.0 / 512.0), [(0, 0), (1, 0), (0, 1)]);
    assert_eq!(from(259.0 / 512.0), [(1, 0)]);
}

#[test]
fn samples_lie_in_the_standard_patterns() {
    let mut call = on_screen(Topology::TriangleList, &[(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)]);
    (call.vertices[0].color, call.vertices[1].color, call.vertices[2].color) =
        (Vec4::W, Vec4::X + Vec4::W, Vec4::Y + Vec4::W);
    call.paint.varying = Varying::Centroid;
    for (samples, mask) in [(2, 0x2), (4, 0x5), (8, 0x29)] {
        let picture = draw(&call, samples);
        let bits = picture
            .pixel(0, 0)
            .iter()
            .enumerate()
            .map(|(index, sample)| u32::from(sample.color.w > 0.0) << index);
        assert_eq!(bits.sum::<u32>(), mask);
    }
    let centroid = draw(&call, 4).pixel(0, 0)[0].color;
    assert_near(centroid.x, 0.375, 1e-6);
    assert_near(centroid.y, 0.125, 1e-6);
}

#[test]
fn lines_light_the_diamonds_that_they_exit() {
    let line = |start, end| lit(Topology::LineList, &[start, end]);
    assert_eq!(line((0.5, 0.5), (3.5, 0.5)), [(0, 0), (1, 0), (2, 0)]);
    assert_eq!(line((3.5, 0.5), (0.5, 0.5)), [(1, 0), (2, 0), (3, 0)]);
    assert_eq!(line((0.0, 1.0), (3.0, 1.0)), [(0, 0), (1, 0), (2, 0)]);
    assert_eq!(line((1.0, 0.0), (1.0, 3.0)), [(0, 0), (0, 1), (0, 2)]);
    assert_eq!(line((0.5, 0.5), (4.5, 2.5)), [(0, 0), (1, 0), (2, 1), (3, 1)]);
}

#[test]
fn points_are_squares_under_the_triangle_rules() {
    assert_eq!(lit(Topology::PointList, &[(2.0, 2.0)]), [(1, 1)]);
    assert_eq!(lit(Topology::PointList, &[(2.25, 1.75)]), [(2, 1)]);
}

/// The colour of pixel (4, 0) under each kind of varying: perspective, none, and w itself.
fn interpolated(mut call: Call) -> [f64; 3] {
    let mut color = |varying| {
        call.paint.varying = varying;
        draw(&call, 1).pixel(4, 0)[0].color
    };
    [color(Varying::Perspective).x, color(Varying::NoPerspective).x, color(Varying::SystemValues).w * 4.0]
}

#[test]
fn perspective_favours_the_nearer_vertex() {
    let corner =
        |x, y, w, value| Corner { color: Vec4::splat(value), ..Corner::on_screen(VIEW, vec3(x, y, 0.5), w) };
    let corners = vec![corner(0.5, 0.5, 1.0, 0.0), corner(8.5, 0.5, 3.0, 1.0), corner(0.5, 8.5, 1.0, 0.0)];
    for topology in [Topology::TriangleList, Topology::LineList] {
        for (found, expected) in
            interpolated(Call::new(topology, corners.clone())).into_iter().zip([0.25, 0.5, 1.5])
        {
            assert_near(found, expected, 1e-6);
        }
    }
}

#[test]
fn clipping_honours_the_interpolation_mode() {
    // The near plane cuts this line at the centre of pixel (4, 0).
    let [cut, far] =
        [(4.5, 0.0, 2.0), (12.5, 0.6, 5.0)].map(|(x, z, w)| Corner::on_screen(VIEW, vec3(x, 0.5, z), w));
    let near = Corner { position: (cut.position * 4.0 - far.position) / 3.0, color: Vec4::ZERO };
    assert!(near.position.truncate().z == -1.0 && near.position.w == 1.0);
    for (found, expected) in
        interpolated(Call::new(Topology::LineList, vec![near, far])).into_iter().zip([0.25, 0.625, 2.0])
    {
        assert_near(found, expected, 1e-5);
    }
}

#[test]
fn float_depth_bias_scales_with_the_largest_depth() {
    let corners = [vec3(0.0, 0.0, 0.75), vec3(16.0, 0.0, 0.75 - 16.0 / 1024.0), vec3(0.0, 16.0, 0.75)];
    let mut call =
        Call::new(Topology::TriangleList, corners.map(|at| Corner::on_screen(VIEW, at, 1.0)).to_vec());
    let plain = draw(&call, 1).pixel(3, 3)[0].depth;
    (call.state.rasterizer.depth_bias, call.state.rasterizer.slope_scaled_depth_bias) = (16, 2.0);
    assert_near(draw(&call, 1).pixel(3, 3)[0].depth - plain, 2f64.powi(-20) + 2f64.powi(-9), 2f64.powi(-24));
}

#[test]
fn address_modes_pick_texels() {
    let texture = row_of(Format::R32Float, &[0.0, 1.0, 2.0, 3.0]);
    for (mode, expected) in [
        (AddressMode::Wrap, [3, 2, 0, 2, 1]),
        (AddressMode::Mirror, [3, 1, 3, 1, 1]),
        (AddressMode::MirrorOnce, [3, 1, 3, 3, 3]),
        (AddressMode::Clamp, [0, 0, 3, 3, 3]),
    ] {
        let query = |index: i32| Query::new(vec3((index as f32 + 0.5) / 4.0, 0.5, 0.0), 0.0);
        let read =
            |index| red(&texture, Sampler::POINT.with_address(mode), Instruction::Level, query(index)) as i32;
        assert_eq!([-5, -2, 4, 6, 9].map(read), expected, "{mode:?}");
    }
}

#[test]
fn linear_filtering_weighs_two_texels() {
    let texture = row_of(Format::R32Float, &[0.0, 0.25, 0.5, 1.0]);
    let read = |mode, u| {
        red(
            &texture,
            Sampler::BILINEAR.with_address(mode),
            Instruction::Level,
            Query::new(vec3(u, 0.5, 0.0), 0.0),
        )
    };
    assert_eq!([read(AddressMode::Wrap, 0.0), read(AddressMode::Clamp, 0.0)], [0.5, 0.0]);
    // More than 8 fraction bits are allowed, and would give up to 179.2.
    assert_near(read(AddressMode::Clamp, 0.3) * 1024.0, 179.1, 0.101);
}

#[test]
fn gradients_pick_the_level() {
    let texture = level_numbers(Shape::flat(64, 64));
    let level = |max_anisotropy, across: Vec2, down: Vec2| {
        let query =
            Query { across: across.extend(0.0) / 64.0, down: down.extend(0.0) / 64.0, ..Query::default() };
        red(&texture, Sampler { max_anisotropy, ..Sampler::TRILINEAR }, Instruction::Gradient, query)
    };
    for (max_anisotropy, expected) in [(1, 3.0), (16, 1.0), (2, 2.0)] {
        assert_near(level(max_anisotropy, vec2(8.0, 0.0), vec2(0.0, 2.0)), expected, 1.0 / 256.0);
    }
    let skewed = level(1, vec2(5.0, 3.0), vec2(3.0, 5.0));
    assert!((2.53..=3.01).contains(&skewed), "{skewed}");
}

#[test]
fn directions_pick_cube_faces() {
    let colors: Vec<Vec4> = (0..6 * 36).map(|index| Vec4::splat(index as f32)).collect();
    let texture = Texture::from_colors(Format::R32Float, Shape::cube(6), &colors).unwrap();
    let face_x_y = |direction| {
        let index = red(&texture, Sampler::POINT, Instruction::Level, Query::new(direction, 0.0)) as u32;
        (index / 36, index % 6, index / 6 % 6)
    };
    assert_eq!(face_x_y(vec3(1.0, 0.5, -0.5)), (0, 4, 1));
    let ties = [Vec3::ONE, vec3(1.0, 1.0, 0.5), vec3(1.0, 0.5, 1.0), vec3(0.5, 1.0, 1.0)];
    assert_eq!(ties.map(face_x_y), [(4, 5, 0), (2, 5, 4), (4, 5, 1), (4, 4, 0)]);
}

#[test]
fn comparison_comes_before_filtering() {
    let sampler = Sampler { comparison: Compare::LessEqual, ..Sampler::BILINEAR };
    let texture = row_of(Format::Depth32Float, &[0.25, 0.75]);
    assert_eq!(red(&texture, sampler, Instruction::Compare, Query::new(vec3(0.375, 0.5, 0.0), 0.5)), 0.25);
}

/// The bytes of the first pixel.
fn bytes(scene: &Scene) -> [u8; 4] {
    let color = checked(scene).pixel(0, 0)[0].color;
    let is_encoded = |channel| scene.color_format == Format::Rgba8Srgb && channel < 3;
    [0, 1, 2, 3].map(|i| {
        (255.0 * if is_encoded(i) { reference::format::srgb_encode(color[i]) } else { color[i] }).round()
            as u8
    })
}

/// No format here is 16-bit UNORM, so that conversion has no case.
#[test]
fn colours_round_and_resolve_in_linear_light() {
    let mut quarter = Call::triangles(&WHOLE_SCREEN, Vec4::ONE);
    quarter.state.blend.sample_mask = 1;
    for (color_format, half, resolved) in [(Format::Rgba8, 128, 64), (Format::Rgba8Srgb, 188, 137)] {
        let grey = Scene::new([1, 1], 1, vec![Call::triangles(&WHOLE_SCREEN, Vec4::splat(0.5))]);
        assert_eq!(bytes(&Scene { color_format, ..grey }), [half, half, half, 128]);
        let scene = Scene { color_format, resolves: true, ..Scene::new([1, 1], 4, vec![quarter.clone()]) };
        assert_eq!(bytes(&scene), [resolved, resolved, resolved, 64]);
    }
    // Decoding may be off by half a step, except at 0 and 1.
    let decoded =
        Texture::from_bytes(Format::Rgba8Srgb, (1, 1), &[128, 0, 255, 0]).unwrap().to_colors().unwrap()[0];
    assert_near(decoded.x, 0.21586, 0.0018);
    assert_eq!((decoded.y, decoded.z), (0.0, 1.0),);
}

#[test]
fn alpha_blending_mixes_with_the_target() {
    let mut call = Call::triangles(&WHOLE_SCREEN, vec4(1.0, 0.0, 0.0, 0.25));
    call.state = call.state.with_blend(Blend::ALPHA);
    let scene = Scene {
        color_format: Format::Rgba8,
        clear_color: vec4(0.0, 0.0, 1.0, 1.0),
        ..Scene::new([1, 1], 1, vec![call])
    };
    assert_eq!(bytes(&scene), [64, 0, 191, 255]);
}
