//! The device: settings, and working memory that is kept from pass to pass.

use std::any::Any;
use std::fmt;

use super::attachments::Attachment;
use super::executor::Executor;
use super::recording::Recording;
use crate::error::{Error, Result};
use crate::shader::{BoundShader, TraceMode};
use crate::simd::{Cpu, SimdLevel};

/// Runs passes on the processor, in the current rayon pool, or on a [GPU](Self::gpu). On the processor
/// no setting changes the picture.
///
/// Keep one for the life of the program, so that frames reuse its memory. Threads may share it.
pub struct Device {
    pub(crate) executor: Executor,
    pub(crate) fast_paths: bool,
    generates_code: bool,
    /// What runs the passes instead.
    pub(crate) gpu: Option<Box<dyn Backend>>,
}

/// Another way of running a recorded pass.
pub(crate) trait Backend: Any + Send + Sync {
    fn run(&self, recording: &Recording<'_>, attachments: &mut [Attachment<'_>]) -> Result<()>;

    fn dispatch(&self, shaders: &[BoundShader<'_>]) -> Result<()>;
    fn finish(&self) -> Result<()>;

    fn name(&self) -> String;
}

impl Default for Device {
    fn default() -> Self {
        Self { executor: Executor::default(), fast_paths: true, generates_code: true, gpu: None }
    }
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

    /// A device on a GPU, which takes the `gpu` feature.
    #[cfg(not(feature = "gpu"))]
    pub fn gpu() -> Result<Self> {
        Err(Error::NoGpu("this build of rastrum has no GPU support: build it with `--features gpu`".into()))
    }

    /// Whether it came from [`Self::gpu`].
    pub fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// The GPU's name, or the processor's SIMD level.
    pub fn name(&self) -> String {
        self.gpu.as_ref().map_or_else(|| self.simd().to_string(), |gpu| gpu.name())
    }

    /// Waits until every pass is drawn. Only timing needs this: reading a texture waits by itself.
    pub fn finish(&self) -> Result<()> {
        self.gpu.as_ref().map_or(Ok(()), |gpu| gpu.finish())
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

    /// Whether the fast paths are taken, as they are by default. Otherwise every covered pixel is shaded and
    /// then tested, by the general kernels. That is far slower, and lets a test check that no bit changes.
    #[must_use]
    pub fn fast_paths(mut self, is_on: bool) -> Self {
        self.fast_paths = is_on;
        self
    }

    /// Whether shaders become machine code where they can, as they do by default. Otherwise they are interpreted.
    #[must_use]
    pub fn generate_code(mut self, is_on: bool) -> Self {
        self.generates_code = is_on;
        self
    }

    pub(crate) fn shader_backend(&self) -> crate::compiler::Backend {
        crate::compiler::Backend { cpu: self.executor.cpu, generates: self.generates_code }
    }

    pub(crate) fn trace_mode(&self) -> TraceMode {
        if self.is_gpu() { TraceMode::Check } else { TraceMode::Draw }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Device").field("name", &self.name()).finish_non_exhaustive()
    }
}
