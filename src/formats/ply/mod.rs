//! Stanford PLY: vertices with faces, strips or edges, or alone as a point cloud.

mod body;
mod header;
mod shape;

use std::collections::HashMap;
use std::sync::Arc;

use self::body::Body;
use self::header::{Encoding, Header};
use self::shape::Shape;
use super::context::Context;
use super::error::{Result, fail};
use super::plain::{REPEATING, default_surface, scene_of, two_sided};
use super::text;
use crate::scene::{Map, MeshData, Scene};
use crate::{Blend, Texture};

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Scene> {
    // Only a file that is all text can have a byte-order mark.
    let text = if encoding_rs::Encoding::for_bom(bytes)
        .is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
    {
        text::decode(bytes)
    } else {
        "".into()
    };
    let bytes = if text.is_empty() { bytes } else { text.as_bytes() };
    if !text::decode(&bytes[..bytes.len().min(64)]).trim_start().to_ascii_lowercase().starts_with("ply") {
        fail!("it does not start with \"ply\": is it a PLY file?");
    }
    let (header, rest) = Header::parse(bytes)?;
    let Some(encoding) = header.encoding else { fail!("its header has no format line") };
    let text = text::decode(if encoding == Encoding::Text { rest } else { &[] });
    let mut body = Body::new(encoding, rest, &text, header.line_count + 1);
    let shape = Shape::read(context, &header, &mut body)?;
    if body.has_more() {
        context.notice("there is more data than the header describes, and the rest is left out");
    }

    let meshes = shape.into_meshes()?;
    let textures = textures(context, &header, &meshes)?;
    let mut parts = Vec::new();
    for ((_, data), texture) in meshes.into_iter().zip(textures) {
        let mut surface = default_surface(&data);
        if let Some(texture) = texture {
            surface.color_map = Some(Map { sampler: REPEATING, ..Map::new(texture) });
            (surface.color, surface.vertex_colors) = (glam::Vec4::ONE, false);
        }
        let is_see_through = surface.vertex_colors && data.colors.iter().any(|color| color.w < 1.0);
        let material =
            if is_see_through { two_sided(surface).blended(Blend::ALPHA) } else { two_sided(surface) };
        parts.push(context.part(data, Arc::new(material))?);
    }
    Ok(scene_of(parts))
}

/// Each mesh's texture, from its number. A file is decoded once however often it is named.
fn textures(
    context: &Context<'_>,
    header: &Header,
    meshes: &[(usize, MeshData)],
) -> Result<Vec<Option<Arc<Texture>>>> {
    let paths: Vec<_> = header.textures.iter().map(|name| context.mention(name)).collect();
    let (mut pictures, mut places, mut firsts) = (Vec::new(), Vec::new(), HashMap::new());
    for (number, data) in meshes {
        let name = header.textures.get(*number).filter(|_| !data.uvs.is_empty());
        let place =
            *firsts.entry(name.map(|name| paths[*number].as_ref().ok_or(name))).or_insert(pictures.len());
        if place == pictures.len() {
            pictures
                .push((name.map_or(Ok(None), |name| context.named_picture(name))?, context.color_format()));
        }
        places.push(place);
    }
    let made = context.textures(pictures)?;
    Ok(places.into_iter().map(|place| made[place].clone()).collect())
}
