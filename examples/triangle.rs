//! A first triangle, with no window.

use rastrum::prelude::*;

struct Gradient;

shader!(
    impl Shader for Gradient {
        type Varyings<L: Lanes> = Float3<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float3<L>) {
            let position = vertex.read([vec2(-0.8, -0.8), vec2(0.0, 0.8), vec2(0.8, -0.8)]);
            (position.extend(0.0).extend(1.0), vertex.read([Vec3::X, Vec3::Y, Vec3::Z]))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, color: Float3<L>) -> Float4<L> {
            color.extend(1.0)
        }
    }
);

/// Clears a picture, and draws three vertices into it.
pub fn draw(device: &Device) -> rastrum::Result<image::RgbaImage> {
    let mut picture = image::RgbaImage::new(256, 256);
    let mut pass = device.pass(Attachments::new().color(&mut picture, Load::Clear(Vec4::W)).samples(4))?;
    pass.draw(Gradient, Draw::vertices(0..3))?;
    pass.run()?;
    Ok(picture)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    draw(&Device::new())?.save("triangle.png")?;
    println!("wrote triangle.png");
    Ok(())
}
