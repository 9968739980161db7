//! Small points and short lines with cheap shaders are rasterized and shaded along with their vertices.
//! Only their finished fragments are binned.

mod lines;
mod points;

pub(crate) use lines::{MAX_PRESHADED_LENGTH, PreshadedLines};
pub(crate) use points::{PointDraw, PreshadedPoints};
