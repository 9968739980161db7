//! The taps of one sample of any kind of texture: with its layer, its cube's faces or its volume's slices.

use super::address::{
    Addressing, ONE, Subresource, Tap, TexelFilter, address_for, bilinear_weights, first_texel, halved,
    inside_border, next_wrapped, part_of, unaddressed_first_texel,
};
use super::cube::Face;
use super::lookup::Lookup;
use super::sampler::AddressMode;
use super::shape::Dimension;
use super::unorm8::WEIGHT_SUM;
use crate::simd::{F32, I32, Isa, Mask, Row, four};

/// The most taps that one sample takes.
pub(super) const MAX_TAPS_PER_SAMPLE: usize = 4;

/// One vector's read, apart from its mip level and its position along the footprint.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a, S: Isa> {
    lookup: &'a Lookup<'a>,
    addressing: Addressing,
    /// Within the layer, face or slice.
    pub at: [F32<S>; 2],
    /// A volume's third coordinate.
    w: F32<S>,
    layer: I32<S>,
    face: Face<S>,
}

impl<'a, S: Isa> Sample<'a, S> {
    #[inline(always)]
    pub fn new(lookup: &'a Lookup<'a>, addressing: Addressing, arguments: &[Row]) -> Self {
        let vector @ [u, v, w] = lookup.vector(arguments);
        let face = Face::of(vector);
        let at = if lookup.dimension().is_cube() { face.project(vector) } else { [u, v] };
        Self { lookup, addressing, at, w, layer: lookup.layer(arguments), face }
    }

    #[inline(always)]
    fn with_offset(&self, u: F32<S>, span: F32<S>, axis: usize) -> F32<S> {
        match self.lookup.sampler.texel_offset[axis] {
            0 => u,
            texels => u + F32::splat(f32::from(texels) * ONE as f32) / span,
        }
    }

    /// Fills in the first taps, and returns how many. `image` is the first layer of the mip level `level`.
    #[inline(always)]
    pub fn set_taps(
        &self,
        taps: &mut [Tap],
        image: Subresource<S>,
        level: I32<S>,
        at: [F32<S>; 2],
        filter: TexelFilter<S>,
        weight: I32<S>,
    ) -> usize {
        let dimension = self.lookup.dimension();
        if let (true, TexelFilter::Linear { point }) = (dimension.is_cube(), filter) {
            return self.set_cube_taps(taps, image, point, weight);
        }
        let layer = if dimension.is_cube() { self.layer + self.face.index() } else { self.layer };
        let (mut slices, mut count) = ([(layer, weight); 2], 1);
        if dimension == Dimension::Volume {
            let span = (halved(self.lookup.texture.shape().layers, level) << 16).to_float();
            slices = self.slices(span, filter, weight);
            count += usize::from(!matches!(filter, TexelFilter::Point));
        }
        let at = [self.with_offset(at[0], image.spans[0], 0), self.with_offset(at[1], image.spans[1], 1)];
        let at = self.addressing.address(at, filter);
        for (tap, (layer, weight)) in taps[..count].iter_mut().zip(slices) {
            let image = if dimension == Dimension::Flat { image } else { image.layer(layer) };
            self.addressing.set_tap(tap, image, at, filter, weight);
        }
        count
    }

    /// A volume's two nearest slices, with their weights.
    #[inline(always)]
    fn slices(&self, span: F32<S>, filter: TexelFilter<S>, weight: I32<S>) -> [(I32<S>, I32<S>); 2] {
        let mode = self.lookup.sampler.address[2];
        let (w, weight) = inside_border(
            address_for(self.with_offset(self.w, span, 2), mode, filter),
            span,
            mode,
            filter,
            weight,
        );
        let point = if let TexelFilter::Linear { point } = filter { point } else { Some(Mask::splat(true)) };
        let z = first_texel(w, span, mode, point);
        let next = if mode == AddressMode::Wrap { next_wrapped(z, span) } else { z + ONE };
        let share = part_of(weight, z >> 8 & 255);
        [(z >> 16, weight - share), (next >> 16, share)]
    }

    /// The position of the first of the 2x2 texels around a point of a face. It may lie before the face's edge.
    #[inline(always)]
    fn on_face(&self, image: Subresource<S>, point: Option<Mask<S>>) -> [I32<S>; 2] {
        let [x, y, ..] = four!(|i| {
            let (u, span) = (self.at[i % 2], image.spans[i % 2]);
            let position = unaddressed_first_texel(u, span).floor().to_int();
            if let Some(point) = point {
                position.replace(point, (u * span).to_int() & -ONE)
            } else {
                position
            }
        });
        [x, y]
    }

    /// The index of the texel that stands at (x, y) of the face, even one texel past its edge.
    #[inline(always)]
    fn cube_texel(&self, image: Subresource<S>, x: I32<S>, y: I32<S>) -> I32<S> {
        let size = image.size(0);
        let [face, across, down] = self.face.cross_edge(x, y, size);
        let is_outside = !(x.below(size) & y.below(size));
        let image = image.layer(self.layer + self.face.index().replace(is_outside, face));
        image.index(x.replace(is_outside, across), y.replace(is_outside, down))
    }

    /// One tap or, if a lane's texels lie on several faces, one for each texel.
    #[inline(always)]
    fn set_cube_taps(
        &self,
        taps: &mut [Tap],
        image: Subresource<S>,
        point: Option<Mask<S>>,
        weight: I32<S>,
    ) -> usize {
        let [x, y] = self.on_face(image, point);
        let size = image.size(0);
        let count = self.addressing.texel_count;
        let [upper, lower] = bilinear_weights(x, y, weight);
        let x = x >> 16;
        let y = y >> 16;
        if (x.below(size - 1) & y.below(size - 1)).all() {
            let first = image.layer(self.layer + self.face.index()).index(x, y);
            taps[0].indices.set([first, first + image.stride], count);
            taps[0].weights = [upper.row(), lower.row()];
            return 1;
        }
        let weights = [upper & 0xffff, upper >> 16, lower & 0xffff, lower >> 16];
        let is_beside = four!(|i| !(x + i as i32 % 2).below(size));
        let is_above = four!(|i| !(y + i as i32 / 2).below(size));
        // Three faces meet at a cube's corner, and share the weight of the fourth texel.
        let [a, b, c, d] = four!(|i| weights[i] & (is_beside[i] & is_above[i]).to_int());
        let missing = a | b | c | d;
        let third = missing.mul_high_halves(I32::splat(21_846));
        for (index, tap) in taps[..4].iter_mut().enumerate() {
            let share = (missing - third - third).replace(is_beside[index] | is_above[index], third);
            let weight = (weights[index] + share).replace(is_beside[index] & is_above[index], 0);
            tap.indices.set([self.cube_texel(image, x + index as i32 % 2, y + index as i32 / 2); 2], count);
            tap.weights = [weight.row(), Row::ZERO];
        }
        4
    }

    /// Four point taps, in the order of a gather's result: lower left, lower right, upper right, upper left.
    #[inline(always)]
    pub fn set_gather_taps(&self, taps: &mut [Tap]) {
        let (image, whole) = (Subresource::top(self.lookup.texture), I32::splat(WEIGHT_SUM));
        for (tap, step) in taps.iter_mut().zip([[0, 1], [1, 1], [1, 0], [0, 0]]) {
            if self.lookup.dimension().is_cube() {
                let [x, y] = self.on_face(image, None);
                tap.indices.set_first(
                    self.cube_texel(image, (x >> 16) + step[0], (y >> 16) + step[1]),
                    self.addressing.texel_count,
                );
                tap.weights[0] = whole.row();
                continue;
            }
            let [u, v, ..] = four!(|i| {
                let (axis, span) = (i % 2, image.spans[i % 2]);
                let first = (unaddressed_first_texel(self.at[axis], span) / ONE as f32).floor();
                (first + ((step[axis] + i32::from(self.lookup.sampler.texel_offset[axis])) as f32 + 0.5))
                    * ONE as f32
                    / span
            });
            let at = self.addressing.address([u, v], TexelFilter::Point);
            self.addressing.set_tap(tap, image.layer(self.layer), at, TexelFilter::Point, whole);
        }
    }
}
