//! Interpolation of varyings, position and depth (Direct3D 11.3, 16.3 and 16.4).
//!
//! Blocks, quads and pixels differ only in how they load their vertices, so all get the same bits.

use crate::pipeline::pipeline_state::{PrimitiveKind, SUBPIXELS, TestStage, sample_offsets};
use crate::pipeline::primitive::{
    Barycentrics, Corners, DepthPlane, in_perspective, interpolate_varying, inverse_sum,
};
use crate::pipeline::tile::{DrawContext, Packet, SampleDepths, first_of_quads};
use crate::shader::{MAX_VARYINGS, PixelBatch};
use crate::simd::{
    F32, I32, Isa, Mask, PIXEL_BATCH, Row, Slot, dispatch, four, gather_slots, join_quads, set_bits,
};

/// Working memory.
#[derive(Default)]
pub(crate) struct Interpolator {
    pub depths: SampleDepths,
    /// The second and third corners' weights, for each way of interpolating.
    weights: [[[Row; 2]; PIXEL_BATCH]; 4],
}

impl Interpolator {
    pub fn run<const GROUPS: usize>(
        &mut self,
        context: &DrawContext<'_>,
        packets: &[Packet<GROUPS>],
        run: &mut PixelBatch,
    ) {
        interpolate(
            context,
            packets,
            &mut Stages { run, depths: &mut self.depths, weights: &mut self.weights },
        );
    }
}

struct Stages<'a> {
    run: &'a mut PixelBatch,
    depths: &'a mut SampleDepths,
    weights: &'a mut [[[Row; 2]; PIXEL_BATCH]; 4],
}

/// Fills in what the pixel function reads, for each packet.
///
/// Weights, depths and varyings each have a loop of their own: short loops overlap their rounds.
fn interpolate<const GROUPS: usize>(
    context: &DrawContext<'_>,
    packets: &[Packet<GROUPS>],
    stages: &mut Stages,
) {
    let (shader, layout, cpu) =
        (&context.draw.reflection, &context.draw.reflection.varyings, context.tile.cpu);
    // Neighbouring blocks mostly belong to one primitive, and then share its set-up.
    let mut starts = 1u32 << packets.len();
    let (mut last, by_quads) = (u32::MAX, shader.takes_derivatives);
    for (index, packet) in packets.iter().enumerate() {
        starts |= u32::from(GROUPS > 1 || std::mem::replace(&mut last, packet.primitive) != packet.primitive)
            << index;
    }
    stages.run.count = packets.len();
    if shader.runs_pixel_function() {
        for (index, packet) in packets.iter().enumerate().take(PIXEL_BATCH) {
            stages.run.active[index] =
                if by_quads { first_of_quads(packet.pixels) * 15 } else { packet.pixels };
            stages.run.front_facing[index] = !packet.back_facing(context);
        }
    }
    let is_point = matches!(context.pipeline_state.kind, PrimitiveKind::Point { .. });
    let is_plain = layout.no_perspective | layout.centroid == 0
        && context.pipeline_state.kind == PrimitiveKind::Triangle;
    if shader.reads_position || context.pipeline_state.test_stage != TestStage::Early {
        dispatch!(cpu, S => place_in_depth::<S, GROUPS>(context, packets, starts, stages));
    }
    if is_plain && !shader.reads_position {
        if layout.words == 2 && layout.flat == 0 {
            return dispatch!(cpu, S => mix_pair::<S, GROUPS>(context, packets, starts, stages));
        }
        dispatch!(cpu, S => weigh::<S, GROUPS>(context, packets, starts, stages));
    } else if !is_point || shader.reads_position {
        dispatch!(cpu, S => weigh_every_way::<S, GROUPS>(context, packets, starts, stages));
    }
    let flat = if is_point { u64::MAX } else { layout.flat };
    if flat | layout.no_perspective | layout.centroid == 0 {
        dispatch!(cpu, S => mix::<S, GROUPS, true>(context, packets, starts, stages, 0));
    } else {
        dispatch!(cpu, S => mix::<S, GROUPS, false>(context, packets, starts, stages, flat));
    }
}

/// The stretches between the set bits. Only blocks can share one.
#[inline(always)]
fn spans<const GROUPS: usize>(starts: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
    set_bits(starts)
        .zip(set_bits(starts & (starts - 1)))
        .map(|(start, end)| start..if GROUPS > 1 { start + 1 } else { end })
}

/// One slot of one corner's vertex, for each lane.
#[inline(always)]
fn vertex_slot<S: Isa, const GROUPS: usize>(
    vertices: &[Slot],
    starts: &[u32; GROUPS],
    slot: usize,
) -> [I32<S>; 4] {
    match GROUPS {
        1 => {
            let words = &vertices[starts[0] as usize + slot];
            four!(|i| I32::splat(words[i] as i32))
        }
        4 => {
            let all = join_quads::<S>(four!(|quad| &vertices[starts[quad % GROUPS] as usize + slot]));
            [
                all.within_quads::<0x00>(),
                all.within_quads::<0x55>(),
                all.within_quads::<0xaa>(),
                all.within_quads::<0xff>(),
            ]
        }
        _ => gather_slots(vertices[slot..].as_flattened(), I32::load(starts) << 2),
    }
}

/// One slot of all three corners.
#[inline(always)]
fn corner_slots<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packet: &Packet<GROUPS>,
    slot: usize,
) -> [[I32<S>; 4]; 3] {
    let (vertices, [a, b, c]) = (context.vertices, packet.corners(context));
    let first = vertex_slot(vertices, a, slot);
    if GROUPS == 16 && matches!(context.pipeline_state.kind, PrimitiveKind::Point { .. }) {
        return [first; 3];
    }
    let second = vertex_slot(vertices, b, slot);
    [
        first,
        second,
        if GROUPS == 16 && context.pipeline_state.kind != PrimitiveKind::Triangle {
            first
        } else {
            vertex_slot(vertices, c, slot)
        },
    ]
}

/// The shares of triangles with perspective, and the lanes where they add up to 1 as they are.
#[inline(always)]
fn triangle_barycentrics<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packet: &Packet<GROUPS>,
) -> (Barycentrics<S>, Mask<S>) {
    let positions = corner_slots::<S, GROUPS>(context, packet, 0);
    let (corners, mut factors) = (
        Corners::of(&positions),
        [positions[0][3].as_float(), positions[1][3].as_float(), positions[2][3].as_float()],
    );
    // Where w is the same at all corners, as in 2D, the shares have a constant sum.
    let is_affine = factors[0].eq(factors[1]) & factors[0].eq(factors[2]);
    if is_affine.any() {
        let scale = F32::splat(SUBPIXELS as f32) / corners.signed_area();
        for factor in &mut factors {
            *factor = factor.replace(is_affine, scale);
        }
    }
    (Barycentrics::new(&corners, PrimitiveKind::Triangle, context.tile.origin()).times(factors), is_affine)
}

/// Finds the corners' weights in triangles, with perspective.
#[inline(always)]
fn weigh<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    for span in spans::<GROUPS>(starts) {
        let (barycentrics, is_affine) = triangle_barycentrics::<S, GROUPS>(context, &packets[span.start]);
        let (some_affine, all_affine) = (is_affine.any(), is_affine.all());
        for (index, packet) in span.clone().zip(&packets[span]) {
            let barycentrics = barycentrics.at(packet.location.float_coordinates());
            stages.weights[0][index % PIXEL_BATCH] = if all_affine {
                [barycentrics[1].row(), barycentrics[2].row()]
            } else {
                let scale = inverse_sum(barycentrics);
                let scale = if GROUPS > 1 && some_affine { scale.replace(is_affine, 1.0) } else { scale };
                [(barycentrics[1] * scale).row(), (barycentrics[2] * scale).row()]
            };
        }
    }
}

/// Finds the corners' weights in any primitive, for each way of interpolating that is needed.
#[inline(always)]
fn weigh_every_way<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    let shader = &context.draw.reflection;
    for span in spans::<GROUPS>(starts) {
        let positions = corner_slots::<S, GROUPS>(context, &packets[span.start], 0);
        let [first, second, third] =
            [positions[0][3].as_float(), positions[1][3].as_float(), positions[2][3].as_float()];
        let barycentrics =
            Barycentrics::new(&Corners::of(&positions), context.pipeline_state.kind, context.tile.origin());
        for (index, packet) in span.clone().zip(&packets[span]) {
            let (index, mut at) = (index % PIXEL_BATCH, packet.location.float_coordinates::<S>());
            for centroid in 0..if shader.varyings.centroid == 0 { 1 } else { 2 } {
                if centroid == 1 && context.tile.samples() > 1 {
                    let [across, down] = to_centroid::<S, GROUPS>(context, packet);
                    at = [at[0] + across, at[1] + down];
                }
                let linear @ [a, b, c] = barycentrics.at(at);
                let (weights, scale) = in_perspective(linear, [first, second, third]);
                stages.weights[centroid][index] = [weights[0].row(), weights[1].row()];
                if shader.varyings.no_perspective != 0 {
                    stages.weights[2 + centroid][index] =
                        [(b * inverse_sum(linear)).row(), (c * inverse_sum(linear)).row()];
                }
                if shader.reads_position && centroid == 0 {
                    stages.run.positions[index][3] = ((a + (b + c)) * scale).row();
                }
            }
        }
    }
}

/// Mixes the corners' varyings. `PLAIN` promises that all have perspective.
#[inline(always)]
fn mix<S: Isa, const GROUPS: usize, const PLAIN: bool>(
    context: &DrawContext<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
    flat: u64,
) {
    let layout = &context.draw.reflection.varyings;
    let words = layout.words.min(MAX_VARYINGS);
    for span in spans::<GROUPS>(starts) {
        for slot in 0..words.div_ceil(4) {
            let slots = corner_slots::<S, GROUPS>(context, &packets[span.start], slot + 1);
            four!(|i| {
                let word = slot * 4 + i;
                if word < words {
                    let first = slots[0][i].as_float();
                    let deltas = [slots[1][i].as_float() - first, slots[2][i].as_float() - first];
                    let way = (layout.centroid >> word & 1) + (layout.no_perspective >> word & 1) * 2;
                    let weights = &stages.weights[if PLAIN { 0 } else { way as usize }];
                    for index in span.clone() {
                        let [second, third] = &weights[index % PIXEL_BATCH];
                        stages.run.varyings[index % PIXEL_BATCH * words + word] =
                            match !PLAIN && flat >> word & 1 == 1 {
                                true => first.row(),
                                false => {
                                    interpolate_varying(first, deltas, [second.float(), third.float()]).row()
                                }
                            };
                    }
                }
            });
        }
    }
}

/// Stands for [`weigh`] and [`mix`] in triangles with just two varyings: a texture's coordinates. For
/// so few it is quicker to give each a plane of its own.
#[inline(always)]
fn mix_pair<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    for span in spans::<GROUPS>(starts) {
        let (barycentrics, is_affine) = triangle_barycentrics::<S, GROUPS>(context, &packets[span.start]);
        let slots = corner_slots::<S, GROUPS>(context, &packets[span.start], 1);
        let [u, v, ..] = four!(|i| {
            let first = slots[0][i].as_float();
            (first, barycentrics.slopes([slots[1][i].as_float() - first, slots[2][i].as_float() - first]))
        });
        let locations = packets[span.clone()].iter().zip(&mut stages.run.varyings.as_chunks_mut().0[span]);
        if is_affine.all() {
            for (packet, rows) in locations {
                let [dx, dy] = barycentrics.offset(packet.location.float_coordinates());
                *rows = [
                    interpolate_varying(u.0, u.1, [dx, dy]).row(),
                    interpolate_varying(v.0, v.1, [dx, dy]).row(),
                ];
            }
        } else {
            for (packet, rows) in locations {
                let at = packet.location.float_coordinates();
                let ([dx, dy], scale) = (barycentrics.offset(at), barycentrics.inverse_sum_at(at));
                let scale = if GROUPS > 1 { scale.replace(is_affine, 1.0) } else { scale };
                *rows = [
                    (u.0 + (u.1[0] * dx + u.1[1] * dy) * scale).row(),
                    (v.0 + (v.1[0] * dx + v.1[1] * dy) * scale).row(),
                ];
            }
        }
    }
}

/// Sets the position, and each sample's depth just as the rasterizer finds it.
#[inline(always)]
fn place_in_depth<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    let [left, top] = context.tile.origin();
    for span in spans::<GROUPS>(starts) {
        let positions = corner_slots::<S, GROUPS>(context, &packets[span.start], 0);
        let corners = Corners::of(&positions);
        let (plane, offset) = (
            DepthPlane::new(
                &positions,
                &corners.gradients(context.pipeline_state.kind),
                context.pipeline_state,
            ),
            corners.offset_to(0, left, top),
        );
        for (index, packet) in span.clone().zip(&packets[span]) {
            let ([x, y], depths) =
                (packet.location.float_coordinates::<S>(), &mut stages.depths[index % PIXEL_BATCH]);
            let depth = plane.at([x + offset[0], y + offset[1]]);
            if context.draw.reflection.reads_position {
                // Unlike a tested depth this is not clamped, so that its derivatives are right at the edges.
                let position = [(x + (left as f32 + 0.5)).row(), (y + (top as f32 + 0.5)).row(), depth.row()];
                stages.run.positions[index % PIXEL_BATCH][..3].copy_from_slice(&position);
            }
            if context.tile.samples() == 1 {
                depths[0] = plane.clamp(depth).row();
            } else {
                for (row, &offset) in depths.iter_mut().zip(sample_offsets(context.tile.samples())) {
                    *row = plane.clamp(depth + plane.to_sample(offset)).row();
                }
            }
        }
    }
}

/// From each pixel's centre to its centroid (Direct3D 11.3, 3.5.5).
#[inline(always)]
fn to_centroid<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packet: &Packet<GROUPS>,
) -> [F32<S>; 2] {
    let offsets = sample_offsets(context.tile.samples());
    let (covered, allowed) = (
        &packet.samples.covered[..offsets.len()],
        context.pipeline_state.sample_mask | !(u8::MAX >> (8 - offsets.len())),
    );
    let (mut full, first_allowed) = (u16::MAX, allowed.trailing_zeros() as usize);
    for bits in covered {
        full &= bits;
    }
    let mut shift = [F32::splat(0.0); 2];
    for (sample, offset) in offsets.iter().enumerate().rev() {
        if allowed >> sample & 1 == 1 {
            let mut chosen = covered[sample];
            if sample == first_allowed && allowed != u8::MAX {
                chosen |= (shift[0].eq(0.0) & shift[1].eq(0.0)).bits();
            }
            let chosen = Mask::from_bits(chosen & !full);
            shift = [
                shift[0].replace(chosen, offset[0] as f32 / 16.0),
                shift[1].replace(chosen, offset[1] as f32 / 16.0),
            ];
        }
    }
    shift
}
