//! What a running shader needs of its pass. Lane values carry no context, so the thread holds it.

use std::cell::{Cell, RefCell};

use crate::cancel::CancelToken;

thread_local! {
    static CANCEL: RefCell<Option<CancelToken>> = const { RefCell::new(None) };
    static FAST_PATHS: Cell<bool> = const { Cell::new(true) };
}

/// While it lives, shaders on this thread follow a pass's settings. It holds those that it replaced.
pub(crate) struct ThreadSettings(Option<CancelToken>, bool);

impl ThreadSettings {
    pub(crate) fn enter(cancel: Option<CancelToken>, fast_paths: bool) -> Self {
        Self(CANCEL.replace(cancel), FAST_PATHS.replace(fast_paths))
    }
}

impl Drop for ThreadSettings {
    fn drop(&mut self) {
        CANCEL.set(self.0.take());
        FAST_PATHS.set(self.1);
    }
}

/// Ends every loop.
#[inline(always)]
pub(super) fn is_cancelled() -> bool {
    CANCEL.with_borrow(|token| token.as_ref().is_some_and(CancelToken::is_cancelled))
}

pub(super) fn takes_fast_paths() -> bool {
    FAST_PATHS.get()
}
