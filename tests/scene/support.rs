//! Small pictures, and comparisons that allow for rounding.

use rastrum::prelude::*;
use rastrum::scene::*;

pub const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);
pub const BLACK: Vec4 = Vec4::W;
/// The width and height of a [`Picture`].
pub const SIDE: u32 = 16;

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}

/// Linear colours, as the shaders wrote them.
pub struct Picture {
    pub colors: Vec<Vec4>,
    pub counts: FrameCounts,
}

impl Picture {
    /// One unit to a pixel, on black.
    pub fn flat(scene: &Scene) -> Self {
        Self::new(scene, &View::PIXELS, plain())
    }

    pub fn new(scene: &Scene, view: &View, look: Look) -> Self {
        let mut target = Texture::new(Format::Rgba32Float, (SIDE, SIDE)).unwrap();
        let counts = Renderer::new(look).render(scene, view, &mut target).unwrap();
        Self { colors: target.to_colors().unwrap(), counts }
    }

    #[track_caller]
    pub fn assert_at(&self, [x, y]: [u32; 2], expected: Vec4) {
        let found = self.colors[(y * SIDE + x) as usize];
        assert!(found.abs_diff_eq(expected, 0.01), "pixel {x}, {y} is {found}, not {expected}");
    }

    /// How many pixels have this colour.
    pub fn count(&self, color: Vec4) -> usize {
        self.colors.iter().filter(|found| found.abs_diff_eq(color, 0.01)).count()
    }
}

/// Nothing between a material and its pixels.
pub fn plain() -> Look {
    Look {
        background: BLACK,
        samples: 1,
        environment: Environment::Dark,
        tone_map: ToneMap::None,
        ..Look::default()
    }
}

/// A quad 8 across, in the middle, at a depth.
pub fn square(material: Material, z: f32) -> Object {
    Object::mesh(Mesh::quad(), material).placed(Transform::at(Vec3::Z * z).scaled(8.0))
}

pub fn scene_of(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new();
    for object in objects {
        scene.add(object);
    }
    scene
}

/// Red and green above blue and white.
pub fn four_texels() -> Texture {
    Texture::from_colors(Format::Rgba8, (2, 2), &[RED, GREEN, BLUE, Vec4::ONE]).unwrap()
}

/// The input in the last of some frames.
pub fn input_after(frames: &[&[Event]]) -> Input {
    let mut input = Input::default();
    for events in frames {
        input.next_frame();
        events.iter().for_each(|&event| input.apply(event));
    }
    input
}

/// A white triangle over the whole target, at a depth.
struct Cover(f32);

shader!(
    impl Shader for Cover {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            let corner = vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]);
            (corner.extend(self.0).extend(1.0), ())
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (): ()) -> Float4<L> {
            Float4::splat(1.0)
        }
    }
);

/// What becomes of the last of some draws, at these depths, that are added to a scene's pass.
pub fn fate_after(scene: &Scene, depths: &[f32]) -> Fate {
    let mut target = Texture::new(Format::Rgba8, [SIDE; 2]).unwrap();
    let history = Renderer::new(plain()).record(scene, &View::PIXELS, &mut target, |mut pass, _| {
        depths.iter().try_for_each(|&depth| pass.draw(Cover(depth), Draw::vertices(0..3)))?;
        pass.history([9, 8])
    });
    history.unwrap().touches.last().unwrap().fate
}
