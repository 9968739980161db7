//! Which models some paths stand for.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rastrum::formats::{FileFormat, UnreadFormat};

use crate::files::identity;
use crate::terminal::{report, warn};

/// One model of a batch.
pub struct Input {
    pub path: PathBuf,
    /// Its path below the folder that was named, or else its file name.
    pub relative: PathBuf,
}

/// The named files, and the models in and under the named folders.
#[derive(Default)]
pub struct Inputs {
    pub models: Vec<Input>,
    /// Folders that could not be listed, or have no models.
    pub failures: Vec<anyhow::Error>,
    /// What was passed over: by its reason, how many and the first.
    passed_over: BTreeMap<String, (usize, PathBuf)>,
}

impl Inputs {
    /// Links in the folders may lead into `asset_root` too.
    pub fn find(paths: &[PathBuf], asset_root: Option<&Path>) -> Self {
        let mut inputs = Self::default();
        for path in paths {
            if path.is_dir() {
                inputs.search(path, &Vec::from_iter([&**path].into_iter().chain(asset_root).map(identity)));
            } else {
                inputs.models.push(Input {
                    path: path.clone(),
                    relative: path.file_name().unwrap_or_default().into(),
                });
            }
        }
        let mut seen = HashSet::new();
        inputs.models.retain(|input| seen.insert((identity(&input.path), input.relative.clone())));
        inputs
    }

    /// Tells the user what was passed over.
    pub fn report(&self) {
        for (reason, (count, first)) in &self.passed_over {
            let others =
                if *count > 1 { format!("it and {} more like it are", count - 1) } else { "it is".into() };
            warn(first, &format!("{others} passed over: {reason}"));
        }
        self.failures.iter().for_each(report);
    }

    /// Hidden files, such as macOS's `._model.obj`, and links to folders are passed over without a word.
    fn search(&mut self, top: &Path, allowed: &[PathBuf]) {
        let mut folders = vec![top.to_owned()];
        let mut found = Vec::new();
        let failures = self.failures.len();
        while let Some(folder) = folders.pop() {
            let mut list = || {
                for entry in folder.read_dir()? {
                    let entry = entry?;
                    if !is_hidden(entry.file_name().as_ref()) {
                        if entry.file_type()?.is_dir() { &mut folders } else { &mut found }
                            .push(entry.path());
                    }
                }
                std::io::Result::Ok(())
            };
            if let Err(error) = list() {
                self.failures.push(anyhow::Error::from(error).context(folder.display().to_string()));
            }
        }
        found.sort();
        let start = self.models.len();
        let is_allowed = |target: PathBuf| {
            allowed.iter().any(|root| target.strip_prefix(root).is_ok_and(|below| !is_hidden(below)))
        };
        for path in found {
            let reason = match (FileFormat::of_path(&path), UnreadFormat::of_path(&path)) {
                (Some(_), _) if path.is_symlink() && !is_allowed(identity(&path)) => {
                    "it is a link out of the folder (name it, or allow its target with --asset-root)".into()
                }
                (Some(_), _) => {
                    self.models
                        .push(Input { relative: path.strip_prefix(top).unwrap_or(&path).into(), path });
                    continue;
                }
                (None, Some(format)) => format.to_string(),
                (None, None) => continue,
            };
            self.passed_over.entry(reason).or_insert((0, path)).0 += 1;
        }
        if self.models.len() == start && self.failures.len() == failures {
            self.failures.push(anyhow::anyhow!(
                "{}: the folder has no glTF, FBX, 3MF, OBJ, STL, PLY or OFF files",
                top.display()
            ));
        }
    }
}

fn is_hidden(path: &Path) -> bool {
    path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}
