//! Hands a batch's reads and writes of textures to the texture kernels.

use super::frame::{Bindings, Frame, Memory, Run};
use crate::compiler::code::{Action, SampleMode, vectors_of};
use crate::compiler::plan::{Access, Place, first_row};
use crate::simd::{PIXEL_BATCH, Row, dispatch, four};
use crate::texture::{Lookup, Sampler};

impl SampleMode {
    pub fn sampler(&self, samplers: &[Sampler]) -> Sampler {
        let sampler = samplers[self.sampler as usize];
        Sampler {
            texel_offset: [0, 1, 2].map(|axis| sampler.texel_offset[axis].wrapping_add(self.offset[axis])),
            ..sampler
        }
    }

    /// `sampler` is [its own](Self::sampler).
    pub fn lookup<'a>(&self, textures: &'a [crate::Texture], sampler: &'a Sampler) -> Lookup<'a> {
        let Self { texture, lod_mode, compares, gathers, .. } = *self;
        Lookup { texture: &textures[texture as usize], sampler, lod_mode, compares, gathers }
    }
}

/// Whether two accesses are samples at the same texels of their textures.
pub(super) fn share_taps(bindings: &Bindings<'_>, first: &Access<Place>, second: &Access<Place>) -> bool {
    let (Action::Sample(a), Action::Sample(b)) = (first.action, second.action) else { return false };
    let (textures, samplers) = (bindings.textures, bindings.samplers);
    first.operands == second.operands
        && a.lookup(textures, &a.sampler(samplers))
            .shares_taps_with(&b.lookup(textures, &b.sampler(samplers)))
}

/// The first of some places, if they follow one another within a register.
fn consecutive(places: &[Place]) -> Option<usize> {
    let Place::Row(first) = places[0] else { return None };
    (first % 4 + places.len() <= 4 && (first..).zip(places).all(|(row, &place)| place == Place::Row(row)))
        .then_some(first)
}

impl Run<'_> {
    /// Returns whether the results are 8-bit texels in their first row, which `takes_unorm8` allows.
    pub fn sample(&mut self, access: &Access<Place>, shares_taps: bool, takes_unorm8: bool) -> bool {
        let (Action::Sample(mode), Some(Place::Row(result))) =
            (access.action, access.results.into_iter().flatten().next())
        else {
            unreachable!("a sample has a varying result")
        };
        let (cpu, fast_paths, sampler) =
            (self.cpu, self.settings.fast_paths, mode.sampler(self.bindings.samplers));
        let lookup = mode.lookup(self.bindings.textures, &sampler);
        let operands = &access.operands
            [..if fast_paths && lookup.takes_only_coordinates() { 2 } else { access.operands.len() }];
        let is_unorm8 = takes_unorm8 && lookup.gives_unorm8();
        let read = |taps: &mut crate::texture::TapList,
                    arguments: &[Row],
                    width: usize,
                    colors: &mut [[Row; 4]],
                    shares_taps: bool| {
            let arguments = arguments.chunks_exact(width);
            if is_unorm8 {
                return lookup.run_unorm8(cpu, arguments, colors, taps);
            }
            if !shares_taps {
                taps.list(cpu, &lookup, arguments.clone(), colors.len(), fast_paths);
            }
            lookup.run(cpu, arguments, access.results[3].is_some(), colors, taps);
        };

        let (mut waiting, frame) = (self.vectors, &mut *self.frame);
        let shares_taps = shares_taps && waiting >> PIXEL_BATCH == 0;
        while waiting != 0 {
            let first = waiting.trailing_zeros() as usize;
            let vectors = waiting & ((1 << PIXEL_BATCH) - 1) << first;
            waiting &= !vectors;
            let count = vectors.count_ones() as usize;
            let is_unbroken = (vectors >> first).trailing_ones() as usize == count;
            let rows_of = |row: usize| {
                first_row(row, frame.stride) + first * 4..first_row(row, frame.stride) + (first + count) * 4
            };
            let results = rows_of(result / 4 * 4);
            if let Some(arguments) = consecutive(operands).filter(|_| is_unbroken).map(rows_of) {
                let rows = frame.registers.as_flattened_mut().get_disjoint_mut([arguments, results]);
                let [arguments, colors] = rows.expect("a result has a register of its own");
                read(&mut frame.taps, arguments, 4, colors.as_chunks_mut().0, shares_taps);
                continue;
            }
            // Otherwise the vectors are packed together, and their results spread out again.
            let (width, mut scratch) = (operands.len(), std::mem::take(&mut frame.scratch));
            scratch.resize(scratch.len().max((width + 4) * PIXEL_BATCH), Row::ZERO);
            let (arguments, colors) = scratch[..(width + 4) * count].split_at_mut(width * count);
            dispatch!(cpu, S => for (rows, vector) in arguments.chunks_exact_mut(width).zip(vectors_of(vectors)) {
                for (row, &place) in rows.iter_mut().zip(operands) {
                    *row = frame.read::<S>(place, vector).row();
                }
            });
            let colors =
                if is_unbroken { &mut frame.registers.as_flattened_mut()[results] } else { &mut *colors };
            read(&mut frame.taps, arguments, width, colors.as_chunks_mut().0, shares_taps);
            if !is_unbroken {
                let colors = scratch[width * count..].as_chunks::<4>().0;
                dispatch!(cpu, S => for (color, vector) in colors.iter().zip(vectors_of(vectors)) {
                    four!(|i| frame.write(access.results[i], vector, color[i].int::<S>()));
                });
            }
            frame.scratch = scratch;
        }
        is_unorm8
    }

    pub fn access_texels(&mut self, access: &Access<Place>) {
        let (cpu, operands, frame) = (self.cpu, &access.operands, &mut *self.frame);
        let storage = |number| {
            if let Memory::Texels(texture) = self.bindings.buffer(number) { Some(texture) } else { None }
        };
        let read = |frame: &Frame, first: usize, vector: usize, rows: &mut [Row; 4]| {
            dispatch!(cpu, S => for (row, &place) in rows.iter_mut().zip(&operands[first..]) {
                *row = frame.read::<S>(place, vector).row();
            })
        };
        let (mut location, mut color) = ([Row::ZERO; 4], [Row::ZERO; 4]);
        for vector in vectors_of(self.vectors) {
            read(frame, 0, vector, &mut location);
            match access.action {
                Action::LoadTexel(texture) => {
                    self.bindings.textures[texture as usize].load_rows(cpu, &location, &mut color)
                }
                Action::LoadStorageTexel(number) => storage(number)
                    .into_iter()
                    .for_each(|texture| texture.load_rows(cpu, &location, &mut color)),
                Action::StoreTexel(number) if self.settings.writes => {
                    read(frame, 4, vector, &mut color);
                    storage(number)
                        .into_iter()
                        .for_each(|texture| texture.store_rows(cpu, &location, &color));
                }
                _ => {}
            }
            dispatch!(cpu, S => four!(|i| frame.write(access.results[i], vector, color[i].int::<S>())));
        }
    }
}
