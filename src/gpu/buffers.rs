//! Where the data that draws read goes: leased memory into buffers that stay, the rest into one that
//! each pass fills anew.

use std::collections::HashMap;
use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::BufferUsages;

use super::context::{Context, MemoryCount, lock};
use super::textures::GpuTexture;
use super::writable::Written;
use crate::compiler::Memory;
use crate::error::{Error, Result};
use crate::residency::registry;

const READABLE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::UNIFORM)
    .union(BufferUsages::INDEX)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);
/// No GPU needs a binding to start on a greater multiple of bytes.
const BINDING_ALIGNMENT: usize = 256;
/// A lease keeps the copies of this many different slices. Any more go into the pass's own buffer.
const MOST_COPIES: usize = 64;
/// An array that a shader makes may have the address of an earlier one, so their bytes are compared.
/// Nothing larger than this is likely to be made for every draw.
const LARGEST_TEMPORARY: usize = 1 << 18;

pub(super) struct GpuBuffer {
    pub raw: wgpu::Buffer,
    memory: MemoryCount,
}

impl GpuBuffer {
    pub fn new(context: &Arc<Context>, size: u64, usage: BufferUsages) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { raw: context.buffer(size, usage)?, memory: MemoryCount::new(context, size) }))
    }

    pub fn filled(context: &Arc<Context>, bytes: &[u8]) -> Result<Arc<Self>> {
        let buffer = Self::new(context, bytes.len().next_multiple_of(4) as u64, READABLE)?;
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        context.checked(|| {
            context.queue.write_buffer(&buffer.raw, 0, words);
            if !rest.is_empty() {
                context.queue.write_buffer(&buffer.raw, words.len() as u64, &[rest, &[0; 4]].concat()[..4]);
            }
            Ok(())
        })?;
        context.uploaded.fetch_add(bytes.len() as u64, Relaxed);
        Ok(buffer)
    }
}

impl Drop for GpuBuffer {
    fn drop(&mut self) {
        // Cached bind groups would otherwise keep it alive.
        self.raw.destroy();
    }
}

/// A buffer that is written whole for each pass, and grows as it must.
#[derive(Default)]
pub(super) struct PerPassBuffer(Option<Arc<GpuBuffer>>);

impl PerPassBuffer {
    pub fn fill(
        &mut self,
        context: &Arc<Context>,
        bytes: &[u8],
        usage: BufferUsages,
    ) -> Result<Arc<GpuBuffer>> {
        let size = bytes.len().max(1 << 12) as u64;
        let buffer = match self.0.take().filter(|buffer| buffer.raw.size() >= size) {
            Some(buffer) => buffer,
            None => GpuBuffer::new(
                context,
                (size + size / 4).next_multiple_of(256),
                usage | BufferUsages::COPY_DST,
            )?,
        };
        context.queue.write_buffer(&buffer.raw, 0, bytes);
        Ok(self.0.insert(buffer).clone())
    }
}

/// A buffer that stays, or with `None` the pass's own.
pub(super) type ResidentBuffer = Option<Arc<GpuBuffer>>;

/// What a shader's buffer or storage texture is bound to.
#[derive(Clone)]
pub(super) enum Placed {
    /// With its offset, and its size unless it is all the rest.
    Buffer(ResidentBuffer, u64, Option<NonZero<u64>>),
    Texture(Arc<GpuTexture>),
}

impl Placed {
    fn is_same(&self, other: &Self) -> bool {
        let key = |placed: &Self| match placed {
            Self::Buffer(buffer, offset, size) => {
                (buffer.as_ref().map(|buffer| Arc::as_ptr(buffer).addr()), *offset, *size)
            }
            Self::Texture(texture) => (Some(Arc::as_ptr(texture).addr()), 0, None),
        };
        key(self) == key(other)
    }
}

/// The data of one pass.
pub(super) struct Streams {
    context: Arc<Context>,
    /// What goes into the pass's own buffer.
    bytes: Vec<u8>,
    /// Where each slice, by its address and length, is among them.
    seen: HashMap<(usize, usize), usize>,
    /// Those that the present shader uses. Their numbers start at 1.
    pub bound: Vec<Placed>,
    pub written: Written,
    /// The first failure of [`Self::place`], whose callers cannot fail.
    pub fault: Option<Error>,
}

impl Streams {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: context.clone(),
            bytes: Vec::new(),
            seen: HashMap::new(),
            bound: Vec::new(),
            written: Written::default(),
            fault: None,
        }
    }

    /// The buffer that holds a part of some bytes, and where that starts. If they are leased, all are kept.
    pub fn locate(&mut self, all: &[u8], part: Range<usize>) -> Result<(ResidentBuffer, u64)> {
        if let Some(copies) = registry::copies_of(all).filter(|_| !all.is_empty()) {
            let (mut copies, start) = (lock(&copies), all.as_ptr().addr());
            let holds = |(range, buffer): &&(Range<usize>, Arc<GpuBuffer>)| {
                buffer.memory.is_on(&self.context) && range.start <= start && start + all.len() <= range.end
            };
            if let Some((range, buffer)) = copies.iter().filter_map(|copy| copy.downcast_ref()).find(holds) {
                return Ok((Some(buffer.clone()), (start - range.start + part.start) as u64));
            }
            if copies.len() < MOST_COPIES {
                let buffer = GpuBuffer::filled(&self.context, all)?;
                copies.push(Box::new((start..start + all.len(), buffer.clone())));
                return Ok((Some(buffer), part.start as u64));
            }
        }
        let bytes = &all[part];
        let key = (bytes.as_ptr().addr(), bytes.len());
        let is_same =
            |&&at: &&usize| bytes.len() > LARGEST_TEMPORARY || self.bytes[at..][..bytes.len()] == *bytes;
        let at = self.seen.get(&key).filter(is_same).copied().unwrap_or_else(|| self.append(bytes));
        self.seen.insert(key, at);
        Ok((None, at as u64))
    }

    /// Adds to the pass's own buffer, and returns where.
    pub fn append(&mut self, bytes: &[u8]) -> usize {
        let at = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        at
    }

    /// Makes something one of the present shader's bindings, and returns its number there.
    pub fn bind(&mut self, placed: Placed) -> u32 {
        let known = self.bound.iter().position(|known| known.is_same(&placed));
        1 + known.unwrap_or_else(|| {
            self.bound.push(placed);
            self.bound.len() - 1
        }) as u32
    }

    /// The tape's [`Placer`](crate::shader::trace::Tape::placer).
    pub fn place(&mut self, memory: Memory<'_>, is_whole: bool) -> [u32; 2] {
        let bytes: &[u8] = bytemuck::cast_slice(memory.read_only());
        let placed = match memory {
            Memory::ReadOnly(_) => {
                self.locate(bytes, 0..bytes.len()).map(|(resident, start)| match is_whole {
                    true => (self.aligned(bytes, resident, start), 0),
                    false => (Placed::Buffer(resident, 0, None), start / 4),
                })
            }
            _ => self.written.place(&self.context, memory).map(|placed| (placed, 0)),
        };
        let (placed, start) = placed.unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            (Placed::Buffer(None, 0, None), 0)
        });
        [self.bind(placed), start as u32]
    }

    /// Bytes that have been located, as a binding of their own.
    fn aligned(&mut self, bytes: &[u8], resident: ResidentBuffer, start: u64) -> Placed {
        let size = NonZero::new(bytes.len() as u64);
        if start.is_multiple_of(BINDING_ALIGNMENT as u64) {
            return Placed::Buffer(resident, start, size);
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(BINDING_ALIGNMENT), 0);
        let start = self.append(bytes);
        self.seen.insert((bytes.as_ptr().addr(), bytes.len()), start);
        Placed::Buffer(None, start as u64, size)
    }

    /// Uploads the pass's own buffer.
    pub fn upload(&self, into: &mut PerPassBuffer) -> Result<Arc<GpuBuffer>> {
        self.context.uploaded.fetch_add(self.bytes.len() as u64, Relaxed);
        into.fill(&self.context, &self.bytes, READABLE)
    }
}
