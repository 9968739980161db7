//! From texture coordinates to texel indices and weights (Direct3D 11.3, 7.18.6 to 7.18.9).
//!
//! Positions are in 16.16 fixed point, so that each half of a lane can be used where it lies. A lane's weights,
//! over all its levels and taps, are whole numbers that add up to [`WEIGHT_SUM`], less what falls on a border.

use bytemuck::Zeroable;

use super::layout::stride;
use super::sampler::{AddressMode, Filter};
use super::storage::Texture;
use crate::simd::{F32, GatherIndices, I32, Isa, Mask, Row};

pub(super) const ONE: i32 = 1 << 16;
/// From a position to the first of the two texels around it: back by half a texel, and on by half a 256th so that
/// dropping the rest rounds.
const TO_FIRST_TEXEL: f32 = (ONE / 2 - ONE / 512) as f32;

/// The greatest float below 1. Times any size, it still rounds to less than that size.
const ALMOST_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

/// Applies an address mode: brings a coordinate into 0..1, or for a border into -1..=2. NaN gives the lower end.
///
/// After this the mirror modes act as clamp does. A mirrored texel keeps its left edge and loses
/// its right, hence the factors just under 1 and 2.
#[inline(always)]
pub(super) fn address<S: Isa>(u: F32<S>, mode: AddressMode) -> F32<S> {
    let inside = match mode {
        AddressMode::Border => return u.clamp(-1.0, 2.0),
        AddressMode::Clamp => u,
        AddressMode::Wrap => u - u.floor(),
        AddressMode::Mirror => {
            let phase = u - (u * 0.5).floor() * 2.0;
            phase.min(F32::splat(2.0 * ALMOST_ONE) - phase)
        }
        AddressMode::MirrorOnce => u.max(u * -ALMOST_ONE),
    };
    inside.clamp(0.0, ALMOST_ONE)
}

/// As [`address`], for a filter that clamps and cares nothing for edges. Only a wrapped coordinate is
/// sure to be in 0..=1.
#[inline(always)]
pub(super) fn address_for_linear<S: Isa>(u: F32<S>, mode: AddressMode) -> F32<S> {
    // Floats of this size are even numbers.
    const EVENS: f32 = 25_165_824.0;
    match mode {
        AddressMode::Wrap => (u - u.floor()).max(0.0),
        AddressMode::Mirror => (u - (u + EVENS - EVENS)).abs(),
        AddressMode::MirrorOnce => u.abs(),
        AddressMode::Clamp | AddressMode::Border => u,
    }
}

/// The filter within a mip level.
#[derive(Clone, Copy)]
pub(super) enum TexelFilter<S: Isa> {
    Point,
    /// Except in the `point` lanes.
    Linear {
        point: Option<Mask<S>>,
    },
}

impl<S: Isa> TexelFilter<S> {
    #[inline(always)]
    pub fn of(filter: Filter) -> Self {
        if filter == Filter::Point { Self::Point } else { Self::Linear { point: None } }
    }
}

/// A 2x2 square of texels for each lane or, under the point filter, just its first.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Tap {
    /// The left texel of the upper and the lower pair.
    pub indices: GatherIndices<2>,
    /// Each pair's weights, with the left one's in the low half.
    pub weights: [Row; 2],
}

/// The 2D image that each lane reads: one layer of one mip level.
#[derive(Clone, Copy)]
pub(super) struct Subresource<S: Isa> {
    /// The width and height, times [`ONE`].
    pub spans: [F32<S>; 2],
    pub stride: I32<S>,
    pub offset: I32<S>,
}

impl<S: Isa> Subresource<S> {
    #[inline(always)]
    fn new(width: I32<S>, height: I32<S>, offset: I32<S>) -> Self {
        Self { spans: [(width << 16).to_float(), (height << 16).to_float()], stride: stride!(width), offset }
    }

    /// The first layer of the top level.
    #[inline(always)]
    pub fn top(texture: &Texture) -> Self {
        Self::new(I32::splat(texture.width() as i32), I32::splat(texture.height() as i32), I32::splat(0))
    }

    /// The first layer of each lane's own level. One that does not exist lies anywhere.
    #[inline(always)]
    pub fn level(texture: &Texture, level: I32<S>) -> Self {
        Self::new(
            halved(texture.width(), level),
            halved(texture.height(), level),
            level.look_up(&texture.storage.offsets.0),
        )
    }

    /// The width or the height.
    #[inline(always)]
    pub fn size(self, axis: usize) -> I32<S> {
        self.spans[axis].to_int() >> 16
    }

    /// This many layers further on.
    #[inline(always)]
    pub fn layer(self, layer: I32<S>) -> Self {
        Self { offset: self.offset + layer * self.size(1).dot_halves(self.stride), ..self }
    }

    /// The index of a texel.
    #[inline(always)]
    pub fn index(self, x: I32<S>, y: I32<S>) -> I32<S> {
        // Both fit in 15 bits, and this product is quicker than a 32-bit one.
        self.offset + y.dot_halves(self.stride) + x
    }

    /// The index of the texel under addressed coordinates.
    #[inline(always)]
    pub fn nearest(self, [u, v]: [F32<S>; 2]) -> I32<S> {
        (v * self.spans[1]).to_int().dot_halves(self.stride << 16)
            + ((u * self.spans[0]).to_int() >> 16)
            + self.offset
    }
}

/// `size >> times`, but at least 1. Not every level can shift each lane apart, but all can lower an exponent.
#[inline(always)]
pub(super) fn halved<S: Isa>(size: u32, times: I32<S>) -> I32<S> {
    (F32::splat(size as f32).bits() - (times << 23)).as_float().max(1.0).to_int()
}

/// What all the taps of a read share.
#[derive(Clone, Copy)]
pub(super) struct Addressing {
    pub modes: [AddressMode; 2],
    pub texel_count: usize,
}

/// As [`dispatch!`], compiled apart for each usual address mode, with that as a constant.
macro_rules! with_known_modes {
    ($cpu:expr, $addressing:ident, $isa:ident => $body:expr) => {
        with_known_modes!(@each $cpu, $addressing, $isa => $body, Wrap Mirror Clamp)
    };
    (@each $cpu:expr, $addressing:ident, $isa:ident => $body:expr, $($mode:ident)*) => {
        match $addressing.modes {
            $([$crate::AddressMode::$mode, $crate::AddressMode::$mode] => $crate::simd::dispatch!($cpu, $isa => {
                let mut $addressing = $addressing;
                $addressing.modes = [$crate::AddressMode::$mode; 2];
                $body
            }),)*
            _ => $crate::simd::dispatch!($cpu, $isa => $body),
        }
    };
}
pub(super) use with_known_modes;

impl Addressing {
    /// Applies the address modes.
    #[inline(always)]
    pub fn address<S: Isa>(self, [u, v]: [F32<S>; 2], filter: TexelFilter<S>) -> [F32<S>; 2] {
        [address_for(u, self.modes[0], filter), address_for(v, self.modes[1], filter)]
    }

    /// Sets a tap at addressed coordinates.
    #[inline(always)]
    pub fn set_tap<S: Isa>(
        self,
        tap: &mut Tap,
        image: Subresource<S>,
        mut at: [F32<S>; 2],
        filter: TexelFilter<S>,
        mut weight: I32<S>,
    ) {
        let (Subresource { spans, stride, offset }, per_row) = (image, image.stride << 16);
        for axis in 0..2 {
            (at[axis], weight) = inside_border(at[axis], spans[axis], self.modes[axis], filter, weight);
        }
        let TexelFilter::Linear { point } = filter else {
            tap.indices.set_first(image.nearest(at), self.texel_count);
            return tap.weights[0] = weight.row();
        };
        let x = first_texel(at[0], spans[0], self.modes[0], point);
        let y = first_texel(at[1], spans[1], self.modes[1], point);
        // The gutter follows a row's last texel. Below a clamped last row lies anything, with no weight.
        let start = (x >> 16) + offset;
        let upper = y.dot_halves(per_row) + start;
        let lower = match self.modes[1] {
            AddressMode::Wrap => next_wrapped(y, spans[1]).dot_halves(per_row) + start,
            _ => upper + stride,
        };
        tap.indices.set([upper, lower], self.texel_count);
        let [upper, lower] = bilinear_weights(x, y, weight);
        tap.weights = [upper.row(), lower.row()];
    }
}

#[inline(always)]
pub(super) fn address_for<S: Isa>(u: F32<S>, mode: AddressMode, filter: TexelFilter<S>) -> F32<S> {
    match filter {
        TexelFilter::Point => address(u, mode),
        TexelFilter::Linear { point: None } => address_for_linear(u, mode),
        // A lane's bits must not depend on its neighbours' filters.
        TexelFilter::Linear { point: Some(point) } => {
            address_for_linear(u, mode).replace(point, address(u, mode))
        }
    }
}

/// Beside a border, a tap is a clamped one with less weight. The filter makes up the rest.
#[inline(always)]
pub(super) fn inside_border<S: Isa>(
    u: F32<S>,
    span: F32<S>,
    mode: AddressMode,
    filter: TexelFilter<S>,
    weight: I32<S>,
) -> (F32<S>, I32<S>) {
    match mode {
        AddressMode::Border => (address(u, AddressMode::Clamp), weight_inside(weight, u, span, filter)),
        _ => (u, weight),
    }
}

/// The position one texel on, in an axis that wraps.
#[inline(always)]
pub(super) fn next_wrapped<S: Isa>(position: I32<S>, span: F32<S>) -> I32<S> {
    (position + ONE).min_unsigned(position + ONE - span.to_int())
}

/// Shares a weight among the 2x2 texels from a position on, as [`Tap::weights`] has them.
#[inline(always)]
pub(super) fn bilinear_weights<S: Isa>(x: I32<S>, y: I32<S>, weight: I32<S>) -> [I32<S>; 2] {
    // Fractions keep 8 bits, so that a texel's centre gives that texel alone.
    let (right, down) = (weight.mul_high_halves(x & 0xff00), y & 0xff00);
    let both = (weight - right) | (right << 16);
    let lower = both.mul_high_halves(down | (down << 16));
    [both - lower, lower]
}

/// As [`first_texel`], with no address mode, and as a float.
#[inline(always)]
pub(super) fn unaddressed_first_texel<S: Isa>(u: F32<S>, span: F32<S>) -> F32<S> {
    u * span - TO_FIRST_TEXEL
}

/// The part of a weight that falls inside the texture, along one axis.
#[inline(always)]
fn weight_inside<S: Isa>(weight: I32<S>, u: F32<S>, span: F32<S>, filter: TexelFilter<S>) -> I32<S> {
    let nearest = weight & (u.ge(0.0) & u.lt(1.0)).to_int();
    let TexelFilter::Linear { point } = filter else { return nearest };
    let position = u * span;
    let inside =
        (position.min(span - position) + (ONE / 2 + ONE / 512) as f32).clamp(0.0, ONE as f32).to_int() >> 8;
    let linear = part_of(weight, inside).replace(inside.eq(256), weight);
    if let Some(point) = point { linear.replace(point, nearest) } else { linear }
}

/// The position of the first of two texels around an addressed coordinate, or in `point` lanes of the nearest.
#[inline(always)]
pub(super) fn first_texel<S: Isa>(
    u: F32<S>,
    span: F32<S>,
    mode: AddressMode,
    point: Option<Mask<S>>,
) -> I32<S> {
    let position = unaddressed_first_texel(u, span);
    let position = match mode {
        AddressMode::Wrap => position.to_int().min_unsigned(position.to_int() + span.to_int()),
        _ => position.clamp(0.0, span - ONE as f32).to_int(),
    };
    if let Some(point) = point { position.replace(point, (u * span).to_int() & -ONE) } else { position }
}

/// A weight times some 256ths, rounded down.
#[inline(always)]
pub(super) fn part_of<S: Isa>(weight: I32<S>, share: I32<S>) -> I32<S> {
    weight.mul_high_halves(share << 8)
}
