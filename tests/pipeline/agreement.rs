//! The library against the reference, on random geometry under random state.

use std::cell::Cell;

use rastrum::prelude::*;

use crate::reference;
use crate::support::strategies::{
    BLEND_FACTORS, BLEND_OPS, COLOR_FORMATS, LINES, Recipe, TRIANGLES, is_dual_source, scene,
};
use crate::support::{Call, Noise, Scene, Varying, WHOLE_SCREEN, check};

/// Also checks that the reference judged most covered samples, so that doubt cannot pass a test.
#[track_caller]
fn agrees(cases: u32, recipe: Recipe) {
    let (device, covered, unknown) = (Device::new(), Cell::new(0), Cell::new(0));
    check(cases, scene(recipe), |scene| {
        let expected = reference::render(scene);
        covered.set(covered.get() + expected.iter().filter(|sample| sample.is_covered).count());
        unknown.set(unknown.get() + expected.iter().filter(|sample| !sample.is_known).count());
        reference::verify(scene, &expected, &scene.render_on(&device))
    });
    let (covered, unknown) = (covered.get(), unknown.get());
    assert!(unknown * 5 < covered * 2, "{unknown} of {covered} covered samples were not judged");
}

#[test]
fn tiny_triangles() {
    agrees(
        150,
        Recipe {
            topologies: &[Topology::TriangleList],
            radii: &[2.0, 0.3, 0.8, 5.0],
            clusters: 1..40,
            ..Recipe::MIXED
        },
    );
}

#[test]
fn triangles_across_tiles() {
    agrees(
        100,
        Recipe { topologies: TRIANGLES, radii: &[20.0, 60.0, 150.0], clusters: 1..4, ..Recipe::MIXED },
    );
}

#[test]
fn triangles_far_larger_than_the_target() {
    agrees(
        50,
        Recipe {
            topologies: TRIANGLES,
            radii: &[600.0, 3500.0, 30_000.0, 200_000.0],
            clusters: 1..3,
            calls: 1..4,
            ..Recipe::MIXED
        },
    );
}

#[test]
fn targets_of_the_greatest_size() {
    let sizes = &[[16_384, 2], [2, 16_384]];
    agrees(
        40,
        Recipe {
            sizes,
            radii: &[3.0, 100.0, 4000.0, 12_000.0],
            clusters: 1..4,
            calls: 1..4,
            ..Recipe::MIXED
        },
    );
}

#[test]
fn lines() {
    agrees(
        150,
        Recipe { topologies: LINES, radii: &[4.0, 0.6, 1.5, 30.0, 300.0, 50_000.0], ..Recipe::MIXED },
    );
}

#[test]
fn points() {
    agrees(80, Recipe { topologies: &[Topology::PointList], leaves_depth_range: true, ..Recipe::MIXED });
}

#[test]
fn every_topology_in_one_pass() {
    agrees(100, Recipe { calls: 1..10, ..Recipe::MIXED });
}

#[test]
fn primitives_through_the_near_and_far_planes() {
    agrees(150, Recipe { leaves_depth_range: true, clusters: 1..4, calls: 1..4, ..Recipe::MIXED });
}

#[test]
fn thousands_of_primitives() {
    let topologies = &[Topology::TriangleList, Topology::LineList];
    let recipe =
        Recipe { topologies, radii: &[1.0, 4.0], clusters: 1200..3000, calls: 2..4, ..Recipe::MIXED };
    let device = Device::new();
    // Without indices, which would join distant clusters into large triangles.
    check(4, scene(recipe), |scene| {
        let mut scene = scene.clone();
        for call in &mut scene.calls {
            let padding = call.base_vertex.max(0) as usize;
            (call.indices, call.base_vertex, call.range) = (None, 0, padding..call.vertices.len());
        }
        reference::verify(&scene, &reference::render(&scene), &scene.render_on(&device))
    });
}

#[test]
fn every_blend_equation_on_every_format() {
    let (device, mut noise) = (Device::new(), Noise(2));
    let equations: Vec<BlendEquation> = BLEND_FACTORS
        .iter()
        .flat_map(|&src| {
            BLEND_FACTORS.iter().flat_map(move |&dest| BLEND_OPS.map(|op| BlendEquation { src, dest, op }))
        })
        .collect();
    for color_format in COLOR_FORMATS {
        let calls = equations.iter().enumerate().map(|(index, &color)| {
            let blend = Blend { color, alpha: equations[(index + 602) % equations.len()] };
            let mut call = Call::triangles(&WHOLE_SCREEN, noise.vec4(-0.1, 1.1));
            let left = index as i32;
            call.state = call.state.with_blend(blend);
            call.state.blend.constant = noise.vec4(-0.1, 1.1);
            call.state.scissor = Some(Rect { left, top: 0, right: left + 1, bottom: 1 });
            (call.paint.varying, call.paint.has_second_output) = (Varying::Flat, is_dual_source(blend));
            call
        });
        let scene = Scene::new([equations.len() as u32, 1], 1, calls.collect());
        let scene = Scene { color_format, clear_color: vec4(0.2, 0.9, 0.45, 0.7), ..scene };
        let expected = reference::render(&scene);
        assert!(expected.iter().all(|sample| sample.is_known && sample.is_covered));
        assert_eq!(
            reference::verify(&scene, &expected, &scene.render_on(&device)),
            Ok(()),
            "{color_format:?}"
        );
    }
}
