//! Depth bias (Direct3D 11.3, 15.10).

use crate::pipeline::state::RasterizerState;
use crate::texture::Format;

#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthBias {
    pub steps: f32,
    pub slope_scale: f32,
    pub range: [f32; 2],
    /// The buffer's smallest step, if it is in fixed point.
    pub fixed_step: Option<f32>,
}

impl DepthBias {
    pub fn new(state: &RasterizerState, format: Option<Format>) -> Option<Self> {
        let limit = state.depth_bias_clamp;
        (state.depth_bias != 0 || state.slope_scaled_depth_bias != 0.0).then_some(Self {
            steps: state.depth_bias as f32,
            slope_scale: state.slope_scaled_depth_bias,
            range: [if limit < 0.0 { limit } else { f32::MIN }, if limit > 0.0 { limit } else { f32::MAX }],
            fixed_step: format.and_then(Format::depth_steps).map(f32::recip),
        })
    }
}
