//! The records of a PLY file, in any of its encodings.

use glam::DVec3;

use super::header::{Element, Encoding, Scalar};
use crate::formats::error::{At, Fault, Result, fail};
use crate::formats::text::{Words, is_blank, lines, number};

/// What is left to read.
pub(super) enum Body<'a> {
    Text { whole: &'a str, words: Words<'a>, first_line: usize, has_long_lines: bool },
    Binary { bytes: &'a [u8], is_big_endian: bool },
}

/// One record's numbers.
#[derive(Default)]
pub(super) struct Record {
    values: Vec<f64>,
    /// Where each property's numbers start, and then where the last ends.
    starts: Vec<usize>,
}

impl Record {
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    #[inline]
    pub fn value(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or_default()
    }

    #[inline]
    pub fn vector(&self, properties: [usize; 3]) -> DVec3 {
        properties.map(|property| self.value(property)).into()
    }
}

impl<'a> Body<'a> {
    pub fn new(encoding: Encoding, bytes: &'a [u8], text: &'a str, first_line: usize) -> Self {
        match encoding {
            Encoding::Text => {
                Self::Text { whole: text, words: Words(text), first_line, has_long_lines: false }
            }
            _ => Self::Binary { bytes, is_big_endian: encoding == Encoding::BigEndian },
        }
    }

    /// Checks that there is room for what an element claims, before memory is taken for it.
    pub fn check_room(&self, element: &Element) -> Result<()> {
        let (left, least) = match self {
            Self::Text { words, .. } => (words.0.len() + 1, element.properties.len() * 2),
            Self::Binary { bytes, .. } => (
                bytes.len(),
                element
                    .properties
                    .iter()
                    .map(|property| property.length.unwrap_or(property.scalar).size())
                    .sum(),
            ),
        };
        if element.count.saturating_mul(least) > left {
            fail!(
                "it is cut short: its header claims {} of {}, but only {left} bytes are left",
                element.count,
                element.name
            );
        }
        Ok(())
    }

    /// Whether anything but blanks is left, or was passed over.
    pub fn has_more(&self) -> bool {
        match self {
            Self::Text { words, has_long_lines, .. } => *has_long_lines || !words.rest().is_empty(),
            Self::Binary { bytes, .. } => bytes.iter().any(|byte| !byte.is_ascii_whitespace() && *byte != 0),
        }
    }

    /// Reads an element's records.
    pub fn for_each(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        let mut record = Record { starts: vec![0; element.properties.len() + 1], ..Record::default() };
        for index in 0..if element.properties.is_empty() { 0 } else { element.count } {
            self.read(element, &mut record).and_then(|()| visit(&record)).at(|| match self {
                Self::Text { whole, words, first_line, .. } => {
                    format!("line {} ({} {index})", words.line_in(whole) + *first_line - 1, element.name)
                }
                Self::Binary { .. } => format!("{} {index}", element.name),
            })?;
        }
        Ok(())
    }

    #[inline]
    fn read(&mut self, element: &Element, record: &mut Record) -> Result<()> {
        let start = if let Self::Text { words, .. } = self { words.0 } else { "" };
        record.values.clear();
        for (property, end) in element.properties.iter().zip(&mut record.starts[1..]) {
            let length = property.length.map_or(Ok(1.0), |scalar| self.scalar(scalar))?;
            if length as u32 as f64 != length {
                fail!("{length} is not the length of a list");
            }
            for _ in 0..length as u32 {
                record.values.push(self.scalar(property.scalar)?);
            }
            *end = record.values.len();
        }
        if let Self::Text { words, has_long_lines, .. } = self {
            *has_long_lines |= finish_line(start, words)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar) -> Result<f64> {
        let cut_short = || Fault::new("the file is cut short".into());
        let (bytes, is_big_endian) = match self {
            Self::Text { words, .. } => return number(words.next().ok_or_else(cut_short)?),
            Self::Binary { bytes, is_big_endian } => (bytes, *is_big_endian),
        };
        macro_rules! read {
            ($type:ty) => {{
                let (first, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
                *bytes = rest;
                (if is_big_endian { <$type>::from_be_bytes(*first) } else { <$type>::from_le_bytes(*first) })
                    as f64
            }};
        }
        Ok(match scalar {
            Scalar::I8 => read!(i8),
            Scalar::U8 => read!(u8),
            Scalar::I16 => read!(i16),
            Scalar::U16 => read!(u16),
            Scalar::I32 => read!(i32),
            Scalar::U32 => read!(u32),
            Scalar::I64 => read!(i64),
            Scalar::F32 => read!(f32),
            Scalar::F64 => read!(f64),
        })
    }
}

/// Passes over what a line holds after the record that began at `start`, and says if there was any.
/// Without this, one number too many or too few would shift every record that follows.
fn finish_line<'a>(start: &'a str, words: &mut Words<'a>) -> Result<bool> {
    let rest = lines(words.0).next().unwrap_or_default();
    if Words(rest).rest().is_empty() {
        return Ok(false);
    }
    let start = start.trim_start_matches(is_blank);
    let first_line = lines(start).next().unwrap_or_default();
    // A long list may be wrapped, but then ends with its last line.
    if first_line.len() < start.len() - words.0.len() {
        words.0 = &start[first_line.len()..];
        fail!("it has fewer numbers than the header describes");
    }
    words.0 = &words.0[rest.len()..];
    Ok(true)
}
