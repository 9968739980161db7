//! What the picture shows.

use serde_json::json;

use crate::support::*;

#[test]
fn the_model_fills_a_transparent_picture_with_no_dark_rim() {
    let picture = Desk::new().picture("brick.obj");
    assert_eq!((picture.dimensions(), picture[(0, 0)][3], picture[(16, 12)][3]), ((32, 24), 0, 255));
    assert!(coverage(&picture) > 300);
    let darkest = |is_rim: bool| {
        picture
            .pixels()
            .filter(|pixel| pixel[3] > 0 && (pixel[3] < 255) == is_rim)
            .map(|pixel| pixel[1])
            .min()
            .unwrap()
    };
    assert!(darkest(true) + 8 >= darkest(false));
}

#[test]
fn tiny_huge_and_far_models_look_the_same() {
    let desk = Desk::new();
    for projection in ["", "--orthographic"] {
        let usual = desk.picture(&format!("brick.obj {projection}"));
        for (scale, shift) in [(1e-12, 0.0), (1e12, 0.0), (0.1, 1e8)] {
            desk.write("other.obj", brick(scale, shift));
            let other = desk.picture(&format!("other.obj {projection}"));
            let differing = usual.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
            assert!(differing <= 8, "{differing} channels differ at {scale}, {shift} {projection}");
        }
    }
}

#[test]
fn the_angles_and_the_up_axis_choose_the_side() {
    let desk = Desk::new();
    let area =
        |options: &str| coverage(&desk.picture(&format!("brick.obj --orthographic --msaa 1 {options}")));
    // The sides are 3 by 2, 1 by 2 and 3 by 1, in a frame of 29 by 22.
    assert_eq!(area("--azimuth 0 --elevation 0"), 30 * 20);
    assert_eq!(area("--azimuth 90 --elevation 0"), 12 * 22);
    assert_eq!(area("--azimuth 0 --elevation 90"), 30 * 10);
    assert_eq!(area("--azimuth 0 --elevation 0 --up z"), 30 * 10);
    assert_eq!(area("--azimuth 0 --elevation 0 --zoom 0.5"), 14 * 10);
}

#[test]
fn a_textures_top_left_is_at_the_top_left_and_it_repeats() {
    let desk = Desk::new();
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]];
    image::RgbImage::from_raw(2, 2, colors.concat()).unwrap().save(desk.path("t.png")).unwrap();
    desk.write("m.mtl", "newmtl a\nmap_Kd t.png");
    let corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 3 3\nvt 4 3\nvt 4 4\nvt 3 4";
    desk.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{corners}\nf 1/1 2/2 3/3 4/4"));
    let picture = desk.picture("m.obj --azimuth 0 --elevation 0 --filter point");
    let brightest = |at: (u32, u32)| (0..3).max_by_key(|&channel| picture[at][channel]).unwrap();
    assert_eq!([(10, 6), (22, 6), (10, 18)].map(brightest), [0, 1, 2]);
}

#[test]
fn each_option_of_the_look_changes_the_picture() {
    let desk = Desk::new();
    let usual = desk.picture("brick.obj");
    for option in
        ["--edges", "--wireframe", "--shading normals", "--exposure 2", "--ambient 1", "--msaa 1", "--fov 90"]
    {
        assert_ne!(desk.picture(&format!("brick.obj {option}")), usual, "{option}");
    }
    assert_eq!(desk.picture("brick.obj --threads 1"), usual);
    assert_eq!(desk.picture("brick.obj --background #102030")[(0, 0)].0, [0x10, 0x20, 0x30, 0xff]);
}

#[test]
fn points_have_the_size_that_is_asked_for() {
    let desk = Desk::new();
    desk.write("point.obj", "v 0 0 0\nv 1 2 3\np 1 2");
    assert_eq!(coverage(&desk.picture("point.obj --point-size 4 --msaa 1 --zoom 0.5")), 2 * 16);
}

#[test]
fn a_blank_picture_comes_with_its_reason() {
    let desk = Desk::new();
    for (options, words) in [
        ("slider.gltf --azimuth 180", "points away from the camera"),
        ("slider.gltf --position 0,0,9 --target 0,0,20", "the picture is blank"),
        ("brick.obj --exposure 0 --background black", "the colour of the background"),
        ("brick.obj --position 0,0,9 --target 0,0,20 --turntable 1", "every frame is blank"),
        ("brick.obj --lighting file", "it has no lights"),
    ] {
        desk.render(&format!("{options} -o out.png")).assert(0, words);
    }
}

#[test]
fn what_the_file_hides_stays_hidden() {
    let desk = Desk::new();
    let (mut turned, mut cut) = (slider(), slider());
    turned["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
    cut["materials"][0] = json!({ "alphaMode": "MASK", "alphaCutoff": 1.5 });
    for (model, words) in [(turned, "points away from the camera"), (cut, "cut out")] {
        desk.write("m.gltf", model.to_string());
        let outcome = desk.render("m.gltf -o -");
        outcome.assert(0, words);
        assert_eq!(coverage(&decode(&outcome.output)), 0);
    }
}

#[test]
fn a_flat_model_is_not_seen_edge_on_by_default() {
    let desk = Desk::new();
    // Either way round, the triangle's plane holds the usual line of sight.
    for degrees in [125f32, -55.0] {
        let (mut model, (sine, cosine)) = (slider(), (degrees.to_radians() / 2.0).sin_cos());
        model["nodes"][0]["rotation"] = json!([0, sine, 0, cosine]);
        desk.write("m.gltf", model.to_string());
        assert!(coverage(&desk.picture("m.gltf")) > 150, "{degrees}");
    }
}

#[test]
fn a_near_object_shows_above_a_vast_ground() {
    let desk = Desk::new();
    let ground = "v -1e4 0 -1e4\nv -1e4 0 1e4\nv 1e4 0 1e4\nv 1e4 0 -1e4\nf -4 -3 -2 -1\n";
    let line = "--position 0.075,0.09,0.85 --target 0.075,0.09,0 --msaa 1";
    let [alone, grounded] = ["", ground].map(|ground| {
        desk.write("m.obj", brick(0.05, 0.0) + ground);
        desk.picture(&format!("m.obj {line}"))[(16, 13)]
    });
    assert_eq!((alone[3], grounded), (255, alone));
}

#[test]
fn a_camera_that_is_wider_than_the_picture_is_not_cropped() {
    let (desk, mut model) = (Desk::new(), slider());
    model["nodes"][0]["translation"] = json!([5, 0, 0]);
    model["cameras"][0]["perspective"]["aspectRatio"] = json!(2.4);
    desk.write("m.gltf", model.to_string());
    assert!(coverage(&desk.picture("m.gltf --camera 0")) > 3);
}
