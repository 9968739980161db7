//! Fitting a camera to the posed vertices of a scene.

use glam::{DMat3, DVec3};

use super::transform::facing;
use super::{Bounds, Camera, Orbit, Projection, Scene};
use super::{geometry::Outliers, pose::Pose};

/// How much of the picture's width or height a framed scene fills.
const FILL: f64 = 0.92;
/// A flat scene is seen edge on if the cosine between its normal and the line of sight is less than this.
const EDGE_ON: f64 = 0.25;
/// A scene is flat if its thickness is less than this share of its width.
const FLATNESS: f64 = 0.02;
/// About this many meshes, and primitives of each, serve to find a scene's plane.
const SAMPLE_SIZE: usize = 64;

impl Scene {
    /// For each direction, the greatest dot product with a drawn vertex, measured from `origin`.
    fn reach<const N: usize>(
        &self,
        origin: DVec3,
        directions: [DVec3; N],
        outliers: Outliers,
    ) -> Option<[f64; N]> {
        let greater = |a: [f64; N], b: [f64; N]| std::array::from_fn(|i| a[i].max(b[i]));
        let pose = Pose::of(self);
        let stretches = self.walk(|farthest: &mut Option<[f64; N]>, visit| {
            for part in &visit.object.parts {
                let (mesh, world_from_mesh) = pose.mesh(&visit, &part.mesh);
                let local = directions.map(|direction| world_from_mesh.matrix3.transpose() * direction);
                let reach = mesh.reach(local, outliers);
                let reach = std::array::from_fn(|i| {
                    reach[i] + directions[i].dot(world_from_mesh.translation - origin)
                });
                if reach.iter().all(|distance| distance.is_finite()) {
                    *farthest = Some(greater(farthest.unwrap_or(reach), reach));
                }
            }
        });
        stretches.into_iter().flatten().reduce(greater)
    }

    pub(super) fn bounds_along(&self, origin: DVec3, axes: DMat3, outliers: Outliers) -> Option<Bounds> {
        let DMat3 { x_axis, y_axis, z_axis } = axes;
        let reach = self.reach(origin, [-x_axis, -y_axis, -z_axis, x_axis, y_axis, z_axis], outliers)?;
        Some(Bounds { min: -DVec3::from_slice(&reach), max: DVec3::from_slice(&reach[3..]) })
    }

    /// The box around every posed vertex that is drawn, if there is one.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds_along(DVec3::ZERO, DMat3::IDENTITY, Outliers::Included)
    }

    /// The same, but for the few points that lie far from the rest of a point cloud.
    pub fn bounds_without_outliers(&self) -> Option<Bounds> {
        self.bounds_along(DVec3::ZERO, DMat3::IDENTITY, Outliers::Ignored)
    }

    /// Turns an orbit towards the scene's front if the scene is flat and the orbit sees it edge on.
    pub fn avoid_edge_on(&self, orbit: &mut Orbit) {
        let backwards = -orbit.axes().z_axis;
        if let Some(normal) =
            self.plane_normal(backwards).filter(|normal| normal.dot(backwards).abs() < EDGE_ON)
            && let Some(bounds) = self.bounds_along(DVec3::ZERO, facing(normal, backwards), Outliers::Ignored)
            && bounds.size().z < bounds.size().max_element() * FLATNESS
        {
            let Orbit { azimuth, elevation, .. } =
                Orbit::through(normal + backwards / 2.0, DVec3::ZERO, orbit.up);
            (orbit.azimuth, orbit.elevation) = (azimuth, elevation);
        }
    }

    /// The normal, on the side that its triangles face, of a plane that a sample of the scene nearly lies in.
    /// Of the planes through a straight line, it takes the one that best faces `backwards`.
    fn plane_normal(&self, backwards: DVec3) -> Option<DVec3> {
        let pose = Pose::of(self);
        let mut points = Vec::new();
        let mut front = DVec3::ZERO;
        let visits = self
            .walk(|visits: &mut Vec<_>, visit| {
                visits.extend(visit.object.parts.iter().map(|part| (visit, part)))
            })
            .concat();
        for (visit, part) in visits.iter().step_by(visits.len() / SAMPLE_SIZE + 1) {
            let (mesh, world_from_mesh) = pose.mesh(visit, &part.mesh);
            let (count, topology) = (mesh.primitive_count(), mesh.topology());
            for primitive in (0..count).step_by(count / SAMPLE_SIZE + 1) {
                let start = points.len();
                let corners = (0..topology.corners())
                    .filter_map(|corner| mesh.vertex_at(primitive * topology.step() + corner));
                points.extend(
                    corners
                        .map(|corner| world_from_mesh.transform_point3(corner.into()))
                        .filter(|point| point.is_finite()),
                );
                if let [a, b, c] = points[start..] {
                    front += (b - a).cross(c - a) * world_from_mesh.matrix3.determinant().signum();
                }
            }
        }
        let first = *points.first()?;
        let longest = |part: &dyn Fn(DVec3) -> DVec3| {
            points
                .iter()
                .map(|&point| part(point - first))
                .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        };
        let length = longest(&|offset| offset)?;
        let along = length.try_normalize()?;
        let width = longest(&|offset| offset.reject_from_normalized(along))?;
        let normal = if width.length() > length.length() * 1e-6 {
            along.cross(width).normalize()
        } else {
            backwards.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector())
        };
        let front = front.dot(normal);
        let is_flat = longest(&|offset| normal * offset.dot(normal))?.length() < length.length() * FLATNESS;
        is_flat.then(|| normal * if front == 0.0 { normal.dot(backwards) } else { front }.signum())
    }

    /// Sets an orbit's target and distance, and an orthographic camera's height, so that the scene
    /// just fills a picture of this size, a point cloud's outliers aside. Returns false, changing nothing,
    /// if the scene is empty.
    pub fn frame(&self, orbit: &mut Orbit, camera: &mut Camera, size: [u32; 2]) -> bool {
        let (axes, aspect) = (orbit.axes(), f64::from(size[0]) / f64::from(size[1]));
        let slope = if camera.has_perspective() { camera.half_height(size) * FILL } else { 0.0 };
        // The outward normals of the four sides of the view, and of its two ends.
        let (DMat3 { x_axis, y_axis, z_axis }, wide) = (axes, slope * aspect);
        let sides = [
            -x_axis - z_axis * wide,
            x_axis - z_axis * wide,
            -y_axis - z_axis * slope,
            y_axis - z_axis * slope,
        ];
        let Some([left, right, below, above, nearest, farthest]) = self.reach(
            DVec3::ZERO,
            [sides[0], sides[1], sides[2], sides[3], -z_axis, z_axis],
            Outliers::Ignored,
        ) else {
            return false;
        };
        let (middle, depth) = ((farthest - nearest) / 2.0, farthest + nearest);
        orbit.target = axes * DVec3::new((right - left) / 2.0, (above - below) / 2.0, middle);
        // What rounding leaves of a size that is really zero.
        let noise = orbit.target.length() * 1e-13;
        let distance = if camera.has_perspective() {
            middle + ((left + right) / (2.0 * wide)).max((below + above) / (2.0 * slope))
        } else {
            let height = (below + above).max((left + right) / aspect) / FILL;
            camera.projection =
                Projection::Orthographic { height: if height > noise { height as f32 } else { 1.0 } };
            height * 2.0 + depth
        };
        // A line seen end on, or a single point, has no width to fit.
        orbit.distance =
            Some(distance.max(depth * 0.55)).filter(|&distance| distance > noise).unwrap_or(noise.max(1.0));
        true
    }
}
