//! Draws [dots](crate::pipeline::primitive::Dot), for which only the depth test is left.

use std::hint::select_unpredictable;

use super::Tile;
use super::planes::{BLOCKS, Planes, place_bits};
use crate::pipeline::class::Class;
use crate::pipeline::primitive::{Dot, TILE};
use crate::simd::{I32, Isa, LANES, Slot, dispatch, gather_slots, load_slots, prefetch, set_bits};

pub(super) fn draw(tile: Tile<'_>, class: &Class, dots: &[Slot], planes: &mut Planes) {
    dispatch!(tile.cpu, S => draw_each::<S>(tile, class, dots, planes));
}

#[inline(always)]
fn draw_each<S: Isa>(tile: Tile<'_>, class: &Class, dots: &[Slot], planes: &mut Planes) {
    let ([left, top], (colors, depths)) = (tile.origin(), planes.colors_and_depth_stencil());
    let colors: &mut [u32] = bytemuck::cast_slice_mut(&mut colors[0]);
    let mut tested = class.depth_stencil.map(|tests| (tests.as_plain(), bytemuck::cast_slice_mut::<_, u32>(&mut depths[0])));
    for batch in dots.chunks(LANES) {
        (4 * LANES..5 * LANES).step_by(4).for_each(|ahead| prefetch(batch, ahead));
        let [packed, ..] = match batch.len() {
            LANES => load_slots::<S, 4>(batch.as_flattened()),
            _ => gather_slots(batch.as_flattened(), I32::<S>::lane_indices() << 2),
        };
        let Dot { left: x, top: y, wider, taller } = Dot::unpack(packed);
        let (x, y, listed) = (x - left, y - top, u16::MAX >> (LANES - batch.len()));
        // A pixel is only ever visited in one step, where lanes are in submission order.
        let period = if (wider | taller).gt(1).any() { 4 } else { 1 + i32::from((wider | taller).gt(0).any()) };
        for (column, row) in (0..period).flat_map(|row| (0..period).map(move |column| (column, row))) {
            let (across, down) = ((I32::splat(column) - x) & (period - 1), (I32::splat(row) - y) & (period - 1));
            let covered = !(across.gt(wider) | down.gt(taller)) & ((x + across) | (y + down)).below(TILE as i32);
            let places = (place_bits::<S, false>(x + across) | place_bits::<S, true>(y + down)).row();
            for lane in set_bits((covered.bits() & listed).into()) {
                let (place, [_, depth, color, _]) = (places.0[lane % LANES] as usize % (BLOCKS * LANES), batch[lane]);
                let passes = tested.as_mut().is_none_or(|(tests, depths)| tests.apply_to_one(&mut depths[place], depth));
                colors[place] = select_unpredictable(passes, color, colors[place]);
            }
        }
    }
}
