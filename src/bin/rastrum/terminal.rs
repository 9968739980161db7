//! Standard output and standard error. Names from files reach them as text, never as commands.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use rastrum::formats::{controls_terminal, printable};

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut output = std::io::stdout().lock();
    match output.write_all(bytes.as_ref()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

/// Writes a line to standard error, with any control characters from names escaped.
pub fn say(line: impl AsRef<str>) {
    // There is nowhere left to report that this failed.
    let _ = std::io::stderr().write_all((printable(line.as_ref()) + "\n").as_bytes());
}

pub fn report(error: &anyhow::Error) {
    say(format!("error: {error:#}"));
}

pub fn warn(path: &Path, text: &str) {
    say(format!("warning: {}: {text}", path.display()));
}

/// Indented JSON, with the control characters that JSON allows in its strings escaped too.
pub fn json_text(value: &serde_json::Value) -> String {
    let escape = |letter: char| match letter != '\n' && controls_terminal(letter) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.into(),
    };
    format!("{value:#}\n").chars().map(escape).collect()
}
