//! Radiance pictures: the first lines and the orders of scanlines that the decoder does not take.

use image::metadata::Orientation;

/// The file with the usual first line and order, and what turns its pixels upright. Nothing if it is
/// not a Radiance picture.
pub(super) fn normalize(bytes: &[u8]) -> Option<(Vec<u8>, Orientation)> {
    let mut lines = bytes.strip_prefix(b"#?")?.split_inclusive(|&byte| byte == b'\n');
    let (mut length, mut format) = (2, b"FORMAT=32-bit_rle_rgbe".as_slice());
    for line in lines.by_ref() {
        length += line.len();
        match line.trim_ascii() {
            [] => break,
            line if line.starts_with(b"FORMAT=") => format = line,
            _ => {}
        }
    }
    let resolution = lines.next()?;
    let pixels = &bytes[length + resolution.len()..];
    let [major, rows, minor, columns] = *Vec::from_iter(str::from_utf8(resolution).ok()?.split_whitespace())
    else {
        return None;
    };
    // The axis along which scanlines follow each other, and then the one along each. +Y is up.
    let orientation = match (major, minor) {
        ("-Y", "+X") => Orientation::NoTransforms,
        ("-Y", "-X") => Orientation::FlipHorizontal,
        ("+Y", "+X") => Orientation::FlipVertical,
        ("+Y", "-X") => Orientation::Rotate180,
        ("+X", "-Y") => Orientation::Rotate90FlipH,
        ("-X", "-Y") => Orientation::Rotate90,
        ("+X", "+Y") => Orientation::Rotate270,
        ("-X", "+Y") => Orientation::Rotate270FlipH,
        _ => return None,
    };
    Some((
        [b"#?RADIANCE\n", format, format!("\n\n-Y {rows} +X {columns}\n").as_bytes(), pixels].concat(),
        orientation,
    ))
}
