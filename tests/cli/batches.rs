//! Many models in one run.

use crate::support::*;

fn with_models(names: &[&str]) -> Desk {
    let desk = Desk::new();
    names.iter().for_each(|name| desk.write(name, brick(1.0, 0.0)));
    desk
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let desk = with_models(&["in/a.obj", "in/deep/z.OBJ", "in/._a.obj", "in/notes.txt"]);
    desk.write("in/b.stl", "");
    let outcome = desk.render("in -o out/");
    outcome.assert(1, "b.stl: the file is empty");
    outcome.assert(1, "1 of 3 models failed");
    assert_eq!(desk.list("out"), ["a.png", "z.png"]);
}

#[test]
fn a_model_looks_the_same_in_a_batch_as_alone() {
    let desk = Desk::new();
    desk.render("slider.gltf brick.obj -o out/{name}.{ext}.png").assert_quiet();
    assert_eq!(decode(&desk.read("out/brick.obj.png")), desk.picture("brick.obj"));
}

#[test]
fn a_shared_output_is_refused_before_any_work() {
    let desk = with_models(&["in/first.obj", "in/x/m.obj", "in/y/m.obj"]);
    for output in ["out/{name}.png", "out/all.png", "-"] {
        desk.render(&format!("in -o {output}")).assert(1, "would both be written to");
        assert!(!desk.path("out").exists());
    }
    desk.render("in -o out/{dir}/{name}.png").assert_quiet();
    assert_eq!([desk.list("out"), desk.list("out/y")], [vec!["first.png", "x", "y"], vec!["m.png"]]);
}

#[test]
fn skip_existing_makes_only_what_is_missing() {
    let desk = with_models(&["in/b.obj"]);
    desk.write("in/a.obj", "never read");
    desk.write("out/a.png", "mine");
    desk.render("in -o out/{name}.png --skip-existing").assert_quiet();
    assert_eq!((desk.list("out").len(), desk.read("out/a.png")), (2, b"mine".into()));
}

#[test]
fn one_models_picture_does_not_replace_anothers_texture() {
    let desk = with_models(&["in/a.obj"]);
    desk.write("in/b.obj", format!("mtllib b.mtl\nusemtl b\n{}", brick(1.0, 0.0)));
    desk.write("in/b.mtl", "newmtl b\nmap_Kd a.png");
    image::RgbImage::new(2, 2).save(desk.path("in/a.png")).unwrap();
    desk.render("in -o in/{name}.png").assert(1, "is among the inputs");
    assert_eq!(["in/a.png", "in/b.png"].map(|name| decode(&desk.read(name)).width()), [2, 32]);
}

#[test]
fn skip_existing_makes_again_what_is_empty_cut_short_or_missing() {
    let desk = with_models(&["in/a.obj"]);
    let line = "in --turntable 4 -o out/ --depth out/{name}.npy --skip-existing";
    let contents = || Vec::from_iter(desk.list("out").iter().map(|name| desk.read(&format!("out/{name}"))));
    desk.render(line).assert_quiet();
    let whole = contents();
    std::fs::remove_file(desk.path("out/a-0001.png")).unwrap();
    for (name, length) in [("out/a-0000.png", 0), ("out/a-0002.png", 150), ("out/a-0003.npy", 200)] {
        desk.write(name, &desk.read(name)[..length]);
    }
    desk.render(line).assert_quiet();
    assert!(contents() == whole);
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_convert_it() {
    let desk = with_models(&["in/a.obj"]);
    for name in ["in/b.STEP", "in/c.stp", "in/d.blend", "part.obj"] {
        desk.write(name, "ISO-10303-21;");
    }
    let outcome = desk.render("in -o out/");
    outcome.assert(
        0,
        "b.STEP: it and 1 more like it are passed over: STEP files are not read: open it in FreeCAD",
    );
    outcome.assert(0, "Blender files are not read");
    desk.render("part.obj").assert(1, "STEP files are not read");
    for (name, start, words) in [
        ("a.dae", "<?xml?><COLLADA>", "COLLADA"),
        ("a.usdz", "PK\x03\x04", "USD"),
        ("a.blend", "zstd", "Blender"),
    ] {
        desk.write(name, start);
        desk.render(name).assert(1, &format!("{words} files are not read"));
    }
}
