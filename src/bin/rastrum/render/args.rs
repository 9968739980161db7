//! The options of `rastrum render`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::encode::PictureFormat;
use crate::studio::StudioArgs;
use crate::{shots, values};

#[derive(Args)]
pub struct RenderArgs {
    /// Model files, or folders to search for them
    #[arg(required = true, value_name = "MODEL")]
    pub(super) models: Vec<PathBuf>,
    /// Where the picture goes, or - for standard output; {name}, {ext}, {dir} and {frame} are filled in
    /// [default: {name}.png, with a number added if that exists]
    #[arg(short, long, value_name = "PATH")]
    pub(super) output: Option<PathBuf>,
    /// The picture's format [default: from the extension]
    #[arg(long, value_enum, ignore_case = true)]
    pub(super) format: Option<PictureFormat>,
    /// Write only the files that are not there already
    #[arg(long)]
    pub(super) skip_existing: bool,
    /// Among the models, also replace files that rastrum did not write, unless a model names them
    #[arg(long, conflicts_with = "skip_existing")]
    pub(super) overwrite: bool,
    /// Give up on a model that takes longer than this to load, draw and save
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    pub(super) timeout: Option<Duration>,
    /// Take models from the process that started this one
    #[arg(long, hide = true)]
    pub(super) worker: bool,
    /// Also write each pixel's depth along the view, in scene units, as .npy
    #[arg(long, value_name = "PATH")]
    pub(super) depth: Option<PathBuf>,
    /// Also write each pixel's normal as .npy
    #[arg(long, value_name = "PATH")]
    pub(super) normals: Option<PathBuf>,
    /// Also write each pixel's object id as .npy
    #[arg(long, value_name = "PATH")]
    pub(super) ids: Option<PathBuf>,
    /// Also write the camera's matrices and the ids' names as JSON
    #[arg(long, value_name = "PATH")]
    pub(super) camera_json: Option<PathBuf>,
    /// Go once round the model in this many frames: numbered files, or one GIF
    #[arg(long, value_name = "FRAMES", value_parser = values::count::<{ shots::MAX_FRAMES }>, conflicts_with = "camera")]
    pub(super) turntable: Option<NonZero<u32>>,
    /// Play the animation: numbered files, or one GIF
    #[arg(long)]
    pub(super) play: bool,
    /// Frames a second, for --play and GIFs
    #[arg(long, value_name = "N", default_value = "25", value_parser = values::count::<1000>)]
    pub(super) fps: NonZero<u32>,
    #[command(flatten)]
    pub(super) studio: StudioArgs,
}
