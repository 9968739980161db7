//! The kind and size of a texture.

/// The greatest width or height of a texture or target, as in Direct3D 11.
pub const MAX_SIZE: u32 = 16_384;
/// The most layers in an array or slices in a volume, as in Direct3D 11.
pub const MAX_LAYERS: u32 = 2_048;

/// How a texture is addressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dimension {
    /// A 2D picture, sampled at (u, v).
    Flat,
    /// A stack of 2D pictures, sampled at (u, v, layer).
    Array,
    /// A 3D grid, sampled at (u, v, w).
    Volume,
    /// Six square faces in the order +X, -X, +Y, -Y, +Z, -Z, sampled by direction.
    Cube,
    /// A stack of cubes, sampled at (x, y, z, cube).
    CubeArray,
}

impl Dimension {
    /// That of a texture in a shader's text. A 1D one is flat.
    #[cfg(any(feature = "gpu", feature = "wgsl"))]
    pub(crate) fn of_image(dimension: naga::ImageDimension, is_arrayed: bool) -> Self {
        match (dimension, is_arrayed) {
            (naga::ImageDimension::D3, _) => Self::Volume,
            (naga::ImageDimension::Cube, false) => Self::Cube,
            (naga::ImageDimension::Cube, true) => Self::CubeArray,
            (_, false) => Self::Flat,
            (_, true) => Self::Array,
        }
    }

    /// How many numbers it is sampled at.
    #[inline(always)]
    pub(crate) fn coordinates(self) -> usize {
        match self {
            Self::Flat => 2,
            Self::CubeArray => 4,
            _ => 3,
        }
    }

    /// How many of those a sampler's address modes apply to.
    #[inline(always)]
    pub(crate) fn addressed_axes(self) -> usize {
        match self {
            Self::Flat | Self::Array => 2,
            Self::Volume => 3,
            Self::Cube | Self::CubeArray => 0,
        }
    }

    #[inline(always)]
    pub(crate) fn is_cube(self) -> bool {
        self.addressed_axes() == 0
    }
}

/// The kind and size of a texture. A `(width, height)` pair converts to a flat one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Shape {
    /// How it is addressed.
    pub dimension: Dimension,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Layers, slices or faces.
    pub layers: u32,
    /// Samples in a texel.
    pub samples: u32,
}

impl Shape {
    /// A 2D picture.
    pub fn flat(width: u32, height: u32) -> Self {
        Self { dimension: Dimension::Flat, width, height, layers: 1, samples: 1 }
    }

    /// A 2D target that keeps 1, 2, 4 or 8 samples a texel from one pass to the next.
    pub fn multisampled(width: u32, height: u32, samples: u32) -> Self {
        Self { samples, ..Self::flat(width, height) }
    }

    /// A stack of 2D pictures.
    pub fn array(width: u32, height: u32, layers: u32) -> Self {
        Self { dimension: Dimension::Array, layers, ..Self::flat(width, height) }
    }

    /// A 3D grid.
    pub fn volume(width: u32, height: u32, depth: u32) -> Self {
        Self { dimension: Dimension::Volume, ..Self::array(width, height, depth) }
    }

    /// Six square faces.
    pub fn cube(size: u32) -> Self {
        Self { dimension: Dimension::Cube, ..Self::array(size, size, 6) }
    }

    /// A stack of cubes, six layers each.
    pub fn cube_array(size: u32, cubes: u32) -> Self {
        Self { dimension: Dimension::CubeArray, ..Self::array(size, size, cubes.saturating_mul(6)) }
    }

    /// Width, height and layers of a mip level.
    pub fn level_size(self, level: u32) -> [u32; 3] {
        let shrink = |size: u32| size.checked_shr(level).unwrap_or(0).max(1);
        let layers = if self.dimension == Dimension::Volume { shrink(self.layers) } else { self.layers };
        [shrink(self.width), shrink(self.height), layers]
    }

    /// The levels in a full mip chain.
    pub fn full_chain(self) -> u32 {
        let depth = if self.dimension == Dimension::Volume { self.layers } else { 1 };
        self.width.max(self.height).max(depth).max(1).ilog2() + 1
    }
}

impl From<(u32, u32)> for Shape {
    fn from((width, height): (u32, u32)) -> Self {
        Self::flat(width, height)
    }
}

impl From<[u32; 2]> for Shape {
    fn from([width, height]: [u32; 2]) -> Self {
        Self::flat(width, height)
    }
}
