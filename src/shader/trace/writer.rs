//! Writes one naga function.

use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction, Module,
    Scalar, ScalarKind, Span, Statement, Type, TypeInner, UnaryOperator,
};

use crate::shader::language::vector_size;

pub(super) type Value = Handle<Expression>;

pub(super) fn scalar(kind: ScalarKind) -> Scalar {
    if kind == ScalarKind::Bool { Scalar::BOOL } else { Scalar { kind, width: 4 } }
}

pub(super) struct FunctionWriter {
    pub module: Module,
    pub function: Function,
    /// The body, and the open blocks in it.
    pub blocks: Vec<Block>,
    /// That of what is written next.
    pub span: Span,
}

impl FunctionWriter {
    pub fn add_type(&mut self, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    pub fn scalar_type(&mut self, kind: ScalarKind) -> Handle<Type> {
        self.add_type(TypeInner::Scalar(scalar(kind)))
    }

    pub fn statement(&mut self, statement: Statement) {
        self.blocks.last_mut().expect("the body is open").push(statement, Span::UNDEFINED);
    }

    pub fn expression(&mut self, expression: Expression) -> Value {
        let is_result = matches!(expression, Expression::CallResult(_) | Expression::AtomicResult { .. });
        let (is_emitted, start) =
            (!is_result && !expression.needs_pre_emit(), self.function.expressions.len());
        let value = self.function.expressions.append(expression, self.span);
        if is_emitted {
            self.statement(Statement::Emit(self.function.expressions.range_from(start)));
        }
        value
    }

    pub fn literal(&mut self, bits: u32, kind: ScalarKind) -> Value {
        let literal = match kind {
            ScalarKind::Float if f32::from_bits(bits).is_finite() => Literal::F32(f32::from_bits(bits)),
            ScalarKind::Sint => Literal::I32(bits as i32),
            ScalarKind::Bool => Literal::Bool(bits != 0),
            _ => Literal::U32(bits),
        };
        let value = self.expression(Expression::Literal(literal));
        self.reinterpret(value, literal.scalar_kind(), kind)
    }

    /// The same bits as another kind.
    pub fn reinterpret(&mut self, value: Value, from: ScalarKind, to: ScalarKind) -> Value {
        match to {
            _ if from == to => value,
            ScalarKind::Bool => {
                let zero = self.literal(0, from);
                self.binary(BinaryOperator::NotEqual, value, zero)
            }
            _ => self.expression(Expression::As { expr: value, kind: to, convert: None }),
        }
    }

    pub fn convert(&mut self, value: Value, to: ScalarKind) -> Value {
        self.expression(Expression::As { expr: value, kind: to, convert: Some(scalar(to).width) })
    }

    /// `value`, or these bits where `float` is NaN. A GPU may assume that no float is, so only its bits can tell.
    pub fn unless_nan(&mut self, float: Value, value: Value, bits: u32, kind: ScalarKind) -> Value {
        let word = self.reinterpret(float, ScalarKind::Float, ScalarKind::Uint);
        let [mask, infinity] = [0x7fff_ffff, 0x7f80_0000].map(|bits| self.literal(bits, ScalarKind::Uint));
        let magnitude = self.binary(BinaryOperator::And, word, mask);
        let (is_nan, for_nan) =
            (self.binary(BinaryOperator::Greater, magnitude, infinity), self.literal(bits, kind));
        self.select(is_nan, for_nan, value)
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.expression(Expression::Binary { op, left, right })
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.expression(Expression::Unary { op: UnaryOperator::LogicalNot, expr: value })
    }

    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.expression(Expression::Select { condition, accept, reject })
    }

    pub fn math(&mut self, fun: MathFunction, operands: &[Value]) -> Value {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|index| operands.get(index).copied());
        self.expression(Expression::Math { fun, arg: operands[0], arg1, arg2, arg3 })
    }

    /// One component stays a scalar.
    pub fn vector(&mut self, components: &[Value], kind: ScalarKind) -> Value {
        if let [only] = *components {
            return only;
        }
        let ty =
            self.add_type(TypeInner::Vector { size: vector_size(components.len()), scalar: scalar(kind) });
        self.expression(Expression::Compose { ty, components: components.to_vec() })
    }

    pub fn member(&mut self, base: Value, index: usize) -> Value {
        self.expression(Expression::AccessIndex { base, index: index as u32 })
    }

    /// Returns a pointer to it.
    pub fn variable(&mut self, kind: ScalarKind, first_value: Value) -> Value {
        let variable = LocalVariable { name: None, ty: self.scalar_type(kind), init: None };
        let variable = self.function.local_variables.append(variable, Span::UNDEFINED);
        let pointer = self.expression(Expression::LocalVariable(variable));
        self.store(pointer, first_value);
        pointer
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.expression(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.statement(Statement::Store { pointer, value });
    }

    /// Writes what runs only if a condition holds, or always.
    pub fn conditional(&mut self, condition: Option<Value>, write: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return write(self) };
        self.blocks.push(Block::new());
        write(self);
        let accept = self.blocks.pop().expect("it was pushed");
        self.statement(Statement::If { condition, accept, reject: Block::new() });
    }

    /// The types of a value's parts, if it is no scalar.
    fn parts(&mut self, ty: Handle<Type>) -> Result<Vec<Handle<Type>>, ScalarKind> {
        match self.module.types[ty].inner {
            TypeInner::Vector { size, scalar } => Ok(vec![self.scalar_type(scalar.kind); size as usize]),
            TypeInner::Array { base, size: naga::ArraySize::Constant(count), .. } => {
                Ok(vec![base; count.get() as usize])
            }
            TypeInner::Struct { ref members, .. } => Ok(members.iter().map(|member| member.ty).collect()),
            ref other => Err(other.scalar_kind().unwrap_or(ScalarKind::Uint)),
        }
    }

    /// Lists the kinds of the scalars in a type that stages can hand each other.
    pub fn list_kinds(&mut self, ty: Handle<Type>, kinds: &mut Vec<ScalarKind>) {
        match self.parts(ty) {
            Ok(parts) => parts.into_iter().for_each(|part| self.list_kinds(part, kinds)),
            Err(kind) => kinds.push(kind),
        }
    }

    /// A value of such a type, from its scalars.
    pub fn compose(&mut self, ty: Handle<Type>, scalars: &mut impl Iterator<Item = Value>) -> Value {
        let Ok(parts) = self.parts(ty) else { return scalars.next().expect("there is one for each kind") };
        let components = parts.into_iter().map(|part| self.compose(part, scalars)).collect();
        self.expression(Expression::Compose { ty, components })
    }

    /// The reverse.
    pub fn flatten(&mut self, ty: Handle<Type>, value: Value, scalars: &mut Vec<(Value, ScalarKind)>) {
        match self.parts(ty) {
            Ok(parts) => parts.into_iter().enumerate().for_each(|(index, part)| {
                let member = self.member(value, index);
                self.flatten(part, member, scalars);
            }),
            Err(kind) => scalars.push((value, kind)),
        }
    }
}
