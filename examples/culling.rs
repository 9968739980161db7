//! A quad and a cube turn under each cull mode. A face is a back face when its normal, drawn as a
//! line, points away from the camera.

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

const COLUMNS: [(f32, CullMode); 3] = [(-2.0, CullMode::Back), (0.0, CullMode::Front), (2.0, CullMode::None)];

/// A mesh coloured by its normals, and a line along the normal of each face.
fn with_normals(mesh: Mesh, mode: CullMode) -> rastrum::Result<Object> {
    let mut data = mesh.to_data();
    data.colors =
        data.normals.iter().map(|normal| (*normal * vec3(0.4, 0.4, -0.4) + 0.42).extend(1.0)).collect();
    let faces = data.positions.chunks(4).zip(data.normals.chunks(4));
    let ends = faces.flat_map(|(corners, normals)| {
        [0.0, 0.45].map(|length| corners.iter().sum::<Vec3>() / 4.0 + normals[0] * length)
    });
    let lines = Mesh::new(MeshData {
        topology: Topology::LineList,
        positions: ends.collect(),
        ..MeshData::default()
    })?;

    // The second pass draws the edges of whatever the first one kept.
    let material = Material::vertex_colors().then(MaterialPass::wireframe(Vec4::W)).culling(mode);
    let parts = vec![Part::new(Mesh::new(data)?, material), Part::new(lines, Material::unlit(Vec4::ONE))];
    Ok(Object { parts, ..Object::default() })
}

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let mut scene = Scene::new();
    let view = View::looking_at(Camera::perspective(0.2), vec3(0.0, 8.0, -22.0), Vec3::ZERO);
    for (x, mode) in COLUMNS {
        for (y, mesh) in [(0.9, Mesh::quad()), (-1.0, Mesh::cube())] {
            let shape = scene.add(with_normals(mesh, mode)?.placed(Transform::at(vec3(x, y, 0.0))));
            scene.add_script(shape, |context: &mut Context| {
                let angle = context.step;
                context.object().transform.rotate(Vec3::Y, angle);
            })?;
        }
    }

    Ok(move |frame: &mut Frame| {
        scene.update(frame.step, frame.input);
        scene.overlay.clear();
        for (x, mode) in COLUMNS {
            let text = format!("Cull {mode:?}");
            let middle = view.pixel_of(vec3(x, 2.0, 0.0), frame.size()).unwrap_or_default();
            scene.overlay.text(
                &text,
                (middle - Sprites::text_size(&text, 1.0) / 2.0).round(),
                1.0,
                Vec4::ONE,
            );
        }
        frame.render(&scene, &view).map(drop)
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("culling").run(game()?)
}
