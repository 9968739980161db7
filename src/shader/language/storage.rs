//! Memory that shaders write: storage buffers, storage textures and workgroup memory.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

use bytemuck::Pod;
use naga::AtomicFunction;

use super::stream::{Words, is_inside, offset_of, or_zeros};
use super::{Action, Element, Float4, Int, Lanes, Note, Operand, Space, Stage, StorageImage, Thread};
use crate::compiler::Memory;
use crate::shared_bytes::as_atomic;
use crate::texture::RwTexture;

/// A slice, lent to shaders that write it: HLSL's `RWStructuredBuffer`, or a storage buffer.
///
/// Its copies are the same buffer. When the last is gone, the slice can be used again.
#[derive(Debug)]
pub struct RwBuffer<'a, T> {
    pub(crate) words: &'a [AtomicU32],
    layout: Layout,
    element: PhantomData<fn() -> T>,
}

/// An array that the threads of one workgroup share, and that starts as zeros: HLSL's `groupshared`.
#[derive(Debug)]
pub struct GroupShared<T> {
    number: u32,
    layout: Layout,
    element: PhantomData<fn() -> T>,
}

/// Where elements lie, in words.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    offset: usize,
    stride: usize,
    len: usize,
}

impl Layout {
    fn of<T>(len: usize) -> Self {
        const { assert!(align_of::<T>() >= 4, "shaders read 32-bit numbers") };
        Self { offset: 0, stride: size_of::<T>() / 4, len }
    }
}

/// What [`Stage::load`], [`Stage::store`] and the atomics work on.
pub trait Writable: Copy {
    /// What it holds.
    type Item;

    #[doc(hidden)]
    fn locate<L: Lanes>(self) -> (Space, Layout);
}

macro_rules! writable {
    ($($type:ident $(<$life:lifetime>)? { $handle:ident } |$this:ident| $space:expr;)*) => {$(
        impl<$($life,)? T> Clone for $type<$($life,)? T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($life,)? T> Copy for $type<$($life,)? T> {}

        impl<$($life,)? T: Pod> $type<$($life,)? T> {
            /// One field of every item: `particles.field(|particle| &particle.position)`.
            ///
            /// # Panics
            /// If the closure returns a reference to anything but a part of its argument.
            #[inline]
            pub fn field<F>(self, pick: impl Fn(&T) -> &F) -> $type<$($life,)? F> {
                let layout = Layout { offset: self.layout.offset + offset_of(pick), ..self.layout };
                $type { $handle: self.$handle, layout, element: PhantomData }
            }

            /// How many items it has.
            pub fn len(self) -> usize {
                self.layout.len
            }

            /// Whether it has none.
            pub fn is_empty(self) -> bool {
                self.len() == 0
            }
        }

        impl<$($life,)? T> Writable for $type<$($life,)? T> {
            type Item = T;

            #[inline]
            fn locate<L: Lanes>(self) -> (Space, Layout) {
                let $this = self;
                ($space, self.layout)
            }
        }
    )*};
}

writable! {
    RwBuffer<'a> { words } |buffer| Space::Storage(L::bind(Memory::Storage(buffer.words)));
    GroupShared { number } |array| {
        let words = u32::try_from(array.layout.len.saturating_mul(array.layout.stride)).unwrap_or(u32::MAX);
        Space::Workgroup { number: array.number, words }
    };
}

impl<'a, T: Pod> RwBuffer<'a, T> {
    /// Borrows a slice of plain structs made of 32-bit numbers.
    pub fn new(items: &'a mut [T]) -> Self {
        Self {
            layout: Layout::of::<T>(items.len()),
            words: as_atomic(bytemuck::cast_slice_mut(items)),
            element: PhantomData,
        }
    }
}

impl<L: Lanes> Thread<L> {
    /// A new array in workgroup memory. A shader may have 64 KiB of them.
    #[inline]
    pub fn group_shared<T: Pod>(&self, len: usize) -> GroupShared<T> {
        GroupShared {
            number: L::note(Note::GroupShared).unwrap_or(0),
            layout: Layout::of::<T>(len),
            element: PhantomData,
        }
    }
}

/// What atomics work on: `i32` or `u32`.
pub trait Integer {
    #[doc(hidden)]
    const IS_SIGNED: bool;
}

impl Integer for i32 {
    const IS_SIGNED: bool = true;
}

impl Integer for u32 {
    const IS_SIGNED: bool = false;
}

macro_rules! atomics {
    ($($(#[$doc:meta])* $name:ident $function:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name<T: Integer>(
            &self,
            memory: impl Writable<Item = T>,
            index: impl Operand<Int<L>>,
            value: impl Operand<Int<L>>,
        ) -> Int<L> {
            self.atomic(memory, index.lanes(), $function, value.lanes(), None)
        }
    )*};
}

/// Memory that can be written, in pixel and compute functions. Out of range it reads as zeros, and stays as it is.
impl<L: Lanes> Stage<L> {
    /// Calls `access` with the index of an item's first word, in the lanes where there is such an item.
    #[inline]
    fn at_item(&self, layout: Layout, index: Int<L>, access: impl Fn(L::Word) -> Int<L>) -> Int<L> {
        self.when(is_inside(index, layout.len), Int::literal(0), || access(first_word(layout, index)))
    }

    /// The item at an index.
    #[inline]
    #[track_caller]
    pub fn load<T: Element>(
        &self,
        memory: impl Writable<Item = T>,
        index: impl Operand<Int<L>>,
    ) -> T::Lanes<L> {
        let ((space, layout), index) = (memory.locate::<L>(), index.lanes());
        let words = L::act(Action::Load(space), &[first_word(layout, index)], size_of::<T>() / 4);
        or_zeros(is_inside(index, layout.len), T::from_words(&mut Words::<L> { words, next: 0 }))
    }

    /// Replaces the item at an index.
    #[inline]
    pub fn store<T: Element>(
        &self,
        memory: impl Writable<Item = T>,
        index: impl Operand<Int<L>>,
        value: T::Lanes<L>,
    ) {
        let ((space, layout), index) = (memory.locate::<L>(), index.lanes());
        let mut words = Words::<L> { words: [index.0; 16], next: 0 };
        T::to_words(value, &mut words);
        self.at_item(layout, index, |first| {
            let mut operands = [first; 17];
            operands[1..].copy_from_slice(&words.words);
            L::act(Action::Store(space), &operands[..1 + words.next], 0);
            index
        });
    }

    #[inline]
    fn atomic<T: Integer>(
        &self,
        memory: impl Writable<Item = T>,
        index: Int<L>,
        function: AtomicFunction,
        value: Int<L>,
        expected: Option<Int<L>>,
    ) -> Int<L> {
        let (space, layout) = memory.locate::<L>();
        let action =
            Action::Atomic { space, function, compares: expected.is_some(), is_signed: T::IS_SIGNED };
        self.at_item(layout, index, |first| {
            Int(L::act(action, &[first, value.0, expected.unwrap_or(value).0], 1)[0])
        })
    }

    atomics! {
        /// HLSL's `InterlockedAdd`. Like the other atomics, it returns what the item was before.
        atomic_add AtomicFunction::Add;
        /// HLSL's `InterlockedMin`.
        atomic_min AtomicFunction::Min;
        /// HLSL's `InterlockedMax`.
        atomic_max AtomicFunction::Max;
        /// HLSL's `InterlockedAnd`.
        atomic_and AtomicFunction::And;
        /// HLSL's `InterlockedOr`.
        atomic_or AtomicFunction::InclusiveOr;
        /// HLSL's `InterlockedXor`.
        atomic_xor AtomicFunction::ExclusiveOr;
        /// HLSL's `InterlockedExchange`.
        atomic_exchange AtomicFunction::Exchange { compare: None };
    }

    /// HLSL's `InterlockedCompareExchange`: replaces the item only if it is `expected`.
    #[inline]
    pub fn atomic_compare_exchange<T: Integer>(
        &self,
        memory: impl Writable<Item = T>,
        index: impl Operand<Int<L>>,
        expected: impl Operand<Int<L>>,
        value: impl Operand<Int<L>>,
    ) -> Int<L> {
        let function = AtomicFunction::Exchange { compare: None };
        self.atomic(memory, index.lanes(), function, value.lanes(), Some(expected.lanes()))
    }

    #[inline]
    fn image(texture: RwTexture<'_>) -> StorageImage {
        StorageImage {
            buffer: L::bind(Memory::Texels(texture)),
            format: texture.format(),
            dimension: texture.shape().dimension,
        }
    }

    /// The texel at x, y and layer.
    #[inline]
    #[track_caller]
    pub fn load_texel(
        &self,
        texture: RwTexture<'_>,
        x: Int<L>,
        y: Int<L>,
        layer: impl Operand<Int<L>>,
    ) -> Float4<L> {
        Float4::of(self.texel(texture, [x, y, layer.lanes()], false))
    }

    /// Replaces the texel at x, y and layer with what a pixel function could return for a target of its format.
    #[inline]
    pub fn store_texel(
        &self,
        texture: RwTexture<'_>,
        x: Int<L>,
        y: Int<L>,
        layer: impl Operand<Int<L>>,
        color: impl super::Color<L>,
    ) {
        let mut texel = None;
        color.emit_at(0, &mut |_, color: Float4<L>, is_integer| texel = Some((color.words(), is_integer)));
        let ([red, green, blue, alpha], is_integer) = texel.expect("a colour emits itself");
        L::note(Note::Texels(texture.format(), is_integer));
        L::act(
            Action::StoreTexel(Self::image(texture)),
            &[x.0, y.0, layer.lanes().0, red, green, blue, alpha],
            0,
        );
    }

    /// As [`Self::load_texel`], for an integer format.
    #[inline]
    pub fn load_int_texel(
        &self,
        texture: RwTexture<'_>,
        x: Int<L>,
        y: Int<L>,
        layer: impl Operand<Int<L>>,
    ) -> [Int<L>; 4] {
        self.texel(texture, [x, y, layer.lanes()], true).map(Int)
    }

    #[inline]
    #[track_caller]
    fn texel(&self, texture: RwTexture<'_>, location: [Int<L>; 3], is_integer: bool) -> [L::Word; 4] {
        L::note(Note::Texels(texture.format(), is_integer));
        let channels =
            L::act(Action::LoadStorageTexel(Self::image(texture)), &location.map(|word| word.0), 4);
        [channels[0], channels[1], channels[2], channels[3]]
    }
}

#[inline]
fn first_word<L: Lanes>(layout: Layout, index: Int<L>) -> L::Word {
    (index * Int::literal(layout.stride as u32) + Int::literal(layout.offset as u32)).0
}
