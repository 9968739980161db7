//! Two shaders of your own: stripes as a material, and a ripple over the picture that they are drawn into.

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// The material's parameters.
struct Stripes {
    time: f32,
}

/// The material's shader, for one object.
struct StripesShader<'a> {
    time: f32,
    mesh: &'a Mesh,
    clip_from_mesh: Mat4,
}

impl Effect for Stripes {
    fn draw<'a>(&'a self, pass: &mut Pass<'a>, item: Item<'a, '_>) -> rastrum::Result<()> {
        pass.draw(
            StripesShader { time: self.time, mesh: item.mesh, clip_from_mesh: item.clip_from_mesh },
            item.draw,
        )
    }
}

/// The post effect.
struct Ripple<'a> {
    time: f32,
    picture: &'a Texture,
}

shader!(
    impl Shader for StripesShader<'_> {
        type Varyings<L: Lanes> = (Float2<L>, Float3<L>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let position = self.clip_from_mesh * vertex.read(self.mesh.positions()).extend(1.0);
            (position, (vertex.read(self.mesh.uvs(0)), vertex.read(self.mesh.normals())))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (uv, normal): Self::Varyings<L>) -> Float4<L> {
            // `fwidth` is the change over one pixel, so the stripes' edges are one pixel soft.
            let phase = uv.x * 12.0 + uv.y * 2.0 + self.time;
            let stripe = (((phase.frac() - 0.5).abs() - 0.25) / phase.fwidth() + 0.5).saturate();
            let color = Float3::splat(vec3(0.9, 0.1, 0.2)).lerp(0.9, stripe);
            (color * (normal.y * 0.4 + 0.6)).extend(1.0)
        }
    }

    impl Shader for Ripple<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            // One triangle that covers the whole target.
            let corner = vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]);
            (corner.extend(0.0).extend(1.0), corner)
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, at: Float2<L>) -> Float4<L> {
            let swell = (at.length() * 30.0 - self.time * 4.0).sin() * 0.015 + 1.0;
            let sampler = Sampler::BILINEAR.with_address(AddressMode::Clamp);
            self.picture.sample(&sampler, at * swell * vec2(0.5, -0.5) + 0.5) * (1.0 - at.dot(at) * 0.4)
        }
    }
);

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let mut scene = Scene::new();
    let ring = scene.add(Object::mesh(Mesh::torus(0.3, 64, 24), Material::default()));
    let view = View::looking_at(Camera::default().with_range(0.1, 10.0), vec3(0.0, 0.8, -1.0), Vec3::ZERO);
    let mut picture = Texture::new(Format::Rgba8Srgb, (1, 1))?;

    Ok(move |frame: &mut Frame| {
        let (time, [width, height]) = (frame.time, frame.size());
        scene[ring].set_material(Material::effect(Stripes { time }));
        if [picture.width(), picture.height()] != [width, height] {
            picture = Texture::new(Format::Rgba8Srgb, (width, height))?;
        }
        frame.renderer.render(&scene, &view, &mut picture)?;

        let mut pass = frame.pass()?;
        pass.draw(Ripple { time, picture: &picture }, Draw::vertices(0..3))?;
        pass.run()
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("custom shader").run(game()?)
}
