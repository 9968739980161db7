//! glTF 2.0's metallic-roughness BRDF (its Appendix B).

use super::surface::BrdfInputs;
use crate::prelude::*;

/// Any smoother and a highlight would fall between pixels.
const LEAST_ROUGHNESS: f32 = 0.04;

shader!(
    /// The part of the reflection that is the same for every light.
    pub(super) struct Brdf<L: Lanes> {
        pub inputs: BrdfInputs<L>,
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
        pub fn new(inputs: BrdfInputs<L>, normal: Float3<L>, to_eye: Float3<L>) -> Self {
            let (roughness, facing) = (inputs.roughness.max(LEAST_ROUGHNESS), normal.dot(to_eye));
            let alpha_squared = (roughness * roughness) * (roughness * roughness);
            let masking = smith(facing.abs(), alpha_squared);
            let scattered = inputs.diffuse * (1.0 - inputs.dielectric);
            Self { inputs, normal, to_eye, facing, alpha_squared, masking, scattered }
        }

        /// Pi times what goes to the eye, given the light's cosines with the normal and with the eye.
        pub fn reflected(&self, [cosine, with_eye]: [Float<L>; 2], strength: Float<L>) -> Float3<L> {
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
            self.scattered * head_on + (self.inputs.specular * head_on + grazing) * highlight
        }
    }

    fn smith<L: Lanes>(cosine: Float<L>, alpha_squared: Float<L>) -> Float<L> {
        cosine + (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt()
    }
);
