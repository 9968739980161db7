//! The `rastrum` command: pictures of model files, and a viewer.

mod args;
mod bench;
mod camera;
mod data;
mod diff;
mod explain;
mod files;
mod info;
mod look;
mod plan;
mod render;
mod shots;
mod showcase;
mod studio;
mod values;
mod viewer;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use rastrum::formats::printable;

use self::args::{Arguments, Command};

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Bench(arguments)) => bench::run(&arguments),
        Some(Command::View(arguments)) => viewer::run(arguments),
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Explain(arguments)) => explain::run(&arguments),
        Some(Command::Diff(arguments)) => Ok(diff::run(&arguments)),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rastrum", &mut script);
            print(script).map(|()| ExitCode::SUCCESS)
        }
        None => viewer::run(arguments.view),
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut output = std::io::stdout().lock();
    match output.write_all(bytes.as_ref()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

/// Writes a line to standard error, with any control characters from names escaped.
fn say(line: impl AsRef<str>) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(std::io::stderr(), "{}", printable(line.as_ref()));
}

fn report(error: &anyhow::Error) {
    say(format!("error: {error:#}"));
}
