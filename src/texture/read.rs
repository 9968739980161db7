//! Runs texture instructions on batches of vectors. This is compiled here, once for each SIMD level, and not into
//! each shader.

use std::slice::ChunksExact;

use super::address::{Subresource, halved};
use super::compare::RangeTest;
use super::format::Format;
use super::lookup::Lookup;
use super::shape::Dimension;
use super::storage::Texture;
use super::taps::TapList;
use super::texels::Texels;
use super::unorm8::fraction_of;
use crate::simd::{Cpu, F32, I32, Isa, LANES, Row, dispatch, four};

impl Lookup<'_> {
    /// Fills in the results of several vectors, from their taps. Their alpha may be left as 1 unless it is wanted.
    pub(crate) fn run(
        &self,
        cpu: Cpu,
        vectors: ChunksExact<'_, Row>,
        wants_alpha: bool,
        colors: &mut [[Row; 4]],
        taps: &TapList,
    ) {
        let (texels, format) = (self.texture.texels(), self.texture.format());
        match (self.gathers, self.compares) {
            (Some(channel), _) => {
                dispatch!(cpu, S => self.gather::<S>(taps, usize::from(channel), vectors, colors))
            }
            (None, true) if format == Format::Depth32Float => {
                dispatch!(cpu, S => self.compare::<S>(taps, Texels { format: Format::Depth32Float, ..texels }, vectors, colors))
            }
            (None, true) => dispatch!(cpu, S => self.compare::<S>(taps, texels, vectors, colors)),
            (None, false) => {
                let wants_alpha = wants_alpha && format.channels() == 4;
                taps.filter(cpu, texels, wants_alpha, colors);
                if self.has_border() {
                    taps.add_border(
                        cpu,
                        &self.border()[..format.channels().min(3 + usize::from(wants_alpha))],
                        colors,
                    );
                }
                if format.channels() < format.decompressed().channels() {
                    colors.iter_mut().for_each(|color| color[3] = Row([1f32.to_bits(); LANES]));
                }
            }
        }
    }

    /// As [`Self::run`], if it [gives 8-bit texels](Self::gives_unorm8). They go in the first row of each result.
    pub(crate) fn run_unorm8(&self, cpu: Cpu, colors: &mut [[Row; 4]], taps: &TapList) {
        let words = self.texture.texels().words();
        dispatch!(cpu, S => for (tap, color) in taps.taps.iter().zip(colors) {
            color[0] = tap.indices.gather::<S>(0, words).row();
        });
    }

    /// The reference and the border's depth, as the format holds them.
    #[inline(always)]
    fn reference_and_border<S: Isa>(&self, format: Format, arguments: &[Row]) -> [I32<S>; 2] {
        let reference = arguments[self.dimension().coordinates() + 1].float();
        [
            format.encode_channel(reference, 0),
            format.encode_channel(F32::splat(self.sampler.border_color.x), 0),
        ]
    }

    /// Percentage-closer filtering: the weight of the texels that pass, in the first channel.
    #[inline(always)]
    fn compare<S: Isa>(
        &self,
        list: &TapList,
        texels: Texels<'_>,
        vectors: ChunksExact<'_, Row>,
        colors: &mut [[Row; 4]],
    ) {
        let format = texels.format;
        let test = RangeTest::new(self.sampler.comparison);
        let has_border = self.has_border();
        for ((taps, arguments), color) in list.by_vector().zip(vectors).zip(colors) {
            let [reference, border] = self.reference_and_border::<S>(format, arguments);
            let mut sum = I32::splat(0);
            if has_border {
                sum = list.border_weight::<S>(taps) & test.passes(reference, border).to_int();
            }
            for tap in taps {
                for row in 0..list.rows() {
                    let [left, right] = texels.gather_pairs(tap.indices.row(row));
                    let (left, right) = (format.field(left, 0), format.field(right, 0));
                    let passes = test.passes(reference, left).to_int() & 1
                        | test.passes(reference, right).to_int() & 1 << 16;
                    sum += passes.dot_halves(tap.weights[row].int());
                }
            }
            color[0] = fraction_of(sum).row();
        }
    }

    #[inline(always)]
    fn gather<S: Isa>(
        &self,
        list: &TapList,
        channel: usize,
        vectors: ChunksExact<'_, Row>,
        colors: &mut [[Row; 4]],
    ) {
        let (texels, test) = (self.texture.texels(), RangeTest::new(self.sampler.comparison));
        let format = texels.format;
        let border = self.border()[channel];
        for ((taps, arguments), color) in list.by_vector().zip(vectors).zip(colors) {
            for (tap, row) in taps.iter().zip(color) {
                let words = texels.gather(tap.indices.row(0));
                let is_outside = tap.weights[0].int::<S>().eq(0);
                *row = if self.compares {
                    let [reference, border] = self.reference_and_border(format, arguments);
                    F32::splat(0.0).replace(
                        test.passes(reference, format.field(words, 0).replace(is_outside, border)),
                        1.0,
                    )
                } else {
                    format.decode(words)[channel].replace(is_outside, border)
                }
                .row();
            }
        }
    }
}

impl Texture {
    /// The texels at x, y, layer and level (or sample, if there are several), unfiltered. Anything
    /// out of range reads as 0.
    #[inline(never)]
    pub(crate) fn load_rows(&self, cpu: Cpu, location: &[Row; 4], color: &mut [Row; 4]) {
        let (shape, texels) = (self.shape(), self.texels());
        dispatch!(cpu, S => {
            let [x, y, layer, which] = four!(|i| location[i].int::<S>());
            let exists = which.below(shape.samples.max(self.level_count()) as i32);
            let (level, sample) = if shape.samples > 1 { (I32::splat(0), which) } else { (which & exists.to_int(), I32::splat(0)) };
            let image = Subresource::level(self, level);
            let layers = if shape.dimension == Dimension::Volume { halved(shape.layers, level) } else { I32::splat(shape.layers as i32) };
            let is_inside = exists & x.below(image.size(0)) & y.below(image.size(1)) & layer.below(layers);
            let channels = texels.format.decode(texels.gather(image.layer(layer + sample).index(x, y)));
            *color = four!(|i| F32::splat(0.0).replace(is_inside, channels[i]).row());
        });
    }
}
