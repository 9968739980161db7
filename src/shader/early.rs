//! Texture reads that are made for a whole batch of vectors at once.
//!
//! One read is a long chain of dependent steps, and a shader can only wait for it. But where the
//! coordinates are varyings just as they came, those of every vector are known beforehand. So such
//! reads are made before the pixel function runs, and it only picks up their results.

use std::cell::{Cell, RefCell};
use std::slice::ChunksExact;

use super::thread::takes_fast_paths;
use super::{PixelBatch, Reflection};
use crate::simd::{Cpu, F32, Isa, PIXEL_BATCH, Row, four};
use crate::texture::{LodMode, Lookup, Sampler, TapList, Texture};

/// Reads after this many are made as they are met.
pub(super) const MOST_READS: usize = 8;

/// A plain 2D read whose coordinates are two varyings in a row.
#[derive(Clone, Debug)]
pub(crate) struct EarlyRead {
    /// How many plain 2D reads the pixel function makes before it.
    pub(super) number: u8,
    pub(super) texture: Texture,
    pub(super) sampler: Sampler,
    /// The varying that is its first coordinate.
    pub(super) word: u8,
    pub(super) wants_alpha: bool,
    /// Whether it has the taps of the read before.
    pub(super) shares_taps: bool,
}

impl EarlyRead {
    pub(crate) fn lookup(&self) -> Lookup<'_> {
        Lookup {
            texture: &self.texture,
            sampler: &self.sampler,
            lod_mode: LodMode::Implicit,
            compares: false,
            gathers: None,
        }
    }

    /// Each vector's varyings, from the coordinates on.
    pub(crate) fn arguments<'a>(
        &self,
        varyings: &'a [Row],
        words: usize,
        count: usize,
    ) -> ChunksExact<'a, Row> {
        varyings[usize::from(self.word)..][..words * count].chunks_exact(words)
    }
}

/// Where the pixel function has got to.
#[derive(Clone, Copy)]
struct Cursor {
    /// From the next read on, a bit for each that is made early.
    early: u32,
    /// The place of its result.
    result: u32,
}

// Lane values carry no context, so these cannot be arguments.
thread_local! {
    static CURSOR: Cell<Cursor> = const { Cell::new(Cursor { early: 0, result: 0 }) };
    static RESULTS: RefCell<[[Row; 4]; MOST_READS * PIXEL_BATCH]> = const { RefCell::new([[Row::ZERO; 4]; _]) };
    static TAPS: RefCell<TapList> = RefCell::default();
}

/// Lasts while a pixel function runs on some vectors.
pub(super) struct Results {
    early: u32,
}

impl Results {
    pub(super) fn fetch(cpu: Cpu, shader: &Reflection, batch: &PixelBatch) -> Self {
        let mut early = 0;
        for read in &shader.early_reads {
            early |= 1 << read.number;
            RESULTS.with_borrow_mut(|results| {
                let colors = &mut results[usize::from(read.number) * PIXEL_BATCH..][..batch.count];
                let arguments = read.arguments(&batch.varyings, shader.varyings.words, batch.count);
                read_all(cpu, &read.lookup(), arguments, read.shares_taps, read.wants_alpha, colors);
            });
        }
        Self { early }
    }

    #[inline(always)]
    pub(super) fn start_vector(&self, vector: usize) {
        CURSOR.set(Cursor { early: self.early, result: vector as u32 });
    }
}

impl Drop for Results {
    fn drop(&mut self) {
        CURSOR.set(Cursor { early: 0, result: 0 });
    }
}

/// Makes a read for several vectors. `shares_taps` promises that its taps are those of the last one.
pub(super) fn read_all(
    cpu: Cpu,
    lookup: &Lookup<'_>,
    arguments: ChunksExact<'_, Row>,
    shares_taps: bool,
    wants_alpha: bool,
    colors: &mut [[Row; 4]],
) {
    TAPS.with_borrow_mut(|taps| {
        if !shares_taps {
            taps.list(cpu, lookup, arguments.clone(), colors.len(), takes_fast_paths());
        }
        lookup.run(cpu, arguments, wants_alpha, colors, taps);
    });
}

/// As [`read_all`], for a read that [gives 8-bit texels](Lookup::gives_unorm8). They go in the first rows.
pub(super) fn read_unorm8(
    cpu: Cpu,
    lookup: &Lookup<'_>,
    arguments: ChunksExact<'_, Row>,
    colors: &mut [[Row; 4]],
) {
    TAPS.with_borrow_mut(|taps| {
        lookup.run_unorm8(cpu, arguments, colors, taps);
    });
}

/// The result of the next plain 2D read, if it is one that was made early.
#[inline(always)]
pub(super) fn next<S: Isa>() -> Option<[F32<S>; 4]> {
    let Cursor { early, result } = CURSOR.get();
    CURSOR.set(Cursor { early: early >> 1, result: result.wrapping_add(PIXEL_BATCH as u32) });
    if early & 1 == 0 {
        return None;
    }
    // Only so small a closure is sure to be inlined, and so to get the level's instructions.
    let rows = RESULTS.with_borrow(|results| results[result as usize % (MOST_READS * PIXEL_BATCH)]);
    Some(four!(|i| rows[i].float()))
}

/// Makes a read for one vector.
#[cold]
#[inline(never)]
pub(super) fn read_now(cpu: Cpu, lookup: &Lookup<'_>, arguments: &[Row], color: &mut [Row; 4]) {
    read_all(cpu, lookup, arguments.chunks_exact(arguments.len()), false, true, std::slice::from_mut(color));
}
