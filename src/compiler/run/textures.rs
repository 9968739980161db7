//! Hands a batch's reads and writes of textures to the texture kernels.

use super::frame::{Frame, Memory, Run};
use crate::compiler::code::{Action, vectors_of};
use crate::compiler::plan::{Access, Place, first_row};
use crate::simd::{I32, PIXEL_BATCH, Row, dispatch, four, set_bits};

impl Run<'_> {
    /// Runs the step at an index. Returns whether the results are 8-bit texels, which `takes_unorm8` allows.
    #[inline]
    pub fn sample(&mut self, step: usize, access: &Access<Place>, takes_unorm8: bool) -> bool {
        let (cpu, fast_paths, mut waiting) = (self.cpu, self.settings.fast_paths, self.vectors);
        let Frame { registers, stride, table, samples, scratch, taps, .. } = &mut *self.frame;
        let (rows, bound) = (registers.as_flattened_mut(), samples[step].as_ref().expect("it was bound"));
        let (lookup, width) = (bound.mode.lookup(self.bindings.textures, &bound.sampler), bound.width);
        let (is_unorm8, shares_taps) =
            (takes_unorm8 && bound.gives_unorm8, bound.shares_taps && waiting >> PIXEL_BATCH == 0);
        while waiting != 0 {
            let first = waiting.trailing_zeros() as usize;
            let vectors = (waiting >> first) as u16;
            waiting ^= u64::from(vectors) << first;
            let is_unbroken = vectors & vectors.wrapping_add(1) == 0;
            let count = if is_unbroken { vectors.trailing_ones() } else { vectors.count_ones() } as usize;
            let start = |row: usize| first_row(row, *stride) + first * 4;
            let rows_of = |row: usize| start(row)..start(row) + count * 4;
            let (arguments, colors) = if let Some(row) = bound.arguments.filter(|_| is_unbroken) {
                let both = rows.get_disjoint_mut([rows_of(row), rows_of(bound.results)]);
                let [arguments, colors] = both.expect("a result has a register of its own");
                (arguments.chunks_exact(4), colors)
            } else {
                // The vectors are packed together, and their results may have to be spread out again.
                scratch.resize(scratch.len().max((width + 4) * PIXEL_BATCH), Row::ZERO);
                let (colors, arguments) = scratch[..(width + 4) * count].split_at_mut(4 * count);
                dispatch!(cpu, S => for (index, &place) in access.operands[..width].iter().enumerate() {
                    for (to, vector) in arguments.chunks_exact_mut(width).zip(set_bits(vectors.into())) {
                        to[index] = match place {
                            Place::Uniform(word) => I32::<S>::splat(table[word] as i32),
                            Place::Row(row) => rows[start(row) + vector * 4].int(),
                        }
                        .row();
                    }
                });
                (
                    arguments.chunks_exact(width),
                    if is_unbroken { &mut rows[rows_of(bound.results)] } else { colors },
                )
            };
            let colors = colors.as_chunks_mut().0;
            if !shares_taps {
                taps.list(cpu, &lookup, arguments.clone(), count, fast_paths);
            }
            if is_unorm8 {
                lookup.run_unorm8(cpu, colors, taps);
            } else {
                lookup.run(cpu, arguments, access.results[3].is_some(), colors, taps);
            }
            if !is_unbroken {
                let results = &mut rows[start(bound.results)..];
                dispatch!(cpu, S => for (color, vector) in scratch.as_chunks::<4>().0.iter().zip(set_bits(vectors.into())) {
                    four!(|i| results[vector * 4 + i] = color[i].int::<S>().row());
                });
            }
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
