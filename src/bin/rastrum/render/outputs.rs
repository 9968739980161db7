//! Where each kind of file goes.

use std::collections::{HashMap, HashSet};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::args::RenderArgs;
use super::template::Template;
use crate::encode::PictureFormat;
use crate::files::{STANDARD_OUTPUT, identity};
use crate::inputs::Input;

/// Beside those of pictures, the extensions that promise something other than a `.npy` file.
const OTHER_DATA: [&str; 8] = ["npz", "pfm", "csv", "txt", "json", "h5", "mat", "pt"];

pub struct Outputs {
    pub picture: Template,
    pub format: PictureFormat,
    /// Depth, normals, ids and the camera.
    pub extras: [Option<Template>; 4],
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

impl Outputs {
    pub fn new(arguments: &RenderArgs) -> Result<Self> {
        let name = format!("{{name}}.{}", arguments.format.unwrap_or(PictureFormat::Png).extension());
        let path = arguments
            .output
            .clone()
            .map_or(name.clone().into(), |path| if is_folder(&path) { path.join(&name) } else { path });
        let format = arguments.format.map_or_else(|| PictureFormat::of(&path), Ok)?;
        let is_sequence = arguments.turntable.is_some() || arguments.play;
        let is_numbered = is_sequence && format != PictureFormat::Gif;
        if path == Path::new(STANDARD_OUTPUT) {
            ensure!(!is_numbered, "standard output takes one file: for several frames, add --format gif");
            ensure!(
                !std::io::stdout().is_terminal(),
                "standard output is a terminal: send it to a file or a pipe"
            );
        }
        ensure!(
            !is_sequence || is_numbered || arguments.fps.get() <= 50,
            "a GIF plays at most 50 frames a second"
        );
        for path in [&arguments.depth, &arguments.normals, &arguments.ids].into_iter().flatten() {
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            ensure!(
                image::ImageFormat::from_extension(&extension).is_none()
                    && !OTHER_DATA.contains(&&*extension),
                "{}: depth, normals and ids are written as .npy, not .{extension}",
                path.display()
            );
        }
        let extra = |path: &PathBuf| {
            ensure!(
                !is_folder(path),
                "{} is a folder: name a file in it, such as {{name}}.npy",
                path.display()
            );
            ensure!(
                !is_sequence || path != Path::new(STANDARD_OUTPUT),
                "standard output takes one file, but each frame has its own data"
            );
            Template::new(path.clone(), is_sequence)
        };
        let [depth, normals, ids, camera] =
            [&arguments.depth, &arguments.normals, &arguments.ids, &arguments.camera_json]
                .map(|path| path.as_ref().map(extra).transpose());
        Ok(Self {
            extras: [depth?, normals?, ids?, camera?],
            picture: Template::new(path, is_numbered)?,
            format,
        })
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        std::iter::once(&self.picture).chain(self.extras.iter().flatten())
    }

    /// Refuses a batch in which two files would get one name, or one would replace a model or the environment.
    pub fn check_clashes(&self, inputs: &[Input], environment: Option<&Path>) -> Result<()> {
        let models: HashSet<_> =
            inputs.iter().map(|input| &*input.path).chain(environment).map(identity).collect();
        let mut owners = HashMap::new();
        for (input, template) in
            inputs.iter().flat_map(|input| self.templates().map(move |template| (input, template)))
        {
            let path = template.fill(input, 0);
            let identity = identity(&path);
            ensure!(!models.contains(&identity), "{} is an input, and would be replaced", path.display());
            match owners.insert(identity, &input.path) {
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
}
