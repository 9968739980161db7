//! Depth and stencil state, in the form that the tests use.

use crate::pipeline::state::{DepthStencilState, StencilFace, StencilOp};
use crate::simd::{F32, I32, Isa};
use crate::texture::{Compare, Format, RangeTest};

/// Depth and stencil state that has some effect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthStencilTest {
    pub func: Compare,
    pub test: RangeTest,
    pub writes_depth: bool,
    /// What stands for 1, if depths are in fixed point.
    steps: Option<f32>,
    pub stencil: Option<StencilTest>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StencilTest {
    pub reference: i32,
    pub read_mask: i32,
    pub write_mask: i32,
    pub front: StencilFaceTest,
    pub back: StencilFaceTest,
    changes_on_failure: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StencilFaceTest {
    pub test: RangeTest,
    /// The [`encoded_op`]s for a failed stencil test, a failed depth test, and a pass.
    pub encoded_ops: [i32; 3],
}

pub(crate) const SATURATES: i32 = 1 << 16;

/// Every operation is `(stored & keep) ^ flip`, plus a step that saturates or wraps. This packs
/// `keep`, `flip`, [`SATURATES`] and the step, so that lanes can each choose their own.
fn encoded_op(op: StencilOp, reference: u8) -> i32 {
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

impl DepthStencilTest {
    /// `None` if every sample would pass and nothing change.
    pub(crate) fn new(state: &DepthStencilState, format: Format) -> Option<Self> {
        let face = |face: StencilFace| StencilFaceTest {
            test: RangeTest::new(face.func),
            encoded_ops: [face.fail_op, face.depth_fail_op, face.pass_op]
                .map(|op| encoded_op(op, state.stencil_ref)),
        };
        let changes =
            |face: StencilFace| [face.fail_op, face.depth_fail_op, face.pass_op] != [StencilOp::Keep; 3];
        let stencil = state.stencil_enable.then(|| StencilTest {
            reference: (state.stencil_ref & state.stencil_read_mask).into(),
            read_mask: state.stencil_read_mask.into(),
            write_mask: if changes(state.front_face) || changes(state.back_face) {
                state.stencil_write_mask.into()
            } else {
                0
            },
            front: face(state.front_face),
            back: face(state.back_face),
            changes_on_failure: [state.front_face, state.back_face]
                .iter()
                .any(|face| [face.fail_op, face.depth_fail_op] != [StencilOp::Keep; 2]),
        });
        let has_depth = state.depth_enable && format.is_depth();
        let func = if has_depth { state.depth_func } else { Compare::Always };
        let writes_depth = has_depth && state.depth_write;
        let tests =
            Self { func, test: RangeTest::new(func), writes_depth, steps: format.depth_steps(), stencil };
        (func != Compare::Always || writes_depth || stencil.is_some()).then_some(tests)
    }

    /// Whether there is no stencil test.
    pub(crate) fn is_depth_only(&self) -> bool {
        self.stencil.is_none()
    }

    /// The same, in a way that lets the compiler see that it has no stencil test.
    #[inline(always)]
    pub(crate) fn depth_only(&self) -> Self {
        Self { stencil: None, ..*self }
    }

    /// Only the depth test, with nothing written.
    #[inline(always)]
    pub(crate) fn read_only(self) -> Self {
        Self { stencil: None, writes_depth: false, ..self }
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

    /// Whether a sample that fails the depth test changes nothing, so that it need not be tested at all.
    #[inline(always)]
    pub(crate) fn failure_has_no_effect(&self) -> bool {
        self.stencil.is_none_or(|stencil| !stencil.changes_on_failure)
    }

    /// The depth as the tile buffer holds it. Those words sort as the depths do.
    #[inline(always)]
    pub(crate) fn quantize<S: Isa>(&self, depth: F32<S>) -> I32<S> {
        if let Some(steps) = self.steps { (depth * steps).round().to_int() } else { depth.bits() }
    }
}
