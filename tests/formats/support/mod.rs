//! Loading, and reading a model back in its file's coordinates.

mod gltf;

use std::io::Cursor;
use std::path::PathBuf;

pub use gltf::Gltf;
use rastrum::formats::{FileFormat, LoadError, Loader, Model, from_file_space};
use rastrum::glam::DVec3;
use rastrum::scene::{Part, Surface};
use tempfile::TempDir;

pub type Triangle = [[f64; 3]; 3];

/// What most of the files hold.
pub const TRIANGLE: Triangle = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.5]];

#[track_caller]
pub fn load(format: FileFormat, bytes: impl AsRef<[u8]>) -> Model {
    Loader::default().load_bytes(bytes.as_ref(), Some(format)).unwrap()
}

#[track_caller]
pub fn assert_says(result: Result<Model, LoadError>, words: &str) {
    let Err(error) = result else { panic!("it loaded, but should have said {words:?}") };
    assert!(error.cause.contains(words), "{:?} lacks {words:?}", error.cause);
}

#[track_caller]
pub fn assert_refused(format: FileFormat, bytes: impl AsRef<[u8]>, words: &str) {
    assert_says(Loader::default().load_bytes(bytes.as_ref(), Some(format)), words);
}

#[track_caller]
pub fn assert_notice(model: &Model, words: &str) {
    assert!(model.notices.iter().any(|notice| notice.contains(words)), "{:?} lacks {words:?}", model.notices);
}

pub fn parts(model: &Model) -> Vec<&Part> {
    model.scene.iter().flat_map(|(_, object)| &object.parts).collect()
}

/// The first part's.
pub fn surface(model: &Model) -> &Surface {
    parts(model)[0].material.surface().unwrap()
}

fn rounded(point: DVec3) -> [f64; 3] {
    point.to_array().map(|number| (number * 1e4).round() / 1e4)
}

/// Every triangle, placed and wound as in the file.
pub fn triangles(model: &Model) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for (id, object) in model.scene.iter() {
        let world = model.scene.world_matrix(id).unwrap();
        for part in object.parts.iter().filter(|part| part.mesh.topology().corners() == 3) {
            let data = part.mesh.to_data();
            let indices = data.indices.unwrap_or_else(|| (0..data.positions.len() as u32).collect());
            let point = |index: u32| {
                let local = data.positions[index as usize].as_dvec3() + data.origin;
                rounded(from_file_space(world.transform_point3(local)))
            };
            triangles.extend(indices.as_chunks().0.iter().map(|&[a, b, c]| [a, c, b].map(point)));
        }
    }
    triangles
}

/// Each triangle's area as seen from +z: negative if it faces away.
pub fn areas(model: &Model) -> Vec<f64> {
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).z / 2.0;
    triangles(model).into_iter().map(|triangle| area(triangle.map(DVec3::from))).collect()
}

/// The least and greatest corners of the posed model.
pub fn extent(model: &Model) -> [[f64; 3]; 2] {
    let bounds = model.scene.bounds().unwrap();
    let [a, b] = [bounds.min, bounds.max].map(from_file_space);
    [a.min(b), a.max(b)].map(rounded)
}

/// A picture of one colour.
pub fn picture(format: image::ImageFormat, side: u32, color: [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(side, side, color.into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(color: [u8; 3]) -> Vec<u8> {
    picture(image::ImageFormat::Png, 2, color)
}

/// Text as editors and other systems save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let texts = [
        text.into(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n\n"),
        text.replace(' ', "\t "),
        text.trim_end().into(),
        format!("{text}\u{1a}"),
        marked.clone(),
    ];
    let wide =
        [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
    texts.into_iter().map(String::into_bytes).chain(wide).collect()
}

/// A temporary folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn load(&self, name: &str) -> Result<Model, LoadError> {
        Model::load(self.path(name))
    }
}
