//! The depth and stencil tests, for one sample of sixteen pixels.

use super::planes::{Place, Plane};
use crate::pipeline::{DepthStencilState, StencilFace, StencilOp};
use crate::simd::{F32, I32, Isa, Mask};
use crate::texture::{Compare, Format, RangeTest, quantize_depth};

/// Depth and stencil state that has some effect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthStencil {
    func: Compare,
    test: RangeTest,
    writes_depth: bool,
    is_fixed_point: bool,
    stencil: Option<Stencil>,
}

#[derive(Clone, Copy, Debug)]
struct Stencil {
    reference: i32,
    read_mask: i32,
    write_mask: i32,
    front: Face,
    back: Face,
}

#[derive(Clone, Copy, Debug)]
struct Face {
    test: RangeTest,
    /// The [`recipe`]s for a failed stencil test, a failed depth test, and a pass.
    recipes: [i32; 3],
}

const SATURATES: i32 = 1 << 16;

/// Every operation is `(stored & keep) ^ flip`, plus a step that saturates or wraps. This packs
/// `keep`, `flip`, [`SATURATES`] and the step, so that lanes can each choose their own.
fn recipe(op: StencilOp, reference: u8) -> i32 {
    let (keep, flip, step, saturates) = match op {
        StencilOp::Keep => (255, 0, 0, 0),
        StencilOp::Zero => (0, 0, 0, 0),
        StencilOp::Replace => (0, reference.into(), 0, 0),
        StencilOp::IncrSat => (255, 0, 1, SATURATES),
        StencilOp::DecrSat => (255, 0, -1, SATURATES),
        StencilOp::Invert => (255, 255, 0, 0),
        StencilOp::Incr => (255, 0, 1, 0),
        StencilOp::Decr => (255, 0, -1, 0),
    };
    keep | flip << 8 | saturates | step << 24
}

impl DepthStencil {
    /// `None` if every sample would pass and nothing change.
    pub(crate) fn new(state: &DepthStencilState, format: Format) -> Option<Self> {
        let face = |face: StencilFace| Face {
            test: RangeTest::new(face.func),
            recipes: [face.fail_op, face.depth_fail_op, face.pass_op].map(|op| recipe(op, state.stencil_ref)),
        };
        let changes =
            |face: StencilFace| [face.fail_op, face.depth_fail_op, face.pass_op] != [StencilOp::Keep; 3];
        let stencil = (state.stencil_enable && format.has_stencil()).then(|| Stencil {
            reference: (state.stencil_ref & state.stencil_read_mask).into(),
            read_mask: state.stencil_read_mask.into(),
            write_mask: if changes(state.front_face) || changes(state.back_face) {
                state.stencil_write_mask.into()
            } else {
                0
            },
            front: face(state.front_face),
            back: face(state.back_face),
        });
        let func = if state.depth_enable { state.depth_func } else { Compare::Always };
        let writes_depth = state.depth_enable && state.depth_write;
        let tests = Self {
            func,
            test: RangeTest::new(func),
            writes_depth,
            is_fixed_point: format == Format::Depth24Stencil8,
            stencil,
        };
        (func != Compare::Always || writes_depth || stencil.is_some()).then_some(tests)
    }

    /// Whether it is only a test of float depths.
    pub(crate) fn is_plain(&self) -> bool {
        self.stencil.is_none() && !self.is_fixed_point
    }

    /// The same, in a way that lets the compiler see that it [is plain](Self::is_plain).
    #[inline(always)]
    pub(super) fn as_plain(&self) -> Self {
        Self { stencil: None, is_fixed_point: false, ..*self }
    }

    /// Only the depth test, with nothing written.
    #[inline(always)]
    pub(crate) fn as_screen(self) -> Self {
        Self { stencil: None, writes_depth: false, ..self }
    }

    /// [`Self::apply`] for one sample, if it is plain.
    #[inline(always)]
    pub(super) fn apply_to_one(&self, stored: &mut u32, depth: u32) -> bool {
        let passes = self.test.passes_one(depth, *stored);
        if self.writes_depth {
            *stored = std::hint::select_unpredictable(passes, depth, *stored);
        }
        passes
    }

    /// Whether a depth greater than the stored one fails.
    #[inline(always)]
    pub(super) fn rejects_farther(&self) -> bool {
        matches!(self.func, Compare::Never | Compare::Less | Compare::LessEqual | Compare::Equal)
    }

    pub(super) fn may_raise_depths(&self) -> bool {
        self.writes_depth && !self.rejects_farther()
    }

    fn changes_stencil(&self) -> bool {
        self.stencil.is_some_and(|stencil| stencil.write_mask != 0)
    }

    pub(crate) fn changes_buffers(&self) -> bool {
        self.writes_depth || self.changes_stencil()
    }

    /// Whether a sample that fails the depth test has no effect, and would still fail after any
    /// earlier samples of the same draw were written.
    pub(crate) fn failure_is_final(&self) -> bool {
        !self.changes_stencil() && self.func != Compare::NotEqual
    }

    /// The depth as the buffer would hold it, and whether it passes. Nothing is written.
    #[inline(always)]
    fn test_depth<S: Isa>(&self, depth: F32<S>, stored: I32<S>) -> (I32<S>, Mask<S>) {
        let depth = if self.is_fixed_point { quantize_depth(depth) } else { depth }.bits();
        (depth, self.test.passes(depth, stored))
    }

    /// Tests the covered lanes, updates the buffers, and returns the lanes that pass. `planes` starts
    /// at the sample's depth plane, and its stencil plane is `samples` further on.
    #[inline(always)]
    pub(super) fn apply<S: Isa, const GROUPS: usize>(
        &self,
        place: &Place<GROUPS>,
        (planes, samples): (&mut [Plane], usize),
        depth: F32<S>,
        covered: Mask<S>,
        back_facing: u16,
    ) -> Mask<S> {
        let (depth, mut passes) = self.test_depth(depth, place.load(&planes[0]));
        if let Some(stencil) = &self.stencil {
            let (stored, is_back) = (place.load::<S>(&planes[samples]), Mask::from_bits(back_facing));
            let (front, back) =
                (stencil.judge(&stencil.front, stored, passes), stencil.judge(&stencil.back, stored, passes));
            passes &= is_back & back.0 | !is_back & front.0;
            if stencil.write_mask != 0 {
                let recipe = front.1.replace(is_back, back.1);
                let stepped = ((stored & recipe ^ recipe >> 8) & 255) + (recipe >> 24);
                let result = stepped.replace((recipe & SATURATES).gt(0), stepped.clamp(0, 255));
                place.store(&mut planes[samples], stored ^ (stored ^ result) & stencil.write_mask, covered);
            }
        }
        passes &= covered;
        if self.writes_depth {
            place.store(&mut planes[0], depth, passes);
        }
        passes
    }
}

impl Stencil {
    /// Whether each lane passes one face's test, and the recipe that then applies.
    #[inline(always)]
    fn judge<S: Isa>(&self, face: &Face, stored: I32<S>, passes_depth: Mask<S>) -> (Mask<S>, I32<S>) {
        let passes = face.test.passes(I32::splat(self.reference), stored & self.read_mask);
        let [fail, depth_fail, pass] = face.recipes;
        (passes, I32::splat(fail).replace(passes, I32::splat(depth_fail).replace(passes_depth, pass)))
    }
}
