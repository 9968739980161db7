//! Lanes that compute nothing, and list a shader's operations for a GPU.
//!
//! The values that it meets from the host are listed apart from the operations. So two draws that
//! differ only in those values have equal steps, and share one compiled shader.

mod steps;
mod textures;

pub(crate) use steps::{Action, NONE, Node, Step, Steps};
pub(crate) use textures::{Binding, SampleType};

use std::cell::RefCell;
use std::mem;

use super::backend::{Kind, Op, Resources, Symbolic};
use super::output::ColorSink;
use super::stream::RawStream;
use super::{
    Bool, Float, Float4, Int, Interpolation, Output, Pixel, Program, Reader, Shader, Value, Vertex, Writer,
};
use crate::simd::four;
use crate::texture::{Lookup, Sampler, Texture};

/// Puts a stream's words where the GPU can read them, and returns the buffer's number and their start.
pub(crate) type Placer = Box<dyn FnMut(&[u32]) -> [u32; 2]>;

/// One draw's shader.
#[derive(Default)]
pub(crate) struct Tape {
    pub steps: Steps,
    pub constants: Vec<u32>,
    pub textures: Vec<(Binding, Texture)>,
    /// Each with whether it compares, and whether it may filter.
    pub samplers: Vec<(Sampler, bool, bool)>,
    pub placer: Option<Placer>,
}

thread_local! {
    // Lane values carry no context.
    static TAPE: RefCell<Tape> = RefCell::default();
}

impl Tape {
    /// Replaces its lists with a shader's.
    pub(crate) fn record(&mut self, program: &dyn Program) {
        self.steps.clear();
        self.constants.clear();
        self.textures.clear();
        self.samplers.clear();
        TAPE.set(mem::take(self));
        program.trace();
        *self = TAPE.take();
    }
}

fn push(action: Action, operands: &[Node]) -> Node {
    TAPE.with_borrow_mut(|tape| tape.steps.push(action, operands))
}

/// Out of line and with its operands in registers, as a shader calls it hundreds of times.
#[inline(never)]
fn operate(op: Op, a: Node, b: Node, c: Node) -> Node {
    TAPE.with_borrow_mut(|tape| tape.steps.push_operation(op, &[a, b, c]))
}

/// The lanes that trace.
#[derive(Clone, Copy)]
struct Trace;

pub(super) fn both_functions<T: Shader>(shader: &T) {
    let (id, instance) = (Int(push(Action::VertexId, &[])), Int(push(Action::InstanceId, &[])));
    let (position, varyings) = shader.vertex::<Trace>(&Vertex::new(id, instance, Bool::splat(true)));
    four!(|i| push(Action::SetPosition(i as u8), &[position.to_array()[i].0]));
    let mut words = Words::of(varyings);
    for (word, &node) in words.nodes.iter().enumerate() {
        push(Action::SetVarying(word as u8), &[node]);
    }
    push(Action::Rasterize, &[]);

    (0..).zip(&mut words.nodes).for_each(|(word, node)| *node = push(Action::Varying(word), &[]));
    for &word in &words.clip_distances {
        Trace::discard((!Float::<Trace>::from_bits(Int(words.nodes[word])).ge(0.0)).0);
    }
    let position = Float4::from(four!(|i| Float(push(Action::Position(i as u8), &[]))));
    let pixel = Pixel::new(position, Bool(push(Action::IsFrontFacing, &[])), Bool::splat(true));
    shader.pixel::<Trace>(&pixel, Value::read(&mut words)).emit(&mut Trace);
}

impl ColorSink<Self> for Trace {
    fn set(&mut self, target: usize, color: Float4<Self>, _: bool) {
        four!(|i| push(
            Action::SetColor { target: target as u8, channel: i as u8 },
            &[color.to_array()[i].0]
        ));
    }
}

/// A value, taken apart.
#[derive(Clone, Default)]
struct Words {
    nodes: Vec<Node>,
    options: Vec<bool>,
    /// The indices of the words that are clip distances.
    clip_distances: Vec<usize>,
    /// How many of each have been read.
    read: [usize; 2],
}

impl Words {
    fn of(value: impl Value<Trace>) -> Self {
        let mut words = Self::default();
        value.write(&mut words, Interpolation::default());
        words
    }

    /// With a step of one operand on each word.
    fn each(&self, action: Action) -> Self {
        Self { nodes: self.nodes.iter().map(|&node| push(action, &[node])).collect(), ..self.clone() }
    }
}

impl Writer<Trace> for Words {
    fn word(&mut self, word: Int<Trace>, mode: Interpolation) {
        if mode.is_clip_distance && !mode.is_integer {
            self.clip_distances.push(self.nodes.len());
        }
        self.nodes.push(word.0);
    }

    fn option(&mut self, is_some: bool) {
        self.options.push(is_some);
    }
}

impl Reader<Trace> for Words {
    fn word(&mut self) -> Int<Trace> {
        self.read[0] += 1;
        Int(self.nodes[self.read[0] - 1])
    }

    fn option(&mut self) -> bool {
        self.read[1] += 1;
        self.options[self.read[1] - 1]
    }
}

impl Symbolic for Trace {
    type Node = Node;

    fn constant(kind: Kind, bits: u32) -> Node {
        TAPE.with_borrow_mut(|tape| {
            tape.constants.push(bits);
            tape.steps.push_constant(kind)
        })
    }

    #[inline]
    fn apply(op: Op, operands: &[Node]) -> Node {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(NONE);
        operate(op, operand(0), operand(1), operand(2))
    }
}

impl Resources for Trace {
    fn read(stream: RawStream<'_>, index: Node, first: usize, count: usize) -> [Node; 4] {
        let [buffer, start] =
            TAPE.with_borrow_mut(|tape| tape.placer.as_mut().expect("the caller sets it")(stream.words));
        let (start, stride) =
            (Self::constant(Kind::I, start + (stream.offset + first) as u32), stream.stride as u32);
        four!(|i| if i < count {
            push(Action::Read { buffer, stride, word: i as u8 }, &[start, index])
        } else {
            start
        })
    }

    fn sample<const N: usize>(lookup: Lookup<'_>, arguments: [Node; N]) -> [Node; 4] {
        textures::sample(lookup, &arguments.map(Float)).to_array().map(|channel| channel.0)
    }

    fn load(texture: &Texture, place: [Node; 4]) -> [Node; 4] {
        textures::load(texture, place.map(Int)).to_array().map(|channel| channel.0)
    }

    /// A GPU would have to run the body for every quad that has any such lane anyway.
    fn may_be_set(_: Node) -> bool {
        true
    }

    fn iterate<T: Value<Self>>(
        state: T,
        goes_on: impl Fn(T) -> Bool<Self>,
        body: impl Fn(T, Bool<Self>) -> T,
    ) -> T {
        let variables = Words::of(state).each(Action::Variable);
        push(Action::Loop, &[]);
        let state = T::read(&mut variables.each(Action::Get));
        let running = goes_on(state);
        push(Action::BreakUnless, &[running.0]);
        for (&variable, value) in variables.nodes.iter().zip(Words::of(body(state, running)).nodes) {
            push(Action::Set, &[variable, value]);
        }
        push(Action::EndLoop, &[]);
        T::read(&mut variables.each(Action::Get))
    }

    fn discard(mask: Node) {
        push(Action::Discard, &[mask]);
    }

    fn set_depth(mask: Node, depth: Node) {
        push(Action::SetDepth, &[mask, depth]);
    }
}
