//! Collects what pixel functions log, while someone listens.

use std::cell::{Cell, RefCell};

use crate::simd::Row;

/// A value that a shader gave to [`Pixel::log`](crate::Pixel::log).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Logged {
    /// Its name.
    pub name: String,
    /// Its numbers in order. A boolean is 0 or 1.
    pub values: Vec<f64>,
}

struct Entry {
    name: String,
    /// Each with whether it holds integers.
    rows: Vec<(Row, bool)>,
    active: u16,
}

thread_local! {
    static IS_LISTENING: Cell<bool> = const { Cell::new(false) };
    static ENTRIES: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

/// While it lives, this thread's logs are kept.
pub(crate) struct Listener(());

impl Listener {
    pub(crate) fn new() -> Self {
        IS_LISTENING.set(true);
        Self(())
    }

    /// What one lane has logged since the last call.
    pub(crate) fn take(lane: usize) -> Vec<Logged> {
        let number = |(row, is_integer): &(Row, bool)| {
            if *is_integer { row.int_at(lane).into() } else { row.float_at(lane).into() }
        };
        let entries = ENTRIES.take().into_iter().filter(|entry| entry.active >> lane & 1 == 1);
        entries
            .map(|Entry { name, rows, .. }| Logged { name, values: rows.iter().map(number).collect() })
            .collect()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        IS_LISTENING.set(false);
        ENTRIES.take();
    }
}

#[inline(always)]
pub(super) fn is_listening() -> bool {
    IS_LISTENING.get()
}

#[cold]
#[inline(never)]
pub(super) fn add(name: &str, row: &Row, is_integer: bool, first: bool, active: u16) {
    ENTRIES.with_borrow_mut(|entries| match entries.last_mut() {
        Some(entry) if !first => entry.rows.push((*row, is_integer)),
        _ => entries.push(Entry { name: name.into(), rows: vec![(*row, is_integer)], active }),
    });
}
