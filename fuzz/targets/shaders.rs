//! Random programs, generated and interpreted, against the closures that do the same.

#![no_main]

#[path = "../../tests/wgsl/generator.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod generator;

use rastrum::Device;

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    generator::check_program(&mut choices.iter().copied(), &[Device::new(), Device::new().generate_code(false)]);
});
