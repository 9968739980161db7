//! Explains a pass by taking its draws through the real stages again, in order and with no fast paths.
//!
//! To learn what some sub-draw of state did, a draw is run once more without it.

mod cause;
mod counts;
mod diagnosis;
mod history;
mod single_draw;
mod statistics;
mod touch;

pub use cause::Cause;
pub use counts::Statistics;
pub(crate) use history::history;
pub(crate) use statistics::statistics;
pub use touch::{Corner, Fate, History, Texel, Touch};
