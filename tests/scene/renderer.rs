use std::f32::consts::FRAC_PI_2;

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::materials::Fill;
use crate::support::*;

/// At a depth of 8, one unit is one pixel.
fn wide_view() -> View {
    View::looking_at(Camera::perspective(FRAC_PI_2).with_range(1.0, 100.0), Vec3::ZERO, Vec3::Z)
}

#[test]
fn only_objects_that_may_be_seen_are_drawn_and_like_ones_share_a_draw() {
    let quad = Object::mesh(Mesh::quad(), Material::unlit(RED));
    let counts = |places: &[Vec3]| {
        let scene = scene_of(places.iter().map(|&at| quad.clone().placed(Transform::at(at).scaled(2.0))));
        let picture = Picture::new(&scene, &wide_view(), plain());
        (picture.counts.draws, picture.counts.primitives, picture.count(RED))
    };
    let beside = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].map(|way| way * 11.0 + Vec3::Z * 8.0);
    assert_eq!(counts(&beside), (0, 0, 0));
    assert_eq!(counts(&[Vec3::NEG_Z * 8.0, Vec3::Z * 0.5, Vec3::Z * 150.0]), (0, 0, 0));
    assert_eq!(counts(&[vec3(0.0, 0.0, 8.0), vec3(8.0, 0.0, 8.0), beside[0]]), (1, 4, 6));
}

#[test]
fn the_level_of_detail_follows_the_size_on_screen() {
    let disc = Object::mesh(Mesh::circle(40), Material::unlit(RED))
        .with_lod(4.0, Mesh::circle(4))
        .with_lod(8.0, Mesh::circle(8));
    let slices_at = |z| {
        let scene = scene_of([disc.clone().placed(Transform::at(Vec3::Z * z).scaled(8.0))]);
        Picture::new(&scene, &wide_view(), plain()).counts.primitives
    };
    // The box's diagonal is 90.5 / z pixels.
    assert_eq!([11.0, 12.0, 22.0, 23.0].map(slices_at), [40, 8, 8, 4]);
}

#[test]
fn blended_objects_go_from_back_to_front_after_the_solid_ones() {
    let glass = |color: Vec4, z| square(Material::unlit(color.with_w(0.5)).blended(Blend::ALPHA), z);
    let objects = [glass(RED, -2.0), glass(GREEN, 1.0), square(Material::unlit(BLUE), 2.0), glass(RED, 3.0)];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 3, 0, 2]] {
        let scene = scene_of(order.map(|index| objects[index].clone()));
        Picture::flat(&scene).assert_at([8, 8], vec4(0.5, 0.25, 0.25, 1.0));
    }
}

#[test]
fn directional_and_spot_lights_cast_shadows_of_any_material() {
    let cases = [
        (Light::new(LightKind::Directional, 3.0), Material::unlit(RED)),
        (Light::new(LightKind::Spot { inner: 0.5, outer: 0.6 }, 5000.0), Material::effect(Fill(RED))),
    ];
    for (light, material) in cases {
        // The light comes from the left at 45 degrees, so the shadow falls 8 to the right.
        let scene = scene_of([
            Object::mesh(Mesh::quad(), Material::default()).placed(Transform::IDENTITY.scaled(16.0)),
            Object::mesh(Mesh::quad(), material).placed(Transform::at(vec3(-4.0, 0.0, -8.0)).scaled(3.0)),
            Object::light(light).placed(Transform::at(vec3(-26.0, 0.0, -30.0)).looking_at(Vec3::X * 4.0)),
        ]);
        let [lit, shaded] =
            [false, true].map(|shadows| Picture::new(&scene, &View::PIXELS, Look { shadows, ..plain() }));
        assert!(lit.colors[8 * 16 + 12].x > 0.3 && lit.colors[2 * 16 + 12].x > 0.3);
        shaded.assert_at([12, 8], BLACK);
        shaded.assert_at([12, 2], lit.colors[2 * 16 + 12]);
    }
}

#[test]
fn data_maps_hold_depth_world_normals_and_ids() {
    let wall = Transform::at(Vec3::X * 8.0).scaled(8.0).looking_at(Vec3::X * 9.0);
    let scene = scene_of([Object::default(), square(Material::default(), 0.0).placed(wall)]);
    let view = View::looking_at(wide_view().camera, Vec3::ZERO, Vec3::X);
    let maps = Renderer::default().data_maps(&scene, &view, [SIDE; 2]).unwrap();
    assert_eq!((maps.depth[0], maps.normals[0], maps.ids[0]), (f32::INFINITY, Vec3::ZERO, 0));
    assert_eq!(maps.ids.iter().filter(|&&id| id == 2).count(), 64);
    assert!((maps.depth[4 * 16 + 4] - 8.0).abs() < 1e-4);
    assert_near(maps.normals[4 * 16 + 4], Vec3::NEG_X);
}
