//! Gives a place to each value that outlives its kernel, and turns drafts into steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::cut::{Cutter, Draft, Loops, find_overwritten};
use super::kernel::{Kernel, Node, Operand, Place};
use super::schedule::schedule;
use super::{Access, Plan, Step, Test};
use crate::compiler::code::{Action, Code, Op, Query, Value};
use crate::compiler::optimize::{find_varying, variable_index};

/// Values, here, also stand for variables: see [`variable_index`].
struct Planner<'a> {
    code: &'a Code,
    is_varying: Vec<bool>,
    /// For each read of a variable, whether it has a place of its own.
    is_copied: Vec<bool>,
    /// The first and last drafts that need each value's place, if it needs one.
    lifetimes: Vec<Option<[usize; 2]>>,
    places: Vec<Option<Place>>,
    plan: Plan,
}

/// The first `input_registers` hold the inputs.
pub(crate) fn plan(code: &Code, input_registers: usize) -> Plan {
    let (is_varying, mut is_copied) = (find_varying(code), find_overwritten(code));
    // A kernel sets its uniform variables before its varying nodes run.
    is_copied.iter_mut().zip(&is_varying).for_each(|(is_copied, is_varying)| *is_copied |= !is_varying);
    let mut cutter = Cutter::new(code, &is_varying, &is_copied);
    cutter.cut(&code.prologue);
    let body = cutter.drafts.len();
    cutter.cut(&code.body);
    let drafts = cutter.drafts;

    let count = is_varying.len();
    let plan = Plan { register_count: input_registers, ..Plan::default() };
    let mut planner = Planner {
        code,
        is_varying,
        is_copied,
        lifetimes: vec![None; count],
        places: vec![None; count],
        plan,
    };
    planner.find_lifetimes(&drafts);
    planner.place_uniforms_and_inputs();
    let whole_registers = planner.place_rows(&drafts, input_registers);
    let moves = planner.place_outputs(whole_registers);
    planner.write_steps(&drafts, body, &moves);
    planner.plan
}

impl Planner<'_> {
    /// The value or variable whose place a value is read from.
    fn owner(&self, value: Value) -> usize {
        match self.code[value].action {
            Action::Get(variable) if !self.is_copied[value.index()] => variable_index(self.code, variable),
            _ => value.index(),
        }
    }

    fn place(&self, value: Value) -> Place {
        self.places[self.owner(value)].expect("a value that is read from memory has a place")
    }

    fn find_lifetimes(&mut self, drafts: &[Draft]) {
        let code = self.code;
        let loops = Loops::new(
            drafts.iter().map(|draft| [matches!(draft, Draft::Loop), matches!(draft, Draft::Repeat(_))]),
        );
        let mut definitions = vec![None; self.places.len()];
        let mut lifetimes = std::mem::take(&mut self.lifetimes);
        // Without `is_kept`, a value that a kernel both makes and uses needs no place.
        let mut touch = |owner: usize, at: usize, is_kept: bool| {
            let start = *definitions[owner].get_or_insert(at);
            if is_kept || start != at {
                let [_, end] = lifetimes[owner].get_or_insert([start, at]);
                *end = loops.lifetime_end(start, at).max(*end);
            }
        };
        let variable = |value: Value| match code[value].action {
            Action::Get(variable) | Action::Set(variable) => Some(variable_index(code, variable)),
            _ => None,
        };
        for (at, draft) in drafts.iter().enumerate() {
            match draft {
                Draft::Kernel { values, test } => {
                    for &value in values {
                        code[value]
                            .operands
                            .iter()
                            .for_each(|&operand| touch(self.owner(operand), at, false));
                        variable(value).into_iter().for_each(|variable| touch(variable, at, true));
                        touch(value.index(), at, false);
                    }
                    test.iter().for_each(|&test| touch(self.owner(test), at, false));
                }
                Draft::Access(Access { operands, results, .. }) => operands
                    .iter()
                    .chain(results.iter().flatten())
                    .for_each(|&value| touch(self.owner(value), at, true)),
                Draft::Guard(test) | Draft::Repeat(test) if !self.is_varying[test.index()] => {
                    touch(self.owner(*test), at, true)
                }
                _ => {}
            }
        }
        code.output_values().for_each(|value| touch(self.owner(value), drafts.len() - 1, false));
        self.lifetimes = lifetimes;
    }

    fn place_uniforms_and_inputs(&mut self) {
        let plan = &mut self.plan;
        let mut queries = Vec::new();
        for (value, instruction) in self.code.in_order() {
            match instruction.action {
                Action::Input(row) => self.places[value.index()] = Some(Place::Row(row as usize)),
                Action::Literal(bits) => {
                    self.places[value.index()] = Some(Place::Uniform(plan.literals.len()));
                    plan.literals.push(bits);
                }
                Action::Query(query) => queries.push((query, value)),
                _ => {}
            }
        }
        queries.sort_unstable();
        plan.uniform_count = plan.literals.len() + queries.len();
        for (word, (query, value)) in (plan.literals.len()..).zip(queries) {
            self.places[value.index()] = Some(Place::Uniform(word));
            match (query, plan.words.last_mut()) {
                (Query::Word { buffer, offset }, Some((last, offsets))) if *last == buffer => {
                    offsets.push(offset)
                }
                (Query::Word { buffer, offset }, _) => plan.words.push((buffer, vec![offset])),
                _ => plan.queries.push(query),
            }
        }
        // Even its own kernel's varying nodes read a uniform value from the table.
        for (value, instruction) in self.code.in_order() {
            let is_varying = match instruction.action {
                Action::Set(variable) => self.is_varying[variable_index(self.code, variable)],
                _ => self.is_varying[value.index()],
            };
            for operand in
                instruction.operands.iter().filter(|operand| is_varying && !self.is_varying[operand.index()])
            {
                self.lifetimes[operand.index()].get_or_insert([0; 2]);
            }
        }
        for value in self.code.output_values().filter(|value| !self.is_varying[value.index()]) {
            self.lifetimes[value.index()].get_or_insert([0; 2]);
        }
        for (index, place) in self.places.iter_mut().enumerate() {
            if place.is_none() && !self.is_varying[index] && self.lifetimes[index].is_some() {
                *place = Some(Place::Uniform(plan.uniform_count));
                plan.uniform_count += 1;
            }
        }
    }

    /// Returns the registers that are not shared out row by row.
    fn place_rows(&mut self, drafts: &[Draft], input_registers: usize) -> Vec<usize> {
        let mut needs_row = Vec::from_iter(
            (0..self.places.len())
                .map(|index| self.places[index].is_none() && self.lifetimes[index].is_some()),
        );
        // The texture kernels read and write whole registers, so what they take is put there to begin with.
        let mut groups = Vec::<(bool, [Option<usize>; 4])>::new();
        for draft in drafts {
            let Draft::Access(Access { action: Action::Sample(_) | Action::LoadTexel(_), operands, results }) =
                draft
            else {
                continue;
            };
            for values in [*results, [0, 1, 2, 3].map(|index| operands.get(index).copied())] {
                let members = values.map(|value| {
                    Some(self.owner(value?)).filter(|&owner| std::mem::take(&mut needs_row[owner]))
                });
                groups.extend(members.iter().any(Option::is_some).then_some((true, members)));
            }
        }
        groups.extend(
            (0..needs_row.len())
                .filter(|&index| needs_row[index])
                .map(|index| (false, [Some(index), None, None, None])),
        );
        let lifetime = |members: &[Option<usize>; 4]| {
            let lifetimes = members.iter().flatten().filter_map(|&member| self.lifetimes[member]);
            lifetimes.fold([usize::MAX, 0], |[start, end], own| [start.min(own[0]), end.max(own[1])])
        };
        groups.sort_by_key(|(_, members)| lifetime(members)[0]);

        let (mut free, mut taken) =
            ([Vec::new(), Vec::new()], BinaryHeap::<Reverse<(usize, bool, usize)>>::new());
        let mut whole_registers = Vec::from_iter(0..input_registers);
        for (is_whole, members) in groups {
            let [start, end] = lifetime(&members);
            while let Some(&Reverse((_, is_whole, row))) = taken.peek().filter(|next| next.0.0 < start) {
                free[usize::from(is_whole)].push(row);
                taken.pop();
            }
            let first = free[usize::from(is_whole)].pop().unwrap_or_else(|| {
                let register = self.plan.register_count;
                self.plan.register_count += 1;
                if is_whole {
                    whole_registers.push(register)
                } else {
                    free[0].extend([3, 2, 1].map(|row| register * 4 + row))
                }
                register * 4
            });
            taken.push(Reverse((end, is_whole, first)));
            for (row, member) in (first..).zip(members) {
                member.into_iter().for_each(|member| self.places[member] = Some(Place::Row(row)));
            }
        }
        whole_registers
    }

    /// An output takes over a register that already holds some of it. Returns what the last kernel has to add.
    fn place_outputs(&mut self, mut unclaimed: Vec<usize>) -> Vec<(Place, Value)> {
        let mut moves = Vec::new();
        for values in &self.code.outputs {
            let rows = |register: usize| {
                (register * 4..).map(Place::Row).zip(values).filter_map(|(row, value)| Some((row, (*value)?)))
            };
            let is_there = |&(row, value): &(Place, Value)| self.places[self.owner(value)] == Some(row);
            let holder = unclaimed.iter().position(|&register| rows(register).any(|row| is_there(&row)));
            let register = holder.map_or(self.plan.register_count, |at| unclaimed.swap_remove(at));
            moves.extend(rows(register).filter(|row| !is_there(row)));
            self.plan.outputs.push(register);
            self.plan.register_count = self.plan.register_count.max(register + 1);
        }
        moves
    }

    fn write_steps(&mut self, drafts: &[Draft], body: usize, moves: &[(Place, Value)]) {
        let mut steps = Vec::new();
        // For each open region, its first step and its guards.
        let mut open = Vec::<(usize, Vec<usize>)>::new();
        let test = |this: &Self, value: Value| match this.is_varying[value.index()] {
            true => Test::Kernel,
            false => {
                let Place::Uniform(word) = this.place(value) else {
                    unreachable!("a uniform value is in the table")
                };
                Test::Uniform(word)
            }
        };
        for (at, draft) in drafts.iter().enumerate() {
            if at == body {
                self.plan.body = steps.len();
            }
            let step = match *draft {
                Draft::Kernel { ref values, test } => {
                    let kernel = self.kernel(values, test, if at + 1 == drafts.len() { moves } else { &[] });
                    if kernel.uniform.is_empty() && kernel.varying.is_empty() {
                        continue;
                    }
                    self.plan.kernels.push(kernel);
                    Step::Kernel(self.plan.kernels.len() - 1)
                }
                Draft::Access(Access { action, ref operands, results }) => Step::Access(Access {
                    action,
                    operands: operands.iter().map(|&value| self.place(value)).collect(),
                    results: results.map(|value| Some(self.place(value?))),
                }),
                Draft::Loop => continue,
                Draft::Enter => {
                    open.push((steps.len() + 1, Vec::new()));
                    Step::Enter
                }
                Draft::Guard(value) => {
                    open.last_mut().expect("a guard is in a region").1.push(steps.len());
                    Step::Guard { test: test(self, value), end: 0 }
                }
                Draft::Repeat(value) => {
                    Step::Repeat { test: test(self, value), start: open[open.len() - 1].0 }
                }
                Draft::Leave => {
                    let leave = steps.len();
                    for guard in open.pop().expect("a region is open").1 {
                        if let Step::Guard { end, .. } = &mut steps[guard] {
                            *end = leave;
                        }
                    }
                    Step::Leave
                }
            };
            steps.push(step);
        }
        self.plan.steps = steps;
    }

    fn kernel(&self, values: &[Value], test: Option<Value>, moves: &[(Place, Value)]) -> Kernel {
        let mut writers = [NodeWriter::default(), NodeWriter::default()];
        let variable_place =
            |variable| self.places[variable_index(self.code, variable)].expect("a variable has a place");
        // Only a variable's last value counts.
        let last_sets = FxHashMap::from_iter(values.iter().map(|&value| (self.code[value].action, value)));
        for &value in values {
            let instruction = &self.code[value];
            let writer = &mut writers[usize::from(self.is_varying[value.index()])];
            let node = match instruction.action {
                Action::Set(variable) => {
                    let place = variable_place(variable);
                    if last_sets[&instruction.action] == value {
                        writers[usize::from(matches!(place, Place::Row(_)))].store(
                            self,
                            place,
                            instruction.operands[0],
                        );
                    }
                    continue;
                }
                Action::Get(variable) => Node::Apply(Op::Move, [Operand::Place(variable_place(variable)); 3]),
                Action::Apply(op) => {
                    let operands = &instruction.operands;
                    Node::Apply(
                        op,
                        [0, 1, 2].map(|index| writer.operand(self, operands[index.min(operands.len() - 1)])),
                    )
                }
                _ => unreachable!("nothing else is in a kernel"),
            };
            writer.indices.insert(value, writer.nodes.len());
            writer.nodes.push(node);
            self.places[value.index()].into_iter().for_each(|place| writer.store(self, place, value));
        }
        let [uniform, varying] = &mut writers;
        moves.iter().for_each(|&(place, value)| varying.store(self, place, value));
        varying.nodes.extend(test.map(|test| Node::Test(varying.operand(self, test))));
        Kernel { uniform: schedule(&uniform.nodes), varying: schedule(&varying.nodes) }
    }
}

/// One half of a kernel.
#[derive(Default)]
struct NodeWriter {
    nodes: Vec<Node>,
    indices: FxHashMap<Value, usize>,
}

impl NodeWriter {
    fn operand(&self, planner: &Planner<'_>, value: Value) -> Operand {
        self.indices
            .get(&value)
            .map_or_else(|| Operand::Place(planner.place(value)), |&index| Operand::Node(index))
    }

    fn store(&mut self, planner: &Planner<'_>, place: Place, value: Value) {
        let mut operand = self.operand(planner, value);
        // Reading first lets places swap their values.
        if let Operand::Place(_) = operand {
            self.nodes.push(Node::Apply(Op::Move, [operand; 3]));
            operand = Operand::Node(self.nodes.len() - 1);
        }
        self.nodes.push(Node::Store(place, operand));
    }
}
