//! The rasterizer: set-up, coverage and the early tests, from a tile's primitives to its fragments.

mod batch;
mod blocks;
mod fragments;
mod hi_z;
mod micro_triangles;
mod preshaded;
mod setup;

pub(crate) use batch::PrimitiveBatch;
pub(crate) use blocks::Rasterizer;
pub(crate) use fragments::{Fragment, FragmentRun, Fragments};
pub(crate) use hi_z::HiZ;
pub(crate) use preshaded::draw_preshaded;
