//! Nothing of the user's is lost or shown, whatever a folder of models holds.

use crate::support::*;

/// A brick whose material has this colour map.
fn add_textured(desk: &Desk, stem: &str, map: &str) {
    let library = format!("{}.mtl", stem.rsplit('/').next().unwrap());
    desk.write(&format!("{stem}.obj"), format!("mtllib {library}\nusemtl paint\n{}", brick(1.0, 0.0)));
    desk.write(&format!("{stem}.mtl"), format!("newmtl paint\nmap_Kd {map}"));
}

fn texture() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(2, 2).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[track_caller]
fn assert_kept(desk: &Desk, path: &str, line: &str) {
    desk.write(path, texture());
    desk.render(line).assert(1, path);
    assert!(desk.read(path) == texture(), "{line} replaced {path}");
}

#[test]
fn a_texture_out_of_its_models_reach_is_kept() {
    let desk = Desk::new();
    add_textured(&desk, "in/src/a", "../a.png");
    for line in ["in -o in/", "in/src -o in/", "in/src/a.obj -o in/a.png", "in -o in/ --overwrite"] {
        assert_kept(&desk, "in/a.png", line);
    }
}

#[test]
fn a_texture_that_a_later_model_names_from_afar_is_kept() {
    let desk = Desk::new();
    desk.write("in/a.obj", brick(1.0, 0.0));
    add_textured(&desk, "in/z", "../maps/a.png");
    assert_kept(&desk, "maps/a.png", "in -o maps/");
}

#[test]
fn the_texture_of_a_model_that_fails_to_load_is_kept() {
    let desk = Desk::new();
    desk.write("in/a.obj", brick(1.0, 0.0));
    add_textured(&desk, "in/b", "a.png");
    desk.write("in/b.obj", "mtllib b.mtl\nf 1 2 3");
    assert_kept(&desk, "in/a.png", "in -o in/");
}

#[test]
fn a_texture_behind_a_stale_mtllib_is_kept() {
    let desk = Desk::new();
    desk.write("in/a.obj", format!("mtllib draft.mtl\nusemtl paint\n{}", brick(1.0, 0.0)));
    desk.write("in/final.mtl", "newmtl paint\nmap_Kd a.png");
    assert_kept(&desk, "in/a.png", "in -o in/");
}

#[test]
fn a_texture_with_a_later_frames_name_is_kept() {
    let desk = Desk::new();
    desk.write("in/a.obj", brick(1.0, 0.0));
    add_textured(&desk, "in/b", "a-0001.png");
    assert_kept(&desk, "in/a-0001.png", "in -o in/ --turntable 2");
    assert!(!desk.path("in/a-0000.png").exists());
}

#[test]
fn its_own_files_are_replaced_until_someone_changes_them() {
    let desk = Desk::new();
    for format in ["png", "jpg", "webp", "gif"] {
        let line = format!("brick.obj -o {{name}}.{format} --depth {{name}}.npy --camera-json {{name}}.json");
        let (name, first) = (format!("brick.{format}"), desk.render(&line).assert_quiet());
        let before = desk.read(&name);
        assert_eq!(desk.render(&format!("{line} --azimuth 80")).assert_quiet(), first);
        let mut edited = desk.read(&name);
        assert_ne!(edited, before);
        edited[150] ^= 1;
        desk.write(&name, &edited);
        desk.render(&line).assert(1, "rastrum did not write it");
        assert!(desk.read(&name) == edited);
        desk.render(&format!("{line} --overwrite")).assert_quiet();
        assert!(desk.read(&name) == before);
    }
}

#[test]
fn away_from_the_models_any_file_is_replaced() {
    let desk = Desk::new();
    desk.write("in/a.obj", brick(1.0, 0.0));
    desk.write("out/a.png", texture());
    desk.render("in -o out/").assert_quiet();
    assert_eq!(decode(&desk.read("out/a.png")).width(), 32);
}

#[test]
fn a_picture_is_never_taken_for_a_missing_texture() {
    for map in ["../textures/chair.png", "chair.png", "CHAIR.PNG"] {
        let desk = Desk::new();
        add_textured(&desk, "chair", map);
        let pictures = [(); 2].map(|()| {
            let outcome = desk.render("chair.obj");
            outcome.assert(0, "is left out");
            desk.read(outcome.messages.rsplit("wrote ").next().unwrap().trim())
        });
        assert!(pictures[0] == pictures[1], "{map}");
    }
}

#[test]
fn a_name_does_not_climb_out_of_a_template() {
    let desk = Desk::new();
    desk.write("...obj", brick(1.0, 0.0));
    desk.render("...obj -o out/deep/{name}/view.png").assert(1, "leads out of its folder");
    assert!(!desk.path("out/view.png").exists());
}

#[test]
fn a_change_of_direction_does_not_reach_the_terminal() {
    let desk = Desk::new();
    desk.write("in/\u{202e}jbo.obj", "");
    desk.write("m.gltf", slider().to_string().replace("paint", "\u{202e}pa\u{9b}int"));
    for line in ["render in", "info m.gltf", "info m.gltf --json", "explain m.gltf --size 8 --json"] {
        let outcome = desk.run(line);
        let text = String::from_utf8(outcome.output).unwrap() + &outcome.messages;
        assert!(text.contains("202e") && !text.contains(['\u{202e}', '\u{9b}']), "{text}");
    }
    let facts: serde_json::Value = serde_json::from_slice(&desk.run("info m.gltf --json").output).unwrap();
    assert_eq!(facts["materials"][0]["name"], "\u{202e}pa\u{9b}int");
}

#[test]
fn a_buffer_is_not_just_any_file() {
    let desk = Desk::new();
    for name in ["notes.txt", ".secret.bin", ".private/key.bin", "id_rsa"] {
        desk.write(name, desk.read("slider.bin"));
        desk.write("m.gltf", slider().to_string().replace("slider.bin", name));
        let outcome = desk.run("info m.gltf --json");
        assert_eq!((outcome.status, outcome.output), (1, vec![]), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn outputs_do_not_follow_links_out_of_their_folder() {
    let desk = Desk::new();
    desk.write("in/sub/a.obj", brick(1.0, 0.0));
    desk.write("home/a.png", "mine");
    desk.link("out/a.png", "home/a.png");
    desk.link("out/sub", "home");
    for output in ["out/", "out/a.png", "out/{dir}/{name}.png"] {
        desk.render(&format!("in -o {output}")).assert(1, "leads out of its folder");
        assert_eq!(desk.read("home/a.png"), b"mine");
    }
    assert!(desk.render("brick.obj -o /dev/stdout").assert_quiet().starts_with(b"\x89PNG"));
}

#[cfg(unix)]
#[test]
fn a_search_does_not_follow_links_out_of_its_folder() {
    let desk = Desk::new();
    desk.write("in/a.obj", brick(1.0, 0.0));
    desk.write("home/key", "top-secret-word");
    desk.link("in/b.obj", "home/key");
    desk.link("in/c.obj", "in/a.obj");
    let outcome = desk.render("in -o out/");
    outcome.assert(0, "b.obj: it is passed over");
    assert!(!outcome.messages.contains("top-secret"));
    assert_eq!(desk.list("out"), ["a.png", "c.png"]);
}

#[test]
fn skip_existing_does_not_count_a_models_own_texture() {
    let desk = Desk::new();
    add_textured(&desk, "a", "a.png");
    assert_kept(&desk, "a.png", "a.obj -o {name}.png --skip-existing");
    for _ in 0..2 {
        desk.render("a.obj --skip-existing").assert_quiet();
        assert!(decode(&desk.read("a-2.png")).width() == 32 && !desk.path("a-3.png").exists());
    }
}
