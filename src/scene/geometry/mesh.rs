//! A checked mesh, with what drawing needs worked out once.

use std::sync::OnceLock;

use bytemuck::cast_slice;
use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::data::for_each_list;
use super::{Bounds, MeshData, Splat};
use crate::error::{Error, Result};
use crate::residency::Leases;
use crate::{Draw, IndexBuffer, Topology};

/// Fewer vertices than this are not worth another thread's time.
const VERTICES_PER_TASK: usize = 1 << 15;

/// Whether the few points that lie far from the rest of a cloud count.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scene) enum Outliers {
    Included,
    Ignored,
}

/// Vertices and how they are joined. To change one, change its [`Self::to_data`] and make another.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// On the lists that shaders read.
    leases: Leases,
    /// Its indices have moved to `indices`.
    pub(in crate::scene) data: MeshData,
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
        if !data.splats.is_empty() && (data.topology != Topology::PointList || data.indices.is_some()) {
            return Err(Error::State(crate::StateError::SplatTopology));
        }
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

    /// A copy to pose, without the morph targets and joint weights that posing reads.
    pub(in crate::scene) fn rigid_copy(&self) -> Self {
        let MeshData {
            topology, origin, positions, normals, tangents, uvs, colors, splats, harmonics, ..
        } = &self.data;
        let data = MeshData {
            topology: *topology,
            origin: *origin,
            positions: positions.clone(),
            normals: normals.clone(),
            tangents: tangents.clone(),
            uvs: uvs.clone(),
            colors: colors.clone(),
            splats: splats.clone(),
            harmonics: harmonics.clone(),
            ..MeshData::default()
        };
        let (indices, used) = (self.indices.clone(), self.used.clone());
        Self {
            leases: Leases::default(),
            data,
            indices,
            used,
            local_bounds: self.local_bounds,
            area: OnceLock::new(),
        }
    }

    /// What posing it costs: the bytes of the copy, and the vertices that are moved, once for each
    /// morph target that these weights, or else any, may use. It is nothing for a mesh that cannot be posed.
    #[cfg(feature = "formats")]
    pub(crate) fn pose_cost(&self, morph_weights: Option<&[f32]>) -> [usize; 2] {
        let MeshData { positions, influences, morph_targets, uvs, .. } = &self.data;
        if influences.is_empty() && morph_targets.is_empty() {
            return [0; 2];
        }
        let lists = [
            cast_slice::<_, u8>(positions),
            cast_slice(self.normals()),
            cast_slice(self.tangents()),
            cast_slice(self.colors()),
        ];
        let lists = lists.into_iter().chain(uvs.iter().map(|set| cast_slice(set)));
        let active = |weights: &[f32]| {
            weights.iter().take(morph_targets.len()).filter(|&&weight| weight != 0.0).count()
        };
        let targets = morph_weights.map_or(morph_targets.len(), active);
        let indices = self.indices.as_ref().map_or(0, IndexBuffer::len);
        [lists.map(<[u8]>::len).sum::<usize>() + indices * 4, positions.len() * (targets + influences.len())]
    }

    pub(in crate::scene) fn measure(&mut self) {
        let [x, y, z] = DVec3::AXES;
        let reach = self.reach([-x, -y, -z, x, y, z], Outliers::Included);
        let bounds = Bounds { min: 0.0 - DVec3::from_slice(&reach), max: DVec3::from_slice(&reach[3..]) };
        self.local_bounds = Some(bounds).filter(|bounds| bounds.size().is_finite()).unwrap_or_default();
    }

    /// For each direction, the greatest dot product with a finite position that is used.
    pub(in crate::scene) fn reach<const N: usize>(
        &self,
        directions: [DVec3; N],
        outliers: Outliers,
    ) -> [f64; N] {
        let MeshData { positions, splats, topology, .. } = &self.data;
        // A capture of splats has a far sky and stray blobs, which are a larger share of it.
        let share = if splats.is_empty() { 0.02 } else { 0.05 };
        let fences = (outliers == Outliers::Ignored && *topology == Topology::PointList)
            .then(|| Bounds::fences(positions.len(), |index| positions[index].into(), share))
            .flatten();
        let vertex = |(index, position): (usize, &Vec3)| {
            let point = position.as_dvec3();
            let is_used = self.used.as_ref().is_none_or(|used| used[index]);
            if !is_used || !point.is_finite() || fences.is_some_and(|fences| !fences.contains(point)) {
                return None;
            }
            let Some(splat) = splats.get(index) else {
                return Some(directions.map(|direction| direction.dot(point)));
            };
            let most = fences.map_or(f64::INFINITY, |fences| fences.size().length() / 16.0);
            Some(directions.map(|direction| {
                direction.dot(point) + splat.reach(direction).min(most * direction.length())
            }))
        };
        let greater =
            |a: [f64; N], b: [f64; N]| std::array::from_fn(|i| if b[i] > a[i] { b[i] } else { a[i] });
        let stretch = |(index, positions): (usize, &[Vec3])| {
            (index * VERTICES_PER_TASK..).zip(positions).filter_map(vertex).reduce(greater)
        };
        let stretches = positions.par_chunks(VERTICES_PER_TASK).enumerate();
        stretches.filter_map(stretch).reduce_with(greater).unwrap_or([f64::NEG_INFINITY; N])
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
        let topology = self.data.topology;
        let count = self.indices.as_ref().map_or(self.data.positions.len(), IndexBuffer::len);
        (count + topology.step()).saturating_sub(topology.corners()) / topology.step()
    }

    /// The box around the vertices that are used.
    pub fn bounds(&self) -> Bounds {
        Bounds {
            min: self.local_bounds.min + self.data.origin,
            max: self.local_bounds.max + self.data.origin,
        }
    }

    /// Each vertex's position, less the mesh's origin.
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

    /// Each point's Gaussian splat, if it has them.
    pub fn splats(&self) -> &[Splat] {
        &self.data.splats
    }

    pub(in crate::scene) fn harmonics(&self) -> &[Vec<Vec3>] {
        &self.data.harmonics
    }

    /// The vertex at an offset into its indices or, without them, of that number.
    pub(in crate::scene) fn vertex_at(&self, offset: usize) -> Option<Vec3> {
        let index = self.indices.as_ref().map_or(offset, |indices| indices.get(offset) as usize);
        self.data.positions.get(index).copied()
    }

    /// Each vertex's colour, if it has them.
    pub fn colors(&self) -> &[Vec4] {
        &self.data.colors
    }
}
