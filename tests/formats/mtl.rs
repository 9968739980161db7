//! OBJ's materials.

use std::sync::Arc;

use rastrum::AddressMode;
use rastrum::formats::Model;
use rastrum::glam::{Vec4, vec2, vec4};

use crate::obj::VERTICES;
use crate::support::*;

/// A triangle in the material `paint #1`.
pub fn painted(library: &str) -> String {
    format!("mtllib {library}\n{VERTICES}vt 0 0\nvt 1 0\nvt 0 1\nusemtl paint #1\nf 1/1 2/2 3/3\n")
}

fn folder(statements: &str) -> Folder {
    Folder::new()
        .with("m.obj", painted("m.mtl"))
        .with("m.mtl", format!("newmtl paint #1\n{statements}\n"))
        .with("my map.png", png([255, 0, 0]))
        .with("normals.png", png([128, 128, 255]))
        .with("grey.png", png([64; 3]))
}

fn with(statements: &str) -> Model {
    folder(statements).load("m.obj").unwrap()
}

#[test]
fn a_library_reads_the_same_however_it_is_saved() {
    for bytes in as_saved("newmtl a\nKd 0.25 0.5 1\nd 0.5\n") {
        let folder =
            Folder::new().with("m.obj", painted("m.mtl").replace("paint #1", "a")).with("m.mtl", bytes);
        assert_eq!(surface(&folder.load("m.obj").unwrap()).color, vec4(0.25, 0.5, 1.0, 0.5));
    }
}

#[test]
fn a_library_is_found_in_any_list() {
    for line in
        ["my paint.mtl", "\"my paint.mtl\"", "a.mtl my paint.mtl", "a.mtl my\\ paint.mtl", ".\\MY PAINT.MTL"]
    {
        let folder = Folder::new().with("m.obj", painted(line)).with("my paint.mtl", "newmtl paint #1\nKd 1");
        assert_eq!(surface(&folder.load("m.obj").unwrap()).color, Vec4::ONE, "{line}");
    }
}

#[test]
fn d_wins_over_tr_and_nothing_is_invisible() {
    for (statements, alpha) in [("d 1\nTr 1", 1.0), ("Tr 0.25", 0.75), ("Tr 1", 1.0), ("d -halo 0.5", 0.5)] {
        assert_eq!(surface(&with(statements)).color.w, alpha, "{statements}");
    }
}

#[test]
fn maps_repeat_unless_clamped() {
    for (options, mode) in [("", AddressMode::Wrap), ("-clamp on", AddressMode::Clamp)] {
        let model = with(&format!("map_Kd {options} my map.png"));
        assert_eq!(surface(&model).color_map.as_ref().unwrap().sampler.address, [mode; 3]);
    }
}

#[test]
fn map_options_apply_with_v_upwards() {
    let model = with("Kd 0 0 0\nmap_Kd -blendu on -s 2 4 1 -o 0.5 0.25 my map.png");
    let transform = surface(&model).color_map.as_ref().unwrap().transform.unwrap();
    assert_eq!(transform.transform_point2(vec2(1.0, 1.0)), vec2(2.5, 0.75));
    assert_eq!(surface(&model).color, Vec4::ONE);
}

#[test]
fn an_alpha_map_joins_the_colour_map() {
    let model = with("map_Kd my map.png\nmap_d grey.png");
    assert_eq!(surface(&model).color_map.as_ref().unwrap().texture.to_bytes().unwrap()[..4], [255, 0, 0, 64]);
}

#[test]
fn a_bump_map_is_used_only_if_it_holds_normals() {
    let model = with("map_Bump -bm 0.5 normals.png");
    assert_eq!((surface(&model).normal_scale, parts(&model)[0].mesh.tangents().len()), (0.5, 3));
    assert_notice(&with("bump grey.png"), "holds heights");
}

#[test]
fn a_picture_is_decoded_once_however_it_is_spelled() {
    let model = with("map_Kd grey.png\nmap_Ke ./GREY.png");
    let [color, glow] =
        [&surface(&model).color_map, &surface(&model).emissive_map].map(|map| map.clone().unwrap());
    assert!(Arc::ptr_eq(&color.texture, &glow.texture));
}

#[test]
fn maps_that_are_not_shown_are_still_among_its_files() {
    assert!(with("map_Ks grey.png").files.iter().any(|file| file.ends_with("grey.png")));
}

#[test]
fn what_is_missing_gets_a_notice() {
    assert_notice(&with("map_Kd gone.png"), "\"gone.png\" is left out: it was not found");
    assert_notice(&folder("").with("m.mtl", "").load("m.obj").unwrap(), "\"paint #1\" is not defined");
    assert_notice(
        &Folder::new().with("m.obj", painted("m.mtl")).load("m.obj").unwrap(),
        "\"m.mtl\" is left out",
    );
}

#[test]
fn what_is_damaged_is_refused() {
    assert_says(folder("Kd 0,5 0 0").load("m.obj"), "m.mtl: line 2: \"0,5\" has a comma");
    assert_says(
        folder("map_Kd t.png").with("t.png", &png([0; 3])[..40]).load("m.obj"),
        "the texture \"t.png\"",
    );
}
