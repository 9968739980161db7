//! Samplers, kinds of texture and formats.

use image::RgbaImage;
use rastrum::Result;
use rastrum::prelude::*;

use super::paint::*;

/// How a texture is laid over a cell, and read.
#[derive(Clone, Copy)]
pub enum Read {
    /// Coordinates that reach this far to each side of the middle.
    Flat(f32),
    /// On a floor that recedes to the top, with a bias.
    Floor(f32),
    Level(f32),
    Gradient(f32),
    /// In the vertex function.
    Vertices,
    Texels,
    Integers,
    /// With a third coordinate that rises to this at the right.
    Layers(f32),
    Around,
    Compare,
}

struct Sampled {
    texture: Texture,
    sampler: Sampler,
    read: Read,
}

shader!(
    impl Shader for Sampled {
        type Varyings<L: Lanes> = (Float2<L>, Option<Float4<L>>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let at = vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(1.0, 1.0)]);
            let (position, uv) = (at.extend(0.5).extend(1.0), at * vec2(0.5, -0.5) + 0.5);
            match self.read {
                Read::Floor(_) => {
                    let w = at.y * 7.0 + 8.0;
                    (position * w, (float2(at.x * w * 0.2, w * 0.7), None))
                }
                Read::Vertices => (position, (uv, Some(self.texture.sample_level(&self.sampler, uv * 0.8 + 0.1, 0.0)))),
                _ => (position, (uv, None)),
            }
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (uv, color): Self::Varyings<L>) -> Float4<L> {
            let (texture, sampler, place) = (&self.texture, &self.sampler, pixel.position());
            let color = match self.read {
                Read::Flat(reach) => texture.sample(sampler, (uv - 0.5) * (reach * 2.0) + 0.503),
                Read::Floor(bias) => texture.sample_bias(sampler, uv, bias),
                Read::Level(level) => texture.sample_level(sampler, uv, uv.x * level),
                Read::Gradient(most) => texture.sample_grad(sampler, uv, float2(uv.y * most, 0.0), Float2::splat(0.0)),
                Read::Vertices => color.unwrap_or(Float4::splat(0.0)),
                Read::Texels => texture.load(place.x.to_int() / 9 - 1, place.y.to_int() / 9 - 1, 0, 0),
                Read::Integers => Float4::splat(texture.load_int(place.x.to_int(), place.y.to_int(), 0, 0).to_float() / 4.0),
                Read::Layers(last) => texture.sample(sampler, (uv * 2.0).extend(uv.x * last)),
                Read::Around => {
                    let (around, up) = (uv.x * 6.2, 1.5 - uv.y * 3.0);
                    texture.sample(sampler, float3(around.sin() * up.cos(), up.sin(), around.cos() * up.cos()))
                }
                Read::Compare => Float4::splat(texture.sample_compare(sampler, uv, 0.5)),
            };
            color.xyz().extend(1.0)
        }
    }
);

pub fn sampled(device: &Device, texture: &Texture, sampler: Sampler, read: Read) -> Result<RgbaImage> {
    let shader = Sampled { texture: texture.clone(), sampler, read };
    cell(device, 1, |pass| pass.draw(shader, Draw::vertices(0..4).topology(Topology::TriangleStrip)))
}

/// A picture with no symmetry, 5 by 3.
fn flag(format: Format) -> Result<Texture> {
    Texture::from_fn(format, 5, 3, |x, y| {
        if x == 0 {
            RED
        } else if y == 0 {
            YELLOW
        } else {
            vec4(0.0, x as f32 * 0.2, y as f32 * 0.4, 1.0)
        }
    })
}

/// Each mode under the point filter, then the linear one, then on u alone.
pub fn address_modes(device: Device) -> Result<RgbaImage> {
    use AddressMode::*;
    let (flag, modes) = (flag(Format::Rgba8)?, [Wrap, Mirror, Clamp, Border, MirrorOnce]);
    let samplers = [(Sampler::POINT, None), (Sampler::BILINEAR, None), (Sampler::BILINEAR, Some(Mirror))]
        .into_iter()
        .flat_map(|(base, down)| {
            modes.map(|mode| Sampler {
                address: [mode, down.unwrap_or(mode), Wrap],
                border_color: vec4(0.5, 0.1, 0.6, 1.0),
                ..base
            })
        });
    sheet(5, samplers.map(|sampler| sampled(&device, &flag, sampler, Read::Flat(1.9))))
}

/// A checked floor under each filter; then, with each mip level in its own colour, the controls of the level.
pub fn filters(device: Device) -> Result<RgbaImage> {
    let checks =
        Texture::from_fn(Format::Rgba8Srgb, 64, 64, |x, y| Vec4::splat(((x / 16 + y / 16) % 2) as f32))?
            .with_mips()?;
    let mut levels = checks.clone();
    for level in 0..7 {
        let (size, color) =
            (64 >> level, [[255, 40, 40, 255], [40, 255, 40, 255], [40, 40, 255, 255]][level as usize % 3]);
        levels.write(level, [0; 3], [size, size, 1], &color.repeat((size * size) as usize))?;
    }
    let (trilinear, floor) = (Sampler::TRILINEAR, Read::Floor(0.0));
    let cases = [
        (&checks, Sampler::POINT.without_mips(), floor),
        (&checks, Sampler::BILINEAR, floor),
        (&checks, trilinear, floor),
        (&checks, Sampler::ANISOTROPIC, floor),
        (&levels, trilinear, floor),
        (&levels, Sampler::BILINEAR, floor),
        (&levels, Sampler { mip_lod_bias: -1.0, ..trilinear }, floor),
        (&levels, trilinear, Read::Floor(1.0)),
        (&levels, Sampler { min_lod: 1.0, max_lod: 2.5, ..trilinear }, floor),
        (&levels, trilinear, Read::Level(6.0)),
        (&levels, trilinear, Read::Gradient(0.25)),
        (&flag(Format::Rgba8)?, Sampler { mag_filter: Filter::Point, ..trilinear }, Read::Flat(0.5)),
    ];
    sheet(
        4,
        cases.map(|(texture, sampler, read)| {
            sampled(&device, texture, sampler.with_address(AddressMode::Wrap), read)
        }),
    )
}

/// An array, a volume, a cube under two filters, a comparison, texel loads, and a read in the vertex function.
pub fn dimensions(device: Device) -> Result<RgbaImage> {
    let layer = |index: usize| {
        [RED, GREEN, BLUE, YELLOW, Vec4::ONE, vec4(0.7, 0.2, 0.8, 1.0)][index / 4]
            * [1.0, 0.8, 0.6, 0.4][index % 4]
    };
    let texels: Vec<Vec4> = (0..24).map(layer).collect();
    let of = |shape: Shape| Texture::from_colors(Format::Rgba8, shape, &texels);
    let depths = Texture::from_fn(Format::Depth32Float, 6, 6, |x, y| Vec4::splat((x * y % 5) as f32 / 4.5))?;
    let compare = Sampler { comparison: Compare::Less, ..Sampler::BILINEAR };
    let cases = [
        (of(Shape::array(2, 2, 6))?, Sampler::BILINEAR, Read::Layers(5.0)),
        (of(Shape::volume(2, 2, 6))?, Sampler::BILINEAR, Read::Layers(1.0)),
        (of(Shape::cube(2))?, Sampler::POINT, Read::Around),
        (of(Shape::cube(2))?, Sampler::BILINEAR, Read::Around),
        (depths.clone(), compare, Read::Compare),
        (depths, Sampler::POINT, Read::Flat(0.5)),
        (flag(Format::Rgba8)?, Sampler::POINT, Read::Texels),
        (flag(Format::Rgba8)?, Sampler::POINT, Read::Vertices),
    ];
    sheet(
        4,
        cases.map(|(texture, sampler, read)| {
            sampled(&device, &texture, sampler.with_address(AddressMode::Wrap), read)
        }),
    )
}

/// The same colours in each format, filtered.
pub fn texel_formats(device: Device) -> Result<RgbaImage> {
    use Format::*;
    let formats = [Rgba8, Rgba8Srgb, Rgba16Float, Rgba32Float, R8, R16Float, R32Float];
    sheet(4, formats.map(|format| sampled(&device, &flag(format)?, Sampler::BILINEAR, Read::Flat(0.6))))
}
