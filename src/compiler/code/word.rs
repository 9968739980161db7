//! A value with its builder, so that lane code can be written as expressions.
//!
//! The arithmetic operators take floats. Integers have methods.

use std::ops;

use super::builder::Builder;
use super::instruction::{Action, Value, Variable};
use super::op::Op;

#[derive(Clone, Copy)]
pub(crate) struct Word<'b> {
    pub builder: &'b Builder,
    pub value: Value,
}

impl PartialEq for Word<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// A word, or a number that stands for a literal.
pub(crate) trait Operand: Copy {
    fn value(self, builder: &Builder) -> Value;
}

macro_rules! operands {
    ($($type:ty => |$this:ident, $builder:pat_param| $value:expr;)*) => {$(
        impl Operand for $type {
            fn value(self, $builder: &Builder) -> Value {
                let $this = self;
                $value
            }
        }
    )*};
}

operands! {
    Word<'_> => |word, _| word.value;
    Value => |value, _| value;
    f32 => |number, builder| builder.literal(number.to_bits());
    u32 => |number, builder| builder.literal(number);
    i32 => |number, builder| builder.literal(number as u32);
    bool => |holds, builder| builder.literal(u32::from(holds).wrapping_neg());
}

impl Builder {
    pub fn word(&self, operand: impl Operand) -> Word<'_> {
        Word { builder: self, value: operand.value(self) }
    }

    pub fn instruction<'b>(&'b self, action: Action, operands: &[Word<'b>]) -> Word<'b> {
        self.word(self.emit(action, &Vec::from_iter(operands.iter().map(|operand| operand.value))))
    }

    /// A row that the caller fills, counting four to a register.
    pub fn input(&self, row: usize) -> Word<'_> {
        self.instruction(Action::Input(row as u32), &[])
    }

    pub fn get(&self, variable: Variable) -> Word<'_> {
        self.instruction(Action::Get(variable), &[])
    }

    pub fn set(&self, variable: Variable, value: Word<'_>) {
        self.emit(Action::Set(variable), &[value.value]);
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl<R: Operand> ops::$trait<R> for Word<'_> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.binary(Op::$op, other)
            }
        }

        impl<'b> ops::$trait<Word<'b>> for f32 {
            type Output = Word<'b>;

            fn $method(self, other: Word<'b>) -> Word<'b> {
                other.with(self).binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
}

impl ops::Neg for Word<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self ^ i32::MIN
    }
}

impl ops::Not for Word<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ true
    }
}

macro_rules! methods {
    ($($unary:ident $unary_op:ident,)*; $($binary:ident $binary_op:ident,)*; $($shift:ident $shift_op:ident,)*) => {
        $(pub fn $unary(self) -> Self {
            self.unary(Op::$unary_op)
        })*

        $(pub fn $binary(self, other: impl Operand) -> Self {
            self.binary(Op::$binary_op, other)
        })*

        $(pub fn $shift(self, count: impl Operand) -> Self {
            self.binary(Op::$shift_op, self.with(count) & 31)
        })*
    };
}

impl Word<'_> {
    /// Another word of the same builder.
    pub fn with(self, operand: impl Operand) -> Self {
        self.builder.word(operand)
    }

    pub fn as_literal(self) -> Option<u32> {
        self.builder.as_literal(self.value)
    }

    pub fn unary(self, op: Op) -> Self {
        self.with(self.builder.apply(op, &[self.value]))
    }

    pub fn binary(self, op: Op, other: impl Operand) -> Self {
        self.with(self.builder.apply(op, &[self.value, other.value(self.builder)]))
    }

    pub fn select(self, then: impl Operand, otherwise: impl Operand) -> Self {
        let builder = self.builder;
        self.with(builder.apply(Op::Select, &[self.value, otherwise.value(builder), then.value(builder)]))
    }

    methods! {
        sqrt Sqrt, floor Floor, ceil Ceil, trunc Trunc, round Round, signed_to_float ToFloat,;
        less Less, at_most LessEqual, equals Equal, min_or_second Min, max_or_second Max,
        int_add IntAdd, int_sub IntSubtract, int_mul IntMultiply, int_min IntMin, int_max IntMax,
        unsigned_min UnsignedMin, int_greater IntGreater, int_equals IntEqual,;
        shift_left ShiftLeft, shift_right ShiftRight, shift_right_unsigned ShiftRightUnsigned,
    }

    pub fn greater(self, other: impl Operand) -> Self {
        self.with(other).less(self)
    }

    pub fn at_least(self, other: impl Operand) -> Self {
        self.with(other).at_most(self)
    }

    pub fn int_less(self, other: impl Operand) -> Self {
        self.with(other).int_greater(self)
    }
}
