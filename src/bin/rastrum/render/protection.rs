//! Which files an output may replace.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rastrum::formats::Model;

use super::args::RenderArgs;
use super::template::Template;
use crate::files::{check_within, folder_of, identity};
use crate::inputs::Inputs;
use crate::provenance::Provenance;

pub struct Protection<'a> {
    arguments: &'a RenderArgs,
    /// The folders that the models may read, with all that is under them.
    folders: HashSet<PathBuf>,
    /// Those above them, into which their names climb.
    parents: HashSet<PathBuf>,
    /// What the models so far have read.
    read: HashSet<PathBuf>,
    /// What they name but did not read, in lower case, since they would find it in any.
    missing: HashSet<String>,
    /// Whether those hold the names of all the models.
    is_complete: bool,
}

fn lower_case(path: &Path) -> String {
    identity(path).to_string_lossy().to_lowercase()
}

impl<'a> Protection<'a> {
    pub fn new(arguments: &'a RenderArgs) -> Self {
        let folders =
            arguments.models.iter().map(|path| if path.is_dir() { identity(path) } else { folder_of(path) });
        let folders: HashSet<_> =
            folders.chain(arguments.studio.load.asset_root.as_deref().map(identity)).collect();
        Self {
            arguments,
            parents: folders.iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned).collect(),
            folders,
            read: arguments.studio.look.environment.iter().map(|path| identity(path)).collect(),
            missing: HashSet::new(),
            is_complete: matches!(&*arguments.models, [only] if !only.is_dir()),
        }
    }

    pub fn add(&mut self, model: &Model) {
        self.read.extend(model.files.iter().map(|path| identity(path)));
        self.missing.extend(model.missing_files.iter().map(|path| lower_case(path)));
    }

    /// Whether a model so far names it.
    pub fn is_named(&self, path: &Path) -> bool {
        self.read.contains(&identity(path)) || self.missing.contains(&lower_case(path))
    }

    /// A file there may be a texture, even if no model that loads names it.
    fn is_among_models(&self, path: &Path) -> bool {
        let folder = folder_of(&identity(path));
        self.parents.contains(&folder) || folder.ancestors().any(|folder| self.folders.contains(folder))
    }

    /// Whether the file at an output's path is a whole one, and not something else by that name.
    pub fn is_finished(&self, path: &Path) -> bool {
        match Provenance::of(path) {
            Provenance::Absent | Provenance::Unfinished => false,
            Provenance::Ours => !self.is_named(path),
            Provenance::Foreign => path.is_file() && !self.is_named(path) && !self.is_among_models(path),
        }
    }

    /// Refuses a path, made from a template, if writing it could lose something.
    pub fn check(&mut self, template: &Template, path: &Path) -> Result<()> {
        let (shown, folder) = (path.display(), template.folder());
        folder.iter().try_for_each(|folder| check_within(path, folder))?;
        self.check_unnamed(path)?;
        if folder.is_none() || Provenance::of(path) != Provenance::Foreign {
            return Ok(());
        }
        ensure!(path.is_file(), "{shown} is not a regular file");
        ensure!(
            self.arguments.overwrite || !self.is_among_models(path),
            "{shown} is among the inputs and rastrum did not write it, so it is kept: \
             choose another folder with -o, or say --overwrite"
        );
        // A later model may name it from afar.
        if !std::mem::replace(&mut self.is_complete, true) {
            let load = &self.arguments.studio.load;
            let inputs = Inputs::find(&self.arguments.models, load.asset_root.as_deref());
            inputs
                .models
                .iter()
                .filter_map(|input| load.loader().load(&input.path).ok())
                .for_each(|model| self.add(&model));
        }
        self.check_unnamed(path)
    }

    fn check_unnamed(&self, path: &Path) -> Result<()> {
        let (shown, is_named) = (path.display(), self.is_named(path));
        ensure!(!(is_named && path.exists()), "{shown} is one of the inputs, and would be replaced");
        ensure!(!is_named, "{shown} is the name of a missing input, and would later be taken for it");
        Ok(())
    }
}
