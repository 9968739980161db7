//! The options that every drawing command takes, and the one routine that draws a frame.

use anyhow::Result;
use clap::Args;
use image::RgbaImage;
use rastrum::formats::Model;
use rastrum::scene::{Environment, FrameCounts, RecordedFrame, Renderer, Scene, View};
use rastrum::{Pass, Target, unpremultiply};

use crate::camera::CameraArgs;
use crate::choices::ColorSpace;
use crate::look::LookArgs;
use crate::options::{LoadArgs, MachineArgs};

#[derive(Args, Clone)]
pub struct StudioArgs {
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub look: LookArgs,
    #[command(flatten)]
    pub load: LoadArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
}

/// A renderer that is set up as the options say.
pub struct Studio {
    pub options: StudioArgs,
    pub renderer: Renderer,
    pub environment: Environment,
    pub picture: RgbaImage,
}

impl Studio {
    pub fn new(options: &StudioArgs) -> Result<Self> {
        let renderer = Renderer::default().on(options.machine.start()?);
        let [width, height] = options.look.size;
        Ok(Self {
            options: options.clone(),
            renderer,
            environment: options.look.environment()?,
            picture: RgbaImage::new(width, height),
        })
    }

    /// Poses a model, and sets the look for it.
    pub fn prepare(&mut self, model: &mut Model) -> Result<()> {
        let StudioArgs { camera, look, load, .. } = &self.options;
        camera.pose(model)?;
        self.renderer.look = look.look(self.environment.clone(), model, camera.up(model), load.color_space);
        Ok(())
    }

    pub fn is_srgb(&self) -> bool {
        self.options.load.color_space == ColorSpace::Linear
    }

    /// Draws into `self.picture`.
    pub fn draw(&mut self, scene: &Scene, view: &View) -> Result<FrameCounts> {
        let is_srgb = self.is_srgb();
        let counts = self.renderer.render(scene, view, Target::from(&mut self.picture).srgb(is_srgb))?;
        if self.renderer.look.background.w < 1.0 {
            unpremultiply(&mut self.picture, is_srgb);
        }
        Ok(counts)
    }

    /// Hands over the pass that would draw into `self.picture`.
    pub fn record<T>(
        &mut self,
        scene: &Scene,
        view: &View,
        finish: impl FnOnce(Pass<'_>, &RecordedFrame<'_>) -> rastrum::Result<T>,
    ) -> Result<T> {
        let is_srgb = self.is_srgb();
        Ok(self.renderer.record(scene, view, Target::from(&mut self.picture).srgb(is_srgb), finish)?)
    }

    /// Whether the picture is one colour throughout.
    pub fn is_blank(&self) -> bool {
        let pixels = self.picture.as_chunks::<4>().0;
        pixels.iter().all(|pixel| *pixel == pixels[0])
    }
}
