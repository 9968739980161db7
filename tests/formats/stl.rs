//! STL, as text and binary.

use rastrum::CullMode;
use rastrum::formats::FileFormat::Stl;
use rastrum::formats::from_file_space;
use rastrum::glam::DVec3;

use crate::support::*;

pub const TEXT: &str = "solid my part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\n\
                        vertex 0 1 0.5\nendloop\nendfacet\nendsolid my part\n";

pub fn binary(header: &str, claimed: u32, facets: usize) -> Vec<u8> {
    let corners = TRIANGLE.as_flattened().iter().flat_map(|&number| (number as f32).to_le_bytes());
    let facet: Vec<u8> = [0; 12].into_iter().chain(corners).chain([0; 2]).collect();
    [format!("{header:80}").as_bytes(), &claimed.to_le_bytes(), &facet.repeat(facets)].concat()
}

#[test]
fn text_reads_the_same_however_it_is_written() {
    let written = [
        TEXT.to_uppercase(),
        TEXT.replace("end", "end "),
        TEXT.replace("endsolid my part", ""),
        TEXT.replace("0.5", "0,5"),
        TEXT.replace('\n', " "),
        TEXT.replace(" my part", ""),
        TEXT.replace("my part", "facet Größe"),
        TEXT.replace("0 0 1", "-1.#IND00 nan nan"),
        TEXT.replace("0.5", "+5.0E-001"),
    ];
    for bytes in as_saved(TEXT).into_iter().chain(written.map(String::into_bytes)) {
        assert_eq!(triangles(&load(Stl, &bytes)), [TRIANGLE], "{}", bytes.escape_ascii());
    }
}

#[test]
fn every_solid_is_read() {
    assert_eq!(triangles(&load(Stl, TEXT.repeat(2))), [TRIANGLE; 2]);
}

#[test]
fn a_binary_header_may_hold_anything() {
    for header in ["", "solid part\n", "ply\n", "<?xml"] {
        assert_eq!(triangles(&load(Stl, binary(header, 2, 2))), [TRIANGLE; 2], "{header}");
    }
}

#[test]
fn a_count_that_was_never_filled_in_is_worked_out() {
    assert_eq!(triangles(&load(Stl, binary("", 0, 3))), [TRIANGLE; 3]);
}

#[test]
fn bytes_after_the_facets_are_left_out() {
    let padded = load(Stl, [binary("solid", 1, 1), b"\r\n".into()].concat());
    assert_eq!((triangles(&padded), padded.notices), (vec![TRIANGLE], vec![]));
    for padding in [0, b' ', b'x', 0xff] {
        let model = load(Stl, [binary("", 1, 1), vec![padding; 100]].concat());
        assert_eq!(triangles(&model), [TRIANGLE]);
        assert_notice(&model, "100 bytes after its 1 facets");
    }
}

#[test]
fn a_count_that_is_too_small_loses_nothing() {
    let model = load(Stl, binary("", 1, 3));
    assert_eq!(triangles(&model), [TRIANGLE; 3]);
    assert_notice(&model, "claims 1 facets, but it holds 3");
}

#[test]
fn colours_follow_either_convention() {
    let color = |header: &str, word: u16| {
        let mut bytes = binary(header, 1, 1);
        bytes.splice(132.., word.to_le_bytes());
        parts(&load(Stl, bytes))[0].mesh.colors().first().map(|color| color.to_array().map(f32::ceil))
    };
    let [red, green, blue] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]].map(Some);
    assert_eq!([0x8000, 0, 31].map(|word| color("made COLOR=\0z\0z", word)), [green, green, red]);
    assert_eq!([0x801f, 0, 0x2020].map(|word| color("", word)), [blue, None, None]);
}

#[test]
fn z_is_up_and_both_sides_show() {
    let model = load(Stl, TEXT);
    assert_eq!(model.up(), from_file_space(DVec3::Z));
    assert_eq!(parts(&model)[0].material.passes[0].state.rasterizer.cull_mode, CullMode::None);
}

#[test]
fn faults_are_named() {
    assert_refused(Stl, binary("solid", u32::MAX, 2), "claims 4294967295 facets, but it holds 2");
    assert_refused(Stl, &binary("", 2, 2)[..150], "cut short");
    assert_refused(Stl, binary("", 0, 0), "no facets");
    assert_refused(Stl, &TEXT[..TEXT.find("endloop").unwrap()], "endfacet is missing");
    assert_notice(&load(Stl, &TEXT[..TEXT.find("endsolid").unwrap()]), "it has no endsolid");
    assert_refused(Stl, TEXT.replace("vertex 2 0 0\n", ""), "line 7: a facet has 2 vertices");
}
