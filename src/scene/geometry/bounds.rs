//! Boxes along the axes.

use glam::{DAffine3, DVec3};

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
        let (center, half) =
            (matrix.transform_point3(self.center()), matrix.matrix3.abs() * self.size() / 2.0);
        Self { min: center - half, max: center + half }
    }

    /// Its eight corners.
    pub fn corners(self) -> [DVec3; 8] {
        let bits = |corner: usize| [1, 2, 4].map(|bit| corner & bit != 0).into();
        std::array::from_fn(|corner| DVec3::select(bits(corner), self.max, self.min))
    }
}
