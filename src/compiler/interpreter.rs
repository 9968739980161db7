//! Runs kernels on any processor, each operation over the whole batch.

use crate::compiler::code::{Op, RowStride, vectors_of};
use crate::compiler::plan::{Kernel, Node, Operand, Place, first_row};
use crate::simd::{Cpu, I32, Isa, Row, dispatch};

pub(super) struct Interpreted {
    uniform: Vec<Node>,
    /// With places for all operands, and one for each result.
    varying: Vec<(Node, usize)>,
    stride: usize,
    /// The registers that it needs, with those for its own results.
    pub register_count: usize,
}

impl Interpreted {
    /// `stride` is the vectors from one register to the next.
    pub fn new(kernel: &Kernel, first_register: usize, stride: usize) -> Self {
        let mut last_uses = vec![0; kernel.varying.len()];
        for (index, node) in kernel.varying.iter().enumerate() {
            node.sources().for_each(|source| last_uses[source] = index);
        }
        let (mut varying, mut free, mut end) = (Vec::<(Node, usize)>::new(), Vec::new(), first_register * 4);
        for (index, &(mut node)) in kernel.varying.iter().enumerate() {
            for operand in node.operands_mut() {
                if let Operand::Node(source) = *operand {
                    *operand = Operand::Place(Place::Row(varying[source].1));
                    if last_uses[source] == index && !free.contains(&varying[source].1) {
                        free.push(varying[source].1);
                    }
                }
            }
            let row = match node {
                Node::Apply(..) => free.pop().unwrap_or_else(|| {
                    end += 1;
                    end - 1
                }),
                Node::Store(Place::Row(row), _) => row,
                _ => 0,
            };
            varying.push((node, row));
        }
        Self { uniform: kernel.uniform.clone(), varying, stride, register_count: end.div_ceil(4) }
    }

    /// Returns the vectors that pass its test. It overwrites the last three rows.
    pub fn run(
        &self,
        cpu: Cpu,
        rows: &mut [Row],
        table: &mut [u32],
        results: &mut Vec<u32>,
        vectors: u64,
    ) -> u64 {
        results.clear();
        for node in &self.uniform {
            let mut operands = [0; 3];
            for (word, operand) in operands.iter_mut().zip(node.operands()) {
                *word = match *operand {
                    Operand::Node(index) => results[index],
                    Operand::Place(Place::Uniform(at) | Place::Row(at)) => table[at],
                };
            }
            if let Node::Store(Place::Uniform(at), _) = *node {
                table[at] = operands[0];
            }
            results.push(if let Node::Apply(op, _) = node { op.evaluate(operands) } else { 0 });
        }
        dispatch!(cpu, S => self.run_varying::<S>(rows, table, vectors))
    }

    #[inline(always)]
    fn run_varying<S: Isa>(&self, rows: &mut [Row], table: &[u32], vectors: u64) -> u64 {
        let mut passed = 0;
        for (node, result) in &self.varying {
            let mut operands = [RowStride::default(); 3];
            for (index, operand) in node.operands().iter().enumerate() {
                operands[index] = match *operand {
                    Operand::Place(Place::Row(row)) => RowStride(first_row(row, self.stride), 4),
                    Operand::Place(Place::Uniform(at)) | Operand::Node(at) => {
                        let spare = rows.len() - 1 - index;
                        rows[spare] = I32::<S>::splat(table[at] as i32).row();
                        RowStride(spare, 0)
                    }
                };
            }
            let op = match *node {
                Node::Apply(op, _) => op,
                Node::Store(..) => Op::Move,
                Node::Test(_) => {
                    for vector in vectors_of(vectors) {
                        passed |=
                            u64::from(rows[operands[0].0 + operands[0].1 * vector].int::<S>().signs() != 0)
                                << vector;
                    }
                    continue;
                }
            };
            op.run::<S>(rows, operands, RowStride(first_row(*result, self.stride), 4), vectors);
        }
        passed
    }
}
