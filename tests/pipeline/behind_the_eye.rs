//! Triangles with a vertex behind the eye, against interpolation in clip space, which needs no clipping.

use rastrum::glam::{DMat3, DVec3, Vec4Swizzles, dvec2};
use rastrum::prelude::*;

use crate::support::{Call, Corner, Noise, Scene};

const SIDE: u32 = 32;
/// Snapping moves a vertex by up to 1/512 pixel; this allows for far more.
const SLACK_IN_PIXELS: f64 = 1.0 / 16.0;
/// A quarter of an 8-bit step, which leaves room for `f32` rounding on slivers.
const TOLERANCE: f64 = 1e-3;

/// Draws each vertex's weight, and gives the furthest that a weight or a depth is out of bounds.
fn excess_error(positions: [Vec4; 3], clips_depth: bool) -> f64 {
    let corners =
        [0, 1, 2].map(|index| Corner { position: positions[index], color: Vec3::AXES[index].extend(1.0) });
    let mut call = Call::new(Topology::TriangleList, corners.to_vec());
    call.state = call.state.with_depth(Compare::Always, true);
    call.state.rasterizer.depth_clip_enable = clips_depth;
    let picture = Scene::new([SIDE; 2], 1, vec![call]).render();

    let [a, b, c] = positions.map(|position| position.as_dvec4());
    let weights_from_screen = DMat3::from_cols(a.xyw(), b.xyw(), c.xyw()).inverse();
    let mut worst = 0.0f64;
    for (x, y) in picture.lit() {
        let around = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(right, down)| {
            let at = (dvec2(x as f64, y as f64) + 0.5 + dvec2(right, down) * SLACK_IN_PIXELS) * 2.0
                / f64::from(SIDE)
                - 1.0;
            weights_from_screen * DVec3::new(at.x, -at.y, 1.0)
        });
        // Past the triangle's horizon, the corners would bound nothing.
        if around.iter().any(|weights| weights.element_sum() <= 0.0) {
            continue;
        }
        let exact = around.map(|weights| {
            (weights / weights.element_sum()).extend(weights.dot(DVec3::new(a.z, b.z, c.z)).clamp(0.0, 1.0))
        });
        let (low, high) =
            exact.iter().fold((exact[0], exact[0]), |(low, high), &value| (low.min(value), high.max(value)));
        let sample = picture.pixel(x, y)[0];
        let found = sample.color.with_w(sample.depth);
        worst = worst.max((found - found.clamp(low, high)).abs().max_element());
    }
    worst
}

#[test]
fn an_edge_that_passes_close_to_the_eye() {
    let positions = [vec4(-0.1875, 0.03125, 0.0, -0.25), vec4(0.5, -9.0, 1.0, 3.5), vec4(4.5, 0.5, 1.5, 3.5)];
    let error = excess_error(positions, false);
    assert!(error < TOLERANCE, "off by {error}");
}

#[track_caller]
fn random_triangles_are_exact(place: impl Fn(Vec4) -> Vec4, clips_depth: bool) {
    let mut noise = Noise(10);
    let cases = (0..2000).map(|_| {
        let positions = [-1.0, 1.0, noise.pick(&[-1.0, 1.0])].map(|side| {
            let at = noise.vec3(-4.0, 4.0).extend(noise.between(0.25, 4.0) * side);
            place((at * 16.0).round() / 16.0)
        });
        (excess_error(positions, clips_depth), positions)
    });
    let wrong: Vec<_> = cases.filter(|&(error, _)| error >= TOLERANCE).collect();
    let worst = wrong.iter().max_by(|a, b| a.0.total_cmp(&b.0));
    assert!(wrong.is_empty(), "{} triangles are wrong, the worst being {worst:?}", wrong.len());
}

#[test]
fn under_a_camera() {
    random_triangles_are_exact(|at| at.with_z(at.w - 0.1), true);
}

#[test]
fn under_a_camera_with_a_very_near_plane() {
    random_triangles_are_exact(|at| at.with_z(at.w - 0.001), true);
}

#[test]
fn under_a_camera_without_depth_clip() {
    random_triangles_are_exact(|at| at.with_z(at.w - 0.1), false);
}

#[test]
fn with_depths_that_no_camera_gives() {
    random_triangles_are_exact(|at| at, true);
}

#[test]
fn a_wide_floor_under_an_ordinary_camera() {
    for reach in [10.0, 100.0, 1000.0] {
        let corners = [(-1.0, -1.0), (0.3, 1.0), (1.0, -0.7)].map(|(x, z)| vec3(x * reach, -1.5, z * reach));
        for first in 0..3 {
            let positions = [0, 1, 2].map(|index| corners[(first + index) % 3]);
            let error = excess_error(positions.map(|eye| vec4(eye.x, eye.y, eye.z - 0.1, eye.z)), true);
            assert!(error < TOLERANCE, "off by {error} for {positions:?}");
        }
    }
}

#[test]
fn just_in_front_of_the_eye_where_nothing_is_clipped() {
    random_triangles_are_exact(
        |at| if at.w < 0.0 { vec4(at.x / 40.0, at.y / 40.0, 0.0, 0.001) } else { at.with_z(at.w - 0.001) },
        true,
    );
}
