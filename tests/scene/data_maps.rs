//! Depth, normals and ids.

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

fn maps(scene: &Scene) -> DataMaps {
    Renderer::default().data_maps(scene, &View::PIXELS, [SIDE; 2]).unwrap()
}

/// Leans a mesh back to the right, and drops its upper half.
struct Lean;
struct LeanShader<'a>(&'a Mesh, Mat4);

shader!(
    impl Shader for LeanShader<'_> {
        type Varyings<L: Lanes> = Float<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float<L>) {
            let position = vertex.read(self.0.positions());
            (self.1 * float4(position.x, position.y, position.x, 1.0), position.y)
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, height: Float<L>) -> Float4<L> {
            pixel.discard_if(height.gt(0.0));
            Float4::splat(1.0)
        }
    }
);

impl Effect for Lean {
    fn draw<'a>(&'a self, pass: &mut Pass<'a>, item: Item<'a, '_>) -> rastrum::Result<()> {
        pass.draw(LeanShader(item.mesh, item.clip_from_mesh), item.draw)
    }
}

#[test]
fn an_effects_own_vertices_and_discards_count() {
    // More than one stencil buffer can tell apart.
    let hidden = (0..300).map(|_| square(Material::effect(Lean), 50.0));
    let maps = maps(&scene_of(
        [square(Material::default(), 20.0), square(Material::effect(Lean), 5.0)].into_iter().chain(hidden),
    ));
    let (above, below) = (6 * 16 + 10, 10 * 16 + 10);
    assert_eq!((maps.ids[above], maps.depth[above], maps.ids[below]), (1, 20.0, 2));
    assert!((maps.depth[below] - 7.5).abs() < 1e-3);
    assert!(maps.normals[below].abs_diff_eq(vec3(1.0, 0.0, -1.0).normalize(), 1e-3));
}

#[test]
fn a_fully_transparent_texel_is_no_surface() {
    let texture = Texture::from_colors(Format::Rgba8, (2, 1), &[Vec4::ZERO, RED.with_w(0.1)]).unwrap();
    let map = Map { sampler: Sampler::POINT, ..Map::new(texture) };
    let pane = Material::from(Surface { color_map: Some(map), ..Surface::default() }).blended(Blend::ALPHA);
    let maps = maps(&scene_of([square(pane, 1.0), square(Material::default(), 2.0)]));
    assert_eq!([5, 10].map(|x| (maps.ids[8 * 16 + x], maps.depth[8 * 16 + x])), [(2, 2.0), (1, 1.0)]);
}

#[test]
fn only_the_maps_that_are_wanted_are_kept() {
    let scene = scene_of([square(Material::default(), 2.0)]);
    let some =
        Renderer::default().select_data_maps(&scene, &View::PIXELS, [SIDE; 2], &[DataMap::Normals]).unwrap();
    assert!(some.depth.is_empty() && some.ids.is_empty() && some.normals == maps(&scene).normals);
}

#[test]
fn a_recorded_frame_has_a_depth_buffer_for_further_draws() {
    for scene in [Scene::new(), scene_of([square(Material::unlit(RED).blended(Blend::ALPHA), 0.0)])] {
        assert_eq!(fate_after(&scene, &[0.25, 0.75]), Fate::FailedDepth { incoming: 0.75, stored: 0.25 });
    }
}
