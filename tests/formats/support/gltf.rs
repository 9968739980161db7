//! Builds glTF files.

use base64::Engine;
use rastrum::formats::{FileFormat, Model};
use serde_json::{Value, json};

/// A document with one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one primitive, whose positions are accessor 0.
    pub fn of(positions: &[f32]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats("VEC3", positions);
        file
    }

    pub fn triangle() -> Self {
        Self::of(&super::TRIANGLE.as_flattened().iter().map(|&number| number as f32).collect::<Vec<_>>())
    }

    /// The triangle with coordinates, and a base colour texture from this URI.
    pub fn textured(uri: &str) -> Self {
        let mut file = Self::triangle();
        file.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
        file.primitive()["material"] = json!(0);
        file.with("/materials", json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]))
            .with("/textures", json!([{ "source": 0 }]))
            .with("/images", json!([{ "uri": uri }]))
    }

    pub fn data_uri(bytes: &[u8]) -> String {
        format!(
            "data:application/octet-stream;base64,{}",
            base64::engine::general_purpose::STANDARD.encode(bytes)
        )
    }

    /// Sets the value at a JSON pointer, making any objects on the way.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        *pointer.split('/').skip(1).fold(&mut self.json, |json, step| match step.parse::<usize>() {
            Ok(index) => &mut json[index],
            Err(_) => &mut json[step],
        }) = value;
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds to a list, and returns the index.
    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }),
        )
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.accessor(kind, 5126, numbers.len() / width, &bytes)
    }

    pub fn attribute(&mut self, name: &str, kind: &str, numbers: &[f32]) {
        self.primitive()["attributes"][name] = json!(self.floats(kind, numbers));
    }

    pub fn indexed(mut self, indices: &[u8]) -> Self {
        self.primitive()["indices"] = json!(self.accessor("SCALAR", 5121, indices.len(), indices));
        self
    }

    /// As JSON whose buffer has this URI.
    pub fn text_with(&self, uri: &str) -> String {
        format!(
            "{:#}\n",
            self.clone().with("/buffers", json!([{ "byteLength": self.buffer.len(), "uri": uri }])).json
        )
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json =
            self.clone().with("/buffers", json!([{ "byteLength": self.buffer.len() }])).json.to_string();
        json.extend(std::iter::repeat_n(' ', json.len().next_multiple_of(4) - json.len()));
        let word = |number: usize| (number as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + json.len() + self.buffer.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), json.as_bytes(), &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    #[track_caller]
    pub fn load(&self) -> Model {
        super::load(FileFormat::Gltf, self.glb())
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        super::assert_refused(FileFormat::Gltf, self.glb(), words);
    }
}
