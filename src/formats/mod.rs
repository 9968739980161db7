//! Model files (glTF, FBX, 3MF, OBJ, STL, PLY and OFF) and pictures.
//!
//! Files are right-handed, and are converted by negating z: nothing comes out mirrored. Loading
//! never panics on a bad file, and reads nothing outside the model's folder unless told to.

mod assets;
mod context;
mod defaults;
mod error;
mod face_set;
mod fbx;
mod file_format;
mod gltf;
mod images;
mod limits;
mod loader;
mod materials;
mod model;
mod normals;
mod obj;
mod off;
mod plain;
mod ply;
mod polygon;
mod radiance;
mod settings;
mod signature;
mod space;
mod stl;
mod tangents;
mod text;
mod three_mf;
mod twins;
mod unread;

pub use error::{LoadError, LoadErrorKind, controls_terminal, printable};
pub use file_format::FileFormat;
pub use images::{TextureCache, load_panorama};
pub use limits::Limits;
pub use model::Model;
pub use settings::{ColorSpace, Loader};
pub use signature::{SIGNATURE, find_signature};
pub use space::from_file_space;
pub use unread::UnreadFormat;
