//! From minifb's input to [`Event`]s.

use std::sync::mpsc::{Receiver, Sender, channel};

use glam::Vec2;
use minifb::{MouseButton, MouseMode};

use crate::scene::{Button, Event, Input, Key, with_keys};

/// What minifb reports for one notch of the wheel. On X11 it counts both the press and the release.
const NOTCH: f32 = if cfg!(windows) {
    12.0
} else if cfg!(target_os = "macos") {
    1.0
} else {
    2.0
};

macro_rules! translate_keys {
    ($($key:ident)*) => {
        fn translate(key: minifb::Key) -> Option<Key> {
            match key {
                $(minifb::Key::$key => Some(Key::$key),)*
                _ => None,
            }
        }
    };
}
with_keys!(translate_keys);

fn change(button: Button, is_down: bool) -> Event {
    if is_down { Event::Press(button) } else { Event::Release(button) }
}

/// Keys come through a callback: polling would lose a tap within one slow frame.
struct Listener(Sender<Event>);

impl minifb::InputCallback for Listener {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: minifb::Key, is_down: bool) {
        if let Some(key) = translate(key) {
            // The loop has ended if no one receives.
            let _ = self.0.send(change(key.into(), is_down));
        }
    }
}

pub(super) struct Events {
    keys: Receiver<Event>,
    has_focus: bool,
    /// Without it, minifb has the buttons.
    #[cfg(target_os = "linux")]
    x11: Option<super::x11::Listener>,
}

impl Events {
    pub fn listen(window: &mut minifb::Window) -> Self {
        let (sender, keys) = channel();
        window.set_input_callback(Box::new(Listener(sender)));
        Self {
            keys,
            has_focus: false,
            #[cfg(target_os = "linux")]
            x11: super::x11::Listener::new(window).ok(),
        }
    }

    /// Passes on what has happened since the last call.
    pub fn deliver(&mut self, window: &minifb::Window, input: &mut Input) {
        let buttons = [
            (MouseButton::Left, Button::Left),
            (MouseButton::Middle, Button::Middle),
            (MouseButton::Right, Button::Right),
        ];
        let buttons = buttons.map(|(theirs, ours)| change(ours, window.get_mouse_down(theirs)));
        let position = window
            .get_unscaled_mouse_pos(MouseMode::Pass)
            .map(|position| Event::MouseAt(Vec2::from(position)));
        let wheel = window.get_scroll_wheel().map(|(_, notches)| Event::Wheel(notches / NOTCH));
        self.keys.try_iter().chain(position).chain(wheel).for_each(|event| input.apply(event));
        #[cfg(target_os = "linux")]
        let buttons = self.x11.as_mut().map(|x11| x11.deliver(input)).map_or(&buttons[..], |()| &[]);
        buttons.iter().for_each(|&event| input.apply(event));

        // A key that is let go in another window sends no release. On macOS minifb's flag is inverted.
        let has_focus = window.is_active() != cfg!(target_os = "macos");
        if std::mem::replace(&mut self.has_focus, has_focus) && !has_focus {
            input.release_keys();
        }
    }
}
