//! `rastrum diff`: a golden test from the shell.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use image::{ImageReader, RgbaImage};
use rastrum::golden::{Tolerance, compare, side_by_side};

use crate::files::{self, PictureFormat};
use crate::plan::identity;

#[derive(Args)]
pub struct DiffArgs {
    /// The expected picture
    expected: PathBuf,
    /// The picture to check
    actual: PathBuf,
    /// A pixel differs if a channel is more than this many levels off
    #[arg(long, value_name = "LEVELS", default_value = "0")]
    tolerance: u8,
    /// How many pixels may differ
    #[arg(long, value_name = "N", default_value = "0")]
    max_pixels: u64,
    /// If they differ, write both and their difference side by side
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &DiffArgs) -> ExitCode {
    are_same(arguments).map_or_else(
        |error| {
            crate::report(&error);
            ExitCode::from(2)
        },
        |are_same| if are_same { ExitCode::SUCCESS } else { ExitCode::FAILURE },
    )
}

fn open(path: &Path) -> Result<RgbaImage> {
    let open = || {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        // Room for the largest picture that `render` writes.
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(u64::from(rastrum::MAX_SIZE).pow(2) * 5);
        reader.limits(limits);
        anyhow::Ok(reader.decode()?.into_rgba8())
    };
    open().with_context(|| path.display().to_string())
}

fn are_same(arguments: &DiffArgs) -> Result<bool> {
    let (expected, actual) = (open(&arguments.expected)?, open(&arguments.actual)?);
    let tolerance = Tolerance { levels: arguments.tolerance, pixels: arguments.max_pixels };
    let Some(difference) = compare(&expected, &actual, tolerance) else { return Ok(true) };
    match &arguments.output {
        Some(path) if path == Path::new(files::STANDARD_OUTPUT) => crate::say(difference.to_string()),
        _ => crate::print(format!("{difference}\n"))?,
    }
    if let Some(path) = &arguments.output {
        ensure!(
            ![&arguments.expected, &arguments.actual].map(|input| identity(input)).contains(&identity(path)),
            "{} is one of the inputs",
            path.display()
        );
        files::write(path, &PictureFormat::of(path)?.encode(&side_by_side(&expected, &actual, tolerance))?)?;
    }
    Ok(false)
}
