//! The built-in shaders: unlit, and glTF 2.0's metallic-roughness model (its Appendix B).

use std::f32::consts::FRAC_1_PI;

use super::ToneMap;
use super::lights::Lighting;
use super::surface::{Base, BoundSurface, Finish, Point, Tint};
use super::vertices::Vertices;
use crate::prelude::*;

/// The base colour alone.
pub(super) struct Unlit<'a> {
    pub vertices: Vertices<'a>,
    pub base: Base<'a>,
}

pub(super) struct Lit<'a> {
    pub surface: BoundSurface<'a>,
    pub lighting: &'a Lighting<'a>,
}

/// Any smoother and a highlight would fall between pixels.
const LEAST_ROUGHNESS: f32 = 0.04;

shader!(
    impl Shader for Unlit<'_> {
        type Varyings<L: Lanes> = Tint<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Tint<L>) {
            (self.vertices.position(vertex).0, self.base.tint(vertex))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, tint: Tint<L>) -> Float4<L> {
            self.base.color(pixel, tint)
        }
    }

    impl Shader for Lit<'_> {
        type Varyings<L: Lanes> = Point<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Point<L>) {
            self.surface.vertex(vertex)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, point: Point<L>) -> Float4<L> {
            let (surface, lighting, position) = (&self.surface, self.lighting, point.place.position);
            // Roots and divisions come early, so that other work fills their wait.
            let mut directions = None;
            if lighting.surroundings.is_some() || !lighting.lamps.is_empty() {
                directions = Some((surface.normal(pixel, &point), lighting.to_eye(position)));
            }
            let base = surface.base.color(pixel, point.tint);
            let finish = surface.finish(&point, base);
            let openness = surface.openness(&point);

            let mut color = base.xyz() * (openness * lighting.ambient);
            if let Some(emission) = surface.emission(&point) {
                color += emission;
            }
            if let Some((normal, to_eye)) = directions {
                let brdf = Brdf::new(finish, normal, to_eye);
                if let Some(surroundings) = &lighting.surroundings {
                    color += surroundings.reflected(&brdf, position) * openness;
                }
                for lamp in &lighting.lamps {
                    let way = lamp.way_from(position);
                    let along_normal = normal.dot(way);
                    color = when!(pixel, along_normal.gt(0.0), color, {
                        let (inverse, strength) = lamp.arriving(way);
                        let cosines = [along_normal * inverse, to_eye.dot(way) * inverse];
                        let strength = strength * lamp.visibility(position, normal) * cosines[0];
                        color + brdf.reflected(cosines, strength) * (lamp.color * FRAC_1_PI)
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
                color = color.saturate() * finish.alpha;
                return color.extend(color.max_element());
            }
            color.extend(finish.alpha)
        }
    }

    /// The part of the reflection that is the same for every light.
    pub(super) struct Brdf<L: Lanes> {
        pub finish: Finish<L>,
        pub normal: Float3<L>,
        pub to_eye: Float3<L>,
        /// The cosine between them.
        pub facing: Float<L>,
        alpha_squared: Float<L>,
        masking: Float<L>,
        /// What is scattered, when seen head on.
        scattered: Float3<L>,
    }

    impl<L: Lanes> Brdf<L> {
        fn new(finish: Finish<L>, normal: Float3<L>, to_eye: Float3<L>) -> Self {
            let (roughness, facing) = (finish.roughness.max(LEAST_ROUGHNESS), normal.dot(to_eye));
            let alpha_squared = (roughness * roughness) * (roughness * roughness);
            let (masking, scattered) = (smith(facing.abs(), alpha_squared), finish.diffuse * (1.0 - finish.dielectric));
            Self { finish, normal, to_eye, facing, alpha_squared, masking, scattered }
        }

        /// Pi times what goes to the eye, given the light's cosines with the normal and with the eye.
        fn reflected(&self, [cosine, with_eye]: [Float<L>; 2], strength: Float<L>) -> Float3<L> {
            // The half vector is never formed: its squared length before normalising serves.
            let squared = (with_eye * 2.0 + 2.0).max(1e-6);
            let along_normal = (cosine + self.facing).max(0.0);
            let peak = along_normal * along_normal * (self.alpha_squared - 1.0) + squared;
            let peak = peak.max(self.alpha_squared * squared);
            let highlight = self.alpha_squared * squared * squared
                / (peak * peak * self.masking * smith(cosine, self.alpha_squared));
            // Schlick's Fresnel mixes the head-on colour with a white highlight.
            let grazing = 1.0 - squared.sqrt() * 0.5;
            let grazing = (grazing * grazing) * (grazing * grazing) * (grazing * strength);
            let head_on = strength - grazing;
            self.scattered * head_on + (self.finish.specular * head_on + grazing) * highlight
        }
    }

    fn smith<L: Lanes>(cosine: Float<L>, alpha_squared: Float<L>) -> Float<L> {
        cosine + (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt()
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
