//! Expressions, as the scalars of their values.

use std::rc::Rc;

use naga::{
    Arena, BinaryOperator, DerivativeAxis, DerivativeControl, Expression, Handle, Literal,
    RelationalFunction, ScalarKind, TypeInner,
};

use super::intrinsics::{dot, math};
use super::memory::Pointer;
use super::types::Layout;
use super::{Lowered, Lowering, Result, scalar, unsupported};
use crate::compiler::code::Word;

type Words<'b> = Rc<[Word<'b>]>;

impl<'b> Lowering<'b, '_> {
    pub(super) fn define(&mut self, expression: Option<Handle<Expression>>, words: Vec<Word<'b>>) {
        if let (Some(expression), Some(call)) = (expression, self.calls.last_mut()) {
            call.expressions[expression.index()] = Some(Lowered::Words(words.into()));
        }
    }

    /// An expression's value. It is worked out when it is first asked for, which is where it is emitted.
    pub(super) fn value(&mut self, expression: Handle<Expression>) -> Result<Lowered<'b>> {
        if let Some(known) = &self.frame().expressions[expression.index()] {
            return Ok(known.clone());
        }
        let value = self.evaluate(expression)?;
        self.calls.last_mut().expect("a function is being lowered").expressions[expression.index()] =
            Some(value.clone());
        Ok(value)
    }

    pub(super) fn words(&mut self, expression: Handle<Expression>) -> Result<Words<'b>> {
        let Lowered::Words(words) = self.value(expression)? else {
            return unsupported("a resource as a value");
        };
        Ok(words)
    }

    pub(super) fn word(&mut self, expression: Handle<Expression>) -> Result<Word<'b>> {
        Ok(self.words(expression)?[0])
    }

    pub(super) fn pointer(&mut self, expression: Handle<Expression>) -> Result<Pointer<'b>> {
        let Lowered::Pointer(pointer) = self.value(expression)? else {
            return unsupported("arrays of resources");
        };
        Ok(pointer)
    }

    pub(super) fn kind_of(&self, expression: Handle<Expression>) -> ScalarKind {
        self.type_of(expression).scalar_kind().unwrap_or(ScalarKind::Uint)
    }

    /// One of the module's own expressions.
    pub(super) fn constant(&mut self, expression: Handle<Expression>) -> Result<Words<'b>> {
        if let Some(known) = self.constants.get(&expression) {
            return Ok(known.clone());
        }
        let words = self.construct(&self.source.module.global_expressions, expression, Self::constant)?;
        self.constants.insert(expression, words.clone());
        Ok(words)
    }

    /// The expressions that constants are made of.
    fn construct(
        &mut self,
        arena: &Arena<Expression>,
        expression: Handle<Expression>,
        part: fn(&mut Self, Handle<Expression>) -> Result<Words<'b>>,
    ) -> Result<Words<'b>> {
        let builder = self.builder;
        Ok(match arena[expression] {
            Expression::Literal(Literal::F32(number)) => [builder.word(number)].into(),
            Expression::Literal(Literal::I32(number)) => [builder.word(number)].into(),
            Expression::Literal(Literal::U32(number)) => [builder.word(number)].into(),
            Expression::Literal(Literal::Bool(holds)) => [builder.word(holds)].into(),
            Expression::Constant(constant) => self.constant(self.source.module.constants[constant].init)?,
            Expression::ZeroValue(ty) => {
                self.spend(self.sizes[ty.index()] as usize)?;
                vec![builder.word(0); self.sizes[ty.index()] as usize].into()
            }
            Expression::Compose { ty, ref components } => {
                self.spend(self.sizes[ty.index()] as usize)?;
                components
                    .iter()
                    .map(|&component| part(self, component))
                    .collect::<Result<Vec<_>>>()?
                    .concat()
                    .into()
            }
            Expression::Splat { size, value } => part(self, value)?.repeat(size as usize).into(),
            _ => return unsupported("subgroups, ray tracing or numbers that are not 32 bits wide"),
        })
    }

    fn evaluate(&mut self, expression: Handle<Expression>) -> Result<Lowered<'b>> {
        self.spend(0)?;
        let expressions = &self.frame().function.expressions;
        let words = match expressions[expression] {
            Expression::FunctionArgument(index) => return Ok(self.frame().arguments[index as usize].clone()),
            Expression::LocalVariable(local) => {
                return Ok(Lowered::Pointer(self.frame().locals[local.index()].clone()));
            }
            Expression::GlobalVariable(global) => {
                let pointer = self.globals.get(&global).cloned().map(Lowered::Pointer);
                let resource = self.source.resources[global.index()].map(Lowered::Resource);
                // Only `_ = &variable` can name one that the function does not use.
                return Ok(pointer.or(resource).unwrap_or(Lowered::Words([].into())));
            }
            Expression::Access { base, index } => {
                let index = self.word(index)?;
                return self.access(expression, base, index);
            }
            Expression::AccessIndex { base, index } => {
                return self.access(expression, base, self.builder.word(index));
            }
            Expression::Load { pointer } => self.load(pointer)?,
            Expression::ArrayLength(array) => vec![self.array_length(array)?],
            Expression::Swizzle { size, vector, pattern } => {
                let words = self.words(vector)?;
                pattern[..size as usize].iter().map(|&component| words[component as usize]).collect()
            }
            Expression::Unary { op, expr } => {
                self.words(expr)?.iter().map(|&word| scalar::unary(op, self.kind_of(expr), word)).collect()
            }
            Expression::Binary { op, left, right } => {
                let words = self.binary(op, left, right)?;
                self.mark_nans(expression, words, &[left, right])?
            }
            Expression::Select { condition, accept, reject } => {
                let [masks, then, otherwise] =
                    [self.words(condition)?, self.words(accept)?, self.words(reject)?];
                (0..then.len()).map(|at| masks[at % masks.len()].select(then[at], otherwise[at])).collect()
            }
            Expression::Derivative { axis, ctrl, expr } => {
                self.note_derivative();
                let along =
                    |word: Word<'b>, is_down| word.derivative(is_down, ctrl == DerivativeControl::Fine);
                let words = self.words(expr)?;
                let words = words.iter().map(|&word| match axis {
                    DerivativeAxis::X => along(word, false),
                    DerivativeAxis::Y => along(word, true),
                    DerivativeAxis::Width => along(word, false).abs() + along(word, true).abs(),
                });
                self.mark_nans(expression, words.collect(), &[expr])?
            }
            Expression::Relational { fun, argument } => {
                let words = self.words(argument)?;
                let words = words.iter().copied();
                match fun {
                    RelationalFunction::All => Vec::from_iter(words.reduce(|all, word| all & word)),
                    RelationalFunction::Any => Vec::from_iter(words.reduce(|any, word| any | word)),
                    RelationalFunction::IsNan => words.map(Word::is_nan).collect(),
                    RelationalFunction::IsInf => words.map(|word| word.abs().equals(f32::INFINITY)).collect(),
                }
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let handles = Vec::from_iter([Some(arg), arg1, arg2, arg3].into_iter().flatten());
                let operands =
                    handles.iter().map(|&operand| self.words(operand)).collect::<Result<Vec<_>>>()?;
                let words =
                    math(fun, self.type_of(arg), &Vec::from_iter(operands.iter().map(|words| &**words)));
                self.mark_nans(expression, words, &handles)?
            }
            Expression::As { expr, kind, convert } => {
                let (from, words) = (self.kind_of(expr), self.words(expr)?);
                let words = words.iter().map(|&word| scalar::cast(from, kind, convert.is_some(), word));
                self.mark_nans(expression, words.collect(), &[expr])?
            }
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => {
                let words = self.read_texture(&expressions[expression])?;
                self.mark_nans(expression, words, &[])?
            }
            Expression::ImageQuery { image, query } => self.query_texture(image, query)?,
            _ => return self.construct(expressions, expression, Self::words).map(Lowered::Words),
        };
        Ok(Lowered::Words(words.into()))
    }

    fn access(
        &mut self,
        part: Handle<Expression>,
        base: Handle<Expression>,
        index: Word<'b>,
    ) -> Result<Lowered<'b>> {
        let ty = self.type_of(base);
        let words = match self.value(base)? {
            Lowered::Words(words) if words.is_empty() => return Ok(Lowered::Words(words)),
            Lowered::Words(words) => words,
            Lowered::Pointer(pointer) => {
                return Ok(Lowered::Pointer(self.narrow(pointer, &self.pointee(ty), index)));
            }
            Lowered::Resource(resource) => return Ok(Lowered::Resource(resource)),
        };
        let size = self.size_of(self.type_of(part));
        self.spend(size)?;
        let start = index.as_literal().map(|index| self.offset_of(ty, index, Layout::Packed) as usize);
        Ok(Lowered::Words(match start.and_then(|start| words.get(start..)?.get(..size)) {
            Some(words) => words.into(),
            None => self.pick(&words, ty, index)?.into(),
        }))
    }

    fn binary(
        &mut self,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Result<Vec<Word<'b>>> {
        let (a, b) = (self.words(left)?, self.words(right)?);
        let times_columns = |rows: usize, columns: usize| {
            let row = |row: usize| Vec::from_iter(a[row..].iter().step_by(rows).copied());
            b.chunks(columns).flat_map(|column| (0..rows).map(move |at| dot(&row(at), column))).collect()
        };
        Ok(match (op, self.type_of(left), self.type_of(right)) {
            (
                BinaryOperator::Multiply,
                &TypeInner::Matrix { columns, rows, .. },
                TypeInner::Matrix { .. } | TypeInner::Vector { .. },
            ) => times_columns(rows as usize, columns as usize),
            (BinaryOperator::Multiply, TypeInner::Vector { .. }, TypeInner::Matrix { .. }) => {
                times_columns(1, a.len())
            }
            _ => (0..a.len().max(b.len()))
                .map(|at| scalar::binary(op, self.kind_of(left), a[at % a.len()], b[at % b.len()]))
                .collect(),
        })
    }
}
