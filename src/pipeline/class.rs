//! A draw's state, worked out into what each stage needs. Neighbouring draws often share a class,
//! and their primitives are then rasterized together.

use super::geometry::Projection;
use super::primitive::{Bias, DOT_SIZE, Figure, SUBPIXELS, sample_offsets};
use super::tile::{DepthStencil, TargetMerge};
use super::{CullMode, FillMode, Framebuffer, Rect, State, Topology, Viewport};
use crate::error::{Error, Result};
use crate::shader::Reflection;
use crate::texture::Format;

/// Dots are shaded even if they end up hidden, which pays up to about this many operations.
const DOT_COST: u32 = 400;

/// What, beside the state, a class depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Needs {
    corners: usize,
    discards: bool,
    writes_depth: bool,
    has_centroids: bool,
    /// Whether it is cheap to shade single pixels of points or lines, from their varyings alone.
    suits_dots: bool,
    outputs: usize,
    integer_outputs: u8,
}

impl Needs {
    pub(super) fn of(shader: &Reflection, topology: Topology) -> Self {
        let Reflection { discards, writes_depth, outputs, integer_outputs, .. } = *shader;
        Self {
            corners: topology.corners(),
            discards,
            writes_depth,
            has_centroids: shader.varyings.centroid != 0,
            suits_dots: topology.corners() < 3
                && shader.varyings.no_perspective == 0
                && shader.cost <= DOT_COST
                && !shader.takes_derivatives
                && !shader.reads_position,
            outputs,
            integer_outputs,
        }
    }
}

/// When a draw's depth and stencil tests run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Timing {
    /// Before the pixel function, which cannot affect them.
    Early,
    /// After it. If `screens`, pixels that already fail the depth test are dropped before it too.
    Late { screens: bool },
}

/// What the stages know of a draw, apart from its shader and vertices.
#[derive(Clone, Debug)]
pub(crate) struct Class {
    /// What it was made from.
    pub state: State,
    /// The state's, or the whole target.
    pub viewport: Viewport,
    pub(super) projection: Projection,
    /// The pixels inside the target, the viewport and the scissor.
    pub bounds: Rect,
    pub(super) figure: Figure,
    /// How far past its vertices a figure can reach a pixel's centre, in subpixels.
    pub(super) reach: i32,
    pub(super) is_wireframe: bool,
    pub(super) cull_mode: CullMode,
    pub(super) front_counter_clockwise: bool,
    pub(super) bias: Option<Bias>,
    pub(super) depth_stencil: Option<DepthStencil>,
    pub(super) timing: Timing,
    pub alpha_to_coverage: bool,
    pub(super) sample_mask: u8,
    /// Whether shading needs to know which samples were covered before any test.
    pub(super) needs_coverage: bool,
    /// The targets that change.
    pub(super) merges: Vec<TargetMerge>,
    /// Whether its samples replace everything that earlier draws left in every target.
    pub(super) is_opaque: bool,
    /// Whether that holds for those whose alpha is 1.
    pub(super) is_veil: bool,
    /// Whether its points, and any short lines, become [`Dot`](super::primitive::Dot)s.
    pub(super) has_dots: bool,
}

impl Class {
    pub(super) fn new(
        state: &State,
        needs: Needs,
        framebuffer: &Framebuffer,
        takes_shortcuts: bool,
    ) -> Result<Self> {
        let (rasterizer, [width, height]) = (&state.rasterizer, framebuffer.size);
        let view = state.viewport.unwrap_or(Viewport::new(0.0, 0.0, width as f32, height as f32));
        let whole = Rect { left: 0, top: 0, right: width as i32, bottom: height as i32 };
        let [left, top, right, bottom] =
            [view.x, view.y, view.x + view.width, view.y + view.height].map(|edge| edge.floor() as i32);

        let is_wireframe = needs.corners == 3 && rasterizer.fill_mode == FillMode::Wireframe;
        let half = |size: f32| size * (SUBPIXELS / 2) as f32;
        let figure = match needs.corners {
            1 => Figure::Point { half_size: half(rasterizer.point_size).round_ties_even() as i32 },
            3 if !is_wireframe => Figure::Triangle,
            _ if rasterizer.multisample_enable => {
                Figure::WideLine { half_width: half(rasterizer.line_width) }
            }
            _ => Figure::Line,
        };
        let spread = sample_offsets(framebuffer.samples).iter().map(|[x, _]| x.abs() * 16).max().unwrap_or(0);
        let reach = match figure {
            Figure::Triangle => spread,
            Figure::Point { half_size } => spread + half_size,
            Figure::WideLine { half_width } => spread + half_width as i32 + 1,
            Figure::Line => SUBPIXELS / 2 + 1,
        };

        let depth_stencil =
            framebuffer.depth.and_then(|format| DepthStencil::new(&state.depth_stencil, format));
        let alpha_to_coverage =
            state.blend.alpha_to_coverage_enable && needs.outputs > 0 && needs.integer_outputs & 1 == 0;
        let drops_samples = needs.discards || alpha_to_coverage;
        let timing = match &depth_stencil {
            Some(tests) if needs.writes_depth || drops_samples && tests.changes_buffers() => {
                Timing::Late { screens: !needs.writes_depth && tests.failure_is_final() }
            }
            _ => Timing::Early,
        };
        let merges = merges(state, needs, framebuffer)?;
        let replaces_all =
            merges.len() == framebuffer.colors.len() && merges.iter().all(TargetMerge::replaces);
        let is_opaque = replaces_all && timing == Timing::Early && !drops_samples;
        Ok(Self {
            state: *state,
            viewport: view,
            has_dots: takes_shortcuts
                && is_opaque
                && needs.suits_dots
                && (figure == Figure::Line || needs.corners == 1 && rasterizer.point_size <= DOT_SIZE as f32)
                && (framebuffer.samples, state.blend.sample_mask & 1) == (1, 1)
                && matches!(framebuffer.colors[..], [format] if format.words() == 1)
                && depth_stencil.is_none_or(|tests| tests.is_plain()),
            projection: Projection::new(view, rasterizer.depth_clip_enable),
            bounds: whole
                .intersect(Rect { left, top, right, bottom })
                .intersect(state.scissor.unwrap_or(whole)),
            figure,
            reach,
            is_wireframe,
            cull_mode: rasterizer.cull_mode,
            front_counter_clockwise: rasterizer.front_counter_clockwise,
            bias: Bias::new(rasterizer, framebuffer.depth).filter(|_| needs.corners == 3),
            depth_stencil,
            timing,
            alpha_to_coverage,
            sample_mask: state.blend.sample_mask as u8,
            needs_coverage: needs.has_centroids,
            is_veil: framebuffer.colors.len() == 1
                && merges.iter().any(TargetMerge::is_alpha_blend)
                && timing == Timing::Early
                && !drops_samples,
            merges,
            is_opaque,
        })
    }

    /// The same, with every covered pixel shaded and then tested, as Direct3D describes it.
    pub(super) fn without_shortcuts(self) -> Self {
        Self {
            timing: Timing::Late { screens: false },
            is_opaque: false,
            is_veil: false,
            has_dots: false,
            ..self
        }
    }

    /// The tests that run before the pixel function.
    #[inline(always)]
    pub(super) fn early_tests(&self) -> Option<DepthStencil> {
        match self.timing {
            Timing::Early => self.depth_stencil,
            Timing::Late { screens } => self.depth_stencil.filter(|_| screens).map(DepthStencil::as_screen),
        }
    }

    /// Whether the pixel function has to run.
    pub(super) fn shades(&self) -> bool {
        !self.merges.is_empty() || self.timing != Timing::Early
    }
}

/// Pairs outputs with targets. A target with no output is left alone.
fn merges(state: &State, needs: Needs, framebuffer: &Framebuffer) -> Result<Vec<TargetMerge>> {
    let (mut merges, mut plane) = (Vec::new(), 0);
    for (index, &format) in framebuffer.colors.iter().enumerate().take(needs.outputs) {
        let (target, is_integer) = (state.blend.targets[index], needs.integer_outputs >> index & 1 == 1);
        if is_integer != (format == Format::R32Uint) {
            let kind = if is_integer { "an integer" } else { "floats" };
            return Err(Error::Shader(format!("returns {kind} for target {index}, which is {format:?}")));
        }
        if target.blend.is_some_and(|blend| blend.is_dual_source())
            && (needs.outputs < 2 || framebuffer.colors.len() > 1)
        {
            return Err(Error::State("a `Src1` blend factor needs one target and a shader with two outputs"));
        }
        merges.extend(TargetMerge::new(index, plane, format, target, state.blend.constant));
        plane += format.words();
    }
    Ok(merges)
}
