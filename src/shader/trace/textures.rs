//! Traces texture reads, making up for what WebGPU's samplers lack: a bias, mirror-once, and borders
//! of any colour.

use glam::Vec4;

use super::{Action, Node, TAPE, Trace, push};
use crate::shader::{Bool, Float, Float3, Float4, Int, float3, float4};
use crate::simd::four;
use crate::texture::{AddressMode, Dimension, Filter, LodMode, Lookup, Numeric, Sampler, Texture};

/// How a shader sees one of its textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub number: u32,
    pub dimension: Dimension,
    pub is_multisampled: bool,
    pub sample_type: SampleType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SampleType {
    Filtered,
    Unfiltered,
    Uint,
    Sint,
    Compared,
}

fn bind(texture: &Texture, dimension: Dimension, sample_type: SampleType) -> Binding {
    let is_multisampled = texture.shape().samples > 1;
    TAPE.with_borrow_mut(|tape| {
        let is_same = |(binding, known): &&(Binding, Texture)| {
            (binding.dimension, binding.sample_type) == (dimension, sample_type)
                && known.shares_texels_with(texture)
        };
        tape.textures.iter().find(is_same).map(|(binding, _)| *binding).unwrap_or_else(|| {
            let binding =
                Binding { number: tape.textures.len() as u32, dimension, is_multisampled, sample_type };
            tape.textures.push((binding, texture.clone()));
            binding
        })
    })
}

fn vector(value: Float3<Trace>) -> Node {
    push(Action::Vector, &value.to_array().map(|component| component.0))
}

/// A depth reads as red, whatever the GPU puts in the others.
fn channels(texel: Node, is_depth: bool) -> Float4<Trace> {
    let color = Float4::from(four!(|i| Float(push(Action::Channel(i as u8), &[texel]))));
    if is_depth { float4(color.x, 0.0, 0.0, 1.0) } else { color }
}

pub(super) fn sample(lookup: Lookup<'_>, arguments: &[Float<Trace>]) -> Float4<Trace> {
    let (Lookup { texture, sampler, compares, gathers, .. }, zero) = (lookup, Float::splat(0.0));
    let (format, dimension) = (texture.format(), texture.shape().dimension);
    let count = dimension.coordinates();
    let vector_at = |first: usize| {
        float3(arguments[first], arguments[first + 1], if count > 2 { arguments[first + 2] } else { zero })
    };
    let axes = dimension.addressed_axes();
    let (modes, at, bias) = (&sampler.address[..axes], vector_at(0), sampler.mip_lod_bias);

    let (lod_mode, more) = match lookup.lod_mode {
        _ if compares => (LodMode::Level, vec![arguments[count + 1].saturate().0]),
        _ if gathers.is_some() || !sampler.needs_lod(texture) => (LodMode::Level, vec![zero.0]),
        LodMode::Level => (LodMode::Level, vec![(arguments[count] + bias).0]),
        LodMode::Gradient => (
            LodMode::Gradient,
            [count, 2 * count].map(|first| vector(vector_at(first) * libm::exp2f(bias))).into(),
        ),
        lod_mode => {
            let bias = if lod_mode == LodMode::Bias {
                arguments[count].clamp(-16.0, 16.0) + bias
            } else {
                Float::splat(bias)
            };
            if modes.contains(&AddressMode::MirrorOnce) {
                // Folded coordinates would change too little across the fold.
                (LodMode::Gradient, [at.ddx(), at.ddy()].map(|change| vector(change * bias.exp2())).into())
            } else {
                (LodMode::Bias, vec![bias.0])
            }
        }
    };
    let (mut at, mut offset) = (at.to_array(), sampler.texel_offset);
    for axis in (0..axes).filter(|&axis| modes[axis] == AddressMode::MirrorOnce) {
        // An offset comes before the fold, so it is taken in the top level's texels.
        let shift = f32::from(std::mem::take(&mut offset[axis])) / texture.shape().level_size(0)[axis] as f32;
        at[axis] = (at[axis] + shift).abs();
    }
    if dimension == Dimension::Array {
        at[2] = at[2].clamp(0.0, (texture.shape().layers - 1) as f32).round();
    }

    let mut at = vector(at.into());
    if dimension == Dimension::CubeArray {
        at = push(
            Action::Extend,
            &[at, arguments[3].clamp(0.0, (texture.shape().layers / 6 - 1) as f32).round().0],
        );
    }
    let unfiltered = Sampler { address: sampler.address, comparison: sampler.comparison, ..Sampler::POINT };
    let sampler = if gathers.is_some() { &unfiltered } else { sampler };
    let is_wide = format.is_depth() || format.bits()[0] == 32;
    let filters =
        !is_wide || [sampler.min_filter, sampler.mag_filter, sampler.mip_filter].contains(&Filter::Linear);
    let sample_type = match (compares, filters) {
        (true, _) => SampleType::Compared,
        (_, true) => SampleType::Filtered,
        _ => SampleType::Unfiltered,
    };
    let (binding, operands) = (bind(texture, dimension, sample_type), [&[at][..], &more].concat());
    let read = |border_color: Vec4| {
        let mut address = [AddressMode::Clamp; 3];
        address[..axes].copy_from_slice(modes);
        let key = (
            Sampler { address, border_color, mip_lod_bias: 0.0, texel_offset: [0; 3], ..*sampler },
            compares,
            filters,
        );
        let sampler = TAPE.with_borrow_mut(|tape| {
            tape.samplers.iter().position(|known| *known == key).unwrap_or_else(|| {
                tape.samplers.push(key);
                tape.samplers.len() - 1
            })
        });
        let texel = push(
            Action::Sample { texture: binding, sampler: sampler as u32, lod_mode, gathers, offset },
            &operands,
        );
        channels(texel, format.is_depth() && gathers.is_none())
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
}

pub(super) fn load(texture: &Texture, [x, y, layer, which]: [Int<Trace>; 4]) -> Float4<Trace> {
    let (format, shape) = (texture.format(), texture.shape());
    let below = |value: Int<Trace>, limit: Int<Trace>| -> Bool<Trace> { value.ge(0) & value.lt(limit) };
    let level = if shape.samples > 1 { Int::splat(0) } else { which };
    let halved = |size: u32| (Int::splat(size) >> level).max(1);
    let layers =
        if shape.dimension == Dimension::Volume { halved(shape.layers) } else { Int::splat(shape.layers) };
    let is_inside = below(which, Int::splat(shape.samples.max(texture.level_count())))
        & below(x, halved(shape.width))
        & below(y, halved(shape.height))
        & below(layer, layers);
    let dimension = if shape.dimension.is_cube() { Dimension::Array } else { shape.dimension };
    let binding = bind(
        texture,
        dimension,
        match format.numeric() {
            Numeric::Uint => SampleType::Uint,
            Numeric::Sint => SampleType::Sint,
            _ => SampleType::Unfiltered,
        },
    );
    let texel = push(Action::Load(binding), &[push(Action::Vector, &[x.0, y.0, layer.0]), which.0]);
    is_inside.select(channels(texel, format.is_depth()), Float4::splat(0.0))
}
