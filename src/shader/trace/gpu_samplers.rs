//! Traces texture reads for a GPU, making up for what WebGPU's samplers lack: a bias, mirror-once, and borders
//! of any colour.

use glam::Vec4;

use super::lanes::Trace;
use super::steps::Node;
use super::tape::Tape;
use crate::shader::language::{Action, Backend, Bool, Float, Float4, Int, SampleType, float4};
use crate::texture::{AddressMode, Dimension, Filter, LodMode, Lookup, Sampler, Texture};

/// A depth reads as red, whatever the GPU puts in the others.
fn as_color(channels: [Node; 4], is_depth: bool) -> Float4<Trace> {
    let color = Float4::of(channels);
    if is_depth { float4(color.x, 0.0, 0.0, 1.0) } else { color }
}

impl Sampler {
    pub(crate) fn filters(&self) -> bool {
        [self.min_filter, self.mag_filter, self.mip_filter].contains(&Filter::Linear)
    }
}

/// The level of detail's mode, and the arguments that follow the coordinates.
fn level_of_detail(
    lookup: Lookup<'_>,
    at: &[Float<Trace>],
    more: &[Float<Trace>],
) -> (LodMode, Vec<Float<Trace>>) {
    let (sampler, zero) = (lookup.sampler, Float::splat(0.0));
    let bias = sampler.mip_lod_bias;
    match lookup.lod_mode {
        _ if lookup.compares => (LodMode::Level, vec![zero, more[1].saturate()]),
        _ if lookup.gathers.is_some() || !sampler.needs_lod(lookup.texture) => (LodMode::Level, vec![zero]),
        LodMode::Level => (LodMode::Level, vec![more[0] + bias]),
        LodMode::Gradient => {
            (LodMode::Gradient, more.iter().map(|&change| change * libm::exp2f(bias)).collect())
        }
        lod_mode => {
            let bias = if lod_mode == LodMode::Bias {
                more[0].clamp(-16.0, 16.0) + bias
            } else {
                Float::splat(bias)
            };
            if !sampler.address[..lookup.texture.shape().dimension.addressed_axes()]
                .contains(&AddressMode::MirrorOnce)
            {
                return (LodMode::Bias, vec![bias]);
            }
            // Folded coordinates would change too little across the fold.
            let changes = at.iter().map(|at| at.ddx()).chain(at.iter().map(|at| at.ddy()));
            (LodMode::Gradient, changes.map(|change| change * bias.exp2()).collect())
        }
    }
}

pub(super) fn sample(lookup: Lookup<'_>, arguments: &[Node]) -> [Node; 4] {
    let Lookup { texture, sampler, compares, gathers, .. } = lookup;
    let (format, dimension) = (texture.format(), texture.shape().dimension);
    let mut at = Vec::from_iter(arguments.iter().map(|&node| Float::<Trace>(node)));
    let more = at.split_off(dimension.coordinates());
    let (lod_mode, more) = level_of_detail(lookup, &at, &more);
    let (modes, mut offset) = (&sampler.address[..dimension.addressed_axes()], sampler.texel_offset);
    for axis in (0..modes.len()).filter(|&axis| modes[axis] == AddressMode::MirrorOnce) {
        // An offset comes before the fold, so it is taken in the top level's texels.
        let shift = f32::from(std::mem::take(&mut offset[axis])) / texture.shape().level_size(0)[axis] as f32;
        at[axis] = (at[axis] + shift).abs();
    }
    let operands = Vec::from_iter(at.iter().chain(&more).map(|argument| argument.0));

    let unfiltered = Sampler { address: sampler.address, comparison: sampler.comparison, ..Sampler::POINT };
    let sampler = if gathers.is_some() { &unfiltered } else { sampler };
    let sample_type = match compares {
        true => SampleType::Compared,
        false => SampleType::sampled(format, sampler.filters()),
    };
    let read = |border_color: Vec4| {
        let mut address = [AddressMode::Clamp; 3];
        address[..modes.len()].copy_from_slice(modes);
        let plain = Sampler { address, border_color, mip_lod_bias: 0.0, texel_offset: [0; 3], ..*sampler };
        let (texture, sampler) = Tape::with(|tape| {
            (tape.bind_texture(texture, dimension, sample_type), tape.bind_sampler(&plain, sample_type))
        });
        let takes_derivatives = lod_mode == LodMode::Bias;
        let action = Action::Sample { texture, sampler, lod_mode, gathers, offset, takes_derivatives };
        let [red, green, blue, alpha, ..] = Trace::act(action, &operands, 4);
        as_color([red, green, blue, alpha], format.is_depth() && gathers.is_none())
    };
    let border = gathers
        .map_or(Vec4::from(lookup.border()), |channel| Vec4::splat(lookup.border()[usize::from(channel)]));
    if !modes.contains(&AddressMode::Border) {
        read(Vec4::ZERO)
    } else if compares {
        read(Vec4::splat(border.x))
    } else {
        // The two reads differ by the border's share.
        read(Vec4::ZERO).lerp(read(Vec4::ONE), border)
    }
    .words()
}

impl SampleType {
    /// That of a texture that is read through a sampler. A GPU may be unable to filter the wide formats.
    pub(crate) fn sampled(format: crate::Format, filters: bool) -> Self {
        let is_wide = format.is_depth() || format.bits()[0] == 32;
        if format.is_integer() || is_wide && !filters { Self::unfiltered(format) } else { Self::Filtered }
    }
}

/// A loaded texel, or zeros if it is out of range.
pub(super) fn within_bounds(texture: &Texture, location: [Node; 4], channels: [Node; 4]) -> [Node; 4] {
    let ([x, y, layer, which], shape) = (location.map(Int::<Trace>), texture.shape());
    let below = |value: Int<Trace>, limit: Int<Trace>| -> Bool<Trace> { value.to_uint().lt(limit.to_uint()) };
    let level = if shape.samples > 1 { Int::splat(0) } else { which };
    let halved = |size: u32| (Int::splat(size) >> level).max(1);
    let layers =
        if shape.dimension == Dimension::Volume { halved(shape.layers) } else { Int::splat(shape.layers) };
    let is_inside = below(which, Int::splat(shape.samples.max(texture.level_count())))
        & below(x, halved(shape.width))
        & below(y, halved(shape.height))
        & below(layer, layers);
    if texture.format().is_integer() {
        return channels.map(|channel| is_inside.select(Int(channel), 0).0);
    }
    is_inside.select(as_color(channels, texture.format().is_depth()), Vec4::ZERO).words()
}
