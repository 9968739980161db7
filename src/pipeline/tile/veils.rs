//! Shades layers of alpha-blended fragments from the top down, to skip what solid pixels hide.
//!
//! Sprites and panels are mostly solid inside, but only their shader can tell where. So their colours
//! are kept, and blended afterwards in submission order: the picture is the same.

use super::Tile;
use super::fragments::{Fragments, SampleBits};
use super::merge::TargetMerge;
use super::planes::{BLOCKS, Place, Planes};
use super::shade::Packet;
use crate::pile::Pile;
use crate::pipeline::Blend;
use crate::shader::PixelBatch;
use crate::simd::{Cpu, Isa, Row, dispatch, four};
use crate::texture::Format;

/// With fewer fragments than this in a tile, there is too little to hide.
const WORTH_TRYING: usize = BLOCKS * 3 / 2;
/// After finding nothing solid, a thread leaves this many lists alone.
const REST: u32 = 7;

/// Where a kept vector goes. Each is a [`Place`]; pixels are kept apart because they are large.
#[derive(Clone, Copy)]
enum Spot {
    Block(Place<1>),
    Quads(Place<4>),
    Pixels(usize),
}

pub(super) struct Veils {
    /// The samples that kept colours cover wholly.
    pub hidden: [u128; BLOCKS],
    colors: Pile<[Row; 4]>,
    spots: Vec<(Spot, SampleBits)>,
    pixel_places: Vec<Place<16>>,
    resting: u32,
}

impl Default for Veils {
    fn default() -> Self {
        Self {
            hidden: [0; _],
            colors: Pile::default(),
            spots: Vec::new(),
            pixel_places: Vec::new(),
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
        self.pixel_places.clear();
        Some(run)
    }

    /// Keeps the colours of shaded packets.
    #[inline(always)]
    pub fn keep<S: Isa, const GROUPS: usize>(
        &mut self,
        packets: &[Packet<GROUPS>],
        batches: &[PixelBatch],
        samples: usize,
    ) {
        for (packet, batch) in packets.iter().zip(batches) {
            let (alpha, place) = (batch.colors[0][3].float::<S>(), &packet.place.0);
            if !alpha.gt(0.0).any() {
                continue;
            }
            let live =
                if samples == 1 { bytemuck::cast(u128::from(packet.pixels)) } else { packet.samples.live };
            let spot = match GROUPS {
                1 => {
                    let solid = bytemuck::cast::<SampleBits, u128>([alpha.ge(1.0).bits(); _]);
                    self.hidden[place[0] as usize / 16 % BLOCKS] |= solid & bytemuck::cast::<_, u128>(live);
                    Spot::Block(Place([place[0]]))
                }
                4 => Spot::Quads(Place(four!(|i| place[i % GROUPS]))),
                _ => {
                    self.pixel_places.push(Place(std::array::from_fn(|i| place[i % GROUPS])));
                    Spot::Pixels(self.pixel_places.len() - 1)
                }
            };
            self.spots.push((spot, live));
            self.colors.push(batch.colors[0]);
        }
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
        let (target, planes) = (TargetMerge::plain(format, Some(Blend::ALPHA)), planes.words(0, 1));
        for ((spot, live), color) in self.spots.iter().zip(self.colors.iter()).rev() {
            let live = &live[..samples];
            match spot {
                Spot::Block(place) => target.write::<S, 1>(place, live, [color; 2], planes),
                Spot::Quads(place) => target.write::<S, 4>(place, live, [color; 2], planes),
                Spot::Pixels(index) => {
                    target.write::<S, 16>(&self.pixel_places[*index], live, [color; 2], planes)
                }
            }
        }
    }
}
