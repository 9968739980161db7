//! The settings that apply to a whole picture.

use std::sync::Arc;

use glam::Vec4;

use super::Panorama;
use crate::{CullMode, Filter, Sampler};

/// What surfaces show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// Their materials, lit.
    #[default]
    Pbr,
    /// Their materials, with no lighting.
    Unlit,
    /// Normals as the camera sees them: red is right, green up, blue towards it.
    Normals,
    /// The first texture coordinates: u in red, v in green.
    Uvs,
    /// Depth, from white at the near distance to black at the far one.
    Depth,
    /// The base colour, with nothing see-through.
    BaseColor,
    /// Metalness, in grey.
    Metallic,
    /// Roughness, in grey.
    Roughness,
    /// How many surfaces lie behind each pixel, from dark blue to white.
    Overdraw,
    /// The base colour map's mip level: blue is 0, then cyan, green, yellow and red.
    MipLevel,
    /// A colour for each triangle.
    TriangleId,
}

/// How bright lit colours are brought into range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps hues.
    #[default]
    Neutral,
    /// They are clipped.
    None,
}

/// The light that comes from all around.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Environment {
    /// Three soft lamps, a sky and a floor, which turn with the camera.
    #[default]
    Studio,
    /// A photograph of the surroundings, fixed in the world.
    Panorama(Arc<Panorama>),
    /// None.
    Dark,
}

/// How a scene is shown.
#[derive(Clone, Debug)]
pub struct Look {
    /// The linear clear colour, with straight alpha.
    pub background: Vec4,
    /// Samples in a pixel: 1, 2, 4 or 8.
    pub samples: u32,
    /// The most taps, up to 16, for maps that filter linearly. Their own samplers may ask for more.
    pub anisotropy: u32,
    /// What surfaces show.
    pub shading: Shading,
    /// Light from all around.
    pub environment: Environment,
    /// Adds this times the base colour and occlusion.
    pub ambient: f32,
    /// Multiplies the scene's own lights.
    pub light_scale: f32,
    /// Multiplies lit colours before the tone map.
    pub exposure: f32,
    /// The tone map.
    pub tone_map: ToneMap,
    /// Whether directional and spot lights, and the environment's main light, cast shadows.
    pub shadows: bool,
    /// Draws triangles' edges over them in this colour.
    pub edges: Option<Vec4>,
    /// Draws only triangles' edges.
    pub wireframe: bool,
    /// Replaces every material's point size, in pixels.
    pub point_size: Option<f32>,
    /// Replaces every material's cull mode.
    pub cull_mode: Option<CullMode>,
    /// Replaces every map's filters.
    pub filter: Option<Filter>,
}

impl Default for Look {
    /// Studio light on a transparent background, with 4x MSAA and 8x anisotropy.
    fn default() -> Self {
        Self {
            background: Vec4::ZERO,
            samples: 4,
            anisotropy: 8,
            shading: Shading::Pbr,
            environment: Environment::Studio,
            ambient: 0.0,
            light_scale: 1.0,
            exposure: 1.0,
            tone_map: ToneMap::Neutral,
            shadows: false,
            edges: None,
            wireframe: false,
            point_size: None,
            cull_mode: None,
            filter: None,
        }
    }
}

impl Look {
    pub(super) fn sampler(&self, mut sampler: Sampler) -> Sampler {
        if let Some(filter) = self.filter {
            (sampler.min_filter, sampler.mag_filter, sampler.mip_filter) = (filter, filter, filter);
            sampler.max_anisotropy = 1;
        }
        if [sampler.min_filter, sampler.mag_filter] == [Filter::Linear; 2] && sampler.max_lod >= 1.0 {
            sampler.max_anisotropy = sampler.max_anisotropy.max(self.anisotropy);
            // In Direct3D, anisotropy blends between levels too.
            if sampler.max_anisotropy > 1 {
                sampler.mip_filter = Filter::Linear;
            }
        }
        sampler
    }
}
