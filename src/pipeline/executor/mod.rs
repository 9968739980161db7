//! Runs a recorded pass: geometry on all cores, then tiles on all cores.
//!
//! If the binned geometry passes the memory budget, the two alternate in rounds, and tiles keep
//! their samples in between. The picture is the same either way.

mod geometry;
mod threads;
mod tiles;

pub(crate) use geometry::GeometryWorker;
pub(crate) use threads::on_threads;
pub(crate) use tiles::TileWorker;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::pipeline::attachments::{Attachment, Memory};
use crate::pipeline::binner::Chunk;
use crate::pipeline::input_assembler::Plan;
use crate::pipeline::pixel_stage::{Observer, SampleCounts};
use crate::pipeline::primitive::TILE;
use crate::pipeline::recording::{DrawCall, Recording};
use crate::pipeline::tile::{TileBuffer, TiledAttachments};
use crate::pipeline::timings::{StageTimer, Timings};
use crate::simd::Cpu;

/// A pass with less work than this, in primitives and hundreds of pixels, wakes no other thread.
const SMALL_PASS: usize = 200;

/// What a run is for.
#[derive(Clone, Copy)]
pub(crate) enum RunMode<'a> {
    Draw,
    /// Drawing, and adding up the stages' times.
    Time(&'a Mutex<Timings>),
    /// Only counting each draw's samples. The attachments stay as they are.
    Count(&'a Mutex<Vec<SampleCounts>>),
}

impl RunMode<'_> {
    fn start_timer(self) -> StageTimer {
        StageTimer::new(matches!(self, Self::Time(_)))
    }

    fn report(self, timer: &StageTimer) {
        if let Self::Time(timings) = self {
            *lock(timings) += timer.timings;
        }
    }

    /// Runs `work` on some threads.
    fn run_on_threads(self, threads: usize, work: impl Fn() + Sync) {
        let mut timer = self.start_timer();
        on_threads(threads, work);
        if threads > 1 {
            timer.lap(|stages| &mut stages.shared);
        }
        self.report(&timer);
    }
}

/// The processor's executor: its settings and its spare memory.
pub(crate) struct Executor {
    pub cpu: Cpu,
    pub geometry_budget: usize,
    pub defers_shading: bool,
    /// Empty lists with room for draws, which borrow and so cannot be kept themselves.
    draw_lists: Pool<Vec<[u64; size_of::<DrawCall<'_>>() / 8]>>,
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
            draw_lists: Pool::default(),
            chunks: Pool::default(),
            geometry_workers: Pool::default(),
            tile_workers: Pool::default(),
        }
    }
}

/// An empty list in another's memory. `collect` reuses that when the items have one size and alignment.
fn recycled<From, To>(list: Vec<From>) -> Vec<To> {
    list.into_iter().filter_map(|_| None).collect()
}

impl Executor {
    /// An empty list, in memory that an earlier pass has paged in.
    pub(crate) fn draw_list<'a>(&self) -> Vec<DrawCall<'a>> {
        recycled(lock(&self.draw_lists.0).pop().unwrap_or_default())
    }

    /// Drops the draws, and keeps their memory for a later pass.
    pub(crate) fn release(&self, draws: Vec<DrawCall<'_>>) {
        let list = recycled(draws);
        lock(&self.draw_lists.0).push(list);
    }

    pub(crate) fn run(
        &self,
        recording: &Recording<'_>,
        attachments: &mut [Attachment<'_>],
        mode: RunMode<'_>,
    ) -> Result<()> {
        let plan = Plan::new(recording, rayon::current_num_threads());
        let tiled = TiledAttachments::new(&recording.framebuffer, attachments)?;
        let mut between_rounds: Vec<Mutex<Option<TileBuffer>>> = Vec::new();
        let mut done = 0;
        loop {
            let chunks = self.bin(recording, &plan, done, mode);
            done += chunks.len();
            let is_last = done == plan.chunk_count() || recording.is_cancelled();
            if !is_last {
                between_rounds.resize_with(tiled.tile_count(), Mutex::default);
            }
            self.draw_tiles(recording, &tiled, &chunks, &between_rounds, is_last, mode);
            // The next round takes them in the same order, so each keeps a size that suits it.
            lock(&self.chunks.0).extend(chunks.into_iter().rev());
            if is_last {
                break;
            }
        }
        drop(tiled);
        for attachment in attachments {
            if let Memory::Texture { texture, level, layer } = &mut attachment.target.memory {
                texture.update_gutters(*level, *layer)?;
            }
        }
        recording.check_cancelled()
    }

    /// Bins chunks from `first` on, until they run out or pass the budget.
    fn bin(&self, recording: &Recording<'_>, plan: &Plan, first: usize, mode: RunMode<'_>) -> Vec<Chunk> {
        let (next, bytes) = (AtomicUsize::new(first), AtomicUsize::new(0));
        let binned = Mutex::new(Vec::new());
        mode.run_on_threads(rayon::current_num_threads().min(plan.chunk_count() - first), || {
            let mut worker = self.geometry_workers.take();
            worker.timer = mode.start_timer();
            // Chunks are claimed in order and always finished, so the binned ones have no gaps.
            while bytes.load(Relaxed) <= self.geometry_budget && !recording.is_cancelled() {
                let index = next.fetch_add(1, Relaxed);
                if index >= plan.chunk_count() {
                    break;
                }
                let mut chunk = self.chunks.take();
                worker.run(self.cpu, recording, plan.chunk(index), &mut chunk);
                bytes.fetch_add(chunk.bytes(), Relaxed);
                lock(&binned).push((index, chunk));
            }
            mode.report(&worker.timer);
            lock(&self.geometry_workers.0).push(worker);
        });
        let mut binned = binned.into_inner().unwrap_or_else(PoisonError::into_inner);
        binned.sort_unstable_by_key(|(index, _)| *index);
        binned.into_iter().map(|(_, chunk)| chunk).collect()
    }

    fn draw_tiles(
        &self,
        recording: &Recording<'_>,
        tiled: &TiledAttachments<'_>,
        chunks: &[Chunk],
        between_rounds: &[Mutex<Option<TileBuffer>>],
        is_last: bool,
        mode: RunMode<'_>,
    ) {
        let (threads, only_counts) = (rayon::current_num_threads(), matches!(mode, RunMode::Count(_)));
        let work = chunks.iter().map(Chunk::len).sum::<usize>() + tiled.tile_count() * TILE * TILE / 100;
        let next = AtomicUsize::new(0);
        mode.run_on_threads(if work < SMALL_PASS { 1 } else { threads.min(tiled.tile_count()) }, || {
            let mut worker = self.tile_workers.take();
            (worker.timer, *worker.observer()) = (mode.start_timer(), only_counts.then(Observer::default));
            // Neighbours share cache lines of the target and the textures, so they are claimed together
            // while there are plenty left.
            let claim = || {
                let left = tiled.tile_count().saturating_sub(next.load(Relaxed));
                let count = (left / (threads * 16)).clamp(1, 6);
                let first = next.fetch_add(count, Relaxed);
                (first < tiled.tile_count()).then(|| first..tiled.tile_count().min(first + count))
            };
            for index in std::iter::from_fn(claim).flatten().take_while(|_| !recording.is_cancelled()) {
                let tile = tiled.tile(index);
                let is_touched = chunks.iter().any(|chunk| !chunk.bin(tile).is_empty());
                if !is_touched && (!is_last || only_counts) {
                    continue;
                }
                match between_rounds.get(index).and_then(|kept| lock(kept).take()) {
                    Some(buffer) => worker.buffer = buffer,
                    None if !is_touched && tiled.try_clear(self.cpu, index) => continue,
                    None => tiled.load(self.cpu, index, &mut worker.buffer),
                }
                worker.timer.lap(|stages| &mut stages.memory);
                worker.draw(self.cpu, recording, chunks, tile, self.defers_shading && recording.fast_paths);
                if !is_last {
                    *lock(&between_rounds[index]) = Some(std::mem::take(&mut worker.buffer));
                } else if !only_counts {
                    tiled.store(self.cpu, index, &mut worker.buffer);
                }
            }
            worker.timer.lap(|stages| &mut stages.memory);
            mode.report(&worker.timer);
            if let (RunMode::Count(all), Some(observer)) = (mode, worker.observer().take()) {
                lock(all).iter_mut().zip(observer.sample_counts).for_each(|(all, own)| all.add(own));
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
