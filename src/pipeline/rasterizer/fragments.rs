//! The fragments that wait to be shaded, in submission order.

use bytemuck::{Pod, Zeroable};

use crate::pipeline::pipeline_state::PipelineState;
use crate::pipeline::tile::{BLOCKS, Coverage};
use crate::scratch::ScratchVec;

/// What one primitive has left in one block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Fragment {
    /// Its index in the tile's list from its chunk.
    pub primitive: u32,
    pub block: u16,
    /// A bit for each lane with a live sample.
    pub pixels: u16,
}

impl Fragment {
    /// Put together in a register, so that one store writes it.
    #[inline(always)]
    pub fn new(primitive: u32, block: u16, pixels: u16) -> Self {
        if cfg!(target_endian = "big") {
            return Self { primitive, block, pixels };
        }
        bytemuck::cast(u64::from(primitive) | u64::from(block) << 32 | u64::from(pixels) << 48)
    }
}

/// Consecutive fragments of one chunk and pipeline state.
#[derive(Clone, Copy)]
pub(crate) struct FragmentRun {
    pub chunk: usize,
    pub pipeline_state: usize,
    start: usize,
}

#[derive(Default)]
pub(crate) struct Fragments {
    pub list: ScratchVec<Fragment>,
    /// One for each fragment, or none if a pixel has one sample.
    pub samples: ScratchVec<Coverage>,
    runs: Vec<FragmentRun>,
}

impl Fragments {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.samples.clear();
        self.runs.clear();
    }

    /// Says where the next fragments come from.
    pub fn begin_run(&mut self, chunk: usize, pipeline_state: usize) {
        match self.runs.last_mut() {
            Some(last) if (last.chunk, last.pipeline_state) == (chunk, pipeline_state) => {}
            Some(last) if last.start == self.list.len() => {
                (last.chunk, last.pipeline_state) = (chunk, pipeline_state)
            }
            _ => self.runs.push(FragmentRun { chunk, pipeline_state, start: self.list.len() }),
        }
    }

    #[inline(always)]
    pub fn spare(&mut self, count: usize, is_multisampled: bool) -> (&mut [Fragment], &mut [Coverage]) {
        (self.list.spare(count), self.samples.spare(if is_multisampled { count } else { 0 }))
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize, is_multisampled: bool) {
        self.list.advance(count);
        self.samples.advance(if is_multisampled { count } else { 0 });
    }

    /// Each run, with the indices of its fragments.
    pub fn runs(
        &self,
    ) -> impl DoubleEndedIterator<Item = (FragmentRun, std::ops::Range<usize>)> + ExactSizeIterator {
        let end = |index: usize| self.runs.get(index + 1).map_or(self.len(), |next| next.start);
        self.runs.iter().enumerate().map(move |(index, run)| (*run, run.start..end(index)))
    }

    /// Removes every sample that a later opaque fragment replaces.
    pub fn drop_hidden(&mut self, pipeline_states: &[PipelineState], is_multisampled: bool) {
        let Some(last_opaque) =
            self.runs.iter().rposition(|run| pipeline_states[run.pipeline_state].is_opaque)
        else {
            return;
        };
        let mut end = self.runs.get(last_opaque + 1).map_or(self.len(), |run| run.start);
        let backwards = self.runs[..=last_opaque].iter().rev().map(|run| {
            (run.start..std::mem::replace(&mut end, run.start), pipeline_states[run.pipeline_state].is_opaque)
        });
        let (list, samples) = (self.list.items_mut(), self.samples.items_mut());
        if is_multisampled {
            let mut hidden = [0u128; BLOCKS];
            for (range, is_opaque) in backwards {
                for (fragment, samples) in list[range.clone()].iter_mut().zip(&mut samples[range]).rev() {
                    let (hidden, live) = (
                        &mut hidden[usize::from(fragment.block) % BLOCKS],
                        bytemuck::cast::<_, u128>(samples.live),
                    );
                    samples.live = bytemuck::cast(live & !*hidden);
                    fragment.pixels = samples.live.iter().fold(0, |any, bits| any | bits);
                    *hidden |= if is_opaque { live } else { 0 };
                }
            }
        } else {
            let mut hidden = [0u16; BLOCKS];
            for (range, is_opaque) in backwards {
                for fragment in list[range].iter_mut().rev() {
                    let hidden = &mut hidden[usize::from(fragment.block) % BLOCKS];
                    fragment.pixels &= !*hidden;
                    *hidden |= if is_opaque { fragment.pixels } else { 0 };
                }
            }
        }
    }
}
