use std::f32::consts::FRAC_PI_2;

use rastrum::Error;
use rastrum::prelude::*;
use rastrum::scene::*;

use crate::support::assert_near;

/// `a` with a child `b` and a grandchild `c`, and then `d`.
fn family() -> (Scene, [ObjectId; 4]) {
    let (mut scene, named) = (Scene::new(), |name| Object::default().named(name));
    let (a, d) = (scene.add(named("a")), scene.add(named("d")));
    let b = scene.add_child(a, named("b")).unwrap();
    let c = scene.add_child(b, named("c")).unwrap();
    (scene, [a, b, c, d])
}

fn names(scene: &Scene) -> String {
    scene.iter().map(|(_, object)| object.name.as_str()).collect()
}

#[test]
fn the_order_is_depth_first_and_follows_a_move() {
    let (mut scene, [a, b, c, d]) = family();
    assert_eq!(names(&scene), "abcd");
    scene.set_parent(b, Some(d)).unwrap();
    assert_eq!(names(&scene), "adbc");
    assert_eq!((scene.parent(b), scene.children(a).count(), scene.find("c")), (Some(d), 0, Some(c)));
}

#[test]
fn a_parent_carries_its_children_and_hides_them_when_inactive() {
    let (mut scene, [a, b, c, d]) = family();
    scene[a].transform = Transform::at(Vec3::Y).scaled(2.0).with_angles(Vec3::Y * FRAC_PI_2);
    scene[c].transform.position = Vec3::Z;
    assert_near(scene.world_matrix(c).unwrap().translation.as_vec3(), vec3(2.0, 1.0, 0.0));
    scene[b].active = false;
    assert_eq!(scene.world_matrices().iter().map(|&(id, _)| id).collect::<Vec<_>>(), [a, d]);
}

#[test]
fn a_stale_handle_finds_nothing_even_after_its_slot_is_reused() {
    let (mut scene, [a, b, c, _]) = family();
    assert_eq!(scene.remove(b).unwrap().name, "b");
    scene.add(Object::default().named("e"));
    scene.add(Object::default().named("f"));
    for stale in [b, c] {
        assert!(scene.get(stale).is_none() && scene.world_matrix(stale).is_none());
        assert!(scene.remove(stale).is_none() && scene.parent(stale).is_none());
        assert_eq!(scene.add_child(stale, Object::default()), Err(Error::NoSuchObject));
        assert_eq!(scene.set_parent(a, Some(stale)), Err(Error::NoSuchObject));
        assert_eq!(scene.set_parent(stale, None), Err(Error::NoSuchObject));
        assert_eq!(scene.add_script(stale, |_: &mut Context| {}), Err(Error::NoSuchObject));
    }
    assert_eq!(names(&scene), "adef");
}

#[test]
fn a_cycle_is_refused_and_changes_nothing() {
    let (mut scene, [a, _, c, d]) = family();
    assert_eq!(
        scene.set_parent(a, Some(c)),
        Err(Error::ParentCycle { child: "a".into(), parent: "c".into() })
    );
    assert!(matches!(scene.set_parent(d, Some(d)), Err(Error::ParentCycle { .. })));
    assert_eq!(names(&scene), "abcd");
}

#[test]
fn a_chain_100_000_deep_needs_no_recursion() {
    let (mut scene, link) = (Scene::new(), Object::default().placed(Transform::at(Vec3::X)));
    let root = scene.add(link.clone());
    let tip = (1..100_000).fold(root, |parent, _| scene.add_child(parent, link.clone()).unwrap());
    let places = scene.world_matrices().into_iter().map(|(_, matrix)| matrix.translation.x);
    assert!(places.eq((1..=100_000).map(f64::from)));
    assert_eq!(scene.world_matrix(tip).unwrap().translation.x, 100_000.0);
    assert!(scene.set_parent(root, Some(tip)).is_err());
    scene.remove(root);
    assert_eq!(scene.iter().len(), 0);
}
