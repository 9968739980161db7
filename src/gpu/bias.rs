//! The step of depth bias in a 24-bit buffer.
//!
//! Direct3D fixes it at one part in 2^24 - 1. Vulkan lets a driver use up to twice that, as NVIDIA's and
//! lavapipe do, and has no way to ask. So it is measured.

use crate::error::Result;
use crate::pipeline::Recording;
use crate::prelude::*;

const STEPS: i32 = 1 << 20;
const DEPTH: f32 = 0.5;

struct Cover;

shader!(
    impl Shader for Cover {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]).extend(DEPTH).extend(1.0), ())
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (): ()) {}
    }
);

pub(super) fn needs_scale(recording: &Recording<'_>) -> bool {
    recording.framebuffer.depth == Some(Format::Depth24Stencil8)
        && recording
            .pipeline_states
            .iter()
            .any(|pipeline_state| pipeline_state.state.rasterizer.depth_bias != 0)
}

/// What to multiply a bias by, given a device that leaves it as it is.
pub(super) fn measure(device: &Device) -> Result<f32> {
    let (mut depths, mut state) = (Texture::new(Format::Depth24Stencil8, (1, 1))?, State::DEFAULT);
    state.rasterizer.depth_bias = STEPS;
    let mut pass = device.pass(Attachments::new().depth(&mut depths, Load::Clear(1.0)))?;
    pass.draw(Cover, Draw::vertices(0..3).state(&state))?;
    pass.run()?;
    Ok(STEPS as f32 / ((1 << 24) - 1) as f32 / (depths.to_colors()?[0].x - DEPTH))
}
