//! What a replay sees of the pixels that are shaded.

use crate::pipeline::tile::{DrawContext, Packet, SampleBits, SampleDepths};
use crate::shader::{PixelBatch, Shaded};
use crate::simd::LANES;

/// What became of a draw's samples.
#[derive(Clone, Copy, Default)]
pub(crate) struct SampleCounts {
    pub covered: u64,
    /// Those that the shader did not discard.
    pub kept: u64,
    pub passed: u64,
    /// Those whose first output has some alpha.
    pub with_alpha: u64,
}

impl SampleCounts {
    pub(crate) fn add(&mut self, other: Self) {
        self.covered += other.covered;
        self.kept += other.kept;
        self.passed += other.passed;
        self.with_alpha += other.with_alpha;
    }
}

/// What became of one pixel of one primitive.
#[derive(Clone, Default)]
pub(crate) struct PixelRecord {
    /// A bit for each sample.
    pub covered: u8,
    pub passed: u8,
    /// The first covered sample and its depth.
    pub sample: usize,
    pub depth: f32,
    pub shaded: Shaded,
}

#[derive(Default)]
pub(crate) struct Observer {
    /// By draw.
    pub sample_counts: Vec<SampleCounts>,
    /// The pixel that is followed, by its index in the tile. Clipping and wireframes can shade it several times.
    pub pixel: Option<(usize, PixelRecord)>,
}

impl Observer {
    /// Takes in packets that have been merged, and the samples that each had before.
    pub(crate) fn note<const GROUPS: usize>(
        &mut self,
        context: &DrawContext<'_>,
        packets: &[Packet<GROUPS>],
        covered: &[SampleBits],
        batch: &PixelBatch,
        depths: &SampleDepths,
    ) {
        let samples = context.tile.samples();
        self.sample_counts
            .resize(self.sample_counts.len().max(context.draw_index + 1), SampleCounts::default());
        for (index, (packet, covered)) in packets.iter().zip(covered).enumerate() {
            let (covered, passed) = (&covered[..samples], &packet.samples.live[..samples]);
            let count = |samples: &[u16], lanes: u16| {
                samples.iter().map(|bits| u64::from((bits & lanes).count_ones())).sum()
            };
            let alphas =
                (0..16).map(|lane| u16::from(batch.colors(0)[index][3].float_at(lane) > 0.0) << lane).sum();
            self.sample_counts[context.draw_index].add(SampleCounts {
                covered: count(covered, u16::MAX),
                kept: count(covered, !batch.discarded[index]),
                passed: count(passed, u16::MAX),
                with_alpha: count(covered, alphas),
            });

            let Some((location, record)) = &mut self.pixel else { continue };
            let group = LANES / GROUPS;
            let is_followed =
                |lane: &usize| packet.location.0[lane / group] as usize + lane % group == *location;
            // Several lanes may hold the pixel, each with some of its samples.
            let lanes = (0..LANES).filter(is_followed).map(|lane| 1 << lane).sum::<u16>() & packet.pixels;
            let lane = lanes.trailing_zeros() as usize % LANES;
            if lanes == 0 {
                continue;
            }
            let sample = covered.iter().position(|bits| bits >> lane & 1 == 1).unwrap_or(0);
            let [covered, passed] = [covered, passed].map(|samples| {
                samples.iter().rev().fold(0, |all, &bits| all << 1 | u8::from(bits & lanes != 0))
            });
            if passed != 0 || record.passed == 0 {
                record.shaded = batch.report(&context.draw.shader, index, lane);
                let depth = record.shaded.depth.unwrap_or(depths[index][sample].float_at(lane));
                (record.sample, record.depth) = (sample, depth);
            }
            (record.covered, record.passed) = (record.covered | covered, record.passed | passed);
        }
    }
}
