//! From the scene to an ordered list of instanced draws: pose, choose detail, cull and sort.

use std::collections::HashMap;
use std::ops::Range;

use glam::DAffine3;
use rayon::prelude::*;

use super::cutouts;
use super::eye::{Eye, InstanceTransform};
use crate::scene::pose::{Pose, Posed};
use crate::scene::tree::Visit;
use crate::scene::{Bounds, Light, Material, Mesh, Part, Scene, Sprite};

/// Fewer entries than this are not worth another thread's time.
const ENTRIES_PER_TASK: usize = 2048;

/// When a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RenderQueue {
    Opaque,
    /// After what may hide it, since it is shaded before its depth is known.
    AlphaTested,
    Blended,
}

impl RenderQueue {
    fn of(mesh: &Mesh, material: &Material) -> Self {
        match material.passes.first() {
            _ if !mesh.splats().is_empty() => Self::Blended,
            _ if material.surface().is_some_and(|surface| surface.transmission > 0.0) => Self::Blended,
            Some(pass) if pass.blends() => Self::Blended,
            _ if material.surface().is_some_and(|surface| surface.alpha_cutoff.is_some()) => {
                Self::AlphaTested
            }
            _ => Self::Opaque,
        }
    }
}

/// A part that may be seen.
pub(super) struct Instance<'a> {
    pub mesh: Posed<'a>,
    pub material: &'a Material,
    /// Its object's index in the scene's order.
    pub number: usize,
    transform: InstanceTransform,
}

/// What one stretch of the walk found.
#[derive(Default)]
struct Visited<'a> {
    instances: Vec<Instance<'a>>,
    entries: Vec<Entry>,
    lights: Vec<(Light, DAffine3)>,
    sprites: Vec<(&'a Sprite, DAffine3)>,
    bounds: Option<Bounds>,
}

/// An instance, as it is sorted.
#[derive(Clone, Copy)]
struct Entry {
    queue: RenderQueue,
    /// Equal for instances that can share a draw: the mesh's and material's addresses, and the mirroring.
    kind: (usize, usize),
    /// Rises with distance for solid things, and falls for blended ones.
    depth: i32,
    /// Its stretch and its place there, which together keep the scene's order.
    at: (u32, u32),
}

impl Entry {
    /// Addresses differ from run to run, so they only ever bring like instances together.
    fn grouping(&self) -> impl Ord + use<> {
        (self.queue, if self.queue == RenderQueue::Blended { (0, 0) } else { self.kind }, self.depth, self.at)
    }
}

/// What a view may see, in the order that it is drawn.
pub(super) struct DrawList<'a> {
    found: Vec<Visited<'a>>,
    entries: Vec<Entry>,
    /// One for each entry.
    pub transforms: Vec<InstanceTransform>,
    /// The entries of each draw.
    pub groups: Vec<Range<usize>>,
    /// Indices that replace a mesh's own, by its entry.
    reordered: HashMap<usize, Vec<u32>>,
    /// A box in eye space around every part, seen or not.
    pub bounds: Option<Bounds>,
}

impl<'a> DrawList<'a> {
    /// `viewer` chooses the levels of detail, so that shadows are cast by what is seen.
    pub fn new(scene: &'a Scene, eye: &Eye, viewer: &Eye) -> Self {
        let pose = Pose::of(scene);
        let found = scene.walk(|found: &mut Visited<'a>, visit| found.visit(&pose, visit, eye, viewer));
        let mut entries = Vec::with_capacity(found.iter().map(|found| found.entries.len()).sum());
        for (stretch, found) in (0..).zip(&found) {
            entries.extend(found.entries.iter().map(|entry| Entry { at: (stretch, entry.at.1), ..*entry }));
        }
        // Unlike the unstable sort, this one has no first pass on a single thread.
        entries.par_sort_by_key(Entry::grouping);

        let instance = |entry: &Entry| &found[entry.at.0 as usize].instances[entry.at.1 as usize];
        let transforms = entries
            .par_iter()
            .with_min_len(ENTRIES_PER_TASK)
            .map(|entry| instance(entry).transform)
            .collect();
        // Passes interleave between instances, which only solid ones can bear.
        let joins = |a: &Entry, b: &Entry| {
            a.kind == b.kind && (a.queue != RenderQueue::Blended || instance(a).material.passes.len() == 1)
        };
        let mut end = 0;
        let extend = |group: &[Entry]| {
            end += group.len();
            end - group.len()..end
        };
        let mut groups: Vec<_> = entries.chunk_by(joins).map(extend).collect();
        groups.par_sort_unstable_by_key(|group| {
            let first = entries[group.start];
            (first.queue, first.depth, first.at)
        });
        let cutout_meshes = groups
            .iter()
            .filter(|group| group.len() == 1 && entries[group.start].queue == RenderQueue::AlphaTested)
            .map(|group| group.start);
        let sort = |entry: usize| {
            Some((
                entry,
                cutouts::near_to_far(
                    &instance(&entries[entry]).mesh,
                    &instance(&entries[entry]).transform,
                    eye,
                )?,
            ))
        };
        let reordered = cutout_meshes.collect::<Vec<_>>().into_par_iter().filter_map(sort).collect();
        let bounds = found.iter().filter_map(|found| found.bounds).reduce(Bounds::union);
        Self { found, entries, transforms, groups, reordered, bounds }
    }

    pub fn reordered(&self, entry: usize) -> Option<&[u32]> {
        self.reordered.get(&entry).map(Vec::as_slice)
    }

    pub fn instance(&self, entry: usize) -> &Instance<'a> {
        let (stretch, index) = self.entries[entry].at;
        &self.found[stretch as usize].instances[index as usize]
    }

    pub fn queue(&self, entry: usize) -> RenderQueue {
        self.entries[entry].queue
    }

    pub fn has_splats(&self, entry: usize) -> bool {
        !self.instance(entry).mesh.splats().is_empty()
    }

    /// The active lights, with their world matrices.
    pub fn lights(&self) -> impl Iterator<Item = &(Light, DAffine3)> {
        self.found.iter().flat_map(|found| &found.lights)
    }

    /// The active sprites, with their world matrices.
    pub fn sprites(&self) -> impl Iterator<Item = &(&'a Sprite, DAffine3)> {
        self.found.iter().flat_map(|found| &found.sprites)
    }

    /// Replaces each draw's mesh.
    pub fn replace_meshes(&mut self, change: impl Fn(&Mesh) -> Mesh) {
        self.reordered.clear();
        for group in &self.groups {
            let (stretch, index) = self.entries[group.start].at;
            let mesh = &mut self.found[stretch as usize].instances[index as usize].mesh;
            *mesh = Posed::Changed(Box::new(change(mesh)));
        }
    }
}

impl<'a> Visited<'a> {
    #[inline]
    fn visit(&mut self, pose: &Pose<'_>, visit: Visit<'a>, eye: &Eye, viewer: &Eye) {
        let object = visit.object;
        self.lights.extend(object.light.map(|light| (light, visit.world_from_object)));
        self.sprites.extend(object.sprite.as_deref().map(|sprite| (sprite, visit.world_from_object)));
        for part in parts_to_draw(&visit, viewer) {
            let (mesh, world_from_mesh) = pose.mesh(&visit, &part.mesh);
            let eye_from_mesh = eye.eye_from_world * world_from_mesh;
            let bounds = mesh.local_bounds.transformed(eye_from_mesh);
            self.bounds = Some(self.bounds.map_or(bounds, |all| all.union(bounds)));
            // A splat's faint rim lies past its mesh's box.
            if !eye.may_see(bounds) && mesh.splats().is_empty() {
                continue;
            }
            let material = &*part.material;
            let transform = InstanceTransform::new(eye_from_mesh, visit.number);
            let (queue, depth) = (RenderQueue::of(&mesh, material), ordered(bounds.center().z as f32));
            // A material's address is even, which leaves a bit for the mirroring.
            let kind = (
                std::ptr::from_ref::<Mesh>(&mesh).addr(),
                std::ptr::from_ref(material).addr() + usize::from(transform.is_mirrored()),
            );
            let depth = if queue == RenderQueue::Blended { !depth } else { depth };
            self.entries.push(Entry { queue, kind, depth, at: (0, self.instances.len() as u32) });
            self.instances.push(Instance { mesh, material, number: visit.number, transform });
        }
    }
}

/// An integer that sorts as the float does.
pub(super) fn ordered(value: f32) -> i32 {
    let bits = if value.is_nan() { 0 } else { value.to_bits() as i32 };
    bits ^ (bits >> 31 & i32::MAX)
}

#[inline]
fn parts_to_draw<'a>(visit: &Visit<'a>, viewer: &Eye) -> &'a [Part] {
    let object = visit.object;
    if object.lods.is_empty() {
        return &object.parts;
    }
    let bounds = object.parts.iter().map(|part| part.mesh.bounds()).reduce(Bounds::union).unwrap_or_default();
    let matrix = viewer.eye_from_world * visit.world_from_object;
    // A turned box's own bounds would swell and shrink as it turned.
    let stretch = matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length());
    let (center, half) = (matrix.transform_point3(bounds.center()), bounds.size() * stretch / 2.0);
    let pixels = viewer.pixels_across(Bounds { min: center - half, max: center + half }) as f32;
    let suitable = object.lods.iter().filter(|lod| pixels < lod.below_pixels);
    suitable.min_by(|a, b| a.below_pixels.total_cmp(&b.below_pixels)).map_or(&object.parts, |lod| &lod.parts)
}
