//! Parsers of options' values.

use std::num::NonZero;
use std::time::Duration;

use rastrum::MAX_SIZE;
use rastrum::formats::from_file_space;
use rastrum::glam::DVec3;

type Result<T> = std::result::Result<T, String>;

pub fn number(text: &str) -> Result<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() <= f32::MAX.into())
        .ok_or(format!("{text:?} is not a number"))
}

/// A number from `LEAST` to `MOST` thousandths.
pub fn between<const LEAST: i64, const MOST: i64>(text: &str) -> Result<f32> {
    let [least, most] = [LEAST, MOST].map(|limit| limit as f64 / 1000.0);
    Some(number(text)?)
        .filter(|number| (least..=most).contains(number))
        .map(|number| number as f32)
        .ok_or(format!("it must be from {least} to {most}"))
}

pub fn count<const MOST: u32>(text: &str) -> Result<NonZero<u32>> {
    text.trim()
        .parse()
        .ok()
        .filter(|count: &NonZero<u32>| count.get() <= MOST)
        .ok_or(format!("it must be a whole number from 1 to {MOST}"))
}

pub fn bytes(text: &str) -> Result<u64> {
    parse_size::parse_size(text.trim()).map_err(|_| "it must be a size, like 500MB or 2GiB".into())
}

pub fn samples(text: &str) -> Result<u32> {
    text.trim()
        .parse()
        .ok()
        .filter(|count| [1, 2, 4, 8].contains(count))
        .ok_or("it must be 1, 2, 4 or 8".into())
}

/// Two whole numbers. One stands for both.
pub fn pair(text: &str) -> Option<[u32; 2]> {
    let (first, second) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

pub fn size(text: &str) -> Result<[u32; 2]> {
    pair(text)
        .filter(|size| size.iter().all(|side| (1..=MAX_SIZE).contains(side)))
        .ok_or(format!("it must be like 800x600, with each side from 1 to {MAX_SIZE}"))
}

/// `X,Y,Z` in the file's coordinates, as a point of the scene.
pub fn point(text: &str) -> Result<DVec3> {
    let numbers =
        text.split([',', ' ']).filter(|part| !part.is_empty()).map(number).collect::<Result<Vec<_>>>()?;
    <[f64; 3]>::try_from(numbers)
        .map(|point| from_file_space(point.into()))
        .map_err(|_| "it must be three numbers, like 1,2.5,-3".into())
}

/// An axis of the file, as a direction of the scene.
pub fn axis(text: &str) -> Result<DVec3> {
    let (sign, name) =
        text.strip_prefix('-').map_or((1.0, text.trim_start_matches('+')), |name| (-1.0, name));
    let index = ["x", "y", "z"]
        .iter()
        .position(|axis| axis.eq_ignore_ascii_case(name))
        .ok_or("it must be x, y, z, -x, -y or -z")?;
    Ok(from_file_space(DVec3::AXES[index] * sign))
}

/// Red, green, blue and alpha bytes.
pub fn color(text: &str) -> Result<[u8; 4]> {
    let digits = match text.trim().trim_start_matches('#').to_ascii_lowercase().as_str() {
        "white" => "ffffffff".into(),
        "black" => "000000ff".into(),
        "transparent" => "00000000".into(),
        short if short.len() == 3 => short.chars().flat_map(|digit| [digit; 2]).chain(['f'; 2]).collect(),
        opaque if opaque.len() == 6 => format!("{opaque}ff"),
        other => other.into(),
    };
    let word =
        u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 8 && !digits.starts_with('+'));
    word.map(u32::to_be_bytes)
        .ok_or("it must be RRGGBB or RRGGBBAA in hexadecimal, white, black or transparent".into())
}

pub fn pixel(text: &str) -> Result<[u32; 2]> {
    pair(text)
        .filter(|_| text.trim().parse::<u32>().is_err())
        .ok_or("it must be two whole numbers, like 120,80".into())
}

pub fn duration(text: &str) -> Result<Duration> {
    let seconds = Duration::try_from_secs_f64(number(text)?).ok();
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("it must be a positive number of seconds".into())
}
