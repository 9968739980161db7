//! Lanes that compute nothing, and only note what a shader uses.
//!
//! Each draw runs its shader once on them. Shaders cannot branch on lane values, so that one run
//! meets everything that the real ones will.

use std::cell::{Cell, RefCell};

use glam::Mat4;

use self::Origin::Other;
use super::backend::{Access, Kind, Op, Resources, Symbolic};
use super::early::{EarlyRead, MOST_READS};
use super::output::ColorSink;
use super::stream::RawStream;
use super::value::MAX_CLIP_DISTANCES;
use super::{
    Bool, Float, Float4, Int, Interpolation, MAX_TARGETS, MAX_VARYINGS, Output, Pixel, Reader, Shader, Value,
    Vertex, Writer,
};
use crate::error::{Error, Result, ShaderError, Usage, within};
use crate::simd::four;
use crate::texture::{Dimension, LodMode, Lookup, Texture};

/// What the pipeline needs to know about a shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reflection {
    /// The length of the shortest stream read by vertex id.
    pub vertex_count: Option<usize>,
    /// The length of the shortest stream read by instance id.
    pub instance_count: Option<usize>,
    pub varyings: Layout,
    pub reads_position: bool,
    pub takes_derivatives: bool,
    pub discards: bool,
    pub writes_depth: bool,
    /// How many colours the pixel function returns.
    pub outputs: usize,
    /// A bit for each of them that is an integer.
    pub integer_outputs: u8,
    /// The pixel function's work, in rough vector operations.
    pub cost: u32,
    /// The vertex function's.
    pub vertex_cost: u32,
    /// The host's matrices that the vertex function applies. Only [`ProbeMode::Reference`] notes them.
    pub matrices: Vec<Mat4>,
    pub(super) early_reads: Vec<EarlyRead>,
    /// Where each channel of each output comes from, if the pixel function computes nothing.
    pub(super) forwarded: Option<Vec<[Origin; 4]>>,
}

/// The words that a shader's varyings take. Each mask has a bit for each word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Layout {
    pub words: usize,
    pub flat: u64,
    pub no_perspective: u64,
    pub centroid: u64,
    pub clip_distances: u64,
    /// A bit for each `Option` met, set if it is `Some`.
    pub present: u64,
    options: usize,
}

impl Writer<Probe> for Layout {
    #[inline]
    fn word(&mut self, _: Int<Probe>, mode: Interpolation) {
        let bit = |is_set: bool| u64::from(is_set) << (self.words % MAX_VARYINGS);
        self.flat |= bit(mode.flat);
        self.no_perspective |= bit(mode.no_perspective && !mode.flat);
        self.centroid |= bit(mode.centroid && !mode.flat);
        self.clip_distances |= bit(mode.is_clip_distance && !mode.is_integer);
        self.words += 1;
    }

    #[inline]
    fn option(&mut self, is_some: bool) {
        self.present |= u64::from(is_some) << (self.options % MAX_VARYINGS);
        self.options += 1;
    }
}

/// What a shader is about to be used for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ProbeMode {
    /// Its textures are downloaded.
    #[default]
    Processor,
    Gpu,
    /// As `Processor`, with no fast paths, and noting its matrices.
    Reference,
}

#[derive(Default)]
struct Notes {
    reflection: Reflection,
    fault: Option<Error>,
    mode: ProbeMode,
    is_past_vertex: bool,
    /// How many `when!`s and `repeat!`s enclose the code that runs.
    nesting: i32,
    /// The plain 2D reads so far. They are told apart by counting, which one that may be skipped or
    /// repeated ends.
    reads: usize,
}

thread_local! {
    // Lane values carry no context, so that `uv.ddx()` needs no extra argument.
    static NOTES: RefCell<Notes> = RefCell::default();
    static COST: Cell<u32> = const { Cell::new(0) };
    /// A bit for each early read whose alpha is used.
    static ALPHAS: Cell<u8> = const { Cell::new(0) };
}

/// A texture read costs about as much as this many arithmetic operations.
const SAMPLE_COST: u32 = 100;

#[inline]
fn spend(cost: u32) {
    COST.set(COST.get().wrapping_add(cost));
}

/// The lanes that note.
#[derive(Clone, Copy)]
pub(crate) struct Probe;

/// What a value is, if it is something just as it came.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Other,
    One,
    Varying(u8),
    /// An early read's number, and a channel.
    Texel(u8, u8),
}

#[inline]
fn consume(values: &[Origin]) {
    for value in values {
        if let Origin::Texel(read, 3) = value {
            ALPHAS.set(ALPHAS.get() | 1 << read);
        }
    }
}

impl Symbolic for Probe {
    type Node = Origin;

    #[inline]
    fn constant(kind: Kind, bits: u32) -> Origin {
        if kind == Kind::F && bits == 1f32.to_bits() { Origin::One } else { Other }
    }

    #[inline]
    fn apply(op: Op, operands: &[Origin]) -> Origin {
        spend(1);
        consume(operands);
        if matches!(op, Op::ddx | Op::ddy | Op::ddx_fine | Op::ddy_fine) {
            NOTES.with_borrow_mut(|notes| notes.reflection.takes_derivatives = true);
        }
        if op == Op::from_bits { operands[0] } else { Other }
    }
}

/// Numbers the varyings on their way into the pixel function.
struct Numbering {
    next: u8,
    present: u64,
}

impl Reader<Probe> for Numbering {
    #[inline]
    fn word(&mut self) -> Int<Probe> {
        self.next = self.next.wrapping_add(1);
        Int(Origin::Varying(self.next.wrapping_sub(1)))
    }

    #[inline]
    fn option(&mut self) -> bool {
        self.present = self.present.rotate_right(1);
        self.present >> 63 == 1
    }
}

impl Resources for Probe {
    #[inline]
    fn read(_: RawStream<'_>, _: Origin, _: usize, _: usize) -> [Origin; 4] {
        [Other; 4]
    }

    #[inline]
    fn sample<const N: usize>(lookup: Lookup<'_>, arguments: [Origin; N]) -> [Origin; 4] {
        consume(&arguments);
        let [u, v] = arguments[..] else { return [Other; 4] };
        match NOTES.with_borrow_mut(|notes| notes.add_read(lookup, u, v)) {
            Some(number) => four!(|channel| Origin::Texel(number, channel as u8)),
            None => [Other; 4],
        }
    }

    #[inline]
    fn load(_: &Texture, _: [Origin; 4]) -> [Origin; 4] {
        [Other; 4]
    }

    #[inline]
    fn may_be_set(_: Origin) -> bool {
        true
    }

    #[inline]
    fn iterate<T: Value<Self>>(
        state: T,
        goes_on: impl Fn(T) -> Bool<Self>,
        body: impl Fn(T, Bool<Self>) -> T,
    ) -> T {
        Self::note(Access::Conditional(true));
        let running = goes_on(state);
        Self::note(Access::Conditional(false));
        body(state, running)
    }

    fn note(access: Access<'_>) {
        NOTES.with_borrow_mut(|notes| {
            if let Access::Sample(Lookup { texture, .. }, _) | Access::Load(texture, _) = access
                && notes.mode != ProbeMode::Gpu
                && let Err(fault) = texture.download()
            {
                notes.fault.get_or_insert(fault);
            }
            if let Access::Matrix(matrix) = access {
                if notes.mode == ProbeMode::Reference && !notes.is_past_vertex {
                    notes.reflection.matrices.push(matrix);
                }
            } else if let Access::Conditional(starts) = access {
                notes.nesting += if starts { 1 } else { -1 };
            } else if let Err(fault) = notes.reflection.record(access) {
                notes.fault.get_or_insert(fault);
            }
        });
    }
}

impl Notes {
    /// The read's number, if it can be made early.
    fn add_read(&mut self, lookup: Lookup<'_>, u: Origin, v: Origin) -> Option<u8> {
        let number = if self.nesting > 0 { MOST_READS } else { self.reads };
        self.reads = number + 1;
        let (Origin::Varying(word), Origin::Varying(next)) = (u, v) else { return None };
        (number < MOST_READS && next == word.wrapping_add(1)).then(|| {
            let (number, texture, sampler) = (number as u8, lookup.texture.clone(), *lookup.sampler);
            self.reflection.early_reads.push(EarlyRead {
                number,
                texture,
                sampler,
                word,
                wants_alpha: true,
                shares_taps: false,
            });
            number
        })
    }
}

impl Reflection {
    pub(crate) fn runs_pixel_function(&self) -> bool {
        self.forwarded.is_none()
    }

    /// Runs a shader on the probe.
    pub(crate) fn of<T: Shader>(shader: &T, mode: ProbeMode) -> Result<Self> {
        // A shader that panicked may have left notes behind.
        NOTES.set(Notes { mode, ..Notes::default() });
        COST.set(0);
        ALPHAS.set(0);
        let (_, varyings) = shader.vertex::<Probe>(&Vertex::new(Int(Other), Int(Other), Bool(Other)));
        let mut layout = Layout::default();
        varyings.write(&mut layout, Interpolation::default());
        let vertex_derivatives = NOTES.with_borrow_mut(|notes| {
            (notes.reads, notes.is_past_vertex, notes.reflection.vertex_cost) = (0, true, COST.take());
            notes.reflection.takes_derivatives
        });

        let zero = Float(Other);
        let pixel = Pixel::new(Float4 { x: zero, y: zero, z: zero, w: zero }, Bool(Other), Bool(Other));
        let mut outputs = Outputs::default();
        shader
            .pixel::<Probe>(&pixel, Value::read(&mut Numbering { next: 0, present: layout.present }))
            .emit(&mut outputs);
        Self::conclude(layout, outputs, vertex_derivatives)
    }

    fn conclude(varyings: Layout, outputs: Outputs, vertex_derivatives: bool) -> Result<Self> {
        let Notes { mut reflection, fault, mode, .. } = NOTES.take();
        if let Some(fault) = fault {
            return Err(fault);
        }
        if vertex_derivatives {
            return Err(ShaderError::VertexDerivatives.into());
        }
        let size = varyings.words.max(varyings.options);
        if size > MAX_VARYINGS {
            return Err(ShaderError::TooManyVaryings { found: size, most: MAX_VARYINGS }.into());
        }
        let found = varyings.clip_distances.count_ones() as usize;
        if found > MAX_CLIP_DISTANCES {
            return Err(ShaderError::TooManyClipDistances { found, most: MAX_CLIP_DISTANCES }.into());
        }
        for read in &mut reflection.early_reads {
            read.wants_alpha = ALPHAS.get() >> read.number & 1 == 1;
        }
        let reads = &mut reflection.early_reads;
        for at in (1..reads.len()).filter(|_| mode == ProbeMode::Processor) {
            reads[at].shares_taps = reads[at].word == reads[at - 1].word
                && reads[at].lookup().shares_taps_with(&reads[at - 1].lookup());
        }
        let colors = &outputs.colors[..outputs.count];
        if mode == ProbeMode::Reference {
            reflection.early_reads.clear();
        } else if !(reflection.discards || reflection.writes_depth || colors.as_flattened().contains(&Other))
        {
            reflection.forwarded = Some(colors.to_vec());
        }
        Ok(Self {
            varyings,
            outputs: outputs.count,
            integer_outputs: outputs.integers,
            cost: COST.get(),
            ..reflection
        })
    }

    fn record(&mut self, access: Access<'_>) -> Result<()> {
        let shortest =
            |known: Option<usize>, stream: RawStream<'_>| Some(stream.len.min(known.unwrap_or(usize::MAX)));
        match access {
            Access::VertexStream(stream) => self.vertex_count = shortest(self.vertex_count, stream),
            Access::InstanceStream(stream) => self.instance_count = shortest(self.instance_count, stream),
            Access::Conditional(_) | Access::Matrix(_) => {}
            Access::Position => self.reads_position = true,
            Access::Discard => self.discards = true,
            Access::DepthOutput => self.writes_depth = true,
            Access::Sample(lookup, coordinates) => {
                spend(SAMPLE_COST);
                let is_implicit = matches!(lookup.lod_mode, LodMode::Implicit | LodMode::Bias);
                self.takes_derivatives |= is_implicit && lookup.sampler.needs_lod(lookup.texture);
                check_sample(lookup, coordinates)?;
            }
            Access::Load(texture, as_integer) => {
                let format = texture.format();
                if as_integer != format.is_integer() {
                    let role = if as_integer { Usage::IntegerRead } else { Usage::FloatRead };
                    return Err(Error::Format { format, role });
                }
            }
        }
        Ok(())
    }
}

fn check_sample(lookup: Lookup<'_>, coordinates: usize) -> Result<()> {
    let (format, shape) = (lookup.texture.format(), lookup.texture.shape());
    if shape.dimension == Dimension::Volume && lookup.gathers.is_some()
        || shape.dimension.is_cube() && lookup.sampler.texel_offset != [0; 3]
    {
        return Err(ShaderError::UnsupportedRead(shape.dimension).into());
    }
    within("the gathered channel", u32::from(lookup.gathers.unwrap_or(0)), 0, 3)?;
    if shape.dimension.coordinates() != coordinates {
        let dimension = shape.dimension;
        return Err(ShaderError::Coordinates { dimension, count: coordinates }.into());
    }
    if shape.samples > 1 {
        return Err(Error::Multisampled(Usage::Filtering));
    }
    if format.is_integer() {
        return Err(Error::Format { format, role: Usage::Filtering });
    }
    if lookup.compares && !format.is_depth() {
        return Err(Error::Format { format, role: Usage::Comparison });
    }
    lookup.sampler.check()
}

#[derive(Default)]
struct Outputs {
    count: usize,
    integers: u8,
    colors: [[Origin; 4]; MAX_TARGETS],
}

impl ColorSink<Probe> for Outputs {
    #[inline]
    fn set(&mut self, index: usize, color: Float4<Probe>, is_integer: bool) {
        self.colors[index] = color.to_array().map(|channel| channel.0);
        consume(&self.colors[index]);
        self.count = index + 1;
        self.integers |= u8::from(is_integer) << index;
    }
}
