//! glTF 2.0, as JSON or GLB.

mod accessor;
mod animation;
mod buffers;
mod claims;
mod json;
mod material;
mod mesh;
mod nodes;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;
use serde_json::Value;

use self::buffers::{File, split_container};
use self::json::{Asset, Document, Preamble, item};
use self::nodes::{Hierarchy, Parts};
use super::context::Context;
use super::defaults::{CLAY, MATT};
use super::error::{At, Result, fail, in_order};
use super::text::{self, quoted};
use super::{Model, limits};
use crate::scene::{Material, Part};

const SUPPORTED: &[&str] = &[
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Model> {
    let (json, binary) = split_container(bytes)?;
    let document = parse(context, encoding_rs::UTF_8.decode(json).0.trim_matches(text::is_blank))?;
    let unknown: Vec<&str> = document
        .extensions_used
        .iter()
        .map(String::as_str)
        .filter(|name| !SUPPORTED.contains(name))
        .collect();
    let (materials, others): (Vec<&str>, Vec<&str>) = unknown.iter().partition(|name| is_for_materials(name));
    for (names, outcome) in
        [(materials, "the base material is shown without"), (others, "it is shown without")]
    {
        if !names.is_empty() {
            context.notice(format!("{outcome} {}", names.join(", ")));
        }
    }

    let (file, hierarchy) = (File::new(context, &document, binary), Hierarchy::new(context, &document)?);
    let used: BTreeSet<usize> = hierarchy.meshes().collect();
    let definitions =
        used.iter().map(|&index| item(&document.meshes, "meshes", index)).collect::<Result<Vec<_>>>()?;
    let primitives: Vec<_> = used
        .iter()
        .zip(&definitions)
        .flat_map(|(&mesh, definition)| {
            definition.primitives.iter().enumerate().map(move |(index, primitive)| (mesh, index, primitive))
        })
        .collect();

    // Primitives that differ only in their material share a mesh.
    let mut distinct = Vec::<&(_, _, _)>::new();
    let mut firsts = HashMap::new();
    let mut shape_indices = Vec::new();
    for listed @ (.., primitive) in &primitives {
        let shape_index = *firsts.entry(file.shape_key(primitive)).or_insert(distinct.len());
        distinct.extend((shape_index == distinct.len()).then_some(listed));
        shape_indices.push(shape_index);
    }
    file.check_uses(hierarchy.shown())?;
    file.check_bytes(distinct.iter().map(|(.., primitive)| *primitive))?;

    // Tangents take about as long as textures, and need only to know that there is a normal map.
    let (materials, shapes) = rayon::join(
        || file.materials(primitives.iter().filter_map(|(.., primitive)| primitive.material)),
        || {
            let read = |&&(mesh, index, primitive): &&(usize, usize, _)| {
                file.shape(primitive).at(|| format!("meshes[{mesh}].primitives[{index}]"))
            };
            in_order(distinct.par_iter().map(read).collect())
        },
    );
    let (shapes, materials, mut parts) = (shapes?, materials?, HashMap::<_, Parts>::new());
    // The specification's default is a rough white metal, which shows a shape poorly. Vertex colours need white.
    let defaults = [CLAY, Vec3::ONE].map(|color| Arc::new(Material::pbr(color, 0.0, MATT)));
    for ((mesh, _, primitive), shape_index) in primitives.iter().zip(shape_indices) {
        let Some(shape) = &shapes[shape_index] else { continue };
        let parts = parts.entry(*mesh).or_default();
        let material = primitive
            .material
            .map_or(&defaults[usize::from(!shape.mesh.colors().is_empty())], |index| &materials[&index]);
        parts.list.push(Part::new(shape.mesh.clone(), material.clone()));
        parts.joint_count = parts.joint_count.max(shape.joint_count);
    }

    let (model, objects) = hierarchy.build(&file, &parts)?;
    let animations = file.animations(&objects)?;
    Ok(Model { animations, ..model })
}

fn is_for_materials(extension: &str) -> bool {
    extension.contains("_materials_")
}

/// JSON has one kind of number, so an index may be written `1.0`. Some writers put null for what is absent.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number as u32 as f64 == number) {
                *value = (whole as u32).into();
            }
        }
    }
}

fn parse(context: &Context<'_>, json: &str) -> Result<Document> {
    if !json.starts_with('{') {
        fail!("it is neither GLB nor a JSON object: is it a glTF file?");
    }
    // Two bytes of JSON can become a whole node or material.
    let objects = json.bytes().filter(|&byte| byte == b'{').count();
    if objects as u64 > context.limits.nodes
        && let Ok(start) = serde_json::from_str::<Preamble>(json)
    {
        limits::check("nodes", start.nodes.len() as u64, context.limits.nodes)?;
    }
    context.spend(objects, 256).at(|| "its JSON")?;
    // Only the first error has a line and column.
    let document = serde_json::from_str::<Document>(json).or_else(|error| {
        let Ok(mut value) = serde_json::from_str(json) else { return Err(error) };
        tidy(&mut value);
        serde_json::from_value(value).map_err(|_| error)
    });
    match &document {
        Ok(document) => check_support(&document.asset, &document.extensions_required)?,
        // Another version or an extension may be why it does not parse, and is then the better message.
        Err(_) => serde_json::from_str::<Preamble>(json)
            .map_or(Ok(()), |start| check_support(&start.asset, &start.extensions_required))?,
    }
    document.at(|| "its JSON")
}

fn check_support(asset: &Asset, required: &[String]) -> Result<()> {
    let version = asset.version.as_str().map_or_else(|| asset.version.to_string(), str::to_owned);
    if asset.version.is_null() {
        fail!("its JSON has no asset.version: is it a glTF file?");
    }
    if version.split('.').next() != Some("2") {
        fail!("it is glTF version {}, but only 2.0 is read", quoted(&version));
    }
    if let Some(least) = asset.min_version.as_ref().filter(|least| *least != "2.0") {
        fail!("it needs glTF version {}, but only 2.0 is read", quoted(least));
    }
    match required.iter().find(|name| !SUPPORTED.contains(&name.as_str()) && !is_for_materials(name)) {
        Some(name) => fail!("it requires the extension {}, which is not supported", quoted(name)),
        None => Ok(()),
    }
}
