//! A shader behind `dyn`, run on batches: the only code that is generic over the shader.

use super::early::Run;
use super::output::Target;
use super::probe::Reflection;
use super::wide::Wide;
use super::{
    Bool, Float, Float4, Int, Interpolation, MAX_TARGETS, MAX_VARYINGS, Output, Pixel, Reader, Shader, Value,
    Vertex, Writer,
};
use crate::simd::{Cpu, Isa, Mask, Row, dispatch, four};

/// Sixteen vertices to shade. Spare lanes repeat a real vertex.
#[derive(Clone, Copy, Default)]
pub(crate) struct VertexIds {
    pub vertex: Row,
    pub instance: Row,
}

/// Sixteen pixels on their way through the pixel function.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct PixelBatch {
    pub varyings: [Row; MAX_VARYINGS],
    pub position: [Row; 4],
    pub colors: [[Row; 4]; MAX_TARGETS],
    pub depth: Row,
    /// The lanes that hold a pixel, or a neighbour needed for derivatives.
    pub active: u16,
    pub front_facing: u16,
    pub discarded: u16,
}

/// A shader's functions on batches.
pub(crate) trait Program: Sync {
    /// Writes each batch's clip position.
    fn positions(&self, cpu: Cpu, ids: &[VertexIds], positions: &mut [[Row; 4]]);

    /// Writes each batch's clip position and then its varyings, `stride` rows a batch.
    fn vertices(&self, cpu: Cpu, ids: &[VertexIds], rows: &mut [Row], stride: usize);

    /// Fills in each batch's colours, depth and discarded lanes.
    fn pixels(&self, cpu: Cpu, shader: &Reflection, batches: &mut [PixelBatch]);
}

impl<T: Shader> Program for T {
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

    fn pixels(&self, cpu: Cpu, shader: &Reflection, batches: &mut [PixelBatch]) {
        let run = Run::begin(cpu, &shader.early_reads, batches);
        dispatch!(cpu, S => for (index, batch) in batches.iter_mut().enumerate() {
            run.start_vector(index);
            let varyings = Value::read(&mut RowReader { rows: &batch.varyings, next: 0, present: shader.varyings.present });
            let pixel = Pixel::<Wide<S>>::new(
                Float4::from(four!(|i| Float(batch.position[i].float()))),
                Bool(Mask::from_bits(batch.front_facing)),
                Bool(Mask::from_bits(batch.active)),
            );
            self.pixel(&pixel, varyings).emit(&mut batch.colors);
            let (discarded, depth) = pixel.effects();
            batch.discarded = discarded.0.bits();
            if shader.writes_depth {
                // A `set_depth` in a `when!` that was skipped leaves the pixel's own depth.
                batch.depth = if let Some(depth) = depth { depth.0.row() } else { batch.position[2] };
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

impl<S: Isa> Target<Wide<S>> for [[Row; 4]; MAX_TARGETS] {
    #[inline(always)]
    fn set(&mut self, index: usize, color: Float4<Wide<S>>, _: bool) {
        self[index] = rows_of(color);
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
