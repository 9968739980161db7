//! The blend equations (Direct3D 11.3, 17.1 to 17.5).

use crate::pipeline::state::{Blend, BlendEquation, BlendFactor, BlendOp};
use crate::simd::{F32, Isa};

/// The colours that a blend can refer to, already clamped to the target's range.
#[derive(Clone, Copy)]
pub(crate) struct BlendInputs<S: Isa> {
    pub source: [F32<S>; 4],
    pub second: [F32<S>; 4],
    pub destination: [F32<S>; 4],
    pub constant: [F32<S>; 4],
    /// What stands for 1 in the destination and the result. Bytes then need no scaling.
    pub white: f32,
}

impl<S: Isa> BlendInputs<S> {
    #[inline(always)]
    pub fn blend(&self, blend: Blend) -> [F32<S>; 4] {
        let [red, green, blue] = self.solve(blend.color, [0, 1, 2]);
        let [alpha] = self.solve(blend.alpha, [3]);
        [red, green, blue, alpha]
    }

    #[inline(always)]
    fn solve<const N: usize>(&self, equation: BlendEquation, channels: [usize; N]) -> [F32<S>; N] {
        let source = pick(&self.source, channels, self.white);
        let destination = pick(&self.destination, channels, 1.0);
        let from = self.term(source, equation.src, channels);
        let to = self.term(destination, equation.dest, channels);
        let mut result = from;
        for (i, value) in result.iter_mut().enumerate() {
            *value = match equation.op {
                BlendOp::Add => from[i] + to[i],
                BlendOp::Subtract => from[i] - to[i],
                BlendOp::RevSubtract => to[i] - from[i],
                BlendOp::Min => source[i].min(destination[i]),
                BlendOp::Max => source[i].max(destination[i]),
            };
        }
        result
    }

    /// `values` times a factor. `Zero` gives 0 even for an infinite value.
    #[inline(always)]
    fn term<const N: usize>(
        &self,
        mut values: [F32<S>; N],
        factor: BlendFactor,
        channels: [usize; N],
    ) -> [F32<S>; N] {
        use BlendFactor::*;
        let (one, unit) = (F32::splat(1.0), 1.0 / self.white);
        let weights = match factor {
            Zero => return [F32::splat(0.0); N],
            One => return values,
            SrcAlphaSat if N == 1 => return values,
            SrcAlphaSat => [self.source[3].min(one - self.destination[3] * unit); N],
            SrcColor | InvSrcColor => pick(&self.source, channels, 1.0),
            SrcAlpha | InvSrcAlpha => [self.source[3]; N],
            DestColor | InvDestColor => pick(&self.destination, channels, unit),
            DestAlpha | InvDestAlpha => [self.destination[3] * unit; N],
            Constant | InvConstant => pick(&self.constant, channels, 1.0),
            Src1Color | InvSrc1Color => pick(&self.second, channels, 1.0),
            Src1Alpha | InvSrc1Alpha => [self.second[3]; N],
        };
        let is_inverse = matches!(
            factor,
            InvSrcColor
                | InvSrcAlpha
                | InvDestColor
                | InvDestAlpha
                | InvConstant
                | InvSrc1Color
                | InvSrc1Alpha
        );
        for (value, &weight) in values.iter_mut().zip(&weights) {
            *value *= if is_inverse { one - weight } else { weight };
        }
        values
    }
}

#[inline(always)]
fn pick<S: Isa, const N: usize>(color: &[F32<S>; 4], channels: [usize; N], scale: f32) -> [F32<S>; N] {
    let mut picked = [color[0]; N];
    for (value, &channel) in picked.iter_mut().zip(&channels) {
        *value = color[channel] * scale;
    }
    picked
}
