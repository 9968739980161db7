//! Writes lane code. As it goes, it shares equal instructions, and moves those that need not repeat out of loops or
//! into the prologue.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::instruction::{Action, Code, Instruction, Value, Variable};

/// Its methods take `&self`, so that each [`Word`](super::Word) can hold it.
pub(crate) struct Builder(RefCell<State>);

struct State {
    instructions: Vec<Instruction>,
    /// Where each stands: 0 in the prologue, 1 in the body, and one more in each loop.
    depths: Vec<u32>,
    /// Whether it is in a block or loop that has ended.
    is_hidden: Vec<bool>,
    known: FxHashMap<Instruction, Value>,
    /// The prologue, the body, and the open blocks and loops.
    regions: Vec<Region>,
    /// The indices among those of each open loop.
    loops: Vec<usize>,
    variable_count: u32,
}

#[derive(Default)]
struct Region {
    values: Vec<Value>,
    has_guard: bool,
}

impl Default for Builder {
    fn default() -> Self {
        Self(RefCell::new(State {
            instructions: Vec::new(),
            depths: Vec::new(),
            is_hidden: Vec::new(),
            known: FxHashMap::default(),
            regions: vec![Region::default(), Region::default()],
            loops: Vec::new(),
            variable_count: 0,
        }))
    }
}

impl State {
    fn depth(&self) -> u32 {
        self.loops.len() as u32 + 1
    }

    /// Adds an instruction to the innermost open region at a depth.
    fn push(&mut self, instruction: Instruction, depth: u32) -> Value {
        let value = Value(self.instructions.len() as u32);
        self.instructions.push(instruction);
        self.depths.push(depth);
        self.is_hidden.push(false);
        let region = match depth {
            0 => 0,
            _ => self.loops.get(depth as usize - 1).copied().unwrap_or(self.regions.len()) - 1,
        };
        self.regions[region].values.push(value);
        value
    }

    fn emit(&mut self, action: Action, operands: &[Value]) -> Value {
        self.push(Instruction { action, operands: operands.into() }, self.depth())
    }

    fn append(&mut self, values: Vec<Value>, is_hidden: bool) {
        values.iter().for_each(|value| self.is_hidden[value.index()] |= is_hidden);
        self.regions.last_mut().expect("the body is open").values.extend(values);
    }
}

impl Builder {
    /// How many instructions it has made.
    pub fn len(&self) -> usize {
        self.0.borrow().instructions.len()
    }

    pub fn action(&self, value: Value) -> Action {
        self.0.borrow().instructions[value.index()].action
    }

    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.0.borrow().instructions[value.index()].operands[index]
    }

    /// Adds an instruction as it is, unless an equal one serves.
    pub fn emit(&self, action: Action, operands: &[Value]) -> Value {
        let state = &mut *self.0.borrow_mut();
        let deepest = || operands.iter().map(|operand| state.depths[operand.index()]).max().unwrap_or(0);
        let depth = match action {
            Action::Literal(_) | Action::Query(_) | Action::Apply(_) | Action::Channel(_) => deepest(),
            Action::Load(address) if address.buffer.is_read_only() => deepest(),
            Action::Input(_) => 1,
            Action::Sample(_) | Action::LoadTexel(_) => state.depth(),
            _ => {
                state.regions.last_mut().expect("the body is open").has_guard |= action == Action::Guard;
                return state.emit(action, operands);
            }
        };
        let instruction = Instruction { action, operands: operands.into() };
        if let Some(&known) = state.known.get(&instruction).filter(|known| !state.is_hidden[known.index()]) {
            return known;
        }
        let value = state.push(instruction.clone(), depth);
        state.known.insert(instruction, value);
        value
    }

    pub fn variable(&self) -> Variable {
        let state = &mut *self.0.borrow_mut();
        state.variable_count += 1;
        Variable(state.variable_count - 1)
    }

    pub fn begin_block(&self) {
        self.0.borrow_mut().regions.push(Region::default());
    }

    /// Ends a block, and sets some variables before it. A block with no guard leaves no trace.
    pub fn end_block(&self, first_values: impl IntoIterator<Item = (Variable, Value)>) {
        let state = &mut *self.0.borrow_mut();
        let Region { values, has_guard } = state.regions.pop().expect("a block is open");
        for (variable, value) in first_values {
            state.emit(Action::Set(variable), &[value]);
        }
        if has_guard {
            state.emit(Action::Block, &[]);
        }
        state.append(values, has_guard);
        if has_guard {
            state.emit(Action::EndBlock, &[]);
        }
    }

    pub fn begin_loop(&self) {
        let state = &mut *self.0.borrow_mut();
        state.loops.push(state.regions.len());
        state.regions.push(Region::default());
    }

    pub fn end_loop(&self, condition: Value, mask: Value) {
        let state = &mut *self.0.borrow_mut();
        state.emit(Action::Repeat, &[condition, mask]);
        let region = state.regions.pop().expect("a loop is open");
        state.loops.pop();
        state.emit(Action::Loop, &[]);
        state.append(region.values, true);
    }

    /// Takes the code, which has no memory of its own yet.
    pub fn finish(&self, outputs: Vec<[Option<Value>; 4]>) -> Code {
        let State { instructions, mut regions, variable_count, .. } =
            self.0.replace(Self::default().0.into_inner());
        let [prologue, body] = [0, 1].map(|region| std::mem::take(&mut regions[region].values));
        Code { instructions, prologue, body, variable_count, outputs, ..Code::default() }
    }
}
