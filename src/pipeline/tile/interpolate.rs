//! Interpolation of varyings, position and depth (Direct3D 11.3, 16.3 and 16.4).
//!
//! Blocks, quads and pixels differ only in how they load their vertices, so all get the same bits.

use super::shade::{Job, Packet, Stages, first_of_quads};
use crate::pipeline::class::Timing;
use crate::pipeline::primitive::{Corners, DepthPlane, Figure, SUBPIXELS, sample_offsets};
use crate::pipeline::weights::{Shares, in_perspective, inverse_sum, mixed};
use crate::shader::MAX_VARYINGS;
use crate::simd::{F32, I32, Isa, Mask, RUN, Slot, dispatch, four, gather_slots, join_quads, set_bits};

/// Fills in what the pixel function reads, for each packet.
///
/// Weights, depths and varyings each have a loop of their own: short loops overlap their rounds.
pub(super) fn interpolate<const GROUPS: usize>(
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    stages: &mut Stages,
) {
    let (shader, layout, cpu) = (&job.draw.reflection, &job.draw.reflection.varyings, job.tile.cpu);
    // Neighbouring blocks mostly belong to one primitive, and then share its set-up.
    let mut starts = 1u32 << packets.len();
    let (mut last, by_quads) = (u32::MAX, shader.takes_derivatives);
    for (index, packet) in packets.iter().enumerate() {
        starts |= u32::from(GROUPS > 1 || std::mem::replace(&mut last, packet.primitive) != packet.primitive)
            << index;
    }
    stages.run.count = packets.len();
    if shader.returned_read().is_none() {
        for (index, packet) in packets.iter().enumerate().take(RUN) {
            stages.run.active[index] =
                if by_quads { first_of_quads(packet.pixels) * 15 } else { packet.pixels };
            stages.run.front_facing[index] = !packet.back_facing(job);
        }
    }
    let is_point = matches!(job.class.figure, Figure::Point { .. });
    let is_plain = layout.no_perspective | layout.centroid == 0 && job.class.figure == Figure::Triangle;
    if shader.reads_position || job.class.timing != Timing::Early {
        dispatch!(cpu, S => place_in_depth::<S, GROUPS>(job, packets, starts, stages));
    }
    if is_plain && !shader.reads_position {
        if layout.words == 2 && layout.flat == 0 {
            return dispatch!(cpu, S => mix_pair::<S, GROUPS>(job, packets, starts, stages));
        }
        dispatch!(cpu, S => weigh::<S, GROUPS>(job, packets, starts, stages));
    } else if !is_point || shader.reads_position {
        dispatch!(cpu, S => weigh_every_way::<S, GROUPS>(job, packets, starts, stages));
    }
    let flat = if is_point { u64::MAX } else { layout.flat };
    if flat | layout.no_perspective | layout.centroid == 0 {
        dispatch!(cpu, S => mix::<S, GROUPS, true>(job, packets, starts, stages, 0));
    } else {
        dispatch!(cpu, S => mix::<S, GROUPS, false>(job, packets, starts, stages, flat));
    }
}

/// The stretches between the set bits. Only blocks can share one.
#[inline(always)]
fn stretches<const GROUPS: usize>(starts: u32) -> impl Iterator<Item = std::ops::Range<usize>> {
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
    job: &Job<'_>,
    packet: &Packet<GROUPS>,
    slot: usize,
) -> [[I32<S>; 4]; 3] {
    let (vertices, [a, b, c]) = (job.vertices, packet.corners(job));
    let first = vertex_slot(vertices, a, slot);
    if GROUPS == 16 && matches!(job.class.figure, Figure::Point { .. }) {
        return [first; 3];
    }
    let second = vertex_slot(vertices, b, slot);
    [
        first,
        second,
        if GROUPS == 16 && job.class.figure != Figure::Triangle {
            first
        } else {
            vertex_slot(vertices, c, slot)
        },
    ]
}

/// The shares of triangles with perspective, and the lanes where they add up to 1 as they are.
#[inline(always)]
fn plain_shares<S: Isa, const GROUPS: usize>(job: &Job<'_>, packet: &Packet<GROUPS>) -> (Shares<S>, Mask<S>) {
    let heads = corner_slots::<S, GROUPS>(job, packet, 0);
    let (corners, mut factors) =
        (Corners::of(&heads), [heads[0][3].as_float(), heads[1][3].as_float(), heads[2][3].as_float()]);
    // Where w is the same at all corners, as in 2D, the shares have a constant sum.
    let is_level = factors[0].eq(factors[1]) & factors[0].eq(factors[2]);
    if is_level.any() {
        let scale = F32::splat(SUBPIXELS as f32) / corners.signed_area();
        for factor in &mut factors {
            *factor = factor.replace(is_level, scale);
        }
    }
    (Shares::new(&corners, Figure::Triangle, job.tile.origin()).times(factors), is_level)
}

/// Finds the corners' weights in triangles, with perspective.
#[inline(always)]
fn weigh<S: Isa, const GROUPS: usize>(
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    for stretch in stretches::<GROUPS>(starts) {
        let (shares, is_level) = plain_shares::<S, GROUPS>(job, &packets[stretch.start]);
        let (some_level, all_level) = (is_level.any(), is_level.all());
        for (index, packet) in stretch.clone().zip(&packets[stretch]) {
            let shares = shares.at(packet.place.float_coordinates());
            stages.weights[0][index % RUN] = if all_level {
                [shares[1].row(), shares[2].row()]
            } else {
                let scale = inverse_sum(shares);
                let scale = if GROUPS > 1 && some_level { scale.replace(is_level, 1.0) } else { scale };
                [(shares[1] * scale).row(), (shares[2] * scale).row()]
            };
        }
    }
}

/// Finds the corners' weights in any figure, for each way of interpolating that is needed.
#[inline(always)]
fn weigh_every_way<S: Isa, const GROUPS: usize>(
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    let shader = &job.draw.reflection;
    for stretch in stretches::<GROUPS>(starts) {
        let heads = corner_slots::<S, GROUPS>(job, &packets[stretch.start], 0);
        let [first, second, third] = [heads[0][3].as_float(), heads[1][3].as_float(), heads[2][3].as_float()];
        let shares = Shares::new(&Corners::of(&heads), job.class.figure, job.tile.origin());
        for (index, packet) in stretch.clone().zip(&packets[stretch]) {
            let (index, mut at) = (index % RUN, packet.place.float_coordinates::<S>());
            for centroid in 0..if shader.varyings.centroid == 0 { 1 } else { 2 } {
                if centroid == 1 && job.tile.samples() > 1 {
                    let [across, down] = to_centroid::<S, GROUPS>(job, packet);
                    at = [at[0] + across, at[1] + down];
                }
                let linear @ [a, b, c] = shares.at(at);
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
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
    flat: u64,
) {
    let layout = &job.draw.reflection.varyings;
    let words = layout.words.min(MAX_VARYINGS);
    for stretch in stretches::<GROUPS>(starts) {
        for slot in 0..words.div_ceil(4) {
            let slots = corner_slots::<S, GROUPS>(job, &packets[stretch.start], slot + 1);
            four!(|i| {
                let word = slot * 4 + i;
                if word < words {
                    let first = slots[0][i].as_float();
                    let rises = [slots[1][i].as_float() - first, slots[2][i].as_float() - first];
                    let way = (layout.centroid >> word & 1) + (layout.no_perspective >> word & 1) * 2;
                    let weights = &stages.weights[if PLAIN { 0 } else { way as usize }];
                    for index in stretch.clone() {
                        let [second, third] = &weights[index % RUN];
                        stages.run.varyings[index % RUN * words + word] =
                            match !PLAIN && flat >> word & 1 == 1 {
                                true => first.row(),
                                false => mixed(first, rises, [second.float(), third.float()]).row(),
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
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    for stretch in stretches::<GROUPS>(starts) {
        let (shares, is_level) = plain_shares::<S, GROUPS>(job, &packets[stretch.start]);
        let slots = corner_slots::<S, GROUPS>(job, &packets[stretch.start], 1);
        let [u, v, ..] = four!(|i| {
            let first = slots[0][i].as_float();
            (first, shares.slopes([slots[1][i].as_float() - first, slots[2][i].as_float() - first]))
        });
        let places = packets[stretch.clone()].iter().zip(&mut stages.run.varyings.as_chunks_mut().0[stretch]);
        if is_level.all() {
            for (packet, rows) in places {
                let [dx, dy] = shares.offset(packet.place.float_coordinates());
                *rows = [mixed(u.0, u.1, [dx, dy]).row(), mixed(v.0, v.1, [dx, dy]).row()];
            }
        } else {
            for (packet, rows) in places {
                let at = packet.place.float_coordinates();
                let ([dx, dy], scale) = (shares.offset(at), shares.inverse_sum_at(at));
                let scale = if GROUPS > 1 { scale.replace(is_level, 1.0) } else { scale };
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
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    starts: u32,
    stages: &mut Stages,
) {
    let [left, top] = job.tile.origin();
    for stretch in stretches::<GROUPS>(starts) {
        let heads = corner_slots::<S, GROUPS>(job, &packets[stretch.start], 0);
        let corners = Corners::of(&heads);
        let (plane, offset) = (
            DepthPlane::new(&heads, &corners.gradients(job.class.figure), job.class),
            corners.offset_to(0, left, top),
        );
        for (index, packet) in stretch.clone().zip(&packets[stretch]) {
            let ([x, y], depths) = (packet.place.float_coordinates::<S>(), &mut stages.depths[index % RUN]);
            let depth = plane.at([x + offset[0], y + offset[1]]);
            if job.draw.reflection.reads_position {
                // Unlike a tested depth this is not held, so that its derivatives are right at the edges.
                let position = [(x + (left as f32 + 0.5)).row(), (y + (top as f32 + 0.5)).row(), depth.row()];
                stages.run.positions[index % RUN][..3].copy_from_slice(&position);
            }
            if job.tile.samples() == 1 {
                depths[0] = plane.hold(depth).row();
            } else {
                for (row, &offset) in depths.iter_mut().zip(sample_offsets(job.tile.samples())) {
                    *row = plane.hold(depth + plane.to_sample(offset)).row();
                }
            }
        }
    }
}

/// From each pixel's centre to its centroid (Direct3D 11.3, 3.5.5).
#[inline(always)]
fn to_centroid<S: Isa, const GROUPS: usize>(job: &Job<'_>, packet: &Packet<GROUPS>) -> [F32<S>; 2] {
    let offsets = sample_offsets(job.tile.samples());
    let (covered, allowed) =
        (&packet.samples.covered[..offsets.len()], job.class.sample_mask | !(u8::MAX >> (8 - offsets.len())));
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
