//! The keyboard and mouse, as a frame sees them.

use glam::Vec2;

/// Calls a macro with the name of every key.
macro_rules! with_keys {
    ($callback:ident) => {
        $callback! {
            A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
            Key0 Key1 Key2 Key3 Key4 Key5 Key6 Key7 Key8 Key9
            F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
            Left Right Up Down Space Enter Escape Tab Backspace Delete Insert Home End PageUp PageDown
            Minus Equal Comma Period Slash Backslash Semicolon Apostrophe Backquote LeftBracket RightBracket
            LeftShift RightShift LeftCtrl RightCtrl LeftAlt RightAlt
            NumPad0 NumPad1 NumPad2 NumPad3 NumPad4 NumPad5 NumPad6 NumPad7 NumPad8 NumPad9 NumPadEnter
        }
    };
}
#[cfg(feature = "window")]
pub(crate) use with_keys;

macro_rules! declare_keys {
    ($($key:ident)*) => {
        /// A key on the keyboard. A window on Windows never reports the Alt keys.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each is named after its key")]
        pub enum Key {
            $($key),*
        }
    };
}
with_keys!(declare_keys);

/// Something that can be held down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    /// A key.
    Key(Key),
    /// The left mouse button.
    Left,
    /// The middle mouse button. A window on macOS never reports it.
    Middle,
    /// The right mouse button.
    Right,
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

/// One thing that the user did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Something went down.
    Press(Button),
    /// Something came up.
    Release(Button),
    /// The mouse moved to this position, in pixels from the top left.
    MouseAt(Vec2),
    /// The wheel turned this many notches away from the user.
    Wheel(f32),
}

impl Event {
    /// A key or button goes down.
    pub fn press(button: impl Into<Button>) -> Self {
        Self::Press(button.into())
    }

    /// A key or button comes up.
    pub fn release(button: impl Into<Button>) -> Self {
        Self::Release(button.into())
    }
}

/// What is held now, and what has happened since the last frame.
#[derive(Clone, Debug, Default)]
pub struct Input {
    held: Vec<Button>,
    tapped: Vec<Button>,
    released: Vec<Button>,
    mouse: Option<Vec2>,
    motion: Vec2,
    wheel: f32,
}

impl Input {
    /// Whether it is down, or went down since the last frame: a short tap counts for one frame.
    pub fn held(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.held.contains(&button) || self.tapped.contains(&button)
    }

    /// Whether it went down since the last frame, even if it came up again.
    pub fn tapped(&self, button: impl Into<Button>) -> bool {
        self.tapped.contains(&button.into())
    }

    /// Whether it came up since the last frame.
    pub fn released(&self, button: impl Into<Button>) -> bool {
        self.released.contains(&button.into())
    }

    /// Everything that went down since the last frame, in order.
    pub fn taps(&self) -> &[Button] {
        &self.tapped
    }

    /// -1, 0 or 1, from which of two keys are held.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// Whether either Shift key was down at any moment since the last frame.
    pub fn shift(&self) -> bool {
        self.was_down(Key::LeftShift) || self.was_down(Key::RightShift)
    }

    /// Whether either Ctrl key was down at any moment since the last frame.
    pub fn ctrl(&self) -> bool {
        self.was_down(Key::LeftCtrl) || self.was_down(Key::RightCtrl)
    }

    /// A modifier may come up in the same frame as the key or the motion that it went with.
    fn was_down(&self, button: impl Into<Button> + Copy) -> bool {
        self.held(button) || self.released(button)
    }

    /// The mouse, in pixels from the top left.
    pub fn mouse(&self) -> Vec2 {
        self.mouse.unwrap_or_default()
    }

    /// How far the mouse has moved since the last frame.
    pub fn mouse_motion(&self) -> Vec2 {
        self.motion
    }

    /// How far the mouse has moved since the last frame, if a button was down all the while.
    pub fn drag(&self, button: Button) -> Vec2 {
        if self.was_down(button) && !self.tapped(button) { self.motion } else { Vec2::ZERO }
    }

    /// Notches that the wheel has turned away from the user since the last frame. On Windows and macOS
    /// a window reports only each frame's last turn.
    pub fn wheel(&self) -> f32 {
        self.wheel
    }

    /// Takes in an event. A press of something that is already down is a repeat, and is ignored.
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Press(button) if !self.held.contains(&button) => {
                self.held.push(button);
                self.tapped.push(button);
            }
            Event::Release(button) if self.held.contains(&button) => {
                self.held.retain(|held| *held != button);
                self.released.push(button);
            }
            Event::Press(_) | Event::Release(_) => {}
            Event::MouseAt(position) => {
                self.motion += position - self.mouse.replace(position).unwrap_or(position)
            }
            Event::Wheel(notches) => self.wheel += notches,
        }
    }

    /// Lets go of every key, as when the window loses the keyboard.
    pub fn release_keys(&mut self) {
        self.released.extend(self.held.extract_if(.., |button| matches!(button, Button::Key(_))));
    }

    /// Forgets the taps, releases and motion, ready for the next frame.
    pub fn next_frame(&mut self) {
        *self = Self { held: std::mem::take(&mut self.held), mouse: self.mouse, ..Self::default() };
    }
}
