//! Draws pre-shaded fragments, for which only the depth test is left.

use std::hint::select_unpredictable;

use crate::pipeline::pipeline_state::PipelineState;
use crate::pipeline::primitive::{PreshadedFragment, TILE, load_records};
use crate::pipeline::tile::{BLOCKS, Tile, TileBuffer, location_bits};
use crate::simd::{I32, Isa, LANES, Slot, dispatch, four, prefetch};

/// Draws the pre-shaded fragments at the start of a list that share a tag, and returns how many they are.
pub(crate) fn draw_preshaded(
    tile: Tile<'_>,
    pipeline_state: &PipelineState,
    list: &[Slot],
    planes: &mut TileBuffer,
) -> usize {
    dispatch!(tile.cpu, S => match pipeline_state.depth_stencil {
        Some(_) => draw_each::<S, true>(tile, pipeline_state, list, planes),
        None => draw_each::<S, false>(tile, pipeline_state, list, planes),
    })
}

#[inline(always)]
fn draw_each<S: Isa, const TESTS: bool>(
    tile: Tile<'_>,
    pipeline_state: &PipelineState,
    list: &[Slot],
    planes: &mut TileBuffer,
) -> usize {
    /// The location of a lane that is not drawn: in the plane's spare row.
    const NOWHERE: i32 = (BLOCKS * LANES) as i32;
    let ([left, top], (colors, depths)) = (tile.origin(), planes.colors_and_depth_stencil());
    let colors: &mut [u32] = bytemuck::cast_slice_mut(&mut colors[0]);
    let mut tested = pipeline_state
        .depth_stencil
        .filter(|_| TESTS)
        .map(|tests| (tests, bytemuck::cast_slice_mut::<_, u32>(&mut depths[0])));
    macro_rules! write {
        ($x:expr, $y:expr, $is_wanted:expr, $batch:expr) => {
            let (x, y) = ($x, $y);
            let is_covered = $is_wanted & (x | y).below(TILE as i32);
            let locations = I32::splat(NOWHERE)
                .replace(is_covered, location_bits::<S, false>(x) | location_bits::<S, true>(y));
            four!(|quad| four!(|lane| {
                let location = locations.lane(quad * 4 + lane) as usize;
                let [_, depth, color, _] = $batch[quad * 4 + lane];
                let passes = !TESTS
                    || tested
                        .as_mut()
                        .is_some_and(|(tests, depths)| tests.apply_to_one(&mut depths[location], depth));
                colors[location] = select_unpredictable(passes, color, colors[location]);
            }));
        };
    }
    let (mut done, mut last) = (0, [[0; 4]; LANES]);
    while done < list.len() {
        (8 * LANES..9 * LANES).step_by(4).for_each(|ahead| prefetch(list, done + ahead));
        let rest = &list[done..];
        let [packed, _, _, tags] = load_records::<S>(rest);
        let batch = match rest.first_chunk::<LANES>() {
            Some(batch) => batch,
            None => {
                last[..rest.len()].copy_from_slice(rest);
                &last
            }
        };
        let count = rest.len().min(tags.eq(list[0][3] as i32).bits().trailing_ones() as usize);
        let PreshadedFragment { left: x, top: y, wider, taller } = PreshadedFragment::unpack(packed);
        let x = x - left;
        let y = y - top;
        let is_listed = I32::lane_indices().lt(count as i32);
        // A pixel is only ever visited in one step, where lanes are in submission order.
        let size = (wider | taller) & is_listed.to_int();
        if !size.gt(0).any() {
            write!(x, y, is_listed, batch);
        } else {
            let period = if size.gt(1).any() { 4 } else { 2 };
            for step in 0..period * period {
                let across = (I32::splat(step) - x) & (period - 1);
                let down = (I32::splat(step >> (period / 2)) - y) & (period - 1);
                write!(x + across, y + down, is_listed & !(across.gt(wider) | down.gt(taller)), batch);
            }
        }
        // Adding the count instead would make each batch wait for the one before.
        if count < LANES {
            return done + count;
        }
        done += LANES;
    }
    done
}
