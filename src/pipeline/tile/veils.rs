//! Shades layers of alpha-blended fragments from the top down, to skip what solid pixels hide.
//!
//! Sprites and panels are mostly solid inside, but only their shader can tell where. So their colours
//! are kept, and blended afterwards in submission order: the picture is the same.

use bytemuck::Zeroable;

use super::Tile;
use super::fragments::{Fragments, SampleBits};
use super::glaze::Glaze;
use super::planes::{BLOCKS, Place, Planes};
use super::shade::Packet;
use crate::pile::Pile;
use crate::simd::{Cpu, Isa, LANES, RUN, Row, dispatch};
use crate::texture::Format;

/// With fewer fragments than this in a tile, there is too little to hide.
const WORTH_TRYING: usize = BLOCKS * 3 / 2;
/// After finding nothing solid, a thread leaves this many lists alone.
const REST: u32 = 7;

/// Where a kept vector goes. The places of quads and pixels are kept apart because they are large.
#[derive(Clone, Copy, Zeroable)]
struct Spot {
    /// A block's place.
    place: u32,
    /// As [`Place`]'s parameter.
    groups: u16,
    /// The live lanes, if a pixel has one sample.
    pixels: u16,
}

pub(super) struct Veils {
    /// The samples that kept colours cover wholly.
    pub hidden: [u128; BLOCKS],
    colors: Pile<[Row; 2]>,
    spots: Pile<Spot>,
    samples: Pile<SampleBits>,
    places: Pile<u32>,
    resting: u32,
}

impl Default for Veils {
    fn default() -> Self {
        Self {
            hidden: [0; _],
            colors: Pile::default(),
            spots: Pile::default(),
            samples: Pile::default(),
            places: Pile::default(),
            resting: 0,
        }
    }
}

impl Veils {
    /// If the list ends in enough such fragments, how many runs come before them.
    pub fn begin(&mut self, tile: Tile<'_>, fragments: &Fragments) -> Option<usize> {
        if !tile.defers_shading || fragments.len() < WORTH_TRYING {
            return None;
        }
        let (run, _) = fragments
            .runs()
            .enumerate()
            .rev()
            .take_while(|(_, (run, _))| tile.recording.classes[run.class].is_veil)
            .last()?;
        if self.resting > 0 {
            self.resting -= 1;
            return None;
        }
        self.hidden.fill(0);
        self.colors.clear();
        self.spots.clear();
        self.samples.clear();
        self.places.clear();
        Some(run)
    }

    /// Keeps the colours of shaded packets, which are floats or, with `BYTES`, texels.
    #[inline(always)]
    pub fn keep<S: Isa, const GROUPS: usize, const BYTES: bool>(
        &mut self,
        packets: &[Packet<GROUPS>],
        (floats, texels): (&[[Row; 4]; RUN], &[Row; RUN]),
        samples: usize,
    ) {
        let (colors, spots, mut count) = (self.colors.room(RUN), self.spots.room(RUN), 0);
        let all_samples = self.samples.room(RUN);
        for (packet, (floats, texels)) in packets.iter().zip(floats.iter().zip(texels)) {
            let glaze = if BYTES { Glaze::<S>::of_bytes(texels.int()) } else { Glaze::of_floats(floats) };
            let mut place = packet.place.0[0];
            if GROUPS > 1 {
                place = self.places.len() as u32;
                self.places.extend(GROUPS).copy_from_slice(&packet.place.0);
            } else if samples == 1 {
                self.hidden[place as usize / LANES % BLOCKS] |= u128::from(glaze.solid() & packet.pixels);
            } else {
                let [solid, live]: [u128; 2] = bytemuck::cast([[glaze.solid(); _], packet.samples.live]);
                self.hidden[place as usize / LANES % BLOCKS] |= solid & live;
            }
            (colors[count % RUN], spots[count % RUN]) =
                (glaze.rows(), Spot { place, groups: GROUPS as u16, pixels: packet.pixels });
            if samples > 1 {
                all_samples[count % RUN] = packet.samples.live;
            }
            count += usize::from(!glaze.is_clear());
        }
        self.colors.advance(count);
        self.spots.advance(count);
        self.samples.advance(if samples > 1 { count } else { 0 });
    }

    /// Blends what was kept, the lowest layer first.
    pub fn finish(&mut self, cpu: Cpu, format: Format, samples: usize, planes: &mut Planes) {
        if self.hidden.iter().all(|&samples| samples == 0) {
            self.resting = REST;
        }
        match (format, samples) {
            (Format::Rgba8, 1) => dispatch!(cpu, S => self.blend::<S>(Format::Rgba8, 1, planes)),
            (Format::Rgba8, _) => dispatch!(cpu, S => self.blend::<S>(Format::Rgba8, samples, planes)),
            _ => dispatch!(cpu, S => self.blend::<S>(Format::Rgba8Srgb, samples, planes)),
        }
    }

    #[inline(always)]
    fn blend<S: Isa>(&self, format: Format, samples: usize, planes: &mut Planes) {
        let planes = &mut planes.words(0, 1)[..samples];
        for (index, (spot, color)) in self.spots.iter().zip(self.colors.iter()).enumerate().rev() {
            let live =
                if samples == 1 { std::slice::from_ref(&spot.pixels) } else { &self.samples[index][..] };
            let glaze = Glaze::<S>::load(color);
            match spot.groups {
                1 => glaze.lay(&Place([spot.place]), live, format, planes),
                4 => glaze.lay(&self.place::<4>(spot), live, format, planes),
                _ => glaze.lay(&self.place::<16>(spot), live, format, planes),
            }
        }
    }

    #[inline(always)]
    fn place<const GROUPS: usize>(&self, spot: &Spot) -> Place<GROUPS> {
        Place(*self.places[spot.place as usize..].first_chunk().expect("it was kept"))
    }
}
