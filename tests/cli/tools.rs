//! `info`, `diff` and `bench`.

use serde_json::{Value, json};

use crate::support::*;

fn json_from(desk: &Desk, line: &str) -> Value {
    serde_json::from_slice(&desk.run(line).assert_quiet()).unwrap()
}

#[test]
fn info_gives_counts_and_bounds_in_the_files_coordinates() {
    let desk = Desk::new();
    let text = String::from_utf8(desk.run("info brick.obj").assert_quiet()).unwrap();
    assert!(text.contains("triangles  12\n") && text.contains("max (3 2 1), min (0 0 0)"), "{text}");
    let facts = json_from(&desk, "info slider.gltf --json");
    assert_eq!(facts["bounds"]["max"], json!([1.0, 1.0, 0.0]));
    assert_eq!(facts["materials"][0]["name"], "paint");
    assert_eq!(facts["cameras"][0]["position"], json!([0.0, 0.0, 5.0]));
    assert_eq!(facts["animations"], json!([{ "name": "slide", "seconds": 1.0 }]));
    desk.run("info gone.obj").assert(1, "gone.obj");
}

#[test]
fn an_asset_root_widens_what_a_model_may_read() {
    let desk = Desk::new();
    desk.write("in/m.gltf", slider().to_string().replace("slider.bin", "../slider.bin"));
    desk.run("info in/m.gltf").assert(1, "--asset-root");
    assert_eq!(json_from(&desk, "info in/m.gltf --json --asset-root .")["triangles"], 1);
}

#[test]
fn diff_tells_same_from_different_from_trouble() {
    let desk = Desk::new();
    let mut picture = image::RgbImage::new(4, 4);
    picture.save(desk.path("a.png")).unwrap();
    picture[(1, 2)][0] = 5;
    picture.save(desk.path("b.png")).unwrap();
    for same in ["a.png a.png", "a.png b.png --tolerance 5", "a.png b.png --max-pixels 1"] {
        assert_eq!(desk.run(&format!("diff {same} -o report.png")).assert_quiet(), b"");
    }
    assert!(!desk.path("report.png").exists());
    let different = desk.run("diff a.png b.png --tolerance 4 -o report.png");
    assert_eq!(different.status, 1);
    assert!(different.output.ends_with(b"the most is 5 of 255, at 1,2\n"));
    assert!(decode(&desk.read("report.png")).width() >= 12);
    desk.run("diff a.png brick.obj").assert(2, "brick.obj");
    desk.run("diff a.png b.png -o b.png").assert(2, "one of the inputs");
}

#[test]
fn bench_times_the_frame_that_render_draws() {
    let desk = Desk::new();
    let times = json_from(&desk, "bench brick.obj --size 32x24 --frames 3 --json -o last.jpg");
    assert_eq!(
        times["frame_ms"].as_array().unwrap().iter().filter(|time| time.as_f64() > Some(0.0)).count(),
        3
    );
    assert_eq!(decode(&desk.read("last.jpg")), desk.picture("brick.obj --format jpeg"));
}

#[test]
fn the_thumbnailer_entry_runs() {
    let (desk, entry) = (Desk::new(), include_str!("../../assets/rastrum.thumbnailer"));
    let line = entry.lines().find_map(|line| line.strip_prefix("Exec=rastrum ")).unwrap();
    desk.run(&line.replace("%s", "48").replace("%i", "brick.obj").replace("%o", "small")).assert_quiet();
    let picture = crate::support::decode(&desk.read("small"));
    assert!(picture.dimensions() == (48, 48) && crate::support::coverage(&picture) > 300);
}

#[test]
fn completions_list_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script =
            String::from_utf8(Desk::new().run(&format!("completions {shell}")).assert_quiet()).unwrap();
        assert!(script.contains("explain") && script.contains("turntable"), "{shell}");
    }
}

#[test]
fn diff_compares_every_frame() {
    let desk = Desk::new();
    for (name, options) in [("a", "--turntable 2"), ("b", "--turntable 3"), ("c", "--turntable 2 --fps 5")] {
        desk.render(&format!("brick.obj {options} -o {name}.gif")).assert_quiet();
    }
    desk.write("still.gif", desk.read("a.gif"));
    desk.run("diff a.gif still.gif").assert_quiet();
    for (line, words) in [
        ("b.gif", "frame 1: "),
        ("b.gif --tolerance 255", "frames differ: 2 and 3"),
        ("c.gif", "delays differ"),
    ] {
        let outcome = desk.run(&format!("diff a.gif {line}"));
        assert!(outcome.status == 1 && String::from_utf8(outcome.output).unwrap().contains(words), "{line}");
    }
}

#[test]
fn diff_compares_all_sixteen_bits() {
    let desk = Desk::new();
    for value in [1000u16, 1100, 1028] {
        image::ImageBuffer::from_pixel(2, 2, image::Luma([value]))
            .save(desk.path(&format!("{value}.png")))
            .unwrap();
    }
    image::GrayImage::from_pixel(2, 2, [4].into()).save(desk.path("4.png")).unwrap();
    let lines = ["1000.png 1100.png", "1000.png 1100.png --tolerance 1", "1028.png 4.png", "1000.png 4.png"];
    assert_eq!(lines.map(|line| desk.run(&format!("diff {line}")).status), [1, 0, 0, 1]);
}
