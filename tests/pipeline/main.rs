//! The pipeline's public behaviour, held to Direct3D 11's rules and to a naive reference.
//!
//! A § is a section of the Direct3D 11.3 Functional Specification.

mod reference;
mod support;

mod agreement;
mod behind_the_eye;
mod cancelling;
mod clip_distances;
mod compute;
mod culling;
mod diagnosis;
mod formats;
mod gathers;
mod history;
mod hostile;
mod language;
mod maths;
mod misuse;
mod same_bits;
mod sampling;
mod shaders;
mod shortcuts;
mod targets;
mod textures;
mod views;
mod watertight;
mod worked_cases;

use rastrum::{Device, SimdLevel};

/// Every way that the processor can run a shader.
fn devices() -> Vec<Device> {
    let generated = SimdLevel::supported().into_iter().map(|level| Device::with_simd(level).unwrap());
    generated.chain([Device::new().generate_code(false)]).collect()
}
