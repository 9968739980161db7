//! A ship turns to the nearest enemy and fires at it. The arrows move the ship.

use rastrum::prelude::*;
use rastrum::scene::*;
use rastrum::window::{Frame, Window, WindowError};

/// A white shape whose alpha is a function of the place, from -1 to 1 with y upwards.
fn shape(size: u32, tint: Vec3, alpha: impl Fn(Vec2) -> f32) -> rastrum::Result<Sprite> {
    let place = |x: u32, y: u32| (vec2(x as f32, (size - 1 - y) as f32) + 0.5) / size as f32 * 2.0 - 1.0;
    let texel = |x, y| Vec4::ONE.with_w(alpha(place(x, y)));
    let texture = Texture::from_fn(Format::Rgba8Srgb, size, size, texel)?;
    Ok(Sprite { tint: tint.extend(1.0), ..Sprite::new(texture) })
}

/// Turns a ship, whose nose is its up direction, towards a unit vector.
pub fn steer(ship: &mut Transform, to_enemy: Vec3, step: f32) {
    // The cross product says left or right, and shrinks as the aim improves. It is also zero straight
    // behind, so the dot product, which says ahead or behind, calls for a full turn there.
    let leftness = ship.up().cross(to_enemy).z;
    let wanted = if ship.up().dot(to_enemy) < 0.0 { leftness.signum() } else { leftness };
    ship.rotate(Vec3::Z, wanted.clamp(-5.0 * step, 5.0 * step));
}

/// A script that swells a flash, fades it, and removes it.
fn fade(context: &mut Context) {
    let (step, flash) = (context.step, context.object());
    flash.transform.scale += 8.0 * step;
    let Some(sprite) = &mut flash.sprite else { return };
    sprite.tint.w -= 2.0 * step;
    if sprite.tint.w <= 0.0 {
        context.scene.remove(context.id);
    }
}

/// Builds the scene, and returns what runs in each frame.
pub fn game() -> rastrum::Result<impl FnMut(&mut Frame) -> rastrum::Result<()>> {
    let arrow = |at: Vec2| ((0.9 - at.y) * 0.45 - at.x.abs()).min(at.y + 0.5 + at.x.abs() * 0.5) * 22.0;
    let ring = shape(32, vec3(1.0, 0.1, 0.15), |at| (0.22 - (at.length() - 0.7).abs()) * 16.0)?;
    let glow = |at: Vec2| (1.0 - at.length()).max(0.0) * (1.0 - at.length());
    let spark = Sprite { blend: Blend::ADDITIVE, layer: 1, ..shape(20, vec3(1.0, 0.55, 0.12), glow)? };

    // With no camera in the scene, one unit is one pixel and the origin is in the middle.
    let mut scene = Scene::new();
    let ship = scene.add(Object::sprite(shape(48, vec3(0.2, 0.7, 1.0), arrow)?));
    let (mut enemies, mut shots) = (Vec::new(), Vec::new());
    let (mut score, mut reload) = (0, 0.0);

    Ok(move |frame: &mut Frame| {
        let (input, step) = (frame.input, frame.step);
        while enemies.len() < 6 {
            let number = score + enemies.len();
            let outwards = Transform::IDENTITY.with_angles(Vec3::Z * (number as f32 * 2.4 + 1.2)).up();
            let distance = frame.size()[1] as f32 * (0.42 + 0.04 * (number % 4) as f32);
            enemies.push(scene.add(Object::sprite(ring.clone()).placed(Transform::at(outwards * distance))));
        }

        let mut pilot = scene[ship].transform;
        let way = vec3(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up), 0.0);
        pilot.position += way * 180.0 * step;
        let mut nearest = Vec3::INFINITY;
        for &enemy in &enemies {
            let offset = scene[enemy].transform.position - pilot.position;
            scene[enemy].transform.position -= offset.normalize_or_zero() * 14.0 * step;
            nearest = if offset.length() < nearest.length() { offset } else { nearest };
        }
        let to_enemy = nearest.normalize_or(pilot.up());
        steer(&mut pilot, to_enemy, step);
        reload -= step;
        if reload < 0.0 && pilot.up().dot(to_enemy) > 0.99 {
            shots.push(scene.add(Object::sprite(spark.clone()).placed(pilot)));
            reload = 0.09;
        }
        scene[ship].transform = pilot;

        for shot in std::mem::take(&mut shots) {
            let flight = &mut scene[shot].transform;
            flight.position += flight.up() * 300.0 * step;
            let place = flight.position;
            let is_hit = |enemy: &ObjectId| scene[*enemy].transform.position.distance(place) < 16.0;
            if let Some(index) = enemies.iter().position(is_hit) {
                scene.remove(enemies.remove(index));
                scene.add_script(shot, fade)?;
                score += 1;
            } else if place.distance(pilot.position) > 1000.0 {
                scene.remove(shot);
            } else {
                shots.push(shot);
            }
        }

        scene.overlay.clear();
        scene.overlay.text(&format!("Score {score}"), vec2(8.0, 8.0), 2.0, Vec4::ONE);
        scene.overlay.text("Arrows: move", vec2(8.0, 28.0), 1.0, Vec4::ONE);
        // A sprite's edges are in its texture, so multisampling would gain nothing.
        frame.renderer.look.samples = 1;
        frame.play(&mut scene)
    })
}

fn main() -> Result<(), WindowError> {
    Window::new("shooter").run(game()?)
}
