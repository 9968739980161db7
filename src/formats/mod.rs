//! Model files (glTF, OBJ, STL and PLY) and pictures.
//!
//! Files are right-handed, and are converted by negating z: nothing comes out mirrored. Loading
//! never panics on a bad file, and reads nothing outside the model's folder unless told to.

mod assets;
mod context;
mod error;
mod gltf;
mod images;
mod limits;
mod loader;
mod model;
mod normals;
mod obj;
mod plain;
mod ply;
mod polygon;
mod stl;
mod tangents;
mod text;

pub use error::{LoadError, printable};
pub use images::{TextureCache, load_panorama};
pub use limits::Limits;
pub use loader::{ColorSpace, FileFormat, Loader};
pub use model::{Model, from_file_space};
