//! A mesh's data while it is being made or changed.

use glam::{DVec3, Mat3, Vec2, Vec3, Vec4};

use super::splat::ODD_IN_Z;
use super::{Bounds, Splat};
use crate::Topology;

/// Up to four joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Places in the skin's list of joints.
    pub joints: [u16; 4],
    /// Each one's share.
    pub weights: [f32; 4],
}

/// What one morph target adds to each vertex at full weight. A list may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
    /// Added to each set of texture coordinates.
    pub uvs: Vec<Vec<Vec2>>,
    /// Added to the colours.
    pub colors: Vec<Vec4>,
}

/// What a [`Mesh`](super::Mesh) is made from. A list of attributes is empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// How the vertices are joined. Triangles face the side from which they wind clockwise.
    pub topology: Topology,
    /// The order of the vertices. Without indices they are taken as they come.
    pub indices: Option<Vec<u32>>,
    /// Added to every position, so that a mesh far from the origin keeps its precision.
    pub origin: DVec3,
    /// Each vertex's position.
    pub positions: Vec<Vec3>,
    /// Without normals, triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// The direction of rising u, with the sign of the bitangent in w.
    pub tangents: Vec<Vec4>,
    /// Sets of texture coordinates, from a texture's top left.
    pub uvs: Vec<Vec<Vec2>>,
    /// Linear colours.
    pub colors: Vec<Vec4>,
    /// Sets of joints and weights, for skinning.
    pub influences: Vec<Vec<Influence>>,
    /// Morph targets.
    pub morph_targets: Vec<MorphTarget>,
    /// With these, a point list is drawn as Gaussian splats, whatever its material.
    pub splats: Vec<Splat>,
    /// How the splats' colours vary with the direction of view: a list for each coefficient of the
    /// spherical harmonics of degrees 1 to 3, as far as they are known.
    pub harmonics: Vec<Vec<Vec3>>,
}

/// Runs `$body` with `$list` as each list of vertex attributes in turn, and `$name` as its name.
macro_rules! for_each_list {
    ($data:expr, |$name:pat_param, $list:ident| $body:expr) => {{
        let MeshData {
            positions,
            normals,
            tangents,
            uvs,
            colors,
            influences,
            morph_targets,
            splats,
            harmonics,
            ..
        } = $data;
        for ($name, $list) in [("positions", positions), ("normals", normals)] {
            $body;
        }
        for ($name, $list) in [("tangents", tangents), ("colours", colors)] {
            $body;
        }
        for ($name, $list) in std::iter::repeat("texture coordinates").zip(uvs) {
            $body;
        }
        for ($name, $list) in std::iter::repeat("joint weights").zip(influences) {
            $body;
        }
        for ($name, $list) in [("splats", splats)] {
            $body;
        }
        for ($name, $list) in std::iter::repeat("spherical harmonics").zip(harmonics) {
            $body;
        }
        for $crate::scene::MorphTarget { positions, normals, tangents, uvs, colors } in morph_targets {
            for ($name, $list) in std::iter::repeat("morph offsets").zip([positions, normals, tangents]) {
                $body;
            }
            for ($name, $list) in std::iter::repeat("morph offsets").zip(uvs) {
                $body;
            }
            for ($name, $list) in [("morph offsets", colors)] {
                $body;
            }
        }
    }};
}
pub(super) use for_each_list;

impl MeshData {
    /// Sets the origin and positions from precise ones, keeping the most that `f32` can.
    pub fn set_positions(&mut self, positions: impl Iterator<Item = DVec3> + Clone) {
        let all = Bounds::around(positions.clone()).unwrap_or_default();
        // Outliers could draw the middle so far from the rest that those lose their detail.
        let sample: Vec<DVec3> = positions.clone().step_by(positions.size_hint().0 / 1021 + 1).collect();
        let most = Bounds::fences(sample.len(), |index| sample[index], 0.05);
        let most = most.filter(|most| most.center().distance(all.center()) > most.size().length() * 256.0);
        self.origin = most.unwrap_or(all).center();
        self.positions = positions.map(|position| (position - self.origin).as_vec3()).collect();
    }

    /// Replaces the vertices with copies of those listed, and leaves the indices alone.
    ///
    /// # Panics
    /// If one of them does not exist.
    pub fn pick_vertices(&mut self, picks: &[u32]) {
        *self = Self { indices: self.indices.take(), ..self.picked(picks) };
    }

    /// Copies of the listed vertices, with no indices.
    pub(crate) fn picked(&self, picks: &[u32]) -> Self {
        fn pick<T: Copy>(list: &[T], picks: &[u32]) -> Vec<T> {
            if list.is_empty() { Vec::new() } else { picks.iter().map(|&pick| list[pick as usize]).collect() }
        }
        fn pick_each<T: Copy>(lists: &[Vec<T>], picks: &[u32]) -> Vec<Vec<T>> {
            lists.iter().map(|list| pick(list, picks)).collect()
        }
        let target = |target: &MorphTarget| MorphTarget {
            positions: pick(&target.positions, picks),
            normals: pick(&target.normals, picks),
            tangents: pick(&target.tangents, picks),
            uvs: pick_each(&target.uvs, picks),
            colors: pick(&target.colors, picks),
        };
        Self {
            topology: self.topology,
            indices: None,
            origin: self.origin,
            positions: pick(&self.positions, picks),
            normals: pick(&self.normals, picks),
            tangents: pick(&self.tangents, picks),
            uvs: pick_each(&self.uvs, picks),
            colors: pick(&self.colors, picks),
            influences: pick_each(&self.influences, picks),
            morph_targets: self.morph_targets.iter().map(target).collect(),
            splats: pick(&self.splats, picks),
            harmonics: pick_each(&self.harmonics, picks),
        }
    }

    /// Turns a right-handed mesh into a left-handed one, or back: negates z and reverses the
    /// winding of a triangle list.
    pub fn flip_handedness(&mut self) {
        self.origin.z = -self.origin.z;
        let offsets = self
            .morph_targets
            .iter_mut()
            .flat_map(|to| [&mut to.positions, &mut to.normals, &mut to.tangents]);
        for list in offsets.chain([&mut self.positions, &mut self.normals]) {
            list.iter_mut().for_each(|vector| vector.z = -vector.z);
        }
        for Splat { axes, .. } in &mut self.splats {
            *axes = Mat3::from_diagonal(Vec3::new(1.0, 1.0, -1.0)) * *axes;
        }
        for (_, list) in self.harmonics.iter_mut().enumerate().filter(|(index, _)| ODD_IN_Z.contains(index)) {
            list.iter_mut().for_each(|coefficient| *coefficient = -*coefficient);
        }
        self.tangents.iter_mut().for_each(|tangent| *tangent *= Vec4::new(1.0, 1.0, -1.0, -1.0));
        if self.topology == Topology::TriangleList {
            match &mut self.indices {
                Some(indices) => reverse_triangles(indices),
                None => for_each_list!(self, |_, list| reverse_triangles(list)),
            }
        }
    }
}

fn reverse_triangles<T>(corners: &mut [T]) {
    corners.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
}
