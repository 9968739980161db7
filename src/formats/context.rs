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

/// A file can have something to say on every line.
const MOST_NOTICES: usize = 40;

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
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        notices.insert(printable(text.as_ref()));
        if notices.len() > MOST_NOTICES + 1 {
            notices.pop_last();
        }
    }

    /// Lists a file that the model names among its own, whether or not it is read.
    pub fn mention(&self, name: &str) -> Option<PathBuf> {
        let path = self.assets.find_moved(name).ok()?;
        self.files.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        Some(path)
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

    /// The notices, and the files that were read or mentioned.
    pub fn finish(self) -> (Vec<String>, Vec<PathBuf>) {
        let mut notices = Vec::from_iter(self.notices.into_inner().unwrap_or_else(PoisonError::into_inner));
        if let Some(last) = notices.get_mut(MOST_NOTICES) {
            *last = format!("only {MOST_NOTICES} of its notices are shown");
        }
        let files = self.files.into_inner().unwrap_or_else(PoisonError::into_inner);
        (notices, files.into_iter().collect())
    }
}
