//! Thin glass: what lies behind it is filtered by its colour, and its own reflections are added.

use super::lights::Lighting;
use super::surface::{BoundSurface, SurfaceVaryings};
use crate::prelude::*;

use BlendFactor::{InvDestAlpha, InvSrcAlpha, One, SrcColor, Zero};

/// Multiplies what has been drawn by the transmittance.
pub(super) const FILTER: Blend =
    Blend { color: BlendEquation::add(Zero, SrcColor), alpha: BlendEquation::add(One, InvSrcAlpha) };
/// One alpha cannot tint a transparent background. Drawn first, this makes glass over it look as it
/// would over white.
pub(super) const BACKLIGHT: Blend =
    Blend { color: BlendEquation::add(InvDestAlpha, One), alpha: BlendEquation::add(Zero, One) };
/// Adds the reflections, which are as opaque as they are bright.
pub(super) const REFLECT: Blend = Blend {
    color: BlendEquation::add(One, One),
    alpha: BlendEquation { src: One, dest: One, op: BlendOp::Max },
};

pub(super) struct Transmittance<'a> {
    pub surface: BoundSurface<'a>,
    pub lighting: &'a Lighting<'a>,
    /// Whether it is for [`BACKLIGHT`] rather than [`FILTER`].
    pub is_backlight: bool,
}

shader!(
    impl Shader for Transmittance<'_> {
        type Varyings<L: Lanes> = SurfaceVaryings<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, SurfaceVaryings<L>) {
            self.surface.vertex(vertex)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, point: SurfaceVaryings<L>) -> Float4<L> {
            let brdf_inputs = self.surface.brdf_inputs(&point, self.surface.base.color(pixel, point.tint));
            let grazing = 1.0 - self.surface.normal(pixel, &point).dot(self.lighting.to_eye(point.frame.position)).abs();
            let entering = (1.0 - brdf_inputs.dielectric) * (1.0 - (grazing * grazing) * (grazing * grazing) * grazing);
            let passed = Float3::splat(1.0).lerp(brdf_inputs.transmitted * entering, brdf_inputs.alpha).saturate();
            let grey = passed.min_element();
            (if self.is_backlight { (passed - grey) / passed.max(1e-6) } else { passed }).extend(1.0 - grey)
        }
    }
);
