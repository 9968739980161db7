//! Stanford PLY: vertices with faces, strips or edges, or alone as a point cloud.

mod body;
mod header;
mod shape;

use std::sync::Arc;

use self::body::Body;
use self::header::{Encoding, Header};
use self::shape::Shape;
use super::context::Context;
use super::error::{Result, fail};
use super::plain::{REPEATING, default_surface, scene_of, two_sided};
use super::text;
use crate::scene::{Map, Scene};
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

    let mut parts = Vec::new();
    for (texture, data) in shape.into_meshes(context)? {
        let mut surface = default_surface(&data);
        if let Some(name) = header.textures.get(texture).filter(|_| !data.uvs.is_empty())
            && let Some(image) = context.named_image(name)?
        {
            surface.color_map = Some(Map {
                sampler: REPEATING,
                ..Map::new(Texture::from_image(context.color_format(), image)?)
            });
            (surface.color, surface.vertex_colors) = (glam::Vec4::ONE, false);
        }
        let is_see_through = surface.vertex_colors && data.colors.iter().any(|color| color.w < 1.0);
        let material =
            if is_see_through { two_sided(surface).blended(Blend::ALPHA) } else { two_sided(surface) };
        parts.push(context.part(data, Arc::new(material))?);
    }
    Ok(scene_of(parts))
}
