//! Throughput of everything that a user can call. `cargo bench -- NAME` runs the groups that match.

mod geometry;
mod pixels;
mod scenes;
mod shaders;
mod support;
mod textures;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_millis(600));
    targets = geometry::vertices, geometry::triangle_sizes, geometry::triangle_counts, geometry::draw_counts, geometry::awkward,
        pixels::target_sizes, pixels::blending, pixels::state, pixels::user_shader,
        shaders::back_ends, shaders::compiling,
        textures::filters, textures::address_modes, textures::formats, textures::upkeep,
        scenes::frames, scenes::sprites, scenes::transforms
}
criterion_main!(benches);
