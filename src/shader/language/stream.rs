//! Buffers that shaders read: vertex data, instance data and tables.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use glam::{Mat2, Mat3, Mat4, Vec2, Vec3, Vec4};

use super::{
    Float, Float2, Float2x2, Float3, Float3x3, Float4, Float4x4, Int, Interpolation, Lanes, RawStream,
    Reader, Value, Writer,
};

/// The word at which a field starts.
#[inline]
pub(super) fn offset_of<T: Pod, F>(pick: impl Fn(&T) -> &F) -> usize {
    const { assert!(align_of::<F>() >= 4, "shaders read 32-bit numbers") };
    let item = T::zeroed();
    let offset = std::ptr::from_ref(pick(&item)).addr().wrapping_sub(std::ptr::from_ref(&item).addr());
    assert!(offset < size_of::<T>(), "`field` needs a closure that borrows a field");
    offset / 4
}

/// A slice, or one field of each struct in a slice.
#[derive(Debug)]
pub struct Stream<'a, T> {
    pub(crate) raw: RawStream<'a>,
    element: PhantomData<fn() -> T>,
}

impl<T> Clone for Stream<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Stream<'_, T> {}

impl<'a, T> Stream<'a, T> {
    #[inline]
    pub(crate) fn from_raw(raw: RawStream<'a>) -> Self {
        Self { raw, element: PhantomData }
    }
}

impl<'a, S: Source + ?Sized> From<&'a S> for Stream<'a, S::Item> {
    fn from(source: &'a S) -> Self {
        source.stream()
    }
}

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
    #[inline]
    fn field<F: Pod>(&self, pick: impl Fn(&Self::Item) -> &F) -> Stream<'_, F> {
        let raw = self.stream().raw;
        Stream::from_raw(RawStream { offset: raw.offset + offset_of(pick), ..raw })
    }

    /// The item at each lane's index. An index out of range reads zeros.
    #[inline]
    #[track_caller]
    fn at<L: Lanes>(&self, index: Int<L>) -> <Self::Item as Element>::Lanes<L>
    where
        Self::Item: Element,
    {
        let stream = self.stream();
        or_zeros(is_inside(index, stream.raw.len), stream.read(index))
    }
}

impl<T: Pod> Source for [T] {
    type Item = T;

    #[inline]
    fn stream(&self) -> Stream<'_, T> {
        const { assert!(align_of::<T>() >= 4, "shaders read 32-bit numbers") };
        let raw = RawStream {
            words: bytemuck::cast_slice(self),
            offset: 0,
            stride: size_of::<T>() / 4,
            len: self.len(),
        };
        Stream::from_raw(raw)
    }
}

impl<T: Pod> Source for Stream<'_, T> {
    type Item = T;

    #[inline]
    fn stream(&self) -> Stream<'_, T> {
        *self
    }
}

macro_rules! sources_by_deref {
    ($([$($generics:tt)*] $type:ty => $inner:ty;)*) => {$(
        impl<$($generics)*> Source for $type {
            type Item = <$inner as Source>::Item;

            #[inline]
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
    #[inline]
    #[track_caller]
    pub(crate) fn read<L: Lanes>(self, index: Int<L>) -> T::Lanes<L> {
        T::from_words(&mut Words::<L> { words: L::read(self.raw, index.0, size_of::<T>() / 4), next: 0 })
    }
}

#[inline]
pub(super) fn is_inside<L: Lanes>(index: Int<L>, len: usize) -> super::Bool<L> {
    index.to_uint().lt(len.min(i32::MAX as usize) as u32)
}

#[inline]
pub(super) fn or_zeros<L: Lanes, T: Value<L>>(is_inside: super::Bool<L>, value: T) -> T {
    T::select(is_inside, value, T::read(&mut Zeros))
}

/// The words of one element.
pub(super) struct Words<L: Lanes> {
    pub words: [L::Word; 16],
    pub next: usize,
}

impl<L: Lanes> Writer<L> for Words<L> {
    #[inline]
    fn word(&mut self, word: Int<L>, _: Interpolation) {
        self.words[self.next] = word.0;
        self.next += 1;
    }

    #[inline]
    fn option(&mut self, _: bool) {}
}

impl<L: Lanes> Reader<L> for Words<L> {
    #[inline]
    fn word(&mut self) -> Int<L> {
        self.next += 1;
        Int(self.words[self.next - 1])
    }

    #[inline]
    fn option(&mut self) -> bool {
        false
    }
}

struct Zeros;

impl<L: Lanes> Reader<L> for Zeros {
    #[inline]
    fn word(&mut self) -> Int<L> {
        Int::literal(0)
    }

    #[inline]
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
    #[inline]
    fn from_words<L: Lanes>(words: &mut impl Reader<L>) -> Self::Lanes<L> {
        Value::read(words)
    }

    #[doc(hidden)]
    #[inline]
    fn to_words<L: Lanes>(value: Self::Lanes<L>, words: &mut impl Writer<L>) {
        value.write(words, Interpolation::default());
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
    Mat2 => Float2x2<L>;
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

    #[inline]
    fn from_words<L: Lanes>(words: &mut impl Reader<L>) -> Float4<L> {
        let word = words.word();
        Float4::from([0, 8, 16, 24].map(|shift| (word >> Int::literal(shift) & Int::literal(255)).to_float()))
            / 255.0
    }

    #[inline]
    fn to_words<L: Lanes>(color: Float4<L>, words: &mut impl Writer<L>) {
        let [red, green, blue, alpha] = (color.saturate() * 255.0).round().to_array().map(Float::to_int);
        (red | green << 8 | blue << 16 | alpha << 24).write(words, Interpolation::default());
    }
}
