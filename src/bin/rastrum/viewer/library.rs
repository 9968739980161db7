//! The viewer's list of files, and watching the current one for changes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use rastrum::formats::{Model, printable};

use crate::options::LoadArgs;
use crate::terminal;

const CHECK_EVERY: Duration = Duration::from_millis(250);

/// Each file's time and size, if it is there.
type Stamps = Vec<Option<(SystemTime, u64)>>;

pub(super) struct Library {
    paths: Vec<PathBuf>,
    current: usize,
    /// The current file, and those that it last read.
    watched: Vec<PathBuf>,
    loaded: Stamps,
    seen: Stamps,
    checked: Instant,
}

impl Library {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self {
            paths,
            current: 0,
            watched: Vec::new(),
            loaded: Vec::new(),
            seen: Vec::new(),
            checked: Instant::now(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.paths.get(self.current).map(PathBuf::as_path)
    }

    pub fn title(&self) -> String {
        let Some(name) = self.path().and_then(Path::file_name) else { return "rastrum".into() };
        let position = if self.paths.len() > 1 {
            format!(" ({} of {})", self.current + 1, self.paths.len())
        } else {
            String::new()
        };
        format!("{}{position} - rastrum", printable(&name.to_string_lossy()))
    }

    /// Moves on or back, and says whether that is another file.
    pub fn step(&mut self, forwards: bool) -> bool {
        let count = self.paths.len();
        if count > 1 {
            self.current = (self.current + if forwards { 1 } else { count - 1 }) % count;
            self.watched.clear();
        }
        count > 1
    }

    pub fn first_that_loads(&mut self, options: &LoadArgs) -> Result<Model> {
        loop {
            match self.load(options) {
                Err(error) if self.current + 1 < self.paths.len() => terminal::report(&error),
                result => return result,
            }
            self.step(true);
        }
    }

    pub fn load(&mut self, options: &LoadArgs) -> Result<Model> {
        let path = self.path().context("there is no file")?.to_owned();
        if self.watched.is_empty() {
            self.watched.push(path.clone());
        }
        // Taken first, so that a write during the load counts as a change.
        self.loaded = self.stamps();
        let model = options.load(&path)?;
        if model.files.iter().any(|file| !self.watched.contains(file)) {
            self.watched.clone_from(&model.files);
            self.loaded = self.stamps();
        }
        Ok(model)
    }

    /// Whether a file has changed, and has then stayed as it is for a moment.
    pub fn has_changed(&mut self) -> bool {
        if self.checked.elapsed() < CHECK_EVERY {
            return false;
        }
        let (now, before) = (self.stamps(), std::mem::take(&mut self.seen));
        (self.seen, self.checked) = (now, Instant::now());
        self.seen != self.loaded && self.seen == before
    }

    fn stamps(&self) -> Stamps {
        self.watched
            .iter()
            .map(|path| path.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len()))))
            .collect()
    }
}
