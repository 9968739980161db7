//! A shader's functions, what they are given, and control flow that differs from lane to lane.

use std::marker::PhantomData;
use std::ops::Deref;

use smallvec::SmallVec;

use super::ops::Op;
use super::{
    Action, Bool, Element, Float, Float4, Int, Interpolation, Lanes, Note, Operand, Output, Reader, Source,
    Value, Writer,
};

/// A vertex and a pixel function. The value's fields are its constants, buffers and textures.
///
/// The functions run when a draw is recorded, only to list their operations. They may run again while it is drawn,
/// even within themselves, so they should depend only on their arguments and on `self`, and hold no lock.
pub trait Shader: Sync {
    /// What the vertex function hands to the pixel function.
    type Varyings<L: Lanes>: Value<L>;

    /// Returns the vertex's position in clip space, and its varyings.
    fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>);

    /// Returns a colour, a tuple of up to eight for several targets, or `()` for none.
    fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, varyings: Self::Varyings<L>) -> impl Output<L>;
}

impl<T: Shader> Shader for &T {
    type Varyings<L: Lanes> = T::Varyings<L>;

    fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
        T::vertex(self, vertex)
    }

    fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, varyings: Self::Varyings<L>) -> impl Output<L> {
        T::pixel(self, pixel, varyings)
    }
}

/// A compute function, which a [`ComputePass`](crate::ComputePass) runs. It follows the rules of a [`Shader`].
pub trait Compute: Sync {
    /// HLSL's `numthreads`: the threads along each side of a workgroup, up to 1,024 in all.
    const WORKGROUP_SIZE: [u32; 3];

    /// The work of one thread.
    fn compute<L: Lanes>(&self, thread: &Thread<L>);
}

impl<T: Compute> Compute for &T {
    const WORKGROUP_SIZE: [u32; 3] = T::WORKGROUP_SIZE;

    fn compute<L: Lanes>(&self, thread: &Thread<L>) {
        T::compute(self, thread);
    }
}

/// The control flow of a running shader. [`Vertex`], [`Pixel`] and [`Thread`] all dereference to it, so a
/// helper that takes `&Stage<L>` serves each.
pub struct Stage<L: Lanes>(PhantomData<L>);

#[inline]
fn statement<L: Lanes, const N: usize>(op: Op, operands: [L::Word; N]) {
    L::apply::<1, N, 0>(op, operands.map(|word| [word]));
}

/// A variable for each word of a value.
struct Variables<L: Lanes, T> {
    variables: SmallVec<[L::Word; 16]>,
    options: SmallVec<[bool; 16]>,
    first_value: T,
}

impl<L: Lanes, T> Writer<L> for Variables<L, T> {
    #[inline]
    fn word(&mut self, word: Int<L>, mode: Interpolation) {
        let [variable] =
            L::apply(if mode.is_integer { Op::IntVariable } else { Op::FloatVariable }, [word.words()]);
        self.variables.push(variable);
    }

    #[inline]
    fn option(&mut self, is_some: bool) {
        self.options.push(is_some);
    }
}

/// Goes through them in order.
struct Cursor<'a, L: Lanes>(std::slice::Iter<'a, L::Word>, std::slice::Iter<'a, bool>);

impl<L: Lanes> Cursor<'_, L> {
    #[inline]
    fn variable(&mut self) -> L::Word {
        *self.0.next().expect("a value keeps its shape")
    }
}

impl<L: Lanes> Writer<L> for Cursor<'_, L> {
    #[inline]
    fn word(&mut self, word: Int<L>, _: Interpolation) {
        statement::<L, 2>(Op::Set, [self.variable(), word.0]);
    }

    #[inline]
    fn option(&mut self, _: bool) {}
}

impl<L: Lanes> Reader<L> for Cursor<'_, L> {
    #[inline]
    fn word(&mut self) -> Int<L> {
        Int::of(L::apply(Op::Get, [[self.variable()]]))
    }

    #[inline]
    fn option(&mut self) -> bool {
        self.1.next() == Some(&true)
    }
}

impl<L: Lanes, T: Value<L>> Variables<L, T> {
    #[inline]
    fn new(first_value: T) -> Self {
        let mut all = Self { variables: SmallVec::new(), options: SmallVec::new(), first_value };
        first_value.write(&mut all, Interpolation::default());
        all
    }

    #[inline]
    fn cursor(&self) -> Cursor<'_, L> {
        Cursor(self.variables.iter(), self.options.iter())
    }

    #[inline]
    fn get(&self) -> T {
        T::read(&mut self.cursor())
    }

    #[inline]
    fn set(&self, mut value: T) {
        if !self.options.is_empty() {
            // This gives it the first value's `Some`s and `None`s.
            value = T::select(Bool::literal(u32::MAX), value, self.first_value);
        }
        value.write(&mut self.cursor(), Interpolation::default());
    }
}

/// The way out of a [`repeat!`](crate::repeat!) from inside its body.
pub struct Exit<L: Lanes, T> {
    state: Variables<L, T>,
    of_loop: L::Word,
}

impl<L: Lanes, T: Value<L>> Exit<L, T> {
    /// Ends the loop where `condition` holds, with this state. A loop inside it cannot call this.
    #[inline]
    pub fn break_if(&self, condition: Bool<L>, state: T) {
        statement::<L, 1>(Op::If, [condition.0]);
        self.state.set(state);
        statement::<L, 2>(Op::Break, [self.of_loop, L::literal(u32::MAX)]);
        statement::<L, 0>(Op::End, []);
    }
}

impl<L: Lanes> Stage<L> {
    /// See [`when!`](crate::when!).
    #[doc(hidden)]
    #[inline]
    pub fn when<T: Value<L>>(&self, mask: Bool<L>, otherwise: T, body: impl Fn() -> T) -> T {
        let result = Variables::new(otherwise);
        statement::<L, 1>(Op::If, [mask.0]);
        result.set(body());
        statement::<L, 0>(Op::End, []);
        result.get()
    }

    /// See [`repeat!`](crate::repeat!).
    #[doc(hidden)]
    #[inline]
    pub fn repeat<T: Value<L>>(
        &self,
        start: T,
        goes_on: impl Fn(T) -> Bool<L>,
        body: impl Fn(T, &Exit<L, T>) -> T,
    ) -> T {
        let state = Variables::new(start);
        let exit = Exit { state, of_loop: L::apply::<1, 0, 1>(Op::Loop, [])[0] };
        let now = exit.state.get();
        statement::<L, 2>(Op::Break, [exit.of_loop, (!goes_on(now)).0]);
        exit.state.set(body(now, &exit));
        statement::<L, 0>(Op::End, []);
        exit.state.get()
    }
}

/// The vertex being shaded.
pub struct Vertex<L: Lanes> {
    stage: Stage<L>,
    id: Int<L>,
    instance: Int<L>,
}

impl<L: Lanes> Vertex<L> {
    #[inline]
    pub(crate) fn new([id, instance]: [L::Word; 2]) -> Self {
        Self { stage: Stage(PhantomData), id: Int(id), instance: Int(instance) }
    }

    /// The vertex's number: its index plus the base vertex.
    #[inline]
    pub fn id(&self) -> Int<L> {
        self.id
    }

    /// The instance's number, from the draw's range of instances.
    #[inline]
    pub fn instance_id(&self) -> Int<L> {
        self.instance
    }

    /// This vertex's item. A draw that would read past the end is refused.
    #[inline]
    #[track_caller]
    pub fn read<T: Element>(&self, source: impl Source<Item = T>) -> T::Lanes<L> {
        let stream = source.stream();
        L::note(Note::VertexCount(stream.raw.len));
        stream.read(self.id)
    }

    /// This instance's item. A draw that would read past the end is refused.
    #[inline]
    #[track_caller]
    pub fn read_instance<T: Element>(&self, source: impl Source<Item = T>) -> T::Lanes<L> {
        let stream = source.stream();
        L::note(Note::InstanceCount(stream.raw.len));
        stream.read(self.instance)
    }
}

/// The pixel being shaded.
pub struct Pixel<L: Lanes> {
    stage: Stage<L>,
    position: Float4<L>,
    front_facing: Bool<L>,
}

impl<L: Lanes> Pixel<L> {
    #[inline]
    pub(crate) fn new([x, y, z, w, front_facing]: [L::Word; 5]) -> Self {
        Self {
            stage: Stage(PhantomData),
            position: Float4::of([x, y, z, w]),
            front_facing: Bool(front_facing),
        }
    }

    /// `SV_Position`: the pixel's centre from the top left, its depth, and clip-space w.
    #[inline]
    pub fn position(&self) -> Float4<L> {
        self.position
    }

    /// `SV_IsFrontFace`. Lines and points face front.
    #[inline]
    pub fn is_front_facing(&self) -> Bool<L> {
        self.front_facing
    }

    /// Drops the pixel where `condition` holds. It runs on, so its neighbours' derivatives hold, but writes no more.
    #[inline]
    pub fn discard_if(&self, condition: impl Operand<Bool<L>>) {
        statement::<L, 1>(Op::Discard, [condition.lanes().0]);
    }

    /// Shows a value under a name in a pixel's [history](crate::Pass::history). Otherwise it does nothing.
    #[inline]
    pub fn log(&self, name: &str, value: impl Value<L>) {
        if let Some(number) = L::note(Note::Log(name)) {
            value.write(&mut Logger(number), Interpolation::default());
        }
    }

    /// `SV_Depth`: replaces the depth of every sample of the pixel.
    #[inline]
    pub fn set_depth(&self, depth: impl Operand<Float<L>>) {
        statement::<L, 1>(Op::SetDepth, [depth.lanes().0]);
    }
}

struct Logger(u32);

impl<L: Lanes> Writer<L> for Logger {
    fn word(&mut self, word: Int<L>, mode: Interpolation) {
        L::act(Action::Log { value: self.0, is_integer: mode.is_integer }, &[word.0], 0);
    }

    fn option(&mut self, _: bool) {}
}

/// One thread of a dispatch. Its ids are x, y and z.
pub struct Thread<L: Lanes> {
    stage: Stage<L>,
    group: [Int<L>; 3],
    within_group: [Int<L>; 3],
    size: [u32; 3],
}

impl<L: Lanes> Thread<L> {
    #[inline]
    pub(crate) fn new([a, b, c, x, y, z]: [L::Word; 6], size: [u32; 3]) -> Self {
        Self { stage: Stage(PhantomData), group: [a, b, c].map(Int), within_group: [x, y, z].map(Int), size }
    }

    /// `SV_DispatchThreadID`: its place in the whole dispatch.
    #[inline]
    pub fn id(&self) -> [Int<L>; 3] {
        [0, 1, 2].map(|axis| self.group[axis] * Int::literal(self.size[axis]) + self.within_group[axis])
    }

    /// `SV_GroupID`: the place of its workgroup.
    #[inline]
    pub fn group_id(&self) -> [Int<L>; 3] {
        self.group
    }

    /// `SV_GroupThreadID`: its place in its workgroup.
    #[inline]
    pub fn id_in_group(&self) -> [Int<L>; 3] {
        self.within_group
    }

    /// `SV_GroupIndex`: the same as one number, counting along x first.
    #[inline]
    pub fn index_in_group(&self) -> Int<L> {
        let ([x, y, z], [width, height, _]) = (self.within_group, self.size);
        (z * Int::literal(height) + y) * Int::literal(width) + x
    }

    /// HLSL's `AllMemoryBarrierWithGroupSync`: waits until the whole workgroup has come here, with all its writes
    /// done. Every thread of a workgroup must reach it, or none.
    #[inline]
    pub fn barrier(&self) {
        statement::<L, 0>(Op::Barrier, []);
    }
}

macro_rules! stages {
    ($($type:ident),*) => {$(
        impl<L: Lanes> Deref for $type<L> {
            type Target = Stage<L>;

            #[inline]
            fn deref(&self) -> &Stage<L> {
                &self.stage
            }
        }
    )*};
}

stages!(Vertex, Pixel, Thread);
