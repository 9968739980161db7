//! From corners with three indices each to meshes with one.

use std::collections::HashMap;

use glam::{DVec3, Vec4};

use super::parse::{ABSENT, Batch, Contents, Corner, Normals};
use crate::Topology;
use crate::formats::context::Context;
use crate::formats::error::{At, Result};
use crate::formats::normals::area_normal;
use crate::formats::polygon::Triangulator;
use crate::scene::{Bounds, MeshData};

pub(super) struct Builder<'a> {
    contents: &'a Contents,
    /// Shared by all the meshes, so that they meet without cracks.
    origin: DVec3,
    colors: Vec<Vec4>,
    /// The normal of each position in each smoothing group.
    smoothed: HashMap<[u32; 2], DVec3>,
    /// For each position, the first vertex of the current mesh that uses it.
    first_uses: Vec<u32>,
    triangulator: Triangulator,
}

impl<'a> Builder<'a> {
    pub fn new(context: &Context<'_>, contents: &'a Contents) -> Result<Self> {
        context.spend(contents.batches.iter().map(|batch| batch.corners.len()).sum(), 16)?;
        let position = |corner: &Corner| contents.positions[corner[0] as usize];
        let mut smoothed = HashMap::<_, DVec3>::new();
        for face in contents
            .batches
            .iter()
            .filter(|batch| batch.key.normals == Normals::Smooth)
            .flat_map(Batch::elements)
        {
            let fan = face.windows(2).map(|pair| area_normal([&face[0], &pair[0], &pair[1]].map(position)));
            let normal: DVec3 = fan.sum();
            face.iter().for_each(|corner| *smoothed.entry([corner[0], corner[2]]).or_default() += normal);
        }

        let mut colors = contents.colors.clone();
        if colors.iter().any(|color| color.max_element() > 2.0) {
            colors.iter_mut().for_each(|color| *color = (color.truncate() / 255.0).extend(1.0));
        }
        context.decode_colors(&mut colors);
        let used = contents.batches.iter().flat_map(|batch| &batch.corners).map(position);
        let origin = Bounds::around(used).map_or(DVec3::ZERO, Bounds::center);
        let first_uses = vec![ABSENT; contents.positions.len()];
        Ok(Self { contents, origin, colors, smoothed, first_uses, triangulator: Triangulator::default() })
    }

    pub fn mesh(&mut self, batch: &Batch) -> Result<MeshData> {
        let (vertices, indices) = self.weld(batch)?;
        let Contents { positions, uvs, normals, .. } = self.contents;
        let mut data = MeshData {
            topology: batch.key.topology,
            indices: Some(indices),
            origin: self.origin,
            ..MeshData::default()
        };
        data.positions =
            vertices.iter().map(|vertex| (positions[vertex[0] as usize] - self.origin).as_vec3()).collect();
        if !self.colors.is_empty() {
            data.colors = vertices
                .iter()
                .map(|vertex| *self.colors.get(vertex[0] as usize).unwrap_or(&Vec4::ONE))
                .collect();
        }
        if vertices.iter().any(|vertex| (vertex[1] as usize) < uvs.len()) {
            data.uvs = vec![
                vertices
                    .iter()
                    .map(|vertex| uvs.get(vertex[1] as usize).copied().unwrap_or_default())
                    .collect(),
            ];
        }
        data.normals = match batch.key.normals {
            Normals::Given => vertices
                .iter()
                .map(|vertex| normals.get(vertex[2] as usize).copied().unwrap_or_default())
                .collect(),
            Normals::Smooth => vertices
                .iter()
                .map(|vertex| self.smoothed[&[vertex[0], vertex[2]]].normalize_or_zero().as_vec3())
                .collect(),
            Normals::Flat => Vec::new(),
        };
        Ok(data)
    }

    /// The distinct corners, and the primitives' indices into them.
    fn weld(&mut self, batch: &Batch) -> Result<(Vec<Corner>, Vec<u32>)> {
        let Self { contents, first_uses, triangulator, .. } = self;
        // Most positions have one vertex. Only the others need the map.
        let (mut vertices, mut others) = (Vec::<Corner>::new(), HashMap::new());
        let mut vertex_of = |corner: Corner| {
            let (first, next) = (&mut first_uses[corner[0] as usize], vertices.len() as u32);
            let vertex = match vertices.get(*first as usize) {
                None => *{
                    *first = next;
                    first
                },
                Some(vertex) if *vertex == corner => *first,
                Some(_) => *others.entry(corner).or_insert(next),
            };
            vertices.extend((vertex == next).then_some(corner));
            vertex
        };
        let mut indices = Vec::with_capacity(batch.corners.len());
        for element in batch.elements() {
            match batch.key.topology {
                Topology::TriangleList => {
                    let corners = triangulator
                        .run(element.iter().map(|corner| contents.positions[corner[0] as usize]))
                        .at(|| format!("the face that starts at vertex {}", element[0][0] + 1))?;
                    indices.extend(corners.iter().map(|&corner| vertex_of(element[corner as usize])));
                }
                Topology::LineList => {
                    indices.extend(element.windows(2).flatten().map(|&corner| vertex_of(corner)))
                }
                _ => indices.extend(element.iter().map(|&corner| vertex_of(corner))),
            }
        }
        vertices.iter().for_each(|vertex| first_uses[vertex[0] as usize] = ABSENT);
        Ok((vertices, indices))
    }
}
