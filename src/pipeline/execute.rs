//! Runs a recorded pass: geometry on all cores, then tiles on all cores.
//!
//! If the binned geometry passes the memory budget, the two alternate in rounds, and tiles keep
//! their samples in between. The picture is the same either way.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::geometry::{Chunk, GeometryWorker};
use super::plan::Plan;
use super::primitive::TILE;
use super::threads::on_threads;
use super::tile::{Canvas, Planes, Tally, TileWorker, Watch};
use super::timings::{Laps, Timings};
use super::{Attachment, Memory, Recording};
use crate::simd::Cpu;

/// A pass with less work than this, in primitives and hundreds of pixels, wakes no other thread.
const SMALL_PASS: usize = 200;

/// What a run is for.
#[derive(Clone, Copy)]
pub(super) enum Aim<'a> {
    Draw,
    /// Drawing, and adding up the stages' times.
    Time(&'a Mutex<Timings>),
    /// Only counting each draw's samples. The attachments stay as they are.
    Count(&'a Mutex<Vec<Tally>>),
}

impl Aim<'_> {
    fn start_laps(self) -> Laps {
        Laps::new(matches!(self, Self::Time(_)))
    }

    fn report(self, laps: &Laps) {
        if let Self::Time(timings) = self {
            *lock(timings) += laps.timings;
        }
    }

    /// Runs `work` on some threads.
    fn share(self, recording: &Recording<'_>, threads: usize, work: impl Fn() + Sync) {
        let mut laps = self.start_laps();
        on_threads(recording, threads, work);
        if threads > 1 {
            laps.lap(|stages| &mut stages.shared);
        }
        self.report(&laps);
    }
}

/// The processor's executor: its settings and its spare memory.
pub(super) struct Executor {
    pub cpu: Cpu,
    pub geometry_budget: usize,
    pub defers_shading: bool,
    chunks: Pool<Chunk>,
    geometry_workers: Pool<GeometryWorker>,
    tile_workers: Pool<TileWorker>,
}

impl Default for Executor {
    fn default() -> Self {
        Self {
            cpu: Cpu::best(),
            geometry_budget: 128 << 20,
            defers_shading: true,
            chunks: Pool::default(),
            geometry_workers: Pool::default(),
            tile_workers: Pool::default(),
        }
    }
}

impl Executor {
    pub(super) fn run(&self, recording: &Recording<'_>, attachments: &mut [Attachment<'_>], aim: Aim<'_>) {
        let plan = Plan::new(recording, rayon::current_num_threads());
        let canvas = Canvas::new(&recording.framebuffer, attachments);
        let mut between_rounds: Vec<Mutex<Option<Planes>>> = Vec::new();
        let mut done = 0;
        loop {
            let chunks = self.bin(recording, &plan, done, aim);
            done += chunks.len();
            let is_last = done == plan.chunk_count();
            if !is_last {
                between_rounds.resize_with(canvas.tile_count(), Mutex::default);
            }
            self.draw_tiles(recording, &canvas, &chunks, &between_rounds, is_last, aim);
            // The next round takes them in the same order, so each keeps a size that suits it.
            lock(&self.chunks.0).extend(chunks.into_iter().rev());
            if is_last {
                break;
            }
        }
        drop(canvas);
        for attachment in attachments {
            if let Memory::Texture { texture, level, layer } = &mut attachment.target.memory {
                let (height, layer) = (recording.framebuffer.size[1] as usize, *layer as usize);
                texture.mend_seams(*level, layer * height..(layer + 1) * height);
            }
        }
    }

    /// Bins chunks from `first` on, until they run out or pass the budget.
    fn bin(&self, recording: &Recording<'_>, plan: &Plan, first: usize, aim: Aim<'_>) -> Vec<Chunk> {
        let (next, bytes) = (AtomicUsize::new(first), AtomicUsize::new(0));
        let binned = Mutex::new(Vec::new());
        aim.share(recording, rayon::current_num_threads().min(plan.chunk_count() - first), || {
            let mut worker = self.geometry_workers.take();
            worker.laps = aim.start_laps();
            // Chunks are claimed in order and always finished, so the binned ones have no gaps.
            while bytes.load(Relaxed) <= self.geometry_budget {
                let index = next.fetch_add(1, Relaxed);
                if index >= plan.chunk_count() {
                    break;
                }
                let mut chunk = self.chunks.take();
                worker.run(self.cpu, recording, plan.chunk(index), &mut chunk);
                bytes.fetch_add(chunk.bytes(), Relaxed);
                lock(&binned).push((index, chunk));
            }
            aim.report(&worker.laps);
            lock(&self.geometry_workers.0).push(worker);
        });
        let mut binned = binned.into_inner().unwrap_or_else(PoisonError::into_inner);
        binned.sort_unstable_by_key(|(index, _)| *index);
        binned.into_iter().map(|(_, chunk)| chunk).collect()
    }

    fn draw_tiles(
        &self,
        recording: &Recording<'_>,
        canvas: &Canvas<'_>,
        chunks: &[Chunk],
        between_rounds: &[Mutex<Option<Planes>>],
        is_last: bool,
        aim: Aim<'_>,
    ) {
        let (threads, only_counts) = (rayon::current_num_threads(), matches!(aim, Aim::Count(_)));
        let work = chunks.iter().map(Chunk::len).sum::<usize>() + canvas.tile_count() * TILE * TILE / 100;
        let next = AtomicUsize::new(0);
        aim.share(recording, if work < SMALL_PASS { 1 } else { threads.min(canvas.tile_count()) }, || {
            let mut worker = self.tile_workers.take();
            (worker.laps, *worker.watch()) = (aim.start_laps(), only_counts.then(Watch::default));
            // Neighbours share cache lines of the target and the textures, so they are claimed together
            // while there are plenty left.
            let claim = || {
                let left = canvas.tile_count().saturating_sub(next.load(Relaxed));
                let count = (left / (threads * 16)).clamp(1, 6);
                let first = next.fetch_add(count, Relaxed);
                (first < canvas.tile_count()).then(|| first..canvas.tile_count().min(first + count))
            };
            for index in std::iter::from_fn(claim).flatten() {
                let tile = canvas.tile(index);
                let is_touched = chunks.iter().any(|chunk| !chunk.bin(tile).is_empty());
                if !is_touched && (!is_last || only_counts) {
                    continue;
                }
                match between_rounds.get(index).and_then(|kept| lock(kept).take()) {
                    Some(planes) => worker.planes = planes,
                    None if !is_touched => {
                        canvas.clear(index);
                        continue;
                    }
                    None => canvas.load(self.cpu, index, &mut worker.planes),
                }
                worker.laps.lap(|stages| &mut stages.memory);
                worker.draw(self.cpu, recording, chunks, tile, self.defers_shading && !only_counts);
                if !is_last {
                    *lock(&between_rounds[index]) = Some(std::mem::take(&mut worker.planes));
                } else if !only_counts {
                    canvas.store(self.cpu, index, &mut worker.planes);
                }
            }
            worker.laps.lap(|stages| &mut stages.memory);
            aim.report(&worker.laps);
            if let (Aim::Count(all), Some(watch)) = (aim, worker.watch().take()) {
                lock(all).iter_mut().zip(watch.tallies).for_each(|(all, own)| all.add(own));
            }
            lock(&self.tile_workers.0).push(worker);
        });
    }
}

/// Spare working memory.
#[derive(Default)]
struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    fn take(&self) -> T {
        let spare = lock(&self.0).pop();
        spare.unwrap_or_default()
    }
}

/// No lock here is held while a shader runs, so a shader's panic leaves what they guard sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
