//! A checked mesh, with what drawing needs worked out once.

use std::sync::OnceLock;

use bytemuck::cast_slice;
use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::data::for_each_list;
use super::{Bounds, MeshData};
use crate::error::{Error, Result};
use crate::shader::Leases;
use crate::{Draw, IndexBuffer, Topology};

/// Fewer vertices than this are not worth another thread's time.
const VERTICES_PER_TASK: usize = 1 << 15;

/// Vertices and how they are joined. To change one, change its [`Self::to_data`] and make another.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// On the lists that shaders read.
    leases: Leases,
    /// Its indices have moved to `indices`.
    pub(super) data: MeshData,
    indices: Option<IndexBuffer>,
    /// Whether each vertex is used, unless all are.
    used: Option<Vec<bool>>,
    /// Around the positions, without the origin.
    pub(in crate::scene) local_bounds: Bounds,
    area: OnceLock<f64>,
}

impl Mesh {
    /// Checks the lists' lengths and the indices.
    pub fn new(mut data: MeshData) -> Result<Self> {
        let vertex_count = data.positions.len();
        for_each_list!(&data, |what, list| if ![0, vertex_count].contains(&list.len()) {
            return Err(Error::Length { what, found: list.len(), expected: vertex_count as u64 });
        });
        let mut used = None;
        if let Some(indices) = &data.indices {
            let mut marks = vec![false; vertex_count];
            for (at, &index) in indices.iter().enumerate() {
                match marks.get_mut(index as usize) {
                    Some(mark) => *mark = true,
                    None if index == u32::MAX => {}
                    None => return Err(Error::IndexOutOfRange { at, vertex: index.into(), vertex_count }),
                }
            }
            used = Some(marks).filter(|marks| marks.contains(&false));
        }
        let indices = data.indices.take().map(IndexBuffer::from);
        let mut mesh = Self {
            leases: Leases::default(),
            data,
            indices,
            used,
            local_bounds: Bounds::default(),
            area: OnceLock::new(),
        };
        mesh.measure();
        Ok(mesh)
    }

    pub(super) fn measure(&mut self) {
        self.area.take();
        self.leases = Leases::default();
        let around = |points: &mut dyn Iterator<Item = DVec3>| Bounds::around(points);
        self.local_bounds = self.reduce_positions(around, Bounds::union).unwrap_or_default();
    }

    /// For each direction, the greatest dot product with a finite position that is used.
    pub(in crate::scene) fn reach<const N: usize>(&self, directions: [DVec3; N]) -> [f64; N] {
        let greater =
            |a: [f64; N], b: [f64; N]| std::array::from_fn(|i| if b[i] > a[i] { b[i] } else { a[i] });
        let stretch = |points: &mut dyn Iterator<Item = DVec3>| {
            let finite = points.filter(|point| point.is_finite());
            finite.map(|point| directions.map(|direction| direction.dot(point))).reduce(greater)
        };
        self.reduce_positions(stretch, greater).unwrap_or([f64::NEG_INFINITY; N])
    }

    /// Sums up stretches of the used positions on all cores, and joins the sums.
    fn reduce_positions<T: Send>(
        &self,
        stretch: impl Fn(&mut dyn Iterator<Item = DVec3>) -> Option<T> + Sync,
        join: impl Fn(T, T) -> T + Sync + Send,
    ) -> Option<T> {
        let stretches = self.data.positions.par_chunks(VERTICES_PER_TASK).enumerate();
        let sums = stretches.filter_map(|(index, positions)| {
            let is_used = |at: usize| self.used.as_ref().is_none_or(|used| used[at]);
            let numbered = (index * VERTICES_PER_TASK..).zip(positions);
            stretch(&mut numbered.filter(|&(at, _)| is_used(at)).map(|(_, position)| position.as_dvec3()))
        });
        sums.reduce_with(join)
    }

    /// Its indices or, without them, its vertices' numbers.
    pub(in crate::scene) fn vertex_order(&self) -> Vec<u32> {
        self.indices.as_ref().map_or_else(
            || (0..self.data.positions.len() as u32).collect(),
            |indices| indices.iter().collect(),
        )
    }

    /// The area of a triangle list, found when it is first wanted.
    pub(in crate::scene) fn area(&self) -> f64 {
        let corner =
            |index: u32| self.data.positions.get(index as usize).copied().unwrap_or_default().as_dvec3();
        let area =
            |&[a, b, c]: &[u32; 3]| (corner(b) - corner(a)).cross(corner(c) - corner(a)).length() / 2.0;
        *self.area.get_or_init(|| self.vertex_order().as_chunks().0.iter().map(area).sum())
    }

    /// A copy of what it was made from.
    pub fn to_data(&self) -> MeshData {
        MeshData {
            indices: self.indices.as_ref().map(|indices| indices.iter().collect()),
            ..self.data.clone()
        }
    }

    /// A draw of the whole mesh. From the first on, a GPU keeps the mesh's lists.
    pub fn draw(&self) -> Draw<'_, 'static> {
        self.leases.hold(|| {
            let MeshData { positions, normals, tangents, colors, uvs, .. } = &self.data;
            let lists =
                [cast_slice(positions), cast_slice(normals), cast_slice(tangents), cast_slice(colors)];
            lists.into_iter().chain(uvs.iter().map(|set| cast_slice(set))).collect()
        });
        let draw = self.indices.as_ref().map_or(Draw::vertices(0..self.data.positions.len()), Draw::indexed);
        draw.topology(self.data.topology)
    }

    /// How its vertices are joined.
    pub fn topology(&self) -> Topology {
        self.data.topology
    }

    /// Its triangles, lines or points. A restart in a strip counts as a vertex.
    pub fn primitive_count(&self) -> usize {
        let (topology, count) =
            (self.data.topology, self.indices.as_ref().map_or(self.data.positions.len(), IndexBuffer::len));
        (count + topology.step()).saturating_sub(topology.corners()) / topology.step()
    }

    /// The box around the vertices that are used.
    pub fn bounds(&self) -> Bounds {
        Bounds {
            min: self.local_bounds.min + self.data.origin,
            max: self.local_bounds.max + self.data.origin,
        }
    }

    /// Each vertex's place, less the mesh's origin.
    pub fn positions(&self) -> &[Vec3] {
        &self.data.positions
    }

    /// Each vertex's normal, if it has them.
    pub fn normals(&self) -> &[Vec3] {
        &self.data.normals
    }

    /// Each vertex's tangent, if it has them.
    pub fn tangents(&self) -> &[Vec4] {
        &self.data.tangents
    }

    /// One set of texture coordinates, if it has that set.
    pub fn uvs(&self, set: usize) -> &[Vec2] {
        self.data.uvs.get(set).map_or(&[], Vec::as_slice)
    }

    /// Each vertex's colour, if it has them.
    pub fn colors(&self) -> &[Vec4] {
        &self.data.colors
    }
}
