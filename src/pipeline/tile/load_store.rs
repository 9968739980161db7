//! Moves tiles between the attachments' rows and the [`TileBuffer`].

use super::buffer::{BLOCKS_ACROSS, Plane, TileBuffer};
use super::resolve::resolve;
use crate::error::Result;
use crate::pipeline::attachments::{Attachment, Framebuffer, Memory, plane_count};
use crate::pipeline::primitive::TILE;
use crate::simd::{Cpu, I32, Isa, LANES, Region, Regions, Row, Slot, dispatch, four, join_quads};
use crate::texture::{Format, Texture, load_texels, store_texels, swap_red_and_blue};

/// Rows are too short for the processor to see a pattern, so they are prefetched this far ahead.
const ROWS_AHEAD: usize = 8;

/// A pass's attachments, cut into tiles that threads can take.
pub(crate) struct TiledAttachments<'a> {
    framebuffer: &'a Framebuffer,
    attachments: Vec<TiledAttachment<'a>>,
}

struct TiledAttachment<'a> {
    format: Format,
    first_plane: usize,
    clear: [Option<u32>; 4],
    is_zero_rgb: bool,
    /// Each sample that it keeps, unless it is transient or read-only.
    images: Vec<Regions<'a>>,
    read_only: Option<&'a Texture>,
}

impl<'a> TiledAttachments<'a> {
    pub(crate) fn new(framebuffer: &'a Framebuffer, attachments: &'a mut [Attachment<'_>]) -> Result<Self> {
        let ([width, height], mut next_plane) = (framebuffer.size.map(|side| side as usize), 0);
        let tiled = attachments.iter_mut().map(|Attachment { target, clear, .. }| {
            let format = target.format;
            let size = target.format.texel_bytes();
            let first_plane = next_plane;
            next_plane += plane_count(format);
            let cut = |bytes, stride: usize| {
                Regions::new(bytes, [width * size, height], stride * size, [TILE * size, TILE])
            };
            let mut tiled = TiledAttachment {
                format,
                first_plane,
                clear: *clear,
                is_zero_rgb: false,
                images: Vec::new(),
                read_only: None,
            };
            match &mut target.memory {
                Memory::Texture { texture, level, layer } => {
                    let stride = texture.level(*level).stride;
                    let samples =
                        texture.subresource_mut(*level, *layer)?.chunks_exact_mut(stride * height * size);
                    tiled.images.extend(samples.map(|bytes| cut(bytes, stride)));
                }
                Memory::Pixels { bytes, is_zero_rgb, .. } => {
                    tiled.is_zero_rgb = *is_zero_rgb;
                    tiled.images.push(cut(bytes, width));
                }
                Memory::ReadOnly(texture) => tiled.read_only = Some(texture),
                Memory::Transient => {}
            }
            Ok(tiled)
        });
        Ok(Self { framebuffer, attachments: tiled.collect::<Result<_>>()? })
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

    /// Finishes a tile that nothing is drawn in, unless that takes the tile buffer: where only one of a depth and
    /// its stencil is cleared. Returns whether it did.
    pub(crate) fn try_clear(&self, cpu: Cpu, tile: usize) -> bool {
        let is_half_kept = |attachment: &TiledAttachment<'_>| {
            attachment.format.has_stencil() && attachment.clear[0].is_some() != attachment.clear[1].is_some()
        };
        if self.attachments.iter().any(is_half_kept) {
            return false;
        }
        dispatch!(cpu, S => for attachment in self.attachments.iter().filter(|attachment| attachment.clear[0].is_some()) {
            let texels = attachment.to_texels(four!(|i| I32::<S>::splat(attachment.clear[i].unwrap_or(0) as i32)));
            let (size, mut cleared) = (attachment.format.texel_bytes(), [0; TILE * 16]);
            for bytes in cleared[..TILE * size].chunks_exact_mut(LANES * size) {
                store_texels(size, texels, bytes);
            }
            for mut region in attachment.images.iter().map(|image| image.lend(tile)) {
                for y in 0..region.height() {
                    region.prefetch(y + ROWS_AHEAD);
                    let row = region.row(y);
                    row.copy_from_slice(&cleared[..row.len()]);
                }
            }
        });
        true
    }

    /// Fills the tile buffer with what the tile starts with.
    pub(crate) fn load(&self, cpu: Cpu, tile: usize, buffer: &mut TileBuffer) {
        buffer.prepare(self.framebuffer);
        let (samples, origin) = (self.framebuffer.samples, self.tile(tile).map(|index| index * TILE));
        for attachment in &self.attachments {
            let count = plane_count(attachment.format);
            let planes = buffer.words(attachment.first_plane, count);
            for sample in (0..samples).filter(|_| attachment.clear[..count].contains(&None)) {
                dispatch!(cpu, S => attachment.load::<S>(tile, origin, sample, &mut planes[sample..], samples));
            }
            dispatch!(cpu, _S => for (planes, clear) in planes.chunks_exact_mut(samples).zip(attachment.clear) {
                if let Some(word) = clear {
                    planes.as_flattened_mut().fill(Row([word; LANES]));
                }
            });
        }
    }

    /// Puts the mean of each pixel's samples in sample 0, in every colour target that has one.
    pub(crate) fn resolve(&self, cpu: Cpu, buffer: &mut TileBuffer) {
        self.attachments
            .iter()
            .for_each(|attachment| attachment.resolve(cpu, buffer, self.framebuffer.samples));
    }

    /// Writes the tile buffer out, which spoils it.
    pub(crate) fn store(&self, cpu: Cpu, tile: usize, buffer: &mut TileBuffer) {
        let samples = self.framebuffer.samples;
        for attachment in &self.attachments {
            if attachment.images.len() == 1 {
                attachment.resolve(cpu, buffer, samples);
            }
            let planes = buffer.words(attachment.first_plane, plane_count(attachment.format));
            let is_one_word = attachment.format.texel_bytes() == 4 && !attachment.format.has_stencil();
            for (sample, image) in attachment.images.iter().enumerate() {
                let (region, planes) = (image.lend(tile), &planes[sample..]);
                match is_one_word {
                    true => dispatch!(cpu, S => attachment.store::<S, true>(region, planes, samples)),
                    false => dispatch!(cpu, S => attachment.store::<S, false>(region, planes, samples)),
                }
            }
        }
    }
}

impl TiledAttachment<'_> {
    #[inline(never)]
    fn resolve(&self, cpu: Cpu, buffer: &mut TileBuffer, samples: usize) {
        let format = self.format.in_rgba_order();
        if samples > 1 && !format.is_depth_or_stencil() && !format.is_integer() {
            dispatch!(cpu, S => resolve::<S>(format, buffer.words(self.first_plane, format.words()), samples));
        }
    }

    /// From the tile buffer's words to the target's.
    #[inline(always)]
    fn to_texels<S: Isa>(&self, mut words: [I32<S>; 4]) -> [I32<S>; 4] {
        words[0] = match self.format {
            Format::Depth24Stencil8 => words[0] | words[1] << 24,
            Format::Stencil8 => words[1],
            _ => self.reordered(words[0]),
        };
        words
    }

    /// Between the tile buffer's order of bytes and the target's.
    #[inline(always)]
    fn reordered<S: Isa>(&self, word: I32<S>) -> I32<S> {
        match (self.is_zero_rgb, self.format.is_bgra()) {
            (true, _) => swap_red_and_blue(word) & 0xff_ffff,
            (_, true) => swap_red_and_blue(word),
            _ => word,
        }
    }

    /// The reverse of [`Self::to_texels`].
    #[inline(always)]
    fn to_planes<S: Isa>(&self, [first, second, third, fourth]: [I32<S>; 4]) -> [I32<S>; 4] {
        match self.format {
            Format::Depth24Stencil8 => [first & 0xff_ffff, first.shr_unsigned(24), third, fourth],
            Format::Stencil8 => [first; 4],
            _ => {
                [self.reordered(first) | if self.is_zero_rgb { 0xff << 24 } else { 0 }, second, third, fourth]
            }
        }
    }

    /// `planes` starts at the sample's first, and has its others `samples` apart.
    #[inline(always)]
    fn load<S: Isa>(
        &self,
        tile: usize,
        [left, top]: [usize; 2],
        sample: usize,
        planes: &mut [Plane],
        samples: usize,
    ) {
        let size = self.format.texel_bytes();
        if let Some(texture) = self.read_only {
            let (level, bytes) = (texture.level(0), texture.texels().bytes);
            let (height, length) = ((level.height - top).min(TILE), (level.width - left).min(TILE) * size);
            for y in (0..height).step_by(2) {
                let start = |y: usize| {
                    (level.row(top + y.min(height - 1), sample % texture.shape().samples as usize) + left)
                        * size
                };
                self.load_rows::<S>(
                    [&bytes[start(y)..][..length], &bytes[start(y + 1)..][..length]],
                    y,
                    planes,
                    samples,
                );
            }
            return;
        }
        let mut region = self.images[sample % self.images.len()].lend(tile);
        for y in (0..region.height()).step_by(2) {
            region.prefetch(y + ROWS_AHEAD);
            region.prefetch(y + ROWS_AHEAD + 1);
            let (upper, lower) = region.row_pair(y);
            self.load_rows::<S>([upper, lower.as_deref().unwrap_or(upper)], y, planes, samples);
        }
    }

    /// Two rows at once: sixteen pixels of each are the left quads of four blocks, and their right ones.
    #[inline(always)]
    fn load_rows<S: Isa>(&self, [upper, lower]: [&[u8]; 2], y: usize, planes: &mut [Plane], samples: usize) {
        let size = self.format.texel_bytes();
        for (group, (upper, lower)) in upper.chunks(LANES * size).zip(lower.chunks(LANES * size)).enumerate()
        {
            let upper = self.to_planes(load_texels::<S>(size, upper));
            let lower = self.to_planes(load_texels::<S>(size, lower));
            four!(|word| if word < plane_count(self.format) {
                let quads = [
                    upper[word].shuffle::<0x44>(lower[word]).row(),
                    upper[word].shuffle::<0xee>(lower[word]).row(),
                ];
                let [left, right]: [[Slot; 4]; 2] = bytemuck::cast(quads);
                let blocks: &mut [[Slot; 4]] = bytemuck::cast_slice_mut(
                    &mut planes[word * samples][y / 4 * BLOCKS_ACROSS + group * 4..][..4],
                );
                four!(|i| (blocks[i][y & 2], blocks[i][(y & 2) + 1]) = (left[i], right[i]));
            });
        }
    }

    /// The reverse of [`Self::load`]. `ONE_WORD` promises four bytes with no stencil.
    #[inline(always)]
    fn store<S: Isa, const ONE_WORD: bool>(&self, mut region: Region<'_>, planes: &[Plane], samples: usize) {
        let (size, count) =
            if ONE_WORD { (4, 1) } else { (self.format.texel_bytes(), plane_count(self.format)) };
        for y in (0..region.height()).step_by(2) {
            region.prefetch(y + ROWS_AHEAD);
            region.prefetch(y + ROWS_AHEAD + 1);
            let (upper, lower) = region.row_pair(y);
            let mut lower = lower.unwrap_or_default().chunks_mut(LANES * size);
            for (group, upper) in upper.chunks_mut(LANES * size).enumerate() {
                let rows = four!(|word| if word < count {
                    let blocks: &[[Slot; 4]] = bytemuck::cast_slice(
                        &planes[word * samples][y / 4 * BLOCKS_ACROSS + group * 4..][..4],
                    );
                    let left = join_quads::<S>(four!(|i| &blocks[i][y & 2]));
                    let right = join_quads::<S>(four!(|i| &blocks[i][(y & 2) + 1]));
                    [left.shuffle::<0x44>(right), left.shuffle::<0xee>(right)]
                } else {
                    [I32::splat(0); 2]
                });
                store_texels(size, self.to_texels(four!(|word| rows[word][0])), upper);
                if let Some(lower) = lower.next() {
                    store_texels(size, self.to_texels(four!(|word| rows[word][1])), lower);
                }
            }
        }
    }
}
