//! MTL material libraries, with the common PBR additions.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, vec2};

use super::parse::{Contents, is_from_blender};
use crate::AddressMode;
use crate::formats::context::Context;
use crate::formats::defaults::{CLAY, REPEATING};
use crate::formats::error::{At, Fault, Result};
use crate::formats::images::PictureSource;
use crate::formats::materials::{Description, Property, Slot};
use crate::formats::text::{self, Words, number, quoted};
use crate::scene::Material;

#[derive(Clone, Default)]
struct Definition {
    is_from_blender: bool,
    color: Option<Vec3>,
    ambient: Option<Vec3>,
    emissive: Option<Vec3>,
    illumination: Option<f64>,
    shininess: Option<f32>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    color_map: Option<MapLine>,
    alpha_map: Option<MapLine>,
    emissive_map: Option<MapLine>,
    roughness_map: Option<MapLine>,
    metallic_map: Option<MapLine>,
    bump_map: Option<MapLine>,
}

#[derive(Clone)]
struct MapLine {
    slot: Slot<'static>,
    strength: f32,
}

/// The material of each name that the model uses, and then the one for faces that name none.
pub(super) fn load(context: &Context<'_>, contents: &Contents) -> Result<Vec<Option<Arc<Material>>>> {
    let (paths, is_complete) = find_libraries(context, contents);
    let mut definitions = BTreeMap::new();
    for path in &paths {
        let parse = |text: &str| {
            parse(context, text, path.parent(), contents.is_from_blender || is_from_blender(text))
        };
        let read = context.read(path).and_then(|bytes| context.parse_text(&text::decode(&bytes), parse));
        definitions.extend(read.at(|| path.file_name().unwrap_or_default().display())?);
    }
    // The two files may be in different encodings.
    let spellings: BTreeMap<_, _> =
        definitions.iter().flat_map(|entry| text::readings(entry.0).map(move |name| (name, entry))).collect();
    let find = |name: &String| {
        let found = definitions
            .get_key_value(name)
            .or_else(|| text::readings(name).find_map(|name| spellings.get(&name).copied()));
        if found.is_none() && is_complete && !paths.is_empty() {
            context.notice(format!("the material {} is not defined, so a plain one stands in", quoted(name)));
        }
        found
    };
    let only =
        definitions.first_key_value().filter(|_| definitions.len() == 1 && contents.materials.is_empty());
    let used: Vec<_> = contents.materials.iter().map(find).chain([only]).collect();
    let plain = if contents.colors.is_empty() { CLAY } else { Vec3::ONE };
    let descriptions: Vec<_> =
        used.iter().flatten().map(|(name, definition)| definition.describe(name, plain)).collect();
    let mut materials = context.materials(&descriptions)?.into_iter();
    Ok(used.iter().map(|found| found.and_then(|_| materials.next()).map(Arc::new)).collect())
}

/// Also says whether all that the model names were found.
fn find_libraries(context: &Context<'_>, contents: &Contents) -> (Vec<PathBuf>, bool) {
    let mut paths = Vec::new();
    let mut missing = Vec::new();
    let mut seen = HashSet::new();
    for line in contents.libraries.iter().collect::<BTreeSet<_>>() {
        // The line is one name with spaces, or several names.
        let whole = unquoted(line);
        for name in
            if context.assets.find_moved(None, whole).is_ok() { vec![whole.into()] } else { listed(line) }
        {
            match context.locate(None, &name) {
                Ok(path) => paths.extend(seen.insert(path.clone()).then_some(path)),
                Err(Fault { cause, .. }) => missing.push((name, cause)),
            }
        }
    }
    // Renaming the pair of files leaves the old name inside.
    let namesake = format!("{}.mtl", context.stem);
    let wants_one = !missing.is_empty() || !contents.materials.is_empty();
    if let Some(path) = context.assets.find(&namesake).ok().filter(|_| paths.is_empty() && wants_one) {
        context
            .notice(format!("it names no material library that was found, so {} is used", quoted(&namesake)));
        return (vec![path], true);
    }
    for (name, cause) in &missing {
        context.notice(format!("the material library {} is left out: {cause}", quoted(name)));
    }
    (paths, missing.is_empty())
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

/// The definitions in an MTL file that is in `folder`.
fn parse(
    context: &Context<'_>,
    text: &str,
    folder: Option<&Path>,
    is_from_blender: bool,
) -> Result<Vec<(String, Definition)>> {
    let mut list: Vec<(String, Definition)> = Vec::new();
    let map = |words: Words<'_>| MapLine::parse(context, folder, words);
    text::for_each_statement(text, |_, keyword, mut words| {
        if keyword == "newmtl" {
            list.push((words.rest().into(), Definition { is_from_blender, ..Definition::default() }));
        }
        let Some((_, current)) = list.last_mut() else { return Ok(()) };
        match keyword {
            "kd" => current.color = color(words)?,
            "ka" if is_from_blender => current.ambient = color(words)?,
            "ke" => current.emissive = color(words)?,
            "illum" => current.illumination = words.number().ok(),
            "ns" => current.shininess = Some(words.number()? as f32),
            "pr" => current.roughness = Some(words.number()? as f32),
            "pm" => current.metallic = Some(words.number()? as f32),
            "d" => current.opacity = Some(number(words.last().unwrap_or_default())? as f32),
            "tr" => current.transparency = Some(words.number()? as f32),
            "map_kd" => current.color_map = map(words),
            "map_d" => current.alpha_map = map(words),
            "map_ke" => current.emissive_map = map(words),
            "map_pr" => current.roughness_map = map(words),
            "map_pm" => current.metallic_map = map(words),
            "map_ns" if is_from_blender => current.roughness_map = map(words),
            "map_refl" | "refl" if is_from_blender => current.metallic_map = map(words),
            "norm" | "bump" | "map_bump" => current.bump_map = map(words),
            // Though it is not shown, it is one of the model's files.
            _ if keyword.starts_with("map_") || ["disp", "decal", "refl"].contains(&keyword) => {
                drop(map(words))
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(list)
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
    fn parse(context: &Context<'_>, folder: Option<&Path>, mut words: Words<'_>) -> Option<Self> {
        let mut scale = Vec2::ONE;
        let mut offset = Vec2::ZERO;
        let mut sampler = REPEATING;
        let mut strength = 1.0;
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
                "-s" => scale = numbers(3, [1.0; 3]),
                "-o" => offset = numbers(3, [0.0; 3]),
                "-bm" => strength = numbers(1, [1.0; 3]).x,
                "-t" => _ = numbers(3, [0.0; 3]),
                "-mm" => _ = numbers(2, [0.0; 3]),
                "-clamp" if ahead.next()? == "on" => sampler = sampler.with_address(AddressMode::Clamp),
                "-clamp" => {}
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-texres" | "-imfchan" | "-type"
                | "-colorspace" => _ = ahead.next()?,
                _ => break,
            }
            words = ahead;
        }
        let source = PictureSource::file(context, folder, unquoted(words.rest()));
        let transform = Affine2::from_cols(Vec2::X * scale, Vec2::Y * scale, offset);
        Some(Self { slot: Slot { transform, sampler, ..Slot::new(source) }, strength })
    }
}

impl Definition {
    /// `plain` is the colour if it gives none.
    fn describe(&self, name: &str, plain: Vec3) -> Description<'static> {
        fn property<T>(plain: T, line: &Option<MapLine>, factor: T) -> Property<'static, T> {
            Property { plain, picture: line.as_ref().map(|line| (line.slot.clone(), factor)) }
        }
        // Writers put black beside a map where they mean the map alone.
        let factor = |given: Option<Vec3>| given.filter(|color| *color != Vec3::ZERO).unwrap_or(Vec3::ONE);
        // Writers disagree on which way Tr runs, so `d` wins, and no one means wholly invisible.
        let opacity = self.opacity.or(self.transparency.map(|clear| 1.0 - clear));
        let opacity = opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
        let from_shininess = |power: f32| match self.is_from_blender {
            true => 1.0 - (power.clamp(0.0, 1000.0) / 1000.0).sqrt(),
            // The GGX lobe that is as wide as Blinn and Phong's.
            false => (2.0 / (power.max(0.0) + 2.0)).sqrt().sqrt(),
        };
        // Blender keeps the metalness in Ka, with the illumination models that reflect.
        let reflectance =
            self.ambient.filter(|_| matches!(self.illumination, Some(3.0 | 6.0))).map(|color| color.x);
        Description {
            name: text::legible(name),
            color: property(self.color.unwrap_or(plain), &self.color_map, factor(self.color)),
            opacity: property(opacity, &self.alpha_map, opacity),
            emissive: property(self.emissive.unwrap_or_default(), &self.emissive_map, factor(self.emissive)),
            roughness: property(
                self.roughness.or(self.shininess.map(from_shininess)).unwrap_or(0.6),
                &self.roughness_map,
                1.0,
            ),
            metallic: property(self.metallic.or(reflectance).unwrap_or(0.0), &self.metallic_map, 1.0),
            normals: property(1.0, &self.bump_map, self.bump_map.as_ref().map_or(1.0, |line| line.strength)),
            ..Description::default()
        }
    }
}
