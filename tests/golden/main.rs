//! Every scene and example against its picture in `golden/`, exactly, however it is run.

mod examples;
mod harness;
mod scenes;

use image::RgbaImage;
use rastrum::golden::assert_matches;
use rastrum::{Device, SimdLevel};

type Drawing = fn(Device) -> rastrum::Result<RgbaImage>;

fn path(name: &str) -> String {
    format!("{}/golden/{name}.png", env!("CARGO_MANIFEST_DIR"))
}

fn on_threads(count: usize, draw: impl FnOnce() -> RgbaImage + Send) -> RgbaImage {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(draw)
}

fn check_everywhere(name: &str, draw: Drawing) {
    let first = on_threads(1, || draw(Device::new()).unwrap());
    assert_matches(&first, path(name));
    for (level, threads) in
        SimdLevel::supported().into_iter().flat_map(|level| [1, 2, 7].map(|threads| (level, threads)))
    {
        let picture = on_threads(threads, || draw(Device::with_simd(level).unwrap()).unwrap());
        assert!(picture == first, "{name} differs on {level} with {threads} threads");
    }
    let interpreted = on_threads(2, || draw(Device::new().generate_code(false)).unwrap());
    assert!(interpreted == first, "{name} differs when its shaders are interpreted");
}

macro_rules! tests {
    ($($group:ident::$name:ident)*) => {$(
        #[test]
        fn $name() {
            check_everywhere(stringify!($name), $group::$name);
        }
    )*};
}
use scenes::{output, rasterizer, rendered, shading, textures};
scenes::with_scenes!(tests);
examples::with_examples!(tests);
