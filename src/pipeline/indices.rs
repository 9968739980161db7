//! Index data, and the one scan that finds its extremes and restarts.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::shader::Buffer;
use crate::simd::{Cpu, dispatch};

/// Indices of either width.
#[derive(Clone, Copy, Debug)]
pub(crate) enum IndexSlice<'a> {
    U16(&'a [u16]),
    U32(&'a [u32]),
}

/// Runs `$body` with `$slice` as the indices, whichever their width.
macro_rules! either_width {
    ($indices:expr, |$slice:ident| $body:expr) => {
        match $indices {
            IndexSlice::U16($slice) => $body,
            IndexSlice::U32($slice) => $body,
        }
    };
}

impl<'a> IndexSlice<'a> {
    pub(crate) fn len(self) -> usize {
        either_width!(self, |slice| slice.len())
    }

    #[inline(always)]
    #[allow(clippy::useless_conversion, reason = "one of the widths is already u32")]
    pub(crate) fn get(self, at: usize) -> u32 {
        either_width!(self, |slice| slice[at].into())
    }

    /// Fills `words` with the indices from `start` on.
    #[inline(always)]
    #[allow(clippy::useless_conversion, reason = "one of the widths is already u32")]
    pub(crate) fn widen_into(self, start: usize, words: &mut [u32]) {
        either_width!(self, |slice| for (word, &index) in words.iter_mut().zip(&slice[start..]) {
            *word = index.into();
        });
    }

    /// The memory of those from `start` on.
    pub(crate) fn bytes_from(self, start: usize) -> &'a [u8] {
        either_width!(self, |slice| bytemuck::cast_slice(&slice[start..]))
    }

    fn restart(self) -> u32 {
        if matches!(self, Self::U16(_)) { u16::MAX.into() } else { u32::MAX }
    }

    fn scan(self, range: Range<usize>) -> IndexScan {
        let (mut least, mut end, mut restarts) = (u32::MAX, 0, false);
        either_width!(self, |slice| dispatch!(Cpu::best(), _S => for &index in &slice[range.clone()] {
            // The restart index wraps to 0 here, and is the greatest there, so it moves neither.
            end = end.max(index.wrapping_add(1) as _);
            least = least.min(index as _);
            restarts |= !index == 0;
        }));
        let restarts =
            if restarts { range.filter(|&at| self.get(at) == self.restart()).collect() } else { Vec::new() };
        IndexScan { used: least..end, restarts }
    }
}

#[derive(Clone, Debug)]
struct IndexScan {
    used: Range<u32>,
    restarts: Vec<usize>,
}

/// Indices that are checked once, rather than by each draw, and that a GPU keeps. An index of all ones restarts.
#[derive(Clone, Debug)]
pub struct IndexBuffer {
    data: Owned,
    scan: IndexScan,
}

#[derive(Clone, Debug)]
enum Owned {
    U16(Buffer<u16>),
    U32(Buffer<u32>),
}

impl Owned {
    fn slice(&self) -> IndexSlice<'_> {
        match self {
            Self::U16(data) => IndexSlice::U16(data),
            Self::U32(data) => IndexSlice::U32(data),
        }
    }
}

impl IndexBuffer {
    /// The number of indices.
    pub fn len(&self) -> usize {
        self.data.slice().len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The indices in order, with a restart as `u32::MAX`.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + '_ {
        (0..self.len()).map(|at| self.get(at))
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> u32 {
        let slice = self.data.slice();
        if slice.get(at) == slice.restart() { u32::MAX } else { slice.get(at) }
    }
}

/// A draw's indices: a slice, array or `Vec` of `u16` or `u32`, or an [`IndexBuffer`].
#[derive(Clone, Copy, Debug)]
pub struct Indices<'a> {
    pub(crate) slice: IndexSlice<'a>,
    scan: Option<&'a IndexScan>,
}

impl<'a> Indices<'a> {
    /// Checks that a range of them refers to existing vertices, and lists its restarts.
    pub(crate) fn check(
        self,
        range: Range<usize>,
        base: i32,
        vertex_count: usize,
    ) -> Result<Cow<'a, [usize]>> {
        let exists = |index: u32| (0..vertex_count as i64).contains(&(i64::from(index) + i64::from(base)));
        let fits =
            |scan: &IndexScan| scan.used.is_empty() || exists(scan.used.start) && exists(scan.used.end - 1);
        if let Some(whole) = self.scan.filter(|whole| fits(whole)) {
            let [start, end] =
                [range.start, range.end].map(|edge| whole.restarts.partition_point(|&at| at < edge));
            return Ok(Cow::Borrowed(&whole.restarts[start..end]));
        }
        let scan = self.slice.scan(range.clone());
        if fits(&scan) {
            return Ok(Cow::Owned(scan.restarts));
        }
        let mut indices = range.map(|at| (at, self.slice.get(at)));
        let (at, index) = indices
            .find(|&(_, index)| index != self.slice.restart() && !exists(index))
            .expect("the scan found one");
        Err(Error::IndexOutOfRange { at, vertex: i64::from(index) + i64::from(base), vertex_count })
    }
}

impl<'a> From<&'a IndexBuffer> for Indices<'a> {
    fn from(buffer: &'a IndexBuffer) -> Self {
        Self { slice: buffer.data.slice(), scan: Some(&buffer.scan) }
    }
}

macro_rules! conversions {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<Vec<$type>> for IndexBuffer {
            fn from(indices: Vec<$type>) -> Self {
                let scan = IndexSlice::$variant(&indices).scan(0..indices.len());
                Self { data: Owned::$variant(indices.into()), scan }
            }
        }

        impl<'a> From<&'a [$type]> for Indices<'a> {
            fn from(indices: &'a [$type]) -> Self {
                Self { slice: IndexSlice::$variant(indices), scan: None }
            }
        }

        impl<'a> From<&'a Vec<$type>> for Indices<'a> {
            fn from(indices: &'a Vec<$type>) -> Self {
                indices.as_slice().into()
            }
        }

        impl<'a, const N: usize> From<&'a [$type; N]> for Indices<'a> {
            fn from(indices: &'a [$type; N]) -> Self {
                indices.as_slice().into()
            }
        }
    )*};
}
conversions!(u16 => U16, u32 => U32);
