//! From a shader's steps to a naga module.
//!
//! Each of the shader's functions becomes one that takes scalars and returns a struct of them. They are not entry
//! points: the processor inlines them, and the GPU path writes entry points that call them.

use naga::ScalarKind::{self, Bool, Float, Sint, Uint};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{
    Barrier, BinaryOperator, Block, DerivativeControl, Expression, FunctionArgument, FunctionResult,
    GlobalVariable, Handle, MathFunction, Module, Scalar, Span, Statement, StructMember, Type, TypeInner,
};
use rustc_hash::FxHashMap;

use super::control::{Region, find_derivatives};
use super::resources::Global;
use super::steps::{CONSTANT, Node, Operation, Step, Steps};
use super::writer::{FunctionWriter, Value};
use crate::compiler::Resource;
use crate::error::ShaderError;
use crate::shader::language::{Action, Function, Meaning, Op, SampleType, vector_size};

pub(super) type Result<T = ()> = std::result::Result<T, ShaderError>;

pub(crate) struct Translation {
    pub module: Module,
    pub info: ModuleInfo,
    /// For each global variable, what it is bound to and how a GPU reads that.
    pub bindings: Vec<Option<(Resource, SampleType)>>,
    /// The vertex function and the pixel function, or else only the compute function.
    pub functions: Vec<Handle<naga::Function>>,
    pub log: Option<Handle<naga::Function>>,
    /// For each word that is logged, the number of its value and whether it is an integer.
    pub logged: Vec<(u32, bool)>,
    pub writes_depth: bool,
}

impl Translation {
    /// What a module may use.
    pub const CAPABILITIES: Capabilities = Capabilities::CLIP_DISTANCES
        .union(Capabilities::CUBE_ARRAY_TEXTURES)
        .union(Capabilities::DUAL_SOURCE_BLENDING)
        .union(Capabilities::SHADER_FLOAT16_IN_FLOAT32)
        .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS);

    /// The spans of what steps became start here, plus the step's number. Those below are in the shader's text.
    pub const FIRST_STEP: u32 = 1 << 31;

    /// That of a word of a function's result. naga would change one that ended in a digit.
    pub fn member_name(index: usize) -> String {
        format!("at{index}word")
    }
}

/// What a node has become.
#[derive(Clone, Copy)]
enum Known {
    Value(Value, ScalarKind, Span),
    Literal(u32, Span),
    /// With how many regions are around it.
    Variable(Value, ScalarKind, usize),
    Loop,
}

pub(super) struct Translator<'a> {
    pub steps: &'a Steps,
    is_for_gpu: bool,
    pub writer: FunctionWriter,
    /// The present function, and its first node.
    function: (Function, Node),
    nodes: Vec<Known>,
    pub regions: Vec<Region>,
    pub has_derivatives: std::vec::IntoIter<bool>,
    /// The variables of a pixel function that discards, or that sets its depth.
    pub discarded: Option<Value>,
    depth: Option<Value>,
    pub globals: FxHashMap<Global, Handle<GlobalVariable>>,
    pub bindings: Vec<Option<(Resource, SampleType)>>,
    functions: Vec<Handle<naga::Function>>,
    log: Option<Handle<naga::Function>>,
    logged: Vec<(u32, bool)>,
}

/// Only a shader that smuggles lane values out of where they were made can get this.
pub(super) fn misused<T>() -> Result<T> {
    Err(ShaderError::Invalid("a lane value is used outside the function, branch or loop that made it".into()))
}

pub(crate) fn translate(steps: &Steps, is_for_gpu: bool) -> Result<Translation> {
    let module = steps.text.as_ref().map_or_else(Module::default, |text| text.module.clone());
    let mut translator = Translator {
        steps,
        is_for_gpu,
        bindings: vec![None; module.global_variables.len()],
        writer: FunctionWriter {
            module,
            function: naga::Function::default(),
            blocks: Vec::new(),
            span: Span::UNDEFINED,
        },
        function: (Function::Vertex, 0),
        nodes: Vec::new(),
        regions: Vec::new(),
        has_derivatives: find_derivatives(steps).into_iter(),
        discarded: None,
        depth: None,
        globals: FxHashMap::default(),
        functions: Vec::new(),
        log: None,
        logged: Vec::new(),
    };
    for (number, step) in (Translation::FIRST_STEP..).zip(steps.iter()) {
        translator.writer.span = Span::new(number, number + 1);
        match step.operation {
            Operation::Op(op, width) => translator.operate(op, width, step)?,
            Operation::Action(action) => translator.act(action, step)?,
        }
    }
    let Translator { writer: FunctionWriter { module, .. }, bindings, functions, log, logged, depth, .. } =
        translator;
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info = Validator::new(flags, Translation::CAPABILITIES).validate(&module).map_err(|error| {
        let causes =
            std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        ShaderError::Invalid(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    })?;
    Ok(Translation { module, info, bindings, functions, log, logged, writes_depth: depth.is_some() })
}

impl Translator<'_> {
    pub fn define(&mut self, value: Value, kind: ScalarKind) {
        // With no names, a long shader would become one expression, too deep to be read back.
        if self.is_for_gpu && !self.writer.function.expressions[value].needs_pre_emit() {
            self.writer.function.named_expressions.insert(value, "value".into());
        }
        self.nodes.push(Known::Value(value, kind, self.writer.span));
    }

    fn known(&self, node: Node) -> Result<Known> {
        self.nodes.get(node as usize).filter(|_| node >= self.function.1).copied().map_or_else(misused, Ok)
    }

    /// A node's bits as a kind.
    pub fn operand(&mut self, node: Node, kind: ScalarKind) -> Result<Value> {
        if node & CONSTANT != 0 {
            let index = (node - CONSTANT) as usize;
            let constants =
                if index < self.steps.interface.constants { self.constants() } else { return misused() };
            let row = self.writer.member(constants, index / 4);
            let pointer = self.writer.member(row, index % 4);
            let word = self.writer.load(pointer);
            return Ok(self.writer.reinterpret(word, Uint, kind));
        }
        let (known, own_span) = (self.known(node)?, self.writer.span);
        let (Known::Value(.., span) | Known::Literal(_, span)) = known else { return misused() };
        self.writer.span = span;
        let value = match known {
            Known::Value(value, from, _) => self.writer.reinterpret(value, from, kind),
            Known::Literal(bits, _) => self.writer.literal(bits, kind),
            _ => return misused(),
        };
        self.writer.span = own_span;
        Ok(value)
    }

    pub fn vector(&mut self, nodes: &[Node], kind: ScalarKind) -> Result<Value> {
        let components = nodes.iter().map(|&node| self.operand(node, kind)).collect::<Result<Vec<_>>>()?;
        Ok(self.writer.vector(&components, kind))
    }

    fn operate(&mut self, op: Op, width: usize, Step { operands, results, .. }: Step<'_>) -> Result {
        match op.meaning() {
            Meaning::Vector(function) => self.vector_function(function, width, operands, results),
            Meaning::Variable(kind) => {
                let first_value = self.operand(operands[0], kind)?;
                self.nodes.push(Known::Variable(
                    self.writer.variable(kind, first_value),
                    kind,
                    self.regions.len(),
                ));
                Ok(())
            }
            Meaning::Statement => self.statement(op, operands),
            meaning => (0..width).try_for_each(|component| {
                let (value, kind) = self.component(
                    meaning,
                    &Vec::from_iter(operands[component..].iter().step_by(width).copied()),
                )?;
                self.define(value, kind);
                Ok(())
            }),
        }
    }

    fn component(&mut self, meaning: Meaning, nodes: &[Node]) -> Result<(Value, ScalarKind)> {
        use BinaryOperator::*;
        let all = |this: &mut Self, kind| {
            nodes.iter().map(|&node| this.operand(node, kind)).collect::<Result<Vec<_>>>()
        };
        Ok(match meaning {
            Meaning::Unary(op, kind) => {
                let expr = self.operand(nodes[0], kind)?;
                (self.writer.expression(Expression::Unary { op, expr }), kind)
            }
            Meaning::Binary(op @ (ShiftLeft | ShiftRight), kind) => {
                let (value, count, mask) = (
                    self.operand(nodes[0], kind)?,
                    self.operand(nodes[1], Uint)?,
                    self.writer.literal(31, Uint),
                );
                let count = self.writer.binary(And, count, mask);
                (self.writer.binary(op, value, count), kind)
            }
            Meaning::Binary(op, kind) => {
                let values = all(self, kind)?;
                (
                    self.writer.binary(op, values[0], values[1]),
                    if matches!(op, Less | LessEqual | Equal) { Bool } else { kind },
                )
            }
            // A constant is no NaN, so one comparison serves.
            Meaning::Math(function @ (MathFunction::Min | MathFunction::Max), Float)
                if (nodes[0] | nodes[1]) & CONSTANT != 0 =>
            {
                let mut values = all(self, Float)?;
                values.rotate_left(usize::from(nodes[1] & CONSTANT == 0));
                let wins = self.writer.binary(
                    if function == MathFunction::Min { Less } else { Greater },
                    values[0],
                    values[1],
                );
                (self.writer.select(wins, values[0], values[1]), Float)
            }
            Meaning::Math(function, kind) => {
                let values = all(self, kind)?;
                (self.writer.math(function, &values), kind)
            }
            Meaning::Select(kind) => {
                let [condition, then, otherwise] = [
                    self.operand(nodes[0], Bool)?,
                    self.operand(nodes[1], kind)?,
                    self.operand(nodes[2], kind)?,
                ];
                (self.writer.select(condition, then, otherwise), kind)
            }
            Meaning::Cast(from, to, converts) => {
                let value = self.operand(nodes[0], from)?;
                let (writer, is_exact) = (&mut self.writer, from != Float || to == Bool || !self.is_for_gpu);
                let cast =
                    if converts { writer.convert(value, to) } else { writer.reinterpret(value, from, to) };
                let for_nan = if converts { 0 } else { 0x7fc0_0000 };
                (if is_exact { cast } else { writer.unless_nan(value, cast, for_nan, to) }, to)
            }
            Meaning::Derivative(..) if self.function.0 != Function::Pixel => {
                return Err(ShaderError::VertexDerivatives);
            }
            Meaning::Derivative(axis, is_fine) => {
                let ctrl = if is_fine { DerivativeControl::Fine } else { DerivativeControl::Coarse };
                let expr = self.operand(nodes[0], Float)?;
                (self.writer.expression(Expression::Derivative { axis, ctrl, expr }), Float)
            }
            _ => unreachable!("the others take no components"),
        })
    }

    fn vector_function(
        &mut self,
        function: MathFunction,
        width: usize,
        nodes: &[Node],
        results: usize,
    ) -> Result {
        let kind = if function == MathFunction::Unpack2x16float { Uint } else { Float };
        let mut operands =
            nodes.chunks(width).map(|nodes| self.vector(nodes, kind)).collect::<Result<Vec<_>>>()?;
        if function == MathFunction::Refract {
            operands[2] = self.writer.member(operands[2], 0);
        } else if function == MathFunction::Determinant {
            let size = vector_size(width);
            let ty =
                self.writer.add_type(TypeInner::Matrix { columns: size, rows: size, scalar: Scalar::F32 });
            operands = vec![self.writer.expression(Expression::Compose { ty, components: operands })];
        }
        let value = self.writer.math(function, &operands);
        for index in 0..results {
            let component = if results == 1 { value } else { self.writer.member(value, index) };
            self.define(component, if function == MathFunction::Pack2x16float { Uint } else { Float });
        }
        Ok(())
    }

    fn statement(&mut self, op: Op, operands: &[Node]) -> Result {
        match op {
            Op::Get | Op::Set => {
                let Known::Variable(variable, kind, depth) = self.known(operands[0])? else {
                    return misused();
                };
                if let Some(&node) = operands.get(1) {
                    let value = self.operand(node, kind)?;
                    self.assign(variable, depth, value);
                } else {
                    let value = self.writer.load(variable);
                    self.define(value, kind);
                }
            }
            Op::If => {
                let condition = self.operand(operands[0], Bool)?;
                self.begin_region(Ok(condition))?;
            }
            Op::Loop => {
                self.begin_region(Err(self.nodes.len() as Node))?;
                self.nodes.push(Known::Loop);
            }
            Op::Break => {
                let condition = self.operand(operands[1], Bool)?;
                self.break_if(operands[0], condition)?;
            }
            Op::End => self.end_region()?,
            Op::Discard => {
                let (Some(variable), condition) = (self.discarded, self.operand(operands[0], Bool)?) else {
                    return misused();
                };
                let before = self.writer.load(variable);
                let after = self.writer.binary(BinaryOperator::InclusiveOr, before, condition);
                self.assign(variable, 0, after);
            }
            Op::SetDepth => {
                let (Some(variable), depth) = (self.depth, self.operand(operands[0], Float)?) else {
                    return misused();
                };
                self.assign(variable, 0, depth);
            }
            _ => self.writer.statement(Statement::ControlBarrier(Barrier::STORAGE | Barrier::WORK_GROUP)),
        }
        Ok(())
    }

    fn act(&mut self, action: Action, Step { operands, results, .. }: Step<'_>) -> Result {
        match action {
            Action::Literal(bits) => self.nodes.push(Known::Literal(bits, self.writer.span)),
            Action::Bind(global, resource, sample_type) => {
                self.bindings[global as usize] = Some((resource, sample_type))
            }
            Action::Begin(function) => self.begin_function(function, results),
            _ if self.writer.blocks.is_empty() => return misused(),
            Action::Return => self.end_function(operands)?,
            Action::Call(index) => self.call(index as usize, operands)?,
            Action::Log { value, is_integer } => self.log(value, is_integer, operands[0])?,
            _ => self.access(action, operands, results)?,
        }
        Ok(())
    }

    fn varying_kind(&self, word: usize) -> ScalarKind {
        if self.steps.interface.varyings.integers >> word & 1 == 1 { Sint } else { Float }
    }

    fn begin_function(&mut self, function: Function, arguments: usize) {
        self.function = (function, self.nodes.len() as Node);
        self.writer.blocks = vec![Block::new()];
        // On the processor each function numbers its own buffers.
        let is_for_gpu = self.is_for_gpu;
        self.globals.retain(|global, _| match global {
            Global::Bound(
                Resource::ReadOnlyBuffer(1..) | Resource::StorageBuffer(_) | Resource::StorageTexture(_),
            ) => is_for_gpu,
            _ => true,
        });
        if is_for_gpu {
            self.constants();
        }
        let mut values = Vec::new();
        for index in 0..arguments {
            let kind = match (function, index) {
                (Function::Pixel, ..4) => Float,
                (Function::Pixel, 4) => Bool,
                (Function::Pixel, _) => self.varying_kind(index - 5),
                _ => Sint,
            };
            let ty = self.writer.scalar_type(kind);
            self.writer.function.arguments.push(FunctionArgument { name: None, ty, binding: None });
            values.push(self.writer.expression(Expression::FunctionArgument(index as u32)));
            self.define(values[index], kind);
        }
        let uses = |op: Op| {
            function == Function::Pixel
                && self
                    .steps
                    .iter()
                    .any(|step| matches!(step.operation, Operation::Op(used, _) if used == op))
        };
        let (discards, sets_depth) = (uses(Op::Discard), uses(Op::SetDepth));
        let no = self.writer.literal(0, Bool);
        self.discarded = discards.then(|| self.writer.variable(Bool, no));
        self.depth = sets_depth.then(|| self.writer.variable(Float, values[2]));
    }

    fn end_function(&mut self, nodes: &[Node]) -> Result {
        let (function, mut results) = (self.function.0, Vec::new());
        for (index, &node) in nodes.iter().enumerate() {
            let kind = match function {
                Function::Vertex if index >= 4 => self.varying_kind(index - 4),
                Function::Pixel if self.steps.interface.integer_outputs >> (index / 4) & 1 == 1 => Sint,
                _ => Float,
            };
            results.push((self.operand(node, kind)?, kind));
        }
        let writer = &mut self.writer;
        results.extend(self.depth.map(|depth| (writer.load(depth), Float)));
        // Some GPUs stop a pixel where it is discarded, and its neighbours' derivatives with it.
        if let Some(discarded) = self.discarded.map(|discarded| writer.load(discarded)) {
            writer.conditional(Some(discarded), |writer| writer.statement(Statement::Kill));
        }
        let name = format!("{function:?}");
        if !results.is_empty() {
            let members = (0..).zip(&results).map(|(index, &(_, kind))| StructMember {
                name: Some(Translation::member_name(index as usize)),
                ty: writer.scalar_type(kind),
                binding: None,
                offset: index * 4,
            });
            let inner = TypeInner::Struct { members: members.collect(), span: results.len() as u32 * 4 };
            let ty = writer
                .module
                .types
                .insert(Type { name: Some(format!("{name}Words")), inner }, Span::UNDEFINED);
            let value = writer.expression(Expression::Compose {
                ty,
                components: results.iter().map(|result| result.0).collect(),
            });
            writer.function.result = Some(FunctionResult { ty, binding: None });
            writer.statement(Statement::Return { value: Some(value) });
        }
        let (Some(body), true) = (writer.blocks.pop(), self.regions.is_empty()) else { return misused() };
        let name = Some(format!("{}_function", name.to_lowercase()));
        let function = naga::Function { name, body, ..std::mem::take(&mut writer.function) };
        self.functions.push(writer.module.functions.append(function, Span::UNDEFINED));
        Ok(())
    }

    fn call(&mut self, index: usize, nodes: &[Node]) -> Result {
        let (function, callee) = self.writer.module.functions.iter().nth(index).expect("the text has it");
        let types = Vec::from_iter(callee.arguments.iter().map(|argument| argument.ty));
        let (result_type, mut kinds) = (callee.result.as_ref().map(|result| result.ty), Vec::new());
        types.iter().for_each(|&ty| self.writer.list_kinds(ty, &mut kinds));
        let scalars = nodes
            .iter()
            .zip(kinds)
            .map(|(&node, kind)| self.operand(node, kind))
            .collect::<Result<Vec<_>>>()?;
        let mut scalars = scalars.into_iter();
        let arguments = types.iter().map(|&ty| self.writer.compose(ty, &mut scalars)).collect();
        let result = result_type.map(|_| self.writer.expression(Expression::CallResult(function)));
        self.writer.statement(Statement::Call { function, arguments, result });
        let mut results = Vec::new();
        result_type
            .zip(result)
            .into_iter()
            .for_each(|(ty, value)| self.writer.flatten(ty, value, &mut results));
        results.into_iter().for_each(|(value, kind)| self.define(value, kind));
        Ok(())
    }

    fn log(&mut self, value: u32, is_integer: bool, node: Node) -> Result {
        let word = self.operand(node, if is_integer { Sint } else { Float })?;
        let (condition, writer) = (self.takes_effect(false), &mut self.writer);
        let function = *self.log.get_or_insert_with(|| {
            let argument = FunctionArgument { name: None, ty: writer.scalar_type(Sint), binding: None };
            writer.module.functions.append(
                naga::Function { arguments: vec![argument; 2], ..Default::default() },
                Span::UNDEFINED,
            )
        });
        let number = writer.literal(self.logged.len() as u32, Sint);
        let arguments = vec![number, writer.reinterpret(word, if is_integer { Sint } else { Float }, Sint)];
        writer.conditional(condition, |writer| {
            writer.statement(Statement::Call { function, arguments, result: None })
        });
        self.logged.push((value, is_integer));
        Ok(())
    }
}
