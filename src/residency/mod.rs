//! What lets a GPU keep copies of buffers and textures from pass to pass, and know when they are stale.

mod leases;
mod mirrored;

pub(crate) use leases::Leases;
pub(crate) use mirrored::Mirrored;
#[cfg(feature = "gpu")]
pub(crate) use {leases::registry, mirrored::DeviceCopy};
