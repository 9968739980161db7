//! The vertex function that the built-in shaders share.

use super::eye::{Eye, Placement};
use crate::prelude::*;
use crate::scene::Mesh;

/// The streams that a shader reads. An empty one is left out of its varyings.
#[derive(Clone, Copy)]
pub(super) struct Vertices<'a> {
    positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub tangents: &'a [Vec4],
    placements: &'a [Placement],
    lens: [Vec4; 2],
}

impl<'a> Vertices<'a> {
    pub fn new(mesh: &'a Mesh, placements: &'a [Placement], eye: &Eye) -> Self {
        let lens = [eye.lens.scale.as_vec4(), eye.lens.offset.as_vec4()];
        Self {
            positions: mesh.positions(),
            normals: mesh.normals(),
            tangents: mesh.tangents(),
            placements,
            lens,
        }
    }
}

shader!(
    /// A point of a surface, in eye space.
    pub(super) struct Place<L: Lanes> {
        pub position: Float3<L>,
        pub normal: Option<Float3<L>>,
        pub tangent: Option<Float4<L>>,
    }

    /// The vertex's item, if the stream has any.
    pub(super) fn read_any<L: Lanes, T: Element>(vertex: &Vertex<L>, items: &[T]) -> Option<T::Lanes<L>> {
        if items.is_empty() { None } else { Some(vertex.read(items)) }
    }

    fn apply<L: Lanes>([x, y, z]: &[Float4<L>; 3], vector: Float3<L>) -> Float3<L> {
        float3(x.xyz().dot(vector), y.xyz().dot(vector), z.xyz().dot(vector))
    }

    impl Vertices<'_> {
        /// The rows of the instance's matrix for positions or for normals.
        pub fn rows<L: Lanes>(&self, vertex: &Vertex<L>, pick: impl Fn(&Placement) -> &[Vec4; 3]) -> [Float4<L>; 3] {
            if let [only] = self.placements {
                let [x, y, z] = *pick(only);
                return [Float4::splat(x), Float4::splat(y), Float4::splat(z)];
            }
            [
                vertex.read_instance(self.placements.field(|placement| &pick(placement)[0])),
                vertex.read_instance(self.placements.field(|placement| &pick(placement)[1])),
                vertex.read_instance(self.placements.field(|placement| &pick(placement)[2])),
            ]
        }

        /// The position in clip space and in eye space.
        pub fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float3<L>) {
            let rows = self.rows(vertex, |placement| &placement.positions);
            let position = apply(&rows, vertex.read(self.positions)) + float3(rows[0].w, rows[1].w, rows[2].w);
            (position.extend(position.z) * self.lens[0] + self.lens[1], position)
        }

        pub fn place<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Place<L>) {
            let (clip, position) = self.position(vertex);
            let mut place = Place { position, normal: None, tangent: None };
            if let Some(normal) = read_any(vertex, self.normals) {
                let rows = self.rows(vertex, |placement| &placement.normals);
                place.normal = Some(apply(&rows, normal));
                if let Some(tangent) = read_any(vertex, self.tangents) {
                    let along = apply(&self.rows(vertex, |placement| &placement.positions), tangent.xyz());
                    place.tangent = Some((along * rows[1].w).extend(tangent.w * rows[0].w));
                }
            }
            (clip, place)
        }
    }
);
