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
use super::plain::{default_surface, two_sided};
use super::{limits, text};
use crate::scene::{Object, Scene};

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Scene> {
    let contents = Contents::parse(context, &text::decode(bytes))?;
    if contents.positions.is_empty() {
        fail!("it has no vertices: is it an OBJ file?");
    }
    limits::check("objects", contents.objects.len() as u64, context.limits.nodes)?;
    let materials = mtl::load(context, &contents.libraries, &contents.materials)?;
    let mut builder = Builder::new(context, &contents)?;

    let mut objects: Vec<Object> =
        contents.objects.iter().map(|name| Object::default().named(name)).collect();
    let mut defaults = HashMap::new();
    for batch in &contents.batches {
        let data = builder.mesh(batch)?;
        let material = batch.key.material.and_then(|index| materials[index].clone()).unwrap_or_else(|| {
            let kind = (data.topology, data.colors.is_empty());
            Arc::clone(defaults.entry(kind).or_insert_with(|| Arc::new(two_sided(default_surface(&data)))))
        });
        objects[batch.key.object].parts.push(context.part(data, material)?);
    }
    let mut scene = Scene::new();
    for object in objects.into_iter().filter(|object| !object.parts.is_empty()) {
        scene.add(object);
    }
    Ok(scene)
}
