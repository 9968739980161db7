//! `rastrum view`: a window that redraws only when something has changed.

mod command;
mod keys;
mod library;
mod overlay;
mod steering;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use rastrum::Device;
use rastrum::formats::Model;
use rastrum::scene::{Bounds, ObjectId, Sprites, View};
use rastrum::window::{Frame, Window, WindowError};

use self::library::Library;
use self::steering::Steering;
use crate::inputs::Inputs;
use crate::studio::{Studio, StudioArgs};
use crate::terminal;
use crate::{encode, files, shots, showcase};

/// A moving frame that takes longer than this lowers the quality.
const SLOW_FRAME: Duration = Duration::from_millis(33);
/// Full quality returns after this long without a change.
const REST: Duration = Duration::from_millis(200);
/// At 1, multisampling and anisotropy are off. Beyond that it also divides the resolution.
const COARSEST: u32 = 4;
const BACKGROUND: [u8; 4] = [0x30, 0x34, 0x3c, 0xff];

#[derive(Args)]
pub struct ViewArgs {
    /// Model files, or folders to search for them [default: a built-in scene]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    #[command(flatten)]
    studio: StudioArgs,
}

struct Viewer {
    studio: Studio,
    /// The one that is not in use, once it has been.
    other_device: Option<Device>,
    library: Library,
    model: Model,
    /// The file that `model` came from. While the library's current one is broken, that is another.
    path: Option<PathBuf>,
    /// The model's counts, in words.
    contents: String,
    bounds: Bounds,
    steering: Steering,
    grid: Option<ObjectId>,
    is_playing: bool,
    shows_help: bool,
    shows_counts: bool,
    /// Stays until the next key.
    message: String,
    /// Stays until a model loads.
    load_error: String,
    overlay: Sprites,
    /// The size of the last picture, unless something has changed since.
    drawn: Option<[u32; 2]>,
    /// When the last picture was drawn, if it had less than full quality.
    drawn_coarsely: Option<Instant>,
    coarseness: u32,
}

pub fn run(arguments: ViewArgs) -> Result<ExitCode> {
    let (mut options, is_showcase) = (arguments.studio, arguments.models.is_empty());
    if is_showcase {
        showcase::adjust(&mut options);
    }
    options.look.background.get_or_insert(BACKGROUND);
    let (studio, [width, height]) = (Studio::new(&options)?, options.look.size);
    let inputs = Inputs::find(&arguments.models, options.load.asset_root.as_deref());
    inputs.report();
    if inputs.models.is_empty() && !is_showcase {
        return Ok(ExitCode::FAILURE);
    }
    let mut library = Library::new(inputs.models.into_iter().map(|input| input.path).collect());
    let model = if is_showcase { showcase::model()? } else { library.first_that_loads(&options.load)? };
    let mut viewer = Viewer::new(studio, library, model)?;
    viewer.is_playing = is_showcase;

    match Window::new(viewer.library.title()).size(width, height).run(|frame| viewer.update(frame)) {
        Err(WindowError::NoDisplay(_)) if is_showcase => {
            shots::still(&mut viewer.studio, &viewer.model)?;
            let path =
                files::write_new(Path::new("showcase.png"), &encode::png(&viewer.studio.picture)?, |_| {
                    false
                })?;
            terminal::print(format!(
                "There is no display, so the showcase was written to {}.\n",
                path.display()
            ))?;
        }
        Err(error @ WindowError::NoDisplay(_)) => anyhow::bail!("{error} `rastrum render` needs none"),
        result => result?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Viewer {
    fn new(mut studio: Studio, library: Library, mut model: Model) -> Result<Self> {
        studio.prepare(&mut model)?;
        Ok(Self {
            steering: Steering::new(&studio.options.camera, &model, studio.options.look.size)?,
            bounds: model.scene.bounds().unwrap_or_default(),
            path: library.path().map(Path::to_owned),
            contents: overlay::describe(&model),
            studio,
            other_device: None,
            library,
            model,
            grid: None,
            is_playing: false,
            shows_help: false,
            shows_counts: true,
            message: String::new(),
            load_error: String::new(),
            overlay: Sprites::new(),
            drawn: None,
            drawn_coarsely: None,
            coarseness: 0,
        })
    }

    fn update(&mut self, frame: &mut Frame<'_>) -> rastrum::Result<()> {
        self.studio.options.look.size = frame.size();
        if self.library.has_changed() {
            self.reload(frame);
        }
        for &button in frame.input.taps() {
            if let Err(error) = self.press(button, frame) {
                self.message = self.fail(&error);
            }
        }
        let has_moved = self.steering.update(frame.input, frame.step, frame.size(), self.bounds)
            | self.animate(frame.step)
            | self.drawn.is_some_and(|size| size != frame.size());
        let is_rested = self.drawn_coarsely.is_some_and(|since| since.elapsed() > REST);
        if has_moved || is_rested || self.drawn.is_none() {
            match self.draw(frame, has_moved) {
                // A setting that the GPU lacks should not close the window.
                Err(error) if self.studio.renderer.device.is_gpu() => {
                    let _ = self.switch_device();
                    self.message = self.fail(&anyhow::Error::from(error).context("back on the processor"));
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn animate(&mut self, step: f32) -> bool {
        let camera = &mut self.studio.options.camera;
        let Some(animation) = self.is_playing.then(|| camera.animation(&self.model).ok()).flatten() else {
            return false;
        };
        let time = (camera.time.unwrap_or(0.0) + step) % animation.duration().max(step).max(1e-3);
        animation.apply(&mut self.model.scene, *camera.time.insert(time));
        self.measure();
        true
    }

    /// Finds the model's bounds, without the grid's.
    fn measure(&mut self) {
        let grid = self.grid.map(|grid| (grid, std::mem::replace(&mut self.model.scene[grid].active, false)));
        self.bounds = self.model.scene.bounds().unwrap_or(self.bounds);
        if let Some((grid, was_active)) = grid {
            self.model.scene[grid].active = was_active;
        }
    }

    fn view(&self) -> View {
        let grid = self
            .grid
            .map(|grid| &self.model.scene[grid])
            .and_then(|grid| Some(grid.parts.first()?.mesh.bounds().transformed(grid.matrix())));
        self.steering.view(
            &self.model,
            &self.studio.options.camera,
            grid.map_or(self.bounds, |grid| grid.union(self.bounds)),
            self.studio.options.look.size,
        )
    }

    fn draw(&mut self, frame: &mut Frame<'_>, is_moving: bool) -> rastrum::Result<()> {
        let (coarseness, view) = (if is_moving { self.coarseness } else { 0 }, self.view());
        let (is_srgb, renderer) = (self.studio.is_srgb(), &mut self.studio.renderer);
        let full = (renderer.look.samples, renderer.look.anisotropy);
        if coarseness > 0 {
            (renderer.look.samples, renderer.look.anisotropy) = (1, 1);
        }
        let start = Instant::now();
        let counts = renderer.render(&self.model.scene, &view, frame.coarse_target(coarseness).srgb(is_srgb));
        let time = start.elapsed();
        (renderer.look.samples, renderer.look.anisotropy) = full;
        self.write_overlay(frame.size(), time, counts?);
        frame.draw_sprites(&self.overlay)?;

        if time > SLOW_FRAME {
            self.coarseness = self.coarseness.max(coarseness + 1).min(COARSEST);
        } else if time < SLOW_FRAME / 4 || coarseness == 0 {
            self.coarseness = coarseness.saturating_sub(1);
        }
        self.drawn = Some(frame.size());
        self.drawn_coarsely = (coarseness > 0).then(Instant::now);
        Ok(())
    }

    /// Loads the library's current file. If it is broken, the last good model stays.
    fn reload(&mut self, frame: &mut Frame<'_>) {
        let is_another = self.library.path() != self.path.as_deref();
        let mut load = || {
            let mut model = self.library.load(&self.studio.options.load)?;
            let camera = &mut self.studio.options.camera;
            if is_another || camera.animation(&model).is_err() {
                (camera.animation, camera.time) = (None, None);
            }
            camera.camera = camera.camera.filter(|&index| index < model.cameras().len());
            self.studio.prepare(&mut model)?;
            let steering = Steering::new(&self.studio.options.camera, &model, frame.size())?;
            if is_another || !model.scene.bounds().is_some_and(|bounds| are_alike(bounds, self.bounds)) {
                self.steering = steering;
            }
            anyhow::Ok(model)
        };
        match load() {
            Ok(model) => {
                (self.path, self.contents) =
                    (self.library.path().map(Path::to_owned), overlay::describe(&model));
                (self.model, self.drawn) = (model, None);
                self.message.clear();
                self.load_error.clear();
                let had_grid = self.grid.take().is_some();
                self.measure();
                self.show_grid(had_grid);
            }
            Err(error) => self.load_error = self.fail(&error),
        }
        frame.set_title(self.library.title());
    }

    /// Reports an error in the terminal, and returns its text for the overlay.
    fn fail(&mut self, error: &anyhow::Error) -> String {
        terminal::report(error);
        self.drawn = None;
        format!("{error:#}")
    }
}

/// Whether a camera that suited one box suits the other: a change of units or of origin would lose it.
fn are_alike(a: Bounds, b: Bounds) -> bool {
    a.union(b).size().length() <= 4.0 * a.size().length().min(b.size().length())
}
