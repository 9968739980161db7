//! Why a file could not be loaded.

use std::fmt::Display;

/// A file that could not be loaded. Control characters from the file are escaped in the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
#[non_exhaustive]
pub struct LoadError {
    /// The file's path, or "model" for bytes.
    pub file: String,
    /// The place in it, where there is one, and the cause.
    pub cause: String,
}

impl LoadError {
    pub(super) fn new(file: impl Display, Fault(cause): Fault) -> Self {
        Self { file: printable(&file.to_string()), cause: printable(&cause) }
    }
}

/// Whether a terminal would act on a character rather than show it: a control character, a line
/// separator, or one that changes the direction of text.
pub fn controls_terminal(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from a file, such as a name, with those characters escaped so that a terminal shows it as it is.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(
            |letter| {
                if controls_terminal(letter) { letter.escape_default().to_string() } else { letter.into() }
            },
        )
        .collect()
}

/// A cause, which gathers its place on the way out.
#[derive(Clone, Debug)]
pub(super) struct Fault(pub String);

pub(super) type Result<T> = std::result::Result<T, Fault>;

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// Returns a [`Fault`], formatted.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::formats::error::Fault(format!($($message)*))) };
}
pub(super) use fail;

/// Says where a fault was.
pub(super) trait At<T> {
    fn at<P: Display>(self, place: impl FnOnce() -> P) -> Result<T>;
}

impl<T, E: Into<Fault>> At<T> for std::result::Result<T, E> {
    #[inline]
    fn at<P: Display>(self, place: impl FnOnce() -> P) -> Result<T> {
        self.map_err(|fault| Fault(format!("{}: {}", place(), fault.into().0)))
    }
}

/// Decoders admit that a hostile file may make them panic.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)).unwrap_or_else(|_| fail!("it is damaged"))
}

/// The first fault in order, whichever thread met it first.
pub(super) fn in_order<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    results.into_iter().collect()
}
