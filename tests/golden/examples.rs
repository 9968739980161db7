//! The examples, run without a window on scripted input.
#![allow(dead_code, reason = "their `main` functions")]

use image::RgbaImage;
use rastrum::scene::{Event, Key};
use rastrum::window::{Frame, Window};
use rastrum::{Device, Result};

macro_rules! with_examples {
    ($callback:ident) => {
        $callback! {
            examples::triangle examples::quad examples::circle examples::samplers examples::culling examples::camera
            examples::solar_system examples::shooter examples::custom_shader examples::journey
        }
    };
}
pub(crate) use with_examples;

#[path = "../../examples"]
mod source {
    pub mod camera;
    pub mod circle;
    pub mod culling;
    pub mod custom_shader;
    pub mod journey;
    pub mod quad;
    pub mod samplers;
    pub mod shooter;
    pub mod solar_system;
    pub mod triangle;
}

/// Holds keys down for some seconds. Few and long steps keep an unoptimised build quick.
fn play(
    device: Device,
    (seconds, steps): (f32, usize),
    keys: &[Key],
    mut game: impl FnMut(&mut Frame) -> Result<()>,
) -> Result<RgbaImage> {
    let script: Vec<_> = keys.iter().map(|&key| (0, Event::press(key))).collect();
    let (mut device, step, mut time) = (Some(device), seconds / steps as f32, 0.0);
    Window::new("").size(320, 240).simulate(steps, &script, |frame| {
        if let Some(device) = device.take() {
            frame.renderer.device = device;
        }
        time += step;
        (frame.step, frame.time) = (step, time);
        game(frame)
    })
}

pub fn triangle(device: Device) -> Result<RgbaImage> {
    source::triangle::draw(&device)
}

pub fn quad(device: Device) -> Result<RgbaImage> {
    play(device, (0.05, 1), &[Key::D, Key::S], source::quad::game()?)
}

pub fn circle(device: Device) -> Result<RgbaImage> {
    play(device, (0.08, 1), &[Key::Down, Key::A, Key::Key2], source::circle::game()?)
}

pub fn samplers(device: Device) -> Result<RgbaImage> {
    play(device, (0.0, 1), &[], source::samplers::game()?)
}

pub fn culling(device: Device) -> Result<RgbaImage> {
    play(device, (0.6, 1), &[], source::culling::game()?)
}

pub fn camera(device: Device) -> Result<RgbaImage> {
    play(device, (0.02, 1), &[Key::W, Key::C], source::camera::game()?)
}

pub fn solar_system(device: Device) -> Result<RgbaImage> {
    play(device, (1.1, 1), &[], source::solar_system::game()?)
}

pub fn shooter(device: Device) -> Result<RgbaImage> {
    play(device, (0.7, 7), &[], source::shooter::game()?)
}

pub fn custom_shader(device: Device) -> Result<RgbaImage> {
    play(device, (0.5, 1), &[], source::custom_shader::game()?)
}

pub fn journey(device: Device) -> Result<RgbaImage> {
    source::journey::draw(&device)
}

#[test]
fn the_manual_quotes_the_journey_s_numbers() {
    let (page, numbers) =
        (include_str!("../../docs/one-triangle.md"), source::journey::numbers(&Device::new()).unwrap());
    let missing: Vec<_> =
        numbers.lines().filter(|line| !page.lines().any(|quoted| quoted == *line)).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}
