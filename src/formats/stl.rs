//! STL: bare triangles, as text or binary. Their stored normals are often wrong, and are not used.

use glam::{DVec3, Vec3};

use super::context::Context;
use super::error::{At, Result, fail};
use super::plain::{default_surface, scene_of, two_sided};
use super::text::{self, Words, quoted};
use crate::scene::{MeshData, Scene};

const HEADER: usize = 84;
const FACET: usize = 50;

fn claimed_facets(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(80..)?.first_chunk()?).into())
}

/// This, and not the word `solid`, tells the two kinds apart: binary headers start with it too.
pub(super) fn has_binary_size(bytes: &[u8]) -> bool {
    claimed_facets(bytes).is_some_and(|count| bytes.len() as u64 == HEADER as u64 + count * FACET as u64)
}

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Scene> {
    let start = text::decode(&bytes[..bytes.len().min(1024)]);
    let is_text = !has_binary_size(bytes)
        && !start.trim_end_matches('\0').contains('\0')
        && !start.ends_with("\0\0\0\0\0\0\0\0");
    let mut data = MeshData::default();
    if is_text {
        let text = text::decode(bytes);
        let (mut words, mut corners) = (Words(&text), Vec::new());
        read_text(&mut words, &mut corners).at(|| format!("line {}", words.line_in(&text)))?;
        data.set_positions(corners.iter().copied());
    } else {
        let corners = binary_facets(context, bytes)?.iter().flat_map(|facet| &facet.as_chunks::<12>().0[1..]);
        let point = |bytes: &[u8; 12]| {
            Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(*bytes).map(f32::from_le_bytes)).as_dvec3()
        };
        data.set_positions(corners.map(point));
    }
    if data.positions.is_empty() {
        fail!("it has no facets");
    }
    let material = two_sided(default_surface(&data));
    Ok(scene_of(vec![context.part(data, material.into())?]))
}

fn binary_facets<'a>(context: &Context<'_>, bytes: &'a [u8]) -> Result<&'a [[u8; FACET]]> {
    let Some(claimed) = claimed_facets(bytes) else {
        fail!("it is cut short: its {} bytes do not hold a header", bytes.len())
    };
    let (facets, rest) = bytes[HEADER..].as_chunks::<FACET>();
    if claimed > facets.len() as u64 {
        fail!("it is cut short: its header claims {claimed} facets, but it holds {}", facets.len());
    }
    context.spend(facets.len(), 36)?;
    // A writer that streams never goes back to fill in the count.
    if claimed == 0 && rest.is_empty() {
        return Ok(facets);
    }
    let spare = bytes.len() - HEADER - claimed as usize * FACET;
    if spare >= FACET {
        context
            .notice(format!("{spare} bytes after the {claimed} facets that the header claims are left out"));
    }
    Ok(&facets[..claimed as usize])
}

fn read_text(words: &mut Words<'_>, corners: &mut Vec<DVec3>) -> Result<()> {
    let (mut facet_start, mut in_solid) = (None, false);
    while let Some(word) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if is("vertex") && facet_start.is_some() {
            corners.push(DVec3::new(words.number()?, words.number()?, words.number()?));
        } else if is("facet") && facet_start.is_none() {
            facet_start = Some(corners.len());
        } else if is("normal") {
            // Its numbers may be missing, or be anything.
            while { *words }
                .next()
                .is_some_and(|next| !["outer", "vertex"].iter().any(|end| next.eq_ignore_ascii_case(end)))
            {
                words.next();
            }
        } else if is("endfacet")
            && let Some(start) = facet_start.take()
        {
            if corners.len() - start != 3 {
                fail!("a facet has {} vertices rather than 3", corners.len() - start);
            }
        } else if (is("solid") || is("endsolid") || is("color") || word.starts_with(['#', ';']))
            && facet_start.is_none()
        {
            in_solid = is("solid") || in_solid && !is("endsolid");
            skip_name(words);
        } else if !(is("outer") || is("loop") || is("endloop")) {
            fail!("{} is not expected here in an STL file", quoted(word));
        }
    }
    if facet_start.is_some() || in_solid {
        fail!("it is cut short: {} is missing", if facet_start.is_some() { "endfacet" } else { "endsolid" });
    }
    Ok(())
}

/// Skips to the end of the line or, in a file that is all one line, to the first facet.
fn skip_name(words: &mut Words<'_>) {
    loop {
        let mut ahead = *words;
        let Some(word) = ahead.next() else { return };
        let is_new_line = words.0[..words.0.len() - ahead.0.len()].contains(['\n', '\r']);
        if is_new_line
            || word.eq_ignore_ascii_case("facet") && { ahead }
                .next()
                .is_some_and(|next| next.eq_ignore_ascii_case("normal"))
        {
            return;
        }
        *words = ahead;
    }
}
