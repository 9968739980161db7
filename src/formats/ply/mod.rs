//! Stanford PLY: vertices with faces, strips or edges, or alone as a point cloud or Gaussian splats.

mod body;
mod header;
mod shape;
mod splats;

use glam::DVec3;

use self::body::Body;
use self::header::{Encoding, Header};
use self::shape::Shape;
use super::context::Context;
use super::error::{Result, fail};
use super::images::PictureSource;
use super::plain::{self, scene_of};
use super::{Model, text};

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Model> {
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
    let textures: Vec<_> =
        header.textures.iter().map(|name| PictureSource::file(context, None, name)).collect();
    let read = |text: &str| {
        let mut body = Body::new(encoding, rest, text, header.line_count + 1);
        Ok((Shape::read(context, &header, &mut body)?, body.has_more()))
    };
    let (mut shape, has_more) =
        context.parse_text(&text::decode(if encoding == Encoding::Text { rest } else { &[] }), read)?;
    if has_more {
        context.notice("there is more data than the header describes, and the rest is left out");
    }
    // Splats are trained in the frame of a camera, whose y points down.
    let up = if shape.vertices.splats.is_empty() { DVec3::Y } else { DVec3::NEG_Y };
    if !shape.vertices.splats.is_empty() {
        (shape.faces, shape.edges) = Default::default();
    }
    let parts = plain::parts(context, shape.vertices, shape.faces, shape.edges, &textures)?;
    Ok(Model { up: header.up.unwrap_or(up), ..scene_of(parts).into() })
}
