//! Meshes: their data, the built-in shapes, and posing.

mod bounds;
mod data;
mod mesh;
mod pose;
mod shapes;
mod splat;

pub use bounds::Bounds;
pub use data::{Influence, MeshData, MorphTarget};
pub use mesh::Mesh;
pub use pose::Skin;
pub use splat::Splat;

pub(super) use mesh::Outliers;
pub(super) use pose::{Pose, Posed, normal_matrix};
pub(super) use splat::harmonics;
