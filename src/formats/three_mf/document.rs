//! One model part of a 3MF package: its resources and its build.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec2, Vec4};

use super::package::{Element, Package, Value, part_name};
use crate::AddressMode;
use crate::formats::error::{Fault, Result, fail};
use crate::formats::plain::flipped_uv;
use crate::formats::text::{Words, quoted};

/// Words in the namespaces of the extensions that a file may require.
const SUPPORTED: [&str; 6] =
    ["/core/", "/material/", "/production/", "/beamlattice/", "/slice/", "/trianglesets/"];

#[derive(Default)]
pub(super) struct Document {
    /// Millimetres in a unit, if it says.
    pub unit: Option<f64>,
    pub objects: HashMap<u32, Object>,
    pub groups: HashMap<u32, Group>,
    pub textures: HashMap<u32, Texture>,
    pub build: Vec<Reference>,
}

/// A component or a build item.
pub(super) struct Reference {
    /// The part name of another document.
    pub path: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Those of the triangles up to the last that has any.
    pub properties: Vec<Option<Properties>>,
    pub default: Option<Properties>,
    /// What a slicer's brush left on some triangles.
    pub paint: HashMap<usize, String>,
    pub beams: Vec<u32>,
    pub components: Vec<Reference>,
}

/// A group, and each corner's index in it.
#[derive(Clone, Copy)]
pub(super) struct Properties {
    pub group: u32,
    pub corners: [u32; 3],
}

/// Colours are sRGB.
pub(super) enum Group {
    BaseMaterials(Vec<(String, Vec4)>),
    Colors(Vec<Vec4>),
    Coordinates {
        texture: u32,
        uvs: Vec<Vec2>,
    },
    /// Each item has an index in each of the groups, which lie one over another.
    Layers {
        groups: Vec<u32>,
        multiplies: Vec<bool>,
        items: Vec<Vec<u32>>,
    },
    /// Each item has a share of each of some base materials.
    Composites {
        base: u32,
        materials: Vec<u32>,
        items: Vec<Vec<f64>>,
    },
}

pub(super) struct Texture {
    pub path: String,
    pub address: [AddressMode; 2],
    pub is_nearest: bool,
}

/// `#RRGGBB` or `#RRGGBBAA`.
pub(super) fn color(text: &str) -> Option<Vec4> {
    let digits = text.trim().strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 8))?;
    let word = u32::from_str_radix(&format!("{digits:f<8}"), 16).ok()?;
    Some(Vec4::from(word.to_be_bytes().map(f32::from)) / 255.0)
}

fn required_color(value: &Value<'_>) -> Result<Vec4> {
    color(value.as_str())
        .ok_or_else(|| Fault::new(format!("{} is not a colour like #RRGGBB", quoted(value.as_str()))))
}

fn indices(value: &Value<'_>) -> Result<Vec<u32>> {
    Ok(value.numbers()?.into_iter().map(|number| number as u32).collect())
}

fn reference(element: Element<'_>) -> Result<Reference> {
    let [path, object, transform] = element.get(["path", "objectid", "transform"])?;
    let transform = match &*transform.numbers()? {
        [] => DAffine3::IDENTITY,
        // Its rows multiply row vectors, which makes them columns here.
        numbers if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
        numbers => fail!("a transform has {} numbers rather than 12", numbers.len()),
    };
    Ok(Reference { path: path.text.map(|path| part_name(&path)), object: object.index()?, transform })
}

/// The element that is being read.
#[derive(Default)]
struct Parser {
    document: Document,
    object: Option<(u32, Object)>,
    group: Option<u32>,
    has_model: bool,
}

impl Document {
    pub fn read(package: &Package<'_>, path: &str) -> Result<Self> {
        let mut parser = Parser::default();
        package.for_each_element(path, |element| parser.element(package, element))?;
        if !parser.has_model {
            fail!("{} has no model element", quoted(path));
        }
        parser.finish_object();
        Ok(parser.document)
    }
}

impl Parser {
    fn finish_object(&mut self) {
        self.document.objects.extend(self.object.take());
    }

    fn element(&mut self, package: &Package<'_>, element: Element<'_>) -> Result<()> {
        match (element.name(), &mut self.object) {
            ("vertex", Some((_, object))) => {
                let [x, y, z] = element.get(["x", "y", "z"])?;
                object.vertices.push(DVec3::new(x.number()?, y.number()?, z.number()?));
            }
            ("triangle", Some((_, object))) => object.add_triangle(element)?,
            ("beam", Some((_, object))) => {
                let [from, to] = element.get(["v1", "v2"])?.map(|value| object.vertex(&value));
                object.beams.extend([from?, to?]);
            }
            ("component", Some((_, object))) => object.components.push(reference(element)?),
            ("item", _) => self.document.build.push(reference(element)?),
            ("object", _) => {
                self.finish_object();
                let [id, name, group, index] = element.get(["id", "name", "pid", "pindex"])?;
                let (id, corners) = (id.index()?, [index.optional_index()?.unwrap_or(0); 3]);
                if self.document.objects.contains_key(&id) {
                    fail!("two objects have the id {id}");
                }
                let default = group.optional_index()?.map(|group| Properties { group, corners });
                self.object = Some((id, Object { name: name.as_str().into(), default, ..Object::default() }));
            }
            ("slicestack", _) => {
                self.finish_object();
                package
                    .context
                    .notice("its slices are left out, and the meshes that go with them may be coarse");
            }
            ("model", _) => self.model(element)?,
            _ => self.property(element)?,
        }
        Ok(())
    }

    fn model(&mut self, element: Element<'_>) -> Result<()> {
        let [unit, required] = element.get(["unit", "requiredextensions"])?;
        self.has_model = true;
        self.document.unit = match unit.as_str() {
            "" => None,
            "micron" => Some(0.001),
            "millimeter" => Some(1.0),
            "centimeter" => Some(10.0),
            "inch" => Some(25.4),
            "foot" => Some(304.8),
            "meter" => Some(1000.0),
            other => fail!("{} is not a unit", quoted(other)),
        };
        let mut namespaces =
            Words(required.as_str()).map(|prefix| element.namespace(prefix).unwrap_or(prefix.into()));
        match namespaces.find(|namespace| !SUPPORTED.iter().any(|word| namespace.contains(word))) {
            Some(namespace) => {
                fail!("it requires the extension {}, which is not supported", quoted(&namespace))
            }
            None => Ok(()),
        }
    }

    /// The elements of property groups and textures.
    fn property(&mut self, element: Element<'_>) -> Result<()> {
        let value = |name| element.get([name]).map(|[value]| value);
        let group = match (element.name(), self.group.and_then(|id| self.document.groups.get_mut(&id))) {
            ("basematerials", _) => Group::BaseMaterials(Vec::new()),
            ("colorgroup", _) => Group::Colors(Vec::new()),
            ("texture2dgroup", _) => {
                Group::Coordinates { texture: value("texid")?.index()?, uvs: Vec::new() }
            }
            ("multiproperties", _) => Group::Layers {
                groups: indices(&value("pids")?)?,
                multiplies: Words(value("blendmethods")?.as_str())
                    .map(|method| method == "multiply")
                    .collect(),
                items: Vec::new(),
            },
            ("compositematerials", _) => Group::Composites {
                base: value("matid")?.index()?,
                materials: indices(&value("matindices")?)?,
                items: Vec::new(),
            },
            ("texture2d", _) => {
                let address = element.get(["tilestyleu", "tilestylev"])?.map(|style| match style.as_str() {
                    "mirror" => AddressMode::Mirror,
                    "clamp" | "none" => AddressMode::Clamp,
                    _ => AddressMode::Wrap,
                });
                let path = value("path")?.as_str().into();
                let is_nearest = value("filter")?.as_str() == "nearest";
                self.document.textures.insert(value("id")?.index()?, Texture { path, address, is_nearest });
                return Ok(());
            }
            (name, group) => {
                match (name, group) {
                    ("base", Some(Group::BaseMaterials(list))) => {
                        list.push((value("name")?.as_str().into(), required_color(&value("displaycolor")?)?));
                    }
                    ("color", Some(Group::Colors(list))) => list.push(required_color(&value("color")?)?),
                    ("tex2coord", Some(Group::Coordinates { uvs, .. })) => {
                        uvs.push(flipped_uv(value("u")?.number()?, value("v")?.number()?));
                    }
                    ("multi", Some(Group::Layers { items, .. })) => items.push(indices(&value("pindices")?)?),
                    ("composite", Some(Group::Composites { items, .. })) => {
                        items.push(value("values")?.numbers()?)
                    }
                    _ => {}
                }
                return Ok(());
            }
        };
        self.document.groups.insert(*self.group.insert(value("id")?.index()?), group);
        Ok(())
    }
}

impl Object {
    fn vertex(&self, value: &Value<'_>) -> Result<u32> {
        match value.index()? {
            index if (index as usize) < self.vertices.len() => Ok(index),
            index => {
                fail!("there is no vertex {index}: the object has {}, counted from 0", self.vertices.len())
            }
        }
    }

    fn add_triangle(&mut self, element: Element<'_>) -> Result<()> {
        let [v1, v2, v3, group, p1, p2, p3, bambu, prusa] =
            element.get(["v1", "v2", "v3", "pid", "p1", "p2", "p3", "paint_color", "mmu_segmentation"])?;
        if let Some(first) = p1.optional_index()?
            && let Some(group) = group.optional_index()?.or(self.default.map(|default| default.group))
        {
            let corners =
                [first, p2.optional_index()?.unwrap_or(first), p3.optional_index()?.unwrap_or(first)];
            self.properties.resize(self.triangles.len(), None);
            self.properties.push(Some(Properties { group, corners }));
        }
        self.paint.extend(bambu.text.or(prusa.text).map(|paint| (self.triangles.len(), paint.into())));
        self.triangles.push([self.vertex(&v1)?, self.vertex(&v2)?, self.vertex(&v3)?]);
        Ok(())
    }
}
