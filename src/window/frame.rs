//! What the update function is given.

use image::RgbaImage;

use crate::error::Result;
use crate::scene::{FrameCounts, Input, Renderer, Scene, Sprites, View};
use crate::{Attachments, Load, Pass, Shape, Target};

/// The window's pixels, and what else lasts from frame to frame.
#[derive(Debug, Default)]
pub(super) struct BackBuffer {
    pub pixels: Vec<u32>,
    /// That of the pixels, which may be coarser than the window.
    pub drawn_size: [u32; 2],
    pub window_size: [u32; 2],
    pub time: f64,
    pub is_fresh: bool,
    pub wants_to_quit: bool,
    pub title: Option<String>,
}

impl BackBuffer {
    pub fn new(size: [u32; 2]) -> Result<Self> {
        Shape::flat(size[0], size[1]).check()?;
        Ok(Self {
            pixels: vec![0; (size[0] * size[1]) as usize],
            drawn_size: size,
            window_size: size,
            ..Self::default()
        })
    }

    fn target(&mut self, divisor: u32) -> Target<'_> {
        self.drawn_size = self.window_size.map(|pixels| pixels.div_ceil(divisor.max(1)));
        self.pixels.resize((self.drawn_size[0] * self.drawn_size[1]) as usize, 0);
        self.is_fresh = true;
        Target::zero_rgb(&mut self.pixels, self.drawn_size[0], self.drawn_size[1]).srgb(true)
    }

    /// Brings the picture to the window's size, as showing it would.
    fn stretch(&mut self) {
        if self.drawn_size == self.window_size {
            return;
        }
        let ([from_width, from_height], [width, height]) = (self.drawn_size, self.window_size);
        let columns: Vec<usize> = (0..width).map(|x| (x * from_width / width) as usize).collect();
        let mut stretched = Vec::with_capacity((width * height) as usize);
        for y in 0..height {
            let row = &self.pixels[(y * from_height / height * from_width) as usize..];
            stretched.extend(columns.iter().map(|&x| row[x]));
        }
        (self.pixels, self.drawn_size) = (stretched, self.window_size);
    }

    pub fn to_image(&self) -> RgbaImage {
        let pixel = |x: u32, y: u32| {
            (self.pixels[(y * self.drawn_size[0] + x) as usize] << 8 | 255).to_be_bytes().into()
        };
        RgbaImage::from_fn(self.drawn_size[0], self.drawn_size[1], pixel)
    }
}

/// One turn of a [`Window`](super::Window)'s loop.
#[derive(Debug)]
pub struct Frame<'a> {
    /// The keyboard and mouse.
    pub input: &'a Input,
    /// Seconds since the last frame, but at most a quarter.
    pub step: f32,
    /// The sum of all the steps.
    pub time: f32,
    /// The window's renderer, with its device and look.
    pub renderer: &'a mut Renderer,
    pub(super) back_buffer: &'a mut BackBuffer,
}

impl Frame<'_> {
    /// The window's width and height now.
    pub fn size(&self) -> [u32; 2] {
        self.back_buffer.window_size
    }

    /// Runs the scene's scripts, and draws it through its first camera or, with none, through
    /// [`View::PIXELS`].
    pub fn play(&mut self, scene: &mut Scene) -> Result<()> {
        scene.update(self.step, self.input);
        self.render(scene, &scene.main_view().unwrap_or(View::PIXELS)).map(drop)
    }

    /// Draws a scene.
    pub fn render(&mut self, scene: &Scene, view: &View) -> Result<FrameCounts> {
        self.renderer.render(scene, view, self.back_buffer.target(1))
    }

    /// Fills the window with the clear colour.
    pub fn clear(&mut self) -> Result<()> {
        self.pass()?.run()
    }

    /// Draws sprites over what the window shows, at its full resolution.
    pub fn draw_sprites(&mut self, sprites: &Sprites) -> Result<()> {
        self.back_buffer.stretch();
        let mut pass =
            self.renderer.device.pass(Attachments::new().color(self.back_buffer.target(1), Load::Keep))?;
        sprites.draw(&mut pass)?;
        pass.run()
    }

    /// A pass into the window, which is sRGB, with a depth buffer. It starts from the clear colour.
    pub fn pass(&mut self) -> Result<Pass<'_>> {
        let Renderer { device, look, .. } = &*self.renderer;
        device.pass(
            Attachments::new().color(self.back_buffer.target(1), Load::Clear(look.background)).with_depth(),
        )
    }

    /// The window's pixels, for attachments of your own.
    pub fn target(&mut self) -> Target<'_> {
        self.back_buffer.target(1)
    }

    /// As [`Self::target`], with this many times fewer pixels across and down. They are stretched to
    /// fill the window.
    pub fn coarse_target(&mut self, divisor: u32) -> Target<'_> {
        self.back_buffer.target(divisor)
    }

    /// What was drawn last.
    pub fn screenshot(&self) -> RgbaImage {
        self.back_buffer.to_image()
    }

    /// Changes the window's title.
    pub fn set_title(&mut self, title: impl Into<String>) {
        self.back_buffer.title = Some(title.into());
    }

    /// Closes the window after this frame.
    pub fn quit(&mut self) {
        self.back_buffer.wants_to_quit = true;
    }
}
