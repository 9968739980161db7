//! naga's operators and functions on single numbers.

use std::f32::consts::PI;

use naga::ScalarKind::{Bool, Float, Sint, Uint};
use naga::{BinaryOperator, MathFunction, ScalarKind, UnaryOperator};

use crate::compiler::code::Word;

pub(crate) fn unary(op: UnaryOperator, kind: ScalarKind, word: Word<'_>) -> Word<'_> {
    match (op, kind) {
        (UnaryOperator::Negate, Float) => -word,
        (UnaryOperator::Negate, _) => word.int_negated(),
        _ => !word,
    }
}

pub(crate) fn binary<'b>(op: BinaryOperator, kind: ScalarKind, a: Word<'b>, b: Word<'b>) -> Word<'b> {
    use BinaryOperator::*;
    match (op, kind) {
        (Add, Float) => a + b,
        (Subtract, Float) => a - b,
        (Multiply, Float) => a * b,
        (Divide, Float) => a / b,
        (Modulo, Float) => a - (a / b).trunc() * b,
        (Equal, Float) => a.equals(b),
        (Less, Float) => a.less(b),
        (LessEqual, Float) => a.at_most(b),
        (Add, _) => a.int_add(b),
        (Subtract, _) => a.int_sub(b),
        (Multiply, _) => a.int_mul(b),
        (Divide | Modulo, Sint) => a.signed_divide(b)[usize::from(op == Modulo)],
        (Divide | Modulo, _) => a.unsigned_divide(b)[usize::from(op == Modulo)],
        (Equal, _) => a.int_equals(b),
        (Less, Sint) => a.int_less(b),
        (Less, _) => !b.unsigned_at_most(a),
        (LessEqual, Sint) => !a.int_greater(b),
        (LessEqual, _) => a.unsigned_at_most(b),
        (NotEqual, _) => !binary(Equal, kind, a, b),
        (Greater, _) => binary(Less, kind, b, a),
        (GreaterEqual, _) => binary(LessEqual, kind, b, a),
        (And | LogicalAnd, _) => a & b,
        (InclusiveOr | LogicalOr, _) => a | b,
        (ExclusiveOr, _) => a ^ b,
        (ShiftLeft, _) => a.shift_left(b),
        (ShiftRight, Sint) => a.shift_right(b),
        (ShiftRight, _) => a.shift_right_unsigned(b),
    }
}

/// Converts a number, or else only reads its bits another way.
pub(crate) fn cast(from: ScalarKind, to: ScalarKind, converts: bool, word: Word<'_>) -> Word<'_> {
    match (from, to) {
        _ if from == to => word,
        (Float, _) if !converts => word.canonical(),
        _ if !converts => word,
        (Float, Sint) => word.to_signed(),
        (Float, Uint) => word.to_unsigned(),
        (Sint, Float) => word.signed_to_float(),
        (Uint, Float) => word.unsigned_to_float(),
        (Bool, Float) => word & 1.0,
        (Bool, _) => word & 1,
        (_, Bool) => binary(BinaryOperator::NotEqual, from, word, word.with(0)),
        _ => word,
    }
}

/// A function that works on each component alone. Operands that it does not take are ignored.
pub(crate) fn math<'b>(function: MathFunction, kind: ScalarKind, [a, b, c, d]: [Word<'b>; 4]) -> Word<'b> {
    use MathFunction::*;
    let with = |function, a, b| math(function, kind, [a, b, c, d]);
    match (function, kind) {
        (Abs, Float) => a.abs(),
        (Abs, Sint) => a.int_abs(),
        (Abs, _) => a,
        (Min, Float) => a.min(b),
        (Min, Sint) => a.int_min(b),
        (Min, _) => a.unsigned_min(b),
        (Max, Float) => a.max(b),
        (Max, Sint) => a.int_max(b),
        (Max, _) => a.unsigned_max(b),
        (Clamp, _) => with(Min, with(Max, a, b), c),
        (Saturate, _) => a.clamp(0.0, 1.0),
        (Sign, Float) => a.sign(),
        (Sign, _) => a.int_max(-1).int_min(1),
        (Cos, _) => a.cos(),
        (Sin, _) => a.sin(),
        (Tan, _) => a.sin() / a.cos(),
        (Cosh, _) => a.cosh(),
        (Sinh, _) => a.sinh(),
        (Tanh, _) => a.tanh(),
        (Acos, _) => a.cathetus().atan2(a),
        (Asin, _) => a.atan2(a.cathetus()),
        (Atan, _) => a.atan2(a.with(1.0)),
        (Atan2, _) => a.atan2(b),
        (Asinh, _) => a.asinh(),
        (Acosh, _) => a.acosh(),
        (Atanh, _) => a.atanh(),
        (Radians, _) => a * (PI / 180.0),
        (Degrees, _) => a * (180.0 / PI),
        (Ceil, _) => a.ceil(),
        (Floor, _) => a.floor(),
        (Round, _) => a.round(),
        (Trunc, _) => a.trunc(),
        (Fract, _) => a - a.floor(),
        (Ldexp, _) => a.ldexp(b),
        (Exp, _) => a.exp(),
        (Exp2, _) => a.exp2(),
        (Log, _) => a.log(),
        (Log2, _) => a.log2(),
        (Pow, _) => a.pow(b),
        (Fma, _) => a * b + c,
        (Mix, _) => a.lerp(b, c),
        (Step, _) => a.at_most(b) & 1.0,
        (SmoothStep, _) => c.smoothstep(a, b),
        (Sqrt, _) => a.sqrt(),
        (InverseSqrt, _) => 1.0 / a.sqrt(),
        (QuantizeToF16, _) => a.to_half().half_to_float(),
        (CountTrailingZeros, _) => a.lowest_bit().unsigned_min(32),
        (CountLeadingZeros, _) => a.with(31).int_sub(a.highest_bit()),
        (CountOneBits, _) => a.count_ones(),
        (ReverseBits, _) => a.reverse_bits(),
        (ExtractBits, _) => a.extract_bits(b, c, kind == Sint),
        (InsertBits, _) => a.insert_bits(b, c, d),
        (FirstTrailingBit, _) => a.lowest_bit(),
        (FirstLeadingBit, Sint) => (a ^ a.shift_right(31)).highest_bit(),
        (FirstLeadingBit, _) => a.highest_bit(),
        _ => unreachable!("{function:?} works on whole vectors"),
    }
}
