//! The scene renderer.

use std::sync::Arc;

use image::RgbaImage;
use rastrum::Result;
use rastrum::glam::DAffine3;
use rastrum::prelude::*;
use rastrum::scene::*;

use super::paint::{BACKGROUND, sheet};

fn renderer(device: Device) -> Renderer {
    Renderer::new(Look { background: BACKGROUND * vec4(0.3, 0.3, 0.3, 1.0), ..Look::default() }).on(device)
}

fn framed(renderer: &mut Renderer, scene: &Scene, mut orbit: Orbit, size: [u32; 2]) -> Result<RgbaImage> {
    let mut camera = Camera::perspective(0.5);
    assert!(scene.frame(&mut orbit, &mut camera, size));
    renderer.picture(scene, &scene.fit_depth(orbit.view(camera)), size)
}

const HEAD_ON: Orbit = Orbit {
    target: rastrum::glam::DVec3::ZERO,
    distance: 1.0,
    azimuth: 0.0,
    elevation: 0.0,
    up: rastrum::glam::DVec3::Y,
};

fn checks() -> Result<Map> {
    let check = |x: u32, y: u32| {
        if (x / 8 + y / 8).is_multiple_of(2) { vec4(0.8, 0.8, 0.8, 1.0) } else { vec4(0.1, 0.3, 0.6, 0.0) }
    };
    Ok(Map::new(Texture::from_fn(Format::Rgba8Srgb, 64, 64, check)?.with_mips()?))
}

fn balls(materials: Vec<Material>) -> Scene {
    let (mut scene, ball) = (Scene::new(), Arc::new(Mesh::sphere(32, 16)));
    for (index, material) in materials.into_iter().enumerate() {
        scene.add(
            Object::mesh(ball.clone(), material)
                .placed(Transform::at(vec3((index % 5) as f32, -((index / 5) as f32), 0.0) * 1.1)),
        );
    }
    scene
}

/// Paint and then gold, from smooth to rough.
fn finishes() -> Vec<Material> {
    let rows = [(vec3(0.7, 0.05, 0.05), 0.0), (vec3(1.0, 0.77, 0.34), 1.0)];
    rows.into_iter()
        .flat_map(|(color, metallic)| {
            [0.1, 0.3, 0.5, 0.75, 1.0].map(|roughness| Material::pbr(color, metallic, roughness))
        })
        .collect()
}

/// Under those: a texture, a cut-out, blending, glass and a glow.
pub fn materials(device: Device) -> Result<RgbaImage> {
    let (mut all, checked) = (finishes(), Surface { color_map: Some(checks()?), ..Surface::default() });
    all.extend([
        checked.clone().into(),
        Material::from(Surface { alpha_cutoff: Some(0.5), ..checked.clone() }).culling(CullMode::None),
        Material::from(checked).blended(Blend::ALPHA),
        Material::from(Surface { transmission: 1.0, roughness: 0.15, ..Surface::default() })
            .blended(Blend::ALPHA),
        Surface { color: Vec4::W, emissive: vec3(0.1, 1.5, 0.4), ..Surface::default() }.into(),
    ]);
    framed(&mut renderer(device), &balls(all), HEAD_ON, [320, 200])
}

/// Under a sky with a sun on the right, over red ground.
pub fn panorama(device: Device) -> Result<RgbaImage> {
    let sky = |x: u32, y: u32| match y {
        9..12 if (38..41).contains(&x) => Vec4::splat(40.0),
        0..16 => vec4(0.2, 0.4, 0.9, 1.0),
        _ => vec4(0.3, 0.1, 0.05, 1.0),
    };
    // It takes longer than all the rest, and is made on the processor whatever the device.
    static SKY: std::sync::OnceLock<Arc<Panorama>> = std::sync::OnceLock::new();
    let source = Texture::from_fn(Format::Rgba32Float, 64, 32, sky)?.with_mips()?;
    let mut renderer = renderer(device);
    renderer.look.environment =
        Environment::Panorama(SKY.get_or_init(|| Panorama::new(&source).unwrap().into()).clone());
    framed(&mut renderer, &balls(finishes()), HEAD_ON, [320, 140])
}

fn still_life() -> Result<Scene> {
    let mut scene = Scene::new();
    scene.add(
        Object::mesh(Mesh::plane(), Surface { color_map: Some(checks()?), ..Surface::default() })
            .placed(Transform::IDENTITY.scaled(3.0)),
    );
    scene.add(
        Object::mesh(Mesh::cube(), Material::pbr(vec3(0.7, 0.2, 0.1), 0.0, 0.8))
            .placed(Transform::at(vec3(-0.6, 0.35, 0.3)).scaled(0.7)),
    );
    // Mirrored, so its winding has to be reversed.
    let ring = Transform {
        scale: vec3(-1.2, 1.2, 1.2),
        ..Transform::at(vec3(0.5, 0.7, -0.2)).with_angles(Vec3::X * -0.8)
    };
    scene.add(
        Object::mesh(Mesh::torus(0.25, 24, 12), Material::pbr(vec3(0.9, 0.8, 0.5), 1.0, 0.4)).placed(ring),
    );
    Ok(scene)
}

/// The studio's lamp, a directional light, a spot, and a point light with a range.
pub fn shadows(device: Device) -> Result<RgbaImage> {
    let mut renderer = renderer(device);
    (renderer.look.shadows, renderer.look.ambient) = (true, 0.05);
    let spot = Light::new(LightKind::Spot { inner: 0.3, outer: 0.45 }, 25.0);
    let point = Light { range: 4.5, ..Light::new(LightKind::Point, 25.0).colored(vec3(1.0, 0.7, 0.4)) };
    sheet(
        2,
        [None, Some(Light::new(LightKind::Directional, 3.0)), Some(spot), Some(point)].map(|light| {
            let mut scene = still_life()?;
            scene.add(
                Object { light, ..Object::default() }
                    .placed(Transform::at(vec3(1.5, 2.5, 0.5)).looking_at(Vec3::ZERO)),
            );
            renderer.look.environment = if light.is_some() { Environment::Dark } else { Environment::Studio };
            framed(&mut renderer, &scene, Orbit { elevation: 0.6, ..Orbit::default() }, [160, 110])
        }),
    )
}

/// Each kind of shading, then edges and wireframe.
pub fn debug_views(device: Device) -> Result<RgbaImage> {
    use Shading::*;
    let (mut renderer, scene) = (renderer(device), still_life()?);
    let plain = renderer.look.clone();
    let views = [Unlit, Normals, Uvs, Depth, BaseColor, Metallic, Roughness, Overdraw, MipLevel, TriangleId]
        .map(|shading| Look { shading, ..plain.clone() });
    let looks = views
        .into_iter()
        .chain([Look { edges: Some(Vec4::W), ..plain.clone() }, Look { wireframe: true, ..plain.clone() }]);
    sheet(
        4,
        looks.map(|look| {
            renderer.look = look;
            framed(&mut renderer, &scene, Orbit { elevation: 0.6, ..Orbit::default() }, [110, 80])
        }),
    )
}

/// A ball that is skinned to two joints and has a morph target, at three times of an animation, on nothing.
pub fn posed(device: Device) -> Result<RgbaImage> {
    let mut data = Mesh::sphere(16, 16).to_data();
    data.positions.iter_mut().for_each(|position| position.y *= 3.0);
    let weights = |y: f32| [0.5 - y.clamp(-0.5, 0.5), 0.5 + y.clamp(-0.5, 0.5), 0.0, 0.0];
    data.influences = vec![
        data.positions
            .iter()
            .map(|position| Influence { joints: [0, 1, 0, 0], weights: weights(position.y) })
            .collect(),
    ];
    data.morph_targets = vec![MorphTarget {
        positions: data.positions.iter().map(|at| at.with_y(0.0) * (-at.y).max(0.0)).collect(),
        ..MorphTarget::default()
    }];
    data.normals.clear();

    let mut scene = Scene::new();
    let root = scene.add(Object::default());
    let elbow = scene.add_child(root, Object::default())?;
    let skin = Some(Arc::new(Skin { joints: vec![(root, DAffine3::IDENTITY), (elbow, DAffine3::IDENTITY)] }));
    let body = scene
        .add(Object { skin, ..Object::mesh(Mesh::new(data)?, Material::pbr(vec3(0.1, 0.5, 0.2), 0.0, 0.5)) });
    let bend = [Quat::IDENTITY, rotation_about(Vec3::Z, 1.3)].map(|turn| turn.to_array()).concat();
    let channels = vec![
        Channel::new(elbow, Property::Rotation, Curve::Linear, [0.0, 1.0], bend)?,
        Channel::new(body, Property::MorphWeights(1), Curve::Step, [0.0, 0.9], [0.0, 1.5])?,
    ];
    let (animation, mut renderer) =
        (Animation { channels, ..Animation::default() }, Renderer::default().on(device));
    sheet(
        3,
        [0.0, 0.5, 1.0].map(|time| {
            animation.apply(&mut scene, time);
            framed(&mut renderer, &scene, HEAD_ON, [90, 110])
        }),
    )
}
