//! Wavefront OBJ: statements are read into batches, and each batch becomes a mesh.

mod build;
mod mtl;
mod parse;

use std::collections::HashMap;
use std::sync::Arc;

use self::build::Builder;
use self::parse::Contents;
use super::context::Context;
use super::error::{Result, fail};
use super::plain::default_material;
use super::{limits, text};
use crate::scene::{Object, Scene};

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Scene> {
    let mut contents = context.parse_text(&text::decode(bytes), |text| Contents::parse(context, text))?;
    if contents.positions.is_empty() {
        fail!("it has no vertices: is it an OBJ file?");
    }
    limits::check("objects", contents.objects.len() as u64, context.limits.nodes)?;
    let materials = mtl::load(context, &contents)?;
    contents.separate_twins();
    let mut builder = Builder::new(context, &contents)?;

    let mut objects: Vec<Object> =
        contents.objects.iter().map(|name| Object::default().named(text::legible(name))).collect();
    let mut defaults = HashMap::new();
    for batch in &contents.batches {
        let data = builder.mesh(batch)?;
        let material = materials
            .get(batch.key.material.unwrap_or(contents.materials.len()))
            .cloned()
            .flatten()
            .unwrap_or_else(|| {
                let kind = (data.topology, data.colors.is_empty(), data.normals.is_empty());
                Arc::clone(defaults.entry(kind).or_insert_with(|| Arc::new(default_material(&data))))
            });
        objects[batch.key.object].parts.push(context.part(data, material, batch.key.has_twins)?);
    }
    let mut scene = Scene::new();
    for object in objects.into_iter().filter(|object| !object.parts.is_empty()) {
        scene.add(object);
    }
    Ok(scene)
}
