//! Recognises the files that the `rastrum` command wrote.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// The `rastrum` command puts this text, and then a checksum, near the start or end of each picture.
pub const SIGNATURE: &str = "rastrum crc32:";
/// It is within this many bytes of one end.
const REACH: usize = 128;

/// Where [`SIGNATURE`] ends in a file, if it is there.
pub fn find_signature(bytes: &[u8]) -> Option<usize> {
    [0, bytes.len().saturating_sub(REACH)].into_iter().find_map(|start| {
        let at = bytes[start..]
            .windows(SIGNATURE.len())
            .take(REACH)
            .position(|text| text == SIGNATURE.as_bytes())?;
        Some(start + at + SIGNATURE.len())
    })
}

pub(super) fn is_signed_file(path: &Path) -> bool {
    let read_ends = || {
        let (mut file, mut ends) = (std::fs::File::open(path)?, [0; 2 * REACH]);
        file.read_exact(&mut ends[..REACH])?;
        file.seek(SeekFrom::End(-(REACH as i64)))?;
        file.read_exact(&mut ends[REACH..]).map(|()| ends)
    };
    read_ends().is_ok_and(|ends| find_signature(&ends).is_some())
}
