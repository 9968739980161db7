//! Counts what each draw does at each stage.

use std::sync::Mutex;

use super::counts::Statistics;
use super::diagnosis::{Evidence, diagnose};
use super::single_draw::{Geometry, add_draw, alone, empty_like, subdraws};
use crate::error::Result;
use crate::pipeline::attachments::Attachment;
use crate::pipeline::executor::{Executor, RunMode};
use crate::pipeline::pixel_stage::SampleCounts;
use crate::pipeline::recording::Recording;
use crate::pipeline::state::Rect;
use crate::shader::TraceMode;

pub(crate) fn statistics(
    executor: &Executor,
    recording: &Recording<'_>,
    attachments: &mut [Attachment<'_>],
) -> Result<Vec<Statistics>> {
    let mut in_order = empty_like(recording);
    let sample_counts = Mutex::new(vec![SampleCounts::default(); recording.draws.len()]);
    (0..recording.draws.len())
        .try_for_each(|draw| add_draw(&mut in_order, recording, draw, TraceMode::Replay, |_| {}))?;
    executor.run(&in_order, attachments, RunMode::Count(&sample_counts))?;

    let depth_load = attachments.last().filter(|last| last.target.format.is_depth()).map(|depth| depth.load);
    let mut geometry = Geometry::new(executor.cpu);
    let of_draw = |(draw, samples)| {
        let (mut statistics, evidence) = count(&mut geometry, recording, draw, samples)?;
        statistics.cause =
            diagnose(&mut geometry, recording, draw, &statistics, &evidence, samples, depth_load)?;
        Ok(statistics)
    };
    let all = sample_counts.into_inner().unwrap_or_default().into_iter().enumerate().map(of_draw).collect();
    recording.check_cancelled().and(all)
}

fn count(
    geometry: &mut Geometry,
    recording: &Recording<'_>,
    draw: usize,
    samples: SampleCounts,
) -> Result<(Statistics, Evidence)> {
    let (mut alone, mut evidence) = (alone(recording, draw, TraceMode::Replay, |_| {})?, Evidence::default());
    let (label, is_shut_out) = (alone.draws[0].label.into(), alone.pipeline_states[0].bounds.is_empty());
    let mut counts = Statistics {
        label,
        samples_covered: samples.covered,
        samples_passed: samples.passed,
        ..Statistics::default()
    };
    if is_shut_out {
        // A real pass skips such a draw, but its primitives still count.
        alone.pipeline_states[0].bounds = Rect { left: 0, top: 0, right: 1, bottom: 1 };
    }
    for subdraw in subdraws(&alone) {
        recording.check_cancelled()?;
        geometry.run(&alone, &subdraw);
        let positions: Vec<_> = geometry.worker.corners().map(|(_, position)| position.into()).collect();
        for corners in positions.chunks(alone.draws[0].topology.corners()) {
            counts.submitted += 1;
            counts.clipped +=
                u64::from(evidence.add(corners, alone.pipeline_states[0].viewport_transform.clips_depth));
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
