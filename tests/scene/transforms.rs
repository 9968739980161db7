use std::f32::consts::FRAC_PI_2;

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::assert_near;

#[test]
fn scale_comes_before_rotation_and_directions_are_not_moved() {
    let transform = Transform { scale: vec3(2.0, 3.0, 4.0), ..Transform::at(vec3(10.0, 20.0, 30.0)) }
        .with_angles(Vec3::Z * FRAC_PI_2);
    assert_near(transform.transform_point(Vec3::ONE), vec3(7.0, 22.0, 34.0));
    assert_near(transform.transform_direction(Vec3::ONE), vec3(-3.0, 2.0, 4.0));
}

#[test]
fn angles_turn_about_x_then_y_then_z() {
    let transform = Transform::IDENTITY.with_angles(Vec3::splat(FRAC_PI_2));
    assert_near(transform.right(), Vec3::NEG_Z);
    assert_near(transform.up(), Vec3::Y);
    assert_near(transform.front(), Vec3::X);
}

#[test]
fn rotate_turns_about_an_axis_of_the_parent() {
    let mut transform = Transform { rotation: rotation_about(Vec3::Y, FRAC_PI_2), ..Transform::IDENTITY };
    transform.rotate(Vec3::Z * 5.0, FRAC_PI_2);
    assert_near(transform.front(), Vec3::Y);
}

#[test]
fn the_pivot_lands_on_the_position() {
    let transform =
        Transform { pivot: Vec3::X, ..Transform::at(Vec3::Z).scaled(2.0) }.with_angles(Vec3::Z * FRAC_PI_2);
    assert_near(transform.transform_point(Vec3::X), Vec3::Z);
    assert_near(transform.transform_point(Vec3::ZERO), vec3(0.0, -2.0, 1.0));
}

#[test]
fn look_at_keeps_a_left_handed_frame_even_straight_up() {
    let transform = Transform::at(Vec3::X).looking_at(vec3(4.0, 4.0, 0.0));
    assert_near(transform.front(), vec3(0.6, 0.8, 0.0));
    assert_near(transform.right(), Vec3::NEG_Z);
    let upwards = Transform::IDENTITY.looking_at(Vec3::Y);
    assert_near(upwards.front(), Vec3::Y);
    assert_near(upwards.right().cross(upwards.up()), Vec3::Y);
}
