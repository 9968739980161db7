//! Shaders in WGSL: the language, its bindings and its errors.

mod compute;
mod draws;
mod errors;
mod functions;
mod generator;
mod programs;

use rastrum::SimdLevel;
use rastrum::prelude::*;

/// Every way that the processor can run a shader.
fn devices() -> Vec<Device> {
    let generated = SimdLevel::supported().into_iter().map(|level| Device::with_simd(level).unwrap());
    generated.chain([Device::new().generate_code(false), Device::new().fast_paths(false)]).collect()
}
