//! What each format's bytes mean, and what it makes of a value (§3.2.3).

use rastrum::Format;
use rastrum::glam::{DVec4, dvec4};

use super::Span;

pub const DEPTH24_STEPS: f64 = 16_777_215.0;

pub fn srgb_decode(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn srgb_encode(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn is_unorm(format: Format) -> bool {
    matches!(format, Format::R8 | Format::Rgba8 | Format::Rgba8Srgb)
}

pub fn channel_count(format: Format) -> usize {
    use Format::{Rgba8, Rgba8Srgb, Rgba16Float, Rgba32Float};
    if matches!(format, Rgba8 | Rgba8Srgb | Rgba16Float | Rgba32Float) { 4 } else { 1 }
}

fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// A texel as a linear colour, with depth in red.
pub fn decode(format: Format, texel: &[u8]) -> DVec4 {
    let word = |index: usize| u32::from_le_bytes(texel.as_chunks().0[index]);
    let mut color = dvec4(0.0, 0.0, 0.0, 1.0);
    for channel in 0..channel_count(format) {
        color[channel] = match format {
            Format::Rgba8Srgb if channel < 3 => srgb_decode(f64::from(texel[channel]) / 255.0),
            Format::R8 | Format::Rgba8 | Format::Rgba8Srgb => f64::from(texel[channel]) / 255.0,
            Format::R16Float | Format::Rgba16Float => half(u16::from_le_bytes(texel.as_chunks().0[channel])),
            Format::R32Uint => word(0).into(),
            Format::Depth24Stencil8 => f64::from(word(0) & 0xff_ffff) / DEPTH24_STEPS,
            _ => f32::from_bits(word(channel)).into(),
        };
    }
    color
}

pub fn decode_all(format: Format, bytes: &[u8]) -> Vec<DVec4> {
    bytes.chunks(format.texel_bytes()).map(|texel| decode(format, texel)).collect()
}

pub fn decode_stencil(format: Format, texel: &[u8]) -> u8 {
    match format {
        Format::Depth24Stencil8 => texel[3],
        Format::Depth32FloatStencil8 => texel[4],
        _ => 0,
    }
}

/// The bytes within 0.6 of a step, as fractions.
fn round_to_byte(value: Span) -> Span {
    Span { low: (value.low * 255.0 - 0.6).ceil() / 255.0, high: (value.high * 255.0 + 0.6).floor() / 255.0 }
}

/// What a colour target may hold once it is given a colour.
pub fn store_color(format: Format, color: [Span; 4]) -> [Span; 4] {
    std::array::from_fn(|channel| {
        let value = color[channel];
        match format {
            _ if channel >= channel_count(format) => [Span::ZERO, Span::ONE][channel / 3],
            Format::Rgba8Srgb if channel < 3 => {
                round_to_byte(value.clamp(0.0, 1.0).map(srgb_encode)).map(srgb_decode)
            }
            _ if is_unorm(format) => round_to_byte(value.clamp(0.0, 1.0)),
            Format::R16Float | Format::Rgba16Float => value.widen(value.magnitude() / 1024.0 + 1e-7),
            _ => value.widen(value.magnitude() * 2e-7 + 1e-30),
        }
    })
}

/// What a device may read from a stored colour: decoding sRGB may be off by half a step.
pub fn load_color(format: Format, color: [Span; 4]) -> [Span; 4] {
    std::array::from_fn(|channel| match color[channel] {
        value if format != Format::Rgba8Srgb || channel == 3 => value,
        value => value.map(srgb_encode).widen(0.5 / 255.0).clamp(0.0, 1.0).map(srgb_decode),
    })
}

pub fn store_depth(format: Format, depth: Span) -> Span {
    match format {
        Format::Depth24Stencil8 => depth.map(|depth| (depth * DEPTH24_STEPS).round() / DEPTH24_STEPS),
        _ => depth.map(|depth| f64::from(depth as f32)),
    }
}
