//! glTF's nodes, and what moves them.

use std::f32::consts::FRAC_1_SQRT_2;

use rastrum::formats::{Loader, from_file_space};
use rastrum::glam::{DVec3, dvec3};
use rastrum::scene::{LightKind, Look, Projection, Renderer, Shading};
use serde_json::json;

use crate::support::*;

const QUARTER_TURN_ABOUT_Y: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];

/// With one animation of a node, whose keys are at 0 and 2 seconds.
pub fn animated(mut file: Gltf, node: usize, path: &str, curve: &str, kind: &str, values: &[f32]) -> Gltf {
    let keys = json!({ "input": file.floats("SCALAR", &[0.0, 2.0]), "output": file.floats(kind, values), "interpolation": curve });
    let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
    file.with("/animations", json!([{ "samplers": [keys], "channels": [channel] }]))
}

fn extent_at(file: &Gltf, time: f32) -> [[f64; 3]; 2] {
    let mut model = file.load();
    model.animations[0].apply(&mut model.scene, time);
    extent(&model)
}

#[test]
fn a_matrix_and_its_parts_place_a_child_alike() {
    for mut parent in [
        json!({ "translation": [1, 2, 3], "rotation": QUARTER_TURN_ABOUT_Y, "scale": [2, 2, -2] }),
        json!({ "matrix": [0, 0, -2, 0, 0, 2, 0, 0, -2, 0, 0, 0, 1, 2, 3, 1] }),
    ] {
        parent["children"] = json!([1]);
        let model = Gltf::triangle().with("/nodes", json!([parent, { "mesh": 0 }])).load();
        assert_eq!(triangles(&model), [[[1.0, 2.0, 3.0], [1.0, 2.0, -1.0], [0.0, 4.0, 3.0]]]);
    }
}

#[test]
fn a_far_node_keeps_its_precision() {
    let model = Gltf::triangle().with("/nodes/0/translation", json!([0, 0, 6_378_137.123])).load();
    assert_eq!(extent(&model)[0], [0.0, 0.0, 6_378_137.123]);
}

#[test]
fn the_loader_may_choose_another_scene() {
    let file = Gltf::triangle()
        .with("/nodes", json!([{ "mesh": 0 }, { "mesh": 0, "translation": [5, 0, 0] }]))
        .with("/scenes", json!([{ "nodes": [0] }, { "nodes": [1] }]))
        .with("/scene", json!(1));
    let load = |scene| Loader { scene, ..Loader::default() }.load_bytes(&file.glb(), None);
    assert_eq!([None, Some(0)].map(|scene| extent(&load(scene).unwrap())[0][0]), [5.0, 0.0]);
    assert_says(load(Some(2)), "there is no scenes[2]");
}

#[test]
fn instances_lie_within_their_node() {
    let mut file = Gltf::triangle().with("/nodes/0/scale", json!([1, 1, 2]));
    let places = file.floats("VEC3", &[0.0, 0.0, 1.0, 0.0, 0.0, 3.0]);
    let model =
        file.with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", json!(places)).load();
    assert_eq!(Vec::from_iter(triangles(&model).iter().map(|triangle| triangle[0][2])), [2.0, 6.0]);
}

#[test]
fn cameras_and_lights_point_along_their_nodes_minus_z() {
    let mut file = Gltf::triangle()
        .with("/cameras", json!([{ "orthographic": { "ymag": 2, "znear": 1, "zfar": 9 } }]))
        .with("/extensions/KHR_lights_punctual/lights", json!([{ "type": "directional", "intensity": 3 }]));
    let extensions = json!({ "KHR_lights_punctual": { "light": 0 } });
    file.json["nodes"][0] =
        json!({ "camera": 0, "rotation": QUARTER_TURN_ABOUT_Y, "extensions": extensions });
    let model = file.load();
    let (view, light) =
        (model.scene.view(model.cameras()[0]).unwrap(), model.scene[model.cameras()[0]].light.unwrap());
    assert!(
        from_file_space(view.world_from_view.matrix3 * DVec3::Z).abs_diff_eq(dvec3(-1.0, 0.0, 0.0), 1e-6)
    );
    assert_eq!(view.camera.projection, Projection::Orthographic { height: 4.0 });
    assert_eq!((light.kind, light.intensity), (LightKind::Directional, 3.0));
}

#[test]
fn each_interpolation_gives_its_own_value() {
    let (zero, end) = ([0.0; 3], [0.0, 0.0, 32.0]);
    for (curve, keys, z) in [
        ("STEP", vec![zero, end], 0.0),
        ("LINEAR", vec![zero, end], 8.0),
        ("CUBICSPLINE", vec![zero, zero, zero, zero, end, zero], 5.0),
    ] {
        let file = animated(Gltf::triangle(), 0, "translation", curve, "VEC3", keys.as_flattened());
        assert_eq!(extent_at(&file, 0.5)[0][2], z, "{curve}");
    }
}

#[test]
fn a_rotation_turns_the_right_handed_way() {
    let file = animated(
        Gltf::triangle(),
        0,
        "rotation",
        "LINEAR",
        "VEC4",
        &[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Y].concat(),
    );
    assert_eq!(extent_at(&file, 2.0), [[0.0, 0.0, -2.0], [0.5, 1.0, 0.0]]);
}

#[test]
fn morph_weights_come_from_the_mesh_the_node_or_an_animation() {
    let mut file = Gltf::triangle().with("/meshes/0/weights", json!([0.25]));
    file.primitive()["targets"] = json!([{ "POSITION": file.floats("VEC3", &[0.0, 0.0, 4.0].repeat(3)) }]);
    assert_eq!(extent(&file.load())[0][2], 1.0);
    assert_eq!(extent(&file.clone().with("/nodes/0/weights", json!([1])).load())[0][2], 4.0);
    assert_eq!(extent_at(&animated(file, 0, "weights", "LINEAR", "SCALAR", &[0.0, 1.0]), 1.0)[0][2], 2.0);
}

/// The triangle on one joint, which is at z = 3 and was bound at z = 1.
pub fn skinned(joint: u8) -> Gltf {
    let mut file = Gltf::triangle();
    file.primitive()["attributes"]["JOINTS_0"] =
        json!(file.accessor("VEC4", 5121, 3, &[joint, 9, 9, 9].repeat(3)));
    file.attribute("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
    let bind =
        file.floats("MAT4", &rastrum::glam::Mat4::from_translation(-rastrum::glam::Vec3::Z).to_cols_array());
    file.with("/skins", json!([{ "joints": [1], "inverseBindMatrices": bind }])).with(
        "/nodes",
        json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "translation": [0, 0, 3] }]),
    )
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    assert_eq!(extent(&skinned(0).load()), [[0.0, 0.0, 2.0], [2.0, 1.0, 2.5]]);
    skinned(1).assert_refused("nodes[0]: its mesh uses joint 1, but its skin has 1");
}

fn drawn(file: &Gltf, shading: Shading) -> image::RgbaImage {
    let model = file.load();
    Renderer::new(Look { shading, ..Look::default() })
        .picture(&model.scene, &model.view([16; 2]).unwrap(), [16; 2])
        .unwrap()
}

#[track_caller]
fn assert_alike(file: &Gltf, twin: &Gltf, shading: Shading) {
    let (found, expected) = (drawn(file, shading), drawn(twin, shading));
    assert!(expected.pixels().filter(|pixel| pixel[3] == 255).count() > 10);
    assert_eq!(
        rastrum::golden::compare(&expected, &found, rastrum::golden::Tolerance { levels: 2, pixels: 0 }),
        None
    );
}

#[test]
fn a_mirrored_skin_faces_as_a_mirrored_node_does() {
    let (mut skinned, mirror) = (Gltf::triangle(), json!([-1, 1, 1]));
    skinned.attribute("JOINTS_0", "VEC4", &[0.0; 12]);
    skinned.attribute("WEIGHTS_0", "VEC4", &[[1.0, 0.0, 0.0, 0.0]; 3].concat());
    let nodes = json!([{ "scale": mirror, "children": [1, 2] }, { "mesh": 0, "skin": 0 }, {}]);
    let skinned = skinned.with("/nodes", nodes).with("/skins", json!([{ "joints": [2] }]));
    assert_alike(&skinned, &Gltf::triangle().with("/nodes/0/scale", mirror), Shading::Normals);
}

#[test]
fn a_long_chain_of_joints_moves_a_mesh_on_each() {
    let mut file = Gltf::triangle();
    file.attribute("JOINTS_0", "VEC4", &[999.0; 12]);
    file.attribute("WEIGHTS_0", "VEC4", &[0.25; 12]);
    let node = |index: usize| json!({ "mesh": 0, "skin": 0, "translation": [1, 0, 0], "children": Vec::from_iter((index + 1..1000).take(1)) });
    let file = file
        .with("/nodes", (0..1000).map(node).collect())
        .with("/skins", json!([{ "joints": Vec::from_iter(0..1000) }]));
    assert_eq!(extent(&file.load()), [[1000.0, 0.0, 0.0], [1002.0, 1.0, 0.5]]);
}

#[test]
fn a_morph_moves_colours_coordinates_and_flat_normals() {
    let normal_map = Gltf::data_uri(&png([160, 128, 250]));
    let build = |positions: &[f32], value: f32| {
        let mut file = Gltf::textured(&normal_map).with("/materials/0/normalTexture/index", json!(0));
        file.attribute("POSITION", "VEC3", positions);
        file.attribute("COLOR_0", "VEC3", &[value; 9]);
        file.attribute("TEXCOORD_0", "VEC2", &[value, 0.4, 0.4 + value, 0.4, value, 0.0]);
        file
    };
    let mut morphed =
        build(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0], 0.1).with("/meshes/0/weights", json!([1]));
    morphed.primitive()["targets"] = json!([{
        "POSITION": morphed.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.7]),
        "COLOR_0": morphed.floats("VEC3", &[0.4; 9]),
        "TEXCOORD_0": morphed.floats("VEC2", &[[0.4, 0.0]; 3].concat()),
    }]);
    for shading in [Shading::Normals, Shading::Uvs, Shading::BaseColor] {
        assert_alike(&morphed, &build(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, -0.7], 0.5), shading);
    }
}

#[test]
fn a_hidden_node_hides_all_under_it() {
    let hidden = json!({ "children": [2], "extensions": { "KHR_node_visibility": { "visible": false } } });
    let nodes = json!([{ "mesh": 0, "children": [1] }, hidden, { "mesh": 0, "translation": [9, 9, 9] }]);
    assert_eq!(extent(&Gltf::triangle().with("/nodes", nodes).load()), [[0.0; 3], [2.0, 1.0, 0.5]]);
}

#[test]
fn cesiums_centre_is_added_in_full_precision() {
    let file = Gltf::triangle().with("/extensions/CESIUM_RTC/center", json!([4e6 + 0.01, 0, -1e6]));
    let model = file.with("/extensionsRequired", json!(["CESIUM_RTC"])).load();
    assert_eq!(extent(&model)[0], [4_000_000.01, 0.0, -1e6]);
}
