use rastrum::Error;
use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::Window;

use crate::support::*;

#[allow(dead_code, reason = "only its steering is tested here")]
#[path = "../../examples/shooter.rs"]
mod shooter;

fn window() -> Window {
    Window::new("test").size(8, 6).clear_color(BLUE)
}

#[test]
fn scripted_events_arrive_before_their_frames() {
    let (script, mut frames) = ([(1, Event::press(Key::A)), (3, Event::release(Key::A))], Vec::new());
    let picture = window().simulate(4, &script, |frame| {
        assert_eq!((frame.step, frame.size()), (1.0 / 60.0, [8, 6]));
        frames.push(((frame.time * 60.0).round(), frame.input.held(Key::A)));
        Ok(())
    });
    assert_eq!(picture.unwrap().dimensions(), (8, 6));
    assert_eq!(frames, [(1.0, false), (2.0, true), (3.0, true), (4.0, false)]);
}

#[test]
fn escape_quit_and_errors_end_the_loop() {
    let frames_run = |window: Window| {
        let mut count = 0;
        let result = window.simulate(9, &[(2, Event::press(Key::Escape))], |frame| {
            count += 1;
            if count == 5 {
                frame.quit();
            }
            Ok(())
        });
        result.map(|_| count)
    };
    assert_eq!(frames_run(window()), Ok(2));
    assert_eq!(frames_run(window().quit_on_escape(false)), Ok(5));
    assert!(frames_run(window().size(0, 5)).is_err());
    assert_eq!(window().simulate(9, &[], |_| Err(Error::NoSuchObject)), Err(Error::NoSuchObject));
}

#[test]
fn the_window_is_srgb_and_keeps_its_picture_while_nothing_is_drawn() {
    let mut scene = Some(scene_of([Object::sprite(Sprite::solid(2, 2, RED.with_y(0.5)))]));
    let picture =
        window().simulate(3, &[], |frame| scene.take().map_or(Ok(()), |mut scene| frame.play(&mut scene)));
    let picture = picture.unwrap();
    assert_eq!([picture[(3, 2)].0, picture[(2, 2)].0], [[255, 188, 0, 255], [0, 0, 255, 255]]);
}

#[test]
fn sprites_over_a_coarse_picture_have_full_resolution() {
    let (scene, mut sprites) = (scene_of([Object::sprite(Sprite::solid(2, 1, GREEN))]), Sprites::new());
    sprites.add(&Sprite::solid(1, 1, RED), vec2(0.5, 0.5), 0.0, 1.0);
    let picture = window().simulate(1, &[], |frame| {
        Renderer::new(plain()).render(&scene, &View::PIXELS, frame.coarse_target(2))?;
        frame.draw_sprites(&sprites)
    });
    let picture = picture.unwrap();
    let count = |color: [u8; 4]| picture.pixels().filter(|pixel| pixel.0 == color).count();
    assert_eq!([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 255]].map(count), [1, 8, 39]);
}

#[test]
fn the_shooter_turns_to_an_enemy_on_any_side_and_straight_behind() {
    for (to_enemy, frames) in [(Vec3::NEG_Y, 45), (Vec3::X, 25), (Vec3::NEG_X, 25), (Vec3::Y, 1)] {
        let mut ship = Transform::IDENTITY;
        (0..frames).for_each(|_| shooter::steer(&mut ship, to_enemy, 1.0 / 60.0));
        assert_near(ship.up(), to_enemy);
    }
}
