//! The model loaders, on files that are built here.

#![cfg(feature = "formats")]

mod assets;
mod gltf_geometry;
mod gltf_materials;
mod gltf_refusals;
mod gltf_scenes;
mod mtl;
mod mutation;
mod obj;
mod ply;
mod stl;
mod support;
