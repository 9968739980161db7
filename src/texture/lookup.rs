//! A texture instruction, from its arguments to the filtered colour.
//!
//! This is compiled here, once for each SIMD level, and not into each shader.

use std::slice::ChunksExact;

use super::address::Levels;
use super::cube::Face;
use super::footprint::{Footprint, coarse_steps, longer_step_squared};
use super::general::{General, held_border};
use super::packed::TapList;
use super::planner::Planner;
use super::{AddressMode, Dimension, Filter, Format, RangeTest, Sampler, Texture};
use crate::simd::{Cpu, F32, I32, Isa, Mask, Row, dispatch, four};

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

/// A filtered read. Its arguments are the coordinates, those of `lod_mode`, and then the reference
/// if it compares.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    pub texture: &'a Texture,
    pub sampler: &'a Sampler,
    pub lod_mode: LodMode,
    pub compares: bool,
}

/// Which texels of a level count.
#[derive(Clone, Copy)]
pub(super) enum Texels<S: Isa> {
    Nearest,
    /// Those around the coordinate, except in the `point` lanes.
    Around {
        point: Option<Mask<S>>,
    },
}

/// The one or two mip levels that each lane reads.
#[derive(Clone, Copy)]
pub(super) struct Choice<S: Isa> {
    pub fine: I32<S>,
    /// The next level's share, in 256ths.
    pub share: I32<S>,
    pub texels: Texels<S>,
}

impl Lookup<'_> {
    /// Fills in the colours of several vectors. Their alpha may be left as 1 unless it is wanted.
    ///
    /// The taps must be [forgotten](TapList::forget) whenever the arguments change.
    pub(crate) fn run(
        &self,
        cpu: Cpu,
        vectors: ChunksExact<'_, Row>,
        wants_alpha: bool,
        colors: &mut [[Row; 4]],
        taps: &mut TapList,
    ) {
        if self.is_packed() {
            let format = self.texture.format();
            let wants_alpha = wants_alpha && format.channels() == 4;
            taps.plan(cpu, self, vectors, colors.len());
            taps.filter(cpu, self.texture, wants_alpha, colors);
            if self.sampler.has_border() {
                let channels = format.channels().min(3 + usize::from(wants_alpha));
                taps.add_border(cpu, &held_border(format, self.sampler.border_color)[..channels], colors);
            }
            return;
        }
        // Shadow maps are compiled with what is known of them as constants.
        macro_rules! general {
            ($format:expr, $dimension:expr, $needs_lod:expr) => {
                dispatch!(cpu, S => for (arguments, color) in vectors.zip(colors) {
                    self.general::<S>(arguments, color, $format, $dimension, $needs_lod);
                })
            };
        }
        match (self.texture.format(), self.texture.shape().dimension, self.sampler.needs_lod(self.texture)) {
            (Format::Depth32Float, Dimension::Flat, false) => {
                general!(Format::Depth32Float, Dimension::Flat, false)
            }
            (format, dimension, needs_lod) => general!(format, dimension, needs_lod),
        }
    }

    fn is_packed(&self) -> bool {
        let format = self.texture.format();
        !(format.is_depth() || format == Format::R32Uint)
            && matches!(self.texture.shape().dimension, Dimension::Flat | Dimension::Array)
    }

    /// Whether each result is just the four bytes of one texel of the top level, over 255.
    pub(crate) fn gives_unorm8(&self) -> bool {
        matches!(self.texture.format(), Format::R8 | Format::Rgba8)
            && !self.sampler.has_border()
            && self.texture.shape().dimension == Dimension::Flat
            && self.sampler.mag_filter == Filter::Point
            && !self.sampler.needs_lod(self.texture)
    }

    /// Those bytes, if it [is verbatim](Self::gives_unorm8).
    pub(crate) fn run_verbatim(&self, cpu: Cpu, vectors: ChunksExact<'_, Row>, texels: &mut [Row]) {
        Planner::new(self).nearest_texels(cpu, vectors, texels);
    }

    #[inline(always)]
    fn general<S: Isa>(
        &self,
        arguments: &[Row],
        color: &mut [Row; 4],
        format: Format,
        dimension: Dimension,
        needs_lod: bool,
    ) {
        let (texture, sampler) = (self.texture, self.sampler);
        let border = held_border(format, sampler.border_color);
        let mut filter = General::<S> {
            texture,
            format,
            dimension,
            address: sampler.address,
            border: four!(|i| F32::splat(border[i])),
            layer: if dimension == Dimension::Array { self.layer(arguments) } else { None },
            face: None,
            compare: None,
        };
        let mut at = self.vector(arguments);
        if dimension == Dimension::Cube {
            let face = Face::of(at);
            [at[0], at[1]] = face.project(at);
            (filter.address, filter.layer, filter.face) =
                ([AddressMode::Border; 3], Some(face.index()), Some(face));
        }
        if let (true, Some(reference)) = (self.compares, arguments.last()) {
            let reference = format.encode([reference.float::<S>(); 4])[0];
            filter.compare = Some((RangeTest::new(sampler.comparison), reference));
        }
        let (line, choice) = if needs_lod {
            let footprint = self.footprint(arguments, filter.face);
            (footprint.line, self.choose_levels(footprint.lod))
        } else {
            (
                None,
                Choice { fine: I32::splat(0), share: I32::splat(0), texels: texels_of(sampler.mag_filter) },
            )
        };
        let channels = filter.read(at, line, choice, needs_lod);
        *color = four!(|i| channels[i].row());
    }

    #[inline(always)]
    fn coordinate_count(&self) -> usize {
        if self.texture.shape().dimension == Dimension::Flat { 2 } else { 3 }
    }

    #[inline(always)]
    fn vector<S: Isa>(&self, rows: &[Row]) -> [F32<S>; 3] {
        let third = if self.coordinate_count() == 3 { rows[2].float() } else { F32::splat(0.0) };
        [rows[0].float(), rows[1].float(), third]
    }

    #[inline(always)]
    pub(super) fn layer<S: Isa>(&self, arguments: &[Row]) -> Option<I32<S>> {
        let shape = self.texture.shape();
        if shape.dimension != Dimension::Array {
            return None;
        }
        Some(arguments[2].float().clamp(0.0, (shape.layers - 1) as f32).round().to_int())
    }

    pub(super) fn is_flat_and_linear(&self) -> bool {
        self.texture.shape().dimension == Dimension::Flat
            && [self.sampler.min_filter, self.sampler.mag_filter] == [Filter::Linear; 2]
    }

    #[inline(always)]
    pub(super) fn footprint<S: Isa>(&self, arguments: &[Row], face: Option<Face<S>>) -> Footprint<S> {
        let (shape, count) = (self.texture.shape(), self.coordinate_count());
        let is_planar = matches!(shape.dimension, Dimension::Flat | Dimension::Array);
        let depth = if shape.dimension == Dimension::Volume { shape.layers as f32 } else { 0.0 };
        let size = [shape.width as f32, shape.height as f32, depth];
        let is_anisotropic = is_planar && self.sampler.max_anisotropy > 1;
        let at = self.vector::<S>(arguments);
        let mut footprint = match self.lod_mode {
            LodMode::Level => Footprint { lod: arguments[count].float(), line: None },
            LodMode::Implicit | LodMode::Bias if is_planar && !is_anisotropic => {
                Footprint::of_squared(longer_step_squared([at[0], at[1]], [size[0], size[1]]))
            }
            _ => {
                let (mut across, mut down) = (at, at);
                if self.lod_mode == LodMode::Gradient {
                    (across, down) = (self.vector(&arguments[count..]), self.vector(&arguments[2 * count..]));
                } else {
                    for axis in 0..3 {
                        [across[axis], down[axis]] = coarse_steps(at[axis]);
                    }
                }
                if let Some(face) = face {
                    (across, down) = (face.project_step(at, across), face.project_step(at, down));
                }
                if is_anisotropic {
                    Footprint::anisotropic(across, down, size, self.sampler.max_anisotropy as f32)
                } else {
                    Footprint::isotropic(across, down, size)
                }
            }
        };
        if self.lod_mode == LodMode::Bias {
            footprint.lod += arguments[count].float().clamp(-16.0, 16.0);
        }
        footprint
    }

    #[inline(always)]
    pub(super) fn choose_levels<S: Isa>(&self, lod: F32<S>) -> Choice<S> {
        let sampler = self.sampler;
        let lod = (lod + sampler.mip_lod_bias).min(sampler.max_lod).max(sampler.min_lod);
        let texels = match (sampler.min_filter, sampler.mag_filter) {
            (Filter::Linear, Filter::Point) => Texels::Around { point: Some(lod.le(0.0)) },
            (Filter::Point, Filter::Linear) => Texels::Around { point: Some(lod.gt(0.0)) },
            (both, _) => texels_of(both),
        };
        let lod = lod.clamp(0.0, (self.texture.level_count() - 1) as f32);
        let fixed = if sampler.mip_filter == Filter::Point {
            (lod + 0.5).to_int() << 8
        } else {
            (lod * 256.0).to_int()
        };
        Choice { fine: fixed >> 8, share: fixed & 255, texels }
    }
}

#[inline(always)]
pub(super) fn texels_of<S: Isa>(filter: Filter) -> Texels<S> {
    if filter == Filter::Point { Texels::Nearest } else { Texels::Around { point: None } }
}

impl Texture {
    /// The texels at x, y, layer and level (or sample, if there are several), unfiltered. Anything
    /// out of range reads as 0.
    #[inline(never)]
    pub(crate) fn load_rows(&self, cpu: Cpu, place: &[Row; 4], color: &mut [Row; 4]) {
        dispatch!(cpu, S => {
            let [x, y, layer, which] = four!(|i| place[i].int::<S>());
            let samples = self.shape().samples as i32;
            let (level, sample) = if samples > 1 { (I32::splat(0), which) } else { (which, I32::splat(0)) };
            let exists = level.below(self.level_count() as i32);
            let level = level & exists.to_int();
            let levels = Levels::each(self, level);
            let inside = exists
                & x.below(levels.width)
                & y.below(levels.height)
                & layer.below(level.look_up(&self.table().layers));
            let mut channels = [F32::splat(0.0); 4];
            for index in 0..samples {
                let wanted = inside & sample.eq(index);
                if wanted.any() {
                    let stored = self.fetch(self.format(), index as usize, levels.row(y) + levels.layer(layer) + x);
                    channels = four!(|i| channels[i].replace(wanted, stored[i]));
                }
            }
            *color = four!(|i| channels[i].row());
        });
    }
}
