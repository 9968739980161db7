//! Clipping in homogeneous space, and wireframes. Few primitives need either, so this takes them
//! one at a time.
//!
//! An edge is always cut from its inside end towards its outside one, so triangles that share it get
//! the same new vertex and stay watertight.

use glam::{DVec3, DVec4};

use super::cull::{NEEDS_CLIPPING, VisiblePrimitives, facing};
use crate::pipeline::binner::UnbinnedPrimitives;
use crate::pipeline::input_assembler::SubDraw;
use crate::pipeline::pipeline_state::{LEAST_W, PipelineState, PrimitiveKind};
use crate::pipeline::primitive::{BACK_FACING, Corners, DRAW_SHIFT, DepthPlane, slot_count, tile_range};
use crate::pipeline::vertex_stage::VertexStage;
use crate::scratch::ScratchVec;
use crate::shader::Layout;
use crate::simd::{
    Cpu, F32, I32, Isa, LANES, Mask, Row, Slot, dispatch, four, gather, scatter_slots, set_bits,
};

/// A flag beside [`NEEDS_CLIPPING`], for a primitive that a clip distance leaves nothing of.
const IS_CLIPPED_AWAY: i32 = 1 << 30;

/// A corner of a clipped polygon.
#[derive(Clone, Copy, Default)]
struct ClipVertex {
    position: DVec4,
    /// Its index in the unclipped primitive.
    weights: DVec3,
    /// Whether the edge from here to the next corner is part of one of the primitive's own.
    starts_edge: bool,
}

/// Each plane that cuts a convex polygon adds at most one corner, which leaves room for thirteen to cut it.
#[derive(Clone, Copy, Default)]
struct Polygon {
    points: [ClipVertex; LANES],
    len: usize,
}

impl Polygon {
    fn push(&mut self, point: ClipVertex) {
        if let Some(slot) = self.points.get_mut(self.len) {
            *slot = point;
            self.len += 1;
        }
    }

    /// Keeps the part where `distance` is not negative.
    fn clip_to_plane(&mut self, is_line: bool, distance: impl Fn(&ClipVertex) -> f64) {
        if self.points[..self.len].iter().all(|point| distance(point) >= 0.0) {
            return;
        }
        let whole = std::mem::take(self);
        for (index, &from) in whole.points[..whole.len].iter().enumerate() {
            let to = whole.points[(index + 1) % whole.len];
            let (start, end) = (distance(&from), distance(&to));
            if start >= 0.0 {
                self.push(from);
            }
            if (start >= 0.0) != (end >= 0.0) && !(is_line && index == 1) {
                let (inside, outside, near, far) =
                    if start >= 0.0 { (from, to, start, end) } else { (to, from, end, start) };
                // Two weights, each exact where it is small: the ends may differ hugely in size.
                let (keep, take) = (far / (far - near), near / (near - far));
                self.push(ClipVertex {
                    position: inside.position * keep + outside.position * take,
                    weights: inside.weights * keep + outside.weights * take,
                    starts_edge: from.starts_edge && start < 0.0,
                });
            }
        }
    }
}

/// Where clipped primitives go, and what they need of their draw.
pub(crate) struct Clipper<'a> {
    pub cpu: Cpu,
    pub pipeline_state: &'a PipelineState,
    pub layout: &'a Layout,
    /// Two for lines, three for triangles.
    pub corners: usize,
    pub vertices: &'a mut ScratchVec<Slot>,
    pub unbinned: &'a mut UnbinnedPrimitives,
}

/// A polygon on the screen.
struct Projected {
    positions: [Row; 4],
    /// A bit for each triangle of its fan, or edge of its outline, that may draw something.
    kept: u16,
    back_facing: u16,
    tiles: Row,
}

impl Clipper<'_> {
    /// Emits the first `count` lanes in order. `visible` holds their corners' indices and flags.
    #[inline(never)]
    pub fn emit_each(
        &mut self,
        count: usize,
        primitives: [Row; 4],
        visible: [Row; 4],
        tiles: &Row,
        vertex_stage: &VertexStage,
    ) {
        // A wireframe's lines can share the triangle's vertices unless they need values of its own.
        let shares_vertices =
            !self.pipeline_state.is_wireframe || self.pipeline_state.bias.is_none() && self.layout.flat == 0;
        for lane in 0..count {
            let primitive @ [a, b, c, tag] = four!(|i| primitives[i].0[lane]);
            if visible[3].int_at(lane) & IS_CLIPPED_AWAY != 0 {
                self.unbinned.clipped_away += 1;
            } else if visible[3].int_at(lane) & NEEDS_CLIPPING != 0 || !shares_vertices {
                let positions =
                    [0, 1, 2].map(|corner| vertex_stage.position(visible[corner].0[lane] as usize));
                self.clip(
                    [a, b, c],
                    positions.map(|position| DVec4::from(position.map(f64::from))),
                    tag & !BACK_FACING,
                );
            } else if self.pipeline_state.is_wireframe {
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    self.unbinned.push([from, to, from, tag], tiles.0[lane]);
                }
            } else {
                self.unbinned.push(primitive, tiles.0[lane]);
            }
        }
    }

    /// Each of the shader's clip distances, at the three corners.
    fn clip_distances(&self, sources: [u32; 3]) -> impl Iterator<Item = DVec3> {
        let words = (0..self.layout.words).filter(|word| self.layout.clip_distances >> word & 1 == 1);
        words.map(move |word| {
            DVec3::from(
                sources.map(|start| {
                    f32::from_bits(self.vertices[start as usize + 1 + word / 4][word % 4]).into()
                }),
            )
        })
    }

    /// The lanes in which a clip distance is not at least zero at some corner, and those where one is so at all.
    #[inline(always)]
    fn outside_clip_distances<S: Isa>(&self, starts: &[I32<S>; 4]) -> [Mask<S>; 2] {
        let mut some = Mask::splat(false);
        let mut all = Mask::splat(false);
        let mut words = self.layout.clip_distances;
        while words != 0 {
            let distances = &self.vertices.as_flattened()[4 + words.trailing_zeros() as usize..];
            let [a, b, c, _] = four!(|i| !gather(distances, starts[i % 3] << 2).as_float().ge(0.0));
            (some, all, words) = (some | a | b | c, all | a & b & c, words & (words - 1));
        }
        [some, all]
    }

    fn clip(&mut self, sources: [u32; 3], positions: [DVec4; 3], tag: u32) {
        let polygon = self.inside_planes(sources, positions);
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
            self.vertices.push(four!(|i| projected.positions[i].0[index]));
            for slot in 1..size {
                let words = sources.map(|start| self.vertices[start as usize + slot]);
                let has = |mask: u64, i: usize| mask >> ((slot - 1) * 4 + i) & 1 == 1;
                self.vertices.push(four!(|i| match (
                    has(self.layout.flat, i),
                    has(self.layout.no_perspective, i)
                ) {
                    (true, _) => words[0][i],
                    (_, true) => interpolate_word(words.map(|slot| slot[i]), screen_weights),
                    _ => interpolate_word(words.map(|slot| slot[i]), point.weights),
                }));
            }
        }
        let start = |index: usize| (first + index % polygon.len * size) as u32;
        for index in set_bits(projected.kept.into()) {
            let [a, b, c] = if self.pipeline_state.kind == PrimitiveKind::Triangle {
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

    fn inside_planes(&self, sources: [u32; 3], positions: [DVec4; 3]) -> Polygon {
        let (mut polygon, is_line) = (Polygon::default(), self.corners == 2);
        for (&position, weights) in positions[..self.corners].iter().zip(DVec3::AXES) {
            polygon.push(ClipVertex { position, weights, starts_edge: true });
        }
        for distances in self.clip_distances(sources) {
            // A NaN cuts everything away.
            let distances = if distances.is_nan() {
                DVec3::NEG_ONE
            } else {
                distances.min(DVec3::splat(f32::MAX.into())).max(DVec3::splat(f32::MIN.into()))
            };
            polygon.clip_to_plane(is_line, |vertex| vertex.weights.dot(distances));
        }
        if self.pipeline_state.viewport_transform.clips_depth {
            polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.z);
            polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.w - p.z);
        }
        let [left, right, bottom, top] = self.pipeline_state.viewport_transform.outer.map(f64::from);
        polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.x - p.w * left);
        polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.w * right - p.x);
        polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.y - p.w * bottom);
        polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.w * top - p.y);
        polygon.clip_to_plane(is_line, |&ClipVertex { position: p, .. }| p.w - f64::from(LEAST_W));
        polygon
    }

    /// Projects and culls with the code that unclipped primitives use: lane i is corner i, and the
    /// triangle or edge that starts there.
    #[inline(always)]
    fn project<S: Isa>(&self, polygon: &Polygon) -> Projected {
        let pipeline_state = self.pipeline_state;
        let mut rows = [Row::ZERO; 4];
        let mut edges = 0;
        for (lane, point) in polygon.points[..polygon.len].iter().enumerate() {
            four!(|i| rows[i].0[lane] = (point.position[i] as f32).to_bits());
            edges |= u16::from(point.starts_edge) << lane;
        }
        let mut own = pipeline_state.viewport_transform.project(four!(|i| rows[i].float::<S>()));
        let following = I32::<S>::lane_indices() + 1;
        let following = following.replace(!following.lt(polygon.len as i32), 0);
        let first_vertex = four!(|i| I32::splat(own[i].row().int_at(0)));
        let next = four!(|i| following.look_up(&own[i].row()));
        let fan = Corners::of(&[first_vertex, own, next]);
        let in_fan = ((1u32 << (polygon.len - 1)) - 2) as u16;
        let area = F32::splat(0.0).replace(Mask::from_bits(in_fan), fan.signed_area());

        let (primitives, (is_back, is_facing), wanted) = if pipeline_state.kind == PrimitiveKind::Triangle {
            (fan, facing(pipeline_state, area), in_fan)
        } else if self.corners == 2 {
            (Corners::of(&[own, next, own]), (Mask::splat(false), Mask::splat(true)), 1)
        } else {
            let areas: [f32; LANES] = bytemuck::cast(area.row());
            if let Some(bias) = pipeline_state.bias {
                let depths = [first_vertex[2].as_float(), own[2].as_float(), next[2].as_float()];
                let largest = (2..LANES)
                    .fold(1, |best, lane| if areas[lane].abs() > areas[best].abs() { lane } else { best });
                let bias = bias
                    .of(&DepthPlane::through(depths, &fan.gradients(PrimitiveKind::Triangle)))
                    .row()
                    .float_at(largest);
                own[2] = (depths[1] + bias).bits();
            }
            (Corners::of(&[own, next, own]), facing(pipeline_state, F32::splat(areas.iter().sum())), edges)
        };
        let pixels = primitives.pixel_box(pipeline_state).within(pipeline_state.bounds);
        Projected {
            positions: four!(|i| own[i].row()),
            kept: (is_facing & pixels.has_pixels()).bits() & wanted,
            back_facing: is_back.bits(),
            tiles: tile_range(pixels).row(),
        }
    }
}

/// The weighted sum of three floats, given as bits. A vertex with no weight may hold anything.
fn interpolate_word(words: [u32; 3], weights: DVec3) -> u32 {
    let terms = words.into_iter().zip(weights.to_array()).filter(|(_, weight)| *weight != 0.0);
    (terms.map(|(word, weight)| f64::from(f32::from_bits(word)) * weight).sum::<f64>() as f32).to_bits()
}

/// Lists the visible primitives by where their vertices start, and hands over those that need clipping.
#[inline(always)]
pub(crate) fn emit<S: Isa>(
    subdraw: &SubDraw,
    visible: &VisiblePrimitives,
    vertices: &VertexStage,
    clipper: &mut Clipper<'_>,
) {
    let (tag, starts) = ((subdraw.draw as u32) << DRAW_SHIFT, vertices.starts.padded());
    for first in (0..visible.len()).step_by(LANES) {
        let count = LANES.min(visible.len() - first);
        let [a, b, c, flags, tiles] = visible.load::<S>(first);
        let primitives =
            [gather(starts, a), gather(starts, b), gather(starts, c), flags & !NEEDS_CLIPPING | tag as i32];
        let [is_cut, is_outside] = clipper.outside_clip_distances(&primitives);
        let flags = flags | is_cut.to_int() & NEEDS_CLIPPING | is_outside.to_int() & IS_CLIPPED_AWAY;
        if !clipper.pipeline_state.is_wireframe && flags.signs().trailing_zeros() as usize >= count {
            scatter_slots(primitives, clipper.unbinned.primitives.spare(LANES), 1);
            tiles.store(clipper.unbinned.tiles.spare(LANES));
            clipper.unbinned.advance(count);
        } else {
            clipper.emit_each(count, rows(primitives), rows([a, b, c, flags]), &tiles.row(), vertices);
        }
    }
}

#[inline(always)]
fn rows<S: Isa>(vectors: [I32<S>; 4]) -> [Row; 4] {
    four!(|i| vectors[i].row())
}
