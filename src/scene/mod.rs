//! Objects, cameras, lights, materials and sprites, and the renderer that draws them.
//!
//! The space is left-handed: +x right, +y up, +z front. Everything is plain data. Matrices are
//! multiplied in `f64` and angles go through `libm`, so a scene gives the same bits everywhere.

mod animation;
mod camera;
mod controllers;
mod font;
mod framing;
mod geometry;
mod input;
mod light;
mod material;
mod near_plane;
mod object;
mod pose;
mod render;
mod script;
mod sprite;
mod transform;
mod tree;

pub use animation::{Animation, Channel, Curve, Property};
pub use camera::{Camera, Projection, View};
pub use controllers::{Fly, Orbit};
pub use geometry::{Bounds, Influence, Mesh, MeshData, MorphTarget, Splat};
pub use input::{Button, Event, Input, Key};
pub use light::{Light, LightKind};
pub use material::{Effect, Item, Map, Material, MaterialPass, Paint, Surface};
pub use object::{Lod, Object, ObjectId, Part, Skin};
pub use render::{
    DataMap, DataMaps, Environment, FrameCounts, Look, Panorama, RecordedFrame, Renderer, Shading, ToneMap,
};
pub use sprite::{Sprite, Sprites};
pub use transform::{Transform, rotation_about};
pub use tree::{Context, Scene, Script};

#[cfg(feature = "window")]
pub(crate) use input::with_keys;
