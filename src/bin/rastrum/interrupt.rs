//! Lets a file be finished before an interrupt ends the process.

use std::sync::{Mutex, MutexGuard, PoisonError};

static UNFINISHED: Mutex<()> = Mutex::new(());

/// Holds off interrupts for as long as the result lives.
pub fn defer() -> MutexGuard<'static, ()> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, Ctrl-C or a request to terminate calls `first`, waits for what has deferred it, and
/// then takes effect.
#[cfg(unix)]
pub fn handle(first: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        let signal = signals.forever().next().unwrap_or(SIGTERM);
        first();
        let _finished = defer();
        signal_hook::low_level::emulate_default_handler(signal)
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// Elsewhere a temporary file stays until its output is written again.
#[cfg(not(unix))]
pub fn handle(_: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    Ok(())
}
