//! The lanes that trace.

use std::panic::Location;

use super::steps::{CONSTANT, Node, header};
use super::tape::{Origin, Tape, TraceMode};
use crate::compiler::Memory;
use crate::error::{Error, ShaderError, Usage};
use crate::shader::language::{Action, Backend, Note, Op, RawStream, SampleType};
use crate::texture::{Dimension, Format, Lookup, Numeric, Texture};

#[derive(Clone, Copy)]
pub(crate) struct Trace;

#[inline(always)]
fn nodes_from<const N: usize>(first: Node) -> [Node; N] {
    std::array::from_fn(|index| first.wrapping_add(index as Node))
}

impl Tape {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn act(&mut self, action: Action, operands: &[Node], results: usize) -> Node {
        self.act_at(Location::caller(), action, operands, results)
    }

    #[inline(always)]
    fn act_at(
        &mut self,
        location: &'static Location<'static>,
        action: Action,
        operands: &[Node],
        results: usize,
    ) -> Node {
        let name = match action {
            Action::Literal(_) => Some("a value from the host"),
            Action::Read { .. } | Action::Load(_) => Some("a buffer's value"),
            _ => None,
        };
        self.steps.push_action(action, operands, results);
        self.add_results(results, Origin { location, name })
    }

    fn check_kind(&mut self, format: Format, as_integers: bool) {
        if as_integers != format.is_integer() {
            self.fail(Error::Format {
                format,
                role: if as_integers { Usage::IntegerRead } else { Usage::FloatRead },
            });
        }
    }
}

impl SampleType {
    /// That of a texture whose texels are not filtered.
    pub(crate) fn unfiltered(format: Format) -> Self {
        match format.numeric() {
            Numeric::Uint => Self::Uint,
            Numeric::Sint => Self::Sint,
            _ => Self::Unfiltered,
        }
    }
}

// These stay out of line, as a shader calls them hundreds of times. They take and give what they can in registers,
// since loading as a vector what was just stored as words stalls the processor.

#[inline(never)]
fn push_constants<const N: usize>(bits: [u32; N]) -> Node {
    Tape::with(|tape| {
        tape.constants.extend_from_slice(&bits);
        CONSTANT | (tape.constants.len() - N) as Node
    })
}

#[inline(never)]
fn push_short_op(header: u32, a: u64, b: u64, c: u64, d: u64, location: &'static Location<'static>) -> Node {
    Tape::with(|tape| {
        let results = tape.steps.push_short_op(header, [a, b, c, d]);
        tape.add_results(results, Origin { location, name: None })
    })
}

#[inline(never)]
fn push_op(
    op: Op,
    width: usize,
    operands: &[Node],
    results: usize,
    location: &'static Location<'static>,
) -> Node {
    Tape::with(|tape| {
        tape.steps.push_op(op, width, operands, results);
        tape.add_results(results, Origin { location, name: None })
    })
}

impl Backend for Trace {
    type Word = Node;

    #[inline]
    fn constants<const N: usize>(bits: [u32; N]) -> [Node; N] {
        nodes_from(push_constants(bits))
    }

    fn literal(bits: u32) -> Node {
        Tape::with(|tape| tape.act(Action::Literal(bits), &[], 1))
    }

    #[inline(always)]
    fn apply<const W: usize, const N: usize, const R: usize>(op: Op, operands: [[Node; W]; N]) -> [Node; R] {
        let (operands, location) = (operands.as_flattened(), Location::caller());
        let operand = |index: usize| operands.get(index).map_or(0, |&node| u64::from(node));
        let pair = |index: usize| operand(2 * index) | operand(2 * index + 1) << 32;
        nodes_from(if W * N <= 8 {
            push_short_op(header(op as u32, W, W * N, R), pair(0), pair(1), pair(2), pair(3), location)
        } else {
            push_op(op, W, operands, R, location)
        })
    }

    fn act(action: Action, operands: &[Node], count: usize) -> [Node; 16] {
        let location = Location::caller();
        Tape::with(|tape| nodes_from(tape.act_at(location, action, operands, count)))
    }

    fn read(stream: RawStream<'_>, index: Node, count: usize) -> [Node; 16] {
        let (buffer, start) = Tape::with(|tape| tape.bind_buffer(Memory::ReadOnly(stream.words), false));
        let action = Action::Read { buffer, stride: stream.stride as u32, offset: stream.offset as u32 };
        match start {
            Some(start) => Self::act(action, &[index, Self::constants([start])[0]], count),
            None => Self::act(action, &[index], count),
        }
    }

    fn sample(lookup: Lookup<'_>, coordinates: usize, arguments: &[Node]) -> [Node; 4] {
        let (Lookup { texture, sampler, lod_mode, gathers, .. }, location) = (lookup, Location::caller());
        let (format, takes_derivatives) = (texture.format(), lookup.takes_derivatives());
        let traced = Tape::with(|tape| {
            if let Err(fault) = lookup.check(coordinates) {
                tape.fail(fault);
                return Some([0; 4]);
            }
            if format.is_integer() {
                tape.fail(Error::Format { format, role: Usage::Filtering });
            }
            if takes_derivatives && tape.is_in_vertex_function {
                tape.fail(ShaderError::VertexDerivatives);
            }
            (tape.mode != TraceMode::Gpu).then(|| {
                let sample_type = if lookup.compares { SampleType::Compared } else { SampleType::Filtered };
                let texture = tape.bind_texture(texture, texture.shape().dimension, sample_type);
                let sampler = tape.bind_sampler(sampler, sample_type);
                let action =
                    Action::Sample { texture, sampler, lod_mode, gathers, offset: [0; 3], takes_derivatives };
                nodes_from(tape.act_at(location, action, arguments, 4))
            })
        });
        #[cfg(feature = "gpu")]
        let traced = traced.or_else(|| Some(super::gpu_samplers::sample(lookup, arguments)));
        traced.unwrap_or_default()
    }

    fn load(texture: &Texture, as_integers: bool, location: [Node; 4]) -> [Node; 4] {
        let (format, dimension, caller) = (texture.format(), texture.shape().dimension, Location::caller());
        let (channels, _mode) = Tape::with(|tape| {
            tape.check_kind(format, as_integers);
            let dimension = if dimension.is_cube() { Dimension::Array } else { dimension };
            let binding = tape.bind_texture(texture, dimension, SampleType::unfiltered(format));
            (nodes_from(tape.act_at(caller, Action::LoadTexel(binding), &location, 4)), tape.mode)
        });
        #[cfg(feature = "gpu")]
        if _mode == TraceMode::Gpu {
            return super::gpu_samplers::within_bounds(texture, location, channels);
        }
        channels
    }

    fn bind(memory: Memory<'_>) -> u32 {
        Tape::with(|tape| tape.bind_buffer(memory, true).0)
    }

    fn note(note: Note<'_>) -> Option<u32> {
        Tape::with(|tape| {
            let shorten =
                |count: &mut Option<usize>, length: usize| *count = Some(count.unwrap_or(length).min(length));
            match note {
                Note::VertexCount(length) => shorten(&mut tape.counts[0], length),
                Note::InstanceCount(length) => shorten(&mut tape.counts[1], length),
                Note::Matrix(matrix) if tape.mode == TraceMode::Replay && tape.is_in_vertex_function => {
                    tape.matrices.push(matrix)
                }
                Note::Texels(format, as_integers) => tape.check_kind(format, as_integers),
                Note::Log(name) if tape.mode == TraceMode::History => {
                    tape.logs.push(name.into());
                    return Some(tape.logs.len() as u32 - 1);
                }
                Note::GroupShared => {
                    tape.workgroup_arrays += 1;
                    return Some(tape.workgroup_arrays);
                }
                Note::Matrix(_) | Note::Log(_) => {}
            }
            None
        })
    }
}
