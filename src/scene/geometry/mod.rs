//! Meshes: their data, the built-in shapes, and posing.

mod bounds;
mod data;
mod mesh;
mod pose;
mod shapes;

pub use bounds::Bounds;
pub use data::{Influence, MeshData, MorphTarget};
pub use mesh::Mesh;
pub use pose::Skin;

pub(super) use pose::{Posed, normal_matrix, posed};
