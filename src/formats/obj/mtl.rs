//! MTL material libraries, with the common PBR additions.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, vec2};
use image::{DynamicImage, GenericImageView, imageops};
use rayon::prelude::*;

use crate::formats::context::Context;
use crate::formats::error::{At, Fault, Result, in_order};
use crate::formats::images::Picture;
use crate::formats::plain::{CLAY, REPEATING, two_sided};
use crate::formats::text::{self, Words, number, quoted};
use crate::scene::{Map, Material, Surface};
use crate::{AddressMode, Blend, Format, Texture};

#[derive(Clone, Default)]
struct Definition {
    color: Option<Vec3>,
    emissive: Option<Vec3>,
    shininess: Option<f32>,
    roughness: Option<f32>,
    metallic: f32,
    opacity: Option<f32>,
    transparency: Option<f32>,
    color_map: Option<MapLine>,
    alpha_map: Option<MapLine>,
    emissive_map: Option<MapLine>,
    bump_map: Option<MapLine>,
}

#[derive(Clone)]
struct MapLine {
    file: String,
    scale: Vec2,
    offset: Vec2,
    clamps: bool,
    strength: f32,
}

/// A texture to make.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Wanted<'a> {
    /// With the file that gives its alpha.
    Color(Option<&'a str>, Option<&'a str>),
    Normals(&'a str),
}

/// The material of each name, where one is defined.
pub(super) fn load(
    context: &Context<'_>,
    libraries: &[String],
    names: &[String],
) -> Result<Vec<Option<Arc<Material>>>> {
    let (mut library, mut is_complete, mut seen) = (Library::default(), true, HashSet::new());
    for line in libraries.iter().collect::<BTreeSet<_>>() {
        // The line is one name with spaces, or several names.
        let whole = unquoted(line);
        for name in if context.assets.find_moved(whole).is_ok() { vec![whole.into()] } else { listed(line) } {
            match context.assets.find_moved(&name) {
                Ok(path) if !seen.insert(path.clone()) => {}
                Ok(path) => context
                    .read(&path)
                    .and_then(|bytes| library.parse(context, &text::decode(&bytes)))
                    .at(|| &name)?,
                Err(Fault(cause)) => {
                    context.notice(format!("the material library {} is left out: {cause}", quoted(&name)));
                    is_complete = false;
                }
            }
        }
    }
    let used: Vec<Option<&Definition>> = names.iter().map(|name| library.definitions.get(name)).collect();
    for (name, _) in
        names.iter().zip(&used).filter(|(_, found)| found.is_none() && is_complete && !libraries.is_empty())
    {
        context.notice(format!("the material {} is not defined, so a plain one stands in", quoted(name)));
    }

    let wanted: BTreeSet<Wanted<'_>> =
        used.iter().flatten().flat_map(|definition| definition.wanted()).flatten().collect();
    let pictures = in_order(wanted.par_iter().map(|wanted| wanted.pictures(context)).collect())?;
    let jobs = Vec::from_iter(wanted.iter().zip(pictures)).into_par_iter().with_max_len(1);
    let textures = in_order(jobs.map(|(wanted, pictures)| wanted.texture(context, pictures)).collect())?;
    let textures: HashMap<_, _> = wanted.into_iter().zip(textures).collect();
    let build = |(name, definition): (&String, Option<&Definition>)| {
        Some(Arc::new(Material { name: name.clone(), ..definition?.material(&textures) }))
    };
    Ok(names.iter().zip(used).map(build).collect())
}

fn unquoted(name: &str) -> &str {
    name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name)
}

/// Each name ends in `.mtl`, so that it may hold spaces, bare or escaped.
fn listed(line: &str) -> Vec<String> {
    let words: Vec<&str> = Words(line).collect();
    let names = words.split_inclusive(|word| word.trim_end_matches('"').to_lowercase().ends_with(".mtl"));
    names.map(|words| unquoted(&words.join(" ")).replace("\\ ", " ")).collect()
}

/// What the MTL files of a model hold.
#[derive(Default)]
struct Library {
    definitions: HashMap<String, Definition>,
    /// The first name that each picture was given, so that it is decoded once however it is spelled.
    spellings: HashMap<PathBuf, String>,
}

impl Library {
    fn parse(&mut self, context: &Context<'_>, text: &str) -> Result<()> {
        let mut list: Vec<(String, Definition)> = Vec::new();
        let mut map = |words: Words<'_>| {
            let mut line = MapLine::parse(words)?;
            if let Some(path) = context.mention(&line.file) {
                line.file = self.spellings.entry(path).or_insert(line.file).clone();
            }
            Some(line)
        };
        text::for_each_statement(text, |_, keyword, mut words| {
            if keyword == "newmtl" {
                list.push((words.rest().into(), Definition::default()));
            }
            let Some((_, current)) = list.last_mut() else { return Ok(()) };
            match keyword {
                "kd" => current.color = color(words)?,
                "ke" => current.emissive = color(words)?,
                "ns" => current.shininess = Some(words.number()? as f32),
                "pr" => current.roughness = Some(words.number()? as f32),
                "pm" => current.metallic = words.number()? as f32,
                "d" => current.opacity = Some(number(words.last().unwrap_or_default())? as f32),
                "tr" => current.transparency = Some(words.number()? as f32),
                "map_kd" => current.color_map = map(words),
                "map_d" => current.alpha_map = map(words),
                "map_ke" => current.emissive_map = map(words),
                "norm" | "bump" | "map_bump" => current.bump_map = map(words),
                _ if keyword.starts_with("map_") || ["disp", "decal", "refl"].contains(&keyword) => {
                    // Though it is not shown, it is one of the model's files.
                    map(words);
                    if ["map_pr", "map_pm"].contains(&keyword) {
                        context.notice("MTL's roughness and metalness maps are left out");
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        self.definitions.extend(list);
        Ok(())
    }
}

/// One number is a grey. A spectrum or CIE coordinates give nothing.
fn color(mut words: Words<'_>) -> Result<Option<Vec3>> {
    if matches!({ words }.next(), Some("spectral" | "xyz")) {
        return Ok(None);
    }
    let red = words.number()?;
    let [green, blue] = if words.rest().is_empty() { [red; 2] } else { [words.number()?, words.number()?] };
    Ok(Some(glam::dvec3(red, green, blue).as_vec3()))
}

impl MapLine {
    /// Options, and then a file name that may hold spaces.
    fn parse(mut words: Words<'_>) -> Option<Self> {
        let mut line =
            Self { file: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamps: false, strength: 1.0 };
        loop {
            let mut ahead = words;
            let option = ahead.next()?;
            let mut numbers = |most: usize, mut values: [f32; 3]| {
                for value in &mut values[..most] {
                    let mut further = ahead;
                    let Some(next) = further.number().ok().filter(|_| !further.rest().is_empty()) else {
                        break;
                    };
                    (*value, ahead) = (next as f32, further);
                }
                vec2(values[0], values[1])
            };
            match option {
                "-s" => line.scale = numbers(3, [1.0; 3]),
                "-o" => line.offset = numbers(3, [0.0; 3]),
                "-bm" => line.strength = numbers(1, [1.0; 3]).x,
                "-t" => _ = numbers(3, [0.0; 3]),
                "-mm" => _ = numbers(2, [0.0; 3]),
                "-clamp" => line.clamps = ahead.next()? == "on",
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-texres" | "-imfchan" | "-type"
                | "-colorspace" => _ = ahead.next()?,
                _ => return Some(Self { file: unquoted(words.rest()).into(), ..line }),
            }
            words = ahead;
        }
    }

    fn map(&self, texture: Arc<Texture>) -> Map {
        // The options apply where v runs upwards.
        let shift = vec2(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        let transform = Some(Affine2::from_cols(Vec2::X * self.scale, Vec2::Y * self.scale, shift));
        let transform = transform.filter(|matrix| *matrix != Affine2::IDENTITY);
        let sampler = if self.clamps { REPEATING.with_address(AddressMode::Clamp) } else { REPEATING };
        Map { texture, sampler, uv_set: 0, transform }
    }
}

impl Definition {
    /// The colour, emissive and normal textures.
    fn wanted(&self) -> [Option<Wanted<'_>>; 3] {
        let [color, alpha, emissive, bump] =
            [&self.color_map, &self.alpha_map, &self.emissive_map, &self.bump_map]
                .map(|line| line.as_ref().map(|line| line.file.as_str()));
        [
            color.or(alpha).map(|_| Wanted::Color(color, alpha)),
            emissive.map(|_| Wanted::Color(emissive, None)),
            bump.map(Wanted::Normals),
        ]
    }

    fn material(&self, textures: &HashMap<Wanted<'_>, Option<Arc<Texture>>>) -> Material {
        let [color, emissive, normals] = self.wanted().map(|wanted| textures[&wanted?].clone());
        let map = |line: Option<&MapLine>, texture: Option<Arc<Texture>>| Some(line?.map(texture?));
        let color_map = map(self.color_map.as_ref().or(self.alpha_map.as_ref()), color);
        let emissive_map = map(self.emissive_map.as_ref(), emissive);
        // Writers put black beside a map where they mean the map alone.
        let factor = |given: Option<Vec3>, map: &Option<Map>, plain: Vec3| match given {
            Some(Vec3::ZERO) | None if map.is_some() => Vec3::ONE,
            _ => given.unwrap_or(plain),
        };
        // Writers disagree on which way Tr runs, so `d` wins, and no one means wholly invisible.
        let opacity = self
            .opacity
            .or(self.transparency.map(|clear| 1.0 - clear))
            .filter(|&opacity| opacity > 0.0)
            .unwrap_or(1.0);
        // The GGX lobe that is as wide as Blinn and Phong's.
        let from_shininess = |power: f32| (2.0 / (power.max(0.0) + 2.0)).sqrt().sqrt();
        let material = two_sided(Surface {
            color: factor(self.color, &color_map, CLAY).extend(opacity.min(1.0)),
            alpha_cutoff: (self.alpha_map.is_some() && opacity >= 1.0).then_some(0.5),
            emissive: factor(self.emissive, &emissive_map, Vec3::ZERO),
            metallic: self.metallic.clamp(0.0, 1.0),
            roughness: self.roughness.or(self.shininess.map(from_shininess)).unwrap_or(0.6).clamp(0.0, 1.0),
            normal_map: map(self.bump_map.as_ref(), normals),
            normal_scale: self.bump_map.as_ref().map_or(1.0, |line| line.strength),
            color_map,
            emissive_map,
            ..Surface::default()
        });
        if opacity < 1.0 { material.blended(Blend::ALPHA) } else { material }
    }
}

/// A texture's picture, and the one that gives its alpha.
type Pictures = [Option<Picture<'static>>; 2];

impl Wanted<'_> {
    fn pictures(self, context: &Context<'_>) -> Result<Pictures> {
        let open = |name: Option<&str>| name.map_or(Ok(None), |name| context.named_picture(name));
        Ok(match self {
            Self::Color(color, alpha) => [open(color)?, open(alpha)?],
            Self::Normals(name) => [open(Some(name))?, None],
        })
    }

    fn texture(self, context: &Context<'_>, pictures: Pictures) -> Result<Option<Arc<Texture>>> {
        let [image, alpha] =
            pictures.map(|picture| picture.map(|picture| context.decode(picture)).transpose());
        let (format, image) = match (self, image?) {
            (Self::Color(..), image) => (context.color_format(), with_alpha(image, alpha?)),
            (Self::Normals(name), Some(image)) if !holds_normals(&image) => {
                context.notice(format!(
                    "the bump map {} holds heights rather than normals, and is left out",
                    quoted(name)
                ));
                return Ok(None);
            }
            (Self::Normals(_), image) => (Format::Rgba8, image),
        };
        Ok(image.map(|image| Texture::from_image(format, image)).transpose()?.map(Arc::new))
    }
}

/// `bump` names both kinds. Normals are mostly blue, and heights grey.
fn holds_normals(image: &DynamicImage) -> bool {
    let samples = (0..64).map(|at| image.get_pixel(at % 8 * image.width() / 8, at / 8 * image.height() / 8));
    samples.filter(|pixel| pixel[2] > pixel[0].saturating_add(30)).count() > 32
}

fn with_alpha(color: Option<DynamicImage>, alpha: Option<DynamicImage>) -> Option<DynamicImage> {
    let Some(alpha) = alpha else { return color };
    let white = || image::RgbaImage::from_pixel(alpha.width(), alpha.height(), [255; 4].into());
    let mut color = color.map_or_else(white, DynamicImage::into_rgba8);
    let mask = imageops::resize(
        &alpha.into_luma_alpha8(),
        color.width(),
        color.height(),
        imageops::FilterType::Nearest,
    );
    let channel = usize::from(mask.pixels().any(|pixel| pixel[1] < 255));
    color.pixels_mut().zip(mask.pixels()).for_each(|(pixel, mask)| pixel[3] = mask[channel]);
    Some(color.into())
}
