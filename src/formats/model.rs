//! What a file becomes.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::DVec3;

use super::{FileFormat, from_file_space};
use crate::scene::{Animation, Camera, ObjectId, Orbit, Projection, Scene, View};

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
    /// The paths that it names but that were not read, because they are missing or out of its reach.
    pub missing_files: Vec<PathBuf>,
    /// Upwards, in the file's coordinates.
    pub(super) up: DVec3,
    /// Width over height, for the cameras that give it.
    pub(super) aspect_ratios: HashMap<ObjectId, f32>,
}

impl From<Scene> for Model {
    fn from(scene: Scene) -> Self {
        Self {
            scene,
            animations: Vec::new(),
            format: None,
            notices: Vec::new(),
            files: Vec::new(),
            missing_files: Vec::new(),
            up: DVec3::Y,
            aspect_ratios: HashMap::new(),
        }
    }
}

impl Model {
    /// The objects that are cameras, depth first.
    pub fn cameras(&self) -> Vec<ObjectId> {
        self.scene.iter().filter(|(_, object)| object.camera.is_some()).map(|(id, _)| id).collect()
    }

    /// The view through one of its cameras. In a picture that is narrower than the file's camera, more is
    /// seen above and below, so that nothing is cropped.
    pub fn camera_view(&self, camera: ObjectId, size: [u32; 2]) -> Option<View> {
        let mut view = self.scene.view(camera)?;
        let excess = self
            .aspect_ratios
            .get(&camera)
            .map_or(1.0, |ratio| f64::from(*ratio) * f64::from(size[1]) / f64::from(size[0]));
        match &mut view.camera.projection {
            // Files round their ratios.
            _ if !(1.001..1e6).contains(&excess) => {}
            Projection::Perspective { fov_y } => {
                *fov_y = (2.0 * libm::atan(libm::tan(f64::from(*fov_y) / 2.0) * excess)).min(3.1) as f32;
            }
            Projection::Orthographic { height } => *height *= excess as f32,
            Projection::Pixels => {}
        }
        Some(view)
    }

    /// A three-quarter view in which it just fills a picture of this size. `None` if it has nothing to draw.
    pub fn view(&self, size: [u32; 2]) -> Option<View> {
        let (mut orbit, mut camera) = (Orbit { up: self.up(), ..Orbit::default() }, Camera::default());
        orbit.azimuth += self.front_azimuth();
        self.scene.avoid_edge_on(&mut orbit);
        self.scene.frame(&mut orbit, &mut camera, size).then(|| self.scene.fit_depth(orbit.view(camera)))
    }

    /// The scene's direction that files of its kind have upwards: their +z for STL and 3MF, -y for Gaussian
    /// splats, and otherwise +y.
    pub fn up(&self) -> DVec3 {
        from_file_space(self.up)
    }

    /// The [`Orbit::azimuth`] of its front, about [`Self::up`]. Splats are in OpenCV's frame, whose cameras look
    /// along +z, so theirs is half a turn; for all else it is 0.
    pub fn front_azimuth(&self) -> f64 {
        if self.up == DVec3::NEG_Y { std::f64::consts::PI } else { 0.0 }
    }
}
