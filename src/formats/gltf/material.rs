//! Materials, and the textures that they use.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4, vec2};
use rayon::prelude::*;

use super::buffers::{File, is_data, uri_data};
use super::json::{self, Slot, item};
use crate::formats::defaults::REPEATING;
use crate::formats::error::{At, Fault, Result, fail, in_order};
use crate::formats::images::{Picture, PictureSource};
use crate::formats::text::quoted;
use crate::scene::{Map, Material, Surface};
use crate::{AddressMode, Blend, CullMode, Filter, Format, Sampler, Texture};

/// An image's number, and whether it holds colours.
type Use = (usize, bool);

impl Slot {
    pub fn uv_set(&self) -> usize {
        self.extensions.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(self.tex_coord)
    }

    fn transform(&self) -> Option<Affine2> {
        let given = self.extensions.transform.as_ref()?;
        let (sine, cosine) = libm::sincosf(given.rotation);
        let scale = given.scale.map_or(Vec2::ONE, Vec2::from);
        Some(Affine2::from_cols(
            vec2(cosine, -sine) * scale.x,
            vec2(sine, cosine) * scale.y,
            given.offset.into(),
        ))
    }
}

impl json::Material {
    /// The colour, finish, normal, occlusion, emissive and transmission maps, and whether each holds colours.
    fn slots(&self) -> [(Option<&Slot>, bool); 6] {
        let (metallic, glossy) = (&self.pbr_metallic_roughness, self.extensions.glossy.as_ref());
        [
            (glossy.map_or(&metallic.base_color_texture, |glossy| &glossy.diffuse_texture), true),
            (
                glossy.map_or(&metallic.metallic_roughness_texture, |glossy| {
                    &glossy.specular_glossiness_texture
                }),
                glossy.is_some(),
            ),
            (&self.normal_texture, false),
            (&self.occlusion_texture, false),
            (&self.emissive_texture, true),
            (&self.extensions.transmission.transmission_texture, false),
        ]
        .map(|(slot, is_color)| (slot.as_deref(), is_color))
    }
}

impl File<'_> {
    pub fn materials(&self, listed: impl Iterator<Item = usize>) -> Result<HashMap<usize, Arc<Material>>> {
        let listed: BTreeSet<usize> = listed.collect();
        let (mut uses, originals) = (BTreeSet::<Use>::new(), self.original_images());
        for &index in &listed {
            for (slot, is_color) in item(&self.document.materials, "materials", index)?.slots() {
                let source =
                    slot.map_or(Ok(None), |slot| self.source(slot)).at(|| format!("materials[{index}]"))?;
                uses.extend(source.map(|image| (image, is_color)));
            }
        }
        let original = |&(image, is_color): &Use| (*originals.get(image).unwrap_or(&image), is_color);
        let distinct: BTreeSet<Use> = uses.iter().map(original).collect();
        let open = |&(image, is_color): &Use| {
            Ok((self.picture(image)?, if is_color { self.context.color_format() } else { Format::Rgba8 }))
        };
        let made = self.context.textures(in_order(distinct.par_iter().map(open).collect())?)?;
        let made: HashMap<Use, _> = distinct.into_iter().zip(made).collect();
        let textures: HashMap<Use, _> =
            uses.iter().map(|used| (*used, made[&original(used)].clone())).collect();

        let mut materials = HashMap::new();
        for index in listed {
            let location = || format!("materials[{index}]");
            let mut material = self.material(&self.document.materials[index], &textures).at(location)?;
            if material.name.is_empty() {
                material.name = location();
            }
            materials.insert(index, Arc::new(material));
        }
        Ok(materials)
    }

    fn source(&self, slot: &Slot) -> Result<Option<usize>> {
        let texture = item(&self.document.textures, "textures", slot.index)?;
        Ok(texture.extensions.webp.source.or(texture.source).or(texture.extensions.basis.source))
    }

    /// For each image, the first that has the same view or file. Some writers list it for every material.
    fn original_images(&self) -> Vec<usize> {
        let mut firsts = HashMap::new();
        let original = |(index, image): (usize, &json::Image)| {
            let uri = image.uri.as_deref().filter(|uri| !is_data(uri));
            match (
                image.buffer_view,
                uri.and_then(|uri| self.context.locate(None, &self.file_name(uri)).ok()),
            ) {
                (None, None) => index,
                source => *firsts.entry(source).or_insert(index),
            }
        };
        self.document.images.iter().enumerate().map(original).collect()
    }

    fn picture(&self, index: usize) -> Result<Option<Picture<'_>>> {
        let context = self.context;
        let image = item(&self.document.images, "images", index)?;
        let name = format!("images[{index}]");
        let bytes = match (image.buffer_view, image.uri.as_deref()) {
            (Some(view), _) => self.view(view).map(Cow::Borrowed),
            (None, Some(uri)) if is_data(uri) => uri_data(uri).map(Cow::Owned),
            (None, Some(uri)) => {
                return context.open(&PictureSource::file(context, None, &self.file_name(uri)));
            }
            (None, None) => Err(Fault::new("it has neither a URI nor a buffer view".into())),
        };
        context.or_left_out(&name, bytes).map_or(Ok(None), |bytes| context.measure(bytes, &name))
    }

    fn map(
        &self,
        (slot, is_color): (Option<&Slot>, bool),
        textures: &HashMap<Use, Option<Arc<Texture>>>,
    ) -> Result<Option<Map>> {
        let Some(slot) = slot else { return Ok(None) };
        let Some(texture) = self.source(slot)?.and_then(|image| textures[&(image, is_color)].clone()) else {
            return Ok(None);
        };
        let given = self.document.textures[slot.index]
            .sampler
            .map(|index| item(&self.document.samplers, "samplers", index))
            .transpose()?;
        Ok(Some(Map {
            texture,
            sampler: given.map_or(REPEATING, sampler),
            uv_set: slot.uv_set(),
            transform: slot.transform(),
        }))
    }

    fn material(
        &self,
        given: &json::Material,
        textures: &HashMap<Use, Option<Arc<Texture>>>,
    ) -> Result<Material> {
        let [color_map, finish_map, normal_map, occlusion_map, emissive_map, transmission_map] =
            given.slots().map(|slot| self.map(slot, textures));
        let metallic = &given.pbr_metallic_roughness;
        let extensions = &given.extensions;
        let glossy = given.extensions.glossy.as_ref();
        let (is_cut, is_blended) = match given.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => (false, false),
            "MASK" => (true, false),
            "BLEND" => (false, true),
            other => fail!("{} is not an alpha mode", quoted(other)),
        };
        let (emissive_map, transmission) = (emissive_map?, extensions.transmission.transmission_factor);
        // Without its map, a factor of 1 would make the whole surface glow.
        let glow = if given.emissive_texture.is_some() && emissive_map.is_none() {
            0.0
        } else {
            extensions.emission.emissive_strength.unwrap_or(1.0)
        };
        let surface = Surface {
            is_lit: extensions.unlit.is_none(),
            color: glossy
                .map_or(metallic.base_color_factor, |glossy| glossy.diffuse_factor)
                .map_or(Vec4::ONE, Vec4::from),
            color_map: color_map?,
            vertex_colors: true,
            alpha_cutoff: is_cut.then(|| given.alpha_cutoff.unwrap_or(0.5)),
            metallic: metallic.metallic_factor.unwrap_or(1.0).clamp(0.0, 1.0),
            roughness: glossy
                .map_or(metallic.roughness_factor.unwrap_or(1.0), |glossy| {
                    1.0 - glossy.glossiness_factor.unwrap_or(1.0)
                })
                .clamp(0.0, 1.0),
            specular: glossy.map(|glossy| glossy.specular_factor.map_or(Vec3::ONE, Vec3::from)),
            finish_map: finish_map?,
            normal_map: normal_map?,
            normal_scale: given.normal_texture.as_ref().and_then(|slot| slot.scale).unwrap_or(1.0),
            occlusion_map: occlusion_map?,
            occlusion_strength: given
                .occlusion_texture
                .as_ref()
                .and_then(|slot| slot.strength)
                .unwrap_or(1.0),
            emissive: Vec3::from(given.emissive_factor) * glow,
            emissive_map,
            transmission,
            transmission_map: transmission_map?,
        };
        let material = Material { name: given.name.clone().unwrap_or_default(), ..surface.into() };
        let material = if given.double_sided { material.culling(CullMode::None) } else { material };
        Ok(if is_blended { material.blended(Blend::ALPHA) } else { material })
    }
}

/// The numbers are OpenGL's.
fn sampler(given: &json::Sampler) -> Sampler {
    let filter = |is_point: bool| if is_point { Filter::Point } else { Filter::Linear };
    let address = |wrap: Option<u32>| match wrap {
        Some(33_071) => AddressMode::Clamp,
        Some(33_648) => AddressMode::Mirror,
        _ => AddressMode::Wrap,
    };
    let sampler = Sampler {
        mag_filter: filter(given.mag_filter == Some(9728)),
        min_filter: filter(matches!(given.min_filter, Some(9728 | 9984 | 9986))),
        mip_filter: filter(matches!(given.min_filter, Some(9984 | 9985))),
        address: [address(given.wrap_s), address(given.wrap_t), AddressMode::Wrap],
        ..Sampler::TRILINEAR
    };
    if matches!(given.min_filter, Some(9728 | 9729)) { sampler.without_mips() } else { sampler }
}
