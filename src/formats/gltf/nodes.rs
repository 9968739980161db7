//! The node tree, with its cameras, lights, skins and instances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::f32::consts::FRAC_PI_4;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Mat4, Quat, Vec3};

use super::buffers::File;
use super::json::{self, Attributes, Document, Node, item};
use crate::formats::context::Context;
use crate::formats::error::{At, Result, fail};
use crate::formats::space::{left_handed, object_with_matrix, object_with_transform};
use crate::formats::text::quoted;
use crate::formats::{Model, from_file_space, limits};
use crate::scene::{Camera, Light, LightKind, Object, ObjectId, Part, Scene, Skin};

/// The nodes of a document, known to form trees.
pub(super) struct Hierarchy<'a> {
    document: &'a Document,
    parents: Vec<Option<usize>>,
    /// Those of the chosen scene, depth first.
    shown: Vec<usize>,
}

/// What a mesh of the document becomes.
#[derive(Default)]
pub(super) struct Parts {
    pub list: Vec<Part>,
    /// How many joints a skin needs for them.
    pub joint_count: usize,
}

fn placed(translation: DVec3, rotation: Option<&[f32]>, scale: Option<&[f32]>) -> Object {
    let rotation = rotation.map_or(Quat::IDENTITY, Quat::from_slice);
    object_with_transform(translation, rotation.as_dquat(), scale.map_or(Vec3::ONE, Vec3::from_slice))
}

impl<'a> Hierarchy<'a> {
    pub fn new(context: &Context<'_>, document: &'a Document) -> Result<Self> {
        let nodes = &document.nodes;
        limits::check("nodes", nodes.len() as u64, context.limits.nodes)?;
        let mut parents = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                item(nodes, "nodes", child).at(|| format!("nodes[{index}].children"))?;
                if let Some(other) = parents[child].replace(index) {
                    fail!("nodes[{child}] is a child of both nodes[{other}] and nodes[{index}]");
                }
            }
        }
        let mut hierarchy = Self { document, parents, shown: Vec::new() };
        let tops: Vec<usize> = (0..nodes.len()).filter(|&node| hierarchy.parents[node].is_none()).collect();
        let mut is_reached = vec![false; nodes.len()];
        hierarchy.descend(context, &tops)?.into_iter().for_each(|node| is_reached[node] = true);
        if let Some(node) = is_reached.iter().position(|is_reached| !is_reached) {
            fail!("nodes[{node}] is its own ancestor, or lies under a node that is");
        }

        let chosen = context.loader.scene.or(document.scene).or((!document.scenes.is_empty()).then_some(0));
        let listed = chosen
            .map_or(Ok(&tops), |index| item(&document.scenes, "scenes", index).map(|scene| &scene.nodes))?;
        // Some writers list a node twice, or list children beside their parents.
        let mut is_listed = vec![false; nodes.len()];
        let mut roots = Vec::new();
        for &node in listed {
            item(nodes, "nodes", node).at(|| "the scene")?;
            roots.extend((!std::mem::replace(&mut is_listed[node], true)).then_some(node));
        }
        roots.retain(|&root| !hierarchy.ancestors(root).any(|above| is_listed[above]));
        hierarchy.shown = hierarchy.descend(context, &roots)?;
        Ok(hierarchy)
    }

    fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[node], |&node| self.parents[node])
    }

    fn descend(&self, context: &Context<'_>, roots: &[usize]) -> Result<Vec<usize>> {
        let (mut order, mut stack) = (Vec::new(), vec![roots.iter()]);
        while let Some(siblings) = stack.last_mut() {
            if let Some(&node) = siblings.next() {
                limits::check("levels of nodes", stack.len() as u64, context.limits.nesting)
                    .at(|| format!("nodes[{node}]"))?;
                order.push(node);
                stack.push(self.document.nodes[node].children.iter());
            } else {
                stack.pop();
            }
        }
        Ok(order)
    }

    pub fn shown(&self) -> impl Iterator<Item = &Node> {
        self.shown.iter().map(|&node| &self.document.nodes[node])
    }

    /// The meshes that are shown: in a file with no nodes, all of them.
    pub fn meshes(&self) -> impl Iterator<Item = usize> {
        let loose = 0..if self.document.nodes.is_empty() { self.document.meshes.len() } else { 0 };
        self.shown().filter_map(|node| node.mesh).chain(loose)
    }

    /// The model, and each node's object.
    pub fn build(
        &self,
        file: &File<'_>,
        parts: &HashMap<usize, Parts>,
    ) -> Result<(Model, Vec<Option<ObjectId>>)> {
        let mut builder =
            Builder { hierarchy: self, file, scene: Scene::new(), objects: vec![None; self.parents.len()] };
        if self.document.nodes.is_empty() {
            for parts in self.meshes().filter_map(|mesh| parts.get(&mesh)) {
                builder.scene.add(Object { parts: parts.list.clone(), ..Object::default() });
            }
        }
        for &index in &self.shown {
            let id = builder.add(index)?;
            builder.furnish(id, &self.document.nodes[index], parts).at(|| format!("nodes[{index}]"))?;
        }
        let mut skins = HashMap::new();
        for &index in &self.shown {
            let (Some(skin), Some(id)) = (self.document.nodes[index].skin, builder.objects[index]) else {
                continue;
            };
            if let Entry::Vacant(entry) = skins.entry(skin) {
                let definition =
                    item(&self.document.skins, "skins", skin).at(|| format!("nodes[{index}]"))?;
                entry.insert(Arc::new(builder.skin(definition).at(|| format!("skins[{skin}]"))?));
            }
            builder.scene[id].skin = skins.get(&skin).cloned();
        }
        let ratio = |&index: &usize| {
            let camera = &self.document.cameras[self.document.nodes[index].camera?];
            let orthographic = camera.orthographic.as_ref().map(|lens| (lens.xmag / lens.ymag).abs());
            Some((
                builder.objects[index]?,
                camera.perspective.as_ref().map_or(orthographic, |lens| lens.aspect_ratio)?,
            ))
        };
        let aspect_ratios = self.shown.iter().filter_map(ratio).collect();
        Ok((Model { aspect_ratios, ..builder.scene.into() }, builder.objects))
    }
}

struct Builder<'a, 'f> {
    hierarchy: &'a Hierarchy<'a>,
    file: &'a File<'f>,
    scene: Scene,
    objects: Vec<Option<ObjectId>>,
}

impl Builder<'_, '_> {
    /// Adds a node as a bare object.
    fn add(&mut self, index: usize) -> Result<ObjectId> {
        let node = &self.file.document.nodes[index];
        let matrix = node.matrix.as_ref().map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(matrix)));
        let mut object = match matrix.filter(|matrix| *matrix != DAffine3::IDENTITY) {
            Some(matrix) => object_with_matrix(matrix),
            None => placed(
                node.translation.into(),
                node.rotation.as_ref().map(|q| &q[..]),
                node.scale.as_ref().map(|s| &s[..]),
            ),
        };
        (object.name, object.active) =
            (node.name.clone().unwrap_or_default(), node.extensions.visibility.visible != Some(false));
        let offset = from_file_space(self.file.document.extensions.offset.center.into());
        if self.hierarchy.parents[index].is_none() && offset != DVec3::ZERO {
            object.frame.get_or_insert_default().translation += offset;
        }
        let id = match self.hierarchy.parents[index].and_then(|parent| self.objects[parent]) {
            Some(parent) => self.scene.add_child(parent, object)?,
            None => self.scene.add(object),
        };
        Ok(*self.objects[index].insert(id))
    }

    fn furnish(&mut self, id: ObjectId, node: &Node, parts: &HashMap<usize, Parts>) -> Result<()> {
        let (document, object) = (self.file.document, &mut self.scene[id]);
        object.camera =
            node.camera.map(|index| camera(item(&document.cameras, "cameras", index)?)).transpose()?;
        let lights = &document.extensions.punctual.lights;
        object.light =
            node.extensions.punctual.light.map(|index| light(item(lights, "lights", index)?)).transpose()?;
        let Some((mesh, parts)) =
            node.mesh.and_then(|mesh| Some((&document.meshes[mesh], parts.get(&mesh)?)))
        else {
            return Ok(());
        };
        if let Some(skin) = node.skin.and_then(|skin| document.skins.get(skin))
            && parts.joint_count > skin.joints.len()
        {
            fail!("its mesh uses joint {}, but its skin has {}", parts.joint_count - 1, skin.joints.len());
        }
        if object.name.is_empty() {
            object.name = mesh.name.clone().unwrap_or_default();
        }
        let (name, weights) = (object.name.clone(), node.weights.as_ref().unwrap_or(&mesh.weights));
        let instances = self.instances(&node.extensions.instancing.attributes)?;
        let copies = instances.as_ref().map_or(1, Vec::len);
        self.file.context.spend(copies, name.len() + weights.len() * 4)?;
        let Some(instances) = instances else {
            (self.scene[id].parts, self.scene[id].morph_weights) = (parts.list.clone(), weights.clone());
            return Ok(());
        };
        for instance in instances {
            let instance = Object { parts: parts.list.clone(), morph_weights: weights.clone(), ..instance };
            self.scene.add_child(id, instance.named(&name))?;
        }
        Ok(())
    }

    fn instances(&self, attributes: &Attributes) -> Result<Option<Vec<Object>>> {
        let Some(&any) = attributes.values().next() else { return Ok(None) };
        let count = self.file.accessor(any)?.count;
        let read = |name: &str, width: usize| match attributes.get(name) {
            Some(&index) if self.file.accessor(index)?.count != count => {
                fail!("its instances' attributes differ in length")
            }
            Some(&index) => self.file.floats(index, &[width], None),
            None => Ok(Vec::new()),
        };
        let positions = read("TRANSLATION", 3)?;
        let rotations = read("ROTATION", 4)?;
        let scales = read("SCALE", 3)?;
        let transform = |at: usize| {
            let position = positions.get(at * 3..at * 3 + 3).map_or(Vec3::ZERO, Vec3::from_slice);
            placed(position.as_dvec3(), rotations.get(at * 4..at * 4 + 4), scales.get(at * 3..at * 3 + 3))
        };
        Ok(Some((0..count).map(transform).collect()))
    }

    fn skin(&mut self, given: &json::Skin) -> Result<Skin> {
        let matrices = given
            .inverse_bind_matrices
            .map_or(Ok(Vec::new()), |index| self.file.floats(index, &[16], None))?;
        if given.inverse_bind_matrices.is_some() && matrices.len() / 16 < given.joints.len() {
            fail!("it has {} joints, but {} inverse bind matrices", given.joints.len(), matrices.len() / 16);
        }
        let mut binds = matrices
            .chunks_exact(16)
            .map(|matrix| left_handed(DAffine3::from_mat4(Mat4::from_cols_slice(matrix).as_dmat4())));
        let mut joints = Vec::new();
        for &joint in &given.joints {
            item(&self.file.document.nodes, "nodes", joint)?;
            // A joint that is outside the scene still has its transform.
            let lineage = std::iter::once(joint).chain(self.hierarchy.ancestors(joint));
            for node in
                lineage.take_while(|&node| self.objects[node].is_none()).collect::<Vec<_>>().into_iter().rev()
            {
                self.add(node)?;
            }
            joints.extend(self.objects[joint].map(|id| (id, binds.next().unwrap_or_default())));
        }
        Ok(Skin { joints })
    }
}

fn camera(given: &json::Camera) -> Result<Camera> {
    let (camera, lens) = match (&given.perspective, &given.orthographic) {
        (Some(lens), _) => (Camera::perspective(lens.yfov), lens),
        (_, Some(lens)) => (Camera::orthographic(lens.ymag.abs() * 2.0), lens),
        _ => fail!("its camera is neither perspective nor orthographic"),
    };
    Ok(camera.with_range(lens.znear, lens.zfar.unwrap_or(f32::INFINITY)))
}

fn light(given: &json::Light) -> Result<Light> {
    let kind = match given.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot {
            inner: given.spot.inner_cone_angle,
            outer: given.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
        },
        other => fail!("{} is not a type of light", quoted(other)),
    };
    let light =
        Light::new(kind, given.intensity.unwrap_or(1.0)).colored(given.color.map_or(Vec3::ONE, Vec3::from));
    Ok(Light { range: given.range.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY), ..light })
}
