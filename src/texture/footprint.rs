//! The level of detail and the anisotropic taps that a pixel needs (Direct3D 11.3, 7.18.11).

use crate::simd::{F32, Isa, four};

/// The part of a texture that each lane covers.
#[derive(Clone, Copy)]
pub(super) struct Footprint<S: Isa> {
    /// Before bias and clamps.
    pub lod: F32<S>,
    /// How many taps to spread along its long axis.
    pub taps: F32<S>,
    /// That axis in texture coordinates, or zero where there is one tap.
    pub axis: [F32<S>; 2],
}

/// `log2(sqrt(squared))`, within 1/2000 and exact at powers of two. NaN counts as huge.
#[inline(always)]
fn log2_of_root<S: Isa>(squared: F32<S>) -> F32<S> {
    let bits = squared.min(f32::MAX).bits();
    let fraction = (bits & 0x7f_ffff | 0x3f80_0000).as_float() - 1.0;
    let bulge = (fraction - fraction * fraction) * (fraction * -0.159_220_1 + 0.422_865_3);
    (((bits >> 23) - 127).to_float() + (fraction + bulge)) * 0.5
}

/// The change from a quad's top left pixel to the one on its right, and to the one below.
#[inline(always)]
pub(super) fn coarse_steps<S: Isa>(value: F32<S>) -> [F32<S>; 2] {
    let step = value - value.within_quads::<0x00>();
    [step.within_quads::<0x55>(), step.within_quads::<0xaa>()]
}

impl<S: Isa> Footprint<S> {
    /// One tap, at a given level of detail.
    #[inline(always)]
    pub fn at_lod(lod: F32<S>) -> Self {
        Self { lod, taps: F32::splat(1.0), axis: [F32::splat(0.0); 2] }
    }

    /// One tap, from a level whose texels are as long as the longer step.
    #[inline(always)]
    pub fn isotropic(across: [F32<S>; 3], down: [F32<S>; 3], size: [f32; 3]) -> Self {
        Self::at_lod(log2_of_root(squared_texels(across, size).max(squared_texels(down, size))))
    }

    /// Up to `most` taps, from a level whose texels are as long as the footprint is wide.
    #[inline(always)]
    pub fn anisotropic(across: [F32<S>; 3], down: [F32<S>; 3], size: [f32; 3], most: f32) -> Self {
        let (across_squared, down_squared) = (squared_texels(across, size), squared_texels(down, size));
        let squared = across_squared.max(down_squared);
        let area = (across[0] * down[1] - across[1] * down[0]).abs() * (size[0] * size[1]);
        let ratio = (squared / area).clamp(1.0, most);
        // Taps need be no closer than a texel, and a ratio just over a whole number earns no more.
        let taps = (ratio.min(squared.sqrt()) - 1.0 / 64.0).ceil().clamp(1.0, most);
        let is_across = across_squared.gt(down_squared);
        let [u, v, ..] =
            four!(|i| F32::splat(0.0).replace(taps.gt(1.0), down[i % 2].replace(is_across, across[i % 2])));
        Self { lod: log2_of_root(squared / (ratio * ratio)), taps, axis: [u, v] }
    }
}

#[inline(always)]
fn squared_texels<S: Isa>(step: [F32<S>; 3], size: [f32; 3]) -> F32<S> {
    let (u, v, w) = (step[0] * size[0], step[1] * size[1], step[2] * size[2]);
    if size[2] == 0.0 { u * u + v * v } else { u * u + v * v + w * w }
}
