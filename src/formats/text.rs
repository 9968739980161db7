//! Lines, words and numbers of the text formats.

use std::borrow::Cow;

use super::error::{Fault, Result, fail};

/// Bytes as text: UTF-8, or UTF-16 after a byte-order mark.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Spaces as editors and web pages leave them, and the marks at the start and end of joined files.
#[inline]
pub(super) fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0')
}

/// The words of some text.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub &'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches(is_blank);
        let plain = text.bytes().position(|byte| !byte.is_ascii_graphic()).unwrap_or(text.len());
        let (word, rest) =
            text.split_at(text[plain..].find(is_blank).map_or(text.len(), |more| plain + more));
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }
}

impl<'a> Words<'a> {
    /// All that is left, as one name.
    pub fn rest(self) -> &'a str {
        self.0.trim_matches(is_blank)
    }

    #[inline]
    pub fn number(&mut self) -> Result<f64> {
        number(self.next().ok_or_else(|| Fault("a number is missing".into()))?)
    }

    /// The number of the line that it has reached in `whole`, which it was made from.
    pub fn line_in(self, whole: &str) -> usize {
        lines(&whole[..whole.len() - self.0.len()]).count().max(1)
    }
}

#[inline]
pub(super) fn number(word: &str) -> Result<f64> {
    fast_float2::parse(word).or_else(|_| unusual_number(word))
}

#[cold]
fn unusual_number(word: &str) -> Result<f64> {
    // How Microsoft's C library prints what is not a number.
    if ["#IND", "#QNAN", "#INF", "nan(ind)"].iter().any(|mark| word.contains(mark)) {
        return Ok(f64::NAN);
    }
    if word.contains(',') && fast_float2::parse::<f64, _>(word.replace(',', ".")).is_ok() {
        fail!("{} has a comma: numbers need a decimal point, and spaces between them", quoted(word));
    }
    // Fortran's exponent, and a typographer's minus.
    fast_float2::parse(word.replace(['D', 'd'], "e").replace('\u{2212}', "-"))
        .map_err(|_| Fault(format!("{} is not a number", quoted(word))))
}

/// The start of some text from a file, for a message.
pub(super) fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(80).map_or(text.len(), |(at, _)| at);
    format!("\"{}{}\"", &text[..end], if end < text.len() { "..." } else { "" })
}

/// Lines that end in LF, CRLF or CR.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len());
        let (line, rest) = Some(text).filter(|text| !text.is_empty())?.split_at(end);
        text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(line)
    })
}

/// Calls `statement` with the number, the first word in lower case and the other words of each line
/// of an OBJ or MTL file. A backslash at the end joins the next line on.
pub(super) fn for_each_statement(
    text: &str,
    mut statement: impl FnMut(usize, &str, Words<'_>) -> Result<()>,
) -> Result<()> {
    let (mut joined, mut lowered) = (String::new(), String::new());
    for (number, line) in (1..).zip(lines(text).chain([""])) {
        let line = without_comment(line);
        if let Some(start) = line.trim_end_matches(is_blank).strip_suffix('\\') {
            joined.extend([start, " "]);
            continue;
        }
        if !joined.is_empty() {
            joined.push_str(line);
        }
        let mut words = Words(if joined.is_empty() { line } else { &joined });
        if let Some(keyword) = words.next() {
            lowered.clear();
            lowered.extend(keyword.chars().map(|letter| letter.to_ascii_lowercase()));
            super::error::At::at(statement(number, &lowered, words), || format!("line {number}"))?;
        }
        joined.clear();
    }
    Ok(())
}

/// A `#` starts a comment, except in a name, such as 3ds Max's `Material #25`.
#[inline]
fn without_comment(line: &str) -> &str {
    if !line.as_bytes().contains(&b'#') {
        return line;
    }
    let keyword = Words(line).next().unwrap_or_default().to_ascii_lowercase();
    let takes_name = keyword.starts_with("map_")
        || ["o", "g", "usemtl", "newmtl", "mtllib", "bump", "norm"].contains(&&*keyword);
    let is_comment = |&(at, _): &(usize, &str)| match takes_name {
        true => line[..at].ends_with(is_blank) && line[at + 1..].chars().next().is_none_or(is_blank),
        false => !line[..at].ends_with("1."),
    };
    &line[..line.match_indices('#').find(is_comment).map_or(line.len(), |(at, _)| at)]
}
