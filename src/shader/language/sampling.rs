//! The texture instructions of a shader.

use super::{Float, Float2, Float3, Float4, Int, Lanes, Operand, Value};
use crate::texture::{LodMode, Lookup, Sampler, Texture};

/// Where to sample: a [`Float2`] in a flat texture, a [`Float3`] in an array, volume or cube,
/// and a [`Float4`] in a cube array.
pub trait Coordinates<L: Lanes>: Value<L> {
    /// Reads with these coordinates followed by two more numbers.
    #[doc(hidden)]
    fn look_up(self, lookup: Lookup<'_>, more: Option<[Float<L>; 2]>) -> Float4<L>;

    /// Reads with these coordinates followed by their gradients.
    #[doc(hidden)]
    fn look_up_with_gradients(self, lookup: Lookup<'_>, across: Self, down: Self) -> Float4<L>;
}

#[inline]
#[track_caller]
fn sample<L: Lanes, const N: usize>(
    lookup: Lookup<'_>,
    coordinates: usize,
    arguments: [L::Word; N],
) -> Float4<L> {
    Float4::of(L::sample(lookup, coordinates, &arguments))
}

macro_rules! coordinates {
    ($type:ident, $count:literal: $($field:ident),*) => {
        impl<L: Lanes> Coordinates<L> for $type<L> {
            #[inline]
            #[track_caller]
            fn look_up(self, lookup: Lookup<'_>, more: Option<[Float<L>; 2]>) -> Float4<L> {
                match more {
                    None => sample(lookup, $count, [$(self.$field.0),*]),
                    Some([lod_mode, reference]) => sample(lookup, $count, [$(self.$field.0,)* lod_mode.0, reference.0]),
                }
            }

            #[inline]
            #[track_caller]
            fn look_up_with_gradients(self, lookup: Lookup<'_>, across: Self, down: Self) -> Float4<L> {
                sample(lookup, $count, [$(self.$field.0,)* $(across.$field.0,)* $(down.$field.0),*])
            }
        }
    };
}
coordinates!(Float2, 2: x, y);
coordinates!(Float3, 3: x, y, z);
coordinates!(Float4, 4: x, y, z, w);

/// Reading in shaders.
impl Texture {
    #[inline]
    fn lookup<'a>(&'a self, sampler: &'a Sampler, lod_mode: LodMode) -> Lookup<'a> {
        Lookup { texture: self, sampler, lod_mode, compares: false, gathers: None }
    }

    /// HLSL's `Sample`: the filtered colour, from the mip levels that suit the pixel.
    #[inline]
    #[track_caller]
    pub fn sample<L: Lanes>(&self, sampler: &Sampler, at: impl Coordinates<L>) -> Float4<L> {
        at.look_up(self.lookup(sampler, LodMode::Implicit), None)
    }

    /// HLSL's `SampleBias`: as [`Self::sample`], `bias` levels coarser.
    #[inline]
    #[track_caller]
    pub fn sample_bias<L: Lanes>(
        &self,
        sampler: &Sampler,
        at: impl Coordinates<L>,
        bias: impl Operand<Float<L>>,
    ) -> Float4<L> {
        at.look_up(self.lookup(sampler, LodMode::Bias), Some([bias.lanes(); 2]))
    }

    /// HLSL's `SampleLevel`. It needs no derivatives, so vertex functions can use it.
    #[inline]
    #[track_caller]
    pub fn sample_level<L: Lanes>(
        &self,
        sampler: &Sampler,
        at: impl Coordinates<L>,
        level: impl Operand<Float<L>>,
    ) -> Float4<L> {
        at.look_up(self.lookup(sampler, LodMode::Level), Some([level.lanes(); 2]))
    }

    /// HLSL's `SampleGrad`, given the coordinates' change to the next pixel across and down.
    #[inline]
    #[track_caller]
    pub fn sample_grad<L: Lanes, C: Coordinates<L>>(
        &self,
        sampler: &Sampler,
        at: C,
        across: C,
        down: C,
    ) -> Float4<L> {
        at.look_up_with_gradients(self.lookup(sampler, LodMode::Gradient), across, down)
    }

    /// HLSL's `SampleCmpLevelZero` on a depth texture: the filtered share of texels for which
    /// `reference FUNC texel` holds, where `FUNC` is the sampler's `comparison`.
    #[inline]
    #[track_caller]
    pub fn sample_compare<L: Lanes>(
        &self,
        sampler: &Sampler,
        at: impl Coordinates<L>,
        reference: impl Operand<Float<L>>,
    ) -> Float<L> {
        let lookup = Lookup { compares: true, ..self.lookup(sampler, LodMode::Level) };
        at.look_up(lookup, Some([Float::literal(0), reference.lanes()])).x
    }

    /// HLSL's `Gather`: one channel, from 0 for red, of the top level's four texels that a linear filter would read.
    /// They are the lower left, lower right, upper right and upper left. It does not take integer textures.
    #[inline]
    #[track_caller]
    pub fn gather<L: Lanes>(&self, sampler: &Sampler, at: impl Coordinates<L>, channel: u8) -> Float4<L> {
        let lookup = Lookup { gathers: Some(channel), ..self.lookup(sampler, LodMode::Level) };
        at.look_up(lookup, Some([Float::literal(0); 2]))
    }

    /// HLSL's `GatherCmp`: for each of those texels, 1 if [the comparison](Self::sample_compare) holds and otherwise 0.
    #[inline]
    #[track_caller]
    pub fn gather_compare<L: Lanes>(
        &self,
        sampler: &Sampler,
        at: impl Coordinates<L>,
        reference: impl Operand<Float<L>>,
    ) -> Float4<L> {
        let lookup = Lookup { compares: true, gathers: Some(0), ..self.lookup(sampler, LodMode::Level) };
        at.look_up(lookup, Some([Float::literal(0), reference.lanes()]))
    }

    /// HLSL's `Load`: the texel at x, y and layer of a mip level or, in a multisampled texture, of
    /// a sample. Anything out of range reads as zeros.
    #[inline]
    #[track_caller]
    pub fn load<L: Lanes>(
        &self,
        x: Int<L>,
        y: Int<L>,
        layer: impl Operand<Int<L>>,
        level: impl Operand<Int<L>>,
    ) -> Float4<L> {
        Float4::of(L::load(self, false, [x.0, y.0, layer.lanes().0, level.lanes().0]))
    }

    /// As [`Self::load`], for the first channel of an integer texture.
    #[inline]
    #[track_caller]
    pub fn load_int<L: Lanes>(
        &self,
        x: Int<L>,
        y: Int<L>,
        layer: impl Operand<Int<L>>,
        level: impl Operand<Int<L>>,
    ) -> Int<L> {
        self.load_ints(x, y, layer, level)[0]
    }

    /// As [`Self::load_int`], for all four channels.
    #[inline]
    #[track_caller]
    pub fn load_ints<L: Lanes>(
        &self,
        x: Int<L>,
        y: Int<L>,
        layer: impl Operand<Int<L>>,
        level: impl Operand<Int<L>>,
    ) -> [Int<L>; 4] {
        L::load(self, true, [x.0, y.0, layer.lanes().0, level.lanes().0]).map(Int)
    }
}
