//! Scenes as plain data, the shaders that draw them, and seeded randomness.

pub mod calculator;
mod lookup;
mod painter;
mod picture;
mod scene;
pub mod strategies;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use rastrum::prelude::*;

pub use self::lookup::{Instruction, Query, look_up};
pub use self::painter::{Paint, Varying};
pub use self::picture::Picture;
pub use self::scene::{Call, Corner, RESTART, Scene};

/// One clockwise triangle that covers the viewport.
pub const WHOLE_SCREEN: [Vec4; 3] =
    [vec4(-1.0, -1.0, 0.5, 1.0), vec4(-1.0, 3.0, 0.5, 1.0), vec4(3.0, -1.0, 0.5, 1.0)];

/// Checks a property on the same cases in every run, unless `PROPTEST_RNG_SEED` picks others.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(&S::Value) -> Result<(), String>) {
    let mut config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 4000,
        max_shrink_time: 10_000,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(11);
    }
    if let Err(error) =
        TestRunner::new(config).run(&strategy, |case| property(&case).map_err(TestCaseError::fail))
    {
        panic!("{error}");
    }
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// Runs a pass of one triangle, which is usually [`WHOLE_SCREEN`].
pub fn run_triangle(device: &Device, attachments: Attachments<'_>, shader: impl Shader, state: &State) {
    let mut pass = device.pass(attachments).unwrap();
    pass.draw(shader, Draw::vertices(0..3).state(state)).unwrap();
    pass.run().unwrap();
}

/// SplitMix64, for bulk data that would gain nothing from shrinking.
pub struct Noise(pub u64);

impl Noise {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 8) as f32 / 16_777_216.0)
    }

    pub fn vec4(&mut self, low: f32, high: f32) -> Vec4 {
        Vec4::from_array([(); 4].map(|()| self.between(low, high)))
    }

    pub fn vec3(&mut self, low: f32, high: f32) -> Vec3 {
        self.vec4(low, high).truncate()
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.bits() as usize % items.len()]
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.bits() as u8).collect()
    }
}
