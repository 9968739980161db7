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
    let letter = ["......", ".####.", ".#....", ".###..", ".#....", ".#...."];
    let texel = |x: u32, y: u32| match letter[y as usize].as_bytes()[x as usize] {
        b'#' => vec4(1.0, 0.7, 0.1, 1.0),
        _ => vec4(0.02, 0.04 * x as f32, 0.5 - 0.08 * y as f32, 1.0),
    };
    let texture = Arc::new(Texture::from_fn(Format::Rgba8Srgb, 6, 6, texel)?);
    let mut quad = Mesh::quad().to_data();
    quad.uvs[0].iter_mut().for_each(|uv| *uv *= 5.0);
    let quad = Arc::new(Mesh::new(quad)?);

    let mut scene = Scene::new();
    let view = View::looking_at(Camera::orthographic(3.4), Vec3::NEG_Z * 2.0, Vec3::ZERO);
    let mut labels = Vec::new();
    for (column, mode) in MODES.into_iter().enumerate() {
        let x = column as f32 * 1.1 - 1.65;
        for (y, name, filter) in [(0.6, "point", Sampler::POINT), (-0.95, "linear", Sampler::BILINEAR)] {
            let sampler = Sampler { border_color: vec4(0.5, 0.02, 0.1, 1.0), ..filter.with_address(mode) };
            let map = Map { sampler, ..Map::new(texture.clone()) };
            let surface = Surface { is_lit: false, color_map: Some(map), ..Surface::default() };
            scene.add(Object::mesh(quad.clone(), surface).placed(Transform::at(vec3(x, y, 0.0))));
            labels.push((format!("{mode:?}\n{name}"), vec3(x - 0.5, y + 0.5, 0.0)));
        }
    }

    Ok(move |frame: &mut Frame| {
        // Otherwise the renderer would sharpen the linear filter.
        frame.renderer.look.anisotropy = 1;
        scene.overlay.clear();
        for (text, corner) in &labels {
            let corner = view.pixel_of(*corner, frame.size()).unwrap_or_default();
            scene.overlay.text(text, corner.round() - vec2(0.0, 22.0), 1.0, Vec4::ONE);
        }
        frame.render(&scene, &view).map(drop)
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("samplers").run(game()?)
}
