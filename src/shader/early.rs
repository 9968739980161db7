//! Texture reads that are made for a whole run of vectors at once.
//!
//! One read is a long chain of dependent steps, and a shader can only wait for it. But where the
//! coordinates are varyings just as they came, those of every vector are known beforehand. So when the
//! first vector reaches such a read, it is made for them all, and the others pick up their results.

use std::cell::RefCell;

use super::PixelBatch;
use crate::simd::{Cpu, F32, Isa, RUN, Row, dispatch, four};
use crate::texture::{Lookup, TapList};

/// Reads after this many are made as they are met.
const MOST_READS: usize = 8;

/// For each of a pixel function's first plain 2D reads, the varyings that are its coordinates, if they are.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EarlyReads {
    words: [Option<[u8; 2]>; MOST_READS],
    count: usize,
    is_closed: bool,
}

impl EarlyReads {
    /// Reads are told apart by counting, so the list ends at the first that may be skipped or repeated.
    pub(super) fn add(&mut self, words: Option<[u8; 2]>, is_conditional: bool) {
        self.is_closed |= is_conditional || self.count == MOST_READS;
        if !self.is_closed {
            self.words[self.count] = words;
            self.count += 1;
        }
    }
}

/// A thread's reads. Lane values carry no context, so this cannot be an argument.
#[derive(Default)]
struct Reader {
    reads: EarlyReads,
    vector_count: usize,
    vector: usize,
    next_read: usize,
    /// The read whose coordinates `taps` was last given.
    planned: Option<usize>,
    coordinates: Vec<[[Row; 2]; RUN]>,
    colors: Vec<[[Row; 4]; RUN]>,
    taps: TapList,
}

thread_local! {
    static READER: RefCell<Reader> = RefCell::default();
}

/// Lasts while a pixel function runs on some vectors.
pub(super) struct Run(());

impl Run {
    pub(super) fn begin(cpu: Cpu, reads: &EarlyReads, batches: &[PixelBatch]) -> Self {
        if reads.count > 0 {
            READER.with_borrow_mut(|reader| dispatch!(cpu, _S => reader.begin(reads, batches)));
        }
        Self(())
    }

    #[inline(always)]
    pub(super) fn start_vector(&self, vector: usize) {
        READER.with_borrow_mut(|reader| (reader.vector, reader.next_read) = (vector, 0));
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        READER.with_borrow_mut(|reader| reader.reads.count = 0);
    }
}

impl Reader {
    #[inline(always)]
    fn begin(&mut self, reads: &EarlyReads, batches: &[PixelBatch]) {
        if self.colors.len() < reads.count {
            self.colors.resize(reads.count, [[Row::ZERO; 4]; RUN]);
            self.coordinates.resize(reads.count, [[Row::ZERO; 2]; RUN]);
        }
        (self.reads, self.vector_count, self.planned) = (*reads, batches.len(), None);
        for read in 0..reads.count {
            if let Some([u, v]) = reads.words[read].filter(|_| self.first_like(read) == read) {
                for (rows, batch) in self.coordinates[read].iter_mut().zip(batches) {
                    *rows = [batch.varyings[usize::from(u)], batch.varyings[usize::from(v)]];
                }
            }
        }
    }

    /// The first read that has this one's coordinates.
    fn first_like(&self, read: usize) -> usize {
        self.reads.words.iter().position(|words| *words == self.reads.words[read]).unwrap_or(read)
    }

    #[cold]
    #[inline(never)]
    fn read_all(&mut self, cpu: Cpu, lookup: Lookup<'_>, read: usize) {
        let (first, count) = (self.first_like(read), self.vector_count);
        let same_arguments = self.planned.replace(first) == Some(first);
        lookup.run(
            cpu,
            self.coordinates[first][..count].as_flattened(),
            &mut self.colors[read][..count],
            &mut self.taps,
            same_arguments,
        );
    }
}

/// The result of the next plain 2D read, if it is one that is made early.
#[inline(always)]
pub(super) fn next<S: Isa>(lookup: Lookup<'_>) -> Option<[F32<S>; 4]> {
    let mut rows = [Row::ZERO; 4];
    READER.with_borrow_mut(
        #[inline(always)]
        |reader| {
            let read = reader.next_read;
            reader.next_read += 1;
            reader.reads.words[..reader.reads.count.min(MOST_READS)].get(read)?.as_ref()?;
            if reader.vector == 0 {
                reader.read_all(S::CPU, lookup, read);
            }
            rows = reader.colors[read][reader.vector % RUN];
            Some(())
        },
    )?;
    Some(four!(|i| rows[i].float()))
}

/// Makes a read for one vector.
#[cold]
#[inline(never)]
pub(super) fn read_now(cpu: Cpu, lookup: Lookup<'_>, arguments: &[Row], color: &mut [Row; 4]) {
    READER.with_borrow_mut(|reader| {
        reader.planned = None;
        lookup.run(cpu, arguments, std::slice::from_mut(color), &mut reader.taps, false);
    });
}
