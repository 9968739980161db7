//! Golden tests: pictures compared with PNG files that were looked at and committed.
//!
//! rastrum draws the same bits everywhere, so the comparison can be exact.
//!
//! ```no_run
//! # let picture = image::RgbaImage::new(1, 1);
//! rastrum::golden::assert_matches(&picture, "golden/title_screen.png");
//! ```
//!
//! Run the tests with `RASTRUM_UPDATE_GOLDENS=1` to write the files.

use std::fmt;
use std::path::{Path, PathBuf};

use image::{ImageBuffer, Rgba, RgbaImage, imageops};

/// Set this environment variable to `1` to write goldens rather than check them.
pub const UPDATE_VARIABLE: &str = "RASTRUM_UPDATE_GOLDENS";

/// How far two pictures may differ. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tolerance {
    /// A pixel differs if a channel, alpha too, is more than this many levels off.
    pub levels: u8,
    /// How many pixels may differ.
    pub pixels: u64,
}

/// How two pictures differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// They are not the same size.
    Size {
        /// The golden's width and height.
        expected: [u32; 2],
        /// The other picture's.
        actual: [u32; 2],
    },
    /// Too many pixels differ.
    Pixels {
        /// How many.
        count: u64,
        /// The left, top, right and bottom pixels among them.
        within: [u32; 4],
        /// The first of those that differ most.
        worst_at: [u32; 2],
        /// By how many levels it does.
        worst: u8,
    },
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Size { expected: [a, b], actual: [c, d] } => {
                write!(formatter, "the sizes differ: {a}x{b} and {c}x{d}")
            }
            Self::Pixels { count, within: [left, top, right, bottom], worst_at: [x, y], worst } => {
                let pixels = if count == 1 { "pixel differs" } else { "pixels differ" };
                write!(
                    formatter,
                    "{count} {pixels}, from {left},{top} to {right},{bottom}; the most is {worst} of 255, at {x},{y}"
                )
            }
        }
    }
}

/// Why a picture does not match its golden.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum GoldenError {
    #[error("there is no golden {}: run with {UPDATE_VARIABLE}=1 to write it, and look at it", .0.display())]
    Missing(PathBuf),

    #[error("{}: {difference}. Expected, actual and difference are side by side in {}", golden.display(), report.display())]
    Different { golden: PathBuf, difference: Difference, report: PathBuf },

    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: image::ImageError },
}

/// The type of a picture's channels: `u8`, or `f32` from 0 to 1 for those that have more precision.
pub trait Channel: image::Primitive {
    /// The difference in levels of 255, rounded up.
    fn levels_apart(self, other: Self) -> u8;

    /// The nearest level.
    fn level(self) -> u8;
}

impl Channel for u8 {
    fn levels_apart(self, other: Self) -> u8 {
        self.abs_diff(other)
    }

    fn level(self) -> u8 {
        self
    }
}

impl Channel for f32 {
    fn levels_apart(self, other: Self) -> u8 {
        if self == other || self.is_nan() && other.is_nan() {
            return 0;
        }
        // A whole number of levels comes out a little over.
        (((self - other).abs() * 255.0 - 1e-4).ceil().min(255.0) as u8).max(1)
    }

    fn level(self) -> u8 {
        (self * 255.0 + 0.5) as u8
    }
}

type Picture<C> = ImageBuffer<Rgba<C>, Vec<C>>;

fn levels_apart<C: Channel>(a: &Rgba<C>, b: &Rgba<C>) -> u8 {
    a.0.into_iter().zip(b.0).fold(0, |most, (a, b)| most.max(a.levels_apart(b)))
}

/// How the pictures differ, unless they are within the tolerance.
pub fn compare<C: Channel>(
    expected: &Picture<C>,
    actual: &Picture<C>,
    tolerance: Tolerance,
) -> Option<Difference>
where
    Rgba<C>: image::Pixel<Subpixel = C>,
{
    if expected.dimensions() != actual.dimensions() {
        return Some(Difference::Size {
            expected: expected.dimensions().into(),
            actual: actual.dimensions().into(),
        });
    }
    let mut count = 0;
    let mut within = [u32::MAX, u32::MAX, 0, 0];
    let mut worst_at = [0; 2];
    let mut worst = 0;
    for ((x, y, a), b) in expected.enumerate_pixels().zip(actual.pixels()) {
        let levels = levels_apart(a, b);
        if levels > tolerance.levels {
            (count, within) = (count + 1, [within[0].min(x), within[1].min(y), within[2].max(x), y]);
            if levels > worst {
                (worst, worst_at) = (levels, [x, y]);
            }
        }
    }
    (count > tolerance.pixels).then_some(Difference::Pixels { count, within, worst_at, worst })
}

/// The expected picture, the actual one, and a third in which differing pixels run from red to
/// yellow over a dim copy.
pub fn side_by_side<C: Channel>(expected: &Picture<C>, actual: &Picture<C>, tolerance: Tolerance) -> RgbaImage
where
    Rgba<C>: image::Pixel<Subpixel = C>,
{
    let (width, height) = (expected.width().max(actual.width()), expected.height().max(actual.height()));
    let difference = RgbaImage::from_fn(width, height, |x, y| {
        match (expected.get_pixel_checked(x, y), actual.get_pixel_checked(x, y)) {
            (Some(a), Some(b)) if levels_apart(a, b) <= tolerance.levels => {
                let dim = a.0[1].level() / 4;
                Rgba([dim, dim, dim, 255])
            }
            (Some(a), Some(b)) => Rgba([255, levels_apart(a, b), 0, 255]),
            _ => Rgba([255, 0, 255, 255]),
        }
    });
    let mut sheet = RgbaImage::new(width * 3, height);
    for (left, picture) in [(0, expected), (width, actual)] {
        picture
            .enumerate_pixels()
            .for_each(|(x, y, pixel)| sheet[(left + x, y)] = Rgba(pixel.0.map(C::level)));
    }
    imageops::replace(&mut sheet, &difference, 2 * i64::from(width), 0);
    sheet
}

/// Compares a picture with the PNG at `golden`. If they differ, it writes [`side_by_side`] next to
/// that, as `NAME.failed.png`.
pub fn check(actual: &RgbaImage, golden: impl AsRef<Path>, tolerance: Tolerance) -> Result<(), GoldenError> {
    let golden = golden.as_ref();
    let updates = std::env::var_os(UPDATE_VARIABLE).is_some_and(|value| value == "1");
    let report = golden.with_extension("failed.png");
    let expected = image::open(golden).map(image::DynamicImage::into_rgba8);
    match expected.map(|expected| (compare(&expected, actual, tolerance), expected)) {
        Ok((None, _)) => {}
        _ if updates => save(actual, golden)?,
        Ok((Some(difference), expected)) => {
            save(&side_by_side(&expected, actual, tolerance), &report)?;
            return Err(GoldenError::Different { golden: golden.into(), difference, report });
        }
        Err(_) if !golden.exists() => return Err(GoldenError::Missing(golden.into())),
        Err(cause) => return Err(GoldenError::File { path: golden.into(), cause }),
    }
    // Usually there is none to remove.
    let _ = std::fs::remove_file(report);
    Ok(())
}

/// An exact [`check`], for tests.
///
/// # Panics
/// If it fails.
#[track_caller]
pub fn assert_matches(actual: &RgbaImage, golden: impl AsRef<Path>) {
    if let Err(error) = check(actual, golden, Tolerance::default()) {
        panic!("{error}");
    }
}

fn save(picture: &RgbaImage, path: &Path) -> Result<(), GoldenError> {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let save = || {
        let mut bytes = Vec::new();
        picture.write_with_encoder(PngEncoder::new_with_quality(
            &mut bytes,
            CompressionType::Best,
            FilterType::Adaptive,
        ))?;
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Ok(std::fs::write(path, bytes)?)
    };
    save().map_err(|cause| GoldenError::File { path: path.into(), cause })
}
