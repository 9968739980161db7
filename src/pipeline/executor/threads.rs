//! Runs a stage's workers.

use std::thread;

use crate::pipeline::recording::Recording;
use crate::shader::ThreadSettings;

/// Unoptimised, a shader keeps every value in a stack slot of its own: about this much an operation.
const DEBUG_STACK_PER_OPERATION: usize = 8 << 10;
/// What any thread can be trusted to have to spare.
const SPARE_STACK: usize = 768 << 10;

/// Runs `work` on this thread and on `count - 1` others of the current pool.
pub(crate) fn on_threads(recording: &Recording<'_>, count: usize, work: impl Fn() + Sync) {
    let costs = recording.draws.iter().map(|draw| draw.reflection.cost.max(draw.reflection.vertex_cost));
    let stack = if cfg!(debug_assertions) {
        costs.max().unwrap_or(0).min(1 << 14) as usize * DEBUG_STACK_PER_OPERATION
    } else {
        0
    };
    let work = || {
        let _settings = ThreadSettings::enter(recording.cancel.clone(), recording.fast_paths);
        work();
    };
    let work = || if stack > SPARE_STACK { with_stack(stack + SPARE_STACK, &work) } else { work() };
    if count <= 1 {
        return work();
    }
    rayon::in_place_scope(|scope| {
        for _ in 1..count {
            scope.spawn(|_| work());
        }
        work();
    });
}

/// Hands `work` to a thread with a larger stack and waits, where there are threads.
fn with_stack(bytes: usize, work: &(impl Fn() + Sync)) {
    thread::scope(|scope| match thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    });
}
