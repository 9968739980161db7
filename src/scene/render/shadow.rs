//! Shadow maps: where a light looks from, and how its depths are read.

use glam::{DAffine3, DMat4, DVec3};

use super::eye::Eye;
use crate::prelude::*;
use crate::scene::{Bounds, Camera, LightKind, View};

/// The width and height of each of `count` maps. Together they take at most 256 MiB, up to 16,384 of them.
pub(super) fn size(count: usize) -> [u32; 2] {
    let halvings = count.div_ceil(16).next_power_of_two().ilog2().div_ceil(2);
    [2048 >> halvings.min(5); 2]
}

/// The view from a light over `bounds`, which is in `eye`'s space. A point light has none.
pub(super) fn view_from(kind: LightKind, world: &DAffine3, bounds: Bounds, eye: &Eye) -> Option<View> {
    let mut view = View::through(Camera::default(), *world);
    let around = |view: &View, bounds: Bounds| {
        bounds.transformed(view.view_from_world() * eye.eye_from_world.inverse())
    };
    match kind {
        LightKind::Point => return None,
        LightKind::Spot { outer, .. } => view.camera = Camera::perspective((outer * 2.1).clamp(0.01, 3.0)),
        LightKind::Directional => {
            // Texels are spent only on what the camera can see, but anything may stand in the way.
            let (all, seen) = (around(&view, bounds), around(&view, within_sight(bounds, eye)));
            view.world_from_view.translation =
                view.world_from_view.transform_point3(seen.center().with_z(all.min.z));
            view.camera = Camera::orthographic(seen.size().truncate().max_element() as f32 * 1.01);
        }
    }
    let Bounds { min, max } = around(&view, bounds);
    let (far, margin) = (max.z as f32 * 1.01, (max - min).length() as f32 * 0.001);
    let near = if view.camera.has_perspective() { (min.z as f32).max(far * 0.002) } else { -margin };
    view.camera = view.camera.with_range(near, far + margin);
    view.camera.check().is_ok().then_some(view)
}

/// The part of a box in eye space that is not behind, beside or beyond the view.
fn within_sight(bounds: Bounds, eye: &Eye) -> Bounds {
    let [near, far] = [eye.view.camera.near, eye.view.camera.far].map(|depth| f64::from(depth) * eye.scale);
    let far = far.min(bounds.max.z);
    let half = (far * eye.lens.scale.w + eye.lens.offset.w) / eye.lens.scale.truncate().truncate();
    Bounds { min: bounds.min.max((-half).extend(near)), max: bounds.max.min(half.extend(far)) }
}

/// A drawn map.
#[derive(Clone, Copy)]
pub(super) struct Shadow<'a> {
    depths: &'a Texture,
    /// To the map's coordinates and depth, times w.
    map_from_eye: Mat4,
    /// The width of a texel in eye units, where w is 1.
    texel: f32,
}

impl<'a> Shadow<'a> {
    pub fn new(depths: &'a Texture, light: &Eye, eye: &Eye) -> Self {
        let map_from_clip = DMat4::from_translation(DVec3::new(0.5, 0.5, 0.0))
            * DMat4::from_scale(DVec3::new(0.5, -0.5, 1.0));
        let map_from_eye = map_from_clip
            * light.lens.matrix()
            * DMat4::from(light.eye_from_world * eye.eye_from_world.inverse());
        let texel = 2.0 / (light.lens.scale.y * f64::from(light.size[1])) * eye.scale / light.scale;
        Self { depths, map_from_eye: map_from_eye.as_mat4(), texel: texel as f32 }
    }
}

shader!(
    impl Shadow<'_> {
        /// The share of the light that reaches a point, softened over 3x3 texels.
        pub fn visibility<L: Lanes>(&self, point: Float3<L>, normal: Float3<L>) -> Float<L> {
            // Stepping off the surface keeps it from shadowing itself.
            let lift = (self.map_from_eye * point.extend(1.0)).w * (self.texel * 1.5);
            let in_map = self.map_from_eye * (point + normal * lift).extend(1.0);
            let in_map = in_map.xyz() / in_map.w;
            let mut sum = Float::splat(0.0);
            for corner in [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(-0.5, 0.5), vec2(0.5, 0.5)] {
                sum += self.depths.sample_compare(&Sampler::SHADOW, in_map.xy() + corner / self.depths.width() as f32, in_map.z);
            }
            sum * 0.25
        }
    }
);
