//! Every golden scene and example, against the processor's picture.

use image::RgbaImage;
use rastrum::golden::{Tolerance, compare, side_by_side};
use rastrum::{Device, Error};

use crate::scenes::{output, rasterizer, rendered, shading, textures};
use crate::{examples, gpu, scenes};

/// Both must hold: few pixels may be off by more than rounding, and hardly any by as much as a crack
/// or a missing triangle makes them.
fn tolerances(name: &str, pixels: u64) -> [Tolerance; 2] {
    // For each 10,000 pixels.
    let (slightly, badly) = match name {
        // Direct3D leaves anisotropic taps to the GPU. lavapipe's are far blurrier than NVIDIA's or ours.
        "camera" | "debug_views" | "materials" | "shadows" => (1200, 5),
        // It lets the level of detail be approximated too, which this scene shows in strong colours.
        "filters" => (3000, 35),
        // A magnified texel's weight need only have 8 bits, and dark colours show one step of that.
        "samplers" => (40, 1),
        _ => (15, 1),
    };
    [
        Tolerance { levels: 3, pixels: pixels * slightly / 10_000 },
        Tolerance { levels: 48, pixels: pixels * badly / 10_000 },
    ]
}

fn faults(name: &str, expected: &RgbaImage, actual: &RgbaImage) -> Vec<String> {
    let tolerances = tolerances(name, expected.pixels().len() as u64);
    let fault = |tolerance| Some(format!("past {tolerance:?}, {}", compare(expected, actual, tolerance)?));
    tolerances.into_iter().filter_map(fault).collect()
}

fn check(name: &str, draw: fn(Device) -> rastrum::Result<RgbaImage>) {
    let actual = match draw(gpu()) {
        // WebGPU promises only 1 and 4 samples.
        Err(error @ Error::GpuLacks(_)) if name == "rare_sample_counts" => {
            return assert!(error.to_string().contains("x MSAA"));
        }
        result => result.unwrap(),
    };
    let expected = draw(Device::new()).unwrap();
    let faults = faults(name, &expected, &actual);
    let report = std::env::temp_dir().join(format!("{name}.gpu.png"));
    if !faults.is_empty() {
        side_by_side(&expected, &actual, Tolerance { levels: 3, pixels: 0 }).save(&report).unwrap();
    }
    assert!(faults.is_empty(), "{}: {faults:#?}", report.display());
}

macro_rules! tests {
    ($($group:ident::$name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $group::$name);
        }
    )*};
}
scenes::with_scenes!(tests);
examples::with_examples!(tests);

#[test]
fn a_short_crack_fails() {
    let whole = rasterizer::fill_rule(Device::new()).unwrap();
    let mut cracked = whole.clone();
    (20..26).for_each(|at| cracked.put_pixel(at, at, [26, 26, 38, 255].into()));
    assert_eq!(faults("fill_rule", &whole, &cracked).len(), 1);
}
