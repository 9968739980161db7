//! Variables and pointers. Small variables are cells, which hold plain values; the rest are in buffers.

use std::ops::Range;

use naga::{AddressSpace, AtomicFunction, Expression, Function, Handle, ScalarKind, Type, TypeInner};

use super::types::{Elements, Layout};
use super::{Lowered, Lowering, Resource, Result, at_most, unsupported};
use crate::compiler::code::{Action, Address, AtomicOp, Buffer, Query, Word};

/// A variable with more scalars than this is in memory. Indexing cells takes a select for each.
const MAX_CELLS: u32 = 36;
/// The same for an array of literals, which goes into the program's table.
const MAX_SELECTED_LITERALS: usize = 8;
const MAX_PRIVATE_WORDS: usize = 1 << 14;
const MAX_WORKGROUP_WORDS: usize = 1 << 14;

#[derive(Clone)]
pub(super) enum Pointer<'b> {
    Cells {
        variable: Range<usize>,
        /// Each cell that it may start at, with the lanes in which it does.
        starts: Vec<(usize, Word<'b>)>,
    },
    Memory {
        buffer: Buffer,
        word: Word<'b>,
    },
}

impl Pointer<'_> {
    /// All the cells of the variable that it points into.
    pub fn variable(&self) -> Option<Range<usize>> {
        if let Self::Cells { variable, .. } = self { Some(variable.clone()) } else { None }
    }

    fn layout(&self) -> Layout {
        match self {
            Self::Memory { buffer: Buffer::ReadOnly(_) | Buffer::Storage(_), .. } => Layout::Declared,
            _ => Layout::Packed,
        }
    }
}

fn address(buffer: Buffer, offset: u32) -> Address {
    Address { buffer, stride: 1, offset }
}

impl<'b> Lowering<'b, '_> {
    /// Makes room for the variables that a function uses.
    pub(super) fn declare_globals(&mut self, function: Handle<Function>) -> Result {
        let (source, builder) = (self.source, self.builder);
        for (handle, global) in source.module.global_variables.iter() {
            let whole = |buffer| Pointer::Memory { buffer, word: builder.word(0) };
            let pointer = match (global.space, source.resources[handle.index()]) {
                _ if source.info[function][handle].is_empty() => continue,
                (_, Some(Resource::ReadOnlyBuffer(number))) => whole(Buffer::ReadOnly(number)),
                (_, Some(Resource::StorageBuffer(number))) => whole(Buffer::Storage(number)),
                (AddressSpace::Private, _) => {
                    let value = global.init.map(|init| self.constant(init)).transpose()?;
                    self.declare(global.ty, value.as_deref())?
                }
                (AddressSpace::WorkGroup, _) => {
                    let word = builder.word(self.workgroup_words);
                    self.workgroup_words = self.workgroup_words.saturating_add(self.sizes[global.ty.index()]);
                    at_most("words of workgroup memory", self.workgroup_words as usize, MAX_WORKGROUP_WORDS)?;
                    Pointer::Memory { buffer: Buffer::Workgroup, word }
                }
                _ => continue,
            };
            self.globals.insert(handle, pointer);
        }
        Ok(())
    }

    /// A new variable, with a value or else zeros.
    pub(super) fn declare(&mut self, ty: Handle<Type>, value: Option<&[Word<'b>]>) -> Result<Pointer<'b>> {
        let (builder, count) = (self.builder, self.sizes[ty.index()]);
        let pointer = if count <= MAX_CELLS {
            let variable = self.cells.len()..self.cells.len() + count as usize;
            self.cells.resize(variable.end, builder.word(0));
            Pointer::Cells { starts: vec![(variable.start, builder.word(true))], variable }
        } else {
            let [offset, most] = self.private_words;
            let end = offset.saturating_add(count);
            at_most("words of arrays in one invocation", end as usize, MAX_PRIVATE_WORDS)?;
            self.private_words = [end, most.max(end)];
            builder.emit(Action::Clear { offset, count }, &[]);
            Pointer::Memory { buffer: Buffer::Private, word: builder.word(offset) }
        };
        value.map_or(Ok(()), |value| self.store(&pointer, self.inner(ty), value)).map(|()| pointer)
    }

    /// The cells of the variable that an expression points into, if it does. It need not have been lowered.
    pub(super) fn cells_of(&self, mut expression: Handle<Expression>) -> Option<Range<usize>> {
        self.type_of(expression).pointer_space()?;
        let call = self.frame();
        loop {
            match call.function.expressions[expression] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => expression = base,
                Expression::LocalVariable(local) => return call.locals[local.index()].variable(),
                Expression::GlobalVariable(global) => return self.globals.get(&global)?.variable(),
                Expression::FunctionArgument(index) => {
                    let Lowered::Pointer(pointer) = &call.arguments[index as usize] else { return None };
                    return pointer.variable();
                }
                _ => return None,
            }
        }
    }

    /// A pointer to a member or an element of what another points to.
    pub(super) fn narrow(&mut self, pointer: Pointer<'b>, ty: &TypeInner, index: Word<'b>) -> Pointer<'b> {
        let (layout, Elements { count, stride }) = (pointer.layout(), self.elements(ty, pointer.layout()));
        let is_inside =
            |index: &u32| matches!(ty, TypeInner::Struct { .. }) || count.is_none_or(|count| *index < count);
        let offset = index.as_literal().filter(is_inside).map(|index| self.offset_of(ty, index, layout));
        match (pointer, offset) {
            (Pointer::Cells { variable, starts }, Some(offset)) => {
                let starts =
                    starts.into_iter().map(|(start, lanes)| (start + offset as usize, lanes)).collect();
                Pointer::Cells { variable, starts }
            }
            (Pointer::Cells { variable, starts }, None) => {
                let elements = |(start, lanes): (usize, Word<'b>)| {
                    (0..count.unwrap_or(0))
                        .map(move |at| (start + (at * stride) as usize, lanes & index.int_equals(at)))
                };
                Pointer::Cells { variable, starts: starts.into_iter().flat_map(elements).collect() }
            }
            (Pointer::Memory { buffer, word }, Some(offset)) => {
                Pointer::Memory { buffer, word: word.int_add(offset) }
            }
            (Pointer::Memory { buffer, word }, None) => {
                // An index stays within its array or, past the end of a buffer, at least does not wrap round.
                let last =
                    count.map_or(if stride == 1 { u32::MAX } else { (1 << 31) / stride }, |count| count - 1);
                Pointer::Memory { buffer, word: index.unsigned_min(last).int_mul(stride).int_add(word) }
            }
        }
    }

    /// An element of a value, at an index that is not known yet.
    pub(super) fn pick(
        &mut self,
        words: &[Word<'b>],
        ty: &TypeInner,
        index: Word<'b>,
    ) -> Result<Vec<Word<'b>>> {
        self.spend(words.len())?;
        let size = self.elements(ty, Layout::Packed).stride as usize;
        let literals = words.iter().map(|word| word.as_literal()).collect::<Option<Vec<_>>>();
        let Some(literals) = literals.filter(|_| words.len() / size > MAX_SELECTED_LITERALS) else {
            let starts =
                Vec::from_iter((0..words.len() / size).map(|at| (at * size, index.int_equals(at as u32))));
            return Ok(select(words, &starts, size));
        };
        let start = *self.tables.entry(literals).or_insert_with_key(|literals| {
            self.table.extend(literals);
            (self.table.len() - literals.len()) as u32
        });
        let first = index.unsigned_min((words.len() / size - 1) as u32).int_mul(size as u32);
        let load = |offset| {
            self.builder.word(self.builder.load(address(Buffer::Table, start + offset), first.value))
        };
        Ok((0..size as u32).map(load).collect())
    }

    fn scalars(&mut self, pointer: &Pointer<'b>, ty: &TypeInner) -> Result<Vec<(u32, ScalarKind)>> {
        self.spend(self.size_of(ty))?;
        let mut scalars = Vec::new();
        self.list_scalars(ty, pointer.layout(), 0, &mut scalars);
        Ok(scalars)
    }

    pub(super) fn load(&mut self, expression: Handle<Expression>) -> Result<Vec<Word<'b>>> {
        let (pointer, ty) = (self.pointer(expression)?, self.pointee(self.type_of(expression)));
        let scalars = self.scalars(&pointer, &ty)?;
        let (buffer, first) = match pointer {
            Pointer::Cells { starts, .. } => return Ok(select(&self.cells, &starts, scalars.len())),
            Pointer::Memory { buffer, word } => (buffer, word),
        };
        let load = |(offset, kind)| {
            let word = first.with(first.builder.load(address(buffer, offset), first.value));
            if kind == ScalarKind::Float && pointer.layout() == Layout::Declared {
                self.mark_new_nan(expression, "a buffer's value", word)
            } else {
                word
            }
        };
        Ok(scalars.into_iter().map(load).collect())
    }

    pub(super) fn store(&mut self, pointer: &Pointer<'b>, ty: &TypeInner, words: &[Word<'b>]) -> Result {
        let scalars = self.scalars(pointer, ty)?;
        let (buffer, first) = match *pointer {
            Pointer::Cells { ref starts, .. } => {
                for &(start, lanes) in starts {
                    for (cell, &word) in self.cells[start..].iter_mut().zip(words) {
                        *cell = lanes.select(word, *cell);
                    }
                }
                return Ok(());
            }
            Pointer::Memory { buffer, word } => (buffer, word),
        };
        let (mask, mut words) = (self.write_mask(buffer), words.iter());
        // Padding keeps its bits, so each run of words is a store of its own.
        for run in scalars.chunk_by(|a, b| a.0 + 1 == b.0) {
            let (address, index) = self.builder.split_address(address(buffer, run[0].0), first.value);
            let values = run.iter().zip(&mut words).map(|(&(_, kind), &word)| {
                if kind == ScalarKind::Float && pointer.layout() == Layout::Declared {
                    word.canonical()
                } else {
                    word
                }
            });
            let operands = Vec::from_iter([first.with(index), mask].into_iter().chain(values));
            self.builder.instruction(Action::Store(address), &operands);
        }
        Ok(())
    }

    /// Returns the old value and, for a comparison, whether it was replaced.
    pub(super) fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        function: AtomicFunction,
        operand: Handle<Expression>,
    ) -> Result<Vec<Word<'b>>> {
        let Pointer::Memory { buffer, word } = self.pointer(pointer)? else {
            return unsupported("atomics outside storage and workgroup memory");
        };
        let (value, is_signed) =
            (self.word(operand)?, self.type_of(operand).scalar_kind() == Some(ScalarKind::Sint));
        let (op, expected) = match function {
            AtomicFunction::Add => (AtomicOp::Add, None),
            AtomicFunction::Subtract => (AtomicOp::Subtract, None),
            AtomicFunction::And => (AtomicOp::And, None),
            AtomicFunction::ExclusiveOr => (AtomicOp::Xor, None),
            AtomicFunction::InclusiveOr => (AtomicOp::Or, None),
            AtomicFunction::Min => (if is_signed { AtomicOp::IntMin } else { AtomicOp::UnsignedMin }, None),
            AtomicFunction::Max => (if is_signed { AtomicOp::IntMax } else { AtomicOp::UnsignedMax }, None),
            AtomicFunction::Exchange { compare: None } => (AtomicOp::Exchange, None),
            AtomicFunction::Exchange { compare: Some(other) } => {
                (AtomicOp::CompareExchange, Some(self.word(other)?))
            }
        };
        let (address, index) = self.builder.split_address(address(buffer, 0), word.value);
        let operands = [word.with(index), self.write_mask(buffer), value, expected.unwrap_or(value)];
        let old = self.builder.instruction(Action::Atomic(address, op), &operands);
        Ok([old].into_iter().chain(expected.map(|expected| old.int_equals(expected))).collect())
    }

    pub(super) fn array_length(&mut self, array: Handle<Expression>) -> Result<Word<'b>> {
        let Pointer::Memory { buffer: Buffer::ReadOnly(buffer) | Buffer::Storage(buffer), word } =
            self.pointer(array)?
        else {
            return unsupported("the length of an array outside a buffer");
        };
        let stride = self.elements(&self.pointee(self.type_of(array)), Layout::Declared).stride;
        let words = self.builder.instruction(Action::Query(Query::BufferLength(buffer)), &[]);
        Ok(words.int_sub(words.unsigned_min(word)).unsigned_divide(word.with(stride))[0])
    }
}

/// In each lane, the words from its own start. One with no start takes the first.
fn select<'b>(words: &[Word<'b>], starts: &[(usize, Word<'b>)], count: usize) -> Vec<Word<'b>> {
    let word = |offset: usize| {
        let first = words[starts[0].0 + offset];
        starts[1..].iter().fold(first, |others, &(start, lanes)| lanes.select(words[start + offset], others))
    };
    (0..count).map(word).collect()
}
