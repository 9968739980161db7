//! One draw's counts, and how they read.

use std::fmt;

use super::cause::Cause;

/// One draw's counts, from [`Pass::statistics`](crate::Pass::statistics).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The draw's [label](crate::Draw::label).
    pub label: String,
    /// Runs of the vertex function. A vertex that distant primitives share counts more than once.
    pub vertices_shaded: u64,
    /// Primitives, over all instances. Each is then clipped, culled or rasterized.
    pub submitted: u64,
    /// Those wholly outside one plane of the view, or not finite.
    pub clipped: u64,
    /// Those dropped for their facing, the scissor, or having no sample within their bounds.
    pub culled: u64,
    /// The rest.
    pub rasterized: u64,
    /// The samples that they cover.
    pub samples_covered: u64,
    /// Those that were not discarded, and passed the stencil and depth tests.
    pub samples_passed: u64,
    /// Why it shows nothing, if it does not.
    pub cause: Option<Cause>,
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            vertices_shaded,
            submitted,
            clipped,
            culled,
            rasterized,
            samples_covered,
            samples_passed,
            ..
        } = self;
        if !self.label.is_empty() {
            write!(formatter, "{:?}: ", self.label)?;
        }
        write!(
            formatter,
            "{vertices_shaded} vertices; {submitted} primitives: {clipped} clipped, {culled} culled, \
             {rasterized} rasterized; {samples_passed} of {samples_covered} samples passed"
        )?;
        self.cause.map_or(Ok(()), |cause| write!(formatter, ". {cause}"))
    }
}
