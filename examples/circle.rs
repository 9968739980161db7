//! A textured circle. The arrows move it, A spins it, and 1 and 2 choose the sampler.

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let check = |x: u32, y: u32| match (x / 4 + y / 4) % 2 {
        0 => vec4(x as f32 / 32.0, 0.1, y as f32 / 32.0, 1.0),
        _ => Vec4::ONE,
    };
    let texture = Texture::from_fn(Format::Rgba8Srgb, 32, 32, check)?.with_mips()?;
    let mut scene = Scene::new();
    scene.add(Object::camera(Camera::orthographic(1.4)).placed(Transform::at(Vec3::NEG_Z * 2.0)));
    let circle = scene.add(Object::mesh(Mesh::circle(40), Material::textured(texture, Vec4::ONE)));

    scene.add_script(circle, |context: &mut Context| {
        let (input, step, circle) = (context.input, context.step, context.object());
        let way = vec3(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up), 0.0);
        circle.transform.position += way * step;
        if input.held(Key::A) {
            circle.transform.rotate(Vec3::Z, 2.0 * step);
        }
        for (key, sampler) in [(Key::Key1, Sampler::ANISOTROPIC), (Key::Key2, Sampler::POINT)] {
            if input.tapped(key)
                && let Some(map) =
                    circle.material_mut().and_then(|material| material.surface_mut()?.color_map.as_mut())
            {
                map.sampler = sampler;
            }
        }
    })?;
    scene.overlay.text("Arrows: move  A: spin\n1: anisotropic  2: point", vec2(8.0, 8.0), 1.0, Vec4::ONE);
    Ok(move |frame: &mut Frame| frame.play(&mut scene))
}

fn main() -> Result<(), WindowError> {
    Window::new("circle").run(game()?)
}
