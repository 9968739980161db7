//! Statements. Every way of leaving a block is a jump of some lanes to a label, which keeps their variables.

use std::collections::BTreeMap;
use std::ops::Range;

use naga::{Block, Expression, Function, Handle, Statement, SwitchCase, SwitchValue};

use super::{Call, Lowered, Lowering, MAX_NESTING, Result, at_most, unsupported};
use crate::compiler::code::{Action, Variable, Word};

/// The end of a block that lanes may jump to.
pub(super) struct Label<'b> {
    /// What the cells held at the start of the block.
    cells: Vec<Word<'b>>,
    /// For each that any jump has changed, its value in the lanes that have arrived.
    variables: BTreeMap<usize, Variable>,
    arrived: Variable,
    is_reached: bool,
    /// The running lanes at the start of the block.
    mask: Word<'b>,
    /// How many loops' masks its jumps can leave out.
    depth: usize,
    /// Whether any lane has jumped past it.
    is_bypassed: bool,
}

const BREAK: usize = 0;
const CONTINUE: usize = 1;

impl<'b, 'm> Lowering<'b, 'm> {
    fn begin_label(&mut self) -> Result<usize> {
        self.spend(self.cells.len())?;
        self.builder.begin_block();
        self.labels.push(Label {
            cells: self.cells.clone(),
            variables: BTreeMap::new(),
            arrived: self.builder.variable(),
            is_reached: false,
            mask: self.mask,
            depth: self.loop_masks.len(),
            is_bypassed: false,
        });
        Ok(self.labels.len() - 1)
    }

    fn has_stopped(&self) -> bool {
        self.mask.as_literal() == Some(0)
    }

    /// Takes the running lanes to a label.
    fn jump(&mut self, index: usize) -> Result {
        if self.has_stopped() {
            return Ok(());
        }
        self.spend(self.cells.len())?;
        let (builder, mask) = (self.builder, self.mask_at(self.labels[index].depth));
        self.labels[index + 1..].iter_mut().for_each(|label| label.is_bypassed = true);
        let label = &mut self.labels[index];
        for (cell, (&now, &before)) in self.cells.iter().zip(&label.cells).enumerate() {
            if now != before {
                let variable = *label.variables.entry(cell).or_insert_with(|| builder.variable());
                builder.set(variable, mask.select(now, builder.get(variable)));
            }
        }
        builder.set(label.arrived, builder.get(label.arrived) | mask);
        (label.is_reached, self.mask) = (true, builder.word(false));
        Ok(())
    }

    /// Goes on from the last label, with the lanes that have reached it. Returns whether that is all that started.
    fn end_label(&mut self) -> bool {
        let (builder, label) = (self.builder, self.labels.pop().expect("a label is open"));
        let first_values =
            label.variables.iter().map(|(&cell, &variable)| (variable, label.cells[cell].value));
        builder.end_block(first_values.chain([(label.arrived, builder.literal(0))]));
        self.cells = label.cells;
        for (cell, variable) in label.variables {
            self.cells[cell] = builder.get(variable);
        }
        self.mask = match (label.is_reached, label.is_bypassed) {
            (false, _) => builder.word(false),
            (true, false) => label.mask,
            (true, true) => label.mask & builder.get(label.arrived),
        };
        !label.is_bypassed
    }

    /// As [`Self::end_label`], and skips what follows for vectors that have no lane left.
    fn join(&mut self) {
        if !self.end_label() {
            self.guard(self.mask, self.builder.word(true));
        }
    }

    /// The same where the running lanes just walk out, which is free unless others have jumped.
    fn fall_through(&mut self) -> Result {
        let index = self.labels.len() - 1;
        if self.labels[index].is_reached || self.labels[index].is_bypassed {
            self.jump(index)?;
            self.join();
        } else {
            self.cells.truncate(self.labels.pop().expect("a label is open").cells.len());
            self.builder.end_block([]);
        }
        Ok(())
    }

    /// Goes on with the lanes of a mask in which a condition holds.
    fn guard(&mut self, condition: Word<'b>, mask: Word<'b>) {
        self.builder.instruction(Action::Guard, &[condition, self.entered(0) & mask]);
        self.mask = mask & condition;
    }

    /// Runs some blocks for the lanes of the last label in which a condition holds, and takes them to it.
    /// Returns whether all of them arrive, or none, if that is plain.
    fn branch(&mut self, condition: Word<'b>, blocks: &[&'m Block]) -> Result<Option<bool>> {
        let index = self.labels.len() - 1;
        if condition.as_literal() == Some(0) {
            return Ok(Some(true));
        }
        self.cells.clone_from(&self.labels[index].cells);
        self.builder.begin_block();
        self.guard(condition, self.labels[index].mask);
        let mask = self.mask;
        blocks.iter().try_for_each(|block| self.block(block))?;
        let arrives = if self.has_stopped() { Some(false) } else { (self.mask == mask).then_some(true) };
        self.jump(index)?;
        self.builder.end_block([]);
        Ok(arrives)
    }

    fn choose(&mut self, condition: Word<'b>, accept: &'m Block, reject: &'m Block) -> Result {
        let mask = self.mask;
        self.begin_label()?;
        let arrivals = [self.branch(condition, &[accept])?, self.branch(!condition, &[reject])?];
        // A guard on the condition itself can be uniform where the mask is not.
        let survivors = match arrivals {
            [Some(true), Some(false)] => condition,
            [Some(false), Some(true)] => !condition,
            _ => {
                self.join();
                return Ok(());
            }
        };
        self.end_label();
        self.guard(survivors, mask);
        Ok(())
    }

    fn switch(&mut self, selector: Word<'b>, cases: &'m [SwitchCase]) -> Result {
        let matches = |case: &SwitchCase| match case.value {
            SwitchValue::I32(value) => selector.int_equals(value),
            SwitchValue::U32(value) => selector.int_equals(value),
            SwitchValue::Default => selector.with(false),
        };
        let is_default = !cases.iter().fold(selector.with(false), |any, case| any | matches(case));
        let outer = self.exits;
        self.exits[BREAK] = Some(self.begin_label()?);
        let mut condition = selector.with(false);
        for (index, case) in cases.iter().enumerate() {
            condition =
                condition | if case.value == SwitchValue::Default { is_default } else { matches(case) };
            if !(case.fall_through && case.body.is_empty()) {
                let count = cases[index..].iter().take_while(|case| case.fall_through).count() + 1;
                let blocks = Vec::from_iter(cases[index..].iter().take(count).map(|case| &case.body));
                self.branch(std::mem::replace(&mut condition, selector.with(false)), &blocks)?;
            }
        }
        self.exits = outer;
        self.join();
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &'m Block,
        continuing: &'m Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result {
        let (builder, all, outer) = (self.builder, self.builder.word(true), self.exits);
        let mut written = Vec::<Range<usize>>::new();
        [body, continuing].into_iter().try_for_each(|block| self.list_written(block, &mut written))?;
        written.sort_unstable_by_key(|cells| cells.start);
        written.dedup();
        let carried = Vec::from_iter(written.into_iter().flatten().map(|cell| (cell, builder.variable())));
        let (exit, running) = (self.begin_label()?, builder.variable());
        // Starting from all lanes keeps a loop uniform inside a branch that is not.
        self.loop_masks.push(if self.masks_fully { all } else { std::mem::replace(&mut self.mask, all) });
        self.labels[exit].depth = self.loop_masks.len();
        let carry = |this: &Self| {
            carried.iter().for_each(|&(cell, variable)| builder.set(variable, this.cells[cell]));
            builder.set(running, this.mask);
        };
        carry(self);

        builder.begin_loop();
        carried.iter().for_each(|&(cell, variable)| self.cells[cell] = builder.get(variable));
        self.mask = builder.get(running);
        self.exits = [Some(exit), continues(body).then(|| self.begin_label()).transpose()?];
        self.block(body)?;
        if self.exits[CONTINUE].is_some() {
            self.fall_through()?;
        }
        self.block(continuing)?;
        if let Some(condition) = break_if.filter(|_| !self.has_stopped()) {
            let (mask, condition) = (self.mask, self.word(condition)?);
            self.mask = mask & condition;
            self.jump(exit)?;
            self.mask = mask & !condition;
        }
        carry(self);
        builder.end_loop(self.mask.value, (self.entered(0) & self.active).value);

        self.loop_masks.pop();
        self.exits = outer;
        self.join();
        Ok(())
    }

    /// Lists the cells that a block may write.
    fn list_written(&mut self, block: &Block, cells: &mut Vec<Range<usize>>) -> Result {
        self.spend(block.len())?;
        for statement in block {
            match statement {
                Statement::Store { pointer, .. } => cells.extend(self.cells_of(*pointer)),
                Statement::Call { function, arguments, .. } => {
                    self.spend(self.globals.len())?;
                    cells.extend(arguments.iter().filter_map(|&argument| self.cells_of(argument)));
                    let uses = &self.source.info[*function];
                    let is_written = |global: Handle<naga::GlobalVariable>| {
                        uses[global].contains(naga::valid::GlobalUse::WRITE)
                    };
                    let globals = self.globals.iter().filter(|&(&global, _)| is_written(global));
                    cells.extend(globals.filter_map(|(_, pointer)| pointer.variable()));
                }
                _ => {
                    blocks_in(statement).into_iter().try_for_each(|block| self.list_written(block, cells))?
                }
            }
        }
        Ok(())
    }

    /// Returns the words of the result.
    pub(super) fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: Vec<Lowered<'b>>,
    ) -> Result<Vec<Word<'b>>> {
        let (function, info) = (&self.source.module.functions[handle], &self.source.info[handle]);
        let size = function.result.as_ref().map_or(0, |result| self.sizes[result.ty.index()] as usize);
        self.spend(size.max(function.expressions.len()))?;
        let (first, private_words, exits) = (self.cells.len(), self.private_words[0], self.exits);
        self.cells.resize(first + size, self.builder.word(0));
        let (label, nesting) = (self.begin_label()?, self.nesting + 1);
        let expressions = vec![None; function.expressions.len()];
        self.calls.push(Call { function, info, expressions, arguments, locals: Vec::new(), label, nesting });
        for (_, local) in function.local_variables.iter() {
            let value = local.init.map(|init| self.words(init)).transpose()?;
            let pointer = self.declare(local.ty, value.as_deref())?;
            self.calls.last_mut().expect("it was pushed").locals.push(pointer);
        }
        self.block(&function.body)?;
        self.fall_through()?;
        self.calls.pop();
        (self.private_words[0], self.exits) = (private_words, exits);
        Ok(self.cells.split_off(first))
    }

    fn block(&mut self, block: &'m Block) -> Result {
        self.nesting += 1;
        at_most("levels of blocks and calls", self.nesting, MAX_NESTING)?;
        for (index, statement) in block.iter().enumerate() {
            if !self.has_stopped() {
                self.spend(0)?;
                self.statement(statement, index + 1 == block.len())?;
            }
        }
        self.nesting -= 1;
        Ok(())
    }

    fn statement(&mut self, statement: &'m Statement, is_last: bool) -> Result {
        let builder = self.builder;
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().try_for_each(|expression| self.value(expression).map(drop))
            }
            Statement::Block(ref block) => self.block(block),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.word(condition)?;
                self.choose(condition, accept, reject)
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.word(selector)?;
                self.switch(selector, cases)
            }
            Statement::Loop { ref body, ref continuing, break_if } => self.repeat(body, continuing, break_if),
            Statement::Break => self.jump(self.exits[BREAK].expect("the module is valid")),
            Statement::Continue => self.jump(self.exits[CONTINUE].expect("the module is valid")),
            Statement::Return { value } => {
                let Call { label, nesting, .. } = *self.frame();
                if let Some(words) = value.map(|value| self.words(value)).transpose()? {
                    self.cells[self.labels[label].cells.len() - words.len()..][..words.len()]
                        .copy_from_slice(&words);
                }
                if is_last && self.nesting == nesting { Ok(()) } else { self.jump(label) }
            }
            // The lanes run on, for their neighbours' derivatives.
            Statement::Kill => {
                builder.set(self.discarded, builder.get(self.discarded) | self.mask_at(0));
                Ok(())
            }
            // Each access to memory is made for a whole workgroup before the next.
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => Ok(()),
            Statement::Store { pointer, value } => {
                let (to, words) = (self.pointer(pointer)?, self.words(value)?);
                self.store(&to, &self.pointee(self.type_of(pointer)), &words)
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.store_texel(image, coordinate, array_index, value)
            }
            Statement::Atomic { pointer, fun, value, result } => {
                self.atomic(pointer, fun, value).map(|words| self.define(result, words))
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.load(pointer).map(|words| self.define(Some(result), words))
            }
            Statement::Call { function, ref arguments, .. } if Some(function) == self.source.log => {
                let [number, word] = [self.word(arguments[0])?, self.word(arguments[1])?];
                builder.instruction(Action::Log(number.as_literal().unwrap_or(0)), &[self.mask_at(0), word]);
                Ok(())
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments =
                    arguments.iter().map(|&argument| self.value(argument)).collect::<Result<_>>()?;
                self.call(function, arguments).map(|words| self.define(result, words))
            }
            _ => unsupported("subgroups, ray tracing or atomics on textures"),
        }
    }
}

/// The blocks that are directly inside a statement.
pub(crate) fn blocks_in(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Whether a loop's body has a `continue` of its own.
fn continues(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        _ => blocks_in(statement).into_iter().any(continues),
    })
}
