//! Passes over lane code: which values are uniform, which are dead, and which guards pay.

use crate::compiler::code::{Action, Buffer, Builder, Code, Op, Value, Variable};

/// A guard cuts a kernel in two. It stays if it can skip more operations than this.
const GUARD_COST: u32 = 24;
/// The same for a guard on a uniform condition, which needs no test of each vector.
const UNIFORM_GUARD_COST: u32 = 2;

/// Roughly how many vector operations an instruction takes.
pub(super) fn cost(action: Action) -> u32 {
    match action {
        Action::Apply(Op::Divide | Op::Sqrt) => 4,
        Action::Apply(_) | Action::Set(_) => 1,
        Action::Load(_) => 10,
        Action::Sample(_) | Action::Loop => 100,
        Action::LoadTexel(_) | Action::LoadStorageTexel(_) => 40,
        action if action.has_effect() => 40,
        _ => 0,
    }
}

/// The index that stands for a variable, among those of the values.
pub(super) fn variable_index(code: &Code, variable: Variable) -> usize {
    code.instructions.len() + variable.0 as usize
}

/// Marks all that can be reached from some values or variables along some edges.
fn reachable(code: &Code, mut edges: Vec<(usize, usize)>, mut waiting: Vec<usize>) -> Vec<bool> {
    edges.sort_unstable();
    let mut is_reached = vec![false; variable_index(code, Variable(code.variable_count))];
    while let Some(from) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[from], true) {
            let onward = &edges[edges.partition_point(|edge| edge.0 < from)..];
            waiting.extend(onward.iter().take_while(|edge| edge.0 == from).map(|edge| edge.1));
        }
    }
    is_reached
}

/// Each value or variable, with one that it is made from.
fn dependencies(code: &Code) -> Vec<(usize, usize)> {
    let mut edges = Vec::with_capacity(code.body.len() * 2);
    for (value, instruction) in code.in_order() {
        edges.extend(instruction.operands.iter().map(|operand| (value.index(), operand.index())));
        match instruction.action {
            Action::Get(variable) => edges.push((value.index(), variable_index(code, variable))),
            Action::Set(variable) => edges.push((variable_index(code, variable), value.index())),
            _ => {}
        }
    }
    edges
}

/// For each value and variable, whether it may differ between the lanes of a batch.
pub(super) fn find_varying(code: &Code) -> Vec<bool> {
    let sources = code.in_order().filter(|(_, instruction)| match instruction.action {
        Action::Load(address) => address.buffer == Buffer::Private,
        Action::Input(_) | Action::Channel(_) | Action::Atomic(..) => true,
        _ => false,
    });
    let edges = dependencies(code).into_iter().map(|(user, operand)| (operand, user)).collect();
    reachable(code, edges, sources.map(|(value, _)| value.index()).collect())
}

/// Drops what neither an output nor an effect needs.
fn remove_dead(code: &mut Code) {
    // An instruction needs the last guard, or else the start of its region. That needs the region's end.
    let (mut edges, mut open) = (dependencies(code), Vec::<[Value; 2]>::new());
    for &value in &code.body {
        edges.extend(open.last().map(|[_, control]| (value.index(), control.index())));
        match code[value].action {
            Action::Block | Action::Loop => open.push([value; 2]),
            Action::Guard => open.last_mut().expect("a guard is in a region")[1] = value,
            action @ (Action::EndBlock | Action::Repeat) => {
                if action == Action::EndBlock {
                    edges.pop();
                }
                edges.extend(open.pop().map(|[start, _]| (start.index(), value.index())));
            }
            _ => {}
        }
    }
    let effects =
        code.in_order().filter(|(_, instruction)| instruction.action.has_effect()).map(|(value, _)| value);
    let is_live = reachable(code, edges, effects.chain(code.output_values()).map(Value::index).collect());
    code.prologue.retain(|value| is_live[value.index()]);
    code.body.retain(|value| is_live[value.index()]);
}

/// For each position in the body that starts a region or is a guard, the position where the region ends.
fn region_ends(code: &Code) -> Vec<usize> {
    let (mut ends, mut open) = (vec![0; code.body.len()], Vec::new());
    for (position, &value) in code.body.iter().enumerate().rev() {
        match code[value].action {
            Action::EndBlock | Action::Repeat => open.push(position),
            Action::Guard => ends[position] = *open.last().expect("a guard is in a region"),
            Action::Block | Action::Loop => ends[position] = open.pop().expect("each region ends"),
            _ => {}
        }
    }
    ends
}

/// Writes code again through a builder, without the guards that do not pay. Values then flow straight past their
/// variables, and more folds.
struct Rewriter<'a> {
    code: &'a Code,
    builder: Builder,
    is_varying: Vec<bool>,
    /// What each old value has become.
    values: Vec<Value>,
    /// What each variable is known to hold.
    contents: Vec<Option<Value>>,
    regions: Vec<Region>,
}

#[derive(Default)]
struct Region {
    start: usize,
    has_guard: bool,
    /// Uniform conditions are known within their guards. These are the values that they had.
    assumed: Vec<(Value, Value)>,
}

impl Rewriter<'_> {
    fn run(mut self) -> Code {
        let (code, ends) = (self.code, region_ends(self.code));
        let mut costs = vec![0];
        for &value in &code.body {
            let is_free = matches!(code[value].action, Action::Apply(_)) && !self.is_varying[value.index()];
            costs.push(costs[costs.len() - 1] + if is_free { 0 } else { cost(code[value].action) });
        }
        code.prologue.iter().for_each(|&value| self.copy(value));
        for (position, &value) in code.body.iter().enumerate() {
            match code[value].action {
                Action::Block => self.builder.begin_block(),
                Action::Loop => {
                    self.forget(&code.body[position..ends[position]], false);
                    self.builder.begin_loop();
                }
                Action::Guard => self.guard(value, costs[ends[position]] - costs[position]),
                Action::EndBlock | Action::Repeat => self.end_region(value, position),
                _ => self.copy(value),
            }
            if matches!(code[value].action, Action::Block | Action::Loop) {
                self.regions.push(Region { start: position, ..Region::default() });
            }
        }
        let outputs = code.outputs.iter().map(|values| values.map(|value| Some(self.values[value?.index()])));
        Code {
            variable_count: code.variable_count,
            table: code.table.clone(),
            workgroup_words: code.workgroup_words,
            private_words: code.private_words,
            ..self.builder.finish(outputs.collect())
        }
    }

    fn copy(&mut self, value: Value) {
        let (builder, instruction) = (&self.builder, &self.code[value]);
        let operands =
            Vec::from_iter(instruction.operands.iter().map(|operand| self.values[operand.index()]));
        self.values[value.index()] = match instruction.action {
            Action::Apply(op) => builder.apply(op, &operands),
            Action::Load(address) => builder.load(address, operands[0]),
            action @ Action::Get(variable) => {
                *self.contents[variable.0 as usize].get_or_insert_with(|| builder.emit(action, &[]))
            }
            Action::Set(variable)
                if self.contents[variable.0 as usize].replace(operands[0]) == Some(operands[0]) =>
            {
                return;
            }
            action => builder.emit(action, &operands),
        };
    }

    /// Forgets what the variables hold that some instructions set or, if `reads_too`, read.
    fn forget(&mut self, values: &[Value], reads_too: bool) {
        for &value in values {
            match self.code[value].action {
                Action::Set(variable) => self.contents[variable.0 as usize] = None,
                Action::Get(variable) if reads_too => self.contents[variable.0 as usize] = None,
                _ => {}
            }
        }
    }

    /// The one mask that a guard or the end of a loop tests.
    fn test(&self, value: Value) -> Value {
        let old = &self.code[value].operands;
        let [condition, mask] = [0, 1].map(|operand| self.values[old[operand].index()]);
        if self.is_varying[old[0].index()] {
            self.builder.apply(Op::And, &[condition, mask])
        } else {
            condition
        }
    }

    fn guard(&mut self, value: Value, skipped: u32) {
        let condition = self.code[value].operands[0];
        let is_uniform = !self.is_varying[condition.index()];
        if skipped <= if is_uniform { UNIFORM_GUARD_COST } else { GUARD_COST } {
            return;
        }
        let (test, all) = (self.test(value), self.builder.literal(u32::MAX));
        if test == all {
            return;
        }
        self.builder.emit(Action::Guard, &[test, all]);
        let region = self.regions.last_mut().expect("a guard is in a region");
        region.has_guard = true;
        if is_uniform {
            let mut assume = |old: Value, new| {
                region.assumed.push((old, std::mem::replace(&mut self.values[old.index()], new)));
            };
            assume(condition, all);
            if let (Action::Apply(Op::Xor), &[operand, bits]) =
                (self.code[condition].action, &*self.code[condition].operands)
                && self.code[bits].action == Action::Literal(u32::MAX)
            {
                assume(operand, self.builder.literal(0));
            }
        }
    }

    fn end_region(&mut self, value: Value, position: usize) {
        let Region { start, has_guard, assumed } = self.regions.pop().expect("a region is open");
        let is_loop = self.code[value].action == Action::Repeat;
        if is_loop {
            self.builder.end_loop(self.test(value), self.builder.literal(u32::MAX));
        } else {
            self.builder.end_block([]);
        }
        if is_loop || has_guard {
            self.forget(&self.code.body[start..position], true);
        }
        assumed.into_iter().rev().for_each(|(old, new)| self.values[old.index()] = new);
    }
}

/// In the result, guards and the ends of loops have all of their test in their first operand.
pub(super) fn optimize(mut code: Code) -> Code {
    remove_dead(&mut code);
    let rewriter = Rewriter {
        code: &code,
        builder: Builder::default(),
        is_varying: find_varying(&code),
        values: vec![Value(0); code.instructions.len()],
        contents: vec![None; code.variable_count as usize],
        regions: Vec::new(),
    };
    let mut code = rewriter.run();
    remove_dead(&mut code);
    code
}
