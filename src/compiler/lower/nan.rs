//! Finds the operation that made a NaN. Each writes its own number into the spare bits of the NaNs that it makes,
//! and passes on those that it is given, so the number travels wherever the value does.

use naga::{BinaryOperator, Expression, Handle, ScalarKind, Span};

use super::{Lowering, Result};
use crate::compiler::code::Word;

const QUIET_NAN: u32 = 0x7fc0_0000;

/// An operation that may make a NaN.
#[derive(Clone, Debug)]
pub(crate) struct NanSource {
    pub name: String,
    pub span: Span,
}

impl NanSource {
    /// The index of the one that made a NaN, if it carries any.
    pub fn index_in(nan: f32) -> Option<usize> {
        ((nan.to_bits() & 0x3f_ffff) as usize).checked_sub(1)
    }
}

fn name_of(expression: &Expression) -> String {
    match expression {
        Expression::Binary { op: BinaryOperator::Add, .. } => "an addition".into(),
        Expression::Binary { op: BinaryOperator::Subtract, .. } => "a subtraction".into(),
        Expression::Binary { op: BinaryOperator::Multiply, .. } => "a multiplication".into(),
        Expression::Binary { .. } => "a division".into(),
        Expression::Math { fun, .. } => format!("`{fun:?}`").to_lowercase(),
        Expression::Derivative { .. } => "a derivative".into(),
        Expression::As { .. } => "a cast from bits".into(),
        _ => "a texture's value".into(),
    }
}

impl<'b> Lowering<'b, '_> {
    /// The NaN that stands for an expression, if NaNs are followed.
    fn own_nan(&mut self, expression: Handle<Expression>, name: impl FnOnce() -> String) -> Option<Word<'b>> {
        let span = self.frame().function.expressions.get_span(expression);
        let sources = self.nan_sources.as_mut()?;
        sources.push(NanSource { name: name(), span });
        Some(self.builder.word(QUIET_NAN | sources.len() as u32))
    }

    /// For a float that comes from outside.
    pub(super) fn mark_new_nan(
        &mut self,
        expression: Handle<Expression>,
        name: &str,
        word: Word<'b>,
    ) -> Word<'b> {
        self.own_nan(expression, || name.into()).map_or(word, |own| word.is_nan().select(own, word))
    }

    /// For the result of an operation.
    pub(super) fn mark_nans(
        &mut self,
        expression: Handle<Expression>,
        mut words: Vec<Word<'b>>,
        operands: &[Handle<Expression>],
    ) -> Result<Vec<Word<'b>>> {
        let operation = &self.frame().function.expressions[expression];
        let is_float = self.kind_of(expression) == ScalarKind::Float;
        let Some(own) = is_float.then(|| self.own_nan(expression, || name_of(operation))).flatten() else {
            return Ok(words);
        };
        let floats =
            Vec::from_iter(operands.iter().filter(|&&operand| self.kind_of(operand) == ScalarKind::Float));
        let floats = floats.into_iter().map(|&operand| self.words(operand)).collect::<Result<Vec<_>>>()?;
        let pass_on = |nan: Word<'b>, &operand: &Word<'b>| operand.is_nan().select(operand, nan);
        let any = floats.iter().flat_map(|words| words.iter()).fold(own, pass_on);
        for (index, word) in words.iter_mut().enumerate() {
            let nan = floats.iter().filter_map(|words| words.get(index)).fold(any, pass_on);
            *word = word.is_nan().select(nan, *word);
        }
        Ok(words)
    }
}
