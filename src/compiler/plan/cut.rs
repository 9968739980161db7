//! Cuts lane code at its branches, and at those accesses to memory that need a result of the arithmetic before them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Access;
use crate::compiler::code::{Action, Address, Code, Value, Variable};

/// Reads go ahead of a kernel until their results would take this many registers, and so leave the cache.
const MAX_READS_AHEAD: usize = 8;

/// A step, before its values have places.
pub(super) enum Draft {
    Kernel {
        /// Operations, the variables that are set, and those that are copied.
        values: Vec<Value>,
        test: Option<Value>,
    },
    Access(Access<Value>),
    Enter,
    /// The next step starts a loop.
    Loop,
    Guard(Value),
    Repeat(Value),
    Leave,
}

/// The loops among some instructions or steps.
#[derive(Default)]
pub(super) struct Loops {
    /// Each with the one around it.
    all: Vec<(Range<usize>, Option<usize>)>,
    /// That of each position.
    innermost: Vec<Option<usize>>,
}

impl Loops {
    /// Takes for each position whether it starts a loop, and whether it ends one.
    pub fn new(positions: impl Iterator<Item = [bool; 2]>) -> Self {
        let (mut loops, mut current) = (Self::default(), None);
        for (position, [starts, ends]) in positions.enumerate() {
            if starts {
                loops.all.push((position..position, current));
                current = Some(loops.all.len() - 1);
            }
            loops.innermost.push(current);
            if let Some(index) = current.filter(|_| ends) {
                (loops.all[index].0.end, current) = (position, loops.all[index].1);
            }
        }
        loops
    }

    /// The last position at which a value must still be there for a use, which a loop may come back to.
    pub fn lifetime_end(&self, definition: usize, mut usage: usize) -> usize {
        let mut current = self.innermost.get(usage).copied().flatten();
        while let Some((range, outer)) =
            current.map(|index| &self.all[index]).filter(|(range, _)| range.start > definition)
        {
            (usage, current) = (range.end, *outer);
        }
        usage
    }
}

/// For each read of a variable, whether it is set again while that value is needed. The others need no copy.
pub(super) fn find_overwritten(code: &Code) -> Vec<bool> {
    let actions = || code.body.iter().map(|&value| code[value].action);
    let loops = Loops::new(actions().map(|action| [action == Action::Loop, action == Action::Repeat]));
    let (mut starts, mut ends) = (vec![0; code.instructions.len()], vec![0; code.instructions.len()]);
    for (position, &value) in code.body.iter().enumerate() {
        starts[value.index()] = position;
        for operand in code[value].operands.iter().map(|operand| operand.index()) {
            ends[operand] = ends[operand].max(loops.lifetime_end(starts[operand], position));
        }
    }
    code.output_values().for_each(|value| ends[value.index()] = usize::MAX);
    let (mut next_sets, mut is_overwritten) =
        (FxHashMap::<Variable, usize>::default(), vec![false; starts.len()]);
    for (position, &value) in code.body.iter().enumerate().rev() {
        match code[value].action {
            Action::Set(variable) => drop(next_sets.insert(variable, position)),
            Action::Get(variable) => {
                is_overwritten[value.index()] =
                    next_sets.get(&variable).is_some_and(|&set| set < ends[value.index()])
            }
            _ => {}
        }
    }
    is_overwritten
}

pub(super) struct Cutter<'a> {
    code: &'a Code,
    is_varying: &'a [bool],
    is_copied: &'a [bool],
    pub drafts: Vec<Draft>,
    /// The next kernel's values.
    pending: Vec<Value>,
    is_pending: Vec<bool>,
    reads_ahead: usize,
    /// The draft of each read of a texture.
    reads: FxHashMap<Value, usize>,
    /// The drafts of the loads that others can still join, by their first word and their index.
    loads: FxHashMap<(Address, Value), usize>,
}

impl<'a> Cutter<'a> {
    pub fn new(code: &'a Code, is_varying: &'a [bool], is_copied: &'a [bool]) -> Self {
        Self {
            code,
            is_varying,
            is_copied,
            drafts: Vec::new(),
            pending: Vec::new(),
            is_pending: vec![false; code.instructions.len()],
            reads_ahead: 0,
            reads: FxHashMap::default(),
            loads: FxHashMap::default(),
        }
    }

    /// The last draft that it adds is a kernel, perhaps an empty one.
    pub fn cut(&mut self, values: &[Value]) {
        for &value in values {
            let instruction = &self.code[value];
            match instruction.action {
                Action::Literal(_) | Action::Query(_) | Action::Input(_) => {}
                Action::Get(_) if !self.is_copied[value.index()] => {}
                Action::Apply(_) | Action::Get(_) | Action::Set(_) => {
                    self.pending.push(value);
                    self.is_pending[value.index()] = true;
                }
                Action::Channel(channel) => {
                    self.add_result(self.reads[&instruction.operands[0]], channel.into(), value)
                }
                Action::Block => self.drafts.push(Draft::Enter),
                Action::Loop => self.control(None, [Draft::Enter, Draft::Loop]),
                Action::Guard => {
                    self.control(Some(instruction.operands[0]), [Draft::Guard(instruction.operands[0])])
                }
                Action::EndBlock => self.control(None, [Draft::Leave]),
                Action::Repeat => self.control(
                    Some(instruction.operands[0]),
                    [Draft::Repeat(instruction.operands[0]), Draft::Leave],
                ),
                Action::Load(address) => self.load(value, address),
                action => {
                    let draft = self.access(value);
                    self.reads.insert(value, draft);
                    if let Action::Atomic(..) = action {
                        self.add_result(draft, 0, value);
                    }
                    if action.has_effect() {
                        self.loads.clear();
                    }
                }
            }
        }
        self.push_kernel(None);
        self.loads.clear();
    }

    fn push_kernel(&mut self, test: Option<Value>) {
        self.pending.iter().for_each(|value| self.is_pending[value.index()] = false);
        self.drafts.push(Draft::Kernel { values: std::mem::take(&mut self.pending), test });
        self.reads_ahead = 0;
    }

    fn control<const N: usize>(&mut self, test: Option<Value>, drafts: [Draft; N]) {
        self.push_kernel(test.filter(|test| self.is_varying[test.index()]));
        self.drafts.extend(drafts);
        self.loads.clear();
    }

    /// Kernels touch no memory, so an access goes ahead of the pending one if it needs nothing from it.
    fn access(&mut self, value: Value) -> usize {
        let instruction = &self.code[value];
        if self.reads_ahead == MAX_READS_AHEAD
            || instruction.operands.iter().any(|operand| self.is_pending[operand.index()])
        {
            self.push_kernel(None);
        }
        self.reads_ahead += usize::from(self.is_varying[value.index()]);
        let operands = SmallVec::clone(&instruction.operands);
        self.drafts.push(Draft::Access(Access { action: instruction.action, operands, results: [None; 4] }));
        self.drafts.len() - 1
    }

    fn results(&mut self, draft: usize) -> &mut [Option<Value>; 4] {
        let Draft::Access(access) = &mut self.drafts[draft] else {
            unreachable!("only accesses have results")
        };
        &mut access.results
    }

    fn add_result(&mut self, draft: usize, index: usize, value: Value) {
        self.results(draft)[index] = Some(value);
    }

    /// Up to four words in a row are loaded together.
    fn load(&mut self, value: Value, address: Address) {
        let index = self.code[value].operands[0];
        for word in 1..4 {
            let first = Address { offset: address.offset.wrapping_sub(word as u32), ..address };
            if let Some(&draft) = self.loads.get(&(first, index))
                && self.results(draft)[word].is_none()
            {
                return self.add_result(draft, word, value);
            }
        }
        let draft = self.access(value);
        self.add_result(draft, 0, value);
        self.loads.insert((address, index), draft);
    }
}
