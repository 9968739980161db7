//! Image-based lighting: the studio, which is a formula and needs no set-up, or a panorama.

use std::f32::consts::{FRAC_1_PI, PI};

use super::Panorama;
use super::brdf::Brdf;
use super::panorama::KEY_WIDTH;
use super::shadow::Shadow;
use crate::prelude::*;

pub(super) struct ImageBasedLighting<'a> {
    /// With the matrix from eye space to its own. Without one, the light is the studio's.
    pub panorama: Option<(&'a Panorama, Mat3)>,
    /// That of the main lamp, or of the panorama's brightest light.
    pub shadow: Option<Shadow<'a>>,
}

/// A soft lamp in eye space.
pub(super) struct SoftboxLight {
    /// A unit vector.
    pub towards: Vec3,
    /// The light on a surface that faces it.
    power: f32,
    /// One less the cosine of its apparent radius.
    width: f32,
}

/// The main lamp over the left shoulder, a fill from the right, and a rim light behind.
pub(super) const SOFTBOXES: [SoftboxLight; 3] = [
    SoftboxLight { towards: vec3(-0.48, 0.64, -0.6), power: 1.9, width: 0.04 },
    SoftboxLight { towards: vec3(0.8, 0.0, -0.6), power: 0.55, width: 0.1 },
    SoftboxLight { towards: vec3(0.36, 0.48, 0.8), power: 0.9, width: 0.05 },
];
const FLOOR: f32 = 0.14;
const SKY: f32 = 0.5;

shader!(
    impl ImageBasedLighting<'_> {
        /// The light that a point sends to the eye.
        pub fn reflected<L: Lanes>(&self, brdf: &Brdf<L>, point: Float3<L>) -> Float3<L> {
            let (normal, roughness) = (brdf.normal, brdf.inputs.roughness.saturate());
            // A rough surface reflects more nearly along its normal.
            let mirrored = normal * (brdf.facing * 2.0) - brdf.to_eye;
            let mirrored = mirrored.lerp(normal, roughness * roughness * roughness).normalize();
            let lit = if let Some(shadow) = &self.shadow { shadow.visibility(point, normal) } else { Float::splat(1.0) };
            let (diffuse, glossy) = if let Some((panorama, rotation)) = self.panorama {
                let normal = rotation * normal;
                let mirrored = rotation * mirrored;
                let key = &panorama.key_light;
                let (mut diffuse, mut glossy) = (panorama.diffuse(normal), panorama.glossy(mirrored, roughness));
                if self.shadow.is_some() {
                    // The blurred maps are too coarse to subtract the light from, so its share is estimated.
                    let direct = [normal.dot(key.towards).max(0.0) * FRAC_1_PI, highlight(mirrored.dot(key.towards), roughness, KEY_WIDTH)];
                    diffuse *= (key.power * (direct[0] * lit) + key.rest) / (key.power * direct[0] + key.rest);
                    glossy *= (key.power * (direct[1] * lit) + key.rest) / (key.power * direct[1] + key.rest);
                }
                (diffuse, glossy)
            } else {
                let (diffuse, glossy) = studio(normal, mirrored, roughness, lit);
                (Float3::splat(diffuse), Float3::splat(glossy))
            };
            // As in glTF's Appendix B, the metal and the dielectric each reflect in full, and are then mixed.
            let (fit, (metal, share)) = (split_sum(roughness, brdf.facing.abs()), brdf.inputs.metal);
            let albedo = glossy_albedo(brdf.inputs.dielectric, fit);
            brdf.inputs.diffuse * (1.0 - albedo) * diffuse + albedo.lerp(glossy_albedo(metal, fit), share) * glossy
        }
    }

    /// The radiance that a lamp of unit power gives a lobe, from the cosine between them. GGX's lobe falls
    /// off as 1 / (1 - cosine + spread)^2, and so do the lamps: their spreads add.
    fn highlight<L: Lanes>(cosine: Float<L>, roughness: Float<L>, width: f32) -> Float<L> {
        let spread = (roughness * roughness) * (roughness * roughness) * 2.0 + width;
        let apart = 1.0 - cosine + spread;
        spread * (spread + 2.0) / (apart * apart * (4.0 * PI))
    }

    /// The mean radiance over the hemisphere of `normal`, and over the lobe about `mirrored`.
    fn studio<L: Lanes>(normal: Float3<L>, mirrored: Float3<L>, roughness: Float<L>, lit: Float<L>) -> (Float<L>, Float<L>) {
        let horizon = (mirrored.y + 0.2) / ((mirrored.y + 0.2).abs() + roughness * roughness + 0.08);
        let mut diffuse = normal.y * ((SKY - FLOOR) / 2.0) + (SKY + FLOOR) / 2.0;
        let mut glossy = horizon * ((SKY - FLOOR) / 2.0) + (SKY + FLOOR) / 2.0;
        for (index, lamp) in SOFTBOXES.iter().enumerate() {
            let power = if index == 0 { lit * lamp.power } else { Float::splat(lamp.power) };
            diffuse += (normal.dot(lamp.towards) * 0.85 + 0.15).max(0.0) * FRAC_1_PI * power;
            glossy += highlight(mirrored.dot(lamp.towards), roughness, lamp.width) * power;
        }
        (diffuse, glossy)
    }

    /// The split-sum scale and bias of the reflectance: Karis's fit, in "Physically Based Shading on Mobile".
    fn split_sum<L: Lanes>(roughness: Float<L>, facing: Float<L>) -> (Float<L>, Float<L>) {
        let fit = vec4(-1.0, -0.0275, -0.572, 0.022) * roughness + vec4(1.0, 0.0425, 1.04, -0.04);
        let grazing = ((fit.x * fit.x).min((facing * -9.28).exp2()) * fit.x + fit.y) * 1.04;
        (fit.z - grazing, fit.w + grazing)
    }

    /// The share of even light that GGX reflects.
    fn glossy_albedo<L: Lanes>(specular: Float3<L>, (scale, bias): (Float<L>, Float<L>)) -> Float3<L> {
        // Light that bounces more than once would otherwise be lost, and leave rough metals dark.
        ((specular * scale + bias) * (specular * (1.0 / (scale + bias) - 1.0) + 1.0)).saturate()
    }
);
