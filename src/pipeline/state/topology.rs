//! Primitive topologies.

/// How vertices are joined. A primitive's first vertex gives its flat varyings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each vertex is a point.
    PointList,
    /// Each two are a line.
    LineList,
    /// Each one continues the line.
    LineStrip,
    /// Each three are a triangle.
    #[default]
    TriangleList,
    /// Each one makes a triangle with the two before, all wound alike.
    TriangleStrip,
}

impl Topology {
    /// The vertices in a primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::PointList => 1,
            Self::LineList | Self::LineStrip => 2,
            Self::TriangleList | Self::TriangleStrip => 3,
        }
    }

    /// The vertices from one primitive's first to the next one's.
    pub(crate) fn step(self) -> usize {
        if matches!(self, Self::LineStrip | Self::TriangleStrip) { 1 } else { self.corners() }
    }
}
