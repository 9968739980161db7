//! Broken glTF files, and those past the limits.

use rastrum::formats::{FileFormat, Limits, Loader};
use serde_json::json;

use crate::gltf_geometry::sparse;
use crate::gltf_materials::textured;
use crate::support::*;

#[test]
fn faults_are_named_with_their_place() {
    for (pointer, value, words) in [
        ("/asset/version", json!("1.0"), "version \"1.0\""),
        ("/asset/minVersion", json!("2.1"), "needs glTF version \"2.1\""),
        ("/extensionsRequired", json!(["X_new"]), "requires the extension \"X_new\""),
        ("/nodes/0/children", json!([0]), "nodes[0] is its own ancestor"),
        ("/nodes", json!([{ "children": [2] }, { "children": [2] }, {}]), "nodes[2] is a child of both"),
        ("/nodes/0/mesh", json!(1), "no meshes[1]"),
        ("/nodes/0/mesh", json!(0.5), "at line 1 column"),
        ("/nodes/0/skin", json!(0), "nodes[0]: there is no skins[0]"),
        ("/nodes/0/camera", json!(0), "nodes[0]: there is no cameras[0]"),
        ("/scenes/0/nodes", json!([4]), "no nodes[4]"),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(7),
            "primitives[0]: POSITION: there is no accessors[7]",
        ),
        ("/meshes/0/primitives/0/mode", json!(7), "7 is not a mode"),
        ("/meshes/0/primitives/0/material", json!(1), "no materials[1]"),
        ("/accessors/0/count", json!(4), "accessors[0]: 4 items in bufferViews[0]"),
        ("/accessors/0/count", json!(u64::MAX), "over the limit"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "accessors[0]"),
        ("/accessors/0/type", json!("VEC2"), "must be VEC3"),
        ("/accessors/0/componentType", json!(1), "not a component type"),
        ("/accessors/1/count", json!(2), "TEXCOORD_0: it has 2 items, but there are 3 positions"),
        ("/bufferViews/0/byteStride", json!(4), "do not fit the stride"),
        ("/bufferViews/0/byteLength", json!(999), "bufferViews[0]: it needs 999 bytes"),
        ("/materials/0/alphaMode", json!("ADD"), "materials[0]: \"ADD\" is not an alpha mode"),
        ("/textures/0/source", json!(3), "no images[3]"),
    ] {
        textured().with(pointer, value).assert_refused(words);
    }
    Gltf::triangle().indexed(&[0, 1, 3]).assert_refused("index 2 is 3, but there are 3 vertices");
    sparse(3).assert_refused("a sparse index is 3");
    assert_refused(FileFormat::Gltf, "404: Not Found", "is it a glTF file?");
}

#[test]
fn a_glb_that_is_cut_anywhere_is_refused() {
    let bytes = Gltf::triangle().glb();
    (4..bytes.len()).for_each(|length| assert_refused(FileFormat::Gltf, &bytes[..length], "cut short"));
}

#[test]
fn each_limit_admits_its_own_size_and_no_more() {
    let file = textured().with("/nodes", json!([{ "mesh": 0, "children": [1] }, { "mesh": 0 }])).glb();
    let load = |limits| Loader { limits, ..Loader::default() }.load_bytes(&file, None);
    let enough = Limits { primitives: 2, nodes: 2, nesting: 2, texture_size: 2, bytes: 10_000 };
    assert_eq!(triangles(&load(enough).unwrap()).len(), 2);
    assert_says(
        load(Limits { primitives: 1, ..enough }),
        "2 triangles, lines and points is over the limit of 1",
    );
    assert_says(load(Limits { nodes: 1, ..enough }), "2 nodes is over");
    assert_says(load(Limits { nesting: 1, ..enough }), "2 levels of nodes is over");
    assert_notice(&load(Limits { texture_size: 1, ..enough }).unwrap(), "scaled down from 2x2 to 1x1");
    assert_says(load(Limits { bytes: 100, ..enough }), "bytes is over");
}

#[test]
fn a_small_file_cannot_claim_gigabytes_of_vertices() {
    let primitives = Vec::from_iter((0..8).map(|accessor| json!({ "attributes": { "POSITION": accessor } })));
    Gltf::triangle()
        .with(
            "/accessors",
            json!(vec![json!({ "componentType": 5126, "type": "VEC3", "count": 30_000_000 }); 8]),
        )
        .with("/meshes/0/primitives", json!(primitives))
        .assert_refused("256 times the 36 bytes in its buffers");
}

#[test]
fn instances_are_counted_before_any_is_made() {
    let mut file = Gltf::triangle();
    let zeros = file.push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": 3_000_000 }));
    let node = json!({ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": zeros } } } });
    file.with("/nodes", json!([node, node]))
        .with("/scenes/0/nodes", json!([0, 1]))
        .assert_refused("6000000 uses of primitives");
}

#[test]
fn pictures_are_measured_before_any_is_decoded() {
    // Only a header, so that decoding it would give another message.
    let header = [&b"\xabKTX 20\xbb"[..], &[0; 12], &16_384u32.to_le_bytes().repeat(2)].concat();
    let file = Gltf::textured(&Gltf::data_uri(&header)).with("/materials/0/normalTexture/index", json!(0));
    let loader = Loader { limits: Limits { bytes: 2 << 30, ..Limits::default() }, ..Loader::default() };
    assert_says(loader.load_bytes(&file.glb(), None), "bytes in all is over the limit");
}
