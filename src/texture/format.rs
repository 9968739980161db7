//! Texel formats, and their conversion to and from floats, sixteen texels at a time.

use glam::Vec4;

use super::srgb;
use crate::simd::{Cpu, F32, I32, Isa, dispatch, four};

/// How a texel is stored. Channels that a format lacks read as 0, and alpha as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One byte, standing for 0 to 1.
    R8,
    /// Four bytes, each standing for 0 to 1.
    Rgba8,
    /// As `Rgba8`, with sRGB-encoded colour. Filtering and blending work on linear values.
    Rgba8Srgb,
    /// One half-precision float.
    R16Float,
    /// Four half-precision floats.
    Rgba16Float,
    /// One `f32`.
    R32Float,
    /// Four `f32`s.
    Rgba32Float,
    /// One `u32`, which is neither filtered nor blended.
    R32Uint,
    /// An `f32` depth in 0..=1.
    Depth32Float,
    /// As bytes, a `u32` with the depth in its low 24 bits and the stencil above.
    Depth24Stencil8,
    /// As bytes, an `f32` depth and then a `u32` with the stencil in its low 8 bits.
    Depth32FloatStencil8,
}

/// What stands for 1 in a 24-bit depth.
pub(crate) const DEPTH_STEPS: f32 = 16_777_215.0;

/// What the weights of an 8-bit filter add up to. With it, one multiplication turns the sum into
/// the correctly rounded `byte / 255`, which no power of two allows.
pub(crate) const WEIGHT_SUM: i32 = 3 << 13;

impl Format {
    /// The size of a texel in [`Texture::from_bytes`](super::Texture::from_bytes) and its kin.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::R8 => 1,
            Self::R16Float => 2,
            Self::Depth24Stencil8 => 4,
            _ => self.words() * 4,
        }
    }

    /// Whether it can be a pass's depth buffer.
    pub fn is_depth(self) -> bool {
        self == Self::Depth32Float || self.has_stencil()
    }

    /// Whether it holds a stencil value beside the depth.
    pub fn has_stencil(self) -> bool {
        matches!(self, Self::Depth24Stencil8 | Self::Depth32FloatStencil8)
    }

    /// Whether it is held as four bytes. `R8` is, so that it shares their kernels.
    #[inline(always)]
    pub(crate) fn is_bytes(self) -> bool {
        matches!(self, Self::R8 | Self::Rgba8 | Self::Rgba8Srgb)
    }

    /// The channels that it stores.
    #[inline(always)]
    pub(crate) fn channels(self) -> usize {
        if matches!(self, Self::Rgba8 | Self::Rgba8Srgb | Self::Rgba16Float | Self::Rgba32Float) {
            4
        } else {
            1
        }
    }

    /// Words held for a texel. Depth is always an `f32`, and stencil a word of its own.
    #[inline(always)]
    pub(crate) fn words(self) -> usize {
        match self {
            Self::Rgba32Float => 4,
            Self::Rgba16Float | Self::Depth24Stencil8 | Self::Depth32FloatStencil8 => 2,
            _ => 1,
        }
    }

    /// Those of them that a shader reads, which leaves out the stencil.
    #[inline(always)]
    pub(super) fn value_words(self) -> usize {
        if self.is_depth() { 1 } else { self.words() }
    }

    /// The value of stored words. `R32Uint` passes its bits through.
    #[inline(always)]
    pub(crate) fn decode<S: Isa>(self, words: [I32<S>; 4]) -> [F32<S>; 4] {
        let (zero, one) = (F32::splat(0.0), F32::splat(1.0));
        match self {
            Self::R8 | Self::Rgba8 => decode_bytes::<S, false>(words[0]),
            Self::Rgba8Srgb => decode_bytes::<S, true>(words[0]),
            Self::R16Float => [from_half(words[0]), zero, zero, one],
            Self::Rgba16Float => four!(|i| from_half(words[i / 2].shr_unsigned(i as u32 % 2 * 16))),
            Self::Rgba32Float => four!(|i| words[i].as_float()),
            _ => [words[0].as_float(), zero, zero, one],
        }
    }

    /// The words that store a value. Stencil comes out as 0.
    #[inline(always)]
    pub(crate) fn encode<S: Isa>(self, color: [F32<S>; 4]) -> [I32<S>; 4] {
        let zero = I32::splat(0);
        let first = match self {
            Self::R8 => {
                I32::of_bytes([color[0] * 255.0, zero.as_float(), zero.as_float(), F32::splat(255.0)])
            }
            Self::Rgba8 => I32::of_bytes(four!(|i| color[i] * 255.0)),
            Self::Rgba8Srgb => I32::of_bytes(four!(|i| match i {
                3 => color[i] * 255.0,
                _ => srgb::encode(color[i].saturate()),
            })),
            Self::R16Float => to_half(color[0]),
            Self::Rgba16Float => {
                let halves = four!(|i| to_half(color[i]));
                return [halves[0] | halves[1] << 16, halves[2] | halves[3] << 16, zero, zero];
            }
            Self::R32Float => color[0].canonical().bits(),
            Self::Rgba32Float => return four!(|i| color[i].canonical().bits()),
            Self::R32Uint => color[0].bits(),
            Self::Depth24Stencil8 => quantize_depth(color[0].saturate()).bits(),
            Self::Depth32Float | Self::Depth32FloatStencil8 => color[0].saturate().bits(),
        };
        [first, zero, zero, zero]
    }

    /// The words that store one value. For `R32Uint` that is the red channel, truncated.
    pub(crate) fn encode_one(self, color: Vec4) -> [u32; 4] {
        if self == Self::R32Uint {
            return [color.x as u32, 0, 0, 0];
        }
        dispatch!(Cpu::best(), S => {
            let words = self.encode(four!(|i| F32::<S>::splat(color[i])));
            four!(|i| words[i].row().0[0])
        })
    }
}

/// Rounds a depth in 0..=1 to 24 bits.
#[inline(always)]
pub(crate) fn quantize_depth<S: Isa>(depth: F32<S>) -> F32<S> {
    (depth * DEPTH_STEPS).round() / DEPTH_STEPS
}

/// The bytes of each 16-bit half, lower then upper, as values that can be weighted and summed.
/// With `SRGB` they are decoded, but the upper ones are returned raw as well, for alpha.
#[inline(always)]
pub(super) fn widen<S: Isa, const SRGB: bool>(halves: I32<S>) -> [I32<S>; 3] {
    let upper = halves.high_bytes();
    if SRGB {
        let raised = halves & I32::splat_halves(0xff00);
        [srgb::decode_halves(halves.low_bytes_raised()), srgb::decode_halves(raised), upper]
    } else {
        [halves & I32::splat_halves(0xff), upper, upper]
    }
}

/// Turns sums of [`widen`]ed channels, weighted by [`WEIGHT_SUM`] in all, into 0..=1.
#[inline(always)]
pub(crate) fn normalize<S: Isa, const SRGB: bool>(sums: [I32<S>; 4]) -> [F32<S>; 4] {
    four!(|i| {
        let white = if SRGB && i < 3 { srgb::WHITE } else { 255 };
        sums[i].to_float() * (1.0 / (white * WEIGHT_SUM) as f32)
    })
}

/// The reverse of [`I32::of_bytes`].
#[inline(always)]
pub(crate) fn unpack_bytes<S: Isa>(texels: I32<S>) -> [F32<S>; 4] {
    four!(|i| (texels.shr_unsigned(i as u32 * 8) & 255).to_float())
}

/// The channels of one texel a lane, times a weight.
#[inline(always)]
pub(super) fn weigh<S: Isa, const SRGB: bool>(texels: I32<S>, weight: I32<S>) -> [I32<S>; 4] {
    let ([red_blue, green, alpha], high) = (widen::<S, SRGB>(texels), weight << 16);
    [red_blue.dot_halves(weight), green.dot_halves(weight), red_blue.dot_halves(high), alpha.dot_halves(high)]
}

#[inline(always)]
pub(super) fn decode_bytes<S: Isa, const SRGB: bool>(texels: I32<S>) -> [F32<S>; 4] {
    normalize::<S, SRGB>(weigh::<S, SRGB>(texels, I32::splat(WEIGHT_SUM)))
}

/// The half-precision float in the low 16 bits.
#[inline(always)]
fn from_half<S: Isa>(bits: I32<S>) -> F32<S> {
    let magnitude = bits & 0x7fff;
    let normal = (magnitude << 13) + ((127 - 15) << 23);
    let subnormal = (magnitude.to_float() * (1.0 / 16_777_216.0)).bits();
    let widened =
        normal.replace(magnitude.lt(0x400), subnormal).replace(magnitude.gt(0x7bff), normal | 0x7f80_0000);
    (widened | (bits & 0x8000) << 16).as_float()
}

/// Rounds to half precision, ties to even.
#[inline(always)]
fn to_half<S: Isa>(value: F32<S>) -> I32<S> {
    let (size, bits) = (value.abs(), value.abs().bits());
    let normal = ((bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13).min(0x7c00);
    // Beside 0.5 a float's last bit is worth 2^-24, as a subnormal half's is.
    let subnormal = (size + 0.5).bits() & 0x7ff;
    let magnitude = normal.replace(size.lt(1.0 / 16_384.0), subnormal);
    (magnitude | value.bits().shr_unsigned(16) & 0x8000).replace(!value.eq(value), 0x7e00)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_decode_exactly_and_round_trip() {
        dispatch!(Cpu::best(), S => for byte in 0..=255u32 {
            let words = [I32::<S>::splat((byte * 0x0101_0101) as i32); 4];
            for channel in Format::Rgba8.decode(words) {
                assert_eq!(channel.row().float_at(0), byte as f32 / 255.0);
            }
            for format in [Format::Rgba8, Format::Rgba8Srgb] {
                assert_eq!(format.encode(format.decode(words))[0].row(), words[0].row());
            }
        });
    }

    #[test]
    fn halves_round_trip_and_round_to_even() {
        dispatch!(Cpu::best(), S => {
            for bits in (0..0x1_0000).filter(|bits| bits & 0x7fff <= 0x7c00) {
                assert_eq!(to_half(from_half(I32::<S>::splat(bits))).row().int_at(0), bits);
            }
            let cases = [(1.0, 0x3c00), (-2.0, 0xc000), (2049.0, 0x6800), (2051.0, 0x6802), (1e9, 0x7c00),
                (6e-8, 1), (2e-8, 0), (f32::NAN, 0x7e00)];
            for (value, bits) in cases {
                assert_eq!(to_half(F32::<S>::splat(value)).row().int_at(0), bits, "{value}");
            }
        });
    }
}
