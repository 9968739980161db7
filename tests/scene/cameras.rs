use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use rastrum::Error;
use rastrum::glam::DVec3;
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

const SIZE: [u32; 2] = [200, 100];

fn project(camera: Camera, point: Vec3) -> Vec3 {
    camera.clip_from_view(SIZE).project_point3(point)
}

#[test]
fn each_projection_takes_its_corners_to_those_of_clip_space() {
    assert_eq!(Camera::default(), Camera::perspective(FRAC_PI_4).with_range(1.0, 1000.0));
    let wide = Camera::perspective(FRAC_PI_2);
    assert_near(project(wide, vec3(2.0, 1.0, 1.0)), vec3(1.0, 1.0, 0.0));
    assert_near(project(wide, vec3(-2000.0, 0.0, 1000.0)), vec3(-1.0, 0.0, 1.0));
    assert_near(project(wide.with_range(1.0, f32::INFINITY), Vec3::Z * 4.0), Vec3::Z * 0.75);
    assert_near(project(Camera::orthographic(10.0), vec3(10.0, -5.0, 1000.0)), vec3(1.0, -1.0, 1.0));
    assert_near(project(Camera::pixels(), vec3(100.0, 50.0, 0.0)), vec3(1.0, 1.0, 0.5));
}

#[test]
fn the_view_matrix_inverts_the_first_active_cameras_place_without_its_scale() {
    let mut scene = scene_of([Object { active: false, ..Object::camera(Camera::pixels()) }]);
    assert_eq!(scene.main_view(), None);
    let rig = scene
        .add(Object::default().placed(Transform::at(Vec3::Y).scaled(3.0).looking_at(vec3(1.0, 1.0, 0.0))));
    scene.add_child(rig, Object::camera(Camera::default()).placed(Transform::at(Vec3::Z))).unwrap();
    let seen = scene.main_view().unwrap().view_from_world().transform_point3(DVec3::new(8.0, 3.0, -1.0));
    assert_near(seen.as_vec3(), vec3(1.0, 2.0, 5.0));
}

#[test]
fn points_map_to_pixels_and_pixels_to_rays() {
    let view = View::looking_at(Camera::perspective(FRAC_PI_2), Vec3::NEG_Z * 4.0, Vec3::ZERO);
    assert_near(view.pixel_of(vec3(0.0, 3.0, 0.0), SIZE).unwrap().extend(0.0), vec3(100.0, 12.5, 0.0));
    assert_eq!(view.pixel_of(Vec3::NEG_Z * 5.0, SIZE), None);
    let (origin, direction) = view.ray_through(vec2(100.0, 12.5), SIZE);
    assert_near(origin + direction * 5.0, Vec3::Y * 3.0);
    assert_eq!(View::PIXELS.ray_through(Vec2::ZERO, SIZE), (vec3(-100.0, 50.0, 0.0), Vec3::Z));
}

#[test]
fn a_camera_that_can_see_nothing_is_an_error() {
    let error =
        |camera| Renderer::default().picture(&Scene::new(), &View { camera, ..View::PIXELS }, SIZE).err();
    assert_eq!(
        error(Camera::default().with_range(5.0, 2.0)),
        Some(Error::DepthRange { near: 5.0, far: 2.0 })
    );
    for camera in
        [Camera::perspective(45.0), Camera::orthographic(0.0), Camera::default().with_range(0.0, 1.0)]
    {
        assert!(matches!(error(camera), Some(Error::OutOfRange { .. })), "{camera:?}");
    }
}

#[test]
fn framing_fills_92_percent_of_the_tighter_side() {
    let place = Transform::at(vec3(5.0, 6.0, 7.0)).scaled(2.0);
    let scene = scene_of([Object::mesh(Mesh::cube(), Material::default()).placed(place)]);
    let bounds = scene.bounds().unwrap();
    assert_eq!(bounds, Bounds { min: DVec3::new(4.0, 5.0, 6.0), max: DVec3::new(6.0, 7.0, 8.0) });
    for (mut camera, azimuth) in
        [(Camera::default(), 0.0), (Camera::default(), 0.6), (Camera::orthographic(1.0), 0.6)]
    {
        let mut orbit = Orbit { azimuth, ..Orbit::default() };
        assert!(scene.frame(&mut orbit, &mut camera, SIZE));
        let to_clip = scene.fit_depth(orbit.view(camera)).clip_from_world(SIZE);
        let corners = bounds.corners().map(|corner| to_clip.project_point3(corner.as_vec3()).as_dvec3());
        let Bounds { min, max } = Bounds::around(corners).unwrap();
        assert!((min.y + 0.92).abs() < 1e-4 && (max.y - 0.92).abs() < 1e-4, "{min} to {max}");
        assert!(min.x > -0.92 && max.x < 0.92 && min.z > 0.0 && max.z < 1.0, "{min} to {max}");
    }
    assert!(!Scene::new().frame(&mut Orbit::default(), &mut Camera::default(), SIZE));
}
