//! A shader's operations, as a list that is quick to write and to compare: every draw does both.

use std::sync::Arc;

use crate::scratch::ScratchVec;
use crate::shader::language::{Action, Op};

/// A result of a step, counting from the first, or one of the draw's constants.
pub(crate) type Node = u32;
/// The bit of a node that says that it is a constant.
pub(super) const CONSTANT: Node = 1 << 31;

/// The words that a shader's varyings take. Each mask has a bit for each word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub(crate) words: usize,
    pub(crate) integers: u64,
    pub(crate) flat: u64,
    pub(crate) no_perspective: u64,
    pub(crate) centroid: u64,
    pub(crate) clip_distances: u64,
    /// A bit for each `Option` met, set if it is `Some`.
    pub(crate) present: u64,
}

/// What a shader's functions take and give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interface {
    pub varyings: Layout,
    /// How many colours the pixel function returns.
    pub outputs: usize,
    /// A bit for each of them that is an integer.
    pub integer_outputs: u8,
    /// A bit for each that it leaves out, though it returns a later one.
    pub skipped_outputs: u8,
    pub workgroup_size: [u32; 3],
    pub constants: usize,
    /// How many buffers the vertex function uses and the pixel or compute function, each with the constants.
    pub buffers: [usize; 2],
}

/// A shader's text, as a module that has no entry points. Its steps call its functions.
#[derive(Debug)]
pub(crate) struct Text {
    pub module: naga::Module,
    pub file: String,
    pub source: String,
}

/// Each has only one meaning.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Steps {
    /// Each step's header, and then its operands.
    words: ScratchVec<u32>,
    /// Those of the steps that have one, in order.
    actions: Vec<Action>,
    pub interface: Interface,
    pub text: Option<Arc<Text>>,
}

/// The code of a step that is an [`Action`]. The others are the numbers of [`Op`]s.
const ACTION: u32 = 255;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    /// With the components in each operand.
    Op(Op, usize),
    Action(Action),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step<'a> {
    pub operation: Operation,
    pub operands: &'a [Node],
    pub results: usize,
}

/// No step has more than 255 operands or results.
#[inline(always)]
pub(super) fn header(code: u32, width: usize, operands: usize, results: usize) -> u32 {
    u32::from_le_bytes([code as u8, width as u8, operands as u8, results as u8])
}

impl Steps {
    /// It tells most shaders apart, and is quicker to find than a hash.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.actions.clear();
        (self.interface, self.text) = Default::default();
    }

    #[inline(always)]
    fn push(&mut self, code: u32, width: usize, operands: &[Node], results: usize) {
        let words = self.words.extend(1 + operands.len());
        words[0] = header(code, width, operands.len(), results);
        words[1..].copy_from_slice(operands);
    }

    #[inline(always)]
    pub(super) fn push_op(&mut self, op: Op, width: usize, operands: &[Node], results: usize) {
        self.push(op as u32, width, operands, results);
    }

    /// The same for up to eight operands, two to a word. Returns how many results it has.
    #[inline(always)]
    pub(super) fn push_short_op(&mut self, header: u32, pairs: [u64; 4]) -> usize {
        let ([_, _, operands, results], words) = (header.to_le_bytes().map(usize::from), self.words.spare(9));
        words[0] = header;
        for (words, pair) in words[1..].chunks_exact_mut(2).zip(pairs) {
            words.copy_from_slice(&[pair as u32, (pair >> 32) as u32]);
        }
        self.words.advance(1 + operands);
        results
    }

    #[inline(always)]
    pub(super) fn push_action(&mut self, action: Action, operands: &[Node], results: usize) {
        self.actions.push(action);
        self.push(ACTION, 0, operands, results);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Step<'_>> {
        let (mut words, mut actions) = (&self.words[..], self.actions.iter());
        std::iter::from_fn(move || {
            let [code, width, operands, results] = words.split_off_first()?.to_le_bytes().map(usize::from);
            let operation = match Op::ALL.get(code) {
                Some(&op) => Operation::Op(op, width),
                None => Operation::Action(*actions.next()?),
            };
            Some(Step { operation, operands: words.split_off(..operands)?, results })
        })
    }

    pub(super) fn actions(&self) -> &[Action] {
        &self.actions
    }
}
