//! A shader behind `dyn`, run on batches: the only code that is generic over the shader.

use super::early::{Results, read_all};
use super::output::Target;
use super::probe::{Purpose, Reflection};
use super::wide::Wide;
use super::{
    Bool, Float, Float4, Int, Interpolation, MAX_TARGETS, MAX_VARYINGS, Output, Pixel, Reader, Shader, Value,
    Vertex, Writer,
};
use crate::error::Result;
use crate::simd::{Cpu, F32, Isa, Mask, RUN, Row, dispatch, four};

/// Sixteen vertices to shade. Spare lanes repeat a real vertex.
#[derive(Clone, Copy, Default)]
pub(crate) struct VertexIds {
    pub vertex: Row,
    pub instance: Row,
}

/// Vectors of pixels on their way through the pixel function.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct PixelRun {
    /// Each vector's in turn, with no gaps.
    pub varyings: [Row; (RUN + 1) * MAX_VARYINGS],
    pub positions: [[Row; 4]; RUN],
    pub colors: [[[Row; 4]; RUN]; MAX_TARGETS],
    pub depths: [Row; RUN],
    /// The lanes that hold a pixel, or a neighbour needed for derivatives.
    pub active: [u16; RUN],
    pub front_facing: [u16; RUN],
    pub discarded: [u16; RUN],
    pub count: usize,
}

impl PixelRun {
    /// Runs the pixel function or, if that would only hand on a texture read, just the read.
    pub(crate) fn shade(&mut self, cpu: Cpu, program: &dyn Program, shader: &Reflection) {
        let Some(read) = shader.returned_read() else { return program.pixels(cpu, shader, self) };
        let (arguments, colors) = (
            read.arguments(&self.varyings, shader.varyings.words, self.count),
            &mut self.colors[0][..self.count],
        );
        read_all(cpu, &read.lookup(), arguments, false, read.wants_alpha, colors);
        if !read.wants_alpha {
            dispatch!(cpu, S => for color in colors {
                color[3] = F32::<S>::splat(1.0).row();
            });
        }
        self.discarded = [0; RUN];
    }
}

/// A shader's functions on batches.
pub(crate) trait Program: Sync {
    fn reflect(&self, purpose: Purpose) -> Result<Reflection>;

    /// Writes each batch's clip position.
    fn positions(&self, cpu: Cpu, ids: &[VertexIds], positions: &mut [[Row; 4]]);

    /// Writes each batch's clip position and then its varyings, `stride` rows a batch.
    fn vertices(&self, cpu: Cpu, ids: &[VertexIds], rows: &mut [Row], stride: usize);

    /// Fills in each vector's colours, depth and discarded lanes.
    fn pixels(&self, cpu: Cpu, shader: &Reflection, run: &mut PixelRun);

    /// Runs both functions on the lanes that trace.
    #[cfg(feature = "gpu")]
    fn trace(&self);
}

/// Another draw's program.
pub(crate) struct Borrowed<'a>(pub &'a dyn Program);

impl Program for Borrowed<'_> {
    fn reflect(&self, purpose: Purpose) -> Result<Reflection> {
        self.0.reflect(purpose)
    }

    fn positions(&self, cpu: Cpu, ids: &[VertexIds], positions: &mut [[Row; 4]]) {
        self.0.positions(cpu, ids, positions);
    }

    fn vertices(&self, cpu: Cpu, ids: &[VertexIds], rows: &mut [Row], stride: usize) {
        self.0.vertices(cpu, ids, rows, stride);
    }

    fn pixels(&self, cpu: Cpu, shader: &Reflection, run: &mut PixelRun) {
        self.0.pixels(cpu, shader, run);
    }

    #[cfg(feature = "gpu")]
    fn trace(&self) {
        self.0.trace();
    }
}

impl<T: Shader> Program for T {
    fn reflect(&self, purpose: Purpose) -> Result<Reflection> {
        Reflection::of(self, purpose)
    }

    #[cfg(feature = "gpu")]
    fn trace(&self) {
        super::trace::both_functions(self);
    }

    fn positions(&self, cpu: Cpu, ids: &[VertexIds], positions: &mut [[Row; 4]]) {
        dispatch!(cpu, S => for (ids, position) in ids.iter().zip(positions) {
            *position = rows_of(self.vertex::<Wide<S>>(&vertex_of(ids)).0);
        });
    }

    fn vertices(&self, cpu: Cpu, ids: &[VertexIds], rows: &mut [Row], stride: usize) {
        dispatch!(cpu, S => for (ids, rows) in ids.iter().zip(rows.chunks_exact_mut(stride)) {
            let (position, varyings) = self.vertex::<Wide<S>>(&vertex_of(ids));
            let (first, rest) = rows.split_at_mut(4);
            first.copy_from_slice(&rows_of(position));
            varyings.write(&mut RowWriter { rows: rest, next: 0 }, Interpolation::default());
        });
    }

    fn pixels(&self, cpu: Cpu, shader: &Reflection, run: &mut PixelRun) {
        let results = Results::fetch(cpu, shader, run);
        let (words, present) = (shader.varyings.words.min(MAX_VARYINGS), shader.varyings.present);
        dispatch!(cpu, S => for index in 0..run.count.min(RUN) {
            results.start_vector(index);
            let rows = run.varyings[index * words..].first_chunk().expect("there is room after the last");
            let varyings = Value::read(&mut RowReader { rows, next: 0, present });
            let pixel = Pixel::<Wide<S>>::new(
                Float4::from(four!(|i| Float(run.positions[index][i].float()))),
                Bool(Mask::from_bits(run.front_facing[index])),
                Bool(Mask::from_bits(run.active[index])),
            );
            self.pixel(&pixel, varyings).emit(&mut ColorWriter { colors: &mut run.colors, index });
            let (discarded, depth) = pixel.effects();
            run.discarded[index] = discarded.0.bits();
            if shader.writes_depth {
                // A `set_depth` in a `when!` that was skipped leaves the pixel's own depth.
                run.depths[index] = if let Some(depth) = depth { depth.0.row() } else { run.positions[index][2] };
            }
        });
    }
}

#[inline(always)]
fn vertex_of<S: Isa>(ids: &VertexIds) -> Vertex<Wide<S>> {
    Vertex::new(Int(ids.vertex.int()), Int(ids.instance.int()), Bool(Mask::splat(true)))
}

#[inline(always)]
fn rows_of<S: Isa>(vector: Float4<Wide<S>>) -> [Row; 4] {
    [vector.x.0.row(), vector.y.0.row(), vector.z.0.row(), vector.w.0.row()]
}

struct ColorWriter<'a> {
    colors: &'a mut [[[Row; 4]; RUN]; MAX_TARGETS],
    index: usize,
}

impl<S: Isa> Target<Wide<S>> for ColorWriter<'_> {
    #[inline(always)]
    fn set(&mut self, target: usize, color: Float4<Wide<S>>, _: bool) {
        self.colors[target][self.index] = rows_of(color);
    }
}

struct RowWriter<'a> {
    rows: &'a mut [Row],
    next: usize,
}

impl<S: Isa> Writer<Wide<S>> for RowWriter<'_> {
    #[inline(always)]
    fn word(&mut self, word: Int<Wide<S>>, _: Interpolation) {
        self.rows[self.next] = word.0.row();
        self.next += 1;
    }

    #[inline(always)]
    fn option(&mut self, _: bool) {}
}

struct RowReader<'a> {
    rows: &'a [Row; MAX_VARYINGS],
    next: usize,
    present: u64,
}

impl<S: Isa> Reader<Wide<S>> for RowReader<'_> {
    #[inline(always)]
    fn word(&mut self) -> Int<Wide<S>> {
        self.next += 1;
        Int(self.rows[(self.next - 1) % MAX_VARYINGS].int())
    }

    #[inline(always)]
    fn option(&mut self) -> bool {
        let is_some = self.present & 1 == 1;
        self.present >>= 1;
        is_some
    }
}
