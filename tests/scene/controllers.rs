use std::f32::consts::FRAC_PI_2;

use rastrum::glam::DVec3;
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

fn drag(held: &[Button], by: Vec2) -> Input {
    let first: Vec<_> =
        held.iter().map(|&button| Event::Press(button)).chain([Event::MouseAt(Vec2::ZERO)]).collect();
    input_after(&[&first, &[Event::MouseAt(by)]])
}

/// Where the eye goes from 5 units in front of the origin, with a tenth of a unit to a pixel there.
fn eye_after(input: &Input) -> Vec3 {
    let (mut orbit, camera) =
        (Orbit::through(DVec3::NEG_Z * 5.0, DVec3::ZERO, DVec3::Y), Camera::perspective(FRAC_PI_2));
    orbit.update(input, &camera, [100, 100]);
    orbit.view(camera).world_from_view.translation.as_vec3()
}

#[test]
fn an_orbit_passes_through_its_eye_whichever_way_is_up() {
    for up in [DVec3::Y, DVec3::Z, DVec3::NEG_X] {
        let view = Orbit::through(DVec3::new(4.0, 5.0, 1.0), DVec3::ONE, up).view(Camera::default());
        assert_near(view.world_from_view.translation.as_vec3(), vec3(4.0, 5.0, 1.0));
        assert_near(view.world_from_view.z_axis.as_vec3(), vec3(-0.6, -0.8, 0.0));
        assert!(
            view.world_from_view.x_axis.dot(up).abs() < 1e-9 && view.world_from_view.y_axis.dot(up) > 0.0
        );
    }
}

#[test]
fn the_model_follows_a_drag_and_the_orbit_stops_at_the_pole() {
    assert_near(eye_after(&drag(&[Button::Left], vec2(FRAC_PI_2 / 0.006, 0.0))), Vec3::NEG_X * 5.0);
    assert_near(eye_after(&drag(&[Button::Left], vec2(0.0, 9000.0))), Vec3::Y * 5.0);
    assert_near(eye_after(&drag(&[], Vec2::ONE)), Vec3::NEG_Z * 5.0);
}

#[test]
fn panning_keeps_pace_with_the_mouse_and_the_wheel_moves_in() {
    for held in [&[Button::Middle][..], &[Button::Left, Key::LeftShift.into()]] {
        assert_near(eye_after(&drag(held, vec2(10.0, 20.0))), vec3(-1.0, 2.0, -5.0));
    }
    assert_near(eye_after(&input_after(&[&[Event::Wheel(1.0)]])), Vec3::NEG_Z * 4.4);
}

#[test]
fn flying_moves_and_turns_by_the_keys() {
    let fly = |keys: &[Key]| {
        let (mut transform, events) =
            (Transform::IDENTITY, Vec::from_iter(keys.iter().map(|&key| Event::press(key))));
        Fly { speed: 2.0, turn_rate: FRAC_PI_2, up: Vec3::Y }.update(
            &mut transform,
            &input_after(&[&events]),
            1.0,
        );
        transform
    };
    assert_near(fly(&[Key::W, Key::A]).position, vec3(-2.0, 0.0, 2.0));
    assert_near(fly(&[Key::S, Key::LeftShift]).position, Vec3::NEG_Z * 6.0);
    assert_near(fly(&[Key::C, Key::W]).position, Vec3::X * 2.0);
    assert_near(fly(&[Key::Q]).front(), vec3(0.0, 0.999_78, 0.020_79));
}
