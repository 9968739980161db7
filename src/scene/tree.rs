//! The tree of objects, and the walk that finds their world matrices.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use glam::DAffine3;
use rayon::prelude::*;
use slotmap::{SecondaryMap, SlotMap};

use super::{Input, Object, ObjectId, Sprites, View};
use crate::error::{Error, Result};

/// Fewer objects than this are not worth another thread's time.
const OBJECTS_PER_TASK: usize = 512;

/// A tree of objects. `scene[id]` panics if the object is gone; [`Self::get`] does not.
#[derive(Debug, Default)]
pub struct Scene {
    /// Drawn over everything, in pixels from the top left.
    pub overlay: Sprites,
    objects: SlotMap<ObjectId, Object>,
    links: SecondaryMap<ObjectId, Links>,
    roots: Children,
    attachments: u64,
    /// Every object with its depth, depth first. It changes only with the tree's shape.
    order: OnceLock<Vec<(ObjectId, usize)>>,
    pub(super) scripts: SecondaryMap<ObjectId, Vec<Attached>>,
}

/// Keyed by when each was attached.
type Children = BTreeMap<u64, ObjectId>;

#[derive(Debug, Default)]
struct Links {
    parent: Option<ObjectId>,
    rank: u64,
    children: Children,
}

/// An active object, met on a walk.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub id: ObjectId,
    /// Its index among all objects, depth first.
    pub number: usize,
    pub object: &'a Object,
    pub world_from_object: DAffine3,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an object with no parent.
    pub fn add(&mut self, object: Object) -> ObjectId {
        self.insert(None, object)
    }

    /// Adds an object as the last child of another.
    pub fn add_child(&mut self, parent: ObjectId, object: Object) -> Result<ObjectId> {
        self.get(parent).ok_or(Error::NoSuchObject)?;
        Ok(self.insert(Some(parent), object))
    }

    fn insert(&mut self, parent: Option<ObjectId>, object: Object) -> ObjectId {
        let id = self.objects.insert(object);
        self.links.insert(id, Links::default());
        self.attach(id, parent);
        id
    }

    /// Moves an object under another, or to the top. It keeps its transform.
    pub fn set_parent(&mut self, child: ObjectId, parent: Option<ObjectId>) -> Result<()> {
        let links = self.links.get(child).ok_or(Error::NoSuchObject)?;
        if let Some(parent) = parent {
            let name = &self.get(parent).ok_or(Error::NoSuchObject)?.name;
            if child == parent || !links.children.is_empty() && self.lineage(parent).any(|id| id == child) {
                return Err(Error::ParentCycle { child: self[child].name.clone(), parent: name.clone() });
            }
        }
        self.detach(child);
        self.attach(child, parent);
        Ok(())
    }

    /// Removes an object and everything under it, and returns it if it was there.
    pub fn remove(&mut self, id: ObjectId) -> Option<Object> {
        let object = self.objects.remove(id)?;
        self.detach(id);
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            doomed.extend(self.links.remove(id).into_iter().flat_map(|links| links.children.into_values()));
            self.objects.remove(id);
            self.scripts.remove(id);
        }
        Some(object)
    }

    fn siblings(&mut self, parent: Option<ObjectId>) -> &mut Children {
        self.order.take();
        parent.map_or(&mut self.roots, |parent| &mut self.links[parent].children)
    }

    fn attach(&mut self, id: ObjectId, parent: Option<ObjectId>) {
        self.attachments += 1;
        let rank = self.attachments;
        (self.links[id].parent, self.links[id].rank) = (parent, rank);
        self.siblings(parent).insert(rank, id);
    }

    fn detach(&mut self, id: ObjectId) {
        let Links { parent, rank, .. } = self.links[id];
        self.siblings(parent).remove(&rank);
    }

    /// The object, unless it was removed.
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(id)
    }

    /// The object, unless it was removed.
    pub fn get_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.objects.get_mut(id)
    }

    /// An object's parent.
    pub fn parent(&self, id: ObjectId) -> Option<ObjectId> {
        self.links.get(id)?.parent
    }

    /// An object's children, in the order that they were attached.
    pub fn children(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.links.get(id).into_iter().flat_map(|links| links.children.values().copied())
    }

    /// Every object, depth first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        self.order().iter().map(|&(id, _)| (id, &self[id]))
    }

    /// Every object, in no stated order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ObjectId, &mut Object)> {
        self.objects.iter_mut()
    }

    /// The first object with this name, depth first.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        self.iter().find(|(_, object)| object.name == name).map(|(id, _)| id)
    }

    /// The matrix from an object's space to the world's. It costs one product for each ancestor.
    pub fn world_matrix(&self, id: ObjectId) -> Option<DAffine3> {
        self.get(id)?;
        let lineage: Vec<_> = self.lineage(id).collect();
        lineage.iter().rev().map(|&id| self[id].matrix()).reduce(|world, local| world * local)
    }

    /// The world matrix of every active object, depth first, in time linear in their number.
    pub fn world_matrices(&self) -> Vec<(ObjectId, DAffine3)> {
        self.walk(|found: &mut Vec<_>, visit| found.push((visit.id, visit.world_from_object))).concat()
    }

    /// The world matrix of every object, active or not. It uses one thread, so a task may wait for it.
    pub(super) fn all_world_matrices(&self) -> SecondaryMap<ObjectId, DAffine3> {
        let mut matrices = SecondaryMap::<_, DAffine3>::with_capacity(self.objects.len());
        for (id, object) in self.iter() {
            let local = object.matrix();
            matrices.insert(id, self.parent(id).map_or(local, |parent| matrices[parent] * local));
        }
        matrices
    }

    /// The view through an object's camera. The object's scale does not count.
    pub fn view(&self, id: ObjectId) -> Option<View> {
        Some(View::through(self.get(id)?.camera?, self.world_matrix(id)?))
    }

    /// The view through the first active camera, depth first.
    pub fn main_view(&self) -> Option<View> {
        let mut cameras = self.iter().filter(|(_, object)| object.camera.is_some());
        cameras.find(|&(id, _)| self.lineage(id).all(|id| self[id].active)).and_then(|(id, _)| self.view(id))
    }

    /// An object, then its parent and so on.
    fn lineage(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub(super) fn order(&self) -> &[(ObjectId, usize)] {
        self.order.get_or_init(|| {
            let mut order = Vec::with_capacity(self.objects.len());
            let mut stack = vec![self.roots.values()];
            while let Some(siblings) = stack.last_mut() {
                if let Some(&id) = siblings.next() {
                    order.push((id, stack.len() - 1));
                    stack.push(self.links[id].children.values());
                } else {
                    stack.pop();
                }
            }
            order
        })
    }

    /// Visits the active objects on all cores. Each result covers the next stretch, depth first.
    pub(super) fn walk<'a, T: Default + Send>(&'a self, visit: impl Fn(&mut T, Visit<'a>) + Sync) -> Vec<T> {
        let order = self.order();
        let size = order.len().div_ceil(rayon::current_num_threads() * 4).max(OBJECTS_PER_TASK);
        let stretch = |(index, stretch): (usize, &[(ObjectId, usize)])| {
            // The world matrix at each depth of the current path, or `None` below an inactive object.
            let mut path: Vec<Option<DAffine3>> = Vec::new();
            let descend = |path: &mut Vec<Option<DAffine3>>, object: &Object| {
                let world = match path.last() {
                    _ if !object.active => None,
                    Some(above) => above.map(|above| above * object.matrix()),
                    None => Some(object.matrix()),
                };
                path.push(world);
                world
            };
            for id in self.lineage(stretch[0].0).skip(1).collect::<Vec<_>>().into_iter().rev() {
                descend(&mut path, &self[id]);
            }
            let mut result = T::default();
            for (number, &(id, depth)) in (index * size..).zip(stretch) {
                path.truncate(depth);
                let object = &self[id];
                if let Some(world_from_object) = descend(&mut path, object) {
                    visit(&mut result, Visit { id, number, object, world_from_object });
                }
            }
            result
        };
        order.par_chunks(size).enumerate().map(stretch).collect()
    }
}

impl Index<ObjectId> for Scene {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        self.get(id).expect("the object was removed")
    }
}

impl IndexMut<ObjectId> for Scene {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        self.get_mut(id).expect("the object was removed")
    }
}

/// What a script works with.
#[derive(Debug)]
pub struct Context<'a> {
    /// The whole scene. A script may add and remove objects, its own too.
    pub scene: &'a mut Scene,
    /// The object that the script is attached to.
    pub id: ObjectId,
    /// Seconds since the last update.
    pub step: f32,
    /// The keyboard and mouse.
    pub input: &'a Input,
}

/// Code that runs for an object in each [`Scene::update`]. A closure is one with only `update`.
pub trait Script: Send + Sync + 'static {
    /// Runs once, just before the first `update`.
    fn start(&mut self, _context: &mut Context<'_>) {}

    /// Runs in each update while the object is active.
    fn update(&mut self, context: &mut Context<'_>);
}

pub(super) struct Attached {
    pub script: Box<dyn Script>,
    pub has_started: bool,
}
