//! The memory that a program runs in, and what it is given.

use std::sync::atomic::AtomicU32;

use super::samples::BoundSample;
use crate::CancelToken;
use crate::compiler::plan::{Place, first_row};
use crate::simd::{Cpu, I32, Isa, PIXEL_BATCH, Row};
use crate::texture::{RwTexture, Sampler, TapList, Texture};

/// A buffer or storage texture, for as long as a program runs.
#[derive(Clone, Copy)]
pub enum Memory<'a> {
    ReadOnly(&'a [u32]),
    Storage(&'a [AtomicU32]),
    Texels(RwTexture<'a>),
}

impl<'a> Memory<'a> {
    /// Its words, if it is of that kind, and otherwise none.
    #[inline(always)]
    pub(crate) fn read_only(self) -> &'a [u32] {
        if let Self::ReadOnly(words) = self { words } else { &[] }
    }

    /// The same for the kinds that can be written.
    #[inline(always)]
    pub(crate) fn storage(self) -> &'a [AtomicU32] {
        match self {
            Self::ReadOnly(_) => &[],
            Self::Storage(words) => words,
            Self::Texels(texture) => texture.words(),
        }
    }

    /// Whether it is the very same memory as another.
    pub(crate) fn is_same(self, other: Memory<'_>) -> bool {
        match (self, other) {
            (Self::ReadOnly(a), Memory::ReadOnly(b)) => std::ptr::eq(a, b),
            (Self::Storage(a), Memory::Storage(b)) => std::ptr::eq(a, b),
            (Self::Texels(a), Memory::Texels(b)) => std::ptr::eq(a.words(), b.words()),
            _ => false,
        }
    }

    pub(crate) fn len(self) -> usize {
        self.read_only().len() + self.storage().len()
    }
}

/// A draw's resources.
pub(crate) struct Bindings<'a> {
    /// Bindings with the same one have the same resources.
    pub id: u64,
    pub buffers: &'a [Memory<'a>],
    pub textures: &'a [Texture],
    pub samplers: &'a [Sampler],
}

impl<'a> Bindings<'a> {
    /// A missing one is empty.
    #[inline(always)]
    pub(super) fn buffer(&self, number: u32) -> Memory<'a> {
        self.buffers.get(number as usize).copied().unwrap_or(Memory::ReadOnly(&[]))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RunSettings<'a> {
    /// It ends every loop, and leaves the outputs unfinished.
    pub cancel: Option<&'a CancelToken>,
    pub fast_paths: bool,
    /// If not, the draw's buffers and textures stay as they are.
    pub writes: bool,
    /// Whether the caller can take 8-bit texels as they are stored.
    pub takes_unorm8: bool,
}

/// A word that was logged.
pub(crate) struct LogEntry {
    pub number: u32,
    pub vector: usize,
    pub lanes: u16,
    pub words: Row,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Frame {
    pub(super) registers: Vec<[Row; 4]>,
    pub(super) stride: usize,
    pub(super) table: Vec<u32>,
    /// The program and the bindings that the table is for.
    pub(super) bound: [u64; 2],
    /// By step.
    pub(super) samples: Vec<Option<BoundSample>>,
    /// The vectors that entered each open block and loop.
    pub(super) entered: Vec<u64>,
    pub(super) scratch: Vec<Row>,
    pub(super) results: Vec<u32>,
    pub(super) taps: TapList,
    // Only so that one piece of code serves these and storage buffers are they atomic.
    pub(super) workgroup: Vec<AtomicU32>,
    /// Each word for all lanes in turn.
    pub(super) private: Vec<AtomicU32>,
    /// The caller empties it.
    pub logs: Vec<LogEntry>,
}

impl Frame {
    /// The four rows of a register for each vector, in a program for batches of pixels or vertices.
    #[inline(always)]
    pub fn register(&self, index: usize) -> &[[Row; 4]; PIXEL_BATCH] {
        self.registers[index * self.stride..].first_chunk().expect("the frame is prepared")
    }

    #[inline(always)]
    pub fn register_mut(&mut self, index: usize) -> &mut [[Row; 4]; PIXEL_BATCH] {
        self.registers[index * self.stride..].first_chunk_mut().expect("the frame is prepared")
    }

    /// One row of one vector, counting four to a register.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize, vector: usize) -> &mut Row {
        &mut self.registers.as_flattened_mut()[first_row(row, self.stride) + vector * 4]
    }

    #[inline(always)]
    pub(super) fn read<S: Isa>(&self, place: Place, vector: usize) -> I32<S> {
        match place {
            Place::Uniform(word) => I32::splat(self.table[word] as i32),
            Place::Row(row) => self.registers.as_flattened()[first_row(row, self.stride) + vector * 4].int(),
        }
    }

    #[inline(always)]
    pub(super) fn write<S: Isa>(&mut self, place: Option<Place>, vector: usize, value: I32<S>) {
        if let Some(Place::Row(row)) = place {
            *self.row_mut(row, vector) = value.row();
        }
    }
}

/// A program at work.
pub(super) struct Run<'a> {
    pub cpu: Cpu,
    pub frame: &'a mut Frame,
    pub bindings: &'a Bindings<'a>,
    pub settings: &'a RunSettings<'a>,
    /// The program's constant arrays.
    pub table: &'a [u32],
    /// A bit for each vector that is running.
    pub vectors: u64,
}
