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
    let (mut scene, ball) = (Scene::new(), Arc::new(Mesh::sphere(48, 24)));
    scene.add(
        Object::camera(Camera::default())
            .placed(Transform::at(vec3(0.0, 6.0, -10.0)).looking_at(Vec3::NEG_Y * 0.5)),
    );
    let sun = Object::mesh(ball.clone(), Material::unlit(vec4(1.0, 0.6, 0.08, 1.0)))
        .placed(Transform::IDENTITY.scaled(2.0));
    scene.add(Object { light: Some(Light::new(LightKind::Point, 60.0)), ..sun });

    // The pivot is in the object's own units, and lands on its position: here, its parent's middle.
    let orbit = |size: f32, radius: f32| Transform {
        pivot: Vec3::X * (radius / size),
        ..Transform::IDENTITY.scaled(size)
    };
    let earth = scene.add(
        Object::mesh(ball.clone(), Material::pbr(vec3(0.05, 0.25, 0.8), 0.0, 0.5)).placed(orbit(1.0, 3.8)),
    );
    let moon = scene.add_child(
        earth,
        Object::mesh(ball, Material::pbr(Vec3::splat(0.6), 0.0, 1.0)).placed(orbit(0.35, 1.1)),
    )?;
    scene.add_script(earth, Spin(0.5))?;
    scene.add_script(moon, Spin(2.5))?;

    Ok(move |frame: &mut Frame| {
        (frame.renderer.look.environment, frame.renderer.look.ambient) = (Environment::Dark, 0.05);
        frame.play(&mut scene)
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("solar system").run(game()?)
}
