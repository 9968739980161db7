//! The golden scenes as WebAssembly, with their pictures built in. `run.mjs` calls it.

#[path = "../golden/scenes/mod.rs"]
mod scenes;

use rastrum::Device;
use scenes::{output, rasterizer, rendered, shading, textures};

type Drawing = fn(Device) -> rastrum::Result<image::RgbaImage>;

macro_rules! table {
    ($($group:ident::$name:ident)*) => {
        const SCENES: &[(Drawing, &[u8])] =
            &[$(($group::$name, include_bytes!(concat!("../../golden/", stringify!($name), ".png")))),*];
    };
}
scenes::with_scenes!(table);

// SAFETY: nothing else in the module has either name.
#[unsafe(no_mangle)]
extern "C" fn scene_count() -> usize {
    SCENES.len()
}

#[unsafe(no_mangle)]
extern "C" fn matches_golden(index: usize) -> bool {
    let (draw, golden) = SCENES[index];
    draw(Device::new()).unwrap() == image::load_from_memory(golden).unwrap().into_rgba8()
}
