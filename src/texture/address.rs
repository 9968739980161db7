//! From texture coordinates to texel indices and 8-bit weights (Direct3D 11.3, 7.18.6 to 7.18.9).

use super::storage::stride;
use super::{AddressMode, Texture};
use crate::simd::{F32, I32, Isa, Mask};

/// The greatest float below 1. Times any size, it still rounds to less than that size.
const ALMOST_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

/// Brings a coordinate into 0..1, or for a border into -1..=2. NaN gives the lower end.
///
/// After this the mirror modes act as clamp does. A mirrored texel keeps its left edge and loses
/// its right, hence the factors just under 1 and 2.
#[inline(always)]
pub(super) fn fold<S: Isa>(u: F32<S>, mode: AddressMode) -> F32<S> {
    let folded = match mode {
        AddressMode::Border => return u.clamp(-1.0, 2.0),
        AddressMode::Clamp => u,
        AddressMode::Wrap => u - u.floor(),
        AddressMode::Mirror => {
            let phase = u - (u * 0.5).floor() * 2.0;
            phase.min(F32::splat(2.0 * ALMOST_ONE) - phase)
        }
        AddressMode::MirrorOnce => u.max(u * -ALMOST_ONE),
    };
    folded.clamp(0.0, ALMOST_ONE)
}

/// As [`fold`], for a filter that clamps and cares nothing for edges. Only a wrapped coordinate is
/// sure to be in 0..=1.
#[inline(always)]
pub(super) fn fold_for_linear<S: Isa>(u: F32<S>, mode: AddressMode) -> F32<S> {
    // Floats of this size are even numbers.
    const EVENS: f32 = 25_165_824.0;
    match mode {
        AddressMode::Wrap => (u - u.floor()).max(0.0),
        AddressMode::Mirror => (u - (u + EVENS - EVENS)).abs(),
        AddressMode::MirrorOnce => u.abs(),
        AddressMode::Clamp | AddressMode::Border => u,
    }
}

/// The mip level that each lane reads.
#[derive(Clone, Copy)]
pub(super) struct Levels<S: Isa> {
    pub width: I32<S>,
    pub height: I32<S>,
    pub stride: I32<S>,
    pub offset: I32<S>,
}

impl<S: Isa> Levels<S> {
    #[inline(always)]
    fn new(width: I32<S>, height: I32<S>, offset: I32<S>) -> Self {
        Self { width, height, stride: stride!(width), offset }
    }

    /// The top level in every lane.
    #[inline(always)]
    pub fn top(texture: &Texture) -> Self {
        Self::new(I32::splat(texture.width() as i32), I32::splat(texture.height() as i32), I32::splat(0))
    }

    /// Each lane's own level, which must exist.
    #[inline(always)]
    pub fn each(texture: &Texture, level: I32<S>) -> Self {
        let (width, height) = (halved(texture.width(), level), halved(texture.height(), level));
        Self::new(width, height, level.look_up(&texture.table().offset))
    }

    /// The level after this one, in a texture whose levels all have this many layers.
    #[inline(always)]
    pub fn next(self, layers: Option<i32>) -> Self {
        let layer = self.height.dot_halves(self.stride);
        let offset = self.offset + if let Some(layers) = layers { layer * layers } else { layer };
        Self::new((self.width >> 1).max(1), (self.height >> 1).max(1), offset)
    }

    /// Where a row of the first layer starts.
    #[inline(always)]
    pub fn row(self, y: I32<S>) -> I32<S> {
        // Both fit in 15 bits, and this product is quicker than a 32-bit one.
        self.offset + y.dot_halves(self.stride)
    }

    /// The distance from the first layer to another.
    #[inline(always)]
    pub fn layer(self, layer: I32<S>) -> I32<S> {
        layer * self.height.dot_halves(self.stride)
    }
}

/// `size >> times`, but at least 1. Not every level can shift each lane apart, but all can lower an exponent.
#[inline(always)]
fn halved<S: Isa>(size: u32, times: I32<S>) -> I32<S> {
    (F32::splat(size as f32).bits() - (times << 23)).as_float().max(1.0).to_int()
}

/// The two texels that a linear filter reads along one axis.
#[derive(Clone, Copy)]
pub(super) struct Taps<S: Isa> {
    pub first: I32<S>,
    pub second: I32<S>,
    /// The second's share, in 256ths.
    pub weight: I32<S>,
}

/// The texel under a folded coordinate. For a border it may be outside the texture.
#[inline(always)]
pub(super) fn nearest<S: Isa>(u: F32<S>, size: I32<S>, mode: AddressMode) -> I32<S> {
    let x = u * size.to_float();
    if mode == AddressMode::Border { x.floor().to_int() } else { x.to_int() }
}

/// The texels around a folded coordinate. For a border they may be outside the texture. Lanes in
/// `point` give all the weight to the nearest.
#[inline(always)]
pub(super) fn taps<S: Isa>(u: F32<S>, size: I32<S>, mode: AddressMode, point: Option<Mask<S>>) -> Taps<S> {
    let span = size << 8;
    let scaled = u * span.to_float() + 0.5;
    let mut x = if mode == AddressMode::Border { scaled.floor().to_int() } else { scaled.to_int() } - 128;
    if let Some(point) = point {
        x = x.replace(point, nearest(u, size, mode) << 8);
    }
    match mode {
        AddressMode::Wrap => {
            let x = x + (span & x >> 31);
            let second = (x >> 8) + 1;
            Taps { first: x >> 8, second: second.replace(second.eq(size), 0), weight: x & 255 }
        }
        AddressMode::Border => Taps { first: x >> 8, second: (x >> 8) + 1, weight: x & 255 },
        _ => {
            let x = x.clamp(0, span - 256);
            Taps { first: x >> 8, second: (x + 255) >> 8, weight: x & 255 }
        }
    }
}
