//! Shades layers of alpha-blended fragments from the top down, to skip what opaque pixels hide.
//!
//! Sprites and panels are mostly opaque inside, but only their shader can tell where. So their colours
//! are kept, and blended afterwards in submission order: the picture is the same.

use bytemuck::Zeroable;

use crate::pipeline::output_merger::SourceOver;
use crate::pipeline::rasterizer::Fragments;
use crate::pipeline::tile::{BLOCKS, Packet, PixelLocations, SampleBits, Tile, TileBuffer};
use crate::scratch::ScratchVec;
use crate::shader::PixelBatch;
use crate::simd::{Cpu, Isa, LANES, PIXEL_BATCH, Row, dispatch};
use crate::texture::Format;

/// With fewer fragments than this in a tile, there is too little to hide.
const MIN_FRAGMENTS: usize = BLOCKS * 3 / 2;
/// After finding nothing opaque, a thread leaves this many lists alone.
const LISTS_SKIPPED: u32 = 7;

/// Where a kept vector goes. The indices of quads and pixels are kept apart because they are large.
#[derive(Clone, Copy, Zeroable)]
struct Destination {
    /// A block's location.
    location: u32,
    /// As [`PixelLocations`]'s parameter.
    groups: u16,
    /// The live lanes, if a pixel has one sample.
    pixels: u16,
}

pub(crate) struct AlphaOcclusion {
    /// The samples that kept colours cover wholly.
    pub hidden: [u128; BLOCKS],
    colors: ScratchVec<[Row; 2]>,
    destinations: ScratchVec<Destination>,
    samples: ScratchVec<SampleBits>,
    locations: ScratchVec<u32>,
    lists_to_skip: u32,
}

impl Default for AlphaOcclusion {
    fn default() -> Self {
        Self {
            hidden: [0; _],
            colors: ScratchVec::default(),
            destinations: ScratchVec::default(),
            samples: ScratchVec::default(),
            locations: ScratchVec::default(),
            lists_to_skip: 0,
        }
    }
}

impl AlphaOcclusion {
    /// If the list ends in enough such fragments, how many runs come before them.
    pub fn begin(&mut self, tile: Tile<'_>, fragments: &Fragments) -> Option<usize> {
        if !tile.defers_shading || fragments.len() < MIN_FRAGMENTS {
            return None;
        }
        let (run, _) = fragments
            .runs()
            .enumerate()
            .rev()
            .take_while(|(_, (run, _))| tile.recording.pipeline_states[run.pipeline_state].occludes_by_alpha)
            .last()?;
        if self.lists_to_skip > 0 {
            self.lists_to_skip -= 1;
            return None;
        }
        self.hidden.fill(0);
        self.colors.clear();
        self.destinations.clear();
        self.samples.clear();
        self.locations.clear();
        Some(run)
    }

    /// Keeps the colours of shaded packets.
    pub fn keep<const GROUPS: usize>(
        &mut self,
        cpu: Cpu,
        packets: &[Packet<GROUPS>],
        batch: &PixelBatch,
        samples: usize,
    ) {
        match (batch.is_unorm8, samples) {
            (true, 1) => dispatch!(cpu, S => self.keep_each::<S, GROUPS>(packets, batch, true, 1)),
            (is_unorm8, _) => {
                dispatch!(cpu, S => self.keep_each::<S, GROUPS>(packets, batch, is_unorm8, samples))
            }
        }
    }

    #[inline(always)]
    fn keep_each<S: Isa, const GROUPS: usize>(
        &mut self,
        packets: &[Packet<GROUPS>],
        batch: &PixelBatch,
        is_unorm8: bool,
        samples: usize,
    ) {
        let colors = self.colors.spare(PIXEL_BATCH);
        let destinations = self.destinations.spare(PIXEL_BATCH);
        let mut count = 0;
        let all_samples = self.samples.spare(PIXEL_BATCH);
        for (packet, color) in packets.iter().zip(batch.colors(0)) {
            let source_over = SourceOver::<S>::new(color, is_unorm8);
            let mut location = packet.location.0[0];
            if GROUPS > 1 {
                location = self.locations.len() as u32;
                self.locations.extend(GROUPS).copy_from_slice(&packet.location.0);
            } else if samples == 1 {
                self.hidden[location as usize / LANES % BLOCKS] |=
                    u128::from(source_over.opaque_lanes() & packet.pixels);
            } else {
                let [opaque, live]: [u128; 2] =
                    bytemuck::cast([[source_over.opaque_lanes(); _], packet.samples.live]);
                self.hidden[location as usize / LANES % BLOCKS] |= opaque & live;
            }
            (colors[count % PIXEL_BATCH], destinations[count % PIXEL_BATCH]) =
                (source_over.rows(), Destination { location, groups: GROUPS as u16, pixels: packet.pixels });
            if samples > 1 {
                all_samples[count % PIXEL_BATCH] = packet.samples.live;
            }
            count += usize::from(!source_over.is_transparent());
        }
        self.colors.advance(count);
        self.destinations.advance(count);
        self.samples.advance(if samples > 1 { count } else { 0 });
    }

    /// Blends what was kept, the lowest layer first.
    pub fn finish(&mut self, cpu: Cpu, format: Format, samples: usize, planes: &mut TileBuffer) {
        if self.hidden.iter().all(|&samples| samples == 0) {
            self.lists_to_skip = LISTS_SKIPPED;
        }
        match (format, samples) {
            (Format::Rgba8, 1) => dispatch!(cpu, S => self.blend::<S>(Format::Rgba8, 1, planes)),
            (Format::Rgba8, _) => dispatch!(cpu, S => self.blend::<S>(Format::Rgba8, samples, planes)),
            _ => dispatch!(cpu, S => self.blend::<S>(Format::Rgba8Srgb, samples, planes)),
        }
    }

    #[inline(always)]
    fn blend<S: Isa>(&self, format: Format, samples: usize, planes: &mut TileBuffer) {
        let planes = &mut planes.words(0, 1)[..samples];
        for (index, (destination, color)) in
            self.destinations.iter().zip(self.colors.iter()).enumerate().rev()
        {
            let live = if samples == 1 {
                std::slice::from_ref(&destination.pixels)
            } else {
                &self.samples[index][..]
            };
            let source_over = SourceOver::<S>::load(color);
            match destination.groups {
                1 => source_over.blend_into(&PixelLocations([destination.location]), live, format, planes),
                4 => source_over.blend_into(&self.location::<4>(destination), live, format, planes),
                _ => source_over.blend_into(&self.location::<16>(destination), live, format, planes),
            }
        }
    }

    #[inline(always)]
    fn location<const GROUPS: usize>(&self, destination: &Destination) -> PixelLocations<GROUPS> {
        PixelLocations(*self.locations[destination.location as usize..].first_chunk().expect("it was kept"))
    }
}
