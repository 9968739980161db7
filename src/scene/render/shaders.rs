//! The built-in shaders: unlit and lit.

use std::f32::consts::FRAC_1_PI;

use super::ToneMap;
use super::brdf::Brdf;
use super::lights::Lighting;
use super::surface::{BaseColorInputs, BaseColorVaryings, BoundSurface, SurfaceVaryings};
use super::vertices::Vertices;
use crate::prelude::*;

/// The base colour alone.
pub(super) struct Unlit<'a> {
    pub vertices: Vertices<'a>,
    pub base: BaseColorInputs<'a>,
}

pub(super) struct Lit<'a> {
    pub surface: BoundSurface<'a>,
    pub lighting: &'a Lighting<'a>,
}

shader!(
    impl Shader for Unlit<'_> {
        type Varyings<L: Lanes> = BaseColorVaryings<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, BaseColorVaryings<L>) {
            (self.vertices.position(vertex).0, self.base.tint(vertex))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, tint: BaseColorVaryings<L>) -> Float4<L> {
            self.base.color(pixel, tint)
        }
    }

    impl Shader for Lit<'_> {
        type Varyings<L: Lanes> = SurfaceVaryings<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, SurfaceVaryings<L>) {
            self.surface.vertex(vertex)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, point: SurfaceVaryings<L>) -> Float4<L> {
            let surface = &self.surface;
            let lighting = self.lighting;
            let position = point.frame.position;
            // Roots and divisions come early, so that other work fills their wait.
            let mut directions = None;
            if lighting.environment.is_some() || !lighting.lights.is_empty() {
                directions = Some((surface.normal(pixel, &point), lighting.to_eye(position)));
            }
            let base = surface.base.color(pixel, point.tint);
            let brdf_inputs = surface.brdf_inputs(&point, base);
            let occlusion = surface.occlusion(&point);

            let mut color = base.xyz() * (occlusion * lighting.ambient);
            if let Some(emission) = surface.emission(&point) {
                color += emission;
            }
            if let Some((normal, to_eye)) = directions {
                let brdf = Brdf::new(brdf_inputs, normal, to_eye);
                if let Some(environment) = &lighting.environment {
                    color += environment.reflected(&brdf, position) * occlusion;
                }
                for light in &lighting.lights {
                    let to_light = light.vector_from(position);
                    let along_normal = normal.dot(to_light);
                    color = when!(pixel, along_normal.gt(0.0), color, {
                        let (inverse, strength) = light.attenuation(to_light);
                        let cosines = [along_normal * inverse, to_eye.dot(to_light) * inverse];
                        let strength = strength * light.visibility(position, normal) * cosines[0];
                        color + brdf.reflected(cosines, strength) * (light.color * FRAC_1_PI)
                    });
                }
            }
            if lighting.exposure != 1.0 {
                color *= lighting.exposure;
            }
            if lighting.tone_map == ToneMap::Neutral {
                color = neutral(color);
            }
            if surface.is_glass() {
                color = color.saturate() * brdf_inputs.alpha;
                return color.extend(color.max_element());
            }
            color.extend(brdf_inputs.alpha)
        }
    }

    /// Khronos PBR Neutral: takes off the Fresnel floor, then compresses and whitens what passes the knee.
    fn neutral<L: Lanes>(color: Float3<L>) -> Float3<L> {
        const KNEE: f32 = 0.76;
        let least = color.min_element().clamp(0.0, 0.08);
        let color = color - (least - least * least * 6.25);
        let peak = color.max_element().max(KNEE);
        let compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + (1.0 - 2.0 * KNEE));
        let whiteness = 1.0 - 1.0 / ((peak - compressed) * 0.15 + 1.0);
        (color * (compressed / peak)).lerp(compressed, whiteness)
    }
);
