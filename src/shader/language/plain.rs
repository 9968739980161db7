//! Lanes that hold plain numbers, for unit tests. The compiler folds each operation, so they get its bits.

use glam::{Vec2, Vec3, Vec4};
use naga::{MathFunction, Scalar, ScalarKind, TypeInner};

use super::ops::{Meaning, Op};
use super::{Action, Backend, Bool, Float, Float2, Float3, Float4, Int, RawStream, UInt};
use crate::compiler::{Builder, Memory, math, scalar};
use crate::simd::{Cpu, Row};
use crate::texture::{Lookup, TapList, Texture};

/// Lanes that all hold one value, which `get` returns. They give the bits that drawing does, but
/// every derivative is zero.
///
/// Reading a texture on them panics if a draw would refuse it.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

impl Backend for Plain {
    type Word = u32;

    fn constants<const N: usize>(bits: [u32; N]) -> [u32; N] {
        bits
    }

    fn literal(bits: u32) -> u32 {
        bits
    }

    fn apply<const W: usize, const N: usize, const R: usize>(op: Op, operands: [[u32; W]; N]) -> [u32; R] {
        let results = fold(op, W, operands.as_flattened());
        std::array::from_fn(|index| results[index])
    }

    fn act(_: Action, _: &[u32], _: usize) -> [u32; 16] {
        unreachable!("that takes a `Stage`, and plain lanes have none")
    }

    fn read(stream: RawStream<'_>, index: u32, _: usize) -> [u32; 16] {
        let words =
            stream.words.get((index as usize).saturating_mul(stream.stride).saturating_add(stream.offset)..);
        std::array::from_fn(|word| words.and_then(|words| words.get(word).copied()).unwrap_or(0))
    }

    fn sample(lookup: Lookup<'_>, coordinates: usize, arguments: &[u32]) -> [u32; 4] {
        lookup
            .check(coordinates)
            .and_then(|()| lookup.texture.download())
            .expect("the texture cannot be read so");
        let (rows, mut taps) =
            (Vec::from_iter(arguments.iter().map(|&word| Row([word; _]))), TapList::default());
        let mut color = [[Row::ZERO; 4]];
        taps.list(Cpu::best(), &lookup, rows.chunks_exact(rows.len()), 1, true);
        lookup.run(Cpu::best(), rows.chunks_exact(rows.len()), true, &mut color, &taps);
        color[0].map(|row| row.0[0])
    }

    fn load(texture: &Texture, _: bool, location: [u32; 4]) -> [u32; 4] {
        texture.download().expect("the texture cannot be read");
        let mut color = [Row::ZERO; 4];
        texture.load_rows(Cpu::best(), &location.map(|word| Row([word; _])), &mut color);
        color.map(|row| row.0[0])
    }

    fn bind(_: Memory<'_>) -> u32 {
        0
    }
}

fn fold(op: Op, width: usize, operands: &[u32]) -> Vec<u32> {
    let builder = Builder::default();
    let words = Vec::from_iter(operands.iter().map(|&bits| builder.word(bits)));
    let operands = Vec::from_iter(words.chunks(width));
    let each = |result: &dyn Fn(usize) -> _| (0..width).map(result).collect();
    let of_kind = |kind: ScalarKind| TypeInner::Scalar(Scalar { kind, width: 4 });
    let results: Vec<_> = match op.meaning() {
        Meaning::Unary(op, kind) => each(&|at| scalar::unary(op, kind, words[at])),
        Meaning::Binary(op, kind) => each(&|at| scalar::binary(op, kind, words[at], words[width + at])),
        Meaning::Select(_) => each(&|at| words[at].select(words[width + at], words[2 * width + at])),
        Meaning::Cast(from, to, converts) => each(&|at| scalar::cast(from, to, converts, words[at])),
        // Each neighbour has the same value, so this is zero unless that is not finite.
        Meaning::Derivative(..) => words.iter().zip(&words).map(|(&next, &own)| next - own).collect(),
        Meaning::Math(function, kind) => math(function, &of_kind(kind), &operands),
        Meaning::Vector(function @ MathFunction::Determinant) => {
            let size = super::vector_size(width);
            math(function, &TypeInner::Matrix { columns: size, rows: size, scalar: Scalar::F32 }, &[&words])
        }
        Meaning::Vector(function) => math(function, &of_kind(ScalarKind::Float), &operands),
        Meaning::Variable(_) | Meaning::Statement => {
            unreachable!("that takes a `Stage`, and plain lanes have none")
        }
    };
    results.into_iter().map(|word| word.as_literal().expect("operations on literals fold")).collect()
}

macro_rules! getters {
    ($($type:ident -> $host:ty = |$value:ident| $body:expr;)*) => {$(
        impl $type<Plain> {
            /// The value.
            pub fn get(self) -> $host {
                let $value = self;
                $body
            }
        }
    )*};
}

getters! {
    Float -> f32 = |value| f32::from_bits(value.0);
    Int -> i32 = |value| value.0 as i32;
    UInt -> u32 = |value| value.0;
    Bool -> bool = |value| value.0 != 0;
    Float2 -> Vec2 = |value| value.to_array().map(Float::get).into();
    Float3 -> Vec3 = |value| value.to_array().map(Float::get).into();
    Float4 -> Vec4 = |value| value.to_array().map(Float::get).into();
}
