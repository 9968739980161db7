//! Random scenes.

mod state;

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{bool, option};
use rastrum::prelude::*;

pub use self::state::{BLEND_FACTORS, BLEND_OPS, is_dual_source, one_of, sampler};
use super::{Call, Corner, Noise, RESTART, Scene};

pub const TRIANGLES: &[Topology] = &[Topology::TriangleList, Topology::TriangleStrip];
pub const LINES: &[Topology] = &[Topology::LineList, Topology::LineStrip];
pub const COLOR_FORMATS: [Format; 7] = {
    use Format::*;
    [Rgba32Float, Rgba8, Rgba8Srgb, Rgba16Float, R8, R16Float, R32Float]
};
pub const DEPTH_FORMATS: [Format; 3] =
    [Format::Depth32FloatStencil8, Format::Depth24Stencil8, Format::Depth32Float];

/// What a scene may hold.
#[derive(Clone)]
pub struct Recipe {
    pub sizes: &'static [[u32; 2]],
    pub topologies: &'static [Topology],
    /// How many pixels a vertex may stray from the centre of its cluster.
    pub radii: &'static [f32],
    /// Clusters of three vertices in each call.
    pub clusters: Range<usize>,
    pub calls: Range<usize>,
    /// Whether vertices may lie beyond the near and far planes, and behind the eye.
    pub leaves_depth_range: bool,
    pub is_textured: bool,
}

impl Recipe {
    pub const MIXED: Self = {
        use Topology::*;
        Self {
            sizes: &[[16, 16], [67, 45], [131, 70], [65, 129], [64, 64], [1, 1], [3, 77], [141, 135]],
            topologies: &[TriangleList, TriangleList, TriangleStrip, LineList, LineStrip, PointList],
            radii: &[12.0, 0.8, 3.0, 50.0, 200.0],
            clusters: 1..6,
            calls: 1..6,
            leaves_depth_range: false,
            is_textured: false,
        }
    };
}

/// Three vertices near each other. The seed decides whatever the other fields leave open.
#[derive(Clone, Copy, Debug)]
struct Cluster {
    radius: f32,
    /// Positions are multiples of this: coarse ones land on centres, corners and samples.
    grid: f32,
    is_thin: bool,
    is_level: bool,
    has_perspective: bool,
    seed: u64,
}

impl Cluster {
    fn corners(self, size: [u32; 2], view: Viewport, leaves_depth_range: bool) -> [Corner; 3] {
        let mut noise = Noise(self.seed);
        let centre = Vec2::from(size.map(|side| noise.between(-2.0, side as f32 + 2.0)));
        let mut places = [(); 3].map(|()| centre + noise.vec3(-self.radius, self.radius).truncate());
        if self.is_thin {
            places[2] = places[0].lerp(places[1], noise.between(0.0, 1.0)) + noise.vec3(-0.4, 0.4).truncate();
        }
        let level = noise.pick(&[0.0, 0.25, 0.5, 0.75, 1.0]);
        let overshoot = if leaves_depth_range { 0.6 } else { 0.0 };
        places.map(|place| {
            let depth = if self.is_level { level } else { noise.between(-overshoot, 1.0 + overshoot) };
            let sign = if leaves_depth_range { noise.pick(&[1.0, 1.0, 1.0, -1.0]) } else { 1.0 };
            let w =
                if self.has_perspective && !self.is_level { noise.between(0.25, 4.0) * sign } else { 1.0 };
            let at = ((place / self.grid).round() * self.grid).extend(depth);
            Corner { color: noise.vec4(-0.1, 1.1), ..Corner::on_screen(view, at, w) }
        })
    }
}

fn cluster(radii: &[f32]) -> impl Strategy<Value = Cluster> + use<> {
    let grid = one_of(&[1.0, 0.5, 1.0 / 16.0, 1.0 / 256.0, 1.0 / 65536.0]);
    (one_of(radii), grid, bool::weighted(0.15), bool::weighted(0.25), bool::ANY, any::<u64>().no_shrink())
        .prop_map(|(radius, grid, is_thin, is_level, has_perspective, seed)| Cluster {
            radius,
            grid,
            is_thin,
            is_level,
            has_perspective,
            seed,
        })
}

/// Reaches the vertices through indices that mostly run in order, with jumps and restarts.
fn add_indices(call: &mut Call, seed: u64) {
    let (mut noise, count) = (Noise(seed), call.vertices.len() as u32);
    call.has_short_indices = noise.pick(&[false, true]);
    call.base_vertex = noise.pick(&[0, 2, -5, -40_000]);
    let padding = call.base_vertex.max(0) as usize;
    call.vertices.splice(0..0, vec![call.vertices[0]; padding]);
    let mut indices = Vec::new();
    for next in 0..count {
        let first = (-call.base_vertex).max(0) as u32;
        match noise.bits() % 12 {
            0 => indices.extend([RESTART, first + next]),
            1 => indices.push(first + next.saturating_sub(noise.bits() % 9)),
            _ => indices.push(first + next),
        }
    }
    call.range = noise.pick(&[0, 0, 1])..indices.len();
    call.indices = Some(indices);
}

/// A call with no vertices yet, the clusters to fill it with, and the seed of its indices, if any.
fn call(recipe: &Recipe) -> impl Strategy<Value = (Call, Vec<Cluster>, Option<u64>)> + use<> {
    let sampler = option::weighted(0.7, (sampler(), one_of(&[1, 1, 8])));
    let is_textured = recipe.is_textured;
    let instances = one_of(&[0..1, 0..1, 0..1, 0..2, 1..4]);
    let empty = (one_of(recipe.topologies), state::state(), state::paint(), sampler, instances).prop_map(
        move |(topology, state, mut paint, sampler, instances)| {
            paint.has_second_output = state.blend.targets[0].blend.is_some_and(is_dual_source);
            paint.sampler = sampler
                .filter(|_| is_textured)
                .map(|(sampler, max_anisotropy)| Sampler { max_anisotropy, ..sampler });
            let shifts =
                (0..instances.end).map(|index| vec4(0.125, -0.0625, 0.0, 0.0) * index as f32).collect();
            Call { state, paint, instances, shifts, ..Call::new(topology, Vec::new()) }
        },
    );
    (
        empty,
        vec(cluster(recipe.radii), recipe.clusters.clone()),
        option::weighted(0.4, any::<u64>().no_shrink()),
    )
}

fn empty_scene(sizes: &[[u32; 2]]) -> impl Strategy<Value = Scene> + use<> {
    let formats = (one_of(&COLOR_FORMATS), one_of(&DEPTH_FORMATS));
    let clears = (state::color(), one_of(&[1.0, 1.0, 0.5, 0.0]), state::stencil_value());
    (one_of(sizes), one_of(&[1, 1, 2, 4, 8]), bool::weighted(0.3), formats, clears).prop_map(
        |(
            size,
            samples,
            resolves,
            (color_format, depth_format),
            (clear_color, clear_depth, clear_stencil),
        )| Scene {
            resolves,
            color_format,
            depth_format,
            clear_color,
            clear_depth,
            clear_stencil,
            ..Scene::new(size, samples, Vec::new())
        },
    )
}

pub fn scene(recipe: Recipe) -> BoxedStrategy<Scene> {
    (vec(call(&recipe), recipe.calls.clone()), empty_scene(recipe.sizes))
        .prop_map(move |(calls, mut scene)| {
            for (mut call, clusters, index_seed) in calls {
                call.state.depth_stencil.stencil_enable &= scene.depth_format.has_stencil();
                let view = scene.viewport(&call);
                let corners =
                    |cluster: &Cluster| cluster.corners(scene.size, view, recipe.leaves_depth_range);
                call.vertices = clusters.iter().flat_map(corners).collect();
                call.range = 0..call.vertices.len();
                if let Some(seed) = index_seed {
                    add_indices(&mut call, seed);
                }
                scene.calls.push(call);
            }
            scene
        })
        .boxed()
}
