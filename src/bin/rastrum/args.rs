//! The commands, and the options that several share.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand, ValueEnum};
use rastrum::formats::{ColorSpace, Loader, Model};
use rastrum::{Device, SimdLevel};

use crate::{bench, diff, explain, info, render, values, viewer};

/// Draws glTF, OBJ, STL and PLY files with no GPU. With no command it opens the viewer.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, max_term_width = 110)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: viewer::ViewArgs,
}

#[derive(Subcommand)]
pub enum Command {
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

#[derive(Args, Clone)]
#[command(next_help_heading = "Loading")]
pub struct LoadArgs {
    /// A folder whose files a model may read, beside its own
    #[arg(long, value_name = "DIR")]
    pub asset_root: Option<PathBuf>,
    /// Which of a glTF file's scenes to show, from 0 [default: the file's choice]
    #[arg(long, value_name = "N")]
    pub scene: Option<usize>,
    /// What the numbers in colour textures and the picture mean
    #[arg(long, value_enum, default_value = "linear")]
    pub color_space: ColorSpace,
}

impl LoadArgs {
    pub fn loader(&self) -> Loader {
        Loader {
            asset_root: self.asset_root.clone(),
            scene: self.scene,
            color_space: self.color_space,
            ..Loader::default()
        }
    }

    /// Loads a model and shows its notices.
    pub fn load(&self, path: &Path) -> Result<Model> {
        let model = self.loader().load(path)?;
        model.notices.iter().for_each(|notice| warn(path, notice));
        Ok(model)
    }
}

pub fn warn(path: &Path, text: &str) {
    crate::say(format!("warning: {}: {text}", path.display()));
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum DeviceKind {
    Cpu,
    Gpu,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Machine")]
pub struct MachineArgs {
    /// What draws. A GPU's pictures are close to the processor's, but not the same bits
    #[arg(long, value_enum, default_value = "cpu")]
    pub device: DeviceKind,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = values::count::<1024>)]
    threads: Option<NonZero<u32>>,
    /// Vector instructions to use; all give the same picture
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = ["auto", "sse2", "sse4.2", "avx2", "avx512", "neon"])]
    simd: String,
}

impl MachineArgs {
    /// Starts the threads, with this one among them so that small frames wake no other.
    pub fn start(&self) -> Result<Device> {
        let threads = self.threads.map_or(0, |count| count.get() as usize);
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
        self.open(self.device)
    }

    pub fn open(&self, kind: DeviceKind) -> Result<Device> {
        if kind == DeviceKind::Gpu {
            return Ok(Device::gpu()?);
        }
        if self.simd == "auto" {
            return Ok(Device::new());
        }
        let names: Vec<String> = SimdLevel::supported().iter().map(ToString::to_string).collect();
        let level = SimdLevel::supported().into_iter().find(|level| level.to_string() == self.simd);
        Ok(Device::with_simd(level.with_context(|| {
            format!("this processor cannot run {}: it has {}", self.simd, names.join(", "))
        })?)?)
    }
}
