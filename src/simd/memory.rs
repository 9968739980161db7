//! Loads from a different address in each lane.
//!
//! Plain loads of 32, 64 and 128 bits beat the processors' gather instructions. Each function
//! clamps its indices with one vector operation, so no index can reach outside the slice.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x4, u64x2};

use super::level::token;
use super::{F32, I32, Isa, Mask, SimdLevel, four, leaf};

/// A vector in memory, where code that is not generic over the instruction set can hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [u32; 16]);

/// Four words that are loaded together.
pub type Slot = [u32; 4];

impl Row {
    /// All zeros.
    pub const ZERO: Self = Self([0; 16]);

    /// Loads it as integers.
    #[inline(always)]
    pub fn int<S: Isa>(&self) -> I32<S> {
        I32::load(&self.0)
    }

    /// Loads it as floats.
    #[inline(always)]
    pub fn float<S: Isa>(&self) -> F32<S> {
        self.int().as_float()
    }

    /// One lane as an integer.
    #[inline(always)]
    pub fn int_at(&self, lane: usize) -> i32 {
        self.0[lane % 16] as i32
    }

    /// One lane as a float.
    #[inline(always)]
    pub fn float_at(&self, lane: usize) -> f32 {
        f32::from_bits(self.0[lane % 16])
    }
}

/// Rows of indices that were clamped ahead of time, so that a gather can start at once.
#[derive(Clone, Copy, Zeroable)]
pub struct GatherIndices<const ROWS: usize> {
    rows: [Row; ROWS],
    /// No index of each row is greater.
    lasts: [u32; ROWS],
}

/// The last index at which `count` words fit in a slice of `len`.
#[inline(always)]
fn last_start(len: usize, count: usize) -> u32 {
    len.checked_sub(count).expect("a gather needs something to load").min(u32::MAX as usize) as u32
}

impl<const ROWS: usize> GatherIndices<ROWS> {
    /// Indices of pairs of words, in a slice of `len` words.
    #[inline(always)]
    pub fn set<S: Isa>(&mut self, indices: [I32<S>; ROWS], len: usize) {
        self.lasts = [last_start(len, 2); ROWS];
        for (row, indices) in self.rows.iter_mut().zip(indices) {
            *row = indices.min_unsigned(last_start(len, 2) as i32).row();
        }
    }

    /// Only the first row, for single words. The others stay as they are.
    #[inline(always)]
    pub fn set_first<S: Isa>(&mut self, indices: I32<S>, len: usize) {
        self.lasts[0] = last_start(len, 1);
        self.rows[0] = indices.min_unsigned(self.lasts[0] as i32).row();
    }

    #[inline(always)]
    fn addresses<'a, const N: usize>(
        &'a self,
        row: usize,
        words: &'a [u32],
    ) -> GatherAddresses<'a, N, &'a Row> {
        assert!(words.len().checked_sub(N).is_some_and(|last| self.lasts[row] as usize <= last));
        GatherAddresses { words, indices: &self.rows[row] }
    }

    /// One of the rows.
    #[inline(always)]
    pub fn row<S: Isa>(&self, row: usize) -> I32<S> {
        self.rows[row].int()
    }

    /// Prefetches the word at one lane of one row.
    #[inline(always)]
    pub fn prefetch<T>(&self, row: usize, lane: usize, words: &[T]) {
        prefetch(words, self.rows[row].0[lane] as usize);
    }

    /// As [`gather`], with one of the rows.
    #[inline(always)]
    pub fn gather<S: Isa>(&self, row: usize, words: &[u32]) -> I32<S> {
        leaf!(self.addresses::<1>(row, words).singles())
    }
}

impl GatherIndices<2> {
    /// As [`gather_halves`], with each row.
    #[inline(always)]
    pub fn gather_halves<S: Isa>(&self, words: &[u32]) -> [[I32<S>; 2]; 2] {
        let (upper, lower) = (self.addresses::<2>(0, words), self.addresses::<2>(1, words));
        leaf!([upper.halves(), lower.halves()])
    }
}

/// Sixteen addresses in a slice, each with `N` words after it.
struct GatherAddresses<'a, const N: usize, I> {
    words: &'a [u32],
    indices: I,
}

/// Where the indices of [`GatherAddresses`] wait.
trait Indices {
    fn at(&self, lane: usize) -> usize;
}

impl Indices for &Row {
    #[inline(always)]
    fn at(&self, lane: usize) -> usize {
        self.0[lane] as usize
    }
}

impl<S: Isa> Indices for I32<S> {
    #[inline(always)]
    fn at(&self, lane: usize) -> usize {
        self.lane(lane) as usize
    }
}

impl<'a, const N: usize, S: Isa> GatherAddresses<'a, N, I32<S>> {
    #[inline(always)]
    fn new(words: &'a [u32], indices: I32<S>) -> Self {
        Self { words, indices: indices.min_unsigned(last_start(words.len(), N) as i32) }
    }
}

impl<const N: usize, I: Indices> GatherAddresses<'_, N, I> {
    #[inline(always)]
    fn load<T: Pod>(&self, lane: usize) -> T {
        const { assert!(size_of::<T>() == N * 4) };
        // SAFETY: each way of making `GatherAddresses` leaves every index at most `words.len() - N`, `T` is
        // `N` words long, and any bits are a valid `Pod`.
        unsafe { self.words.as_ptr().add(self.indices.at(lane)).cast::<T>().read_unaligned() }
    }
}

impl<I: Indices> GatherAddresses<'_, 1, I> {
    #[inline(always)]
    fn singles<S: Isa>(&self) -> I32<S> {
        join(four!(|quad| u32x4::simd_from(token::<S>(), four!(|lane| self.load::<u32>(quad * 4 + lane)))))
    }
}

impl<I: Indices> GatherAddresses<'_, 4, I> {
    #[inline(always)]
    fn slots<S: Isa>(&self) -> [I32<S>; 4] {
        // As one leaf it would be too large to be inlined.
        transpose(four!(|lane| leaf!(join(four!(|quad| u32x4::simd_from(
            token::<S>(),
            self.load::<Slot>(quad * 4 + lane)
        ))))))
    }
}

impl<I: Indices> GatherAddresses<'_, 2, I> {
    /// The pairs of lanes `first` and `first + 1` of each quad. With `HALVES`, each pair has its low
    /// halves in one word and its high halves in the other.
    #[inline(always)]
    fn two_lanes<S: Isa, const HALVES: bool>(&self, first: usize) -> I32<S> {
        #[cfg(target_arch = "x86_64")]
        if S::CPU.level() == SimdLevel::Avx2 {
            let [low, high] = [first, first + 8];
            let addresses = [
                four!(|i| self.indices.at(low + i % 2 + i / 2 * 4)),
                four!(|i| self.indices.at(high + i % 2 + i / 2 * 4)),
            ];
            // SAFETY: the level is AVX2, and every index is at most `words.len() - 2`.
            let row: Row = unsafe {
                std::mem::transmute([
                    four_pairs::<HALVES>(self.words, addresses[0]),
                    four_pairs::<HALVES>(self.words, addresses[1]),
                ])
            };
            return row.int();
        }
        let pairs = join::<S>(four!(|quad| {
            let pair = [self.load(quad * 4 + first), self.load(quad * 4 + first + 1)];
            u64x2::simd_from(token::<S>(), pair).bitcast()
        }));
        if HALVES {
            let order = I32::<S>::load(bytemuck::cast_slice(&HALVES_APART));
            return I32::of(pairs.raw().swizzle_dyn_within_blocks(order.raw().to_bytes()));
        }
        pairs
    }

    #[inline(always)]
    fn pairs<S: Isa>(&self) -> [I32<S>; 2] {
        split([leaf!(self.two_lanes::<S, false>(0)), leaf!(self.two_lanes::<S, false>(2))])
    }

    #[inline(always)]
    fn halves<S: Isa>(&self) -> [I32<S>; 2] {
        if S::CPU.level() == SimdLevel::Sse2 {
            let [first, second] = self.pairs::<S>();
            return first.pair_halves(second);
        }
        split([self.two_lanes::<S, true>(0), self.two_lanes::<S, true>(2)])
    }
}

/// The order of bytes that puts two words' low halves in the first, and their high halves in the second.
static HALVES_APART: [Slot; 4] = [[0x0504_0100, 0x0706_0302, 0x0d0c_0908, 0x0f0e_0b0a]; 4];

/// Left to itself, the optimiser spends twice the shuffles on this, the heart of texture filtering.
///
/// # Safety
/// Each address must have two words from it on.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn four_pairs<const HALVES: bool>(words: &[u32], addresses: [usize; 4]) -> std::arch::x86_64::__m256i {
    use std::arch::asm;
    let mut pairs;
    // SAFETY: it reads eight bytes at each address, which the caller vouches for, and half of the table.
    unsafe {
        asm!(
            "vmovq {0:x}, qword ptr [{words} + {2} * 4]",
            "vmovhps {0:x}, {0:x}, qword ptr [{words} + {3} * 4]",
            "vpbroadcastq {1}, qword ptr [{words} + {4} * 4]",
            "vpblendd {0}, {0}, {1}, 0x30",
            "vpbroadcastq {1}, qword ptr [{words} + {5} * 4]",
            "vpblendd {0}, {0}, {1}, 0xc0",
            out(ymm_reg) pairs, out(ymm_reg) _, in(reg) addresses[0], in(reg) addresses[1], in(reg) addresses[2],
            in(reg) addresses[3], words = in(reg) words.as_ptr(), options(pure, readonly, nostack, preserves_flags),
        );
        if HALVES {
            let order = HALVES_APART.as_ptr().cast::<std::arch::x86_64::__m256i>().read_unaligned();
            asm!("vpshufb {0}, {0}, {1}", inout(ymm_reg) pairs, in(ymm_reg) order, options(pure, nomem, nostack, preserves_flags));
        }
    }
    pairs
}

#[inline(always)]
fn split<S: Isa>([front, back]: [I32<S>; 2]) -> [I32<S>; 2] {
    [front.shuffle::<0x88>(back), front.shuffle::<0xdd>(back)]
}

/// Starts bringing an item into cache. Its index need not be in range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and never faults, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

impl<S: Isa> I32<S> {
    /// One lane, whose number should be a constant.
    ///
    /// Lanes leave a register two at a time. One at a time is slower, and so is reading them from
    /// memory that was only just written (by 2.4 times, on Zen 3).
    #[inline(always)]
    pub fn lane(self, lane: usize) -> u32 {
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        {
            let mut pair = bytemuck::cast::<_, [u64; 8]>(self.row())[lane / 2];
            // SAFETY: the assembly is empty. It only keeps the optimiser from splitting the pair.
            unsafe {
                std::arch::asm!("/* {0} */", inout(reg) pair, options(pure, nomem, nostack, preserves_flags));
            }
            (pair >> (lane % 2 * 32)) as u32
        }
        #[cfg(not(all(target_arch = "x86_64", not(miri))))]
        self.row().0[lane]
    }
}

#[inline(always)]
fn join<S: Isa>(quads: [u32x4<S>; 4]) -> I32<S> {
    I32::of(quads[0].combine(quads[1]).combine(quads[2].combine(quads[3])).bitcast())
}

/// `words[index]` for each lane. An index past the end reads the last word.
#[inline(always)]
pub fn gather<S: Isa>(words: &[u32], indices: I32<S>) -> I32<S> {
    leaf!(GatherAddresses::<1, _>::new(words, indices).singles())
}

/// The word that starts at each lane's byte. An offset past the last whole word reads that.
#[inline(always)]
pub fn gather_unaligned<S: Isa>(bytes: &[u8], offsets: I32<S>) -> I32<S> {
    let offsets = offsets.min_unsigned(last_start(bytes.len(), 4) as i32);
    leaf!(join(four!(|quad| u32x4::simd_from(
        token::<S>(),
        four!(|lane| {
            // SAFETY: each offset is at most `bytes.len() - 4`.
            unsafe {
                bytes.as_ptr().add(offsets.lane(quad * 4 + lane) as usize).cast::<u32>().read_unaligned()
            }
        })
    ))))
}

/// `words[index]` and `words[index + 1]` for each lane.
#[inline(always)]
pub fn gather_pairs<S: Isa>(words: &[u32], indices: I32<S>) -> [I32<S>; 2] {
    GatherAddresses::<2, _>::new(words, indices).pairs()
}

/// As [`gather_pairs`], but the low halves of both words and then the high halves of both.
#[inline(always)]
pub fn gather_halves<S: Isa>(words: &[u32], indices: I32<S>) -> [I32<S>; 2] {
    leaf!(GatherAddresses::<2, _>::new(words, indices).halves())
}

/// Swaps the roles of vector and lane within each quad.
#[inline(always)]
pub fn transpose<S: Isa>([a, b, c, d]: [I32<S>; 4]) -> [I32<S>; 4] {
    let (ab_low, ab_high) = (a.shuffle::<0x44>(b), a.shuffle::<0xee>(b));
    let (cd_low, cd_high) = (c.shuffle::<0x44>(d), c.shuffle::<0xee>(d));
    [
        ab_low.shuffle::<0x88>(cd_low),
        ab_low.shuffle::<0xdd>(cd_low),
        ab_high.shuffle::<0x88>(cd_high),
        ab_high.shuffle::<0xdd>(cd_high),
    ]
}

/// The four words from `words[index]` on, for each lane.
#[inline(always)]
pub fn gather_slots<S: Isa>(words: &[u32], indices: I32<S>) -> [I32<S>; 4] {
    GatherAddresses::<4, _>::new(words, indices).slots()
}

/// For lane i, the four words from `words[i * STRIDE]` on.
#[inline(always)]
pub fn load_slots<S: Isa, const STRIDE: usize>(words: &[u32]) -> [I32<S>; 4] {
    let words = &words[..15 * STRIDE + 4];
    transpose(four!(|lane| join_quads(four!(|quad| words[(quad * 4 + lane) * STRIDE..]
        .first_chunk()
        .expect("its length was checked")))))
}

/// One slot for each quad.
#[inline(always)]
pub fn join_quads<S: Isa>(slots: [&Slot; 4]) -> I32<S> {
    leaf!(join(four!(|quad| u32x4::simd_from(token::<S>(), *slots[quad]))))
}

/// Writes the masked lanes of each quad to its slot. Quads may share a slot.
#[inline(always)]
pub fn store_quads<S: Isa>(value: I32<S>, mask: Mask<S>, slots: &mut [Slot], indices: [usize; 4]) {
    leaf!({
        let kept: [Slot; 4] = bytemuck::cast((!mask).to_int().row());
        let fresh: [Slot; 4] = bytemuck::cast((value & mask.to_int()).row());
        four!(|quad| {
            let slot = &mut slots[indices[quad]];
            let [old, kept, fresh, _] =
                four!(|i| u32x4::simd_from(token::<S>(), [*slot, kept[quad], fresh[quad]][i % 3]));
            *slot = (old & kept | fresh).to_array();
        });
    });
}

/// The reverse of [`gather_slots`]: lane i's four words go to `slots[i * stride]`.
#[inline(always)]
pub fn scatter_slots<S: Isa>(words: [I32<S>; 4], slots: &mut [Slot], stride: usize) {
    assert!(stride.checked_mul(15).is_some_and(|last| last < slots.len()));
    leaf!({
        let by_lane = transpose(words);
        four!(|lane| {
            let quads: [Slot; 4] = bytemuck::cast(by_lane[lane].row());
            // SAFETY: the index is at most `15 * stride`, which was checked above.
            four!(|quad| *unsafe { slots.get_unchecked_mut((quad * 4 + lane) * stride) } = quads[quad])
        });
    });
}
