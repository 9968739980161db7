//! The options for loading and for the machine, which several commands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rastrum::formats::{Limits, Loader, Model};
use rastrum::{Device, SimdLevel};

use crate::choices::ColorSpace;
use crate::terminal::warn;
use crate::values;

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
    /// Refuse a model whose files, vertices and texels come to more than this, such as 512MiB
    #[arg(long, value_name = "SIZE", default_value = "8GiB", value_parser = values::bytes)]
    max_bytes: u64,
    /// Refuse a model with more triangles, lines and points than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().primitives)]
    max_primitives: u64,
    /// Refuse a model with more nodes than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().nodes)]
    max_nodes: u64,
    /// Scale down textures that are wider or taller than this
    #[arg(long, value_name = "TEXELS", default_value = "16384", value_parser = values::count::<{ rastrum::MAX_SIZE }>)]
    max_texture_size: NonZero<u32>,
}

impl LoadArgs {
    pub fn loader(&self) -> Loader {
        Loader {
            asset_root: self.asset_root.clone(),
            scene: self.scene,
            color_space: self.color_space.into(),
            limits: Limits {
                bytes: self.max_bytes,
                primitives: self.max_primitives,
                nodes: self.max_nodes,
                texture_size: self.max_texture_size.get(),
                ..Limits::default()
            },
        }
    }

    /// Loads a model and shows its notices.
    pub fn load(&self, path: &Path) -> Result<Model> {
        let model = self.loader().load(path)?;
        model.notices.iter().for_each(|notice| warn(path, notice));
        Ok(model)
    }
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
