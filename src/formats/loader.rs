//! The way in: settings, and the choice of parser.

use std::path::{Path, PathBuf};

use super::assets::Assets;
use super::context::Context;
use super::error::{Result, fail};
use super::{Limits, LoadError, Model, gltf, limits, obj, ply, stl, text};

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// glTF 2.0, as JSON or GLB.
    Gltf,
    /// Wavefront OBJ, with MTL.
    Obj,
    /// STL, as text or binary.
    Stl,
    /// Stanford PLY, as text or binary.
    Ply,
}

impl FileFormat {
    /// The kind that a path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gltf" | "glb" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            _ => None,
        }
    }

    /// What the content shows it to be, or else what it is claimed to be.
    fn of_content(bytes: &[u8], claimed: Option<Self>) -> Result<Self> {
        let start = text::decode(&bytes[..bytes.len().min(4096)]).trim_start().to_ascii_lowercase();
        let begins = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
        Ok(match claimed {
            _ if start.is_empty() && bytes.len() <= 4096 => fail!("the file is empty"),
            _ if stl::has_binary_size(bytes) && !bytes.starts_with(b"glTF") => Self::Stl,
            _ if bytes.starts_with(b"glTF") => Self::Gltf,
            _ if begins(&["ply\n", "ply\r", "ply "]) => Self::Ply,
            _ if begins(&["<!doctype", "<html", "<?xml", "<head"]) => {
                fail!("this is a web page or XML, not a model")
            }
            _ if begins(&["version https://git-lfs"]) => {
                fail!("this is a Git LFS pointer: run `git lfs pull` to get the model")
            }
            _ if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x1f\x8b") => {
                fail!("this is a compressed archive: unpack it first")
            }
            Some(Self::Stl) => Self::Stl,
            _ if begins(&["solid"]) => Self::Stl,
            Some(claimed) => claimed,
            None if begins(&["{"]) => Self::Gltf,
            None if start.lines().any(|line| line.starts_with("v ")) => Self::Obj,
            None => fail!(
                "this is not a glTF, GLB, OBJ, STL or PLY file, or it is a binary STL of the wrong length"
            ),
        })
    }
}

/// What the numbers in colour textures mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ColorSpace {
    /// They are sRGB, and are decoded for filtering, lighting and blending.
    #[default]
    Linear,
    /// They are used as they are, as 2D games do. The target should then not be sRGB either.
    Gamma,
}

/// Settings for loading. [`Model::load`] uses the defaults.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    /// A folder whose files a model may read, beside its own.
    pub asset_root: Option<PathBuf>,
    /// What the numbers in colour textures mean.
    pub color_space: ColorSpace,
    /// Which of a glTF file's scenes to load, rather than its default one.
    pub scene: Option<usize>,
    /// How large a model may be.
    pub limits: Limits,
}

impl Loader {
    /// Loads a file, with the buffers, materials and textures that it names.
    pub fn load(&self, path: impl AsRef<Path>) -> std::result::Result<Model, LoadError> {
        let path = path.as_ref();
        let load = || {
            let mut context = Context::new(self, Assets::default());
            let bytes = context.read(path)?;
            context.assets = Assets::new(path.parent(), self.asset_root.as_deref())?;
            parse(context, &bytes, FileFormat::of_path(path))
        };
        load().map_err(|fault| LoadError::new(path.display(), fault))
    }

    /// Loads a file's bytes. It reads no other file unless `asset_root` is set. Without a format,
    /// the content decides.
    pub fn load_bytes(
        &self,
        bytes: &[u8],
        format: Option<FileFormat>,
    ) -> std::result::Result<Model, LoadError> {
        let load =
            || parse(Context::new(self, Assets::new(None, self.asset_root.as_deref())?), bytes, format);
        load().map_err(|fault| LoadError::new("model", fault))
    }
}

impl Model {
    /// Loads a file with the default [`Loader`].
    pub fn load(path: impl AsRef<Path>) -> std::result::Result<Self, LoadError> {
        Loader::default().load(path)
    }
}

fn parse(context: Context<'_>, bytes: &[u8], claimed: Option<FileFormat>) -> Result<Model> {
    let format = FileFormat::of_content(bytes, claimed)?;
    let mut model = match format {
        FileFormat::Gltf => gltf::load(&context, bytes)?,
        FileFormat::Obj => obj::load(&context, bytes)?.into(),
        FileFormat::Stl => stl::load(&context, bytes)?.into(),
        FileFormat::Ply => ply::load(&context, bytes)?.into(),
    };
    let parts = model.scene.iter().flat_map(|(_, object)| &object.parts);
    let primitives = parts.map(|part| part.mesh.primitive_count() as u64).sum();
    limits::check("triangles, lines and points", primitives, context.limits.primitives)?;
    model.format = Some(format);
    (model.notices, model.files) = context.finish();
    Ok(model)
}
