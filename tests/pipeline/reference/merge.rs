//! The output merger: stencil, depth and blending for one sample (§17).

use rastrum::{BlendFactor, BlendOp, BlendState, DepthStencilState, Format, StencilOp};

use super::format::{is_unorm, load_color, store_color};
use super::span::holds;
use super::{Sample, Span};

/// Tests and updates a sample's stencil and depth. Gives whether it passed, if that is certain.
pub fn test(sample: &mut Sample, state: &DepthStencilState, is_front: bool, depth: Span) -> Option<bool> {
    let face = if is_front { state.front_face } else { state.back_face };
    let [reference, stored] =
        [state.stencil_ref, sample.stencil].map(|value| value & state.stencil_read_mask);
    let (op, passes) = if state.stencil_enable && !holds(face.func, reference.into(), stored.into()) {
        (face.fail_op, false)
    } else if state.depth_enable && !depth.compare(state.depth_func, sample.depth)? {
        (face.depth_fail_op, false)
    } else {
        (face.pass_op, true)
    };
    if state.stencil_enable {
        let new = match op {
            StencilOp::Keep => sample.stencil,
            StencilOp::Zero => 0,
            StencilOp::Replace => state.stencil_ref,
            StencilOp::IncrSat => sample.stencil.saturating_add(1),
            StencilOp::DecrSat => sample.stencil.saturating_sub(1),
            StencilOp::Invert => !sample.stencil,
            StencilOp::Incr => sample.stencil.wrapping_add(1),
            StencilOp::Decr => sample.stencil.wrapping_sub(1),
        };
        sample.stencil = new & state.stencil_write_mask | sample.stencil & !state.stencil_write_mask;
    }
    if passes && state.depth_enable && state.depth_write {
        sample.depth = depth;
    }
    Some(passes)
}

/// What the target holds after the shader's two outputs reach it.
pub fn blend(state: &BlendState, format: Format, outputs: [[Span; 4]; 2], old: [Span; 4]) -> [Span; 4] {
    let dest = load_color(format, old);
    let limit =
        |color: [Span; 4]| if is_unorm(format) { color.map(|value| value.clamp(0.0, 1.0)) } else { color };
    let [source, second] = outputs.map(limit);
    let constant = limit(state.constant.as_dvec4().to_array().map(Span::exact));
    let target = state.targets[0];
    let blended = [0, 1, 2, 3].map(|channel| {
        let Some(blend) = target.blend else { return source[channel] };
        let equation = if channel == 3 { blend.alpha } else { blend.color };
        let factor = |factor| match factor {
            BlendFactor::Zero => Span::ZERO,
            BlendFactor::One => Span::ONE,
            BlendFactor::SrcColor => source[channel],
            BlendFactor::InvSrcColor => Span::ONE - source[channel],
            BlendFactor::SrcAlpha => source[3],
            BlendFactor::InvSrcAlpha => Span::ONE - source[3],
            BlendFactor::DestColor => dest[channel],
            BlendFactor::InvDestColor => Span::ONE - dest[channel],
            BlendFactor::DestAlpha => dest[3],
            BlendFactor::InvDestAlpha => Span::ONE - dest[3],
            BlendFactor::SrcAlphaSat if channel == 3 => Span::ONE,
            BlendFactor::SrcAlphaSat => source[3].min(Span::ONE - dest[3]),
            BlendFactor::Constant => constant[channel],
            BlendFactor::InvConstant => Span::ONE - constant[channel],
            BlendFactor::Src1Color => second[channel],
            BlendFactor::InvSrc1Color => Span::ONE - second[channel],
            BlendFactor::Src1Alpha => second[3],
            BlendFactor::InvSrc1Alpha => Span::ONE - second[3],
        };
        let (added, kept) = (source[channel] * factor(equation.src), dest[channel] * factor(equation.dest));
        let rounding = (added.magnitude() + kept.magnitude() + 1.0) * 5e-7;
        match equation.op {
            BlendOp::Add => (added + kept).widen(rounding),
            BlendOp::Subtract => (added - kept).widen(rounding),
            BlendOp::RevSubtract => (kept - added).widen(rounding),
            BlendOp::Min => source[channel].min(dest[channel]),
            BlendOp::Max => source[channel].max(dest[channel]),
        }
    });
    let stored = store_color(format, blended);
    [0, 1, 2, 3].map(|channel| if target.write_mask.0[channel] { stored[channel] } else { old[channel] })
}
