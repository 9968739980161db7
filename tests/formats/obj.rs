//! OBJ's geometry.

use std::f64::consts::TAU;

use rastrum::formats::FileFormat::Obj;
use rastrum::glam::{Vec3, vec2, vec4};

use crate::support::*;

pub const VERTICES: &str = "v 0 0 0\nv 2 0 0\nv 0 1 0.5\n";

fn polygon(points: impl IntoIterator<Item = [f64; 2]>) -> String {
    let vertices: Vec<String> = points.into_iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let corners: String = (1..=vertices.len()).map(|index| format!(" {index}")).collect();
    format!("{}f{corners}\n", vertices.concat())
}

#[test]
fn it_reads_the_same_however_it_is_written() {
    let text = format!("{VERTICES}f 1 2 3\n");
    let written = [
        format!("{VERTICES}f -3 -2 -1"),
        format!("f 1 2 3\n{VERTICES}"),
        format!("{VERTICES}f 1 \\\r\n 2 3 # the end"),
        format!("{VERTICES}f 1// 2// 3//"),
        format!("{VERTICES}f 1/1/1 2/2/2 3/3/3"),
        format!("# C:\\models\\\n{text}"),
        text.to_uppercase(),
        text.replace(' ', "\u{a0}"),
        text.replace("0.5", ".5 1.0"),
    ];
    let latin = [b"# Gr\xf6\xdfe\no \xe9\n", text.as_bytes()].concat();
    for bytes in as_saved(&text).into_iter().chain(written.map(String::into_bytes)).chain([latin]) {
        let model = load(Obj, &bytes);
        assert_eq!((triangles(&model), model.notices), (vec![TRIANGLE], vec![]), "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_concave_face_keeps_its_area_and_winding_from_any_corner() {
    let mut outline = [[3.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0], [0.0, 0.0], [3.0, 0.0]];
    for sign in [1.0, -1.0] {
        for _ in 0..outline.len() {
            let areas = areas(&load(Obj, polygon(outline)));
            assert!(areas.iter().all(|area| area * sign >= 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f64>(), 4.0 * sign);
            outline.rotate_left(1);
        }
        outline.reverse();
    }
}

#[test]
fn only_concave_faces_are_limited_in_size() {
    let ring = |spikes: f64| {
        polygon((0..40_002).map(|at| {
            let (angle, radius) = (f64::from(at) / 40_002.0 * TAU, 1.0 + spikes * f64::from(at % 2));
            [angle.cos() * radius, angle.sin() * radius]
        }))
    };
    assert_eq!(parts(&load(Obj, ring(0.0)))[0].mesh.primitive_count(), 40_000);
    assert_refused(Obj, ring(1.0), "40002 corners of a concave face is over the limit");
}

#[test]
fn a_smoothing_group_shares_normals_within_itself() {
    let roof = |first: &str, second: &str| {
        let text = format!("v 0 0 1\nv 0 1 1\nv -1 0 0\nv 1 0 0\ns {first}\nf 1 2 3\ns {second}\nf 2 1 4");
        let model = load(Obj, text);
        let normals = parts(&model)[0].mesh.normals();
        (normals.len(), normals.iter().filter(|normal| normal.abs_diff_eq(Vec3::NEG_Z, 1e-6)).count())
    };
    assert_eq!([roof("1", "1"), roof("1", "2"), roof("off", "0")], [(4, 2), (6, 0), (0, 0)]);
}

#[test]
fn a_face_is_wound_to_agree_with_its_normals() {
    assert_eq!(areas(&load(Obj, format!("{VERTICES}vn 0 0 -1\nf 1//1 2//1 3//1"))), [-1.0]);
}

#[test]
fn texture_coordinates_start_at_the_bottom() {
    let model = load(Obj, format!("{VERTICES}vt 0.5 0.25\nf 1/1 2/1 3/1"));
    assert_eq!(parts(&model)[0].mesh.uvs(0), [vec2(0.5, 0.75); 3]);
}

#[test]
fn vertex_colours_run_to_1_or_to_255() {
    for red in ["1 0 0", "255 0 0"] {
        let model = load(Obj, VERTICES.replace('\n', &format!(" {red}\n")) + "f 1 2 3");
        assert_eq!(parts(&model)[0].mesh.colors(), [vec4(1.0, 0.0, 0.0, 1.0); 3]);
    }
}

#[test]
fn lines_and_points_are_kept() {
    let kinds = |model: &rastrum::formats::Model| -> Vec<_> {
        parts(model)
            .iter()
            .map(|part| (part.mesh.topology().corners(), part.mesh.primitive_count()))
            .collect()
    };
    assert_eq!(kinds(&load(Obj, format!("{VERTICES}l 1 2 3\np 1 3 2"))), [(2, 2), (1, 3)]);
    let cloud = load(Obj, VERTICES);
    assert_eq!(kinds(&cloud), [(1, 3)]);
    assert_notice(&cloud, "no faces");
}

#[test]
fn a_far_model_keeps_its_precision() {
    let model = load(Obj, "v 1000000000.01 0 0\nv 1000000000.02 0 0\nv 1000000000.01 0.01 0\nf 1 2 3");
    assert_eq!(extent(&model), [[1_000_000_000.01, 0.0, 0.0], [1_000_000_000.02, 0.01, 0.0]]);
}

#[test]
fn notices_are_few_however_many_lines_earn_one() {
    let unknown: String = (0..1000).map(|number| format!("k{number}\n")).collect();
    let model = load(Obj, format!("{VERTICES}f 1 2 3\n{unknown}"));
    assert_eq!(model.notices.len(), 41);
    assert_notice(&model, "only 40 of its notices");
}

#[test]
fn faults_are_named_with_their_line() {
    for (line, words) in [
        ("f 1 2 4", "line 4: there is no vertex 4: the file has 3"),
        ("f 0 1 2", "line 4: \"0\" names no vertex"),
        ("f 1 2 -4", "line 4: \"-4\" names no vertex"),
        ("f 1 2 99999999999999999999", "names no vertex"),
        ("vt 0 0\nf 1/1 2/2 3/1", "line 5: there is no texture coordinate 2"),
        ("v 1 2", "line 4: a number is missing"),
        ("v 1,500 2 3", "line 4: \"1,500\" has a comma"),
        ("f 1 2 3\n1", "line 5: it starts with the number"),
        ("\u{1b}[0m", "\"\\u{1b}[0m\" is not an OBJ statement"),
    ] {
        assert_refused(Obj, format!("{VERTICES}{line}\n"), words);
    }
}

#[test]
fn a_small_defect_gets_a_notice() {
    for (text, words) in
        [(format!("{VERTICES}f 1 2\n"), "fewer than three corners"), (VERTICES.replace('.', ","), "commas")]
    {
        let model = load(Obj, text + "f 1 2 3");
        assert_eq!(triangles(&model), [TRIANGLE]);
        assert_notice(&model, words);
    }
}
