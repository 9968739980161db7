//! The filter for whatever the packed one does not take: depth, integers, volumes and cubes.
//!
//! Each step is called from one place, in a loop if need be. More inlined copies cost minutes of compiling.

use glam::Vec4;

use super::address::{Levels, Taps, fold, nearest, taps};
use super::cube::Face;
use super::footprint::Line;
use super::lookup::{Choice, Texels};
use super::{AddressMode, Dimension, Format, RangeTest, Texture};
use crate::simd::{F32, I32, Isa, Mask, four, gather, gather_pairs};

impl Texture {
    /// One sample of the texel at each index. `format` is its own, which the caller may know as a constant.
    #[inline(always)]
    pub(super) fn fetch<S: Isa>(&self, format: Format, sample: usize, indices: I32<S>) -> [F32<S>; 4] {
        let count = format.value_words();
        format.decode(four!(|i| if i < count { gather(self.plane(sample, i), indices) } else { indices }))
    }
}

/// Filters any texture.
pub(super) struct General<'a, S: Isa> {
    pub texture: &'a Texture,
    pub format: Format,
    pub dimension: Dimension,
    /// All `Border` for a cube, whose taps may leave the face.
    pub address: [AddressMode; 3],
    pub border: [F32<S>; 4],
    pub layer: Option<I32<S>>,
    pub face: Option<Face<S>>,
    /// The test and reference of a comparison.
    pub compare: Option<(RangeTest, I32<S>)>,
}

/// A border colour as the format would hold it, but unrounded.
#[inline(always)]
pub(crate) fn held_border(format: Format, color: Vec4) -> [f32; 4] {
    four!(|i| match if i < format.channels() { color[i] } else { Vec4::W[i] } {
        value if !(format.is_bytes() || format.is_depth()) => value,
        value if value > 0.0 => value.min(1.0),
        _ => 0.0,
    })
}

impl<S: Isa> General<'_, S> {
    /// The value at whole texel coordinates. `layers` is the level's count, for a volume.
    #[inline(always)]
    fn texel(
        &self,
        levels: Levels<S>,
        layers: Option<I32<S>>,
        [mut x, mut y, mut z]: [I32<S>; 3],
    ) -> [F32<S>; 4] {
        let mut outside = !(x.below(levels.width) & y.below(levels.height));
        if let Some(layers) = layers {
            outside |= !z.below(layers);
        }
        if let Some(face) = self.face {
            if outside.any() {
                let [layer, across, down] = face.cross_edge(x, y, levels.width);
                (x, y, z) = (x.replace(outside, across), y.replace(outside, down), z.replace(outside, layer));
            }
            outside = Mask::splat(false);
        }
        let mut indices = levels.row(y) + x;
        if self.dimension != Dimension::Flat {
            indices += levels.layer(z);
        }
        let stored = self.texture.fetch(self.format, 0, indices);
        self.compared(four!(|i| stored[i].replace(outside, self.border[i])))
    }

    #[inline(always)]
    fn compared(&self, mut value: [F32<S>; 4]) -> [F32<S>; 4] {
        if let Some((test, reference)) = self.compare {
            value[0] = F32::splat(0.0).replace(test.passes(reference, value[0].bits()), 1.0);
        }
        value
    }

    /// The mix of a texel and the next, which is the seam at the end of a row.
    #[inline(always)]
    fn along_row(&self, indices: I32<S>, weight: I32<S>) -> [F32<S>; 4] {
        let count = self.format.value_words();
        let pairs =
            four!(|i| if i < count { gather_pairs(self.texture.plane(0, i), indices) } else { [indices; 2] });
        let (left, right) =
            (self.format.decode(four!(|i| pairs[i][0])), self.format.decode(four!(|i| pairs[i][1])));
        mix(self.compared(left), self.compared(right), weight)
    }

    #[inline(always)]
    fn bilinear(
        &self,
        levels: Levels<S>,
        layers: Option<I32<S>>,
        x: Taps<S>,
        y: Taps<S>,
        z: I32<S>,
    ) -> [F32<S>; 4] {
        if !self.address.contains(&AddressMode::Border) {
            let start = if self.dimension == Dimension::Flat { x.first } else { x.first + levels.layer(z) };
            let mut rows = [self.border; 2];
            for (row, y) in rows.iter_mut().zip([y.first, y.second]) {
                *row = self.along_row(levels.row(y) + start, x.weight);
            }
            return mix(rows[0], rows[1], y.weight);
        }
        let places = four!(|i| [[x.first, x.second][i % 2], [y.first, y.second][i / 2], z]);
        let mut corners = [self.border; 4];
        for (corner, place) in corners.iter_mut().zip(places) {
            *corner = self.texel(levels, layers, place);
        }
        if self.face.is_some() {
            // Three faces meet at a cube's corner, so the fourth tap is the mean of the others.
            for (missing, [x, y, _]) in places.into_iter().enumerate() {
                let absent = !(x.below(levels.width) | y.below(levels.height));
                if absent.any() {
                    let [own, a, b, c] = four!(|i| corners[missing ^ i]);
                    corners[missing] = four!(|i| own[i].replace(absent, (a[i] + b[i] + c[i]) / 3.0));
                }
            }
        }
        let [a, b, c, d] = corners;
        mix(mix(a, b, x.weight), mix(c, d, x.weight), y.weight)
    }
}

/// A weight of 0 gives `from` even beside an infinite texel.
#[inline(always)]
fn mix<S: Isa>(from: [F32<S>; 4], to: [F32<S>; 4], weight: I32<S>) -> [F32<S>; 4] {
    let (share, used) = (weight.to_float() * (1.0 / 256.0), weight.gt(0));
    four!(|i| from[i].replace(used, from[i].lerp(to[i], share)))
}

impl<S: Isa> General<'_, S> {
    /// The mean, over the taps of a line, of the chosen levels.
    #[inline(always)]
    pub fn read(
        &self,
        at: [F32<S>; 3],
        line: Option<Line<S>>,
        choice: Choice<S>,
        has_levels: bool,
    ) -> [F32<S>; 4] {
        let blends = choice.share.gt(0);
        let is_blended = has_levels && blends.any();
        let mut colors = [self.border; 2];
        for (color, level) in
            colors[..1 + usize::from(is_blended)].iter_mut().zip([choice.fine, choice.fine - blends.to_int()])
        {
            let levels =
                if has_levels { Levels::each(self.texture, level) } else { Levels::top(self.texture) };
            // Adding to -0 changes no value, so a lane with one tap gets the bits that it would alone.
            *color = [F32::splat(-0.0); 4];
            let count = if let Some(line) = line { line.taps } else { F32::splat(1.0) };
            for tap in 0..if line.is_some() { count.to_int().greatest() } else { 1 } {
                let [u, v] =
                    if let Some(line) = line { line.place([at[0], at[1]], tap) } else { [at[0], at[1]] };
                let part = self.filter(level, levels, [u, v, at[2]], choice.texels);
                let is_counted = count.gt(tap as f32);
                *color = if line.is_some() {
                    four!(|i| color[i].replace(is_counted, color[i] + part[i]))
                } else {
                    part
                };
            }
            if line.is_some() {
                *color = four!(|i| color[i] / count);
            }
        }
        if is_blended { mix(colors[0], colors[1], choice.share) } else { colors[0] }
    }

    /// One tap of one level.
    #[inline(always)]
    fn filter(
        &self,
        level: I32<S>,
        levels: Levels<S>,
        [u, v, w]: [F32<S>; 3],
        texels: Texels<S>,
    ) -> [F32<S>; 4] {
        let is_volume = self.dimension == Dimension::Volume;
        let layers = if is_volume { Some(level.look_up(&self.texture.table().layers)) } else { None };
        let (layer, [mode_u, mode_v, mode_w]) = (self.layer.unwrap_or(I32::splat(0)), self.address);
        let (u, v, w) = (fold(u, mode_u), fold(v, mode_v), if is_volume { fold(w, mode_w) } else { w });
        let Texels::Around { point } = texels else {
            let z = if let Some(layers) = layers { nearest(w, layers, mode_w) } else { layer };
            return self.texel(
                levels,
                layers,
                [nearest(u, levels.width, mode_u), nearest(v, levels.height, mode_v), z],
            );
        };
        let (x, y) = (taps(u, levels.width, mode_u, point), taps(v, levels.height, mode_v, point));
        let z = match layers {
            Some(count) => taps(w, count, mode_w, point),
            None => Taps { first: layer, second: layer, weight: I32::splat(0) },
        };
        let mut slices = [self.border; 2];
        for (slice, z) in slices[..1 + usize::from(is_volume)].iter_mut().zip([z.first, z.second]) {
            *slice = self.bilinear(levels, layers, x, y, z);
        }
        if is_volume { mix(slices[0], slices[1], z.weight) } else { slices[0] }
    }
}
