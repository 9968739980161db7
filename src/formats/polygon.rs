//! Polygons and strips, as triangles.

use glam::DVec3;

use super::error::Result;
use super::limits;

/// Ear clipping takes quadratic time on a tangled outline.
const MOST_CONCAVE_CORNERS: u64 = 32_768;

/// Cuts polygons into triangles that wind as they do.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: earcut::Earcut<f64>,
    points: Vec<DVec3>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// The corners of the triangles, as indices in `points`. The polygon may be concave.
    #[inline]
    pub fn run(&mut self, points: impl ExactSizeIterator<Item = DVec3>) -> Result<&[u32]> {
        Ok(match points.len() {
            0..3 => &[],
            3 => &[0, 1, 2],
            _ => {
                self.points.clear();
                self.points.extend(points);
                self.cut()?;
                &self.corners
            }
        })
    }

    fn cut(&mut self) -> Result<()> {
        let Self { earcut, points, corners } = self;
        let (count, first) = (points.len(), points[0]);
        let normal: DVec3 = points.windows(2).map(|pair| (pair[0] - first).cross(pair[1] - first)).sum();
        let bend = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[b]).dot(normal);
        corners.clear();
        match normal.try_normalize() {
            Some(unit) if (0..count).any(|at| bend([at, (at + 1) % count, (at + 2) % count]) < 0.0) => {
                limits::check("corners of a concave face", count as u64, MOST_CONCAVE_CORNERS)?;
                let (across, up) = unit.any_orthonormal_pair();
                earcut.earcut(
                    points.iter().map(|&point| [(point - first).dot(across), (point - first).dot(up)]),
                    &[],
                    corners,
                );
                for triangle in corners.as_chunks_mut::<3>().0 {
                    if bend(triangle.map(|corner| corner as usize)) < 0.0 {
                        triangle.swap(1, 2);
                    }
                }
            }
            _ => corners.extend((2..count as u32).flat_map(|last| [0, last - 1, last])),
        }
        Ok(())
    }
}

/// The triangles of a strip, all wound as the first.
pub(super) fn strip_triangles(strip: &[u32]) -> impl Iterator<Item = u32> {
    strip.windows(3).enumerate().flat_map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]])
}
