//! The kinds of model file that are read.

use std::path::Path;

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// glTF 2.0, as JSON or GLB.
    Gltf,
    /// Wavefront OBJ, with MTL.
    Obj,
    /// STL, as text or binary.
    Stl,
    /// Stanford PLY, as text or binary: a mesh, a point cloud or Gaussian splats.
    Ply,
    /// Geomview's OFF, and COFF.
    Off,
    /// The 3D Manufacturing Format.
    ThreeMf,
    /// Autodesk FBX, as text or binary.
    Fbx,
}

impl FileFormat {
    /// The kind that a path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gltf" | "glb" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "off" | "coff" | "noff" => Some(Self::Off),
            "3mf" => Some(Self::ThreeMf),
            "fbx" => Some(Self::Fbx),
            _ => None,
        }
    }

    /// Its usual extension, without the dot.
    pub fn extension(self) -> &'static str {
        ["gltf", "obj", "stl", "ply", "off", "3mf", "fbx"][self as usize]
    }
}
