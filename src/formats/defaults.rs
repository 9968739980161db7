//! The material settings of a file that gives none.

use glam::{Vec3, vec3};

use crate::scene::{Material, Surface};
use crate::{AddressMode, CullMode, Sampler};

/// The colour of a model that has none: dark enough to stand out on a white page.
pub(super) const CLAY: Vec3 = vec3(0.52, 0.54, 0.58);

/// Textures repeat in every format, unless the file says otherwise.
pub(super) const REPEATING: Sampler = Sampler::TRILINEAR.with_address(AddressMode::Wrap);

/// The roughness of a model that gives none.
pub(super) const MATT: f32 = 0.55;

/// Points with no size of their own are this many pixels across.
const POINT_SIZE: f32 = 2.0;

/// A material that shows both sides, so that open and inside-out surfaces are seen.
pub(super) fn two_sided(surface: Surface) -> Material {
    let mut material = Material::from(surface).culling(CullMode::None);
    material.passes[0].state.rasterizer.point_size = POINT_SIZE;
    material
}
