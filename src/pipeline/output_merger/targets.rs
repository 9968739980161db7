//! Writes colours to one target, through its blend and write mask.

use super::blend::BlendInputs;
use super::source_over::SourceOver;
use crate::pipeline::pipeline_state::TargetMerge;
use crate::pipeline::state::Blend;
use crate::pipeline::tile::{DrawContext, Packet, PixelLocations, Plane};
use crate::shader::PixelBatch;
use crate::simd::{F32, I32, Isa, Row, dispatch, four};
use crate::texture::{Format, unpack_bytes};

impl TargetMerge {
    /// `planes` holds each of the format's words for each sample.
    pub(crate) fn write_packets<const GROUPS: usize>(
        &self,
        context: &DrawContext<'_>,
        packets: &[Packet<GROUPS>],
        batch: &PixelBatch,
        planes: &mut [Plane],
    ) {
        let (cpu, samples) = (context.tile.cpu, context.tile.samples());
        let is_usual = context.pipeline_state.fast_paths && self.protected.is_none();
        // The usual cases are compiled with their format and blend as constants.
        macro_rules! specialised {
            ($($format:ident $blend:expr => $write:ident;)*) => {
                $(if is_usual && self.format == Format::$format && self.blend == $blend {
                    dispatch!(cpu, S => {
                        let known = TargetMerge { format: Format::$format, blend: $blend, protected: None, ..*self };
                        known.$write::<S, GROUPS>(packets, batch, planes, samples);
                    });
                } else)* {
                    dispatch!(cpu, S => self.write_any::<S, GROUPS>(packets, batch, planes, samples));
                }
            };
        }
        specialised! {
            Rgba8 None => replace_word;
            Rgba8Srgb None => replace_word;
            Rgba8 Some(Blend::ALPHA) => source_over;
            Rgba8Srgb Some(Blend::ALPHA) => source_over;
            Rgba8 Some(Blend::ADDITIVE) => write_any;
            Rgba8 Some(Blend::PREMULTIPLIED) => write_any;
        }
    }

    /// What [`Self::write_any`] does for a format of one word with no blend, in far less code.
    #[inline(always)]
    fn replace_word<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        batch: &PixelBatch,
        planes: &mut [Plane],
        samples: usize,
    ) {
        for (packet, color) in packets.iter().zip(batch.colors(self.output)) {
            let word = if batch.is_unorm8 {
                color[0].int()
            } else {
                self.format.encode(four!(|i| color[i].float::<S>()))[0]
            };
            let live = &packet.samples.live;
            if samples == 1 {
                packet.location.store_bits(&mut planes[0], word, live[0]);
                continue;
            }
            for (plane, &live) in planes.iter_mut().zip(live).filter(|(_, live)| **live != 0) {
                packet.location.store_bits(plane, word, live);
            }
        }
    }

    /// For a target that [blends source-over](Self::is_source_over), with no write mask.
    #[inline(always)]
    fn source_over<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        batch: &PixelBatch,
        planes: &mut [Plane],
        samples: usize,
    ) {
        for (packet, color) in packets.iter().zip(batch.colors(self.output)) {
            let source_over = SourceOver::<S>::new(color, batch.is_unorm8);
            // Sprites have wide clear margins.
            if !source_over.is_transparent() {
                source_over.blend_into(
                    &packet.location,
                    &packet.samples.live[..samples],
                    self.format,
                    planes,
                );
            }
        }
    }

    #[inline(always)]
    fn write_any<S: Isa, const GROUPS: usize>(
        &self,
        packets: &[Packet<GROUPS>],
        batch: &PixelBatch,
        planes: &mut [Plane],
        samples: usize,
    ) {
        for (packet, (own, second)) in
            packets.iter().zip(batch.colors(self.output).iter().zip(batch.colors(1)))
        {
            self.write::<S, GROUPS>(&packet.location, &packet.samples.live[..samples], [own, second], planes);
        }
    }

    /// `colors` are this target's and the second output. `planes` holds each of the format's words
    /// for each sample.
    #[inline(always)]
    fn write<S: Isa, const GROUPS: usize>(
        &self,
        location: &PixelLocations<GROUPS>,
        live: &[u16],
        colors: [&[Row; 4]; 2],
        planes: &mut [Plane],
    ) {
        let format = self.format;
        let words = self.format.words();
        let samples = live.len();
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
                    *value = location.load(&planes[word * samples + sample]);
                }
                if self.is_source_over() {
                    result[0] = SourceOver::new(colors[0], false).over(stored[0], format);
                } else if let Some(blend) = self.blend {
                    let is_unorm8 = format == Format::Rgba8;
                    let inputs = BlendInputs {
                        source: self.in_range(source),
                        second: self.in_range(four!(|i| colors[1][i].float())),
                        destination: if is_unorm8 { unpack_bytes(stored[0]) } else { format.decode(stored) },
                        constant: self.in_range(four!(|i| F32::splat(self.constant[i]))),
                        white: if is_unorm8 { 255.0 } else { 1.0 },
                    };
                    let color = inputs.blend(blend);
                    result = match is_unorm8 {
                        true => [I32::of_bytes(color); 4],
                        false => format.encode(color),
                    };
                }
                if let Some(protected) = self.protected {
                    result = four!(|i| result[i] ^ (result[i] ^ stored[i]) & protected[i] as i32);
                }
            }
            for (word, value) in result[..words].iter().enumerate() {
                location.store_bits(&mut planes[word * samples + sample], *value, live);
            }
        }
    }

    #[inline(always)]
    fn in_range<S: Isa>(&self, color: [F32<S>; 4]) -> [F32<S>; 4] {
        let Some([least, greatest]) = self.format.range() else { return color };
        four!(|i| color[i].clamp(least, greatest))
    }
}
