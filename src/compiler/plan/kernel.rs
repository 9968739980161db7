//! A straight run of arithmetic, as both back ends take it.

use crate::compiler::code::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// A word of the table.
    Uniform(usize),
    /// Counting four to a register.
    Row(usize),
}

/// Where a [`Place::Row`] is for the first vector, if registers start `stride` vectors apart.
#[inline(always)]
pub(crate) fn first_row(row: usize, stride: usize) -> usize {
    row / 4 * 4 * stride + row % 4
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// The result of the node at this index.
    Node(usize),
    Place(Place),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    /// Only as many operands count as the operation takes.
    Apply(Op, [Operand; 3]),
    /// Of another node's result. No later node reads what the place held before.
    Store(Place, Operand),
    /// A vector passes if a lane of this mask is set.
    Test(Operand),
}

impl Node {
    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Apply(op, operands) => &operands[..op.operand_count()],
            Self::Store(_, operand) | Self::Test(operand) => std::slice::from_ref(operand),
        }
    }

    /// The nodes whose results it takes.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.operands()
            .iter()
            .filter_map(|operand| if let Operand::Node(index) = *operand { Some(index) } else { None })
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        match self {
            Self::Apply(op, operands) => &mut operands[..op.operand_count()],
            Self::Store(_, operand) | Self::Test(operand) => std::slice::from_mut(operand),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    /// These run once, first.
    pub uniform: Vec<Node>,
    /// These run for each vector.
    pub varying: Vec<Node>,
}
