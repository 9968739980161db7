//! A folder with some models, in which the command is run.

use std::path::PathBuf;
use std::process::Command;

use image::RgbaImage;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A box from the origin to (3, 2, 1), after it is scaled and shifted.
pub fn brick(scale: f64, shift: f64) -> String {
    let vertex = |bits: u8| {
        let [x, y, z] =
            [(0, 3), (1, 2), (2, 1)].map(|(bit, side)| f64::from((bits >> bit & 1) * side) * scale + shift);
        format!("v {x} {y} {z}\n")
    };
    let faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
    format!("o brick\n{}{faces}", String::from_iter((0..8).map(vertex)))
}

/// A one-sided triangle that faces +z and slides 2 along x in a second, before a camera at z = 5.
pub fn slider() -> Value {
    let accessor = |offset: u32, kind: &str, count: u32| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": count });
    json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }, { "camera": 0, "name": "eye", "translation": [0, 0, 5] }],
        "cameras": [{ "perspective": { "yfov": 1, "znear": 0.5 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "name": "paint" }],
        "animations": [{
            "name": "slide",
            "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "accessors": [accessor(0, "VEC3", 3), accessor(36, "SCALAR", 2), accessor(44, "VEC3", 2)],
        "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
        "buffers": [{ "uri": "slider.bin", "byteLength": 68 }],
    })
}

const SLIDER_NUMBERS: [u8; 17] = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 2, 0, 0];

pub struct Desk(TempDir);

pub struct Outcome {
    pub status: i32,
    pub output: Vec<u8>,
    pub messages: String,
}

impl Outcome {
    #[track_caller]
    pub fn assert(&self, status: i32, words: &str) {
        assert!(self.status == status && self.messages.contains(words), "{}: {}", self.status, self.messages);
    }

    #[track_caller]
    pub fn assert_quiet(self) -> Vec<u8> {
        assert_eq!((self.status, &*self.messages), (0, ""));
        self.output
    }
}

impl Desk {
    /// With `brick.obj` and `slider.gltf`.
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("brick.obj", brick(1.0, 0.0));
        desk.write("slider.gltf", slider().to_string());
        desk.write("slider.bin", SLIDER_NUMBERS.map(|number| f32::from(number).to_le_bytes()).as_flattened());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(name)).unwrap();
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.finish(Command::new(env!("CARGO_BIN_EXE_rastrum")).args(line.split_whitespace()))
    }

    /// Runs a script, with the command on its path.
    #[cfg(target_os = "linux")]
    pub fn shell(&self, script: &str) -> Outcome {
        let script = format!("PATH=$(dirname \"$0\"):$PATH; {script}");
        self.finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_rastrum")]))
    }

    fn finish(&self, command: &mut Command) -> Outcome {
        let done = command.current_dir(&self.0).output().unwrap();
        let messages = String::from_utf8(done.stderr).unwrap();
        Outcome { status: done.status.code().expect("it was killed"), output: done.stdout, messages }
    }

    pub fn render(&self, line: &str) -> Outcome {
        self.run(&format!("render --size 32x24 {line}"))
    }

    /// The picture from a render that has nothing to say.
    #[track_caller]
    pub fn picture(&self, line: &str) -> RgbaImage {
        decode(&self.render(&format!("{line} -o -")).assert_quiet())
    }
}

pub fn decode(bytes: &[u8]) -> RgbaImage {
    image::load_from_memory(bytes).unwrap().into_rgba8()
}

/// How many pixels the model covers, in part or whole.
pub fn coverage(picture: &RgbaImage) -> usize {
    picture.pixels().filter(|pixel| pixel[3] > 0).count()
}
