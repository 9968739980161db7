//! `rastrum diff`: a golden test from the shell.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Delay, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use rastrum::golden::{Tolerance, compare, side_by_side};

use crate::encode::PictureFormat;
use crate::files::{self, identity};
use crate::terminal;

#[derive(Args)]
pub struct DiffArgs {
    /// The expected picture
    expected: PathBuf,
    /// The picture to check
    actual: PathBuf,
    /// A pixel differs if a channel is more than this many levels off
    #[arg(long, value_name = "LEVELS", default_value = "0")]
    tolerance: u8,
    /// How many pixels may differ
    #[arg(long, value_name = "N", default_value = "0")]
    max_pixels: u64,
    /// If they differ, write both and their difference side by side
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &DiffArgs) -> ExitCode {
    are_same(arguments).map_or_else(
        |error| {
            terminal::report(&error);
            ExitCode::from(2)
        },
        |are_same| if are_same { ExitCode::SUCCESS } else { ExitCode::FAILURE },
    )
}

/// A still has one frame, with no delay.
type Frames = Box<dyn Iterator<Item = Result<(DynamicImage, Option<Delay>)>>>;

fn open(path: &Path) -> Result<Frames> {
    // Room for the largest picture that `render` writes.
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(u64::from(rastrum::MAX_SIZE).pow(2) * 5);
    let reader = || ImageReader::open(path)?.with_guessed_format();
    let file = || reader().map(ImageReader::into_inner);
    let frames = match reader()?.format() {
        Some(ImageFormat::Gif) => {
            let mut decoder = GifDecoder::new(file()?)?;
            decoder.set_limits(limits)?;
            decoder.into_frames()
        }
        Some(ImageFormat::Png) if PngDecoder::new(file()?)?.is_apng()? => {
            PngDecoder::with_limits(file()?, limits)?.apng()?.into_frames()
        }
        Some(ImageFormat::WebP) if WebPDecoder::new(file()?)?.has_animation() => {
            WebPDecoder::new(file()?)?.into_frames()
        }
        _ => {
            let mut reader = reader()?;
            reader.limits(limits);
            return Ok(Box::new([Ok((reader.decode()?, None))].into_iter()));
        }
    };
    Ok(Box::new(frames.map(|frame| {
        let frame = frame?;
        let delay = Some(frame.delay());
        Ok((frame.into_buffer().into(), delay))
    })))
}

/// The first difference in words, and as a picture if it is one of pixels and that is wanted.
fn first_difference(arguments: &DiffArgs) -> Result<Option<(String, Option<RgbaImage>)>> {
    let frames = |path: &Path| {
        let name = path.display().to_string();
        anyhow::Ok(open(path).context(name.clone())?.map(move |frame| frame.context(name.clone())).peekable())
    };
    let (mut expected, mut actual) = (frames(&arguments.expected)?, frames(&arguments.actual)?);
    let tolerance = Tolerance { levels: arguments.tolerance, pixels: arguments.max_pixels };
    let mut number = 0;
    loop {
        let ((a, a_delay), (b, b_delay)) = match (expected.next().transpose()?, actual.next().transpose()?) {
            (Some(a), Some(b)) => (a, b),
            (None, None) => return Ok(None),
            (a, b) => {
                let [a, b] = [a.iter().count() + expected.count(), b.iter().count() + actual.count()]
                    .map(|more| number + more);
                return Ok(Some((format!("the numbers of frames differ: {a} and {b}"), None)));
            }
        };
        let is_animated = number > 0 || expected.peek().is_some() && actual.peek().is_some();
        let frame = if is_animated { format!("frame {number}: ") } else { String::new() };
        let wants_sheet = arguments.output.is_some();
        let difference = if [&a, &b]
            .iter()
            .all(|image| image.color().bytes_per_pixel() == image.color().channel_count())
        {
            let (a, b) = (a.into_rgba8(), b.into_rgba8());
            compare(&a, &b, tolerance)
                .map(|found| (found, wants_sheet.then(|| side_by_side(&a, &b, tolerance))))
        } else {
            let [a, b] = [a, b].map(floats);
            compare(&a, &b, tolerance)
                .map(|found| (found, wants_sheet.then(|| side_by_side(&a, &b, tolerance))))
        };
        if let Some((difference, sheet)) = difference {
            return Ok(Some((format!("{frame}{difference}"), sheet)));
        }
        if is_animated && a_delay != b_delay {
            return Ok(Some((format!("{frame}the delays differ"), None)));
        }
        number += 1;
    }
}

/// Bytes go through 16 bits, so that equal values of either depth give equal floats.
fn floats(image: DynamicImage) -> image::Rgba32FImage {
    match image {
        DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) => image.into_rgba32f(),
        _ => DynamicImage::from(image.into_rgba16()).into_rgba32f(),
    }
}

fn are_same(arguments: &DiffArgs) -> Result<bool> {
    let Some((difference, sheet)) = first_difference(arguments)? else { return Ok(true) };
    match &arguments.output {
        Some(path) if path == Path::new(files::STANDARD_OUTPUT) => terminal::say(difference),
        _ => terminal::print(difference + "\n")?,
    }
    if let Some((path, sheet)) = arguments.output.as_ref().zip(sheet) {
        ensure!(
            ![&arguments.expected, &arguments.actual].map(|input| identity(input)).contains(&identity(path)),
            "{} is one of the inputs",
            path.display()
        );
        files::write(path, &PictureFormat::of(path)?.encode(&sheet, None)?)?;
    }
    Ok(false)
}
