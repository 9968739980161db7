//! Seeded random programs.

#[test]
fn they_do_what_one_thread_at_a_time_would() {
    crate::generator::check_seeds(0..40, &crate::devices());
}
