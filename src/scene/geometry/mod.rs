//! Meshes: their data and the built-in shapes.

mod bounds;
mod data;
mod mesh;
mod shapes;
mod splat;

pub use bounds::Bounds;
pub use data::{Influence, MeshData, MorphTarget};
pub use mesh::Mesh;
pub use splat::Splat;

pub(super) use mesh::Outliers;
pub(super) use splat::harmonics;
