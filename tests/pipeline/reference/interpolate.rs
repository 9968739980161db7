//! Depth and varyings at a place on a primitive (§16.3-16.4).

use rastrum::glam::{DVec2, DVec3, DVec4, I64Vec2, dvec3, dvec4};

use super::Span;
use super::clip::{PIXEL, ScreenVertex};
use super::coverage::{AXES, BLUR};
use super::setup::Primitive;
use crate::support::Varying;

impl Primitive {
    /// Screen-space barycentric coordinates.
    fn weights(&self, at: DVec2) -> DVec3 {
        let from = |index: usize| self.basis[index].at.as_dvec2() - at;
        match self.basis.len() {
            1 => DVec3::X,
            2 => {
                let direction = from(1) - from(0);
                let along = (-from(0).dot(direction) / direction.length_squared().max(0.5)).clamp(0.0, 1.0);
                dvec3(1.0 - along, along, 0.0)
            }
            _ => {
                let areas =
                    dvec3(from(1).perp_dot(from(2)), from(2).perp_dot(from(0)), from(0).perp_dot(from(1)));
                areas / areas.element_sum()
            }
        }
    }

    /// The weights that a device might use for these places, given its rounding.
    fn likely_weights(&self, places: &[I64Vec2]) -> Vec<DVec3> {
        let origin = self.basis[0].at;
        let extent =
            self.basis.iter().map(|vertex| (vertex.at - origin).abs().max_element()).fold(PIXEL, i64::max);
        let reach = if self.is_exact { 0.0 } else { 2.0 * BLUR as f64 } + extent as f64 * 1e-6;
        let mut places: Vec<DVec2> = places.iter().map(|place| place.as_dvec2()).collect();
        if let [start, end] = self.basis[..] {
            // The rules let a line measure along its major axis rather than along itself.
            let direction = (end.at - start.at).as_dvec2();
            let major = usize::from(direction.y.abs() > direction.x.abs());
            let along = |place: DVec2| (place - origin.as_dvec2())[major] / direction[major];
            let slid = places.iter().map(|&place| origin.as_dvec2() + direction * along(place));
            places.extend(slid.filter(|place| place.is_finite()).collect::<Vec<_>>());
        }
        places
            .iter()
            .flat_map(|&place| AXES.map(|axis| self.weights(place + axis.as_dvec2() * reach)))
            .collect()
    }

    /// The share of a value's range that solving for its plane in `f32` can lose. It grows with a
    /// triangle's length over its width, and the rules do not bound it.
    fn plane_error(&self) -> f64 {
        let [a, b, c] = self.basis[..] else { return 0.0 };
        let (first, second) = ((b.at - a.at).as_dvec2(), (c.at - a.at).as_dvec2());
        first.length() * second.length() / first.perp_dot(second).abs().max(1.0) * 1e-7
    }

    fn blend(&self, weights: DVec3, value: impl Fn(&ScreenVertex) -> DVec4) -> DVec4 {
        self.basis.iter().enumerate().map(|(index, vertex)| value(vertex) * weights[index]).sum()
    }

    /// The biased depth of one sample.
    pub fn depth(&self, centre: I64Vec2, offset: I64Vec2) -> Span {
        let (first, bias) = (self.basis[0].depth, self.surface.bias);
        let is_level = self.basis.iter().all(|vertex| vertex.depth == first && vertex.w == 1.0);
        // Sixteenths survive the viewport's arithmetic, so they can be tested for equality.
        if is_level && (first * 16.0).fract() == 0.0 && bias == Span::ZERO {
            return Span::exact(first);
        }
        let places = [centre + offset, centre];
        let weights = self.likely_weights(&places[..if self.basis.len() == 2 { 2 } else { 1 }]);
        let depth = Span::of(weights.iter().map(|&at| self.blend(at, |vertex| DVec4::splat(vertex.depth)).x));
        let largest = self.basis.iter().map(|vertex| vertex.depth.abs()).fold(0.25, f64::max);
        let range = Span::of(self.basis.iter().map(|vertex| vertex.depth));
        (depth + bias).widen(
            (largest + bias.magnitude().min(1.0)) * 5e-7 + (range.high - range.low) * self.plane_error(),
        )
    }

    /// The test shader's colour, if its varying is evaluated at any of these places.
    pub fn color(&self, varying: Varying, centre: I64Vec2, places: &[I64Vec2]) -> [Span; 4] {
        let mut colors = Vec::new();
        for weights in self.likely_weights(places) {
            let w = 1.0 / self.blend(weights, |vertex| DVec4::splat(1.0 / vertex.w)).x;
            let pixel = centre.as_dvec2() / PIXEL as f64 / 256.0;
            colors.push(match varying {
                Varying::Flat => return self.surface.flat_color.to_array().map(Span::exact),
                Varying::NoPerspective | Varying::CentroidNoPerspective => {
                    self.blend(weights, |vertex| vertex.screen_linear_color)
                }
                // A centre outside the triangle can lie beyond its horizon.
                _ if !(0.0..1e6).contains(&w) => return [Span::ANY; 4],
                Varying::Perspective | Varying::Centroid => {
                    self.blend(weights, |vertex| vertex.color / vertex.w) * w
                }
                Varying::SystemValues => {
                    dvec4(pixel.x, pixel.y, f64::from(self.surface.is_front == Some(true)), w / 4.0)
                }
            });
        }
        if colors.iter().any(|color| !color.is_finite()) {
            return [Span::ANY; 4];
        }
        let size = colors.iter().map(|color| color.abs().max_element()).fold(1.0, f64::max);
        [0, 1, 2, 3].map(|channel| {
            Span::of(colors.iter().map(|color| color[channel])).widen(size * (1e-5 + self.plane_error()))
        })
    }
}
