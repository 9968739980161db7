//! The golden scenes. They need only the `image` feature, so that they also run as WebAssembly.
//!
//! Most are a sheet of cells, one for each value of some piece of state, in reading order.

pub mod output;
pub mod paint;
pub mod rasterizer;
pub mod rendered;
pub mod shading;
pub mod textures;

macro_rules! with_scenes {
    ($callback:ident) => {
        $callback! {
            rasterizer::fill_rule rasterizer::cull_modes rasterizer::topologies rasterizer::clipping
            rasterizer::viewports rasterizer::lines_and_points rasterizer::multisampling
            rasterizer::rare_sample_counts
            shading::varyings shading::pixel_functions
            textures::address_modes textures::filters textures::dimensions textures::texel_formats
            output::depth_tests output::depth_bias output::stencil output::blend_factors output::blend_operations
            output::several_targets
            rendered::materials rendered::shadows rendered::panorama rendered::debug_views rendered::posed
        }
    };
}
pub(crate) use with_scenes;
