//! Runs a compute function on batches of whole workgroups.

use std::ops::Range;

use super::bound::BoundShader;
use super::compile::{ID_IN_GROUP, IS_THREAD};
use crate::compiler::{Frame, RunSettings};
use crate::shader::language::Function;
use crate::simd::{LANES, PIXEL_BATCH, Row};

/// The place of the item with this number in a box, counting along x first.
fn place_in([width, height, _]: [u32; 3], number: u64) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [number % width, number / width % height, number / width / height].map(|at| at as u32)
}

fn fill(frame: &mut Frame, row: usize, words: &[u32]) {
    for (vector, words) in words.as_chunks().0.iter().enumerate() {
        *frame.row_mut(row, vector) = Row(*words);
    }
}

impl BoundShader<'_> {
    pub fn set_workgroup_counts(&mut self, counts: [u32; 3]) {
        self.constants[..3].copy_from_slice(&counts);
    }

    pub fn workgroup_counts(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.constants[axis])
    }

    fn threads_in_workgroup(&self) -> usize {
        self.compiled.interface.workgroup_size.iter().product::<u32>() as usize
    }

    /// Small ones share a batch, unless they have memory of their own.
    pub fn workgroups_in_batch(&self) -> usize {
        if self.compiled.last.has_workgroup_memory() {
            1
        } else {
            (PIXEL_BATCH * LANES / self.threads_in_workgroup()).max(1)
        }
    }

    /// Runs the workgroups with the numbers that `claim` gives, until it has no more.
    pub fn run_workgroups(
        &self,
        frame: &mut Frame,
        settings: RunSettings<'_>,
        mut claim: impl FnMut() -> Option<Range<u64>>,
    ) {
        let (program, size, counts) =
            (&self.compiled.last, self.compiled.interface.workgroup_size, self.workgroup_counts());
        let (threads, together) = (self.threads_in_workgroup(), self.workgroups_in_batch());
        program.prepare(frame);
        let mut words = vec![0; (threads * together).next_multiple_of(LANES)];
        for axis in 0..3 {
            (0..)
                .zip(&mut words)
                .for_each(|(lane, word)| *word = place_in(size, lane % threads as u64)[axis]);
            fill(frame, ID_IN_GROUP + axis, &words);
        }
        let (mut places, mut filled) = (Vec::new(), 0);
        self.with_bindings(Function::Compute, &mut |bindings| {
            for numbers in std::iter::from_fn(&mut claim) {
                for first in numbers.clone().step_by(together) {
                    places.clear();
                    places.extend((first..numbers.end).take(together).map(|number| place_in(counts, number)));
                    for axis in (0..3).filter(|&axis| program.reads_input[axis]) {
                        words
                            .chunks_mut(threads)
                            .zip(&places)
                            .for_each(|(words, place)| words.fill(place[axis]));
                        fill(frame, axis, &words);
                    }
                    let lanes = places.len() * threads;
                    if std::mem::replace(&mut filled, lanes) != lanes {
                        (0..)
                            .zip(&mut words)
                            .for_each(|(lane, word)| *word = if lane < lanes { u32::MAX } else { 0 });
                        fill(frame, IS_THREAD, &words);
                    }
                    program.run(frame, bindings, &settings, lanes.div_ceil(LANES));
                }
            }
        });
    }
}
