//! An indexed face set, as PLY, OFF, 3MF and FBX have: polygons with attributes and materials of their own.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};

use super::context::Context;
use super::error::{At, Result};
use super::polygon::Triangulator;
use super::twins::{Twins, outline_key};
use crate::scene::MeshData;

/// A vertex that is split more often than this is no longer searched for a corner's equal.
const MOST_SPLITS: usize = 8;
const NONE: u32 = u32::MAX;

/// Polygons over some vertices.
#[derive(Default)]
pub(super) struct FaceSet {
    /// Each corner's vertex, which must exist.
    pub corners: Vec<u32>,
    /// Each face's number of corners.
    pub sizes: Vec<u32>,
    /// Each face's number in the caller's list. Faces past the end have 0.
    pub materials: Vec<u32>,
    /// These have an item for each corner, and then replace the vertices' own, or are empty.
    pub normals: Vec<Vec3>,
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec<Vec2>>,
}

/// What the faces of one mesh share.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subset {
    pub material: usize,
    /// Whether other faces lie back to back with them.
    pub has_twins: bool,
}

impl FaceSet {
    pub fn add_face(&mut self, corners: impl IntoIterator<Item = u32>) {
        let start = self.corners.len();
        self.corners.extend(corners);
        self.sizes.push((self.corners.len() - start) as u32);
    }

    /// Gives the last face's corners these colours, in a cycle. Earlier faces that had none are white.
    pub fn color_last_face(&mut self, colors: &[Vec4]) {
        let size = self.sizes.last().map_or(0, |&size| size as usize);
        self.colors.resize(self.corners.len() - size, Vec4::ONE);
        self.colors.extend(colors.iter().cycle().take(size));
    }

    /// Gives the last face's corners the first set of coordinates. Those that are left have zeros.
    pub fn map_last_face(&mut self, uvs: impl IntoIterator<Item = Vec2>) {
        let size = self.sizes.last().map_or(0, |&size| size as usize);
        self.uvs.resize_with(1, Vec::new);
        self.uvs[0].resize(self.corners.len() - size, Vec2::ZERO);
        self.uvs[0].extend(uvs.into_iter().take(size));
    }

    /// A triangle list for each material.
    pub fn into_meshes(
        mut self,
        context: &Context<'_>,
        vertices: MeshData,
    ) -> Result<Vec<(Subset, MeshData)>> {
        if !self.colors.is_empty() {
            self.colors.resize(self.corners.len(), Vec4::ONE);
        }
        self.uvs.iter_mut().for_each(|set| set.resize(self.corners.len(), Vec2::ZERO));
        if self.sizes.iter().any(|&size| size < 3) {
            context.notice("faces with fewer than three corners are left out");
        }
        let mut subsets = self.triangulate(&vertices)?;
        if subsets.len() == 1
            && self.normals.is_empty()
            && self.colors.is_empty()
            && self.uvs.is_empty()
            && let Some((subset, mut corners)) = subsets.pop_last()
        {
            corners.iter_mut().for_each(|corner| *corner = self.corners[*corner as usize]);
            return Ok(vec![(subset, MeshData { indices: Some(corners), ..vertices })]);
        }
        let mut last_uses = vec![NONE; vertices.positions.len()];
        let mesh = |(subset, corners): (Subset, Vec<u32>)| {
            let (distinct, indices) = self.weld(&corners, &mut last_uses);
            context.spend(distinct.len(), 48 + vertices.morph_targets.len() * 24)?;
            Ok((subset, MeshData { indices: Some(indices), ..self.vertices_at(&distinct, &vertices) }))
        };
        subsets.into_iter().map(mesh).collect()
    }

    /// Each subset's triangles, as indices in `corners`.
    fn triangulate(&self, vertices: &MeshData) -> Result<BTreeMap<Subset, Vec<u32>>> {
        let faces = || {
            let starts = self.sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)));
            starts.zip(&self.sizes).map(|(start, &size)| {
                let corners = self.corners[start as usize..][..size as usize].iter();
                (start, corners.map(|&index| vertices.positions[index as usize].as_dvec3()))
            })
        };
        let is_uniform = self.materials.windows(2).all(|pair| pair[0] == pair[1])
            && [&self.colors, &vertices.colors].iter().all(|colors| colors.is_empty())
            && [&self.uvs, &vertices.uvs].iter().all(|uvs| uvs.is_empty());
        // Twins that look alike need no telling apart.
        let twins = if is_uniform {
            Twins::default()
        } else {
            Twins::among(faces().map(|(_, points)| outline_key(points)).collect())
        };
        let (mut subsets, mut triangulator) = (BTreeMap::<_, Vec<u32>>::new(), Triangulator::default());
        for (face, (start, points)) in faces().enumerate().filter(|(_, (_, points))| points.len() >= 3) {
            let material = *self.materials.get(face).unwrap_or(&0) as usize;
            let subset =
                subsets.entry(Subset { material, has_twins: twins.contains(points.clone()) }).or_default();
            subset.extend(
                triangulator.run(points).at(|| format!("face {face}"))?.iter().map(|corner| start + corner),
            );
        }
        Ok(subsets)
    }

    /// The corners that differ in their vertex or attributes, and indices into them. `last_uses` is
    /// working memory for each vertex, and is left as it was.
    fn weld(&self, corners: &[u32], last_uses: &mut [u32]) -> (Vec<u32>, Vec<u32>) {
        let are_alike = |a: usize, b: usize| {
            self.normals.get(a) == self.normals.get(b)
                && self.colors.get(a) == self.colors.get(b)
                && self.uvs.iter().all(|set| set[a] == set[b])
        };
        // Each distinct corner links to the one before it at the same vertex.
        let (mut distinct, mut earlier) = (Vec::<u32>::new(), Vec::<u32>::new());
        let index = |&corner: &u32| {
            let last = &mut last_uses[self.corners[corner as usize] as usize];
            let chain = std::iter::successors(Some(*last), |&index| earlier.get(index as usize).copied());
            let mut candidates = chain.take_while(|&index| index != NONE).take(MOST_SPLITS);
            candidates
                .find(|&index| are_alike(distinct[index as usize] as usize, corner as usize))
                .unwrap_or_else(|| {
                    earlier.push(std::mem::replace(last, distinct.len() as u32));
                    distinct.push(corner);
                    *last
                })
        };
        let indices = corners.iter().map(index).collect();
        distinct.iter().for_each(|&corner| last_uses[self.corners[corner as usize] as usize] = NONE);
        (distinct, indices)
    }

    fn vertices_at(&self, corners: &[u32], vertices: &MeshData) -> MeshData {
        fn pick<T: Copy>(list: &[T], picks: &[u32]) -> Vec<T> {
            picks.iter().map(|&pick| list[pick as usize]).collect()
        }
        let mut data = vertices.picked(&pick(&self.corners, corners));
        if !self.normals.is_empty() {
            data.normals = pick(&self.normals, corners);
        }
        if !self.colors.is_empty() {
            data.colors = pick(&self.colors, corners);
        }
        if !self.uvs.is_empty() {
            data.uvs = self.uvs.iter().map(|set| pick(set, corners)).collect();
        }
        data
    }
}
