//! A mesh's data while it is being made or changed.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::Bounds;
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
    /// Each vertex's place.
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
}

/// Runs `$body` with `$list` as each list of vertex attributes in turn, and `$name` as its name.
macro_rules! for_each_list {
    ($data:expr, |$name:pat_param, $list:ident| $body:expr) => {{
        let MeshData { positions, normals, tangents, uvs, colors, influences, morph_targets, .. } = $data;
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
        for $crate::scene::MorphTarget { positions, normals, tangents } in morph_targets {
            for ($name, $list) in std::iter::repeat("morph offsets").zip([positions, normals, tangents]) {
                $body;
            }
        }
    }};
}
pub(super) use for_each_list;

impl MeshData {
    /// Sets the origin and positions from precise ones, keeping the most that `f32` can.
    pub fn set_positions(&mut self, positions: impl Iterator<Item = DVec3> + Clone) {
        self.origin = Bounds::around(positions.clone()).map_or(DVec3::ZERO, Bounds::center);
        self.positions = positions.map(|position| (position - self.origin).as_vec3()).collect();
    }

    /// Replaces the vertices with copies of those listed, and leaves the indices alone.
    ///
    /// # Panics
    /// If one of them does not exist.
    pub fn pick_vertices(&mut self, picks: &[u32]) {
        for_each_list!(self, |_, list| if !list.is_empty() {
            *list = picks.iter().map(|&pick| list[pick as usize]).collect();
        });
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
