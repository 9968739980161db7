//! Finds the files that a model names, and keeps it from reaching any others.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::error::{At, Fault, Result};

/// The folders that a model may read.
#[derive(Default)]
pub(super) struct Assets {
    /// With links resolved. Names start from the first.
    roots: Vec<PathBuf>,
    /// The names in each folder that was searched, by their lower-case form.
    listings: Mutex<HashMap<PathBuf, HashMap<String, OsString>>>,
}

impl Assets {
    pub fn new(folder: Option<&Path>, asset_root: Option<&Path>) -> Result<Self> {
        let resolve = |root: &Path| {
            // The last dot is an error unless it follows a folder.
            let inside = Path::new(".").join(root).join(".");
            inside
                .metadata()
                .and_then(|_| inside.canonicalize())
                .at(|| format!("the folder {}", root.display()))
        };
        let roots = folder.into_iter().chain(asset_root).map(resolve).collect::<Result<_>>()?;
        Ok(Self { roots, listings: Mutex::default() })
    }

    /// The file with this name, which may have Windows's separators and another letter case.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        let Some(folder) = self.roots.first() else {
            return Err(Fault(
                "a model that is loaded from bytes has no folder, and no asset root is set".into(),
            ));
        };
        let name = name.replace('\\', "/");
        // On Windows, even looking at a path that starts with two separators reaches the network.
        let exact = Some(folder.join(&name)).filter(|_| !name.starts_with("//"));
        let found =
            exact.and_then(|path| path.canonicalize().ok()).or_else(|| self.in_any_case(folder, &name));
        match found {
            Some(path) if self.allows(&path) && path.is_file() => Ok(path),
            Some(path) if self.allows(&path) => Err(Fault("it is not a regular file".into())),
            None if !name.starts_with('/') && !name.split('/').any(|part| part == "..") => {
                Err(Fault("it was not found".into()))
            }
            // The same words whether or not it exists, so that a model learns nothing of other folders.
            _ => Err(Fault(
                "it is not within the model's folder (an asset root, or --asset-root, allows more)".into(),
            )),
        }
    }

    /// As [`Self::find`], and failing that by ever shorter ends of its path: authors' paths are
    /// often those of their own machines.
    pub fn find_moved(&self, name: &str) -> Result<PathBuf> {
        let ends = name.rmatch_indices(['/', '\\']).take(3).map(|(at, _)| &name[at + 1..]);
        self.find(name).or_else(|fault| ends.filter_map(|end| self.find(end).ok()).last().ok_or(fault))
    }

    fn allows(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    fn in_any_case(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        name.split('/').filter(|part| *part != ".").try_fold(folder.to_owned(), |folder, part| {
            if part == ".." {
                return folder.parent().map(Path::to_owned);
            }
            let folder = Some(folder).filter(|folder| self.allows(folder))?;
            let names = listings.entry(folder.clone()).or_insert_with(|| list(&folder));
            folder.join(names.get(&part.to_lowercase())?).canonicalize().ok()
        })
    }
}

fn list(folder: &Path) -> HashMap<String, OsString> {
    let mut names: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    names.into_iter().map(|name| (name.to_string_lossy().to_lowercase(), name)).collect()
}
