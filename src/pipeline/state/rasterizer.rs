//! Rasterizer state, viewports and scissors.

/// `D3D11_RASTERIZER_DESC`, with a size for points and a width for lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RasterizerState {
    /// Whether triangles are filled or outlined.
    pub fill_mode: FillMode,
    /// Which triangles are dropped.
    pub cull_mode: CullMode,
    /// Whether front faces run counter-clockwise on the screen, rather than clockwise.
    pub front_counter_clockwise: bool,
    /// Added to a triangle's depth, in the depth buffer's smallest steps.
    pub depth_bias: i32,
    /// The most bias if positive, the least if negative; 0 is no limit.
    pub depth_bias_clamp: f32,
    /// Adds this many times the triangle's steepest change in depth per pixel.
    pub slope_scaled_depth_bias: f32,
    /// Whether the near and far planes clip. If not, depth is clamped instead.
    pub depth_clip_enable: bool,
    /// Whether lines are rectangles of `line_width`, which MSAA smooths, rather than chains of
    /// whole pixels.
    pub multisample_enable: bool,
    /// The width of those rectangles in pixels, up to 256.
    pub line_width: f32,
    /// The side of a point's square in pixels, up to 256.
    pub point_size: f32,
}

impl RasterizerState {
    /// Solid, culling back faces, clockwise front faces, no bias, depth clip on.
    pub const DEFAULT: Self = Self {
        fill_mode: FillMode::Solid,
        cull_mode: CullMode::Back,
        front_counter_clockwise: false,
        depth_bias: 0,
        depth_bias_clamp: 0.0,
        slope_scaled_depth_bias: 0.0,
        depth_clip_enable: true,
        multisample_enable: false,
        line_width: 1.4,
        point_size: 1.0,
    };
}

/// How a triangle is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FillMode {
    /// Its inside.
    Solid,
    /// Its edges, as lines.
    Wireframe,
}

/// Which triangles are dropped. One faces front if its normal points against the view vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CullMode {
    /// None.
    None,
    /// Those that face the viewer.
    Front,
    /// Those that face away, or have no area.
    Back,
}

/// `D3D11_VIEWPORT`: the pixels and depths that clip space maps to. Nothing is drawn outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// Pixels across.
    pub width: f32,
    /// Pixels down.
    pub height: f32,
    /// The depth of the near plane.
    pub min_depth: f32,
    /// The depth of the far plane.
    pub max_depth: f32,
}

impl Viewport {
    /// A viewport with depth from 0 to 1.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
    }
}

/// `D3D11_RECT`: the pixels from (`left`, `top`) up to but not including (`right`, `bottom`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the type's line covers its fields")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub(crate) fn intersect(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }
}
