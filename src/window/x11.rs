//! What minifb gets wrong on X11: input methods, short clicks, and digits that need Shift.

use std::error::Error;

use glam::Vec2;
use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt, CreateWindowAux, EventMask, KeyButMask, WindowClass,
};
use x11rb::rust_connection::RustConnection;

use crate::scene::{Button, Event, Input, Key};

const DIGITS: [Key; 10] = [
    Key::Key0,
    Key::Key1,
    Key::Key2,
    Key::Key3,
    Key::Key4,
    Key::Key5,
    Key::Key6,
    Key::Key7,
    Key::Key8,
    Key::Key9,
];

/// minifb crashes if `XMODIFIERS` names an input method that is not running, and no text is typed here.
/// Xlib takes that choice only from the environment, so it is changed while the window opens.
#[allow(unsafe_code, reason = "there is no safe way to set an environment variable")]
pub(super) fn without_input_method<T>(open: impl FnOnce() -> T) -> T {
    const NAME: &str = "XMODIFIERS";
    let Some(before) = std::env::var_os(NAME).filter(|_| cfg!(target_env = "gnu")) else { return open() };
    // SAFETY: Rust's own access to the environment takes a lock. For a variable that is set already, glibc
    // only swaps one pointer and never frees the old text, so C code on other threads reads one or the other.
    let set = |value: &std::ffi::OsStr| unsafe { std::env::set_var(NAME, value) };
    set("@im=none".as_ref());
    let result = open();
    set(&before);
    result
}

/// A second connection. minifb keeps only each button's last state, so an invisible window over
/// minifb's takes the presses and releases instead.
pub(super) struct Listener {
    connection: RustConnection,
    /// The keys that give a digit only with Shift, as on AZERTY keyboards.
    shifted_digits: Vec<(u8, Key)>,
}

impl Listener {
    pub fn new(window: &minifb::Window) -> Result<Self, Box<dyn Error>> {
        let (connection, parent) = (x11rb::connect(None)?.0, window.get_window_handle().addr() as u32);
        let keys = ChangeWindowAttributesAux::new().event_mask(EventMask::KEY_PRESS | EventMask::KEY_RELEASE);
        let buttons = CreateWindowAux::new().event_mask(EventMask::BUTTON_PRESS | EventMask::BUTTON_RELEASE);
        let (cover, side) = (connection.generate_id()?, i16::MAX as u16);
        connection.change_window_attributes(parent, &keys)?.check()?;
        connection
            .create_window(0, cover, parent, 0, 0, side, side, 0, WindowClass::INPUT_ONLY, 0, &buttons)?
            .check()?;
        connection.map_window(cover)?.check()?;
        let mut listener = Self { connection, shifted_digits: Vec::new() };
        listener.read_layout()?;
        Ok(listener)
    }

    fn read_layout(&mut self) -> Result<(), Box<dyn Error>> {
        let (first, last) = (self.connection.setup().min_keycode, self.connection.setup().max_keycode);
        let mapping = self.connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        // A digit's keysym is its ASCII code.
        let digit = |keysym: Option<&u32>| DIGITS.get(keysym?.wrapping_sub(b'0'.into()) as usize).copied();
        let keys =
            (first..=last).zip(mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1)));
        let keys = keys.filter(|(_, keysyms)| digit(keysyms.first()).is_none());
        self.shifted_digits =
            keys.filter_map(|(code, keysyms)| Some((code, digit(keysyms.get(1))?))).collect();
        Ok(())
    }

    /// Passes on the events so far. It stops after a press, so that the frame has the mouse where that was.
    pub fn deliver(&mut self, input: &mut Input) {
        let button = |number: u8| {
            [Button::Left, Button::Middle, Button::Right].get(usize::from(number).wrapping_sub(1)).copied()
        };
        while let Ok(Some(event)) = self.connection.poll_for_event() {
            let digit =
                |code: u8| self.shifted_digits.iter().find(|entry| entry.0 == code).map(|entry| entry.1);
            let event = match event {
                XEvent::ButtonPress(press) if matches!(press.detail, 4 | 5) => {
                    Some(Event::Wheel(if press.detail == 4 { 1.0 } else { -1.0 }))
                }
                XEvent::ButtonPress(press) => {
                    // Keys come over minifb's connection, and may be a frame ahead or behind.
                    if press.state.contains(KeyButMask::CONTROL) && !input.ctrl() {
                        [Event::press(Key::LeftCtrl), Event::release(Key::LeftCtrl)]
                            .into_iter()
                            .for_each(|event| input.apply(event));
                    }
                    input.apply(Event::MouseAt(Vec2::new(press.event_x.into(), press.event_y.into())));
                    return button(press.detail)
                        .into_iter()
                        .for_each(|button| input.apply(Event::Press(button)));
                }
                XEvent::ButtonRelease(release) => button(release.detail).map(Event::Release),
                XEvent::KeyPress(press) => digit(press.detail).map(Event::press),
                XEvent::KeyRelease(release) => digit(release.detail).map(Event::release),
                XEvent::MappingNotify(_) => {
                    // If this fails, the old layout serves.
                    let _ = self.read_layout();
                    None
                }
                _ => None,
            };
            event.into_iter().for_each(|event| input.apply(event));
        }
    }
}
