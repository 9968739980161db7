//! The lanes that draw: sixteen SIMD ones.

use std::marker::PhantomData;

use super::backend::Resources;
use super::stream::RawStream;
use super::{Bool, Value, early, logs, thread};
use crate::simd::{F32, I32, Isa, LANES, Mask, Row, four, gather, gather_pairs, gather_slots, prefetch};
use crate::texture::{Lookup, Texture};

/// A read sends for the elements that are this many further on.
const READ_AHEAD: usize = 128;

/// Sixteen lanes of the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Wide<S>(PhantomData<S>);

/// Signed division, in which a zero divisor gives -1.
#[inline(always)]
pub(super) fn divide_each<S: Isa>(dividend: I32<S>, divisor: I32<S>) -> I32<S> {
    fn divide(dividend: &mut Row, divisor: &Row) {
        for (value, &by) in dividend.0.iter_mut().zip(&divisor.0) {
            *value = if by == 0 { u32::MAX } else { (*value as i32).wrapping_div(by as i32) as u32 };
        }
    }
    let mut row = dividend.row();
    divide(&mut row, &divisor.row());
    row.int()
}

impl<S: Isa> Resources for Wide<S> {
    #[inline(always)]
    fn read(stream: RawStream<'_>, index: I32<S>, first: usize, count: usize) -> [I32<S>; 4] {
        let zero = I32::splat(0);
        let words = stream.words.get(stream.offset + first..).unwrap_or_default();
        if words.len() < count {
            return [zero; 4];
        }
        let at = index * stream.stride as i32;
        // Ids mostly rise, and the processor stops fetching ahead at the end of each page.
        for line in 0..count {
            prefetch(words, at.lane(0) as usize + READ_AHEAD * stream.stride + line * LANES);
        }
        match count {
            1 => [gather(words, at), zero, zero, zero],
            2 => {
                let [x, y] = gather_pairs(words, at);
                [x, y, zero, zero]
            }
            // A whole slot is quickest, but the last element may have no fourth word after it.
            3 if words.len() < 4 || !at.below((words.len() - 3) as i32).all() => {
                let [x, y] = gather_pairs(words, at);
                [x, y, gather(words, at + 2), zero]
            }
            _ => gather_slots(words, at),
        }
    }

    #[inline(always)]
    fn sample<const N: usize>(lookup: Lookup<'_>, arguments: [F32<S>; N]) -> [F32<S>; 4] {
        // Taken apart, so that it is only put in memory if the call below is made.
        let Lookup { texture, sampler, lod_mode, compares, gathers } = lookup;
        if N == 2
            && let Some(color) = early::next()
        {
            return color;
        }
        let (mut rows, mut color) = ([Row::ZERO; N], [Row::ZERO; 4]);
        for (row, argument) in rows.iter_mut().zip(&arguments) {
            *row = argument.row();
        }
        early::read_now(S::CPU, &Lookup { texture, sampler, lod_mode, compares, gathers }, &rows, &mut color);
        four!(|i| color[i].float())
    }

    #[inline(always)]
    fn load(texture: &Texture, place: [I32<S>; 4]) -> [F32<S>; 4] {
        let mut color = [Row::ZERO; 4];
        texture.load_rows(S::CPU, &four!(|i| place[i].row()), &mut color);
        four!(|i| color[i].float())
    }

    #[inline(always)]
    fn log(name: &str, word: I32<S>, is_integer: bool, first: bool, active: Mask<S>) {
        if logs::is_listening() {
            logs::add(name, &word.row(), is_integer, first, active.bits());
        }
    }

    #[inline(always)]
    fn may_be_set(mask: Mask<S>) -> bool {
        mask.any()
    }

    #[inline(always)]
    fn iterate<T: Value<Self>>(
        mut state: T,
        goes_on: impl Fn(T) -> Bool<Self>,
        body: impl Fn(T, Bool<Self>) -> T,
    ) -> T {
        loop {
            let running = goes_on(state);
            if !running.0.any() || thread::is_cancelled() {
                return state;
            }
            state = body(state, running);
        }
    }
}
