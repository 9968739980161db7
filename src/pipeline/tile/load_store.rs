//! Moves tiles between the attachments' rows and [`TileBuffer`]: clear, load, resolve and store.

use super::buffer::{BLOCKS, BLOCKS_ACROSS, Plane, TileBuffer};
use crate::pipeline::attachments::{Attachment, Framebuffer, Memory};
use crate::pipeline::primitive::TILE;
use crate::simd::{Cpu, F32, I32, Isa, LANES, Region, Regions, Row, Slot, dispatch, four, join_quads};
use crate::texture::{Format, WEIGHT_SUM, normalize, weigh_pairs};

/// A pass's attachments, cut into tiles that threads can take.
pub(crate) struct TiledAttachments<'a> {
    framebuffer: &'a Framebuffer,
    surfaces: Vec<TiledAttachment<'a>>,
}

struct TiledAttachment<'a> {
    format: Format,
    first_word: usize,
    clear: [Option<u32>; 4],
    is_zero_rgb: bool,
    /// The words of sample 0, then those of sample 1 and so on; none if it is transient.
    images: Vec<Regions<'a>>,
}

impl TiledAttachment<'_> {
    #[inline(never)]
    fn resolve(&self, cpu: Cpu, planes: &mut TileBuffer, samples: usize) {
        if samples > 1 && !self.format.is_depth() && self.format != Format::R32Uint {
            dispatch!(cpu, S => resolve::<S>(self.format, planes.words(self.first_word, self.format.words()), samples));
        }
    }
}

impl<'a> TiledAttachments<'a> {
    pub(crate) fn new(framebuffer: &'a Framebuffer, attachments: &'a mut [Attachment<'_>]) -> Self {
        let (size, mut words) = (framebuffer.size.map(|side| side as usize), 0);
        let surfaces = attachments.iter_mut().map(|Attachment { target, clear, .. }| {
            let (images, is_zero_rgb) = match &mut target.memory {
                Memory::Texture { texture, level, layer } => {
                    let level = texture.level(*level);
                    let start = level.row(0, *layer as usize);
                    let cut = |plane: &'a mut [u32]| {
                        Regions::new(bytemuck::cast_slice_mut(&mut plane[start..]), size, level.stride, TILE)
                    };
                    (texture.planes_mut().map(cut).collect(), false)
                }
                Memory::Pixels { bytes, is_zero_rgb, .. } => {
                    (vec![Regions::new(bytes.as_chunks_mut().0, size, size[0], TILE)], *is_zero_rgb)
                }
                Memory::Transient => (Vec::new(), false),
            };
            words += target.format.words();
            TiledAttachment {
                format: target.format,
                first_word: words - target.format.words(),
                clear: *clear,
                is_zero_rgb,
                images,
            }
        });
        Self { framebuffer, surfaces: surfaces.collect() }
    }

    fn tiles_across(&self) -> usize {
        (self.framebuffer.size[0] as usize).div_ceil(TILE)
    }

    /// The tile that holds a pixel.
    pub(crate) fn tile_of(&self, [x, y]: [u32; 2]) -> usize {
        y as usize / TILE * self.tiles_across() + x as usize / TILE
    }

    pub(crate) fn tile_count(&self) -> usize {
        self.tiles_across() * (self.framebuffer.size[1] as usize).div_ceil(TILE)
    }

    /// A tile's column and row.
    pub(crate) fn tile(&self, index: usize) -> [usize; 2] {
        [index % self.tiles_across(), index / self.tiles_across()]
    }

    /// Finishes a tile that nothing is drawn in.
    pub(crate) fn clear(&self, tile: usize) {
        for surface in &self.surfaces {
            for (index, image) in surface.images.iter().enumerate() {
                let Some(word) = surface.clear[index % surface.format.words()] else { continue };
                let (word, mut region) =
                    (if surface.is_zero_rgb { swap_red_and_blue(word) } else { word }, image.lend(tile));
                for y in 0..region.height() {
                    region.prefetch(y + 8);
                    region.row(y).fill(word.to_ne_bytes());
                }
            }
        }
    }

    /// Fills the planes with what the tile starts with.
    pub(crate) fn load(&self, cpu: Cpu, tile: usize, planes: &mut TileBuffer) {
        planes.prepare(self.framebuffer);
        dispatch!(cpu, S => for surface in &self.surfaces {
            let words = surface.format.words();
            for word in 0..words {
                for (sample, plane) in planes.words(surface.first_word + word, 1).iter_mut().enumerate() {
                    match surface.clear[word] {
                        Some(value) => plane.fill(Row([value; 16])),
                        None => {
                            let image = &surface.images[(sample * words + word) % surface.images.len()];
                            copy::<S, false>(plane, image.lend(tile));
                            if surface.is_zero_rgb {
                                convert_zero_rgb(plane, 0xff00_0000);
                            }
                        }
                    }
                }
            }
        });
    }

    /// Puts the mean of each pixel's samples in sample 0, in every colour target that has one.
    pub(crate) fn resolve(&self, cpu: Cpu, planes: &mut TileBuffer) {
        self.surfaces.iter().for_each(|surface| surface.resolve(cpu, planes, self.framebuffer.samples));
    }

    /// Writes the planes out, which spoils them.
    pub(crate) fn store(&self, cpu: Cpu, tile: usize, planes: &mut TileBuffer) {
        let samples = self.framebuffer.samples;
        dispatch!(cpu, S => for surface in &self.surfaces {
            let words = surface.format.words();
            if surface.images.len() == words {
                surface.resolve(cpu, planes, samples);
            }
            let planes = planes.words(surface.first_word, words);
            if surface.is_zero_rgb {
                convert_zero_rgb(&mut planes[0], 0);
            }
            for (index, image) in surface.images.iter().enumerate() {
                copy::<S, true>(&mut planes[index % words * samples + index / words], image.lend(tile));
            }
        });
    }
}

#[inline(always)]
fn swap_red_and_blue(word: u32) -> u32 {
    word.swap_bytes() >> 8
}

#[inline(always)]
fn convert_zero_rgb(plane: &mut Plane, alpha: u32) {
    for word in bytemuck::cast_slice_mut::<_, u32>(plane) {
        *word = swap_red_and_blue(*word) | alpha;
    }
}

/// Copies a plane to its region if `OUT`, and otherwise back.
#[inline(always)]
fn copy<S: Isa, const OUT: bool>(plane: &mut Plane, mut region: Region<'_>) {
    let mut first_row = 0;
    while OUT && first_row + 2 <= region.height() && region.row(0).len() == TILE {
        // Two rows at once: four blocks' left quads, and their right ones, hold sixteen pixels of each.
        region.prefetch(first_row + 8);
        region.prefetch(first_row + 9);
        let blocks: &[[Slot; 4]] =
            bytemuck::cast_slice(&plane[first_row / 4 * BLOCKS_ACROSS..][..BLOCKS_ACROSS]);
        let [upper, lower] = region.rows(first_row);
        let rows = upper.as_chunks_mut::<LANES>().0.iter_mut().zip(lower.as_chunks_mut::<LANES>().0);
        for (blocks, (upper, lower)) in blocks.as_chunks::<4>().0.iter().zip(rows) {
            let left = join_quads::<S>(four!(|i| &blocks[i][first_row & 2]));
            let right = join_quads::<S>(four!(|i| &blocks[i][(first_row & 2) + 1]));
            (*upper, *lower) = (
                bytemuck::cast(left.shuffle::<0x44>(right).row()),
                bytemuck::cast(left.shuffle::<0xee>(right).row()),
            );
        }
        first_row += 2;
    }
    // A block is eight pairs of pixels, and each of its rows is two of them.
    let blocks: &mut [[[[u8; 4]; 2]; 8]] = bytemuck::cast_slice_mut(plane);
    for y in first_row..region.height() {
        // Rows are too short for the processor to see a pattern.
        region.prefetch(y + 8);
        let (blocks, first) = (&mut blocks[y / 4 * BLOCKS_ACROSS..][..BLOCKS_ACROSS], y % 2 + (y & 2) * 2);
        let (whole, rest) = region.row(y).as_chunks_mut::<4>();
        for (pixels, block) in whole.iter_mut().zip(blocks.iter_mut()) {
            if OUT {
                *pixels = bytemuck::cast([block[first], block[first + 2]]);
            } else {
                [block[first], block[first + 2]] = bytemuck::cast(*pixels);
            }
        }
        for (x, pixel) in rest.iter_mut().enumerate() {
            let held = &mut blocks[whole.len()][first + (x & 2)][x % 2];
            if OUT { *pixel = *held } else { *held = *pixel }
        }
    }
}

/// Puts the mean of each pixel's samples in sample 0.
#[inline(always)]
fn resolve<S: Isa>(format: Format, planes: &mut [Plane], samples: usize) {
    for block in 0..BLOCKS {
        let mut differences = I32::<S>::splat(0);
        for word in planes.chunks_exact(samples) {
            for plane in &word[1..] {
                differences |= plane[block].int() ^ word[0][block].int();
            }
        }
        let is_mixed = !differences.eq(0);
        if !is_mixed.any() {
            continue;
        }
        let sum = match format {
            Format::Rgba8 => mean_of_bytes::<S, false>(planes, block),
            Format::Rgba8Srgb => mean_of_bytes::<S, true>(planes, block),
            _ => {
                let mut sum = [F32::<S>::splat(0.0); 4];
                for sample in 0..samples {
                    let color =
                        format.decode(four!(|i| planes[i % format.words() * samples + sample][block].int()));
                    sum = four!(|i| sum[i] + color[i] * (1.0 / samples as f32));
                }
                sum
            }
        };
        for (word, mean) in planes.chunks_exact_mut(samples).zip(&format.encode(sum)) {
            word[0][block] = word[0][block].int().replace(is_mixed, *mean).row();
        }
    }
}

#[inline(always)]
fn mean_of_bytes<S: Isa, const SRGB: bool>(samples: &[Plane], block: usize) -> [F32<S>; 4] {
    let (mut sums, weights) =
        ([I32::<S>::splat(0); 4], I32::splat_halves((WEIGHT_SUM >> samples.len().ilog2()) as u16));
    for [first, second] in samples.as_chunks().0 {
        let parts = weigh_pairs::<S, SRGB>(first[block].int().pair_halves(second[block].int()), weights);
        sums = four!(|i| sums[i] + parts[i]);
    }
    normalize::<S, SRGB>(sums)
}
