//! Which models a batch holds, and where each one's files go.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rastrum::formats::FileFormat;

/// One model of a batch.
pub struct Input {
    pub path: PathBuf,
    /// Its path below the folder that was named, or else its file name.
    relative: PathBuf,
}

/// The named files, and the models in and under the named folders.
pub fn inputs(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            inputs.push(Input { path: path.clone(), relative: path.file_name().unwrap_or_default().into() });
            continue;
        }
        let mut found = Vec::new();
        find_models(path, &mut found).with_context(|| path.display().to_string())?;
        ensure!(!found.is_empty(), "{}: the folder has no glTF, GLB, OBJ, STL or PLY files", path.display());
        found.sort();
        inputs.extend(
            found.into_iter().map(|model| Input {
                relative: model.strip_prefix(path).unwrap_or(&model).into(),
                path: model,
            }),
        );
    }
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert((identity(&input.path), input.relative.clone())));
    Ok(inputs)
}

/// Hidden files, such as macOS's `._model.obj`, and links to folders are passed over.
fn find_models(folder: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        match entry.path() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            path if entry.file_type()?.is_dir() => find_models(&path, found)?,
            path => found.extend(FileFormat::of_path(&path).map(|_| path)),
        }
    }
    Ok(())
}

/// The same for every spelling of a path, whether or not it exists yet.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.components().next_back()) {
        (Some(parent), Some(Component::Normal(name))) => identity(&Path::new(".").join(parent)).join(name),
        (Some(parent), Some(Component::ParentDir)) => {
            identity(&Path::new(".").join(parent)).parent().unwrap_or(parent).into()
        }
        _ => path.into(),
    })
}

/// A path in which `{name}`, `{ext}`, `{dir}` and `{frame}` stand for parts of an input's path and the frame.
#[derive(Clone)]
pub struct Template(pub PathBuf);

impl Template {
    /// With a place for the frame's number, if it has none.
    pub fn numbered(self) -> Self {
        if self.0.to_string_lossy().contains("{frame}") {
            self
        } else {
            Self(crate::files::with_suffix(&self.0, "-{frame}"))
        }
    }

    /// Refuses a misspelt field, which would otherwise become part of a file's name.
    pub fn check(&self) -> Result<()> {
        let text = self.0.file_name().unwrap_or_default().to_string_lossy();
        for (field, _) in text.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
            ensure!(
                ["name", "ext", "dir", "frame"].contains(&field)
                    || !field.chars().all(|letter| letter.is_ascii_alphabetic()),
                "{}: {{{field}}} is not {{name}}, {{ext}}, {{dir}} or {{frame}}",
                self.0.display()
            );
        }
        Ok(())
    }

    pub fn fill(&self, input: &Input, frame: u32) -> PathBuf {
        let Some(mut rest) = self.0.to_str() else { return self.0.clone() };
        let (relative, number) = (&input.relative, OsString::from(format!("{frame:04}")));
        let folder =
            relative.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let fields = [
            ("{name}", relative.file_stem()),
            ("{ext}", relative.extension()),
            ("{dir}", Some(folder.as_os_str())),
            ("{frame}", Some(&*number)),
        ];
        // One pass, so that braces in a model's name stay text.
        let mut path = OsString::new();
        while let Some((at, field, value)) =
            fields.iter().filter_map(|(field, value)| Some((rest.find(field)?, field, value))).min()
        {
            path.extend([rest[..at].as_ref(), value.unwrap_or_default()]);
            rest = &rest[at + field.len()..];
        }
        path.push(rest);
        path.into()
    }
}

/// Refuses a batch in which two files would get one name, or one would replace a model or the environment.
pub fn check_outputs(inputs: &[Input], environment: Option<&Path>, templates: &[Template]) -> Result<()> {
    let models: HashSet<_> =
        inputs.iter().map(|input| &*input.path).chain(environment).map(identity).collect();
    let mut owners = HashMap::new();
    for (input, template) in
        inputs.iter().flat_map(|input| templates.iter().map(move |template| (input, template)))
    {
        let path = template.fill(input, 0);
        ensure!(!models.contains(&identity(&path)), "{} is an input, and would be replaced", path.display());
        match owners.insert(identity(&path), &input.path) {
            Some(other) if *other == input.path => {
                bail!("two of the outputs for {} would be written to {}", other.display(), path.display())
            }
            Some(other) => bail!(
                "{} and {} would both be written to {}: tell them apart with {{name}}, {{ext}} or {{dir}} in -o",
                other.display(),
                input.path.display(),
                path.display()
            ),
            None => {}
        }
    }
    Ok(())
}
