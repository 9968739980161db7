//! The earth circles the sun, and the moon the earth. A pivot makes each orbit, and a parent carries
//! the moon's orbit along.

use std::sync::Arc;

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// Turns its object about the y axis, at this many radians a second.
struct Spin(f32);

impl Script for Spin {
    fn update(&mut self, context: &mut Context) {
        let angle = self.0 * context.step;
        context.object().transform.rotate(Vec3::Y, angle);
    }
}

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let (mut scene, ball) = (Scene::new(), Arc::new(Mesh::sphere(40, 20)));
    scene.add(
        Object::camera(Camera::default())
            .placed(Transform::at(vec3(0.0, 3.0, -3.8)).looking_at(Vec3::NEG_Y * 0.3)),
    );
    let sun = Object::mesh(ball.clone(), Material::unlit(vec4(1.0, 0.6, 0.08, 1.0)));
    let sun = scene.add(Object { light: Some(Light::new(LightKind::Point, 20.0)), ..sun });

    // The pivot is in the object's own units, and lands on its position: here, its parent's middle.
    let orbit = |size: f32, radius: f32| Transform {
        pivot: Vec3::X * (radius / size),
        ..Transform::IDENTITY.scaled(size)
    };
    let track = |radius: f32| {
        Object::mesh(Mesh::torus(0.006 / radius, 96, 6), Material::unlit(vec4(0.1, 0.12, 0.18, 1.0)))
            .placed(Transform::IDENTITY.scaled(2.0 * radius))
    };
    let earth = scene.add_child(
        sun,
        Object::mesh(ball.clone(), Material::pbr(vec3(0.05, 0.25, 0.8), 0.0, 0.5)).placed(orbit(0.5, 1.8)),
    )?;
    let moon = scene.add_child(
        earth,
        Object::mesh(ball, Material::pbr(Vec3::splat(0.6), 0.0, 1.0)).placed(orbit(0.35, 1.1)),
    )?;
    scene.add_child(sun, track(1.8))?;
    scene.add_child(earth, track(1.1))?;
    scene.add_script(earth, Spin(0.5))?;
    scene.add_script(moon, Spin(2.5))?;

    Ok(move |frame: &mut Frame| {
        // Only the sun gives light.
        let background = vec4(0.002, 0.002, 0.006, 1.0);
        frame.renderer.look =
            Look { environment: Environment::Dark, ambient: 0.1, background, ..Look::default() };
        frame.play(&mut scene)
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("solar system").run(game()?)
}
