//! Allocates registers for a kernel, and hands its instructions to an assembler.
//!
//! A kernel has no branches, so the best register to give up is known: the one whose value is next used the latest.

use rustc_hash::FxHashMap;

use crate::compiler::code::Op;
use crate::compiler::plan::{Kernel, Node, Operand, Place, first_row};
use crate::simd::Row;

/// A byte offset from one of a kernel's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Location {
    /// From the present vector's first row.
    Row(usize),
    /// One word, which is loaded into every lane and stored from the first.
    Uniform(usize),
    Spill(usize),
}

/// One instruction set.
pub(crate) trait Assembler {
    /// The vector registers that values may have.
    fn registers(&self) -> Vec<u8>;
    fn register_bytes(&self) -> usize;
    /// How many registers of each vector are worked on side by side.
    fn parts(&self) -> usize;
    /// Whether an operation can read its last operand from there.
    fn reads_memory(&self, op: Op, location: Location) -> bool;

    fn load(&mut self, register: u8, from: Location);
    fn store(&mut self, to: Location, register: u8);
    /// `last` stands for the last of the operands. The result's register may be one of theirs.
    fn apply(&mut self, op: Op, result: u8, operands: [u8; 3], last: Option<Location>);
    /// Lets the present vector pass if a lane is set.
    fn test(&mut self, mask: u8);

    /// Returns the function's offset in the code.
    fn begin_function(&mut self) -> usize;
    fn begin_vector(&mut self);
    fn end_vector(&mut self, has_test: bool);
    fn end_function(&mut self);
    fn finish(self) -> Vec<u8>;
}

/// Functions for some kernels, and how far they reach.
pub(crate) struct MachineCode {
    pub bytes: Vec<u8>,
    pub entries: Vec<usize>,
    /// For the first vector.
    pub rows: usize,
    pub table_words: usize,
    pub spill_rows: usize,
}

/// `stride` is the vectors from one register of the batch to the next.
pub(crate) fn assemble(mut assembler: impl Assembler, kernels: &[Kernel], stride: usize) -> MachineCode {
    let mut code =
        MachineCode { bytes: Vec::new(), entries: Vec::new(), rows: 0, table_words: 0, spill_rows: 0 };
    for kernel in kernels {
        code.entries.push(assembler.begin_function());
        Allocator::new(&mut assembler, &mut code, stride, &kernel.uniform, 1).run();
        if !kernel.varying.is_empty() {
            assembler.begin_vector();
            let parts = assembler.parts();
            Allocator::new(&mut assembler, &mut code, stride, &kernel.varying, parts).run();
            assembler.end_vector(kernel.varying.iter().any(|node| matches!(node, Node::Test(_))));
        }
        assembler.end_function();
    }
    MachineCode { bytes: assembler.finish(), ..code }
}

/// One register's worth of a value.
#[derive(Default)]
struct Part {
    register: Option<u8>,
    location: Option<Location>,
    /// The instructions that are still to use it, the next one last.
    uses: Vec<usize>,
}

enum Kind {
    Apply(Op),
    Store(Location),
    Test,
}

/// A node, for one part of its vector.
struct Instruction {
    kind: Kind,
    operands: [usize; 3],
    count: usize,
    result: usize,
}

struct Allocator<'a, A> {
    assembler: &'a mut A,
    code: &'a mut MachineCode,
    parts: Vec<Part>,
    instructions: Vec<Instruction>,
    free: Vec<u8>,
    /// The parts that are in registers.
    loaded: Vec<usize>,
    free_spills: Vec<usize>,
    spill_bytes: usize,
    /// The index of the present instruction.
    now: usize,
}

impl<'a, A: Assembler> Allocator<'a, A> {
    fn new(
        assembler: &'a mut A,
        code: &'a mut MachineCode,
        stride: usize,
        nodes: &[Node],
        width: usize,
    ) -> Self {
        let mut locate = |place: Place, part: usize| match place {
            Place::Uniform(word) => {
                code.table_words = code.table_words.max(word + 1);
                Location::Uniform(word * 4)
            }
            Place::Row(row) => {
                code.rows = code.rows.max(first_row(row, stride) + 1);
                Location::Row(first_row(row, stride) * size_of::<Row>() + part * assembler.register_bytes())
            }
        };
        let mut parts = Vec::from_iter((0..nodes.len() * width).map(|_| Part::default()));
        let (mut instructions, mut in_memory) = (Vec::with_capacity(parts.len()), FxHashMap::default());
        for (result, node, part) in
            (0..nodes.len() * width).map(|index| (index, &nodes[index / width], index % width))
        {
            let mut operands = [0; 3];
            for (index, operand) in operands.iter_mut().zip(node.operands()) {
                *index = match *operand {
                    Operand::Node(source) => source * width + part,
                    Operand::Place(place) => {
                        *in_memory.entry(locate(place, part)).or_insert_with_key(|&location| {
                            parts.push(Part { location: Some(location), ..Part::default() });
                            parts.len() - 1
                        })
                    }
                };
                parts[*index].uses.push(result);
            }
            let kind = match *node {
                Node::Apply(op, _) => Kind::Apply(op),
                Node::Store(place, _) => Kind::Store(locate(place, part)),
                Node::Test(_) => Kind::Test,
            };
            instructions.push(Instruction { kind, operands, count: node.operands().len(), result });
        }
        parts.iter_mut().for_each(|part| part.uses.reverse());
        let free = assembler.registers();
        Self {
            assembler,
            code,
            parts,
            instructions,
            free,
            loaded: Vec::new(),
            free_spills: Vec::new(),
            spill_bytes: 0,
            now: 0,
        }
    }

    fn run(mut self) {
        for Instruction { kind, mut operands, count, result } in std::mem::take(&mut self.instructions) {
            let operands = &mut operands[..count];
            let mut last = None;
            self.now = result;
            if let Kind::Apply(op) = kind {
                let in_memory = |part: usize| {
                    let Part { register, location, .. } = self.parts[part];
                    location
                        .filter(|&location| register.is_none() && self.assembler.reads_memory(op, location))
                };
                if op.is_commutative() && in_memory(operands[1]).is_none() {
                    operands.swap(0, 1);
                }
                last = in_memory(operands[count - 1])
                    .filter(|_| !operands[..count - 1].contains(&operands[count - 1]));
            }
            let mut registers = [0; 3];
            for (register, &part) in
                registers.iter_mut().zip(&operands[..count - usize::from(last.is_some())])
            {
                *register = self.parts[part].register.unwrap_or_else(|| {
                    let register = self.take_register(part, operands);
                    self.assembler.load(register, self.parts[part].location.expect("it is in memory"));
                    register
                });
            }
            // A spill that makes room for the result must not overwrite the operand that is still in memory.
            let freed_spills = Vec::from_iter(operands.iter().filter_map(|&part| self.finish_use(part)));
            match kind {
                Kind::Apply(op) => {
                    let register = self.take_register(result, &[]);
                    self.assembler.apply(op, register, registers, last);
                }
                Kind::Store(location) => {
                    self.assembler.store(location, registers[0]);
                    self.parts[operands[0]].location.get_or_insert(location);
                }
                Kind::Test => self.assembler.test(registers[0]),
            }
            self.free_spills.extend(freed_spills);
        }
        self.code.spill_rows = self.code.spill_rows.max(self.spill_bytes.div_ceil(size_of::<Row>()));
    }

    /// Frees a part's register if that was its last use, and then returns its spill slot.
    fn finish_use(&mut self, index: usize) -> Option<usize> {
        let part = &mut self.parts[index];
        part.uses.pop();
        if !part.uses.is_empty() {
            return None;
        }
        self.free.extend(part.register.take());
        self.loaded.retain(|&loaded| loaded != index);
        if let Some(Location::Spill(offset)) = part.location { Some(offset) } else { None }
    }

    /// Gives a part a register, which none of those to be `kept` has.
    fn take_register(&mut self, index: usize, kept: &[usize]) -> u8 {
        let register = self.free.pop().unwrap_or_else(|| {
            // One that is in memory already costs only a load, and counts as further off.
            let distance = |part: &Part| {
                (part.uses[part.uses.len() - 1] - self.now + 1) * if part.location.is_some() { 3 } else { 1 }
            };
            let at = (0..self.loaded.len())
                .filter(|&at| !kept.contains(&self.loaded[at]))
                .max_by_key(|&at| distance(&self.parts[self.loaded[at]]))
                .expect("there are more registers than operands");
            let victim = &mut self.parts[self.loaded.swap_remove(at)];
            let register = victim.register.take().expect("it was loaded");
            if victim.location.is_none() {
                let offset = self.free_spills.pop().unwrap_or_else(|| {
                    self.spill_bytes += self.assembler.register_bytes();
                    self.spill_bytes - self.assembler.register_bytes()
                });
                victim.location = Some(Location::Spill(offset));
                self.assembler.store(Location::Spill(offset), register);
            }
            register
        });
        self.parts[index].register = Some(register);
        self.loaded.push(index);
        register
    }
}
