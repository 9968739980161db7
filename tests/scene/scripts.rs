use rastrum::scene::*;

use crate::support::input_after;

/// Adds its letter to the name of the object `log`: a capital for `start`.
struct Note(ObjectId, char);

impl Script for Note {
    fn start(&mut self, context: &mut Context) {
        context.scene[self.0].name.push(self.1.to_ascii_uppercase());
    }

    fn update(&mut self, context: &mut Context) {
        context.scene[self.0].name.push(self.1);
    }
}

/// The log after two updates of a parent with `first` and then `p`, its child `c`, and another object `o`.
fn log_with(first: impl Script) -> String {
    let mut scene = Scene::new();
    let [log, parent, other] = [(); 3].map(|()| scene.add(Object::default()));
    let child = scene.add_child(parent, Object::default()).unwrap();
    scene.add_script(parent, first).unwrap();
    for (id, letter) in [(other, 'o'), (child, 'c'), (parent, 'p')] {
        scene.add_script(id, Note(log, letter)).unwrap();
    }
    (0..2).for_each(|_| scene.update(0.1, &Input::default()));
    scene[log].name.clone()
}

#[test]
fn scripts_start_once_and_run_depth_first() {
    assert_eq!(log_with(|_: &mut Context| {}), "PpCcOopco");
}

#[test]
fn nothing_more_runs_under_an_object_that_is_removed_or_switched_off() {
    assert_eq!(log_with(|context: &mut Context| drop(context.scene.remove(context.id))), "Ooo");
    assert_eq!(log_with(|context: &mut Context| context.object().active = false), "Ooo");
}

#[test]
fn an_object_that_a_script_adds_waits_for_the_next_update() {
    let spawn = |context: &mut Context| {
        let (log, _) = context.scene.iter().next().unwrap();
        let added = context.scene.add(Object::default());
        context.scene.add_script(added, Note(log, 'n')).unwrap();
    };
    assert_eq!(log_with(spawn), "PpCcOopcoNn");
}

#[test]
fn a_script_gets_the_step_and_the_input() {
    let mut scene = Scene::new();
    let id = scene.add(Object::default());
    let walk = |context: &mut Context| {
        context.object().transform.position.x += context.input.axis(Key::A, Key::D) * context.step;
    };
    scene.add_script(id, walk).unwrap();
    scene.update(0.25, &input_after(&[&[Event::press(Key::A)]]));
    assert_eq!(scene[id].transform.position.x, -0.25);
}
