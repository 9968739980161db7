//! Which vertices a draw takes, and how it joins them.

use std::ops::Range;

use super::indices::Indices;
use super::state::{State, Topology};

/// The arguments of Direct3D's `DrawIndexedInstanced`, with the topology and state.
#[derive(Clone, Debug)]
#[must_use]
pub struct Draw<'a, 's> {
    pub(crate) indices: Option<Indices<'a>>,
    pub(crate) range: Range<usize>,
    pub(crate) base_vertex: i32,
    pub(crate) instances: Range<u32>,
    pub(crate) topology: Topology,
    pub(crate) state: &'s State,
    pub(crate) label: &'a str,
}

impl<'a> Draw<'a, 'static> {
    /// A triangle list of the given vertices, once, with the default state.
    pub fn vertices(range: Range<usize>) -> Self {
        Self {
            indices: None,
            range,
            base_vertex: 0,
            instances: 0..1,
            topology: Topology::TriangleList,
            state: &State::DEFAULT,
            label: "",
        }
    }

    /// As [`Self::vertices`], through indices. An index of all ones starts a new strip or primitive.
    pub fn indexed(indices: impl Into<Indices<'a>>) -> Self {
        let indices = indices.into();
        Self { indices: Some(indices), ..Self::vertices(0..indices.slice.len()) }
    }
}

impl<'a> Draw<'a, '_> {
    /// Draws only these indices or, without indices, these vertices.
    pub fn range(self, range: Range<usize>) -> Self {
        Self { range, ..self }
    }

    /// Adds this to each index.
    pub fn base_vertex(self, base_vertex: i32) -> Self {
        Self { base_vertex, ..self }
    }

    /// Draws it all once for each of these instance ids.
    pub fn instances(self, instances: Range<u32>) -> Self {
        Self { instances, ..self }
    }

    /// Joins the vertices another way.
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Names it in a pixel's history and in statistics.
    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }

    /// Uses another state, which the pass copies.
    pub fn state<'s>(self, state: &'s State) -> Draw<'a, 's> {
        let Self { indices, range, base_vertex, instances, topology, label, .. } = self;
        Draw { indices, range, base_vertex, instances, topology, state, label }
    }
}
