//! Choosing near and far distances that cut nothing off.

use glam::DVec3;
use rayon::prelude::*;

use super::{Bounds, Projection, Scene, View};
use super::{geometry::Outliers, pose::Pose};

/// The ratio of near to far for a camera among the scene's surfaces, unless one is nearer than that.
const USUAL_NEAR: f64 = 1e-4;
/// The ratio for a camera that all but touches one.
const LEAST_NEAR: f64 = 1e-9;
/// The widest picture that is allowed for, as width over height.
const WIDEST: f64 = 4.0;
/// Fewer primitives than this are not worth another thread's time.
const PRIMITIVES_PER_TASK: usize = 1 << 14;

impl Scene {
    /// The view with its near and far distances drawn in around the scene.
    #[must_use]
    pub fn fit_depth(&self, view: View) -> View {
        let bounds = self.bounds_along(
            view.world_from_view.translation,
            view.world_from_view.matrix3,
            Outliers::Included,
        );
        bounds.map_or(view, |bounds| self.fit_near(view.spanning(bounds), bounds))
    }

    /// The same, given a box around the scene. It is quicker while the camera is outside that box.
    #[must_use]
    pub fn fit_depth_within(&self, view: View, bounds: Bounds) -> View {
        self.fit_near(view.around(bounds), bounds.transformed(view.view_from_world()))
    }

    /// Brings the near plane closer if a primitive could be seen in front of it. `bounds` is in view space.
    fn fit_near(&self, mut view: View, bounds: Bounds) -> View {
        let (near, far) = (f64::from(view.camera.near), f64::from(view.camera.far));
        if let Projection::Perspective { fov_y } = view.camera.projection
            && bounds.min.z < near
        {
            // Distance over depth, at a corner of the picture.
            let secant = libm::hypot(1.0, libm::tan(f64::from(fov_y) / 2.0) * libm::hypot(1.0, WIDEST));
            if let Some(distance) = self.nearest_within(&view, near * secant) {
                view.camera.near = (distance / secant).max(far * LEAST_NEAR) as f32;
            }
        }
        view
    }

    /// The distance to the nearest primitive that is not behind the camera, if it is less than `limit`.
    fn nearest_within(&self, view: &View, limit: f64) -> Option<f64> {
        let (pose, view_from_world) = (Pose::of(self), view.view_from_world());
        let is_close = |Bounds { min, max }: Bounds| {
            max.z > 0.0 && min.max(-max).max(DVec3::ZERO).length_squared() < limit * limit
        };
        let found = self.walk(|found: &mut Vec<f64>, visit| {
            for part in &visit.object.parts {
                let (mesh, world_from_mesh) = pose.mesh(&visit, &part.mesh);
                let view_from_mesh = view_from_world * world_from_mesh;
                if !is_close(mesh.local_bounds.transformed(view_from_mesh)) {
                    continue;
                }
                let point =
                    |index: u32| view_from_mesh.transform_point3(mesh.positions()[index as usize].into());
                let distance = |corners: &[u32]| {
                    // Lines and points are triangles with corners in common.
                    let corners = [0, corners.len() / 2, corners.len() - 1].map(|at| point(corners[at]));
                    Bounds::around(corners).filter(|bounds| is_close(*bounds))?;
                    distance_from_origin(corners)
                };
                for run in mesh.vertex_order().split(|&index| index == u32::MAX) {
                    let primitives =
                        run.par_windows(mesh.topology().corners()).step_by(mesh.topology().step());
                    found.extend(
                        primitives
                            .with_min_len(PRIMITIVES_PER_TASK)
                            .filter_map(distance)
                            .reduce_with(f64::min),
                    );
                }
            }
        });
        found.into_iter().flatten().reduce(f64::min).filter(|&distance| distance < limit)
    }
}

/// Nothing for a triangle that is edge on to the origin, since it covers no pixel.
fn distance_from_origin([a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (edges, size) = ([(a, b), (b, c), (c, a)], a.length() + b.length() + c.length());
    if let Some(normal) = (b - a).cross(c - a).try_normalize() {
        let height = normal.dot(a).abs();
        if height < size * 1e-12 {
            return None;
        }
        if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) >= 0.0) {
            return Some(height);
        }
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        let share = from.dot(from - to) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        from.lerp(to, share.clamp(0.0, 1.0)).length()
    };
    edges.into_iter().map(to_edge).reduce(f64::min).filter(|&distance| distance > 0.0)
}

impl View {
    /// With its near and far distances drawn in around a box. From inside the box, near is a
    /// ten-thousandth of far; [`Scene::fit_depth`] also allows for what is nearer.
    #[must_use]
    pub fn around(self, bounds: Bounds) -> Self {
        self.spanning(bounds.transformed(self.view_from_world()))
    }

    /// The same for a box in view space.
    fn spanning(self, bounds: Bounds) -> Self {
        let margin = (bounds.size().length().max(bounds.max.z.abs()) * 0.01).max(1e-30);
        let (mut near, mut far) = (bounds.min.z - margin, bounds.max.z + margin);
        if self.camera.has_perspective() {
            far = far.max(margin);
            near = near.max(far * USUAL_NEAR);
        }
        Self { camera: self.camera.with_range(near as f32, far as f32), ..self }
    }
}
