//! From premultiplied alpha, which blending and resolving leave, to the straight alpha of picture files.

use rayon::prelude::*;

use super::format::Format;
use crate::simd::{Cpu, I32, LANES, Row, dispatch, four};

/// Fewer bytes than this are not worth another thread's time.
const BYTES_PER_TASK: usize = 1 << 20;

/// Divides the colour of each RGBA pixel by its alpha, in linear light if `is_srgb`.
///
/// Without this, a picture drawn over a transparent background has dark rims.
pub fn unpremultiply(rgba: &mut [u8], is_srgb: bool) {
    let format = if is_srgb { Format::Rgba8Srgb } else { Format::Rgba8 };
    rgba.par_chunks_mut(BYTES_PER_TASK).for_each(|bytes| {
        dispatch!(Cpu::best(), S => for bytes in bytes.chunks_mut(LANES * 4) {
            let mut row = Row::ZERO;
            bytemuck::bytes_of_mut(&mut row)[..bytes.len()].copy_from_slice(bytes);
            let words: I32<S> = row.int();
            let is_partial = (words.shr_unsigned(24) - 1).below(254);
            if is_partial.any() {
                let color = format.decode([words; 4]);
                let straight = format.encode(four!(|i| if i < 3 { color[i] / color[3] } else { color[3] }))[0];
                bytes.copy_from_slice(&bytemuck::bytes_of(&words.replace(is_partial, straight).row())[..bytes.len()]);
            }
        });
    });
}
