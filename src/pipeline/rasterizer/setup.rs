//! Setup: sixteen primitives become edge functions and depth planes over one tile.
//!
//! Every primitive is a box of pixels cut by up to four edges. Edges are exact: each is an integer
//! that is not negative at a covered sample, with the fill rule folded into its constant.

use crate::pipeline::pipeline_state::{PipelineState, PrimitiveKind, SUBPIXELS, sample_offsets};
use crate::pipeline::primitive::{
    Corners, DepthPlane, EXACT_BELOW, Edge, ScreenPositions, TILE, aliased_line_edges, cross, point_edges,
    triangle_edge, wide_line_edges,
};
use crate::pipeline::state::Rect;
use crate::pipeline::tile::{MAX_SAMPLES, Tile};
use crate::simd::{F32, I32, Isa, LANES, Row, four};

/// One edge of each primitive, as a function of the pixel's index in the tile.
#[derive(Default)]
pub(crate) struct EdgeFunctions {
    /// Its value at the centre of the tile's first pixel.
    pub at_origin: Row,
    pub across: Row,
    pub down: Row,
    /// What to add to reach each sample.
    pub to_sample: [Row; MAX_SAMPLES],
    /// The greatest of those.
    pub max_sample_step: Row,
    /// The least.
    pub min_sample_step: Row,
}

/// Sixteen primitives, ready to rasterize. The raster loop picks single lanes from these rows.
#[derive(Default)]
pub(crate) struct Setup {
    /// A bit for each primitive that may cover something in the tile.
    pub live: u16,
    pub back_facing: u16,
    /// Whether some box leaves out pixels that its edges let through.
    pub needs_box_test: bool,
    /// Left, top, right and bottom, within the tile.
    pub pixel_box: [Row; 4],
    pub edge_count: usize,
    pub edges: [EdgeFunctions; 4],
    /// From the first corner to the centre of the tile's first pixel.
    pub offset: [Row; 2],
    /// The fields of a [`DepthPlane`], in order.
    depth: [Row; 5],
    pub depth_to_sample: [Row; MAX_SAMPLES],
}

impl Setup {
    #[inline(always)]
    pub fn prepare<S: Isa>(
        &mut self,
        tile: Tile<'_>,
        pipeline_state: &PipelineState,
        positions: &ScreenPositions<S>,
        tags: I32<S>,
        count: usize,
    ) {
        let (corners, [left, top]) = (Corners::of(positions), tile.origin());
        self.back_facing = (tags << 31).signs();

        let mut pixels = corners.pixel_box(pipeline_state);
        let mut outline = [Edge::top_left([corners.x[0]; 2], [corners.x[0]; 2]); 4];
        self.edge_count = match pipeline_state.kind {
            PrimitiveKind::Triangle => {
                outline = four!(|i| triangle_edge(&corners, i % 3));
                3
            }
            PrimitiveKind::Line => aliased_line_edges(&corners, &mut outline, &mut pixels),
            PrimitiveKind::WideLine { half_width } => wide_line_edges(&corners, half_width, &mut outline),
            PrimitiveKind::Point { .. } if tile.samples() == 1 => 0,
            PrimitiveKind::Point { half_size } => point_edges(&corners, half_size, &mut outline),
        };
        let bounded = pixels.within(pipeline_state.bounds);
        let is_uncut = bounded.left.eq(pixels.left)
            & bounded.top.eq(pixels.top)
            & bounded.right.eq(pixels.right)
            & bounded.bottom.eq(pixels.bottom);
        // Bounds that fall between blocks cut nothing from the blocks that are visited.
        let Rect { left: a, top: b, right: c, bottom: d } = pipeline_state.bounds;
        self.needs_box_test = self.edge_count < 3 || (a | b | c | d) % 4 != 0 && !is_uncut.all();

        let within = bounded.within(Rect { left, top, right: left + TILE as i32, bottom: top + TILE as i32 });
        let relative = [within.left - left, within.top - top, within.right - left, within.bottom - top];
        self.pixel_box = four!(|i| relative[i].row());
        let offsets = if pipeline_state.kind == PrimitiveKind::Line {
            &[[0, 0]; MAX_SAMPLES][..tile.samples()]
        } else {
            sample_offsets(tile.samples())
        };
        let mut live = within.has_pixels();
        for (edges, edge) in self.edges.iter_mut().zip(&outline[..self.edge_count]) {
            edges.set(edge, [left, top], offsets);
            live &= !(edges.greatest::<S>(relative) + edges.max_sample_step.int()).lt(0);
        }
        self.live = live.bits() & (u16::MAX >> (LANES - count));

        if pipeline_state.depth_stencil.is_some() && self.live != 0 {
            let plane = DepthPlane::new(positions, &corners.gradients(pipeline_state.kind), pipeline_state);
            let [x, y] = corners.offset_to(0, left, top);
            self.offset = [x.row(), y.row()];
            self.depth = [
                plane.first.row(),
                plane.across.row(),
                plane.down.row(),
                plane.least.row(),
                plane.greatest.row(),
            ];
            for (row, &offset) in self.depth_to_sample.iter_mut().zip(sample_offsets(tile.samples())) {
                *row = plane.to_sample(offset).row();
            }
        }
    }

    /// The least and the greatest depth of each primitive.
    #[inline(always)]
    pub fn depth_bounds<S: Isa>(&self) -> [F32<S>; 2] {
        [self.depth[3].float(), self.depth[4].float()]
    }

    /// One primitive's depth plane, in every lane.
    #[inline(always)]
    pub fn depth_plane<S: Isa>(&self, lane: usize) -> DepthPlane<S> {
        let [first, across, down, least] = four!(|i| F32::splat(self.depth[i].float_at(lane)));
        DepthPlane { first, across, down, least, greatest: F32::splat(self.depth[4].float_at(lane)) }
    }
}

impl EdgeFunctions {
    /// The exact function needs 48 bits. But pixels are 256 subpixels apart, so it can be divided by
    /// 256, rounding down, with no change of sign at any of them. It then varies by under 2^30 over a
    /// tile, so a start beyond that size can be clamped, again with no change of sign.
    #[inline(always)]
    fn set<S: Isa>(&mut self, edge: &Edge<S>, origin: [i32; 2], offsets: &[[i32; 2]]) {
        let [dx, dy] = edge.along;
        // The way to the first pixel's centre, as whole pixels and a rest from -128 to 127.
        let to_x = I32::splat((origin[0] + 1) * SUBPIXELS) - edge.from[0];
        let to_y = I32::splat((origin[1] + 1) * SUBPIXELS) - edge.from[1];
        let (exact, estimate) = cross(dx, to_y >> 8, dy, to_x >> 8);
        let whole =
            exact.replace(estimate.gt(EXACT_BELOW), 1 << 30).replace(estimate.lt(-EXACT_BELOW), -1 << 30);
        let rest = dx * ((to_y & 255) - 128) - dy * ((to_x & 255) - 128) + edge.is_exclusive.to_int();
        (self.at_origin, self.across, self.down) = ((whole + (rest >> 8)).row(), (-dy).row(), dx.row());

        let (mut least, mut greatest) = (I32::splat(0), I32::splat(0));
        if offsets.len() > 1 {
            for (row, &[x, y]) in self.to_sample.iter_mut().zip(offsets) {
                let step = (((rest & 255) >> 4) + dx * y - dy * x) >> 4;
                (*row, least, greatest) = (step.row(), least.min(step), greatest.max(step));
            }
        }
        (self.max_sample_step, self.min_sample_step) = (greatest.row(), least.row());
    }

    /// The greatest value at the pixel centres in a box.
    #[inline(always)]
    fn greatest<S: Isa>(&self, [left, top, right, bottom]: [I32<S>; 4]) -> I32<S> {
        let (across, down) = (self.across.int::<S>(), self.down.int::<S>());
        let (goes_right, goes_down) = (across.gt(0), down.gt(0));
        self.at_origin.int()
            + across * left.replace(goes_right, right - 1)
            + down * top.replace(goes_down, bottom - 1)
    }
}
