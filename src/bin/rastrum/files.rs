//! Writing files whole or not at all.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::{interrupt, terminal};

/// The name that stands for standard output.
pub const STANDARD_OUTPUT: &str = "-";

/// The same for every spelling of a path, whether or not it exists yet.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.components().next_back()) {
        (_, Some(Component::Normal(name))) => folder_of(path).join(name),
        (Some(parent), Some(Component::ParentDir)) => folder_of(path).parent().unwrap_or(parent).into(),
        _ => path.into(),
    })
}

/// The [`identity`] of the folder that a path lies in.
pub fn folder_of(path: &Path) -> PathBuf {
    identity(&Path::new(".").join(path.parent().unwrap_or(path)))
}

/// Refuses a path that a link, or a model's name, leads out of a folder.
pub fn check_within(path: &Path, folder: &Path) -> Result<()> {
    ensure!(
        identity(path).starts_with(folder),
        "{} leads out of its folder, and is not written",
        path.display()
    );
    Ok(())
}

/// Writes a file, replacing any that is there.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == Path::new(STANDARD_OUTPUT) {
        return terminal::print(bytes);
    }
    let failure = || format!("{} cannot be written", path.display());
    // A device, a pipe or a descriptor such as /dev/stdout is written to, never replaced.
    let is_special = path.metadata().is_ok_and(|about| !about.is_file());
    let is_descriptor = ["/dev/stdout", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start));
    if is_descriptor || is_special && (!path.is_symlink() || identity(path).starts_with("/dev")) {
        return std::fs::write(path, bytes).with_context(failure);
    }
    check_within(path, &folder_of(path))?;
    let write = || {
        let (path, old) = (identity(path), path.metadata().map(|about| about.permissions()));
        if old.as_ref().is_ok_and(|permissions| permissions.readonly()) {
            return Err(std::io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        let _deferred = interrupt::defer();
        let file = stage(&path, bytes)?;
        old.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
        Ok(file.persist(path).map(drop)?)
    };
    write().with_context(failure)
}

/// Writes a new file, with a number in its name if that is taken or reserved, and returns its path.
pub fn write_new(path: &Path, bytes: &[u8], is_reserved: impl Fn(&Path) -> bool) -> Result<PathBuf> {
    let write = || {
        let _deferred = interrupt::defer();
        let mut file = stage(path, bytes)?;
        for path in numbered(path).filter(|path| !is_reserved(path)) {
            match file.persist_noclobber(&path) {
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
                result => return Ok(result.map(|_| path)?),
            }
        }
        Err(std::io::Error::from(ErrorKind::AlreadyExists))
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

/// `name.png`, `name-2.png` and so on.
pub fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    [path.into()].into_iter().chain((2..u32::MAX).map(move |number| with_suffix(path, &format!("-{number}"))))
}

/// The path with some text before its extension.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    name.extend(path.extension().into_iter().flat_map(|extension| [".".as_ref(), extension]));
    path.with_file_name(name)
}

/// The bytes in a temporary file beside `path`. Its name follows from that path's, so one that a killed
/// process left is cleared by the next try. A live writer holds a lock on it.
fn stage(path: &Path, bytes: &[u8]) -> std::io::Result<NamedTempFile> {
    let (folder, name) = (folder_of(path), path.file_name().unwrap_or_default());
    let temporary = folder.join(format!(".rastrum-{:08x}", crc32fast::hash(name.as_encoded_bytes())));
    std::fs::create_dir_all(&folder)?;
    let file = loop {
        // Opened the ordinary way, it gets the user's usual permissions.
        match File::create_new(&temporary) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => remove_if_abandoned(&temporary)?,
            result => break result?,
        }
    };
    // Some network file systems have no locks.
    let _ = file.lock();
    let mut file = NamedTempFile::from_parts(file, TempPath::try_from_path(temporary)?);
    file.write_all(bytes)?;
    Ok(file)
}

fn remove_if_abandoned(path: &Path) -> std::io::Result<()> {
    let stamp = || path.symlink_metadata().ok().map(|about| (about.is_file(), about.modified().ok()));
    let before = stamp();
    // Time for a writer that has just made it to lock it.
    std::thread::sleep(Duration::from_millis(50));
    let is_locked =
        || File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
    match before {
        Some((is_file, _)) if !(is_file && is_locked()) && stamp() == before => {
            match std::fs::remove_file(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                result => result,
            }
        }
        _ => Ok(()),
    }
}
