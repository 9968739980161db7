//! What the fuzz targets share.

use std::path::Path;

use rastrum::formats::{FileFormat, Limits, Loader};

/// Loads bytes, and follows every index that the model holds by posing and measuring it.
pub fn load(bytes: &[u8], format: FileFormat, asset_root: Option<&Path>) {
    // Low enough that a run near libFuzzer's own limits has found memory that is not counted.
    let limits = Limits {
        primitives: 1 << 20,
        nodes: 1 << 14,
        texture_size: 1024,
        bytes: 32 << 20,
        ..Limits::default()
    };
    let loader = Loader { limits, asset_root: asset_root.map(Into::into), ..Loader::default() };
    match loader.load_bytes(bytes, Some(format)) {
        Ok(mut model) => {
            for animation in &model.animations {
                animation.apply(&mut model.scene, animation.duration() / 3.0);
            }
            std::hint::black_box(model.scene.bounds());
        }
        Err(error) => assert!(!error.cause.is_empty() && !error.cause.contains(char::is_control)),
    }
}
