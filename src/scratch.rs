//! A list that is written in whole vectors, past its end, and then grown by what counted.

use std::ops::Deref;

use bytemuck::Zeroable;

use crate::simd::{I32, Isa, LANES};

/// A list whose spare room stays initialised, so that reusing it costs nothing.
#[derive(Debug)]
pub(crate) struct ScratchVec<T> {
    items: Vec<T>,
    len: usize,
}

impl<T> Default for ScratchVec<T> {
    fn default() -> Self {
        Self { items: Vec::new(), len: 0 }
    }
}

impl<T: Copy + Zeroable> ScratchVec<T> {
    /// The `count` items after the end, holding stale values.
    #[inline(always)]
    pub(crate) fn spare(&mut self, count: usize) -> &mut [T] {
        if self.items.len() < self.len + count {
            self.grow(count);
        }
        &mut self.items[self.len..][..count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.items.resize((self.len + count).next_multiple_of((4096 / size_of::<T>()).max(1)), T::zeroed());
    }

    /// Takes in the first `count` items of the room.
    #[inline(always)]
    pub(crate) fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// Appends `count` stale items, for the caller to fill.
    #[inline(always)]
    pub(crate) fn extend(&mut self, count: usize) -> &mut [T] {
        self.spare(count);
        self.len += count;
        &mut self.items[self.len - count..self.len]
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        self.extend(1)[0] = item;
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Replaces the items with `count` stale ones.
    #[inline(always)]
    pub(crate) fn reset(&mut self, count: usize) -> &mut [T] {
        self.clear();
        self.extend(count)
    }

    /// The items and the room after them, for loads of whole vectors.
    #[inline(always)]
    pub(crate) fn padded(&self) -> &[T] {
        &self.items
    }

    #[inline(always)]
    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }
}

impl<T> Deref for ScratchVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T: Clone> Clone for ScratchVec<T> {
    fn clone(&self) -> Self {
        Self { items: self.to_vec(), len: self.len }
    }
}

impl<T: PartialEq> PartialEq for ScratchVec<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl ScratchVec<u32> {
    /// Appends the lanes whose bit is set.
    #[inline(always)]
    pub(crate) fn push_lanes<S: Isa>(&mut self, values: I32<S>, bits: u16) {
        values.store_compressed(bits, self.spare(LANES));
        self.advance(bits.count_ones() as usize);
    }
}
