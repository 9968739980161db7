//! What the viewer's keys do.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use rastrum::glam::{DAffine3, DVec3, Vec4};
use rastrum::scene::{Button, Key, Material, Mesh, Object, Orbit, Projection};
use rastrum::window::Frame;

use super::{Steering, Viewer};
use crate::camera::CameraArgs;
use crate::choices::Shading;
use crate::encode;
use crate::explain::Story;
use crate::files::{self, identity};
use crate::look::Switch;
use crate::options::DeviceKind;
use crate::terminal;

pub(super) const HELP: &str = "\
Left drag     orbit         1 3 7 9  front, right, top, corner
Middle drag   pan           5        orthographic
Shift drag    pan           Enter    reset the camera
Wheel         zoom          F        fly: WASD, QE, ZC, drag
Left Right    other files   Space    play the animation
E             edges         W        wireframe
G             grid          L        shadows
B             cull mode     T        texture filter
M             MSAA          V        shading (Shift: back)
I             counts        P        print the render command
F12           screenshot    H        this help
U             CPU or GPU    Ctrl click  explain a pixel
Esc           quit";

/// The choice after this one, where `None` comes first.
fn next<T: ValueEnum + PartialEq>(current: Option<T>) -> Option<T> {
    let after = current.and_then(|current| T::value_variants().iter().position(|choice| *choice == current));
    T::value_variants().get(after.map_or(0, |at| at + 1)).cloned()
}

pub(super) fn name_of<T: ValueEnum>(choice: Option<&T>) -> String {
    choice.and_then(T::to_possible_value).map_or("as in the file".into(), |value| value.get_name().into())
}

impl Viewer {
    pub(super) fn press(&mut self, button: Button, frame: &mut Frame<'_>) -> Result<()> {
        let Button::Key(key) = button else {
            return if button == Button::Left && frame.input.ctrl() {
                self.explain(frame.input.mouse().as_uvec2().into())
            } else {
                Ok(())
            };
        };
        // The Ctrl of a Ctrl-click may be heard of after the click.
        if !matches!(key, Key::LeftCtrl | Key::RightCtrl) && !std::mem::take(&mut self.message).is_empty() {
            self.drawn = None;
        }
        let options = &self.studio.options;
        match key {
            Key::W | Key::E if self.steering.is_flying => return Ok(()),
            Key::Key1 | Key::NumPad1 => self.look_from(0.0, 0.0)?,
            Key::Key3 | Key::NumPad3 => self.look_from(90.0, 0.0)?,
            Key::Key7 | Key::NumPad7 => self.look_from(0.0, 90.0)?,
            Key::Key9 | Key::NumPad9 => self.look_from(45.0, 35.26)?,
            Key::Key5 | Key::NumPad5 => self.steering.switch_projection(&options.camera),
            Key::Enter | Key::NumPadEnter => self.aim(&options.camera.clone())?,
            Key::F => {
                self.steering.is_flying ^= true;
                self.message = if self.steering.is_flying { "flying" } else { "orbiting" }.into();
            }
            Key::Left | Key::Right => {
                if self.library.step(key == Key::Right) {
                    self.reload(frame);
                }
            }
            Key::Space => {
                self.is_playing = options.camera.animation(&self.model).map(|_| !self.is_playing)?
            }
            Key::G => self.show_grid(self.grid.is_none()),
            Key::H => self.shows_help ^= true,
            Key::I => self.shows_counts ^= true,
            Key::P => {
                terminal::print(self.render_command() + "\n")?;
                self.message = "the command is in the terminal".into();
            }
            Key::U => self.switch_device()?,
            Key::F12 => self.screenshot()?,
            _ if self.change_look(key, frame.input.shift()) => self.studio.prepare(&mut self.model)?,
            _ => return Ok(()),
        }
        self.drawn = None;
        Ok(())
    }

    /// Says whether the key is one of those that change the look.
    fn change_look(&mut self, key: Key, goes_back: bool) -> bool {
        let look = &mut self.studio.options.look;
        match key {
            Key::E => look.edges ^= true,
            Key::W => look.wireframe ^= true,
            Key::L => look.shadows = if look.shadows == Switch::On { Switch::Off } else { Switch::On },
            Key::B => {
                look.cull = next(look.cull);
                self.message = format!("cull: {}", name_of(look.cull.as_ref()));
            }
            Key::T => {
                look.filter = next(look.filter);
                self.message = format!("filter: {}", name_of(look.filter.as_ref()));
            }
            Key::M => {
                look.msaa = if look.msaa < 8 { look.msaa * 2 } else { 1 };
                self.message = format!("MSAA: {}", look.msaa);
            }
            Key::V => {
                for _ in 0..if goes_back { Shading::value_variants().len() - 1 } else { 1 } {
                    look.shading = next(Some(look.shading)).unwrap_or(Shading::Pbr);
                }
                self.message = format!("shading: {}", name_of(Some(&look.shading)));
            }
            _ => return false,
        }
        true
    }

    pub(super) fn switch_device(&mut self) -> Result<()> {
        let machine = &mut self.studio.options.machine;
        let other = if machine.device == DeviceKind::Cpu { DeviceKind::Gpu } else { DeviceKind::Cpu };
        let device = self.other_device.take().map_or_else(|| machine.open(other), Ok)?;
        (machine.device, self.message) = (other, format!("device: {}", device.name()));
        self.other_device = Some(std::mem::replace(&mut self.studio.renderer.device, device));
        Ok(())
    }

    fn look_from(&mut self, azimuth: f64, elevation: f32) -> Result<()> {
        let orthographic = !matches!(self.steering.rig.camera.projection, Projection::Perspective { .. });
        let azimuth = Some(azimuth);
        let elevation = Some(elevation);
        let options = self.studio.options.camera.clone();
        self.aim(&CameraArgs {
            azimuth,
            elevation,
            orthographic,
            camera: None,
            position: None,
            target: None,
            zoom: 1.0,
            ..options
        })
    }

    fn aim(&mut self, camera: &CameraArgs) -> Result<()> {
        let had_grid = self.grid.is_some();
        self.show_grid(false);
        let steering = Steering::new(camera, &self.model, self.studio.options.look.size);
        self.show_grid(had_grid);
        steering.map(|steering| self.steering = steering)
    }

    /// Lays a grid under the model, or takes it away.
    pub(super) fn show_grid(&mut self, is_shown: bool) {
        let scene = &mut self.model.scene;
        self.grid.take().and_then(|grid| scene.remove(grid));
        if is_shown {
            let (up, size) = (self.steering.rig.orbit.up, self.bounds.size());
            let axes = Orbit { up, azimuth: 0.0, elevation: 0.0, ..Orbit::default() }.axes();
            let floor = self.bounds.center() - up * (up.abs().dot(size) / 2.0);
            let frame = DAffine3::from_mat3_translation(axes, floor)
                * DAffine3::from_scale(DVec3::splat(size.length() * 2.0));
            let lines = Object::mesh(Mesh::grid(20), Material::unlit(Vec4::new(0.2, 0.21, 0.24, 1.0)));
            self.grid = Some(scene.add(Object { frame: Some(frame.into()), ..lines }));
        }
    }

    /// Shows a pixel's history in short, and prints it in full.
    fn explain(&mut self, pixel: [u32; 2]) -> Result<()> {
        let ([width, height], view) = (self.studio.options.look.size, self.view());
        self.studio.picture = image::RgbaImage::new(width, height);
        let story = Story::of(&mut self.studio, &self.model.scene, &view, pixel)?;
        (self.message, self.drawn) = (story.summary(), None);
        terminal::print(story.text()?)
    }

    /// Saves the view at full quality, without the overlay.
    fn screenshot(&mut self) -> Result<()> {
        let ([width, height], view) = (self.studio.options.look.size, self.view());
        self.studio.picture = image::RgbaImage::new(width, height);
        self.studio.draw(&self.model.scene, &view)?;
        let mut name =
            self.path.as_deref().and_then(Path::file_stem).unwrap_or("showcase".as_ref()).to_owned();
        name.push(".png");
        let is_named =
            |path: &Path| self.model.missing_files.iter().any(|missing| identity(missing) == identity(path));
        let path = files::write_new(Path::new(&name), &encode::png(&self.studio.picture)?, is_named)?;
        self.message = format!("wrote {}", path.display());
        terminal::say(&self.message);
        Ok(())
    }
}
