//! A photograph of the surroundings, blurred for each roughness.

use std::f32::consts::{FRAC_1_PI, PI, TAU};

use crate::error::Result;
use crate::prelude::*;
use crate::scene::Orbit;

/// The width of the sharpest level.
const WIDTH: u32 = 1024;
/// The level for a roughness of 1.
const ROUGHEST: u32 = 5;
/// The width of the copy in which the brightest light is looked for.
const SEARCH_WIDTH: u32 = 64;
/// One less the cosine of that light's radius.
pub(super) const KEY_WIDTH: f32 = 0.08;

const SAMPLER: Sampler =
    Sampler { address: [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Clamp], ..Sampler::TRILINEAR };

/// Light from every direction, ready for [`Environment::Panorama`](super::Environment::Panorama).
#[derive(Clone, Debug)]
pub struct Panorama {
    glossy: Texture,
    diffuse: Texture,
    pub(super) key_light: KeyLight,
    /// The world's direction that is up in the photograph.
    pub up: Vec3,
}

/// The brightest part of a panorama, which casts its shadows.
#[derive(Clone, Debug)]
pub(super) struct KeyLight {
    /// A unit vector in the panorama's space.
    pub towards: Vec3,
    /// Its light on a surface that faces it.
    pub power: Vec3,
    /// The mean radiance of all the rest.
    pub rest: Vec3,
}

impl KeyLight {
    fn find(texels: &[Vec4]) -> Self {
        let step = TAU / SEARCH_WIDTH as f32;
        let patch = |(index, texel): (u32, &Vec4)| {
            let (z, x) = libm::sincosf(PI - ((index % SEARCH_WIDTH) as f32 + 0.5) * step);
            let (ring, y) = libm::sincosf(((index / SEARCH_WIDTH) as f32 + 0.5) * step);
            (vec3(x * ring, y, z * ring), texel.truncate() * (ring * step * step))
        };
        let patches: Vec<(Vec3, Vec3)> = (0..).zip(texels).map(patch).collect();
        let about =
            |axis: Vec3| patches.iter().filter(move |(towards, _)| towards.dot(axis) > 1.0 - KEY_WIDTH);
        let power = |axis: Vec3| about(axis).map(|(_, power)| power).sum::<Vec3>();
        let powers = patches.iter().map(|&(axis, _)| (axis, power(axis)));
        let (axis, power) =
            powers.max_by(|a, b| a.1.element_sum().total_cmp(&b.1.element_sum())).unwrap_or_default();
        // Squared, so that a sun outweighs the sky around it.
        let towards: Vec3 = about(axis).map(|&(towards, power)| towards * power.length_squared()).sum();
        let rest = (patches.iter().map(|(_, power)| power).sum::<Vec3>() - power) / (4.0 * PI);
        Self { towards: towards.normalize_or(axis), power, rest: rest.max(Vec3::splat(1e-20)) }
    }
}

/// A direction about +z to gather light from, with its weight and the mip level that fills the gap
/// to its neighbours.
struct LobeSample {
    direction: Vec3,
    weight: f32,
    level: f32,
}

/// Taps on a golden-angle spiral. `lobe` takes 0..1 to a cosine, its probability density and a weight.
fn taps(count: u32, source: &Texture, lobe: impl Fn(f32) -> [f32; 3]) -> Vec<LobeSample> {
    let texel = 2.0 * PI * PI / (source.width() * source.height()) as f32;
    let tap = |index: u32| {
        let [cosine, density, weight] = lobe((index as f32 + 0.5) / count as f32);
        let (y, x) = libm::sincosf(index as f32 * 2.399_963);
        let sine = (1.0 - cosine * cosine).max(0.0).sqrt();
        let level = libm::log2f(1.0 / (count as f32 * density * texel)) / 2.0 + 0.5;
        LobeSample { direction: vec3(x * sine, y * sine, cosine), weight, level }
    };
    (0..count).map(tap).filter(|tap| tap.weight > 0.0).collect()
}

/// GGX's reflections of a ray along the normal.
fn ggx(roughness: f32, share: f32) -> [f32; 3] {
    let alpha_squared = (roughness * roughness) * (roughness * roughness);
    let half_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
    let (cosine, peak) = (2.0 * half_squared - 1.0, half_squared * (alpha_squared - 1.0) + 1.0);
    [cosine, alpha_squared / (4.0 * PI * peak * peak), cosine]
}

impl Panorama {
    /// Blurs an equirectangular texture, which should have mips. Its middle lies along +x.
    pub fn new(source: &Texture) -> Result<Self> {
        let device = Device::new();
        let blur = |target: Target<'_>, taps: Vec<LobeSample>| {
            let mut pass = device.pass(Attachments::new().color(target, Load::Clear(Vec4::ZERO)))?;
            pass.draw(Blur { source, taps }, Draw::vertices(0..3))?;
            pass.run()
        };
        let mut glossy = Texture::new(Format::Rgba16Float, (WIDTH, WIDTH / 2))?.with_mips()?;
        let shrink = |width: u32| {
            vec![LobeSample {
                direction: Vec3::Z,
                weight: 1.0,
                level: libm::log2f(source.width() as f32 / width as f32),
            }]
        };
        let mut small = Texture::new(Format::Rgba32Float, (SEARCH_WIDTH, SEARCH_WIDTH / 2))?;
        blur(Target::from(&mut small), shrink(SEARCH_WIDTH))?;
        blur(Target::from(&mut glossy), shrink(WIDTH))?;
        for level in 1..=ROUGHEST {
            let lobe = |share| ggx(level as f32 / ROUGHEST as f32, share);
            blur(Target::part(&mut glossy, level, 0), taps(4 << (level * 3 / 2), source, lobe))?;
        }
        let mut diffuse = Texture::new(Format::Rgba16Float, (32, 16))?;
        blur(
            Target::from(&mut diffuse),
            taps(512, source, |share| [share.sqrt(), share.sqrt() * FRAC_1_PI, 1.0]),
        )?;
        Ok(Self { glossy, diffuse, key_light: KeyLight::find(&small.to_colors()?), up: Vec3::Y })
    }

    /// The matrix from its space to the world's.
    pub(super) fn axes(&self) -> glam::DMat3 {
        Orbit { up: self.up.as_dvec3(), azimuth: 0.0, elevation: 0.0, ..Orbit::default() }.axes()
    }
}

struct Blur<'a> {
    source: &'a Texture,
    taps: Vec<LobeSample>,
}

shader!(
    fn coordinates<L: Lanes>(direction: Float3<L>) -> Float2<L> {
        float2(0.5 - direction.z.atan2(direction.x) / TAU, direction.xz().length().atan2(direction.y) * FRAC_1_PI)
    }

    impl Panorama {
        pub(super) fn diffuse<L: Lanes>(&self, normal: Float3<L>) -> Float3<L> {
            self.diffuse.sample_level(&SAMPLER, coordinates(normal), 0.0).xyz()
        }

        pub(super) fn glossy<L: Lanes>(&self, direction: Float3<L>, roughness: Float<L>) -> Float3<L> {
            self.glossy.sample_level(&SAMPLER, coordinates(direction), roughness * ROUGHEST as f32).xyz()
        }
    }

    impl Shader for Blur<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            let corner = vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]);
            (corner.extend(0.0).extend(1.0), float2(corner.x * -PI, corner.y * (PI / 2.0)))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, angles: Float2<L>) -> Float4<L> {
            let (sines, cosines) = (angles.sin(), angles.cos());
            let (east, out) = (float3(-sines.x, 0.0, cosines.x), float3(cosines.x * cosines.y, sines.y, sines.x * cosines.y));
            let axes = Float3x3 { x_axis: east, y_axis: out.cross(east), z_axis: out };
            let (mut sum, mut total) = (Float3::splat(0.0), 0.0);
            for tap in &self.taps {
                let light = self.source.sample_level(&SAMPLER, coordinates(axes * Float3::splat(tap.direction)), tap.level);
                // The limit is what half precision holds.
                (sum, total) = (sum + light.xyz().clamp(0.0, 65_000.0) * tap.weight, total + tap.weight);
            }
            (sum / total).extend(1.0)
        }
    }
);
