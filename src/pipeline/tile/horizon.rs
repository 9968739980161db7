//! Hierarchical depth: the farthest depth in each block, behind which a primitive need not be visited.

use super::planes::{BLOCKS, Plane};
use super::setup::Setup;
use crate::pile::Pile;
use crate::pipeline::class::Class;
use crate::simd::{I32, Isa, LANES, gather};

/// Keeping the bounds exact would cost more than it saves, so they are found again after this many visits.
const VISITS_BETWEEN_SURVEYS: usize = 320;

pub(super) struct Horizon {
    /// No depth in each block is greater. As bits, they sort as the floats do.
    farthest: [u32; BLOCKS],
    /// The least of those.
    nearest: i32,
    visits: usize,
}

impl Default for Horizon {
    fn default() -> Self {
        Self { farthest: [0; _], nearest: i32::MAX, visits: 0 }
    }
}

impl Horizon {
    /// For when depths may have risen.
    pub fn forget(&mut self) {
        (self.nearest, self.visits) = (i32::MAX, 0);
    }

    #[inline(always)]
    pub fn applies(&self, class: &Class) -> bool {
        class.early_tests().is_some_and(|tests| tests.is_plain() && tests.rejects_farther())
    }

    /// Drops the visits that cannot pass the depth test.
    #[inline(always)]
    pub fn sift<S: Isa>(&mut self, setup: &Setup, visits: &mut Pile<u32>, planes: &[Plane]) {
        if self.visits >= VISITS_BETWEEN_SURVEYS {
            self.survey::<S>(planes);
        }
        let (least, count) = (setup.least_depths(), visits.len());
        if least.int::<S>().gt(self.nearest).bits() & setup.live != 0 {
            visits.room(LANES);
            visits.clear();
            for first in (0..count).step_by(LANES) {
                let listed = I32::<S>::load(&visits.padded()[first..]);
                let farthest = gather(&self.farthest, listed & (BLOCKS as i32 - 1));
                let is_hidden = (listed >> BLOCKS.ilog2() & 15).look_up(least).gt(farthest);
                visits.push_lanes(
                    listed,
                    !is_hidden.bits() & (u16::MAX >> LANES.saturating_sub(count - first)),
                );
            }
        }
        self.visits += visits.len();
    }

    #[inline(always)]
    fn survey<S: Isa>(&mut self, planes: &[Plane]) {
        for (block, farthest) in self.farthest.iter_mut().enumerate() {
            let mut depths = I32::<S>::splat(0);
            for plane in planes {
                depths = depths.max(plane[block].int());
            }
            *farthest = depths.greatest() as u32;
        }
        (self.nearest, self.visits) =
            (self.farthest.iter().fold(i32::MAX, |least, &bits| least.min(bits as i32)), 0);
    }
}
