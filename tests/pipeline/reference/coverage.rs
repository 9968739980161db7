//! Which samples a snapped polygon or line covers (§3.4).

use rastrum::glam::{I64Vec2, i64vec2};

use super::clip::PIXEL;

/// How far an inexact outline may be from the reference's, in 1/256 pixel.
pub const BLUR: i64 = 4;
pub const AXES: [I64Vec2; 4] = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];

/// Each sample's offset from the pixel's centre (§19.2.4).
pub fn sample_offsets(count: u32) -> Vec<I64Vec2> {
    let sixteenths: &[(i64, i64)] = match count {
        1 => &[(0, 0)],
        2 => &[(4, 4), (-4, -4)],
        4 => &[(-2, -6), (6, -2), (-6, 2), (2, 6)],
        _ => &[(1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7)],
    };
    sixteenths.iter().map(|&(x, y)| i64vec2(x, y) * PIXEL / 16).collect()
}

/// Twice the triangle's area; positive if it is clockwise on the screen.
pub fn edge(a: I64Vec2, b: I64Vec2, point: I64Vec2) -> i64 {
    (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)
}

pub enum Outline {
    Polygon(Vec<I64Vec2>),
    AliasedLine([I64Vec2; 2]),
}

impl Outline {
    pub fn corners(&self) -> &[I64Vec2] {
        match self {
            Self::Polygon(corners) => corners,
            Self::AliasedLine(ends) => ends,
        }
    }

    /// Whether it covers a sample of the pixel with this centre; `None` if devices may differ.
    pub fn covers(&self, centre: I64Vec2, offset: I64Vec2, is_exact: bool) -> Option<bool> {
        match self {
            Self::Polygon(corners) => {
                let (sample, count) = (centre + offset, corners.len());
                let is_near = |i: usize| distance(corners[i], corners[(i + 1) % count], sample) < BLUR as f64;
                (is_exact || !(0..count).any(is_near)).then(|| {
                    corners[1..].windows(2).any(|pair| triangle_covers(corners[0], pair[0], pair[1], sample))
                })
            }
            &Self::AliasedLine([start, end]) => {
                if distance(start, end, centre) > PIXEL as f64 {
                    return Some(false);
                }
                let exits = |centre: I64Vec2| exits_diamond(start - centre, end - centre);
                // The whole line may be displaced, or only its end.
                let is_steady = || AXES.iter().all(|&axis| exits(centre + axis * BLUR) == exits(centre));
                let is_end_steady = || {
                    let moved = |axis: I64Vec2| exits_diamond(start - centre, end - centre + axis * BLUR);
                    AXES.iter().all(|&axis| moved(axis) == exits(centre))
                };
                (is_exact || is_steady() && is_end_steady()).then(|| exits(centre))
            }
        }
    }
}

fn distance(start: I64Vec2, end: I64Vec2, point: I64Vec2) -> f64 {
    let (direction, point) = ((end - start).as_dvec2(), (point - start).as_dvec2());
    let along = point.dot(direction) / direction.length_squared().max(1.0);
    point.distance(direction * along.clamp(0.0, 1.0))
}

/// The top-left rule (§3.4.2).
fn triangle_covers(a: I64Vec2, b: I64Vec2, c: I64Vec2, sample: I64Vec2) -> bool {
    let (b, c) = if edge(a, b, c) < 0 { (c, b) } else { (b, c) };
    let admits = |from: I64Vec2, to: I64Vec2| {
        let is_top_or_left = to.y < from.y || to.y == from.y && to.x > from.x;
        edge(from, to, sample) > 0 || edge(from, to, sample) == 0 && is_top_or_left
    };
    edge(a, b, c) > 0 && admits(a, b) && admits(b, c) && admits(c, a)
}

/// The diamond-exit rule (§3.4.3), for a pixel whose centre is the origin.
fn exits_diamond(start: I64Vec2, end: I64Vec2) -> bool {
    let is_y_major = (end.y - start.y).abs() > (end.x - start.x).abs();
    // Turned by 45 degrees, the diamond is a square that owns its two greater sides.
    let [start, end] = [start, end].map(|at| [at.y + at.x, at.y - at.x].map(i128::from));
    let step = [end[0] - start[0], end[1] - start[1]];
    // Time runs from 0 to `whole`, which makes each crossing of a side an even number.
    let whole = 2 * step[0].abs().max(1) * step[1].abs().max(1);
    let half = i128::from(PIXEL / 2) * whole;
    let is_inside = |time: i128| {
        let [u, v] = [0, 1].map(|axis| start[axis] * whole + step[axis] * time);
        -half < u && u <= half && -half < v && v <= half || is_y_major && (u, v) == (half, -half)
    };
    let mut times = vec![0, whole];
    for axis in (0..2).filter(|&axis| step[axis] != 0) {
        times.extend([-half, half].map(|side| ((side - start[axis] * whole) / step[axis]).clamp(0, whole)));
    }
    // Nothing changes between crossings, so each one and the moment after it tell everything.
    !is_inside(whole) && times.iter().any(|&time| is_inside(time) || time < whole && is_inside(time + 1))
}
