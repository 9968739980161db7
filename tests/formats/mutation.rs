//! Damages sound files at random, from fixed seeds. Each must load or be refused, and never panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rastrum::formats::{FileFormat, Limits, LoadError, Loader, Model};
use serde_json::{Value, json};

use crate::support::*;
use crate::{fbx, gltf_geometry, gltf_materials, gltf_scenes, mtl, off, ply, stl, three_mf};

const ROUNDS: usize = 1500;
const WORDS: &[&str] =
    &["-1", "0", "4294967295", "18446744073709551616", "1e39", "nan", "\n", " ", "/", "\\", "#", "é", "\0"];

/// Marsaglia's xorshift.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % end as u64) as usize
    }

    fn damage(&mut self, sound: &[u8]) -> Vec<u8> {
        let mut bytes = sound.to_vec();
        for _ in 0..=self.below(3) {
            let start = self.below(bytes.len() + 1);
            let end = (start + self.below(8)).min(bytes.len());
            match self.below(6) {
                0 => bytes.truncate(start),
                1 => drop(bytes.drain(start..end)),
                2 => drop(
                    bytes.splice(start..start, sound[self.below(sound.len())..].iter().copied().take(30)),
                ),
                3 => drop(bytes.splice(start..end, WORDS[self.below(WORDS.len())].bytes())),
                _ => bytes[start..end].iter_mut().take(2).for_each(|byte| *byte = self.below(256) as u8),
            }
        }
        bytes
    }

    /// Replaces one value, so that the JSON still parses.
    fn damage_json(&mut self, json: &mut Value) {
        let mut children: Vec<&mut Value> = match json {
            Value::Object(fields) if !fields.is_empty() => fields.values_mut().collect(),
            Value::Array(items) if !items.is_empty() => items.iter_mut().collect(),
            _ => {
                let values = json!([0, 1, 2, 3, 5, 5121, 65_536, u64::MAX, -1, 1e39, null, "VEC4", [], {}]);
                *json = values[self.below(14)].clone();
                return;
            }
        };
        let child = self.below(children.len());
        self.damage_json(children[child]);
    }
}

fn loader() -> Loader {
    Loader { limits: Limits { bytes: 1 << 20, ..Limits::default() }, ..Loader::default() }
}

/// Some of the files must load and some not, or the damage tests little.
fn survive(
    mut damaged: impl FnMut(&mut Random, usize) -> Vec<u8>,
    load: impl Fn(&[u8]) -> Result<Model, LoadError>,
) {
    let (mut random, mut loaded) = (Random(0x5eed_5eed_5eed), 0);
    for round in 0..ROUNDS {
        let bytes = damaged(&mut random, round);
        let pose = |mut model: Model| {
            model.animations.iter().for_each(|animation| animation.apply(&mut model.scene, 0.5));
            model.scene.bounds()
        };
        match catch_unwind(AssertUnwindSafe(|| load(&bytes).map(pose))) {
            Ok(Ok(_)) => loaded += 1,
            Ok(Err(error)) => {
                // The last is how a panic that was caught reads.
                let is_clean = !error.cause.is_empty()
                    && !error.cause.contains(char::is_control)
                    && error.cause != "it is damaged";
                assert!(is_clean, "round {round} gave {error} on b\"{}\"", bytes.escape_ascii());
            }
            Err(_) => panic!("round {round} panicked on b\"{}\"", bytes.escape_ascii()),
        }
    }
    assert!((1..ROUNDS).contains(&loaded), "{loaded} of {ROUNDS} loaded");
}

fn survive_damage_to(format: FileFormat, files: &[Vec<u8>]) {
    survive(
        |random, round| random.damage(&files[round % files.len()]),
        |bytes| loader().load_bytes(bytes, Some(format)),
    );
}

#[test]
fn stl_survives() {
    survive_damage_to(FileFormat::Stl, &[stl::TEXT.into(), stl::binary("solid", 2, 2)]);
}

#[test]
fn ply_survives() {
    survive_damage_to(
        FileFormat::Ply,
        &[ply::plain().into(), ply::splat().into(), ply::binary("little", "\n"), ply::binary("big", "\r\n")],
    );
}

#[test]
fn off_survives() {
    survive_damage_to(FileFormat::Off, &[off::PLAIN.into(), off::COLORED.into()]);
}

#[test]
fn fbx_survives() {
    survive_damage_to(FileFormat::Fbx, &[fbx::file("", "").into(), fbx::moving().into()]);
}

#[test]
fn three_mf_survives_damage_inside_and_outside_its_archive() {
    let (root, texture) = (three_mf::colorful(), png([9; 3]));
    let package = |root: &[u8]| three_mf::package(root, &[("3D/t x.png", &texture)]);
    survive_damage_to(FileFormat::ThreeMf, &[package(root.as_bytes())]);
    survive(|random, _| package(&random.damage(root.as_bytes())), |bytes| loader().load_bytes(bytes, None));
}

#[test]
fn obj_survives() {
    let more =
        "v 0.5 0.2 0 1 0 0\nvn 0 0 1\ng part\nf 1//1 2//1 4//1 3//1\ns 1\nf -1 -2 \\\n-3\nl 1 2 3\np 4\n";
    survive_damage_to(FileFormat::Obj, &[(mtl::painted("m.mtl") + more).into()]);
}

#[test]
fn mtl_survives() {
    let sound = b"newmtl paint #1\nKd 1 0 0\nNs 9\nd 0.5\nmap_Kd -s 1 2 -clamp on t.png\nmap_d t.png\nbump -bm 2 t.png\n";
    let folder = Folder::new().with("m.obj", mtl::painted("m.mtl")).with("t.png", png([128, 128, 255]));
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path("m.mtl"), bytes).unwrap();
        loader().load(folder.path("m.obj"))
    };
    survive(|random, _| random.damage(sound), load);
}

fn gltf_files() -> [Gltf; 4] {
    let moving = gltf_scenes::animated(gltf_scenes::skinned(0), 1, "rotation", "LINEAR", "VEC4", &[0.5; 8]);
    let bumpy =
        gltf_materials::textured().with("/materials/0/normalTexture/index", json!(0)).indexed(&[0, 1, 2]);
    [moving, bumpy, gltf_geometry::sparse(1), gltf_geometry::draco()]
}

#[test]
fn glb_survives() {
    survive_damage_to(FileFormat::Gltf, &gltf_files().map(|file| file.glb()));
}

#[test]
fn gltf_survives_wrong_values() {
    let files = gltf_files();
    let damaged = |random: &mut Random, round: usize| {
        let mut file = files[round % files.len()].clone();
        random.damage_json(&mut file.json);
        if round.is_multiple_of(3) {
            file.buffer = random.damage(&file.buffer);
        }
        file.glb()
    };
    survive(damaged, |bytes| loader().load_bytes(bytes, None));
}
