//! A texture instruction, and the mip levels that its arguments choose.

use glam::Vec4;

use super::address::TexelFilter;
use super::cube::Face;
use super::footprint::{Footprint, coarse_steps};
use super::format::Format;
use super::sampler::{AddressMode, Filter, Sampler};
use super::shape::{Dimension, Shape};
use super::storage::Texture;
use crate::error::{Error, Result, ShaderError, Usage, within};
use crate::simd::{F32, I32, Isa, Row, four};

/// Where the level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LodMode {
    /// The coordinates' change across the quad.
    Implicit,
    /// The same, plus one more argument.
    Bias,
    /// One more argument.
    Level,
    /// Two more vectors: the coordinates' change across and down.
    Gradient,
}

/// A read through a sampler. Its arguments are the coordinates, those of `lod_mode`, and then the reference
/// if it compares.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    pub texture: &'a Texture,
    pub sampler: &'a Sampler,
    pub lod_mode: LodMode,
    pub compares: bool,
    /// If this is a channel, the result is that of each of the top level's four nearest texels, unfiltered.
    pub gathers: Option<u8>,
}

/// The one or two mip levels that each lane reads.
#[derive(Clone, Copy)]
pub(super) struct MipChoice<S: Isa> {
    pub fine: I32<S>,
    /// The next level's share, in 256ths.
    pub share: I32<S>,
    pub filter: TexelFilter<S>,
}

impl Lookup<'_> {
    #[inline(always)]
    pub(super) fn dimension(&self) -> Dimension {
        self.texture.shape().dimension
    }

    pub(super) fn has_border(&self) -> bool {
        self.sampler.address[..self.dimension().addressed_axes()].contains(&AddressMode::Border)
    }

    /// The border's colour as the format would hold it, but unrounded.
    pub(crate) fn border(&self) -> [f32; 4] {
        let format = self.texture.format();
        four!(|i| match (
            if i < format.channels() { self.sampler.border_color[i] } else { Vec4::W[i] },
            format.range()
        ) {
            (value, None) => value,
            (value, Some([least, greatest])) if value > least => value.min(greatest),
            (_, Some([least, _])) => least,
        })
    }

    /// Whether, with the same arguments, it has the same taps as another.
    pub(crate) fn shares_taps_with(&self, other: &Self) -> bool {
        let key = |&Self { texture, sampler, lod_mode, gathers, .. }| {
            let layout = (
                texture.shape(),
                texture.level_count(),
                &texture.storage.offsets.0,
                texture.texels().count(),
            );
            (layout, sampler, lod_mode, gathers.is_some())
        };
        key(self) == key(other)
    }

    /// Whether it reads a flat texture with no offset.
    pub(super) fn is_plain(&self) -> bool {
        self.dimension() == Dimension::Flat && self.sampler.texel_offset == [0; 3]
    }

    /// Whether the fast paths need no argument but its two coordinates.
    pub(crate) fn takes_only_coordinates(&self) -> bool {
        self.is_plain() && !self.compares && !self.sampler.needs_lod(self.texture)
    }

    /// Whether its result depends on the other pixels of a quad.
    pub(crate) fn takes_derivatives(&self) -> bool {
        matches!(self.lod_mode, LodMode::Implicit | LodMode::Bias) && self.sampler.needs_lod(self.texture)
    }

    /// Checks that the texture and the sampler allow it, with this many coordinates.
    pub(crate) fn check(&self, coordinates: usize) -> Result<()> {
        let (format, Shape { dimension, samples, .. }) = (self.texture.format(), self.texture.shape());
        if dimension == Dimension::Volume && self.gathers.is_some()
            || dimension.is_cube() && self.sampler.texel_offset != [0; 3]
        {
            return Err(ShaderError::UnsupportedRead(dimension).into());
        }
        within("the gathered channel", u32::from(self.gathers.unwrap_or(0)), 0, 3)?;
        if dimension.coordinates() != coordinates {
            return Err(ShaderError::Coordinates { dimension, count: coordinates }.into());
        }
        if samples > 1 {
            return Err(Error::Multisampled(Usage::Filtering));
        }
        if format.is_integer() && self.gathers.is_none() {
            return Err(Error::Format { format, role: Usage::Filtering });
        }
        if self.compares && !format.is_depth() {
            return Err(Error::Format { format, role: Usage::Comparison });
        }
        self.sampler.check()
    }

    /// The filter within a level, if it is the same at every level of detail.
    pub(super) fn only_filter(&self) -> Option<Filter> {
        Some(self.sampler.min_filter).filter(|&filter| filter == self.sampler.mag_filter)
    }

    /// Whether each result is one `Rgba8` texel as it is stored.
    pub(crate) fn gives_unorm8(&self) -> bool {
        self.texture.format().decompressed() == Format::Rgba8
            && self.only_filter() == Some(Filter::Point)
            && (self.sampler.mip_filter == Filter::Point || self.texture.level_count() == 1)
            && self.sampler.max_anisotropy == 1
            && self.gathers.is_none()
            && !self.has_border()
    }

    /// The first three of some arguments, with zero for the third in a flat texture.
    #[inline(always)]
    pub(super) fn vector<S: Isa>(&self, rows: &[Row]) -> [F32<S>; 3] {
        let third = if self.dimension() == Dimension::Flat { F32::splat(0.0) } else { rows[2].float() };
        [rows[0].float(), rows[1].float(), third]
    }

    /// The layer of an array, or the first face of a cube array's cube. Otherwise 0.
    #[inline(always)]
    pub(super) fn layer<S: Isa>(&self, arguments: &[Row]) -> I32<S> {
        let (row, each) = match self.dimension() {
            Dimension::Array => (2, 1),
            Dimension::CubeArray => (3, 6),
            _ => return I32::splat(0),
        };
        arguments[row].float().clamp(0.0, (self.texture.shape().layers / each - 1) as f32).round().to_int()
            * each as i32
    }

    /// `across` and `down` are how the coordinates change to the next pixels.
    #[inline(always)]
    pub(super) fn footprint_of_steps<S: Isa>(
        &self,
        across: [F32<S>; 3],
        down: [F32<S>; 3],
        is_anisotropic: bool,
    ) -> Footprint<S> {
        let shape = self.texture.shape();
        let depth = if shape.dimension == Dimension::Volume { shape.layers as f32 } else { 0.0 };
        let size = [shape.width as f32, shape.height as f32, depth];
        match is_anisotropic {
            true => Footprint::anisotropic(across, down, size, self.sampler.max_anisotropy as f32),
            false => Footprint::isotropic(across, down, size),
        }
    }

    /// Cubes and volumes stay trilinear.
    #[inline(always)]
    pub(super) fn is_anisotropic(&self) -> bool {
        self.sampler.max_anisotropy > 1
            && self.dimension().addressed_axes() == 2
            && self.lod_mode != LodMode::Level
    }

    #[inline(always)]
    pub(super) fn footprint<S: Isa>(&self, arguments: &[Row]) -> Footprint<S> {
        let (at, count) = (self.vector::<S>(arguments), self.dimension().coordinates());
        let (mut across, mut down) = (at, at);
        match self.lod_mode {
            LodMode::Level => return Footprint::at_lod(arguments[count].float()),
            LodMode::Gradient => {
                (across, down) = (self.vector(&arguments[count..]), self.vector(&arguments[2 * count..]))
            }
            LodMode::Implicit | LodMode::Bias => {
                for axis in 0..3 {
                    [across[axis], down[axis]] = coarse_steps(at[axis]);
                }
            }
        }
        if self.dimension().is_cube() {
            let face = Face::of(at);
            (across, down) = (face.project_step(at, across), face.project_step(at, down));
        }
        let mut footprint = self.footprint_of_steps(across, down, self.is_anisotropic());
        if self.lod_mode == LodMode::Bias {
            footprint.lod += arguments[count].float().clamp(-16.0, 16.0);
        }
        footprint
    }

    #[inline(always)]
    pub(super) fn choose_levels<S: Isa>(&self, lod: F32<S>) -> MipChoice<S> {
        let sampler = self.sampler;
        let lod = (lod + sampler.mip_lod_bias).min(sampler.max_lod).max(sampler.min_lod);
        let filter = match (sampler.min_filter, sampler.mag_filter) {
            (Filter::Linear, Filter::Point) => TexelFilter::Linear { point: Some(lod.le(0.0)) },
            (Filter::Point, Filter::Linear) => TexelFilter::Linear { point: Some(lod.gt(0.0)) },
            (both, _) => TexelFilter::of(both),
        };
        let lod = lod.clamp(0.0, (self.texture.level_count() - 1) as f32);
        let fixed = if sampler.mip_filter == Filter::Point {
            (lod + 0.5).to_int() << 8
        } else {
            (lod * 256.0).to_int()
        };
        MipChoice { fine: fixed >> 8, share: fixed & 255, filter }
    }
}
