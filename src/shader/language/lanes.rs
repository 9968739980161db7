//! What a shader's functions are generic over.

use naga::AtomicFunction;

use super::ops::Op;
use crate::compiler::Memory;
use crate::texture::{Dimension, Format, LodMode, Lookup, Texture};

/// What runs a shader's body. Shader functions are generic over it, and never name a kind.
pub trait Lanes: Backend {}

impl<L: Backend> Lanes for L {}

/// All that a kind of lanes has to do.
pub trait Backend: Copy + 'static {
    /// Any one value. Each operation knows the kinds of its operands, and a boolean has all its bits equal.
    type Word: Copy;

    /// Values from the host, which may differ from draw to draw. No float among them is NaN.
    fn constants<const N: usize>(bits: [u32; N]) -> [Self::Word; N];
    /// A value that is part of the shader's code.
    fn literal(bits: u32) -> Self::Word;
    /// An operation on `N` operands of `W` components, which has `R` results.
    #[track_caller]
    fn apply<const W: usize, const N: usize, const R: usize>(
        op: Op,
        operands: [[Self::Word; W]; N],
    ) -> [Self::Word; R];
    /// Only the first `count` results are wanted.
    #[track_caller]
    fn act(action: Action, operands: &[Self::Word], count: usize) -> [Self::Word; 16];
    /// The first `count` words of the element at each index.
    #[track_caller]
    fn read(stream: RawStream<'_>, index: Self::Word, count: usize) -> [Self::Word; 16];
    /// A filtered read, whose arguments start with this many coordinates.
    #[track_caller]
    fn sample(lookup: Lookup<'_>, coordinates: usize, arguments: &[Self::Word]) -> [Self::Word; 4];
    /// An unfiltered one, at x, y, layer and level.
    #[track_caller]
    fn load(texture: &Texture, as_integers: bool, location: [Self::Word; 4]) -> [Self::Word; 4];
    /// The number that an [`Action`] knows a buffer or storage texture by.
    fn bind(memory: Memory<'_>) -> u32;
    /// Returns a number for the notes that need one.
    #[inline(always)]
    fn note(_: Note<'_>) -> Option<u32> {
        None
    }
}

/// Elements that start every `stride` words, from `offset` on.
#[derive(Clone, Copy, Debug)]
pub struct RawStream<'a> {
    pub words: &'a [u32],
    pub offset: usize,
    pub stride: usize,
    pub len: usize,
}

/// Something about a shader that is no operation.
#[derive(Clone, Copy, Debug)]
pub enum Note<'a> {
    /// It reads a stream of this length by vertex id.
    VertexCount(usize),
    /// The same by instance id.
    InstanceCount(usize),
    /// It applies a matrix of the host's.
    Matrix(glam::Mat4),
    /// It is about to log a value. There is a number if anyone listens.
    Log(&'a str),
    /// It reads or writes a storage texture of this format, as integers or not.
    Texels(Format, bool),
    /// It needs another array in workgroup memory.
    GroupShared,
}

/// An operation that needs more than its operands. Those are given in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Literal(u32),
    /// The words of a stream's element (index, and on a GPU the stream's start).
    Read {
        buffer: u32,
        stride: u32,
        offset: u32,
    },
    /// Consecutive words (index of the first).
    Load(Space),
    /// (index of the first word, words)
    Store(Space),
    /// Gives the old word (index, value, the value that is expected).
    Atomic {
        space: Space,
        function: AtomicFunction,
        compares: bool,
        is_signed: bool,
    },
    /// (the lookup's arguments)
    Sample {
        texture: TextureBinding,
        sampler: u32,
        lod_mode: LodMode,
        gathers: Option<u8>,
        offset: [i8; 3],
        takes_derivatives: bool,
    },
    /// (x, y, layer, level or sample)
    LoadTexel(TextureBinding),
    /// (x, y, layer)
    LoadStorageTexel(StorageImage),
    /// (x, y, layer, four channels)
    StoreTexel(StorageImage),
    /// One word of a logged value (word).
    Log {
        value: u32,
        is_integer: bool,
    },
    /// Starts one of the shader's functions. Its results are the arguments.
    Begin(Function),
    /// Ends it (its results).
    Return,
    /// Of a function of the shader's text, by its index (its arguments' scalars).
    Call(u32),
    /// Gives a global variable of the shader's text a resource, and says how a GPU reads it if it is a texture or sampler.
    Bind(u32, crate::compiler::Resource, SampleType),
}

/// One of a shader's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// It takes the vertex's and the instance's id, and gives the position and then the varyings.
    Vertex,
    /// It takes the position, whether it faces front, and the varyings. It gives the colours, and the depth if it sets that.
    Pixel,
    /// It takes the workgroup's id, and the thread's within that.
    Compute,
}

/// An array of words that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Storage(u32),
    Workgroup { number: u32, words: u32 },
}

/// How a shader sees one of its textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureBinding {
    pub number: u32,
    pub dimension: Dimension,
    pub is_multisampled: bool,
    pub sample_type: SampleType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SampleType {
    Filtered,
    Unfiltered,
    Uint,
    Sint,
    Compared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StorageImage {
    pub buffer: u32,
    pub format: Format,
    pub dimension: Dimension,
}
