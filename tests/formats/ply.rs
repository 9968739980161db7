//! PLY, as text and binary.

use rastrum::AddressMode;
use rastrum::formats::FileFormat::Ply;
use rastrum::glam::{vec2, vec4};

use crate::support::*;

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const ROWS: &str = "0 0 0\n2 0 0\n0 1 0.5\n";

/// A file of three vertices, with more of the header after their positions.
fn text(header: &str, body: &str) -> String {
    format!("ply\nformat ascii 1.0\nelement vertex 3\n{XYZ}{header}end_header\n{body}")
}

pub fn plain() -> String {
    text(FACE, &format!("{ROWS}3 0 1 2\n"))
}

pub fn binary(order: &str, line_end: &str) -> Vec<u8> {
    let header =
        text(FACE, "").replace("ascii", &format!("binary_{order}_endian")).replace("float", "double");
    let ordered = |mut bytes: Vec<u8>| {
        if order == "big" {
            bytes.reverse();
        }
        bytes
    };
    let positions = TRIANGLE.as_flattened().iter().flat_map(|number| ordered(number.to_le_bytes().into()));
    let indices = (0..3).flat_map(|index: i32| ordered(index.to_le_bytes().into()));
    header.replace('\n', line_end).bytes().chain(positions).chain([3]).chain(indices).collect()
}

#[test]
fn it_reads_the_same_however_it_is_written() {
    let written = [
        plain().to_uppercase(),
        plain().replace("vertex_indices", "vertex_index").replace("float", "float32"),
        plain().replace("1.0\n", "1.0\ncomment Größe end_header\nobj_info x\n"),
        plain().replace("3 0 1 2", "3\n0\n1 2"),
        text(
            &format!("element camera 1\nproperty list uchar float k\n{FACE}"),
            &format!("{ROWS}2 7 7\n3 0 1 2"),
        ),
        format!("ply\nformat ascii 1.0\n{FACE}element vertex 3\n{XYZ}end_header\n3 0 1 2\n{ROWS}"),
    ];
    let binaries =
        [("little", "\n"), ("big", "\n"), ("little", "\r\n"), ("big", "\r")].map(|(a, b)| binary(a, b));
    for bytes in as_saved(&plain()).into_iter().chain(written.map(String::into_bytes)).chain(binaries) {
        let model = load(Ply, &bytes);
        assert_eq!((triangles(&model), model.notices), (vec![TRIANGLE], vec![]), "{}", bytes.escape_ascii());
    }
}

#[test]
fn columns_that_the_header_lacks_shift_nothing() {
    let model = load(Ply, text(FACE, &format!("{ROWS}3 0 1 2\n").replace('\n', " 9 9\n")));
    assert_eq!(triangles(&model), [TRIANGLE]);
    assert_notice(&model, "more data than the header describes");
}

#[test]
fn colours_have_any_type_and_range() {
    for (kind, full) in [("uchar", "255"), ("float", "1"), ("float", "255"), ("ushort", "65535")] {
        let header =
            ["red", "green", "blue", "alpha"].map(|name| format!("property {kind} {name}\n")).concat();
        let model = load(Ply, text(&header, &ROWS.replace('\n', &format!(" 0 {full} 0 0\n"))));
        let mesh = &parts(&model)[0].mesh;
        assert_eq!(mesh.colors(), [vec4(0.0, 1.0, 0.0, 1.0); 3], "{kind} {full}");
        assert_eq!(mesh.topology().corners(), 1);
    }
}

#[test]
fn faces_may_have_colours() {
    let header = format!("{FACE}property uchar red\nproperty uchar green\nproperty uchar blue\n");
    let model = load(Ply, text(&header, &format!("{ROWS}3 0 1 2 0 0 255\n")));
    assert_eq!(parts(&model)[0].mesh.colors(), [vec4(0.0, 0.0, 1.0, 1.0); 3]);
    assert_eq!(triangles(&model), [TRIANGLE]);
}

#[test]
fn strips_restart_and_keep_one_winding() {
    let header = "element tristrips 1\nproperty list int int vertex_indices\n";
    let file = text(header, &format!("{ROWS}2 1 0\n8 0 1 2 3 -1 0 1 2\n")).replace("vertex 3", "vertex 4");
    assert_eq!(areas(&load(Ply, file)), [1.0; 3]);
}

#[test]
fn edges_become_lines() {
    let header = "element edge 2\nproperty int vertex1\nproperty int vertex2\n";
    let model = load(Ply, text(header, &format!("{ROWS}0 1\n1 2\n")));
    assert_eq!(parts(&model)[0].mesh.to_data().indices, Some(vec![0, 1, 1, 2]));
}

#[test]
fn each_face_takes_its_own_texture() {
    let header = format!(
        "comment TextureFile a b.png\ncomment TextureFile c.png\n{}\
         property list uchar float texcoord\nproperty int texnumber\n",
        FACE.replace("face 1", "face 2")
    );
    let file = text(&header, &format!("{ROWS}3 0 1 2 6 0 0 0 0 0 0 1\n3 0 1 2 6 2 1 2 1 2 1 0\n"));
    let folder = Folder::new().with("m.ply", file).with("a b.png", png([1; 3])).with("c.png", png([2; 3]));
    let model = folder.load("m.ply").unwrap();
    let seen = parts(&model).into_iter().map(|part| {
        let map = part.material.surface().unwrap().color_map.as_ref().unwrap();
        (map.texture.to_bytes().unwrap()[0], map.sampler.address[0], part.mesh.uvs(0)[0])
    });
    assert_eq!(
        Vec::from_iter(seen),
        [(1, AddressMode::Wrap, vec2(2.0, 0.0)), (2, AddressMode::Wrap, vec2(0.0, 1.0))]
    );
}

#[test]
fn faults_are_named_with_their_place() {
    for (from, to, words) in [
        ("vertex 3", "vertex 4000000000", "claims 4000000000 of vertex"),
        ("vertex 3", "vertex -3", "line 3: \"-3\" is not a count"),
        ("float x", "real x", "line 4: \"real\" is not a type"),
        ("float z", "float w", "need x, y and z"),
        ("end_header\n", "", "line 9: data starts before end_header"),
        ("2 0 0\n", "2 0\n", "line 11 (vertex 1): it has fewer numbers"),
        ("0.5", "0,5,", "line 12 (vertex 2): \"0,5,\" is not a number"),
        ("3 0 1 2", "3 0 1 3", "line 13 (face 0): there is no vertex 3"),
        ("3 0 1 2", "3 0 1 -1", "there is no vertex -1"),
        ("3 0 1 2", "4000000000 0 1 2", "cut short"),
    ] {
        assert_refused(Ply, plain().replace(from, to), words);
    }
    assert_refused(Ply, binary("big", "\n").split_last().unwrap().1, "face 0: the file is cut short");
}

/// Points with these properties after x, y and z.
pub fn points(properties: &str, rows: &[&str]) -> String {
    let properties = String::from_iter(
        format!("float x,float y,float z,{properties}").split(',').map(|line| format!("property {line}\n")),
    );
    format!(
        "ply\nformat ascii 1.0\nelement vertex {}\n{properties}end_header\n{}\n",
        rows.len(),
        rows.join("\n")
    )
}

#[test]
fn an_alpha_column_may_hold_labels() {
    for (kind, values, expected) in [
        ("uchar", ["0", "3"], [1.0, 1.0]),
        ("uchar", ["1", "1"], [1.0, 1.0]),
        ("int", ["7", "900"], [1.0, 1.0]),
        ("float", ["0", "2"], [1.0, 1.0]),
        ("uchar", ["51", "255"], [0.2, 1.0]),
        ("uchar", ["51", "51"], [0.2, 0.2]),
        ("float", ["0.25", "1"], [0.25, 1.0]),
    ] {
        let rows = values.map(|alpha| format!("0 0 0 200 0 0 {alpha}"));
        let model = load(
            Ply,
            points(&format!("uchar red,uchar green,uchar blue,{kind} alpha"), &[&rows[0], &rows[1]]),
        );
        assert_eq!([0, 1].map(|at| parts(&model)[0].mesh.colors()[at].w), expected, "{values:?}");
    }
}

pub fn splat() -> String {
    let names = "f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3 f_rest_0 f_rest_1 f_rest_2";
    let properties = Vec::from_iter(names.split(' ').map(|name| format!("float {name}"))).join(",");
    points(&properties, &["1 2 3 1.7724539 0 -1.7724539 0 0.6931472 0 0 2 0 2 0 0.1 0.2 0.3"])
}

#[test]
fn a_splat_has_its_colour_opacity_and_shape_however_it_is_packed() {
    let ranges = ["x", "y", "z", "scale_x", "scale_y", "scale_z"]
        .map(|name| format!("property float min_{name}\nproperty float max_{name}\n"));
    let words =
        ["position", "rotation", "scale", "color"].map(|name| format!("property uint packed_{name}\n"));
    let packed = format!(
        "ply\nformat ascii 1.0\nelement chunk 1\n{}element vertex 1\n{}end_header\n1 9 2 9 3 9 0 0.6931472 0 9 0 9\n0 {} {} {}\n",
        ranges.concat(),
        words.concat(),
        512u32 << 20 | 1023 << 10 | 512,
        2047u32 << 21,
        0xff80_0080u32
    );
    for text in [splat(), packed] {
        let model = load(Ply, text);
        let (mesh, near) = (&parts(&model)[0].mesh, |a: f32, b: f32| (a - b).abs() < 0.005);
        // A quarter turn about y takes its long axis from x to -z, which is the scene's +z.
        let found = mesh.splats()[0];
        assert!(
            found.color.to_array().into_iter().zip([1.0, 0.5, 0.0, 0.5]).all(|(a, b)| near(a, b)),
            "{found:?}"
        );
        assert!(near(found.axes.x_axis.z, 2.0) && near(found.axes.y_axis.y, 1.0), "{found:?}");
        assert_eq!((mesh.to_data().origin.to_array(), model.up().y), ([1.0, 2.0, -3.0], -1.0));
    }
}
