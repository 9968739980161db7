//! Follows one triangle through every stage. It prints the numbers, and writes the picture, of
//! `docs/one-triangle.md`.

use rastrum::glam::camera::lh;
use rastrum::image::{RgbaImage, imageops};
use rastrum::prelude::*;

const SIZE: [u32; 2] = [24, 18];
const ZOOM: u32 = 8;
/// One where the triangle shows, and one where the post hides it.
const PIXELS: [[u32; 2]; 2] = [[9, 10], [14, 10]];

/// The third corner is nearer than the near plane.
const TRIANGLE: [Vec3; 3] = [vec3(-1.6, -1.0, 3.0), vec3(0.2, 2.0, 5.0), vec3(0.6, -0.4, 0.8)];
const POST: [Vec3; 4] =
    [vec3(0.15, -1.0, 1.2), vec3(0.15, 1.0, 1.2), vec3(0.3, -1.0, 1.2), vec3(0.3, 1.0, 1.2)];

#[derive(Clone, Copy)]
struct Painted<'a> {
    clip_from_view: Mat4,
    positions: &'a [Vec3],
    colors: &'a [Vec3],
    alpha: f32,
}

shader!(
    impl Shader for Painted<'_> {
        type Varyings<L: Lanes> = Float3<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float3<L>) {
            (self.clip_from_view * vertex.read(self.positions).extend(1.0), vertex.read(self.colors))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, color: Float3<L>) -> Float4<L> {
            pixel.log("w", pixel.position().w);
            color.extend(self.alpha)
        }
    }
);

/// Draws the triangle with its first `stages` stages added: clipping, colours, the depth test, blending.
fn record<'a>(device: &'a Device, picture: &'a mut RgbaImage, stages: usize) -> rastrum::Result<Pass<'a>> {
    let target = Target::from(picture).srgb(false);
    let mut pass =
        device.pass(Attachments::new().color(target, Load::Clear(vec4(0.2, 0.2, 0.2, 1.0))).with_depth())?;
    let clip_from_view = lh::proj::directx::frustum(-0.8, 0.8, -0.6, 0.6, 1.0, 10.0);
    let white = Painted { clip_from_view, positions: &TRIANGLE, colors: &[Vec3::ONE; 4], alpha: 1.0 };
    if stages >= 3 {
        pass.draw(
            Painted { positions: &POST, ..white },
            Draw::vertices(0..4).topology(Topology::TriangleStrip).label("post"),
        )?;
    }
    let mut state = if stages >= 4 { State::DEFAULT.with_blend(Blend::ALPHA) } else { State::DEFAULT };
    state.rasterizer.depth_clip_enable = stages >= 1;
    let colors: &[Vec3] = if stages >= 2 { &Vec3::AXES } else { white.colors };
    let alpha = if stages >= 4 { 0.5 } else { 1.0 };
    pass.draw(Painted { colors, alpha, ..white }, Draw::vertices(0..3).state(&state).label("triangle"))?;
    Ok(pass)
}

/// A panel for each stage, side by side.
pub fn draw(device: &Device) -> rastrum::Result<RgbaImage> {
    let [width, height] = SIZE.map(|side| side * ZOOM);
    let mut sheet = RgbaImage::new((width + ZOOM) * 5 - ZOOM, height);
    for stages in 0..5 {
        let mut picture = RgbaImage::new(SIZE[0], SIZE[1]);
        record(device, &mut picture, stages)?.run()?;
        let panel = RgbaImage::from_fn(width, height, |x, y| {
            let is_rim = [x, y].iter().any(|at| [0, ZOOM - 1].contains(&(at % ZOOM)));
            if is_rim && PIXELS.contains(&[x / ZOOM, y / ZOOM]) {
                [255, 160, 0, 255].into()
            } else {
                picture[(x / ZOOM, y / ZOOM)]
            }
        });
        imageops::replace(&mut sheet, &panel, stages as i64 * i64::from(width + ZOOM), 0);
    }
    Ok(sheet)
}

/// The statistics, and the history of two pixels.
pub fn numbers(device: &Device) -> rastrum::Result<String> {
    let mut picture = RgbaImage::new(SIZE[0], SIZE[1]);
    let mut pass = record(device, &mut picture, 4)?;
    let mut text = format!("{}\n", pass.statistics()?[1]);
    for pixel in PIXELS {
        text += &pass.history(pixel)?.to_string();
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::new();
    print!("{}", numbers(&device)?);
    Ok(draw(&device)?.save("journey.png")?)
}
