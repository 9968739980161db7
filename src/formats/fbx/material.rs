//! Materials. ufbx maps each program's own to one set of properties.

use std::collections::HashMap;

use glam::{Affine2, Vec3, dvec2, dvec3};
use ufbx::{MaterialMap, ShaderType};

use crate::AddressMode;
use crate::formats::context::Context;
use crate::formats::defaults::{CLAY, MATT};
use crate::formats::error::Result;
use crate::formats::images::PictureSource;
use crate::formats::materials::{Description, Property, Slot};
use crate::formats::text;
use crate::scene::Material;

/// All of the file's, in its order.
pub(super) fn load(context: &Context<'_>, file: &ufbx::Scene) -> Result<Vec<Material>> {
    let sets = file.meshes.iter().flat_map(|mesh| mesh.uv_sets.iter().enumerate());
    let reader = Reader {
        sources: file.textures.iter().map(|texture| source(context, file, texture)).collect(),
        uv_sets: sets.map(|(index, set)| (&*set.name, index)).collect(),
    };
    context.materials(&Vec::from_iter(file.materials.iter().map(|material| reader.describe(material))))
}

fn source<'a>(
    context: &Context<'_>,
    file: &'a ufbx::Scene,
    texture: &'a ufbx::Texture,
) -> Option<PictureSource<'a>> {
    // Of several textures that show one file, only the first holds its bytes.
    let shared = file.texture_files.get(texture.file_index as usize).map(|shared| &*shared.content);
    if let Some(bytes) =
        [Some(&*texture.content), shared].into_iter().flatten().find(|bytes| !bytes.is_empty())
    {
        return Some(PictureSource::Embedded { name: &texture.filename, bytes });
    }
    let names =
        [&texture.raw_relative_filename, &texture.raw_absolute_filename].map(|name| text::decode(name));
    let found = names.iter().find(|name| context.assets.find_moved(None, name).is_ok());
    Some(PictureSource::file(context, None, found.or(names.iter().find(|name| !name.is_empty()))?))
}

struct Reader<'a> {
    /// For each texture.
    sources: Vec<Option<PictureSource<'a>>>,
    uv_sets: HashMap<&'a str, usize>,
}

fn number(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}

fn color(map: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then(|| if map.value_components == 1 { dvec3(x, x, x) } else { dvec3(x, y, z) }.as_vec3())
}

impl<'a> Reader<'a> {
    fn slot(&self, map: &MaterialMap) -> Option<Slot<'a>> {
        // Of a layered texture or a shader graph, only the first picture is used.
        let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.first()?;
        let mut slot = Slot::new(self.sources.get(texture.element.typed_id as usize)?.clone()?);
        let m = &texture.uv_to_texture;
        if texture.has_uv_transform {
            let columns = [dvec2(m.m00, m.m10), dvec2(m.m01, m.m11), dvec2(m.m03, m.m13)]
                .map(|column| column.as_vec2());
            slot.transform = Affine2::from_cols(columns[0], columns[1], columns[2]);
        }
        for (address, mode) in slot.sampler.address.iter_mut().zip([texture.wrap_u, texture.wrap_v]) {
            *address = if mode == ufbx::WrapMode::Clamp { AddressMode::Clamp } else { AddressMode::Wrap };
        }
        Some(Slot { uv_set: *self.uv_sets.get(&*texture.uv_set).unwrap_or(&0), ..slot })
    }

    /// A picture replaces the plain value.
    fn property<T>(&self, plain: T, maps: &[&MaterialMap], factor: T) -> Property<'a, T> {
        Property { plain, picture: maps.iter().find_map(|map| self.slot(map)).map(|slot| (slot, factor)) }
    }

    fn describe(&self, given: &ufbx::Material) -> Description<'a> {
        let (pbr, fbx) = (&given.pbr, &given.fbx);
        let [diffuse, glow] = [&pbr.base_factor, &pbr.emission_factor].map(|map| number(map).unwrap_or(1.0));
        let is_classic =
            matches!(given.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong);
        let clearness = number(&fbx.transparency_factor).unwrap_or(0.0)
            * color(&fbx.transparency_color).map_or(1.0, Vec3::max_element);
        let opacity = if is_classic { 1.0 - clearness } else { number(&pbr.opacity).unwrap_or(1.0) };
        let opacity_maps = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor];
        let is_gloss = self.slot(&pbr.roughness).is_none();
        Description {
            name: given.element.name.to_string(),
            color: self.property(
                color(&pbr.base_color).map_or(CLAY, |color| color * diffuse),
                &[&pbr.base_color],
                Vec3::splat(diffuse),
            ),
            // Writers disagree on which way transparency runs, and no one means wholly invisible.
            opacity: self.property(if opacity > 0.0 { opacity } else { 1.0 }, &opacity_maps, 1.0),
            emissive: self.property(
                color(&pbr.emission_color).unwrap_or_default() * glow,
                &[&pbr.emission_color],
                Vec3::splat(glow),
            ),
            roughness: self.property(
                number(&pbr.roughness).unwrap_or(MATT),
                &[&pbr.roughness, &pbr.glossiness],
                1.0,
            ),
            // A Phong material's picture is of its shininess.
            is_gloss: is_gloss || is_classic,
            metallic: self.property(number(&pbr.metalness).unwrap_or(0.0), &[&pbr.metalness], 1.0),
            normals: self.property(1.0, &[&pbr.normal_map, &fbx.normal_map, &fbx.bump], 1.0),
            transmission: number(&pbr.transmission_factor).filter(|_| !is_classic).unwrap_or(0.0),
        }
    }
}
