//! The real viewer, in a real window.
#![cfg(all(feature = "cli", unix, not(target_os = "macos")))]

mod desktop;

use std::process::Command;

use desktop::{Desktop, wait_for};

const OPTIONS: &str = "--size 160x120 --shading normals --azimuth 0 --elevation 0 --orthographic --msaa 1";
/// A square that faces the front.
const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
const HALF_SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3\n";
const BACKGROUND: [u8; 3] = [0x30, 0x34, 0x3c];

/// Red rises as a normal turns right, and blue as it turns to the camera.
fn faces_camera([red, green, blue]: [u8; 3]) -> bool {
    red.abs_diff(128) < 3 && green.abs_diff(128) < 3 && blue > 250
}

/// Waits until about this many pixels face the camera. The square starts 110 across.
#[track_caller]
fn wait_for_area(desktop: &Desktop, expected: usize) {
    let area = || desktop.screenshot().pixels().filter(|pixel| faces_camera(pixel.0)).count();
    wait_for(&format!("an area of {expected}"), || {
        (area().abs_diff(expected) <= expected / 40).then_some(())
    });
}

/// Opens the files, and hides the counts.
fn open(files: &[(&str, &str)]) -> Option<Desktop> {
    let desktop = Desktop::open(files, OPTIONS)?;
    desktop.xdotool("key i");
    wait_for_area(&desktop, 110 * 110);
    Some(desktop)
}

#[test]
fn a_drag_turns_the_model_and_enter_turns_it_back() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    // The mouse is polled, so the viewer has to see the press before the move. Its answer to a later
    // key proves that it has.
    desktop.xdotool("mousedown 1 key p");
    wait_for("the press", || desktop.read("stdout").ends_with('\n').then_some(()));
    desktop.xdotool("mousemove 120 60");
    // 100 pixels are 0.6 radians, whose sine is 0.565.
    wait_for("a turn to the right", || (desktop.screenshot()[(80, 80)][0].abs_diff(200) < 3).then_some(()));
    desktop.xdotool("mouseup 1 key Return");
    wait_for_area(&desktop, 110 * 110);
}

#[test]
fn a_key_shows_the_side_a_notch_zooms_and_escape_exits_with_0() {
    let Some(mut desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.xdotool("click 5");
    wait_for_area(&desktop, 98 * 98);
    desktop.xdotool("key 3");
    wait_for_area(&desktop, 0);
    desktop.xdotool("key 1");
    wait_for_area(&desktop, 110 * 110);
    desktop.xdotool("key Escape");
    assert_eq!(desktop.exit_status().code(), Some(0));
}

#[test]
fn a_resize_redraws_without_stretching() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.xdotool("windowsize WINDOW 1 1");
    wait_for_area(&desktop, 1);
    desktop.xdotool("windowsize WINDOW 300 150");
    wait_for_area(&desktop, 138 * 138);
    wait_for("the far corner", || (desktop.screenshot()[(299, 149)].0 == BACKGROUND).then_some(()));
}

#[test]
fn files_are_stepped_through_and_reloaded_and_a_broken_one_keeps_the_last_model() {
    let Some(desktop) = open(&[("a.obj", SQUARE), ("b.obj", HALF_SQUARE)]) else { return };
    desktop.xdotool("key Right");
    wait_for_area(&desktop, 110 * 55);
    assert_eq!(desktop.xdotool("getwindowname WINDOW"), "b.obj (2 of 2) - rastrum");

    std::fs::write(desktop.path("b.obj"), "f 1 2 3\n").unwrap();
    wait_for("the message", || desktop.screenshot().pixels().any(|pixel| pixel.0 == [255; 3]).then_some(()));
    assert!(desktop.read("stderr").contains("b.obj") && faces_camera(desktop.screenshot()[(120, 110)].0));

    // In other units, so that the camera has to follow.
    std::fs::write(desktop.path("b.obj"), "v -9 -9 0\nv 9 -9 0\nv 9 9 0\nv -9 9 0\nf 1 2 3 4\n").unwrap();
    wait_for_area(&desktop, 110 * 110);
}

#[test]
fn the_printed_command_renders_what_f12_saves() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.xdotool("key 9 5 e p F12");
    wait_for("the screenshot", || desktop.read("stderr").contains("wrote a.png").then_some(()));
    let mut render = Command::new(env!("CARGO_BIN_EXE_rastrum"));
    render.args(desktop.read("stdout").split_whitespace().skip(1)).args(["-o", "rendered.png"]);
    assert!(render.current_dir(desktop.path(".")).output().unwrap().status.success());
    let [saved, rendered] =
        ["a.png", "rendered.png"].map(|name| image::open(desktop.path(name)).unwrap().into_rgb8());
    assert!(saved == rendered && saved[(80, 60)].0 != BACKGROUND);
}

#[test]
fn a_ctrl_click_explains_the_pixel() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.xdotool("mousemove 100 70 keydown ctrl mousedown 1");
    wait_for("the history", || desktop.read("stdout").contains("pixel 100,70 ends as").then_some(()));
    desktop.xdotool("mouseup 1 keyup ctrl");
    assert!(desktop.read("stdout").contains(": written"));
    wait_for("its summary", || desktop.screenshot().pixels().any(|pixel| pixel.0 == [255; 3]).then_some(()));
}

#[test]
fn u_switches_to_the_gpu_or_says_why_not() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.xdotool("key u");
    wait_for("the message", || desktop.screenshot().pixels().any(|pixel| pixel.0 == [255; 3]).then_some(()));
    assert_eq!(desktop.read("stderr").contains("--features gpu"), !cfg!(feature = "gpu"));
    desktop.xdotool("key 1");
    wait_for_area(&desktop, 110 * 110);
}

#[test]
fn a_click_within_one_frame_counts() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.xdotool("mousemove 70 50 keydown ctrl mousedown 1 mouseup 1 keyup ctrl mousemove 9 9");
    wait_for("the history", || desktop.read("stdout").contains("pixel 70,50 ends as").then_some(()));
}

#[test]
fn the_digit_keys_work_on_an_azerty_keyboard() {
    let Some(desktop) = open(&[("a.obj", SQUARE)]) else { return };
    desktop.set_keyboard_layout("fr");
    // The key that has 3 with Shift.
    desktop.xdotool("key 12");
    wait_for_area(&desktop, 0);
}
