//! Explains a pass by taking its draws through the real stages again, in order and with no shortcuts.
//!
//! To learn what some piece of state did, a draw is run once more without it.

mod cause;
mod diagnosis;
mod history;
mod statistics;
mod touch;

pub use cause::Cause;
pub use statistics::Statistics;
pub use touch::{Corner, Fate, History, Texel, Touch};

pub(super) use history::history;
pub(super) use statistics::statistics;

use super::class::{Class, Needs};
use super::geometry::{Chunk, GeometryWorker};
use super::plan::{Piece, Plan};
use super::{Recorded, Recording, State};
use crate::error::Result;
use crate::shader::{Borrowed, Purpose};
use crate::simd::Cpu;

/// Adds a copy of one of a recording's draws to another, with its state changed.
fn add_draw<'a>(
    to: &mut Recording<'a>,
    from: &'a Recording<'a>,
    draw: usize,
    change: impl FnOnce(&mut State),
) -> Result<()> {
    let draw = &from.draws[draw];
    let (reflection, mut state) = (draw.program.reflect(Purpose::Replay)?, from.classes[draw.class].state);
    change(&mut state);
    to.classes.push(
        Class::new(&state, Needs::of(&reflection, draw.topology), &from.framebuffer, false)?
            .without_shortcuts(),
    );
    to.draws.push(Recorded {
        program: Box::new(Borrowed(&*draw.program)),
        reflection,
        class: to.classes.len() - 1,
        range: draw.range.clone(),
        restarts: (*draw.restarts).into(),
        instances: draw.instances.clone(),
        ..*draw
    });
    Ok(())
}

fn empty_like<'a>(recording: &Recording<'_>) -> Recording<'a> {
    Recording { framebuffer: recording.framebuffer.clone(), classes: Vec::new(), draws: Vec::new() }
}

/// A recording of just one draw, with its state changed.
fn alone<'a>(
    recording: &'a Recording<'a>,
    draw: usize,
    change: impl FnOnce(&mut State),
) -> Result<Recording<'a>> {
    let mut alone = empty_like(recording);
    add_draw(&mut alone, recording, draw, change).map(|()| alone)
}

fn pieces(recording: &Recording<'_>) -> Vec<Piece> {
    Plan::new(recording, 1).pieces().to_vec()
}

/// The geometry stages, a piece at a time.
struct Geometry {
    cpu: Cpu,
    worker: GeometryWorker,
    chunk: Chunk,
}

impl Geometry {
    fn new(cpu: Cpu) -> Self {
        Self { cpu, worker: GeometryWorker::default(), chunk: Chunk::default() }
    }

    /// Whether any of the piece reaches a tile.
    fn run(&mut self, recording: &Recording<'_>, piece: &Piece) -> bool {
        self.worker.run(self.cpu, recording, std::slice::from_ref(piece), &mut self.chunk);
        self.chunk.len() > 0
    }
}
