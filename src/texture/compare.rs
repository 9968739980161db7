//! The comparison that depth tests, stencil tests and shadow samplers share.

use crate::simd::{I32, Isa, Mask};

/// How a new value is compared with a stored one: `new FUNC stored`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    /// Never passes.
    Never,
    /// `new < stored`.
    Less,
    /// `new == stored`.
    Equal,
    /// `new <= stored`.
    LessEqual,
    /// `new > stored`.
    Greater,
    /// `new != stored`.
    NotEqual,
    /// `new >= stored`.
    GreaterEqual,
    /// Always passes.
    Always,
}

/// A [`Compare`] without branches: each one accepts a range of `new - stored`, modulo 2^32.
///
/// It takes values in 0..2^30. Depths qualify: the bits of floats in 0..=1 sort as they do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RangeTest {
    start: i32,
    length: i32,
}

impl RangeTest {
    pub(crate) fn new(compare: Compare) -> Self {
        const FAR: i32 = 1 << 30;
        let (start, length) = match compare {
            Compare::Never => (0, 0),
            Compare::Less => (-FAR, FAR),
            Compare::Equal => (0, 1),
            Compare::LessEqual => (-FAR, FAR + 1),
            Compare::Greater => (1, FAR),
            Compare::NotEqual => (1, -1),
            Compare::GreaterEqual => (0, FAR),
            Compare::Always => (-FAR, -1),
        };
        // With their top bits flipped, unsigned numbers sort as signed ones, which more levels can compare.
        Self { start: start ^ i32::MIN, length: length ^ i32::MIN }
    }

    #[inline(always)]
    pub(crate) fn passes<S: Isa>(self, new: I32<S>, stored: I32<S>) -> Mask<S> {
        (new - stored - self.start).lt(self.length)
    }

    /// [`Self::passes`] for one pair.
    #[inline(always)]
    pub(crate) fn passes_one(self, new: u32, stored: u32) -> bool {
        (new.wrapping_sub(stored) as i32).wrapping_sub(self.start) < self.length
    }
}
