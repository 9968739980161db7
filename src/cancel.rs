//! Stopping a pass from outside.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::error::{Error, Result};

const RUNNING: u8 = 0;
const CANCELLED: u8 = 1;
const TIMED_OUT: u8 = 2;

/// Stops the passes that [were given it](crate::Pass::cancel_with), on request or when its time is up.
/// Clones are the same token, and it stays cancelled for good.
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    state: Arc<AtomicU8>,
    /// The timer's thread ends when the last of these is dropped.
    _timer: Option<mpsc::Sender<()>>,
}

impl CancelToken {
    /// A token with no deadline.
    pub fn new() -> Self {
        Self::default()
    }

    /// A token that cancels itself after this long, with [`Error::TimedOut`].
    ///
    /// # Panics
    /// If no thread can be started. One keeps the time, so that shaders' loops need not read the clock.
    pub fn after(timeout: Duration) -> Self {
        let (sender, receiver) = mpsc::channel();
        let token = Self { state: Arc::default(), _timer: Some(sender) };
        let state = token.state.clone();
        std::thread::spawn(move || {
            let _ = receiver.recv_timeout(timeout);
            let _ = state.compare_exchange(RUNNING, TIMED_OUT, Relaxed, Relaxed);
        });
        token
    }

    /// Cancels it now, with [`Error::Cancelled`]. Any thread may call this.
    pub fn cancel(&self) {
        let _ = self.state.compare_exchange(RUNNING, CANCELLED, Relaxed, Relaxed);
    }

    /// Whether it was cancelled, or its time is up.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.state.load(Relaxed) != RUNNING
    }

    /// The error that it gives a pass, if any.
    pub fn check(&self) -> Result<()> {
        match self.state.load(Relaxed) {
            RUNNING => Ok(()),
            CANCELLED => Err(Error::Cancelled),
            _ => Err(Error::TimedOut),
        }
    }
}
