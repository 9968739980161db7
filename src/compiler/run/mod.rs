//! Takes a batch of vectors through a program's steps.

mod samples;

mod frame;

mod buffers;
mod textures;

pub use frame::Memory;
pub(crate) use frame::{Bindings, Frame, LogEntry, RunSettings};

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use self::frame::Run;
use self::samples::BoundSample;
use crate::compiler::code::{Action, Buffer, Code, Query, SampleMode};
use crate::compiler::generate::Executable;
use crate::compiler::interpreter::Interpreted;
use crate::compiler::optimize::{cost, optimize};
use crate::compiler::plan::{Access, Place, Plan, Step, Test, plan};
use crate::simd::{Cpu, LANES, Row};

/// What runs a program's kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Backend {
    pub cpu: Cpu,
    /// Whether code is generated, where it can be.
    pub generates: bool,
}

enum Kernels {
    Generated(Executable),
    Interpreted(Vec<Interpreted>),
}

/// One function of a shader, ready to run.
pub(crate) struct Program {
    id: u64,
    cpu: Cpu,
    plan: Plan,
    kernels: Kernels,
    /// The vectors from one register to the next. A spare one keeps registers out of each other's cache sets.
    stride: usize,
    register_count: usize,
    table: Vec<u32>,
    workgroup_words: usize,
    private_words: usize,
    /// Whether it is nothing but a read of a texture into its one output.
    is_one_read: bool,
    /// For each input row, whether it is read.
    pub reads_input: Vec<bool>,
    pub samples: Vec<SampleMode>,
    /// Apart from those of its samples.
    pub takes_derivatives: bool,
    /// Whether it writes to a buffer or texture of the draw's.
    pub has_side_effects: bool,
    /// Its work on one vector, in rough vector operations.
    pub cost: u32,
}

impl Program {
    /// It will run on up to `vectors` at a time, which is at most 64.
    pub fn new(code: Code, input_registers: usize, vectors: usize, backend: Backend) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let (code, stride) = (optimize(code), vectors + 1);
        let mut plan = plan(&code, input_registers);
        let (kernels, mut register_count) = (std::mem::take(&mut plan.kernels), plan.register_count);
        let generated = backend.generates.then(|| Executable::new(backend.cpu, &kernels, stride)).flatten();
        let kernels = generated.map(Kernels::Generated).unwrap_or_else(|| {
            let kernels =
                Vec::from_iter(kernels.iter().map(|kernel| Interpreted::new(kernel, register_count, stride)));
            register_count =
                kernels.iter().map(|kernel| kernel.register_count).fold(register_count, usize::max);
            Kernels::Interpreted(kernels)
        });
        let actions = || code.body.iter().map(|&value| code[value].action);
        let mut reads_input = vec![false; input_registers * 4];
        let mut samples = Vec::new();
        for action in actions() {
            match action {
                Action::Input(row) => reads_input[row as usize] = true,
                Action::Sample(mode) if samples.last() != Some(&mode) => samples.push(mode),
                _ => {}
            }
        }
        let is_one_read = matches!(
            (&plan.steps[plan.body..], &plan.outputs[..]),
            ([Step::Access(Access { action: Action::Sample(_), results, .. })], &[output])
                if *results == [0, 1, 2, 3].map(|row| Some(Place::Row(output * 4 + row)))
        );
        Self {
            id: COUNT.fetch_add(1, Relaxed),
            cpu: backend.cpu,
            kernels,
            stride,
            register_count,
            workgroup_words: code.workgroup_words as usize,
            private_words: code.private_words as usize,
            is_one_read,
            reads_input,
            samples,
            takes_derivatives: actions()
                .any(|action| matches!(action, Action::Apply(super::code::Op::Shuffle(_)))),
            has_side_effects: actions().any(|action| match action {
                Action::Store(address) | Action::Atomic(address, _) => {
                    matches!(address.buffer, Buffer::Storage(_))
                }
                _ => matches!(action, Action::StoreTexel(_)),
            }),
            cost: actions().map(cost).sum(),
            table: code.table,
            plan,
        }
    }

    /// The register that holds an output after a run.
    #[inline(always)]
    pub fn output(&self, index: usize) -> usize {
        self.plan.outputs[index]
    }

    /// Whether it has any memory that a workgroup shares.
    pub fn has_workgroup_memory(&self) -> bool {
        self.workgroup_words > 0
    }

    /// Makes room in a frame, so that its inputs can be written.
    #[inline]
    pub fn prepare(&self, frame: &mut Frame) {
        // The interpreter needs three more rows.
        let length = self.register_count * self.stride + 1;
        if frame.registers.len() < length {
            frame.registers.resize(length, [Row::ZERO; 4]);
        }
        frame.stride = self.stride;
    }

    /// Runs on the first `count` vectors of a prepared frame.
    ///
    /// Returns whether the one output is 8-bit texels in its first row, which [`RunSettings::takes_unorm8`] allows.
    pub fn run(
        &self,
        frame: &mut Frame,
        bindings: &Bindings<'_>,
        settings: &RunSettings<'_>,
        count: usize,
    ) -> bool {
        let mut run = Run { cpu: self.cpu, frame, bindings, settings, table: &self.table, vectors: 1 };
        if run.frame.bound != [self.id, bindings.id] {
            self.bind(&mut run);
        }
        run.vectors = u64::MAX >> (64 - count);
        if self.is_one_read
            && settings.takes_unorm8
            && let Step::Access(access) = &self.plan.steps[self.plan.body]
        {
            return run.sample(self.plan.body, access, true);
        }
        if self.workgroup_words + self.private_words > 0 {
            run.frame.workgroup.clear();
            run.frame.workgroup.resize_with(self.workgroup_words, AtomicU32::default);
            let private = self.private_words * self.stride * LANES;
            run.frame.private.resize_with(private.max(run.frame.private.len()), AtomicU32::default);
        }
        self.run_steps(&mut run, self.plan.body..self.plan.steps.len());
        false
    }

    /// Works out all that is the same throughout a draw.
    fn bind(&self, run: &mut Run<'_>) {
        let (frame, bindings) = (&mut *run.frame, run.bindings);
        frame.table.clear();
        frame.table.extend_from_slice(&self.plan.literals);
        for (buffer, offsets) in &self.plan.words {
            let words = bindings.buffer(*buffer).read_only();
            frame
                .table
                .extend(offsets.iter().map(|&offset| words.get(offset as usize).copied().unwrap_or(0)));
        }
        frame.table.extend(self.plan.queries.iter().map(|query| match *query {
            Query::Word { .. } => unreachable!("the plan lists words apart"),
            Query::BufferLength(buffer) => u32::try_from(bindings.buffer(buffer).len()).unwrap_or(u32::MAX),
            Query::TextureSize { texture, axis } => {
                let (texture, shape) =
                    (&bindings.textures[texture as usize], bindings.textures[texture as usize].shape());
                [shape.width, shape.height, shape.layers, texture.level_count(), shape.samples]
                    [usize::from(axis)]
            }
            Query::StorageTextureSize { buffer, axis } => match bindings.buffer(buffer) {
                Memory::Texels(texels) => texels.size()[usize::from(axis) % 3],
                _ => 0,
            },
        }));
        frame.table.resize(self.plan.uniform_count, 0);
        frame.samples.clear();
        if !self.samples.is_empty() {
            let bind = |end| {
                BoundSample::new(
                    &self.plan.steps[..end],
                    bindings.textures,
                    bindings.samplers,
                    run.settings.fast_paths,
                )
            };
            frame.samples.extend((1..=self.plan.steps.len()).map(bind));
        }
        frame.bound = [self.id, bindings.id];
        if self.plan.body > 0 {
            self.run_steps(run, 0..self.plan.body);
        }
    }

    fn run_steps(&self, run: &mut Run<'_>, steps: std::ops::Range<usize>) {
        let (mut next, mut passed) = (steps.start, 0);
        run.frame.entered.clear();
        while let Some(step) = self.plan.steps[..steps.end].get(next) {
            next += 1;
            let frame = &mut *run.frame;
            let passing = |test: Test| match test {
                Test::Kernel => passed,
                Test::Uniform(word) if frame.table[word] == 0 => 0,
                Test::Uniform(_) => run.vectors,
            };
            match *step {
                Step::Kernel(index) => {
                    let (rows, table) = (frame.registers.as_flattened_mut(), &mut frame.table);
                    passed = match &self.kernels {
                        Kernels::Generated(code) => {
                            code.run(index, rows, table, &mut frame.scratch, run.vectors)
                        }
                        Kernels::Interpreted(kernels) => {
                            kernels[index].run(self.cpu, rows, table, &mut frame.results, run.vectors)
                        }
                    };
                }
                Step::Access(ref access) => match access.action {
                    Action::Sample(_) => drop(run.sample(next - 1, access, false)),
                    Action::LoadTexel(_) | Action::LoadStorageTexel(_) | Action::StoreTexel(_) => {
                        run.access_texels(access)
                    }
                    _ => run.access_buffer(access),
                },
                Step::Enter => frame.entered.push(run.vectors),
                Step::Guard { test, end } => {
                    run.vectors = passing(test);
                    next = if run.vectors == 0 { end } else { next };
                }
                Step::Repeat { test, start } => {
                    run.vectors = passing(test);
                    if run.settings.cancel.is_some_and(crate::CancelToken::is_cancelled) {
                        return;
                    }
                    next = if run.vectors == 0 { next } else { start };
                }
                Step::Leave => run.vectors = frame.entered.pop().expect("it was entered"),
            }
        }
    }
}
