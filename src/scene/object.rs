//! What a node of the scene carries.

use std::sync::Arc;

use glam::DAffine3;

use super::{Camera, Light, Material, Mesh, Sprite, Transform};

/// A mesh and its material. Objects that share both are drawn together, as instances.
#[derive(Clone, Debug)]
pub struct Part {
    /// The shape.
    pub mesh: Arc<Mesh>,
    /// How it looks.
    pub material: Arc<Material>,
}

impl Part {
    /// Takes each by value or as an `Arc`.
    pub fn new(mesh: impl Into<Arc<Mesh>>, material: impl Into<Arc<Material>>) -> Self {
        Self { mesh: mesh.into(), material: material.into() }
    }
}

/// A simpler stand-in for an object's parts.
#[derive(Clone, Debug)]
pub struct Lod {
    /// It serves when the object's bounding sphere is fewer pixels across than this.
    pub below_pixels: f32,
    /// What is drawn instead.
    pub parts: Vec<Part>,
}

/// A node of a [`Scene`](super::Scene).
#[derive(Clone, Debug)]
pub struct Object {
    /// Any text.
    pub name: String,
    /// Its transform, relative to its parent.
    pub transform: Transform,
    /// Applied after `transform`, for what that cannot hold: shear, or a far position in `f64`.
    pub frame: Option<Box<DAffine3>>,
    /// If false, it and everything under it is neither drawn nor updated.
    pub active: bool,
    /// What it draws.
    pub parts: Vec<Part>,
    /// Levels of detail. Of those that apply, the one with the lowest threshold is drawn.
    pub lods: Vec<Lod>,
    /// A camera, which looks along the object's +z.
    pub camera: Option<Camera>,
    /// A light, which shines along the object's +z.
    pub light: Option<Light>,
    /// A sprite in the object's xy plane, one unit to a texel.
    pub sprite: Option<Box<Sprite>>,
    /// The joints that move its vertices, in place of its own transform.
    pub skin: Option<Arc<Skin>>,
    /// The weight of each of its meshes' morph targets.
    pub morph_weights: Vec<f32>,
}

impl Object {
    /// An object that draws one mesh.
    pub fn mesh(mesh: impl Into<Arc<Mesh>>, material: impl Into<Arc<Material>>) -> Self {
        Self { parts: vec![Part::new(mesh, material)], ..Self::default() }
    }

    /// An object that is a camera.
    pub fn camera(camera: Camera) -> Self {
        Self { camera: Some(camera), ..Self::default() }
    }

    /// An object that is a light.
    pub fn light(light: Light) -> Self {
        Self { light: Some(light), ..Self::default() }
    }

    /// An object that is a sprite.
    pub fn sprite(sprite: Sprite) -> Self {
        Self { sprite: Some(Box::new(sprite)), ..Self::default() }
    }

    /// With this transform.
    #[must_use]
    pub fn placed(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// With this name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// With one more level of detail: this mesh, in the first part's material.
    #[must_use]
    pub fn with_lod(mut self, below_pixels: f32, mesh: impl Into<Arc<Mesh>>) -> Self {
        let material = self.parts.first().map(|part| part.material.clone()).unwrap_or_default();
        self.lods.push(Lod { below_pixels, parts: vec![Part::new(mesh, material)] });
        self
    }

    /// The first part's material, for changing. If others share it, the object gets its own copy.
    pub fn material_mut(&mut self) -> Option<&mut Material> {
        self.parts.first_mut().map(|part| Arc::make_mut(&mut part.material))
    }

    /// Gives every part this material, at every level of detail.
    pub fn set_material(&mut self, material: impl Into<Arc<Material>>) {
        let material = material.into();
        for part in self.parts.iter_mut().chain(self.lods.iter_mut().flat_map(|lod| &mut lod.parts)) {
            part.material = material.clone();
        }
    }

    /// The matrix from its space to its parent's.
    pub fn matrix(&self) -> DAffine3 {
        self.frame.as_ref().map_or_else(|| self.transform.matrix(), |frame| **frame * self.transform.matrix())
    }
}

impl Default for Object {
    fn default() -> Self {
        Self {
            name: String::new(),
            transform: Transform::IDENTITY,
            frame: None,
            active: true,
            parts: Vec::new(),
            lods: Vec::new(),
            camera: None,
            light: None,
            sprite: None,
            skin: None,
            morph_weights: Vec::new(),
        }
    }
}

slotmap::new_key_type! {
    /// A handle to an object. Once that is removed, the handle finds nothing, ever again.
    pub struct ObjectId;
}

/// The objects that move a skinned mesh's vertices.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Each joint, with its inverse bind matrix: from the mesh's space to the joint's.
    pub joints: Vec<(ObjectId, DAffine3)>,
}
