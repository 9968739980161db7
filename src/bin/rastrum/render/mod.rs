//! `rastrum render`: a batch of models, each to its files.

mod args;
mod data;
mod job;
mod outputs;
mod protection;
mod template;
mod worker;

pub use args::RenderArgs;

use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use self::job::Batch;
use self::outputs::Outputs;
use self::worker::Worker;
use crate::inputs::Inputs;
use crate::{interrupt, terminal};

pub fn run(arguments: &RenderArgs) -> Result<ExitCode> {
    interrupt::handle(worker::interrupt)?;
    let outputs = Outputs::new(arguments)?;
    if arguments.worker {
        let mut batch = Batch::new(arguments, &outputs)?;
        return worker::serve(arguments.timeout, |input| batch.render(input)).map(|()| ExitCode::SUCCESS);
    }
    let inputs = Inputs::find(&arguments.models, arguments.studio.load.asset_root.as_deref());
    outputs.check_clashes(&inputs.models, arguments.studio.look.environment.as_deref())?;
    inputs.report();

    let count = inputs.models.len();
    let progress = if count > 1 { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} models, {eta} left")?);
    let say = |line: &str| progress.suspend(|| terminal::say(line));
    let (mut worker, mut failures) = (None, 0);
    for input in &inputs.models {
        if worker.is_none() {
            worker = Worker::start(say)?;
        }
        let Some(running) = &mut worker else { return Ok(ExitCode::FAILURE) };
        let has_succeeded = running.render(input, say).unwrap_or_else(|error| {
            progress.suspend(|| terminal::report(&error));
            worker = None;
            false
        });
        failures += usize::from(!has_succeeded);
        progress.inc(1);
    }
    progress.finish_and_clear();
    if failures > 0 && count > 1 {
        terminal::say(format!("{failures} of {count} models failed"));
    }
    Ok(if failures > 0 || !inputs.failures.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
