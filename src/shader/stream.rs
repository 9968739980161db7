//! Buffers that shaders read: vertex data, instance data and tables.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::{Float, Float2, Float3, Float3x3, Float4, Float4x4, Int, Lanes, Operand, Reader, Value};
use crate::simd::four;

/// Elements that start every `stride` words, from `offset` on.
#[derive(Clone, Copy, Debug)]
pub struct RawStream<'a> {
    pub words: &'a [u32],
    pub offset: usize,
    pub stride: usize,
    pub len: usize,
}

/// A slice, or one field of each struct in a slice.
#[derive(Debug)]
pub struct Stream<'a, T> {
    pub(super) raw: RawStream<'a>,
    element: PhantomData<fn() -> T>,
}

impl<T> Clone for Stream<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Stream<'_, T> {}

/// Data that a shader can read: a slice, array, `Vec`, [`Buffer`](super::Buffer) or [`Stream`] of plain structs made of
/// 32-bit numbers.
pub trait Source {
    /// What it holds.
    type Item: Pod;

    /// All of it.
    fn stream(&self) -> Stream<'_, Self::Item>;

    /// One field of every item: `vertices.field(|vertex| &vertex.normal)`.
    ///
    /// # Panics
    /// If the closure returns a reference to anything but a part of its argument.
    #[inline(always)]
    fn field<F: Pod>(&self, pick: impl Fn(&Self::Item) -> &F) -> Stream<'_, F> {
        const { assert!(align_of::<F>() >= 4, "shaders read 32-bit numbers") };
        let (raw, item) = (self.stream().raw, Self::Item::zeroed());
        let offset = std::ptr::from_ref(pick(&item)).addr().wrapping_sub(std::ptr::from_ref(&item).addr());
        assert!(offset < size_of::<Self::Item>(), "`field` needs a closure that borrows a field");
        Stream { raw: RawStream { offset: raw.offset + offset / 4, ..raw }, element: PhantomData }
    }

    /// The item at each lane's index. An index out of range reads zeros.
    #[inline(always)]
    fn at<L: Lanes>(&self, index: Int<L>) -> <Self::Item as Element>::Lanes<L>
    where
        Self::Item: Element,
    {
        let stream = self.stream();
        let inside = index.ge(0) & index.lt(stream.raw.len.min(i32::MAX as usize) as i32);
        inside.select(stream.read(index), Value::read(&mut Zeros))
    }
}

impl<T: Pod> Source for [T] {
    type Item = T;

    #[inline(always)]
    fn stream(&self) -> Stream<'_, T> {
        const { assert!(align_of::<T>() >= 4, "shaders read 32-bit numbers") };
        let raw = RawStream {
            words: bytemuck::cast_slice(self),
            offset: 0,
            stride: size_of::<T>() / 4,
            len: self.len(),
        };
        Stream { raw, element: PhantomData }
    }
}

impl<T: Pod> Source for Stream<'_, T> {
    type Item = T;

    #[inline(always)]
    fn stream(&self) -> Stream<'_, T> {
        *self
    }
}

macro_rules! sources_by_deref {
    ($([$($generics:tt)*] $type:ty => $inner:ty;)*) => {$(
        impl<$($generics)*> Source for $type {
            type Item = <$inner as Source>::Item;

            #[inline(always)]
            fn stream(&self) -> Stream<'_, Self::Item> {
                <$inner as Source>::stream(self)
            }
        }
    )*};
}
sources_by_deref! {
    [T: Pod] Vec<T> => [T];
    [T: Pod, const N: usize] [T; N] => [T];
    [S: Source + ?Sized] &S => S;
}

impl<T: Element> Stream<'_, T> {
    /// The element at each index; one out of range reads some other element.
    #[inline(always)]
    pub(super) fn read<L: Lanes>(self, index: Int<L>) -> T::Lanes<L> {
        let size = size_of::<T>() / 4;
        let slots = four!(|i| match size.saturating_sub(i * 4) {
            0 => [index.0; 4],
            count => L::read(self.raw, index.0, i * 4, count.min(4)),
        });
        T::from_words(&mut Words::<L> { slots, next: 0 })
    }
}

struct Words<L: Lanes> {
    slots: [[L::I; 4]; 4],
    next: usize,
}

impl<L: Lanes> Reader<L> for Words<L> {
    #[inline(always)]
    fn word(&mut self) -> Int<L> {
        self.next += 1;
        Int(self.slots.as_flattened()[self.next - 1])
    }

    #[inline(always)]
    fn option(&mut self) -> bool {
        false
    }
}

struct Zeros;

impl<L: Lanes> Reader<L> for Zeros {
    #[inline(always)]
    fn word(&mut self) -> Int<L> {
        0.lanes()
    }

    #[inline(always)]
    fn option(&mut self) -> bool {
        false
    }
}

/// A type that shaders read from a [`Source`] in one piece.
#[diagnostic::on_unimplemented(
    message = "a shader cannot read a whole `{Self}`",
    note = "read one field at a time: `vertex.read(self.vertices.field(|v| &v.position))`"
)]
pub trait Element: Pod {
    /// Its form in lanes.
    type Lanes<L: Lanes>: Value<L>;

    #[doc(hidden)]
    #[inline(always)]
    fn from_words<L: Lanes>(words: &mut impl Reader<L>) -> Self::Lanes<L> {
        Value::read(words)
    }
}

macro_rules! elements {
    ($($($host:ty),* => $lanes:ty;)*) => {$($(
        impl Element for $host {
            type Lanes<L: Lanes> = $lanes;
        }
    )*)*};
}
elements! {
    f32 => Float<L>;
    i32, u32 => Int<L>;
    Vec2, [f32; 2] => Float2<L>;
    Vec3, [f32; 3] => Float3<L>;
    Vec4, [f32; 4] => Float4<L>;
    [i32; 2], [u32; 2] => [Int<L>; 2];
    [i32; 4], [u32; 4] => [Int<L>; 4];
    Mat3 => Float3x3<L>;
    Mat4 => Float4x4<L>;
}

/// Red, green, blue and alpha bytes, which a shader reads as a [`Float4`] of 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedColor(u32);

impl From<[u8; 4]> for PackedColor {
    fn from(rgba: [u8; 4]) -> Self {
        Self(u32::from_le_bytes(rgba))
    }
}

impl Element for PackedColor {
    type Lanes<L: Lanes> = Float4<L>;

    #[inline(always)]
    fn from_words<L: Lanes>(words: &mut impl Reader<L>) -> Float4<L> {
        let word = words.word();
        Float4::from(four!(|i| ((word >> (i as i32 * 8)) & 255).to_float())) / 255.0
    }
}
