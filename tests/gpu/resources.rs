//! What is uploaded, compiled, kept and freed.

use rastrum::gpu::Counts;
use rastrum::prelude::*;
use rastrum::scene::{Camera, Material, Mesh, Object, Renderer, Scene, View};

use crate::gpu;

const COVER: [Vec2; 3] = [vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)];

/// A texel times a tint, or plus it.
struct Tinted<'a> {
    corners: &'a [Vec2],
    texture: &'a Texture,
    tint: Vec4,
    adds: bool,
}

shader!(
    impl Shader for Tinted<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            let corner = vertex.read(self.corners);
            (corner.extend(0.0).extend(1.0), corner * 0.5 + 0.5)
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, uv: Float2<L>) -> Float4<L> {
            let texel = self.texture.sample(&Sampler::POINT, uv);
            if self.adds { texel + self.tint } else { texel * self.tint }
        }
    }
);

fn grey(level: u8) -> Texture {
    Texture::from_bytes(Format::Rgba8, (32, 32), &[level; 4096]).unwrap()
}

fn draw(device: &Device, shader: Tinted<'_>, target: &mut Texture) -> Counts {
    let mut pass = device.pass(Attachments::new().color(target, Load::Clear(Vec4::ZERO))).unwrap();
    pass.draw(shader, Draw::vertices(0..3)).unwrap();
    pass.run().unwrap();
    device.gpu_counts().unwrap()
}

fn first_byte(texture: &Texture) -> u8 {
    texture.to_bytes().unwrap()[0]
}

#[test]
fn values_do_not_recompile_but_operations_do() {
    let (device, mut target) = (gpu(), grey(0));
    for (level, tint, adds, pipelines, expected) in [
        (200, 0.5, false, 1, 100),
        (80, 2.0, false, 1, 160),
        (80, 0.2, true, 2, 131),
        (40, 1.0, false, 2, 40),
    ] {
        let counts = draw(
            &device,
            Tinted { corners: &COVER, texture: &grey(level), tint: Vec4::splat(tint), adds },
            &mut target,
        );
        assert_eq!((counts.pipelines, first_byte(&target)), (pipelines, expected));
    }
}

#[test]
fn an_update_is_uploaded_once_and_a_dropped_resource_is_freed() {
    let (device, mut target, mut texture) = (gpu(), grey(0), grey(50));
    let mut corners = Buffer::from(COVER.to_vec());
    let mut frame = |corners: &[Vec2], texture: &Texture| {
        let before = device.gpu_counts().unwrap().uploaded_bytes;
        let after = draw(&device, Tinted { corners, texture, tint: Vec4::ONE, adds: false }, &mut target)
            .uploaded_bytes;
        (after - before, first_byte(&target))
    };
    assert_eq!([frame(&corners, &texture), frame(&corners, &texture)], [(4096 + 24, 50), (0, 50)]);
    texture.write(0, [0; 3], [32, 32, 1], &[90; 4096]).unwrap();
    assert_eq!([frame(&corners, &texture), frame(&corners, &texture)], [(4096, 90), (0, 90)]);
    corners[1].y = -0.5;
    assert_eq!([frame(&corners, &texture), frame(&corners, &texture)], [(24, 0), (0, 0)]);
    assert_eq!([frame(&COVER, &texture), frame(&COVER, &texture)], [(24, 90), (24, 90)]);

    let held = device.gpu_counts().unwrap().resident_bytes;
    drop((corners, texture));
    assert_eq!(held - device.gpu_counts().unwrap().resident_bytes, 4096 + 24);
}

#[test]
fn a_target_stays_on_the_gpu_until_it_is_read() {
    let (device, [mut first, mut second]) = (gpu(), [grey(0), grey(0)]);
    let halved = |texture| Tinted { corners: &COVER, texture, tint: Vec4::splat(0.5), adds: false };
    let source = grey(200);
    draw(&device, halved(&source), &mut first);
    let counts = draw(&device, Tinted { texture: &first, ..halved(&source) }, &mut second);
    assert_eq!((counts.uploaded_bytes, counts.downloaded_bytes), (4096 + 48, 0));
    assert_eq!([first_byte(&second), first_byte(&second)], [50; 2]);
    assert_eq!(device.gpu_counts().unwrap().downloaded_bytes, 256 * 32);
}

#[test]
fn textures_move_between_devices_and_clones_keep_their_texels() {
    let (mut texture, mut kept) = (grey(240), Vec::new());
    let shared = gpu();
    for device in [&shared, &shared, &Device::new(), &gpu(), &shared] {
        kept.push(texture.clone());
        let mut pass = device.pass(Attachments::new().color(&mut texture, Load::Keep)).unwrap();
        let shader = Tinted {
            corners: &COVER,
            texture: kept.last().unwrap(),
            tint: Vec4::splat(-40.0 / 255.0),
            adds: true,
        };
        pass.draw(shader, Draw::vertices(0..3)).unwrap();
        pass.run().unwrap();
    }
    assert_eq!(
        kept.iter().chain([&texture]).map(first_byte).collect::<Vec<_>>(),
        [240, 200, 160, 120, 80, 40]
    );
}

#[test]
fn a_scene_uploads_its_meshes_once() {
    let (mut scene, mut renderer, mut target) = (Scene::new(), Renderer::default().on(gpu()), grey(0));
    let ring = scene.add(Object::mesh(Mesh::torus(0.3, 64, 24), Material::default()));
    let view = View::looking_at(Camera::default(), vec3(0.0, 0.8, -1.0), Vec3::ZERO);
    let mut frame = |scene: &Scene| {
        renderer.render(scene, &view, &mut target).unwrap();
        renderer.device.gpu_counts().unwrap()
    };
    let first = frame(&scene);
    assert!(first.uploaded_bytes > 64 * 24 * 24);
    scene[ring].transform.position.x = 0.1;
    assert_eq!(frame(&scene), first);
    scene.remove(ring);
    assert_eq!(first.resident_bytes - frame(&scene).resident_bytes, first.uploaded_bytes);
}

#[test]
fn threads_share_a_device() {
    let device = gpu();
    std::thread::scope(|scope| {
        for level in [10, 20, 30, 40] {
            let device = &device;
            scope.spawn(move || {
                for _ in 0..10 {
                    let mut target = grey(0);
                    draw(
                        device,
                        Tinted { corners: &COVER, texture: &grey(level), tint: Vec4::ONE, adds: false },
                        &mut target,
                    );
                    assert_eq!(first_byte(&target), level);
                }
            });
        }
    });
}
