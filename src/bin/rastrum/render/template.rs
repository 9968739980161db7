//! Paths with fields in them.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::{STANDARD_OUTPUT, identity, with_suffix};
use crate::inputs::Input;

const FIELDS: [&str; 4] = ["{name}", "{ext}", "{dir}", "{frame}"];

/// A path in which `{name}`, `{ext}`, `{dir}` and `{frame}` stand for parts of an input's path and the frame.
#[derive(Clone)]
pub struct Template(PathBuf);

fn has_fields(path: impl AsRef<Path>) -> bool {
    path.as_ref().to_str().is_some_and(|text| FIELDS.iter().any(|field| text.contains(field)))
}

impl Template {
    /// If `is_numbered`, it gets a place for the frame's number. A misspelt field is refused, since it
    /// would become part of a file's name.
    pub fn new(path: PathBuf, is_numbered: bool) -> Result<Self> {
        let text = path.file_name().unwrap_or_default().to_string_lossy();
        for (field, _) in text.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
            ensure!(
                has_fields(format!("{{{field}}}"))
                    || !field.chars().all(|letter| letter.is_ascii_alphabetic()),
                "{}: {{{field}}} is not {{name}}, {{ext}}, {{dir}} or {{frame}}",
                path.display()
            );
        }
        let needs_number = is_numbered && !path.to_string_lossy().contains("{frame}");
        Ok(Self(if needs_number { with_suffix(&path, "-{frame}") } else { path }))
    }

    /// The folder that the user chose, unless they gave the whole path.
    pub fn folder(&self) -> Option<PathBuf> {
        let first = self.0.components().position(has_fields)?;
        let climbs = self.0.components().skip(first).filter(|part| *part == Component::ParentDir);
        Some(identity(
            &Path::new(".").join(PathBuf::from_iter(self.0.components().take(first).chain(climbs))),
        ))
    }

    pub fn fill(&self, input: &Input, frame: u32) -> PathBuf {
        let Some(mut rest) = self.0.to_str().filter(|text| has_fields(text)) else { return self.0.clone() };
        let (relative, number) = (&input.relative, OsString::from(format!("{frame:04}")));
        let folder =
            relative.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let values = [relative.file_stem(), relative.extension(), Some(folder.as_os_str()), Some(&*number)];
        // One pass, so that braces in a model's name stay text.
        let mut path = OsString::new();
        while let Some((at, field, value)) = FIELDS
            .iter()
            .zip(values)
            .filter_map(|(field, value)| Some((rest.find(field)?, field, value)))
            .min()
        {
            path.extend([rest[..at].as_ref(), value.unwrap_or_default()]);
            rest = &rest[at + field.len()..];
        }
        path.push(rest);
        if path == STANDARD_OUTPUT { Path::new(".").join(path) } else { path.into() }
    }
}
