//! Settings for loading.

use std::path::PathBuf;

use super::Limits;

/// What the numbers in colour textures mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorSpace {
    /// They are sRGB, and are decoded for filtering, lighting and blending.
    #[default]
    Linear,
    /// They are used as they are, as 2D games do. The target should then not be sRGB either.
    Gamma,
}

/// Settings for loading. [`Model::load`](super::Model::load) uses the defaults.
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
