//! The scene that `rastrum` shows when it is given no file.

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use rastrum::formats::Model;
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::look::Switch;
use crate::studio::StudioArgs;

/// The rings take this many seconds to come round again.
const PERIOD: f32 = 12.0;

/// Turns shadows on and takes a closer view, where the user has not chosen.
pub fn adjust(options: &mut StudioArgs) {
    options.look.shadows = Switch::On;
    options.look.background.get_or_insert([0x20, 0x24, 0x2d, 0xff]);
    options.camera.elevation.get_or_insert(22.0);
}

/// Gimbal rings around a glowing core, on a tiled disc, in a circle of metal and painted balls.
pub fn model() -> Result<Model> {
    let mut scene = Scene::new();
    let tile = |x: u32, y: u32| match (x % 32 < 1 || y % 32 < 1, (x / 32 + y / 32) % 2) {
        (true, _) => vec4(0.05, 0.055, 0.07, 1.0),
        (false, 0) => vec4(0.5, 0.5, 0.52, 1.0),
        (false, _) => vec4(0.2, 0.22, 0.27, 1.0),
    };
    let tiles = Map::new(Texture::from_fn(Format::Rgba8Srgb, 512, 512, tile)?.with_mips()?);
    let floor = Material::from(Surface { color_map: Some(tiles), roughness: 0.45, ..Surface::default() })
        .culling(CullMode::None);
    scene.add(
        Object::mesh(Mesh::circle(128), floor)
            .placed(Transform::IDENTITY.scaled(8.0).with_angles(Vec3::X * (TAU / 4.0))),
    );
    let brass = Arc::new(Material::pbr(vec3(0.95, 0.7, 0.3), 1.0, 0.25));
    scene.add(
        Object::mesh(Mesh::torus(0.025, 128, 16), brass.clone()).placed(Transform::IDENTITY.scaled(8.2)),
    );
    let plinth = Transform { scale: vec3(1.3, 0.4, 1.3), ..Transform::at(Vec3::Y * 0.2) };
    scene.add(Object::mesh(Mesh::cube(), Material::pbr(vec3(0.04, 0.045, 0.06), 0.0, 0.3)).placed(plinth));

    let ball = Arc::new(Mesh::sphere(64, 32));
    for index in 0..12 {
        let (turn, is_metal) = (index as f32 / 12.0 * TAU, index % 2 == 0);
        let hue = vec3(0.0, 1.0, 2.0).map(|channel| 0.5 + 0.48 * libm::cosf(turn - channel * TAU / 3.0));
        let color = if is_metal { hue * 0.55 + 0.42 } else { hue * hue };
        let transform = Transform::at(vec3(libm::cosf(turn) * 3.0, 0.45, libm::sinf(turn) * 3.0)).scaled(0.9);
        scene.add(
            Object::mesh(
                ball.clone(),
                Material::pbr(color, is_metal.into(), 0.12 + 0.1 * (index % 4) as f32),
            )
            .placed(transform),
        );
    }

    let glow = vec3(1.0, 0.36, 0.08);
    let core = Surface {
        color: Vec3::splat(0.1).extend(1.0),
        emissive: glow * 1.2,
        roughness: 0.2,
        ..Surface::default()
    };
    let lamp = Some(Light::new(LightKind::Point, 3.0).colored(glow));
    let mut parent =
        scene.add(Object { light: lamp, ..Object::mesh(ball, core) }.placed(Transform::at(Vec3::Y * 1.9)));
    let steel = Arc::new(Material::pbr(vec3(0.8, 0.83, 0.88), 1.0, 0.18));
    let mut spin = Animation { name: "spin".into(), channels: Vec::new() };
    for (size, axis, material) in [(2.9, Vec3::X, &brass), (2.3, Vec3::Z, &steel), (1.7, Vec3::X, &brass)] {
        parent = scene.add_child(parent, Object::default())?;
        let ring = Object::mesh(Mesh::torus(0.22 / size, 128, 24), material.clone());
        scene.add_child(parent, ring.placed(Transform::IDENTITY.scaled(size)))?;
        let keys = [0.0, 1.0, 2.0, 3.0, 4.0];
        let turns: Vec<f32> =
            keys.iter().flat_map(|key| rotation_about(axis, key * TAU / 4.0 - 0.9).to_array()).collect();
        spin.channels.push(Channel::new(
            parent,
            Property::Rotation,
            Curve::Linear,
            keys.map(|key| key * PERIOD / 4.0),
            turns,
        )?);
    }
    spin.apply(&mut scene, 0.0);
    let mut model = Model::from(scene);
    model.animations.push(spin);
    Ok(model)
}
