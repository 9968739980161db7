//! The quick filter, for 8-bit textures with no border: it works on 16-bit halves of lanes.

use super::address::{Levels, nearest, taps};
use super::format::{WEIGHT_SUM, normalize, weigh_whole, widen};
use super::lookup::{LevelFilter, Texels};
use super::{AddressMode, Texture};
use crate::simd::{F32, I32, Isa, four, gather, gather_pairs};

/// Filters one level of a flat texture or an array.
pub(super) struct Packed<'a, S: Isa, const SRGB: bool> {
    words: &'a [u32],
    address: [AddressMode; 3],
    layer: Option<I32<S>>,
}

impl<'a, S: Isa, const SRGB: bool> Packed<'a, S, SRGB> {
    #[inline(always)]
    pub fn new(texture: &'a Texture, address: [AddressMode; 3], layer: Option<I32<S>>) -> Self {
        Self { words: texture.plane(0, 0), address, layer }
    }

    /// The weighted channels of the pair of texels at each index. `weights` holds the left one's
    /// in its low half.
    #[inline(always)]
    fn weigh_pairs(&self, indices: I32<S>, weights: I32<S>) -> [I32<S>; 4] {
        let [left, right] = gather_pairs(self.words, indices);
        let [red, green, _] = widen::<S, SRGB>(left & 0xffff | right << 16);
        let [blue, _, alpha] = widen::<S, SRGB>(left.shr_unsigned(16) | right & !0xffff);
        four!(|i| [red, green, blue, alpha][i].dot_halves(weights))
    }
}

impl<S: Isa, const SRGB: bool> LevelFilter<S> for Packed<'_, S, SRGB> {
    #[inline(always)]
    fn filter(
        &self,
        _: I32<S>,
        mut levels: Levels<S>,
        [u, v, _]: [F32<S>; 3],
        texels: Texels<S>,
    ) -> [F32<S>; 4] {
        if let Some(layer) = self.layer {
            levels.offset += levels.layer(layer);
        }
        let Texels::Around { point } = texels else {
            let (x, y) =
                (nearest(u, levels.width, AddressMode::Clamp), nearest(v, levels.height, AddressMode::Clamp));
            return weigh_whole::<S, SRGB>(gather(self.words, levels.row(y) + x));
        };
        // There is no border here, and saying so drops a branch.
        let [mode_u, mode_v, ..] = four!(|i| if self.address[i % 2] == AddressMode::Wrap {
            AddressMode::Wrap
        } else {
            AddressMode::Clamp
        });
        let (x, y) = (taps(u, levels.width, mode_u, point), taps(v, levels.height, mode_v, point));

        let (right, below) = (x.weight.mul_halves(WEIGHT_SUM / 256), y.weight.mul_halves(WEIGHT_SUM / 256));
        let corner = right.mul_high_halves(y.weight << 8);
        let lower = below - corner | corner << 16;
        let upper = (I32::splat(WEIGHT_SUM) - right | right << 16) - lower;

        let top = self.weigh_pairs(levels.row(y.first) + x.first, upper);
        let bottom = self.weigh_pairs(levels.row(y.second) + x.first, lower);
        four!(|i| (top[i] + bottom[i]).to_float())
    }

    #[inline(always)]
    fn finish(&self, sums: [F32<S>; 4]) -> [F32<S>; 4] {
        normalize::<S, SRGB>(sums)
    }
}
