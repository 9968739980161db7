//! Fly over a mip-mapped floor, among balls that have fewer triangles the smaller they look.
//! W, A, S and D move, Q and E pitch, Z and C yaw, and P switches the projection.

use std::sync::Arc;

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let mut scene = Scene::new();
    let check = |x: u32, y: u32| {
        Vec3::splat(if (x / 32 + y / 32).is_multiple_of(2) { 0.4 } else { 0.08 }).extend(1.0)
    };
    let mut map = Map::new(Texture::from_fn(Format::Rgba8Srgb, 64, 64, check)?.with_mips()?);
    map.transform = Some(rastrum::glam::Affine2::from_scale(Vec2::splat(100.0)));
    let floor = Surface { color_map: Some(map), is_lit: false, ..Surface::default() };
    scene.add(Object::mesh(Mesh::plane(), floor).placed(Transform::IDENTITY.scaled(200.0)));

    // The second pass shows the triangles, and so which level of detail is drawn.
    let paint =
        Arc::new(Material::pbr(vec3(0.8, 0.2, 0.05), 0.0, 0.4).then(MaterialPass::wireframe(Vec4::W)));
    let ball = Object::mesh(Mesh::sphere(20, 10), paint)
        .with_lod(90.0, Mesh::sphere(10, 5))
        .with_lod(40.0, Mesh::sphere(5, 3));
    for row in 0..12 {
        for x in [-2.0, 2.0] {
            scene.add(ball.clone().placed(Transform::at(vec3(x, 0.75, row as f32 * 4.0)).scaled(1.5)));
        }
    }

    let camera = scene.add(
        Object::camera(Camera::default())
            .placed(Transform::at(vec3(0.0, 2.5, -6.0)).looking_at(vec3(0.0, 0.5, 4.0))),
    );
    scene.add_script(camera, |context: &mut Context| {
        let (input, step, object) = (context.input, context.step, context.object());
        Fly::default().update(&mut object.transform, input, step);
        if input.tapped(Key::P) {
            let is_default = object.camera == Some(Camera::default());
            object.camera = Some(if is_default {
                Camera::orthographic(10.0).with_range(-50.0, 200.0)
            } else {
                Camera::default()
            });
        }
    })?;
    scene.overlay.text("WASD: move  QE: pitch  ZC: yaw\nP: projection", vec2(8.0, 8.0), 1.0, Vec4::ONE);
    Ok(move |frame: &mut Frame| frame.play(&mut scene))
}

fn main() -> Result<(), WindowError> {
    Window::new("camera").run(game()?)
}
