//! What the scenes share: cells, sheets and a shader for coloured vertices.

use image::{RgbaImage, imageops};
use rastrum::Result;
use rastrum::prelude::*;

/// Wider and taller than a tile, and no multiple of a block.
pub const CELL: [u32; 2] = [78, 70];
pub const BACKGROUND: Vec4 = vec4(0.1, 0.1, 0.15, 1.0);
pub const RED: Vec4 = vec4(0.9, 0.2, 0.1, 1.0);
pub const GREEN: Vec4 = vec4(0.2, 0.8, 0.3, 1.0);
pub const BLUE: Vec4 = vec4(0.2, 0.4, 1.0, 1.0);
pub const YELLOW: Vec4 = vec4(1.0, 0.85, 0.2, 1.0);
pub const TWO_SIDED: State = State::DEFAULT.with_cull(CullMode::None);
/// One triangle over the whole target.
pub const COVER: [Vec2; 3] = [vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)];

/// Draws one cell, into UNORM pixels with a depth and stencil buffer.
pub fn cell(
    device: &Device,
    samples: u32,
    draw: impl FnOnce(&mut Pass<'_>) -> Result<()>,
) -> Result<RgbaImage> {
    let mut picture = RgbaImage::new(CELL[0], CELL[1]);
    let attachments = Attachments::new()
        .color(Target::from(&mut picture).srgb(false), Load::Clear(BACKGROUND))
        .samples(samples);
    let mut pass =
        device.pass(attachments.depth(Target::transient(Format::Depth32FloatStencil8), Load::Clear(1.0)))?;
    draw(&mut pass)?;
    pass.run()?;
    Ok(picture)
}

/// Cells in rows, with a gap between them.
pub fn sheet(columns: u32, cells: impl IntoIterator<Item = Result<RgbaImage>>) -> Result<RgbaImage> {
    let cells = cells.into_iter().collect::<Result<Vec<_>>>()?;
    let (width, height) = (cells[0].width() + 2, cells[0].height() + 2);
    let mut sheet = RgbaImage::from_pixel(
        width * columns,
        height * (cells.len() as u32).div_ceil(columns),
        [0, 0, 0, 255].into(),
    );
    for (index, cell) in (0..).zip(&cells) {
        imageops::replace(
            &mut sheet,
            cell,
            (index % columns * width + 1).into(),
            (index / columns * height + 1).into(),
        );
    }
    Ok(sheet)
}

/// Vertices in clip space, with colours. Each instance is moved by `step` from the last.
#[derive(Clone, Default)]
pub struct Paint {
    pub positions: Vec<Vec4>,
    pub colors: Vec<Vec4>,
    pub step: Vec4,
}

impl Paint {
    /// Points with x, y and depth, which take the colours in turn.
    pub fn new(points: &[[f32; 3]], colors: &[Vec4]) -> Self {
        let positions = points.iter().map(|&point| Vec3::from(point).extend(1.0)).collect();
        Self {
            positions,
            colors: colors.iter().copied().cycle().take(points.len()).collect(),
            step: Vec4::ZERO,
        }
    }

    /// Two clockwise triangles, with one depth on the left and another on the right.
    pub fn rectangle([left, bottom, right, top]: [f32; 4], [near, far]: [f32; 2], color: Vec4) -> Self {
        let corners = [[left, bottom, near], [left, top, near], [right, top, far], [right, bottom, far]];
        Self::new(&[0, 1, 2, 0, 2, 3].map(|corner| corners[corner]), &[color])
    }

    pub fn draw(self, pass: &mut Pass<'_>, state: &State) -> Result<()> {
        self.draw_as(pass, Topology::TriangleList, state)
    }

    pub fn draw_as(self, pass: &mut Pass<'_>, topology: Topology, state: &State) -> Result<()> {
        let draw = Draw::vertices(0..self.positions.len()).topology(topology).state(state);
        pass.draw(self, draw)
    }
}

shader!(
    impl Shader for Paint {
        type Varyings<L: Lanes> = Float4<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float4<L>) {
            (vertex.read(&self.positions) + self.step * vertex.instance_id().to_float(), vertex.read(&self.colors))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, color: Float4<L>) -> Float4<L> {
            color
        }
    }
);
