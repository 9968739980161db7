//! Traces a shader's functions between their arguments and their results.

use std::ops::Range;

use super::lanes::Trace;
use super::steps::{Layout, Node};
use super::tape::{Tape, TraceMode};
use crate::error::ShaderError;
use crate::shader::language::{
    Action, Backend, Float, Float4, Function, Int, Interpolation, MAX_CLIP_DISTANCES, MAX_TARGETS,
    MAX_VARYINGS, Pixel, Thread, Vertex, Writer,
};
use crate::simd::set_bits;

/// The most threads in a workgroup, as in Direct3D 11.
const MAX_THREADS: usize = 1024;

/// Collects what a vertex function hands on.
pub(crate) struct Varyings {
    /// After four for the position.
    nodes: [Node; 4 + MAX_VARYINGS],
    layout: Layout,
    options: usize,
}

impl Writer<Trace> for Varyings {
    #[inline]
    fn word(&mut self, word: Int<Trace>, mode: Interpolation) {
        let layout = &mut self.layout;
        let bit = |is_set: bool| u64::from(is_set) << (layout.words % MAX_VARYINGS);
        layout.integers |= bit(mode.is_integer);
        layout.flat |= bit(mode.flat);
        layout.no_perspective |= bit(mode.no_perspective && !mode.flat);
        layout.centroid |= bit(mode.centroid && !mode.flat);
        layout.clip_distances |= bit(mode.is_clip_distance && !mode.is_integer);
        self.nodes[4 + layout.words % MAX_VARYINGS] = word.0;
        layout.words += 1;
    }

    #[inline]
    fn option(&mut self, is_some: bool) {
        self.layout.present |= u64::from(is_some) << (self.options % MAX_VARYINGS);
        self.options += 1;
    }
}

/// Collects what a pixel function returns.
#[derive(Default)]
pub(crate) struct Colors {
    colors: [[Node; 4]; MAX_TARGETS],
    written: u8,
    integers: u8,
}

impl Colors {
    pub fn set(&mut self, index: usize, color: Float4<Trace>, is_integer: bool) {
        self.colors[index] = color.words();
        self.written |= 1 << index;
        self.integers |= u8::from(is_integer) << index;
    }
}

impl Tape {
    /// Returns the first argument.
    fn begin(&mut self, function: Function, arguments: usize) -> Node {
        if function != Function::Pixel {
            self.buffer_counts[1] = self.buffer_counts[0];
        }
        (self.buffer_counts[0], self.is_in_vertex_function) =
            (self.buffer_counts[1], function == Function::Vertex);
        self.act(Action::Begin(function), &[], arguments)
    }

    fn end(&mut self, results: &[Node]) {
        self.steps.interface.buffers[usize::from(!self.is_in_vertex_function)] = self.buffer_counts[0];
        self.act(Action::Return, results, 0);
    }
}

/// `body` returns the position.
pub(crate) fn vertex_function(
    body: &mut dyn FnMut(&Vertex<Trace>, &mut Varyings) -> Float4<Trace>,
) -> Layout {
    let first = Tape::with(|tape| tape.begin(Function::Vertex, 2));
    let mut varyings = Varyings { nodes: [0; _], layout: Layout::default(), options: 0 };
    let position = body(&Vertex::new([first, first + 1]), &mut varyings);
    let Varyings { ref mut nodes, mut layout, options } = varyings;
    nodes[..4].copy_from_slice(&position.words());
    Tape::with(|tape| {
        let (found, clip_distances) =
            (layout.words.max(options), layout.clip_distances.count_ones() as usize);
        if found > MAX_VARYINGS {
            tape.fail(ShaderError::TooManyVaryings { found, most: MAX_VARYINGS });
        } else if clip_distances > MAX_CLIP_DISTANCES {
            tape.fail(ShaderError::TooManyClipDistances { found: clip_distances, most: MAX_CLIP_DISTANCES });
        }
        layout.words = layout.words.min(MAX_VARYINGS);
        tape.steps.interface.varyings = layout;
        tape.end(&nodes[..4 + layout.words]);
    });
    layout
}

/// It is given the varyings' words.
type PixelBody<'a> = dyn FnMut(&Pixel<Trace>, Range<Node>, &mut Colors) + 'a;

pub(crate) fn pixel_function(body: &mut PixelBody<'_>) {
    let (first, layout, mode) = Tape::with(|tape| {
        let layout = tape.steps.interface.varyings;
        (tape.begin(Function::Pixel, 5 + layout.words), layout, tape.mode)
    });
    let (pixel, mut colors) =
        (Pixel::new(std::array::from_fn(|index| first + index as Node)), Colors::default());
    let varyings = first + 5..first + 5 + layout.words as Node;
    for (word, node) in varyings.clone().enumerate().filter(|_| mode == TraceMode::Gpu) {
        if layout.clip_distances >> word & 1 == 1 {
            pixel.discard_if(!Float::<Trace>(node).ge(0.0));
        }
    }
    body(&pixel, varyings, &mut colors);
    let outputs = (u8::BITS - colors.written.leading_zeros()) as usize;
    let skipped = !colors.written & ((1u32 << outputs) - 1) as u8;
    set_bits(skipped.into()).for_each(|index| colors.colors[index] = [Trace::literal(0); 4]);
    Tape::with(|tape| {
        let interface = &mut tape.steps.interface;
        (interface.outputs, interface.integer_outputs, interface.skipped_outputs) =
            (outputs, colors.integers, skipped);
        tape.end(colors.colors[..outputs].as_flattened());
    });
}

/// `body` is also given the dispatch's numbers of workgroups, which are the draw's first constants.
pub(crate) fn compute_function(size: [u32; 3], body: &mut dyn FnMut(&Thread<Trace>, [Node; 3])) {
    let counts = Trace::constants([0; 3]);
    let first = Tape::with(|tape| {
        if !(1..=MAX_THREADS)
            .contains(&size.into_iter().fold(1usize, |all, side| all.saturating_mul(side as usize)))
        {
            tape.fail(ShaderError::TooLarge { what: "threads in a workgroup, or none", most: MAX_THREADS });
        }
        tape.steps.interface.workgroup_size = size;
        tape.begin(Function::Compute, 6)
    });
    body(&Thread::new(std::array::from_fn(|index| first + index as Node), size), counts);
    Tape::with(|tape| tape.end(&[]));
}
