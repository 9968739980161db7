//! The GPU path against the processor's, on whichever adapter wgpu finds. CI has Mesa's lavapipe.

#[path = "../pipeline/clip_distances.rs"]
mod clip_distances;
#[path = "../pipeline/compute.rs"]
mod compute;
#[path = "../golden/examples.rs"]
mod examples;
#[path = "../wgsl/generator.rs"]
mod generator;
#[path = "../pipeline/support/lookup.rs"]
#[allow(dead_code, reason = "the pipeline's tests use the rest")]
mod lookup;
mod pictures;
mod resources;
#[path = "../golden/scenes/mod.rs"]
mod scenes;
mod shaders;
mod targets;
mod textures;
#[path = "../wgsl/compute.rs"]
mod wgsl_compute;
#[path = "../wgsl/draws.rs"]
mod wgsl_draws;
#[path = "../wgsl/functions.rs"]
mod wgsl_functions;
#[path = "../wgsl/programs.rs"]
mod wgsl_programs;

use rastrum::prelude::*;

const WHOLE_SCREEN: [Vec4; 3] =
    [vec4(-1.0, -1.0, 0.5, 1.0), vec4(-1.0, 3.0, 0.5, 1.0), vec4(3.0, -1.0, 0.5, 1.0)];

/// For the tests that are shared with the processor's.
fn devices() -> Vec<Device> {
    vec![gpu()]
}

fn gpu() -> Device {
    Device::gpu().unwrap()
}
