//! Borrows a Rust shader's buffers while its compiled code runs.
//!
//! A slice that a shader reads may be a temporary, so its trace cannot keep it. Instead the function is run again, on
//! lanes that do nothing, and the compiled code runs from inside the call that reads the slice. With several slices,
//! each takes another run inside the last.

use scoped_tls_hkt::scoped_thread_local;
use smallvec::SmallVec;

use super::language::{Action, Backend, Op, RawStream};
use crate::compiler::Memory;
use crate::texture::{Lookup, Texture};

/// Hears of each buffer that a function uses, in order.
trait Listener {
    fn hear(&mut self, memory: Memory<'_>);
}

impl<F: FnMut(Memory<'_>)> Listener for F {
    fn hear(&mut self, memory: Memory<'_>) {
        self(memory);
    }
}

// Lane values carry no context.
scoped_thread_local!(static mut LISTENER: for<'a> &'a mut (dyn Listener + 'a));

/// Calls `borrower` once, with `count` buffers: the constants, and then those that `function` uses on [`Lend`] lanes.
/// The first few are `held` already.
pub(super) fn lend(
    held: &[Memory<'_>],
    count: usize,
    function: &dyn Fn(),
    borrower: &mut dyn FnMut(&[Memory<'_>]),
) {
    if held.len() == count {
        return borrower(held);
    }
    // For each buffer that comes again, its place among those that are held.
    let (mut heard, mut repeats, mut is_done) = (1, SmallVec::<[usize; 8]>::new(), false);
    let mut listener = |memory: Memory<'_>| {
        heard += 1;
        if is_done || heard <= held.len() || heard > count {
            return;
        }
        match held.iter().position(|known| known.is_same(memory)) {
            Some(index) => repeats.push(index),
            None => {
                with_all(held, &repeats, Some(memory), |more| lend(more, count, function, borrower));
                is_done = true;
            }
        }
    };
    LISTENER.set(&mut listener, function);
    if !is_done {
        with_all(held, &repeats, None, borrower);
    }
}

/// Gives `work` the buffers that are held, then those of them that came again, and then a new one.
#[inline(always)]
fn with_all(
    held: &[Memory<'_>],
    repeats: &[usize],
    new: Option<Memory<'_>>,
    work: impl FnOnce(&[Memory<'_>]),
) {
    let mut all = SmallVec::<[Memory<'_>; 8]>::new();
    held.iter()
        .chain(repeats.iter().map(|&index| &held[index]))
        .chain(&new)
        .for_each(|&memory| all.push(memory));
    work(&all);
}

/// The lanes that do nothing.
#[derive(Clone, Copy)]
pub(super) struct Lend;

#[inline(never)]
fn announce(memory: Memory<'_>) {
    if LISTENER.is_set() {
        LISTENER.with(|listener| listener.hear(memory));
    }
}

impl Backend for Lend {
    type Word = ();

    #[inline(always)]
    fn constants<const N: usize>(_: [u32; N]) -> [(); N] {
        [(); N]
    }

    #[inline(always)]
    fn literal(_: u32) {}

    #[inline(always)]
    fn apply<const W: usize, const N: usize, const R: usize>(_: Op, _: [[(); W]; N]) -> [(); R] {
        [(); R]
    }

    #[inline(always)]
    fn act(_: Action, _: &[()], _: usize) -> [(); 16] {
        [(); _]
    }

    #[inline(always)]
    fn read(stream: RawStream<'_>, (): (), _: usize) -> [(); 16] {
        announce(Memory::ReadOnly(stream.words));
        [(); _]
    }

    #[inline(always)]
    fn sample(_: Lookup<'_>, _: usize, _: &[()]) -> [(); 4] {
        [(); _]
    }

    #[inline(always)]
    fn load(_: &Texture, _: bool, _: [(); 4]) -> [(); 4] {
        [(); _]
    }

    #[inline(always)]
    fn bind(memory: Memory<'_>) -> u32 {
        announce(memory);
        0
    }
}
