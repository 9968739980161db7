//! Primitives in screen space: what geometry hands to the tiles, and the maths that both need.
//!
//! A vertex is a run of [`Slot`](crate::simd::Slot)s: `[x, y, z, 1/w]`, with x and y in subpixels,
//! and then its varyings. A primitive is one slot: where its three vertices start, and a tag. Lines
//! and points repeat their first vertex.

use super::RasterizerState;
use super::class::Class;
use crate::simd::{F32, I32, Isa, LANES, Slot, gather_slots, load_slots};
use crate::texture::Format;

/// Direct3D 11 snaps vertices to 1/256 pixel.
pub(super) const SUBPIXELS: i32 = 256;

/// The side of a tile, whose colour and depth stay in cache while it is drawn.
pub(super) const TILE: usize = 64;

/// A tag is the draw's number, shifted up, and this bit.
pub(super) const BACK_FACING: u32 = 1;
/// And this one, on a [`Dot`].
pub(super) const IS_DOT: u32 = 2;
pub(super) const DRAW_SHIFT: u32 = 2;
pub(super) const MAX_DRAWS: usize = 1 << 29;

/// Direct3D's standard sample positions, in sixteenths of a pixel from its centre.
#[inline(always)]
pub(super) fn sample_offsets(count: usize) -> &'static [[i32; 2]] {
    match count {
        1 => &[[0, 0]],
        2 => &[[4, 4], [-4, -4]],
        4 => &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
        _ => &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
    }
}

/// What a primitive covers. Sizes are in subpixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Figure {
    Triangle,
    /// The pixels whose diamonds it leaves.
    Line,
    /// A rectangle.
    WideLine {
        half_width: f32,
    },
    /// A square.
    Point {
        half_size: i32,
    },
}

/// The first slot of each corner, for each primitive.
pub(super) type Heads<S> = [[I32<S>; 4]; 3];

/// The words of the first sixteen slots. If there are fewer, spare lanes repeat the last.
#[inline(always)]
pub(super) fn load_records<S: Isa>(slots: &[Slot]) -> [I32<S>; 4] {
    match slots.len() {
        LANES.. => load_slots::<S, 4>(slots.as_flattened()),
        _ => gather_slots(slots.as_flattened(), I32::<S>::lane_indices() << 2),
    }
}

/// The heads and tags of up to sixteen primitives. Spare lanes repeat the last.
#[inline(always)]
pub(super) fn load_heads<S: Isa>(
    class: &Class,
    vertices: &[Slot],
    primitives: &[Slot],
) -> (Heads<S>, I32<S>) {
    let records = load_records::<S>(primitives);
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

/// The snapped corners of sixteen primitives.
#[derive(Clone, Copy)]
pub(super) struct Corners<S: Isa> {
    pub x: [I32<S>; 3],
    pub y: [I32<S>; 3],
}

/// Pixels from `left` and `top` up to but not including `right` and `bottom`.
#[derive(Clone, Copy)]
pub(super) struct PixelBox<S: Isa> {
    pub left: I32<S>,
    pub top: I32<S>,
    pub right: I32<S>,
    pub bottom: I32<S>,
}

/// How the second and third corners' weights change for each pixel across and down.
#[derive(Clone, Copy)]
pub(super) struct Gradients<S: Isa> {
    pub across: [F32<S>; 2],
    pub down: [F32<S>; 2],
}

/// `a * b - c * d`: exactly where that is under 2^30 in size, and as a float estimate.
///
/// The products may reach 2^46, where the estimate is off by at most 2^23. So if it is under 2^30,
/// the true value fits an `i32`, and wrapping arithmetic finds it.
#[inline(always)]
pub(super) fn cross<S: Isa>(a: I32<S>, b: I32<S>, c: I32<S>, d: I32<S>) -> (I32<S>, F32<S>) {
    (a * b - c * d, a.to_float() * b.to_float() - c.to_float() * d.to_float())
}

/// The size from which [`cross`]'s estimate stands in for the exact value.
pub(super) const EXACT_BELOW: f32 = (1 << 30) as f32;

impl<S: Isa> Corners<S> {
    /// The corners held in the first slots of three vertices.
    #[inline(always)]
    pub fn of(heads: &[[I32<S>; 4]; 3]) -> Self {
        Self { x: [heads[0][0], heads[1][0], heads[2][0]], y: [heads[0][1], heads[1][1], heads[2][1]] }
    }

    /// Twice the area in square subpixels, positive if clockwise. Its sign is exact.
    ///
    /// This is the triangle's normal dotted with the view vector, negated: after the divide by w
    /// that vector is +z, which leaves only this component of the edges' cross product.
    #[inline(always)]
    pub fn signed_area(&self) -> F32<S> {
        let Self { x, y } = self;
        let (exact, estimate) = cross(x[1] - x[0], y[2] - y[0], y[1] - y[0], x[2] - x[0]);
        estimate.replace(estimate.abs().lt(EXACT_BELOW), exact.to_float())
    }

    /// The pixels that the figures may touch, before any are cut off by the class's bounds.
    #[inline(always)]
    pub fn pixel_box(&self, class: &Class) -> PixelBox<S> {
        // Centres are at 128; one on a left or top edge counts, and one on the others does not.
        let (Self { x, y }, before, after) = (self, 127 - class.reach, 127 + class.reach);
        PixelBox {
            left: (x[0].min(x[1]).min(x[2]) + before) >> 8,
            top: (y[0].min(y[1]).min(y[2]) + before) >> 8,
            right: (x[0].max(x[1]).max(x[2]) + after) >> 8,
            bottom: (y[0].max(y[1]).max(y[2]) + after) >> 8,
        }
    }

    /// A line's weight follows the projection onto it, and a point's stays put.
    #[inline(always)]
    pub fn gradients(&self, figure: Figure) -> Gradients<S> {
        let (Self { x, y }, zero) = (self, F32::splat(0.0));
        let (x1, y1) = ((x[1] - x[0]).to_float(), (y[1] - y[0]).to_float());
        match figure {
            Figure::Triangle => {
                let (x2, y2) = ((x[2] - x[0]).to_float(), (y[2] - y[0]).to_float());
                let scale = F32::splat(SUBPIXELS as f32) / self.signed_area();
                Gradients { across: [y2 * scale, -y1 * scale], down: [-x2 * scale, x1 * scale] }
            }
            Figure::Line | Figure::WideLine { .. } => {
                let scale = F32::splat(SUBPIXELS as f32) / (x1 * x1 + y1 * y1);
                Gradients { across: [x1 * scale, zero], down: [y1 * scale, zero] }
            }
            Figure::Point { .. } => Gradients { across: [zero; 2], down: [zero; 2] },
        }
    }

    /// From a corner to the centre of pixel (x, y), in pixels. It is exact.
    #[inline(always)]
    pub fn offset_to(&self, corner: usize, x: i32, y: i32) -> [F32<S>; 2] {
        let centre = |pixel: i32| pixel * SUBPIXELS + SUBPIXELS / 2;
        let unit = -1.0 / SUBPIXELS as f32;
        [(self.x[corner] - centre(x)).to_float() * unit, (self.y[corner] - centre(y)).to_float() * unit]
    }
}

impl<S: Isa> PixelBox<S> {
    /// The part inside a rectangle.
    #[inline(always)]
    pub fn within(self, bounds: super::Rect) -> Self {
        Self {
            left: self.left.max(bounds.left),
            top: self.top.max(bounds.top),
            right: self.right.min(bounds.right),
            bottom: self.bottom.min(bounds.bottom),
        }
    }

    #[inline(always)]
    pub fn has_pixels(self) -> crate::simd::Mask<S> {
        self.left.lt(self.right) & self.top.lt(self.bottom)
    }
}

/// The pixels of sixteen small points, or pixels of lines, that were shaded along with their vertices.
///
/// A dot needs no vertex. Its slot is this packed, its depth, its stored colour and its tag.
#[derive(Clone, Copy)]
pub(super) struct Dot<S: Isa> {
    pub left: I32<S>,
    pub top: I32<S>,
    /// The width less one.
    pub wider: I32<S>,
    /// The height less one.
    pub taller: I32<S>,
}

/// The most pixels along a [`Dot`]'s side.
pub(super) const DOT_SIZE: i32 = 4;

impl<S: Isa> Dot<S> {
    #[inline(always)]
    pub fn pack(PixelBox { left, top, right, bottom }: PixelBox<S>) -> I32<S> {
        left | top << 14 | (right - left - 1) << 28 | (bottom - top - 1) << 30
    }

    #[inline(always)]
    pub fn unpack(packed: I32<S>) -> Self {
        Self {
            left: packed & 0x3fff,
            top: packed >> 14 & 0x3fff,
            wider: packed >> 28 & 3,
            taller: packed.shr_unsigned(30),
        }
    }
}

/// Depth bias (Direct3D 11.3, 15.10).
#[derive(Clone, Copy, Debug)]
pub(super) struct Bias {
    steps: f32,
    slope_scale: f32,
    range: [f32; 2],
    is_fixed_point: bool,
}

impl Bias {
    pub fn new(state: &RasterizerState, format: Option<Format>) -> Option<Self> {
        let limit = state.depth_bias_clamp;
        (state.depth_bias != 0 || state.slope_scaled_depth_bias != 0.0).then_some(Self {
            steps: state.depth_bias as f32,
            slope_scale: state.slope_scaled_depth_bias,
            range: [if limit < 0.0 { limit } else { f32::MIN }, if limit > 0.0 { limit } else { f32::MAX }],
            is_fixed_point: format == Some(Format::Depth24Stencil8),
        })
    }

    /// What to add to the depths of a triangle.
    #[inline(always)]
    pub fn of<S: Isa>(self, plane: &DepthPlane<S>) -> F32<S> {
        let step = if self.is_fixed_point {
            F32::splat(1.0 / crate::texture::DEPTH_STEPS)
        } else {
            (plane.least.abs().max(plane.greatest.abs()).bits() & 0x7f80_0000).as_float() * f32::EPSILON
        };
        // A triangle with no area has no slope.
        let slope = plane.across.abs().max(plane.down.abs());
        let slope = F32::splat(0.0).replace(slope.le(f32::MAX), slope);
        (step * self.steps + slope * self.slope_scale).clamp(self.range[0], self.range[1])
    }
}

/// Depth as a function of the offset from a primitive's first corner.
#[derive(Clone, Copy)]
pub(super) struct DepthPlane<S: Isa> {
    pub first: F32<S>,
    pub across: F32<S>,
    pub down: F32<S>,
    /// Depth is held between these, so slivers and short lines cannot overshoot their vertices.
    pub least: F32<S>,
    pub greatest: F32<S>,
}

impl<S: Isa> DepthPlane<S> {
    /// The plane through three depths.
    #[inline(always)]
    pub fn through(z: [F32<S>; 3], Gradients { across, down }: &Gradients<S>) -> Self {
        let (rise1, rise2) = (z[1] - z[0], z[2] - z[0]);
        Self {
            first: z[0],
            across: rise1 * across[0] + rise2 * across[1],
            down: rise1 * down[0] + rise2 * down[1],
            least: z[0].min(z[1]).min(z[2]),
            greatest: z[0].max(z[1]).max(z[2]),
        }
    }

    /// The plane of three vertices, with the class's bias and depth range.
    #[inline(always)]
    pub fn new(heads: &[[I32<S>; 4]; 3], gradients: &Gradients<S>, class: &Class) -> Self {
        let mut plane = Self::through(
            [heads[0][2].as_float(), heads[1][2].as_float(), heads[2][2].as_float()],
            gradients,
        );
        // A wireframe's bias is already in its vertices.
        if let (Some(bias), Figure::Triangle) = (class.bias, class.figure) {
            let bias = bias.of(&plane);
            (plane.first, plane.least, plane.greatest) =
                (plane.first + bias, plane.least + bias, plane.greatest + bias);
        }
        let [near, far] = class.projection.depth_range;
        Self { least: plane.least.clamp(near, far), greatest: plane.greatest.clamp(near, far), ..plane }
    }

    /// The depth at an offset, not yet [held](Self::hold).
    #[inline(always)]
    pub fn at(&self, [x, y]: [F32<S>; 2]) -> F32<S> {
        self.first + (self.across * x + self.down * y)
    }

    /// The change from a pixel's centre to one of its samples.
    #[inline(always)]
    pub fn to_sample(self, [x, y]: [i32; 2]) -> F32<S> {
        self.across * (x as f32 / 16.0) + self.down * (y as f32 / 16.0)
    }

    #[inline(always)]
    pub fn hold(&self, depth: F32<S>) -> F32<S> {
        depth.clamp(self.least, self.greatest)
    }
}
