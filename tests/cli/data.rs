//! Depth, normals, ids and the camera.

use rastrum::glam::{DMat4, DVec3, Vec3, dvec3};
use serde_json::{Value, json};

use crate::support::*;

const ALL: &str = "-o out.png --depth d.npy --normals n.npy --ids i.npy --camera-json c.json";

/// The words of a `.npy` file, which must be of this kind and shape.
fn npy(bytes: &[u8], kind: &str, shape: &str) -> Vec<u32> {
    let (header, words) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert!(header.starts_with(b"\x93NUMPY\x01\0") && header.ends_with(b"\n") && header.len() % 64 == 0);
    let expected = format!("{{'descr': '<{kind}4', 'fortran_order': False, 'shape': ({shape}), }}");
    assert_eq!(str::from_utf8(&header[10..]).unwrap().trim_end(), expected);
    words.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

fn floats(bytes: &[u8], shape: &str) -> Vec<f32> {
    npy(bytes, "f", shape).into_iter().map(f32::from_bits).collect()
}

fn camera(desk: &Desk) -> Value {
    serde_json::from_slice(&desk.read("c.json")).unwrap()
}

fn matrix(rows: &Value) -> DMat4 {
    DMat4::from_cols_array_2d(&serde_json::from_value(rows.clone()).unwrap()).transpose()
}

#[test]
fn every_pixel_unprojects_onto_the_side_that_its_normal_names() {
    let desk = Desk::new();
    for options in ["", "--orthographic", "--position -5,4,-9 --up z --zoom 2"] {
        desk.render(&format!("brick.obj {ALL} {options}")).assert_quiet();
        let (depths, normals) =
            (floats(&desk.read("d.npy"), "24, 32"), floats(&desk.read("n.npy"), "24, 32, 3"));
        let (ids, camera) = (npy(&desk.read("i.npy"), "u", "24, 32"), camera(&desk));
        let [fx, fy, cx, cy] =
            ["fx", "fy", "cx", "cy"].map(|name| camera["intrinsics"][name].as_f64().unwrap());
        let clip_from_world = matrix(&camera["clip_from_camera"]) * matrix(&camera["camera_from_world"]);
        assert_eq!(camera["objects"], json!([{ "id": 1, "name": "brick" }]));
        assert!(ids.iter().filter(|&&id| id == 1).count() > 200);
        for (at, id) in ids.into_iter().enumerate() {
            let (depth, normal) = (f64::from(depths[at]), Vec3::from_slice(&normals[at * 3..]).as_dvec3());
            if id == 0 {
                assert_eq!((depth, normal), (f64::INFINITY, DVec3::ZERO));
                continue;
            }
            let (x, y) = ((at % 32) as f64 + 0.5, (at / 32) as f64 + 0.5);
            let spread = if camera["projection"] == "perspective" { depth } else { 1.0 };
            let seen = dvec3((x - cx) / fx * spread, (cy - y) / fy * spread, -depth);
            let point = matrix(&camera["world_from_camera"]).transform_point3(seen);
            let side = normal.max(DVec3::ZERO).dot(dvec3(3.0, 2.0, 1.0));
            assert!(
                normal.is_normalized() && (point.dot(normal) - side).abs() < 5e-3,
                "{point} {normal} {options}"
            );
            assert!((clip_from_world.project_point3(point).x * 16.0 + 16.0 - x).abs() < 1e-3);
        }
    }
}

#[test]
fn the_files_camera_sees_the_model_at_the_time_that_is_asked_for() {
    let desk = Desk::new();
    let first_column = |options: &str| {
        desk.render(&format!("slider.gltf --camera 0 {ALL} {options}")).assert_quiet();
        let depths = floats(&desk.read("d.npy"), "24, 32");
        depths[11 * 32..12 * 32].iter().position(|depth| (depth - 5.0).abs() < 1e-4)
    };
    // One unit is 12 / (5 tan 0.5) = 4.4 pixels.
    assert_eq!(
        ["", "--time 0.5", "--animation slide --time 1"].map(first_column),
        [Some(16), Some(20), Some(25)]
    );
    assert_eq!(matrix(&camera(&desk)["world_from_camera"]), DMat4::from_translation(DVec3::Z * 5.0));
}

#[test]
fn a_turntable_goes_once_round() {
    let desk = Desk::new();
    desk.render("brick.obj --turntable 4 --azimuth 0 --elevation 0 -o out.gif --camera-json c.json")
        .assert_quiet();
    for (frame, side) in [DVec3::Z, DVec3::X, DVec3::NEG_Z, DVec3::NEG_X].into_iter().enumerate() {
        let camera: Value = serde_json::from_slice(&desk.read(&format!("c-000{frame}.json"))).unwrap();
        assert!(matrix(&camera["world_from_camera"]).z_axis.truncate().abs_diff_eq(side, 1e-6), "{frame}");
    }
}
