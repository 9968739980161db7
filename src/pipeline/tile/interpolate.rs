//! Interpolation of varyings, position and depth (Direct3D 11.3, 16.3 and 16.4).
//!
//! Blocks, quads and pixels differ only in how they load their vertices, so all get the same bits.

use super::planes::MAX_SAMPLES;
use super::shade::{Job, Packet, Stages, first_of_quads};
use crate::pipeline::class::Timing;
use crate::pipeline::primitive::{Corners, DepthPlane, Figure, Gradients, sample_offsets};
use crate::shader::{MAX_VARYINGS, PixelBatch};
use crate::simd::{F32, I32, Isa, Mask, Row, Slot, dispatch, four, gather_slots, join_quads};

/// Fills in what the pixel function reads, for each packet.
pub(super) fn interpolate<const GROUPS: usize>(
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    stages: &mut Stages,
) {
    let (shader, layout) = (&job.draw.reflection, &job.draw.reflection.varyings);
    let is_plain = layout.flat | layout.no_perspective | layout.centroid == 0;
    let needs_depth = shader.reads_position || job.class.timing != Timing::Early;
    if is_plain && !needs_depth {
        dispatch!(job.tile.cpu, S => each::<S, GROUPS, true>(job, packets, stages, false));
    } else {
        dispatch!(job.tile.cpu, S => each::<S, GROUPS, false>(job, packets, stages, needs_depth));
    }
}

/// What interpolation needs of each lane's primitive.
#[derive(Clone, Copy)]
struct Basis<S: Isa> {
    heads: [[I32<S>; 4]; 3],
    gradients: Gradients<S>,
    /// From the first corner to the centre of the tile's first pixel.
    offset: [F32<S>; 2],
}

/// The weights of the second and third corners at a point.
#[derive(Clone, Copy)]
struct Weights<S: Isa> {
    linear: [F32<S>; 2],
    perspective: [F32<S>; 2],
    w: F32<S>,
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
    let (vertices, [a, b, c]) = (job.vertices, &packet.corners);
    let first = vertex_slot(vertices, a, slot);
    if GROUPS == 16 && matches!(job.class.figure, Figure::Point { .. }) {
        return [first; 3];
    }
    [first, vertex_slot(vertices, b, slot), vertex_slot(vertices, c, slot)]
}

impl<S: Isa> Basis<S> {
    #[inline(always)]
    fn new<const GROUPS: usize>(job: &Job<'_>, packet: &Packet<GROUPS>) -> Self {
        let heads = corner_slots(job, packet, 0);
        let (corners, [left, top]) = (Corners::of(&heads), job.tile.origin());
        Self { heads, gradients: corners.gradients(job.class.figure), offset: corners.offset_to(left, top) }
    }

    #[inline(always)]
    fn weights(&self, [x, y]: [F32<S>; 2], figure: Figure) -> Weights<S> {
        let Gradients { across, down } = self.gradients;
        let mut linear = [across[0] * x + down[0] * y, across[1] * x + down[1] * y];
        if figure != Figure::Triangle {
            // A line much shorter than a pixel would otherwise reach far past its own values.
            linear[0] = linear[0].saturate();
        }
        let first = (F32::splat(1.0) - linear[0] - linear[1]) * self.heads[0][3].as_float();
        let (second, third) =
            (linear[0] * self.heads[1][3].as_float(), linear[1] * self.heads[2][3].as_float());
        let w = (first + (second + third)).recip();
        Weights { linear, perspective: [second * w, third * w], w }
    }
}

#[inline(always)]
fn mix<S: Isa>(slots: &[[I32<S>; 4]; 3], word: usize, [second, third]: [F32<S>; 2]) -> Row {
    let first = slots[0][word].as_float();
    (first + ((slots[1][word].as_float() - first) * second + (slots[2][word].as_float() - first) * third))
        .row()
}

/// `PLAIN` promises only perspective varyings, and no need for depth.
#[inline(always)]
fn each<S: Isa, const GROUPS: usize, const PLAIN: bool>(
    job: &Job<'_>,
    packets: &[Packet<GROUPS>],
    stages: &mut Stages,
    needs_depth: bool,
) {
    let (shader, figure) = (&job.draw.reflection, job.class.figure);
    let (layout, words) = (shader.varyings, shader.varyings.words.min(MAX_VARYINGS));
    let mut done = 0;
    while let Some(first) = packets.get(done) {
        // Neighbouring blocks mostly belong to one primitive.
        let count = if GROUPS == 1 {
            packets[done..].iter().take_while(|next| next.corners == first.corners).count()
        } else {
            1
        };
        let basis = Basis::<S>::new(job, first);
        for (index, (packet, batch)) in
            packets[done..][..count].iter().zip(&mut stages.batches[done..]).enumerate()
        {
            batch.active =
                if shader.takes_derivatives { first_of_quads(packet.pixels) * 15 } else { packet.pixels };
            batch.front_facing = !packet.back_facing;
            let [x, y] = packet.place.coordinates::<S>();
            let offset = [x.to_float() + basis.offset[0], y.to_float() + basis.offset[1]];
            let centre = basis.weights(offset, figure);
            let mut centroid = centre;
            if !PLAIN && layout.centroid != 0 && job.tile.samples() > 1 {
                let [across, down] = to_centroid::<S, GROUPS>(job, packet);
                centroid = basis.weights([offset[0] + across, offset[1] + down], figure);
            }
            if !PLAIN && needs_depth {
                place_in_depth(
                    job,
                    &basis,
                    [x, y],
                    offset,
                    centre.w,
                    batch,
                    &mut stages.depths[done + index],
                );
            }

            for (slot, rows) in
                batch.varyings.as_chunks_mut::<4>().0[..words.div_ceil(4)].iter_mut().enumerate()
            {
                let slots = corner_slots::<S, GROUPS>(job, packet, slot + 1);
                four!(|i| {
                    let word = slot * 4 + i;
                    if word < words {
                        let at = if !PLAIN && layout.centroid >> word & 1 == 1 { centroid } else { centre };
                        rows[i] = if !PLAIN && layout.flat >> word & 1 == 1 {
                            slots[0][i].row()
                        } else {
                            mix(
                                &slots,
                                i,
                                if !PLAIN && layout.no_perspective >> word & 1 == 1 {
                                    at.linear
                                } else {
                                    at.perspective
                                },
                            )
                        };
                    }
                });
            }
        }
        done += count;
    }
}

/// Sets the position, and each sample's depth just as the rasterizer finds it.
#[inline(always)]
fn place_in_depth<S: Isa>(
    job: &Job<'_>,
    basis: &Basis<S>,
    [x, y]: [I32<S>; 2],
    offset: [F32<S>; 2],
    w: F32<S>,
    batch: &mut PixelBatch,
    depths: &mut [Row; MAX_SAMPLES],
) {
    let plane = DepthPlane::new(&basis.heads, &basis.gradients, job.class);
    let (depth, [left, top]) = (plane.at(offset), job.tile.origin());
    if job.draw.reflection.reads_position {
        // Unlike a tested depth this is not held, so that its derivatives are right at the edges.
        batch.position =
            [((x + left).to_float() + 0.5).row(), ((y + top).to_float() + 0.5).row(), depth.row(), w.row()];
    }
    if job.tile.samples() == 1 {
        depths[0] = plane.hold(depth).row();
    } else {
        for (row, &offset) in depths.iter_mut().zip(sample_offsets(job.tile.samples())) {
            *row = plane.hold(depth + plane.to_sample(offset)).row();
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
