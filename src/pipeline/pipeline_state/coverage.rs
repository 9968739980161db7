//! What a primitive covers, and where a pixel is sampled.

/// Direct3D 11 snaps vertices to 1/256 pixel.
pub(crate) const SUBPIXELS: i32 = 256;

/// The most pixels along a [`PreshadedFragment`]'s side.
pub(crate) const MAX_PRESHADED_SIZE: i32 = 4;

/// Direct3D's standard sample positions, in sixteenths of a pixel from its centre.
#[inline(always)]
pub(crate) fn sample_offsets(count: usize) -> &'static [[i32; 2]] {
    match count {
        1 => &[[0, 0]],
        2 => &[[4, 4], [-4, -4]],
        4 => &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
        _ => &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
    }
}

/// What a primitive covers. Sizes are in subpixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PrimitiveKind {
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
