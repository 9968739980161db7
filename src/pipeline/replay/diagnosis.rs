//! Finds the likely reason why a draw shows nothing.

use glam::{Mat4, Vec4, Vec4Swizzles};

use super::cause::Cause;
use super::counts::Statistics;
use super::single_draw::{Geometry, alone, subdraws};
use crate::error::Result;
use crate::pipeline::attachments::Load;
use crate::pipeline::pixel_stage::SampleCounts;
use crate::pipeline::recording::Recording;
use crate::pipeline::state::{Blend, BlendFactor, CullMode, State};
use crate::shader::TraceMode;
use crate::texture::Compare;

/// How many primitives have each fault in their clip positions.
#[derive(Default)]
pub(crate) struct Evidence {
    not_finite: u64,
    collapsed: u64,
    zero_w: u64,
    behind: u64,
    opengl_depth: u64,
    too_near: u64,
    too_far: u64,
}

impl Evidence {
    /// Takes in a primitive, and says whether it is wholly outside one plane of the view.
    pub fn add(&mut self, corners: &[Vec4], clips_depth: bool) -> bool {
        let all = |holds: &dyn Fn(Vec4) -> bool| corners.iter().all(|&corner| holds(corner));
        let (not_finite, behind) = (!all(&|at| at.is_finite()), all(&|at| at.w <= 0.0));
        let too_near = clips_depth && all(&|at| at.z < 0.0);
        let too_far = clips_depth && all(&|at| at.z > at.w);
        self.not_finite += u64::from(not_finite);
        self.collapsed += u64::from(corners.len() > 1 && all(&|at| at == corners[0]));
        self.zero_w += u64::from(all(&|at| at.w == 0.0));
        self.behind += u64::from(behind);
        self.opengl_depth += u64::from(too_near && all(&|at| at.z >= -at.w));
        self.too_near += u64::from(too_near);
        self.too_far += u64::from(too_far);
        let is_beside = (0..2).any(|axis| all(&|at| at[axis] > at.w) || all(&|at| at[axis] < -at.w));
        not_finite || behind || too_near || too_far || is_beside
    }
}

/// Whether a matrix could be a projection after some placement, or a placement alone.
///
/// With perspective, depth is a line in w: `z = slope * w + offset`. The slope is a little over 1, or for
/// reversed depth a little under 0.
fn is_sensible(matrix: Mat4) -> bool {
    let [z, w] = [2, 3].map(|row| matrix.row(row).as_dvec4());
    if w.xyz() == glam::DVec3::ZERO {
        return true;
    }
    let slope = z.xyz().dot(w.xyz()) / w.xyz().length_squared();
    let (is_line, offset) = ((z - w * slope).xyz().length() < w.xyz().length() * 1e-3, z.w - w.w * slope);
    is_line
        && ((0.999..3.0).contains(&slope) && offset < 0.0 || (-0.25..=0.0).contains(&slope) && offset > 0.0)
}

/// What the vertex function's positions and matrices suggest, for a draw of which nothing is rasterized.
fn from_positions(matrices: &[Mat4], counts: &Statistics, evidence: &Evidence) -> Option<Cause> {
    let odd = matrices.iter().find(|matrix| matrix.is_finite() && !is_sensible(**matrix));
    let all = |count: u64| count == counts.submitted;
    let suspects = [
        (evidence.not_finite * 2 > counts.submitted, Cause::NotFinite),
        (all(evidence.collapsed), Cause::ZeroScale),
        (odd.is_some_and(|matrix| is_sensible(matrix.transpose())), Cause::TransposedMatrix),
        (odd.is_some(), Cause::WrongOrder),
        (all(evidence.zero_w), Cause::ZeroW),
        (all(evidence.behind), Cause::BehindCamera),
        (all(evidence.opengl_depth), Cause::OpenGlDepth),
        (all(evidence.too_near), Cause::BeforeNearPlane),
        (all(evidence.too_far), Cause::PastFarPlane),
        (all(counts.clipped), Cause::OutsideView),
    ];
    first(suspects)
}

fn first<const N: usize>(suspects: [(bool, Cause); N]) -> Option<Cause> {
    suspects.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
}

pub(crate) fn diagnose(
    geometry: &mut Geometry,
    recording: &Recording<'_>,
    draw: usize,
    counts: &Statistics,
    evidence: &Evidence,
    samples: SampleCounts,
    depth_load: Option<Load<Vec4>>,
) -> Result<Option<Cause>> {
    let same = alone(recording, draw, TraceMode::Replay, |_| {})?;
    let pipeline_state = &same.pipeline_states[0];
    let shader = same.draws[0].reflection();
    let framebuffer = &recording.framebuffer;
    let (state, tests) = (&pipeline_state.state, &pipeline_state.state.depth_stencil);
    if counts.submitted == 0 {
        return Ok(Some(Cause::NoPrimitives));
    }
    if pipeline_state.bounds.is_empty() {
        let has_view = !alone(recording, draw, TraceMode::Replay, |state| state.scissor = None)?
            .pipeline_states[0]
            .bounds
            .is_empty();
        return Ok(Some(if has_view { Cause::EmptyScissor } else { Cause::EmptyViewport }));
    }
    if counts.rasterized == 0 {
        let mut shows = |change: fn(&mut State)| {
            alone(recording, draw, TraceMode::Replay, change)
                .map(|changed| subdraws(&changed).iter().any(|subdraw| geometry.run(&changed, subdraw)))
        };
        return Ok(Some(match from_positions(same.draws[0].shader.matrices(), counts, evidence) {
            Some(cause) => cause,
            None if shows(|state| state.scissor = None)? => Cause::Scissored,
            None if shows(|state| state.rasterizer.cull_mode = CullMode::None)? => Cause::Winding,
            None => Cause::CoversNoSample,
        }));
    }

    let has_stencil = tests.stencil_enable;
    let hopeless_clear = match tests.depth_func {
        Compare::Less | Compare::LessEqual => Some(Load::Clear(Vec4::ZERO)),
        Compare::Greater | Compare::GreaterEqual => Some(Load::Clear(Vec4::ONE)),
        _ => None,
    };
    let has_color = shader.outputs > 0 && !framebuffer.colors.is_empty();
    let fades = |blend: Blend| {
        blend.color.src == BlendFactor::SrcAlpha
            && matches!(blend.color.dest, BlendFactor::InvSrcAlpha | BlendFactor::One)
    };
    let is_transparent = samples.with_alpha == 0
        && framebuffer.colors.len() == 1
        && state.blend.targets[0].blend.is_some_and(fades);
    Ok(first([
        (state.blend.sample_mask.trailing_zeros() as usize >= framebuffer.samples, Cause::SampleMask),
        (samples.covered == 0, Cause::CoversNoSample),
        (samples.kept == 0, Cause::Discarded),
        (
            samples.passed == 0
                && tests.depth_enable
                && hopeless_clear.is_some()
                && depth_load == hopeless_clear,
            Cause::DepthClear,
        ),
        (samples.with_alpha == 0 && pipeline_state.alpha_to_coverage, Cause::ZeroAlpha),
        (samples.passed == 0 && has_stencil, Cause::FailsStencil),
        (samples.passed == 0, Cause::FailsDepth),
        (has_color && pipeline_state.merges.is_empty(), Cause::ZeroWriteMask),
        (has_color && is_transparent, Cause::ZeroAlpha),
    ]))
}
