//! Fitting a camera to the posed vertices of a scene.

use glam::{DMat3, DVec3};

use super::geometry::posed;
use super::{Bounds, Camera, Orbit, Projection, Scene, View};

/// How much of the picture's width or height a framed scene fills.
const FILL: f64 = 0.92;
/// The least ratio of near to far that leaves a 32-bit depth buffer useful.
const LEAST_NEAR: f64 = 1e-4;

impl Scene {
    /// For each direction, the greatest dot product with a drawn vertex, measured from `origin`.
    fn reach<const N: usize>(&self, origin: DVec3, directions: [DVec3; N]) -> Option<[f64; N]> {
        let greater = |a: [f64; N], b: [f64; N]| std::array::from_fn(|i| a[i].max(b[i]));
        let stretches = self.walk(|farthest: &mut Option<[f64; N]>, visit| {
            for part in &visit.object.parts {
                let (mesh, world_from_mesh) = posed(self, &visit, &part.mesh);
                let local = directions.map(|direction| world_from_mesh.matrix3.transpose() * direction);
                let reach = mesh.reach(local);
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

    fn bounds_along(&self, origin: DVec3, axes: DMat3) -> Option<Bounds> {
        let DMat3 { x_axis, y_axis, z_axis } = axes;
        let reach = self.reach(origin, [-x_axis, -y_axis, -z_axis, x_axis, y_axis, z_axis])?;
        Some(Bounds { min: -DVec3::from_slice(&reach), max: DVec3::from_slice(&reach[3..]) })
    }

    /// The box around every posed vertex that is drawn, if there is one.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds_along(DVec3::ZERO, DMat3::IDENTITY)
    }

    /// Sets an orbit's target and distance, and an orthographic camera's height, so that the scene
    /// just fills a picture of this size. Returns false, changing nothing, if the scene is empty.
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
        let Some([left, right, below, above, nearest, farthest]) =
            self.reach(DVec3::ZERO, [sides[0], sides[1], sides[2], sides[3], -z_axis, z_axis])
        else {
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

    /// The view with its near and far distances drawn in around the scene.
    #[must_use]
    pub fn fit_depth(&self, mut view: View) -> View {
        if let Some(bounds) =
            self.bounds_along(view.world_from_view.translation, view.world_from_view.matrix3)
        {
            view.fit_depth_to(bounds.min.z, bounds.max.z, bounds.size().length());
        }
        view
    }
}

impl View {
    /// With its near and far distances drawn in around a box: quicker than [`Scene::fit_depth`].
    #[must_use]
    pub fn around(mut self, bounds: Bounds) -> Self {
        let bounds = bounds.transformed(self.view_from_world());
        self.fit_depth_to(bounds.min.z, bounds.max.z, bounds.size().length());
        self
    }

    fn fit_depth_to(&mut self, nearest: f64, farthest: f64, size: f64) {
        let margin = (size.max(farthest.abs()) * 0.01).max(1e-30);
        let (mut near, mut far) = (nearest - margin, farthest + margin);
        if self.camera.has_perspective() {
            far = far.max(margin);
            near = near.max(far * LEAST_NEAR);
        }
        self.camera = self.camera.with_range(near as f32, far as f32);
    }
}
