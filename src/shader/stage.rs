//! What a shader's functions are given, and control flow that differs from lane to lane.

use std::cell::Cell;
use std::ops::Deref;

use super::backend::Access;
use super::{Bool, Element, Float, Float4, Int, Interpolation, Lanes, Operand, Source, Value, Writer};

/// The control flow of a running shader. [`Vertex`] and [`Pixel`] both dereference to it, so a
/// helper that takes `&Stage<L>` serves both.
pub struct Stage<L: Lanes> {
    /// The lanes that the enclosing `when!`s and `repeat!`s apply to.
    active: Cell<Bool<L>>,
    discarded: Cell<Bool<L>>,
    depth: Cell<Option<Float<L>>>,
}

impl<L: Lanes> Stage<L> {
    #[inline(always)]
    fn new(active: Bool<L>) -> Self {
        Self { active: Cell::new(active), discarded: Cell::new(Bool::splat(false)), depth: Cell::new(None) }
    }

    #[inline(always)]
    fn narrowed<T>(&self, mask: Bool<L>, body: impl FnOnce() -> T) -> T {
        let outer = self.active.replace(self.active.get() & mask);
        L::note(Access::Conditional(true));
        let result = body();
        L::note(Access::Conditional(false));
        self.active.set(outer);
        result
    }

    /// See [`when!`](crate::when!), which inlines the body.
    #[doc(hidden)]
    #[inline(always)]
    pub fn when<T: Value<L>>(&self, mask: Bool<L>, otherwise: T, body: impl Fn() -> T) -> T {
        // Inactive lanes count too: a derivative may read them.
        if L::may_be_set(mask.0) { mask.select(self.narrowed(mask, body), otherwise) } else { otherwise }
    }

    /// See [`repeat!`](crate::repeat!), which inlines the condition and the body.
    #[doc(hidden)]
    #[inline(always)]
    pub fn repeat<T: Value<L>>(&self, start: T, goes_on: impl Fn(T) -> Bool<L>, body: impl Fn(T) -> T) -> T {
        let active = self.active.get();
        L::iterate(
            start,
            #[inline(always)]
            |state| goes_on(state) & active,
            #[inline(always)]
            |state, running| {
                let next = self.narrowed(
                    running,
                    #[inline(always)]
                    || body(state),
                );
                running.select(next, state)
            },
        )
    }
}

/// The vertex being shaded.
pub struct Vertex<L: Lanes> {
    stage: Stage<L>,
    id: Int<L>,
    instance: Int<L>,
}

impl<L: Lanes> Vertex<L> {
    #[inline(always)]
    pub(crate) fn new(id: Int<L>, instance: Int<L>, active: Bool<L>) -> Self {
        Self { stage: Stage::new(active), id, instance }
    }

    /// The vertex's number: its index plus the base vertex.
    #[inline(always)]
    pub fn id(&self) -> Int<L> {
        self.id
    }

    /// The instance's number, from the draw's range of instances.
    #[inline(always)]
    pub fn instance_id(&self) -> Int<L> {
        self.instance
    }

    /// This vertex's item. A draw that would read past the end is refused.
    #[inline(always)]
    pub fn read<T: Element>(&self, source: impl Source<Item = T>) -> T::Lanes<L> {
        L::note(Access::VertexStream(source.stream().raw));
        source.stream().read(self.id)
    }

    /// This instance's item. A draw that would read past the end is refused.
    #[inline(always)]
    pub fn read_instance<T: Element>(&self, source: impl Source<Item = T>) -> T::Lanes<L> {
        L::note(Access::InstanceStream(source.stream().raw));
        source.stream().read(self.instance)
    }
}

/// The pixel being shaded.
pub struct Pixel<L: Lanes> {
    stage: Stage<L>,
    position: Float4<L>,
    front_facing: Bool<L>,
}

impl<L: Lanes> Pixel<L> {
    #[inline(always)]
    pub(crate) fn new(position: Float4<L>, front_facing: Bool<L>, active: Bool<L>) -> Self {
        Self { stage: Stage::new(active), position, front_facing }
    }

    /// The discarded lanes, and the depth if the shader set it.
    #[inline(always)]
    pub(crate) fn effects(&self) -> (Bool<L>, Option<Float<L>>) {
        (self.stage.discarded.get(), self.stage.depth.get())
    }

    /// `SV_Position`: the pixel's centre from the top left, its depth, and clip-space w.
    #[inline(always)]
    pub fn position(&self) -> Float4<L> {
        L::note(Access::Position);
        self.position
    }

    /// `SV_IsFrontFace`. Lines and points face front.
    #[inline(always)]
    pub fn is_front_facing(&self) -> Bool<L> {
        self.front_facing
    }

    /// Drops the pixel where `condition` holds. It runs on, so its neighbours' derivatives hold.
    #[inline(always)]
    pub fn discard_if(&self, condition: impl Operand<Bool<L>>) {
        L::note(Access::Discard);
        let mask = self.stage.active.get() & condition;
        L::discard(mask.0);
        self.stage.discarded.set(self.stage.discarded.get() | mask);
    }

    /// Shows a value under a name in a pixel's [history](crate::Pass::history). Otherwise it does nothing.
    #[inline(always)]
    pub fn log(&self, name: &str, value: impl Value<L>) {
        value.write(
            &mut Logger { name, active: self.stage.active.get(), is_first: true },
            Interpolation::default(),
        );
    }

    /// `SV_Depth`: replaces the depth of every sample of the pixel.
    #[inline(always)]
    pub fn set_depth(&self, depth: impl Operand<Float<L>>) {
        L::note(Access::DepthOutput);
        let before = self.stage.depth.get().unwrap_or(self.position().z);
        let (mask, depth): (_, Float<L>) = (self.stage.active.get(), depth.lanes());
        L::set_depth(mask.0, depth.0);
        self.stage.depth.set(Some(mask.select(depth, before)));
    }
}

struct Logger<'a, L: Lanes> {
    name: &'a str,
    active: Bool<L>,
    is_first: bool,
}

impl<L: Lanes> Writer<L> for Logger<'_, L> {
    #[inline(always)]
    fn word(&mut self, word: Int<L>, mode: Interpolation) {
        L::log(self.name, word.0, mode.is_integer, std::mem::take(&mut self.is_first), self.active.0);
    }

    #[inline(always)]
    fn option(&mut self, _: bool) {}
}

impl<L: Lanes> Deref for Vertex<L> {
    type Target = Stage<L>;

    #[inline(always)]
    fn deref(&self) -> &Stage<L> {
        &self.stage
    }
}

impl<L: Lanes> Deref for Pixel<L> {
    type Target = Stage<L>;

    #[inline(always)]
    fn deref(&self) -> &Stage<L> {
        &self.stage
    }
}
