//! The options that place the camera and pose the model.

use anyhow::{Context, Result, ensure};
use clap::Args;
use rastrum::formats::Model;
use rastrum::glam::DVec3;
use rastrum::scene::{Animation, Bounds, Camera, Orbit, Projection, Scene, View};

use crate::values;

pub const DEFAULT_FOV: f32 = 30.0;

#[derive(Args, Clone)]
#[command(next_help_heading = "Camera (in the file's own coordinates)")]
pub struct CameraArgs {
    /// Look through the file's Nth camera, depth first, from 0
    #[arg(long, value_name = "N", conflicts_with_all = ["azimuth", "elevation", "position", "target", "fov", "orthographic"])]
    pub camera: Option<usize>,
    /// Degrees to the right of the front [default: 35]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = values::number)]
    pub azimuth: Option<f64>,
    /// Degrees above the horizon [default: 20]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = values::between::<-90_000, 90_000>)]
    pub elevation: Option<f32>,
    /// Where the camera is [default: just far enough to see it all]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point, conflicts_with_all = ["azimuth", "elevation"])]
    pub position: Option<DVec3>,
    /// What it looks at [default: the middle of the model]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    pub target: Option<DVec3>,
    /// The vertical field of view [default: 30]
    #[arg(long, value_name = "DEGREES", value_parser = values::between::<1, 179_000>)]
    pub fov: Option<f32>,
    /// Use no perspective
    #[arg(long)]
    pub orthographic: bool,
    /// Magnify by this
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::between::<10, 10_000_000>)]
    pub zoom: f32,
    /// The axis that is up: x, y, z, -x, -y or -z [default: y, but z for STL and 3MF, and -y for splats]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, value_parser = values::axis)]
    pub up: Option<DVec3>,
    /// Pose the model with this animation, by name or number [default: the first, if there is a --time]
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
    /// Seconds into the animation
    #[arg(long, value_name = "SECONDS", value_parser = values::between::<0, 1_000_000_000>)]
    pub time: Option<f32>,
}

/// A camera on an orbit.
#[derive(Clone, Copy, PartialEq)]
pub struct Rig {
    pub orbit: Orbit,
    pub camera: Camera,
}

impl Rig {
    /// The view, with its depth range fitted to a scene.
    pub fn view(&self, scene: &Scene) -> View {
        in_front(scene.fit_depth(self.orbit.view(self.camera)))
    }

    /// The same, given a box around the scene, which is quicker.
    pub fn view_within(&self, scene: &Scene, bounds: Bounds) -> View {
        in_front(scene.fit_depth_within(self.orbit.view(self.camera), bounds))
    }

    /// Half the height that is seen at the target.
    pub fn half_height(&self) -> f64 {
        match self.camera.projection {
            Projection::Perspective { fov_y } => self.orbit.distance * half_slope(fov_y),
            Projection::Orthographic { height } => f64::from(height) / 2.0,
            Projection::Pixels => 1.0,
        }
    }

    /// Sets the distance or height so that a box is in sight from each of the azimuths.
    fn hold(&mut self, bounds: Bounds, azimuths: impl Iterator<Item = f64>, size: [u32; 2]) {
        let (mut orbit, aspect) = (self.orbit, f64::from(size[0]) / f64::from(size[1]));
        let corners = azimuths.flat_map(|azimuth| {
            orbit.azimuth = azimuth;
            bounds.corners().map(|corner| orbit.axes().transpose() * (corner - orbit.target))
        });
        let reach = |corner: DVec3| corner.y.abs().max(corner.x.abs() / aspect) * 1.03;
        let greatest = |values: &mut dyn Iterator<Item = f64>| {
            values.reduce(f64::max).filter(|&most| most > 0.0).unwrap_or(1.0)
        };
        if let Projection::Perspective { fov_y } = self.camera.projection {
            self.orbit.distance =
                greatest(&mut corners.map(|corner| reach(corner) / half_slope(fov_y) - corner.z));
        } else {
            self.camera = Camera::orthographic(2.0 * greatest(&mut corners.map(reach)) as f32);
            self.orbit.distance =
                greatest(&mut bounds.corners().iter().map(|corner| corner.distance(self.orbit.target) * 2.0));
        }
    }
}

/// Even without perspective, what is behind the camera is not seen.
fn in_front(mut view: View) -> View {
    let Camera { near, far, .. } = view.camera;
    view.camera = view
        .camera
        .with_range(near.max(0.0), if far > 0.0 { far } else { (far - near).max(f32::MIN_POSITIVE) });
    view
}

pub fn half_slope(fov_y: f32) -> f64 {
    libm::tan(f64::from(fov_y) / 2.0)
}

fn zoomed(mut camera: Camera, zoom: f32) -> Camera {
    match &mut camera.projection {
        Projection::Perspective { fov_y } if zoom != 1.0 => {
            *fov_y = (2.0 * libm::atan(half_slope(*fov_y) / f64::from(zoom))).min(3.1) as f32
        }
        Projection::Orthographic { height } => *height /= zoom,
        _ => {}
    }
    camera
}

/// What a moving picture has to keep in sight.
pub struct Sweep {
    pub bounds: Bounds,
    pub turns: bool,
}

impl CameraArgs {
    /// Whether the user left the side to look from open.
    pub fn is_automatic(&self) -> bool {
        self.camera.is_none() && self.azimuth.is_none() && self.elevation.is_none() && self.position.is_none()
    }

    pub fn up(&self, model: &Model) -> DVec3 {
        self.up.unwrap_or(model.up())
    }

    /// The animation that was named, or else the first.
    pub fn animation(&self, model: &Model) -> Result<Animation> {
        let (all, name) = (&model.animations, self.animation.as_deref());
        let named = |name: &str| {
            all.iter()
                .find(|animation| animation.name == name)
                .or_else(|| all.get(name.parse::<usize>().ok()?))
        };
        ensure!(!all.is_empty(), "it has no animations");
        let list = || {
            all.iter()
                .enumerate()
                .map(|(index, animation)| format!("{index} {:?}", animation.name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        name.map_or(all.first(), named)
            .cloned()
            .with_context(|| format!("it has no animation {:?}, only {}", name.unwrap_or_default(), list()))
    }

    /// Poses the model, if that was asked for.
    pub fn pose(&self, model: &mut Model) -> Result<()> {
        if self.animation.is_some() || self.time.is_some() {
            self.animation(model)?.apply(&mut model.scene, self.time.unwrap_or(0.0));
        }
        Ok(())
    }

    /// The view through one of the file's cameras.
    pub fn file_view(&self, model: &Model, index: usize, size: [u32; 2]) -> Result<View> {
        let cameras = model.cameras();
        let view = cameras.get(index).and_then(|&id| model.camera_view(id, size));
        let view = view
            .with_context(|| format!("it has no camera {index}: it has {}, counted from 0", cameras.len()))?;
        Ok(View { camera: zoomed(view.camera, self.zoom), ..view })
    }

    /// The view of a still picture.
    pub fn view(&self, model: &Model, size: [u32; 2]) -> Result<View> {
        self.camera.map_or_else(
            || Ok(self.rig(model, size, None)?.view(&model.scene)),
            |index| self.file_view(model, index, size),
        )
    }

    /// The camera that the options describe, framed on whatever they leave open.
    pub fn rig(&self, model: &Model, size: [u32; 2], sweep: Option<Sweep>) -> Result<Rig> {
        const EMPTY: &str = "there is nothing to draw: its scene has no triangles, lines or points";
        let (start, fov_y) = (Orbit::default(), self.fov.unwrap_or(DEFAULT_FOV).to_radians());
        let front = if self.up(model) == model.up() { model.front_azimuth() } else { 0.0 };
        let azimuth = front + self.azimuth.map_or(start.azimuth, f64::to_radians);
        let elevation = self.elevation.map_or(start.elevation, |degrees| f64::from(degrees).to_radians());
        let camera = if self.orthographic { Camera::orthographic(1.0) } else { Camera::perspective(fov_y) };
        let mut rig = Rig { orbit: Orbit { azimuth, elevation, up: self.up(model), ..start }, camera };
        if self.is_automatic() {
            model.scene.avoid_edge_on(&mut rig.orbit);
        }
        if sweep.is_none() && self.position.is_none() && self.target.is_none() {
            ensure!(model.scene.frame(&mut rig.orbit, &mut rig.camera, size), EMPTY);
        } else {
            let Sweep { bounds, turns } = sweep
                .or_else(|| Some(Sweep { bounds: model.scene.bounds_without_outliers()?, turns: false }))
                .context(EMPTY)?;
            rig.orbit.target = self.target.unwrap_or(bounds.center());
            if let Some(position) = self.position {
                ensure!(position != rig.orbit.target, "the camera's position is the same as its target");
                rig.orbit = Orbit::through(position, rig.orbit.target, rig.orbit.up);
                if self.orthographic {
                    rig.camera = Camera::orthographic((2.0 * rig.orbit.distance * half_slope(fov_y)) as f32);
                }
            } else {
                let azimuth = rig.orbit.azimuth;
                rig.hold(
                    bounds,
                    (0..if turns { 72 } else { 1 }).map(|step| azimuth + f64::from(step * 5).to_radians()),
                    size,
                );
            }
        }
        Ok(Rig { camera: zoomed(rig.camera, self.zoom), ..rig })
    }
}
