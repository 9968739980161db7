//! The statements of an OBJ file.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::Topology;
use crate::formats::context::Context;
use crate::formats::error::{Fault, Result, fail};
use crate::formats::text::{Words, for_each_statement, lines, number, quoted};
use crate::formats::twins::{Twins, outline_key};

/// An index that a corner does not have.
pub(super) const ABSENT: u32 = u32::MAX;

/// The indices of a position, texture coordinates and a normal, from 0.
pub(super) type Corner = [u32; 3];

/// What the elements of a batch share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub object: usize,
    pub material: Option<usize>,
    pub topology: Topology,
    pub normals: Normals,
    /// Whether other faces lie back to back with them.
    pub has_twins: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Normals {
    Given,
    /// Each corner has its smoothing group in place of a normal.
    Smooth,
    Flat,
}

/// Faces, lines or points that become one mesh.
pub(super) struct Batch {
    pub key: Key,
    pub corners: Vec<Corner>,
    /// How many corners each element has.
    pub sizes: Vec<u32>,
}

impl Batch {
    pub fn elements(&self) -> impl Iterator<Item = &[Corner]> {
        let mut rest = self.corners.as_slice();
        self.sizes.iter().filter_map(move |&size| rest.split_off(..size as usize))
    }

    fn new(key: Key) -> Self {
        Self { key, corners: Vec::new(), sizes: Vec::new() }
    }

    fn push(&mut self, element: &[Corner]) {
        self.corners.extend_from_slice(element);
        self.sizes.push(element.len() as u32);
    }
}

#[derive(Default)]
pub(super) struct Contents {
    pub positions: Vec<DVec3>,
    /// Empty, or as long as the positions up to the last that has a colour.
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub objects: Vec<String>,
    pub materials: Vec<String>,
    pub libraries: Vec<String>,
    pub batches: Vec<Batch>,
    pub is_from_blender: bool,
}

#[derive(Default)]
struct Parser {
    contents: Contents,
    material: Option<usize>,
    smoothing: u32,
    material_places: HashMap<String, usize>,
    batch_places: HashMap<Key, usize>,
    last_batch: usize,
    element: Vec<Corner>,
    /// For each kind of index, one past the greatest and its line. It may come before what it refers to.
    greatest: [(u32, usize); 3],
}

const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

impl Contents {
    pub fn parse(context: &Context<'_>, text: &str) -> Result<Self> {
        let mut parser = Parser::default();
        parser.contents.objects.push(String::new());
        parser.contents.is_from_blender = is_from_blender(text);
        for_each_statement(text, |line, keyword, words| parser.statement(context, line, keyword, words))?;
        let Parser { mut contents, greatest, .. } = parser;
        for ((kind, count), (needed, line)) in KINDS.iter().zip(contents.counts()).zip(greatest) {
            // Some writers keep these indices when told to leave out their lists.
            if needed as usize > count && (count > 0 || *kind == "vertex") {
                fail!("line {line}: there is no {kind} {needed}: the file has {count}");
            }
        }
        if contents.batches.is_empty() {
            context.notice("it has no faces, so its vertices are shown as points");
            contents.add_point_cloud();
        }
        Ok(contents)
    }

    /// Moves the faces that lie back to back into batches of their own, if they could look different.
    pub fn separate_twins(&mut self) {
        let is_uniform = self.batches.windows(2).all(|pair| pair[0].key.material == pair[1].key.material);
        if is_uniform && self.colors.is_empty() && (self.uvs.is_empty() || self.libraries.is_empty()) {
            return;
        }
        let is_faces = |batch: &Batch| batch.key.topology == Topology::TriangleList;
        let position = |corner: &Corner| self.positions[corner[0] as usize];
        let faces = self.batches.iter().filter(|batch| is_faces(batch)).flat_map(Batch::elements);
        let twins = Twins::among(faces.map(|face| outline_key(face.iter().map(position))).collect());
        if twins.is_empty() {
            return;
        }
        for batch in std::mem::take(&mut self.batches) {
            let mut halves = [false, true].map(|has_twins| Batch::new(Key { has_twins, ..batch.key }));
            for element in batch.elements() {
                halves[usize::from(is_faces(&batch) && twins.contains(element.iter().map(position)))]
                    .push(element);
            }
            self.batches.extend(halves.into_iter().filter(|half| !half.sizes.is_empty()));
        }
    }

    fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    fn add_point_cloud(&mut self) {
        let normals = if self.normals.len() == self.positions.len() { Normals::Given } else { Normals::Flat };
        let corners: Vec<_> = (0..self.positions.len() as u32).map(|index| [index, ABSENT, index]).collect();
        let key = Key { object: 0, material: None, topology: Topology::PointList, normals, has_twins: false };
        self.batches.push(Batch { key, sizes: vec![corners.len() as u32], corners });
    }
}

impl Parser {
    fn statement(
        &mut self,
        context: &Context<'_>,
        line: usize,
        keyword: &str,
        mut words: Words<'_>,
    ) -> Result<()> {
        let contents = &mut self.contents;
        match keyword {
            "v" => {
                contents.positions.push(DVec3::new(words.number()?, words.number()?, words.number()?));
                // One more number is a weight, and three or more are a colour.
                if let [Some(red), Some(green), Some(blue)] = [(); 3].map(|()| words.next()) {
                    contents.colors.resize(contents.positions.len() - 1, Vec4::ONE);
                    contents
                        .colors
                        .push(DVec3::new(number(red)?, number(green)?, number(blue)?).as_vec3().extend(1.0));
                }
            }
            "vt" => contents
                .uvs
                .push(Vec2::new(words.number()? as f32, 1.0 - words.next().map_or(Ok(0.0), number)? as f32)),
            "vn" => {
                contents.normals.push(DVec3::new(words.number()?, words.number()?, words.number()?).as_vec3())
            }
            "f" | "fo" => self.element(context, Topology::TriangleList, line, words)?,
            "l" => self.element(context, Topology::LineList, line, words)?,
            "p" => self.element(context, Topology::PointList, line, words)?,
            "o" | "g" => contents.objects.push(words.rest().into()),
            "s" => {
                self.smoothing = words
                    .next()
                    .map_or(0, |group| group.parse().unwrap_or(group.eq_ignore_ascii_case("on").into()))
            }
            "usemtl" => {
                self.material =
                    Some(*self.material_places.entry(words.rest().into()).or_insert_with_key(|name| {
                        contents.materials.push(name.clone());
                        contents.materials.len() - 1
                    }));
            }
            "mtllib" => contents.libraries.push(words.rest().into()),
            "curv" | "curv2" | "surf" => context.notice("free-form curves and surfaces are left out"),
            _ if OF_NO_EFFECT.contains(&keyword) => {}
            _ if number(keyword).is_ok() => {
                fail!("it starts with the number {}: is the line before broken in two?", quoted(keyword))
            }
            _ if keyword.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
                && keyword.len() < 16 =>
            {
                context.notice(format!("statements of the unknown kind {} are left out", quoted(keyword)));
            }
            _ => fail!("{} is not an OBJ statement", quoted(keyword)),
        }
        Ok(())
    }

    fn element(
        &mut self,
        context: &Context<'_>,
        topology: Topology,
        line: usize,
        words: Words<'_>,
    ) -> Result<()> {
        let counts = self.contents.counts();
        self.element.clear();
        for word in words {
            let mut corner = [ABSENT; 3];
            for (kind, digits) in word.as_bytes().splitn(3, |&byte| byte == b'/').enumerate() {
                // A zero stands for nothing, where nothing is allowed.
                if kind == 0 || !matches!(digits, b"" | b"0") {
                    corner[kind] = index(digits, counts[kind]).ok_or_else(|| {
                        Fault::new(format!(
                            "{} names no {}: there are {} so far, counted from 1",
                            quoted(word),
                            KINDS[kind],
                            counts[kind]
                        ))
                    })?;
                    if corner[kind] >= self.greatest[kind].0 {
                        self.greatest[kind] = (corner[kind] + 1, line);
                    }
                }
            }
            self.element.push(corner);
        }
        if self.element.len() < topology.corners() {
            context
                .notice("faces with fewer than three corners, and lines with fewer than two, are left out");
            return Ok(());
        }

        let normals = if self.element.iter().all(|corner| corner[2] != ABSENT) {
            Normals::Given
        } else if self.smoothing != 0 && topology == Topology::TriangleList {
            self.element.iter_mut().for_each(|corner| corner[2] = self.smoothing);
            Normals::Smooth
        } else {
            self.element.iter_mut().for_each(|corner| corner[2] = ABSENT);
            Normals::Flat
        };
        let key = Key {
            object: self.contents.objects.len() - 1,
            material: self.material,
            topology,
            normals,
            has_twins: false,
        };
        let batches = &mut self.contents.batches;
        if batches.get(self.last_batch).is_none_or(|batch| batch.key != key) {
            self.last_batch = *self.batch_places.entry(key).or_insert_with(|| {
                batches.push(Batch::new(key));
                batches.len() - 1
            });
        }
        batches[self.last_batch].push(&self.element);
        Ok(())
    }
}

/// Statements of the format that change nothing in a picture of its polygons.
const OF_NO_EFFECT: &[&str] = &[
    "vp",
    "cstype",
    "deg",
    "bmat",
    "step",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
    "mg",
    "bevel",
    "c_interp",
    "d_interp",
    "lod",
    "maplib",
    "usemap",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
];

/// An index from 1, or from the end if it is negative, as one from 0.
#[inline]
fn index(digits: &[u8], count: usize) -> Option<u32> {
    let given: i64 = str::from_utf8(digits).ok()?.parse().ok()?;
    u32::try_from(if given < 0 { given + count as i64 } else { given - 1 })
        .ok()
        .filter(|&index| index != ABSENT)
}

/// Blender names itself in the first comment of an OBJ or MTL file.
pub(super) fn is_from_blender(text: &str) -> bool {
    lines(text).take(3).any(|line| line.trim_start().starts_with('#') && line.contains("Blender"))
}
