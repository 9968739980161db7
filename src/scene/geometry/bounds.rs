//! Boxes along the axes.

use glam::{DAffine3, DVec3};

/// A sample of this many points shows where most of a cloud lies.
const SAMPLE_SIZE: usize = 1 << 14;

/// The points from `min` to `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: DVec3,
    /// The greatest.
    pub max: DVec3,
}

impl Bounds {
    /// The box around the finite points, if there are any.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let finite = points.into_iter().filter(|point| point.is_finite());
        finite.map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// Tukey's fences about `count` points: outliers are outside. On each axis, `share` of the points
    /// are trimmed from either end, and a margin is added. Too few points have no outliers.
    pub(super) fn fences(count: usize, point: impl Fn(usize) -> DVec3, share: f64) -> Option<Self> {
        // A golden-ratio sequence, since an even stride could follow one column of a scan.
        let scattered =
            |step: u64| ((step.wrapping_mul(0x9e37_79b9_7f4a_7c15) as u128 * count as u128) >> 64) as usize;
        let index = |step: usize| if count <= SAMPLE_SIZE { step } else { scattered(step as u64) };
        let mut sample: Vec<DVec3> = (0..count.min(SAMPLE_SIZE)).map(index).map(point).collect();
        sample.retain(|point| point.is_finite());
        let ranks = Some((sample.len() as f64 * share) as usize)
            .filter(|&rank| rank > 0)
            .map(|rank| [rank, sample.len() - 1 - rank])?;
        let [min, max] =
            ranks.map(|rank| {
                DVec3::from([0, 1, 2].map(|axis| {
                    sample.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
                }))
            });
        let margin = (max - min).max_element() / 2.0;
        (margin > 0.0).then_some(Self { min: min - margin, max: max + margin })
    }

    pub(super) fn contains(self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Its middle.
    pub fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Its width, height and depth.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// The box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box around this one after a transform.
    #[must_use]
    #[inline]
    pub fn transformed(self, matrix: DAffine3) -> Self {
        let center = matrix.transform_point3(self.center());
        let half = matrix.matrix3.abs() * self.size() / 2.0;
        Self { min: center - half, max: center + half }
    }

    /// Its eight corners.
    pub fn corners(self) -> [DVec3; 8] {
        let bits = |corner: usize| [1, 2, 4].map(|bit| corner & bit != 0).into();
        std::array::from_fn(|corner| DVec3::select(bits(corner), self.max, self.min))
    }
}
