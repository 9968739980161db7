//! `rastrum bench`: times the same frames that `render` draws.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rastrum::formats::Model;
use rastrum::scene::View;
use rastrum::{Format, Texture, Timings, unpremultiply};

use crate::encode::PictureFormat;
use crate::files::{self, identity};
use crate::studio::{Studio, StudioArgs};
use crate::terminal;
use crate::values;

#[derive(Args)]
pub struct BenchArgs {
    /// A model file. Frames take its cameras in turn, unless another view is asked for
    model: PathBuf,
    /// How many frames to time, after one that is not timed from each camera
    #[arg(long, value_name = "N", default_value = "20", value_parser = values::count::<1_000_000>)]
    frames: NonZero<u32>,
    /// Print {"frame_ms": [...]} rather than a summary
    #[arg(long)]
    json: bool,
    /// Draw into a texture, which a GPU then keeps, and only wait for it to finish
    #[arg(long)]
    no_readback: bool,
    /// Also print each stage's share, from as many frames again
    #[arg(long, conflicts_with = "json")]
    stages: bool,
    /// Save the last frame
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    studio: StudioArgs,
}

pub fn run(arguments: &BenchArgs) -> Result<ExitCode> {
    let output = arguments
        .output
        .as_deref()
        .map(|path| PictureFormat::of(path).map(|format| (path, format)))
        .transpose()?;
    let check_output = |inputs: &[PathBuf]| {
        let Some((path, _)) = output else { return Ok(()) };
        ensure!(
            path.as_os_str() != files::STANDARD_OUTPUT,
            "standard output takes the times: name a file with -o"
        );
        ensure!(
            inputs.iter().all(|file| identity(file) != identity(path)),
            "{} is one of the inputs",
            path.display()
        );
        Ok(())
    };
    check_output(arguments.studio.look.environment.as_slice())?;
    let mut studio = Studio::new(&arguments.studio)?;
    output.map_or(Ok(()), |(_, format)| studio.options.look.suit_background_to(format))?;
    let mut model = arguments.studio.load.load(&arguments.model)?;
    check_output(&model.files).and_then(|()| check_output(&model.missing_files))?;
    let name = || arguments.model.display().to_string();
    let views = views(arguments, &mut studio, &mut model).with_context(name)?;
    let stages = if arguments.stages {
        stages(arguments, &mut studio, &model, &views).with_context(name)?
    } else {
        String::new()
    };
    let mut times = time(arguments, &mut studio, &model, &views).with_context(name)?;
    output.map_or(Ok(()), |(path, format)| {
        files::write(path, &format.encode(&studio.picture, arguments.studio.look.background)?)
    })?;
    let report = if arguments.json {
        serde_json::json!({ "frame_ms": times }).to_string()
    } else {
        times.sort_by(f64::total_cmp);
        let median = times[times.len() / 2];
        let threads = rayon::current_num_threads();
        let device = &studio.renderer.device;
        format!(
            "median {median:.2} ms, from {:.2} to {:.2}, over {} frames ({}, {threads} threads)",
            times[0],
            times[times.len() - 1],
            times.len(),
            device.name()
        )
    };
    terminal::print(report + "\n" + &stages).map(|()| ExitCode::SUCCESS)
}

fn views(arguments: &BenchArgs, studio: &mut Studio, model: &mut Model) -> Result<Vec<View>> {
    studio.prepare(model)?;
    let (camera, count) = (&arguments.studio.camera, model.cameras().len());
    if count > 0 && camera.is_automatic() {
        (0..count).map(|index| camera.file_view(model, index, arguments.studio.look.size)).collect()
    } else {
        Ok(vec![camera.view(model, arguments.studio.look.size)?])
    }
}

/// A table of the mean milliseconds in each stage.
fn stages(arguments: &BenchArgs, studio: &mut Studio, model: &Model, views: &[View]) -> Result<String> {
    views.iter().try_for_each(|view| studio.draw(&model.scene, view).map(drop))?;
    let (start, mut sum) = (Instant::now(), Timings::default());
    for view in views.iter().cycle().take(arguments.frames.get() as usize) {
        sum += studio.record(&model.scene, view, |pass, _| pass.run_timed())?;
    }
    let rows = [
        (
            "walking, sorting and recording the scene, and its shadow maps",
            start.elapsed().saturating_sub(sum.total),
        ),
        ("the pass", sum.total),
        ("  of which on one thread", sum.total.saturating_sub(sum.shared)),
        ("geometry, summed over the threads", sum.geometry),
        ("binning", sum.binning),
        ("raster", sum.raster),
        ("shading", sum.shading),
        ("clearing, resolving and storing", sum.memory),
    ];
    Ok(rows
        .map(|(name, time)| {
            format!("{:8.2} ms  {name}\n", (time / arguments.frames.get()).as_secs_f64() * 1000.0)
        })
        .concat())
}

/// Each frame's milliseconds.
fn time(arguments: &BenchArgs, studio: &mut Studio, model: &Model, views: &[View]) -> Result<Vec<f64>> {
    let ([width, height], is_srgb) = (arguments.studio.look.size, studio.is_srgb());
    let format = if is_srgb { Format::Rgba8Srgb } else { Format::Rgba8 };
    let mut texture = arguments.no_readback.then(|| Texture::new(format, (width, height))).transpose()?;
    let mut frame = |view| {
        let start = Instant::now();
        match &mut texture {
            Some(texture) => studio
                .renderer
                .render(&model.scene, view, texture)
                .and_then(|_| studio.renderer.device.finish())?,
            None => drop(studio.draw(&model.scene, view)?),
        }
        anyhow::Ok(start.elapsed().as_secs_f64() * 1000.0)
    };
    views.iter().try_for_each(|view| frame(view).map(drop))?;
    let times = views.iter().cycle().take(arguments.frames.get() as usize).map(frame).collect();
    if let Some(texture) = texture {
        studio.picture.copy_from_slice(&texture.to_bytes()?);
        unpremultiply(&mut studio.picture, is_srgb);
    }
    times
}
