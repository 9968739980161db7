//! The options that say how a model is shown.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use rastrum::formats::{Model, load_panorama};
use rastrum::glam::{DVec3, Vec4};
use rastrum::scene::{Environment, LightKind, Look};
use rastrum::{CullMode, Filter, srgb_to_linear};

use crate::choices::{ColorSpace, Shading, ToneMap};
use crate::encode::PictureFormat;
use crate::values;

/// The most that a file's lights add to the studio's, as light on the middle of the model.
const BRIGHTEST: f64 = 1.5;

pub const EDGE_COLOR: Vec4 = Vec4::new(0.01, 0.01, 0.012, 1.0);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Lighting {
    /// The studio or environment, and the file's lights, dimmed if they would blind
    Auto,
    /// Only the studio or environment
    Studio,
    /// Only the file's lights, at their own strength, and any --environment
    File,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Cull {
    None,
    Back,
    Front,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Filtering {
    Point,
    Linear,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Look")]
pub struct LookArgs {
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "1024x768", value_parser = values::size)]
    pub size: [u32; 2],
    /// The colour behind the model [default: transparent, or white for JPEG and GIF]
    #[arg(long, value_name = "RRGGBB[AA]", value_parser = values::color)]
    pub background: Option<[u8; 4]>,
    /// What surfaces show
    #[arg(long, value_enum, default_value = "pbr")]
    pub shading: Shading,
    /// Where the light comes from
    #[arg(long, value_enum, default_value = "auto")]
    pub lighting: Lighting,
    /// An equirectangular .hdr or .exr picture that lights the model in place of the studio
    #[arg(long, value_name = "FILE")]
    pub environment: Option<PathBuf>,
    /// Add this much of the base colour everywhere
    #[arg(long, value_name = "A", default_value = "0", value_parser = values::between::<0, 1_000_000>)]
    pub ambient: f32,
    /// Multiply all light by this
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::between::<0, 1_000_000_000>)]
    pub exposure: f32,
    /// How bright colours are brought into range
    #[arg(long, value_enum, default_value = "neutral")]
    pub tonemap: ToneMap,
    /// Shadows from the main light of the studio or environment, and from directional and spot lights
    #[arg(long, value_enum, default_value = "off")]
    pub shadows: Switch,
    /// Samples in a pixel: 1, 2, 4 or 8
    #[arg(long, value_name = "N", default_value = "4", value_parser = values::samples)]
    pub msaa: u32,
    /// The most texture taps, from 1 (off) to 16
    #[arg(long, value_name = "N", default_value = "8", value_parser = values::count::<16>)]
    pub anisotropy: NonZero<u32>,
    /// Draw the triangles' edges over them
    #[arg(long)]
    pub edges: bool,
    /// Draw only the triangles' edges
    #[arg(long)]
    pub wireframe: bool,
    /// The width of points, in pixels [default: 1 for glTF, 2 for other files]
    #[arg(long, value_name = "PIXELS", value_parser = values::between::<100, 256_000>)]
    pub point_size: Option<f32>,
    /// Which faces are left out [default: as the materials say]
    #[arg(long, value_enum)]
    pub cull: Option<Cull>,
    /// The texture filter [default: as the materials say]
    #[arg(long, value_enum)]
    pub filter: Option<Filtering>,
}

impl LookArgs {
    /// Gives a format that cannot be transparent a white background, unless another was chosen.
    pub fn suit_background_to(&mut self, format: PictureFormat) -> Result<()> {
        if !format.has_alpha() {
            let [.., alpha] = *self.background.get_or_insert([255; 4]);
            ensure!(
                format != PictureFormat::Jpeg || alpha == 255,
                "a JPEG cannot have a transparent background"
            );
            ensure!(alpha == 0 || alpha == 255, "a GIF cannot have a partly transparent background");
        }
        Ok(())
    }

    /// Whether no light at all would reach the model.
    pub fn leaves_unlit(&self, model: &Model) -> bool {
        self.lighting == Lighting::File
            && self.shading == Shading::Pbr
            && self.environment.is_none()
            && self.ambient == 0.0
            && model.scene.iter().all(|(_, object)| object.light.is_none())
    }

    /// Loads the environment, which every model then shares.
    pub fn environment(&self) -> Result<Environment> {
        Ok(match &self.environment {
            Some(path) => Environment::Panorama(Arc::new(load_panorama(path)?)),
            None if self.lighting == Lighting::File => Environment::Dark,
            None => Environment::Studio,
        })
    }

    /// The look for a model that has `up` upwards.
    pub fn look(&self, mut environment: Environment, model: &Model, up: DVec3, space: ColorSpace) -> Look {
        if let Environment::Panorama(panorama) = &mut environment
            && panorama.up != up.as_vec3()
        {
            Arc::make_mut(panorama).up = up.as_vec3();
        }
        let given = Vec4::from(self.background.unwrap_or_default().map(f32::from)) / 255.0;
        Look {
            background: if space == ColorSpace::Linear {
                given.truncate().map(srgb_to_linear).extend(given.w)
            } else {
                given
            },
            samples: self.msaa,
            anisotropy: self.anisotropy.get(),
            shading: self.shading.into(),
            environment,
            ambient: self.ambient,
            light_scale: match self.lighting {
                Lighting::Auto => (BRIGHTEST / light_on_middle(model)).min(1.0) as f32,
                Lighting::Studio => 0.0,
                Lighting::File => 1.0,
            },
            exposure: self.exposure,
            tone_map: self.tonemap.into(),
            shadows: self.shadows == Switch::On,
            edges: self.edges.then_some(EDGE_COLOR),
            wireframe: self.wireframe,
            point_size: self.point_size,
            cull_mode: self.cull.map(|cull| [CullMode::None, CullMode::Back, CullMode::Front][cull as usize]),
            filter: self.filter.map(|filter| [Filter::Point, Filter::Linear][filter as usize]),
        }
    }
}

/// Files give lights in units that differ a thousandfold from one exporter to the next.
fn light_on_middle(model: &Model) -> f64 {
    if model.scene.iter().all(|(_, object)| object.light.is_none()) {
        return 0.0;
    }
    let active = model.scene.world_matrices();
    let lights: Vec<_> =
        active.into_iter().filter_map(|(id, world)| Some((model.scene[id].light?, world))).collect();
    let Some(bounds) = lights.first().and_then(|_| model.scene.bounds()) else { return 0.0 };
    let arriving = lights.iter().map(|(light, world)| {
        let squared =
            world.translation.distance_squared(bounds.center()).max(bounds.size().length_squared() / 16.0);
        f64::from(light.intensity * light.color.max_element())
            / if light.kind == LightKind::Directional { 1.0 } else { squared }
    });
    arriving.sum::<f64>().max(0.0)
}
