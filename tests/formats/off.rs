//! OFF and its kin.

use rastrum::formats::FileFormat::Off;
use rastrum::formats::Loader;
use rastrum::glam::{Vec4, vec2, vec4};

use crate::support::*;

pub const PLAIN: &str = "OFF\n3 1 0\n0 0 0\n2 0 0\n0 1 0.5\n3 0 1 2\n";
pub const COLORED: &str = "STCNOFF\n3 1 3\n0 0 0 0 0 1 255 0 0 255 0 0\n2 0 0 0 0 1 0 255 0 255 1 0\n\
                           0 1 0.5 0 0 1 0 0 255 255 0 1\n3 0 1 2\n";

#[test]
fn it_reads_the_same_however_it_is_written() {
    let written = [
        PLAIN.replace("OFF\n", "OFF"),
        PLAIN.replace("OFF\n", "OFF "),
        PLAIN.replace("OFF\n", ""),
        PLAIN.replace("OFF\n", "# a comment\nOFF # another\n\n"),
        PLAIN.replace("OFF\n", "nOFF\n3\n"),
        PLAIN.replace("3 1 0", "3 1"),
        PLAIN.replace("0.5", "0,5"),
        "4OFF\n3 1 0\n0 0 0 1\n4 0 0 2\n0 1 0.5 1\n3 0 1 2 7".into(),
    ];
    for bytes in as_saved(PLAIN).into_iter().chain(written.map(String::into_bytes)) {
        assert_eq!(triangles(&load(Off, &bytes)), [TRIANGLE], "{}", bytes.escape_ascii());
    }
    assert_eq!(Loader::default().load_bytes(COLORED.as_bytes(), None).unwrap().format, Some(Off));
}

#[test]
fn vertices_have_normals_colours_and_coordinates() {
    let model = load(Off, COLORED);
    let mesh = &parts(&model)[0].mesh;
    assert_eq!(
        (mesh.normals()[0].z, mesh.colors()[1], mesh.uvs(0)[2]),
        (-1.0, vec4(0.0, 1.0, 0.0, 1.0), vec2(0.0, 0.0))
    );
}

#[test]
fn a_faces_colour_is_bytes_or_fractions() {
    for color in ["255 0 255", "1.0 0.0 1.0", "255 0 255 255", "1 0 1 1"] {
        let model = load(Off, PLAIN.replace("0 1 2", &format!("0 1 2 {color}")));
        assert_eq!(parts(&model)[0].mesh.colors(), [Vec4::ONE.with_y(0.0); 3], "{color}");
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (from, to, words) in [
        ("3 1 0", "4000000000 1 0", "claims 4000000000 vertices"),
        ("3 1 0", "3 2 0", "cut short"),
        ("0 1 2", "0 1 3", "line 6: there is no vertex 3"),
        ("2 0 0", "2 x 0", "line 4: \"x\" is not a number"),
        ("OFF", "OFF BINARY", "binary OFF"),
    ] {
        assert_refused(Off, PLAIN.replace(from, to), words);
    }
}

#[test]
fn a_program_can_tell_the_kinds_of_failure_apart() {
    use rastrum::formats::{Limits, LoadErrorKind, Loader, Model};
    let loader = Loader { limits: Limits { primitives: 1, ..Limits::default() }, ..Loader::default() };
    let kind = |text: &str| loader.load_bytes(text.as_bytes(), None).err().map(|error| error.kind);
    assert_eq!(kind("OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 2 1\n"), Some(LoadErrorKind::OverLimit));
    assert_eq!(kind("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n"), Some(LoadErrorKind::Invalid));
    assert_eq!(kind("Dear reader,"), Some(LoadErrorKind::NotAModel));
    assert_eq!(
        Model::load("missing.off").err().map(|error| error.kind),
        Some(LoadErrorKind::Io(std::io::ErrorKind::NotFound))
    );
}
