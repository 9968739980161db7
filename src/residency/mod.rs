//! What lets a GPU keep copies of buffers and textures from pass to pass, and know when they are stale.

mod leases;

pub(crate) use leases::Leases;
#[cfg(feature = "gpu")]
pub(crate) use leases::registry;
