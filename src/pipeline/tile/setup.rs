//! Setup: sixteen primitives become edge functions and depth planes over one tile.
//!
//! Every figure is a box of pixels cut by up to four edges. Edges are exact: each is an integer
//! that is not negative at a covered sample, with the fill rule folded into its constant.

use super::Tile;
use super::planes::MAX_SAMPLES;
use crate::pipeline::Rect;
use crate::pipeline::class::Class;
use crate::pipeline::primitive::{
    Corners, DepthPlane, EXACT_BELOW, Figure, PixelBox, SUBPIXELS, TILE, cross, sample_offsets,
};
use crate::simd::{F32, I32, Isa, LANES, Mask, Row, Slot, four, gather_slots, load_slots};

/// One edge of each primitive, as a function of the pixel's place in the tile.
#[derive(Default)]
pub(super) struct Edges {
    /// Its value at the centre of the tile's first pixel.
    pub at_origin: Row,
    pub across: Row,
    pub down: Row,
    /// What to add to reach each sample.
    pub to_sample: [Row; MAX_SAMPLES],
    /// The greatest of those.
    pub slack: Row,
}

/// Sixteen primitives, ready to rasterize. The raster loop picks single lanes from these rows.
#[derive(Default)]
pub(super) struct Setup {
    /// A bit for each primitive that may cover something in the tile.
    pub live: u16,
    /// A bit for each that covers the whole of its box.
    pub fills_box: u16,
    pub back_facing: u16,
    /// Whether some box leaves out pixels that its edges let through.
    pub is_boxed: bool,
    /// Left, top, right and bottom, within the tile.
    pub pixel_box: [Row; 4],
    pub edge_count: usize,
    pub edges: [Edges; 4],
    /// From the first corner to the centre of the tile's first pixel.
    pub offset: [Row; 2],
    /// The fields of a [`DepthPlane`], in order.
    depth: [Row; 5],
    pub depth_to_sample: [Row; MAX_SAMPLES],
}

/// A directed line in subpixels. What lies to its right, on the screen, is inside.
#[derive(Clone, Copy)]
pub(super) struct Line<S: Isa> {
    pub from: [I32<S>; 2],
    pub along: [I32<S>; 2],
    /// Whether points on it are outside.
    pub is_open: Mask<S>,
}

impl<S: Isa> Line<S> {
    /// With the top-left rule: only top and left edges own their points.
    #[inline(always)]
    fn top_left(from: [I32<S>; 2], along: [I32<S>; 2]) -> Self {
        Self { from, along, is_open: !(along[1].lt(0) | along[1].eq(0) & along[0].gt(0)) }
    }
}

/// The first slot of each corner, for each primitive.
pub(super) type Heads<S> = [[I32<S>; 4]; 3];

/// The heads and tags of up to sixteen primitives. Spare lanes repeat the last.
#[inline(always)]
pub(super) fn load_heads<S: Isa>(
    class: &Class,
    vertices: &[Slot],
    primitives: &[Slot],
) -> (Heads<S>, I32<S>) {
    let records = match primitives.len() {
        LANES => load_slots::<S, 4>(primitives.as_flattened()),
        _ => gather_slots(primitives.as_flattened(), I32::<S>::lane_indices() << 2),
    };
    let words = vertices.as_flattened();
    let mut heads = [gather_slots(words, records[0] << 2); 3];
    if !matches!(class.figure, Figure::Point { .. }) {
        heads[1] = gather_slots(words, records[1] << 2);
    }
    if class.figure == Figure::Triangle {
        heads[2] = gather_slots(words, records[2] << 2);
    }
    (heads, records[3])
}

impl Setup {
    #[inline(always)]
    pub fn prepare<S: Isa>(
        &mut self,
        tile: Tile<'_>,
        class: &Class,
        heads: &Heads<S>,
        tags: I32<S>,
        count: usize,
    ) {
        let (corners, [left, top]) = (Corners::of(heads), tile.origin());
        self.back_facing = (tags << 31).lt(0).bits();

        let mut pixels = corners.pixel_box(class);
        let mut lines = [Line::top_left([corners.x[0]; 2], [corners.x[0]; 2]); 4];
        self.edge_count = match class.figure {
            Figure::Triangle => {
                lines = four!(|i| triangle_line(&corners, i % 3));
                3
            }
            Figure::Line => thin_lines(&corners, &mut lines, &mut pixels),
            Figure::WideLine { half_width } => wide_lines(&corners, half_width, &mut lines),
            Figure::Point { .. } if tile.samples() == 1 => 0,
            Figure::Point { half_size } => square_lines(&corners, half_size, &mut lines),
        };
        let bounded = pixels.within(class.bounds);
        let is_uncut = bounded.left.eq(pixels.left)
            & bounded.top.eq(pixels.top)
            & bounded.right.eq(pixels.right)
            & bounded.bottom.eq(pixels.bottom);
        // Bounds that fall between blocks cut nothing from the blocks that are visited.
        let Rect { left: a, top: b, right: c, bottom: d } = class.bounds;
        self.is_boxed = self.edge_count < 3 || (a | b | c | d) % 4 != 0 && !is_uncut.all();

        let within = bounded.within(Rect { left, top, right: left + TILE as i32, bottom: top + TILE as i32 });
        let relative = [within.left - left, within.top - top, within.right - left, within.bottom - top];
        self.pixel_box = four!(|i| relative[i].row());
        let offsets = if class.figure == Figure::Line {
            &[[0, 0]; MAX_SAMPLES][..tile.samples()]
        } else {
            sample_offsets(tile.samples())
        };
        let (mut live, mut fills_box) = (within.has_pixels(), Mask::splat(true));
        // Whole blocks are drawn, so only edges that pass all of them can be skipped.
        let blocks = [relative[0] & !3, relative[1] & !3, (relative[2] + 3) & !3, (relative[3] + 3) & !3];
        for (edges, line) in self.edges.iter_mut().zip(&lines[..self.edge_count]) {
            let least_slack = edges.set(line, [left, top], offsets);
            live &= !(edges.extreme::<S, true>(relative) + edges.slack.int()).lt(0);
            fills_box &= !(edges.extreme::<S, false>(blocks) + least_slack).lt(0);
        }
        self.live = live.bits() & (u16::MAX >> (LANES - count));
        self.fills_box = fills_box.bits();

        if class.depth_stencil.is_some() && self.live != 0 {
            let plane = DepthPlane::new(heads, &corners.gradients(class.figure), class);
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

    /// The least depth of each primitive.
    #[inline(always)]
    pub fn least_depths(&self) -> &Row {
        &self.depth[3]
    }

    /// One primitive's depth plane, in every lane.
    #[inline(always)]
    pub fn depth_plane<S: Isa>(&self, lane: usize) -> DepthPlane<S> {
        let [first, across, down, least] = four!(|i| F32::splat(self.depth[i].float_at(lane)));
        DepthPlane { first, across, down, least, greatest: F32::splat(self.depth[4].float_at(lane)) }
    }
}

impl Edges {
    /// Returns the least of `to_sample`.
    ///
    /// The exact function needs 48 bits. But pixels are 256 subpixels apart, so it can be divided by
    /// 256, rounding down, with no change of sign at any of them. It then varies by under 2^30 over a
    /// tile, so a start beyond that size can be clamped, again with no change of sign.
    #[inline(always)]
    fn set<S: Isa>(&mut self, line: &Line<S>, origin: [i32; 2], offsets: &[[i32; 2]]) -> I32<S> {
        let [dx, dy] = line.along;
        // The way to the first pixel's centre, as whole pixels and a rest from -128 to 127.
        let (to_x, to_y) = (
            I32::splat((origin[0] + 1) * SUBPIXELS) - line.from[0],
            I32::splat((origin[1] + 1) * SUBPIXELS) - line.from[1],
        );
        let (exact, estimate) = cross(dx, to_y >> 8, dy, to_x >> 8);
        let whole =
            exact.replace(estimate.gt(EXACT_BELOW), 1 << 30).replace(estimate.lt(-EXACT_BELOW), -1 << 30);
        let rest = dx * ((to_y & 255) - 128) - dy * ((to_x & 255) - 128) + line.is_open.to_int();
        (self.at_origin, self.across, self.down) = ((whole + (rest >> 8)).row(), (-dy).row(), dx.row());

        let (mut least, mut greatest) = (I32::splat(0), I32::splat(0));
        if offsets.len() > 1 {
            for (row, &[x, y]) in self.to_sample.iter_mut().zip(offsets) {
                let step = (((rest & 255) >> 4) + dx * y - dy * x) >> 4;
                (*row, least, greatest) = (step.row(), least.min(step), greatest.max(step));
            }
        }
        self.slack = greatest.row();
        least
    }

    /// The greatest or least value at the pixel centres in a box.
    #[inline(always)]
    fn extreme<S: Isa, const GREATEST: bool>(&self, [left, top, right, bottom]: [I32<S>; 4]) -> I32<S> {
        let (across, down) = (self.across.int::<S>(), self.down.int::<S>());
        let (goes_right, goes_down) =
            if GREATEST { (across.gt(0), down.gt(0)) } else { (across.lt(0), down.lt(0)) };
        self.at_origin.int()
            + across * left.replace(goes_right, right - 1)
            + down * top.replace(goes_down, bottom - 1)
    }
}

#[inline(always)]
fn negated_where<S: Isa>(mask: Mask<S>, [x, y]: [I32<S>; 2]) -> [I32<S>; 2] {
    [x.replace(mask, -x), y.replace(mask, -y)]
}

#[inline(always)]
pub(super) fn triangle_line<S: Isa>(corners: &Corners<S>, from: usize) -> Line<S> {
    let (Corners { x, y }, to) = (corners, (from + 1) % 3);
    Line::top_left(
        [x[from], y[from]],
        negated_where(corners.signed_area().lt(0.0), [x[to] - x[from], y[to] - y[from]]),
    )
}

/// The diamond-exit rule (Direct3D 11.3, 3.4.3). A line meets one diamond in each column along its
/// major axis: the one whose centre is within half a pixel. The box picks the columns.
#[inline(always)]
fn thin_lines<S: Isa>(
    Corners { x, y }: &Corners<S>,
    lines: &mut [Line<S>; 4],
    pixels: &mut PixelBox<S>,
) -> usize {
    let (dx, dy) = (x[1] - x[0], y[1] - y[0]);
    let is_steep = dy.abs().gt(dx.abs());
    let goes_back = dx.replace(is_steep, dy).lt(0);
    // For each end, the boundary between the columns whose diamonds it has left and the others.
    let mut boundaries = [dx; 2];
    for (end, boundary) in boundaries.iter_mut().enumerate() {
        // A diamond owns its lower corner and edges, so the offsets run from -127 to 128.
        let (off_x, off_y) = (((x[end] - 1) & 255) - 127, ((y[end] - 1) & 255) - 127);
        let is_inside = (off_x.abs() + off_y.abs() + off_y.gt(0).to_int()).lt(128);
        let (column, off) = ((x[end].replace(is_steep, y[end]) - 1) >> 8, off_x.replace(is_steep, off_y));
        let has_left = !is_inside & off.replace(goes_back, -off).gt(0);
        *boundary = column - (has_left ^ goes_back).to_int();
    }
    let [start, end] = boundaries;
    let (low, high) = (start.replace(goes_back, end), end.replace(goes_back, start));
    *pixels = PixelBox {
        left: low.replace(is_steep, pixels.left),
        top: pixels.top.replace(is_steep, low),
        right: high.replace(is_steep, pixels.right),
        bottom: pixels.bottom.replace(is_steep, high),
    };

    let along = negated_where(goes_back ^ is_steep, [dx, dy]);
    let (half_x, half_y) = (is_steep.to_int() & 128, (!is_steep).to_int() & 128);
    lines[0] = Line { from: [x[0] - half_x, y[0] - half_y], along, is_open: Mask::splat(false) };
    lines[1] = Line {
        from: [x[0] + half_x, y[0] + half_y],
        along: [-along[0], -along[1]],
        is_open: Mask::splat(true),
    };
    2
}

#[inline(always)]
fn wide_lines<S: Isa>(Corners { x, y }: &Corners<S>, half_width: f32, lines: &mut [Line<S>; 4]) -> usize {
    let (dx, dy) = (x[1] - x[0], y[1] - y[0]);
    let (run, rise) = (dx.to_float(), dy.to_float());
    // A line with no length gets edges with none, and those let nothing through.
    let scale = F32::splat(half_width) / (run * run + rise * rise).max(1.0).sqrt();
    let (side_x, side_y) = ((-rise * scale).round().to_int(), (run * scale).round().to_int());
    *lines = [
        Line::top_left([x[0] - side_x, y[0] - side_y], [dx, dy]),
        Line::top_left([x[1], y[1]], [side_x, side_y]),
        Line::top_left([x[1] + side_x, y[1] + side_y], [-dx, -dy]),
        Line::top_left([x[0], y[0]], [-side_x, -side_y]),
    ];
    4
}

#[inline(always)]
fn square_lines<S: Isa>(Corners { x, y }: &Corners<S>, half_size: i32, lines: &mut [Line<S>; 4]) -> usize {
    *lines = four!(|side| {
        let (from, along) = ([x[0], y[0]], [[1, 0], [0, 1], [-1, 0], [0, -1]][side]);
        let reach = if side == 1 || side == 2 { half_size } else { -half_size };
        Line::top_left([from[0] + reach, from[1] + reach], [I32::splat(along[0]), I32::splat(along[1])])
    });
    4
}
