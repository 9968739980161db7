//! Depth, normals and ids as NumPy files, and the camera as JSON, all in the file's own coordinates.

use rastrum::formats::from_file_space;
use rastrum::glam::{DMat4, DVec3};
use rastrum::scene::{DataMaps, Projection, Scene, View};
use serde_json::json;

use crate::provenance::{blank_signature, npy_header, sign};
use crate::terminal::json_text;

fn npy(kind: char, shape: &[u32], words: impl Iterator<Item = u32>) -> Vec<u8> {
    let shape: Vec<u64> = shape.iter().map(|&side| side.into()).collect();
    let mut bytes = npy_header(kind, &shape);
    bytes.reserve_exact(shape.iter().product::<u64>() as usize * 4);
    bytes.extend(words.flat_map(u32::to_le_bytes));
    bytes
}

pub fn depth(maps: &DataMaps, [width, height]: [u32; 2]) -> Vec<u8> {
    npy('f', &[height, width], maps.depth.iter().map(|depth| depth.to_bits()))
}

pub fn normals(maps: &DataMaps, [width, height]: [u32; 2]) -> Vec<u8> {
    let components =
        maps.normals.iter().flat_map(|normal| from_file_space(normal.as_dvec3()).as_vec3().to_array());
    npy('f', &[height, width, 3], components.map(f32::to_bits))
}

pub fn ids(maps: &DataMaps, [width, height]: [u32; 2]) -> Vec<u8> {
    npy('u', &[height, width], maps.ids.iter().copied())
}

/// Matrices are lists of rows and multiply column vectors. The camera looks along its -z, as in glTF.
pub fn camera(scene: &Scene, view: &View, size: [u32; 2]) -> Vec<u8> {
    let mirror = DMat4::from_scale(from_file_space(DVec3::ONE));
    let rows =
        |matrix: DMat4| matrix.transpose().to_cols_array_2d().map(|row| row.map(|number| number + 0.0));
    let clip_from_view = view.camera.clip_from_view(size).as_dmat4();
    let [width, height] = size.map(f64::from);
    let named = scene.iter().zip(1..).filter(|((_, object), _)| !object.parts.is_empty());
    let description = json!({
        "width": size[0],
        "height": size[1],
        "projection": if matches!(view.camera.projection, Projection::Perspective { .. }) { "perspective" } else { "orthographic" },
        "near": view.camera.near,
        "far": view.camera.far,
        "world_from_camera": rows(mirror * DMat4::from(view.world_from_view) * mirror),
        "camera_from_world": rows(mirror * DMat4::from(view.view_from_world()) * mirror),
        "clip_from_camera": rows(clip_from_view * mirror),
        "intrinsics": {
            "fx": clip_from_view.x_axis.x * width / 2.0,
            "fy": clip_from_view.y_axis.y * height / 2.0,
            "cx": width / 2.0,
            "cy": height / 2.0,
        },
        "objects": named.map(|((_, object), id): (_, u32)| json!({ "id": id, "name": object.name })).collect::<Vec<_>>(),
    });
    let generator = format!("{{\n  \"generator\": \"{}\",", blank_signature());
    let mut bytes = json_text(&description).replacen('{', &generator, 1).into_bytes();
    sign(&mut bytes);
    bytes
}
