//! Sizes that a document claims, checked before any of them is decoded.
//!
//! Accessors, meshes and nodes may each be used any number of times, so a small file can stand for
//! a huge scene. Indices that lead nowhere count as nothing here, and are reported where they are followed.

use super::buffers::File;
use super::json::{Node, Primitive};
use crate::formats::error::{Result, fail};
use crate::formats::limits;

/// The most that one item of an attribute or of an animation's keys takes.
const ITEM_BYTES: u64 = 16;
/// Any file may stand for this many bytes. Past it, the file's own size must bear the claim out.
const TRUSTED_BYTES: u64 = 1 << 30;
/// Well above what Draco, meshopt and sparse accessors achieve.
const MOST_EXPANSION: u64 = 256;

fn total(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}

impl File<'_> {
    fn count(&self, accessor: usize) -> u64 {
        self.document.accessors.get(accessor).map_or(0, |accessor| accessor.count as u64)
    }

    /// The objects that these nodes make, each counted once for each of its primitives.
    pub fn check_uses<'n>(&self, nodes: impl Iterator<Item = &'n Node>) -> Result<()> {
        let uses = nodes.filter_map(|node| {
            let primitives = self.document.meshes.get(node.mesh?)?.primitives.len().max(1) as u64;
            let instances = node.extensions.instancing.attributes.values().next();
            Some(instances.map_or(1, |&accessor| self.count(accessor)).saturating_mul(primitives))
        });
        limits::check("uses of primitives", total(uses), self.context.limits.nodes)
    }

    /// The bytes that these primitives and all the animations decode to.
    pub fn check_bytes<'p>(&self, primitives: impl Iterator<Item = &'p Primitive>) -> Result<()> {
        let geometry = primitives.map(|primitive| {
            let vertices = primitive.attributes.get("POSITION").map_or(0, |&accessor| self.count(accessor));
            let indices = primitive.indices.map(|accessor| self.count(accessor));
            let lists =
                primitive.targets.iter().chain([&primitive.attributes]).map(|lists| lists.len() as u64);
            // Only the vertices that are used are read, and an index is a quarter of an item.
            let used = indices.map_or(vertices, |indices| indices.min(vertices));
            used.saturating_mul(total(lists)).saturating_add(indices.unwrap_or(0) / 4)
        });
        let keys = self.document.animations.iter().flat_map(|animation| {
            let samplers =
                animation.channels.iter().filter_map(|channel| animation.samplers.get(channel.sampler));
            samplers.map(|keys| self.count(keys.input).max(self.count(keys.output)))
        });
        let claimed = total(geometry.chain(keys)).saturating_mul(ITEM_BYTES);
        limits::check("bytes of vertices and keyframes", claimed, self.context.limits.bytes)?;
        if claimed > TRUSTED_BYTES {
            let stored = self.stored_bytes() as u64;
            if claimed / MOST_EXPANSION > stored {
                fail!(
                    "its accessors claim {claimed} bytes of vertices and keyframes, which is over the limit \
                     of {MOST_EXPANSION} times the {stored} bytes in its buffers"
                );
            }
        }
        Ok(())
    }
}
