//! Interpolation, and what a pixel function can do.

use image::RgbaImage;
use rastrum::Result;
use rastrum::prelude::*;

use super::paint::*;

/// A receding triangle, checked by one kind of varying.
struct Kinds(usize);

/// A triangle over the whole cell, and one thing to do in it.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Position,
    Discard,
    Depth,
    Derivatives,
    Loop,
    Table,
    Maths,
    Facing,
}

const PALETTE: [Vec4; 4] = [RED, GREEN, BLUE, YELLOW];

shader!(
    impl Shader for Kinds {
        type Varyings<L: Lanes> = (Float2<L>, NoPerspective<Float2<L>>, Flat<Float2<L>>, Centroid<Float2<L>>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let position = vertex.read([vec4(-0.9, -0.9, 0.5, 1.0), vec4(0.3, 3.6, 2.0, 4.0), vec4(0.9, -0.7, 0.5, 1.0)]);
            let uv = vertex.read([vec2(0.01, 0.01), vec2(0.01, 1.0), vec2(1.0, 0.01)]);
            (position, (uv, NoPerspective(uv), Flat(uv), Centroid(uv)))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (plain, screen, flat, centroid): Self::Varyings<L>) -> Float4<L> {
            let uv = [plain, screen.0, flat.0, centroid.0][self.0];
            // Red marks values from outside the triangle, which a centroid never gives.
            let waves = (uv * 20.0).sin() * 0.4 + 0.5;
            uv.min_element().lt(0.0).select(Float4::splat(RED), float4(0.1, waves.x, waves.y, 1.0))
        }
    }

    impl Shader for Feature {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            let corner = vertex.read(COVER);
            let fold = if *self == Self::Facing { vertex.instance_id().to_float() * -2.0 + 1.0 } else { Float::splat(1.0) };
            let position = if *self == Self::Facing { float2((corner.x + 1.1) * 0.2 * fold, corner.y * 0.4 - 0.4) } else { corner };
            (position.extend(0.25).extend(1.0), corner)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, at: Float2<L>) -> Float4<L> {
            let color = match self {
                Self::Position => (pixel.position().xy() / 16.0).frac().extend(pixel.position().z),
                Self::Discard => {
                    when!(pixel, at.x.gt(0.0), (), { pixel.discard_if(at.length().lt(0.7)) });
                    Float3::splat(GREEN.truncate())
                }
                Self::Depth => {
                    pixel.set_depth(at.length());
                    Float3::splat(BLUE.truncate())
                }
                Self::Derivatives => {
                    let bowl = at.dot(at);
                    float3(bowl.ddx_fine(), bowl.ddy_fine(), 0.0) * 8.0 + 0.5
                }
                Self::Loop => {
                    let c = at * 1.3 - vec2(0.6, 0.0);
                    let (steps, _) = repeat!(pixel, (Int::splat(0), c), |(steps, z)| steps.lt(12) & z.dot(z).lt(4.0), {
                        (steps + 1, float2(z.x * z.x - z.y * z.y, z.x * z.y * 2.0) + c)
                    });
                    vec3(0.08, 0.05, 0.02) * steps.to_float()
                }
                // Index 4 is out of range, and reads zeros.
                Self::Table => PALETTE.at(((pixel.position().x.to_int() >> 3) ^ (pixel.position().y.to_int() / 9)) % 5).xyz(),
                Self::Maths => float3(at.y.atan2(at.x).abs() / 3.2, at.length().pow(2.5), (at.x * 4.0).exp2().log() * 0.15 + 0.5),
                Self::Facing => pixel.is_front_facing().select(Float4::splat(GREEN), Float4::splat(RED)).xyz(),
            };
            color.extend(1.0)
        }
    }
);

/// Perspective, noperspective, flat and centroid, with 4x MSAA.
pub fn varyings(device: Device) -> Result<RgbaImage> {
    sheet(4, (0..4).map(|kind| cell(&device, 4, |pass| pass.draw(Kinds(kind), Draw::vertices(0..3)))))
}

/// Each feature, drawn against a bar at a depth of 0.5.
pub fn pixel_functions(device: Device) -> Result<RgbaImage> {
    use Feature::*;
    sheet(
        4,
        [Position, Discard, Depth, Derivatives, Loop, Table, Maths, Facing].map(|feature| {
            cell(&device, 1, |pass| {
                Paint::rectangle([-1.0, -0.2, 1.0, 0.2], [0.5; 2], YELLOW).draw(pass, &State::DEFAULT)?;
                pass.draw(feature, Draw::vertices(0..3).instances(0..2).state(&TWO_SIDED))
            })
        }),
    )
}
