//! glTF's containers, accessors and primitives.

use std::f32::consts::TAU;
use std::sync::Arc;

use rastrum::formats::FileFormat;
use rastrum::glam::{Vec4, vec4};
use serde_json::json;

use crate::support::*;

const SQUARE: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];

#[test]
fn json_reads_the_same_however_it_is_written() {
    let file = Gltf::triangle();
    let embedded = |file: Gltf| file.text_with(&Gltf::data_uri(&file.buffer));
    let written = [
        file.clone().with("/accessors/0/count", json!(3.0)).with("/nodes/0/mesh", json!(0.0)),
        file.clone().with("/nodes/0/extensions", json!(null)),
        file.clone().with("/scenes", json!([])),
        file.clone().with("/scenes", json!([])).with("/nodes", json!([])),
        file.clone().with("/scenes/0/nodes", json!([0, 0])),
    ];
    for bytes in as_saved(&embedded(file)).into_iter().chain(written.map(embedded).map(String::into_bytes)) {
        assert_eq!(triangles(&load(FileFormat::Gltf, &bytes)), [TRIANGLE], "{}", bytes.escape_ascii());
    }
}

#[test]
fn every_mode_gives_its_primitives() {
    for (mode, expected) in
        [(0, (1, 4)), (1, (2, 2)), (2, (2, 4)), (3, (2, 3)), (4, (3, 1)), (5, (3, 2)), (6, (3, 2))]
    {
        let model = Gltf::of(&SQUARE).with("/meshes/0/primitives/0/mode", json!(mode)).load();
        let mesh = &parts(&model)[0].mesh;
        assert_eq!((mesh.topology().corners(), mesh.primitive_count()), expected, "mode {mode}");
    }
}

#[test]
fn strips_and_fans_keep_one_winding() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let file = Gltf::of(&SQUARE).indexed(&indices).with("/meshes/0/primitives/0/mode", json!(mode));
        assert_eq!(areas(&file.load()), [0.5; 2]);
    }
}

#[test]
fn a_primitive_takes_only_the_vertices_that_it_uses() {
    let model = Gltf::of(&SQUARE).indexed(&[3, 1, 2]).load();
    assert_eq!(triangles(&model), [[[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]]]);
    assert_eq!(parts(&model)[0].mesh.positions().len(), 3);
}

#[test]
fn interleaved_and_quantized_numbers_are_read() {
    let mut file = Gltf::triangle();
    let positions = file.accessor("VEC3", 5120, 3, &[9, 0, 0, 0, 9, 127, 0, 0, 9, 0, 0x80, 127]);
    let file = file
        .with("/meshes/0/primitives/0/attributes/POSITION", json!(positions))
        .with("/bufferViews/1/byteStride", json!(4))
        .with("/accessors/1/byteOffset", json!(1));
    assert_eq!(triangles(&file.load()), [[[0.0; 3], [127.0, 0.0, 0.0], [0.0, -128.0, 127.0]]]);
    let normalized = file.with("/accessors/1/normalized", json!(true));
    assert_eq!(triangles(&normalized.load()), [[[0.0; 3], [1.0, 0.0, 0.0], [0.0, -1.0, 1.0]]]);
}

pub fn sparse(index: u8) -> Gltf {
    let mut file = Gltf::triangle();
    let (indices, values) =
        (file.view(&[index]), file.view([7.0f32; 3].map(f32::to_le_bytes).as_flattened()));
    let sparse = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    file.with("/accessors/0/sparse", sparse)
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    assert_eq!(triangles(&sparse(1).load()), [[TRIANGLE[0], [7.0; 3], TRIANGLE[2]]]);
    let zeros = sparse(1).with("/accessors/0/bufferView", json!(null));
    assert_eq!(triangles(&zeros.load()), [[[0.0; 3], [7.0; 3], [0.0; 3]]]);
}

#[test]
fn meshopt_indices_are_expanded() {
    // A sequence's header, the steps +2, -1 and -1 in zigzag form, and its tail.
    let mut file = Gltf::triangle();
    let (start, packed) = (file.buffer.len(), [0xd1, 8, 2, 2, 0, 0, 0, 0]);
    file.primitive()["indices"] = json!(file.accessor("SCALAR", 5123, 3, &packed));
    let meshopt = json!({ "buffer": 0, "byteOffset": start, "byteLength": 8, "byteStride": 2, "count": 3, "mode": "INDICES" });
    let file = file.with("/bufferViews/1/extensions/EXT_meshopt_compression", meshopt);
    assert_eq!(triangles(&file.load()), [[TRIANGLE[2], TRIANGLE[1], TRIANGLE[0]]]);
}

/// The triangle as a Draco 2.2 stream with sequential connectivity and raw floats.
pub fn draco() -> Gltf {
    let mut file = Gltf::triangle();
    let (header, faces, attributes) =
        (b"DRACO\x02\x02\x01\0\0\0", [1, 3, 1, 0, 1, 2], [1, 1, 0, 9, 3, 0, 0, 0]);
    let view = file.view(&[&header[..], &faces, &attributes, &file.buffer.clone()].concat());
    file.primitive()["extensions"] =
        json!({ "KHR_draco_mesh_compression": { "bufferView": view, "attributes": { "POSITION": 0 } } });
    file.with("/accessors/0", json!({ "componentType": 5126, "type": "VEC3", "count": 3 }))
}

#[test]
fn draco_is_decoded() {
    assert_eq!(triangles(&draco().load()), [TRIANGLE]);
    draco().with("/bufferViews/1/byteLength", json!(20)).assert_refused("its Draco data");
}

#[test]
fn primitives_with_the_same_accessors_share_a_mesh() {
    let mut file = Gltf::triangle();
    let primitive = file.primitive().clone();
    let model = file.with("/meshes/0/primitives", json!([primitive, primitive])).load();
    assert!(Arc::ptr_eq(&parts(&model)[0].mesh, &parts(&model)[1].mesh));
}

/// The tangents of a flat fan under a normal map, whose u runs along x or against it.
fn fan_tangents(blades: usize, u_per_x: f32) -> Vec<Vec4> {
    let rim =
        (0..=blades).map(|at| at as f32 / blades as f32 * TAU / 4.0).map(|angle| [angle.cos(), angle.sin()]);
    let points: Vec<[f32; 2]> = [[0.0; 2]].into_iter().chain(rim).collect();
    let mut file = Gltf::of(&points.iter().flat_map(|&[x, y]| [x, y, 0.0]).collect::<Vec<_>>());
    file.attribute(
        "TEXCOORD_0",
        "VEC2",
        &points.iter().flat_map(|&[x, y]| [x * u_per_x, -y]).collect::<Vec<_>>(),
    );
    let model = file
        .with("/meshes/0/primitives/0/mode", json!(6))
        .with("/meshes/0/primitives/0/material", json!(0))
        .with("/materials", json!([{ "normalTexture": { "index": 0 } }]))
        .with("/textures", json!([{}]))
        .load();
    parts(&model)[0].mesh.tangents().to_vec()
}

#[test]
fn tangents_follow_u_in_small_fans_and_in_those_too_slow_for_mikktspace() {
    for (blades, sign) in [(3, 1.0), (3, -1.0), (5000, 1.0), (5000, -1.0)] {
        let tangents = fan_tangents(blades, sign);
        assert!(tangents.len() > blades);
        for tangent in tangents {
            assert!(tangent.abs_diff_eq(vec4(sign, 0.0, 0.0, -sign), 1e-2), "{tangent} with {blades} blades");
        }
    }
}
