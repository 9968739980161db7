//! What a file becomes.

use std::path::PathBuf;

use glam::DVec3;

use super::FileFormat;
use crate::scene::{Animation, Camera, ObjectId, Orbit, Scene, View};

/// A loaded model file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Model {
    /// Its objects.
    pub scene: Scene,
    /// Its animations.
    pub animations: Vec<Animation>,
    /// The kind of file that it was, if it came from one.
    pub format: Option<FileFormat>,
    /// What was left out or changed, such as a missing texture, one line each. Show them to the user.
    pub notices: Vec<String>,
    /// The model's own file, and those that it names and were found.
    pub files: Vec<PathBuf>,
}

impl From<Scene> for Model {
    fn from(scene: Scene) -> Self {
        Self { scene, animations: Vec::new(), format: None, notices: Vec::new(), files: Vec::new() }
    }
}

impl Model {
    /// The objects that are cameras, depth first.
    pub fn cameras(&self) -> Vec<ObjectId> {
        self.scene.iter().filter(|(_, object)| object.camera.is_some()).map(|(id, _)| id).collect()
    }

    /// A three-quarter view in which it just fills a picture of this size. `None` if it has nothing to draw.
    pub fn view(&self, size: [u32; 2]) -> Option<View> {
        let (mut orbit, mut camera) = (Orbit { up: self.up(), ..Orbit::default() }, Camera::default());
        self.scene.frame(&mut orbit, &mut camera, size).then(|| self.scene.fit_depth(orbit.view(camera)))
    }

    /// The scene's direction that files of its kind have upwards: their +z for STL, and otherwise +y.
    pub fn up(&self) -> DVec3 {
        from_file_space(if self.format == Some(FileFormat::Stl) { DVec3::Z } else { DVec3::Y })
    }
}

/// A point or direction of a right-handed file, in the left-handed scene. It is its own inverse.
pub fn from_file_space(vector: DVec3) -> DVec3 {
    vector.with_z(0.0 - vector.z)
}
