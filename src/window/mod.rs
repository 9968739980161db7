//! A window with an update loop, which can also run without a display for tests.

mod events;
mod frame;
#[cfg(target_os = "linux")]
mod x11;

pub use frame::Frame;

use std::time::{Duration, Instant};

use glam::Vec4;
use image::RgbaImage;

use self::events::Events;
use self::frame::BackBuffer;
use crate::scene::{Event, Input, Key, Look, Renderer};

/// The step is held to this, so that a stall does not throw things across the screen.
const LONGEST_STEP: f32 = 0.25;
/// Without a compositor, what was covered is lost. An unchanged picture is shown again this often.
const REPAINT_EVERY: Duration = Duration::from_millis(500);

/// Why a window's loop stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is no display, or it refused.
    #[error("no window could be opened ({0}): is there a display?")]
    NoDisplay(String),
    /// The open window failed.
    #[error("the window failed: {0}")]
    Failed(String),
    /// The update function returned this.
    #[error(transparent)]
    Draw(#[from] crate::Error),
}

/// The settings of a resizable window.
#[derive(Debug)]
#[must_use = "nothing opens until `run` is called"]
pub struct Window {
    title: String,
    size: [u32; 2],
    frame_cap: u32,
    quits_on_escape: bool,
    renderer: Renderer,
}

impl Window {
    /// 800x600, dark grey, at most 60 frames a second. Escape closes it.
    pub fn new(title: impl Into<String>) -> Self {
        let renderer =
            Renderer::new(Look { background: Vec4::new(0.02, 0.022, 0.028, 1.0), ..Look::default() });
        Self { title: title.into(), size: [800, 600], frame_cap: 60, quits_on_escape: true, renderer }
    }

    /// Its size when it opens.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// The linear colour behind what [`Frame::render`] draws.
    pub fn clear_color(mut self, color: Vec4) -> Self {
        self.renderer.look.background = color;
        self
    }

    /// The most frames a second, or 0 for no limit.
    pub fn frame_cap(self, frame_cap: u32) -> Self {
        Self { frame_cap, ..self }
    }

    /// Whether Escape closes it.
    pub fn quit_on_escape(self, quits_on_escape: bool) -> Self {
        Self { quits_on_escape, ..self }
    }

    /// Replaces the renderer's look, and with it the clear colour.
    pub fn look(mut self, look: Look) -> Self {
        self.renderer.look = look;
        self
    }

    /// Replaces the renderer, and with it the clear colour.
    pub fn renderer(self, renderer: Renderer) -> Self {
        Self { renderer, ..self }
    }

    /// Opens the window, and calls `update` for each frame until it is closed. A frame that draws
    /// nothing keeps the last picture, and costs next to nothing.
    pub fn run(
        mut self,
        mut update: impl FnMut(&mut Frame<'_>) -> crate::Result<()>,
    ) -> Result<(), WindowError> {
        let mut back_buffer = BackBuffer::new(self.size)?;
        let options = minifb::WindowOptions { resize: true, ..minifb::WindowOptions::default() };
        let [width, height] = self.size.map(|pixels| pixels as usize);
        let open = || minifb::Window::new(&self.title.replace('\0', " "), width, height, options);
        #[cfg(target_os = "linux")]
        let open = || x11::without_input_method(open);
        let mut window = open().map_err(|error| WindowError::NoDisplay(error.to_string()))?;
        window.set_target_fps(self.frame_cap as usize);
        let (mut events, mut input) = (Events::listen(&mut window), Input::default());
        let (mut last, mut shown) = (Instant::now(), Instant::now());
        while window.is_open() {
            let (width, height) = window.get_size();
            back_buffer.window_size = [width, height].map(|pixels| (pixels as u32).clamp(1, crate::MAX_SIZE));
            let now = Instant::now();
            let step = (now - std::mem::replace(&mut last, now)).as_secs_f32().min(LONGEST_STEP);
            if !self.step(&mut back_buffer, &mut input, step, &mut update)? {
                break;
            }
            if let Some(title) = back_buffer.title.take() {
                window.set_title(&title.replace('\0', " "));
            }
            if std::mem::take(&mut back_buffer.is_fresh) || shown.elapsed() > REPAINT_EVERY {
                let [width, height] = back_buffer.drawn_size.map(|pixels| pixels as usize);
                window
                    .update_with_buffer(&back_buffer.pixels, width, height)
                    .map_err(|error| WindowError::Failed(error.to_string()))?;
                shown = now;
            } else {
                window.update();
            }
            events.deliver(&window, &mut input);
        }
        Ok(())
    }

    /// Runs `steps` frames of 1/60 second with no window, and returns the last picture. Each event
    /// of the script arrives just before the frame with its number, counted from 0.
    pub fn simulate(
        mut self,
        steps: usize,
        script: &[(usize, Event)],
        mut update: impl FnMut(&mut Frame<'_>) -> crate::Result<()>,
    ) -> crate::Result<RgbaImage> {
        let (mut back_buffer, mut input) = (BackBuffer::new(self.size)?, Input::default());
        for step in 0..steps {
            script.iter().filter(|(at, _)| *at == step).for_each(|&(_, event)| input.apply(event));
            if !self.step(&mut back_buffer, &mut input, 1.0 / 60.0, &mut update)? {
                break;
            }
        }
        Ok(back_buffer.to_image())
    }

    /// Runs one frame, and says whether to go on.
    fn step(
        &mut self,
        back_buffer: &mut BackBuffer,
        input: &mut Input,
        step: f32,
        update: &mut dyn FnMut(&mut Frame<'_>) -> crate::Result<()>,
    ) -> crate::Result<bool> {
        if self.quits_on_escape && input.tapped(Key::Escape) {
            return Ok(false);
        }
        back_buffer.time += f64::from(step);
        update(&mut Frame {
            input,
            step,
            time: back_buffer.time as f32,
            renderer: &mut self.renderer,
            back_buffer,
        })?;
        input.next_frame();
        Ok(!back_buffer.wants_to_quit)
    }
}
