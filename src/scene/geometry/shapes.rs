//! The built-in meshes. Each is centred on the origin and 1 across, and has normals and UVs.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Mesh, MeshData};
use crate::Topology;

/// Counts of slices, rings and cells are held to this.
const MOST_STEPS: u32 = 4096;

/// The point at `turns` of the way round the unit circle. Whole turns agree exactly.
fn around(turns: f32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(turns.fract() * TAU);
    vec2(cosine, sine)
}

/// Triangles in the making.
#[derive(Default)]
struct Builder {
    data: MeshData,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

impl Builder {
    fn vertex(&mut self, uv: Vec2, (position, normal): (Vec3, Vec3)) {
        self.data.positions.push(position);
        self.data.normals.push(normal);
        self.uvs.push(uv);
    }

    /// Adds a grid of cells. Its front is the side from which u runs right and v down.
    fn sheet(mut self, [across, down]: [u32; 2], position_and_normal: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        for row in 0..=down {
            for column in 0..=across {
                let uv = vec2(column as f32 / across as f32, row as f32 / down as f32);
                let here = self.uvs.len() as u32;
                self.vertex(uv, position_and_normal(uv));
                if row < down && column < across {
                    let below = here + across + 1;
                    self.indices.extend([here, here + 1, below + 1, here, below + 1, below]);
                }
            }
        }
        self
    }

    /// Adds a unit square, `lift` along its normal from the origin.
    fn square(self, normal: Vec3, up: Vec3, lift: f32) -> Self {
        let right = normal.cross(up);
        self.sheet([1, 1], |uv| (right * (uv.x - 0.5) + up * (0.5 - uv.y) + normal * lift, normal))
    }

    fn finish(self) -> Mesh {
        let data = MeshData { uvs: vec![self.uvs], indices: Some(self.indices), ..self.data };
        Mesh::new(data).expect("a built-in shape is consistent")
    }
}

/// The built-in shapes. Counts are held between the least that makes the shape and 4096.
impl Mesh {
    /// A square in the xy plane that faces -z, towards a camera that looks along +z.
    pub fn quad() -> Self {
        Builder::default().square(Vec3::NEG_Z, Vec3::Y, 0.0).finish()
    }

    /// A square in the xz plane that faces +y.
    pub fn plane() -> Self {
        Builder::default().square(Vec3::Y, Vec3::Z, 0.0).finish()
    }

    /// A fan of triangles in the xy plane that faces -z.
    pub fn circle(slices: u32) -> Self {
        let (slices, mut fan) = (slices.clamp(3, MOST_STEPS), Builder::default());
        let rim = (0..slices).map(|slice| around(slice as f32 / slices as f32) / 2.0);
        for point in std::iter::once(Vec2::ZERO).chain(rim) {
            fan.vertex(vec2(0.5 + point.x, 0.5 - point.y), (point.extend(0.0), Vec3::NEG_Z));
        }
        fan.indices = (1..=slices).flat_map(|slice| [0, slice % slices + 1, slice]).collect();
        fan.finish()
    }

    /// A cube with the whole texture on each face.
    pub fn cube() -> Self {
        let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let up = |normal: Vec3| if normal.y == 0.0 { Vec3::Y } else { Vec3::Z };
        normals.fold(Builder::default(), |cube, normal| cube.square(normal, up(normal), 0.5)).finish()
    }

    /// A sphere with its poles on the y axis.
    pub fn sphere(slices: u32, rings: u32) -> Self {
        let point = |uv: Vec2| {
            let (outwards, (sine, cosine)) = (around(uv.x), libm::sincosf(uv.y * PI));
            let normal = vec3(outwards.x * sine.max(0.0), cosine, outwards.y * sine.max(0.0));
            (normal / 2.0, normal)
        };
        Builder::default().sheet([slices.clamp(3, MOST_STEPS), rings.clamp(2, MOST_STEPS)], point).finish()
    }

    /// A ring about the y axis, made of a tube that is `thickness` across.
    pub fn torus(thickness: f32, slices: u32, sides: u32) -> Self {
        let point = |uv: Vec2| {
            let (outwards, tube) = (around(uv.x), around(uv.y));
            let outwards = vec3(outwards.x, 0.0, outwards.y);
            let normal = outwards * tube.x - Vec3::Y * tube.y;
            ((outwards * (1.0 - thickness) + normal * thickness) / 2.0, normal)
        };
        Builder::default().sheet([slices, sides].map(|count| count.clamp(3, MOST_STEPS)), point).finish()
    }

    /// Lines that cut a square in the xz plane into cells. It has only positions.
    pub fn grid(cells: u32) -> Self {
        let cells = cells.clamp(1, MOST_STEPS);
        let ends =
            |at: f32| [vec3(at, 0.0, -0.5), vec3(at, 0.0, 0.5), vec3(-0.5, 0.0, at), vec3(0.5, 0.0, at)];
        let positions = (0..=cells).flat_map(|line| ends(line as f32 / cells as f32 - 0.5)).collect();
        Self::new(MeshData { topology: Topology::LineList, positions, ..MeshData::default() })
            .expect("it has only positions")
    }
}
