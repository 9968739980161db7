//! An indexed quad with vertex colours. W, A, S and D move it, and Space switches to wireframe.

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    // Two triangles share two of the four vertices. Both wind clockwise, so both face the camera.
    let mesh = Mesh::new(MeshData {
        positions: vec![
            vec3(-1.0, 1.0, 0.0),
            vec3(1.0, 1.0, 0.0),
            vec3(1.0, -1.0, 0.0),
            vec3(-1.0, -1.0, 0.0),
        ],
        colors: [Vec3::X, Vec3::Y, Vec3::Z, vec3(1.0, 1.0, 0.0)].map(|color| color.extend(1.0)).into(),
        indices: Some(vec![0, 1, 2, 0, 2, 3]),
        ..MeshData::default()
    })?;
    let mut scene = Scene::new();
    scene.add(Object::camera(Camera::orthographic(3.2)).placed(Transform::at(Vec3::NEG_Z * 2.0)));
    let quad = scene.add(Object::mesh(mesh, Material::vertex_colors()));

    scene.add_script(quad, |context: &mut Context| {
        let (input, step, quad) = (context.input, context.step, context.object());
        quad.transform.position +=
            vec3(input.axis(Key::A, Key::D), input.axis(Key::S, Key::W), 0.0) * 2.0 * step;
        if input.tapped(Key::Space)
            && let Some(material) = quad.material_mut()
        {
            let fill = &mut material.passes[0].state.rasterizer.fill_mode;
            *fill = if *fill == FillMode::Solid { FillMode::Wireframe } else { FillMode::Solid };
        }
    })?;
    scene.overlay.text("WASD: move  Space: wireframe", vec2(8.0, 8.0), 1.0, Vec4::ONE);
    Ok(move |frame: &mut Frame| frame.play(&mut scene))
}

fn main() -> Result<(), WindowError> {
    Window::new("quad").run(game()?)
}
