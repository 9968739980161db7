//! BC1 to BC7. Blocks are decoded when they are written, so they are sampled as quickly as plain texels.

use super::format::{Format, Numeric};

/// The 4x4 texels of one block, in rows, in the [decompressed](Format::decompressed) format.
pub(super) fn decode_block(format: Format, block: &[u8]) -> [u8; 16 * 8] {
    let mut texels = [0; 16 * 8];
    match format.with_srgb(false) {
        Format::Bc1 => bcdec_rs::bc1(block, &mut texels, 16),
        Format::Bc2 => bcdec_rs::bc2(block, &mut texels, 16),
        Format::Bc3 => bcdec_rs::bc3(block, &mut texels, 16),
        Format::Bc7 => bcdec_rs::bc7(block, &mut texels, 16),
        Format::Bc6hUfloat | Format::Bc6hFloat => {
            const ONE: u16 = 0x3c00;
            let mut halves = [[0; 3]; 16];
            bcdec_rs::bc6h_half(block, halves.as_flattened_mut(), 12, format == Format::Bc6hFloat);
            let halves = halves.map(|[red, green, blue]| [red, green, blue, ONE].map(u16::to_le_bytes));
            texels = bytemuck::cast(halves);
        }
        // Direct3D asks for these to be interpolated at 16 bits.
        _ => {
            let (is_signed, mut values) = (format.numeric() == Numeric::Snorm, [0.0; 32]);
            let decode = if format.channels() == 1 { bcdec_rs::bc4_float } else { bcdec_rs::bc5_float };
            decode(block, &mut values, 4 * format.channels(), is_signed);
            let scale = if is_signed { 32_767.0 } else { 65_535.0 };
            for (channel, value) in texels.as_chunks_mut().0.iter_mut().zip(values) {
                *channel = ((value * scale).round_ties_even() as i32 as u16).to_le_bytes();
            }
        }
    }
    texels
}

/// The texels of a box that blocks cover, in rows with no padding.
pub(super) fn decompress(format: Format, [width, height, layers]: [usize; 3], blocks: &[u8]) -> Vec<u8> {
    let size = format.decompressed().texel_bytes();
    let across = width.div_ceil(4);
    let down = height.div_ceil(4);
    let mut texels = vec![0; width * height * layers * size];
    for (index, block) in blocks.chunks_exact(format.texel_bytes()).enumerate() {
        let left = index % across * 4;
        let top = index / across % down * 4;
        let layer = index / across / down;
        let (decoded, length) = (decode_block(format, block), (width - left).min(4) * size);
        for (y, row) in (top..height.min(top + 4)).zip(decoded.chunks_exact(4 * size)) {
            texels[((layer * height + y) * width + left) * size..][..length].copy_from_slice(&row[..length]);
        }
    }
    texels
}
