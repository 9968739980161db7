//! The shader of every [`Call`]. Data picks its behaviour.

use std::sync::LazyLock;

use rastrum::prelude::*;

use super::{Call, Noise};

/// Where a pixel's colour comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Varying {
    #[default]
    Perspective,
    Flat,
    NoPerspective,
    Centroid,
    CentroidNoPerspective,
    /// x / 256, y / 256, 1 for a front face, and w / 4.
    SystemValues,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Paint {
    pub varying: Varying,
    /// Discards pixels with less alpha.
    pub discard_below: Option<f32>,
    pub blue_is_depth: bool,
    /// Also returns the colour's alpha, blue, red and green, for dual-source blending.
    pub has_second_output: bool,
    /// Mixes in a texture and derivatives, which the reference does not model.
    pub sampler: Option<Sampler>,
}

static SPECKLES: LazyLock<Texture> = LazyLock::new(|| {
    Texture::from_bytes_with_mips(Format::Rgba8Srgb, (32, 24), &Noise(1).bytes(32 * 24 * 4)).unwrap()
});

pub struct Painter<'a>(pub &'a Call);
pub struct DualSourcePainter<'a>(pub &'a Call);

shader!(
    pub struct Colors<L: Lanes> {
        perspective: Option<Float4<L>>,
        flat: Option<Flat<Float4<L>>>,
        no_perspective: Option<NoPerspective<Float4<L>>>,
        centroid: Option<Centroid<Float4<L>>>,
        centroid_no_perspective: Option<Centroid<NoPerspective<Float4<L>>>>,
    }

    fn place<L: Lanes>(call: &Call, vertex: &Vertex<L>) -> (Float4<L>, Colors<L>) {
        let position = vertex.read(call.vertices.field(|corner| &corner.position));
        let color = vertex.read(call.vertices.field(|corner| &corner.color));
        let varying = call.paint.varying;
        let colors = Colors {
            perspective: (varying == Varying::Perspective).then_some(color),
            flat: (varying == Varying::Flat).then_some(Flat(color)),
            no_perspective: (varying == Varying::NoPerspective).then_some(NoPerspective(color)),
            centroid: (varying == Varying::Centroid).then_some(Centroid(color)),
            centroid_no_perspective: (varying == Varying::CentroidNoPerspective).then_some(Centroid(NoPerspective(color))),
        };
        (position + vertex.read_instance(&call.shifts) * position.w, colors)
    }

    fn paint<L: Lanes>(paint: &Paint, pixel: &Pixel<L>, colors: Colors<L>) -> Float4<L> {
        let mut color = match colors {
            Colors { perspective: Some(color), .. }
            | Colors { flat: Some(Flat(color)), .. }
            | Colors { no_perspective: Some(NoPerspective(color)), .. }
            | Colors { centroid: Some(Centroid(color)), .. }
            | Colors { centroid_no_perspective: Some(Centroid(NoPerspective(color))), .. } => color,
            _ => {
                let at = pixel.position();
                float4(at.x / 256.0, at.y / 256.0, pixel.is_front_facing().to_float(), at.w / 4.0)
            }
        };
        if let Some(sampler) = &paint.sampler {
            let slopes = float4(color.x.ddx(), color.y.ddy_fine(), color.z.fwidth(), color.w.ddx_fine());
            color = SPECKLES.sample(sampler, color.xy() * 3.0) + slopes;
        }
        if let Some(limit) = paint.discard_below {
            pixel.discard_if(color.w.lt(limit));
        }
        if paint.blue_is_depth {
            pixel.set_depth(color.z);
        }
        color
    }

    impl Shader for Painter<'_> {
        type Varyings<L: Lanes> = Colors<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Colors<L>) {
            place(self.0, vertex)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, colors: Colors<L>) -> Float4<L> {
            paint(&self.0.paint, pixel, colors)
        }
    }

    impl Shader for DualSourcePainter<'_> {
        type Varyings<L: Lanes> = Colors<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Colors<L>) {
            place(self.0, vertex)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, colors: Colors<L>) -> (Float4<L>, Float4<L>) {
            let color = paint(&self.0.paint, pixel, colors);
            (color, float4(color.w, color.z, color.x, color.y))
        }
    }
);
