//! Finds the files that a model names, and keeps it from reaching any others.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::error::{At, Fault, Result, fail};
use super::{signature, text};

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

    /// Where a name points, from a folder or else the model's, whether or not anything is there.
    pub fn join(&self, folder: Option<&Path>, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        // On Windows, even looking at a path that starts with two separators reaches the network.
        Some(folder.or(self.roots.first().map(|root| &**root))?.join(&name))
            .filter(|_| !name.starts_with("//"))
    }

    /// The file with this name, which may have Windows's separators, another letter case or a legacy code page.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        self.find_in(None, name)
    }

    fn find_in(&self, folder: Option<&Path>, name: &str) -> Result<PathBuf> {
        let Some(folder) = folder.or(self.roots.first().map(|root| &**root)) else {
            fail!("a model that is loaded from bytes has no folder, and no asset root is set")
        };
        let found = text::readings(name).find_map(|name| {
            let exact = self.join(Some(folder), &name).and_then(|path| path.canonicalize().ok());
            exact.or_else(|| self.in_any_case(folder, &name))
        });
        let parts = || name.split(['/', '\\']);
        let is_inside = !name.starts_with(['/', '\\']) && !parts().any(|part| part == "..");
        match found {
            Some(path) if self.allows(&path) && path.is_file() => Ok(path),
            Some(path) if self.allows(&path) => fail!("it is not a regular file"),
            // The same words whether or not it exists, so that a model learns nothing of other files.
            _ if is_inside && parts().any(|part| part.starts_with('.') && part != ".") => {
                fail!("hidden files and folders are not read")
            }
            None if is_inside => fail!("it was not found"),
            _ => fail!("it is not within the model's folder (an asset root, or --asset-root, allows more)"),
        }
    }

    /// As [`Self::find`], first from the folder of the file that gives the name. Failing that, it tries ever
    /// shorter ends of the path: authors' paths are often those of their own machines.
    pub fn find_moved(&self, folder: Option<&Path>, name: &str) -> Result<PathBuf> {
        let find = |name: &str| {
            folder
                .ok_or(Fault::new(String::new()))
                .and_then(|_| self.find_in(folder, name))
                .or_else(|_| self.find(name))
        };
        let ends = name.rmatch_indices(['/', '\\']).take(3).map(|(at, _)| &name[at + 1..]);
        // A picture of the model may have been given the name of its missing texture.
        let guesses = ends.filter_map(|end| find(end).ok()).filter(|path| !signature::is_signed_file(path));
        find(name).or_else(|fault| guesses.last().ok_or(fault))
    }

    fn allows(&self, path: &Path) -> bool {
        let is_hidden = |below: &Path| below.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        self.roots.iter().any(|root| path.strip_prefix(root).is_ok_and(|below| !is_hidden(below)))
    }

    fn in_any_case(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        name.split(['/', '\\']).filter(|part| *part != ".").try_fold(folder.to_owned(), |folder, part| {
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
    names.into_iter().map(|name| (text::decode(name.as_encoded_bytes()).to_lowercase(), name)).collect()
}
