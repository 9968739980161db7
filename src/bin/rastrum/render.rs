//! `rastrum render`: a batch of models, each to its files.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use rastrum::formats::Model;
use rastrum::scene::{Scene, View};

use crate::args::warn;
use crate::files::{self, Gif, PictureFormat, STANDARD_OUTPUT};
use crate::plan::{self, Input, Template, identity};
use crate::shots::{self, Sequence};
use crate::studio::{Studio, StudioArgs};
use crate::{data, values};

#[derive(Args)]
pub struct RenderArgs {
    /// Model files, or folders to search for them
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Where the picture goes, or - for standard output; {name}, {ext}, {dir} and {frame} are filled in
    /// [default: {name}.png, with a number added if that exists]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The picture's format [default: from the extension]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<PictureFormat>,
    /// Pass over models whose files are there already
    #[arg(long)]
    skip_existing: bool,
    /// Also write each pixel's depth along the view, in scene units, as .npy
    #[arg(long, value_name = "PATH")]
    depth: Option<PathBuf>,
    /// Also write each pixel's normal as .npy
    #[arg(long, value_name = "PATH")]
    normals: Option<PathBuf>,
    /// Also write each pixel's object id as .npy
    #[arg(long, value_name = "PATH")]
    ids: Option<PathBuf>,
    /// Also write the camera's matrices and the ids' names as JSON
    #[arg(long, value_name = "PATH")]
    camera_json: Option<PathBuf>,
    /// Go once round the model in this many frames: numbered files, or one GIF
    #[arg(long, value_name = "FRAMES", value_parser = values::count::<{ shots::MAX_FRAMES }>, conflicts_with = "camera")]
    turntable: Option<NonZero<u32>>,
    /// Play the animation: numbered files, or one GIF
    #[arg(long)]
    play: bool,
    /// Frames a second, for --play and GIFs
    #[arg(long, value_name = "N", default_value = "25", value_parser = values::count::<1000>)]
    fps: NonZero<u32>,
    #[command(flatten)]
    studio: StudioArgs,
}

/// Where each kind of file goes.
struct Outputs {
    picture: Template,
    format: PictureFormat,
    /// Depth, normals, ids and the camera.
    extras: [Option<Template>; 4],
    /// Files that the models read.
    protected: HashSet<PathBuf>,
}

impl Outputs {
    fn new(arguments: &RenderArgs) -> Result<Self> {
        let is_folder =
            |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let name = format!("{{name}}.{}", arguments.format.unwrap_or(PictureFormat::Png).extension());
        let path = arguments
            .output
            .clone()
            .map_or(name.clone().into(), |path| if is_folder(&path) { path.join(&name) } else { path });
        let format = arguments.format.map_or_else(|| PictureFormat::of(&path), Ok)?;
        let is_sequence = arguments.turntable.is_some() || arguments.play;
        let is_numbered = is_sequence && format != PictureFormat::Gif;
        if path == Path::new(STANDARD_OUTPUT) {
            ensure!(!is_numbered, "standard output takes one file: for several frames, add --format gif");
            ensure!(
                !std::io::stdout().is_terminal(),
                "standard output is a terminal: send it to a file or a pipe"
            );
        }
        ensure!(
            !is_sequence || is_numbered || arguments.fps.get() <= 50,
            "a GIF plays at most 50 frames a second"
        );
        let template = |path: PathBuf, is_numbered: bool| {
            if is_numbered { Template(path).numbered() } else { Template(path) }
        };
        let extras = [&arguments.depth, &arguments.normals, &arguments.ids, &arguments.camera_json];
        for path in extras.into_iter().flatten() {
            ensure!(
                !is_folder(path),
                "{} is a folder: name a file in it, such as {{name}}.npy",
                path.display()
            );
            ensure!(
                !is_sequence || path != Path::new(STANDARD_OUTPUT),
                "standard output takes one file, but each frame has its own data"
            );
        }
        let extras = extras.map(|path| path.clone().map(|path| template(path, is_sequence)));
        let outputs =
            Self { picture: template(path, is_numbered), format, extras, protected: HashSet::new() };
        outputs.templates().iter().try_for_each(Template::check)?;
        Ok(outputs)
    }

    fn templates(&self) -> Vec<Template> {
        std::iter::once(&self.picture).chain(self.extras.iter().flatten()).cloned().collect()
    }

    fn paths(&self, input: &Input, frame: u32) -> Vec<PathBuf> {
        self.templates().iter().map(|template| template.fill(input, frame)).collect()
    }

    /// One model's picture could replace another's texture before that model was read. Where an
    /// output exists within reach of the models, all are read first.
    fn protect_batch(&mut self, arguments: &RenderArgs, inputs: &[Input]) {
        let load = &arguments.studio.load;
        let folders =
            inputs.iter().filter_map(|input| Some(identity(&Path::new(".").join(input.path.parent()?))));
        let folders: HashSet<PathBuf> = folders.chain(load.asset_root.as_deref().map(identity)).collect();
        let is_at_risk = |path: PathBuf| {
            path.exists() && identity(&path).ancestors().any(|folder| folders.contains(folder))
        };
        let is_named = arguments.output.is_some() || self.extras.iter().any(Option::is_some);
        let replaces = is_named && !arguments.skip_existing;
        if replaces
            && inputs.len() > 1
            && inputs.iter().flat_map(|input| self.paths(input, 0)).any(is_at_risk)
        {
            let models = inputs.iter().filter_map(|input| load.loader().load(&input.path).ok());
            self.protected.extend(models.flat_map(|model| model.files).map(|file| identity(&file)));
        }
    }
}

pub fn run(arguments: &RenderArgs) -> Result<ExitCode> {
    let (inputs, mut outputs) = (plan::inputs(&arguments.models)?, Outputs::new(arguments)?);
    plan::check_outputs(&inputs, arguments.studio.look.environment.as_deref(), &outputs.templates())?;
    let mut studio = Studio::new(&arguments.studio)?;
    studio.options.look.suit_background_to(outputs.format)?;
    outputs.protected.extend(arguments.studio.look.environment.as_deref().map(identity));
    outputs.protect_batch(arguments, &inputs);

    let progress =
        if inputs.len() > 1 { ProgressBar::new(inputs.len() as u64) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} models, {eta} left")?);
    let mut failures = 0;
    for input in &inputs {
        let mut job =
            Job { arguments, input, outputs: &mut outputs, studio: &mut studio, progress: &progress };
        if let Err(error) = job.run() {
            failures += 1;
            progress.suspend(|| crate::report(&error));
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    if failures > 0 && inputs.len() > 1 {
        crate::say(format!("{failures} of {} models failed", inputs.len()));
    }
    Ok(if failures > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The work on one model.
struct Job<'a> {
    arguments: &'a RenderArgs,
    input: &'a Input,
    outputs: &'a mut Outputs,
    studio: &'a mut Studio,
    progress: &'a ProgressBar,
}

impl Job<'_> {
    fn run(&mut self) -> Result<()> {
        // How long an animation is cannot be known before loading.
        let last =
            self.arguments.turntable.map(|frames| frames.get() - 1).or((!self.arguments.play).then_some(0));
        if last.is_some_and(|last| self.is_done(last)) {
            return Ok(());
        }
        let mut model = self.arguments.studio.load.loader().load(&self.input.path)?;
        model.notices.iter().for_each(|notice| self.warn(notice));
        self.outputs.protected.extend(model.files.iter().map(|file| identity(file)));
        self.shoot(&mut model).with_context(|| self.input.path.display().to_string())
    }

    fn is_done(&self, last_frame: u32) -> bool {
        self.arguments.skip_existing
            && self.outputs.paths(self.input, last_frame).iter().all(|path| path.is_file())
    }

    fn warn(&self, text: &str) {
        self.progress.suspend(|| warn(&self.input.path, text));
    }

    fn shoot(&mut self, model: &mut Model) -> Result<()> {
        self.studio.prepare(model)?;
        if self.studio.options.look.leaves_unlit(model) {
            self.warn("it has no lights, so --lighting file leaves it black");
        }
        // Before any of its files is written.
        if self.arguments.output.is_some() {
            self.check_not_input(&self.outputs.picture.fill(self.input, 0))?;
        }
        let RenderArgs { turntable, play, fps, .. } = *self.arguments;
        if turntable.is_none() && !play {
            let (view, remark) = shots::still_of_anything(self.studio, model)?;
            remark.inspect(|remark| self.warn(remark));
            self.save_extras(&model.scene, &view, 0)?;
            return self.save_picture(&self.outputs.format.encode(&self.studio.picture)?, 0);
        }

        let sequence = Sequence::new(&self.studio.options, model, turntable, play.then_some(fps))?;
        if self.is_done(sequence.frames - 1) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        let mut gif = (self.outputs.format == PictureFormat::Gif)
            .then(|| Gif::new(&mut bytes, fps.get()))
            .transpose()?;
        let mut is_blank = true;
        for frame in 0..sequence.frames {
            let view = sequence.pose(&self.studio.options, model, frame)?;
            self.studio.draw(&model.scene, &view)?;
            is_blank = is_blank && self.studio.is_blank();
            if is_blank && frame + 1 == sequence.frames {
                let reason = shots::why_blank(self.studio, model, &view)?;
                reason.inspect(|reason| self.warn(&format!("every frame is blank: {reason}")));
            }
            self.save_extras(&model.scene, &view, frame)?;
            match &mut gif {
                Some(gif) => gif.add(&self.studio.picture)?,
                None => self.save_picture(&self.outputs.format.encode(&self.studio.picture)?, frame)?,
            }
        }
        if gif.map(drop).is_some() { self.save_picture(&bytes, 0) } else { Ok(()) }
    }

    fn save_picture(&self, bytes: &[u8], frame: u32) -> Result<()> {
        let path = self.outputs.picture.fill(self.input, frame);
        if self.arguments.output.is_some() || self.arguments.skip_existing {
            return self.save(&path, bytes);
        }
        let path = files::write_new(&path, bytes)?;
        self.progress.suspend(|| crate::say(format!("wrote {}", path.display())));
        Ok(())
    }

    fn save_extras(&self, scene: &Scene, view: &View, frame: u32) -> Result<()> {
        let ([maps @ .., camera], size) = (&self.outputs.extras, self.studio.options.look.size);
        if maps.iter().any(Option::is_some) {
            let drawn = self.studio.renderer.data_maps(scene, view, size)?;
            for (template, encode) in maps.iter().zip([data::depth, data::normals, data::ids]) {
                template.as_ref().map_or(Ok(()), |template| {
                    self.save(&template.fill(self.input, frame), &encode(&drawn, size))
                })?;
            }
        }
        camera.as_ref().map_or(Ok(()), |template| {
            self.save(&template.fill(self.input, frame), &data::camera(scene, view, size))
        })
    }

    fn check_not_input(&self, path: &Path) -> Result<()> {
        ensure!(
            !self.outputs.protected.contains(&identity(path)),
            "{} is one of the inputs, and would be replaced",
            path.display()
        );
        Ok(())
    }

    fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check_not_input(path)?;
        if self.arguments.skip_existing && path.is_file() { Ok(()) } else { files::write(path, bytes) }
    }
}
