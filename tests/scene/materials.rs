use std::f32::consts::PI;
use std::sync::{Arc, Mutex};

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

/// One colour.
pub struct Fill(pub Vec4);

struct FillShader<'a>(Vec4, &'a Mesh, Mat4);

shader!(
    impl Shader for FillShader<'_> {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (self.2 * vertex.read(self.1.positions()).extend(1.0), ())
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (): ()) -> Float4<L> {
            Float4::splat(self.0)
        }
    }
);

impl Effect for Fill {
    fn draw<'a>(&'a self, pass: &mut Pass<'a>, item: Item<'a, '_>) -> rastrum::Result<()> {
        pass.draw(FillShader(self.0, item.mesh, item.clip_from_mesh), item.draw)
    }
}

fn picture_of(material: Material) -> Picture {
    Picture::flat(&scene_of([square(material, 0.0)]))
}

#[test]
fn a_texture_stands_upright_and_is_tinted() {
    let mut material = Material::textured(four_texels(), vec4(0.5, 1.0, 0.25, 1.0));
    material.surface_mut().unwrap().color_map.as_mut().unwrap().sampler = Sampler::POINT;
    let picture = picture_of(material);
    picture.assert_at([4, 4], RED.with_x(0.5));
    picture.assert_at([11, 4], GREEN);
    picture.assert_at([4, 11], BLUE.with_z(0.25));
    assert_eq!(picture.count(BLACK), 256 - 64);
}

#[test]
fn a_map_wraps_and_follows_its_transform() {
    let transform = Some(rastrum::glam::Affine2::from_scale(Vec2::splat(4.0)));
    let color_map = Some(Map { transform, ..Map::new(four_texels()) });
    let picture = picture_of(Surface { is_lit: false, color_map, ..Surface::default() }.into());
    assert_eq!([RED, GREEN, BLUE].map(|color| picture.count(color)), [16; 3]);
}

#[test]
fn vertex_colours_are_interpolated() {
    let mesh =
        Mesh::new(MeshData { colors: vec![RED, GREEN, RED, GREEN], ..Mesh::quad().to_data() }).unwrap();
    let object = Object::mesh(mesh, Material::vertex_colors()).placed(Transform::IDENTITY.scaled(8.0));
    Picture::flat(&scene_of([object])).assert_at([5, 8], RED.lerp(GREEN, 1.5 / 8.0));
}

#[test]
fn a_wireframe_pass_lies_over_the_solid_one() {
    let picture = picture_of(Material::unlit(RED).then(MaterialPass::wireframe(GREEN)));
    picture.assert_at([7, 7], GREEN);
    picture.assert_at([9, 6], RED);
    assert_eq!(picture.counts.draws, 2);
}

#[test]
fn back_faces_are_culled_but_a_mirrored_front_is_not() {
    let count = |scale: Vec3, material| {
        let object = square(material, 0.0).placed(Transform { scale: scale * 8.0, ..Transform::IDENTITY });
        Picture::flat(&scene_of([object])).count(RED)
    };
    let (turned, mirrored) = (vec3(-1.0, 1.0, -1.0), vec3(-1.0, 1.0, 1.0));
    assert_eq!(count(turned, Material::unlit(RED)), 0);
    assert_eq!(count(turned, Material::unlit(RED).culling(CullMode::None)), 64);
    assert_eq!(count(mirrored, Material::unlit(RED)), 64);
}

#[test]
fn changing_a_shared_material_leaves_the_other_object_alone() {
    let first = square(Material::unlit(RED), 0.0);
    let mut second = first.clone().placed(Transform::at(vec3(6.0, 6.0, 0.0)).scaled(2.0));
    second.material_mut().unwrap().surface_mut().unwrap().color = GREEN;
    let picture = Picture::flat(&scene_of([first, second]));
    assert_eq!([picture.count(RED), picture.count(GREEN)], [64, 4]);
}

#[test]
fn a_rough_surface_that_faces_a_light_follows_the_gltf_formula() {
    // Head on, 4% is reflected with a quarter of the strength, and the rest is diffuse.
    let (color, sun) = (vec3(1.0, 0.5, 0.0), Object::light(Light::new(LightKind::Directional, PI)));
    let scene = scene_of([square(Material::pbr(color, 0.0, 1.0), 0.0), sun]);
    Picture::flat(&scene).assert_at([8, 8], (color * 0.96 + 0.01).extend(1.0));
}

#[test]
fn effects_draw_as_passes_and_can_be_replaced() {
    let mut scene = Scene::new();
    let id = scene.add(square(Material::effect(Fill(RED)), 0.0));
    assert_eq!(Picture::flat(&scene).count(RED), 64);
    scene[id]
        .set_material(Material::unlit(BLUE).then(MaterialPass::effect(Fill(GREEN)).blended(Blend::ADDITIVE)));
    assert_near(Picture::flat(&scene).colors[8 * 16 + 8].truncate(), vec3(0.0, 1.0, 1.0));
}

#[test]
fn effects_get_their_matrices_and_solid_ones_come_from_front_to_back() {
    struct Spy(Arc<Mutex<Vec<[Vec3; 2]>>>);
    impl Effect for Spy {
        fn draw<'a>(&'a self, _: &mut Pass<'a>, item: Item<'a, '_>) -> rastrum::Result<()> {
            self.0.lock().unwrap().push([item.world_from_mesh.transform_point3(Vec3::X), item.eye]);
            Ok(())
        }
    }
    let seen = Arc::new(Mutex::new(Vec::new()));
    let scene = scene_of([2.0, 3.0, 1.0].map(|z| square(Material::effect(Spy(seen.clone())), z)));
    Picture::new(&scene, &View::looking_at(Camera::default(), Vec3::NEG_Z * 9.0, Vec3::ZERO), plain());
    assert_eq!(*seen.lock().unwrap(), [1.0, 2.0, 3.0].map(|z| [vec3(8.0, 0.0, z), Vec3::NEG_Z * 9.0]));
}
