//! Loads, stores and atomics. Every address is checked here, whatever the shader computed.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::frame::{Frame, LogEntry, Run};
use crate::compiler::code::{Action, Address, AtomicOp, Buffer, vectors_of};
use crate::compiler::plan::{Access, Place};
use crate::simd::{
    I32, Isa, LANES, Row, dispatch, four, gather, gather_pairs, gather_slots, prefetch, set_bits,
};

/// A load sends for the elements that are this many further on.
const READ_AHEAD: usize = 128;

impl Address {
    #[inline(always)]
    fn words<S: Isa>(self, frame: &Frame, index: Place, vector: usize) -> I32<S> {
        frame.read::<S>(index, vector) * self.stride as i32 + self.offset as i32
    }
}

/// Memory that can be written.
#[derive(Clone, Copy)]
struct Cells<'a> {
    words: &'a [AtomicU32],
    /// If each lane has its own copy of each word, how many lanes there are.
    lanes: Option<usize>,
}

impl<'a> Cells<'a> {
    #[inline(always)]
    fn get(self, word: u32, vector: usize, lane: usize) -> Option<&'a AtomicU32> {
        match self.lanes {
            None => self.words.get(word as usize),
            Some(lanes) => self.words.get((word as usize).checked_mul(lanes)?..)?.get(vector * LANES + lane),
        }
    }

    #[inline(always)]
    fn load(self, word: u32, vector: usize, lane: usize) -> u32 {
        self.get(word, vector, lane).map_or(0, |cell| cell.load(Relaxed))
    }
}

impl Run<'_> {
    pub fn access_buffer(&mut self, access: &Access<Place>) {
        match access.action {
            Action::Load(address) if address.buffer.is_read_only() => {
                let words = match address.buffer {
                    Buffer::ReadOnly(number) => self.bindings.buffer(number).read_only(),
                    _ => self.table,
                };
                if !self.load_uniform(access, address, |word| words.get(word as usize).copied().unwrap_or(0))
                {
                    self.gather(access, address, words);
                }
            }
            Action::Load(address) | Action::Store(address) | Action::Atomic(address, _) => {
                let own =
                    [std::mem::take(&mut self.frame.workgroup), std::mem::take(&mut self.frame.private)];
                let cells = match address.buffer {
                    Buffer::Storage(number) => {
                        Cells { words: self.bindings.buffer(number).storage(), lanes: None }
                    }
                    Buffer::Workgroup => Cells { words: &own[0], lanes: None },
                    _ => Cells { words: &own[1], lanes: Some(self.frame.stride * LANES) },
                };
                self.access_cells(access, address, cells);
                [self.frame.workgroup, self.frame.private] = own;
            }
            Action::Clear { offset, count } => {
                let lanes = self.frame.stride * LANES;
                self.frame.private[offset as usize * lanes..][..count as usize * lanes]
                    .fill_with(AtomicU32::default);
            }
            Action::Log(number) => dispatch!(self.cpu, S => for vector in vectors_of(self.vectors) {
                let (mask, words) = (self.frame.read::<S>(access.operands[0], vector), self.frame.read::<S>(access.operands[1], vector));
                self.frame.logs.push(LogEntry { number, vector, lanes: mask.signs(), words: words.row() });
            }),
            _ => unreachable!("the other accesses are to textures"),
        }
    }

    /// Returns whether the results are uniform, and so have been loaded.
    fn load_uniform(&mut self, access: &Access<Place>, address: Address, load: impl Fn(u32) -> u32) -> bool {
        let (Place::Uniform(index), Some(Place::Uniform(_))) = (access.operands[0], access.results[0]) else {
            return false;
        };
        let first = self.frame.table[index].wrapping_mul(address.stride).wrapping_add(address.offset);
        for (offset, result) in (0..).zip(access.results) {
            if let Some(Place::Uniform(word)) = result {
                self.frame.table[word] = load(first.wrapping_add(offset));
            }
        }
        true
    }

    fn gather(&mut self, access: &Access<Place>, address: Address, words: &[u32]) {
        macro_rules! gather {
            ($count:literal) => {
                dispatch!(self.cpu, S => self.gather_words::<S, $count>(access, address, words))
            };
        }
        match access.results.iter().rposition(Option::is_some) {
            Some(0) => gather!(1),
            Some(1) => gather!(2),
            _ => gather!(4),
        }
    }

    #[inline(always)]
    fn gather_words<S: Isa, const COUNT: usize>(
        &mut self,
        access: &Access<Place>,
        address: Address,
        words: &[u32],
    ) {
        let length = u32::try_from(words.len()).unwrap_or(u32::MAX);
        let (index, results, frame) = (access.operands[0], access.results, &mut *self.frame);
        for vector in vectors_of(self.vectors) {
            let at = address.words::<S>(frame, index, vector);
            // Ids mostly rise, and the processor stops fetching ahead at the end of each page.
            for line in 0..COUNT {
                prefetch(
                    words,
                    (at.lane(0) as usize)
                        .wrapping_add(READ_AHEAD.wrapping_mul(address.stride as usize) + line * LANES),
                );
            }
            if !at.below(length.saturating_sub(COUNT as u32 - 1) as i32).all() {
                gather_near_end(self.cpu, frame, results, vector, words, &at.row());
                continue;
            }
            let values = match COUNT {
                1 => [gather(words, at); 4],
                2 => {
                    let [first, second] = gather_pairs(words, at);
                    [first, second, first, second]
                }
                _ => gather_slots(words, at),
            };
            four!(|i| if i < COUNT {
                frame.write(results[i], vector, values[i]);
            });
        }
    }

    fn access_cells(&mut self, access: &Access<Place>, address: Address, cells: Cells<'_>) {
        let is_shared = matches!(address.buffer, Buffer::Storage(_));
        let (writes, operands) = (self.settings.writes || !is_shared, &access.operands);
        match access.action {
            Action::Load(_) if self.load_uniform(access, address, |word| cells.load(word, 0, 0)) => {}
            Action::Load(_) => dispatch!(self.cpu, S => for vector in vectors_of(self.vectors) {
                let at = address.words::<S>(self.frame, operands[0], vector).row();
                for (offset, result) in (0..).zip(access.results) {
                    let Some(Place::Row(row)) = result else { continue };
                    for (lane, (word, at)) in self.frame.row_mut(row, vector).0.iter_mut().zip(at.0).enumerate() {
                        *word = cells.load(at.wrapping_add(offset), vector, lane);
                    }
                }
            }),
            Action::Atomic(_, op) => dispatch!(self.cpu, S => for vector in vectors_of(self.vectors) {
                let at = address.words::<S>(self.frame, operands[0], vector).row();
                let [_, mask, values, expected] = four!(|i| self.frame.read::<S>(operands[i], vector));
                let (values, expected, mut old) = (values.row(), expected.row(), Row::ZERO);
                for lane in set_bits(mask.signs().into()) {
                    let Some(cell) = cells.get(at.0[lane], vector, lane) else { continue };
                    let new = |old: u32| op.apply(old, values.0[lane], expected.0[lane]);
                    old.0[lane] = cell.load(Relaxed);
                    if !is_shared {
                        cell.store(new(old.0[lane]), Relaxed);
                    } else if writes {
                        old.0[lane] = cell.fetch_update(Relaxed, Relaxed, |old| Some(new(old))).unwrap_or_else(|old| old);
                    }
                }
                self.frame.write(access.results[0], vector, old.int::<S>());
            }),
            _ if !writes => {}
            _ => dispatch!(self.cpu, S => for vector in vectors_of(self.vectors) {
                let at = address.words::<S>(self.frame, operands[0], vector).row();
                let lanes = u32::from(self.frame.read::<S>(operands[1], vector).signs());
                for (offset, &value) in (0..).zip(&operands[2..]) {
                    let values = self.frame.read::<S>(value, vector).row();
                    for lane in set_bits(lanes) {
                        if let Some(cell) = cells.get(at.0[lane].wrapping_add(offset), vector, lane) {
                            cell.store(values.0[lane], Relaxed);
                        }
                    }
                }
            }),
        }
    }
}

/// For a vector in which some lane's words may lie outside the buffer.
#[inline(never)]
fn gather_near_end(
    cpu: crate::simd::Cpu,
    frame: &mut Frame,
    results: [Option<Place>; 4],
    vector: usize,
    words: &[u32],
    at: &Row,
) {
    let length = u32::try_from(words.len()).unwrap_or(u32::MAX) as i32;
    dispatch!(cpu, S => for (offset, result) in (0..).zip(results).filter(|(_, result)| result.is_some()) {
        let at = at.int::<S>() + offset;
        let value = if words.is_empty() { I32::splat(0) } else { gather(words, at) & at.below(length).to_int() };
        frame.write(result, vector, value);
    });
}

impl AtomicOp {
    #[inline(always)]
    fn apply(self, old: u32, value: u32, expected: u32) -> u32 {
        match self {
            Self::Add => old.wrapping_add(value),
            Self::Subtract => old.wrapping_sub(value),
            Self::And => old & value,
            Self::Or => old | value,
            Self::Xor => old ^ value,
            Self::IntMin => (old as i32).min(value as i32) as u32,
            Self::IntMax => (old as i32).max(value as i32) as u32,
            Self::UnsignedMin => old.min(value),
            Self::UnsignedMax => old.max(value),
            Self::CompareExchange if old != expected => old,
            Self::Exchange | Self::CompareExchange => value,
        }
    }
}
