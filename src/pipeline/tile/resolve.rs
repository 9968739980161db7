//! Resolves a tile's samples.

use super::buffer::{BLOCKS, Plane};
use crate::simd::{F32, I32, Isa, four};
use crate::texture::{Format, WEIGHT_SUM, normalize, weighted_pairs};

/// Puts the mean of each pixel's samples in sample 0.
#[inline(always)]
pub(crate) fn resolve<S: Isa>(format: Format, planes: &mut [Plane], samples: usize) {
    for block in 0..BLOCKS {
        let mut differences = I32::<S>::splat(0);
        for word in planes.chunks_exact(samples) {
            for plane in &word[1..] {
                differences |= plane[block].int() ^ word[0][block].int();
            }
        }
        let is_mixed = !differences.eq(0);
        if !is_mixed.any() {
            continue;
        }
        let sum = match format {
            Format::Rgba8 => mean_of_bytes::<S, false>(planes, block),
            Format::Rgba8Srgb => mean_of_bytes::<S, true>(planes, block),
            _ => {
                let mut sum = [F32::<S>::splat(0.0); 4];
                for sample in 0..samples {
                    let color =
                        format.decode(four!(|i| planes[i % format.words() * samples + sample][block].int()));
                    sum = four!(|i| sum[i] + color[i] * (1.0 / samples as f32));
                }
                sum
            }
        };
        for (word, mean) in planes.chunks_exact_mut(samples).zip(&format.encode(sum)) {
            word[0][block] = word[0][block].int().replace(is_mixed, *mean).row();
        }
    }
}

#[inline(always)]
fn mean_of_bytes<S: Isa, const SRGB: bool>(samples: &[Plane], block: usize) -> [F32<S>; 4] {
    let mut sums = [I32::<S>::splat(0); 4];
    let weights = I32::splat_halves((WEIGHT_SUM >> samples.len().ilog2()) as u16);
    for [first, second] in samples.as_chunks().0 {
        let parts = weighted_pairs::<S, SRGB>(first[block].int().pair_halves(second[block].int()), weights);
        sums = four!(|i| sums[i] + parts[i]);
    }
    normalize::<S, SRGB>(sums)
}
