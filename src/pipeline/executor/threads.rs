//! Runs a stage's workers.

/// Runs `work` on this thread and on `count - 1` others of the current pool.
pub(crate) fn on_threads(count: usize, work: impl Fn() + Sync) {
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
