//! The output merger: discards, alpha-to-coverage, late tests, and then each colour target.

use glam::Vec4;

use super::blend::Inputs;
use super::planes::{MAX_SAMPLES, Plane, Planes};
use super::shade::{Job, Packet, Stages};
use crate::pipeline::class::Timing;
use crate::pipeline::{Blend, TargetBlend};
use crate::shader::{MAX_TARGETS, PixelBatch};
use crate::simd::{F32, I32, Isa, Mask, Row, dispatch, four};
use crate::texture::{Format, pack_bytes, unpack_bytes};

/// How one output reaches its target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TargetMerge {
    output: usize,
    first_word: usize,
    format: Format,
    blend: Option<Blend>,
    constant: Vec4,
    /// The bits of each stored word that the write mask protects, if it protects any.
    protected: Option<[u32; 4]>,
}

impl TargetMerge {
    /// `None` if nothing would be written.
    pub(crate) fn new(
        output: usize,
        first_word: usize,
        format: Format,
        state: TargetBlend,
        constant: Vec4,
    ) -> Option<Self> {
        let (channels, bits) = match format {
            Format::Rgba8 | Format::Rgba8Srgb => (4, 8),
            Format::Rgba16Float => (4, 16),
            Format::Rgba32Float => (4, 32),
            _ => (1, 32),
        };
        let written = &state.write_mask.0[..channels];
        let protected = (0..channels)
            .filter(|&channel| !written[channel])
            .map(|channel| (u128::MAX >> (128 - bits)) << (channel * bits));
        let protected =
            protected.reduce(|all, next| all | next).map(|all| four!(|i| (all >> (i * 32)) as u32));
        let blend = state.blend.filter(|_| format != Format::R32Uint);
        written.contains(&true).then_some(Self { output, first_word, format, blend, constant, protected })
    }

    /// Whether what the target held before makes no difference.
    pub(crate) fn replaces(&self) -> bool {
        self.blend.is_none() && self.protected.is_none()
    }
}

/// Writes shaded packets to the planes, in order.
pub(super) fn merge<const GROUPS: usize>(
    job: &Job<'_>,
    packets: &mut [Packet<GROUPS>],
    stages: &Stages,
    planes: &mut Planes,
) {
    let (cpu, class, samples) = (job.tile.cpu, job.class, job.tile.samples());
    if job.draw.reflection.discards || class.alpha_to_coverage || class.timing != Timing::Early {
        dispatch!(cpu, S => for (index, packet) in packets.iter_mut().enumerate() {
            settle::<S, GROUPS>(job, packet, &stages.batches[index], &stages.depths[index], planes.depth_stencil());
        });
    }
    for target in &class.merges {
        let planes = planes.words(target.first_word, target.format.words());
        // The usual cases are compiled with their format and blend as constants.
        macro_rules! specialised {
            ($($format:ident $blend:expr;)*) => {
                $(if target.format == Format::$format && target.blend == $blend && target.protected.is_none() {
                    dispatch!(cpu, S => {
                        let known = TargetMerge { format: Format::$format, blend: $blend, protected: None, ..*target };
                        if samples == 1 {
                            known.write::<S, GROUPS>(packets, &stages.batches, planes, 1);
                        } else {
                            known.write::<S, GROUPS>(packets, &stages.batches, planes, samples);
                        }
                    });
                } else)* {
                    dispatch!(cpu, S => target.write::<S, GROUPS>(packets, &stages.batches, planes, samples));
                }
            };
        }
        specialised! {
            Rgba8 None;
            Rgba8Srgb None;
            Rgba8 Some(Blend::ALPHA);
            Rgba8Srgb Some(Blend::ALPHA);
            Rgba8 Some(Blend::ADDITIVE);
            Rgba8 Some(Blend::PREMULTIPLIED);
        }
    }
}

/// Decides which samples live, now that the pixel function has run.
#[inline(always)]
fn settle<S: Isa, const GROUPS: usize>(
    job: &Job<'_>,
    packet: &mut Packet<GROUPS>,
    batch: &PixelBatch,
    depths: &[Row; MAX_SAMPLES],
    planes: &mut [Plane],
) {
    let (class, samples) = (job.class, job.tile.samples());
    for (sample, live) in packet.samples.live[..samples].iter_mut().enumerate() {
        *live &= !batch.discarded;
        if class.alpha_to_coverage {
            *live &= batch.colors[0][3].float::<S>().ge((sample as f32 + 0.5) / samples as f32).bits();
        }
        if let (Some(tests), Timing::Late { .. }) = (&class.depth_stencil, class.timing) {
            let [near, far] = class.projection.depth_range;
            let depth = if job.draw.reflection.writes_depth {
                batch.depth.float::<S>().clamp(near, far)
            } else {
                depths[sample].float()
            };
            let planes = (&mut planes[sample..], samples);
            *live =
                tests.apply(&packet.place, planes, depth, Mask::from_bits(*live), packet.back_facing).bits();
        }
    }
}

impl TargetMerge {
    /// `planes` holds each of the format's words for each sample.
    #[inline(always)]
    fn write<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        batches: &[PixelBatch],
        planes: &mut [Plane],
        samples: usize,
    ) {
        let (format, words) = (self.format, self.format.words());
        for (packet, batch) in packets.iter().zip(batches) {
            let source = four!(|i| batch.colors[self.output % MAX_TARGETS][i].float::<S>());
            // Sprites have wide clear margins.
            if format.is_bytes() && self.blend == Some(Blend::ALPHA) && !source[3].gt(0.0).any() {
                continue;
            }
            let mut encoded = [I32::splat(0); 4];
            if self.blend.is_none() {
                encoded = format.encode(source);
            }
            for (sample, &live) in packet.samples.live[..samples].iter().enumerate() {
                if live == 0 {
                    continue;
                }
                let mut result = encoded;
                if !self.replaces() {
                    let mut stored = encoded;
                    for (word, value) in stored[..words].iter_mut().enumerate() {
                        *value = packet.place.load(&planes[word * samples + sample]);
                    }
                    if let Some(blend) = self.blend {
                        let is_plain = format == Format::Rgba8;
                        let inputs = Inputs {
                            source: self.in_range(source),
                            second: self.in_range(four!(|i| batch.colors[1][i].float())),
                            destination: if is_plain {
                                unpack_bytes(stored[0])
                            } else {
                                format.decode(stored)
                            },
                            constant: self.in_range(four!(|i| F32::splat(self.constant[i]))),
                            white: if is_plain { 255.0 } else { 1.0 },
                        };
                        let color = inputs.blend(blend);
                        result = match is_plain {
                            // A weighted mean stays in range.
                            true if blend == Blend::ALPHA => [pack_bytes(color); 4],
                            true => [pack_bytes(four!(|i| color[i].clamp(0.0, 255.0))); 4],
                            false => format.encode(color),
                        };
                    }
                    if let Some(protected) = self.protected {
                        result = four!(|i| result[i] ^ (result[i] ^ stored[i]) & protected[i] as i32);
                    }
                }
                for (word, value) in result[..words].iter().enumerate() {
                    packet.place.store_bits(&mut planes[word * samples + sample], *value, live);
                }
            }
        }
    }

    #[inline(always)]
    fn in_range<S: Isa>(&self, color: [F32<S>; 4]) -> [F32<S>; 4] {
        if self.format.is_bytes() { four!(|i| color[i].saturate()) } else { color }
    }
}
