//! Operations that x86 does in one instruction but `fearless_simd` does not offer.
//!
//! Each has a portable form, which the other processors use and a test compares with it.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use fearless_simd::{prelude::*, u16x32};

#[cfg(target_arch = "x86_64")]
use super::SimdLevel;
use super::{F32, I32, Isa, Mask, Row, four, gather, leaf, set_bits};

/// Applies the widest of three two-operand intrinsics that the level has, register by register.
#[cfg(target_arch = "x86_64")]
macro_rules! per_register {
    ($a:expr, $b:expr, $sse:expr, $avx2:expr, $avx512:expr) => {
        leaf!({
            #[allow(clippy::missing_transmute_annotations, reason = "the intrinsics fix the types")]
            // SAFETY: each arm's intrinsic belongs to the level that it is matched with, and a
            // `Row` and the register arrays are all 64 bytes in which any bits are valid.
            let row: Row = unsafe {
                let (a, b) = ($a.row(), $b.row());
                match S::CPU.level() {
                    SimdLevel::Avx512 => transmute($avx512(transmute(a), transmute(b))),
                    SimdLevel::Avx2 => {
                        let (a, b): ([_; 2], [_; 2]) = (transmute(a), transmute(b));
                        transmute([$avx2(a[0], b[0]), $avx2(a[1], b[1])])
                    }
                    _ => {
                        let (a, b): ([_; 4], [_; 4]) = (transmute(a), transmute(b));
                        transmute(four!(|i| $sse(a[i], b[i])))
                    }
                }
            };
            row.int()
        })
    };
}

impl<S: Isa> I32<S> {
    /// In each quad, takes two lanes of `self` and then two of `other`. `ORDER` holds their four
    /// indices, two bits each, lowest first.
    #[inline(always)]
    pub fn shuffle<const ORDER: i32>(self, other: Self) -> Self {
        #[cfg(target_arch = "x86_64")]
        return per_register!(
            self,
            other,
            _mm_shuffle_ps::<ORDER>,
            _mm256_shuffle_ps::<ORDER>,
            _mm512_shuffle_ps::<ORDER>
        );
        #[cfg(not(target_arch = "x86_64"))]
        self.portable_shuffle::<ORDER>(other)
    }

    #[inline(always)]
    #[cfg_attr(target_arch = "x86_64", allow(dead_code))]
    fn portable_shuffle<const ORDER: i32>(self, other: Self) -> Self {
        let bytes = Self::new(
            const {
                let (mut bytes, mut lane) = ([0; 16], 0);
                while lane < 16 {
                    bytes[lane] = (ORDER >> (lane % 4 * 2) & 3) * 0x0404_0404 + 0x0302_0100;
                    lane += 1;
                }
                bytes
            },
        );
        let low = leaf!(Self::of(self.raw().swizzle_dyn_within_blocks(bytes.raw().to_bytes())));
        let high = leaf!(Self::of(other.raw().swizzle_dyn_within_blocks(bytes.raw().to_bytes())));
        low.replace(Mask::from_bits(0xcccc), high)
    }

    /// Multiplies unsigned 16-bit halves, keeping the high 16 bits.
    #[inline(always)]
    pub fn mul_high_halves(self, other: Self) -> Self {
        #[cfg(target_arch = "x86_64")]
        return per_register!(self, other, _mm_mulhi_epu16, mul_high_256, _mm512_mulhi_epu16);
        #[cfg(not(target_arch = "x86_64"))]
        self.portable_mul_high_halves(other)
    }

    #[inline(always)]
    #[cfg_attr(target_arch = "x86_64", allow(dead_code))]
    fn portable_mul_high_halves(self, other: Self) -> Self {
        leaf!({
            let (a, b): (u16x32<S>, u16x32<S>) = (self.raw().bitcast(), other.raw().bitcast());
            let (low, high) = a.widening_mul(b);
            Self::of((low >> 16).narrow(high >> 16).bitcast())
        })
    }

    /// Rounds four values to bytes and packs them, the first lowest. They are held to 0..=255, and NaN gives 0.
    #[inline(always)]
    pub fn of_bytes(values: [F32<S>; 4]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if S::CPU.level() == SimdLevel::Avx2 {
            // SAFETY: the level is AVX2, and a `Row` is two of its registers.
            return leaf!(unsafe {
                let rows: [[__m256; 2]; 4] =
                    transmute(four!(|i| F32::<S>::splat(255.0).min(values[i]).row()));
                transmute::<[__m256i; 2], Row>([
                    bytes_256(four!(|i| rows[i][0])),
                    bytes_256(four!(|i| rows[i][1])),
                ])
                .int()
            });
        }
        Self::portable_of_bytes(values)
    }

    #[inline(always)]
    fn portable_of_bytes(values: [F32<S>; 4]) -> Self {
        // Adding 2^23 rounds to an integer and leaves it in the low bits.
        let [first, second, third, fourth] = four!(|i| (values[i].clamp(0.0, 255.0) + 8_388_608.0).bits());
        first & 0xff | second << 8 | third << 16 | fourth << 24
    }

    /// A bit for each lane that is negative.
    #[inline(always)]
    pub fn signs(self) -> u16 {
        #[cfg(target_arch = "x86_64")]
        if S::CPU.level() == SimdLevel::Avx2 {
            // SAFETY: the level is AVX2, and a `Row` is two of its registers.
            return leaf!(unsafe {
                let [low, high]: [__m256; 2] = transmute(self.row());
                (signs_256(low) | signs_256(high) << 8) as u16
            });
        }
        leaf!(self.lt(0).raw().to_bitmask() as u16)
    }

    /// `table[self]`, for lanes in 0..16.
    #[inline(always)]
    pub fn look_up(self, table: &Row) -> Self {
        #[cfg(target_arch = "x86_64")]
        match S::CPU.level() {
            SimdLevel::Avx512 => return self.permute(table.int()),
            SimdLevel::Avx2 => {
                let [low, high]: [[u32; 8]; 2] = bytemuck::cast(*table);
                let low = self.permute(bytemuck::cast::<_, Row>([low; 2]).int());
                let high = self.permute(bytemuck::cast::<_, Row>([high; 2]).int());
                return low.replace(self.gt(7), high);
            }
            _ => {}
        }
        gather(&table.0, self)
    }

    /// Picks from the same register of `table`. Not for the SSE levels, which cannot.
    #[inline(always)]
    #[cfg(target_arch = "x86_64")]
    fn permute(self, table: Self) -> Self {
        per_register!(self, table, _mm_and_si128, _mm256_permutexvar, _mm512_permutexvar_epi32)
    }

    /// Writes the lanes whose bit is set to the front of `words`, in order. It may overwrite
    /// sixteen words.
    #[inline(always)]
    pub fn store_compressed(self, bits: u16, words: &mut [u32]) {
        let words = &mut words[..16];
        #[cfg(target_arch = "x86_64")]
        match S::CPU.level() {
            SimdLevel::Avx512 => {
                let mask = Mask::<S>::from_bits(bits);
                return leaf!(Self::of(self.raw().compress(mask.raw()))).store(words);
            }
            SimdLevel::Avx2 => {
                let [low, high] = bits.to_le_bytes();
                let order = [SET_BITS[usize::from(low)], SET_BITS[usize::from(high)]];
                let packed = bytemuck::cast::<_, Row>(order).int().permute(self).row().0;
                words[..8].copy_from_slice(&packed[..8]);
                return words[low.count_ones() as usize..][..8].copy_from_slice(&packed[8..]);
            }
            _ => {}
        }
        let lanes = self.row().0;
        for (word, lane) in words.iter_mut().zip(set_bits(bits.into())) {
            *word = lanes[lane];
        }
    }
}

impl<S: Isa> Mask<S> {
    /// The same mask. If the optimiser knows it for one, it packs it at each branch and then widens it again.
    #[inline(always)]
    pub(super) fn kept_wide(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if S::CPU.level() == SimdLevel::Avx2 {
            // SAFETY: the level is AVX2, and at that level a mask is two registers, which do not change.
            return unsafe {
                let [low, high]: [__m256i; 2] = std::mem::transmute_copy(&self);
                std::mem::transmute_copy(&[hidden(low), hidden(high)])
            };
        }
        self
    }

    /// Bit i is lane i.
    #[inline(always)]
    pub fn bits(self) -> u16 {
        #[cfg(target_arch = "x86_64")]
        if S::CPU.level() == SimdLevel::Avx2 {
            return self.to_int().signs();
        }
        leaf!(self.raw().to_bitmask() as u16)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn hidden(mut register: __m256i) -> __m256i {
    // SAFETY: the assembly is empty.
    unsafe {
        std::arch::asm!("/* {0} */", inout(ymm_reg) register, options(pure, nomem, nostack, preserves_flags))
    };
    register
}

/// The optimiser would join two of these into seven vector instructions.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn signs_256(register: __m256) -> u32 {
    let bits;
    // SAFETY: the instruction belongs to AVX2, and touches only these registers.
    unsafe {
        std::arch::asm!("vmovmskps {:e}, {}", lateout(reg) bits, in(ymm_reg) register,
            options(pure, nomem, nostack, preserves_flags));
    }
    bits
}

/// NaN converts to the least integer, and packing turns all that is negative to 0.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn bytes_256(values: [__m256; 4]) -> __m256i {
    let [a, b, c, d] = four!(|i| _mm256_cvtps_epi32(values[i]));
    let order = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    let bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    _mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(order))
}

/// AVX2's permute, with its operands in AVX-512's order.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn _mm256_permutexvar(indices: __m256i, table: __m256i) -> __m256i {
    _mm256_permutevar8x32_epi32(table, indices)
}

/// The optimiser takes the intrinsic apart into 32-bit products, and often fails to join it again.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn mul_high_256(a: __m256i, b: __m256i) -> __m256i {
    let product;
    // SAFETY: the instruction belongs to AVX2, and touches only these registers.
    unsafe {
        std::arch::asm!("vpmulhuw {}, {}, {}", lateout(ymm_reg) product, in(ymm_reg) a, in(ymm_reg) b,
            options(pure, nomem, nostack, preserves_flags));
    }
    product
}

/// The indices of each byte's set bits.
#[cfg(target_arch = "x86_64")]
static SET_BITS: [[u32; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut rest, mut at) = (byte as u32, 0);
        while rest != 0 {
            table[byte][at] = rest.trailing_zeros();
            (rest, at) = (rest & (rest - 1), at + 1);
        }
        byte += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use crate::simd::{Cpu, I32, SimdLevel, dispatch};

    #[test]
    fn native_forms_equal_portable_ones() {
        for level in SimdLevel::supported() {
            dispatch!(Cpu::at(level).unwrap(), S => {
                let a = I32::<S>::lane_indices() * 0x1f35_9bd7 + 12345;
                let b = a * a;
                assert_eq!(a.shuffle::<0x9c>(b).row(), a.portable_shuffle::<0x9c>(b).row());
                assert_eq!(a.mul_high_halves(b).row(), a.portable_mul_high_halves(b).row());
                let odd = [f32::NAN, f32::INFINITY, -1e30, -0.6, 0.5, 1.5, 254.5, 255.6].map(f32::to_bits);
                let values = [I32::<S>::load(&[odd; 2].concat()).as_float(), a.as_float(), (b >> 22).to_float(), b.as_float()];
                assert_eq!(I32::of_bytes(values).row(), I32::portable_of_bytes(values).row());
                let negative: u16 = (0..16).map(|lane| u16::from(a.row().int_at(lane) < 0) << lane).sum();
                assert_eq!([a.signs(), a.lt(0).bits()], [negative; 2]);
                let picks = a.shr_unsigned(28);
                assert_eq!(picks.look_up(&b.row()).row().0, picks.row().0.map(|i| b.row().0[i as usize]));
                let mut packed = [0; 16];
                I32::<S>::lane_indices().store_compressed(0x8431, &mut packed);
                assert_eq!(packed[..5], [0, 4, 5, 10, 15]);
            });
        }
    }
}
