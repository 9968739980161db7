//! Evaluates one shader function on a row of arguments in each pixel.

use rastrum::SimdLevel;
use rastrum::prelude::*;

use super::{WHOLE_SCREEN, run_triangle};

/// The arguments fill rows of this many pixels.
pub const ROW: usize = 70;

#[derive(Clone, Copy, Debug)]
pub enum Function {
    Abs,
    Min,
    Max,
    Clamp,
    Saturate,
    Sign,
    Floor,
    Ceil,
    Trunc,
    Round,
    Frac,
    Sqrt,
    Rsqrt,
    Lerp,
    Step,
    Smoothstep,
    Exp2,
    Log2,
    Exp,
    Log,
    Pow,
    Sin,
    Cos,
    Tan,
    Atan2,
    Atan,
    Asin,
    Acos,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Ddx,
    Ddy,
    DdxFine,
    DdyFine,
    Fwidth,
    /// `b` where `a` is positive, negated if `c` is too; elsewhere 9.
    NestedWhen,
    /// `b.ddx_fine()` where `a` is positive; elsewhere 9.
    DerivativeInWhen,
    /// Discards where `a` and `b` are positive, and gives `c.ddx_fine()`.
    DiscardInWhen,
    /// Where `b` is positive, how often `a` can be halved before it is below 1; elsewhere 9.
    Halvings,
    /// Looks up `a` in `[10, 20, 30]`.
    Table,
    /// The rest take the arguments' bits as integers, and give integers.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Bitwise,
    IntClamp,
    IntAbs,
    Comparisons,
    ToInt,
    ToFloat,
    UnsignedDivide,
    UnsignedRemainder,
    UnsignedClamp,
    ToUnsigned,
    UnsignedToFloat,
}

struct Calculator<'a> {
    function: Function,
    arguments: &'a [[f32; 3]],
}

shader!(
    fn of_floats<L: Lanes>(function: Function, pixel: &Pixel<L>, [a, b, c]: [Float<L>; 3]) -> Float<L> {
        let nine = Float::splat(9.0);
        match function {
            Function::Abs => a.abs(),
            Function::Min => a.min(b),
            Function::Max => a.max(b),
            Function::Clamp => a.clamp(-1.0, 2.0),
            Function::Saturate => a.saturate(),
            Function::Sign => a.sign(),
            Function::Floor => a.floor(),
            Function::Ceil => a.ceil(),
            Function::Trunc => a.trunc(),
            Function::Round => a.round(),
            Function::Frac => a.frac(),
            Function::Sqrt => a.sqrt(),
            Function::Rsqrt => a.rsqrt(),
            Function::Lerp => a.lerp(b, c),
            Function::Step => a.step(b),
            Function::Smoothstep => a.smoothstep(-1.0, 2.0),
            Function::Exp2 => a.exp2(),
            Function::Log2 => a.log2(),
            Function::Exp => a.exp(),
            Function::Log => a.log(),
            Function::Pow => a.pow(b),
            Function::Sin => a.sin(),
            Function::Cos => a.cos(),
            Function::Tan => a.tan(),
            Function::Atan2 => a.atan2(b),
            Function::Atan => a.atan(),
            Function::Asin => a.asin(),
            Function::Acos => a.acos(),
            Function::Sinh => a.sinh(),
            Function::Cosh => a.cosh(),
            Function::Tanh => a.tanh(),
            Function::Asinh => a.asinh(),
            Function::Acosh => a.acosh(),
            Function::Atanh => a.atanh(),
            Function::Ddx => a.ddx(),
            Function::Ddy => a.ddy(),
            Function::DdxFine => a.ddx_fine(),
            Function::DdyFine => a.ddy_fine(),
            Function::Fwidth => a.fwidth(),
            Function::NestedWhen => when!(pixel, a.gt(0.0), nine, { when!(pixel, c.gt(0.0), b, { -b }) }),
            Function::DerivativeInWhen => when!(pixel, a.gt(0.0), nine, { b.ddx_fine() }),
            Function::DiscardInWhen => {
                when!(pixel, a.gt(0.0), (), { pixel.discard_if(b.gt(0.0)) });
                c.ddx_fine()
            }
            Function::Halvings => when!(pixel, b.gt(0.0), nine, {
                repeat!(pixel, (Float::splat(0.0), a), |(count, rest)| rest.ge(1.0), { (count + 1.0, rest * 0.5) }).0
            }),
            Function::Table => [10.0f32, 20.0, 30.0].at(a.to_int()),
            _ => nine,
        }
    }

    fn of_integers<L: Lanes>(function: Function, [a, b, c]: [Int<L>; 3]) -> Int<L> {
        match function {
            Function::Add => a + b,
            Function::Subtract => a - b,
            Function::Multiply => a * b,
            Function::Divide => a / b,
            Function::Remainder => a % b,
            Function::ShiftLeft => a << b,
            Function::ShiftRight => a >> b,
            Function::ShiftRightUnsigned => a.shr_unsigned(b),
            Function::Bitwise => a & b | !a ^ c,
            Function::IntClamp => a.clamp(b, c),
            Function::IntAbs => a.abs(),
            Function::Comparisons => a.lt(b).to_int() + a.le(b).to_int() * 2 + a.ne(c).to_int() * 4 + a.ge(c).to_int() * 8,
            Function::UnsignedDivide => (a.to_uint() / b.to_uint()).to_int(),
            Function::UnsignedRemainder => (a.to_uint() % b.to_uint()).to_int(),
            Function::UnsignedClamp => a.to_uint().clamp(b.to_uint(), c.to_uint()).to_int() ^ a.to_uint().lt(b.to_uint()).to_int(),
            Function::ToUnsigned => Float::from_bits(a).to_uint().to_int(),
            Function::UnsignedToFloat => a.to_uint().to_float().to_bits(),
            Function::ToInt => Float::from_bits(a).to_int(),
            Function::ToFloat => a.to_float().to_bits(),
            _ => a,
        }
    }

    impl Shader for Calculator<'_> {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read(WHOLE_SCREEN), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> (Float<L>, Int<L>) {
            let index = pixel.position().y.to_int() * ROW as i32 + pixel.position().x.to_int();
            let words: &[i32] = bytemuck::cast_slice(self.arguments);
            let integers = [words.at(index * 3), words.at(index * 3 + 1), words.at(index * 3 + 2)];
            (of_floats(self.function, pixel, self.arguments.at(index).to_array()), of_integers(self.function, integers))
        }
    }
);

/// What a discarded pixel's float result is.
pub const DISCARDED: f32 = -77.0;

/// The float and the integer result for each row of arguments. All SIMD levels must agree on them.
pub fn calculate(function: Function, arguments: &[[f32; 3]]) -> Vec<(f32, i32)> {
    let size = (ROW as u32, arguments.len().div_ceil(ROW) as u32);
    let mut results = SimdLevel::supported().into_iter().map(|level| {
        let [mut floats, mut integers] =
            [Format::R32Float, Format::R32Uint].map(|format| Texture::new(format, size).unwrap());
        let attachments = Attachments::new()
            .color(&mut floats, Load::Clear(Vec4::splat(DISCARDED)))
            .color(&mut integers, Load::Keep);
        run_triangle(
            &Device::with_simd(level).unwrap(),
            attachments,
            Calculator { function, arguments },
            &State::DEFAULT,
        );
        (level, [floats.to_bytes().unwrap(), integers.to_bytes().unwrap()])
    });
    let (_, first) = results.next().unwrap();
    for (level, other) in results {
        assert!(other == first, "{function:?} differs on {level}");
    }
    let pairs = first[0].as_chunks().0.iter().zip(first[1].as_chunks().0).take(arguments.len());
    pairs.map(|(&float, &integer)| (f32::from_le_bytes(float), i32::from_le_bytes(integer))).collect()
}
