//! A pixel's history, and how it reads.

use std::fmt;

use glam::{Vec3, Vec4};

use crate::shader::Shaded;
use crate::texture::Format;

/// From [`Pass::history`](crate::Pass::history).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The pixel in each colour target when the pass starts.
    pub first: Vec<Texel>,
    /// The primitives, in the order that they are drawn.
    pub touches: Vec<Touch>,
    /// The pixel in each colour target when the pass ends.
    pub last: Vec<Texel>,
}

/// A pixel of a colour target. If it has several samples, this is what they resolve to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texel {
    /// The target's format.
    pub format: Format,
    /// Its linear value.
    pub color: Vec4,
    /// As [`Texture::to_bytes`](crate::Texture::to_bytes) would give it.
    pub bytes: Vec<u8>,
}

/// One primitive at one pixel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The draw's index in the pass, from 0.
    pub draw: usize,
    /// The draw's [label](crate::Draw::label).
    pub label: String,
    /// The instance's id.
    pub instance: u32,
    /// The primitive's index in the draw, from 0.
    pub primitive: usize,
    /// Its vertices.
    pub corners: Vec<Corner>,
    /// What became of it here.
    pub fate: Fate,
    /// A bit for each sample that it covers, or would have.
    pub covered: u8,
    /// A bit for each of them that passed every test.
    pub passed: u8,
    /// The depth of the first of them.
    pub depth: f32,
    /// What the pixel function gives here, even if that is not used.
    pub shaded: Shaded,
    /// The pixel in each colour target before it.
    pub before: Vec<Texel>,
    /// The same after it.
    pub after: Vec<Texel>,
}

/// A vertex of a [`Touch`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// The vertex's id.
    pub id: u32,
    /// What the vertex function returned.
    pub clip: Vec4,
    /// Its snapped x and y in pixels, and its depth; unless it is behind the eye or far off the screen.
    pub screen: Option<Vec3>,
}

/// What became of a primitive at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fate {
    /// The near or far plane cut this part away.
    Clipped,
    /// It faces the way that is culled.
    Culled {
        /// Its normal, as long as twice its area in pixels, dotted with the view vector: negative if it faces front.
        normal_dot_view: f32,
    },
    /// The pixel is outside the viewport or the scissor.
    Scissored,
    /// The sample mask or alpha-to-coverage left it no sample.
    Masked,
    /// The pixel function discarded it.
    Discarded,
    /// It failed the stencil test.
    FailedStencil {
        /// The draw's reference value.
        reference: u8,
        /// What the buffer held.
        stored: u8,
    },
    /// It failed the depth test.
    FailedDepth {
        /// Its own depth.
        incoming: f32,
        /// What the buffer held.
        stored: f32,
    },
    /// At least one sample passed every test.
    Written,
}

impl fmt::Display for Fate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Clipped => write!(formatter, "clipped by the near or far plane"),
            Self::Culled { normal_dot_view } => {
                write!(formatter, "culled: normal dot view is {normal_dot_view:.2}")
            }
            Self::Scissored => write!(formatter, "outside the viewport or scissor"),
            Self::Masked => write!(formatter, "left no sample by the sample mask or alpha-to-coverage"),
            Self::Discarded => write!(formatter, "discarded by the shader"),
            Self::FailedStencil { reference, stored } => {
                write!(formatter, "failed the stencil test: {reference} against {stored}")
            }
            Self::FailedDepth { incoming, stored } => {
                write!(formatter, "failed the depth test: {incoming} against {stored}")
            }
            Self::Written => write!(formatter, "written"),
        }
    }
}

/// The bytes of an 8-bit pixel, and the value of any other.
impl fmt::Display for Texel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.format.bits()[0] == 8 && self.format.range() == Some([0.0, 1.0]) {
            write!(formatter, "{:?}", self.bytes)
        } else {
            write!(formatter, "{:.4}", self.color)
        }
    }
}

/// Several lines, of which all but the first are indented.
impl fmt::Display for Touch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { draw, label, instance, primitive, fate, covered, passed, depth, .. } = self;
        let label = if label.is_empty() { String::new() } else { format!(" {label:?}") };
        writeln!(formatter, "draw {draw}{label}, instance {instance}, primitive {primitive}: {fate}")?;
        for Corner { id, clip, screen } in &self.corners {
            let screen =
                screen.map_or("none".into(), |at| format!("[{:.3}, {:.3}, {:.6}]", at.x, at.y, at.z));
            writeln!(formatter, "  vertex {id}: clip {clip:.4}, screen {screen}")?;
        }
        writeln!(formatter, "  samples: covered {covered:#b}, passed {passed:#b}, depth {depth:.6}")?;
        for logged in &self.shaded.logs {
            writeln!(formatter, "  log {:?}: {:.4?}", logged.name, logged.values)?;
        }
        self.shaded.colors.iter().try_for_each(|color| writeln!(formatter, "  shader: {color:.4}"))?;
        self.shaded.nan_source.iter().try_for_each(|source| writeln!(formatter, "  NaN from {source}"))?;
        let mut changes = self.before.iter().zip(&self.after).filter(|_| *fate == Fate::Written);
        changes.try_for_each(|(before, after)| writeln!(formatter, "  colour: {before} -> {after}"))
    }
}

impl fmt::Display for History {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.iter().try_for_each(|texel| writeln!(formatter, "starts as {texel}"))?;
        self.touches.iter().try_for_each(|touch| write!(formatter, "{touch}"))?;
        self.last.iter().try_for_each(|texel| writeln!(formatter, "ends as {texel}"))
    }
}
