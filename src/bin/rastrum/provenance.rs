//! Tells the files that rastrum wrote, and that nothing has changed since, from all others.

use std::io::Read;
use std::path::Path;

use rastrum::formats::{SIGNATURE, find_signature};

/// The hexadecimal digits of a checksum.
const DIGITS: usize = 8;
/// The longest header of a `.npy` file of ours.
const NPY_HEADER: u64 = 128;

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    Absent,
    Ours,
    /// An empty file, or the start of one of ours.
    Unfinished,
    Foreign,
}

/// The text to put in a file, before [`sign`] fills it in.
pub fn blank_signature() -> String {
    format!("{SIGNATURE}{}", "0".repeat(DIGITS))
}

/// It covers all but itself and the four bytes after it, which in a PNG are its chunk's own checksum.
fn checksum(bytes: &[u8], at: usize) -> String {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[..at]);
    hasher.update(bytes.get(at + DIGITS + 4..).unwrap_or_default());
    format!("{:08x}", hasher.finalize())
}

/// Fills in a file's blank signature.
pub fn sign(bytes: &mut [u8]) {
    let at = find_signature(bytes).expect("the file has a blank signature");
    let checksum = checksum(bytes, at);
    bytes[at..][..DIGITS].copy_from_slice(checksum.as_bytes());
}

/// The header of a `.npy` file, version 1.0, of 32-bit words. The format has no room for a signature, so a
/// tab at the end of its padding stands for one.
pub fn npy_header(kind: char, shape: &[u64]) -> Vec<u8> {
    let shape = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let header = format!("{{'descr': '<{kind}4', 'fortran_order': False, 'shape': ({shape}), }}");
    // With the ten bytes before it and its last two, the header is a multiple of 64 long.
    let width = (header.len() + 12).next_multiple_of(64) - 12;
    [
        b"\x93NUMPY\x01\0".as_slice(),
        &(width as u16 + 2).to_le_bytes(),
        format!("{header:width$}\t\n").as_bytes(),
    ]
    .concat()
}

/// How long a `.npy` file should be, if it starts as ours do.
fn npy_length(start: &[u8]) -> Option<u64> {
    let text = str::from_utf8(start.get(10..)?).ok()?;
    let shape = text.split_once('(')?.1.split_once(')')?.0.split(", ");
    let shape: Vec<u64> = shape.map(|side| side.parse().ok()).collect::<Option<_>>()?;
    let is_ours = ['f', 'u'].iter().any(|&kind| start == npy_header(kind, &shape));
    shape.into_iter().try_fold(4u64, u64::checked_mul).filter(|_| is_ours)?.checked_add(NPY_HEADER)
}

impl Provenance {
    pub fn of(path: &Path) -> Self {
        match path.metadata() {
            Err(_) => Self::Absent,
            Ok(about) if about.is_file() => Self::of_file(path, about.len()).unwrap_or(Self::Foreign),
            Ok(_) => Self::Foreign,
        }
    }

    fn of_file(path: &Path, length: u64) -> std::io::Result<Self> {
        let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        file.by_ref().take(NPY_HEADER).read_to_end(&mut bytes)?;
        if bytes.starts_with(b"\x93NUMPY") {
            return Ok(match npy_length(&bytes) {
                Some(whole) if length == whole => Self::Ours,
                Some(whole) if length < whole => Self::Unfinished,
                _ => Self::Foreign,
            });
        }
        file.read_to_end(&mut bytes)?;
        let is_cut_short = |start: &[u8], end: &[u8]| {
            bytes.starts_with(start) && !bytes.windows(end.len()).rev().any(|part| part == end)
        };
        Ok(match find_signature(&bytes) {
            _ if bytes.is_empty() => Self::Unfinished,
            Some(at) if bytes[at..].starts_with(checksum(&bytes, at).as_bytes()) => Self::Ours,
            Some(_)
                if is_cut_short(b"\x89PNG", b"IEND\xae\x42\x60\x82")
                    || is_cut_short(b"\xff\xd8", b"\xff\xd9") =>
            {
                Self::Unfinished
            }
            _ => Self::Foreign,
        })
    }
}
