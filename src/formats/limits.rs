//! How large a model may be.

use super::error::{Fault, LoadErrorKind, Result};

/// Sizes past which a file is refused. They are checked before memory is taken for them.
///
/// The defaults admit any real model. A service that takes files from strangers should lower them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Triangles, lines and points that are drawn, counting each use of a mesh; and, apart from those,
    /// the vertices that skins and each active morph target move. By default 500 million.
    pub primitives: u64,
    /// Nodes and instances. By default 4 million.
    pub nodes: u64,
    /// Levels of nodes within nodes. By default 1,024.
    pub nesting: u64,
    /// A texture's width or height, past which it is scaled down rather than refused. By default 16,384, which is also the most.
    pub texture_size: u32,
    /// Bytes of files read, of vertices and texels decoded, and of each posed copy of a mesh. By default 8 GiB.
    pub bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            primitives: 500_000_000,
            nodes: 4_000_000,
            nesting: 1024,
            texture_size: crate::MAX_SIZE,
            bytes: 8 << 30,
        }
    }
}

pub(super) fn check(what: &str, found: u64, limit: u64) -> Result<()> {
    if found > limit {
        return Err(Fault::of_kind(
            LoadErrorKind::OverLimit,
            format!("{found} {what} is over the limit of {limit}"),
        ));
    }
    Ok(())
}
