//! Finds faces that lie back to back. Some writers give a sheet two materials that way, so each of the
//! two must show only from its own front.

use glam::DVec3;
use rayon::prelude::*;

/// A hash of a polygon's outline. It is the same from any first corner, and the reversed polygon's
/// differs only in the lowest bit.
pub(super) fn outline_key(corners: impl DoubleEndedIterator<Item = DVec3> + Clone) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    // Adding zero makes -0 and 0 one position.
    let hash =
        |point: DVec3| (point + 0.0).to_array().iter().fold(1, |hash, number| mix(hash ^ number.to_bits()));
    let mut previous = corners.clone().next_back().map_or(0, hash);
    let (mut forwards, mut backwards) = (0u64, 0u64);
    for next in corners.map(hash) {
        forwards = forwards.wrapping_add(mix(previous ^ next.rotate_left(29)));
        backwards = backwards.wrapping_add(mix(next ^ previous.rotate_left(29)));
        previous = next;
    }
    forwards.min(backwards) << 1 | u64::from(forwards < backwards)
}

/// The outlines that occur in both directions.
#[derive(Default)]
pub(super) struct Twins(Vec<u64>);

impl Twins {
    pub fn among(mut keys: Vec<u64>) -> Self {
        keys.par_sort_unstable();
        Self(keys.windows(2).filter(|pair| pair[0] ^ pair[1] == 1).map(|pair| pair[0]).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, corners: impl DoubleEndedIterator<Item = DVec3> + Clone) -> bool {
        !self.is_empty() && self.0.binary_search(&(outline_key(corners) & !1)).is_ok()
    }
}
