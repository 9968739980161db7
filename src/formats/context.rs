//! What the parts of one load share.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use glam::Vec4;

use super::assets::Assets;
use super::error::{Result, fail, printable};
use super::{ColorSpace, Limits, Loader, limits};
use crate::{Format, srgb_to_linear};

pub(super) struct Context<'a> {
    pub loader: &'a Loader,
    pub limits: Limits,
    pub assets: Assets,
    spent: AtomicU64,
    /// These are sets, so that their order does not depend on the threads.
    notices: Mutex<BTreeSet<String>>,
    files: Mutex<BTreeSet<PathBuf>>,
}

impl<'a> Context<'a> {
    pub fn new(loader: &'a Loader, assets: Assets) -> Self {
        Self {
            loader,
            limits: loader.limits,
            assets,
            spent: 0.into(),
            notices: Mutex::default(),
            files: Mutex::default(),
        }
    }

    /// Counts memory that is about to be taken.
    pub fn spend(&self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(bytes_each as u64);
        limits::check("bytes", bytes, self.limits.bytes)?;
        limits::check(
            "bytes in all",
            self.spent.fetch_add(bytes, Relaxed).saturating_add(bytes),
            self.limits.bytes,
        )
    }

    /// Tells the user of something that is left out or changed.
    pub fn notice(&self, text: impl AsRef<str>) {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).insert(printable(text.as_ref()));
    }

    /// Reads a regular file: a pipe or a device might never end.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let about = std::fs::metadata(path)?;
        if !about.is_file() {
            fail!("it is {}", if about.is_dir() { "a folder" } else { "not a regular file" });
        }
        self.spend(about.len().try_into()?, 1)?;
        self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(about.len().try_into()?)?;
        std::fs::File::open(path)?.take(about.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The format for textures that hold colours.
    pub fn color_format(&self) -> Format {
        if self.loader.color_space == ColorSpace::Linear { Format::Rgba8Srgb } else { Format::Rgba8 }
    }

    /// Decodes colours that a file gives as a display would show them.
    pub fn decode_colors(&self, colors: &mut [Vec4]) {
        if self.loader.color_space == ColorSpace::Linear {
            // Nearly all came from bytes.
            let table: [f32; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0));
            let decode = |value: f32| match (value * 255.0 + 0.5) as u8 {
                byte if f32::from(byte) / 255.0 == value => table[usize::from(byte)],
                _ => srgb_to_linear(value),
            };
            colors.iter_mut().for_each(|color| *color = color.truncate().map(decode).extend(color.w));
        }
    }

    /// The notices, and the files that were read.
    pub fn finish(self) -> (Vec<String>, Vec<PathBuf>) {
        let notices = self.notices.into_inner().unwrap_or_else(PoisonError::into_inner);
        let files = self.files.into_inner().unwrap_or_else(PoisonError::into_inner);
        (notices.into_iter().collect(), files.into_iter().collect())
    }
}
