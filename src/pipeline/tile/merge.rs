//! The output merger: discards, alpha-to-coverage, late tests, and then each colour target.

use glam::Vec4;

use super::blend::Inputs;
use super::glaze::Glaze;
use super::planes::{Place, Plane, Planes};
use super::shade::{Job, Packet, Stages};
use crate::pipeline::class::Timing;
use crate::pipeline::{Blend, TargetBlend};
use crate::shader::PixelRun;
use crate::simd::{F32, I32, Isa, Mask, RUN, Row, dispatch, four};
use crate::texture::{Format, unpack_bytes};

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
        let channels = format.channels();
        let bits = format.words() * 32 / channels;
        let written = &state.write_mask.0[..channels];
        let protected = (0..channels)
            .filter(|&channel| !written[channel])
            .map(|channel| (u128::MAX >> (128 - bits)) << (channel * bits));
        let protected =
            protected.reduce(|all, next| all | next).map(|all| four!(|i| (all >> (i * 32)) as u32));
        let blend = state.blend.filter(|_| format != Format::R32Uint);
        written.contains(&true).then_some(Self { output, first_word, format, blend, constant, protected })
    }

    /// Whether a colour with an alpha of 1 replaces what the target held, and one with 0 leaves it.
    #[inline(always)]
    pub(crate) fn is_alpha_blend(&self) -> bool {
        matches!(self.format, Format::Rgba8 | Format::Rgba8Srgb)
            && self.blend == Some(Blend::ALPHA)
            && self.protected.is_none()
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
            settle::<S, GROUPS>(job, packet, stages, index % RUN, planes.depth_stencil());
        });
    }
    for target in &class.merges {
        let planes = planes.words(target.first_word, target.format.words());
        // The usual cases are compiled with their format and blend as constants.
        macro_rules! specialised {
            ($($format:ident $blend:expr => $write:ident;)*) => {
                $(if target.format == Format::$format && target.blend == $blend && target.protected.is_none() {
                    dispatch!(cpu, S => {
                        let known = TargetMerge { format: Format::$format, blend: $blend, protected: None, ..*target };
                        known.$write::<S, GROUPS>(packets, &stages.run, planes, samples);
                    });
                } else)* {
                    dispatch!(cpu, S => target.write_any::<S, GROUPS>(packets, &stages.run, planes, samples));
                }
            };
        }
        specialised! {
            Rgba8 None => replace_bytes;
            Rgba8Srgb None => replace_bytes;
            Rgba8 Some(Blend::ALPHA) => glaze;
            Rgba8Srgb Some(Blend::ALPHA) => glaze;
            Rgba8 Some(Blend::ADDITIVE) => write_any;
            Rgba8 Some(Blend::PREMULTIPLIED) => write_any;
        }
    }
}

/// Decides which samples live, now that the pixel function has run.
#[inline(always)]
fn settle<S: Isa, const GROUPS: usize>(
    job: &Job<'_>,
    packet: &mut Packet<GROUPS>,
    Stages { run, depths, .. }: &Stages,
    index: usize,
    planes: &mut [Plane],
) {
    let (class, samples, back_facing) = (job.class, job.tile.samples(), packet.back_facing(job));
    for (sample, live) in packet.samples.live[..samples].iter_mut().enumerate() {
        *live &= !run.discarded[index];
        if class.alpha_to_coverage {
            *live &= run.colors[0][index][3].float::<S>().ge((sample as f32 + 0.5) / samples as f32).bits();
        }
        if let (Some(tests), Timing::Late { .. }) = (&class.depth_stencil, class.timing) {
            let [near, far] = class.projection.depth_range;
            let depth = if job.draw.reflection.writes_depth {
                run.depths[index].float::<S>().clamp(near, far)
            } else {
                depths[index][sample].float()
            };
            let planes = (&mut planes[sample..], samples);
            *live = tests.apply(&packet.place, planes, depth, Mask::from_bits(*live), back_facing).bits();
        }
    }
}

impl TargetMerge {
    /// What [`Self::write_any`] does for a format of one word with no blend, in far less code.
    #[inline(always)]
    fn replace_bytes<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        run: &PixelRun,
        planes: &mut [Plane],
        samples: usize,
    ) {
        for (packet, color) in packets.iter().zip(&run.colors[self.output]) {
            let (word, live) =
                (self.format.encode(four!(|i| color[i].float::<S>()))[0], &packet.samples.live);
            if samples == 1 {
                packet.place.store_bits(&mut planes[0], word, live[0]);
                continue;
            }
            for (plane, &live) in planes.iter_mut().zip(live).filter(|(_, live)| **live != 0) {
                packet.place.store_bits(plane, word, live);
            }
        }
    }

    /// For a target that [is alpha blended](Self::is_alpha_blend).
    #[inline(always)]
    fn glaze<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        run: &PixelRun,
        planes: &mut [Plane],
        samples: usize,
    ) {
        for (packet, color) in packets.iter().zip(&run.colors[self.output]) {
            let glaze = Glaze::<S>::of_floats(color);
            // Sprites have wide clear margins.
            if !glaze.is_clear() {
                glaze.lay(&packet.place, &packet.samples.live[..samples], self.format, planes);
            }
        }
    }

    #[inline(always)]
    fn write_any<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        run: &PixelRun,
        planes: &mut [Plane],
        samples: usize,
    ) {
        for (packet, (own, second)) in packets.iter().zip(run.colors[self.output].iter().zip(&run.colors[1]))
        {
            self.write::<S, GROUPS>(&packet.place, &packet.samples.live[..samples], [own, second], planes);
        }
    }

    /// `colors` are this target's and the second output. `planes` holds each of the format's words
    /// for each sample.
    #[inline(always)]
    fn write<S: Isa, const GROUPS: usize>(
        &self,
        place: &Place<GROUPS>,
        live: &[u16],
        colors: [&[Row; 4]; 2],
        planes: &mut [Plane],
    ) {
        let (format, words, samples) = (self.format, self.format.words(), live.len());
        let source = four!(|i| colors[0][i].float::<S>());
        let mut encoded = [I32::splat(0); 4];
        if self.blend.is_none() {
            encoded = format.encode(source);
        }
        for (sample, &live) in live.iter().enumerate() {
            if live == 0 {
                continue;
            }
            let mut result = encoded;
            if !self.replaces() {
                let mut stored = encoded;
                for (word, value) in stored[..words].iter_mut().enumerate() {
                    *value = place.load(&planes[word * samples + sample]);
                }
                if let Some(blend) = self.blend {
                    let is_plain = format == Format::Rgba8;
                    let inputs = Inputs {
                        source: self.in_range(source),
                        second: self.in_range(four!(|i| colors[1][i].float())),
                        destination: if is_plain { unpack_bytes(stored[0]) } else { format.decode(stored) },
                        constant: self.in_range(four!(|i| F32::splat(self.constant[i]))),
                        white: if is_plain { 255.0 } else { 1.0 },
                    };
                    let color = inputs.blend(blend);
                    result = match is_plain {
                        true => [I32::of_bytes(color); 4],
                        false => format.encode(color),
                    };
                }
                if let Some(protected) = self.protected {
                    result = four!(|i| result[i] ^ (result[i] ^ stored[i]) & protected[i] as i32);
                }
            }
            for (word, value) in result[..words].iter().enumerate() {
                place.store_bits(&mut planes[word * samples + sample], *value, live);
            }
        }
    }

    #[inline(always)]
    fn in_range<S: Isa>(&self, color: [F32<S>; 4]) -> [F32<S>; 4] {
        if self.format.is_bytes() { four!(|i| color[i].saturate()) } else { color }
    }
}
