//! Point clouds and Gaussian splats.

use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

fn cloud(data: MeshData) -> Object {
    Object::mesh(Mesh::new(MeshData { topology: Topology::PointList, ..data }).unwrap(), Material::default())
}

fn splat(color: Vec4, axes: Mat3) -> Splat {
    Splat { axes, color }
}

/// At the centre of pixel (8, 8).
fn splats(list: &[(f32, Splat)]) -> MeshData {
    let positions = list.iter().map(|&(z, _)| vec3(0.5, -0.5, z)).collect();
    MeshData { positions, splats: list.iter().map(|entry| entry.1).collect(), ..MeshData::default() }
}

#[test]
fn a_few_strays_do_not_change_the_framing() {
    let framed = |strays: &[Vec3]| {
        let grid =
            (0..1000).map(|index| vec3((index % 10) as f32, (index / 10 % 10) as f32, (index / 100) as f32));
        let scene = scene_of([cloud(MeshData {
            positions: grid.chain(strays.iter().copied()).collect(),
            ..MeshData::default()
        })]);
        let (mut orbit, mut camera) = (Orbit::default(), Camera::default());
        assert!(scene.frame(&mut orbit, &mut camera, [4, 3]));
        (orbit, scene.bounds().unwrap().max.x)
    };
    assert_eq!(framed(&[Vec3::X * 900.0, Vec3::NEG_ONE * 1e6]), (framed(&[]).0, 900.0));
}

#[test]
fn points_are_darkened_beside_nearer_ones() {
    let position = |index: u32| {
        vec3((index % 16) as f32 - 7.5, (index / 16) as f32 - 7.5, if index % 16 < 8 { 0.0 } else { 50.0 })
    };
    let scene =
        scene_of([cloud(MeshData { positions: (0..256).map(position).collect(), ..MeshData::default() })]);
    let row = &Picture::flat(&scene).colors[8 * 16..];
    assert!(row[7].x > 0.99 && row[8].x < 0.5 && row[12].x > 0.99, "{row:?}");
    assert_eq!(
        Picture::new(&scene, &View::PIXELS, Look { shading: Shading::Unlit, ..plain() }).count(Vec4::ONE),
        256
    );
}

#[test]
fn a_splat_falls_off_along_its_own_axes() {
    let axes = Mat3::from_cols(vec3(2.0, 2.0, 0.0), vec3(-0.1, 0.1, 0.0), Vec3::Z);
    let picture = Picture::flat(&scene_of([cloud(splats(&[(0.0, splat(RED.with_w(0.8), axes))]))]));
    picture.assert_at([8, 8], vec4(0.8, 0.0, 0.0, 1.0));
    // The variance along the diagonal is 8, and 0.3 is added to it.
    picture.assert_at([10, 6], vec4(0.8 * (-0.5f32 * 8.0 / 8.3).exp(), 0.0, 0.0, 1.0));
    picture.assert_at([10, 10], BLACK);
}

#[test]
fn splats_blend_from_far_to_near_and_solids_hide_them() {
    let [near, far] =
        [(1.0, RED), (3.0, BLUE)].map(|(z, color)| (z, splat(color.with_w(0.5), Mat3::IDENTITY)));
    for list in [[near, far], [far, near]] {
        let mut scene = scene_of([cloud(splats(&list))]);
        Picture::flat(&scene).assert_at([8, 8], vec4(0.5, 0.0, 0.25, 1.0));
        let maps = Renderer::default().data_maps(&scene, &View::PIXELS, [SIDE; 2]).unwrap();
        assert_eq!((maps.depth[8 * 16 + 8], maps.ids[8 * 16 + 8], maps.ids[0]), (1.0, 1, 0));
        scene.add(square(Material::unlit(GREEN), 2.0));
        Picture::flat(&scene).assert_at([8, 8], vec4(0.5, 0.5, 0.0, 1.0));
    }
}

#[test]
fn splats_blend_with_the_background_in_encoded_colours() {
    let scene = scene_of([cloud(splats(&[(0.0, splat(GREEN.with_w(0.6), Mat3::IDENTITY))]))]);
    let look = Look { background: vec4(1.0, 0.0, 1.0, 1.0), ..plain() };
    let pixel = Renderer::new(look).picture(&scene, &View::PIXELS, [SIDE; 2]).unwrap()[(8, 8)];
    assert_eq!(pixel.0, [102, 153, 102, 255]);
}

#[test]
fn a_splats_colour_depends_on_the_direction_of_view() {
    let mut data = splats(&[(0.0, splat(Vec4::splat(0.5).with_w(1.0), Mat3::IDENTITY * 9.0))]);
    // The second function is 0.4886 z.
    data.harmonics = vec![vec![Vec3::ZERO], vec![Vec3::X], vec![Vec3::ZERO]];
    let scene = scene_of([cloud(data)]);
    let red = |z: f32| {
        Picture::new(&scene, &View::looking_at(Camera::pixels(), Vec3::Z * z, Vec3::ZERO), plain()).colors
            [8 * 16 + 8]
            .x
    };
    assert!((red(-5.0) - 0.978).abs() < 0.01 && (red(5.0) - 0.011).abs() < 0.01);
}
