//! Counts what each draw does at each stage.

use std::fmt;
use std::sync::{Mutex, OnceLock};

use super::diagnosis::{Evidence, diagnose};
use super::{Cause, Geometry, add_draw, alone, empty_like, pieces};
use crate::error::Result;
use crate::pipeline::execute::{Aim, Executor};
use crate::pipeline::threads::on_threads;
use crate::pipeline::tile::Tally;
use crate::pipeline::{Attachment, Recording, Rect};

/// One draw's counts, from [`Pass::statistics`](crate::Pass::statistics).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The draw's [label](crate::Draw::label).
    pub label: String,
    /// Runs of the vertex function. A vertex that distant primitives share counts more than once.
    pub vertices_shaded: u64,
    /// Primitives, over all instances. Each is then clipped, culled or rasterized.
    pub submitted: u64,
    /// Those wholly outside one plane of the view, or not finite.
    pub clipped: u64,
    /// Those dropped for their facing, the scissor, or having no sample within their bounds.
    pub culled: u64,
    /// The rest.
    pub rasterized: u64,
    /// The samples that they cover.
    pub samples_covered: u64,
    /// Those that were not discarded, and passed the stencil and depth tests.
    pub samples_passed: u64,
    /// Why it shows nothing, if it does not.
    pub cause: Option<Cause>,
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            vertices_shaded,
            submitted,
            clipped,
            culled,
            rasterized,
            samples_covered,
            samples_passed,
            ..
        } = self;
        write!(
            formatter,
            "{vertices_shaded} vertices; {submitted} primitives: {clipped} clipped, {culled} culled, \
             {rasterized} rasterized; {samples_passed} of {samples_covered} samples passed"
        )?;
        self.cause.map_or(Ok(()), |cause| write!(formatter, ". {cause}"))
    }
}

pub(in crate::pipeline) fn statistics(
    executor: &Executor,
    recording: &Recording<'_>,
    attachments: &mut [Attachment<'_>],
) -> Result<Vec<Statistics>> {
    let (mut in_order, tallies) =
        (empty_like(recording), Mutex::new(vec![Tally::default(); recording.draws.len()]));
    (0..recording.draws.len()).try_for_each(|draw| add_draw(&mut in_order, recording, draw, |_| {}))?;
    executor.run(&in_order, attachments, Aim::Count(&tallies));

    let (tallies, result) = (tallies.into_inner().unwrap_or_default(), OnceLock::new());
    let depth_load = attachments.last().filter(|last| last.target.format.is_depth()).map(|depth| depth.load);
    on_threads(recording, 1, || {
        let mut geometry = Geometry::new(executor.cpu);
        let of_draw = |(draw, &tally)| {
            let (mut statistics, evidence) = count(&mut geometry, recording, draw, tally)?;
            statistics.cause =
                diagnose(&mut geometry, recording, draw, &statistics, &evidence, tally, depth_load)?;
            Ok(statistics)
        };
        let all = tallies.iter().enumerate().map(of_draw).collect();
        result.get_or_init(|| all);
    });
    result.into_inner().expect("the replay ran")
}

fn count(
    geometry: &mut Geometry,
    recording: &Recording<'_>,
    draw: usize,
    tally: Tally,
) -> Result<(Statistics, Evidence)> {
    let (mut alone, mut evidence) = (alone(recording, draw, |_| {})?, Evidence::default());
    let (label, is_shut_out) = (alone.draws[0].label.into(), alone.classes[0].bounds.is_empty());
    let mut counts = Statistics {
        label,
        samples_covered: tally.covered,
        samples_passed: tally.passed,
        ..Statistics::default()
    };
    if is_shut_out {
        // A real pass skips such a draw, but its primitives still count.
        alone.classes[0].bounds = Rect { left: 0, top: 0, right: 1, bottom: 1 };
    }
    for piece in pieces(&alone) {
        geometry.run(&alone, &piece);
        let positions: Vec<_> = geometry.worker.corners().map(|(_, position)| position.into()).collect();
        for corners in positions.chunks(alone.draws[0].topology.corners()) {
            counts.submitted += 1;
            counts.clipped += u64::from(evidence.add(corners, alone.classes[0].projection.clips_depth));
        }
        let [vertices, rasterized] =
            if is_shut_out { [0; 2] } else { geometry.worker.counts().map(|count| count as u64) };
        (counts.vertices_shaded, counts.rasterized) =
            (counts.vertices_shaded + vertices, counts.rasterized + rasterized);
    }
    // Wide points and lines can show from just outside the view.
    counts.clipped = counts.clipped.min(counts.submitted - counts.rasterized);
    counts.culled = counts.submitted - counts.rasterized - counts.clipped;
    Ok((counts, evidence))
}
