//! Facing, culling, depth bias and wireframe: from vertices to outlines (§15.10-15.13).

use rastrum::glam::{DVec4, I64Vec2, i64vec2};
use rastrum::{CullMode, FillMode, Format, RasterizerState, Viewport};

use super::Span;
use super::clip::{ClipVertex, PIXEL, ScreenVertex, clip};
use super::coverage::{BLUR, Outline, edge};
use super::format::DEPTH24_STEPS;

pub struct Primitive {
    pub outline: Outline,
    pub is_exact: bool,
    /// The one, two or three vertices that values are interpolated from.
    pub basis: Vec<ScreenVertex>,
    pub surface: Surface,
}

/// What a triangle passes on to its edges in wireframe.
#[derive(Clone, Copy)]
pub struct Surface {
    pub flat_color: DVec4,
    /// `None` where nothing can be predicted, as for an inexact sliver that may face either way.
    pub is_front: Option<bool>,
    pub bias: Span,
}

pub fn set_up(
    vertices: &[ClipVertex],
    state: &RasterizerState,
    view: Viewport,
    depth: Format,
) -> Vec<Primitive> {
    let kept = clip(vertices, view, state.depth_clip_enable);
    if kept.len() < vertices.len() {
        return Vec::new();
    }
    let mut surface = Surface { flat_color: vertices[0].color, is_front: Some(true), bias: Span::ZERO };
    match vertices.len() {
        1 => return vec![point(kept[0], state, surface)],
        2 => return vec![line(kept, state, surface)],
        _ => {}
    }

    let is_exact = kept.iter().all(|vertex| vertex.is_exact);
    let fan = || kept[1..].windows(2).map(|pair| [kept[0], pair[0], pair[1]]);
    let area = |[a, b, c]: [ScreenVertex; 3]| edge(a.at, b.at, c.at);
    let total_area: i64 = fan().map(area).sum();
    let length = kept.iter().map(|vertex| (vertex.at - kept[0].at).as_dvec2().length()).fold(1.0, f64::max);
    let thickness = total_area.abs() as f64 / length;
    let is_front = if state.front_counter_clockwise { total_area < 0 } else { total_area > 0 };
    surface.is_front = (is_exact || thickness > BLUR as f64).then_some(is_front);
    if let (CullMode::Front, Some(true)) | (CullMode::Back, Some(false)) = (state.cull_mode, surface.is_front)
    {
        return Vec::new();
    }

    let basis = fan().max_by_key(|&triangle| area(triangle).abs()).expect("a polygon has a triangle");
    let slope_error = if is_exact { 1e-4 } else { 0.05 + BLUR as f64 / thickness.max(1.0) };
    surface.bias = bias(&kept, basis, slope_error, state, depth);
    if state.fill_mode == FillMode::Wireframe {
        let edges =
            (0..3).map(|i| clip(&[vertices[i], vertices[(i + 1) % 3]], view, state.depth_clip_enable));
        return edges.filter(|ends| ends.len() == 2).map(|ends| line(ends, state, surface)).collect();
    }
    let outline = Outline::Polygon(kept.iter().map(|vertex| vertex.at).collect());
    vec![Primitive { outline, is_exact, basis: basis.to_vec(), surface }]
}

fn point(centre: ScreenVertex, state: &RasterizerState, surface: Surface) -> Primitive {
    let half = (f64::from(state.point_size) * PIXEL as f64 / 2.0).round() as i64;
    let corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(x, y)| centre.at + i64vec2(x, y) * half);
    Primitive {
        outline: Outline::Polygon(corners.to_vec()),
        is_exact: centre.is_exact,
        basis: vec![centre],
        surface,
    }
}

fn line(ends: Vec<ScreenVertex>, state: &RasterizerState, mut surface: Surface) -> Primitive {
    let (start, end) = (ends[0].at, ends[1].at);
    let is_exact = ends.iter().all(|end| end.is_exact);
    if !state.multisample_enable {
        return Primitive { outline: Outline::AliasedLine([start, end]), is_exact, basis: ends, surface };
    }
    let (direction, half) = ((end - start).as_dvec2(), f64::from(state.line_width) * PIXEL as f64 / 2.0);
    let side: I64Vec2 = (direction.normalize_or_zero().perp() * half).round().as_i64vec2();
    if !is_exact && direction.length() < half {
        // A small move of either end would swing the rectangle about.
        surface.is_front = None;
        return point(ends[0], &RasterizerState { point_size: state.line_width * 3.0, ..*state }, surface);
    }
    let outline = Outline::Polygon(vec![start - side, end - side, end + side, start + side]);
    Primitive { outline, is_exact: false, basis: ends, surface }
}

/// §15.10.
fn bias(
    polygon: &[ScreenVertex],
    [a, b, c]: [ScreenVertex; 3],
    slope_error: f64,
    state: &RasterizerState,
    format: Format,
) -> Span {
    let float_step = |depth: f64| (depth.log2().floor() - 23.0).exp2();
    let largest = polygon.iter().map(|vertex| vertex.depth.abs()).fold(0.0, f64::max);
    let step = match format {
        Format::Depth24Stencil8 => Span::exact(1.0 / DEPTH24_STEPS),
        // Each piece of a clipped triangle may use its own largest depth.
        _ if polygon.iter().any(|vertex| !vertex.is_exact) => Span::of([0.0, float_step(largest) * 16.0]),
        _ => Span::of([largest * (1.0 - 2e-7), largest * (1.0 + 2e-7)]).map(float_step),
    };
    let mut bias = Span::exact(state.depth_bias.into()) * step;
    if state.slope_scaled_depth_bias != 0.0 {
        let (first, second) = ((b.at - a.at).as_dvec2(), (c.at - a.at).as_dvec2());
        let per_pixel = PIXEL as f64 / first.perp_dot(second).abs();
        let rise = (second * (b.depth - a.depth) - first * (c.depth - a.depth)).abs().max_element();
        let rounding = (first.length() + second.length()) * largest * 4e-7;
        let slope = Span::exact(rise).widen(rise * slope_error + rounding).map(|rise| rise * per_pixel);
        let slope = if per_pixel.is_finite() { slope } else { Span::ANY };
        bias = bias + Span::exact(state.slope_scaled_depth_bias.into()) * slope;
    }
    match f64::from(state.depth_bias_clamp) {
        limit if limit > 0.0 => bias.min(Span::exact(limit)),
        limit if limit < 0.0 => bias.max(Span::exact(limit)),
        _ => bias,
    }
}
