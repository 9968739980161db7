//! A second layout for byte textures that are filtered often: each texel beside the one below it.
//!
//! The four texels of a tap are then one load, not two. The results have the same bits.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Texture;
use crate::simd::LANES;

/// What all textures may spend on it. It is twice their size, and so pays only while it stays in cache.
const BUDGET_BYTES: usize = 24 << 20;
/// Making it costs about as much as it saves on this many taps for each texel.
const TAPS_PER_TEXEL: usize = 4;

static SPENT_BYTES: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
pub(super) struct Columns {
    /// Vectors of taps since the texture last changed.
    taps: AtomicUsize,
    /// Two words for each of the texture's. Empty if the budget was spent.
    words: OnceLock<Vec<u32>>,
}

impl Drop for Columns {
    fn drop(&mut self) {
        if let Some(words) = self.words.get() {
            SPENT_BYTES.fetch_sub(words.len() * 4, Relaxed);
        }
    }
}

impl Columns {
    /// Counts some vectors of taps, and gives the words if there are any by now. For each of the texture's
    /// own, they hold its low half with that of the texel below, and then their high halves.
    pub fn of(&self, texture: &Texture, taps: usize) -> Option<&[u32]> {
        if let Some(words) = self.words.get() {
            return Some(words.as_slice()).filter(|words| !words.is_empty());
        }
        let texels = texture.plane(0, 0).len();
        let (due, before) = (texels * TAPS_PER_TEXEL / LANES, self.taps.fetch_add(taps, Relaxed));
        // Only one thread gets here, and the others go on without it.
        if (before..before + taps).contains(&due) {
            let spend = |spent: usize| Some(spent + texels * 8).filter(|&sum| sum <= BUDGET_BYTES);
            let fits = SPENT_BYTES.fetch_update(Relaxed, Relaxed, spend).is_ok();
            self.words.get_or_init(|| if fits { interleave(texture) } else { Vec::new() });
        }
        None
    }
}

fn interleave(texture: &Texture) -> Vec<u32> {
    let words = texture.plane(0, 0);
    let mut columns = vec![[0; 2]; words.len()];
    for level in (0..texture.level_count()).map(|level| texture.level(level)) {
        for (layer, y) in (0..level.layers).flat_map(|layer| (0..level.height).map(move |y| (layer, y))) {
            // Only wrapping gives any weight to what is below the last row.
            let [upper, lower] =
                [y, (y + 1) % level.height].map(|y| &words[level.row(y, layer)..][..=level.width]);
            for (column, (upper, lower)) in
                columns[level.row(y, layer)..].iter_mut().zip(upper.iter().zip(lower))
            {
                *column = [upper & 0xffff | lower << 16, upper >> 16 | lower & !0xffff];
            }
        }
    }
    columns.into_flattened()
}
