//! Clipping in homogeneous space, and wireframes. Few primitives need either, so this takes them
//! one at a time.
//!
//! An edge is always cut from its inside end towards its outside one, so triangles that share it get
//! the same new vertex and stay watertight.

use super::bin::Unbinned;
use super::cull::{NEEDS_CLIPPING, facing, tile_range};
use super::project::LEAST_W;
use super::vertex::{Vertices, slot_count};
use crate::pile::Pile;
use crate::pipeline::class::Class;
use crate::pipeline::primitive::{BACK_FACING, Corners, DepthPlane, Figure};
use crate::shader::Layout;
use crate::simd::{Cpu, F32, I32, Isa, LANES, Mask, Row, Slot, dispatch, four, set_bits};
use glam::{DVec3, DVec4};

/// A corner of a clipped polygon.
#[derive(Clone, Copy, Default)]
struct Point {
    position: DVec4,
    /// Its place in the unclipped primitive.
    weights: DVec3,
    /// Whether the edge from here to the next corner is part of one of the primitive's own.
    starts_edge: bool,
}

/// Each of the seven planes adds at most one corner to a convex polygon; rounding may add more.
#[derive(Clone, Copy, Default)]
struct Polygon {
    points: [Point; LANES],
    len: usize,
}

impl Polygon {
    fn push(&mut self, point: Point) {
        if let Some(place) = self.points.get_mut(self.len) {
            *place = point;
            self.len += 1;
        }
    }

    /// Keeps the part where `distance` is not negative.
    fn cut(&mut self, is_line: bool, distance: impl Fn(DVec4) -> f64) {
        if self.points[..self.len].iter().all(|point| distance(point.position) >= 0.0) {
            return;
        }
        let whole = std::mem::take(self);
        for (index, &from) in whole.points[..whole.len].iter().enumerate() {
            let to = whole.points[(index + 1) % whole.len];
            let (start, end) = (distance(from.position), distance(to.position));
            if start >= 0.0 {
                self.push(from);
            }
            if (start >= 0.0) != (end >= 0.0) && !(is_line && index == 1) {
                let (inside, outside, near, far) =
                    if start >= 0.0 { (from, to, start, end) } else { (to, from, end, start) };
                // Two weights, each exact where it is small: the ends may differ hugely in size.
                let (keep, take) = (far / (far - near), near / (near - far));
                self.push(Point {
                    position: inside.position * keep + outside.position * take,
                    weights: inside.weights * keep + outside.weights * take,
                    starts_edge: from.starts_edge && start < 0.0,
                });
            }
        }
    }
}

/// Where clipped primitives go, and what they need of their draw.
pub(super) struct Clipper<'a> {
    pub cpu: Cpu,
    pub class: &'a Class,
    pub layout: &'a Layout,
    /// Two for lines, three for triangles.
    pub corners: usize,
    pub vertices: &'a mut Pile<Slot>,
    pub unbinned: &'a mut Unbinned,
}

/// A polygon on the screen.
struct Projected {
    heads: [Row; 4],
    /// A bit for each triangle of its fan, or edge of its outline, that may draw something.
    kept: u16,
    back_facing: u16,
    tiles: Row,
}

impl Clipper<'_> {
    /// Emits the first `count` lanes in order. `survivors` holds their corners' places and flags.
    #[inline(never)]
    pub fn emit_each(
        &mut self,
        count: usize,
        primitives: [Row; 4],
        survivors: [Row; 4],
        tiles: &Row,
        located: &Vertices,
    ) {
        // A wireframe's lines can share the triangle's vertices unless they need values of its own.
        let shares_vertices = !self.class.is_wireframe || self.class.bias.is_none() && self.layout.flat == 0;
        for lane in 0..count {
            let primitive @ [a, b, c, tag] = four!(|i| primitives[i].0[lane]);
            if survivors[3].int_at(lane) & NEEDS_CLIPPING != 0 || !shares_vertices {
                let positions = [0, 1, 2].map(|corner| located.position(survivors[corner].0[lane] as usize));
                self.clip(
                    [a, b, c],
                    positions.map(|position| DVec4::from(position.map(f64::from))),
                    tag & !BACK_FACING,
                );
            } else if self.class.is_wireframe {
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    self.unbinned.push([from, to, from, tag], tiles.0[lane]);
                }
            } else {
                self.unbinned.push(primitive, tiles.0[lane]);
            }
        }
    }

    fn clip(&mut self, sources: [u32; 3], positions: [DVec4; 3], tag: u32) {
        let polygon = self.inside_planes(positions);
        let projected =
            (polygon.len >= self.corners).then(|| dispatch!(self.cpu, S => self.project::<S>(&polygon)));
        let Some(projected) = projected.filter(|projected| projected.kept != 0) else {
            self.unbinned.clipped_away += 1;
            return;
        };
        let (first, size) = (self.vertices.len(), slot_count(self.layout.words));
        for (index, point) in polygon.points[..polygon.len].iter().enumerate() {
            let screen_weights =
                point.weights * DVec3::from(positions.map(|position| position.w)) / point.position.w;
            self.vertices.push(four!(|i| projected.heads[i].0[index]));
            for slot in 1..size {
                let words = sources.map(|start| self.vertices[start as usize + slot]);
                let has = |mask: u64, i: usize| mask >> ((slot - 1) * 4 + i) & 1 == 1;
                self.vertices.push(four!(|i| match (
                    has(self.layout.flat, i),
                    has(self.layout.no_perspective, i)
                ) {
                    (true, _) => words[0][i],
                    (_, true) => blend(words.map(|slot| slot[i]), screen_weights),
                    _ => blend(words.map(|slot| slot[i]), point.weights),
                }));
            }
        }
        let start = |index: usize| (first + index % polygon.len * size) as u32;
        for index in set_bits(projected.kept.into()) {
            let [a, b, c] = if self.class.figure == Figure::Triangle {
                // Depth is measured from the first corner, and the farthest has the tamest.
                let mut corners = [0, index, index + 1];
                let w = corners.map(|corner| polygon.points[corner].position.w);
                corners.rotate_left(DVec3::from(w).max_position());
                corners
            } else {
                [index, index + 1, index]
            };
            let tag = tag | u32::from(projected.back_facing >> index) & BACK_FACING;
            self.unbinned.push([start(a), start(b), start(c), tag], projected.tiles.0[index]);
        }
    }

    fn inside_planes(&self, positions: [DVec4; 3]) -> Polygon {
        let (mut polygon, is_line) = (Polygon::default(), self.corners == 2);
        for (&position, weights) in positions[..self.corners].iter().zip(DVec3::AXES) {
            polygon.push(Point { position, weights, starts_edge: true });
        }
        if self.class.projection.clips_depth {
            polygon.cut(is_line, |p| p.z);
            polygon.cut(is_line, |p| p.w - p.z);
        }
        let [left, right, bottom, top] = self.class.projection.outer.map(f64::from);
        polygon.cut(is_line, |p| p.x - p.w * left);
        polygon.cut(is_line, |p| p.w * right - p.x);
        polygon.cut(is_line, |p| p.y - p.w * bottom);
        polygon.cut(is_line, |p| p.w * top - p.y);
        polygon.cut(is_line, |p| p.w - f64::from(LEAST_W));
        polygon
    }

    /// Projects and culls with the code that unclipped primitives use: lane i is corner i, and the
    /// triangle or edge that starts there.
    #[inline(always)]
    fn project<S: Isa>(&self, polygon: &Polygon) -> Projected {
        let (class, mut rows, mut edges) = (self.class, [Row::ZERO; 4], 0);
        for (lane, point) in polygon.points[..polygon.len].iter().enumerate() {
            four!(|i| rows[i].0[lane] = (point.position[i] as f32).to_bits());
            edges |= u16::from(point.starts_edge) << lane;
        }
        let mut own = class.projection.head(four!(|i| rows[i].float::<S>()));
        let following = I32::<S>::lane_indices() + 1;
        let following = following.replace(!following.lt(polygon.len as i32), 0);
        let (hub, next) =
            (four!(|i| I32::splat(own[i].row().int_at(0))), four!(|i| following.look_up(&own[i].row())));
        let fan = Corners::of(&[hub, own, next]);
        let in_fan = ((1u32 << (polygon.len - 1)) - 2) as u16;
        let area = F32::splat(0.0).replace(Mask::from_bits(in_fan), fan.signed_area());

        let (figures, (is_back, is_facing), wanted) = if class.figure == Figure::Triangle {
            (fan, facing(class, area), in_fan)
        } else if self.corners == 2 {
            (Corners::of(&[own, next, own]), (Mask::splat(false), Mask::splat(true)), 1)
        } else {
            let areas: [f32; LANES] = bytemuck::cast(area.row());
            if let Some(bias) = class.bias {
                let depths = [hub[2].as_float(), own[2].as_float(), next[2].as_float()];
                let largest = (2..LANES)
                    .fold(1, |best, lane| if areas[lane].abs() > areas[best].abs() { lane } else { best });
                let bias = bias
                    .of(&DepthPlane::through(depths, &fan.gradients(Figure::Triangle)))
                    .row()
                    .float_at(largest);
                own[2] = (depths[1] + bias).bits();
            }
            (Corners::of(&[own, next, own]), facing(class, F32::splat(areas.iter().sum())), edges)
        };
        let pixels = figures.pixel_box(class).within(class.bounds);
        Projected {
            heads: four!(|i| own[i].row()),
            kept: (is_facing & pixels.has_pixels()).bits() & wanted,
            back_facing: is_back.bits(),
            tiles: tile_range(pixels).row(),
        }
    }
}

/// The weighted sum of three floats, given as bits. A vertex with no weight may hold anything.
fn blend(words: [u32; 3], weights: DVec3) -> u32 {
    let terms = words.into_iter().zip(weights.to_array()).filter(|(_, weight)| *weight != 0.0);
    (terms.map(|(word, weight)| f64::from(f32::from_bits(word)) * weight).sum::<f64>() as f32).to_bits()
}
