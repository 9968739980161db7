//! Hierarchical depth: the farthest depth in each block, behind which a primitive need not be rasterized.
//!
//! Depths are kept as keys that rise with distance: the tile buffer's words, inverted if depth is reversed.

use super::setup::Setup;
use crate::pipeline::pipeline_state::DepthStencilTest;
use crate::pipeline::tile::{BLOCKS, Plane};
use crate::scratch::ScratchVec;
use crate::simd::{I32, Isa, LANES, gather};
use crate::texture::Compare;

/// Keeping the bounds exact would cost more than it saves, so they are found again after this many blocks.
const BLOCKS_BETWEEN_REBUILDS: usize = 320;

pub(crate) struct HiZ {
    /// No key in each block is greater.
    farthest: [u32; BLOCKS],
    /// The least of those.
    nearest: i32,
    is_reversed: bool,
    blocks_since_rebuild: usize,
}

impl Default for HiZ {
    fn default() -> Self {
        Self { farthest: [0; _], nearest: i32::MAX, is_reversed: false, blocks_since_rebuild: 0 }
    }
}

impl HiZ {
    /// Drops the bounds.
    pub fn invalidate(&mut self) {
        (self.nearest, self.blocks_since_rebuild) = (i32::MAX, 0);
    }

    /// Comes before each use of a depth test, which may move depths in either direction.
    pub fn prepare(&mut self, tests: &DepthStencilTest) {
        let is_reversed = match tests.func {
            Compare::Less | Compare::LessEqual => false,
            Compare::Greater | Compare::GreaterEqual => true,
            Compare::Always | Compare::NotEqual if tests.writes_depth => return self.invalidate(),
            _ => return,
        };
        if std::mem::replace(&mut self.is_reversed, is_reversed) != is_reversed {
            self.invalidate();
        }
    }

    #[inline(always)]
    pub fn serves(tests: &DepthStencilTest) -> bool {
        !matches!(tests.func, Compare::Always | Compare::NotEqual) && tests.failure_has_no_effect()
    }

    #[inline(always)]
    fn key<S: Isa>(&self, depth: I32<S>) -> I32<S> {
        depth ^ -i32::from(self.is_reversed)
    }

    /// Drops the listed blocks that cannot pass the depth test.
    #[inline(always)]
    pub fn cull<S: Isa>(
        &mut self,
        tests: &DepthStencilTest,
        setup: &Setup,
        blocks: &mut ScratchVec<u32>,
        planes: &[Plane],
    ) {
        if self.blocks_since_rebuild >= BLOCKS_BETWEEN_REBUILDS {
            self.rebuild::<S>(planes);
        }
        let [least, greatest] = setup.depth_bounds::<S>();
        let nearest = self.key(tests.quantize(if self.is_reversed { greatest } else { least }));
        if nearest.gt(self.nearest).bits() & setup.live != 0 {
            let (nearest, count) = (nearest.row(), blocks.len());
            blocks.spare(LANES);
            blocks.clear();
            for first in (0..count).step_by(LANES) {
                let listed = I32::<S>::load(&blocks.padded()[first..]);
                let farthest = gather(&self.farthest, listed & (BLOCKS as i32 - 1));
                let is_hidden = (listed >> BLOCKS.ilog2() & 15).look_up(&nearest).gt(farthest);
                blocks.push_lanes(
                    listed,
                    !is_hidden.bits() & (u16::MAX >> LANES.saturating_sub(count - first)),
                );
            }
        }
        self.blocks_since_rebuild += blocks.len();
    }

    #[inline(always)]
    fn rebuild<S: Isa>(&mut self, planes: &[Plane]) {
        for block in 0..BLOCKS {
            let mut keys = I32::<S>::splat(i32::MIN);
            for plane in planes {
                keys = keys.max(self.key(plane[block].int()));
            }
            self.farthest[block] = keys.greatest() as u32;
        }
        self.nearest = self.farthest.iter().fold(i32::MAX, |least, &key| least.min(key as i32));
        self.blocks_since_rebuild = 0;
    }
}
