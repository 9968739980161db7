//! Seeded random programs.

#[test]
fn they_do_what_one_thread_at_a_time_would() {
    let devices = crate::devices();
    // lavapipe takes seconds to compile each.
    crate::generator::check_seeds(0..if devices[0].is_gpu() { 10 } else { 40 }, &devices);
}
