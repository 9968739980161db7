//! Translates branches and loops.
//!
//! A derivative needs its whole quad. So a branch or loop that has one runs for each quad in which any pixel wants it,
//! and a variable says which do. What it changes outside itself is then conditional.

use naga::ScalarKind::{Bool, Float};
use naga::{BinaryOperator, Block, DerivativeAxis, DerivativeControl, Expression, MathFunction, Statement};

use super::steps::{Node, Operation, Steps};
use super::translate::{Result, Translator, misused};
use super::writer::Value;
use crate::compiler::MAX_NESTING;
use crate::error::ShaderError;
use crate::shader::language::{Action, Meaning, Op};

/// An open branch or loop.
pub(super) struct Region {
    /// A branch's condition, or else the node that stands for a loop.
    start: std::result::Result<Value, Node>,
    /// If it runs for whole quads, the variable that says whether a pixel wants it.
    is_wanted: Option<Value>,
}

/// For each branch and loop in turn, whether it has a derivative.
pub(super) fn find_derivatives(steps: &Steps) -> Vec<bool> {
    let (mut regions, mut open) = (Vec::new(), Vec::new());
    for step in steps.iter() {
        match step.operation {
            Operation::Op(Op::If | Op::Loop, _) => {
                open.push(regions.len());
                regions.push(false);
            }
            Operation::Op(Op::End, _) => {
                if let (Some(inner), Some(&outer)) = (open.pop(), open.last()) {
                    regions[outer] |= regions[inner];
                }
            }
            Operation::Op(op, _) if !matches!(op.meaning(), Meaning::Derivative(..)) => {}
            Operation::Op(..) | Operation::Action(Action::Sample { takes_derivatives: true, .. }) => {
                open.last().into_iter().for_each(|&region| regions[region] = true)
            }
            Operation::Action(_) => {}
        }
    }
    regions
}

impl Translator<'_> {
    /// Whether a pixel wants some open regions, unless every pixel that runs them does.
    fn wants(&mut self, regions: std::ops::Range<usize>) -> Option<Value> {
        let (writer, variables) =
            (&mut self.writer, self.regions[regions].iter().filter_map(|region| region.is_wanted));
        variables.fold(None, |all, variable| {
            let wants = writer.load(variable);
            Some(all.map_or(wants, |all| writer.binary(BinaryOperator::And, all, wants)))
        })
    }

    /// Sets a variable that was declared inside this many regions.
    pub(super) fn assign(&mut self, variable: Value, depth: usize, mut value: Value) {
        if let Some(wants) = self.wants(depth.min(self.regions.len())..self.regions.len()) {
            let old = self.writer.load(variable);
            value = self.writer.select(wants, value, old);
        }
        self.writer.store(variable, value);
    }

    /// The condition for anything that shows outside the shader.
    pub(super) fn takes_effect(&mut self, unless_discarded: bool) -> Option<Value> {
        let wants = self.wants(0..self.regions.len());
        let Some(discarded) = self.discarded.filter(|_| unless_discarded) else { return wants };
        let discarded = self.writer.load(discarded);
        let is_kept = self.writer.not(discarded);
        Some(wants.map_or(is_kept, |wants| self.writer.binary(BinaryOperator::And, wants, is_kept)))
    }

    fn any_in_quad(&mut self, condition: Value) -> Value {
        let writer = &mut self.writer;
        let mut sum = writer.convert(condition, Float);
        for axis in [DerivativeAxis::X, DerivativeAxis::Y] {
            let change =
                writer.expression(Expression::Derivative { axis, ctrl: DerivativeControl::Fine, expr: sum });
            let change = writer.math(MathFunction::Abs, &[change]);
            sum = writer.binary(BinaryOperator::Add, sum, change);
        }
        writer.reinterpret(sum, Float, Bool)
    }

    /// Opens a branch on a condition, or else the loop that a node stands for.
    pub(super) fn begin_region(&mut self, mut start: std::result::Result<Value, Node>) -> Result {
        if self.regions.len() == MAX_NESTING / 2 {
            return Err(ShaderError::TooLarge {
                what: "branches and loops inside each other",
                most: MAX_NESTING / 2,
            });
        }
        let mut is_wanted = None;
        if self.has_derivatives.next() == Some(true) {
            let condition = start.unwrap_or_else(|_| self.writer.literal(1, Bool));
            is_wanted = Some(self.writer.variable(Bool, condition));
            start = start.map(|condition| self.any_in_quad(condition));
        }
        self.regions.push(Region { start, is_wanted });
        self.writer.blocks.push(Block::new());
        Ok(())
    }

    pub(super) fn end_region(&mut self) -> Result {
        let (Some(region), Some(block)) = (self.regions.pop(), self.writer.blocks.pop()) else {
            return misused();
        };
        self.writer.statement(match region.start {
            Ok(condition) => Statement::If { condition, accept: block, reject: Block::new() },
            Err(_) => Statement::Loop { body: block, continuing: Block::new(), break_if: None },
        });
        Ok(())
    }

    pub(super) fn break_if(&mut self, of_loop: Node, mut leaves: Value) -> Result {
        let innermost = self.regions.iter().rposition(|region| region.start.is_err());
        let Some(depth) = innermost.filter(|&depth| self.regions[depth].start == Err(of_loop)) else {
            return Err(ShaderError::Unsupported("a loop's exit inside another loop".into()));
        };
        let is_direct = depth + 1 == self.regions.len();
        // A pixel that is only here for its quad might never finish.
        if let Some(wants) = is_direct.then(|| self.wants(0..depth)).flatten() {
            let is_idle = self.writer.not(wants);
            leaves = self.writer.binary(BinaryOperator::InclusiveOr, leaves, is_idle);
        }
        if let Some(running) = self.regions[depth].is_wanted {
            let (was_running, stays) = (self.writer.load(running), self.writer.not(leaves));
            let runs = self.writer.binary(BinaryOperator::And, was_running, stays);
            self.assign(running, depth + 1, runs);
            if !is_direct {
                return Ok(());
            }
            let any_runs = self.any_in_quad(runs);
            leaves = self.writer.not(any_runs);
        }
        self.writer.conditional(Some(leaves), |writer| writer.statement(Statement::Break));
        Ok(())
    }
}
