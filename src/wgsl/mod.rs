//! Shaders in WGSL. They go through the same compiler and the same passes as those in Rust, on the processor or a GPU.
//!
//! ```
//! use rastrum::prelude::*;
//!
//! let module = rastrum::wgsl::Module::parse(
//!     "@group(0) @binding(0) var<uniform> tint: vec4f;
//!      @vertex fn place(@location(0) corner: vec2f) -> @builtin(position) vec4f { return vec4f(corner, 0, 1); }
//!      @fragment fn paint() -> @location(0) vec4f { return tint; }",
//!     "tint.wgsl",
//! )?;
//! let corners = [vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)];
//! let shader = module.shader("place", "paint")?.attribute("corner", &corners)?.uniform("tint", &Vec4::Y)?;
//!
//! let (device, mut picture) = (Device::new(), Texture::new(Format::Rgba8, [4, 4])?);
//! let mut pass = device.pass(Attachments::new().color(&mut picture, Load::Keep))?;
//! pass.draw(shader, Draw::vertices(0..3))?;
//! pass.run()?;
//! assert_eq!(picture.to_colors()?[0], Vec4::Y);
//! # Ok::<(), rastrum::Error>(())
//! ```

mod interface;
mod limits;

mod module;

mod bindings;
mod calls;

pub use bindings::{Compute, Render, Shader};
pub use module::Module;
