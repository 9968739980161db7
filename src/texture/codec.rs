//! Between texels and the values that shaders see, sixteen at a time (Direct3D 11.3, 3.2.3).
//!
//! A texel is up to four little-endian words. Integers pass through as the bits of floats.

use glam::Vec4;

use super::format::{Format, Numeric};
use super::unorm8::decode_bytes;
use crate::simd::{Cpu, F32, I32, Isa, Row, dispatch, four};

impl Format {
    /// The value of texels.
    #[inline(always)]
    pub(crate) fn decode<S: Isa>(self, words: [I32<S>; 4]) -> [F32<S>; 4] {
        // The usual formats are compiled in place, and the others once.
        match self {
            Self::Rgba8 => decode_bytes::<S, false>(words[0]),
            Self::Rgba8Srgb => decode_bytes::<S, true>(words[0]),
            Self::Rgba16Float => four!(|i| Self::Rgba16Float.decode_channel(words, i)),
            Self::Rgba32Float => four!(|i| Self::Rgba32Float.decode_channel(words, i)),
            Self::R32Float | Self::Depth32Float => four!(|i| Self::R32Float.decode_channel(words, i)),
            _ => {
                let mut rows = four!(|i| words[i].row());
                self.decode_rows(S::CPU, &mut rows);
                four!(|i| rows[i].float())
            }
        }
    }

    /// The texels that store a value. A stencil beside a depth comes out as 0.
    #[inline(always)]
    pub(crate) fn encode<S: Isa>(self, color: [F32<S>; 4]) -> [I32<S>; 4] {
        let zero = I32::splat(0);
        match self {
            Self::Rgba8 => [encode_bytes::<S, false>(color), zero, zero, zero],
            Self::Rgba8Srgb => [encode_bytes::<S, true>(color), zero, zero, zero],
            Self::Rgba16Float => {
                let halves = four!(|i| Self::Rgba16Float.encode_channel(color[i], i));
                [halves[0] | halves[1] << 16, halves[2] | halves[3] << 16, zero, zero]
            }
            Self::Rgba32Float => four!(|i| Self::Rgba32Float.encode_channel(color[i], i)),
            _ => {
                let mut rows = four!(|i| color[i].row());
                self.encode_rows(S::CPU, &mut rows);
                four!(|i| rows[i].int())
            }
        }
    }

    #[inline(never)]
    fn decode_rows(self, cpu: Cpu, rows: &mut [Row; 4]) {
        dispatch!(cpu, S => {
            let words = four!(|i| rows[i].int::<S>());
            if self.is_bgra() {
                let word = swap_red_and_blue(words[0]);
                let color = if self.is_srgb() { decode_bytes::<S, true>(word) } else { decode_bytes::<S, false>(word) };
                return *rows = four!(|i| color[i].row());
            }
            for (channel, row) in rows.iter_mut().enumerate() {
                *row = self.decode_channel(words, channel).row();
            }
        });
    }

    #[inline(never)]
    fn encode_rows(self, cpu: Cpu, rows: &mut [Row; 4]) {
        dispatch!(cpu, S => {
            let color = four!(|i| rows[i].float::<S>());
            let mut words = [I32::<S>::splat(0); 4];
            if self.is_bgra() {
                let word = if self.is_srgb() { encode_bytes::<S, true>(color) } else { encode_bytes::<S, false>(color) };
                words[0] = swap_red_and_blue(word);
            } else if self.numeric() == Numeric::SharedExponent {
                words[0] = encode_shared_exponent(color);
            } else {
                for (channel, &value) in color.iter().enumerate().take(self.channels()) {
                    let first = self.first_bit(channel);
                    words[first as usize / 32 % 4] |= self.encode_channel(value, channel) << (first % 32);
                }
            }
            *rows = four!(|i| words[i].row());
        });
    }

    /// Where a channel starts in a texel, unless it is BGRA.
    #[inline(always)]
    pub(crate) fn first_bit(self, channel: usize) -> u32 {
        let [red, green, blue, _] = self.bits();
        [0, red, red + green, red + green + blue][channel % 4]
    }

    /// One channel's bits, moved down.
    #[inline(always)]
    pub(crate) fn field<S: Isa>(self, words: [I32<S>; 4], channel: usize) -> I32<S> {
        let (first, bits) = (self.first_bit(channel), self.bits()[channel % 4]);
        words[first as usize / 32 % 4].shr_unsigned(first % 32) & (u32::MAX >> (32 - bits)) as i32
    }

    #[inline(always)]
    fn decode_channel<S: Isa>(self, words: [I32<S>; 4], channel: usize) -> F32<S> {
        let bits = self.bits()[channel % 4];
        if bits == 0 {
            let one = if self.is_integer() { f32::from_bits(1) } else { 1.0 };
            return F32::splat(if channel == 3 { one } else { 0.0 });
        }
        let (field, greatest) = (self.field(words, channel), u32::MAX >> (32 - bits));
        let signed = field << (32 - bits) >> (32 - bits);
        match self.numeric() {
            Numeric::Unorm | Numeric::Srgb => field.to_float() / greatest as f32,
            Numeric::Snorm => (signed.to_float() / (greatest / 2) as f32).max(-1.0),
            Numeric::Sint => signed.as_float(),
            Numeric::Float if bits == 16 => from_half(field),
            // These have a half's exponent, and a shorter mantissa.
            Numeric::Float if bits < 16 => from_half(field << (15 - bits)),
            Numeric::Uint | Numeric::Float => field.as_float(),
            Numeric::SharedExponent => field.to_float() * power_of_two(words[0].shr_unsigned(27) - 24),
        }
    }

    /// The reverse of [`Self::decode_channel`], in the low bits. A value out of range is clamped.
    #[inline(always)]
    pub(crate) fn encode_channel<S: Isa>(self, value: F32<S>, channel: usize) -> I32<S> {
        let bits = self.bits()[channel % 4];
        let all = (u32::MAX >> (32 - bits)) as i32;
        let greatest_signed = (all as u32 / 2) as i32;
        match self.numeric() {
            Numeric::Unorm | Numeric::Srgb => (value.saturate() * all as f32).round().to_int(),
            Numeric::Snorm => {
                let value = F32::splat(0.0).replace(value.eq(value), value.clamp(-1.0, 1.0));
                (value * greatest_signed as f32).round().to_int() & all
            }
            Numeric::Uint => value.bits().min_unsigned(all),
            Numeric::Sint => value.bits().clamp(!greatest_signed, greatest_signed) & all,
            _ if bits < 32 => to_small_float(value, bits),
            _ if self.is_depth() => value.saturate().bits(),
            _ => value.canonical().bits(),
        }
    }

    /// A colour of the host's as a shader would return it: for an integer format, truncated.
    pub(crate) fn to_shader(self, color: Vec4) -> [u32; 4] {
        color.to_array().map(|value| match self.numeric() {
            Numeric::Uint => value as u32,
            Numeric::Sint => value as i32 as u32,
            _ => value.to_bits(),
        })
    }

    /// The reverse of [`Self::to_shader`].
    pub(crate) fn to_host(self, channels: [u32; 4]) -> Vec4 {
        Vec4::from(channels.map(|bits| match self.numeric() {
            Numeric::Uint => bits as f32,
            Numeric::Sint => bits as i32 as f32,
            _ => f32::from_bits(bits),
        }))
    }

    /// The words that store one colour of the host's.
    pub(crate) fn encode_one(self, color: Vec4) -> [u32; 4] {
        let channels = self.to_shader(color);
        dispatch!(Cpu::best(), S => {
            let words = self.encode(four!(|i| I32::<S>::splat(channels[i] as i32).as_float()));
            four!(|i| words[i].row().0[0])
        })
    }

    /// The reverse of [`Self::encode_one`].
    pub(crate) fn decode_one(self, words: [u32; 4]) -> Vec4 {
        self.to_host(dispatch!(Cpu::best(), S => {
            let channels = self.decode(four!(|i| I32::<S>::splat(words[i] as i32)));
            four!(|i| channels[i].row().0[0])
        }))
    }
}

/// Between RGBA and BGRA bytes.
#[inline(always)]
pub(crate) fn swap_red_and_blue<S: Isa>(texels: I32<S>) -> I32<S> {
    let red_blue = texels & 0x00ff_00ff;
    texels ^ red_blue | red_blue << 16 | red_blue >> 16
}

#[inline(always)]
fn encode_bytes<S: Isa, const SRGB: bool>(color: [F32<S>; 4]) -> I32<S> {
    I32::of_bytes(four!(|i| if SRGB && i < 3 {
        super::srgb::encode(color[i].saturate())
    } else {
        color[i] * 255.0
    }))
}

#[inline(always)]
fn power_of_two<S: Isa>(exponent: I32<S>) -> F32<S> {
    ((exponent + 127) << 23).as_float()
}

#[inline(always)]
fn encode_shared_exponent<S: Isa>(color: [F32<S>; 4]) -> I32<S> {
    let [red, green, blue, _] = four!(|i| color[i].clamp(0.0, 65_408.0));
    let greatest = red.max(green).max(blue);
    let exponent = ((greatest.bits() >> 23) - 127).max(-16) + 16;
    // Rounding may carry the greatest mantissa past its nine bits.
    let exponent = exponent - (greatest * power_of_two(-exponent + 24)).ge(511.5).to_int();
    let [red, green, blue, _] =
        four!(|i| ([red, green, blue][i % 3] * power_of_two(-exponent + 24)).round().to_int());
    red | green << 9 | blue << 18 | exponent << 27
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

/// Rounds to a float with a 5-bit exponent, ties to even: a half, or an unsigned one of 10 or 11 bits.
#[inline(always)]
fn to_small_float<S: Isa>(value: F32<S>, width: u32) -> I32<S> {
    let mantissa = width.min(15) - 5;
    let size = if width == 16 { value.abs() } else { value.max(0.0) };
    let (bits, dropped, infinity) = (size.bits(), 23 - mantissa, 31 << mantissa);
    let half_step = (1 << (dropped - 1)) - 1;
    let normal = ((bits - ((127 - 15) << 23) + half_step + (bits >> dropped & 1)) >> dropped).min(infinity);
    // Beside this, a float's last bit is worth what a subnormal's is.
    let subnormal = (size + 512.0 / (1 << mantissa) as f32).bits() & ((2 << mantissa) - 1);
    let magnitude = normal.replace(size.lt(1.0 / 16_384.0), subnormal);
    let number = match width {
        16 => magnitude | value.bits().shr_unsigned(16) & 0x8000,
        _ => magnitude.replace(size.le(f32::MAX), magnitude.min(infinity - 1)),
    };
    number.replace(!value.eq(value), infinity | 1 << (mantissa - 1))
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
                assert_eq!(to_small_float(from_half(I32::<S>::splat(bits)), 16).row().int_at(0), bits);
            }
            let cases = [(1.0, 0x3c00), (-2.0, 0xc000), (2049.0, 0x6800), (2051.0, 0x6802), (1e9, 0x7c00),
                (6e-8, 1), (2e-8, 0), (f32::NAN, 0x7e00)];
            for (value, bits) in cases {
                assert_eq!(to_small_float(F32::<S>::splat(value), 16).row().int_at(0), bits, "{value}");
            }
        });
    }
}
