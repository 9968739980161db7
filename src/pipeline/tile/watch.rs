//! What a replay sees of the pixels that are shaded.

use glam::Vec4;

use super::fragments::SampleBits;
use super::shade::{Job, Packet, Stages};
use crate::shader::{Listener, Shaded, shown};
use crate::simd::{LANES, four};

/// What became of a draw's samples.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub covered: u64,
    /// Those that the shader did not discard.
    pub kept: u64,
    pub passed: u64,
    /// Those whose first output has some alpha.
    pub with_alpha: u64,
}

impl Tally {
    pub(crate) fn add(&mut self, other: Self) {
        self.covered += other.covered;
        self.kept += other.kept;
        self.passed += other.passed;
        self.with_alpha += other.with_alpha;
    }
}

/// What became of one pixel of one primitive.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    /// A bit for each sample.
    pub covered: u8,
    pub passed: u8,
    /// The first covered sample and its depth.
    pub sample: usize,
    pub depth: f32,
    pub shaded: Shaded,
}

#[derive(Default)]
pub(crate) struct Watch {
    /// By draw.
    pub tallies: Vec<Tally>,
    /// The pixel that is followed, by its place in the tile. Clipping and wireframes can shade it several times.
    pub pixel: Option<(usize, Seen)>,
}

impl Watch {
    /// Takes in packets that have been merged, and the samples that each had before.
    pub(super) fn note<const GROUPS: usize>(
        &mut self,
        job: &Job<'_>,
        packets: &[Packet<GROUPS>],
        covered: &[SampleBits],
        stages: &Stages,
    ) {
        let (shader, run, samples) = (&job.draw.reflection, &stages.run, job.tile.samples());
        self.tallies.resize(self.tallies.len().max(job.draw_index + 1), Tally::default());
        for (index, (packet, covered)) in packets.iter().zip(covered).enumerate() {
            let (covered, passed) = (&covered[..samples], &packet.samples.live[..samples]);
            let count = |samples: &[u16], lanes: u16| {
                samples.iter().map(|bits| u64::from((bits & lanes).count_ones())).sum()
            };
            let alphas =
                (0..16).map(|lane| u16::from(run.colors[0][index][3].float_at(lane) > 0.0) << lane).sum();
            self.tallies[job.draw_index].add(Tally {
                covered: count(covered, u16::MAX),
                kept: count(covered, !run.discarded[index]),
                passed: count(passed, u16::MAX),
                with_alpha: count(covered, alphas),
            });

            let Some((place, seen)) = &mut self.pixel else { continue };
            let group = LANES / GROUPS;
            let is_followed = |lane: &usize| packet.place.0[lane / group] as usize + lane % group == *place;
            // Several lanes may hold the pixel, each with some of its samples.
            let lanes = (0..LANES).filter(is_followed).map(|lane| 1 << lane).sum::<u16>() & packet.pixels;
            let lane = lanes.trailing_zeros() as usize % LANES;
            let logs = Listener::take(lane);
            if lanes == 0 {
                continue;
            }
            let sample = covered.iter().position(|bits| bits >> lane & 1 == 1).unwrap_or(0);
            let [covered, passed] = [covered, passed].map(|samples| {
                samples.iter().rev().fold(0, |all, &bits| all << 1 | u8::from(bits & lanes != 0))
            });
            let color = |output: usize| {
                shown(
                    Vec4::from(four!(|i| run.colors[output][index][i].float_at(lane))),
                    shader.integer_outputs >> output & 1 == 1,
                )
            };
            let depth = shader.writes_depth.then(|| run.depths[index].float_at(lane));
            if passed != 0 || seen.passed == 0 {
                let is_discarded = run.discarded[index] >> lane & 1 == 1;
                seen.shaded =
                    Shaded { colors: (0..shader.outputs).map(color).collect(), is_discarded, depth, logs };
                (seen.sample, seen.depth) =
                    (sample, depth.unwrap_or(stages.depths[index][sample].float_at(lane)));
            }
            (seen.covered, seen.passed) = (seen.covered | covered, seen.passed | passed);
        }
    }
}
