//! A list that a GPU may keep a copy of.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::{Source, Stream};
use crate::residency::Leases;

/// A list that a GPU keeps from pass to pass, whereas it copies a plain slice or `Vec` for each.
///
/// It dereferences to a slice. After a change it is uploaded again, once. On the processor it is just a `Vec`.
#[derive(Clone, Debug, Default)]
pub struct Buffer<T> {
    leases: Leases,
    items: Vec<T>,
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(items: Vec<T>) -> Self {
        Self { leases: Leases::default(), items }
    }
}

impl<T> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.leases.hold(|| vec![bytemuck::cast_slice(&self.items)]);
        &self.items
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.leases = Leases::default();
        &mut self.items
    }
}

impl<T: Pod> Source for Buffer<T> {
    type Item = T;

    #[inline]
    fn stream(&self) -> Stream<'_, T> {
        (**self).stream()
    }
}
