//! The model loaders, on files that are built here.

#![cfg(feature = "formats")]

mod assets;
mod fbx;
mod gltf_geometry;
mod gltf_materials;
mod gltf_refusals;
mod gltf_scenes;
mod mtl;
mod mutation;
mod obj;
mod off;
mod pictures;
mod ply;
mod stl;
mod support;
mod three_mf;
