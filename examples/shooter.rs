//! A ship turns to the nearest enemy and fires at it. The arrows move the ship.

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// A white shape whose alpha is a function of the place, from -1 to 1 with y upwards.
fn shape(size: u32, tint: Vec3, alpha: impl Fn(Vec2) -> f32) -> rastrum::Result<Sprite> {
    let place = |x: u32, y: u32| (vec2(x as f32, (size - 1 - y) as f32) + 0.5) / size as f32 * 2.0 - 1.0;
    let texture =
        Texture::from_fn(Format::Rgba8Srgb, size, size, |x, y| Vec4::ONE.with_w(alpha(place(x, y))))?;
    Ok(Sprite { tint: tint.extend(1.0), ..Sprite::new(texture) })
}

/// Which way to turn, from -1 (right) to 1 (left), to face along `to_enemy`.
fn steer(heading: Vec3, to_enemy: Vec3) -> f32 {
    // The cross product says left or right. It is also zero straight behind, so the dot product,
    // which says ahead or behind, calls for a full turn there.
    let leftness = heading.cross(to_enemy).z;
    if heading.dot(to_enemy) < 0.0 { leftness.signum() } else { (leftness * 8.0).clamp(-1.0, 1.0) }
}

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let arrow = |at: Vec2| ((0.9 - at.y) * 0.45 - at.x.abs()).min(at.y + 0.5 + at.x.abs() * 0.5) * 16.0;
    let ring = shape(28, vec3(1.0, 0.15, 0.2), |at| (0.22 - (at.length() - 0.7).abs()) * 14.0)?;
    let glow = |at: Vec2| (1.0 - at.length()).max(0.0) * (1.0 - at.length());
    let spark = Sprite { blend: Blend::ADDITIVE, layer: 1, ..shape(24, vec3(1.0, 0.7, 0.2), glow)? };

    let mut scene = Scene::new();
    let ship = scene.add(Object::sprite(shape(36, vec3(0.3, 0.8, 1.0), arrow)?));
    let (mut enemies, mut shots) = (Vec::new(), Vec::new());
    let (mut score, mut spawned, mut reload) = (0, 0, 0.0);

    Ok(move |frame: &mut Frame| {
        let (input, step) = (frame.input, frame.step);
        while enemies.len() < 6 {
            spawned += 1;
            let mut place = Transform::IDENTITY.with_angles(Vec3::Z * (spawned as f32 * 2.4));
            place.position = place.up() * frame.size()[1] as f32 * (0.4 + 0.05 * (spawned % 4) as f32);
            enemies.push(scene.add(Object::sprite(ring.clone()).placed(place)));
        }
        let mut pilot = scene[ship].transform;
        pilot.position +=
            vec3(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up), 0.0) * 180.0 * step;
        let offset = |scene: &Scene, id: ObjectId| scene[id].transform.position - pilot.position;
        for &enemy in &enemies {
            let approach = offset(&scene, enemy).normalize_or_zero() * 14.0 * step;
            scene[enemy].transform.position -= approach;
        }

        let nearest = enemies
            .iter()
            .map(|&enemy| offset(&scene, enemy))
            .min_by(|a, b| a.length().total_cmp(&b.length()));
        let to_enemy = nearest.unwrap_or_default().normalize_or(pilot.up());
        pilot.rotate(Vec3::Z, steer(pilot.up(), to_enemy) * 4.0 * step);
        reload -= step;
        if reload < 0.0 && pilot.up().dot(to_enemy) > 0.99 {
            shots.push(scene.add(Object::sprite(spark.clone()).placed(pilot)));
            reload = 0.12;
        }
        scene[ship].transform = pilot;

        shots.retain(|&shot| {
            let flight = &mut scene[shot].transform;
            flight.position += flight.up() * 300.0 * step;
            let place = flight.position;
            let hit =
                enemies.iter().position(|&enemy| scene[enemy].transform.position.distance(place) < 16.0);
            if let Some(index) = hit {
                scene.remove(enemies.remove(index));
                score += 1;
            }
            let is_spent = hit.is_some() || place.distance(pilot.position) > 1000.0;
            if is_spent {
                scene.remove(shot);
            }
            !is_spent
        });
        scene.overlay.clear();
        scene.overlay.text(&format!("Score {score}"), vec2(8.0, 8.0), 2.0, Vec4::ONE);
        frame.play(&mut scene)
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("shooter").run(game()?)
}
