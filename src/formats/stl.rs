//! STL: bare triangles, as text or binary. Their stored normals are often wrong, and are not used.

use glam::{DVec3, Vec3, Vec4};

use super::context::Context;
use super::defaults::CLAY;
use super::error::{At, Result, fail};
use super::plain::{default_material, scene_of};
use super::text::{self, Words, quoted};
use crate::linear_to_srgb;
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
        let corners = context.parse_text(&text::decode(bytes), |text| {
            let mut words = Words(text);
            read_text(context, &mut words).at(|| format!("line {}", words.line_in(text)))
        })?;
        data.set_positions(corners.iter().copied());
    } else {
        let facets = binary_facets(context, bytes)?;
        data.set_positions(
            (0..facets.len() * 3).map(|corner| vector(&facets[corner / 3], corner % 3 + 1).as_dvec3()),
        );
        data.colors = colors(context, &bytes[..80], facets)?;
    }
    if data.positions.is_empty() {
        fail!("it has no facets");
    }
    let material = default_material(&data);
    Ok(scene_of(vec![context.part(data, material.into(), false)?]))
}

/// A facet's normal, at 0, or one of its corners.
#[inline]
fn vector(facet: &[u8; FACET], index: usize) -> Vec3 {
    Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(facet.as_chunks::<12>().0[index]).map(f32::from_le_bytes))
}

/// Each corner's colour, from the five bits a channel that end a facet. After Materialise's `COLOR=`,
/// red is lowest and the top bit asks for the header's colour. Otherwise, as VisCAM has it, blue is
/// lowest and the top bit says that there is a colour.
fn colors(context: &Context<'_>, header: &[u8], facets: &[[u8; FACET]]) -> Result<Vec<Vec4>> {
    const TOP: u16 = 0x8000;
    let words = || facets.iter().map(|facet| u16::from_le_bytes([facet[48], facet[49]]));
    let overall = header.windows(9).find_map(|text| text.strip_prefix(b"COLOR="));
    let overall = overall.map(|rgb| Vec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()) / 255.0);
    // Most writers leave zeros there, and some leave rubbish.
    let is_unused = words().all(|word| word == 0);
    if overall.is_none() && (is_unused || words().any(|word| (1..TOP).contains(&word))) {
        return Ok(Vec::new());
    }
    context.spend(facets.len(), 48)?;
    let color = |word: u16| {
        let channels =
            |shifts: [u16; 3]| Vec3::from(shifts.map(|shift| f32::from(word >> shift & 31) / 31.0));
        match overall {
            Some(overall) if word >= TOP || is_unused => overall,
            Some(_) => channels([0, 5, 10]),
            None if word >= TOP => channels([10, 5, 0]),
            None => CLAY.map(linear_to_srgb),
        }
    };
    let mut colors: Vec<Vec4> = words().map(|word| color(word).extend(1.0)).collect();
    context.decode_colors(&mut colors);
    Ok(colors.into_iter().flat_map(|color| [color; 3]).collect())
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
    // A writer that streams never goes back to fill in the count, and others get it wrong. What follows
    // the facets may also be padding or a note.
    let has_area =
        |facet: &[u8; FACET]| vector(facet, 1) != vector(facet, 2) || vector(facet, 2) != vector(facet, 3);
    let is_facet = |facet: &[u8; FACET]| {
        let is_text = facet.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
        !is_text && (1..4).all(|corner| vector(facet, corner).abs().max_element() < 1e18)
    };
    let more = &facets[claimed as usize..];
    let more = &more[..more.iter().take_while(|facet| is_facet(facet)).count()];
    let count = claimed as usize + more.iter().rposition(has_area).map_or(0, |last| last + 1);
    if count > claimed as usize && claimed > 0 {
        context
            .notice(format!("its header claims {claimed} facets, but it holds {count}, which are all shown"));
    }
    let spare = (facets.len() - count) * FACET + rest.len();
    if spare >= FACET {
        context.notice(format!("{spare} bytes after its {count} facets are left out"));
    }
    Ok(&facets[..count])
}

fn read_text(context: &Context<'_>, words: &mut Words<'_>) -> Result<Vec<DVec3>> {
    let (mut corners, mut facet_start, mut in_solid) = (Vec::new(), None, false);
    while let Some(mut word) = words.next() {
        if word.eq_ignore_ascii_case("end") {
            let ends = ["endloop", "endfacet", "endsolid"];
            let second = words.next().unwrap_or("solid");
            word = ends.into_iter().find(|end| end[3..].eq_ignore_ascii_case(second)).unwrap_or(word);
        }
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
    if facet_start.is_some() {
        fail!("it is cut short: endfacet is missing");
    }
    if in_solid {
        context.notice("it has no endsolid, so it may be cut short");
    }
    Ok(corners)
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
