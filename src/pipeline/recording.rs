//! A pass's draws, checked and ready for the stages.

use std::borrow::Cow;
use std::ops::Range;

use super::attachments::Framebuffer;
use super::indices::IndexSlice;
use super::pipeline_state::PipelineState;
use super::state::Topology;
use crate::cancel::CancelToken;
use crate::compiler::{Backend, RunSettings};
use crate::error::Result;
use crate::shader::{BoundShader, Reflection};

/// A pass's draws, as the later stages read them.
pub(crate) struct Recording<'a> {
    pub framebuffer: Framebuffer,
    pub pipeline_states: Vec<PipelineState>,
    pub draws: Vec<DrawCall<'a>>,
    pub cancel: Option<CancelToken>,
    /// See [`Device::fast_paths`](crate::Device::fast_paths).
    pub fast_paths: bool,
    pub backend: Backend,
    /// A replay's shaders leave their buffers and textures as they are.
    pub is_replay: bool,
}

impl Recording<'_> {
    #[inline]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(CancelToken::is_cancelled)
    }

    #[inline]
    pub(crate) fn shader_settings(&self, takes_unorm8: bool) -> RunSettings<'_> {
        RunSettings {
            cancel: self.cancel.as_ref(),
            fast_paths: self.fast_paths,
            writes: !self.is_replay,
            takes_unorm8,
        }
    }

    /// The error of a pass that was cancelled.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        self.cancel.as_ref().map_or(Ok(()), CancelToken::check)
    }
}

/// A draw that is known to be sound.
pub(crate) struct DrawCall<'a> {
    pub shader: BoundShader<'a>,
    pub pipeline_state: usize,
    pub topology: Topology,
    pub indices: Option<IndexSlice<'a>>,
    /// Positions in the indices or, without them, vertices.
    pub range: Range<usize>,
    /// The positions in `range` that hold the restart index.
    pub restarts: Cow<'a, [usize]>,
    pub base_vertex: i32,
    pub instances: Range<u32>,
    pub label: &'a str,
}

impl DrawCall<'_> {
    #[inline(always)]
    pub(crate) fn reflection(&self) -> &Reflection {
        self.shader.reflection()
    }

    /// Whether each primitive's indices simply follow the last one's.
    pub(crate) fn is_list_without_restarts(&self) -> bool {
        self.topology.step() == self.topology.corners() && self.restarts.is_empty()
    }

    /// Gives the index of each corner of the primitives that start at some positions of its range.
    pub(crate) fn for_each_corner(&self, positions: Range<usize>, mut visit: impl FnMut(u32)) {
        let (size, step) = (self.topology.corners(), self.topology.step());
        let index = |at: usize| self.indices.map_or(at as u32, |indices| indices.get(at));
        let (before, after) =
            self.restarts.split_at(self.restarts.partition_point(|&at| at < positions.start));
        // A run is the stretch between two restarts.
        let mut run_start = before.last().map_or(self.range.start, |restart| restart + 1);
        for &run_end in after.iter().chain([&self.range.end]) {
            let first = run_start + positions.start.saturating_sub(run_start).next_multiple_of(step);
            for at in (first..positions.end.min((run_end + 1).saturating_sub(size))).step_by(step) {
                let is_flipped = size == 3 && step == 1 && (at - run_start) % 2 == 1;
                let order = if is_flipped { [0, 2, 1] } else { [0, 1, 2] };
                order[..size].iter().for_each(|next| visit(index(at + next)));
            }
            run_start = run_end + 1;
            if run_start >= positions.end {
                break;
            }
        }
    }
}
