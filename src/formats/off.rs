//! Geomview's OFF, with the colours, normals and texture coordinates of COFF, NOFF and STOFF.

use glam::{DVec3, Vec4};

use super::context::Context;
use super::error::{At, Fault, Result, fail};
use super::face_set::FaceSet;
use super::plain::{self, flipped_uv, scene_of};
use super::text::{self, Words, quoted};
use crate::scene::{MeshData, Scene};

/// What the letters before `OFF` add to each vertex.
#[derive(Clone, Copy, Default)]
struct Layout {
    has_uv: bool,
    has_color: bool,
    has_normal: bool,
    has_w: bool,
    /// Whether the number of dimensions comes next.
    has_dimensions: bool,
}

/// The layout that a first word gives, and the rest of it: ModelNet joins the first count on.
fn keyword(word: &str) -> Option<(Layout, &str)> {
    let at = word.to_ascii_uppercase().find("OFF")?;
    let (prefix, rest) = (&word[..at], &word[at + 3..]);
    let layout = Layout {
        has_uv: prefix.contains("ST"),
        has_color: prefix.contains('C'),
        has_normal: prefix.contains('N'),
        has_w: prefix.contains('4'),
        has_dimensions: prefix.contains('n'),
    };
    (prefix.chars().all(|letter| "STCN4n".contains(letter)) && rest.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((layout, rest))
}

pub(super) fn has_keyword(start: &str) -> bool {
    Reader::new(start).word().is_ok_and(|word| keyword(word).is_some())
}

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Scene> {
    let (vertices, faces) = context.parse_text(&text::decode(bytes), |text| {
        let mut reader = Reader::new(text);
        reader.read(context).at(|| format!("line {}", reader.line.line_in(text)))
    })?;
    Ok(scene_of(plain::parts(context, vertices, faces, Vec::new(), &[])?))
}

/// Words, without the comments. Only a line's end shows how many numbers a colour has.
struct Reader<'a> {
    line: Words<'a>,
    lines: Box<dyn Iterator<Item = &'a str> + 'a>,
    size: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let lines = text::lines(text).map(|line| line.split_once('#').map_or(line, |(start, _)| start));
        Self { line: Words(&text[..0]), lines: Box::new(lines), size: text.len() }
    }

    fn word(&mut self) -> Result<&'a str> {
        loop {
            match self.line.next() {
                Some(word) => return Ok(word),
                None => {
                    self.line = Words(self.lines.next().ok_or_else(|| Fault::new("it is cut short".into()))?)
                }
            }
        }
    }

    fn vector(&mut self) -> Result<DVec3> {
        let mut next = || text::number(self.word()?);
        Ok(DVec3::new(next()?, next()?, next()?))
    }

    fn count(&mut self) -> Result<usize> {
        count(self.word()?)
    }

    /// The numbers up to the end of the line.
    fn rest(&mut self, numbers: &mut Vec<f64>) -> Result<()> {
        numbers.clear();
        self.line.try_for_each(|word| text::number(word).map(|number| numbers.push(number)))
    }

    fn read(&mut self, context: &Context<'_>) -> Result<(MeshData, FaceSet)> {
        // The keyword is optional.
        let first = self.word()?;
        let (layout, joined) = keyword(first).unwrap_or((Layout::default(), first));
        if self.line.rest().starts_with("BINARY") {
            fail!("binary OFF is not read: save it as text");
        }
        if layout.has_dimensions && self.count()? != 3 {
            fail!("only vertices of three dimensions are read");
        }
        let vertex_count = if joined.is_empty() { self.count()? } else { count(joined)? };
        let (face_count, mut rest) = (self.count()?, Vec::new());
        // The count of edges is unused, and may be missing.
        self.rest(&mut rest)?;
        if vertex_count == 0 {
            fail!("it has no vertices");
        }
        if vertex_count.saturating_mul(6).saturating_add(face_count.saturating_mul(2)) > self.size {
            fail!(
                "it is cut short: it claims {vertex_count} vertices and {face_count} faces, but has {} bytes",
                self.size
            );
        }
        context.spend(vertex_count + face_count, 48)?;
        let mut vertices = self.vertices(layout, vertex_count)?;
        let mut faces = self.faces(face_count, vertex_count)?;
        if self.word().is_ok() {
            context.notice("there is more data than the header describes, and the rest is left out");
        }
        for colors in [&mut vertices.colors, &mut faces.colors] {
            context.normalize_colors(colors, [true; 2]);
        }
        Ok((vertices, faces))
    }

    fn vertices(&mut self, layout: Layout, count: usize) -> Result<MeshData> {
        let mut data = MeshData::default();
        let mut positions = Vec::new();
        let mut uvs = Vec::new();
        let mut rest = Vec::new();
        for _ in 0..count {
            let position = self.vector()?;
            positions.push(if layout.has_w { position / text::number(self.word()?)? } else { position });
            if layout.has_normal {
                data.normals.push(self.vector()?.as_vec3());
            }
            self.rest(&mut rest)?;
            if layout.has_uv {
                let Some(&[u, v]) = rest.last_chunk() else { fail!("a vertex has no texture coordinates") };
                uvs.push(flipped_uv(u, v));
                rest.truncate(rest.len() - 2);
            }
            if layout.has_color {
                data.colors.push(color(&rest).unwrap_or(Vec4::NAN));
            }
        }
        data.set_positions(positions.iter().copied());
        data.uvs.extend(layout.has_uv.then_some(uvs));
        Ok(data)
    }

    fn faces(&mut self, count: usize, vertex_count: usize) -> Result<FaceSet> {
        let mut faces = FaceSet::default();
        let mut corners = Vec::new();
        let mut rest = Vec::new();
        for _ in 0..count {
            for _ in 0..self.count()? {
                match self.count()? {
                    index if index < vertex_count => corners.push(index as u32),
                    index => fail!("there is no vertex {index}: the file has {vertex_count}, counted from 0"),
                }
            }
            let start = faces.corners.len();
            faces.add_face(corners.drain(..));
            self.rest(&mut rest)?;
            if let Some(color) = color(&rest).or((!faces.colors.is_empty()).then_some(Vec4::NAN)) {
                faces.colors.resize(start, Vec4::NAN);
                faces.color_last_face(&[color]);
            }
        }
        Ok(faces)
    }
}

fn count(word: &str) -> Result<usize> {
    word.parse().map_err(|_| Fault::new(format!("{} is not a count or an index", quoted(word))))
}

/// A single number is an index in a colour map, which the file does not have.
fn color(numbers: &[f64]) -> Option<Vec4> {
    let rgb = DVec3::from(*numbers.first_chunk()?);
    Some(rgb.extend(*numbers.get(3).unwrap_or(&f64::NAN)).as_vec4())
}
