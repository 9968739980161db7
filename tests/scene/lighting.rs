//! Metals, glass, emission and shadows.

use std::sync::Arc;

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

fn middle(scene: &Scene, look: Look) -> Vec4 {
    Picture::new(scene, &View::PIXELS, look).colors[8 * 16 + 8]
}

#[test]
fn a_half_metal_is_the_mean_of_a_metal_and_a_dielectric() {
    for environment in [Environment::Studio, Environment::Dark] {
        let [paint, half, metal] = [0.0, 0.5, 1.0].map(|metallic| {
            let sun = Object::light(Light::new(LightKind::Directional, 1.0));
            let scene = scene_of([square(Material::pbr(vec3(1.0, 0.6, 0.2), metallic, 0.7), 0.0), sun]);
            middle(&scene, Look { environment: environment.clone(), ..plain() })
        });
        assert!(half.abs_diff_eq((paint + metal) / 2.0, 1e-4) && paint != metal, "{paint} {half} {metal}");
    }
}

fn glass(color: Vec4) -> Material {
    Surface { color, transmission: 1.0, roughness: 0.0, ..Surface::default() }.into()
}

#[test]
fn glass_tints_what_is_behind_it_whatever_its_alpha() {
    for alpha in [0.0, 1.0] {
        let scene =
            scene_of([square(glass(GREEN.with_w(alpha)), 0.0), square(Material::unlit(Vec4::ONE), 1.0)]);
        Picture::flat(&scene).assert_at([8, 8], vec4(0.0, 0.912, 0.0, 1.0));
    }
    let alone = middle(&scene_of([square(glass(GREEN), 0.0)]), Look { background: Vec4::ZERO, ..plain() });
    assert!(alone.abs_diff_eq(vec4(0.0, 0.912, 0.0, 1.0), 0.01), "{alone}");
}

#[test]
fn glass_writes_depth() {
    let scene = scene_of([square(glass(Vec4::ONE), 0.0)]);
    assert_eq!(fate_after(&scene, &[0.75]), Fate::FailedDepth { incoming: 0.75, stored: 0.5 });
}

#[test]
fn a_line_shows_its_emission() {
    let data = MeshData {
        topology: Topology::LineList,
        positions: vec![vec3(-8.0, -0.5, 0.0), vec3(8.0, -0.5, 0.0)],
        ..MeshData::default()
    };
    let surface = Surface { color: BLUE, emissive: Vec3::X, ..Surface::default() };
    Picture::flat(&scene_of([Object::mesh(Mesh::new(data).unwrap(), surface)]))
        .assert_at([8, 8], RED + BLUE - BLACK);
}

/// A wall, and a small square in front of it that shades the pixel (8, 8) from the left.
fn wall_and_shade() -> Scene {
    let wall = Object::mesh(Mesh::quad(), Material::pbr(Vec3::ONE, 0.0, 1.0))
        .placed(Transform::IDENTITY.scaled(16.0));
    scene_of([
        wall,
        Object::mesh(Mesh::quad(), Material::default())
            .placed(Transform::at(vec3(-5.0, 0.0, -5.0)).scaled(5.0)),
    ])
}

#[test]
fn every_light_casts_its_shadow() {
    let mut scene = wall_and_shade();
    for _ in 0..20 {
        let place = Transform::at(vec3(-1.0, 0.0, -1.0)).looking_at(Vec3::ZERO);
        scene.add(Object::light(Light::new(LightKind::Directional, 0.1)).placed(place));
    }
    assert!(middle(&scene, plain()).x > 0.3);
    assert_eq!(middle(&scene, Look { shadows: true, ..plain() }), BLACK);
}

#[test]
fn a_panoramas_sun_casts_a_shadow() {
    // The middle lies along +x, so seven eighths of the way across lies between -x and -z.
    let texel = |x: u32, y: u32| {
        Vec4::splat(if (55..57).contains(&x) && (15..17).contains(&y) { 100.0 } else { 0.1 })
    };
    let sky = Texture::from_fn(Format::Rgba32Float, 64, 32, texel).unwrap().with_mips().unwrap();
    let look = Look { environment: Environment::Panorama(Arc::new(Panorama::new(&sky).unwrap())), ..plain() };
    let (lit, shaded) = (
        middle(&wall_and_shade(), look.clone()).x,
        middle(&wall_and_shade(), Look { shadows: true, ..look }).x,
    );
    assert!(lit > 0.7 && (0.05..0.2).contains(&shaded), "{lit} {shaded}");
}
