use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::input_after;

const DOWN: Event = Event::Press(Button::Key(Key::A));
const UP: Event = Event::Release(Button::Key(Key::A));

fn held_tapped_released(frames: &[&[Event]]) -> [bool; 3] {
    let input = input_after(frames);
    [input.held(Key::A), input.tapped(Key::A), input.released(Key::A)]
}

#[test]
fn a_key_is_tapped_once_however_it_repeats() {
    assert_eq!(held_tapped_released(&[&[DOWN]]), [true, true, false]);
    assert_eq!(held_tapped_released(&[&[DOWN], &[DOWN, DOWN]]), [true, false, false]);
    assert_eq!(held_tapped_released(&[&[DOWN], &[UP]]), [false, false, true]);
    assert_eq!(held_tapped_released(&[&[UP]]), [false; 3]);
}

#[test]
fn taps_within_one_frame_are_not_lost() {
    assert_eq!(held_tapped_released(&[&[DOWN, UP]]), [true; 3]);
    assert_eq!(held_tapped_released(&[&[DOWN, UP], &[]]), [false; 3]);
    assert_eq!(input_after(&[&[DOWN, UP, DOWN, UP]]).taps(), [Button::Key(Key::A); 2]);
}

#[test]
fn a_modifier_counts_in_the_frame_that_it_comes_up() {
    let (down, up) = (Event::press(Key::RightShift), Event::release(Key::RightShift));
    assert!(input_after(&[&[down], &[DOWN, up]]).shift());
    assert!(!input_after(&[&[down], &[up], &[DOWN]]).shift());
}

#[test]
fn losing_the_keyboard_releases_keys_but_not_the_mouse() {
    let mut input = input_after(&[&[DOWN, Event::press(Button::Left)], &[]]);
    input.release_keys();
    assert!(!input.held(Key::A) && input.released(Key::A) && input.held(Button::Left));
}

#[test]
fn motion_and_the_wheel_add_up_within_a_frame() {
    let at = |x| Event::MouseAt(vec2(x, 1.0));
    assert_eq!(input_after(&[&[at(50.0)]]).mouse_motion(), Vec2::ZERO);
    let events = [at(3.0), Event::Wheel(1.0), at(7.0), Event::Wheel(2.0), Event::press(Button::Left)];
    let input = input_after(&[&[at(1.0), Event::Wheel(9.0)], &events]);
    assert_eq!((input.mouse().x, input.mouse_motion().x, input.wheel()), (7.0, 6.0, 3.0));
    assert_eq!(input.drag(Button::Left), Vec2::ZERO, "it moved before the press");
}
