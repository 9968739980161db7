//! The level of detail and the anisotropic taps that a pixel needs (Direct3D 11.3, 7.18.11).

use crate::simd::{F32, Isa, four};

/// The part of a texture that each lane covers.
#[derive(Clone, Copy)]
pub(super) struct Footprint<S: Isa> {
    /// Before bias and clamps.
    pub lod: F32<S>,
    /// Absent when every lane takes one tap.
    pub line: Option<Line<S>>,
}

/// The long axis of a footprint, in texture coordinates, and the taps to spread along it.
#[derive(Clone, Copy)]
pub(super) struct Line<S: Isa> {
    pub u: F32<S>,
    pub v: F32<S>,
    pub taps: F32<S>,
    /// One over that.
    spacing: F32<S>,
}

impl<S: Isa> Line<S> {
    /// Where a tap lies. A lane with one tap gets the bits that it would with no line.
    #[inline(always)]
    pub fn place(&self, [u, v]: [F32<S>; 2], tap: i32) -> [F32<S>; 2] {
        let offset = self.spacing * (tap as f32 + 0.5) - 0.5;
        [u + self.u * offset, v + self.v * offset]
    }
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

/// The squared length in texels of the longer of the [`coarse_steps`], with both found at once.
#[inline(always)]
pub(super) fn longer_step_squared<S: Isa>([u, v]: [F32<S>; 2], size: [f32; 2]) -> F32<S> {
    let (du, dv) = ((u - u.within_quads::<0x00>()) * size[0], (v - v.within_quads::<0x00>()) * size[1]);
    let squared = du * du + dv * dv;
    squared.within_quads::<0x55>().max(squared.within_quads::<0xaa>())
}

impl<S: Isa> Footprint<S> {
    /// One tap, from a level whose texels have this squared length.
    #[inline(always)]
    pub fn of_squared(squared: F32<S>) -> Self {
        Self { lod: log2_of_root(squared), line: None }
    }

    /// One tap, from a level whose texels are as long as the longer step.
    #[inline(always)]
    pub fn isotropic(across: [F32<S>; 3], down: [F32<S>; 3], size: [f32; 3]) -> Self {
        Self::of_squared(squared_texels(across, size).max(squared_texels(down, size)))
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
        let line = if taps.gt(1.0).any() { Some(Line { u, v, taps, spacing: taps.recip() }) } else { None };
        Self { lod: log2_of_root(squared / (ratio * ratio)), line }
    }
}

#[inline(always)]
fn squared_texels<S: Isa>(step: [F32<S>; 3], size: [f32; 3]) -> F32<S> {
    let (u, v, w) = (step[0] * size[0], step[1] * size[1], step[2] * size[2]);
    if size[2] == 0.0 { u * u + v * v } else { u * u + v * v + w * w }
}
