//! Memory that several owners share, each with a range of it. An owner may change what no other can see.
#![allow(unsafe_code)]

use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

/// Lets several threads write to words that are borrowed exclusively.
pub(crate) fn as_atomic(words: &mut [u32]) -> &[AtomicU32] {
    // SAFETY: `AtomicU32` has the size and alignment of `u32`, and for as long as the result lives nothing else can
    // reach the words.
    unsafe { &*(std::ptr::from_mut(words) as *const [AtomicU32]) }
}

struct Allocation {
    words: NonNull<[u32]>,
    /// The range of each [`SharedBytes`] that lives.
    claims: Mutex<Vec<Range<usize>>>,
}

// SAFETY: it owns its words, as a `Box` would.
unsafe impl Send for Allocation {}
// SAFETY: the words are reached only through `SharedBytes`, which never writes what another can read.
unsafe impl Sync for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `Box::leak`, and with the last `SharedBytes` went every borrow.
        drop(unsafe { Box::from_raw(self.words.as_ptr()) });
    }
}

/// A range of an allocation that starts on a word.
pub(crate) struct SharedBytes {
    allocation: Arc<Allocation>,
    range: Range<usize>,
}

impl SharedBytes {
    pub fn zeroed(bytes: u64) -> Result<Self> {
        let len = usize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
        let words =
            bytemuck::try_zeroed_slice_box(len.div_ceil(4)).map_err(|()| Error::OutOfMemory { bytes })?;
        let claims = Mutex::new(std::iter::once(0..len).collect());
        Ok(Self {
            allocation: Arc::new(Allocation { words: Box::leak(words).into(), claims }),
            range: 0..len,
        })
    }

    fn claims(&self) -> MutexGuard<'_, Vec<Range<usize>>> {
        self.allocation.claims.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn absolute(&self, part: Range<usize>) -> Range<usize> {
        assert!(part.start <= part.end && part.end <= self.range.len());
        self.range.start + part.start..self.range.start + part.end
    }

    /// Another owner of some of its bytes.
    pub fn share(&self, part: Range<usize>) -> Self {
        let range = self.absolute(part);
        self.claims().push(range.clone());
        Self { allocation: self.allocation.clone(), range }
    }

    /// Some of its bytes, to change. If another owner can see any of those, it first takes a copy of all its own.
    pub fn make_mut(&mut self, part: Range<usize>) -> Result<&mut [u8]> {
        let wanted = self.absolute(part.clone());
        if self.claims().iter().filter(|claim| claim.start < wanted.end && wanted.start < claim.end).count()
            > 1
        {
            let mut copy = Self::zeroed(self.len() as u64)?;
            copy.make_mut(0..self.len())?.copy_from_slice(self);
            *self = copy;
        }
        let range = self.absolute(part);
        // SAFETY: the range lies within the allocation. No other owner's overlaps it, and a new owner can only come
        // from within an existing one's range: of which this one, the only candidate, stays borrowed.
        Ok(unsafe {
            NonNull::slice_from_raw_parts(self.allocation.words.cast().add(range.start), range.len()).as_mut()
        })
    }
}

impl Clone for SharedBytes {
    fn clone(&self) -> Self {
        self.share(0..self.len())
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        let Self { allocation, range } = self;
        // SAFETY: the range lies within the allocation, and no other owner writes to it while this one lives.
        unsafe {
            NonNull::slice_from_raw_parts(allocation.words.cast().add(range.start), range.end - range.start)
                .as_ref()
        }
    }
}

impl Drop for SharedBytes {
    fn drop(&mut self) {
        let mut claims = self.claims();
        if let Some(own) = claims.iter().rposition(|claim| *claim == self.range) {
            claims.swap_remove(own);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_copies_only_if_another_owner_would_see_it() {
        let mut whole = SharedBytes::zeroed(16).unwrap();
        let (front, start) = (whole.share(0..8), whole.as_ptr());
        whole.make_mut(8..16).unwrap().fill(1);
        assert_eq!(whole.as_ptr(), start);
        whole.make_mut(7..9).unwrap().fill(2);
        assert_eq!((&whole[6..10], &front[6..]), (&[0, 2, 2, 1][..], &[0, 0][..]));
    }
}
