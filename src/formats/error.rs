//! Why a file could not be loaded.

use std::any::Any;
use std::fmt::Display;

use super::UnreadFormat;

/// A file that could not be loaded. Control characters from the file are escaped in the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
#[non_exhaustive]
pub struct LoadError {
    /// The file's path, or "model" for bytes.
    pub file: String,
    /// The location in it, where there is one, and the cause.
    pub cause: String,
    /// The kind of cause.
    pub kind: LoadErrorKind,
}

/// What a program may want to tell apart, among the causes of a [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The system could not read it.
    Io(std::io::ErrorKind),
    /// It is no kind of model that rastrum knows.
    NotAModel,
    /// It has to be converted first.
    UnreadFormat(UnreadFormat),
    /// It is past one of the [`Limits`](super::Limits).
    OverLimit,
    /// It is damaged, or needs something that is missing or not supported.
    Invalid,
}

impl LoadError {
    pub(super) fn new(file: impl Display, Fault { cause, kind }: Fault) -> Self {
        Self { file: printable(&file.to_string()), cause: printable(&cause), kind }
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

/// A cause, which gathers its location on the way out.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub cause: String,
    pub kind: LoadErrorKind,
}

impl Fault {
    pub fn new(cause: String) -> Self {
        Self { cause, kind: LoadErrorKind::Invalid }
    }

    pub fn of_kind(kind: LoadErrorKind, cause: impl Display) -> Self {
        Self { cause: cause.to_string(), kind }
    }
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

impl<E: std::error::Error + 'static> From<E> for Fault {
    fn from(error: E) -> Self {
        // Decompressors report damage as errors of this type too, but never with a code of the system's.
        let io =
            (&error as &dyn Any).downcast_ref::<std::io::Error>().filter(|io| io.raw_os_error().is_some());
        Self::of_kind(io.map_or(LoadErrorKind::Invalid, |io| LoadErrorKind::Io(io.kind())), &error)
    }
}

/// Returns a [`Fault`], formatted.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::formats::error::Fault::new(format!($($message)*))) };
}
pub(super) use fail;

/// Says where a fault was.
pub(super) trait At<T> {
    fn at<P: Display>(self, location: impl FnOnce() -> P) -> Result<T>;
}

impl<T, E: Into<Fault>> At<T> for std::result::Result<T, E> {
    #[inline]
    fn at<P: Display>(self, location: impl FnOnce() -> P) -> Result<T> {
        self.map_err(Into::into)
            .map_err(|Fault { cause, kind }| Fault { cause: format!("{}: {cause}", location()), kind })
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
