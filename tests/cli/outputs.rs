//! The files that `render` writes, and those that it leaves alone.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, ImageFormat};

use crate::support::*;

#[test]
fn a_default_name_never_replaces_a_file() {
    let desk = Desk::new();
    desk.write("models/part.obj", brick(1.0, 0.0));
    desk.render("models/part.obj").assert(0, "wrote part.png");
    desk.write("part.png", "mine");
    desk.render("models/part.obj").assert(0, "wrote part-2.png");
    assert_eq!(desk.read("part.png"), b"mine");
    desk.render("models/part.obj -o part.png").assert_quiet();
    assert_eq!(desk.read("part.png"), desk.read("part-2.png"));
}

#[test]
fn the_extension_chooses_the_format_and_the_background() {
    let desk = Desk::new();
    for (name, format, alpha) in [
        ("a.png", ImageFormat::Png, 0),
        ("a.JPG", ImageFormat::Jpeg, 255),
        ("a.webp", ImageFormat::WebP, 0),
        ("a.gif", ImageFormat::Gif, 255),
    ] {
        desk.render(&format!("brick.obj -o new/{name}")).assert_quiet();
        let bytes = desk.read(&format!("new/{name}"));
        let corner = decode(&bytes)[(0, 0)];
        assert_eq!((image::guess_format(&bytes).unwrap(), corner[3]), (format, alpha));
        assert!(alpha == 0 || corner[1] > 240, "{name}");
    }
    let piped = desk.render("brick.obj -o - --format webp").assert_quiet();
    assert_eq!(piped, desk.read("new/a.webp"));
}

#[test]
fn a_sequence_is_numbered_files_or_one_gif() {
    let desk = Desk::new();
    desk.render("brick.obj --turntable 2 -o turn/a.png").assert_quiet();
    assert_eq!(desk.list("turn"), ["a-0000.png", "a-0001.png"]);
    desk.render("slider.gltf --play --fps 2 -o play/{frame}.png").assert_quiet();
    assert_eq!(desk.list("play"), ["0000.png", "0001.png"]);
    assert_ne!(desk.read("play/0000.png"), desk.read("play/0001.png"));

    let gif = desk.render("slider.gltf --play --fps 3 --format gif -o -").assert_quiet();
    let frames = GifDecoder::new(Cursor::new(gif)).unwrap().into_frames();
    assert_eq!(
        Vec::from_iter(frames.map(|frame| frame.unwrap().delay().numer_denom_ms().0)),
        [330, 330, 340]
    );
}

#[test]
fn no_output_replaces_an_input() {
    let desk = Desk::new();
    desk.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", brick(1.0, 0.0)));
    desk.write("m.mtl", "newmtl a\nmap_Kd t.png\nmap_Ks shine.png");
    for name in ["t.png", "shine.png", "sky.png"] {
        image::RgbImage::new(4, 2).save(desk.path(name)).unwrap();
    }
    let contents = || Vec::from_iter(desk.list("").iter().map(|name| desk.read(name)));
    let before = contents();
    for line in [
        "render m.obj --format png -o ./m.obj",
        "render m.obj -o t.png --depth d.npy",
        "render m.obj -o shine.png",
        "render m.obj -o out.png --depth m.mtl",
        "render m.obj --environment sky.png -o sky.png",
        "render slider.gltf -o out.png --ids slider.bin",
        "bench m.obj -o t.png",
        "bench m.obj --environment sky.png -o sky.png",
    ] {
        desk.run(&format!("{line} --size 8")).assert(1, "input");
        assert!(contents() == before, "{line}");
    }
}

#[test]
fn a_refusal_is_one_line_and_writes_nothing() {
    let desk = Desk::new();
    desk.write("bad.obj", brick(1.0, 0.0) + "f 1 2 99\n");
    desk.write("none.gltf", r#"{ "asset": { "version": "2.0" } }"#);
    let before = desk.list("");
    for (line, words) in [
        ("bad.obj", "error: bad.obj: line 16: there is no vertex 99"),
        ("gone.stl", "error: gone.stl: "),
        ("none.gltf", "none.gltf: there is nothing to draw"),
        ("brick.obj --play", "it has no animations"),
        ("slider.gltf --animation run", "only 0 \"slide\""),
        ("slider.gltf --camera 1", "it has no camera 1"),
        ("brick.obj --environment gone.hdr", "gone.hdr"),
        ("brick.obj --position 1,1,1 --target 1,1,1", "the same as its target"),
        ("brick.obj -o a.tiff", "pictures are .png"),
        ("brick.obj -o {nmae}.png", "{nmae} is not {name}"),
        ("brick.obj -o a.jpg --background transparent", "a JPEG cannot"),
        ("brick.obj --turntable 2 -o -", "standard output takes one file"),
        ("brick.obj --turntable 2 --depth -", "standard output takes one file"),
        ("brick.obj --depth d.png", "written as .npy, not .png"),
        ("brick.obj --normals n.EXR", "written as .npy, not .exr"),
        ("brick.obj --depth maps/", "is a folder"),
        ("brick.obj --depth a.npy --ids a.npy", "two of the outputs"),
    ] {
        let outcome = desk.render(line);
        outcome.assert(1, words);
        assert_eq!((outcome.messages.lines().count(), desk.list("")), (1, before.clone()), "{line}");
    }
}

#[test]
fn a_wrong_option_exits_with_2() {
    let desk = Desk::new();
    for option in
        ["--size 0x9", "--size 99999", "--fov 180", "--zoom nan", "--up w", "--background 12", "--msaa 3"]
    {
        desk.run(&format!("render brick.obj {option}")).assert(2, "invalid value");
    }
}

#[test]
fn a_gif_lays_its_soft_edges_over_a_matte() {
    let desk = Desk::new();
    let line = "brick.obj --exposure 0 --background";
    let (soft, gif) = (
        desk.picture(&format!("{line} transparent")),
        desk.picture(&format!("{line} ff000000 --format gif")),
    );
    assert!(soft.pixels().any(|pixel| pixel[3] == 128));
    for (soft, gif) in soft.pixels().zip(gif.pixels()) {
        match soft[3] {
            0 => assert_eq!(gif[3], 0),
            128 => assert!(gif[0].abs_diff(187) < 3 && gif.0[1..] == [0, 0, 255], "{gif:?}"),
            _ => assert_eq!(gif[3], 255),
        }
    }
}
