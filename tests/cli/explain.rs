//! `explain`, and the choice of device.

use serde_json::{Value, json};

use crate::support::Desk;

fn explain(desk: &Desk, options: &str) -> String {
    String::from_utf8(desk.run(&format!("explain --size 32x24 {options}")).assert_quiet()).unwrap()
}

#[test]
fn a_pixel_ends_on_the_colour_that_render_gives() {
    let desk = Desk::new();
    let picture = desk.picture("brick.obj");
    let rim = picture.enumerate_pixels().find(|(.., pixel)| (1..255).contains(&pixel[3])).unwrap();
    for (x, y) in [(16, 12), (0, 0), (rim.0, rim.1)] {
        let story: Value = explain(&desk, &format!("brick.obj --pixel {x},{y} --json")).parse().unwrap();
        assert_eq!(story["color"], json!(picture[(x, y)].0));
    }
    let text = explain(&desk, "brick.obj --pixel 16,12 --cull back --msaa 1");
    assert!(
        text.contains("\"brick\"")
            && text.contains(": written")
            && text.contains("culled: normal dot view is"),
        "{text}"
    );
    desk.run("explain brick.obj --size 32x24 --pixel 32,0").assert(1, "x is 32");
    desk.run("explain brick.obj --pixel 7").assert(2, "two whole numbers");
}

#[test]
fn without_a_pixel_it_counts_each_draw_and_tells_why_one_is_missing() {
    let desk = Desk::new();
    let outcome = desk.run("explain slider.gltf --size 32x24 --azimuth 180 --json");
    let draw = &serde_json::from_slice::<Value>(&outcome.output).unwrap()["draws"][0];
    assert_eq!(
        [&draw["material"], &draw["submitted"], &draw["culled"]],
        [&json!("paint"), &json!(1), &json!(1)]
    );
    assert!(draw["cause"].as_str().unwrap().contains("winding"));
}

#[test]
fn names_cannot_reach_the_terminal_as_controls() {
    let desk = Desk::new();
    desk.write("odd.obj", crate::support::brick(1.0, 0.0).replace("brick", "a\u{1b}[2Jb"));
    for options in ["odd.obj --pixel 16,12", "odd.obj"] {
        let text = explain(&desk, options);
        assert!(text.contains("[2Jb") && !text.contains('\u{1b}'), "{text}");
    }
}

#[test]
#[cfg(not(feature = "gpu"))]
fn a_build_without_the_gpu_says_how_to_get_it() {
    Desk::new().render("brick.obj --device gpu").assert(1, "--features gpu");
}

#[test]
#[cfg(feature = "gpu")]
fn the_gpu_draws_what_the_processor_does() {
    let desk = Desk::new();
    desk.run("bench brick.obj --size 32x24 --device gpu --no-readback --frames 2 -o kept.png").assert(0, "");
    desk.render("brick.obj --device gpu -o read.png").assert(0, "");
    let expected = desk.picture("brick.obj");
    for name in ["kept.png", "read.png"] {
        let tolerance = rastrum::golden::Tolerance { levels: 4, pixels: 0 };
        assert_eq!(
            rastrum::golden::compare(&expected, &crate::support::decode(&desk.read(name)), tolerance),
            None
        );
    }
}
