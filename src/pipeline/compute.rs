//! Dispatches of compute shaders.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::device::Device;
use super::executor::on_threads;
use crate::cancel::CancelToken;
use crate::compiler::{Frame, RunSettings};
use crate::error::{Result, within};
use crate::shader::{BoundShader, ComputeShader};

/// The most workgroups along a side of a dispatch, as in Direct3D 11.
const MAX_WORKGROUPS: u32 = 65_535;
/// The most batches that a thread takes at a time. It looks for a cancellation between them.
const MAX_CLAIM: u64 = 16;

/// A list of dispatches. They take effect in order, in [`Self::run`], and each sees all that those before it wrote.
#[must_use = "nothing is dispatched until `run` is called"]
pub struct ComputePass<'a> {
    device: &'a Device,
    shaders: Vec<BoundShader<'a>>,
    cancel: Option<CancelToken>,
}

impl Device {
    /// Starts recording dispatches.
    pub fn compute_pass(&self) -> ComputePass<'_> {
        ComputePass { device: self, shaders: Vec::new(), cancel: None }
    }
}

impl<'a> ComputePass<'a> {
    /// As [`Pass::cancel_with`](crate::Pass::cancel_with). What the shaders write is then left partly written.
    pub fn cancel_with(&mut self, token: &CancelToken) {
        self.cancel = Some(token.clone());
    }

    /// Adds a dispatch of this many workgroups along x, y and z. One that is refused leaves the pass as it was.
    pub fn dispatch(&mut self, shader: impl ComputeShader + 'a, workgroups: [u32; 3]) -> Result<()> {
        workgroups
            .iter()
            .try_for_each(|&count| within("the number of workgroups", count, 0, MAX_WORKGROUPS))?;
        let (mut shader, _) =
            BoundShader::new(shader.boxed(), self.device.trace_mode(), self.device.shader_backend())?;
        shader.set_workgroup_counts(workgroups);
        self.shaders.push(shader);
        Ok(())
    }

    /// Runs everything. Buffers and textures hold the results when it returns.
    pub fn run(self) -> Result<()> {
        let check_cancelled = || self.cancel.as_ref().map_or(Ok(()), CancelToken::check);
        check_cancelled()?;
        if let Some(gpu) = &self.device.gpu {
            return gpu.dispatch(&self.shaders);
        }
        self.shaders.iter().try_for_each(|shader| {
            self.spread(shader);
            check_cancelled()
        })
    }

    /// Runs one dispatch's workgroups on all cores.
    fn spread(&self, shader: &BoundShader<'_>) {
        let total: u64 = shader.workgroup_counts().map(u64::from).iter().product();
        let together = shader.workgroups_in_batch() as u64;
        let threads = (rayon::current_num_threads() as u64).min(total.div_ceil(together));
        let (next, cancel) = (AtomicU64::new(0), self.cancel.as_ref());
        let settings =
            RunSettings { cancel, fast_paths: self.device.fast_paths, writes: true, takes_unorm8: false };
        let count = together * (total / together / (threads * 16).max(1)).clamp(1, MAX_CLAIM);
        on_threads(threads as usize, || {
            shader.run_workgroups(&mut Frame::default(), settings, || {
                let first = next.fetch_add(count, Relaxed);
                (first < total && !cancel.is_some_and(CancelToken::is_cancelled))
                    .then(|| first..total.min(first + count))
            });
        });
    }
}
