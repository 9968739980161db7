//! glTF's materials and textures.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use image::ImageFormat;
use rastrum::formats::{ColorSpace, Loader};
use rastrum::glam::{Vec3, vec2, vec3, vec4};
use rastrum::scene::Map;
use rastrum::{AddressMode, CullMode, Filter, Format};
use serde_json::{Value, json};

use crate::support::*;

pub fn textured() -> Gltf {
    Gltf::textured(&Gltf::data_uri(&png([9; 3])))
}

fn color_map(file: Gltf) -> Map {
    surface(&file.load()).color_map.clone().unwrap()
}

fn with_material(material: Value) -> rastrum::formats::Model {
    textured().with("/materials/0", material).load()
}

#[test]
fn textures_repeat_unless_their_sampler_says_otherwise() {
    assert_eq!(color_map(textured()).sampler.address, [AddressMode::Wrap; 3]);
    let given = json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]);
    let sampler =
        color_map(textured().with("/samplers", given).with("/textures/0/sampler", json!(0))).sampler;
    assert_eq!(sampler.address[..2], [AddressMode::Clamp, AddressMode::Mirror]);
    assert_eq!((sampler.mag_filter, sampler.min_filter), (Filter::Point, Filter::Linear));
}

#[test]
fn a_transform_scales_then_turns_then_shifts() {
    let transform = json!({ "offset": [1, 1], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1 });
    let slot = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
    let map = color_map(textured().with(slot, transform));
    assert!(map.transform.unwrap().transform_point2(vec2(1.0, 1.0)).abs_diff_eq(vec2(4.0, -1.0), 1e-5));
    assert_eq!(map.uv_set, 1);
}

#[test]
fn only_colours_are_srgb() {
    let file = textured().with("/materials/0/normalTexture/index", json!(0));
    let formats = |color_space| {
        let model = Loader { color_space, ..Loader::default() }.load_bytes(&file.glb(), None).unwrap();
        [&surface(&model).color_map, &surface(&model).normal_map]
            .map(|map| map.clone().unwrap().texture.format())
    };
    assert_eq!(formats(ColorSpace::Linear), [Format::Rgba8Srgb, Format::Rgba8]);
    assert_eq!(formats(ColorSpace::Gamma), [Format::Rgba8; 2]);
}

#[test]
fn webp_is_preferred_to_its_fallback() {
    let mut file = textured();
    let view = file.view(&picture(ImageFormat::WebP, 4, [7; 3]));
    let image = file.push("images", json!({ "bufferView": view }));
    let map = color_map(file.with("/textures/0/extensions/EXT_texture_webp/source", json!(image)));
    assert_eq!(map.texture.to_bytes().unwrap(), [7, 7, 7, 255].repeat(16));
}

#[test]
fn images_that_name_one_file_share_a_texture() {
    let mut file = Gltf::textured("t.png").with("/materials/0/emissiveTexture/index", json!(1));
    file.push("images", json!({ "uri": "./t.png" }));
    file.push("textures", json!({ "source": 1 }));
    let model = Folder::new().with("m.glb", file.glb()).with("t.png", png([9; 3])).load("m.glb").unwrap();
    let [color, glow] =
        [&surface(&model).color_map, &surface(&model).emissive_map].map(|map| map.clone().unwrap());
    assert!(Arc::ptr_eq(&color.texture, &glow.texture));
}

#[test]
fn alpha_modes_and_sides_set_the_state() {
    for (material, expected) in [
        (json!({ "alphaCutoff": 0.25 }), (None, false, CullMode::Back)),
        (json!({ "alphaMode": "MASK", "doubleSided": true }), (Some(0.5), false, CullMode::None)),
        (json!({ "alphaMode": "BLEND" }), (None, true, CullMode::Back)),
        (
            json!({ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } }),
            (None, false, CullMode::Back),
        ),
    ] {
        let model = with_material(material);
        let state = parts(&model)[0].material.passes[0].state;
        let is_blended = state.blend.targets[0].blend.is_some();
        assert_eq!((surface(&model).alpha_cutoff, is_blended, state.rasterizer.cull_mode), expected);
    }
}

#[test]
fn extensions_change_the_surface() {
    let model = with_material(json!({
        "emissiveFactor": [1, 0.5, 0],
        "extensions": {
            "KHR_materials_unlit": {},
            "KHR_materials_emissive_strength": { "emissiveStrength": 4 },
            "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [0, 1, 0, 1], "glossinessFactor": 0.75 },
        },
    }));
    let surface = surface(&model);
    assert_eq!((surface.is_lit, surface.emissive), (false, vec3(4.0, 2.0, 0.0)));
    assert_eq!(
        (surface.color, surface.roughness, surface.specular),
        (vec4(0.0, 1.0, 0.0, 1.0), 0.25, Some(Vec3::ONE))
    );
}

#[test]
fn other_material_extensions_get_one_notice() {
    let names = json!(["KHR_materials_sheen", "KHR_materials_clearcoat"]);
    let model = textured().with("/extensionsUsed", names.clone()).with("/extensionsRequired", names).load();
    assert_eq!(
        model.notices,
        ["the base material is shown without KHR_materials_sheen, KHR_materials_clearcoat"]
    );
}

#[test]
fn a_missing_emissive_map_leaves_no_glow() {
    let file = Gltf::textured("gone.png")
        .with("/materials/0", json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 } }));
    assert_eq!(surface(&file.load()).emissive, Vec3::ZERO);
}

#[test]
fn vertex_colours_with_no_material_are_not_tinted() {
    let mut file = Gltf::triangle();
    file.attribute("COLOR_0", "VEC3", &[0.5; 9]);
    assert_eq!(surface(&file.load()).color, rastrum::glam::Vec4::ONE);
}
