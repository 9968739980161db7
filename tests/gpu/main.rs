//! The GPU path against the processor's, on whichever adapter wgpu finds. CI has Mesa's lavapipe.

#[path = "../golden/examples.rs"]
mod examples;
mod pictures;
mod resources;
#[path = "../golden/scenes/mod.rs"]
mod scenes;
mod shaders;
mod targets;

use rastrum::Device;

fn gpu() -> Device {
    Device::gpu().unwrap()
}
