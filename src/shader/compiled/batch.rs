//! Runs a shader's vertex and pixel functions on batches of vectors.

use super::bound::BoundShader;
use super::compile::{ACTIVE, COVERED, FIRST_VARYING, FRONT_FACING, Reflection};
use crate::compiler::{Bindings, Frame, Program, RunSettings};
use crate::shader::language::{Function, MAX_TARGETS};
use crate::simd::{Cpu, Mask, PIXEL_BATCH, Row, dispatch};

/// Four rows for each vector of a batch.
type Register = [[Row; 4]; PIXEL_BATCH];

/// A draw's vertex function, with its buffers.
pub(crate) struct VertexShader<'a> {
    programs: &'a [Program; 2],
    bindings: &'a Bindings<'a>,
    settings: RunSettings<'a>,
}

/// The position of each vertex of a batch and then its varyings, four words at a time.
#[derive(Clone, Copy)]
pub(crate) struct ShadedVertices<'a> {
    program: &'a Program,
    frame: &'a Frame,
}

impl<'a> ShadedVertices<'a> {
    #[inline(always)]
    pub fn slot(self, slot: usize) -> &'a Register {
        self.frame.register(self.program.output(slot))
    }
}

impl BoundShader<'_> {
    /// Calls `work` once.
    pub fn with_vertex_function(&self, settings: RunSettings<'_>, mut work: impl FnMut(&VertexShader<'_>)) {
        let programs = self.compiled.vertex.as_ref().expect("a draw has a vertex function");
        self.with_bindings(Function::Vertex, &mut |bindings| {
            work(&VertexShader { programs, bindings, settings })
        });
    }
}

impl VertexShader<'_> {
    /// Where each vector's vertex ids go, and then its instance ids. Spare lanes repeat a real vertex.
    #[inline(always)]
    pub fn ids<'f>(&self, frame: &'f mut Frame) -> &'f mut Register {
        self.programs.iter().for_each(|program| program.prepare(frame));
        frame.register_mut(0)
    }

    /// What the last run gave, if that was with varyings.
    #[inline(always)]
    pub fn shaded<'f>(&'f self, frame: &'f Frame) -> ShadedVertices<'f> {
        ShadedVertices { program: &self.programs[1], frame }
    }

    /// Shades the first `count` vectors of ids: wholly, or only for their positions.
    #[inline(always)]
    pub fn run<'f>(&'f self, frame: &'f mut Frame, count: usize, with_varyings: bool) -> ShadedVertices<'f> {
        let program = &self.programs[usize::from(with_varyings)];
        program.run(frame, self.bindings, &self.settings, count);
        ShadedVertices { program, frame }
    }
}

/// Vectors of pixels on their way through the pixel function.
#[derive(Default)]
pub(crate) struct PixelBatch {
    pub(super) frame: Frame,
    /// The lanes that hold a pixel.
    pub covered: [u16; PIXEL_BATCH],
    /// Those, and the neighbours that derivatives need.
    pub active: [u16; PIXEL_BATCH],
    pub front_facing: [u16; PIXEL_BATCH],
    pub discarded: [u16; PIXEL_BATCH],
    pub count: usize,
    /// Whether the one output is four 8-bit UNORM channels in each word of its first row, rather than floats.
    pub is_unorm8: bool,
    /// The register of each colour. One that the shader lacks has any.
    colors: [usize; MAX_TARGETS],
    /// That of the depth and the discarded lanes.
    effects: usize,
}

impl PixelBatch {
    /// This comes before its inputs are written.
    #[inline(always)]
    pub fn prepare(&mut self, shader: &BoundShader<'_>) {
        shader.compiled.last.prepare(&mut self.frame);
    }

    #[inline(always)]
    pub fn positions_mut(&mut self) -> &mut Register {
        self.frame.register_mut(0)
    }

    /// Four words of the varyings.
    #[inline(always)]
    pub fn varyings_mut(&mut self, slot: usize) -> &mut Register {
        self.frame.register_mut(FIRST_VARYING / 4 + slot)
    }

    #[inline(always)]
    pub fn colors(&self, target: usize) -> &Register {
        self.frame.register(self.colors[target])
    }

    /// That of one vector, if the shader sets it.
    #[inline(always)]
    pub fn depth(&self, index: usize) -> &Row {
        &self.frame.register(self.effects)[index][0]
    }

    /// Fills in each vector's outputs and discarded lanes.
    pub fn shade(&mut self, cpu: Cpu, shader: &BoundShader<'_>, settings: RunSettings<'_>) {
        let (program, count, frame) = (&shader.compiled.last, self.count, &mut self.frame);
        let Reflection { outputs, discards, writes_depth, reads_lane_masks, .. } = *shader.reflection();
        for (row, lanes) in
            [(ACTIVE, &self.active), (FRONT_FACING, &self.front_facing), (COVERED, &self.covered)]
        {
            if reads_lane_masks && program.reads_input[row] {
                dispatch!(cpu, S => for (rows, &lanes) in frame.register_mut(row / 4)[..count].iter_mut().zip(lanes) {
                    rows[row % 4] = Mask::<S>::from_bits(lanes).to_int().row();
                });
            }
        }
        frame.logs.clear();
        shader.with_bindings(Function::Pixel, &mut |bindings| {
            self.is_unorm8 = program.run(frame, bindings, &settings, count)
        });
        (self.colors, self.discarded) = Default::default();
        (0..outputs).for_each(|target| self.colors[target] = program.output(target));
        if discards || writes_depth {
            self.effects = program.output(outputs);
        }
        if discards {
            dispatch!(cpu, S => for (lanes, rows) in self.discarded[..count].iter_mut().zip(frame.register(self.effects)) {
                *lanes = rows[1].int::<S>().signs();
            });
        }
    }
}
