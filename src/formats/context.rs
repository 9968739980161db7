//! What the parts of one load share.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use glam::Vec4;

use super::assets::Assets;
use super::defaults::CLAY;
use super::error::{Result, fail, printable};
use super::{ColorSpace, Limits, Loader, Model, limits, text};
use crate::{Format, linear_to_srgb, srgb_to_linear};

/// A file can have something to say on every line.
const MOST_NOTICES: usize = 40;

pub(super) struct Context<'a> {
    pub loader: &'a Loader,
    pub limits: Limits,
    pub assets: Assets,
    /// The model's file name, without its extension.
    pub stem: String,
    spent: AtomicU64,
    /// These are sets, so that their order does not depend on the threads.
    notices: Mutex<BTreeSet<String>>,
    files: Mutex<BTreeSet<PathBuf>>,
    missing_files: Mutex<BTreeSet<PathBuf>>,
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
            missing_files: Mutex::default(),
            stem: String::new(),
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

    /// The memory that may still be taken.
    pub fn bytes_left(&self) -> usize {
        self.limits.bytes.saturating_sub(self.spent.load(Relaxed)).try_into().unwrap_or(usize::MAX)
    }

    /// Finds a file that the model names, as [`Assets::find_moved`] does, and lists it among the
    /// model's own, whether or not it is there or is ever read.
    pub fn locate(&self, folder: Option<&Path>, name: &str) -> Result<PathBuf> {
        let found = self.assets.find_moved(folder, name);
        match &found {
            Ok(path) => self.files.lock().unwrap_or_else(PoisonError::into_inner).extend([path.clone()]),
            Err(_) => {
                let paths = [folder, None].map(|folder| self.assets.join(folder, name));
                self.missing_files
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .extend(paths.into_iter().flatten());
            }
        }
        found
    }

    /// Parses text, and tries again with decimal points if it fails and has decimal commas.
    pub fn parse_text<T>(&self, text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
        parse(text).or_else(|fault| {
            let text = text::with_decimal_points(text).ok_or(fault)?;
            self.notice("its commas are read as decimal points");
            parse(&text)
        })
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

    /// Brings stored colours into 0..1, and decodes them. Writers use every range with every type, so the
    /// values decide. `may_be_fractions` is for the colour and for alpha, and NaN stands for what is absent.
    pub fn normalize_colors(&self, colors: &mut [Vec4], may_be_fractions: [bool; 2]) {
        let given =
            |channel: usize| colors.iter().map(move |color| color[channel]).filter(|value| !value.is_nan());
        let most = |channel: usize| given(channel).fold(0.0, f32::max);
        let white = match most(0).max(most(1)).max(most(2)) {
            most if most <= 2.0 && may_be_fractions[0] => 1.0,
            most if most <= 255.0 => 255.0,
            _ => 65_535.0,
        };
        let is_uniform = given(3).fold(f32::INFINITY, f32::min) == most(3);
        let opaque = match most(3) {
            // It was never filled in.
            0.0 => None,
            most if most <= 1.0 && may_be_fractions[1] && given(3).any(|alpha| alpha.fract() != 0.0) => {
                Some(1.0)
            }
            1.0 if is_uniform => None,
            most if (if is_uniform { 26.0 } else { 128.0 }..=255.0).contains(&most) => Some(255.0),
            most if most > 32_767.0 && most <= white => Some(white),
            1.0 if may_be_fractions[1] && white == 1.0 => Some(1.0),
            _ => {
                self.notice("its alpha values look like labels rather than opacities, and are left out");
                None
            }
        };
        for color in colors.iter_mut() {
            let alpha = opaque.filter(|_| !color.w.is_nan()).map_or(1.0, |opaque| color.w / opaque);
            *color = if color.x.is_nan() { CLAY.map(linear_to_srgb) } else { color.truncate() / white }
                .extend(alpha);
        }
        self.decode_colors(colors);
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

    /// Gives the model its notices and lists of files.
    pub fn finish(self, model: &mut Model) {
        let mut notices = Vec::from_iter(self.notices.into_inner().unwrap_or_else(PoisonError::into_inner));
        if let Some(last) = notices.get_mut(MOST_NOTICES) {
            *last = format!("only {MOST_NOTICES} of its notices are shown");
        }
        [model.files, model.missing_files] = [self.files, self.missing_files]
            .map(|files| Vec::from_iter(files.into_inner().unwrap_or_else(PoisonError::into_inner)));
        model.notices = notices;
    }
}
