//! Between texels in memory, at any width, and their words in lanes.

use super::format::Format;
use crate::simd::{
    Cpu, I32, Isa, LANES, Row, dispatch, four, gather_pairs, gather_slots, gather_unaligned, load_slots,
    scatter_slots,
};

/// A texture's memory.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    pub bytes: &'a [u8],
    /// Never a compressed one. Where the caller knows it as a constant, the loads below are compiled for it.
    pub format: Format,
}

impl<'a> Texels<'a> {
    #[inline(always)]
    pub fn count(self) -> usize {
        self.bytes.len() >> self.format.texel_bytes().ilog2()
    }

    /// For texels of four bytes or more.
    #[inline(always)]
    pub fn words(self) -> &'a [u32] {
        bytemuck::cast_slice(self.bytes)
    }

    /// The texel at each index. Past a narrow one lie bits of its neighbours.
    #[inline(always)]
    pub fn gather<S: Isa>(self, indices: I32<S>) -> [I32<S>; 4] {
        match self.format.texel_bytes() {
            16 => gather_slots(self.words(), indices << 2),
            8 => {
                let [first, second] = gather_pairs(self.words(), indices << 1);
                [first, second, first, second]
            }
            size => [gather_unaligned(self.bytes, indices << size.ilog2()); 4],
        }
    }

    /// The texel at each index, and the next.
    #[inline(always)]
    pub fn gather_pairs<S: Isa>(self, indices: I32<S>) -> [[I32<S>; 4]; 2] {
        match self.format.texel_bytes() {
            16 => [self.gather(indices), self.gather(indices + 1)],
            8 => {
                let [a, b, c, d] = gather_slots(self.words(), indices << 1);
                [[a, b, a, b], [c, d, c, d]]
            }
            4 => {
                let [left, right] = gather_pairs(self.words(), indices);
                [[left; 4], [right; 4]]
            }
            size => {
                let both = gather_unaligned(self.bytes, indices << size.ilog2());
                [[both; 4], [both.shr_unsigned(size as u32 * 8); 4]]
            }
        }
    }
}

/// Up to sixteen texels of `size` bytes that follow one another.
#[inline(always)]
pub(crate) fn load_texels<S: Isa>(size: usize, bytes: &[u8]) -> [I32<S>; 4] {
    let mut rows = [Row::ZERO; 4];
    if size == 4 && bytes.len() == 4 * LANES {
        bytemuck::bytes_of_mut(&mut rows[0]).copy_from_slice(bytes);
        return [rows[0].int(), I32::splat(0), I32::splat(0), I32::splat(0)];
    }
    unpack_texels(S::CPU, size, bytes, &mut rows);
    four!(|i| rows[i].int())
}

/// The reverse of [`load_texels`].
#[inline(always)]
pub(crate) fn store_texels<S: Isa>(size: usize, words: [I32<S>; 4], bytes: &mut [u8]) {
    if size == 4 && bytes.len() == 4 * LANES {
        return bytes.copy_from_slice(bytemuck::bytes_of(&words[0].row()));
    }
    pack_texels(S::CPU, size, &four!(|i| words[i].row()), bytes);
}

#[inline(never)]
fn unpack_texels(cpu: Cpu, size: usize, bytes: &[u8], rows: &mut [Row; 4]) {
    bytemuck::bytes_of_mut(rows)[..bytes.len()].copy_from_slice(bytes);
    dispatch!(cpu, S => match size {
        1 => rows[0] = Row(bytemuck::cast::<_, [[u8; 16]; 4]>(rows[0])[0].map(u32::from)),
        2 => rows[0] = Row(bytemuck::cast::<_, [[u16; 16]; 2]>(rows[0])[0].map(u32::from)),
        4 => {}
        _ => {
            let words = bytemuck::cast_slice(rows);
            let words = if size == 8 { load_slots::<S, 2>(words) } else { load_slots::<S, 4>(words) };
            *rows = four!(|i| words[i].row());
        }
    });
}

#[inline(never)]
fn pack_texels(cpu: Cpu, size: usize, rows: &[Row; 4], bytes: &mut [u8]) {
    dispatch!(cpu, S => match size {
        1 => bytes.iter_mut().zip(&rows[0].0).for_each(|(byte, &word)| *byte = word as u8),
        2 => bytes.as_chunks_mut().0.iter_mut().zip(&rows[0].0).for_each(|(half, &word)| *half = (word as u16).to_le_bytes()),
        4 => bytes.copy_from_slice(&bytemuck::bytes_of(&rows[0])[..bytes.len()]),
        8 => {
            let [front, back] = rows[0].int::<S>().interleave(rows[1].int());
            bytes.copy_from_slice(&bytemuck::bytes_of(&[front.row(), back.row()])[..bytes.len()]);
        }
        _ => {
            let mut slots = [[0; 4]; LANES];
            scatter_slots(four!(|i| rows[i].int::<S>()), &mut slots, 1);
            bytes.copy_from_slice(&bytemuck::bytes_of(&slots)[..bytes.len()]);
        }
    });
}

/// Gives each texel's channels in turn, as a shader would load them.
pub(crate) fn decode_texels(format: Format, bytes: &[u8], mut take: impl FnMut([u32; 4])) {
    let size = format.texel_bytes();
    dispatch!(Cpu::best(), S => for texels in bytes.chunks(LANES * size) {
        let channels = format.decode(load_texels::<S>(size, texels));
        let rows = four!(|i| channels[i].row());
        (0..texels.len() / size).for_each(|lane| take(four!(|i| rows[i].0[lane])));
    });
}

/// The texels that store `count` values, as a shader would return them.
pub(crate) fn encode_texels(format: Format, count: usize, value: impl Fn(usize) -> [u32; 4]) -> Vec<u8> {
    let size = format.texel_bytes();
    let mut bytes = vec![0; count * size];
    dispatch!(Cpu::best(), S => for (index, texels) in bytes.chunks_mut(LANES * size).enumerate() {
        let mut rows = [Row::ZERO; 4];
        for lane in 0..texels.len() / size {
            let channels = value(index * LANES + lane);
            four!(|i| rows[i].0[lane] = channels[i]);
        }
        store_texels(size, format.encode(four!(|i| rows[i].float::<S>())), texels);
    });
    bytes
}
