//! The way in: the choice of parser.

use std::collections::HashSet;
use std::path::Path;

use glam::DVec3;

use super::assets::Assets;
use super::context::Context;
use super::error::{At, Fault, Result, guarded};
use super::{
    FileFormat, LoadError, LoadErrorKind, Loader, Model, UnreadFormat, fbx, gltf, limits, obj, off, ply, stl,
    text, three_mf,
};
use crate::scene::Animation;

impl FileFormat {
    /// What the content shows it to be, or else what it is claimed to be.
    fn of_content(bytes: &[u8], claimed: Option<Self>, unread: Option<UnreadFormat>) -> Result<Self> {
        let exact = text::decode(&bytes[..bytes.len().min(4096)]);
        let (exact, start) = (exact.trim_start(), exact.trim_start().to_ascii_lowercase());
        if let Some(unread) = UnreadFormat::of_content(exact).filter(|_| !stl::has_binary_size(bytes)) {
            return Err(Fault::of_kind(LoadErrorKind::UnreadFormat(unread), unread));
        }
        let unknown = |cause: &str| Err(Fault::of_kind(LoadErrorKind::NotAModel, cause));
        let begins = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
        Ok(match claimed {
            _ if start.is_empty() && bytes.len() <= 4096 => return unknown("the file is empty"),
            _ if stl::has_binary_size(bytes) && !bytes.starts_with(b"glTF") => Self::Stl,
            _ if bytes.starts_with(b"glTF") => Self::Gltf,
            _ if begins(&["ply\n", "ply\r", "ply "]) => Self::Ply,
            _ if begins(&["kaydara fbx binary", "; fbx "]) => Self::Fbx,
            _ if claimed != Some(Self::Stl) && off::has_keyword(exact) => Self::Off,
            None if unread.is_some() => {
                let unread = unread.expect("it was just tested");
                return Err(Fault::of_kind(LoadErrorKind::UnreadFormat(unread), unread));
            }
            _ if bytes.starts_with(b"PK\x03\x04")
                && (claimed == Some(Self::ThreeMf) || three_mf::is_package(bytes)) =>
            {
                Self::ThreeMf
            }
            _ if begins(&["<!doctype", "<html", "<?xml", "<head"]) => {
                return unknown("this is a web page or XML, not a model");
            }
            _ if begins(&["version https://git-lfs"]) => {
                return unknown("this is a Git LFS pointer: run `git lfs pull` to get the model");
            }
            _ if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x1f\x8b") => {
                return unknown("this is a compressed archive: unpack it first");
            }
            Some(Self::Stl) => Self::Stl,
            _ if begins(&["solid"]) => Self::Stl,
            Some(claimed) => claimed,
            None if begins(&["{"]) => Self::Gltf,
            None if start.lines().any(|line| line.starts_with("v ")) => Self::Obj,
            None => {
                return unknown(
                    "this is not a glTF, FBX, 3MF, OBJ, STL, PLY or OFF file, or it is a binary STL of the wrong length",
                );
            }
        })
    }
}

impl Loader {
    /// Loads a file, with the buffers, materials and textures that it names.
    pub fn load(&self, path: impl AsRef<Path>) -> std::result::Result<Model, LoadError> {
        let path = path.as_ref();
        let load = || {
            let mut context = Context::new(self, Assets::default());
            let bytes = context.read(path)?;
            context.assets = Assets::new(path.parent(), self.asset_root.as_deref())?;
            context.stem = text::decode(path.file_stem().unwrap_or_default().as_encoded_bytes()).into();
            let format =
                FileFormat::of_content(&bytes, FileFormat::of_path(path), UnreadFormat::of_path(path))?;
            parse(context, &bytes, format)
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
        let load = || {
            let context = Context::new(self, Assets::new(None, self.asset_root.as_deref())?);
            parse(context, bytes, FileFormat::of_content(bytes, format, None)?)
        };
        load().map_err(|fault| LoadError::new("model", fault))
    }
}

impl Model {
    /// Loads a file with the default [`Loader`].
    pub fn load(path: impl AsRef<Path>) -> std::result::Result<Self, LoadError> {
        Loader::default().load(path)
    }
}

fn parse(context: Context<'_>, bytes: &[u8], format: FileFormat) -> Result<Model> {
    let mut model = guarded(|| match format {
        FileFormat::Gltf => gltf::load(&context, bytes),
        FileFormat::Obj => obj::load(&context, bytes).map(Model::from),
        FileFormat::Stl => Ok(Model { up: DVec3::Z, ..stl::load(&context, bytes)?.into() }),
        FileFormat::Ply => ply::load(&context, bytes),
        FileFormat::Off => off::load(&context, bytes).map(Model::from),
        FileFormat::ThreeMf => Ok(Model { up: DVec3::Z, ..three_mf::load(&context, bytes)?.into() }),
        FileFormat::Fbx => fbx::load(&context, bytes),
    })?;
    check_uses(&context, &model)?;
    model.format = Some(format);
    context.finish(&mut model);
    Ok(model)
}

/// What drawing takes, for each use of a mesh.
fn check_uses(context: &Context<'_>, model: &Model) -> Result<()> {
    let morphing: HashSet<_> = model.animations.iter().flat_map(Animation::morphed_objects).collect();
    let (mut primitives, mut posed_bytes, mut moved) = (0, 0, 0);
    for (id, object) in model.scene.iter() {
        let weights = (!morphing.contains(&id)).then_some(&*object.morph_weights);
        for mesh in object.parts.iter().map(|part| &part.mesh) {
            let [bytes, vertices] = mesh.pose_cost(weights).map(|count| count as u64);
            (primitives, posed_bytes, moved) =
                (primitives + mesh.primitive_count() as u64, posed_bytes + bytes, moved + vertices);
        }
    }
    limits::check("triangles, lines and points", primitives, context.limits.primitives)?;
    limits::check("skinned and morphed vertices", moved, context.limits.primitives)?;
    context.spend(posed_bytes.try_into()?, 1).at(|| "its skinned and morphed meshes")
}
