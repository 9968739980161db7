//! The `rastrum` command: pictures of model files, and a viewer.

mod bench;
mod camera;
mod choices;
mod diff;
mod encode;
mod explain;
mod files;
mod info;
mod inputs;
mod interrupt;
mod look;
mod options;
mod provenance;
mod render;
mod shots;
mod showcase;
mod studio;
mod terminal;
mod values;
mod viewer;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::terminal::{print, report};

/// Draws glTF, FBX, 3MF, OBJ, STL, PLY and OFF files with no GPU. With no command it opens the viewer.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: viewer::ViewArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Turn model files into pictures
    Render(render::RenderArgs),
    /// Open model files in a window
    View(viewer::ViewArgs),
    /// Describe a model: counts, bounds, materials, cameras and animations
    Info(info::InfoArgs),
    /// Tell what happens at one pixel of a model's picture, or to each of its draws
    Explain(explain::ExplainArgs),
    /// Compare two pictures: the exit status is 0 if they are the same, 1 if not, and 2 on trouble
    Diff(diff::DiffArgs),
    /// Time the frames of a model
    Bench(bench::BenchArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    if !matches!(arguments.command, Some(Command::Render(_))) {
        interrupt::handle(|| ())?;
    }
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
