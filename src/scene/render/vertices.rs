//! The vertex function that the built-in shaders share.

use super::eye::{Eye, InstanceTransform};
use crate::prelude::*;
use crate::scene::Mesh;

/// The streams that a shader reads. An empty one is left out of its varyings.
#[derive(Clone, Copy)]
pub(super) struct Vertices<'a> {
    positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub tangents: &'a [Vec4],
    transforms: &'a [InstanceTransform],
    lens: [Vec4; 2],
}

impl<'a> Vertices<'a> {
    pub fn new(mesh: &'a Mesh, transforms: &'a [InstanceTransform], eye: &Eye) -> Self {
        let lens = [eye.lens.scale.as_vec4(), eye.lens.offset.as_vec4()];
        Self {
            positions: mesh.positions(),
            normals: mesh.normals(),
            tangents: mesh.tangents(),
            transforms,
            lens,
        }
    }
}

shader!(
    /// A point of a surface, in eye space.
    pub(super) struct SurfaceFrame<L: Lanes> {
        pub position: Float3<L>,
        pub normal: Option<Float3<L>>,
        pub tangent: Option<Float4<L>>,
    }

    /// The vertex's item, if the stream has any.
    pub(super) fn read_any<L: Lanes, T: Element>(vertex: &Vertex<L>, items: &[T]) -> Option<T::Lanes<L>> {
        if items.is_empty() { None } else { Some(vertex.read(items)) }
    }

    fn apply<L: Lanes>([x, y, z]: [Float4<L>; 3], vector: Float3<L>) -> [Float3<L>; 2] {
        [float3(x.xyz().dot(vector), y.xyz().dot(vector), z.xyz().dot(vector)), float3(x.w, y.w, z.w)]
    }

    impl Vertices<'_> {
        /// A vector times the instance's matrix for positions or for normals, and that matrix's last column.
        pub fn multiply<L: Lanes>(&self, vertex: &Vertex<L>, pick: impl Fn(&InstanceTransform) -> &[Vec4; 3], vector: Float3<L>) -> [Float3<L>; 2] {
            if let [only] = self.transforms {
                let [x, y, z] = *pick(only);
                return apply([Float4::splat(x), Float4::splat(y), Float4::splat(z)], vector);
            }
            let rows = [
                vertex.read_instance(self.transforms.field(|transform| &pick(transform)[0])),
                vertex.read_instance(self.transforms.field(|transform| &pick(transform)[1])),
                vertex.read_instance(self.transforms.field(|transform| &pick(transform)[2])),
            ];
            apply(rows, vector)
        }

        /// The position in clip space and in eye space.
        pub fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float3<L>) {
            let [turned, shift] = self.multiply(vertex, |transform| &transform.positions, vertex.read(self.positions));
            let position = turned + shift;
            (position.extend(position.z) * self.lens[0] + self.lens[1], position)
        }

        pub fn frame<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, SurfaceFrame<L>) {
            let (clip, position) = self.position(vertex);
            let mut frame = SurfaceFrame { position, normal: None, tangent: None };
            if let Some(normal) = read_any(vertex, self.normals) {
                frame.normal = Some(self.multiply(vertex, |transform| &transform.normals, normal)[0]);
            }
            if let Some(tangent) = read_any(vertex, self.tangents) {
                let [along, _] = self.multiply(vertex, |transform| &transform.positions, tangent.xyz());
                let [_, beside] = self.multiply(vertex, |transform| &transform.normals, tangent.xyz());
                // As MikkTSpace defines it, both have unit length here and are not normalised again.
                frame.tangent = Some((along * beside.y).normalize().extend(tangent.w * beside.x));
                if let Some(normal) = &mut frame.normal {
                    *normal = normal.normalize();
                }
            }
            (clip, frame)
        }
    }
);
