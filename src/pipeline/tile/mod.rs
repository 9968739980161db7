//! A tile while it is drawn: its samples, their way to and from the attachments, and packets of its pixels.

mod buffer;
mod context;
mod load_store;
mod packet;
mod resolve;

pub(crate) use buffer::{
    BLOCKS, BLOCKS_ACROSS, MAX_SAMPLES, PixelLocations, Plane, TileBuffer, location_bits,
};
pub(crate) use context::{DrawContext, Tile};
pub(crate) use load_store::TiledAttachments;
pub(crate) use packet::{Coverage, Packet, SampleBits, SampleDepths, first_of_quads};
