//! Interpolation of varyings, position and depth (Direct3D 11.3, 16.3 and 16.4).
//!
//! Blocks, quads and pixels differ only in how they load their vertices, so all get the same bits.

use crate::pipeline::pipeline_state::{PrimitiveKind, TestStage, sample_offsets};
use crate::pipeline::primitive::{Barycentrics, Corners, DepthPlane, Varying};
use crate::pipeline::tile::{DrawContext, Packet, SampleDepths, first_of_quads};
use crate::shader::{Layout, MAX_VARYINGS, PixelBatch};
use crate::simd::{
    F32, I32, Isa, Mask, PIXEL_BATCH, Row, Slot, dispatch, four, gather_slots, join_quads, set_bits,
};

/// Working memory.
#[derive(Default)]
pub(crate) struct Interpolator {
    pub depths: SampleDepths,
    /// The second and third corners' weights: with perspective and then without, each at the centre and the centroid.
    weights: [[[Row; 2]; PIXEL_BATCH]; 4],
}

/// A batch of packets.
#[derive(Clone, Copy)]
struct Packets<'a, const GROUPS: usize> {
    context: &'a DrawContext<'a>,
    list: &'a [Packet<GROUPS>],
    /// A bit for each that cannot share the set-up of the one before, and one for the end.
    starts: u32,
}

impl Interpolator {
    /// Fills in what the pixel function reads, for each packet.
    ///
    /// Weights, depths and varyings each have a loop of their own: short loops overlap their rounds.
    pub fn run<const GROUPS: usize>(
        &mut self,
        context: &DrawContext<'_>,
        list: &[Packet<GROUPS>],
        batch: &mut PixelBatch,
    ) {
        let shader = context.draw.reflection();
        let state = context.pipeline_state;
        let cpu = context.tile.cpu;
        // Neighbouring blocks mostly belong to one primitive.
        let (mut starts, mut last) = (1u32 << list.len(), u32::MAX);
        for (index, packet) in list.iter().enumerate() {
            starts |=
                u32::from(GROUPS > 1 || std::mem::replace(&mut last, packet.primitive) != packet.primitive)
                    << index;
        }
        let (packets, layout) = (Packets { context, list, starts }, &shader.varyings);
        batch.count = list.len();
        if shader.reads_lane_masks {
            for (index, packet) in list.iter().enumerate().take(PIXEL_BATCH) {
                batch.active[index] =
                    if shader.takes_derivatives { first_of_quads(packet.pixels) * 15 } else { packet.pixels };
                batch.covered[index] = packet.pixels;
                batch.front_facing[index] = !packet.back_facing(context);
            }
        }
        if shader.reads_position || state.test_stage != TestStage::Early {
            dispatch!(cpu, S => self.find_depths::<S, GROUPS>(packets, batch));
        }
        if layout.words == 0 {
            return;
        }
        let flat = if matches!(state.kind, PrimitiveKind::Point { .. }) { u64::MAX } else { layout.flat };
        let is_usual = state.fast_paths
            && state.kind == PrimitiveKind::Triangle
            && layout.no_perspective | layout.centroid == 0;
        if is_usual && flat == 0 && layout.words <= 4 {
            return dispatch!(cpu, S => interpolate_one_slot::<S, GROUPS>(packets, batch));
        }
        if is_usual {
            dispatch!(cpu, S => self.find_weights::<S, GROUPS>(packets, PrimitiveKind::Triangle, 0));
        } else {
            for mode in (0..4).filter(|&mode| {
                (0..layout.words).any(|word| flat >> word & 1 == 0 && mode_of(layout, word) == mode)
            }) {
                dispatch!(cpu, S => self.find_weights::<S, GROUPS>(packets, state.kind, mode));
            }
        }
        if is_usual && flat == 0 {
            dispatch!(cpu, S => self.interpolate::<S, GROUPS, true>(packets, 0, batch));
        } else {
            dispatch!(cpu, S => self.interpolate::<S, GROUPS, false>(packets, flat, batch));
        }
    }

    /// `mode` is an index of `self.weights`.
    #[inline(always)]
    fn find_weights<S: Isa, const GROUPS: usize>(
        &mut self,
        Packets { context, list, starts }: Packets<'_, GROUPS>,
        kind: PrimitiveKind,
        mode: usize,
    ) {
        for span in spans::<GROUPS>(starts) {
            let positions = corner_slots::<S, GROUPS>(context, &list[span.start], 0);
            let barycentrics = Barycentrics::new(&positions, kind, context.tile.origin(), mode < 2);
            for (index, packet) in span.clone().zip(&list[span]) {
                let mut at = packet.location.float_coordinates::<S>();
                if mode % 2 == 1 && context.tile.samples() > 1 {
                    let [across, down] = to_centroid::<S, GROUPS>(context, packet);
                    at = [at[0] + across, at[1] + down];
                }
                let [second, third] = barycentrics.at(at);
                self.weights[mode % 4][index % PIXEL_BATCH] = [second.row(), third.row()];
            }
        }
    }

    /// `USUAL` promises that every varying has perspective, and is found at the pixel's centre.
    #[inline(always)]
    fn interpolate<S: Isa, const GROUPS: usize, const USUAL: bool>(
        &self,
        Packets { context, list, starts }: Packets<'_, GROUPS>,
        flat: u64,
        batch: &mut PixelBatch,
    ) {
        let layout = &context.draw.reflection().varyings;
        let words = layout.words.min(MAX_VARYINGS);
        for span in spans::<GROUPS>(starts) {
            for slot in 0..words.div_ceil(4) {
                let slots = corner_slots::<S, GROUPS>(context, &list[span.start], slot + 1);
                let rows = batch.varyings_mut(slot);
                four!(|i| if slot * 4 + i < words {
                    let (word, varying) = (slot * 4 + i, Varying::new(&slots, i));
                    let weights = &self.weights[if USUAL { 0 } else { mode_of(layout, word) }];
                    for index in span.clone() {
                        let [second, third] = &weights[index % PIXEL_BATCH];
                        let is_flat = !USUAL && flat >> word & 1 == 1;
                        let value =
                            if is_flat { varying.first } else { varying.at([second.float(), third.float()]) };
                        rows[index % PIXEL_BATCH][i] = value.row();
                    }
                });
            }
        }
    }

    /// Sets the position, and each sample's depth just as the rasterizer finds it.
    #[inline(always)]
    fn find_depths<S: Isa, const GROUPS: usize>(
        &mut self,
        Packets { context, list, starts }: Packets<'_, GROUPS>,
        batch: &mut PixelBatch,
    ) {
        let (origin @ [left, top], state) = (context.tile.origin(), context.pipeline_state);
        for span in spans::<GROUPS>(starts) {
            let positions = corner_slots::<S, GROUPS>(context, &list[span.start], 0);
            let (corners, packets) = (Corners::of(&positions), span.clone().zip(&list[span]));
            let plane = DepthPlane::new(&positions, &corners.gradients(state.kind), state);
            let offset = corners.offset_to(0, left, top);
            for (index, packet) in packets.clone() {
                let [x, y] = packet.location.float_coordinates::<S>();
                let depths = &mut self.depths[index % PIXEL_BATCH];
                let depth = plane.at([x + offset[0], y + offset[1]]);
                if context.tile.samples() == 1 {
                    depths[0] = plane.clamp(depth).row();
                } else {
                    for (row, &offset) in depths.iter_mut().zip(sample_offsets(context.tile.samples())) {
                        *row = plane.clamp(depth + plane.to_sample(offset)).row();
                    }
                }
            }
            if context.draw.reflection().reads_position {
                let barycentrics = Barycentrics::new(&positions, state.kind, origin, true);
                for (index, packet) in packets {
                    let at @ [x, y] = packet.location.float_coordinates::<S>();
                    // Unlike a tested depth this is not clamped, so that its derivatives are right at the edges.
                    let depth = plane.at([x + offset[0], y + offset[1]]);
                    let position =
                        [x + (left as f32 + 0.5), y + (top as f32 + 0.5), depth, barycentrics.w_at(at)];
                    batch.positions_mut()[index % PIXEL_BATCH] = four!(|i| position[i].row());
                }
            }
        }
    }
}

/// Which of an [`Interpolator`]'s weights a word of the varyings takes.
#[inline(always)]
fn mode_of(layout: &Layout, word: usize) -> usize {
    ((layout.centroid >> word & 1) + (layout.no_perspective >> word & 1) * 2) as usize
}

/// Where a triangle's varyings fit in one slot, their weights need not leave the registers.
#[inline(always)]
fn interpolate_one_slot<S: Isa, const GROUPS: usize>(
    Packets { context, list, starts }: Packets<'_, GROUPS>,
    batch: &mut PixelBatch,
) {
    let (words, rows) = (context.draw.reflection().varyings.words.min(4), batch.varyings_mut(0));
    for span in spans::<GROUPS>(starts) {
        let positions = corner_slots::<S, GROUPS>(context, &list[span.start], 0);
        let barycentrics =
            Barycentrics::new(&positions, PrimitiveKind::Triangle, context.tile.origin(), true);
        let slots = corner_slots::<S, GROUPS>(context, &list[span.start], 1);
        let varyings = four!(|i| Varying::new(&slots, i));
        for (index, packet) in span.clone().zip(&list[span]) {
            let weights = barycentrics.at(packet.location.float_coordinates());
            four!(|i| if i < words {
                rows[index % PIXEL_BATCH][i] = varyings[i].at(weights).row();
            });
        }
    }
}

/// The spans between the set bits. Only blocks can share one.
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

/// From each pixel's centre to its centroid (Direct3D 11.3, 3.5.5).
#[inline(always)]
fn to_centroid<S: Isa, const GROUPS: usize>(
    context: &DrawContext<'_>,
    packet: &Packet<GROUPS>,
) -> [F32<S>; 2] {
    let offsets = sample_offsets(context.tile.samples());
    let covered = &packet.samples.covered[..offsets.len()];
    let allowed = context.pipeline_state.sample_mask | !(u8::MAX >> (8 - offsets.len()));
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
