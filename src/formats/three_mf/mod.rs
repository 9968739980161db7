//! The 3D Manufacturing Format, with its materials and production extensions. Lengths become millimetres.

mod document;
mod mesh;
mod package;
mod slicer;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec4};
use rayon::prelude::*;

use self::document::{Document, Group, Reference};
use self::mesh::{Coloring, Layer, Submesh};
use self::package::{Package, part_name};
use self::slicer::{Project, Settings, Volume};
use super::context::Context;
use super::defaults::{CLAY, MATT, REPEATING, two_sided};
use super::error::{At, Fault, Result, fail, in_order};
use super::limits;
use super::plain::one_sided_if;
use super::space::object_with_matrix;
use super::text::quoted;
use crate::scene::{Map, Material, ObjectId, Part, Scene, Surface};
use crate::{AddressMode, Blend, Filter, Sampler, Texture};

const RELATIONSHIPS: &str = "_rels/.rels";
const USUAL_ROOT: &str = "3D/3dmodel.model";

/// Whether a zip archive's list of names, which ends it, has a 3MF model.
pub(super) fn is_package(bytes: &[u8]) -> bool {
    bytes[bytes.len().saturating_sub(1 << 16)..].windows(6).any(|name| name.eq_ignore_ascii_case(b".model"))
}

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Scene> {
    let package = Package::open(context, bytes)?;
    let root_path = root_path(&package)?;
    let root = Document::read(&package, &root_path)?;
    // Only the root may refer to other documents.
    let references = root.objects.values().flat_map(|object| &object.components).chain(&root.build);
    let paths: BTreeSet<String> =
        references.filter_map(|reference| reference.path.clone()).filter(|path| *path != root_path).collect();
    let others = in_order(paths.par_iter().map(|path| Document::read(&package, path)).collect())?;
    let documents: Vec<Document> = [root].into_iter().chain(others).collect();
    let mut builder = Builder {
        package: &package,
        project: &Project::read(&package)?,
        documents: &documents,
        document_indices: [root_path].into_iter().chain(paths).zip(0..).collect(),
        submeshes: HashMap::new(),
        materials: HashMap::new(),
        textures: HashMap::new(),
        scene: Scene::new(),
    };
    builder.check_size()?;
    builder.build()?;
    Ok(builder.scene)
}

fn root_path(package: &Package<'_>) -> Result<String> {
    let mut path = None;
    if package.has(RELATIONSHIPS) {
        package.for_each_element(RELATIONSHIPS, |element| {
            let [kind, target] = element.get(["Type", "Target"])?;
            if kind.as_str().ends_with("/3dmodel") {
                path.get_or_insert(part_name(target.as_str()));
            }
            Ok(())
        })?;
    }
    Ok(path.unwrap_or(part_name(USUAL_ROOT)))
}

/// A document's index, and an id in it.
type Key = (usize, u32);

struct Builder<'a> {
    package: &'a Package<'a>,
    project: &'a Project,
    /// The root is first.
    documents: &'a [Document],
    document_indices: HashMap<String, usize>,
    submeshes: HashMap<Key, Rc<[Submesh]>>,
    materials: HashMap<(usize, Coloring), Arc<Material>>,
    textures: HashMap<String, Option<Arc<Texture>>>,
    scene: Scene,
}

/// A reference that is waiting to be added to the scene.
struct Use<'a> {
    reference: &'a Reference,
    document: usize,
    parent: Option<ObjectId>,
    extruder: u32,
}

impl<'a> Builder<'a> {
    fn resolve(&self, reference: &Reference, document: usize) -> Result<(Key, &'a document::Object)> {
        let owner = reference.path.as_ref().map_or(Ok(document), |path| {
            self.document_indices
                .get(path)
                .copied()
                .ok_or_else(|| Fault::new(format!("only the root model may refer to {}", quoted(path))))
        })?;
        let Some(object) = self.documents[owner].objects.get(&reference.object) else {
            fail!("there is no object {}", reference.object)
        };
        Ok(((owner, reference.object), object))
    }

    /// Objects may be used within each other any number of times, so a small file can stand for a huge scene.
    fn check_size(&self) -> Result<()> {
        let limits = self.package.context.limits;
        // An object's nodes and levels, or nothing while its components are being counted.
        let mut sizes = HashMap::<Key, Option<(u64, u64)>>::new();
        let mut stack = vec![(None, self.documents[0].build.iter(), (0u64, 0u64))];
        while let Some((owner, references, size)) = stack.last_mut() {
            let Some(reference) = references.as_slice().first() else {
                limits::check("nodes", size.0, limits.nodes)?;
                limits::check("levels of nodes", size.1, limits.nesting)?;
                sizes.extend(owner.map(|owner| (owner, Some((size.0 + 1, size.1 + 1)))));
                stack.pop();
                continue;
            };
            let (key, object) = self.resolve(reference, owner.map_or(0, |(document, _)| document))?;
            match sizes.get(&key) {
                Some(None) => fail!("object {} is a component of itself", key.1),
                Some(Some(inner)) => {
                    *size = (size.0.saturating_add(inner.0), size.1.max(inner.1));
                    references.next();
                }
                None => {
                    sizes.insert(key, None);
                    stack.push((Some(key), object.components.iter(), (0, 0)));
                }
            }
        }
        Ok(())
    }

    fn build(&mut self) -> Result<()> {
        let (context, root) = (self.package.context, &self.documents[0]);
        if root.build.is_empty() {
            fail!("its build has no items");
        }
        let unit = |document: usize| self.documents[document].unit.or(root.unit).unwrap_or(1.0);
        let units: Vec<f64> = (0..self.documents.len()).map(unit).collect();
        let scale = |factor: f64| DAffine3::from_scale(DVec3::splat(factor));
        let items = root.build.iter().rev().map(|reference| Use {
            reference,
            document: 0,
            parent: None,
            extruder: 0,
        });
        let (mut stack, no_settings) = (Vec::from_iter(items), Settings::default());
        while let Some(Use { reference, document, parent, extruder }) = stack.pop() {
            let (key, object) = self.resolve(reference, document)?;
            let settings = self.project.objects.get(&key.1).filter(|_| key.0 == 0).unwrap_or(&no_settings);
            let extruder = if settings.extruder > 0 { settings.extruder } else { extruder };
            let to_parent = scale(if parent.is_some() { 1.0 } else { units[0] });
            let mut node =
                object_with_matrix(to_parent * reference.transform * scale(units[key.0] / units[document]));
            node.name = if settings.name.is_empty() { &object.name } else { &settings.name }.clone();
            node.parts = self.parts(key, object, settings, extruder).at(|| format!("object {}", key.1))?;
            context.spend(1, 256 + node.name.len() + node.parts.len() * size_of::<Part>())?;
            let id = match parent {
                Some(parent) => self.scene.add_child(parent, node)?,
                None => self.scene.add(node),
            };
            // One object may be several of the parts, which are then in the components' order.
            let firsts: HashMap<u32, Volume> = settings.parts.iter().rev().copied().collect();
            for (index, reference) in object.components.iter().enumerate().rev() {
                let part =
                    settings.parts.get(index).filter(|(id, _)| *id == reference.object).map(|part| part.1);
                let volume = part.or(firsts.get(&reference.object).copied()).unwrap_or_default();
                let extruder =
                    if volume.extruder > 0 && settings.parts.len() > 1 { volume.extruder } else { extruder };
                stack.extend((!volume.is_helper).then_some(Use {
                    reference,
                    document: key.0,
                    parent: Some(id),
                    extruder,
                }));
            }
        }
        Ok(())
    }

    fn parts(
        &mut self,
        key: Key,
        object: &document::Object,
        settings: &Settings,
        extruder: u32,
    ) -> Result<Vec<Part>> {
        if !self.submeshes.contains_key(&key) {
            let volume = |triangle: u32| {
                let range = settings
                    .ranges
                    .get(settings.ranges.partition_point(|(range, _)| *range.end() < triangle));
                range.filter(|(range, _)| range.contains(&triangle)).map(|range| range.1).unwrap_or_default()
            };
            self.submeshes
                .insert(key, self.documents[key.0].submeshes(self.package.context, object, volume)?.into());
        }
        let submeshes = self.submeshes[&key].clone();
        let part = |Submesh { mesh, coloring, has_twins }: &Submesh| {
            let coloring =
                if *coloring == Coloring::Filament(0) { Coloring::Filament(extruder) } else { *coloring };
            if !self.materials.contains_key(&(key.0, coloring)) {
                let material = self.material(&self.documents[key.0], coloring)?;
                self.materials.insert((key.0, coloring), material.into());
            }
            Ok(Part::new(mesh.clone(), one_sided_if(*has_twins, self.materials[&(key.0, coloring)].clone())))
        };
        submeshes.iter().map(part).collect()
    }

    fn material(&mut self, document: &Document, coloring: Coloring) -> Result<Material> {
        let context = self.package.context;
        let white = Surface { roughness: MATT, ..Surface::default() };
        let plain = |color: Option<Vec4>| {
            let mut colors = [color.unwrap_or_default().with_w(1.0)];
            context.decode_colors(&mut colors);
            two_sided(Surface {
                color: color.map_or(CLAY.extend(1.0), |_| colors[0]),
                vertex_colors: false,
                ..white.clone()
            })
        };
        Ok(match coloring {
            Coloring::Filament(extruder) => plain(self.project.filament(extruder)),
            Coloring::BaseMaterial { group, index } => {
                let Some(Group::BaseMaterials(list)) = document.groups.get(&group) else {
                    return Ok(plain(None));
                };
                let (name, color) = &list[index as usize];
                Material { name: name.clone(), ..plain(Some(*color)) }
            }
            Coloring::VertexColors => two_sided(white),
            Coloring::Texture { id, layer } => {
                let Some(color_map) = self.map(document, id)? else { return Ok(plain(None)) };
                let vertex_colors = layer == Some(Layer::Multiplied);
                let textured =
                    two_sided(Surface { color_map: Some(color_map), vertex_colors, ..white.clone() });
                match layer {
                    Some(Layer::Mixed) => textured
                        .blended(Blend::ALPHA)
                        .passes
                        .into_iter()
                        .fold(two_sided(white), Material::then),
                    _ => textured,
                }
            }
        })
    }

    fn map(&mut self, document: &Document, id: u32) -> Result<Option<Map>> {
        let Some(given) = document.textures.get(&id) else { fail!("there is no texture {id}") };
        let (context, path) = (self.package.context, part_name(&given.path));
        if !self.textures.contains_key(&path) {
            let bytes = context.or_left_out(&given.path, self.package.read(&given.path));
            let picture = bytes.map_or(Ok(None), |bytes| context.measure(bytes.into(), &given.path))?;
            self.textures.insert(
                path.clone(),
                context.textures(vec![(picture, context.color_format())])?.pop().flatten(),
            );
        }
        let mag_filter = if given.is_nearest { Filter::Point } else { Filter::Linear };
        let sampler = Sampler {
            mag_filter,
            address: [given.address[0], given.address[1], AddressMode::Wrap],
            ..REPEATING
        };
        Ok(self.textures[&path].clone().map(|texture| Map { sampler, ..Map::new(texture) }))
    }
}
