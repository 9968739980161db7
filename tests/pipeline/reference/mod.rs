//! A naive rasterizer and sampler, written from the specification. It shares no code with the library.
//!
//! Edges are exact integers. Other values are [`Span`]s of everything that the rules allow, and a
//! sample whose fate hangs on such an error, such as a depth test between near equals, is marked
//! unknown and not compared.

mod assemble;
mod clip;
mod coverage;
pub mod format;
mod interpolate;
mod merge;
pub mod sampler;
mod setup;
mod span;

use rastrum::glam::{I64Vec2, i64vec2};
use rastrum::{Compare, Format, Viewport};

use self::clip::PIXEL;
pub use self::coverage::sample_offsets;
use self::format::{DEPTH24_STEPS, load_color, store_color, store_depth};
use self::setup::{Primitive, set_up};
pub use self::span::Span;
use crate::support::{Call, Picture, Scene, Varying};

/// Beyond this, a half-precision target may overflow.
const LARGEST_COLOR: f64 = 6e4;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    color: [Span; 4],
    depth: Span,
    stencil: u8,
    pub is_known: bool,
    pub is_covered: bool,
}

/// Every sample that the scene's targets keep, in the order of a [`Picture`].
pub fn render(scene: &Scene) -> Vec<Sample> {
    let clear = Sample {
        color: store_color(scene.color_format, scene.clear_color.as_dvec4().to_array().map(Span::exact)),
        depth: store_depth(scene.depth_format, Span::exact(scene.clear_depth.into())),
        stencil: if scene.depth_format.has_stencil() { scene.clear_stencil } else { 0 },
        is_known: true,
        is_covered: false,
    };
    let mut samples = vec![clear; (scene.size[0] * scene.size[1] * scene.samples) as usize];
    for call in &scene.calls {
        for vertices in assemble::assemble(call) {
            for primitive in
                set_up(&vertices, &call.state.rasterizer, scene.viewport(call), scene.depth_format)
            {
                draw(scene, call, &primitive, &mut samples);
            }
        }
    }
    if !scene.resolves {
        return samples;
    }
    samples.chunks(scene.samples as usize).map(|pixel| resolve(scene.color_format, pixel)).collect()
}

/// Describes the first known sample that the picture gets wrong.
pub fn verify(scene: &Scene, expected: &[Sample], picture: &Picture) -> Result<(), String> {
    let depth_error = if scene.depth_format == Format::Depth24Stencil8 { 1.01 / DEPTH24_STEPS } else { 0.0 };
    let is_wrong = |&at: &usize| {
        let (expected, found) = (expected[at], picture.samples[at]);
        let agrees = (0..4).all(|channel| expected.color[channel].contains(found.color[channel]))
            && expected.depth.widen(depth_error).contains(found.depth)
            && expected.stencil == found.stencil;
        expected.is_known && !agrees
    };
    match (0..expected.len()).filter(is_wrong).collect::<Vec<_>>()[..] {
        [] => Ok(()),
        ref wrong @ [at, ..] => Err(format!(
            "{} samples are wrong; (x, y, sample) {:?} is {:?}, not {:?}",
            wrong.len(),
            picture.place(at),
            picture.samples[at],
            expected[at],
        )),
    }
}

fn draw(scene: &Scene, call: &Call, primitive: &Primitive, samples: &mut [Sample]) {
    let corners = primitive.outline.corners().iter();
    let (mut start, mut end) = (I64Vec2::ZERO, i64vec2(scene.size[0].into(), scene.size[1].into()));
    let mut limit = |low: I64Vec2, high: I64Vec2| (start, end) = (start.max(low), end.min(high));
    limit(
        corners.clone().fold(I64Vec2::MAX, |least, &corner| least.min(corner)) / PIXEL - 2,
        corners.fold(I64Vec2::MIN, |most, &corner| most.max(corner)) / PIXEL + 2,
    );
    let Viewport { x, y, width, height, .. } = scene.viewport(call);
    let floor = |x: f32, y: f32| i64vec2(x.floor() as i64, y.floor() as i64);
    limit(floor(x, y), floor(x + width, y + height));
    if let Some(rect) = call.state.scissor {
        limit(i64vec2(rect.left.into(), rect.top.into()), i64vec2(rect.right.into(), rect.bottom.into()));
    }
    let offsets = sample_offsets(scene.samples);
    for y in start.y..end.y {
        for x in start.x..end.x {
            let first = (y * i64::from(scene.size[0]) + x) as usize * offsets.len();
            let centre = i64vec2(x, y) * PIXEL + PIXEL / 2;
            shade(scene, call, primitive, centre, &offsets, &mut samples[first..][..offsets.len()]);
        }
    }
}

/// Where a centroid varying may be evaluated (§3.5.5).
fn centroid(
    primitive: &Primitive,
    centre: I64Vec2,
    offsets: &[I64Vec2],
    covered: &[Option<bool>],
    mask: u32,
) -> Vec<I64Vec2> {
    if !primitive.is_exact {
        // The seams inside a clipped triangle split pixels too.
        return offsets.iter().map(|&offset| centre + offset).chain([centre]).collect();
    }
    let first = (0..offsets.len()).find(|&index| covered[index] == Some(true) && mask >> index & 1 == 1);
    let first = first.map_or(centre, |index| centre + offsets[index]);
    match (covered.contains(&Some(false)), (0..offsets.len()).any(|index| mask >> index & 1 == 0)) {
        (true, _) => vec![first],
        (false, false) => vec![centre],
        // Whether "fully covered" is judged before or after the sample mask is left open.
        (false, true) => vec![centre, first],
    }
}

fn shade(
    scene: &Scene,
    call: &Call,
    primitive: &Primitive,
    centre: I64Vec2,
    offsets: &[I64Vec2],
    pixel: &mut [Sample],
) {
    let covers = |&offset: &I64Vec2| primitive.outline.covers(centre, offset, primitive.is_exact);
    if offsets.iter().all(|offset| covers(offset) == Some(false)) {
        return;
    }
    let covered: Vec<Option<bool>> = offsets.iter().map(covers).collect();
    let (state, paint, view) = (&call.state, call.paint, scene.viewport(call));
    let places = match paint.varying {
        Varying::Centroid | Varying::CentroidNoPerspective => {
            centroid(primitive, centre, offsets, &covered, state.blend.sample_mask)
        }
        _ => vec![centre],
    };
    let color @ [red, green, blue, alpha] = primitive.color(paint.varying, centre, &places);

    let update = |index: usize, sample: &mut Sample| -> Option<()> {
        let is_front = primitive.surface.is_front?;
        let alpha_is_below = |limit: f64| alpha.compare(Compare::Less, Span::exact(limit));
        let needed_alpha = (index as f64 + 0.5) / offsets.len() as f64;
        let is_dropped = state.blend.sample_mask >> index & 1 == 0
            || !covered[index]?
            || paint.discard_below.map_or(Some(false), |limit| alpha_is_below(limit.into()))?
            || state.blend.alpha_to_coverage_enable && alpha_is_below(needed_alpha)?;
        if is_dropped {
            return Some(());
        }

        let depth = if paint.blue_is_depth { blue } else { primitive.depth(centre, offsets[index]) };
        let depth =
            store_depth(scene.depth_format, depth.clamp(view.min_depth.into(), view.max_depth.into()));
        if merge::test(sample, &state.depth_stencil, is_front, depth)? {
            let outputs = [color, [alpha, blue, red, green]];
            sample.color = merge::blend(&state.blend, scene.color_format, outputs, sample.color);
        }
        sample.color.iter().all(|channel| channel.magnitude() < LARGEST_COLOR).then_some(())
    };
    for (index, sample) in pixel.iter_mut().enumerate().filter(|&(index, _)| covered[index] != Some(false)) {
        sample.is_covered = true;
        sample.is_known = sample.is_known && update(index, sample).is_some();
    }
}

/// The mean colour in linear light (§5.6.6), with sample 0's depth and stencil.
fn resolve(format: Format, pixel: &[Sample]) -> Sample {
    let mean = [0, 1, 2, 3].map(|channel| {
        let values = pixel.iter().map(|sample| load_color(format, sample.color)[channel]);
        let sum = values.fold(Span::ZERO, |sum, value| sum + value.widen(value.magnitude() * 1e-6));
        sum.map(|sum| sum / pixel.len() as f64)
    });
    Sample {
        color: store_color(format, mean),
        is_known: pixel.iter().all(|sample| sample.is_known),
        is_covered: pixel.iter().any(|sample| sample.is_covered),
        ..pixel[0]
    }
}
