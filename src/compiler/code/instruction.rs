//! The instructions of lane code.

use smallvec::SmallVec;

use super::op::Op;
use crate::texture::LodMode;

/// An instruction's index, which stands for its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Carries a value out of a block or round a loop, as a phi would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Buffer {
    /// One of the draw's.
    ReadOnly(u32),
    /// One of the draw's, which other threads may write.
    Storage(u32),
    /// The program's constant arrays.
    Table,
    Workgroup,
    /// Each lane's own arrays.
    Private,
}

impl Buffer {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::ReadOnly(_) | Self::Table)
    }
}

/// The word at `index * stride + offset`, where the index is an operand. Outside the buffer it reads as 0 and
/// cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub buffer: Buffer,
    pub stride: u32,
    pub offset: u32,
}

/// A word that a draw's resources fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Query {
    Word {
        buffer: u32,
        offset: u32,
    },
    BufferLength(u32),
    /// The top level's width, height or layers; then the number of levels, and of samples.
    TextureSize {
        texture: u32,
        axis: u8,
    },
    StorageTextureSize {
        buffer: u32,
        axis: u8,
    },
}

/// A [`Lookup`](crate::texture::Lookup), with its texture and sampler by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SampleMode {
    pub texture: u32,
    pub sampler: u32,
    pub lod_mode: LodMode,
    pub compares: bool,
    pub gathers: Option<u8>,
    /// Added to the sampler's own.
    pub offset: [i8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AtomicOp {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    IntMin,
    IntMax,
    UnsignedMin,
    UnsignedMax,
    Exchange,
    CompareExchange,
}

/// What an instruction does. Its operands are given in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Literal(u32),
    Query(Query),
    /// A row that the caller fills, counting four to a register.
    Input(u32),
    Apply(Op),
    Get(Variable),
    /// (value)
    Set(Variable),

    /// (index)
    Load(Address),
    /// (index, mask, consecutive words)
    Store(Address),
    /// (index, mask, value, the value that is expected)
    Atomic(Address, AtomicOp),
    /// Zeros some words of [`Buffer::Private`].
    Clear {
        offset: u32,
        count: u32,
    },
    /// (the lookup's arguments)
    Sample(SampleMode),
    /// From a texture (x, y, layer, level or sample).
    LoadTexel(u32),
    /// From a storage texture (x, y, layer).
    LoadStorageTexel(u32),
    /// (x, y, layer, mask, four channels)
    StoreTexel(u32),
    /// Of one of the three reads above (read).
    Channel(u8),
    /// Shows a word in a pixel's history, under a number (mask, word).
    Log(u32),

    Block,
    Loop,
    /// Vectors with no lane in both masks may skip to the end of the block, or leave the loop (condition, mask).
    /// Running on anyway changes nothing, as all that follows is masked.
    Guard,
    EndBlock,
    /// Ends a loop. Vectors with a lane in both masks go round again (condition, mask).
    Repeat,
}

impl Action {
    /// Whether it changes something outside the program's values.
    pub fn has_effect(self) -> bool {
        use Action::*;
        matches!(self, Store(_) | Atomic(..) | Clear { .. } | StoreTexel(_) | Log(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub action: Action,
    pub operands: SmallVec<[Value; 4]>,
}

/// One function of a shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    /// What is the same throughout a draw, and so runs once.
    pub prologue: Vec<Value>,
    pub body: Vec<Value>,
    pub variable_count: u32,
    /// What each output register holds.
    pub outputs: Vec<[Option<Value>; 4]>,
    pub table: Vec<u32>,
    pub workgroup_words: u32,
    pub private_words: u32,
}

impl Code {
    /// The instructions that run, in order.
    pub fn in_order(&self) -> impl Iterator<Item = (Value, &Instruction)> {
        self.prologue.iter().chain(&self.body).map(|&value| (value, &self[value]))
    }

    pub fn output_values(&self) -> impl Iterator<Item = Value> {
        self.outputs.iter().flatten().flatten().copied()
    }
}

impl std::ops::Index<Value> for Code {
    type Output = Instruction;

    fn index(&self, value: Value) -> &Instruction {
        &self.instructions[value.index()]
    }
}
