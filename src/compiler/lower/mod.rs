//! From a function of a valid naga module to lane code. Calls are inlined, vectors and structs become their scalars,
//! and control flow becomes masks.

mod control;
mod expressions;
mod intrinsics;
mod memory;
mod nan;
pub(crate) mod scalar;
mod textures;
mod types;

pub(crate) use control::blocks_in;
pub(crate) use intrinsics::math;
pub(crate) use nan::NanSource;

use std::rc::Rc;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, Function, Handle, Module, TypeInner};
use rustc_hash::FxHashMap;

use self::control::Label;
use self::memory::Pointer;
use crate::compiler::code::{Buffer, Builder, Code, Variable, Word};
use crate::error::ShaderError;

type Result<T = ()> = std::result::Result<T, ShaderError>;

/// The most instructions in a function, once all its calls are inlined.
const MAX_INSTRUCTIONS: usize = 1 << 18;
/// Much of the work of lowering leaves no instruction, so it has a limit too, in words that are handled.
const MAX_WORK: usize = 1 << 25;
/// The most blocks and calls around a statement.
pub(crate) const MAX_NESTING: usize = 256;

/// What a global variable is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    ReadOnlyBuffer(u32),
    StorageBuffer(u32),
    /// It counts among the buffers.
    StorageTexture(u32),
    Texture(u32),
    Sampler(u32),
}

/// A module, and what its functions need around them.
#[derive(Clone, Copy)]
pub(crate) struct Source<'m> {
    pub module: &'m Module,
    pub info: &'m ModuleInfo,
    /// By global variable.
    pub resources: &'m [Option<Resource>],
    /// A call of this with a literal number and a word logs the word.
    pub log: Option<Handle<Function>>,
}

/// Where a function's arguments come from, and where its results go.
pub(crate) struct Signature {
    pub function: Handle<Function>,
    /// The input row of each word of the arguments.
    pub inputs: Vec<usize>,
    /// The input with the lanes that loops must finish, unless that is all.
    pub active: Option<usize>,
    /// The input with the lanes that may write to memory, unless that is all.
    pub writing: Option<usize>,
    /// Each output register's words, by their place in the result. One more word follows that: the discarded lanes.
    pub outputs: Vec<[Option<usize>; 4]>,
}

/// What an expression stands for.
#[derive(Clone)]
enum Lowered<'b> {
    /// The scalars of a value, in order.
    Words(Rc<[Word<'b>]>),
    Pointer(Pointer<'b>),
    Resource(Resource),
}

/// One inlined call.
struct Call<'b, 'm> {
    function: &'m Function,
    info: &'m FunctionInfo,
    expressions: Vec<Option<Lowered<'b>>>,
    arguments: Vec<Lowered<'b>>,
    locals: Vec<Pointer<'b>>,
    /// The index of the label that a return jumps to.
    label: usize,
    /// How deep its outermost statements are nested.
    nesting: usize,
}

struct Lowering<'b, 'm> {
    builder: &'b Builder,
    source: Source<'m>,
    /// The words in each type.
    sizes: Vec<u32>,
    calls: Vec<Call<'b, 'm>>,
    globals: FxHashMap<Handle<naga::GlobalVariable>, Pointer<'b>>,
    constants: FxHashMap<Handle<Expression>, Rc<[Word<'b>]>>,

    /// The scalars of all variables that are not in memory. Only the running lanes of each are current.
    cells: Vec<Word<'b>>,
    /// The running lanes, among those that entered the innermost loop.
    mask: Word<'b>,
    /// Those that entered each loop, among those that entered the one around it.
    loop_masks: Vec<Word<'b>>,
    /// Whether `mask` is among all lanes after all. That costs uniform values, but defines the lanes that do not run.
    masks_fully: bool,
    has_masked_derivatives: bool,
    active: Word<'b>,
    writing: Word<'b>,
    discarded: Variable,
    labels: Vec<Label<'b>>,
    /// The labels that `break` and `continue` jump to.
    exits: [Option<usize>; 2],

    table: Vec<u32>,
    tables: FxHashMap<Vec<u32>, u32>,
    workgroup_words: u32,
    /// Those in use, and the most that have been.
    private_words: [u32; 2],
    nan_sources: Option<Vec<NanSource>>,
    nesting: usize,
    work: usize,
}

/// With `nan_sources`, a NaN carries the number of the operation that made it, which is added to that list.
pub(crate) fn lower(
    source: Source<'_>,
    signature: &Signature,
    nan_sources: Option<&mut Vec<NanSource>>,
) -> Result<Code> {
    let builder = Builder::default();
    let attempt = |masks_fully: bool| {
        let mut lowering = Lowering::new(&builder, source, signature, masks_fully);
        lowering.nan_sources = nan_sources.as_deref().cloned();
        let code = lowering.run(signature)?;
        Ok::<_, ShaderError>((code, lowering.has_masked_derivatives, lowering.nan_sources))
    };
    let (code, _, sources) = match attempt(false)? {
        // A derivative reads lanes that do not run, and must not depend on the other quads of their vector.
        (_, true, _) => attempt(true)?,
        result => result,
    };
    if let (Some(all), Some(sources)) = (nan_sources, sources) {
        *all = sources;
    }
    Ok(code)
}

fn unsupported<T>(what: &str) -> Result<T> {
    Err(ShaderError::Unsupported(what.into()))
}

fn at_most(what: &'static str, found: usize, most: usize) -> Result {
    if found <= most { Ok(()) } else { Err(ShaderError::TooLarge { what, most }) }
}

impl<'b, 'm> Lowering<'b, 'm> {
    fn new(builder: &'b Builder, source: Source<'m>, signature: &Signature, masks_fully: bool) -> Self {
        let lanes = |row: Option<usize>| row.map_or(builder.word(true), |row| builder.input(row));
        Self {
            builder,
            source,
            sizes: types::sizes(source.module),
            calls: Vec::new(),
            globals: FxHashMap::default(),
            constants: FxHashMap::default(),
            cells: Vec::new(),
            mask: builder.word(true),
            loop_masks: Vec::new(),
            masks_fully,
            has_masked_derivatives: false,
            active: lanes(signature.active),
            writing: lanes(signature.writing),
            discarded: builder.variable(),
            labels: Vec::new(),
            exits: [None; 2],
            table: Vec::new(),
            tables: FxHashMap::default(),
            workgroup_words: 0,
            private_words: [0; 2],
            nan_sources: None,
            nesting: 0,
            work: 0,
        }
    }

    fn run(&mut self, signature: &Signature) -> Result<Code> {
        let builder = self.builder;
        builder.set(self.discarded, builder.word(false));
        self.declare_globals(signature.function)?;
        let mut inputs = signature.inputs.iter().map(|&row| builder.input(row));
        let arguments = self.source.module.functions[signature.function]
            .arguments
            .iter()
            .map(|argument| {
                Lowered::Words(inputs.by_ref().take(self.sizes[argument.ty.index()] as usize).collect())
            })
            .collect();
        let mut results = self.call(signature.function, arguments)?;
        results.push(builder.get(self.discarded));
        let outputs = signature.outputs.iter().map(|words| words.map(|word| Some(results[word?].value)));
        Ok(Code {
            table: std::mem::take(&mut self.table),
            workgroup_words: self.workgroup_words,
            private_words: self.private_words[1],
            ..builder.finish(outputs.collect())
        })
    }

    /// Fails before any work on this many words would pass a limit.
    fn spend(&mut self, words: usize) -> Result {
        self.work = self.work.saturating_add(words).saturating_add(1);
        at_most("operations, once its calls are inlined", self.builder.len().max(words), MAX_INSTRUCTIONS)?;
        at_most("words of variables and values to follow", self.work, MAX_WORK)
    }

    fn frame(&self) -> &Call<'b, 'm> {
        self.calls.last().expect("a function is being lowered")
    }

    fn type_of(&self, expression: Handle<Expression>) -> &'m TypeInner {
        self.frame().info[expression].ty.inner_with(&self.source.module.types)
    }

    /// The running lanes, among those that entered the loop at this depth.
    fn mask_at(&self, depth: usize) -> Word<'b> {
        self.entered(depth) & self.mask
    }

    fn entered(&self, depth: usize) -> Word<'b> {
        self.loop_masks[depth..].iter().fold(self.builder.word(true), |all, &mask| all & mask)
    }

    /// The lanes in which a write to a buffer takes effect.
    fn write_mask(&self, buffer: Buffer) -> Word<'b> {
        match buffer {
            Buffer::Private => self.mask_at(0),
            _ => self.mask_at(0) & self.writing & !self.builder.get(self.discarded),
        }
    }

    fn note_derivative(&mut self) {
        self.has_masked_derivatives |= self.mask_at(0).as_literal().is_none();
    }
}
