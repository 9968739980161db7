//! Lines, words and numbers of the text formats.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::error::{Fault, Result, fail};

/// A byte that is not UTF-8 is kept as the private-use character this far past it.
const RAW_BYTES: u32 = 0x10_fe00;

/// Bytes as text: UTF-8, or UTF-16 after a byte-order mark. Other bytes are kept apart, so that names in
/// a legacy code page match just where their bytes do.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if encoding != UTF_8 || !has_errors {
        return text;
    }
    let mut text = String::with_capacity(text.len());
    for chunk in bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))));
    }
    text.into()
}

fn raw_byte(letter: char) -> Option<u8> {
    u32::from(letter).checked_sub(RAW_BYTES)?.try_into().ok()
}

/// A name from [`decode`] as it stands and, if it is not UTF-8, as each of Windows's common code pages has it.
pub(super) fn readings(name: &str) -> impl Iterator<Item = Cow<'_, str>> {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
    let code_pages = [WINDOWS_1252, WINDOWS_1251, WINDOWS_1250, SHIFT_JIS, GBK, EUC_KR, BIG5];
    let bytes = name
        .chars()
        .flat_map(|letter| raw_byte(letter).map_or(letter.to_string().into_bytes(), |byte| vec![byte]));
    let bytes = name.contains(|letter| raw_byte(letter).is_some()).then(|| Vec::from_iter(bytes));
    let others = code_pages.into_iter().filter_map(move |code_page| {
        Some(
            code_page
                .decode_without_bom_handling_and_without_replacement(bytes.as_ref()?)?
                .into_owned()
                .into(),
        )
    });
    [name.into()].into_iter().chain(others)
}

/// A name from [`decode`], for people.
pub(super) fn legible(name: &str) -> String {
    readings(name).nth(1).unwrap_or(name.into()).into()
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
        number(self.next().ok_or_else(|| Fault::new("a number is missing".into()))?)
    }

    /// The number of the line that it has reached in `whole`, which it is a part of.
    pub fn line_in(self, whole: &str) -> usize {
        lines(&whole[..self.0.as_ptr().addr() - whole.as_ptr().addr()]).count().max(1)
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
        .map_err(|_| Fault::new(format!("{} is not a number", quoted(word))))
}

/// The text with points for the decimal commas that a writer's locale gave it. Nothing if it has none, or
/// if they could be separators of thousands.
pub(super) fn with_decimal_points(text: &str) -> Option<String> {
    let mut changed = String::new();
    let mut has_points = false;
    let mut has_commas = false;
    let mut may_be_thousands = false;
    for line in text.split_inclusive(['\n', '\r']) {
        let has_numbers = !takes_name(line) && !line.starts_with('#');
        for piece in line.split_inclusive(is_blank) {
            let word = piece.trim_end_matches(is_blank);
            let is_number = has_numbers && fast_float2::parse::<f64, _>(word.replacen(',', ".", 1)).is_ok();
            match word.split_once(',').filter(|_| is_number) {
                Some((whole, fraction)) => {
                    may_be_thousands |=
                        fraction.len() == 3 && !whole.trim_start_matches(['-', '0']).is_empty();
                    has_commas = true;
                    changed.push_str(&piece.replacen(',', ".", 1));
                }
                None => {
                    has_points |= is_number && word.contains('.');
                    changed.push_str(piece);
                }
            }
        }
    }
    (has_commas && !(has_points && may_be_thousands)).then_some(changed)
}

/// The start of some text from a file, for a message.
pub(super) fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(80).map_or(text.len(), |(at, _)| at);
    format!("\"{}{}\"", legible(&text[..end]), if end < text.len() { "..." } else { "" })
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
        // In Shift JIS and its kin, a backslash's byte may be the second half of a character.
        let start = line.trim_end_matches(is_blank).strip_suffix('\\');
        if let Some(start) = start.filter(|start| !start.ends_with(|letter| raw_byte(letter).is_some())) {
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
    let takes_name = takes_name(line);
    let is_comment = |&(at, _): &(usize, &str)| match takes_name {
        true => line[..at].ends_with(is_blank) && line[at + 1..].chars().next().is_none_or(is_blank),
        false => !line[..at].ends_with("1."),
    };
    &line[..line.match_indices('#').find(is_comment).map_or(line.len(), |(at, _)| at)]
}

/// Whether a line of an OBJ or MTL file ends in a name.
fn takes_name(line: &str) -> bool {
    let keyword = Words(line).next().unwrap_or_default().to_ascii_lowercase();
    keyword.starts_with("map_")
        || ["o", "g", "usemtl", "newmtl", "mtllib", "bump", "norm"].contains(&&*keyword)
}
