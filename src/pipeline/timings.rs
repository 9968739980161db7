//! The time that a pass spends in each stage.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

/// From [`Pass::run_timed`](crate::Pass::run_timed). Each stage's time is summed over the threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// From start to end, by the clock.
    pub total: Duration,
    /// The part of that in which the work was shared among threads.
    pub shared: Duration,
    /// Assembly, the vertex function, culling and clipping; and all the shading of small points and lines.
    pub geometry: Duration,
    /// Sorting primitives into tiles.
    pub binning: Duration,
    /// Set-up, coverage, and the depth and stencil tests that run early.
    pub raster: Duration,
    /// Interpolation, the pixel function, late tests and blending.
    pub shading: Duration,
    /// Clearing, loading, resolving and storing tiles.
    pub memory: Duration,
}

impl AddAssign for Timings {
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.shared += other.shared;
        self.geometry += other.geometry;
        self.binning += other.binning;
        self.raster += other.raster;
        self.shading += other.shading;
        self.memory += other.memory;
    }
}

/// One thread's stopwatch, which never reads the clock unless it was started.
#[derive(Default)]
pub(crate) struct StageTimer {
    since: Option<Instant>,
    pub timings: Timings,
}

impl StageTimer {
    pub fn new(is_started: bool) -> Self {
        Self { since: is_started.then(Instant::now), timings: Timings::default() }
    }

    /// Charges the time since the last lap to a stage.
    pub fn lap(&mut self, stage: fn(&mut Timings) -> &mut Duration) {
        if let Some(since) = &mut self.since {
            let now = Instant::now();
            *stage(&mut self.timings) += now - std::mem::replace(since, now);
        }
    }
}
