//! A shader behind `dyn`, run on batches: the only code that is generic over the shader.

use super::early::Results;
use super::output::ColorSink;
use super::probe::{ProbeMode, Reflection};
use super::wide::Wide;
use super::{
    Bool, Float, Float4, Int, Interpolation, MAX_TARGETS, MAX_VARYINGS, Output, Pixel, Reader, Shader, Value,
    Vertex, Writer,
};
use crate::error::Result;
use crate::simd::{Cpu, Isa, Mask, PIXEL_BATCH, Row, dispatch, four};

/// Sixteen vertices to shade. Spare lanes repeat a real vertex.
#[derive(Clone, Copy, Default)]
pub(crate) struct VertexIds {
    pub vertex: Row,
    pub instance: Row,
}

/// Vectors of pixels on their way through the pixel function.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct PixelBatch {
    /// Each vector's in turn, with no gaps.
    pub varyings: [Row; (PIXEL_BATCH + 1) * MAX_VARYINGS],
    pub positions: [[Row; 4]; PIXEL_BATCH],
    pub colors: [[[Row; 4]; PIXEL_BATCH]; MAX_TARGETS],
    pub depths: [Row; PIXEL_BATCH],
    /// The lanes that hold a pixel, or a neighbour needed for derivatives.
    pub active: [u16; PIXEL_BATCH],
    pub front_facing: [u16; PIXEL_BATCH],
    pub discarded: [u16; PIXEL_BATCH],
    pub count: usize,
    /// Whether the one output is four 8-bit UNORM channels in each word of its first row, rather than floats.
    pub is_unorm8: bool,
}

impl Default for PixelBatch {
    fn default() -> Self {
        bytemuck::Zeroable::zeroed()
    }
}

/// A shader's functions on batches.
pub(crate) trait Program: Sync {
    fn reflect(&self, mode: ProbeMode) -> Result<Reflection>;

    /// Writes each batch's clip position.
    fn positions(&self, cpu: Cpu, ids: &[VertexIds], positions: &mut [[Row; 4]]);

    /// Writes each batch's clip position and then its varyings, `stride` rows a batch.
    fn vertices(&self, cpu: Cpu, ids: &[VertexIds], rows: &mut [Row], stride: usize);

    /// Fills in each vector's colours, depth and discarded lanes.
    fn pixels(&self, cpu: Cpu, shader: &Reflection, batch: &mut PixelBatch);

    /// Runs both functions on the lanes that trace.
    #[cfg(feature = "gpu")]
    fn trace(&self);
}

/// Another draw's program.
pub(crate) struct Borrowed<'a>(pub &'a dyn Program);

impl Program for Borrowed<'_> {
    fn reflect(&self, mode: ProbeMode) -> Result<Reflection> {
        self.0.reflect(mode)
    }

    fn positions(&self, cpu: Cpu, ids: &[VertexIds], positions: &mut [[Row; 4]]) {
        self.0.positions(cpu, ids, positions);
    }

    fn vertices(&self, cpu: Cpu, ids: &[VertexIds], rows: &mut [Row], stride: usize) {
        self.0.vertices(cpu, ids, rows, stride);
    }

    fn pixels(&self, cpu: Cpu, shader: &Reflection, batch: &mut PixelBatch) {
        self.0.pixels(cpu, shader, batch);
    }

    #[cfg(feature = "gpu")]
    fn trace(&self) {
        self.0.trace();
    }
}

impl<T: Shader> Program for T {
    fn reflect(&self, mode: ProbeMode) -> Result<Reflection> {
        Reflection::of(self, mode)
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

    fn pixels(&self, cpu: Cpu, shader: &Reflection, batch: &mut PixelBatch) {
        let results = Results::fetch(cpu, shader, batch);
        let (words, present) = (shader.varyings.words.min(MAX_VARYINGS), shader.varyings.present);
        dispatch!(cpu, S => for index in 0..batch.count.min(PIXEL_BATCH) {
            results.start_vector(index);
            let rows = batch.varyings[index * words..].first_chunk().expect("there is room after the last");
            let varyings = Value::read(&mut RowReader { rows, next: 0, present });
            let pixel = Pixel::<Wide<S>>::new(
                Float4::from(four!(|i| Float(batch.positions[index][i].float()))),
                Bool(Mask::from_bits(batch.front_facing[index])),
                Bool(Mask::from_bits(batch.active[index])),
            );
            self.pixel(&pixel, varyings).emit(&mut ColorWriter { colors: &mut batch.colors, index });
            let (discarded, depth) = pixel.effects();
            batch.discarded[index] = discarded.0.bits();
            if shader.writes_depth {
                // A `set_depth` in a `when!` that was skipped leaves the pixel's own depth.
                batch.depths[index] = if let Some(depth) = depth { depth.0.row() } else { batch.positions[index][2] };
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
    colors: &'a mut [[[Row; 4]; PIXEL_BATCH]; MAX_TARGETS],
    index: usize,
}

impl<S: Isa> ColorSink<Wide<S>> for ColorWriter<'_> {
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
