//! x
mod error;
mod shader;
mod simd;
mod texture;
pub use simd::SimdLevel;
pub use texture::*;
pub use shader::*;
pub mod prelude { pub use crate::*; pub use glam::*; }
