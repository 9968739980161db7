//! A vector of pixels on its way from the rasterizer to the output merger.

use bytemuck::{Pod, Zeroable};

use super::buffer::{MAX_SAMPLES, PixelLocations};
use super::context::DrawContext;
use crate::pipeline::primitive::BACK_FACING;
use crate::simd::{PIXEL_BATCH, Row};

/// For each sample, a bit for each lane.
pub(crate) type SampleBits = [u16; MAX_SAMPLES];

/// A fragment's samples, when a pixel has several.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Coverage {
    pub live: SampleBits,
    /// Those inside the primitive, before any test or mask. Centroids need them.
    pub covered: SampleBits,
}

/// What a vector's lanes hold: the pixels of one block, four quads or sixteen single pixels.
#[derive(Clone, Copy)]
pub(crate) struct Packet<const GROUPS: usize> {
    pub location: PixelLocations<GROUPS>,
    /// A block's primitive, which stands for the next two fields.
    pub primitive: u32,
    pub corners: [[u32; GROUPS]; 3],
    pub back_facing: u16,
    pub samples: Coverage,
    /// The lanes with a live sample.
    pub pixels: u16,
}

impl<const GROUPS: usize> Packet<GROUPS> {
    /// Where each group's three vertices start.
    #[inline(always)]
    pub fn corners<'a>(&'a self, context: &DrawContext<'a>) -> &'a [[u32; GROUPS]; 3] {
        match GROUPS {
            1 => context.primitives[self.primitive as usize]
                .as_chunks()
                .0
                .first_chunk()
                .expect("a slot has three"),
            _ => &self.corners,
        }
    }

    #[inline(always)]
    pub fn back_facing(&self, context: &DrawContext<'_>) -> u16 {
        match GROUPS {
            1 => ((context.primitives[self.primitive as usize][3] & BACK_FACING) as u16).wrapping_neg(),
            _ => self.back_facing,
        }
    }
}

impl<const GROUPS: usize> Default for Packet<GROUPS> {
    fn default() -> Self {
        Self {
            location: PixelLocations([0; GROUPS]),
            corners: [[0; GROUPS]; 3],
            primitive: 0,
            back_facing: 0,
            samples: Coverage::default(),
            pixels: 0,
        }
    }
}

/// The first bit of each quad that has any.
#[inline(always)]
pub(crate) fn first_of_quads(pixels: u16) -> u16 {
    let pairs = pixels | pixels >> 1;
    (pairs | pairs >> 2) & 0x1111
}

/// The depth of each sample of a batch of packets, for tests that come after shading.
pub(crate) type SampleDepths = [[Row; MAX_SAMPLES]; PIXEL_BATCH];
