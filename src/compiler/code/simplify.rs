//! Folds constants and applies identities. None changes a result, apart from a NaN's bits.

use super::builder::Builder;
use super::instruction::{Action, Address, Buffer, Query, Value};
use super::op::Op::{self, *};

const ONE: u32 = 1f32.to_bits();
const ALL: u32 = u32::MAX;

impl Builder {
    pub fn literal(&self, bits: u32) -> Value {
        self.emit(Action::Literal(bits), &[])
    }

    pub fn as_literal(&self, value: Value) -> Option<u32> {
        if let Action::Literal(bits) = self.action(value) { Some(bits) } else { None }
    }

    /// The operands of a value, if this operation made it.
    fn operands_of(&self, value: Value, op: Op) -> Option<[Value; 3]> {
        (self.action(value) == Action::Apply(op))
            .then(|| [0, 1, 2].map(|index| self.operand(value, index.min(op.operand_count() - 1))))
    }

    /// The other operand and the literal, if this operation made a value from those.
    fn with_literal(&self, value: Value, op: Op) -> Option<(Value, u32)> {
        let [a, b, _] = self.operands_of(value, op)?;
        Some((a, self.as_literal(b)?))
    }

    /// The value whose complement this is.
    pub fn complemented(&self, value: Value) -> Option<Value> {
        self.with_literal(value, Xor).filter(|(_, bits)| *bits == ALL).map(|(operand, _)| operand)
    }

    pub fn apply(&self, op: Op, operands: &[Value]) -> Value {
        let [mut a, mut b, c] = [0, 1, 2].map(|index| operands[index.min(operands.len() - 1)]);
        if let [Some(a), Some(b), Some(c)] = [a, b, c].map(|operand| self.as_literal(operand)) {
            return self.literal(op.evaluate([a, b, c]));
        }
        // Literals go last.
        if op.is_commutative() && (self.as_literal(a).is_some(), a) > (self.as_literal(b).is_some(), b) {
            (a, b) = (b, a);
        }
        let simpler = if op == Select { self.simplify_select(a, c, b) } else { self.simplify(op, a, b) };
        simpler.unwrap_or_else(|| self.emit(Action::Apply(op), &[a, b, c][..op.operand_count()]))
    }

    fn simplify(&self, op: Op, a: Value, b: Value) -> Option<Value> {
        let with = |op: Op, a: Value, bits: u32| self.apply(op, &[a, self.literal(bits)]);
        Some(match (op, self.as_literal(b)) {
            (Multiply | Divide, Some(ONE))
            | (Subtract | IntAdd | Or | Xor, Some(0))
            | (IntMultiply, Some(1))
            | (And | UnsignedMin, Some(ALL))
            | (ShiftLeftBy(0) | ShiftRightBy(0) | ShiftRightUnsignedBy(0), _) => a,
            (And | AndNot | IntMultiply, Some(0)) | (Or, Some(ALL)) => b,
            (And | Or, _) if a == b => a,
            (Xor | AndNot | IntSubtract, _) if a == b => self.literal(0),
            (AndNot, Some(ALL)) => with(Xor, a, ALL),
            (IntSubtract, Some(bits)) => with(IntAdd, a, bits.wrapping_neg()),
            (IntMultiply, Some(bits)) if bits.is_power_of_two() => {
                self.apply(ShiftLeftBy(bits.ilog2() as u8), &[a])
            }
            (ShiftLeft, Some(count)) => self.apply(ShiftLeftBy(count as u8), &[a]),
            (ShiftRight, Some(count)) => self.apply(ShiftRightBy(count as u8), &[a]),
            (ShiftRightUnsigned, Some(count)) => self.apply(ShiftRightUnsignedBy(count as u8), &[a]),
            // A power of two whose reciprocal is one too.
            (Divide, Some(bits)) if bits << 9 == 0 && (1..254).contains(&(bits >> 23 & 255)) => {
                with(Multiply, a, f32::from_bits(bits).recip().to_bits())
            }
            (IntAdd | IntMultiply | And | Or | Xor, Some(bits)) => {
                let (operand, earlier) = self.with_literal(a, op)?;
                with(op, operand, op.evaluate([earlier, bits, 0]))
            }
            (And, _) => match (self.complemented(a), self.complemented(b)) {
                (Some(a), _) => self.apply(AndNot, &[a, b]),
                (_, Some(b)) => self.apply(AndNot, &[b, a]),
                _ => return None,
            },
            (AndNot, _) => match self.as_literal(a) {
                Some(bits) => with(And, b, !bits),
                None => self.apply(And, &[self.complemented(a)?, b]),
            },
            _ => return None,
        })
    }

    fn simplify_select(&self, mask: Value, then: Value, otherwise: Value) -> Option<Value> {
        let select = |mask, then, otherwise| self.apply(Select, &[mask, otherwise, then]);
        let on_same_mask = |value| self.operands_of(value, Select).filter(|operands| operands[0] == mask);
        if let Some(mask) = self.complemented(mask) {
            return Some(select(mask, otherwise, then));
        }
        if let Some([_, _, then]) = on_same_mask(then) {
            return Some(select(mask, then, otherwise));
        }
        if let Some([_, otherwise, _]) = on_same_mask(otherwise) {
            return Some(select(mask, then, otherwise));
        }
        let compared = self.operands_of(mask, Less).map(|[a, b, _]| (a, b));
        Some(match [mask, then, otherwise].map(|operand| self.as_literal(operand)) {
            [Some(0), ..] => otherwise,
            [Some(_), ..] => then,
            _ if then == otherwise => then,
            _ if compared == Some((then, otherwise)) => self.apply(Min, &[then, otherwise]),
            _ if compared == Some((otherwise, then)) => self.apply(Max, &[then, otherwise]),
            [_, _, Some(0)] => self.apply(And, &[mask, then]),
            [_, Some(0), _] => self.apply(AndNot, &[mask, otherwise]),
            [_, Some(ALL), _] => self.apply(Or, &[mask, otherwise]),
            _ => return None,
        })
    }

    /// Takes what is constant out of an index, and puts it in the address.
    pub fn split_address(&self, mut address: Address, mut index: Value) -> (Address, Value) {
        loop {
            let (operand, factor, term) = if let Some((operand, term)) = self.with_literal(index, IntAdd) {
                (operand, 1, term)
            } else if let Some((operand, factor)) = self.with_literal(index, IntMultiply) {
                (operand, factor, 0)
            } else if let Action::Apply(ShiftLeftBy(count)) = self.action(index) {
                (self.operand(index, 0), 1 << count, 0)
            } else if let Some(term @ 1..) = self.as_literal(index) {
                (self.literal(0), 1, term)
            } else {
                return (address, index);
            };
            address.offset = address.offset.wrapping_add(term.wrapping_mul(address.stride));
            (address.stride, index) = (address.stride.wrapping_mul(factor), operand);
        }
    }

    pub fn load(&self, address: Address, index: Value) -> Value {
        match self.split_address(address, index) {
            (Address { buffer: Buffer::ReadOnly(buffer), offset, .. }, index)
                if self.as_literal(index).is_some() =>
            {
                self.emit(Action::Query(Query::Word { buffer, offset }), &[])
            }
            (address, index) => self.emit(Action::Load(address), &[index]),
        }
    }

    /// Whether a float can be seen not to be NaN, within a few steps.
    pub fn is_number(&self, value: Value) -> bool {
        self.holds_within(value, 4, &|action, holds| match action {
            Action::Literal(bits) => !f32::from_bits(bits).is_nan(),
            Action::Apply(ToFloat) => true,
            Action::Apply(Min | Max) => holds(1),
            Action::Apply(Select) => holds(1) && holds(2),
            _ => false,
        })
    }

    /// The same for an integer's top bit being clear.
    pub fn is_positive(&self, value: Value) -> bool {
        self.holds_within(value, 4, &|action, holds| match action {
            Action::Literal(bits) => bits >> 31 == 0,
            Action::Apply(ShiftRightUnsignedBy(_)) | Action::Query(Query::TextureSize { .. }) => true,
            Action::Apply(And | UnsignedMin | IntMax) => holds(0) || holds(1),
            Action::Apply(Or | Xor) => holds(0) && holds(1),
            Action::Apply(ShiftRightUnsigned) => holds(0),
            _ => false,
        })
    }

    fn holds_within(
        &self,
        value: Value,
        steps: u32,
        rule: &impl Fn(Action, &dyn Fn(usize) -> bool) -> bool,
    ) -> bool {
        rule(self.action(value), &|operand| {
            steps > 0 && self.holds_within(self.operand(value, operand), steps - 1, rule)
        })
    }
}
