//! The device: settings, and working memory that is kept from pass to pass.

use std::fmt;

use super::{Attachments, Pass};
use crate::error::{Error, Result};
use crate::pipeline::execute::Executor;
use crate::simd::{Cpu, SimdLevel};

/// Runs passes on the processor, in the current rayon pool. No setting changes the picture.
///
/// Keep one for the life of the program, so that frames reuse its memory. Threads may share it.
#[derive(Default)]
pub struct Device {
    pub(super) executor: Executor,
}

impl Device {
    /// A device on the quickest SIMD level that the processor has.
    pub fn new() -> Self {
        Self::default()
    }

    /// A device on the given level, if the processor has it.
    pub fn with_simd(level: SimdLevel) -> Result<Self> {
        let mut device = Self::new();
        device.executor.cpu = Cpu::at(level).ok_or(Error::UnsupportedLevel(level))?;
        Ok(device)
    }

    /// The level in use.
    pub fn simd(&self) -> SimdLevel {
        self.executor.cpu.level()
    }

    /// Draws what has been binned whenever it passes this many bytes (by default 128 MiB), rather
    /// than only at the end of a pass.
    #[must_use]
    pub fn geometry_budget(mut self, bytes: usize) -> Self {
        self.executor.geometry_budget = bytes;
        self
    }

    /// Whether shading waits until a tile's hidden pixels are known, as it does by default.
    /// Otherwise every pixel that passes the depth test is shaded, as on a GPU.
    #[must_use]
    pub fn deferred_shading(mut self, is_on: bool) -> Self {
        self.executor.defers_shading = is_on;
        self
    }

    /// Starts recording a pass. Nothing is drawn until [`Pass::run`].
    pub fn pass<'a>(&'a self, attachments: Attachments<'a>) -> Result<Pass<'a>> {
        Pass::new(self, attachments)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Device").field("simd", &self.simd()).finish_non_exhaustive()
    }
}
