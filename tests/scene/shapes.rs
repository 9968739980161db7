use std::f32::consts::PI;

use rastrum::Error;
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::assert_near;

#[test]
fn shapes_wind_clockwise_about_their_normals_with_unmirrored_uvs() {
    let shapes = [
        ("quad", Mesh::quad(), 1.0, vec3(1.0, 1.0, 0.0)),
        ("plane", Mesh::plane(), 1.0, vec3(1.0, 0.0, 1.0)),
        ("circle", Mesh::circle(40), PI / 4.0, vec3(1.0, 1.0, 0.0)),
        ("cube", Mesh::cube(), 6.0, Vec3::ONE),
        ("sphere", Mesh::sphere(48, 24), PI, Vec3::ONE),
        ("torus", Mesh::torus(0.2, 48, 24), 4.0 * PI * PI * 0.4 * 0.1, vec3(1.0, 0.2, 1.0)),
    ];
    for (name, mesh, expected_area, size) in shapes {
        let mut area = 0.0;
        for corners in mesh.to_data().indices.unwrap().as_chunks::<3>().0 {
            let corners = corners.map(|index| index as usize);
            let ([a, b, c], [p, q, r]) =
                (corners.map(|at| mesh.positions()[at]), corners.map(|at| mesh.uvs(0)[at]));
            let face = (b - a).cross(c - a);
            area += face.length() / 2.0;
            // The triangles at a sphere's poles have no area.
            let agrees = |at: usize| face.length() < 1e-7 || mesh.normals()[at].dot(face.normalize()) > 0.95;
            assert!(corners.into_iter().all(agrees), "{name} at {a}");
            assert!((q - p).perp_dot(r - p) > 0.0, "{name}'s texture is mirrored at {a}");
        }
        assert!((area / expected_area - 1.0).abs() < 0.01, "{name}'s area is {area}");
        assert!(mesh.normals().iter().all(|normal| normal.is_normalized()), "{name}");
        assert!(mesh.uvs(0).iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0), "{name}");
        assert_near(mesh.bounds().size().as_vec3(), size);
        assert_near(mesh.bounds().center().as_vec3(), Vec3::ZERO);
    }
}

#[test]
fn flat_shapes_have_the_textures_top_left_at_theirs() {
    for mesh in [Mesh::quad(), Mesh::circle(7)] {
        for (position, uv) in mesh.positions().iter().zip(mesh.uvs(0)) {
            assert_near(*position, vec3(uv.x - 0.5, 0.5 - uv.y, 0.0));
        }
    }
}

#[test]
fn counts_follow_the_arguments() {
    let meshes = [Mesh::circle(40), Mesh::circle(0), Mesh::cube(), Mesh::grid(4)];
    assert_eq!(meshes.map(|mesh| mesh.primitive_count()), [40, 3, 12, 10]);
}

#[test]
fn inconsistent_data_is_refused() {
    let quad = Mesh::quad().to_data();
    let short = Mesh::new(MeshData { colors: vec![Vec4::ONE], ..quad.clone() });
    assert!(matches!(short, Err(Error::Length { found: 1, expected: 4, .. })));
    let beyond = Mesh::new(MeshData { indices: Some(vec![0, 1, 4]), ..quad });
    assert_eq!(beyond.err(), Some(Error::IndexOutOfRange { at: 2, vertex: 4, vertex_count: 4 }));
}
