//! naga's functions of whole vectors and matrices.

use naga::{MathFunction, ScalarKind, TypeInner};

use super::scalar;
use crate::compiler::code::Word;

pub(super) fn dot<'b>(a: &[Word<'b>], b: &[Word<'b>]) -> Word<'b> {
    (1..a.len()).fold(a[0] * b[0], |sum, at| sum + a[at] * b[at])
}

fn int_dot<'b>(a: &[Word<'b>], b: &[Word<'b>]) -> Word<'b> {
    a.iter().zip(b).fold(a[0].with(0), |sum, (&a, &b)| sum.int_add(a.int_mul(b)))
}

fn length<'b>(vector: &[Word<'b>]) -> Word<'b> {
    if let [only] = vector { only.abs() } else { dot(vector, vector).sqrt() }
}

/// Of a square matrix with one column and one row left out, with the sign that its place gives it.
fn cofactor<'b>(matrix: &[Word<'b>], size: usize, column: usize, row: usize) -> Word<'b> {
    let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
    let minor = determinant(&Vec::from_iter(kept.map(|at| matrix[at])), size - 1);
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

fn determinant<'b>(matrix: &[Word<'b>], size: usize) -> Word<'b> {
    if size == 1 {
        return matrix[0];
    }
    dot(&matrix[..size], &Vec::from_iter((0..size).map(|row| cofactor(matrix, size, 0, row))))
}

/// Integers side by side in a word, the first lowest.
fn pack<'b>(fields: impl ExactSizeIterator<Item = Word<'b>>) -> Vec<Word<'b>> {
    let bits = 32 / fields.len() as u32;
    let placed = (0..).zip(fields).map(|(at, field)| (field & ((1u32 << bits) - 1)).shift_left(at * bits));
    Vec::from_iter(placed.reduce(|all, field| all | field))
}

fn unpack(word: Word<'_>, count: u32, is_signed: bool) -> Vec<Word<'_>> {
    let bits = 32 / count;
    let field = |at: u32| match is_signed {
        true => word.shift_left(32 - bits - at * bits).shift_right(32 - bits),
        false => word.shift_right_unsigned(at * bits) & ((1u32 << bits) - 1),
    };
    (0..count).map(field).collect()
}

/// `ty` is that of the first operand.
pub(crate) fn math<'b>(function: MathFunction, ty: &TypeInner, operands: &[&[Word<'b>]]) -> Vec<Word<'b>> {
    use MathFunction::*;
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| operands[index.min(operands.len() - 1)]);
    let kind = ty.scalar_kind().unwrap_or(ScalarKind::Float);
    let rows = if let TypeInner::Matrix { rows, .. } = *ty { rows as usize } else { a.len() };
    let each = |word: &dyn Fn(usize) -> Word<'b>| (0..a.len()).map(word).collect::<Vec<_>>();
    let pack_floats =
        |least: f32, scale: f32| {
            pack(a.iter().map(|&word| {
                ((word & word.equals(word)).clamp(least, 1.0) * scale + 0.5).floor().to_signed()
            }))
        };
    let unpack_floats = |count: u32, is_signed: bool, scale: f32| {
        let fields = unpack(a[0], count, is_signed).into_iter().map(|field| field.signed_to_float() / scale);
        fields.map(|value| if is_signed { value.max(-1.0) } else { value }).collect()
    };
    match function {
        Dot if kind == ScalarKind::Float => vec![dot(a, b)],
        Dot => vec![int_dot(a, b)],
        Dot4I8Packed => vec![int_dot(&unpack(a[0], 4, true), &unpack(b[0], 4, true))],
        Dot4U8Packed => vec![int_dot(&unpack(a[0], 4, false), &unpack(b[0], 4, false))],
        Outer => b.iter().flat_map(|&b| a.iter().map(move |&a| a * b)).collect(),
        Cross => each(&|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3]),
        Length => vec![length(a)],
        Distance => vec![length(&each(&|at| a[at] - b[at]))],
        Normalize => each(&|at| a[at] * (1.0 / length(a))),
        FaceForward => each(&|at| dot(b, c).less(0.0).select(a[at], -a[at])),
        Reflect => each(&|at| a[at] - b[at] * (dot(a, b) * 2.0)),
        Refract => {
            let (cosine, ratio) = (dot(a, b), c[0]);
            let squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            each(&|at| {
                squared.less(0.0).select(0.0, a[at] * ratio - b[at] * (ratio * cosine + squared.sqrt()))
            })
        }
        Transpose => each(&|at| a[at % (a.len() / rows) * rows + at / (a.len() / rows)]),
        Determinant => vec![determinant(a, rows)],
        Inverse => each(&|at| cofactor(a, rows, at % rows, at / rows) / determinant(a, rows)),
        Modf => [each(&|at| a[at] - a[at].trunc()), each(&|at| a[at].trunc())].concat(),
        Frexp => [each(&|at| a[at].frexp()[0]), each(&|at| a[at].frexp()[1])].concat(),
        Pack4x8snorm => pack_floats(-1.0, 127.0),
        Pack4x8unorm => pack_floats(0.0, 255.0),
        Pack2x16snorm => pack_floats(-1.0, 32_767.0),
        Pack2x16unorm => pack_floats(0.0, 65_535.0),
        Pack2x16float => pack(a.iter().map(|word| word.to_half())),
        Pack4xI8 | Pack4xU8 => pack(a.iter().copied()),
        Pack4xI8Clamp => pack(a.iter().map(|word| word.int_max(-128).int_min(127))),
        Pack4xU8Clamp => pack(a.iter().map(|word| word.unsigned_min(255))),
        Unpack4x8snorm => unpack_floats(4, true, 127.0),
        Unpack4x8unorm => unpack_floats(4, false, 255.0),
        Unpack2x16snorm => unpack_floats(2, true, 32_767.0),
        Unpack2x16unorm => unpack_floats(2, false, 65_535.0),
        Unpack2x16float => unpack(a[0], 2, false).into_iter().map(Word::half_to_float).collect(),
        Unpack4xI8 => unpack(a[0], 4, true),
        Unpack4xU8 => unpack(a[0], 4, false),
        _ => (0..a.len().max(b.len()).max(c.len()))
            .map(|at| scalar::math(function, kind, [a, b, c, d].map(|words| words[at % words.len()])))
            .collect(),
    }
}
