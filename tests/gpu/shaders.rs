//! Shader operations and control flow, against the processor's results.

use rastrum::prelude::*;

use crate::gpu;

#[derive(Clone, Copy, Debug)]
enum Case {
    Integers,
    Conversions,
    Rounding,
    Functions,
    NestedLoops,
    DerivativeInLoop,
    DiscardInLoop,
    OptionInLoop,
    EarlyExit,
    DerivativeInBranches,
}

const SIDE: u32 = 16;

shader!(
    impl Shader for Case {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]).extend(0.0).extend(1.0), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> Float4<L> {
            let at = pixel.position().xy() - 8.0;
            let (x, y) = (at.x.to_int(), at.y.to_int());
            match self {
                Self::Integers => {
                    let bits = (x << y) ^ (x >> y) | x.shr_unsigned(y) & 0xff0;
                    float4((x * 1000 / y).to_float(), (x % y).to_float(), (bits & 0xffff).to_float(), (x.min(y) - x.abs()).to_float())
                }
                Self::Conversions => {
                    let nan = Float::from_bits(x.gt(0).select(Int::splat(-1), Int::splat(0x4000_0000)));
                    let either = x.gt(2) ^ !y.le(1);
                    float4(((at.x * 1e9).to_int() & 0xffff).to_float(), nan.to_int().to_float(), (nan.to_bits() >> 16).to_float(), either.to_float())
                }
                Self::Rounding => float4(at.x.round(), (at.x * 0.3).floor(), (at.x * 0.3).ceil(), (at.y * 0.7).trunc()),
                Self::Functions => float4(at.x.sin(), at.y.atan2(at.x), at.x.abs().pow(at.y * 0.2), at.length().log2()),
                Self::NestedLoops => {
                    let (_, sum) = repeat!(pixel, (Int::splat(0), Float::splat(0.0)), |(i, sum)| i.lt(x), {
                        let (_, inner) = repeat!(pixel, (i, sum), |(j, sum)| j.lt(y), { (j + 1, sum + j.to_float()) });
                        (i + 1, inner)
                    });
                    Float4::splat(sum)
                }
                Self::DerivativeInLoop => {
                    let (_, sum) = repeat!(pixel, (Int::splat(0), at.x), |(i, sum)| i.lt(x + y), { (i + 1, sum + 1.0 + sum.ddx_fine() * 0.25 + sum.ddy_fine() * 0.125) });
                    Float4::splat(sum)
                }
                Self::DiscardInLoop => {
                    let count = repeat!(pixel, Int::splat(0), |i| i.lt(x), {
                        pixel.discard_if(i.eq(y));
                        i + 1
                    });
                    pixel.discard_if(x.eq(-3));
                    Float4::splat(count.to_float())
                }
                Self::EarlyExit => repeat!(pixel, Float4::splat(0.0), |sum| sum.w.lt(at.x), |exit| {
                    when!(pixel, y.gt(0), (), { exit.break_if(sum.w.gt(at.y), -sum) });
                    sum + float4(at.x, at.y, sum.x.ddx_fine(), 1.0)
                }),
                Self::DerivativeInBranches => when!(pixel, x.gt(y), Float4::splat(5.0), {
                    let inner = when!(pixel, (x & 3).eq(1), at.y, { at.x * at.y });
                    when!(pixel, y.ne(2), (), { pixel.discard_if(inner.ddy_fine().gt(4.0)) });
                    Float4::splat(inner.ddx_fine())
                }),
                Self::OptionInLoop => {
                    let start: (Option<Float<L>>, Option<Int<L>>, Bool<L>) = (Some(at.x), None, x.lt(4));
                    let (value, ..) = repeat!(pixel, start, |(value, _, goes_on)| goes_on, {
                        let next = value.unwrap_or(at.y) + 2.5;
                        (Some(next), None, next.lt(4.0))
                    });
                    Float4::splat(value.unwrap_or(at.y))
                }
            }
        }
    }
);

#[test]
fn results_match() {
    use Case::*;
    let devices = [Device::new(), gpu()];
    for case in [
        Integers,
        Conversions,
        Rounding,
        Functions,
        NestedLoops,
        DerivativeInLoop,
        DiscardInLoop,
        OptionInLoop,
        EarlyExit,
        DerivativeInBranches,
    ] {
        let [expected, actual] = devices.each_ref().map(|device| {
            let mut target = Texture::new(Format::Rgba32Float, (SIDE, SIDE)).unwrap();
            let mut pass =
                device.pass(Attachments::new().color(&mut target, Load::Clear(Vec4::splat(-7.0)))).unwrap();
            pass.draw(case, Draw::vertices(0..3)).unwrap();
            pass.run().unwrap();
            target.to_colors().unwrap()
        });
        for (at, (expected, actual)) in expected.into_iter().zip(actual).enumerate() {
            let is_close = (expected - actual).abs().cmple(expected.abs() * 1e-5 + 1e-5).all();
            assert!(is_close, "{case:?} at pixel {at}: {actual}, not {expected}");
        }
    }
}

#[test]
fn wgsl_can_be_printed() {
    let text = rastrum::gpu::wgsl(&Case::DiscardInLoop).unwrap();
    assert!(["@vertex", "@fragment", "loop {", "discard;"].iter().all(|part| text.contains(part)), "{text}");
}
