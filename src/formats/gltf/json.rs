//! The parts of glTF's JSON that are used. Indices are checked where they are followed.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::formats::error::{Fault, Result};

/// Declares structs in which every field may be missing.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type),* }
    )*};
}

/// Accessors by the names of their attributes.
pub(super) type Attributes = BTreeMap<String, usize>;

objects! {
    Preamble { asset: Asset, extensions_required: Vec<String>, nodes: Vec<serde::de::IgnoredAny> }
    Asset { version: serde_json::Value, min_version: Option<String> }
    Document {
        asset: Asset, extensions_used: Vec<String>, extensions_required: Vec<String>, scene: Option<usize>,
        scenes: Vec<Scene>, nodes: Vec<Node>, meshes: Vec<Mesh>, skins: Vec<Skin>, cameras: Vec<Camera>,
        animations: Vec<Animation>, materials: Vec<Material>, textures: Vec<Texture>, images: Vec<Image>,
        samplers: Vec<Sampler>, accessors: Vec<Accessor>, buffer_views: Vec<View>, buffers: Vec<Buffer>,
        extensions: DocumentExtensions,
    }
    DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(rename = "CESIUM_RTC")] offset: Offset,
    }
    Offset { center: [f64; 3] }
    Lights { lights: Vec<Light> }
    Light { #[serde(rename = "type")] kind: String, color: Option<[f32; 3]>, intensity: Option<f32>, range: Option<f32>, spot: Spot }
    Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32> }

    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>, children: Vec<usize>, mesh: Option<usize>, skin: Option<usize>, camera: Option<usize>,
        matrix: Option<Box<[f64; 16]>>, translation: [f64; 3], rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>,
        weights: Option<Vec<f32>>, extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    NodeLight { light: Option<usize> }
    Instancing { attributes: Attributes }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Camera { perspective: Option<Lens>, orthographic: Option<Lens> }
    Lens { yfov: f32, aspect_ratio: Option<f32>, xmag: f32, ymag: f32, znear: f32, zfar: Option<f32> }

    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: Attributes, indices: Option<usize>, material: Option<usize>, mode: Option<u32>,
        targets: Vec<Attributes>, extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }

    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: usize, target: ChannelTarget }
    ChannelTarget { node: Option<usize>, path: String }
    Keys { input: usize, output: usize, interpolation: Option<String> }

    Material {
        name: Option<String>, pbr_metallic_roughness: Metallic, normal_texture: Option<Box<Slot>>,
        occlusion_texture: Option<Box<Slot>>, emissive_texture: Option<Box<Slot>>, emissive_factor: [f32; 3],
        alpha_mode: Option<String>, alpha_cutoff: Option<f32>, double_sided: bool, extensions: MaterialExtensions,
    }
    Metallic {
        base_color_factor: Option<[f32; 4]>, base_color_texture: Option<Box<Slot>>, metallic_factor: Option<f32>,
        roughness_factor: Option<f32>, metallic_roughness_texture: Option<Box<Slot>>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Glossy>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
    }
    Emission { emissive_strength: Option<f32> }
    Glossy {
        diffuse_factor: Option<[f32; 4]>, diffuse_texture: Option<Box<Slot>>, specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>, specular_glossiness_texture: Option<Box<Slot>>,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<Box<Slot>> }
    Slot { index: usize, tex_coord: usize, scale: Option<f32>, strength: Option<f32>, extensions: SlotExtensions }
    SlotExtensions { #[serde(rename = "KHR_texture_transform")] transform: Option<UvTransform> }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Alternative,
        #[serde(rename = "KHR_texture_basisu")] basis: Alternative,
    }
    Alternative { source: Option<usize> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Sampler { mag_filter: Option<u32>, min_filter: Option<u32>, wrap_s: Option<u32>, wrap_t: Option<u32> }

    Accessor {
        buffer_view: Option<usize>, byte_offset: usize, component_type: u32, normalized: bool, count: usize,
        #[serde(rename = "type")] kind: String, sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>, extensions: ViewExtensions }
    ViewExtensions { #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt> }
    Meshopt { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize, mode: String, filter: Option<String> }
    Buffer { uri: Option<String>, byte_length: usize }
}

/// An item of one of the document's lists.
pub(super) fn item<'a, T>(list: &'a [T], name: &str, index: usize) -> Result<&'a T> {
    list.get(index)
        .ok_or_else(|| Fault::new(format!("there is no {name}[{index}]: the file has {}", list.len())))
}
