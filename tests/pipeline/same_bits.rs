//! No setting of the device changes one bit of the picture.

use rastrum::SimdLevel;
use rastrum::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::support::strategies::{Recipe, scene};
use crate::support::{Picture, Scene, check};

const VARIED: Recipe = Recipe { leaves_depth_range: true, is_textured: true, calls: 1..8, ..Recipe::MIXED };
/// Enough primitives for several batches, so that threads share them and a small budget flushes.
const CROWDED: Recipe = Recipe { radii: &[2.0, 6.0], clusters: 1500..3000, calls: 3..5, ..VARIED };

#[track_caller]
fn matches_default(varied_cases: u32, render: impl Fn(&Scene) -> Vec<(String, Picture)>) {
    let device = Device::new();
    let property = |scene: &Scene| {
        let expected = scene.render_on(&device);
        render(scene).iter().try_for_each(|(name, picture)| {
            picture.same_bits(&expected).map_err(|error| format!("{name}: {error}"))
        })
    };
    check(varied_cases, scene(VARIED), property);
    check(3, scene(CROWDED), property);
}

#[test]
fn without_fast_paths() {
    let device = Device::new().fast_paths(false);
    matches_default(400, |scene| vec![("the general path".into(), scene.render_on(&device))]);
}

#[test]
fn without_deferred_shading() {
    let device = Device::new().deferred_shading(false);
    matches_default(60, |scene| vec![("shading at once".into(), scene.render_on(&device))]);
}

#[test]
fn when_a_pass_is_flushed_midway() {
    let device = Device::new().geometry_budget(1);
    matches_default(40, |scene| vec![("a budget of 1".into(), scene.render_on(&device))]);
}

#[test]
fn on_every_simd_level() {
    let devices: Vec<Device> =
        SimdLevel::supported().into_iter().map(|level| Device::with_simd(level).unwrap()).collect();
    matches_default(60, |scene| {
        devices.iter().map(|device| (device.simd().to_string(), scene.render_on(device))).collect()
    });
}

#[test]
fn on_any_number_of_threads() {
    let pools = [1, 2, 7].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    matches_default(30, |scene| {
        pools
            .iter()
            .map(|pool| (format!("{} threads", pool.current_num_threads()), pool.install(|| scene.render())))
            .collect()
    });
}

#[test]
fn when_each_draw_has_its_own_pass() {
    let device = Device::new();
    check(100, scene(VARIED), |scene| {
        // Resolving between passes would lose samples.
        let scene = Scene { resolves: false, ..scene.clone() };
        let passes: Vec<_> = scene.calls.chunks(1).collect();
        scene.render_passes(&device, &passes).same_bits(&scene.render_on(&device))
    });
}
