use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use rastrum::glam::{DAffine3, DVec3};
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::*;

/// An object at a time, with keys at 1 and 3 seconds.
fn posed(property: Property, curve: Curve, values: &[f32], time: f32) -> Object {
    let mut scene = Scene::new();
    let id = scene.add(Object::default());
    let channels = vec![Channel::new(id, property, curve, [1.0, 3.0], values).unwrap()];
    let animation = Animation { channels, ..Animation::default() };
    assert_eq!(animation.duration(), 3.0);
    animation.apply(&mut scene, time);
    scene[id].clone()
}

#[test]
fn curves_follow_gltf_and_hold_their_ends() {
    let curve = |curve, values: &[f32]| {
        [0.0, 1.5, 2.0, 3.0, 9.0]
            .map(|time| posed(Property::MorphWeights(1), curve, values, time).morph_weights[0])
    };
    assert_eq!(curve(Curve::Step, &[2.0, 6.0]), [2.0, 2.0, 2.0, 6.0, 6.0]);
    assert_eq!(curve(Curve::Linear, &[2.0, 6.0]), [2.0, 3.0, 4.0, 6.0, 6.0]);
    // The time cubed, with its slopes, which a cubic spline gives exactly.
    assert_eq!(curve(Curve::Cubic, &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]), [1.0, 3.375, 8.0, 27.0, 27.0]);
}

#[test]
fn position_and_scale_are_set() {
    let at = |property| posed(property, Curve::Linear, &[0.0, 0.0, 0.0, 2.0, 4.0, 6.0], 2.0).transform;
    assert_eq!([at(Property::Position).position, at(Property::Scale).scale], [vec3(1.0, 2.0, 3.0); 2]);
}

#[test]
fn rotations_take_the_shorter_arc_at_an_even_pace() {
    let keys = [Quat::IDENTITY.to_array(), (-rotation_about(Vec3::Y, FRAC_PI_2)).to_array()].concat();
    let front = posed(Property::Rotation, Curve::Linear, &keys, 1.0 + 2.0 / 3.0).transform.front();
    assert_near(front, vec3(0.5, 0.0, 0.75f32.sqrt()));
}

#[test]
fn bad_keys_are_refused() {
    let id = Scene::new().add(Object::default());
    for (times, count) in [(&[][..], 0), (&[2.0, 1.0], 6), (&[f32::NAN], 3), (&[0.0, 1.0], 5)] {
        assert!(
            Channel::new(id, Property::Scale, Curve::Linear, times, vec![0.0; count]).is_err(),
            "{times:?}"
        );
    }
}

#[test]
fn a_vertex_is_morphed_and_then_moved_by_its_joints_alone() {
    let mut scene = Scene::new();
    let moved = scene.add(Object::default().placed(Transform::at(Vec3::Z * 4.0)));
    let turned = scene.add(Object::default().placed(Transform::at(Vec3::X).with_angles(Vec3::Z * FRAC_PI_2)));
    let point = MeshData {
        topology: Topology::PointList,
        positions: vec![Vec3::X * 2.0],
        morph_targets: vec![MorphTarget { positions: vec![Vec3::X * 2.0], ..MorphTarget::default() }],
        influences: vec![vec![Influence { joints: [0, 1, 0, 0], weights: [0.25, 0.75, 0.0, 0.0] }]],
        ..MeshData::default()
    };
    let joints = vec![(moved, DAffine3::IDENTITY), (turned, DAffine3::from_translation(DVec3::NEG_X))];
    scene.add(Object {
        skin: Some(Arc::new(Skin { joints })),
        morph_weights: vec![0.5],
        ..Object::mesh(Mesh::new(point).unwrap(), Material::default()).placed(Transform::at(Vec3::ONE))
    });
    assert_near(
        scene.bounds().unwrap().min.as_vec3(),
        vec3(3.0, 0.0, 4.0) * 0.25 + vec3(1.0, 2.0, 0.0) * 0.75,
    );
}
