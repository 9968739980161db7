//! Clipping, the viewport and snapping (§15.3-15.7, §15.16).

use rastrum::Viewport;
use rastrum::glam::{DVec4, I64Vec2, dvec2, dvec4};

/// Snapped positions have 8 fraction bits.
pub const PIXEL: i64 = 256;
/// The library's guard band is taken to reach at least this many pixels beyond the viewport.
const GUARD_BAND: f64 = 4096.0;
const LEAST_W: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct ClipVertex {
    pub position: DVec4,
    pub color: DVec4,
    /// What is linear on the screen is, times w, linear in clip space.
    pub color_times_w: DVec4,
    pub is_original: bool,
}

#[derive(Clone, Copy)]
pub struct ScreenVertex {
    pub at: I64Vec2,
    pub depth: f64,
    pub w: f64,
    pub color: DVec4,
    pub screen_linear_color: DVec4,
    /// Whether every conforming device snaps it to the same place.
    pub is_exact: bool,
}

/// The part of a point, line or triangle that is inside the clip volume.
pub fn clip(vertices: &[ClipVertex], view: Viewport, clips_depth: bool) -> Vec<ScreenVertex> {
    if vertices.iter().any(|vertex| vertex.position.is_nan()) {
        return Vec::new();
    }
    let [left, top, width, height] = [view.x, view.y, view.width, view.height].map(f64::from);
    let (x, y) = (
        dvec4(width / 2.0, 0.0, 0.0, left + width / 2.0),
        dvec4(0.0, -height / 2.0, 0.0, top + height / 2.0),
    );
    let [reach_x, reach_y] = [width, height].map(|side| 1.0 + GUARD_BAND * 2.0 / side);
    let mut planes = vec![(DVec4::W, LEAST_W)];
    for sign in [-1.0, 1.0] {
        planes.extend([(dvec4(sign, 0.0, 0.0, reach_x), 0.0), (dvec4(0.0, sign, 0.0, reach_y), 0.0)]);
    }
    if clips_depth {
        planes.extend([(DVec4::Z, 0.0), (DVec4::W - DVec4::Z, 0.0)]);
    }
    let kept = planes.into_iter().fold(vertices.to_vec(), |kept, (plane, least)| {
        cut(&kept, vertices.len() == 3, |vertex| plane.dot(vertex.position) - least)
    });
    kept.into_iter().map(|vertex| project(vertex, view, [x, y])).collect()
}

/// Sutherland and Hodgman's algorithm, for one plane.
fn cut(vertices: &[ClipVertex], is_closed: bool, distance: impl Fn(ClipVertex) -> f64) -> Vec<ClipVertex> {
    let mut kept = Vec::new();
    for (index, &from) in vertices.iter().enumerate() {
        if distance(from) >= 0.0 {
            kept.push(from);
        }
        let to = vertices[(index + 1) % vertices.len()];
        if (is_closed || index + 1 < vertices.len()) && (distance(from) >= 0.0) != (distance(to) >= 0.0) {
            let along = distance(from) / (distance(from) - distance(to));
            kept.push(ClipVertex {
                position: from.position.lerp(to.position, along),
                color: from.color.lerp(to.color, along),
                color_times_w: from.color_times_w.lerp(to.color_times_w, along),
                is_original: false,
            });
        }
    }
    kept
}

fn project(vertex: ClipVertex, view: Viewport, [x, y]: [DVec4; 2]) -> ScreenVertex {
    let w = vertex.position.w;
    let unsnapped = dvec2(x.dot(vertex.position), y.dot(vertex.position)) / w * PIXEL as f64;
    let snapped = unsnapped.map(f64::round_ties_even);
    // A device works in f32, which can tip a position that is nearly a tie.
    let size = unsnapped.abs() + dvec2(view.width.into(), view.height.into()) * PIXEL as f64;
    let is_near_tie = ((unsnapped - snapped).abs() + size * 2e-7).max_element() >= 0.5;
    // With these, a position that needs no snapping passes through `f32` untouched.
    let is_lossless = w == 1.0
        && unsnapped == snapped
        && [view.width, view.height].iter().all(|side| side.log2().fract() == 0.0);
    ScreenVertex {
        at: snapped.as_i64vec2(),
        depth: f64::from(view.min_depth) + vertex.position.z / w * f64::from(view.max_depth - view.min_depth),
        w,
        color: vertex.color,
        screen_linear_color: vertex.color_times_w / w,
        is_exact: vertex.is_original && (is_lossless || !is_near_tie),
    }
}
