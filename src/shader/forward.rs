//! Copy propagation: outputs that are varyings or texels just as they came need no pixel function.
//!
//! Texels keep their precision too. If they have 8 bits and are not filtered, they never become floats.

use super::early::{read_all, read_unorm8};
use super::probe::Origin;
use super::{PixelBatch, Program, Reflection};
use crate::simd::{Cpu, F32, PIXEL_BATCH, Row, dispatch, four};

impl PixelBatch {
    /// Fills in each vector's outputs and discarded lanes.
    pub(crate) fn shade(&mut self, cpu: Cpu, program: &dyn Program, shader: &Reflection, takes_unorm8: bool) {
        self.is_unorm8 = false;
        let Some(outputs) = &shader.forwarded else { return program.pixels(cpu, shader, self) };
        self.discarded = [0; PIXEL_BATCH];
        for (target, &origins) in outputs.iter().enumerate() {
            self.forward(cpu, shader, target, origins, takes_unorm8 && outputs.len() == 1);
        }
    }

    fn forward(
        &mut self,
        cpu: Cpu,
        shader: &Reflection,
        target: usize,
        origins: [Origin; 4],
        takes_unorm8: bool,
    ) {
        let (words, colors) = (shader.varyings.words, &mut self.colors[target][..self.count]);
        let mut is_first_read = true;
        for read in &shader.early_reads {
            let channels = origins.map(|origin| match origin {
                Origin::Texel(number, channel) if number == read.number => Some(usize::from(channel)),
                _ => None,
            });
            if channels == [None; 4] {
                continue;
            }
            let (lookup, arguments) = (read.lookup(), read.arguments(&self.varyings, words, self.count));
            let is_in_order = (0..4).all(|index| channels[index].is_none_or(|channel| channel == index));
            if is_in_order && takes_unorm8 && !channels.contains(&None) && lookup.gives_unorm8() {
                self.is_unorm8 = true;
                read_unorm8(cpu, &lookup, arguments, colors);
            } else if is_in_order && is_first_read {
                read_all(cpu, &lookup, arguments, false, read.wants_alpha, colors);
            } else {
                let mut texels = [[Row::ZERO; 4]; PIXEL_BATCH];
                read_all(cpu, &lookup, arguments, false, read.wants_alpha, &mut texels[..self.count]);
                for (color, texel) in colors.iter_mut().zip(&texels) {
                    *color = four!(|i| channels[i].map_or(color[i], |channel| texel[channel]));
                }
            }
            is_first_read = false;
        }
        for (channel, origin) in origins.into_iter().enumerate() {
            match origin {
                Origin::One => dispatch!(cpu, S => for color in colors.iter_mut() {
                    color[channel] = F32::<S>::splat(1.0).row();
                }),
                Origin::Varying(word) => {
                    dispatch!(cpu, S => for (color, varyings) in colors.iter_mut().zip(self.varyings.chunks_exact(words)) {
                        color[channel] = varyings[usize::from(word)].int::<S>().row();
                    })
                }
                _ => {}
            }
        }
    }
}
