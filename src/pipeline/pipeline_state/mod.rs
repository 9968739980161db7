//! A draw's state and shader flags, worked out into what each stage needs. Neighbouring draws often share
//! one, and their primitives are then rasterized together.

mod coverage;
mod depth_bias;
mod depth_stencil;
mod targets;
mod viewport;

pub(crate) use coverage::{PrimitiveKind, SUBPIXELS, sample_offsets};
pub(crate) use depth_bias::DepthBias;
pub(crate) use depth_stencil::{DepthStencilTest, SATURATES, StencilFaceTest, StencilTest};
pub(crate) use targets::TargetMerge;
pub(crate) use viewport::{LEAST_W, NOT_FINITE};

use self::coverage::MAX_PRESHADED_SIZE;
use self::viewport::ViewportTransform;
use crate::error::{Error, Result, ShaderError, StateError};
use crate::pipeline::attachments::Framebuffer;
use crate::pipeline::state::{CullMode, FillMode, Rect, State, Topology, Viewport};
use crate::shader::Reflection;
use crate::simd::{F32, I32, Isa};
use crate::texture::Format;

/// Pre-shaded fragments are shaded even if they end up hidden, which pays up to about this many operations.
const MAX_PRESHADED_COST: u32 = 400;

/// What, beside the state, a pipeline state depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShaderFlags {
    corners: usize,
    discards: bool,
    writes_depth: bool,
    has_side_effects: bool,
    has_centroids: bool,
    /// Whether it is cheap to shade single pixels of points or lines, from their varyings alone.
    suits_preshading: bool,
    outputs: usize,
    integer_outputs: u8,
    skipped_outputs: u8,
}

impl ShaderFlags {
    pub(crate) fn of(shader: &Reflection, topology: Topology) -> Self {
        let Reflection {
            discards,
            writes_depth,
            has_side_effects,
            outputs,
            integer_outputs,
            skipped_outputs,
            ..
        } = *shader;
        Self {
            corners: topology.corners(),
            discards,
            writes_depth,
            has_side_effects,
            has_centroids: shader.varyings.centroid != 0,
            suits_preshading: topology.corners() < 3
                && shader.varyings.no_perspective | shader.varyings.clip_distances == 0
                && shader.cost <= MAX_PRESHADED_COST
                && !shader.takes_derivatives
                && !shader.reads_position,
            outputs,
            integer_outputs,
            skipped_outputs,
        }
    }
}

/// When a draw's depth and stencil tests run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TestStage {
    /// Before the pixel function, which cannot affect them.
    Early,
    /// After it. If `rejects_early`, pixels that already fail the depth test are dropped before it too.
    Late { rejects_early: bool },
}

/// What the stages know of a draw, apart from its shader and vertices.
#[derive(Clone, Debug)]
pub(crate) struct PipelineState {
    /// What it was made from.
    pub state: State,
    /// The state's, or the whole target.
    pub viewport: Viewport,
    pub(crate) viewport_transform: ViewportTransform,
    /// The pixels inside the target, the viewport and the scissor.
    pub bounds: Rect,
    pub(crate) kind: PrimitiveKind,
    /// How far past its vertices a primitive can reach a pixel's centre, in subpixels.
    pub(crate) extent: i32,
    pub(crate) is_wireframe: bool,
    pub(crate) cull_mode: CullMode,
    pub(crate) front_counter_clockwise: bool,
    pub(crate) bias: Option<DepthBias>,
    pub(crate) depth_stencil: Option<DepthStencilTest>,
    pub(crate) test_stage: TestStage,
    pub alpha_to_coverage: bool,
    pub(crate) sample_mask: u8,
    /// Whether shading needs to know which samples were covered before any test.
    pub(crate) needs_coverage: bool,
    /// The targets that change.
    pub(crate) merges: Vec<TargetMerge>,
    /// Whether its samples replace everything that earlier draws left in every target.
    pub(crate) is_opaque: bool,
    /// Whether that holds for those whose alpha is 1.
    pub(crate) occludes_by_alpha: bool,
    /// Whether its points, and any short lines, become pre-shaded fragments.
    pub(crate) is_preshaded: bool,
    /// Whether the output merger can take its colours as 8-bit UNORM texels, with no floats between.
    pub(crate) takes_unorm8: bool,
    /// If not, every covered pixel is shaded and then tested, as Direct3D describes it, by the general kernels.
    pub(crate) fast_paths: bool,
}

impl PipelineState {
    pub(crate) fn new(
        state: &State,
        flags: ShaderFlags,
        framebuffer: &Framebuffer,
        fast_paths: bool,
    ) -> Result<Self> {
        let (rasterizer, [width, height]) = (&state.rasterizer, framebuffer.size);
        let view = state.viewport.unwrap_or(Viewport::new(0.0, 0.0, width as f32, height as f32));
        let whole = Rect { left: 0, top: 0, right: width as i32, bottom: height as i32 };
        let [left, top, right, bottom] =
            [view.x, view.y, view.x + view.width, view.y + view.height].map(|edge| edge.floor() as i32);

        let is_wireframe = flags.corners == 3 && rasterizer.fill_mode == FillMode::Wireframe;
        let half = |size: f32| size * (SUBPIXELS / 2) as f32;
        let kind = match flags.corners {
            1 => PrimitiveKind::Point { half_size: half(rasterizer.point_size).round_ties_even() as i32 },
            3 if !is_wireframe => PrimitiveKind::Triangle,
            _ if rasterizer.multisample_enable => {
                PrimitiveKind::WideLine { half_width: half(rasterizer.line_width) }
            }
            _ => PrimitiveKind::Line,
        };
        let sample_extent =
            sample_offsets(framebuffer.samples).iter().map(|[x, _]| x.abs() * 16).max().unwrap_or(0);
        let extent = match kind {
            PrimitiveKind::Triangle => sample_extent,
            PrimitiveKind::Point { half_size } => sample_extent + half_size,
            PrimitiveKind::WideLine { half_width } => sample_extent + half_width as i32 + 1,
            PrimitiveKind::Line => SUBPIXELS / 2 + 1,
        };

        if state.depth_stencil.stencil_enable && !framebuffer.depth.is_some_and(Format::has_stencil) {
            return Err(Error::State(StateError::NoStencilBuffer));
        }
        let depth_stencil =
            framebuffer.depth.and_then(|format| DepthStencilTest::new(&state.depth_stencil, format));
        if framebuffer.is_depth_read_only && depth_stencil.is_some_and(|tests| tests.changes_buffers()) {
            return Err(StateError::ReadOnlyWritten.into());
        }
        let alpha_to_coverage =
            state.blend.alpha_to_coverage_enable && flags.outputs > 0 && flags.integer_outputs & 1 == 0;
        let drops_samples = flags.discards || alpha_to_coverage;
        let test_stage = match &depth_stencil {
            // As in Direct3D, a shader that writes to memory runs for hidden pixels too.
            _ if !fast_paths || flags.has_side_effects => TestStage::Late { rejects_early: false },
            Some(tests) if flags.writes_depth || drops_samples && tests.changes_buffers() => {
                TestStage::Late { rejects_early: !flags.writes_depth && tests.failure_is_final() }
            }
            _ => TestStage::Early,
        };
        let merges = merges(state, flags, framebuffer)?;
        let replaces_all =
            merges.len() == framebuffer.colors.len() && merges.iter().all(TargetMerge::replaces);
        let is_opaque = replaces_all && test_stage == TestStage::Early && !drops_samples;
        Ok(Self {
            state: *state,
            viewport: view,
            is_preshaded: is_opaque
                && flags.suits_preshading
                && (kind == PrimitiveKind::Line
                    || flags.corners == 1 && rasterizer.point_size <= MAX_PRESHADED_SIZE as f32)
                && (framebuffer.samples, state.blend.sample_mask & 1) == (1, 1)
                && matches!(framebuffer.colors[..], [format] if format.words() == 1)
                && depth_stencil.is_none_or(|tests| tests.is_depth_only()),
            viewport_transform: ViewportTransform::new(view, rasterizer.depth_clip_enable),
            bounds: whole
                .intersect(Rect { left, top, right, bottom })
                .intersect(state.scissor.unwrap_or(whole)),
            kind,
            extent,
            is_wireframe,
            cull_mode: rasterizer.cull_mode,
            front_counter_clockwise: rasterizer.front_counter_clockwise,
            bias: DepthBias::new(rasterizer, framebuffer.depth).filter(|_| flags.corners == 3),
            depth_stencil,
            test_stage,
            alpha_to_coverage,
            sample_mask: state.blend.sample_mask as u8,
            needs_coverage: flags.has_centroids,
            occludes_by_alpha: framebuffer.colors.len() == 1
                && merges.iter().any(|merge| merge.is_source_over() && merge.protected.is_none())
                && test_stage == TestStage::Early
                && !drops_samples,
            takes_unorm8: test_stage == TestStage::Early
                && !drops_samples
                && matches!(merges[..], [merge] if merge.output == 0 && merge.protected.is_none()
                    && (merge.is_source_over() || merge.format == Format::Rgba8 && merge.replaces())),
            merges,
            is_opaque,
            fast_paths,
        })
    }

    /// The tests that run before the pixel function.
    #[inline(always)]
    pub(crate) fn early_tests(&self) -> Option<DepthStencilTest> {
        match self.test_stage {
            TestStage::Early => self.depth_stencil,
            TestStage::Late { rejects_early } => {
                self.depth_stencil.filter(|_| rejects_early).map(DepthStencilTest::read_only)
            }
        }
    }

    /// See [`DepthStencilTest::quantize`].
    #[inline(always)]
    pub(crate) fn quantize_depth<S: Isa>(&self, depth: F32<S>) -> I32<S> {
        if let Some(tests) = &self.depth_stencil { tests.quantize(depth) } else { depth.bits() }
    }

    /// Whether the pixel function has to run.
    pub(crate) fn shades(&self) -> bool {
        !self.merges.is_empty() || self.test_stage != TestStage::Early
    }
}

/// Pairs outputs with targets. A target with no output is left alone.
fn merges(state: &State, flags: ShaderFlags, framebuffer: &Framebuffer) -> Result<Vec<TargetMerge>> {
    let (mut merges, mut plane) = (Vec::new(), 0);
    for (index, &format) in framebuffer.colors.iter().enumerate().take(flags.outputs) {
        let (target, is_integer) = (state.blend.targets[index], flags.integer_outputs >> index & 1 == 1);
        if flags.skipped_outputs >> index & 1 == 1 {
            plane += format.words();
            continue;
        }
        if is_integer != format.is_integer() {
            let format = framebuffer.color_formats[index];
            return Err(ShaderError::OutputType { target: index, is_integer, format }.into());
        }
        if target.blend.is_some_and(|blend| blend.is_dual_source())
            && (flags.outputs < 2 || framebuffer.colors.len() > 1)
        {
            return Err(Error::State(StateError::NoSecondSource));
        }
        merges.extend(TargetMerge::new(index, plane, format, target, state.blend.constant));
        plane += format.words();
    }
    Ok(merges)
}
