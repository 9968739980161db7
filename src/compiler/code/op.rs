//! The primitive operations. This table defines their results; generated code must give the same bits.

use crate::simd::{Baseline, I32, Isa, Row};

/// The indices of a set of vectors, lowest first.
#[inline(always)]
pub(crate) fn vectors_of(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// A row for each vector: the first, and the distance to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowStride(pub usize, pub usize);

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $(($immediate:ident))? [$($operand:ident),*] $latency:literal = $result:expr;)*) => {
        /// An operation within the lanes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Op {
            $($(#[$doc])* $name $((operations!(@byte $immediate)))?),*
        }

        impl Op {
            pub fn operand_count(self) -> usize {
                match self {
                    $(Self::$name { .. } => [$(stringify!($operand)),*].len()),*
                }
            }

            /// About how many cycles pass before its result can be used.
            pub fn latency(self) -> u32 {
                match self {
                    $(Self::$name { .. } => $latency),*
                }
            }

            /// Runs it on some vectors.
            #[inline(always)]
            pub fn run<S: Isa>(self, rows: &mut [Row], operands: [RowStride; 3], result: RowStride, vectors: u64) {
                match self {
                    $(Self::$name $(($immediate))? => {
                        let [$($operand,)* ..] = operands;
                        for vector in vectors_of(vectors) {
                            $(let $operand = rows[$operand.0 + $operand.1 * vector].int::<S>();)*
                            rows[result.0 + result.1 * vector] = $result.row();
                        }
                    })*
                }
            }
        }
    };
    (@byte $immediate:ident) => { u8 };
}

operations! {
    Move[a] 0 = a;
    Add[a, b] 3 = a.as_float() + b.as_float();
    Subtract[a, b] 3 = a.as_float() - b.as_float();
    Multiply[a, b] 3 = a.as_float() * b.as_float();
    Divide[a, b] 13 = a.as_float() / b.as_float();
    /// `a < b ? a : b`
    Min[a, b] 2 = a.as_float().min(b.as_float());
    /// `a > b ? a : b`
    Max[a, b] 2 = a.as_float().max(b.as_float());
    Sqrt[a] 17 = a.as_float().sqrt();
    Floor[a] 4 = a.as_float().floor();
    Ceil[a] 4 = a.as_float().ceil();
    Trunc[a] 4 = a.as_float().trunc();
    Round[a] 4 = a.as_float().round();
    Less[a, b] 2 = a.as_float().lt(b.as_float()).to_int();
    LessEqual[a, b] 2 = a.as_float().le(b.as_float()).to_int();
    Equal[a, b] 2 = a.as_float().eq(b.as_float()).to_int();
    /// Only for what fits in an `i32`.
    ToInt[a] 4 = a.as_float().to_int();
    ToFloat[a] 4 = a.to_float();
    IntAdd[a, b] 1 = a + b;
    IntSubtract[a, b] 1 = a - b;
    IntMultiply[a, b] 4 = a * b;
    IntMin[a, b] 1 = a.min(b);
    IntMax[a, b] 1 = a.max(b);
    UnsignedMin[a, b] 1 = a.min_unsigned(b);
    IntGreater[a, b] 1 = a.gt(b).to_int();
    IntEqual[a, b] 1 = a.eq(b).to_int();
    And[a, b] 1 = a & b;
    /// `!a & b`
    AndNot[a, b] 1 = (a ^ -1) & b;
    Or[a, b] 1 = a | b;
    Xor[a, b] 1 = a ^ b;
    /// Counts, here and below, are under 32.
    ShiftLeft[a, b] 1 = a.shl_each(b);
    ShiftRight[a, b] 1 = a.shr_each(b);
    ShiftRightUnsigned[a, b] 1 = a.shr_unsigned_each(b);
    ShiftLeftBy(count)[a] 1 = a << u32::from(count);
    ShiftRightBy(count)[a] 1 = a >> u32::from(count);
    ShiftRightUnsignedBy(count)[a] 1 = a.shr_unsigned(count.into());
    Select[mask, otherwise, then] 1 = otherwise ^ (otherwise ^ then) & mask;
    /// Rearranges each quad, in one of the orders that derivatives need: see [`I32::shuffle`].
    Shuffle(order)[a] 2 = shuffle(a, order);
}

#[inline(always)]
fn shuffle<S: Isa>(value: I32<S>, order: u8) -> I32<S> {
    match order {
        0x00 => value.within_quads::<0x00>(),
        0x55 => value.within_quads::<0x55>(),
        0xaa => value.within_quads::<0xaa>(),
        0xa0 => value.within_quads::<0xa0>(),
        0xf5 => value.within_quads::<0xf5>(),
        0x44 => value.within_quads::<0x44>(),
        _ => value.within_quads::<0xee>(),
    }
}

impl Op {
    /// Its result where all lanes are equal.
    pub fn evaluate(self, operands: [u32; 3]) -> u32 {
        let mut rows = operands.map(|operand| Row([operand; _]));
        self.run::<Baseline>(&mut rows, [0, 1, 2].map(|row| RowStride(row, 0)), RowStride(0, 0), 1);
        rows[0].0[0]
    }

    /// A NaN's bits may depend on the order, but nothing can see those.
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(
            self,
            Add | Multiply
                | Equal
                | IntAdd
                | IntMultiply
                | IntMin
                | IntMax
                | UnsignedMin
                | IntEqual
                | And
                | Or
                | Xor
        )
    }
}
