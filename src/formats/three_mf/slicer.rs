//! What Bambu Studio, OrcaSlicer and PrusaSlicer keep beside the model: which volumes are printed, and
//! in which filament.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use glam::{DVec3, Vec4};

use super::document::color;
use super::package::Package;
use crate::formats::error::{At, Fault, Result, fail};
use crate::formats::text::{self, lines};

const BAMBU_OBJECTS: &str = "Metadata/model_settings.config";
const BAMBU_PROJECT: &str = "Metadata/project_settings.config";
const PRUSA_OBJECTS: &str = "Metadata/Slic3r_PE_model.config";
const PRUSA_PROJECT: &str = "Metadata/Slic3r_PE.config";
/// A brush stops splitting triangles long before this.
const MOST_SPLITS: usize = 40;

#[derive(Default)]
pub(super) struct Project {
    /// Each filament's sRGB colour. Extruders count from 1, and 0 stands for the parent's.
    pub filaments: Vec<Option<Vec4>>,
    /// By the ids in the root document.
    pub objects: HashMap<u32, Settings>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub name: String,
    pub extruder: u32,
    /// Bambu's volumes: components, by their objects' ids.
    pub parts: Vec<(u32, Volume)>,
    /// Prusa's: stretches of one mesh's triangles.
    pub ranges: Vec<(RangeInclusive<u32>, Volume)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Volume {
    pub extruder: u32,
    /// Whether it only steers the slicer, and is not printed.
    pub is_helper: bool,
}

impl Project {
    pub fn read(package: &Package<'_>) -> Result<Self> {
        let mut project = Self::default();
        for path in [BAMBU_OBJECTS, PRUSA_OBJECTS].into_iter().filter(|path| package.has(path)) {
            // Older versions write names without escaping them.
            if let Err(Fault { cause, .. }) = project.read_objects(package, path) {
                package.context.notice(format!("some of the slicer's settings are left out: {cause}"));
            }
        }
        if package.has(BAMBU_PROJECT) {
            let settings: serde_json::Value =
                serde_json::from_slice(&package.read(BAMBU_PROJECT).at(|| BAMBU_PROJECT)?)
                    .unwrap_or_default();
            let colors =
                settings.get("filament_colour").and_then(|colors| colors.as_array()).into_iter().flatten();
            project.filaments = colors.map(|value| color(value.as_str()?)).collect();
        } else if package.has(PRUSA_PROJECT) {
            let bytes = package.read(PRUSA_PROJECT).at(|| PRUSA_PROJECT)?;
            let text = text::decode(&bytes);
            let colors = |key: &str| {
                let list = lines(&text).find_map(|line| line.strip_prefix(key)).unwrap_or_default();
                list.split(';').map(color).collect::<Vec<_>>()
            };
            let (extruders, filaments) = (colors("; extruder_colour = "), colors("; filament_colour = "));
            let slot =
                |index: usize| [&extruders, &filaments].iter().find_map(|colors| *colors.get(index)?);
            project.filaments = (0..extruders.len().max(filaments.len())).map(slot).collect();
        }
        Ok(project)
    }

    fn read_objects(&mut self, package: &Package<'_>, path: &str) -> Result<()> {
        let mut current = None;
        let is_helper = |kind: &str| {
            if ["negative_part", "NegativeVolume"].contains(&kind) {
                package.context.notice("its negative volumes are not cut out of it");
            }
            ["negative", "modifier", "support"].iter().any(|word| kind.to_ascii_lowercase().contains(word))
        };
        package.for_each_element(path, |element| {
            let [id, subtype, first, last, key, value] =
                element.get(["id", "subtype", "firstid", "lastid", "key", "value"])?;
            match element.name() {
                "object" => current = Some(id.index()?),
                "plate" | "assemble" => current = None,
                _ => {}
            }
            let Some(object) = current.map(|id| self.objects.entry(id).or_default()) else { return Ok(()) };
            let volume = object
                .parts
                .last_mut()
                .map(|part| &mut part.1)
                .or(object.ranges.last_mut().map(|range| &mut range.1));
            match (element.name(), key.as_str(), volume) {
                ("part", ..) => object
                    .parts
                    .push((id.index()?, Volume { extruder: 0, is_helper: is_helper(subtype.as_str()) })),
                ("volume", ..) => object.ranges.push((first.index()?..=last.index()?, Volume::default())),
                (_, "name", None) => object.name = value.as_str().into(),
                (_, "extruder", None) => object.extruder = value.index().unwrap_or(0),
                (_, "extruder", Some(volume)) => volume.extruder = value.index().unwrap_or(0),
                (_, "modifier", Some(volume)) => volume.is_helper = value.as_str() == "1",
                (_, "volume_type", Some(volume)) => volume.is_helper = is_helper(value.as_str()),
                _ => {}
            }
            Ok(())
        })
    }

    /// The filament of an extruder. One that does not exist gives the first.
    pub fn filament(&self, extruder: u32) -> Option<Vec4> {
        *self.filaments.get((extruder as usize).saturating_sub(1)).or(self.filaments.first())?
    }
}

/// Visits the pieces of a painted triangle, each with its extruder. The hexadecimal digits describe a
/// tree of splits, depth first, from the last digit to the first.
pub(super) fn for_each_piece(
    paint: &str,
    triangle: [DVec3; 3],
    mut visit: impl FnMut([DVec3; 3], u32),
) -> Result<()> {
    let mut digits = paint.chars().rev().map(|digit| digit.to_digit(16));
    let mut next = || digits.next().flatten().ok_or_else(|| Fault::new("its paint is damaged".into()));
    let mut stack = vec![triangle];
    while let Some(corners) = stack.pop() {
        let digit = next()?;
        let [a, b, c] = [0, 1, 2].map(|corner| corners[(corner + digit as usize / 4) % 3]);
        let (ab, bc, ca) = (a.midpoint(b), b.midpoint(c), c.midpoint(a));
        match (digit % 4, digit / 4) {
            (0, 3) => {
                let mut extruder = 3u32;
                let mut more = 15;
                while more == 15 {
                    more = next()?;
                    extruder = extruder.saturating_add(more);
                }
                visit(corners, extruder);
            }
            (0, extruder) => visit(corners, extruder),
            (1, _) => stack.extend([[a, b, bc], [bc, c, a]]),
            (2, _) => stack.extend([[a, ab, ca], [ab, b, ca], [b, c, ca]]),
            _ => stack.extend([[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]),
        }
        if stack.len() > 3 * MOST_SPLITS {
            fail!("its paint splits it more than {MOST_SPLITS} times");
        }
    }
    Ok(())
}
