//! The source-over blend into 8-bit targets, in 16-bit halves: the commonest blend by far.

use crate::pipeline::tile::{PixelLocations, Plane};
use crate::simd::{F32, I32, Isa, Row, four};
use crate::texture::Format;

/// What stands for 1 in a colour. A byte then only needs shifting.
const WHITE: f32 = 65_280.0;
/// What stands for 1 in alpha.
const OPAQUE: f32 = 65_535.0;

/// A colour to lay over others: red and blue, then green and alpha, each in a half.
#[derive(Clone, Copy)]
pub(crate) struct SourceOver<S: Isa>([I32<S>; 2]);

impl<S: Isa> SourceOver<S> {
    /// From an output of a [`PixelBatch`](crate::shader::PixelBatch).
    #[inline(always)]
    pub fn new(color: &[Row; 4], is_unorm8: bool) -> Self {
        if is_unorm8 { Self::of_bytes(color[0].int()) } else { Self::of_floats(color) }
    }

    #[inline(always)]
    fn of_floats(color: &[Row; 4]) -> Self {
        // Adding 2^23 rounds to an integer and leaves it in the low bits.
        let [red, green, blue, alpha] =
            four!(|i| (color[i].float::<S>().saturate() * if i < 3 { WHITE } else { OPAQUE } + 8_388_608.0)
                .bits());
        Self([red & 0xffff | blue << 16, green & 0xffff | alpha << 16])
    }

    /// The same as [`Self::of_floats`] of the bytes over 255.
    #[inline(always)]
    fn of_bytes(texels: I32<S>) -> Self {
        Self([texels.low_bytes_raised(), texels.high_bytes().mul_halves(0x0101_0100)])
    }

    #[inline(always)]
    pub fn load(rows: &[Row; 2]) -> Self {
        Self([rows[0].int(), rows[1].int()])
    }

    #[inline(always)]
    pub fn rows(self) -> [Row; 2] {
        [self.0[0].row(), self.0[1].row()]
    }

    #[inline(always)]
    fn alpha(self) -> I32<S> {
        self.0[1].shr_unsigned(16)
    }

    /// Whether it changes nothing.
    #[inline(always)]
    pub fn is_transparent(self) -> bool {
        self.alpha().eq(0).all()
    }

    /// A bit for each lane that hides what it lies over.
    #[inline(always)]
    pub fn opaque_lanes(self) -> u16 {
        self.alpha().eq(OPAQUE as i32).bits()
    }

    /// Blends it into the live samples of a target's planes.
    #[inline(always)]
    pub fn blend_into<const GROUPS: usize>(
        self,
        location: &PixelLocations<GROUPS>,
        live: &[u16],
        format: Format,
        planes: &mut [Plane],
    ) {
        for (&live, plane) in live.iter().zip(planes) {
            location.store_bits(plane, self.over(location.load(plane), format), live);
        }
    }

    /// [`Blend::ALPHA`](crate::Blend::ALPHA), on the words of an `Rgba8` or `Rgba8Srgb` target.
    #[inline(always)]
    pub fn over(self, stored: I32<S>, format: Format) -> I32<S> {
        let Self([red_blue, green_alpha]) = self;
        if format == Format::Rgba8Srgb {
            let (under, alpha) = (format.decode([stored; 4]), self.alpha().to_float() / OPAQUE);
            let [red, green, blue] = [red_blue & 0xffff, green_alpha & 0xffff, red_blue.shr_unsigned(16)];
            let color = [red.to_float(), green.to_float(), blue.to_float(), F32::splat(WHITE)];
            let (own, rest) = (alpha * (1.0 / WHITE), F32::splat(1.0) - alpha);
            return format.encode(four!(|i| color[i] * own + under[i] * rest))[0];
        }
        let alpha = self.alpha() | green_alpha & !0xffff;
        let green_white = green_alpha & 0xffff | (WHITE as i32) << 16;
        let upper = I32::splat_halves(0xff00);
        mix(red_blue, stored.low_bytes_raised(), alpha).high_bytes()
            | mix(green_white, stored & upper, alpha) & upper
    }
}

/// Leaves the rounded result in the upper byte of each half.
#[inline(always)]
fn mix<S: Isa>(over: I32<S>, under: I32<S>, alpha: I32<S>) -> I32<S> {
    // Half a step, and the 1 that the two products lose between them.
    over.mul_high_halves(alpha)
        .add_halves(under.mul_high_halves(alpha ^ -1))
        .add_halves(I32::splat_halves(129))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Cpu, dispatch};

    #[test]
    fn bytes_and_floats_agree_and_blend_within_tolerance() {
        dispatch!(Cpu::best(), S => for (alpha, over) in (0..256).flat_map(|alpha| (0..256).map(move |over| (alpha, over))) {
            let (texel, under) = (I32::<S>::splat((alpha << 24) | (over * 0x01_0101)), I32::lane_indices() * 0x1111_1111);
            let floats = Format::Rgba8.decode([texel; 4]).map(F32::row);
            assert_eq!(SourceOver::of_bytes(texel).rows(), SourceOver::<S>::of_floats(&floats).rows());
            let result = SourceOver::of_bytes(texel).over(under, Format::Rgba8).row();
            for (lane, word) in (0..).zip(result.0) {
                for (byte, over) in word.to_le_bytes().into_iter().zip([over, over, over, 255]) {
                    let exact = (over * alpha + lane * 17 * (255 - alpha)) as f32 / 255.0;
                    assert!((f32::from(byte) - exact).abs() < 0.51, "{over} at {alpha} over lane {lane}");
                }
            }
        });
    }
}
