//! Texture coordinates from 0 to 5 under each address mode, with the point filter above the linear one.

use std::sync::Arc;

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

const MODES: [AddressMode; 4] =
    [AddressMode::Wrap, AddressMode::Mirror, AddressMode::Clamp, AddressMode::Border];

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    // The letter F has no symmetry, so mirroring shows.
    let letter = ["....", "###.", "##..", "#..."];
    let texel = |x: u32, y: u32| match letter[y as usize].as_bytes()[x as usize] {
        b'#' => vec4(1.0, 0.7, 0.1, 1.0),
        _ => vec4(0.02, 0.05 * x as f32, 0.3, 1.0),
    };
    let texture = Arc::new(Texture::from_fn(Format::Rgba8Srgb, 4, 4, texel)?);
    let mut quad = Mesh::quad().to_data();
    quad.uvs[0].iter_mut().for_each(|uv| *uv *= 5.0);
    let quad = Arc::new(Mesh::new(quad)?);

    let mut scene = Scene::new();
    scene.add(Object::camera(Camera::orthographic(3.4)).placed(Transform::at(Vec3::NEG_Z * 2.0)));
    for (column, mode) in MODES.into_iter().enumerate() {
        for (y, filter) in [(0.55, Sampler::POINT), (-0.55, Sampler::BILINEAR)] {
            let sampler = Sampler { border_color: vec4(0.5, 0.02, 0.1, 1.0), ..filter.with_address(mode) };
            let map = Map { sampler, ..Map::new(texture.clone()) };
            let surface = Surface { is_lit: false, color_map: Some(map), ..Surface::default() };
            scene.add(Object::mesh(quad.clone(), surface).placed(Transform::at(vec3(
                column as f32 * 1.1 - 1.65,
                y,
                0.0,
            ))));
        }
    }
    scene.overlay.text(
        "Wrap, mirror, clamp and border\nPoint above, linear below",
        vec2(8.0, 8.0),
        1.0,
        Vec4::ONE,
    );
    Ok(move |frame: &mut Frame| frame.play(&mut scene))
}

fn main() -> Result<(), WindowError> {
    Window::new("samplers").run(game()?)
}
