//! OBJ's materials.

use std::sync::Arc;

use rastrum::formats::Model;
use rastrum::glam::{Vec4, vec2, vec4};
use rastrum::{AddressMode, CullMode};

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
fn a_wrong_number_is_refused_and_a_decimal_comma_is_not() {
    assert_says(folder("Kd 0.5x 0 0").load("m.obj"), "m.mtl: line 2: \"0.5x\" is not a number");
    assert_eq!(surface(&with("Kd 0,5 0 0")).color, vec4(0.5, 0.0, 0.0, 1.0));
}

#[test]
fn the_material_is_found_when_the_obj_does_not_lead_to_it() {
    let obj = painted("m.mtl");
    for text in
        [obj.replace("usemtl paint #1\n", ""), painted("draft.mtl"), obj.replace("mtllib m.mtl\n", "")]
    {
        assert_eq!(
            surface(&folder("Kd 1 0 0").with("m.obj", text).load("m.obj").unwrap()).color,
            vec4(1.0, 0.0, 0.0, 1.0)
        );
    }
}

#[test]
fn a_map_is_looked_for_beside_its_library_first() {
    let folder = folder("").with("m.obj", painted("paint/m.mtl")).with("paint/grey.png", png([9; 3]));
    let model = folder
        .with("paint/m.mtl", "newmtl paint #1\nmap_Kd grey.png\nmap_Ke normals.png")
        .load("m.obj")
        .unwrap();
    assert_eq!(surface(&model).color_map.as_ref().unwrap().texture.to_bytes().unwrap()[0], 9);
    assert!(surface(&model).emissive_map.is_some());
}

#[test]
fn names_in_a_legacy_code_page_match_by_their_bytes() {
    // Two Korean names, a Japanese one that ends in a backslash's byte, and "gr\u{fc}n.png" in Windows-1252.
    let names: [&[u8]; 3] = [b"\xbb\xa1\xb0\xad", b"\xb0\xcb\xc1\xa4", b"\x95\x5c"];
    let faces = names.map(|name| [b"usemtl ", name, b"\nf 1 2 3\n"].concat()).concat();
    let library = [0, 1, 2].map(|at| {
        [b"newmtl ", names[at], format!("\nKd 0.{at}1\n").as_bytes(), b"map_Ke gr\xfcn.png\n"].concat()
    });
    let folder = Folder::new().with("m.obj", [b"mtllib m.mtl\n", VERTICES.as_bytes(), &faces].concat());
    let model =
        folder.with("m.mtl", library.concat()).with("gr\u{fc}n.png", png([9; 3])).load("m.obj").unwrap();
    let reds: Vec<f32> = parts(&model).iter().map(|part| part.material.surface().unwrap().color.x).collect();
    assert_eq!((reds, model.notices), (vec![0.01, 0.11, 0.21], vec![]));
}

#[test]
fn an_opacity_map_blends_cuts_or_means_nothing() {
    let alpha = |statements: &str| {
        let mut mask = std::io::Cursor::new(Vec::new());
        let edge = |x: u32, _| [[0, 128, 255][(x.clamp(7, 9) - 7) as usize]].into();
        image::GrayImage::from_fn(16, 16, edge).write_to(&mut mask, image::ImageFormat::Png).unwrap();
        let folder =
            folder(statements).with("mask.png", mask.into_inner()).with("copy.png", png([255, 0, 0]));
        let model = folder.load("m.obj").unwrap();
        (
            parts(&model)[0].material.passes[0].state.blend.targets[0].blend.is_some(),
            surface(&model).alpha_cutoff,
        )
    };
    assert_eq!([alpha("map_d grey.png"), alpha("map_d mask.png")], [(true, None), (false, Some(0.5))]);
    assert_eq!(
        ["my map", "copy"].map(|name| alpha(&format!("map_Kd my map.png\nmap_d {name}.png"))),
        [(false, None); 2]
    );
}

#[test]
fn a_scans_vertex_colours_count_only_without_its_map() {
    let colored = painted("m.mtl").replace(VERTICES, &VERTICES.replace('\n', " 0.5 0.5 0.5\n"));
    for (statements, expected) in [("map_Kd grey.png", false), ("map_Kd gone.png", true), ("", true)] {
        let model = folder(statements).with("m.obj", &colored).load("m.obj").unwrap();
        assert_eq!(
            (surface(&model).vertex_colors, surface(&model).color),
            (expected, Vec4::ONE),
            "{statements}"
        );
    }
}

#[test]
fn blenders_roughness_and_metalness_are_recovered() {
    let library = "# Blender 4.2.0 MTL File: 'None'\nnewmtl paint #1\nNs 360\nKa 0.7 0.7 0.7\nillum 3";
    let model = folder("").with("m.mtl", library).load("m.obj").unwrap();
    assert!((surface(&model).roughness - 0.4).abs() < 1e-6 && surface(&model).metallic == 0.7);
}

#[test]
fn twin_faces_each_show_from_their_own_front() {
    let faces = "v 2 1 0.5\nv 5 5 5\nusemtl a\nf 1 2 4 3\nf 1 2 5\nusemtl b\nf 4 2 1 3\n";
    let model = folder("Kd 1 0 0").with("m.obj", format!("{VERTICES}{faces}")).load("m.obj").unwrap();
    let sides = parts(&model)
        .into_iter()
        .map(|part| (part.mesh.primitive_count(), part.material.passes[0].state.rasterizer.cull_mode));
    assert_eq!(Vec::from_iter(sides), [(1, CullMode::None), (2, CullMode::Back), (2, CullMode::Back)]);
}
