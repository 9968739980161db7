//! Texture reads that are made for a whole run of vectors at once.
//!
//! One read is a long chain of dependent steps, and a shader can only wait for it. But where the
//! coordinates are varyings just as they came, those of every vector are known beforehand. So when the
//! first vector reaches such a read, it is made for them all, and the others pick up their results.

use std::cell::{Cell, RefCell};

use super::PixelBatch;
use crate::simd::{Cpu, F32, Isa, RUN, Row, dispatch, four};
use crate::texture::{Detail, Lookup, Sampler, TapList, Texture};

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
    /// The read whose coordinates `taps` was last given.
    planned: Option<usize>,
    coordinates: Vec<[[Row; 2]; RUN]>,
    colors: Vec<[[Row; 4]; RUN]>,
    taps: TapList,
}

/// Where the pixel function has got to.
#[derive(Clone, Copy)]
struct Cursor {
    /// From the next read on, a bit for each that is made early.
    early: u32,
    read: u32,
    vector: u32,
}

thread_local! {
    static CURSOR: Cell<Cursor> = const { Cell::new(Cursor { early: 0, read: 0, vector: 0 }) };
    static READER: RefCell<Reader> = RefCell::default();
}

/// Lasts while a pixel function runs on some vectors.
pub(super) struct Run {
    early: u32,
}

impl Run {
    pub(super) fn begin(cpu: Cpu, reads: &EarlyReads, batches: &[PixelBatch]) -> Self {
        let early = reads.words.iter().rev().fold(0, |bits, words| bits << 1 | u32::from(words.is_some()));
        if early != 0 {
            READER.with_borrow_mut(|reader| dispatch!(cpu, _S => reader.begin(reads, batches)));
        }
        Self { early }
    }

    #[inline(always)]
    pub(super) fn start_vector(&self, vector: usize) {
        CURSOR.set(Cursor { early: self.early, read: 0, vector: vector as u32 });
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        CURSOR.set(Cursor { early: 0, read: 0, vector: 0 });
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
}

#[cold]
#[inline(never)]
fn read_all(cpu: Cpu, texture: &Texture, sampler: &Sampler, read: usize) {
    let lookup = Lookup { texture, sampler, detail: Detail::Implicit, compares: false };
    READER.with_borrow_mut(|reader| {
        let (first, count) = (reader.first_like(read), reader.vector_count);
        let same_arguments = reader.planned.replace(first) == Some(first);
        let (arguments, colors) =
            (reader.coordinates[first][..count].as_flattened(), &mut reader.colors[read][..count]);
        lookup.run(cpu, arguments, colors, &mut reader.taps, same_arguments);
    });
}

/// The result of the next plain 2D read, if it is one that is made early.
#[inline(always)]
pub(super) fn next<S: Isa>(texture: &Texture, sampler: &Sampler) -> Option<[F32<S>; 4]> {
    let Cursor { early, read, vector } = CURSOR.get();
    CURSOR.set(Cursor { early: early >> 1, read: read.wrapping_add(1), vector });
    if early & 1 == 0 {
        return None;
    }
    if vector == 0 {
        read_all(S::CPU, texture, sampler, read as usize);
    }
    // Only so small a closure is sure to be inlined, and so to get the level's instructions.
    let rows = READER.with_borrow(|reader| reader.colors[read as usize][vector as usize % RUN]);
    Some(four!(|i| rows[i].float()))
}

/// Makes a read for one vector.
#[cold]
#[inline(never)]
pub(super) fn read_now(cpu: Cpu, lookup: &Lookup<'_>, arguments: &[Row], color: &mut [Row; 4]) {
    READER.with_borrow_mut(|reader| {
        reader.planned = None;
        lookup.run(cpu, arguments, std::slice::from_mut(color), &mut reader.taps, false);
    });
}
