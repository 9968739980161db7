//! Clip distances (§15.4.3).

use rastrum::prelude::*;

const SIDE: u32 = 32;

/// Keeps what is right of x = -0.5 and below y = 0.25.
struct Cut<'a>(&'a [Vec4]);

shader!(
    impl Shader for Cut<'_> {
        type Varyings<L: Lanes> = ClipDistance<Float2<L>>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let at = vertex.read(self.0);
            (at, ClipDistance(float2(at.x + at.w * 0.5, at.w * 0.25 - at.y)))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, _: Self::Varyings<L>) -> Float4<L> {
            Float4::splat(1.0)
        }
    }
);

/// The x and y of each pixel that is lit.
fn lit(device: &Device, topology: Topology, corners: &[Vec4]) -> Vec<(u32, u32)> {
    let mut target = Texture::new(Format::R8, (SIDE, SIDE)).unwrap();
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep)).unwrap();
    pass.draw(Cut(corners), Draw::vertices(0..corners.len()).topology(topology)).unwrap();
    pass.run().unwrap();
    (0..)
        .zip(target.to_bytes().unwrap())
        .filter(|(_, red)| *red > 0)
        .map(|(at, _)| (at % SIDE, at / SIDE))
        .collect()
}

#[test]
fn each_kind_of_primitive_is_cut() {
    #[cfg(feature = "gpu")]
    let devices = [Device::new(), Device::gpu().unwrap()];
    #[cfg(not(feature = "gpu"))]
    let devices = [Device::new()];
    let at = |x: f32, y: f32, w: f32| vec4(x / 16.0 - 1.0, 1.0 - y / 16.0, 0.5, 1.0) * w;
    for device in &devices {
        let triangle = [at(0.0, 32.0, 1.0), at(0.0, -32.0, 3.0), at(64.0, 32.0, 0.5)];
        let corner: Vec<_> = (12..32).flat_map(|y| (8..32).map(move |x| (x, y))).collect();
        assert_eq!(lit(device, Topology::TriangleList, &triangle), corner);
        let row: Vec<_> = (8..20).map(|x| (x, 15)).collect();
        assert_eq!(lit(device, Topology::LineList, &[at(1.0, 15.5, 1.0), at(20.2, 15.5, 2.0)]), row);
        let points = [at(7.5, 20.5, 1.0), at(9.5, 20.5, 1.0), at(9.5, 3.5, 1.0)];
        assert_eq!(lit(device, Topology::PointList, &points), [(9, 20)]);
    }
}
