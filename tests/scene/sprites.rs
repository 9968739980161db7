use std::f32::consts::FRAC_PI_2;

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

fn atlas() -> Sprite {
    Sprite { sampler: Sampler::POINT, ..Sprite::new(four_texels()) }
}

fn overlay(fill: impl FnOnce(&mut Sprites)) -> Picture {
    let mut scene = Scene::new();
    fill(&mut scene.overlay);
    Picture::flat(&scene)
}

#[test]
fn a_sprite_is_upright_and_sized_from_its_texture_in_the_scene_and_in_the_overlay() {
    let in_scene =
        Picture::flat(&scene_of([Object::sprite(atlas()).placed(Transform::at(vec3(2.0, 3.0, 0.0)))]));
    in_scene.assert_at([9, 4], RED);
    in_scene.assert_at([10, 4], GREEN);
    in_scene.assert_at([9, 5], BLUE);
    assert_eq!(in_scene.count(BLACK), 256 - 4);
    assert_eq!(overlay(|sprites| sprites.add(&atlas(), vec2(10.0, 5.0), 0.0, 1.0)).colors, in_scene.colors);
}

#[test]
fn a_sprite_turns_clockwise_about_its_pivot() {
    let sprite = Sprite { pivot: Vec2::ZERO, ..atlas() };
    let picture = overlay(|sprites| sprites.add(&sprite, vec2(8.0, 8.0), FRAC_PI_2, 2.0));
    picture.assert_at([7, 8], RED);
    picture.assert_at([7, 11], GREEN);
    picture.assert_at([4, 8], BLUE);
}

#[test]
fn sprites_of_one_batch_keep_their_own_rectangles_and_tints() {
    let atlas = atlas();
    let picture = overlay(|sprites| {
        sprites.add(&Sprite { rectangle: [1, 0, 1, 1], ..atlas.clone() }, vec2(4.0, 4.0), 0.0, 4.0);
        sprites.add(&Sprite { rectangle: [1, 1, 1, 1], tint: BLUE, ..atlas }, vec2(12.0, 4.0), 0.0, 2.0);
    });
    assert_eq!([GREEN, BLUE, BLACK].map(|color| picture.count(color)), [16, 4, 236]);
}

#[test]
fn layers_come_first_and_then_the_order_of_adding() {
    let top = |layers: [i32; 3]| {
        let sprites = [RED, GREEN, BLUE].into_iter().zip(layers);
        let objects =
            sprites.map(|(tint, layer)| Object::sprite(Sprite { layer, ..Sprite::solid(4, 4, tint) }));
        Picture::flat(&scene_of(objects)).colors[8 * 16 + 8]
    };
    assert_eq!([[0, 0, 0], [1, 0, -1], [1, 1, 0], [1, 0, 1]].map(top), [BLUE, RED, GREEN, BLUE]);
}

#[test]
fn batching_keeps_each_sprites_blend_and_clearing_forgets_them() {
    let picture = overlay(|sprites| {
        sprites.add(&Sprite::solid(99, 99, Vec4::ONE), Vec2::ZERO, 0.0, 1.0);
        sprites.clear();
        for (tint, blend) in [(RED, Blend::ALPHA), (GREEN, Blend::ADDITIVE), (BLUE, Blend::ALPHA)] {
            sprites.add(&Sprite { blend, ..Sprite::solid(4, 4, tint.with_w(0.5)) }, Vec2::ZERO, 0.0, 1.0);
        }
    });
    assert_near(picture.colors[0].truncate(), vec3(0.25, 0.25, 0.5));
    assert_eq!(picture.count(BLACK), 256 - 4);
}

#[test]
fn text_puts_glyphs_on_its_grid() {
    let text = |text: &str, at: Vec2| overlay(|sprites| sprites.text(text, at, 1.0, RED)).colors;
    let letter = text("F", Vec2::ZERO);
    let row =
        |y: usize| letter[y * 16..][..8].iter().map(|&color| if color == RED { '#' } else { '.' }).collect();
    let rows: [String; 4] = [0, 1, 3, 6].map(row);
    assert_eq!(rows, ["#######.", ".##...#.", ".####...", "####...."]);
    assert_eq!(text("\n F", Vec2::ZERO), text("F", vec2(8.0, 10.0)));
    assert_eq!(text("é", Vec2::ZERO), text("?", Vec2::ZERO));
    assert_eq!(Sprites::text_size("ab\néée", 2.0), vec2(48.0, 40.0));
}
