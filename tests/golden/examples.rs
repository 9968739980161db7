//! The examples, run without a window on scripted input.
#![allow(dead_code, reason = "their `main` functions")]

use image::RgbaImage;
use rastrum::glam::vec4;
use rastrum::scene::{Event, Key, Renderer};
use rastrum::window::{Frame, Window};
use rastrum::{Device, Result};

macro_rules! with_examples {
    ($callback:ident) => {
        $callback! {
            examples::triangle examples::quad examples::circle examples::samplers examples::culling examples::camera
            examples::solar_system examples::shooter examples::custom_shader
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
    pub mod quad;
    pub mod samplers;
    pub mod shooter;
    pub mod solar_system;
    pub mod triangle;
}

/// Holds keys down for `steps` frames.
fn play(
    device: Device,
    steps: usize,
    keys: &[Key],
    game: impl FnMut(&mut Frame) -> Result<()>,
) -> Result<RgbaImage> {
    let script: Vec<_> = keys.iter().map(|&key| (0, Event::Press(key.into()))).collect();
    let window = Window::new("").size(320, 240).renderer(Renderer::default().on(device));
    window.clear_color(vec4(0.02, 0.022, 0.028, 1.0)).simulate(steps, &script, game)
}

pub fn triangle(device: Device) -> Result<RgbaImage> {
    source::triangle::draw(&device)
}

pub fn quad(device: Device) -> Result<RgbaImage> {
    play(device, 6, &[Key::D, Key::S], source::quad::game()?)
}

pub fn circle(device: Device) -> Result<RgbaImage> {
    play(device, 5, &[Key::Down, Key::A, Key::Key2], source::circle::game()?)
}

pub fn samplers(device: Device) -> Result<RgbaImage> {
    play(device, 1, &[], source::samplers::game()?)
}

pub fn culling(device: Device) -> Result<RgbaImage> {
    play(device, 20, &[], source::culling::game()?)
}

pub fn camera(device: Device) -> Result<RgbaImage> {
    play(device, 3, &[Key::W, Key::C], source::camera::game()?)
}

pub fn solar_system(device: Device) -> Result<RgbaImage> {
    play(device, 12, &[], source::solar_system::game()?)
}

pub fn shooter(device: Device) -> Result<RgbaImage> {
    play(device, 58, &[], source::shooter::game()?)
}

pub fn custom_shader(device: Device) -> Result<RgbaImage> {
    play(device, 2, &[], source::custom_shader::game()?)
}
