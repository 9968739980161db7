//! A shader's operations, as a list that is quick to write and to compare: every draw does both.

use super::Binding;
use crate::shader::backend::{Kind, Op};
use crate::texture::LodMode;

/// A step's place in its tape, which stands for its result.
pub(crate) type Node = u32;

/// An operand that a step does not have.
pub(crate) const NONE: Node = Node::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub action: Action,
    pub operands: [Node; 3],
}

/// What a step does. Its operands, if any, are given in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// One of the tape's constants.
    Constant(Kind, u32),
    Apply(Op),
    VertexId,
    InstanceId,
    /// A component of the pixel's position.
    Position(u8),
    IsFrontFacing,
    /// A word of the varyings.
    Varying(u8),
    /// A buffer's word (start, index): the one at `start + index * stride + word`.
    Read {
        buffer: u32,
        stride: u32,
        word: u8,
    },
    /// A vector of its operands.
    Vector,
    /// A longer vector (vector, w).
    Extend,
    /// A component (vector).
    Channel(u8),
    /// A filtered read (coordinates, bias or level or reference or change across, change down).
    Sample {
        texture: Binding,
        sampler: u32,
        lod_mode: LodMode,
        gathers: Option<u8>,
        offset: [i8; 3],
    },
    /// An unfiltered one (x and y and layer, level or sample).
    Load(Binding),
    /// Declares an integer that a loop changes (its first value).
    Variable,
    /// Its value now (variable).
    Get,
    /// (variable, value)
    Set,
    Loop,
    /// (mask)
    BreakUnless,
    EndLoop,
    /// (mask)
    Discard,
    /// (mask, depth)
    SetDepth,
    /// (value)
    SetPosition(u8),
    /// (bits)
    SetVarying(u8),
    /// Ends the vertex function, and starts the pixel function.
    Rasterize,
    /// (value)
    SetColor {
        target: u8,
        channel: u8,
    },
}

impl Action {
    pub fn takes_derivatives(self) -> bool {
        matches!(
            self,
            Self::Apply(Op::ddx | Op::ddy | Op::ddx_fine | Op::ddy_fine)
                | Self::Sample { lod_mode: LodMode::Implicit | LodMode::Bias, .. }
        )
    }
}

/// Steps, each as a code and its operands. Nearly all are operations and constants, which need no more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Steps {
    codes: Vec<[u32; 4]>,
    /// The other actions, in order.
    rare: Vec<Action>,
}

// The codes below the first of these are operations.
const FIRST_CONSTANT: u32 = 256;
const RARE: u32 = u32::MAX;

impl Steps {
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub(super) fn clear(&mut self) {
        self.codes.clear();
        self.rare.clear();
    }

    #[inline(always)]
    fn push_code(&mut self, code: u32, operands: &[Node]) -> Node {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(NONE);
        self.codes.push([code, operand(0), operand(1), operand(2)]);
        self.codes.len() as Node - 1
    }

    #[inline(always)]
    pub(super) fn push_operation(&mut self, op: Op, operands: &[Node]) -> Node {
        self.push_code(op as u32, operands)
    }

    #[inline(always)]
    pub(super) fn push_constant(&mut self, kind: Kind) -> Node {
        self.push_code(FIRST_CONSTANT + kind as u32, &[])
    }

    pub(super) fn push(&mut self, action: Action, operands: &[Node]) -> Node {
        self.rare.push(action);
        self.push_code(RARE, operands)
    }

    pub fn unpack(&self) -> Vec<Step> {
        let (mut rare, mut slots) = (self.rare.iter(), 0..);
        let step = |&[code, a, b, c]: &[u32; 4]| {
            let action = match code {
                RARE => rare.next().copied(),
                FIRST_CONSTANT.. => slots.next().map(|slot| {
                    Action::Constant([Kind::F, Kind::I, Kind::M][(code - FIRST_CONSTANT) as usize], slot)
                }),
                _ => Some(Action::Apply(Op::ALL[code as usize])),
            };
            Step { action: action.expect("each was listed"), operands: [a, b, c] }
        };
        self.codes.iter().map(step).collect()
    }
}
